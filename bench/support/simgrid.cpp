#include "simgrid.hpp"

#include <simgrid/s4u.hpp>

namespace dovetail::bench {

void simulate_in_simgrid(std::size_t jobs) {
    namespace s4u = simgrid::s4u;
    s4u::Engine engine("pipeline");
    s4u::NetZone* zone = s4u::create_full_zone("node");
    s4u::Host* host = zone->create_host("host", 1e9)->seal();
    s4u::Host* gpu = zone->create_host("gpu", 1e9)->seal();
    const auto* link = zone->create_split_duplex_link("pcie", 50e9)->seal();
    zone->add_route(host->get_netpoint(), gpu->get_netpoint(), nullptr, nullptr,
                    {s4u::LinkInRoute(link, s4u::LinkInRoute::Direction::UP)}, true);
    zone->seal();

    std::vector<s4u::CommPtr> uploads, downloads;
    std::vector<s4u::ExecPtr> kernels;
    for (std::size_t job = 0; job < jobs; ++job) {
        uploads.push_back(s4u::Comm::sendto_init()->set_payload_size(4 << 20));
        kernels.push_back(s4u::Exec::init()->set_flops_amount(1e5));
        downloads.push_back(s4u::Comm::sendto_init()->set_payload_size(2 << 20));
        uploads[job]->add_successor(kernels[job]);
        kernels[job]->add_successor(downloads[job]);
        if (job == 0) continue;
        uploads[job - 1]->add_successor(uploads[job]);
        kernels[job - 1]->add_successor(kernels[job]);
        downloads[job - 1]->add_successor(downloads[job]);
    }
    for (std::size_t job = 0; job < jobs; ++job) {
        uploads[job]->set_source(host)->set_destination(gpu);
        kernels[job]->set_host(gpu)->vetoable_start();
        downloads[job]->set_source(gpu)->set_destination(host);
    }
    engine.run();
    if (downloads.back()->get_state() != s4u::Activity::State::FINISHED)
        throw std::runtime_error("SimGrid did not finish the pipeline");
}

} // namespace dovetail::bench
