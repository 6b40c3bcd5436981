#include "options.hpp"
#include "reports.hpp"

#include <dovetail/api/offload/offloader.hpp>

#include <nanobind/stl/function.h>
#include <nanobind/stl/vector.h>

#include <bit>

namespace dovetail::python {

namespace {

using offload::Offloader;

/// PyTorch gives addresses and streams as numbers.
using Address = std::uintptr_t;

CUstream_st* stream_at(Address stream) {
    return std::bit_cast<CUstream_st*>(stream);
}

offload::WeightSpec weight_spec(std::string name, Bytes size, std::optional<std::uint8_t> format) {
    return {std::move(name), size, format ? std::optional(FloatFormat{*format}) : std::nullopt};
}

std::vector<BufferId> weight_ids(const std::vector<std::uint32_t>& numbers) {
    std::vector<BufferId> ids(numbers.size());
    std::ranges::transform(numbers, ids.begin(), [](std::uint32_t number) { return BufferId{number}; });
    return ids;
}

void make_offloader(Offloader* self, std::string backend, int device, std::optional<Bytes> memory,
                    std::optional<Bytes> host_memory, const std::optional<Source>& machine,
                    std::function<Address(Bytes)> allocate_arena) {
    offload::Options options{std::move(backend), device, memory, host_memory};
    if (machine) options.machine = machine_from(*machine);
    options.allocate_arena = [allocate = std::move(allocate_arena)](Bytes size) {
        return std::bit_cast<std::byte*>(allocate(size));
    };
    const nb::gil_scoped_release released;
    new (self) Offloader(std::move(options));
}

void bind_status(nb::module_& module) {
    using offload::Status;
    nb::class_<Status>(module, "OffloadStatus")
        .def_ro("predicted", &Status::predicted)
        .def_ro("measured", &Status::measured)
        .def_ro("resident", &Status::resident)
        .def_ro("packed", &Status::packed)
        .def_ro("arena_bytes", &Status::arena_bytes)
        .def_ro("host_bytes", &Status::host_bytes)
        .def_ro("uploaded_bytes", &Status::uploaded_bytes)
        .def_ro("plans_made", &Status::plans_made)
        .def_ro("unplanned_uses", &Status::unplanned_uses);
}

} // namespace

void bind_offloading(nb::module_& module) {
    bind_status(module);
    module.def("format_size", &format_size);
    module.def("format_time", &format_time);
    // Each operation acquires and releases, so those two keep the GIL, which costs more to give up than they take.
    const auto without_gil = nb::call_guard<nb::gil_scoped_release>();
    nb::class_<Offloader>(module, "Offloader")
        .def("__init__", &make_offloader, nb::arg("backend"), nb::arg("device"), nb::arg("memory").none(),
             nb::arg("host_memory").none(), nb::arg("machine").none(), nb::arg("allocate_arena"))
        .def(
            "add",
            [](Offloader& self, std::string name, Bytes size, std::optional<std::uint8_t> format, Address bytes) {
                return index(self.add(weight_spec(std::move(name), size, format), std::bit_cast<std::byte*>(bytes)));
            },
            nb::arg("name"), nb::arg("size"), nb::arg("format").none(), nb::arg("address"), without_gil)
        .def(
            "add_from_file",
            [](Offloader& self, std::string name, Bytes size, std::optional<std::uint8_t> format,
               const std::filesystem::path& path, Bytes offset) {
                return index(self.add(weight_spec(std::move(name), size, format), FilePlace{path, offset}));
            },
            nb::arg("name"), nb::arg("size"), nb::arg("format").none(), nb::arg("path"), nb::arg("offset"))
        .def("forget", [](Offloader& self, std::uint32_t weight) { self.forget(BufferId{weight}); })
        .def(
            "read",
            [](Offloader& self, std::uint32_t weight, Address to, Bytes size) {
                self.read(BufferId{weight}, {std::bit_cast<std::byte*>(to), size});
            },
            without_gil)
        .def("expose", [](Offloader& self,
                          std::uint32_t weight) { return std::bit_cast<Address>(self.expose(BufferId{weight})); })
        .def(
            "enter", [](Offloader& self, std::uint32_t model, Address stream) { self.enter(model, stream_at(stream)); },
            without_gil)
        .def("leave", [](Offloader& self, Address stream) { self.leave(stream_at(stream)); })
        .def("acquire", [](Offloader& self, const std::vector<std::uint32_t>& weights, std::uint64_t elements,
                           Address stream) { return self.acquire(weight_ids(weights), elements, stream_at(stream)); })
        .def("release", &Offloader::release)
        .def("acquire_to_change",
             [](Offloader& self, const std::vector<std::uint32_t>& weights, std::size_t changed, Address stream) {
                 return self.acquire_to_change(weight_ids(weights), changed, stream_at(stream));
             })
        .def("release_changed", &Offloader::release_changed, without_gil)
        .def("status", &Offloader::status, without_gil)
        .def("predict", &Offloader::predict, without_gil)
        .def(
            "report", [](Offloader& self) { return Outcome{self.report()}; }, without_gil);
}

} // namespace dovetail::python
