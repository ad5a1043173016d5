#pragma once

// Which conflicts between accesses are findings, and in what words.

#include "core/kernel/checks/benign_reads.hpp"

#include <map>

namespace warplens::trace {

/// An instruction that accesses memory, through one chain of calls.
struct AccessSite {
    Bits id = 0; ///< Execution::site().
    std::int32_t line = 0;
    Op op = Op::Read;
    Scope scope = Scope::Device;
    bool isStrong = false; ///< A volatile write with no fence before it is not.
    bool isVolatile = false;
    bool isAsync = false;

    auto operator<=>(const AccessSite&) const = default;
};

/// Two accesses to the same bytes that nothing orders, of which one writes.
struct Conflict {
    struct Side {
        const AccessSite& site;
        ThreadId thread;
    };

    Side earlier;
    Side later;
    std::size_t array = 0;
    std::uint32_t offset = 0;
    std::size_t access = 0; ///< The later one's place in the trace.
};

/// Gathers the conflicts of one or more runs of a launch.
class RaceReport {
public:
    explicit RaceReport(const Setup& setup);

    /// Conflicts that were seen in an earlier run are not counted again.
    void startRun() { ++m_run; }
    void addRace(const Conflict& conflict);
    /// Both are writes, of the same value from the same origin.
    void addHarmless(const Conflict& conflict);

    /// True if a race would be excused by a read that polls, which might show in another order of the threads.
    [[nodiscard]] bool dependsOnPolling() const { return m_dependsOnPolling; }

    /// Adds the races that no tolerant read excuses, and notes on the harmless conflicts.
    void finish(Trace& trace, const BenignReads& reads) const;

private:
    struct Race {
        Finding finding;
        std::optional<Bits> excusedBy; ///< The site that it is no race for, if that is tolerant.
        int run = 0;
    };

    Trace m_names; ///< Only for the names of threads.
    const std::vector<Array>& m_arrays;
    int m_run = 0;
    bool m_dependsOnPolling = false;
    std::vector<Race> m_races;
    std::map<std::pair<Finding::Key, std::optional<Bits>>, std::size_t> m_places; ///< In m_races.
    std::set<std::pair<std::int32_t, std::size_t>> m_harmless;                    ///< Lines, with their arrays.
};

/// True if it is a race on that array, with one of its accesses on that line.
[[nodiscard]] bool isRaceOn(const Finding& finding, std::size_t array, std::int32_t line);

} // namespace warplens::trace
