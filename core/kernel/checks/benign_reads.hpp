#pragma once

#include "core/kernel/sim/observer.hpp"

#include <unordered_set>

namespace warplens::trace {

/// Finds benign races: reads that are meant to overlap with another thread's atomic or volatile write. There are two
/// kinds, which are recognized by what follows the read:
///
/// - a guess, which the same thread's compare-and-swap on the same address then checks
/// - a poll, which is a strong read that the thread repeats without changing any memory in between
///
/// A read is judged by its instruction and not by its thread, because not every thread reaches the swap or has to wait.
class BenignReads : public Observer {
public:
    explicit BenignReads(const ptx::Module& module);

    /// False if the module has no instruction that could make a read benign, so that its runs need not be observed.
    [[nodiscard]] static bool mayOccurIn(const ptx::Module& module);

    /// True if the read at `site`, which is an Execution::site(), was found benign in any of the observed runs.
    [[nodiscard]] bool isBenign(Bits site) const { return m_sites.contains(site); }

    void blockStarted(const Block& block) override;
    void accessed(const ArrayAccess& access) override;

private:
    struct Read {
        Bits site = 0;
        std::size_t array = 0;
        Mask lanes = 0; ///< The lanes that made the read, and have changed no memory since.
        LaneOffsets offsets{};
    };

    struct RecentReads {
        std::array<Read, 16> ring;
        std::size_t count = 0;
    };

    /// The latest reads of each warp, by Block::slot and then by the warp's number.
    std::vector<std::vector<RecentReads>> m_recent;
    std::unordered_set<Bits> m_sites;
    /// The lines of the compare-and-swaps whose result is ignored, and which therefore check no guess.
    std::unordered_set<std::int32_t> m_linesOfBlindSwaps;
};

} // namespace warplens::trace
