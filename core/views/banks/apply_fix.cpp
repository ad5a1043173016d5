#include "core/views/banks/apply_fix.hpp"

#include "core/base/text.hpp"
#include "core/lang/editing/name_at.hpp"
#include "core/views/banks/banks_options.hpp"
#include "core/views/banks/fix_edits.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Each edit that is tried costs one evaluation of the source.
constexpr std::size_t maxEditsTried = 96;

bool placesAlike(const MemoryTile& left, const MemoryTile& right) {
    if (left.extent() != right.extent() || left.stages().size() != right.stages().size()) {
        return false;
    }
    const TileRegion whole{left.extent(), left.stages().size()};
    const Offsets first = tileOffsets(left, whole);
    const Offsets second = tileOffsets(right, whole);
    const Extent extent = first.extent();
    for (std::int64_t i = 0; i < extent.rows * extent.cols; ++i) {
        if (const Cell cell{i % extent.rows, i / extent.rows}; first(cell) != second(cell)) {
            return false;
        }
    }
    return true;
}

/// The outline of `source` if its tile lies in memory as `wanted` does.
std::optional<Outline> outlineIfAlike(const std::string& source, const EvaluationOptions& options,
                                      const MemoryTile& wanted, const Catalogue& catalogue) {
    try {
        Evaluator evaluator(source, catalogue, options);
        const Value tile = evaluator.subject().subject;
        const int bits = wanted.elementBits();
        if (hasLayout(tile) && placesAlike(memoryTileOf(withElementBits(asTensor(tile), bits), bits), wanted)) {
            return evaluator.outline();
        }
        return std::nullopt;
    } catch (const InputError&) {
        return std::nullopt;
    }
}

bool keepsEveryName(const Outline& before, const Outline& after) {
    return after.faultyCopies.size() <= before.faultyCopies.size() &&
           std::ranges::equal(before.names, after.names, [](const NamedValue& old, const NamedValue& now) {
               return old.name == now.name && (!old.value || now.value);
           });
}

std::vector<std::string> changedLayouts(const Outline& before, const Outline& after) {
    std::vector<std::string> names;
    for (std::size_t i = 0; i < before.names.size(); ++i) {
        const std::optional<Value>& old = before.names[i].value;
        const std::optional<Value>& now = after.names[i].value;
        if (old && now && hasLayout(*old) && toString(*old) != toString(*now)) {
            names.push_back(before.names[i].name);
        }
    }
    return names;
}

} // namespace

AppliedFix applyFix(const Recipe& recipe, const MemoryReport& report, std::size_t layout, const Tools& tools) {
    const Catalogue& catalogue = tools.catalogue;
    const std::string hint = "copy the fix, and paste it where the layout is made";
    if (!report.shared) {
        throw InputError("a layout of Triton's cannot be replaced in its source", hint);
    }
    EvaluationOptions options = optionsWithProject(recipe, tools.readText);
    options.select = recipe.viewOptions.get<BanksOptions>().smem;
    const Outline before = Evaluator(recipe.source, catalogue, options).outline();
    const auto tile = std::ranges::find(before.names, options.select, &NamedValue::name);
    if (tile == before.names.end()) {
        throw InputError("the tile is not one of the source's names, so there is nothing to edit", hint);
    }
    const MemoryTile wanted = report.tileOf(layout);
    std::vector<SourceEdit> edits =
        editsToward(*report.fix(layout), *tile, wanted.elementBits(), recipe.source, before);
    edits.resize(std::min(edits.size(), maxEditsTried));
    for (const auto& [span, text] : edits) {
        std::string source = std::string(recipe.source).replace(span.begin, span.end - span.begin, text);
        const std::optional<Outline> after = outlineIfAlike(source, options, wanted, catalogue);
        if (after && keepsEveryName(before, *after)) {
            const auto line = std::ranges::count(std::string_view(source).substr(0, span.begin), '\n') + 1;
            AppliedFix applied{std::move(source), static_cast<int>(line), changedLayouts(before, *after)};
            std::erase(applied.alsoChanged, tile->name);
            return applied;
        }
    }
    throw InputError(fmt::format("no single edit was found that gives {} this layout", shortened(tile->name, 80)),
                     hint);
}

std::string toString(const AppliedFix& applied) {
    std::vector<std::string> others;
    others.reserve(applied.alsoChanged.size());
    for (const std::string& name : applied.alsoChanged) {
        others.emplace_back(ownerAndWord(name).second);
    }
    return fmt::format("Edited line {}.{}", applied.line,
                       others.empty() ? "" : " That also changes " + join(others, ", ") + ".");
}

} // namespace warplens
