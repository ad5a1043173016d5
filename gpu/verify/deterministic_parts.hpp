#pragma once

// What of a trace a GPU must reproduce, and how closely.

#include "core/kernel/trace/report.hpp"

namespace warplens {

class Catalogue;

/// Calls `visit(thread of the launch, access, offset)` for the accesses that count, but not for one that repeats its
/// thread's last.
template <class Counts, class Visit>
void forEachChange(const trace::Trace& trace, const Counts& counts, const Visit& visit) {
    std::vector<ptx::Bits> last(trace.block.count());
    for (const trace::Access& access : trace.accesses) {
        const ptx::Bits kind =
            ((ptx::Bits{access.block} * 256 + access.array) * 4 + static_cast<ptx::Bits>(access.op) + 1) << 32U;
        if (counts(access)) {
            trace.forEachLaneOf(access, [&](std::uint32_t thread, std::uint32_t offset) {
                if (std::exchange(last[thread], kind | offset) != (kind | offset)) {
                    visit(access.block * trace.block.count() + thread, access, offset);
                }
            });
        }
    }
}

/// For each array, a digest of each thread's accesses to it in their order.
[[nodiscard]] std::vector<ptx::Bits> digestsOf(const trace::Trace& trace);

/// How far a GPU's float may be from the trace's.
///
/// Each may differ by 1e-5 of itself, or two units in the last place of a narrower type. An instruction that the
/// interpreter computes more precisely than a GPU also leaves an error the size of a sum's terms, which matters where
/// they cancel. Only with such an instruction may a float thus differ by 1e-5 of its buffer's small values. Large ones,
/// such as the -1e30 of a mask, never count.
class Tolerance {
public:
    explicit Tolerance(const ptx::Module& module);

    /// The numbers at which `other` differs by more.
    [[nodiscard]] std::vector<std::size_t> differingNumbers(const trace::Array& traced,
                                                            const trace::Array& other) const;
    /// The rule, as a sentence.
    [[nodiscard]] std::string text() const;

private:
    bool m_isApproximate;
};

/// Which arrays have the same addresses, and which numbers of the buffers the same values, if the threads run in
/// reverse.
struct DeterministicParts {
    DeterministicParts(const trace::Report& report, const Catalogue& catalogue);

    std::vector<bool> addresses;
    std::vector<std::vector<bool>> values; ///< Empty for an array that is no buffer.
};

} // namespace warplens
