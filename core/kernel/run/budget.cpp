#include "core/kernel/run/budget.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr std::int64_t maxLaneAccesses = std::int64_t{1} << 25;
constexpr std::int64_t maxWarpAccesses = std::int64_t{1} << 22;
constexpr std::int64_t maxWrittenBytes = 8 * maxLaneAccesses;
constexpr std::int64_t blocksOfSteps = 16; ///< A whole run may execute as many instructions as this many blocks may.

[[noreturn]] void refuseLaunch(std::string_view why) {
    throw InputError(fmt::format("the launch is too large to trace: {}", why),
                     "trace a smaller problem: a few blocks show the same pattern");
}

} // namespace

void Budget::Consumption::add(const ArrayAccess& access) {
    const std::int64_t lanes = std::popcount(access.lanes);
    ++warpAccesses;
    laneAccesses += lanes;
    writtenBytes += access.request.op != Op::Read ? lanes * access.request.bytes : 0;
}

double Budget::Consumption::share() const {
    return std::max({static_cast<double>(laneAccesses) / maxLaneAccesses,
                     static_cast<double>(warpAccesses) / maxWarpAccesses,
                     static_cast<double>(writtenBytes) / maxWrittenBytes});
}

void Budget::blockStarted(const Block& block) {
    m_ofBlocks.resize(std::max(m_ofBlocks.size(), block.slot + 1));
    m_ofBlocks[block.slot] = {};
    ++m_blocksStarted;
}

void Budget::accessed(const ArrayAccess& access) {
    const Execution& execution = access.execution;
    if (m_launch.trace.arrays[access.array].isInternal) {
        return;
    }
    Consumption& ofBlock = m_ofBlocks[execution.block.slot];
    ofBlock.add(access);
    m_ofLaunch.add(access);
    const bool isFull = m_ofLaunch.share() > 1;
    if (ofBlock.share() > 0.5 || (isFull && execution.block.polling.isWatching)) {
        execution.halt(
            Finding::Kind::StepLimit,
            fmt::format("is still running after {} accesses, so this loop may be endless", ofBlock.laneAccesses));
    }
    if (isFull) {
        refuseLaunch(fmt::format("its threads make more than {} accesses, or its warps more than {}", maxLaneAccesses,
                                 maxWarpAccesses));
    }
}

/// Refuses the launch early if the blocks so far show that it will be far past the limits.
void Budget::blockFinished(const Block& /*block*/) {
    const std::int64_t maxSteps = blocksOfSteps * m_launch.setup.launch.maxSteps;
    const double used =
        std::max(m_ofLaunch.share(), static_cast<double>(m_launch.steps) / static_cast<double>(maxSteps));
    const double expected = used * static_cast<double>(m_blocks) / static_cast<double>(m_blocksStarted);
    ++m_blocksDone;
    if (m_blocksDone < m_blocks && (used > 1 || (used > 1.0 / 32 && m_blocksDone > 1 && expected > 4))) {
        refuseLaunch(fmt::format("after {} of {} blocks it has made {} accesses in {} instructions, and the whole "
                                 "launch may make only {} accesses in {} instructions",
                                 m_blocksDone, m_blocks, m_ofLaunch.laneAccesses, m_launch.steps, maxLaneAccesses,
                                 maxSteps));
    }
    if (m_progress) {
        m_progress(m_blocksDone);
    }
}

} // namespace warplens::trace
