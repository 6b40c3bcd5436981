#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

#include <dovetail/executor/backend.hpp>

#include <iostream>

int main(int argc, char** argv) {
    constexpr int skipped = 77;
    if (const std::string reason = dovetail::why_no_gpu(); !reason.empty()) {
        std::cout << "Skipped: " << reason << '\n';
        return skipped;
    }
    return Catch::Session().run(argc, argv);
}
