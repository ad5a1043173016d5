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

/// The numbers at which `other` differs by more than approximate instructions and the order of sums explain.
[[nodiscard]] std::vector<std::size_t> differingNumbers(const trace::Array& traced, const trace::Array& other);

/// Which arrays have the same addresses, and which buffers the same values, if the threads run in reverse.
struct Certainties {
    Certainties(const trace::Report& report, const Catalogue& catalogue);

    std::vector<bool> addresses;
    std::vector<bool> values;
};

} // namespace warplens
