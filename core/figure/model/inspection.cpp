#include "core/figure/model/inspection.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/guide.hpp"
#include "core/figure/model/registers.hpp"
#include "core/figure/model/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxChains = 256;

std::string coordinateText(const Grid& grid, Cell cell) {
    return fmt::format("({} {}, {} {})", grid.rowAxis, grid.origin.row + cell.row, grid.colAxis,
                       grid.origin.col + cell.col);
}

std::string threadTitle(const Figure& figure, std::int32_t thread) {
    return fmt::format("{} {}", figure.style.threadNoun, thread);
}

/// "MMA 3, MMA_M 1, MMA_K 0".
std::string valueParts(const Grid& grid, std::int64_t value) {
    std::vector<std::string> parts;
    for (const auto& [name, extent] : grid.valueModes) {
        parts.push_back(fmt::format("{} {}", name, value % extent));
        value /= extent;
    }
    return join(parts, ", ");
}

Chain chainOf(const Grid& grid, const OffsetTable& table, Cell cell) {
    Chain chain{{"index", std::to_string(table.firstIndex() + grid.extent.indexOf(cell))},
                {"coordinate", coordinateText(grid, cell)}};
    if (table.swizzle()) {
        chain.push_back({"unswizzled", std::to_string(table.unswizzledOffsetOf(cell))});
    }
    const bool knowsBytes = table.elementBits() % 8 == 0 && table.elementBits() > 0 &&
                            std::abs(table.offsetOf(cell)) < std::int64_t{1} << 48;
    chain.push_back({table.holdsCoordinates() ? "holds" : "offset", table.labelOf(cell),
                     knowsBytes ? fmt::format("byte {}", table.offsetOf(cell) * table.elementBits() / 8) : ""});
    return chain;
}

Chain chainOf(const Grid& grid, Cell cell, Owner owner) {
    const Ownership& ownership = *grid.ownership();
    const bool hasWarps = ownership.warpOf(ownership.threads().back()) > 0;
    Chain chain{{"thread", fmt::format("T{}", owner.thread),
                 hasWarps
                     ? fmt::format("warp {}, lane {}", ownership.warpOf(owner.thread), ownership.laneOf(owner.thread))
                     : ""},
                {"value", fmt::format("V{}", owner.value), valueParts(grid, owner.value)}};
    if (grid.type) {
        const RegisterPlace place = registerPlace(grid, *grid.type, owner.value);
        chain.push_back({"register",
                         place.half.empty() ? place.name : fmt::format("{}, {} half", place.name, place.half),
                         (grid.type->bits == 1 ? "bit " : "bits ") + place.bits});
    }
    const std::int64_t index = grid.extent.indexOf(cell);
    chain.push_back({"index", std::to_string(index)});
    chain.push_back({"coordinate", coordinateText(grid, cell)});
    // Naming the contiguous axis matters for B, which CuTe takes as (N,K) and BLAS as K×N.
    chain.push_back({"offset", std::to_string(cell.row * grid.extent.cols + cell.col),
                     fmt::format("if {}{} is row-major, {} contiguous", grid.name, grid.isTransposed ? " as N×K" : "",
                                 grid.colAxis)});
    chain.push_back({"or", std::to_string(index), fmt::format("if column-major, {} contiguous", grid.rowAxis)});
    return chain;
}

/// The first thing to know of a thread/value layout, and the one that is most often got wrong.
void explainIndex(Inspection& inspection, const Figure& figure, const Grid& tile, Cell cell) {
    inspection.remarks.push_back(
        fmt::format("Its index is {} + {}·{} = {}. An index always counts column-major: it only names the cell, and "
                    "is not an address.",
                    tile.rowAxis, tile.extent.rows, tile.colAxis, tile.extent.indexOf(cell)));
    if (!figure.packingRemark.empty()) {
        inspection.remarks.push_back(figure.packingRemark);
    }
}

/// An entry of a thread/value table leads to its cell of the tile.
void inspectEntry(Inspection& inspection, const Figure& figure, const Grid& table, Cell entry) {
    const Grid& tile = *std::ranges::find_if(figure.grids, &Grid::showsIndices);
    const Cell cell = tile.extent.cellAt(table.offsets()->offsetOf(entry));
    explainIndex(inspection, figure, tile, cell);
    inspection.chains.push_back(
        chainOf(tile, cell, {static_cast<std::int32_t>(entry.row), static_cast<std::int32_t>(entry.col)}));
}

void inspectCell(Inspection& inspection, const Figure& figure, const CellRef& ref) {
    const Grid& grid = figure.grids[ref.grid];
    inspection.heading = cellName(figure, ref);
    if (grid.holdsIndices) {
        inspectEntry(inspection, figure, grid, ref.cell);
    } else if (const OffsetTable* table = grid.offsets()) {
        inspection.chains.push_back(chainOf(grid, *table, ref.cell));
    }
    if (const std::optional<Storage> memory = grid.memory()) {
        const auto part = std::ranges::find_if(grid.parts, [&](const CtaPart& one) { return one.contains(ref.cell); });
        inspection.remarks.push_back(
            fmt::format("This element is in {}. No thread owns it.",
                        part != grid.parts.end() ? placeOf(*part, *memory) : memoryName(*memory)));
    }
    if (const Ownership* ownership = grid.ownership()) {
        const std::span<const Owner> owners = ownership->ownersOf(ref.cell);
        if (figure.explainsIndex) {
            explainIndex(inspection, figure, grid, ref.cell);
        }
        for (const Owner& owner : owners.first(std::min(owners.size(), maxChains))) {
            inspection.chains.push_back(chainOf(grid, ref.cell, owner));
        }
        if (owners.size() != 1 || isMiscounted(grid, ref.cell)) {
            inspection.remarks.push_back(fmt::format(
                "This cell has {}{}.", counted(std::ssize(owners), "owner"),
                isMiscounted(grid, ref.cell) ? fmt::format(", but should have {}", grid.expectedOwners) : ""));
        }
    }
    if (const std::string remark = figure.links ? figure.links->remarkOn(figure, ref) : ""; !remark.empty()) {
        inspection.remarks.push_back(remark);
    }
}

} // namespace

Inspection inspect(const Figure& figure, const View& view) {
    Inspection inspection;
    const Selection& selection = view.selection;
    if (selection.thread && !selection.cell) {
        inspection = figure.guide ? figure.guide->explainThread(figure, *selection.thread) : Inspection();
        inspection.heading = inspection.heading.empty() ? threadTitle(figure, *selection.thread) : inspection.heading;
    }
    if (selection.cell && figure.guide) {
        inspection = figure.guide->explain(figure, *selection.cell);
        inspection.heading = inspection.heading.empty() ? cellName(figure, *selection.cell) : inspection.heading;
    } else if (selection.cell) {
        inspectCell(inspection, figure, *selection.cell);
    }
    if (selection.cell && view.comparison && view.comparison->differs(*selection.cell)) {
        inspection.remarks.push_back(view.comparison->remarkOn(*selection.cell));
    }
    if (selection.cell && view.evidence) {
        const std::vector<Difference>& differences = view.evidence->differences;
        const auto found = std::ranges::find(differences, *selection.cell, &Difference::where);
        if (found != differences.end()) {
            inspection.remarks.push_back(
                fmt::format("The hardware disagrees: on {} {}.", view.evidence->device,
                            found->numbers ? toString(*found) : "this cell belongs to " + toString(found->measured)));
        }
    }
    return inspection;
}

std::string_view promptOf(const Figure& figure) {
    if (!figure.style.prompt.empty()) {
        return figure.style.prompt;
    }
    if (figure.guide) {
        return "Click a cell to follow it through the other grids.";
    }
    return lastThread(figure) >= 0
               ? "Click a cell to follow it from thread to address, or a thread in the legend to see all that it holds."
               : "Click a cell to see what it stands for.";
}

std::string cellName(const Figure& figure, const CellRef& ref) {
    const Grid& grid = figure.grids[ref.grid];
    return grid.name + " " + coordinateText(grid, ref.cell);
}

std::string statusLine(const Figure& figure, const Selection& selection) {
    if (!selection.cell) {
        return selection.thread ? fmt::format("{} holds {}", threadTitle(figure, *selection.thread),
                                              counted(std::ssize(cellsOf(figure, *selection.thread)), "cell"))
                                : std::string();
    }
    const Inspection inspection = inspect(figure, {.selection = {selection.cell, std::nullopt}});
    const Ownership* const ownership = figure.grids[selection.cell->grid].ownership();
    if (inspection.chains.empty() && (ownership == nullptr || figure.guide)) {
        return inspection.heading + ":  " + inspection.remarks.front();
    }
    if (inspection.chains.size() == 1 || figure.guide) {
        return inspection.heading + ":  " + toString(inspection.chains.front());
    }
    return inspection.heading + ":  held by " + toString(ownership->ownersOf(selection.cell->cell));
}

std::string timingLine(const Figure& figure, const View& view) {
    if (!figure.instruction || !view.evidence) {
        return {};
    }
    const Timing* const timing = timingOf(&*view.evidence, *figure.instruction);
    return timing != nullptr ? fmt::format("This one: {}.", toString(*timing)) : "This one was not timed.";
}

std::string describe(const Figure& figure, const Difference& difference) {
    return fmt::format("{}: {}", cellName(figure, difference.where), toString(difference));
}

std::string toString(const Chain& chain) {
    std::string text;
    for (const Step& step : chain) {
        if (!text.empty()) {
            text += step.label == "value" || step.label == "or" ? " " : " → ";
        }
        const bool speaksForItself = step.label == "thread" || step.label == "value" || step.label == "coordinate";
        text += speaksForItself ? step.value : step.label + " " + step.value;
        text += step.detail.empty() ? "" : " (" + step.detail + ")";
    }
    return text;
}

} // namespace warplens
