// Tiled MMAs, their partitions and their fragments.

#include "core/cute/analysis/tiling_checks.hpp"
#include "core/cute/atoms/fragments.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

const TiledMma& mmaOf(const Call& call) {
    return call.read(0, asTiledMma);
}

const MmaAtom& mmaAtomIn(const Call& call) {
    const auto* const atom = call[0].get<MmaAtom>();
    return atom != nullptr ? *atom : mmaOf(call).atom;
}

Axis axisOf(const Call& call) {
    const std::size_t mode = call.templateMode(0);
    if (mode >= mmaAxes.size()) {
        throwNoSuchMode(mode, mmaAxes.size());
    }
    return mmaAxes[mode];
}

Value make(Call& call) {
    Layout atoms = padded(unitLayout(), 3);
    if (call.has(1)) {
        atoms = hasLayout(call[1]) ? call.layout(1) : Layout(call.tuple(1));
    }
    TiledMma mma = makeTiledMma(call.as<MmaAtom>(0), atoms, call.has(2) ? call.tiler(2) : underscores(3));
    if (!tileSize(mma, Axis::M).isStatic() || !tileSize(mma, Axis::N).isStatic() ||
        !tileSize(mma, Axis::K).isStatic()) {
        throw InputError(fmt::format("a TiledMMA's tile must be static, and {} is not", toString(mma.permutation)),
                         "write Tile<_32,_32,_16>{} or Int<N>{}");
    }
    if (call.has(2) && hasLayout(call[2]) && call.inner(2).rank() == 3) {
        call.warn(Diagnostic{"CuTe takes this layout as a permutation of M alone",
                             "before CUTLASS 3.4 this argument was a layout of values; now it is the whole tile, as in "
                             "Tile<_32,_32,_16>"});
    }
    call.warn(checkBijection(atoms, "the layout of atoms"));
    std::ranges::move(checkTiling(mma), std::back_inserter(call.warnings));
    return mma;
}

template <Operand operand>
Value threadValue(Call& call) {
    const TiledMma& mma = mmaOf(call);
    if (operand == Operand::C) {
        call.warn(checkLayoutOfC(mma));
    }
    if (const std::optional<std::string> gaps = describeGaps(mma)) {
        call.warn(Diagnostic{"this layout covers only the tile's size. " + *gaps});
    }
    if (cosize(mma.threads) != size(mma.threads)) {
        call.warn(
            Diagnostic{fmt::format("only {} threads take part in this MMA", size(mma.threads).number()),
                       "CuTe's layout spans the lanes between them too, and repeats another lane's elements there"});
    }
    return cuteThreadValueLayout(mma, operand);
}

template <Operand operand>
Value partitionedForMma(Call& call) {
    const auto& thread = call.as<ThreadMma>(0);
    const std::optional<MmaInstruction>& instruction = thread.mma.atom.instruction;
    const Tensor part =
        partition(thread, operand,
                  instruction ? withElementBits(call.tensor(1), instruction->types[operand].bits) : call.tensor(1));
    return (call[1].get<Tensor>() != nullptr || part.iterator.swizzle ? Value(part) : Value(part.layout))
        .from({.reasons = reasonsForPartition(thread.mma, operand, call.inner(1).shape(), part.layout.layout.shape())});
}

template <Operand operand>
Value shapeOfPartition(Call& call) {
    const IntTuple part = partitionShape(mmaOf(call), operand, call.tuple(1));
    return Value(part).from({.reasons = reasonsForPartition(mmaOf(call), operand, call.tuple(1), part)});
}

Value fragmentFor(const Call& call, Operand operand, const Value& part) {
    const Tensor tensor = hasLayout(part) ? asTensor(part) : Tensor{{}, {Layout(part.as<IntTuple>())}};
    return Value(makeFragment(mmaAtomIn(call), operand, tensor)).from({.reasons = part.origin().reasons});
}

template <Operand operand>
Value fragment(Call& call) {
    return fragmentFor(call, operand, call[1]);
}

template <Operand operand>
Value partitionedFragment(Call& call) {
    return fragmentFor(call, operand,
                       hasLayout(call[1]) ? partitionedForMma<operand>(call) : shapeOfPartition<operand>(call));
}

template <Operand operand>
Value mmaThreadFragments(Call& call) {
    return withLayout(call[1], threadsAndFragments(mmaOf(call), operand, call.inner(1)));
}

template <Operand operand>
Value atomLayout(Call& call) {
    return mmaAtomIn(call).layouts.tv[operand];
}

template <Operand operand>
Value operandValueType(Call& call) {
    const std::optional<MmaInstruction>& instruction = mmaAtomIn(call).instruction;
    if (!instruction) {
        throw InputError("this atom is known only by its layouts, and not by its types");
    }
    return findElementType(instruction->types[operand].name).value_or(instruction->types[operand]);
}

constexpr auto mmaTable = std::to_array<Function>({
    {"make_tiled_mma TiledMMA", "atom, [atoms], [permutation]", make},
    {"MMA_Atom MMA_Traits Atom op", "atom",
     [](Call& call) -> Value {
         return call[0].get<TiledMma>() != nullptr || call[0].get<ThreadMma>() != nullptr ? mmaAtomIn(call)
                                                                                          : call.as<MmaAtom>(0);
     }},
    {"ValTypeA", "atom", operandValueType<Operand::A>},
    {"ValTypeB", "atom", operandValueType<Operand::B>},
    {"ValTypeC ValTypeD", "atom", operandValueType<Operand::C>},
    {"LayoutA_TV AtomLayoutA_TV ALayout", "atom", atomLayout<Operand::A>},
    {"LayoutB_TV AtomLayoutB_TV BLayout", "atom", atomLayout<Operand::B>},
    {"LayoutC_TV AtomLayoutC_TV CLayout", "atom", atomLayout<Operand::C>},
    {"ABLayout", "rows, depth",
     [](Call& call) -> Value {
         // Every thread of a warpgroup sees the whole tile in shared memory.
         return concatenate(
             {Layout(Integer::fixed(128), Integer::fixed(0)), Layout(IntTuple::of(call.integer(0), call.integer(1)))});
     }},
    {"Shape_MNK AtomShape_MNK", "atom",
     [](Call& call) -> Value {
         const auto [m, n, k] = mmaAtomIn(call).layouts.shape.items;
         return IntTuple::of(Integer::fixed(m), Integer::fixed(n), Integer::fixed(k));
     }},
    {"ThrID AtomThrID", "atom",
     [](Call& call) -> Value {
         const auto* const tiled = call[0].get<TiledCopy>();
         const auto* const copy = tiled != nullptr ? &tiled->atom : call[0].get<CopyAtom>();
         return copy != nullptr ? copy->layouts.threadIds : mmaAtomIn(call).layouts.threadIds;
     }},
    {"get_thr_layout_vmnk thr_layout_vmnk ThrLayoutVMNK", "mma",
     [](Call& call) -> Value { return mmaOf(call).threads; }},
    {"permutation_mnk", "mma", [](Call& call) { return valueOfTiler(permutationAlong(mmaOf(call), axisOf(call))); }},
    {"tile_size tile_size_mnk", "mma", [](Call& call) -> Value { return tileSize(mmaOf(call), axisOf(call)); }},
    {"tile_shape", "mma",
     [](Call& call) -> Value {
         const TiledMma& mma = mmaOf(call);
         return IntTuple::of(tileSize(mma, Axis::M), tileSize(mma, Axis::N), tileSize(mma, Axis::K));
     }},
    {"get_layoutA_TV", "mma", threadValue<Operand::A>},
    {"get_layoutB_TV", "mma", threadValue<Operand::B>},
    {"get_layoutC_TV", "mma", threadValue<Operand::C>},
    {"thrfrg_A", "mma, layout", mmaThreadFragments<Operand::A>},
    {"thrfrg_B", "mma, layout", mmaThreadFragments<Operand::B>},
    {"thrfrg_C", "mma, layout", mmaThreadFragments<Operand::C>},
    {"partition_A", "slice, tensor", partitionedForMma<Operand::A>},
    {"partition_B", "slice, tensor", partitionedForMma<Operand::B>},
    {"partition_C", "slice, tensor", partitionedForMma<Operand::C>},
    {"partition_shape_A", "mma, shape", shapeOfPartition<Operand::A>},
    {"partition_shape_B", "mma, shape", shapeOfPartition<Operand::B>},
    {"partition_shape_C", "mma, shape", shapeOfPartition<Operand::C>},
    {"make_fragment_A", "mma, partition", fragment<Operand::A>},
    {"make_fragment_B", "mma, partition", fragment<Operand::B>},
    {"make_fragment_C", "mma, partition", fragment<Operand::C>},
    {"partition_fragment_A", "slice, tensor", partitionedFragment<Operand::A>},
    {"partition_fragment_B", "slice, tensor", partitionedFragment<Operand::B>},
    {"partition_fragment_C", "slice, tensor", partitionedFragment<Operand::C>},
});

} // namespace

std::span<const Function> mmaFunctions() {
    return mmaTable;
}

} // namespace warplens
