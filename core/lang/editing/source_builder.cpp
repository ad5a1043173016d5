#include "core/lang/editing/source_builder.hpp"

#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/atoms/tensor_map.hpp"
#include "core/lang/eval/evaluator.hpp"

#include <fmt/core.h>

#include <bit>
#include <numeric>

namespace warplens {
namespace {

/// Spells a static integer. CuTe has names such as `_32` only for some numbers.
std::string staticName(std::int64_t number) {
    const bool hasName = number <= 10 || (number <= 65536 && std::has_single_bit(static_cast<std::uint64_t>(number)));
    return hasName ? fmt::format("_{}", number) : fmt::format("Int<{}>", number);
}

std::string staticList(const PerAxis<std::int64_t>& numbers) {
    std::string list;
    for (const std::int64_t number : numbers.items) {
        list += fmt::format("{}{}", list.empty() ? "" : ", ", staticName(number));
    }
    return list;
}

} // namespace

PerAxis<std::int64_t> smallestTile(const MmaPlan& plan, const Catalogue& catalogue) {
    PerAxis<std::int64_t> tile = catalogue.mma(plan.atom).layouts.shape;
    for (const Axis axis : mmaAxes) {
        tile[axis] *= plan.atoms[axis];
    }
    return tile;
}

std::string sourceOf(const MmaPlan& plan, const Catalogue& catalogue) {
    const PerAxis<std::int64_t> smallest = smallestTile(plan, catalogue);
    for (const Axis axis : mmaAxes) {
        if (plan.tile[axis] < smallest[axis] || plan.tile[axis] % smallest[axis] != 0) {
            throw InputError(fmt::format("the atoms cover {} along {}, which does not divide the tile's {}",
                                         smallest[axis], toString(axis), plan.tile[axis]));
        }
    }
    return fmt::format("auto mma = make_tiled_mma(\n    {}{{}},\n    Layout<Shape<{}>>{{}}, // atoms along M, N and K\n"
                       "    Tile<{}>{{}});",
                       exampleOf(catalogue.require(plan.atom)), staticList(plan.atoms), staticList(plan.tile));
}

std::string sourceOf(const CopyPlan& plan, const Catalogue& catalogue) {
    const std::string atom = fmt::format("Copy_Atom<{}, {}>{{}}", plan.instruction, plan.type);
    const std::int64_t vector = size(evaluate(atom, catalogue).subject.as<CopyAtom>().layouts.source).value();
    const std::int64_t along = plan.isRowMajor ? plan.tile.cols : plan.tile.rows;
    const std::int64_t lines = plan.isRowMajor ? plan.tile.rows : plan.tile.cols;
    const char* const line = plan.isRowMajor ? "row" : "column";
    if (plan.warps < 1 || along < 1) {
        throw InputError("a copy needs at least one warp and one element");
    }
    if (along % vector != 0) {
        throw InputError(
            fmt::format("this atom moves {} elements at once, which does not divide a {} of {}", vector, line, along));
    }
    const std::int64_t threads = plan.warps * warpSize;
    const std::int64_t threadsAlong = std::max<std::int64_t>(1, std::gcd(threads, along / vector));
    const std::int64_t threadsAcross = std::max<std::int64_t>(1, threads / threadsAlong);
    if (lines % threadsAcross != 0) {
        throw InputError(fmt::format("{} threads cover {} {}s at once, which does not divide the tile's {}", threads,
                                     threadsAcross, line, lines),
                         "take fewer warps or a larger tile");
    }
    const auto layout = [&](std::int64_t fast, std::int64_t slow) {
        return plan.isRowMajor
                   ? fmt::format("Layout<Shape<{1}, {0}>, Stride<{0}, _1>>{{}}", staticName(fast), staticName(slow))
                   : fmt::format("Layout<Shape<{}, {}>>{{}}", staticName(fast), staticName(slow));
    };
    return fmt::format("auto tiled_copy = make_tiled_copy(\n    {},\n    {}, // threads\n    {}); // values of each",
                       atom, layout(threadsAlong, threadsAcross), layout(along / threadsAlong, lines / threadsAcross));
}

std::string sourceOf(const TensorMapPlan& plan) {
    const ElementType type = elementNamed(plan.type);
    const TensorMap map{.type = type,
                        .dims = {plan.tensor.cols, plan.tensor.rows},
                        .strideBytes = {checkedProduct(plan.tensor.cols, type.bits) / 8},
                        .box = {plan.box.cols, plan.box.rows},
                        .elementStrides = {1, 1},
                        .swizzleBytes = plan.swizzleBytes,
                        .coords = {plan.first.col, plan.first.row}};
    requireLoadable(map);
    return toString(map) + "\n";
}

std::string sourceOfOperandCopy(const MmaPlan& plan, Operand operand, const std::string& instruction,
                                const Catalogue& catalogue) {
    const ElementType type = catalogue.mma(plan.atom).instruction.value_or(MmaInstruction{}).types[operand];
    return fmt::format("{}\nauto tiled_copy = make_tiled_copy_{}(Copy_Atom<{}, {}>{{}}, mma);",
                       sourceOf(plan, catalogue), toString(operand), instruction, type.cppName);
}

} // namespace warplens
