#pragma once

#include <dovetail/report/study.hpp>

#include <filesystem>
#include <fstream>

namespace dovetail::cli {

/// The finished cases of a study. Each process appends to a file of its own and reads those of all.
class Journal {
public:
    /// Makes the folder. Throws InputError if it cannot be written.
    Journal(std::filesystem::path folder, std::string_view writer);

    /// By key.
    std::map<std::string, CaseResult> read() const;
    /// From any thread. Once it returns, a kill cannot lose the case.
    void add(const CaseResult& result);

private:
    void check() const;

    std::filesystem::path folder_;
    std::filesystem::path path_;
    std::ofstream file_;
};

} // namespace dovetail::cli
