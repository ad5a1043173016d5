#include "core/figure/drawing/samples.hpp"

#include "core/figure/model/comparison.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr std::int64_t tileSide = 64;
constexpr std::size_t maxTiles = 4096;

/// The cell that each sample from `first` to `end` takes. It moves on within the sample's cells from one to the next:
/// always taking the first would show a periodic layout in one colour.
std::vector<std::int64_t> cellsSampled(std::int64_t first, std::int64_t end, int log2Step, std::int64_t cells) {
    const std::int64_t step = std::int64_t{1} << log2Step;
    std::vector<std::int64_t> taken;
    for (std::int64_t sample = first; sample < end; ++sample) {
        taken.push_back(std::min(sample * step + sample % step, cells - 1));
    }
    return taken;
}

Swatch dimmedIf(bool isDimmed, Swatch swatch) {
    return isDimmed ? swatch | swatches::dimmed : swatch;
}

} // namespace

Sampler::Sampler(const Figure& figure, const View& view, Sampling sampling)
    : m_view(view), m_grid(figure.grids[sampling.grid]), m_emphasis(figure.emphasis), m_sampling(sampling),
      m_colouring(figure, view, sampling.colourBy),
      m_comparison(view.comparison && view.comparison->hasDifferences() ? view.comparison.get() : nullptr),
      m_hasFocus(!view.focus.empty() && view.focus.onlyThread() != view.selection.thread.value_or(-1)) {
    if (!m_hasFocus && (m_comparison == nullptr || !view.focus.empty()) && !followsElement(figure, view.selection)) {
        m_litThread = view.selection.thread;
        m_isLitStrongly = sampling.colourBy == ColourBy::Thread || sampling.colourBy == ColourBy::Warp;
        m_litRegions = view.selection.cell ? inputsOf(figure, *view.selection.cell) : std::vector<Region>();
    }
}

bool Sampler::isLit(Owner owner) const {
    if (!m_hasFocus && !m_litThread) {
        return m_emphasis.empty() || m_emphasis.contains(owner.thread, m_grid.lanesPerWarp());
    }
    return m_hasFocus ? m_view.focus.contains(owner.thread, m_grid.lanesPerWarp()) : m_litThread == owner.thread;
}

bool Sampler::isLeftOut(Cell cell) const {
    return m_comparison != nullptr && !m_comparison->differs({m_sampling.grid, cell});
}

Swatch Sampler::ofOwner(Cell cell, Owner owner) const {
    // A lit owner takes over the bands of the others, since one strong band would cut through the cell's label.
    if (const Ownership* const ownership = m_grid.ownership(); ownership != nullptr && !isLit(owner)) {
        const std::span<const Owner> owners = ownership->ownersOf(cell);
        const auto lit = std::ranges::find_if(owners, [&](Owner other) { return isLit(other); });
        owner = lit != owners.end() ? *lit : owner;
    }
    if (m_isLitStrongly && m_litThread == owner.thread && !isLeftOut(cell)) {
        return swatches::selected;
    }
    const auto isInput = [&](const Region& region) { return region.contains({m_sampling.grid, cell}); };
    return dimmedIf(isLeftOut(cell) || (!isLit(owner) && std::ranges::none_of(m_litRegions, isInput)),
                    m_colouring.ofOwner(m_grid, cell, owner));
}

Swatch Sampler::ofOwners(Cell cell) const {
    if (m_sampling.isTooFine && (isMiscounted(m_grid, cell) || m_grid.markOf(cell) == Mark::Severe)) {
        return swatches::miscounted;
    }
    const std::span<const Owner> owners = m_grid.ownership()->ownersOf(cell);
    if (owners.empty()) {
        return swatches::blank;
    }
    std::size_t shown = 0;
    if (owners.size() > 1 && m_sampling.bandRows > 0) {
        shown = flipped(m_grid, cell).row % m_sampling.bandRows * std::ssize(owners) / m_sampling.bandRows;
    }
    return ofOwner(cell, owners[shown]);
}

Swatch Sampler::ofEntry(Cell cell, std::int64_t offset) const {
    if (m_grid.holdsIndices && m_sampling.colourBy != ColourBy::Offset) {
        return ofOwner(cell, {static_cast<std::int32_t>(cell.row), static_cast<std::int32_t>(cell.col)});
    }
    if (m_view.selection.cell == CellRef{m_sampling.grid, cell}) {
        return swatches::selected;
    }
    if (m_colouring.isByTile()) {
        return dimmedIf(isLeftOut(cell), Colouring::ofTile(m_grid.tileOf(cell)));
    }
    return dimmedIf(isLeftOut(cell), m_grid.isShaded ? m_colouring.ofOffset(offset) : swatches::blank);
}

std::vector<Swatch> Sampler::sample(CellWindow window) const {
    const Extent extent = drawnExtent(m_grid);
    const auto down = cellsSampled(window.first.row, window.end.row, m_sampling.log2Rows, extent.rows);
    const auto across = cellsSampled(window.first.col, window.end.col, m_sampling.log2Cols, extent.cols);
    std::vector<Swatch> samples(down.size() * across.size());
    const auto fill = [&](const auto& swatchOf) {
        for (std::size_t x = 0; x < across.size(); ++x) {
            for (std::size_t y = 0; y < down.size(); ++y) {
                samples[y * across.size() + x] = swatchOf(flipped(m_grid, {down[y], across[x]}), y, x);
            }
        }
    };
    const OffsetTable* const table = m_grid.offsets();
    if (table == nullptr) {
        fill([&](Cell cell, std::size_t, std::size_t) { return ofOwners(cell); });
        return samples;
    }
    // An offset is a row's part plus a column's, and those take the divisions.
    const OffsetTable::Component& parts = table->components().front();
    std::vector<std::int64_t> ofRow(down.size());
    std::vector<std::int64_t> ofCol(across.size());
    std::ranges::transform(down, ofRow.begin(), std::cref(m_grid.isTransposed ? parts.across : parts.down));
    std::ranges::transform(across, ofCol.begin(), std::cref(m_grid.isTransposed ? parts.down : parts.across));
    const auto offsetAt = [&](std::size_t y, std::size_t x) {
        return table->finished(parts.inner + ofRow[y] + ofCol[x]);
    };
    if (m_grid.isShaded && !m_grid.holdsIndices && !m_colouring.isByTile() && m_comparison == nullptr &&
        !m_view.selection.cell) {
        fill([&](Cell, std::size_t y, std::size_t x) { return m_colouring.ofOffset(offsetAt(y, x)); });
    } else {
        fill([&](Cell cell, std::size_t y, std::size_t x) { return ofEntry(cell, offsetAt(y, x)); });
    }
    return samples;
}

std::vector<Swatch> SampleCache::sample(const Sampler& sampler, CellWindow window, Extent allSamples) {
    if (m_tiles.size() > maxTiles) {
        m_tiles.clear();
    }
    const std::int64_t width = window.end.col - window.first.col;
    std::vector<Swatch> samples(width * (window.end.row - window.first.row));
    for (std::int64_t top = window.first.row / tileSide * tileSide; top < window.end.row; top += tileSide) {
        for (std::int64_t left = window.first.col / tileSide * tileSide; left < window.end.col; left += tileSide) {
            const Cell end{std::min(top + tileSide, allSamples.rows), std::min(left + tileSide, allSamples.cols)};
            std::vector<Swatch>& tile = m_tiles[{sampler.sampling(), top, left}];
            if (tile.empty()) {
                tile = sampler.sample({{top, left}, end});
            }
            const std::int64_t from = std::max(left, window.first.col);
            const std::int64_t count = std::min(end.col, window.end.col) - from;
            for (std::int64_t row = std::max(top, window.first.row); row < std::min(end.row, window.end.row); ++row) {
                std::copy_n(tile.begin() + (row - top) * (end.col - left) + (from - left), count,
                            samples.begin() + (row - window.first.row) * width + (from - window.first.col));
            }
        }
    }
    return samples;
}

} // namespace warplens
