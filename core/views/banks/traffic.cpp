#include "core/views/banks/traffic.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace warplens {
namespace {

constexpr std::int64_t maxElements = std::int64_t{1} << 19;
constexpr std::int64_t maxValues = std::int64_t{1} << 21;

CellTable cellTableOf(const Ownership& owners) {
    const std::int64_t threads = owners.threads().back() + 1;
    const std::int64_t values = owners.valuesPerThread();
    requireWithinLimit({owners.extent()});
    requireWithinLimit(threads, checkedProduct(threads, values));
    CellTable table{{owners.extent()}, threads, values, std::vector(threads * values, CellTable::Entry(-1, 0))};
    for (const std::int32_t thread : owners.threads()) {
        for (std::int64_t slot = thread; const std::int64_t index : owners.indicesOf(thread)) {
            if (const std::optional<Cell> cell = owners.cellAt(index)) {
                table.cells[slot] = CellTable::Entry(cell->row, cell->col);
            }
            slot += threads;
        }
    }
    return table;
}

void requireCovered(const Traffic& traffic, const Offsets& offsets) {
    const TileRegion region = traffic.region();
    const Cell last{region.extent.rows - 1, region.extent.cols * region.stages - 1};
    if (!offsets.extent().contains(last)) {
        throw InputError(fmt::format("the threads have a tile of {}×{}, but the layout in memory has only {}×{}",
                                     last.row + 1, last.col + 1, offsets.extent().rows, offsets.extent().cols));
    }
}

} // namespace

void requireWithinLimit(TileRegion region) {
    const std::int64_t elements = checkedProduct(checkedProduct(region.extent.rows, region.extent.cols), region.stages);
    if (elements > maxElements) {
        throw InputError(fmt::format("{} elements are past the limit of {}, which is more than shared memory holds",
                                     elements, maxElements));
    }
}

void requireWithinLimit(std::int64_t threads, std::int64_t values) {
    if (threads > nvidia.maxThreadsPerBlock || values > maxValues) {
        throw InputError(fmt::format("a copy of {} values by {} threads is past the limit of {} values or {} threads",
                                     values, threads, maxValues, nvidia.maxThreadsPerBlock));
    }
}

Offsets::Offsets(Extent extent, std::vector<std::int64_t> ofCell) : m_ofCell(std::move(ofCell)) {
    if (m_ofCell.empty() || std::ssize(m_ofCell) != checkedProduct(extent.rows, extent.cols) ||
        std::ranges::min(m_ofCell) < 0) {
        throw InputError(fmt::format("a tile of {}×{} needs an offset of 0 or more for each of its cells", extent.rows,
                                     extent.cols));
    }
    for (std::int64_t row = 0; row < extent.rows; ++row) {
        m_ofRow.push_back(extent.indexOf({row, 0}));
    }
    for (std::int64_t col = 0; col < extent.cols; ++col) {
        m_ofCol.push_back(extent.indexOf({0, col}));
    }
}

Offsets::Offsets(std::vector<std::int64_t> ofRow, std::vector<std::int64_t> ofCol,
                 const std::optional<Swizzle>& swizzle)
    : m_ofRow(std::move(ofRow)), m_ofCol(std::move(ofCol)), m_swizzle(swizzle) {}

std::int64_t Offsets::highest() const {
    std::int64_t highest = 0;
    for (std::int64_t col = 0; col < std::ssize(m_ofCol); ++col) {
        for (std::int64_t row = 0; row < std::ssize(m_ofRow); ++row) {
            highest = std::max(highest, (*this)({row, col}));
        }
    }
    return highest;
}

bool Offsets::overlap() const {
    std::vector<std::int64_t> all;
    all.reserve(m_ofRow.size() * m_ofCol.size());
    for (std::int64_t row = 0; row < std::ssize(m_ofRow); ++row) {
        for (std::int64_t col = 0; col < std::ssize(m_ofCol); ++col) {
            all.push_back(unswizzled({row, col}));
        }
    }
    std::ranges::sort(all);
    return std::ranges::adjacent_find(all) != all.end();
}

Traffic::Traffic(const Ownership& owners, AccessKind kind, int elementBits, const Hardware& hardware)
    : Traffic(cellTableOf(owners), kind, elementBits, std::max(1, 8 * kind.bytes / elementBits), hardware) {
    if (owners.lanesPerWarp() != hardware.lanesPerWarp) {
        throw InputError(fmt::format("the layout is for warps of {} lanes, but a warp of {} has {}",
                                     owners.lanesPerWarp(), hardware.name, hardware.lanesPerWarp));
    }
    if (m_values % m_width != 0 || elementBits > 8 * kind.bytes) {
        throw InputError(fmt::format("a thread's {} values of {} bits cannot be moved in whole instructions ({})",
                                     m_values, elementBits, toString(kind)));
    }
}

Traffic::Traffic(CellTable table, AccessKind kind, int elementBits, std::int64_t width, const Hardware& hardware)
    : m_hardware(hardware), m_table(std::move(table)), m_kind(kind), m_elementBits(elementBits),
      m_values(std::ssize(m_table.cells) / m_table.threads), m_width(width) {
    requireBankModel(hardware);
}

bool Traffic::overhangs() const {
    return std::ranges::any_of(m_table.cells, [](const auto& cell) { return cell.first < 0; });
}

Ownership Traffic::ownership() const {
    const Extent extent{region().extent.rows, region().extent.cols * region().stages};
    std::vector<std::int32_t> threads(m_table.threads);
    std::iota(threads.begin(), threads.end(), 0);
    std::vector<std::int64_t> indices(m_table.cells.size());
    for (std::int64_t slot = 0; slot < std::ssize(indices); ++slot) {
        const std::optional<Cell> cell = cellOf(slot / values(), slot % values());
        indices[slot] = cell ? extent.indexOf(*cell) : -1;
    }
    return {extent, std::move(threads), indices, m_hardware.lanesPerWarp};
}

void Traffic::setWidth(std::int64_t values) {
    m_width = values;
    m_kind.bytes = static_cast<int>(std::max<std::int64_t>(1, values * m_elementBits / 8));
}

Owner Traffic::ownerOf(std::size_t instruction, int lane) const {
    return {static_cast<std::int32_t>(instruction / instructionsPerWarp()) * m_hardware.lanesPerWarp + lane,
            static_cast<std::int32_t>(static_cast<std::int64_t>(instruction % instructionsPerWarp()) * m_width)};
}

WarpAccess Traffic::accessOf(std::size_t instruction, const Offsets& offsets) const {
    WarpAccess access{m_kind};
    access.addresses.fill(inactive);
    const auto [firstThread, value] = ownerOf(instruction, 0);
    const std::int64_t lanes = std::min<std::int64_t>(m_kind.lanes(), threads() - firstThread);
    const std::span<const CellTable::Entry> cells = std::span(m_table.cells).subspan(value * threads() + firstThread);
    for (int lane = 0; lane < lanes; ++lane) {
        if (const auto [row, col] = cells[lane]; row >= 0) {
            access.addresses[lane] = offsets({row, col}) * m_elementBits >> 3;
        }
    }
    return access;
}

std::optional<Owner> firstMisplaced(const Traffic& traffic, const Offsets& offsets, std::int64_t width) {
    requireCovered(traffic, offsets);
    for (std::int32_t value = 0; value < traffic.values(); ++value) {
        const std::int64_t place = value % width;
        // A vector's first value is checked together with its later ones.
        for (std::int32_t thread = 0; place > 0 && thread < traffic.threads(); ++thread) {
            const std::optional<Cell> cell = traffic.cellOf(thread, value);
            const std::optional<Cell> first = traffic.cellOf(thread, value - place);
            const std::int64_t start = first ? offsets(*first) : 0;
            if (cell.has_value() != first.has_value() || (cell && offsets(*cell) != start + place)) {
                return Owner{thread, value};
            }
            // Alignment is checked last, because values that lie apart are the more likely cause.
            if (place == width - 1 && start % width != 0) {
                return Owner{thread, static_cast<std::int32_t>(value - place)};
            }
        }
    }
    return std::nullopt;
}

CostSummary summarizeCosts(const Traffic& traffic, const Offsets& offsets, Cost (*cost)(const WarpAccess&)) {
    throwIfCancelled();
    requireCovered(traffic, offsets);
    CostSummary costs;
    for (std::size_t instruction = 0; instruction < traffic.instructions(); ++instruction) {
        const Cost one = cost(traffic.accessOf(instruction, offsets));
        costs.total = {costs.total.actual + one.actual, costs.total.ideal + one.ideal};
        costs.excessive += one.excess() > 0 ? 1 : 0;
        if (std::pair(one.excess(), one.actual) > std::pair(costs.worst.excess(), costs.worst.actual)) {
            costs.worst = one;
            costs.worstInstruction = instruction;
        }
    }
    return costs;
}

} // namespace warplens
