#pragma once

#include "core/kernel/checks/taint_tracker.hpp"

#include <map>

namespace warplens::trace {

/// Follows undefined values bit by bit, as Valgrind's memcheck does. They come from memory or a variable that was never
/// written, from a division by zero, and from a shuffle that reads a lane which takes no part.
///
/// Copying such a value or computing with it is not reported, because that is what happens to padding and to the lanes
/// that a reduction drops. It is reported when it decides a branch or an address, or reaches a member of a global
/// array. The finding is placed on the line where the value arose.
///
/// The result of a wgmma is undefined too, until its group has been waited for. It may be copied, because the compiler
/// does that, but any other use is a race.
class DefinednessCheck : public TaintTracker {
public:
    explicit DefinednessCheck(const Setup& setup);

    void blockStarted(const Block& block) override;
    void executing(const Execution& execution, const Operation& operation) override;
    void accessed(const ArrayAccess& access) override;
    void multiplied(const Execution& execution, const DataFlow& flow, bool accumulates) override;

    /// Adds the findings to `trace`, and marks the bits of its arrays that are still undefined. The trace must already
    /// have its races. A read that races with a write is not reported as uninitialized, because the write might have
    /// come first.
    void finish(Trace& trace) const;

private:
    /// Where an undefined value arose. A tag is the number of one of these, together with an offset in its object or
    /// the number of the absent lane or of the group of wgmma.
    struct Source {
        enum class Kind : std::uint8_t { Variable, LocalArray, Array, Division, Shuffle, Product };

        Kind kind = Kind::Variable;
        std::int32_t line = 0;
        Bits object = 0; ///< The index of an array, or the tag of a local variable.

        [[nodiscard]] std::string describe(const LaunchState& launch, std::int64_t offset) const;
        auto operator<=>(const Source&) const = default;
    };

    [[nodiscard]] Tag tagOf(const Source& source, Offset offset = 0);

    [[nodiscard]] Tag joined(Tag one, Tag other) override { return one != 0 ? one : other; }
    [[nodiscard]] Tag tagOfUnwritten(const Execution& reader, std::optional<std::int64_t> offset) override;
    [[nodiscard]] bool hasLapsed(const Execution& reader, int lane, Tag tag, bool isCopied) override;
    [[nodiscard]] Taint taintOfAbsentLane(const Execution& shuffle, int absent) override;
    void used(const Execution& execution, int lane, Use use, Tag tag) override;

    [[nodiscard]] bool isOfProduct(Tag tag) const;
    void reportEarlyUse(const Execution& reader, int lane, Tag tag) const;
    [[nodiscard]] ByteTaints& memoryOf(const ArrayAccess& access);
    void load(const ArrayAccess& access, int lane);
    void store(const ArrayAccess& access, int lane);
    void update(const ArrayAccess& access, int lane);
    /// Reports a lane's use of an undefined value. `describeUse` says what the lane does with it.
    void report(const Execution& execution, int lane, Tag tag, bool couldHangOrFault,
                const std::function<std::string()>& describeUse);

    const Setup& m_setup;
    std::vector<ByteTaints> m_global;                 ///< The undefined bits of each array in global memory.
    std::vector<std::vector<std::uint8_t>> m_padding; ///< For each array, the bits of one element that are padding.
    /// The undefined bits of shared memory, by Block::slot and then by array.
    std::deque<std::vector<ByteTaints>> m_shared;
    std::vector<ByteTaints> m_unwrittenShared; ///< What each block starts with.
    std::vector<Source> m_sources;
    std::map<Source, Tag> m_sourceNumbers;
    std::vector<Finding> m_findings;
    std::map<Finding::Key, std::size_t> m_places; ///< The index in m_findings of the finding with each key.
};

} // namespace warplens::trace
