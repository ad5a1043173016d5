// CUTLASS's choices of an instruction and of a shared-memory layout for a tile.

#include "core/base/words.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/atom_values.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

/// Returns the widest N of an instruction that divides `tileN`.
std::int64_t maxN(std::int64_t tileN, bool isInteger, bool hasExtendedShapes) {
    constexpr std::array usual{8, 16, 32, 64, 96, 128, 192, 256};
    for (std::int64_t n = 256; n > 0; n -= 8) {
        const bool exists = hasExtendedShapes ? !isInteger || n <= 32 || n % 16 == 0 : std::ranges::count(usual, n) > 0;
        if (exists && tileN % n == 0) {
            return n;
        }
    }
    throw InputError(fmt::format("the tile's N must be a multiple of 8, but is {}", tileN));
}

Value selectOperation(Call& call) {
    const PerOperand<ElementType> types{{call.templateArgument(0).as<ElementType>(),
                                         call.templateArgument(1).as<ElementType>(),
                                         call.templateArgument(2).as<ElementType>()}};
    const auto& tile = call.templateArgument(3).as<IntTuple>();
    const bool isSparse = call.name.ends_with("_sparse");
    const std::int64_t depth = std::max(1, (isSparse ? 512 : 256) / types[Operand::A].bits);
    if (size(tile[0]).value() % 64 != 0 || size(tile[2]).value() % depth != 0) {
        throw InputError(fmt::format("the tile {} needs an M that is a multiple of 64 and a K that is a multiple of {}",
                                     toString(tile), depth));
    }
    const auto widest = [&](bool isExtended) {
        return maxN(size(tile[1]).value(), types[Operand::C].one == 1, isExtended);
    };
    const std::int64_t n = widest(call.context->hasExtendedShapes);
    if (n != widest(true)) {
        call.warn(Diagnostic{
            fmt::format("this selects N = {}, and N = {} in a build with wgmma's extended shapes", n, widest(true)),
            "for such a build, define its macro",
            {},
            {{Setting::Kind::Definition, {"CUTE_SM90_EXTENDED_MMA_SHAPES_ENABLED=1"}}}});
    }
    const auto major = [&](std::size_t index) {
        return index < call.templateArguments.size() ? call.templateArguments[index] : majorTag(false);
    };
    return wgmmaAtom(types, n, call.name.starts_with("rs"), major(4), major(5), isSparse, call);
}

/// Returns the extent of a side of a tile. If the side is a tuple, CUTLASS looks only at its first mode.
std::int64_t firstExtent(const Value& side) {
    const auto& shape = side.as<IntTuple>();
    return size(shape.isLeaf() ? shape : shape[0]).value();
}

Value selectLayout(Call& call) {
    const bool isMn = isMnMajor(call.templateArgument(0));
    const auto type = call.templateArgument(1).as<ElementType>();
    const std::int64_t rows = firstExtent(call.templateArgument(2));
    const std::int64_t depth = firstExtent(call.templateArgument(3));
    if (rows % 8 != 0 || depth % 8 != 0) {
        throw InputError(fmt::format("both sides of the tile must be multiples of 8, but it is {}×{}", rows, depth));
    }
    std::string kind = widestSwizzleFor(isMn, isMn ? rows : depth, type);
    if (isMn && call.name.starts_with("rs")) {
        // Threads read this operand into registers, or transpose it, and a narrower swizzle suits them.
        const bool isTransposed = call.templateArguments.size() > 4 && call.templateNumber(4) != 0;
        if (isTransposed && type.bits != 32 && type.bits != 16) {
            throw InputError("CUTLASS transposes only 16-bit and 32-bit operands in shared memory");
        }
        if (type.bits == 32 && kind != "MN_INTER") {
            kind = "MN_SW32";
        }
    } else if (isMn && type.bits == 32 && call.name.starts_with("sm100")) {
        if (kind != "MN_SW128") {
            throw InputError(
                fmt::format("an MN-major tile of 32-bit elements needs a multiple of 32 along MN, but has {}", rows));
        }
        kind = "MN_SW128_32B";
    }
    return atomNamed(fmt::format("Layout_{}_Atom", kind), {type}, call);
}

/// Returns true if that mode of a stride starts with a static 1.
Value isMajor(Call& call) {
    const Value& given = call.has(0) ? call[0] : call.templateArgument(1);
    const IntTuple stride = hasLayout(given) ? asLayout(given).stride() : given.as<IntTuple>();
    const std::vector<Integer> leaves = stride[call.templateMode(0)].leaves();
    return Integer::dynamic(!leaves.empty() && leaves.front().isStatic(1) ? 1 : 0);
}

/// `shape` is ((m, k), repeats of m, repeats of k, stages…), as `partition_shape_A` gives it.
Value tileToMmaShape(Call& call) {
    const IntTuple& shape = call.tuple(1);
    IntTuple::Modes whole{size(shape[0][0]) * size(shape[1]), size(shape[0][1]) * size(shape[2])};
    whole.insert(whole.end(), shape.modes().begin() + 3, shape.modes().end());
    std::vector<Value> arguments{call[0], IntTuple(std::move(whole))};
    arguments.insert(arguments.end(), call.arguments.begin() + 2, call.arguments.end());
    const Value tiled = call.forward("tile_to_shape", std::move(arguments));
    return withLayout(tiled, divide(asComposed(tiled).layout, tilerOf(sizeOfEach(shape[0])), Grouping::Tiled));
}

constexpr auto selectorTable = std::to_array<Function>({
    {"ss_op_selector rs_op_selector ss_op_selector_sparse rs_op_selector_sparse", "", selectOperation},
    {"ss_smem_selector rs_smem_selector sm100_smem_selector", "", selectLayout},
    {"is_major", "[stride]", isMajor},

    {"tile_to_mma_shape", "atom, mma_tile_shape, [order]", tileToMmaShape},
});

} // namespace

std::span<const Function> selectorFunctions() {
    return selectorTable;
}

} // namespace warplens
