#include "support/catch.hpp"
#include "support/conformance.hpp"
#include "support/shell.hpp"

#include <dovetail/executor/cuda/backend.hpp>

using namespace dovetail;
using namespace dovetail::test;

TEST_CASE("the cuda back end conforms") {
    check_conformance(*open_backend("cuda"), 40);
}

TEST_CASE("the cuda-graph back end conforms") {
    check_conformance(*open_backend("cuda-graph"), 40);
}

#if DOVETAIL_HAS_CUDA
TEST_CASE("one GPU that acts as three, each with its own memory and streams, conforms") {
    check_conformance(*open_cuda_backend(GENERATE(Launch::streams, Launch::graph), std::vector{0, 0, 0}), 20);
}
#endif

// Hidden, because managed memory can hang a card. Run it with: test_gpu [managed]
TEST_CASE("managed memory gives the sequential result", "[.][managed]") {
    const nlohmann::json result = Shell().json("dovetail compare saxpy --set size=16MiB --run --memory-kinds managed");
    REQUIRE(result["schedulers"].size() == 2);
    for (const nlohmann::json& scheduler : result["schedulers"]) CHECK(scheduler["verified"] == true);
}
