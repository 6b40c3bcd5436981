#include "support/catch.hpp"
#include "support/conformance.hpp"

namespace dovetail::test {
namespace {

TEST_CASE("the cuda back end conforms") {
    check_conformance(*open_backend("cuda"), 40);
}

TEST_CASE("the cuda-graph back end conforms") {
    check_conformance(*open_backend("cuda-graph"), 40);
}

} // namespace
} // namespace dovetail::test
