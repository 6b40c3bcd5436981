#pragma once

#include <dovetail/model/verify/happens_before.hpp>
#include <dovetail/model/verify/subject.hpp>

namespace dovetail::verification {

/// Checks the order that the workload states outright: each `after`, and each barrier.
class EdgeCheck {
public:
    EdgeCheck(const Subject& subject, const HappensBefore& order, std::vector<Finding>& findings);

    /// The step must be the current one of the order.
    void visit(StepId step);

private:
    void require(OpId predecessor, StepId step, std::string_view why);

    const Subject& subject_;
    const HappensBefore& order_;
    std::vector<Finding>& findings_;
    IdVector<OpId, OpId> barrier_before_;
};

} // namespace dovetail::verification
