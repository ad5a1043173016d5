#pragma once

// Which parts of a trace a GPU must reproduce, and how closely.

#include "core/kernel/trace/report.hpp"

namespace warplens {

class Catalogue;

/// Calls `visit(thread of the launch, access, offset)` for each lane of each access for which `counts(access)` is true.
/// An access that repeats the thread's previous one is skipped.
template <class Counts, class Visit>
void forEachChange(const trace::Trace& trace, const Counts& counts, const Visit& visit) {
    std::vector<ptx::Bits> last(trace.block.count());
    for (const trace::Access& access : trace.accesses) {
        const ptx::Bits kind =
            ((ptx::Bits{access.block} * 256 + access.array) * 4 + static_cast<ptx::Bits>(access.op) + 1) << 32U;
        if (counts(access)) {
            trace.forEachLaneOf(access, [&](std::uint32_t thread, std::int64_t offset) {
                if (std::exchange(last[thread], kind | offset) != (kind | offset)) {
                    visit(access.block * trace.block.count() + thread, access, static_cast<std::uint32_t>(offset));
                }
            });
        }
    }
}

/// For each array, a hash of every thread's accesses to it, in their order.
[[nodiscard]] std::vector<ptx::Bits> digestsOf(const trace::Trace& trace);

/// How far a GPU's float may be from the trace's.
///
/// A float may differ by 1e-5 of its own value, or by two units in the last place of a narrower type. An instruction
/// that the simulator computes more precisely than a GPU also leaves an error in proportion to the terms of a sum,
/// which matters where they cancel. In a kernel with such an instruction, a float may therefore also differ by 1e-5 of
/// its buffer's small values. Large values, such as the -1e30 of a mask, never widen the tolerance.
class Tolerance {
public:
    explicit Tolerance(const ptx::Module& module);

    /// The indices of the numbers at which `other` differs from `traced` by more than the tolerance.
    [[nodiscard]] std::vector<std::size_t> differingNumbers(const trace::Array& traced,
                                                            const trace::Array& other) const;
    /// States the tolerance in a sentence.
    [[nodiscard]] std::string text() const;

private:
    bool m_isApproximate;
};

/// The parts of a trace that stay the same when the threads run in reverse order. Only these can be compared with a
/// GPU.
struct DeterministicParts {
    DeterministicParts(const trace::Report& report, const Catalogue& catalogue);

    /// For each array, true if it is accessed at the same addresses.
    std::vector<bool> addresses;
    /// For each number of each buffer, true if it ends the same. Other arrays have no entries.
    std::vector<std::vector<bool>> values;
};

} // namespace warplens
