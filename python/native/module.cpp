#include "module.hpp"

#include <dovetail/api/version.hpp>

#include <nanobind/stl/string_view.h>

NB_MODULE(_native, module) {
    using namespace dovetail::python;
    module.doc() = "The compiled part of dovetail. Its names are internal.";
    module.def("version", &dovetail::version);
    translate_errors();
    bind_dicts(module);
    bind_reports(module);
    bind_commands(module);
    bind_arrays(module);
    bind_programs(module);
    bind_libraries(module);
    bind_offloading(module);
    bind_studies(module);
}
