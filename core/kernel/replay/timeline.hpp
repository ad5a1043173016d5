#pragma once

#include "core/kernel/replay/steps.hpp"
#include "core/kernel/trace/provenance.hpp"
#include "core/kernel/trace/report.hpp"
#include "core/kernel/trace/variable_log.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// One thread's access to one element.
struct Touch {
    std::uint32_t index = 0;
    std::uint32_t access = 0; ///< The access's index in Trace::accesses.
    std::uint32_t step = 0;   ///< The step that it belongs to. It is set only for the timeline's own block.
    std::uint32_t thread = 0;
};

/// One block of one launch, indexed so that any of its steps can be drawn and explained at once.
class Timeline {
public:
    /// Runs the block again, to see its variables and where its values came from. Throws Cancelled.
    Timeline(std::shared_ptr<const Sequence> sequence, std::size_t launch, std::int64_t block,
             const Catalogue& catalogue);

    [[nodiscard]] const Sequence& sequence() const { return *m_sequence; }
    [[nodiscard]] std::size_t launch() const { return m_launch; }
    [[nodiscard]] std::int64_t block() const { return m_block; }
    [[nodiscard]] const Report& report() const { return m_sequence->launches[m_launch]; }
    [[nodiscard]] const Trace& trace() const { return report().trace; }

    [[nodiscard]] std::span<const TraceStep> steps() const { return m_steps; }
    /// False if the block has more accesses than the steps cover.
    [[nodiscard]] bool isWhole() const { return m_isWhole; }
    /// The index of the step at which one of this block's findings happened.
    [[nodiscard]] std::size_t stepOf(const Finding& finding) const;
    /// The line of the block's barrier number `passed`, counted from 1. It is 0 if there is no such barrier.
    [[nodiscard]] std::int32_t lineOfBarrier(std::uint32_t passed) const;

    /// The block's own accesses to an array, sorted by element and then in the order in which they ran.
    [[nodiscard]] std::span<const Touch> touchesOf(std::size_t array) const { return m_arrays[array].own; }
    [[nodiscard]] std::span<const Touch> touchesOf(Element element) const;
    /// The first few accesses by other blocks to an element that this block touches.
    [[nodiscard]] std::span<const Touch> othersOn(Element element) const;
    /// How often an element is read in the whole launch, or for shared memory in this block.
    [[nodiscard]] std::int64_t readsOf(Element element) const;

    /// An element's value after that step, rounded to `digits` digits. It is empty for shared memory that is not yet
    /// written.
    [[nodiscard]] std::string valueOf(Element element, std::size_t step, int digits) const;
    /// The elements from which the value of a write was computed.
    [[nodiscard]] std::vector<Element> sourcesOf(const Touch& write) const;
    [[nodiscard]] bool knowsSources() const { return m_knowsSources; }

    [[nodiscard]] const VariableLog& variables() const { return m_variables; }
    /// The variables at one of the block's accesses, given by its index in Trace::accesses. Null if they are not known.
    [[nodiscard]] const VariableLog::Snapshot* snapshotAt(std::size_t access) const {
        return access - m_first < m_variables.snapshots.size() ? &m_variables.snapshots[access - m_first] : nullptr;
    }

private:
    struct OfArray {
        std::vector<Touch> own;
        std::vector<Touch> others;
        /// How often each element is read. It is empty for an array that is too large to draw whole.
        std::vector<std::uint32_t> reads;
    };

    void indexOwn();
    void scanLaunch();
    void follow(const Catalogue& catalogue);

    std::shared_ptr<const Sequence> m_sequence;
    std::size_t m_launch;
    std::int64_t m_block;
    std::size_t m_first = 0; ///< The index of the block's first access in Trace::accesses.
    bool m_isWhole = true;
    bool m_knowsSources = false;
    std::vector<TraceStep> m_steps;
    std::vector<OfArray> m_arrays;
    Setup m_start; ///< The launch, with memory as it was when this block started.
    Provenance m_provenance;
    VariableLog m_variables;
};

} // namespace warplens::trace
