// The Python DSL's functions and attributes, where their names or arguments are not those of C++.

#include "core/functions/function.hpp"
#include "core/layout/coordinates.hpp"
#include "core/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

/// C++'s function of the same name, which differs only in its keywords.
Value same(Call& call) {
    std::vector<Value> arguments = call.arguments;
    while (!arguments.empty() && !call.isGiven(arguments.size() - 1) && arguments.size() > 1) {
        arguments.pop_back();
    }
    return call.forward(call.name, std::move(arguments));
}

/// `mode=[0, 1]` is C++'s `<0, 1>`.
Value atMode(Call& call) {
    std::vector<Value> modes;
    if (call.isGiven(1)) {
        std::ranges::copy(call.tuple(1).leaves(), std::back_inserter(modes));
    }
    return call.forward(call.name, {call[0]}, std::move(modes));
}

std::int64_t rankOf(Call& call) {
    return asInteger(call.forward("rank", {call[0]})).value();
}

Value groupModes(Call& call) {
    const std::int64_t begin = call.integer(1).value();
    const std::int64_t end = call.isGiven(2) ? call.integer(2).value() : -1;
    return call.forward("group", {call[0]},
                        {Integer::fixed(begin < 0 ? std::max<std::int64_t>(0, begin + rankOf(call)) : begin),
                         Integer::fixed(end < 0 ? end + rankOf(call) + 1 : end)});
}

Value extended(Call& call, std::string_view function, const Value& mode, std::size_t rankAt) {
    return call.forward(function, {call[0], mode},
                        call.isGiven(rankAt) ? std::vector{call[rankAt]} : std::vector<Value>());
}

Value withOnes(Call& call) {
    return extended(call, call.name.substr(0, call.name.find('_')),
                    hasLayout(call[0]) ? Value(unitLayout()) : Integer::fixed(1), 1);
}

Value slicedBy(Call& call) {
    if (!hasLayout(call[0])) {
        return call.forward("slice", {call[1], call[0]});
    }
    return subscript(call);
}

Value registers(Call& call) {
    return call.forward("make_tensor", {call[0]}, {call.as<ElementType>(1)});
}

Value registersLike(Call& call) {
    return call.forward("make_fragment_like", {call[0]}, call.isGiven(1) ? std::vector{call[1]} : std::vector<Value>());
}

Iterator recastPointer(const Call& call, Iterator pointer, std::size_t swizzleAt, std::size_t typeAt) {
    if (call.isGiven(typeAt)) {
        const Iterator typed = pointerTo(call.as<ElementType>(typeAt));
        pointer.position = typed.elementBits == pointer.elementBits ? pointer.position : typed.position;
        pointer.elementBits = typed.elementBits;
        pointer.elementName = typed.elementName;
    }
    if (call.isGiven(swizzleAt)) {
        pointer.kind = Iterator::Kind::Shared; // Only there is a pointer swizzled.
        pointer.swizzle =
            call.as<Swizzle>(swizzleAt).bits() > 0 ? std::optional(call.as<Swizzle>(swizzleAt)) : std::nullopt;
    }
    return pointer;
}

Value inSharedMemory(Call& call, std::size_t layoutAt, std::size_t swizzleAt, std::size_t typeAt) {
    return call.forward("make_tensor",
                        {recastPointer(call, {Iterator::Kind::Shared}, swizzleAt, typeAt), call[layoutAt]});
}

Value makePointer(Call& call) {
    Iterator pointer = pointerTo(call.as<ElementType>(0));
    const std::string space = call.isGiven(2) ? toString(call[2]) : "";
    const Iterator::Kind other = space.ends_with("smem") ? Iterator::Kind::Shared : Iterator::Kind::Pointer;
    pointer.kind = space.ends_with("gmem") ? Iterator::Kind::Global : other;
    return pointer;
}

Value layoutTv(Call& call) {
    const Value elements = call.forward("raked_product", {call[0], call[1]});
    const Value counts = IntTuple::of(size(call.layout(0)), size(call.layout(1)));
    return tupleOf({sizeOfEach(asShape(elements)),
                    call.forward("with_shape", {call.forward("right_inverse", {elements}), counts})});
}

Value tiledMma(Call& call) {
    return call.forward("make_tiled_mma", {call[0], call.isGiven(1) ? call[1] : Value(padded(unitLayout(), 3)),
                                           call.isGiven(2) ? call[2] : underscores(3)});
}

Value offsetOf(Call& call) {
    const std::optional<Swizzling>& swizzling = call.read(0, asComposed).swizzling;
    return Integer::fixed(swizzling ? swizzling->offset.value : 0);
}

/// An attribute that C++ has under another name.
template <std::size_t Length>
struct Spelt {
    // NOLINTNEXTLINE(*-c-arrays): a literal
    constexpr Spelt(const char (&text)[Length]) { std::copy_n(text, Length, letters.begin()); }
    std::array<char, Length> letters{};
};

template <Spelt name>
Value as(Call& call) {
    return call.forward(name.letters.data(), call.arguments);
}

constexpr auto functions = std::to_array<Function>({
    {"make_layout", "shape, [stride]", same},
    {"make_swizzle", "b, m, s", same},
    {"make_composed_layout", "inner, offset, outer", same},
    {"size cosize rank depth shape get", "a|input, [mode]", atMode},
    {"select", "input, mode", atMode},
    {"group_modes", "input, begin, [end]", groupModes},
    {"slice_", "src, coord", slicedBy},
    {"dice", "src, dicer", [](Call& call) { return call.forward("dice", {call[1], call[0]}); }},
    {"append prepend", "input, elem, [up_to_rank]", [](Call& call) { return extended(call, call.name, call[1], 2); }},
    {"append_ones prepend_ones", "t, [up_to_rank]", withOnes},
    {"repeat", "x, n", [](Call& call) { return call.forward("repeat", {call[0]}, {call[1]}); }},
    {"coalesce filter", "input, [target_profile]", same},
    {"composition", "lhs, rhs", same},
    {"complement", "input, [cotarget]", same},
    {"logical_divide zipped_divide tiled_divide flat_divide", "target, tiler", same},
    {"blocked_product raked_product", "block, tiler", same},
    {"ceil_div", "input, tiler", same},
    {"tile_to_shape", "atom, trg_shape, [order]", same},
    {"local_tile", "input, tiler, coord, [proj]", same},
    {"local_partition", "target, tiler, index, [proj]", same},
    {"crd2idx", "coord, layout", same},
    {"idx2crd", "idx, shape", same},
    {"recast_layout", "new_type_bits, old_type_bits, src_layout",
     [](Call& call) -> Value {
         return recast(call.as<ComposedLayout>(2), call.integer(1).value(), call.integer(0).value());
     }},
    {"size_in_bytes", "dtype, layout",
     [](Call& call) -> Value {
         return cosize(call.inner(1)) * Integer::fixed(call.as<ElementType>(0).bits) / Integer::fixed(8);
     }},
    {"make_layout_tv", "thr_layout, val_layout", layoutTv},

    {"make_tensor", "iterator, layout", same},
    {"make_rmem_tensor make_fragment", "layout_or_shape, dtype", registers},
    {"make_rmem_tensor_like make_fragment_like", "src, [dtype]", registersLike},
    {"recast_tensor", "src, dtype", [](Call& call) { return call.forward("recast", {call[0]}, {call[1]}); }},
    {"recast_ptr", "ptr, [swizzle_], [dtype]",
     [](Call& call) -> Value { return recastPointer(call, call.as<Iterator>(0), 1, 2); }},
    {"make_ptr", "dtype, [value], [mem_space], [assumed_align]", makePointer},
    {"allocate_tensor", "allocator, element_type, layout, [byte_alignment], [swizzle]",
     [](Call& call) { return inSharedMemory(call, 2, 4, 1); }},
    {"get_tensor", "storage, layout, [swizzle], [dtype]", [](Call& call) { return inSharedMemory(call, 1, 2, 3); }},
    {"align", "pointer, min_align", [](Call& call) -> Value { return call.as<Iterator>(0); }},
    {"iterator", "tensor", as<"data">},
    {"width", "dtype", [](Call& call) -> Value { return Integer::fixed(call.as<ElementType>(0).bits); }},
    {"inner", "layout", as<"get_swizzle_portion">},
    {"outer", "layout", as<"get_nonswizzle_portion">},
    {"offset", "layout", offsetOf},

    {"make_mma_atom", "op", as<"MMA_Atom">},
    {"make_tiled_mma", "op_or_atom, [atom_layout_mnk], [permutation_mnk]", tiledMma},
    {"permutation_mnk", "mma", [](Call& call) { return valueOfTiler(call.read(0, asTiledMma).permutation); }},
    {"get_tile_size", "mma, mode_idx", [](Call& call) { return call.forward("tile_size", {call[0]}, {call[1]}); }},
    {"get_slice", "tiled, thr_idx", same},
    {"thr_id", "atom", as<"ThrID">},
    {"shape_mnk", "atom", as<"Shape_MNK">},
    {"tv_layout_A", "atom", as<"LayoutA_TV">},
    {"tv_layout_B", "atom", as<"LayoutB_TV">},
    {"tv_layout_C", "atom", as<"LayoutC_TV">},
    {"tv_layout_A_tiled", "mma", as<"get_layoutA_TV">},
    {"tv_layout_B_tiled", "mma", as<"get_layoutB_TV">},
    {"tv_layout_C_tiled", "mma", as<"get_layoutC_TV">},

    {"make_tiled_copy", "atom, layout_tv, tiler_mn", as<"TiledCopy">},
    {"make_tiled_copy_tv", "atom, thr_layout, val_layout", as<"make_tiled_copy">},
    {"make_tiled_copy_A make_tiled_copy_B make_tiled_copy_C make_tiled_copy_C_atom", "atom, tiled_mma|mma", same},
    {"make_tiled_copy_S make_tiled_copy_D", "atom, tiled_copy", same},
    {"tiler_mn", "copy", as<"Tiler_MN">},
    {"layout_tv_tiled", "copy", as<"TiledLayout_TV">},
    {"layout_src_tv", "atom", as<"ValLayoutSrc">},
    {"layout_dst_tv", "atom", as<"ValLayoutDst">},
    {"layout_src_tv_tiled", "copy", as<"get_layoutS_TV">},
    {"layout_dst_tv_tiled", "copy", as<"get_layoutD_TV">},
});

} // namespace

std::span<const Function> dslFunctions() {
    return functions;
}

} // namespace warplens
