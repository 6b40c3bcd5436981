#include "support/device_main.hpp"

int main(int argc, char** argv) {
    return dovetail::test::run_if_present("opencl", argc, argv);
}
