#pragma once

#define CATCH_CONFIG_RUNNER
#include "catch.hpp"

#include <dovetail/executor/backend.hpp>

#include <iostream>

namespace dovetail::test {

/// Runs the tests, or tells ctest that they are skipped if the back end cannot be opened.
inline int run_if_present(std::string_view backend, int argc, char** argv) {
    constexpr int skipped = 77;
    try {
        open_backend(backend);
    } catch (const DeviceError& error) {
        std::cout << "Skipped: " << error.what() << '\n';
        return skipped;
    }
    return Catch::Session().run(argc, argv);
}

} // namespace dovetail::test
