#include "core/figure/drawing/label_style.hpp"

#include "core/figure/model/registers.hpp"
#include "core/figure/model/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr double maxLabelSize = 20;
constexpr double maxBlockLabelSize = 14;
constexpr double lineEms = 1.25;
constexpr double nextLineEms = 1.05;

/// The widest list of `count` numbers up to `last`, as numbersText() writes it.
double listEms(std::int64_t last, std::int64_t count) {
    const double one = emsOf(std::to_string(last));
    return count > 1 ? 2 * one + (count > 2 ? 1.1 : emsOf(",")) : one;
}

std::vector<LabelOption> offsetOptions(const Figure& figure, const Grid& grid) {
    // Sized for the widest label among the grids of its kind, so that they agree.
    double widest = 0;
    for (const Grid& other : figure.grids) {
        if (other.offsets() != nullptr && other.isMinor == grid.isMinor) {
            widest = std::max(widest, emsOf(other.offsets()->widestLabel()));
        }
    }
    // Numbers side by side need a space between them.
    std::vector<LabelOption> options{{LabelForm::Offset, 2, std::max(1.07 * widest, 1.0), lineEms}};
    if (grid.run != Extent{1, 1}) {
        options.push_back({LabelForm::Chunk, 1, 1, lineEms, Footnote::None, grid.run});
    }
    return options;
}

std::vector<LabelOption> footprintOptions(const Grid& grid) {
    const double ems = listEms(grid.lanesPerWarp() - 1, grid.ownership()->maxOwners());
    // A list that is too long for its cell is cut short.
    return {{LabelForm::Lanes, 2, ems, 1.1},
            {LabelForm::Lanes, 1, listEms(grid.lanesPerWarp() - 1, 1), 1.1},
            {LabelForm::Lanes, 1, ems, 1.1, Footnote::None, grid.run}};
}

std::vector<LabelOption> ownerOptions(const Figure& figure, const View& view, const Grid& grid) {
    std::int64_t values = 1;
    for (const Grid& other : figure.grids) {
        values = std::max(values, other.ownership() != nullptr ? other.ownership()->valuesPerThread() : 1);
    }
    const std::int64_t owners = std::max<std::int64_t>(1, grid.ownership()->maxOwners());
    const auto lines = static_cast<double>(owners);
    const double thread = emsOf(fmt::format("T{}", lastThread(figure)));
    const double value = emsOf(fmt::format("V{}", values - 1));
    std::vector<LabelOption> options;
    if (owners <= static_cast<std::int64_t>(maxBands)) {
        options.push_back({LabelForm::Lines, 2, thread + wordGapEms + value, lineEms * lines});
    }
    if (owners == 1) {
        options.push_back({.form = LabelForm::Stacked,
                           .rank = 2,
                           .widthEms = std::max(thread, value),
                           .heightEms = 1.1 + nextLineEms,
                           .lastLineEms = value});
    }
    const Footnote footnote =
        grid.showsIndices || view.colourBy == ColourBy::Offset ? Footnote::Index : Footnote::Register;
    const std::string widest = footnoteOf(grid, footnote, {grid.extent.rows - 1, grid.extent.cols - 1},
                                          static_cast<std::int32_t>(grid.ownership()->valuesPerThread() - 1));
    for (std::size_t plain = widest.empty() ? 0 : options.size(); plain-- > 0;) {
        options.push_back({options[plain].form,
                           3,
                           std::max(options[plain].widthEms, emsOf(widest)),
                           options[plain].heightEms + nextLineEms * lines,
                           footnote,
                           {1, 1},
                           !grid.showsIndices});
    }
    if (owners > 1 && owners <= static_cast<std::int64_t>(maxBands)) {
        options.push_back({LabelForm::ThreadLines, 1, thread, 1.1 * lines});
    }
    options.push_back({LabelForm::Threads, 1, emsOf("T") + listEms(lastThread(figure), owners), lineEms});
    return options;
}

} // namespace

std::vector<LabelOption> labelOptionsOf(const Figure& figure, const View& view, const Grid& grid) {
    if (grid.labelling) {
        return {{LabelForm::Text, 2, std::max(0.96 * emsOf(grid.labelling->widest), 0.6), grid.isBare ? 1.6 : lineEms}};
    }
    if (grid.offsets() != nullptr) {
        return offsetOptions(figure, grid);
    }
    if (grid.ownership() == nullptr) {
        return {};
    }
    return grid.isFootprint ? footprintOptions(grid) : ownerOptions(figure, view, grid);
}

LabelStyle chooseLabels(std::span<const LabelOption> options, Size cell, double minTextSize, bool isAtRegisterLevel) {
    LabelStyle best;
    for (const LabelOption& option : options) {
        const double largest =
            std::min(labelFill * cell.width * static_cast<double>(option.span.cols) / option.widthEms,
                     cell.height * static_cast<double>(option.span.rows) / option.heightEms);
        if (largest >= minTextSize && (isAtRegisterLevel || !option.needsRegisterLevel) &&
            std::pair(option.rank, largest) > std::pair(best.rank, best.largest)) {
            best = {option, 0, largest};
        }
    }
    // Only a label that is short of room fills its cell.
    const double cramped = 1.35 * minTextSize;
    best.size = std::min({best.largest, std::max(cramped, 0.84 * best.largest), std::max(maxLabelSize, minTextSize),
                          std::max(cramped, 0.55 * cell.height)});
    const double above = (cell.height - (best.heightEms - lineEms + 0.75) * best.size) / 2;
    const auto beside = [&](double ems) { return (cell.width - 0.95 * ems * best.size) / 2; };
    best.freeAbove = std::max(above, beside(best.widthEms));
    best.freeBelow = std::max(above, beside(best.lastLineEms > 0 ? best.lastLineEms : best.widthEms));
    return best;
}

BlockLabelStyle chooseBlockLabels(const Grid& grid, Size area, double minTextSize, Detail detail, bool hasLetter) {
    const Ownership* const ownership = grid.ownership();
    if (ownership == nullptr || grid.isFootprint || ownership->threads().back() < ownership->lanesPerWarp() ||
        (!grid.rowGroups.empty() && grid.blocks.cols.empty())) {
        return {};
    }
    const Size block = blockSize(grid, area, Border::Warp);
    const std::int32_t lastWarp = ownership->warpOf(ownership->threads().back());
    BlockLabelStyle style{.widthEms = (hasLetter ? emsOf("W") : 0) + listEms(lastWarp, ownership->maxOwners()),
                          .hasLetter = hasLetter};
    constexpr double blockFill = 0.88;
    if (!hasLetter && block.width < std::min(2 * minTextSize, 15.0)) {
        return {}; // Bare digits so close together would only be a texture.
    }
    if (!hasLetter && ownership->maxOwners() == 2 && blockFill * block.width < style.widthEms * minTextSize) {
        style = {.widthEms = listEms(lastWarp, 1), .hasLetter = false, .isStacked = true};
    }
    const double largest =
        std::min(blockFill * block.width / style.widthEms, block.height / (style.isStacked ? 2.3 : lineEms));
    style.size = largest >= minTextSize
                     ? std::max(minTextSize, std::min(hasLetter ? maxBlockLabelSize : 11, 0.82 * largest))
                     : 0;
    if (detail == Detail::Atoms && !style.isStacked && grid.blocks.atoms.values > 0 &&
        block.height >= 2.5 * style.size) {
        const Owner last{0, static_cast<std::int32_t>(ownership->valuesPerThread() - 1)};
        const double size = 0.85 * std::min(style.size, block.width / emsOf(repeatOf(grid, last)));
        style.repeatSize = size >= minTextSize ? size : 0;
    }
    return style;
}

Size blockSize(const Grid& grid, Size area, Border weakest) {
    const auto blocks = [&](const std::vector<Cut>& cuts) {
        return static_cast<double>(
            1 + std::ranges::count_if(cuts, [&](const Cut& cut) { return cut.strongest >= weakest; }));
    };
    return {area.width / blocks(grid.isTransposed ? grid.blocks.rows : grid.blocks.cols),
            area.height / blocks(grid.isTransposed ? grid.blocks.cols : grid.blocks.rows)};
}

std::string footnoteOf(const Grid& grid, Footnote footnote, Cell cell, std::int32_t value) {
    if (footnote == Footnote::Index) {
        return '#' + std::to_string(grid.extent.indexOf(cell));
    }
    return grid.type ? registerLabel(grid, *grid.type, value) : std::string();
}

std::string repeatOf(const Grid& grid, Owner owner) {
    const std::int64_t repeat = grid.blocks.atoms.repeatOf(owner);
    return '(' + std::to_string(repeat % grid.valueModes[1].extent) + ',' +
           std::to_string(repeat / grid.valueModes[1].extent) + ')';
}

} // namespace warplens
