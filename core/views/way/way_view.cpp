#include "core/views/way/way_view.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/guide.hpp"
#include "core/figure/model/registers.hpp"
#include "core/figure/model/repeated_grid.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/mma/mma_figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::string_view globalName = "Global";
constexpr std::string_view sharedName = "Shared";

/// Shared memory is drawn as it lies, one line of all banks to a row. All other grids are the tile.
class WayGuide : public Guide {
public:
    WayGuide(const MemoryReport& report, std::size_t layout, Extent tile)
        : m_tile(tile), m_bits(report.tileOf(layout).elementBits()),
          m_offsets(tileOffsets(report.tileOf(layout), {tile})), m_global(report.global),
          m_lines{m_offsets.highest() / perLine() + 1, perLine()} {
        requireWithinLimit({m_lines});
        m_elements.resize(m_lines.rows * m_lines.cols, -1);
        for (std::int64_t index = 0; index < tile.rows * tile.cols; ++index) {
            m_elements[m_lines.indexOf(placeOf(tile.cellAt(index)))] = index;
        }
    }

    /// The owners of a grid of the tile, at their elements' places in shared memory.
    [[nodiscard]] Ownership inShared(const Ownership& ofTile) const {
        std::vector<std::int64_t> indices;
        for (const std::int32_t thread : ofTile.threads()) {
            for (const std::int64_t index : ofTile.indicesOf(thread)) {
                indices.push_back(index < 0 ? index : m_lines.indexOf(placeOf(m_tile.cellAt(index))));
            }
        }
        return {m_lines, {ofTile.threads().begin(), ofTile.threads().end()}, indices};
    }

    [[nodiscard]] std::vector<CellRef> linksOf(const Figure& figure, const CellRef& ref) const override {
        std::vector<CellRef> links;
        const std::optional<Cell> element = elementAt(figure, ref);
        for (std::size_t grid = 0; element && grid < figure.grids.size(); ++grid) {
            if (grid != ref.grid) {
                links.push_back({grid, cellIn(figure.grids[grid], *element)});
            }
        }
        return links;
    }

    [[nodiscard]] Inspection explain(const Figure& figure, const CellRef& ref) const override {
        const std::optional<Cell> element = elementAt(figure, ref);
        if (!element) {
            return {.remarks = {"This is padding, or an element outside the part of the tile that is drawn."}};
        }
        Chain chain;
        if (figure.grids[ref.grid].name == sharedName) {
            chain.push_back({"coordinate", fmt::format("(row {}, col {})", element->row, element->col)});
        }
        for (const Grid& grid : figure.grids) {
            chain.push_back(stepIn(grid, *element));
        }
        return {.chains = {std::move(chain)}};
    }

private:
    [[nodiscard]] std::int64_t perLine() const { return 8 * nvidia.bytesPerLine() / m_bits; }
    [[nodiscard]] Cell placeOf(Cell element) const {
        return {m_offsets(element) / perLine(), m_offsets(element) % perLine()};
    }
    [[nodiscard]] Cell cellIn(const Grid& grid, Cell element) const {
        return grid.name == sharedName ? placeOf(element) : flipped(grid, element);
    }

    [[nodiscard]] std::optional<Cell> elementAt(const Figure& figure, const CellRef& ref) const {
        if (figure.grids[ref.grid].name != sharedName) {
            return flipped(figure.grids[ref.grid], ref.cell);
        }
        const std::int64_t index = m_elements[m_lines.indexOf(ref.cell)];
        return index < 0 ? std::nullopt : std::optional(m_tile.cellAt(index));
    }

    [[nodiscard]] Step stepIn(const Grid& grid, Cell element) const {
        const Ownership* const ownership = grid.ownership();
        if (ownership == nullptr) {
            return {grid.name, "in " + memoryName(grid.memory().value_or(Storage::Shared))};
        }
        const std::span<const Owner> owners = ownership->ownersOf(cellIn(grid, element));
        if (grid.name == sharedName) {
            const std::int64_t byte = m_offsets(element) * m_bits / 8;
            return {"shared", fmt::format("byte {}", byte), fmt::format("bank {}", nvidia.bankOf(byte))};
        }
        if (grid.name == globalName && m_global && m_global->extent().contains(element)) {
            return {"global", fmt::format("offset {}", m_global->offsetOf(element)), "moved by " + toString(owners)};
        }
        if (grid.type && !owners.empty()) {
            return {"operand " + grid.name, toString(owners),
                    "register " + registerLabel(grid, *grid.type, owners.front().value)};
        }
        return {grid.name.size() > 1 ? lowercase(grid.name) : "operand " + grid.name, toString(owners)};
    }

    Extent m_tile;
    int m_bits;
    Offsets m_offsets;
    std::optional<MemoryTile> m_global;
    Extent m_lines;
    std::vector<std::int64_t> m_elements; ///< For each index of m_lines, its index in the tile or -1.
};

const CopyReport* partOf(const MemoryReport& report, std::size_t chosen, bool isWriter) {
    if (report.copies[chosen].isWriter == isWriter) {
        return &report.copies[chosen];
    }
    const auto first = std::ranges::find(report.copies, isWriter, &CopyReport::isWriter);
    return first != report.copies.end() ? &*first : nullptr;
}

TileRegion regionOf(const CopyReport& copy, Extent tile) {
    return {tile, 1, copy.shared && copy.shared->traffic.isTransposed()};
}

Extent partToDraw(Extent whole, std::span<const CopyReport* const> copies) {
    Extent common{1, 1};
    for (const CopyReport* copy : copies) {
        common = commonTileOf(
            common, copy->copy->tiler.isLeaf() ? whole : periodOf(*copy->copy, regionOf(*copy, whole).isTransposed));
    }
    return {std::min(common.rows, whole.rows), std::min(common.cols, whole.cols)};
}

Grid gridOf(std::string_view name, std::string caption, Ownership ownership) {
    Grid grid{.name = std::string(name), .extent = ownership.extent(), .caption = std::move(caption)};
    grid.blocks = findBlocks(ownership, {});
    grid.content = std::move(ownership);
    groupRowsByWarp(grid);
    return grid;
}

/// A copy's end that is not in shared memory, and then the operand that it was made for.
std::vector<Grid> farEndOf(const CopyReport& copy, Extent tile, const Catalogue& catalogue) {
    const std::string_view inRegisters = copy.isWriter ? "Source" : "Registers";
    const std::string_view verb = copy.isWriter ? "taken" : "filled";
    std::vector<Grid> grids{gridOf(
        copy.touchesGlobal ? globalName : inRegisters, fmt::format("{} by {}", verb, copy.instruction),
        copyTraffic(*copy.copy, copy.isWriter ? Side::Source : Side::Destination, regionOf(copy, tile)).ownership())};
    if (const std::shared_ptr<const CopyPurpose>& purpose = copy.copy->purpose) {
        const Figure mma = mmaFigure(purpose->mma, {}, catalogue);
        const bool isTransposed = regionOf(copy, tile).isTransposed;
        Grid& operand = grids.emplace_back(repeatedOver(mma.grids[static_cast<std::size_t>(purpose->operand)],
                                                        isTransposed ? Extent{tile.cols, tile.rows} : tile));
        operand.isTransposed = isTransposed;
        operand.caption = "the MMA's operand";
    }
    return grids;
}

/// One of the two copies is the chosen one, and the other is the first of the report. The figure shows as much of the
/// first stage as it takes for both to repeat.
Figure drawWay(ViewJob& job) {
    const MemoryReport& report = *memoryReportOf(job.result);
    if (!report.buffers.empty()) {
        throw InputError("Way follows CuTe's copies, and these layouts are Triton's", "Banks shows their accesses");
    }
    const BanksOptions options = chooseLayoutAndCopy(job);
    const std::size_t layout = options.preview;
    const std::size_t copy = copyToDraw(report, options);
    std::vector<const CopyReport*> copies{partOf(report, copy, true), partOf(report, copy, false)};
    std::erase(copies, nullptr);
    const Extent whole = report.tileOf(layout).extent();
    const Extent tile = partToDraw(whole, copies);
    const auto guide = std::make_shared<const WayGuide>(report, layout, tile);
    Figure figure{.title = "An element's way",
                  .subtitle = report.textOf(layout),
                  .warnings = report.warnings,
                  .guide = guide,
                  .style = {.coloursByLane = true}};

    const CopyReport& first = *copies.front();
    figure.grids = {gridOf(sharedName, first.isWriter ? "as written" : "as read",
                           guide->inShared(copyTraffic(*first.copy, first.isWriter ? Side::Destination : Side::Source,
                                                       regionOf(first, tile))
                                               .ownership()))};
    figure.grids.front().rowAxis = "line";
    figure.grids.front().colAxis = "place";
    figure.key = {"A row of Shared is 128 bytes, one word of each bank."};
    for (const CopyReport* part : copies) {
        const std::vector<Grid> end = farEndOf(*part, tile, job.tools.catalogue);
        if (part->isWriter) {
            figure.grids.insert(figure.grids.begin(), end.rbegin(), end.rend());
        } else {
            figure.grids.insert(figure.grids.end(), end.begin(), end.end());
        }
        figure.threads = std::max(figure.threads, size(part->copy->tv.shape()[0]).value());
    }
    figure.placement.isTable = true;
    for (std::int64_t i = 0; i < std::ssize(figure.grids); ++i) {
        figure.placement.positions.push_back({i / 2, i % 2});
        figure.grids[i].followsElement = true;
    }
    if (tile != whole) {
        figure.key.push_back(fmt::format("This is the first {}×{} of {}×{}, after which the copies repeat.", tile.rows,
                                         tile.cols, whole.rows, whole.cols));
    }
    if (!copies.back()->isWriter && !copies.back()->copy->purpose && !copies.back()->touchesGlobal) {
        figure.notes.push_back({"No MMA operand", "The way goes on to an operand if the copy comes from "
                                                  "make_tiled_copy_A or make_tiled_copy_B."});
    }
    return figure;
}

} // namespace

constexpr ViewType wayView{.name = "way",
                           .title = "Way",
                           .summary = "Way follows an element from global memory to an MMA's operand.",
                           .options = &banksOptionsType,
                           .analyse = analyseMemory,
                           .draw = drawWay};

} // namespace warplens
