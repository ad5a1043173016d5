#pragma once

#include "core/base/names.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

struct Handover;
struct MemoryReport;
namespace trace {
struct Sequence;
class Timeline;
struct Form;
} // namespace trace

/// A question about several of a source's values. Its answer is drawn in place of the subject.
/// Values are given as names or expressions. A trace has its choices in a TracePlan.
struct Study {
    enum class Kind : std::uint8_t { None, Banks, Way, Handover, Trace };

    Kind kind = Kind::None;

    // For banks and the way.
    std::string smem;
    std::string gmem;
    std::vector<std::string> copies;
    bool seeksFixes = false;
    std::size_t preview = 0;                ///< From 1, the fix that is drawn in place of `smem`.
    std::optional<std::size_t> copy;        ///< By default the one with the worst conflict.
    std::optional<std::size_t> warp;        ///< Without one, that copy's worst instruction is drawn.
    std::optional<std::size_t> instruction; ///< Of that warp.
    std::optional<std::size_t> phase;       ///< By default all.

    // For a handover, each as NAME:OPERAND.
    std::string from;
    std::string to;

    /// To that copy's worst instruction.
    void goTo(std::optional<std::size_t> newCopy) {
        copy = newCopy;
        warp = instruction = phase = std::nullopt;
    }
    bool operator==(const Study&) const = default;
};

inline constexpr Names<Study::Kind, 5> studyNames{"a view", {"figure", "banks", "way", "compare", "trace"}};

/// The answer to a study.
struct Findings {
    std::shared_ptr<const MemoryReport> memory;
    std::shared_ptr<const Handover> handover;
    std::shared_ptr<const trace::Sequence> trace;
    std::shared_ptr<const trace::Timeline> timeline; ///< Of the block that is drawn.
    std::shared_ptr<const trace::Form> form;         ///< What the kernels ask for, even if they could not be traced.
    std::string identity;                            ///< Equal for two studies with the same answer.
};

} // namespace warplens
