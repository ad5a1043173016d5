#include "core/views/banks/traffic.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/diagnostic.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

namespace warplens {
namespace {

constexpr std::int64_t maxElements = std::int64_t{1} << 19;
constexpr std::int64_t maxValues = std::int64_t{1} << 21;
constexpr std::int64_t maxCopyThreads = 1024;

/// How far one mode of a tiler reaches before it repeats.
std::int64_t periodAlong(const Tiler& tiler, std::size_t mode) {
    if (mode >= tiler.rank()) {
        return 1;
    }
    std::int64_t period = 1;
    for (const TilerLeaf& leaf : tiler[mode].leaves()) {
        if (std::holds_alternative<Underscore>(leaf)) {
            continue;
        }
        std::int64_t reach = 1;
        for (const auto& [extent, stride] : flatModes(layoutOf(leaf))) {
            reach = std::max(reach, checkedProduct(extent.value(), stride.value()));
        }
        period = checkedProduct(period, reach);
    }
    return period;
}

std::int64_t roundedUp(std::int64_t number, std::int64_t step) {
    return checkedProduct((number - 1) / step + 1, step);
}

} // namespace

void requireWithinLimit(TileRegion region) {
    const std::int64_t elements = checkedProduct(checkedProduct(region.extent.rows, region.extent.cols), region.stages);
    if (elements > maxElements) {
        throw InputError(fmt::format("{} elements are past the limit of {}, which is more than shared memory holds",
                                     elements, maxElements));
    }
}

Offsets::Offsets(const MemoryTile& tile, TileRegion region) : m_ofRow(region.extent.rows), m_swizzle(tile.swizzle()) {
    for (std::int64_t row = 0; row < region.extent.rows; ++row) {
        m_ofRow[row] = tile.down()(row);
    }
    for (std::int64_t stage = 0; stage < region.stages; ++stage) {
        for (std::int64_t col = 0; col < region.extent.cols; ++col) {
            m_ofCol.push_back(tile.across()(col) + tile.stages()(stage));
        }
    }
}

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
    for (const std::int64_t ofRow : m_ofRow) {
        std::ranges::transform(m_ofCol, std::back_inserter(all), [=](std::int64_t ofCol) { return ofRow + ofCol; });
    }
    std::ranges::sort(all);
    return std::ranges::adjacent_find(all) != all.end();
}

Extent periodOf(const TiledCopy& copy, bool isTransposed) {
    return {periodAlong(copy.tiler, isTransposed ? 1 : 0), periodAlong(copy.tiler, isTransposed ? 0 : 1)};
}

Traffic::Traffic(const TiledCopy& copy, Side side, TileRegion region, AccessKind kind)
    : m_region(region), m_kind(kind), m_elementBits(copy.atom.valueBits), m_threads(size(copy.tv.shape()[0]).value()),
      m_width(size(copy.atom.layouts.of(side).shape()[1]).value()) {
    requireWithinLimit(region);
    const auto [rows, cols] = region.isTransposed ? Extent{region.extent.cols, region.extent.rows} : region.extent;
    // A tiler that is no tuple runs through the whole matrix, and not down its first mode.
    const Extent period = copy.tiler.isLeaf() ? Extent{1, 1} : periodOf(copy);
    const Extent covered{roundedUp(rows, period.rows), roundedUp(cols, period.cols)};
    const IntTuple shape = IntTuple::of(Integer::fixed(covered.rows), Integer::fixed(covered.cols),
                                        Integer::fixed(roundedUp(region.stages, periodAlong(copy.tiler, 2))));
    const Layout parts = threadsAndFragments(copy, side, padded(Layout(shape), copy.tiler.rank()));
    if (m_threads > maxCopyThreads || size(parts).value() > maxValues) {
        throw InputError(fmt::format("a copy of {} values by {} threads is past the limit of {} values or {} threads",
                                     size(parts).value(), m_threads, maxValues, maxCopyThreads));
    }
    m_valuesPerTile = size(parts[1]).value();
    const std::vector<std::int64_t> ofThread = FlatLayout(parts[0]).offsets();
    m_cells.reserve(size(parts).value());
    for (const std::int64_t ofValue : FlatLayout(concatenate({parts[1], parts[2]})).offsets()) {
        for (const std::int64_t first : ofThread) {
            const auto [row, across] = covered.cellAt(first + ofValue);
            const std::int64_t stage = across / covered.cols;
            const Cell cell = region.isTransposed ? Cell{across % covered.cols, row} : Cell{row, across % covered.cols};
            const bool isInside = first + ofValue >= 0 && region.extent.contains(cell) && stage < region.stages;
            m_cells.emplace_back(isInside ? cell.row : -1, isInside ? cell.col + stage * region.extent.cols : 0);
        }
    }
}

bool Traffic::overhangs() const {
    return std::ranges::any_of(m_cells, [](const auto& cell) { return cell.first < 0; });
}

Ownership Traffic::ownership() const {
    const Extent extent{m_region.extent.rows, m_region.extent.cols * m_region.stages};
    std::vector<std::int32_t> threads(m_threads);
    std::iota(threads.begin(), threads.end(), 0);
    std::vector<std::int64_t> indices(m_cells.size());
    for (std::int64_t slot = 0; slot < std::ssize(indices); ++slot) {
        const std::optional<Cell> cell = cellOf(slot / values(), slot % values());
        indices[slot] = cell ? extent.indexOf(*cell) : -1;
    }
    return {extent, std::move(threads), indices};
}

void Traffic::setWidth(std::int64_t values) {
    m_width = values;
    m_kind.bytes = static_cast<int>(std::max<std::int64_t>(1, values * m_elementBits / 8));
}

Owner Traffic::ownerOf(std::size_t instruction, int lane) const {
    return {static_cast<std::int32_t>(instruction / instructionsPerWarp()) * warpSize + lane,
            static_cast<std::int32_t>(static_cast<std::int64_t>(instruction % instructionsPerWarp()) * m_width)};
}

WarpAccess Traffic::accessOf(std::size_t instruction, const Offsets& offsets) const {
    WarpAccess access{m_kind};
    access.addresses.fill(inactive);
    const auto [firstThread, value] = ownerOf(instruction, 0);
    for (int lane = 0; lane < m_kind.lanes() && firstThread + lane < m_threads; ++lane) {
        if (const std::optional<Cell> cell = cellOf(firstThread + lane, value)) {
            access.addresses[lane] = offsets(*cell) * m_elementBits / 8;
        }
    }
    return access;
}

CostSummary summarizeCosts(const Traffic& traffic, const Offsets& offsets, Cost (*cost)(const WarpAccess&)) {
    throwIfCancelled();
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
