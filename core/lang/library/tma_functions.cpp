// TMA in C++ and in the DSL: operations, atoms, tiled copies, partitions and tensor maps.

#include "core/base/words.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/atoms/tma.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <array>

namespace warplens {
namespace {

const TmaOperation& tmaOperationIn(const Call& call) {
    const auto* const tag = call[0].get<Symbol>();
    const TmaOperation* const operation = tag != nullptr ? findTmaOperation(tag->name) : nullptr;
    if (operation == nullptr) {
        throw InputError(call.spans[0], "expected a TMA operation such as SM90_TMA_LOAD, found " + kindOf(call[0]));
    }
    return *operation;
}

const CopyAtom& tmaAtomIn(const Call& call) {
    const auto* const atom = call[0].get<CopyAtom>();
    return atom != nullptr ? *atom : call.read(0, asTiledCopy).atom;
}

/// Returns the coordinates in the tensor of one tile.
Layout coordinatesOfTile(const Call& call, const Tiler& tiler) {
    return composition(identityLayout(call.inner(1).shape()), tiler);
}

/// Reads the operation, the tensor and the shared-memory layout, with which every maker of a TMA atom starts.
TmaRequest tmaRequestIn(const Call& call, Layout tile) {
    const auto& global = call.as<Tensor>(1);
    const ElementType type = at(call.spans[1], [&] { return elementTypeOf(global.iterator); });
    const auto* const internal = call.templateArguments.empty() ? nullptr : call.templateArgument(0).get<ElementType>();
    return {tmaOperationIn(call),       global,         type, internal != nullptr ? *internal : type,
            call.as<ComposedLayout>(2), std::move(tile)};
}

/// The makers for one operand of a GEMM have its letter in their names.
Operand operandInName(const Call& call) {
    if (holds(call.name, "_A") || holds(call.name, "_B")) {
        return holds(call.name, "_A") ? Operand::A : Operand::B;
    }
    return Operand::C;
}

/// Returns the mode of (M,N,K) that the operand lacks. The CTAs along it share the operand's tile.
std::size_t modeLackedBy(Operand operand) {
    if (operand == Operand::C) {
        return 2;
    }
    return operand == Operand::A ? 1 : 0;
}

Layout tileOfOperand(const Call& call) {
    const std::size_t lacked = modeLackedBy(operandInName(call));
    return coordinatesOfTile(call, spliced(call.tiler(3), lacked, lacked + 1, {}));
}

/// Returns the part of the operand's tile that one CTA of a tcgen05 MMA holds, as (MMA, repeats…).
Layout tileOfCta(const Call& call) {
    const Layout tile = tileOfOperand(call);
    const Layout values = threadsAndFragments(call.read(4, asTiledMma), operandInName(call), tile)[1];
    return slice(Tiler::of(underscore(), underscores(tile.rank())), values);
}

Value plainTmaAtom(Call& call) {
    return tmaAtom(tmaRequestIn(call, coordinatesOfTile(call, call.tiler(3))),
                   call.isGiven(4) ? size(call.read(4, asShape)) : Integer::fixed(1));
}

Value plainTmaCopy(Call& call) {
    const Tiler tiler = call.has(4) ? call.tiler(3) : tilerOf(sizeOfEach(call.inner(2).shape()));
    return tmaCopy(tmaRequestIn(call, coordinatesOfTile(call, tiler)),
                   call.has(3) ? Layout(call.tuple(call.arguments.size() - 1)) : unitLayout());
}

Value hopperTmaCopy(Call& call) {
    return tmaCopy(tmaRequestIn(call, tileOfOperand(call)),
                   call.has(4) ? Layout(size(call.read(4, asShape)[modeLackedBy(operandInName(call))])) : unitLayout());
}

Value blackwellTmaCopy(Call& call) {
    const Operand operand = operandInName(call);
    const IntTuple vmnk = call.read(4, asTiledMma).threads.shape();
    IntTuple::Modes strides;
    for (std::size_t mode = 0; mode < vmnk.rank(); ++mode) {
        const bool shares = tmaOperationIn(call).isMulticast && mode == 1 + modeLackedBy(operand);
        strides.push_back(compactStrides(vmnk[mode], Integer::fixed(shares ? 1 : 0)));
    }
    return tmaCopy(tmaRequestIn(call, tileOfCta(call)),
                   operand == Operand::C ? unitLayout() : coalesce(Layout(vmnk, IntTuple(strides))));
}

Value blackwellTmaAtom(Call& call) {
    Integer multicast = Integer::fixed(1);
    if (tmaOperationIn(call).isMulticast) {
        if (!call.isGiven(5)) {
            throw InputError("a multicast needs the shape of the cluster");
        }
        multicast = size(call.read(5, asShape)[1 + modeLackedBy(operandInName(call))]);
    }
    return tmaAtom(tmaRequestIn(call, tileOfCta(call)), multicast);
}

/// C++ gives the part in global memory first, and the DSL the one in shared memory.
template <bool sharedComesFirst>
Value tmaParts(Call& call) {
    const bool hasCtas = call.has(3);
    const Integer share = hasCtas ? size(valueAt(call.layout(2), call.tiler(1))) : Integer();
    const Integer shares = hasCtas ? cosize(call.layout(2)) : Integer::fixed(1);
    const std::size_t shared = hasCtas ? 3 : 1;
    const auto part = [&](std::size_t index) {
        const CopyAtom& atom = tmaAtomIn(call);
        return tmaPartition(atom, call.inner(shared), withElementBits(call.tensor(index), atom.valueBits), share,
                            shares);
    };
    call.furtherResults = {part(sharedComesFirst ? shared + 1 : shared)};
    return part(sharedComesFirst ? shared : shared + 1);
}

Value maskOfMulticast(Call& call) {
    std::vector<Value> modes = call.templateArguments;
    if (call.has(2)) {
        modes.push_back(call[2]);
    }
    Tiler coord = call.tiler(1);
    for (const Value& mode : modes) {
        const auto index = static_cast<std::size_t>(std::clamp<std::int64_t>(asInteger(mode).value(), 0, maxLeaves));
        coord = spliced(coord, index, index + 1, {underscore()});
    }
    return multicastMask(call.layout(0), coord);
}

Value tmaLoadNamed(bool hasTwoCtas, bool isMulticast) {
    return Symbol{fmt::format("{}_LOAD{}", hasTwoCtas ? "SM100_TMA_2SM" : "SM90_TMA", isMulticast ? "_MULTICAST" : "")};
}

/// Chooses the load for an operand of a tcgen05 MMA. A cluster of run-time size may always need a multicast.
Value loadForCluster(Call& call) {
    const IntTuple cluster = call.read(0, asShape);
    const Integer ctas = size(call.read(1, asShape));
    const Integer sharers = operandInName(call) == Operand::A ? size(cluster[1]) : size(cluster[0]) / ctas;
    return tmaLoadNamed(ctas.value() == 2, !size(cluster).isStatic() || !sharers.isStatic(1));
}

/// The DSL takes a layout with or without its stages, has the internal type as a keyword, and gives the coordinate
/// tensor along with the atom.
Value withTmaTensor(Call& call, Value (*makeAtom)(Call&), std::size_t tileRank, std::size_t internalTypeAt) {
    const ComposedLayout given = call.read(2, asComposed);
    if (const Layout& shared = call.inner(2); shared.rank() == tileRank + 1) {
        call.arguments[2] =
            withLayout(call[2], shared.rearranged([&](const IntTuple& tuple) { return take(tuple, 0, tileRank); }));
    }
    if (call.isGiven(internalTypeAt)) {
        const auto type = call.as<ElementType>(internalTypeAt);
        if (call.as<Tensor>(1).iterator.elementBits < 8 && type.bits == 8) {
            throw InputError("warplens does not model TMA loads that unpack elements into bytes");
        }
        call.templateArguments = {type};
    }
    CopyAtom atom = makeAtom(call).as<CopyAtom>();
    TmaPlan plan = *atom.tma;
    plan.givenLayout = given;
    atom.tma = std::make_shared<const TmaPlan>(std::move(plan));
    const Tensor coordinates = tmaTensor(atom, call.inner(1).shape());
    // What is known while the DSL traces a program is static.
    const IntTuple strides = coordinates.layout.layout.stride().map([](const Integer& step) {
        return step.isKnown() ? Integer(step.number(), Integer::Kind::Static, step.basis()) : step;
    });
    call.furtherResults = {coordinates.with(Layout(call.inner(1).shape(), strides))};
    return atom;
}

std::vector<std::int64_t> numbersIn(const Call& call, std::size_t index, std::vector<std::int64_t> otherwise = {}) {
    if (!call.isGiven(index)) {
        return otherwise;
    }
    std::vector<std::int64_t> numbers;
    for (const Integer& leaf : call.tuple(index).leaves()) {
        numbers.push_back(at(call.spans[index], [&] { return leaf.value(); }));
    }
    return numbers;
}

Value tensorMapFrom(Call& call) {
    const auto numberOr0 = [&](std::size_t index) { return call.isGiven(index) ? call.integer(index).value() : 0; };
    TensorMap map{.type = call.as<ElementType>(0), .dims = numbersIn(call, 1)};
    map.strideBytes = numbersIn(call, 2);
    map.box = numbersIn(call, 3);
    map.elementStrides = numbersIn(call, 4, std::vector<std::int64_t>(map.dims.size(), 1));
    map.swizzleBytes = numberOr0(5);
    map.coords = numbersIn(call, 6, std::vector<std::int64_t>(map.dims.size(), 0));
    map.sharedOffset = numberOr0(7);
    map.fillsWithNan = numberOr0(8) != 0;
    requireLoadable(map);
    return map;
}

constexpr auto tmaTable = std::to_array<Function>({
    {"make_tma_atom", "operation, tensor, smem_layout, tiler, [cluster_size]", plainTmaAtom},
    {"make_tma_copy", "operation, tensor, smem_layout, [tiler], [cluster_size]", plainTmaCopy},
    {"make_tma_copy_A_sm90 make_tma_copy_B_sm90", "operation, tensor, smem_layout, tiler_mnk, cluster_shape",
     hopperTmaCopy},
    {"make_tma_copy_C_sm90", "operation, tensor, smem_layout, tiler_mnk", hopperTmaCopy},
    {"make_tma_copy_A_sm100 make_tma_copy_B_sm100 make_tma_copy_C_sm100",
     "operation, tensor, smem_layout, tiler_mnk, mma", blackwellTmaCopy},
    {"make_tma_atom_A_sm100 make_tma_atom_B_sm100", "operation, tensor, smem_layout, tiler_mnk, mma, cluster_vmnk",
     blackwellTmaAtom},
    {"get_tma_tensor", "tma, shape", [](Call& call) -> Value { return tmaTensor(tmaAtomIn(call), call.tuple(1)); }},
    {"tma_partition", "atom, cta_coord, cta_layout, smem_tensor, gmem_tensor", tmaParts<false>},
    {"tma_partition", "atom, smem_tensor, gmem_tensor", tmaParts<false>},
    {"create_tma_multicast_mask", "cta_layout_vmnk, cta_coord_vmnk, [mcast_mode]", maskOfMulticast},
    {"sm90_cluster_shape_to_tma_atom", "ctas",
     [](Call& call) { return tmaLoadNamed(false, size(call.tuple(0)).value() != 1); }},
    {"sm100_cluster_shape_to_tma_atom_A sm100_cluster_shape_to_tma_atom_B", "cluster_shape_mnk, atom_thr_id",
     loadForCluster},
    {"TensorMap", "dtype, dims, [strides], box, [element_strides], [swizzle], [coords], [smem_offset], [nan_fill]",
     tensorMapFrom},
});

constexpr auto dslTmaTable = std::to_array<Function>({
    {"CopyBulkTensorTileG2SOp CopyBulkTensorTileG2SMulticastOp", "[cta_group]",
     [](Call& call) {
         return tmaLoadNamed(call.isGiven(0) && call.as<Symbol>(0).name == "CtaGroup::TWO",
                             holds(call.name, "Multicast"));
     }},
    {"CopyBulkTensorTileS2GOp", "", [](Call&) -> Value { return Symbol{"SM90_TMA_STORE"}; }},
    {"CopyReduceBulkTensorTileS2GOp", "", [](Call&) -> Value { return Symbol{"SM90_TMA_REDUCE_ADD"}; }},
    {"cluster_shape_to_tma_atom_A cluster_shape_to_tma_atom_B", "cluster_shape_mnk, atom_thr_id", loadForCluster},
    {"cluster_shape_to_tma_atom_SFB", "cluster_shape_mnk, atom_thr_id",
     [](Call& call) {
         // Both CTAs of a pair need all the scale factors of B, so they share them too.
         return tmaLoadNamed(size(call.read(1, asShape)).value() == 2, size(call.read(0, asShape)[0]).value() > 1);
     }},
    {"make_tiled_tma_atom", "op, gmem_tensor, smem_layout|smem_layout_, cta_tiler, [num_multicast], [internal_type]",
     [](Call& call) { return withTmaTensor(call, plainTmaAtom, call.read(3, asShape).rank(), 5); }},
    {"make_tiled_tma_atom_A make_tiled_tma_atom_B",
     "op, gmem_tensor, smem_layout, mma_tiler_mnk, tiled_mma, [cluster_shape_vmnk], [internal_type]",
     [](Call& call) { return withTmaTensor(call, blackwellTmaAtom, 3, 6); }},
    {"tma_partition", "atom, cta_coord, cta_layout, smem_tensor, gmem_tensor", tmaParts<true>},
});

} // namespace

std::span<const Function> tmaFunctions() {
    return tmaTable;
}

std::span<const Function> dslTmaFunctions() {
    return dslTmaTable;
}

} // namespace warplens
