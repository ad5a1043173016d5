#include "core/views/layout/table_grid.hpp"

namespace warplens {
namespace {

/// How many cells each nested part of a mode spans, from the innermost out.
std::vector<std::int64_t> periodsOf(const IntTuple& shape) {
    std::vector<std::int64_t> periods;
    std::int64_t period = 1;
    for (const Integer& extent : shape.leaves()) {
        if (period > 1 && extent.value() > 1) {
            periods.push_back(period);
        }
        period *= extent.value();
    }
    return periods;
}

} // namespace

Grid tableGrid(std::string name, const Tensor& tensor, std::span<const std::int64_t> slice) {
    const OffsetTable table(tensor, slice);
    const IntTuple& shape = tensor.layout.layout.shape();
    const bool isLine = shape.rank() == 1;
    const IntTuple across(IntTuple::Modes(shape.modes().begin() + 1, shape.modes().end() - std::ssize(slice)));
    return {.name = std::move(name),
            .extent = table.extent(),
            .content = table,
            .rowAxis = isLine ? "i" : "row",
            .isTransposed = isLine,
            .periods = Periods{periodsOf(shape[0]), periodsOf(across)},
            .formulas = offsetFormulas(table, isLine)};
}

} // namespace warplens
