#pragma once

#include "core/figure/model/figure.hpp"

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// Which cells of a figure are not as in another: they have other owners or another offset, or the other lacks them.
///
/// Grids are paired by name, except that the results of two layouts, or the only grids, are always paired.
class Comparison {
public:
    /// `otherName` is how sentences refer to the other figure.
    Comparison(std::shared_ptr<const Figure> figure, std::shared_ptr<const Figure> other, std::string otherName);

    /// False for a grid that has no partner.
    [[nodiscard]] bool differs(const CellRef& ref) const;
    /// False if no cell of the figure differs.
    [[nodiscard]] bool hasDifferences() const;
    /// Nothing for a grid that has no partner, or is too large to count.
    [[nodiscard]] std::optional<std::int64_t> differingCells(std::size_t grid) const { return m_pairs[grid].differing; }

    /// The same cell in the other figure, with its owner there; without a cell, the same thread.
    [[nodiscard]] Selection counterpartOf(const Selection& selection) const;

    /// "Unlike the pinned figure in 64 cells of B, 256 of C."
    [[nodiscard]] std::string summary() const;
    /// "In the pinned figure it belongs to T0 V2." Empty for a cell that does not differ.
    [[nodiscard]] std::string remarkOn(const CellRef& ref) const;

private:
    struct Pair {
        const Grid* partner = nullptr;
        std::optional<std::int64_t> differing;
    };

    std::shared_ptr<const Figure> m_figure;
    std::shared_ptr<const Figure> m_other;
    std::string m_otherName;
    std::vector<Pair> m_pairs;
};

} // namespace warplens
