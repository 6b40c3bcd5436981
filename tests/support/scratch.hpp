#pragma once

#include <filesystem>
#include <string>

namespace dovetail::test {

/// A new folder that is removed afterwards.
class Scratch {
public:
    Scratch();
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch();

    std::string path(const std::string& name = "") const { return folder_ / name; }
    /// Gives the path.
    std::string write(const std::string& name, std::string_view bytes) const;
    std::string read(const std::string& name) const;

private:
    std::filesystem::path folder_;
};

} // namespace dovetail::test
