#pragma once

// Decides which conflicts between accesses are findings, and writes their messages.

#include "core/kernel/checks/benign_reads.hpp"
#include "core/kernel/checks/happens_before.hpp"

#include <map>

namespace warplens::trace {

/// An instruction that accesses memory, through one chain of calls.
struct AccessSite {
    Bits id = 0; ///< The result of Execution::site() for the instruction.
    std::int32_t line = 0;
    Op op = Op::Read;
    Scope scope = Scope::Device;
    /// True for a strong access. A volatile write with no fence before it does not count as one.
    bool isStrong = false;
    bool isVolatile = false;
    bool isOfBarrier = false;
    Engine engine = Engine::Thread;
    std::uint8_t swizzleBytes = 0; ///< As in Agent.

    auto operator<=>(const AccessSite&) const = default;
};

/// Two accesses to the same bytes, of which at least one writes, and which nothing orders.
struct Conflict {
    struct Side {
        const AccessSite& site;
        ThreadId thread;
        const AgentHistory* agent = nullptr;
        Time time = 0;
    };

    Side earlier;
    Side later;
    std::size_t array = 0;
    std::int64_t offset = 0;
    std::size_t access = 0; ///< How many accesses its block had made before the later one.
};

/// Gathers the conflicts of one or more runs of a launch.
class RaceReport {
public:
    explicit RaceReport(const Setup& setup);

    /// Begins another run. Conflicts that an earlier run has found are not counted again.
    void startRun() { ++m_run; }
    void addRace(const Conflict& conflict);
    /// Records a MissingFence or a LayoutMismatch, in which the earlier access is a write that the later one reads.
    void addMisreading(Finding::Kind kind, const Conflict& conflict);
    /// Records that `block` has finished without waiting for the earlier access to its shared memory.
    void addEarlyExit(const Conflict& conflict, std::uint32_t block);
    /// Records a conflict between two writes of the same value, from the same origin.
    void addHarmless(const Conflict& conflict);

    /// True if some race would be benign were its read a poll. Another order of the threads might show that it is one.
    [[nodiscard]] bool dependsOnPolling() const { return m_dependsOnPolling; }

    /// Adds to `trace` every race that does not involve a benign read, and a note on each harmless conflict.
    void finish(Trace& trace, const BenignReads& reads) const;

private:
    struct Race {
        Finding finding;
        std::optional<Bits> excusedBy; ///< If the read at this site turns out to be benign, the conflict is not a race.
        int run = 0;
    };

    [[nodiscard]] Finding findingOf(Finding::Kind kind, const Conflict& conflict) const;
    /// Counts a finding, and returns null unless it is the first of its key, which then needs its message.
    [[nodiscard]] Finding* count(const Finding& finding, std::optional<Bits> excusedBy = {});

    Trace m_names; ///< An empty trace of the launch, which serves only to name threads.
    const std::vector<Array>& m_arrays;
    int m_run = 0;
    bool m_dependsOnPolling = false;
    std::vector<Race> m_races;
    /// The index in m_races of the race with each key.
    std::map<std::pair<Finding::Key, std::optional<Bits>>, std::size_t> m_places;
    std::set<std::pair<std::int32_t, std::size_t>> m_harmless; ///< The line and the array of each harmless conflict.
};

/// True if `finding` is a race on that array, and one of its two accesses is on that line.
[[nodiscard]] bool isRaceOn(const Finding& finding, std::size_t array, std::int32_t line);

} // namespace warplens::trace
