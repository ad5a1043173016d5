#pragma once

#include "core/figure/model/figure.hpp"
#include "core/kernel/trace/trace_plan.hpp"
#include "core/views/banks/banks_options.hpp"
#include "core/views/common/route.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// All that a figure is made from.
struct Recipe {
    std::string source;
    EvaluationOptions options;
    std::string tile;                ///< Such as "16x8", to read a layout as thread/value.
    std::vector<std::int64_t> slice; ///< Coordinates for a layout's modes past the second.
    std::string atom;                ///< The instruction behind a printed block.
    RouteText route;
    Study study;
    TracePlan plan;

    bool operator==(const Recipe&) const = default;
};

/// What a recipe came to, and which choices it offers.
struct Result {
    std::optional<Diagnostic> error;
    /// The error says only that the value has no picture. A half-typed call is often such a value.
    bool isPictureless = false;
    std::shared_ptr<const Figure> figure; ///< While there is an error, the last good one.
    Recipe recipe;                        ///< That figure's, with only the choices that applied to it.
    std::optional<Value> subject;         ///< Absent for a study.
    Findings findings;
    std::string identity; ///< Equal for two figures that make the same claim.

    std::shared_ptr<const Outline> outline; ///< Of the latest text, even if that has no figure.
    std::string subjectName;                ///< Which of its names is drawn, or would be. Empty for the last statement.
    std::string select;                     ///< The recipe's, unless an edit has taken that name away.
    Study study;                            ///< The recipe's, with guesses for what it left open.

    bool acceptsTile = false;
    std::vector<std::int64_t> sliceExtents; ///< The sizes of the modes that can be sliced.
    std::vector<std::string> candidates;    ///< The atoms that a printed block could be a claim about.
};

/// Why a recipe is read again. A later one includes the earlier ones.
enum class Change : std::uint8_t {
    Choice, ///< The choices are as the user wants them.
    Edit,   ///< The source was edited, so choices stay only as far as they still apply.
    Opened, ///< Another recipe altogether.
};

/// Reads a recipe that is being worked on, unless it is a trace. Errors go into the result; only Cancelled is thrown.
[[nodiscard]] Result reread(Result previous, Recipe recipe, Change change, const Catalogue& catalogue);

} // namespace warplens
