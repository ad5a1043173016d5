#pragma once

#include "core/kernel/trace/trace_plan.hpp"
#include "core/views/common/route.hpp"
#include "core/views/common/view_options.hpp"

#include <string>
#include <vector>

namespace warplens {

/// The name of the view that draws the source's own value.
inline constexpr std::string_view defaultView = "figure";

/// All that a figure is made from.
struct Recipe {
    std::string source;
    EvaluationOptions options;
    std::string tile;                ///< Such as "16x8", to read a layout as thread/value.
    std::vector<std::int64_t> slice; ///< Coordinates for a layout's modes past the second.
    std::string atom;                ///< The instruction behind a printed block.
    RouteText route;
    std::string view{defaultView}; ///< The name of one of viewTypes().
    ViewOptions viewOptions;
    TracePlan plan;            ///< The launches of a kernel, and the headers that the source may read.
    bool asksCompiler = false; ///< The real compiler works out what warplens cannot. This is not saved.

    bool operator==(const Recipe&) const = default;
};

/// The recipe's options, together with the headers and modules that its source can reach. They must not outlive
/// anything that `readText` refers to.
[[nodiscard]] inline EvaluationOptions optionsWithProject(const Recipe& recipe, ReadText readText) {
    EvaluationOptions options = recipe.options;
    options.project = std::make_shared<ProjectFiles>(projectOf(recipe.plan, std::move(readText)));
    return options;
}

} // namespace warplens
