#include "core/figure/model/registers.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::int64_t lastRegisterOf(const Grid& grid, const ElementType& type, std::int64_t value) {
    return (firstBitOf(grid, type, value) + type.bits - 1) / type.registerBits;
}

std::string registerName(const Grid& grid, const ElementType& type, std::int64_t value) {
    const std::string letter = grid.registers.prefix.empty() ? lowercase(grid.name) : grid.registers.prefix;
    const std::int64_t first = registerOf(grid, value);
    const std::int64_t last = lastRegisterOf(grid, type, value);
    if (grid.registers.isAmd) {
        return last > first ? fmt::format("v[{}:{}]", last, first) : fmt::format("v{}", first);
    }
    return last > first ? fmt::format("{0}{1}–{0}{2}", letter, first, last) : letter + std::to_string(first);
}

} // namespace

RegisterPlace registerPlace(const Grid& grid, const ElementType& type, std::int64_t value) {
    RegisterPlace place{registerName(grid, type, value), "all"};
    const std::int64_t low = firstBitOf(grid, type, value) % type.registerBits;
    if (low + type.bits <= type.registerBits) {
        place.bits = type.bits == 1 ? std::to_string(low) : fmt::format("{}–{}", low, low + type.bits - 1);
    }
    if (2 * type.bits == type.registerBits) {
        place.half = low == 0 ? "low" : "high";
    }
    return place;
}

std::string registerLabel(const Grid& grid, const ElementType& type, std::int64_t value) {
    std::string label = registerName(grid, type, value);
    const std::int64_t low = firstBitOf(grid, type, value) % type.registerBits;
    if (grid.registers.isAmd) {
        label += type.bits < type.registerBits ? fmt::format(".[{}:{}]", low + type.bits - 1, low) : "";
    } else if (2 * type.bits == type.registerBits) {
        label += low == 0 ? ".lo" : ".hi";
    } else if (type.bits == 1) {
        label += fmt::format("[{}]", low);
    } else if (type.bits < type.registerBits && low + type.bits <= type.registerBits) {
        label += fmt::format("[{}:{}]", low + type.bits - 1, low);
    }
    return label;
}

bool hasValuesOf(const Grid& grid, std::int32_t thread) {
    return grid.ownership() != nullptr && !grid.isFootprint &&
           std::ranges::binary_search(grid.ownership()->threads(), thread);
}

std::vector<std::string> valueColumns(const Grid& grid) {
    std::vector<std::string> columns{"value", "index", fmt::format("({}, {})", grid.rowAxis, grid.colAxis)};
    if (grid.type) {
        columns.insert(columns.begin() + 1, {"register", "bits"});
    }
    return columns;
}

std::vector<std::string> valueRow(const Grid& grid, Owner owner) {
    std::vector<std::string> row{fmt::format("V{}", owner.value)};
    if (grid.type) {
        const RegisterPlace place = registerPlace(grid, *grid.type, owner.value);
        row.insert(row.end(), {place.name, place.bits});
    }
    const std::int64_t index = grid.ownership()->indexOf(owner);
    const std::optional<Cell> cell = grid.ownership()->cellAt(index);
    const char* const elsewhere = grid.isOneBlock ? "not here" : "outside";
    row.push_back(grid.isOneBlock && !cell ? "" : std::to_string(index));
    row.push_back(cell ? fmt::format("({}, {})", cell->row, cell->col) : elsewhere);
    return row;
}

std::string valuesTitle(const Grid& grid, std::int32_t thread) {
    const std::int64_t values = grid.ownership()->valuesPerThread();
    return fmt::format("T{} holds {} of {}{}", thread, counted(values, "value"), grid.name,
                       grid.type ? " in " + counted(lastRegisterOf(grid, *grid.type, values - 1) + 1, "register") : "");
}

} // namespace warplens
