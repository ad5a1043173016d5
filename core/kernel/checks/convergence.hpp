#pragma once

#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Checks that the threads which must reach a barrier or a collective together do so.
///
/// CUDA does not wait for a thread that has returned. SYCL has no such rule: every work-item of the group or the
/// sub-group must reach the same call.
class ConvergenceCheck : public Observer {
public:
    void barrierCompleted(const BarrierCompletion& completion) override;
    void collectiveStarted(const Execution& execution, const Operation& operation) override;
};

} // namespace warplens::trace
