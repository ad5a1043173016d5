#pragma once

#include "core/figure/drawing/colouring.hpp"
#include "core/figure/model/selection.hpp"

#include <compare>
#include <map>
#include <vector>

namespace warplens {

/// A rectangle of cells in drawn coordinates, its end excluded.
struct CellWindow {
    Cell first;
    Cell end;

    [[nodiscard]] bool empty() const { return first.row >= end.row || first.col >= end.col; }
};

/// All that the swatches of a grid depend on, beyond the figure and the view.
struct Sampling {
    std::size_t grid = 0;
    ColourBy colourBy = ColourBy::Thread;
    int log2Rows = 0; ///< A sample stands for so many rows and columns.
    int log2Cols = 0;
    /// The owners of a shared cell take turns, in bands that repeat after so many rows. 0 if each cell has its own.
    std::int64_t bandRows = 0;
    bool isTooFine = false; ///< No room for marks, so a miscounted cell takes a colour of its own.

    auto operator<=>(const Sampling&) const = default;
};

/// Decides the swatch of a cell of one grid.
///
/// A focus and a comparison dim what they leave out. Without either, a selection dims all but its thread's cells and
/// the inputs of its cell, and where colours only tell threads apart, that thread gets the strongest.
class Sampler {
public:
    Sampler(const Figure& figure, const View& view, Sampling sampling);

    [[nodiscard]] const Sampling& sampling() const { return m_sampling; }
    [[nodiscard]] const Colouring& colouring() const { return m_colouring; }
    /// The swatch of one owner's band.
    [[nodiscard]] Swatch ofOwner(Cell cell, Owner owner) const;
    /// The samples of `window`, which counts samples and not cells, row by row.
    [[nodiscard]] std::vector<Swatch> sample(CellWindow window) const;

private:
    [[nodiscard]] bool isLit(Owner owner) const;
    [[nodiscard]] bool isLeftOut(Cell cell) const;
    [[nodiscard]] Swatch ofOwners(Cell cell) const;
    [[nodiscard]] Swatch ofEntry(Cell cell, std::int64_t offset) const;

    const View& m_view;
    const Grid& m_grid;
    const Focus& m_emphasis;
    Sampling m_sampling;
    Colouring m_colouring;
    const Comparison* m_comparison; ///< Null unless it dims something.
    bool m_hasFocus;
    std::optional<std::int32_t> m_litThread;
    bool m_isLitStrongly = false;
    std::vector<Region> m_litRegions;
};

/// Keeps samples in square tiles, so that a pan or a zoom mostly copies them. It serves one figure and one view.
class SampleCache {
public:
    /// As Sampler::sample().
    [[nodiscard]] std::vector<Swatch> sample(const Sampler& sampler, CellWindow window, Extent allSamples);

private:
    struct Key {
        Sampling sampling;
        std::int64_t row;
        std::int64_t col;

        auto operator<=>(const Key&) const = default;
    };

    std::map<Key, std::vector<Swatch>> m_tiles;
};

} // namespace warplens
