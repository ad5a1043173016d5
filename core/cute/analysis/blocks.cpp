#include "core/cute/analysis/blocks.hpp"

#include "core/base/cancellation.hpp"

#include <algorithm>

namespace warplens {
namespace {

struct Membership {
    std::int32_t warp = -1; ///< This is negative for a cell with no owner.
    std::int32_t atom = 0;
    std::int32_t repeat = 0;
};

Membership membershipOf(const Ownership& ownership, const AtomMap& atoms, Cell cell) {
    const std::span<const Owner> owners = ownership.ownersOf(cell);
    if (owners.empty()) {
        return {};
    }
    return {ownership.warpOf(owners.front().thread), atoms.atomOf(owners.front()), atoms.repeatOf(owners.front())};
}

Border borderBetween(const Membership& a, const Membership& b) {
    if (a.warp < 0 || b.warp < 0) {
        return Border::None;
    }
    if (a.repeat != b.repeat) {
        return Border::Repeat;
    }
    if (a.atom != b.atom) {
        return Border::Atom;
    }
    return a.warp != b.warp ? Border::Warp : Border::None;
}

/// One bit for each kind of border that occurs along a line.
using Borders = std::uint8_t;

Borders bitOf(Border border) {
    return static_cast<Borders>(1U << static_cast<unsigned>(border));
}

std::vector<Cut> cutsOf(const std::vector<Borders>& lines) {
    std::vector<Cut> cuts;
    for (std::int64_t at = 1; at < std::ssize(lines); ++at) {
        for (const Border border : {Border::Repeat, Border::Atom, Border::Warp}) {
            if ((lines[at] & bitOf(border)) != 0) {
                cuts.push_back({at, border, lines[at] == bitOf(border)});
                break;
            }
        }
    }
    return cuts;
}

} // namespace

Blocks findBlocks(const Ownership& ownership, AtomMap atoms) {
    if (atoms.values == 0 && atoms.ofThread.empty() && ownership.threads().back() < ownership.lanesPerWarp()) {
        return {};
    }
    const auto [rows, cols] = ownership.extent();
    std::vector<Borders> beforeRow(rows);
    std::vector<Borders> beforeCol(cols);
    std::vector<Membership> lastColumn(rows);
    for (std::int64_t col = 0; col < cols; ++col) {
        throwIfCancelled();
        Membership above;
        Borders left = 0;
        for (std::int64_t row = 0; row < rows; ++row) {
            const Membership here = membershipOf(ownership, atoms, {row, col});
            beforeRow[row] |= bitOf(borderBetween(above, here));
            left |= bitOf(borderBetween(here, lastColumn[row]));
            above = lastColumn[row] = here;
        }
        beforeCol[col] = left;
    }
    return {std::move(atoms), cutsOf(beforeRow), cutsOf(beforeCol)};
}

Border borderBetween(const Ownership& ownership, const AtomMap& atoms, Cell one, Cell other) {
    return borderBetween(membershipOf(ownership, atoms, one), membershipOf(ownership, atoms, other));
}

} // namespace warplens
