#pragma once

#include "core/kernel/sim/observer.hpp"

#include <unordered_set>

namespace warplens::trace {

/// Finds the reads that are meant to overlap with another thread's atomic or volatile write, by what follows them:
///
/// - a guess, which the same thread's compare-and-swap on the same address then checks
/// - a poll, which is a strong read that the thread repeats without changing any memory in between
///
/// It is the instruction that counts, since not every thread gets as far as the swap or has to wait.
class BenignReads : public Observer {
public:
    explicit BenignReads(const ptx::Module& module);

    /// False if the module has nothing that would make a read tolerant, so that a run need not be observed.
    [[nodiscard]] static bool mayOccurIn(const ptx::Module& module);

    /// `site` is that of an Execution, in any of the runs that were observed.
    [[nodiscard]] bool isBenign(Bits site) const { return m_sites.contains(site); }

    void blockStarted(const Block& block) override;
    void accessed(const ArrayAccess& access) override;

private:
    struct Read {
        Bits site = 0;
        std::size_t array = 0;
        Mask lanes = 0; ///< Those that have changed no memory since.
        LaneOffsets offsets{};
    };

    struct RecentReads {
        std::array<Read, 16> ring;
        std::size_t count = 0;
    };

    std::vector<std::vector<RecentReads>> m_recent; ///< By slot and warp.
    std::unordered_set<Bits> m_sites;
    std::unordered_set<std::int32_t> m_linesOfBlindSwaps; ///< Nothing looks at their results, so they check no guess.
};

} // namespace warplens::trace
