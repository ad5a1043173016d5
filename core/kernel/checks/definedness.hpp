#pragma once

#include "core/kernel/checks/taint_tracker.hpp"

#include <map>

namespace warplens::trace {

/// Follows undefined values bit by bit, as Valgrind's memcheck does. They come from memory or a variable that was never
/// written, from a division by zero, and from a shuffle that reads an absent lane.
///
/// Copying and computing with one is no finding, since that is what happens to padding and to the lanes that a
/// reduction drops. It is one when it decides a branch or an address, or reaches a member of a global array. The
/// finding stands on the line where the value arose.
class DefinednessCheck : public TaintTracker {
public:
    explicit DefinednessCheck(const Setup& setup);

    void blockStarted(const Block& block) override;
    void executing(const Execution& execution, const Operation& operation) override;
    void accessed(const ArrayAccess& access) override;

    /// Adds the findings, and marks what is still undefined in the trace's arrays. It must have its races already: a
    /// read that races with a write is no unwritten one, since the threads might have run the other way round.
    void finish(Trace& trace) const;

private:
    struct Source;

    [[nodiscard]] Tag joined(Tag one, Tag other) override { return one != 0 ? one : other; }
    [[nodiscard]] Tag tagOfUnwritten(const Execution& reader, std::optional<std::int64_t> offset) override;
    [[nodiscard]] Taint taintOfAbsentLane(const Execution& shuffle, int absent) override;
    void used(const Execution& execution, int lane, Use use, Tag tag) override;

    [[nodiscard]] ByteTaints& memoryOf(const ArrayAccess& access);
    void load(const ArrayAccess& access, int lane);
    void store(const ArrayAccess& access, int lane);
    void update(const ArrayAccess& access, int lane);
    /// `describeUse` says what the lane does with the value.
    void report(const Execution& execution, int lane, Tag tag, bool couldHangOrFault,
                const std::function<std::string()>& describeUse);

    const Setup& m_setup;
    std::vector<ByteTaints> m_global;                 ///< By array.
    std::vector<std::vector<std::uint8_t>> m_padding; ///< Of each array's elements.
    std::deque<std::vector<ByteTaints>> m_shared;     ///< By slot and array.
    std::vector<Finding> m_findings;
    std::map<Finding::Key, std::size_t> m_places; ///< In m_findings.
};

} // namespace warplens::trace
