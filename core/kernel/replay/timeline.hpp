#pragma once

#include "core/kernel/replay/steps.hpp"
#include "core/kernel/trace/provenance.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// One thread's access to one element.
struct Touch {
    std::uint32_t index = 0;
    std::uint32_t access = 0; ///< Its place in the trace.
    std::uint32_t step = 0;   ///< Only for the timeline's own block.
    std::uint32_t thread = 0;
};

/// One block of one launch, indexed so that any of its steps can be drawn and explained at once.
class Timeline {
public:
    /// Runs the block again, to see where its values came from. Throws Cancelled.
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
    /// The step of one of this block's findings.
    [[nodiscard]] std::size_t stepOf(const Finding& finding) const;
    /// Of the barrier after which the block has passed so many. 0 if there is none.
    [[nodiscard]] std::int32_t lineOfBarrier(std::uint32_t passed) const;

    /// The block's own, by element and then as they ran.
    [[nodiscard]] std::span<const Touch> touchesOf(std::size_t array) const { return m_arrays[array].own; }
    [[nodiscard]] std::span<const Touch> touchesOf(Element element) const;
    /// The first few of other blocks on an element that this one touches.
    [[nodiscard]] std::span<const Touch> othersOn(Element element) const;
    /// In the whole launch, or for shared memory in this block.
    [[nodiscard]] std::int64_t readsOf(Element element) const;

    /// After that step, to so many digits. Empty for shared memory that is not written yet.
    [[nodiscard]] std::string valueOf(Element element, std::size_t step, int digits) const;
    /// What the value of a write was computed from.
    [[nodiscard]] std::vector<Element> sourcesOf(const Touch& write) const;
    [[nodiscard]] bool knowsSources() const { return m_knowsSources; }

private:
    struct OfArray {
        std::vector<Touch> own;
        std::vector<Touch> others;
        std::vector<std::uint32_t> reads; ///< Empty for an array that is too large to draw whole.
    };

    void indexOwn();
    void scanLaunch();
    void follow(const Catalogue& catalogue);

    std::shared_ptr<const Sequence> m_sequence;
    std::size_t m_launch;
    std::int64_t m_block;
    std::size_t m_first = 0; ///< The block's first access.
    bool m_isWhole = true;
    bool m_knowsSources = false;
    std::vector<TraceStep> m_steps;
    std::vector<OfArray> m_arrays;
    Setup m_start; ///< With memory as the block found it.
    Provenance m_provenance;
};

} // namespace warplens::trace
