// The Python DSL's helpers that lay out shared memory for Hopper and Blackwell.

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/dsl_arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

Value layoutAtom(Call& call, std::string_view kind, const ElementType& type) {
    return atomNamed(fmt::format("Layout_{}_Atom", kind), {type}, call);
}

/// Repeats the atom with the widest swizzle for `tile` over that tile, along its major mode first, and then over the
/// stages.
Value staged(Call& call, bool isMn, const IntTuple& tile, const ElementType& type, const Value& stages) {
    const Value atom = layoutAtom(call, widestSwizzleFor(isMn, size(tile[isMn ? 0 : 1]).value(), type), type);
    return call.forward("tile_to_shape", {atom, tupleOf({tile[0], tile[1], stages}),
                                          isMn ? staticNumbers({1, 0, 2}) : staticNumbers({0, 1, 2})});
}

/// Unlike C++, the DSL coalesces each mode of the result.
Value tiledToMma(Call& call, std::vector<Value> arguments) {
    const Value shape = arguments.at(1);
    return call.forward("coalesce", {call.forward("tile_to_mma_shape", std::move(arguments)), shape});
}

Value blackwellLayout(Call& call, Operand operand, const IntTuple& tile) {
    const TiledMma& mma = call.read(0, asTiledMma);
    if (!mma.atom.instruction) {
        throw InputError("a printed block does not say which mode of its operands is major");
    }
    const bool isMn = call.isGiven(4) ? call.integer(4).value() == 0 : mma.atom.instruction->isMnMajor[operand];
    const IntTuple part = partitionShape(mma, operand, tile);
    const Value atom =
        call.forward("sm100_smem_selector", {},
                     {majorTag(isMn), call[2], size(part[0][0]) * size(part[1]), size(part[0][1]) * size(part[2])});
    return tiledToMma(call, {atom, call.forward("append", {part, call[3]}),
                             isMn ? staticNumbers({2, 1, 3}) : staticNumbers({1, 2, 3})});
}

Value operandLayout(Call& call) {
    const Operand operand = call.name.ends_with('a') ? Operand::A : Operand::B;
    const IntTuple tile = call.read(1, [&](const Value& tiler) {
        return IntTuple::of(asShape(tiler)[operand == Operand::A ? 0 : 1], asShape(tiler)[2]);
    });
    return call[0].get<Symbol>() != nullptr
               ? staged(call, isColumnMajorAt(call, 0), tile, call.as<ElementType>(2), call[3])
               : blackwellLayout(call, operand, tile);
}

/// Returns the extent of one side of an epilogue's tile that is contiguous in it. Blackwell's sides may be layouts.
std::int64_t contiguousExtent(const Tiler& side) {
    const auto* const layout = side.isLeaf() ? std::get_if<Layout>(&side.leaf()) : nullptr;
    return (layout != nullptr ? size(rightInverse(*layout)) : size(shapeOf(side))).value();
}

/// Hopper's and Blackwell's helpers have this one name, and differ for MN-major elements of 32 bits.
Value epilogueLayout(Call& call) {
    const bool isMn = isColumnMajorAt(call, 1);
    const IntTuple tile = sizeOfEach(call.read(2, asShape));
    const auto type = call.as<ElementType>(0);
    std::string kind = widestSwizzleFor(isMn, contiguousExtent(call.tiler(2)[isMn ? 0 : 1]), type);
    const bool isOfHopper =
        holds(call.path, "hopper") || holds(call.path, "sm90") || call.isGiven(4) || call.isGiven(5);
    if (kind == "MN_SW128" && type.bits == 32 && !isOfHopper) {
        if (!holds(call.path, "blackwell") && !holds(call.path, "sm100") && !call.path.starts_with(".cutlass.utils.") &&
            !call.path.starts_with("cutlass.utils.")) {
            throw InputError(
                "Hopper's and Blackwell's make_smem_layout_epi differ here, and it is not clear which one this is",
                "add the import of its module");
        }
        kind = "MN_SW128_32B";
    }
    const Value usualOrder = isMn ? staticNumbers({1, 0, 2}) : staticNumbers({0, 1, 2});
    return call.forward("tile_to_shape",
                        {layoutAtom(call, kind, type), call.isGiven(4) ? call[4] : tupleOf({tile[0], tile[1], call[3]}),
                         call.isGiven(5) ? call[5] : usualOrder});
}

/// Blackwell has a swizzle of its own for the widest MN-major tiles of 32-bit elements.
std::string blackwellSwizzleFor(const Call& call, std::size_t tileAt, std::size_t typeAt) {
    const bool isMn = enumeratorAt(call, 0, "Major") == "MN";
    const auto type = call.as<ElementType>(typeAt);
    const std::string kind = widestSwizzleFor(isMn, extentAt(call, tileAt, isMn ? 0 : 1), type);
    return kind == "MN_SW128" && type.bits == 32 ? "MN_SW128_32B" : kind;
}

Value blackwellTileLayout(Call& call) {
    const std::string kind = blackwellSwizzleFor(call, 1, 2);
    const Value tiled = call.forward(
        "tile_to_shape", {layoutAtom(call, kind, call.as<ElementType>(2)), call.forward("append", {call[1], call[3]}),
                          kind.starts_with("MN") ? staticNumbers({1, 0, 2}) : staticNumbers({0, 1, 2})});
    return call.forward("coalesce", {tiled, staticNumbers({1, 1, 1})});
}

Value epilogueTile(Call& call) {
    const bool isCooperative = call.isGiven(2) && call.integer(2).value() != 0;
    const std::int64_t widest = !isCooperative && call.as<ElementType>(1).bits == 8 ? 64 : 32;
    return call.isGiven(3) ? call[3]
                           : staticNumbers({std::min<std::int64_t>(isCooperative ? 128 : 64, extentAt(call, 0, 0)),
                                            std::min(widest, extentAt(call, 0, 1))});
}

Value orderOfTensor(Call& call) {
    const Layout& layout = call.inner(1);
    for (const std::size_t mode : {0U, 1U}) {
        if (std::ranges::any_of(flatModes(layout[mode]),
                                [](const Mode& part) { return part.stride.isStatic(1) && !part.extent.isStatic(1); })) {
            return Symbol{mode == 1 ? "LayoutEnum::ROW_MAJOR" : "LayoutEnum::COL_MAJOR"};
        }
    }
    throw InputError("neither of the tensor's first two modes has the stride 1");
}

constexpr auto dslSharedLayoutTable = std::to_array<Function>({
    {"make_smem_layout_atom", "kind, element_type",
     [](Call& call) { return layoutAtom(call, enumeratorAt(call, 0, "SmemLayoutAtomKind"), call.as<ElementType>(1)); }},
    {"get_smem_layout_atom", "layout, element_type, major_mode_size",
     [](Call& call) -> Value {
         return Symbol{"SmemLayoutAtomKind::" +
                       widestSwizzleFor(isColumnMajorAt(call, 0), call.integer(2).value(), call.as<ElementType>(1))};
     }},
    {"get_smem_layout_atom_ab", "major_mode, element_type, smem_shape_mn_k",
     [](Call& call) -> Value { return Symbol{"SmemLayoutAtomKind::" + blackwellSwizzleFor(call, 2, 1)}; }},
    {"make_smem_layout", "leading_mode, smem_tile_shape, a_dtype, num_stages", blackwellTileLayout},
    {"make_smem_layout_a make_smem_layout_b",
     "a_layout|b_layout|tiled_mma, mma_tiler_mnk, a_dtype|b_dtype, num_stages, [is_k_major]", operandLayout},
    {"make_smem_layout_epi", "epi_dtype, epi_layout, epi_tile, epi_stage, [smem_trg_shape], [smem_order]",
     epilogueLayout},
    {"tile_to_mma_shape", "atom, mma_tile_shape, [order]", [](Call& call) { return tiledToMma(call, call.arguments); }},
    {"compute_tile_shape_or_override", "tile_shape_mnk, element_type, [is_cooperative], [epi_tile_override]",
     epilogueTile},
    {"is_fp8_dtype", "dtype",
     [](Call& call) { return staticNumber(isAmong(call.as<ElementType>(0).name, "e4m3 e5m2") ? 1 : 0); }},
    {"from_tensor", "LayoutEnum, tensor", orderOfTensor},
    {"mma_major_mode sm90_mma_major_mode", "layout", [](Call& call) { return majorTag(isColumnMajorAt(call, 0)); }},
    {"is_m_major_a is_n_major_b is_m_major_c", "layout",
     [](Call& call) { return staticNumber(isColumnMajorAt(call, 0) ? 1 : 0); }},
    {"is_k_major_a is_k_major_b is_n_major_c", "layout",
     [](Call& call) { return staticNumber(isColumnMajorAt(call, 0) ? 0 : 1); }},
});

} // namespace

std::span<const Function> dslSharedLayouts() {
    return dslSharedLayoutTable;
}

} // namespace warplens
