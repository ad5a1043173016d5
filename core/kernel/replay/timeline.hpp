#pragma once

#include "core/kernel/replay/pipeline.hpp"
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
    std::int64_t index = 0;
    std::uint32_t access = 0; ///< The access's index in Trace::accesses.
    std::uint32_t step = 0;   ///< The step that it belongs to. It is set only for the timeline's own block.
    std::uint32_t thread = 0;
};

/// The elements of touches that are sorted by element, each once.
[[nodiscard]] std::vector<std::int64_t> elementsIn(std::span<const Touch> touches);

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
    /// The launch's trace, with a log that has at least this block, and with the findings of this block.
    [[nodiscard]] const Trace& trace() const { return m_ownTrace ? *m_ownTrace : report().trace; }
    /// False if the log has this block alone, so that nothing is known of the accesses of others.
    [[nodiscard]] bool knowsOtherBlocks() const { return !m_ownTrace; }
    /// True if the block is not among those that the launch's trace ran.
    [[nodiscard]] bool wasSkipped() const { return m_wasSkipped; }

    [[nodiscard]] std::span<const TraceStep> steps() const { return m_steps; }
    /// False if the block has more accesses than the steps cover.
    [[nodiscard]] bool isWhole() const { return m_isWhole; }
    /// The index of the step at which one of this block's findings happened.
    [[nodiscard]] std::size_t stepOf(const Finding& finding) const;
    /// The step of the block's access with that number, or of the last access that the steps cover.
    [[nodiscard]] std::size_t stepOfAccess(std::size_t number) const {
        return m_stepOfAccess.empty() ? 0 : m_stepOfAccess[std::min(number, m_stepOfAccess.size() - 1)];
    }
    /// It is empty if the block has no asynchronous work, or cannot be run again without other clusters.
    [[nodiscard]] const Pipeline& pipeline() const { return m_pipeline; }
    /// The line of the block's barrier number `passed`, counted from 1. It is 0 if there is no such barrier.
    [[nodiscard]] std::int32_t lineOfBarrier(std::uint32_t passed) const;

    /// The block's own accesses to an array, sorted by element and then in the order in which they ran.
    [[nodiscard]] std::span<const Touch> touchesOf(std::size_t array) const { return m_arrays[array].own; }
    [[nodiscard]] std::span<const Touch> touchesOf(Element element) const;
    /// Only those of some steps, in the same order. It takes as long as there are such touches.
    [[nodiscard]] std::vector<Touch> touchesOf(std::size_t array, std::span<const std::size_t> steps) const;
    /// The elements of an array that the block touches, in ascending order.
    [[nodiscard]] std::span<const std::int64_t> elementsOf(std::size_t array) const { return m_arrays[array].elements; }
    /// The first few accesses by other blocks to an element that this block touches.
    [[nodiscard]] std::span<const Touch> othersOn(Element element) const;
    /// How often an element is read by all blocks of the log, or for shared memory by this block.
    [[nodiscard]] std::int64_t readsOf(Element element) const;

    /// An element's value after that step, rounded to `digits` digits. It is empty for shared memory that is not yet
    /// written, and "?" where a block that is not in the log may have written.
    [[nodiscard]] std::string valueOf(Element element, std::size_t step, int digits) const;
    /// The elements from which the value of a write was computed.
    [[nodiscard]] std::vector<Element> sourcesOf(const Touch& write) const;
    /// False if the sources of some writes, or of all, are not known.
    [[nodiscard]] bool knowsSources() const { return m_knowsSources && m_isWhole && m_provenance.isWhole(); }

    [[nodiscard]] const VariableLog& variables() const { return m_variables; }
    /// The variables at one of the block's accesses, given by its index in Trace::accesses. Null if they are not known.
    [[nodiscard]] const VariableLog::Snapshot* snapshotAt(std::size_t access) const {
        return access - m_first < m_variables.snapshots.size() ? &m_variables.snapshots[access - m_first] : nullptr;
    }

private:
    struct OfArray {
        std::vector<Touch> own;
        std::vector<std::int64_t> elements;
        std::vector<Touch> others;
        /// How often each element is read. It is empty for an array that is too large to draw whole.
        std::vector<std::uint32_t> reads;
    };

    void logOwn(const Catalogue& catalogue);
    void indexOwn();
    void scanLaunch();
    /// `isWritten` says whether this block has written the element by now.
    [[nodiscard]] bool isUnknown(Element element, bool isWritten) const;
    void follow(const Catalogue& catalogue);
    void followPipeline(const Catalogue& catalogue);

    std::shared_ptr<const Sequence> m_sequence;
    std::size_t m_launch;
    std::int64_t m_block;
    bool m_wasSkipped = false;
    std::optional<Trace> m_ownTrace;
    std::size_t m_count = 0; ///< How many of the block's accesses the steps cover.
    std::size_t m_first = 0; ///< The index of the block's first access in Trace::accesses.
    bool m_isWhole = true;
    bool m_knowsSources = false;
    std::vector<TraceStep> m_steps;
    std::vector<std::uint32_t> m_stepOfAccess;
    Pipeline m_pipeline;
    std::vector<OfArray> m_arrays;
    Setup m_start; ///< The launch, with memory as it was when this block started.
    Provenance m_provenance;
    VariableLog m_variables;
};

} // namespace warplens::trace
