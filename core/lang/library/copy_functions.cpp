// Tiled copies and their partitions, and taking one thread's slice of a tiled copy or MMA.

#include "core/cute/analysis/tiling_checks.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <array>

namespace warplens {
namespace {

const TiledCopy& copyOf(const Call& call) {
    return call.read(0, asTiledCopy);
}

const CopyAtom& copyAtomIn(const Call& call) {
    const auto* const atom = call[0].get<CopyAtom>();
    return atom != nullptr ? *atom : copyOf(call).atom;
}

const CopyLayouts& inBits(const Call& call) {
    const std::optional<CopyInstruction>& instruction = copyAtomIn(call).instruction;
    if (!instruction) {
        throw InputError("a printed Copy_Atom names no instruction, so it has no layouts in bits");
    }
    return instruction->inBits;
}

Value retypedCopy(Call& call) {
    const auto& atom = call.as<CopyAtom>(0);
    if (!atom.instruction) {
        throw InputError("a printed Copy_Atom names no instruction, so it cannot be given another type");
    }
    return copyAtomFor(*atom.instruction, call.as<ElementType>(1));
}

Value ofBlocks(Call& call) {
    const Layout values = call.has(2) ? call.layout(2) : unitLayout();
    call.warn(checkBijection(call.layout(1), "the layout of threads"));
    call.warn(checkBijection(values, "the layout of values"));
    return tiledCopyOfBlocks(call.as<CopyAtom>(0), call.layout(1), values);
}

template <Operand operand>
Value forOperand(Call& call) {
    const TiledMma& mma = call.read(1, asTiledMma);
    if (operand == Operand::C) {
        call.warn(checkLayoutOfC(mma));
    }
    if (const std::optional<std::string> gaps = describeGaps(mma)) {
        call.warn(Diagnostic{"this copy's tile is only the MMA's tile_size. " + *gaps});
    }
    return tiledCopyFor(call.as<CopyAtom>(0), mma, operand);
}

template <Side side>
Value forSide(Call& call) {
    const TiledCopy& other = call.read(1, asTiledCopy);
    return makeTiledCopy(call.as<CopyAtom>(0), threadValueLayout(other, side), other.tiler);
}

Value threadSlice(Call& call) {
    const Integer thread = call.integer(1);
    const bool isCopy = call[0].get<TiledCopy>() != nullptr;
    const Integer end = isCopy ? size(copyOf(call).tv.shape()[0]) : cosize(call.read(0, asTiledMma).threads);
    if (thread.isKnown() && (thread.value() < 0 || thread.value() >= end.number())) {
        call.warn(
            Diagnostic{fmt::format("there is no thread {}: the last one is {}", thread.value(), end.number() - 1)});
    }
    return isCopy ? Value(ThreadCopy{copyOf(call), thread}) : Value(threadOf(asTiledMma(call[0]), thread));
}

Value explained(const Call& call, const Tensor& result, Reasons reasons) {
    return (call[1].get<Tensor>() != nullptr || result.iterator.swizzle ? Value(result) : Value(result.layout))
        .from({.reasons = std::move(reasons)});
}

template <Side side>
Value partitionedForCopy(Call& call) {
    const auto& thread = call.as<ThreadCopy>(0);
    const Tensor part = partition(thread, side, withElementBits(call.tensor(1), thread.copy.atom.valueBits));
    return explained(call, part, reasonsForPartition(thread.copy, call.inner(1).shape(), part.layout.layout.shape()));
}

Value retiled(Call& call) {
    const Tensor part = retile(copyOf(call), call.tensor(1));
    return explained(call, part, reasonsForRetile(copyOf(call), part.layout.layout.shape()));
}

template <Side side>
Value copyThreadFragments(Call& call) {
    return withLayout(call[1], threadsAndFragments(copyOf(call), side, call.inner(1)));
}

constexpr auto copyTable = std::to_array<Function>({
    {"Copy_Atom", "operation, type", retypedCopy},
    {"Copy_Traits", "operation", [](Call& call) -> Value { return call.as<CopyAtom>(0); }},
    {"ValLayoutSrc AtomLayoutSrc", "atom", [](Call& call) -> Value { return copyAtomIn(call).layouts.source; }},
    {"ValLayoutDst AtomLayoutDst", "atom", [](Call& call) -> Value { return copyAtomIn(call).layouts.destination; }},
    {"ValLayoutRef AtomLayoutRef", "atom", [](Call& call) -> Value { return copyAtomIn(call).layouts.reference; }},
    {"SrcLayout BitLayoutSrc", "atom", [](Call& call) -> Value { return inBits(call).source; }},
    {"DstLayout BitLayoutDst", "atom", [](Call& call) -> Value { return inBits(call).destination; }},
    {"RefLayout BitLayoutRef", "atom", [](Call& call) -> Value { return inBits(call).reference; }},
    {"NumValSrc AtomNumVal", "atom", [](Call& call) -> Value { return size(copyAtomIn(call).layouts.source[1]); }},
    {"NumValDst", "atom", [](Call& call) -> Value { return size(copyAtomIn(call).layouts.destination[1]); }},
    {"TiledNumThr", "copy", [](Call& call) -> Value { return size(copyOf(call).tv[0]); }},
    {"TiledNumVal", "copy", [](Call& call) -> Value { return size(copyOf(call).tv[1]); }},
    {"make_tiled_copy", "atom, threads, [values]", ofBlocks},
    {"TiledCopy make_tiled_copy_impl", "atom, tv, tiler",
     [](Call& call) -> Value { return makeTiledCopy(call.as<CopyAtom>(0), call.layout(1), call.tiler(2)); }},
    {"make_tiled_copy_A", "atom, mma", forOperand<Operand::A>},
    {"make_tiled_copy_B", "atom, mma", forOperand<Operand::B>},
    {"make_tiled_copy_C", "atom, mma", forOperand<Operand::C>},
    {"make_tiled_copy_C_atom", "atom, mma",
     [](Call& call) -> Value { return smallestTiledCopy(call.as<CopyAtom>(0), call.read(1, asTiledMma)); }},
    {"make_tiled_copy_S", "atom, copy", forSide<Side::Source>},
    {"make_tiled_copy_D", "atom, copy", forSide<Side::Destination>},
    {"Tiler_MN", "copy", [](Call& call) { return valueOfTiler(copyOf(call).tiler); }},
    {"TiledLayout_TV", "copy", [](Call& call) -> Value { return copyOf(call).tv; }},
    {"get_layoutS_TV", "copy", [](Call& call) -> Value { return threadValueLayout(copyOf(call), Side::Source); }},
    {"get_layoutD_TV", "copy", [](Call& call) -> Value { return threadValueLayout(copyOf(call), Side::Destination); }},
    {"tidfrg_S", "copy, layout", copyThreadFragments<Side::Source>},
    {"tidfrg_D", "copy, layout", copyThreadFragments<Side::Destination>},
    {"get_slice get_thread_slice", "tiled, thread", threadSlice},
    {"partition_S", "slice, tensor", partitionedForCopy<Side::Source>},
    {"partition_D", "slice, tensor", partitionedForCopy<Side::Destination>},
    {"retile retile_S retile_D", "copy, fragment", retiled},
});

} // namespace

std::span<const Function> copyFunctions() {
    return copyTable;
}

} // namespace warplens
