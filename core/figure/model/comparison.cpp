#include "core/figure/model/comparison.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/figure/model/selection.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

const Grid* partnerOf(const Grid& grid, const Figure& figure, const Figure& other) {
    const auto isResult = [](const Grid& one, const Figure& of) {
        return &one == &listedGrids(of).back() && (one.offsets() != nullptr || listedGrids(of).size() == 1);
    };
    for (const Grid& candidate : listedGrids(other)) {
        const bool areAlike = isResult(grid, figure) ? isResult(candidate, other) : candidate.name == grid.name;
        if (areAlike && (candidate.offsets() == nullptr) == (grid.offsets() == nullptr)) {
            return &candidate;
        }
    }
    return nullptr;
}

bool isDifferent(const Grid& grid, const Grid& partner, Cell cell) {
    if (!partner.extent.contains(cell) || grid.memory() != partner.memory()) {
        return true;
    }
    if (const OffsetTable* table = grid.offsets()) {
        return !table->holdsTheSame(*partner.offsets(), cell);
    }
    return grid.ownership() != nullptr &&
           !std::ranges::equal(grid.ownership()->ownersOf(cell), partner.ownership()->ownersOf(cell));
}

std::optional<std::int64_t> countDifferent(const Grid& grid, const Grid& partner) {
    if (grid.extent.rows > maxGridCells / grid.extent.cols) {
        return std::nullopt;
    }
    std::int64_t count = 0;
    for (std::int64_t col = 0; col < grid.extent.cols; ++col) {
        throwIfCancelled();
        for (std::int64_t row = 0; row < grid.extent.rows; ++row) {
            count += isDifferent(grid, partner, {row, col}) ? 1 : 0;
        }
    }
    return count;
}

} // namespace

Comparison::Comparison(std::shared_ptr<const Figure> figure, std::shared_ptr<const Figure> other, std::string otherName)
    : m_figure(std::move(figure)), m_other(std::move(other)), m_otherName(std::move(otherName)) {
    for (const Grid& grid : m_figure->grids) {
        const Grid* const partner = grid.isCompanion ? nullptr : partnerOf(grid, *m_figure, *m_other);
        m_pairs.push_back({partner, partner != nullptr ? countDifferent(grid, *partner) : std::nullopt});
    }
}

bool Comparison::differs(const CellRef& ref) const {
    const auto& [partner, differing] = m_pairs[ref.grid];
    return partner != nullptr && differing != 0 && isDifferent(m_figure->grids[ref.grid], *partner, ref.cell);
}

bool Comparison::hasDifferences() const {
    return std::ranges::any_of(m_pairs,
                               [](const Pair& pair) { return pair.partner != nullptr && pair.differing != 0; });
}

Selection Comparison::counterpartOf(const Selection& selection) const {
    if (!selection.cell) {
        return carriedOver(selection, *m_other);
    }
    const Grid* const partner = m_pairs[selection.cell->grid].partner;
    if (partner == nullptr || !partner->extent.contains(selection.cell->cell)) {
        return {};
    }
    return selectCell(*m_other, {static_cast<std::size_t>(partner - m_other->grids.data()), selection.cell->cell},
                      selection.thread);
}

std::string Comparison::summary() const {
    if (std::ranges::all_of(m_pairs, [](const Pair& pair) { return pair.partner == nullptr; })) {
        return fmt::format("No grid can be compared with {}.", m_otherName);
    }
    std::vector<std::string> counts;
    for (std::size_t i = 0; i < m_pairs.size(); ++i) {
        const auto& [partner, differing] = m_pairs[i];
        if (partner != nullptr && !differing) {
            return fmt::format("Cells unlike {} keep their colour; the grid is too large to count them.", m_otherName);
        }
        if (const std::int64_t cells = differing.value_or(0); cells > 0) {
            counts.push_back(fmt::format("{} of {}", counted(cells, "cell"), m_figure->grids[i].name));
        }
    }
    return counts.empty() ? fmt::format("Every cell is as in {}.", m_otherName)
                          : fmt::format("Unlike {} in {}.", m_otherName, join(counts, ", "));
}

std::string Comparison::remarkOn(const CellRef& ref) const {
    if (!differs(ref)) {
        return {};
    }
    const Grid& partner = *m_pairs[ref.grid].partner;
    std::string there = "is not there";
    if (partner.extent.contains(ref.cell)) {
        if (const std::optional<Storage> memory = partner.memory()) {
            there = "is in " + memoryName(*memory);
        } else {
            there = partner.offsets() != nullptr ? "holds " + partner.offsets()->labelOf(ref.cell)
                                                 : "belongs to " + toString(partner.ownership()->ownersOf(ref.cell));
        }
    }
    return fmt::format("In {} it {}.", m_otherName, there);
}

} // namespace warplens
