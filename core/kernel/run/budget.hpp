#pragma once

#include "core/kernel/sim/observer.hpp"

namespace warplens::trace {

/// Keeps a run within the limits on its log and its time (docs/limits.md), and reports its progress. A block that fills
/// half of the log is taken to be in an endless loop. For a launch that is too large it throws InputError.
class Budget : public Observer {
public:
    Budget(const LaunchState& launch, std::int64_t blocks, std::function<void(std::int64_t blocksDone)> progress)
        : m_launch(launch), m_blocks(blocks), m_progress(std::move(progress)) {}

    void blockStarted(const Block& block) override;
    void blockFinished(const Block& block) override;
    void accessed(const ArrayAccess& access) override;

private:
    struct Consumption {
        std::int64_t warpAccesses = 0;
        std::int64_t laneAccesses = 0;
        std::int64_t writtenBytes = 0;

        void add(const ArrayAccess& access);
        /// The fraction of the log's capacity that this takes, where 1 is all of it.
        [[nodiscard]] double share() const;
    };

    const LaunchState& m_launch;
    std::int64_t m_blocks;
    std::function<void(std::int64_t)> m_progress;
    std::int64_t m_blocksStarted = 0;
    std::int64_t m_blocksDone = 0;
    Consumption m_ofLaunch;
    std::vector<Consumption> m_ofBlocks; ///< What each running block has used, by Block::slot.
};

} // namespace warplens::trace
