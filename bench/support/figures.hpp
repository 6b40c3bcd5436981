#pragma once

#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace dovetail::bench {

double mean(std::span<const double> values);
double geometric_mean(std::span<const double> values);

/// Print one line: a figure, its target, and whether it is met.
void expect_at_least(std::string_view what, double figure, double target);
void expect_at_most(std::string_view what, double figure, double target);

/// The most memory that this process has held, in MiB.
double peak_mebibytes();

/// A benchmark's main(): gives `body` the words after the program's name, and prints what it throws.
int run_benchmark(int argc, char** argv, const std::function<void(const std::vector<std::string>&)>& body);

} // namespace dovetail::bench
