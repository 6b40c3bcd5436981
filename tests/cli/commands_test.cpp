#include "support/catch.hpp"
#include "support/shell.hpp"

using namespace dovetail::test;

TEST_CASE("simulate prints the promised fields, and sums by hand come out exactly") {
    const Shell shell;
    shell.write("w.yaml",
                "ops: [{name: in, h2d: 2kB}, {name: k, time: 5us, after: in}, {name: out, d2h: 1kB, after: k}]");
    const nlohmann::json result = shell.json("dovetail simulate w.yaml -m ideal");
    CHECK(result["predicted_us"] == 8);
    CHECK(result["lower_bound_us"] == 8);
    CHECK(result["h2d_bytes"] == 2000);
    CHECK(result["d2h_bytes"] == 1000);
    CHECK((result.contains("planning_us") && result.contains("peak_device_bytes")));
    const nlohmann::json& kernel = result["ops"][1];
    CHECK((kernel["name"] == "k" && kernel["kind"] == "kernel" && kernel["start_us"] == 2 && kernel["end_us"] == 7));
    CHECK((kernel.contains("device") && kernel.contains("stream")));
}
