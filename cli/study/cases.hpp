#pragma once

#include "../testbed.hpp"

#include <dovetail/report/study.hpp>
#include <dovetail/workloads/studies/study.hpp>

namespace dovetail::cli {

/// The cross product of a study, and how each of its cases is worked out.
class Cases {
public:
    /// `usual` is the machine of workloads that get none from the study or their file. Without a testbed, nothing is
    /// measured.
    Cases(const Study& study, Machine usual, Testbed* testbed);

    /// Every case, named but without an outcome.
    const std::vector<CaseResult>& all() const { return cases_; }
    /// Works out cases of one instance, measuring them in turn. What fails through its input gets an error, and only
    /// a failure of the device throws. Safe from several threads if nothing is measured.
    std::vector<CaseResult> work_out(const std::vector<std::size_t>& which) const;

private:
    struct Instance {
        const Subject* subject = nullptr;
        const Machine* machine = nullptr; ///< null: the workload's own, or the usual one
    };

    void add_instance(const Instance& instance, const Settings& settings, Bytes limit, const std::string& inputs);
    void plan_and_measure(std::vector<CaseResult>& cases) const;

    const Study& study_;
    Machine usual_;
    Testbed* testbed_;
    std::vector<Instance> instances_;
    std::vector<CaseResult> cases_;
};

} // namespace dovetail::cli
