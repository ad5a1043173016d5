#include "gpu/probes/judge.hpp"

#include "core/layout/flat_layout.hpp"

#include <algorithm>
#include <map>
#include <set>

namespace warplens {
namespace {

constexpr std::int32_t nowhere = -1;

/// Line numbers to coordinates.
using Names = std::map<std::int32_t, std::int32_t>;

Extent extentOf(const MmaLayouts& layouts, Operand operand) {
    return {layouts.shape[rowAxis(operand)], layouts.shape[columnAxis(operand)]};
}

/// The coordinates that `layouts` give to every slot of the warp. Those of a further product continue the count.
Wiring coordinatesOf(const MmaLayouts& layouts) {
    const std::vector<std::vector<std::int32_t>> products = lanesOfProducts(layouts.threadIds);
    Wiring coordinates;
    for (const Operand operand : mmaOperands) {
        const Extent extent = extentOf(layouts, operand);
        const std::vector<std::int64_t> indices = FlatLayout(layouts.tv[operand]).offsets();
        const std::int64_t values = valuesPerThread(layouts, operand);
        SlotLines& lines = coordinates[operand];
        lines.row.assign(lanesPerWarp * values, nowhere);
        lines.col = lines.row;
        for (std::int64_t product = 0; product < std::ssize(products); ++product) {
            const std::vector<std::int32_t>& lanes = products[product];
            for (std::int64_t i = 0; i < std::ssize(indices); ++i) {
                const std::int64_t slot = lanes[i % std::ssize(lanes)] * values + i / std::ssize(lanes);
                if (const Cell cell = extent.cellAt(indices[i]); extent.contains(cell)) {
                    lines.row[slot] = static_cast<std::int32_t>(product * extent.rows + cell.row);
                    lines.col[slot] = static_cast<std::int32_t>(product * extent.cols + cell.col);
                }
            }
        }
    }
    return coordinates;
}

/// The entries for `axis` of the two operands that have it, end to end.
std::vector<std::int32_t> along(const Wiring& wiring, Axis axis) {
    std::vector<std::int32_t> entries;
    for (const Operand operand : mmaOperands) {
        if (rowAxis(operand) == axis || columnAxis(operand) == axis) {
            const auto& more = rowAxis(operand) == axis ? wiring[operand].row : wiring[operand].col;
            entries.insert(entries.end(), more.begin(), more.end());
        }
    }
    return entries;
}

/// Gives each line the coordinate that most of its slots have, and no two lines the same.
Names namesByVote(const std::vector<std::int32_t>& lines, const std::vector<std::int32_t>& coordinates) {
    std::map<std::pair<std::int32_t, std::int32_t>, int> votes;
    for (std::size_t slot = 0; slot < lines.size(); ++slot) {
        ++votes[{lines[slot], coordinates[slot]}];
    }
    std::multimap<int, std::pair<std::int32_t, std::int32_t>, std::greater<>> ranked;
    for (const auto& [pair, count] : votes) {
        ranked.emplace(count, pair);
    }
    Names names;
    std::set<std::int32_t> used{nowhere};
    for (const auto& [count, pair] : ranked) {
        if (!names.contains(pair.first) && used.insert(pair.second).second) {
            names.insert(pair);
        }
    }
    return names;
}

std::int32_t nameOf(const Names& names, std::int32_t line) {
    const auto found = names.find(line);
    return found == names.end() ? nowhere : found->second;
}

bool explainsEverySlot(const Names& names, const std::vector<std::int32_t>& lines,
                       const std::vector<std::int32_t>& coordinates) {
    return std::ranges::equal(lines, coordinates, [&](std::int32_t line, std::int32_t coordinate) {
        return coordinate != nowhere && nameOf(names, line) == coordinate;
    });
}

void addDifferences(Evidence& evidence, const MmaLayouts& claimed, Operand operand, const SlotLines& lines,
                    const PerAxis<Names>& names) {
    const Extent extent = extentOf(claimed, operand);
    const auto values = static_cast<std::int32_t>(valuesPerThread(claimed, operand));
    std::vector<std::vector<Owner>> measured(extent.rows * extent.cols);
    for (std::int32_t slot = 0; slot < std::ssize(lines.row); ++slot) {
        const Cell cell{nameOf(names[rowAxis(operand)], lines.row[slot]),
                        nameOf(names[columnAxis(operand)], lines.col[slot])};
        if (extent.contains(cell)) {
            measured[extent.indexOf(cell)].push_back({slot / values, slot % values});
        }
    }
    const Ownership ownership(extent, claimed.tv[operand], claimed.threadIds);
    for (std::int64_t row = 0; row < extent.rows; ++row) {
        for (std::int64_t col = 0; col < extent.cols; ++col) {
            const std::span<const Owner> owners = ownership.ownersOf({row, col});
            const std::vector<Owner>& found = measured[extent.indexOf({row, col})];
            if (!std::ranges::equal(owners, found)) {
                evidence.differences.push_back(
                    {{static_cast<std::size_t>(operand), {row, col}}, {owners.begin(), owners.end()}, found});
            }
        }
    }
}

} // namespace

Evidence judge(const Claim& claim, const Wiring& measured, Evidence::Source source, std::string device) {
    Evidence evidence{.source = source, .device = std::move(device), .atom = claim.atom, .matches = true};
    const Wiring claimed = coordinatesOf(claim.claimed);
    const Wiring catalogued = coordinatesOf(claim.catalogued);
    PerAxis<Names> names;
    for (const Axis axis : mmaAxes) {
        const std::vector<std::int32_t> lines = along(measured, axis);
        const std::vector<std::int32_t> coordinates = along(claimed, axis);
        names[axis] = namesByVote(lines, coordinates);
        if (!explainsEverySlot(names[axis], lines, coordinates)) {
            evidence.matches = false;
            names[axis] = namesByVote(lines, along(catalogued, axis));
        } else if (coordinates != along(catalogued, axis)) {
            evidence.renamed.push_back(toString(axis));
        }
    }
    if (!evidence.matches) {
        for (const Operand operand : mmaOperands) {
            addDifferences(evidence, claim.claimed, operand, measured[operand], names);
        }
    }
    return evidence;
}

} // namespace warplens
