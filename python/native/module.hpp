#pragma once

#include <nanobind/nanobind.h>

#include <string_view>

namespace dovetail::python {

namespace nb = nanobind;

/// Bytes that are not UTF-8, which a user's file may put into any message, become escapes.
inline nb::object to_text(std::string_view text) {
    return nb::bytes(text.data(), text.size()).attr("decode")("utf-8", "backslashreplace");
}

void translate_errors();
void bind_dicts(nb::module_& module);
void bind_reports(nb::module_& module);
void bind_commands(nb::module_& module);
void bind_arrays(nb::module_& module);
void bind_programs(nb::module_& module);
void bind_libraries(nb::module_& module);
void bind_offloading(nb::module_& module);
void bind_studies(nb::module_& module);

} // namespace dovetail::python
