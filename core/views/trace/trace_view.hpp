#pragma once

#include "core/kernel/replay/timeline.hpp"
#include "core/kernel/tracer/tracer.hpp"
#include "core/views/common/view_type.hpp"

namespace warplens {

struct TraceAnalysis : Analysis {
    std::shared_ptr<const trace::Sequence>
        sequence; ///< While the source has an error, this is its last trace, or null.
    std::shared_ptr<const trace::Timeline> timeline; ///< Of the block that is drawn.
    std::shared_ptr<const trace::Form> form;         ///< What the kernels ask for, even if they could not be traced.
};

/// Where to go in a trace, in terms that only the finished trace can turn into a TracePlace.
struct TraceTarget {
    std::optional<std::size_t> finding;     ///< Among those of the launch that is drawn.
    std::string block;                      ///< Its coordinates, such as "1,0".
    bool requiresStep = false;              ///< A step past the last is an error, and is not cut down.
    std::optional<std::int32_t> line;       ///< Every pass over this line of the source is drawn.
    std::optional<TracePlace::Reach> reach; ///< How much is drawn of that line, if not every pass.
    bool needsLog = false;                  ///< True if the log of all accesses is wanted even without a figure.

    bool operator==(const TraceTarget&) const = default;
};

/// Runs the source's kernels on the CPU, and draws a step of one block. It traces again only if more than the place
/// has changed.
extern const ViewType traceView;

[[nodiscard]] inline bool isTrace(const Recipe& recipe) {
    return recipe.view == traceView.name;
}

/// An empty analysis, unless the result is of a trace.
[[nodiscard]] const TraceAnalysis& traceOf(const Result& result);

/// True if the result is no trace only because the user has yet to give template values.
[[nodiscard]] bool awaitsTemplateValues(const Result& result);

/// A tracer that guesses nothing.
[[nodiscard]] Tracer tracerWith(const Tools& tools);

/// Chooses the view before `recipe` gets another source. A plain kernel that has been pasted is traced, and tracing
/// stops when no kernel is left.
void followKindOfSource(Recipe& recipe, std::string_view source);

} // namespace warplens
