#pragma once

// Which blocks of a large launch run. The choice rests on counted work, so it is the same on every machine.

#include "core/kernel/trace/launch.hpp"

namespace warplens::trace {

/// `count` of a grid's places, or all of them: corners, the middle, their neighbours, edges, and then some from all
/// over. A larger sample holds every smaller one.
[[nodiscard]] NumberSet sampleOf(const Dim3& grid, std::int64_t count);

/// Judges a launch by the work that some of its clusters have done.
struct Estimate {
    const Setup& setup;
    Work work;
    std::int64_t clusters = 0; ///< How many have done it.

    /// The effort of one cluster.
    [[nodiscard]] std::int64_t mean() const { return std::max<std::int64_t>(1, work.effort() / clusters); }
    /// How many clusters a sample should have.
    [[nodiscard]] std::int64_t sampleSize() const;
    /// True if the whole launch would take only a few seconds.
    [[nodiscard]] bool isAffordable() const;
    /// True if a log would not have room for the accesses of the whole launch.
    [[nodiscard]] bool overflowsLog() const;
    /// True if the launch is large even if the other clusters do nothing. No other launch is sampled unasked, since the
    /// mean may mislead.
    [[nodiscard]] bool isSurelyLarge() const;
};

} // namespace warplens::trace
