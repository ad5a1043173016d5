#include "gpu/verify/judge.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace warplens {
namespace {

/// Line numbers to coordinates.
using LineNames = std::map<std::int32_t, std::int32_t>;
using OwnersByCell = std::vector<std::vector<Owner>>;

/// The entries for `axis` from the two operands that have that axis, one after the other.
template <class Lines>
Table along(Axis axis, const Lines& linesOf) {
    Table entries;
    for (const Operand operand : mmaOperands) {
        if (rowAxis(operand) == axis || columnAxis(operand) == axis) {
            const Table& more = rowAxis(operand) == axis ? linesOf(operand).row : linesOf(operand).col;
            entries.insert(entries.end(), more.begin(), more.end());
        }
    }
    return entries;
}

Table along(Axis axis, const SlotPlacements& placements) {
    return along(axis, [&](Operand operand) -> const SlotLines& { return placements[operand].cells; });
}

/// Names each line by its coordinate. Returns nothing unless lines and coordinates correspond one to one.
std::optional<LineNames> pairedOff(const Table& lines, const Table& coordinates) {
    if (lines.size() != coordinates.size()) {
        throw GpuError("the measurement and the instruction have different numbers of slots");
    }
    Table names(lines.size() + 1, nowhere - 1); // By line + 1.
    names[0] = nowhere;
    LineNames found;
    std::set<std::int32_t> used{nowhere};
    for (std::size_t slot = 0; slot < lines.size(); ++slot) {
        std::int32_t& name = names.at(lines[slot] + 1);
        if (name < nowhere && used.insert(coordinates[slot]).second) {
            found[lines[slot]] = name = coordinates[slot];
        }
        if (name != coordinates[slot]) {
            return std::nullopt;
        }
    }
    return found;
}

/// Gives each line the coordinate that most of its slots have, and no two lines the same.
LineNames namesByVote(const Table& lines, const Table& coordinates) {
    std::map<std::pair<std::int32_t, std::int32_t>, int> votes;
    for (std::size_t slot = 0; slot < lines.size(); ++slot) {
        ++votes[{lines[slot], coordinates[slot]}];
    }
    std::multimap<int, std::pair<std::int32_t, std::int32_t>, std::greater<>> ranked;
    for (const auto& [pair, count] : votes) {
        ranked.emplace(count, pair);
    }
    LineNames names{{nowhere, nowhere}};
    std::set<std::int32_t> used{nowhere};
    for (const auto& [count, pair] : ranked) {
        if (!names.contains(pair.first) && used.insert(pair.second).second) {
            names.insert(pair);
        }
    }
    return names;
}

Table named(Table lines, const LineNames& names) {
    for (std::int32_t& line : lines) {
        const auto found = names.find(line);
        line = found == names.end() ? nowhere : found->second;
    }
    return lines;
}

/// In shared memory, a slot is written as value `slot` of thread 0.
OwnersByCell ownersOf(const SlotPlacement& placement, const SlotLines& cells) {
    const std::int32_t values = placement.byteOf ? INT32_MAX : placement.valuesPerThread;
    OwnersByCell owners(placement.extent.rows * placement.extent.cols);
    for (std::int32_t slot = 0; slot < std::ssize(cells.row); ++slot) {
        if (const Cell cell{cells.row[slot], cells.col[slot]}; placement.extent.contains(cell)) {
            owners[placement.extent.indexOf(cell)].push_back({slot / values, slot % values});
        }
    }
    return owners;
}

void addDifferences(const SlotPlacement& placement, const SlotLines& measuredCells, std::size_t grid,
                    Evidence& evidence) {
    const OwnersByCell claimed = ownersOf(placement, placement.cells);
    const OwnersByCell measured = ownersOf(placement, measuredCells);
    const auto byteOf = [&](const std::vector<Owner>& slots) {
        return slots.empty() ? std::nullopt : std::optional(placement.byteOf(slots.front().value));
    };
    for (std::int64_t index = 0; index < std::ssize(claimed); ++index) {
        if (claimed[index] == measured[index]) {
            continue;
        }
        const CellRef where{grid, placement.extent.cellAt(index)};
        if (placement.byteOf) {
            addDifference(evidence,
                          {.where = where,
                           .numbers = Numbers{Numbers::Kind::Byte, byteOf(claimed[index]), byteOf(measured[index])}});
        } else {
            addDifference(evidence, {where, claimed[index], measured[index]});
        }
    }
}

} // namespace

void SlotPlacement::place(std::int64_t slot, std::int64_t index, std::int64_t product) {
    if (const Cell cell = extent.cellAt(index); extent.contains(cell)) {
        cells.row.at(slot) = static_cast<std::int32_t>(product * extent.rows + cell.row);
        cells.col.at(slot) = static_cast<std::int32_t>(product * extent.cols + cell.col);
    }
}

std::vector<std::vector<std::int32_t>> lanesOfProducts(const Layout& threadIds, std::int64_t lanes) {
    const std::vector<std::int64_t> ids = FlatLayout(threadIds).offsets();
    std::vector<std::vector<std::int32_t>> products;
    std::vector<bool> taken(lanes);
    for (std::int32_t first = 0; first < lanes; ++first) {
        if (taken[first]) {
            continue;
        }
        std::vector<std::int32_t>& product = products.emplace_back();
        for (const std::int64_t id : ids) {
            if (id < 0 || id >= lanes - first || taken[first + id]) {
                throw InputError(fmt::format("ThrID {} does not divide a {} of {} lanes", toString(threadIds),
                                             lanes > warpSize ? "warpgroup" : "warp", lanes));
            }
            taken[first + id] = true;
            product.push_back(static_cast<std::int32_t>(first + id));
        }
    }
    return products;
}

SlotPlacement placementInRegisters(const MmaLayouts& layouts, Operand operand, std::int64_t lanes) {
    const std::vector<std::vector<std::int32_t>> products = lanesOfProducts(layouts.threadIds, lanes);
    const std::vector<std::int64_t> indices = FlatLayout(layouts.tv[operand]).offsets();
    const std::int64_t values = valuesPerThread(layouts, operand);
    SlotPlacement placement{.extent = {layouts.shape[rowAxis(operand)], layouts.shape[columnAxis(operand)]},
                            .valuesPerThread = static_cast<std::int32_t>(values)};
    placement.cells.row = placement.cells.col = Table(lanes * values, nowhere);
    for (std::int64_t product = 0; product < std::ssize(products); ++product) {
        const std::int64_t threads = std::ssize(products[product]);
        for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
            placement.place(products[product][i % threads] * values + i / threads, indices[i], product);
        }
    }
    return placement;
}

SlotPlacements placementsInWarp(const MmaLayouts& layouts) {
    SlotPlacements placements;
    for (const Operand operand : mmaOperands) {
        placements[operand] = placementInRegisters(layouts, operand, warpSize);
    }
    return placements;
}

void judgeWiring(const SlotPlacements& claimed, const SlotPlacements& catalogued, const Wiring& measured,
                 Evidence& evidence) {
    PerAxis<LineNames> names;
    bool matches = true;
    for (const Axis axis : mmaAxes) {
        const Table lines = along(axis, [&](Operand operand) -> const SlotLines& { return measured[operand]; });
        const Table coordinates = along(axis, claimed);
        const Table ofCatalogue = along(axis, catalogued);
        const std::optional<LineNames> paired = pairedOff(lines, coordinates);
        names[axis] = paired ? *paired : namesByVote(lines, ofCatalogue);
        matches = matches && paired;
        if (paired && coordinates != ofCatalogue && std::ranges::count(evidence.renamed, toString(axis)) == 0) {
            evidence.renamed.push_back(toString(axis));
        }
    }
    if (matches) {
        return;
    }
    evidence.matches = false;
    for (const Operand operand : mmaOperands) {
        const SlotLines cells{named(measured[operand].row, names[rowAxis(operand)]),
                              named(measured[operand].col, names[columnAxis(operand)])};
        addDifferences(claimed[operand], cells, static_cast<std::size_t>(operand), evidence);
    }
}

void judgeOwners(const Ownership& claimed, const Table& indices, std::size_t grid, Evidence& evidence) {
    const auto values = static_cast<std::int32_t>(claimed.valuesPerThread());
    const Extent extent = claimed.extent();
    // Each value as (cell, slot), in the order in which Ownership lists them.
    std::vector<std::pair<std::int32_t, std::int32_t>> found;
    for (std::int32_t slot = 0; slot < std::ssize(indices); ++slot) {
        if (indices[slot] != nowhere) {
            found.emplace_back(indices[slot], slot);
        }
    }
    std::ranges::sort(found);
    auto next = found.begin();
    std::vector<Owner> measured;
    for (std::int64_t index = 0; index < extent.rows * extent.cols; ++index) {
        for (measured.clear(); next != found.end() && next->first == index; ++next) {
            measured.push_back({next->second / values, next->second % values});
        }
        if (const std::span<const Owner> owners = claimed.ownersOf(extent.cellAt(index));
            !std::ranges::equal(owners, measured)) {
            addDifference(evidence, {{grid, extent.cellAt(index)}, {owners.begin(), owners.end()}, measured});
        }
    }
    evidence.matches = evidence.matches && claimed.valuesOutside() == 0;
}

void addDifference(Evidence& evidence, Difference difference) {
    evidence.matches = false;
    if (evidence.differences.size() < Evidence::maxDifferences) {
        evidence.differences.push_back(std::move(difference));
    } else {
        evidence.hasMore = true;
    }
}

void sortDifferences(Evidence& evidence) {
    std::map<std::tuple<std::size_t, std::int64_t, std::int64_t>, Difference> byCell;
    for (Difference& difference : evidence.differences) {
        const auto [grid, cell] = difference.where;
        if (const auto [entry, isNew] = byCell.try_emplace({grid, cell.row, cell.col}); isNew) {
            entry->second = std::move(difference);
        }
    }
    evidence.differences.clear();
    for (auto& [cell, difference] : byCell) {
        evidence.differences.push_back(std::move(difference));
    }
}

} // namespace warplens
