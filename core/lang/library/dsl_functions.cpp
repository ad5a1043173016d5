// The Python DSL's functions and attributes, where their names or arguments are not those of C++.

#include "core/cute/algebra/recast.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/atom_values.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace warplens {
namespace {

/// Calls C++'s function of the same name, which differs only in its keywords.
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
    const bool isTiled =
        // A tiled MMA or copy has only a size, and no modes.
        call[0].get<TiledMma>() != nullptr || call[0].get<TiledCopy>() != nullptr;
    if (call.isGiven(1) && !isTiled) {
        std::ranges::copy(call.tuple(1).leaves(), std::back_inserter(modes));
    }
    return call.forward(call.name, {call[0]}, std::move(modes));
}

/// Unlike C++, the DSL applies these to the layout inside a swizzle.
template <Value (*Apply)(Call&)>
Value insideSwizzle(Call& call) {
    const Value whole = call[0];
    if (whole.get<ComposedLayout>() == nullptr) {
        return Apply(call);
    }
    call.arguments[0] = asComposed(whole).layout;
    return withLayout(whole, asLayout(Apply(call)));
}

std::int64_t rankOf(Call& call) {
    return asInteger(call.forward("rank", {call[0]})).value();
}

Value groupModes(Call& call) {
    const std::int64_t begin = call.integer(1).value();
    const std::int64_t rank = rankOf(call);
    const std::int64_t end = call.isGiven(2) ? call.integer(2).value() : rank;
    const std::int64_t first = begin < 0 ? std::max<std::int64_t>(0, begin + rank) : begin;
    const std::int64_t last = end < 0 ? end + rank : std::min(end, rank);
    if (first >= last) {
        throw InputError(fmt::format("group_modes from {} to {} names no modes", begin, end),
                         "the end is not included");
    }
    return call.forward("group", {call[0]}, {Integer::fixed(first), Integer::fixed(last)});
}

Value dslMakeLayout(Call& call) {
    const auto* const layouts = call[0].get<Tiler>();
    if (layouts == nullptr || layouts->isLeaf()) {
        return same(call);
    }
    std::vector<Value> modes;
    std::ranges::transform(layouts->modes(), std::back_inserter(modes), valueOfTiler);
    return call.forward("make_layout", std::move(modes));
}

Value dslMakeSwizzle(Call& call) {
    return call.integer(0).value() == 0 ? Value(Swizzle(0, 4, 3)) : same(call);
}

Value dslExtended(Call& call, std::string_view function, const Value& mode, std::size_t rankAt) {
    return call.forward(function, {call[0], mode},
                        call.isGiven(rankAt) ? std::vector{call[rankAt]} : std::vector<Value>());
}

Value withMode(Call& call) {
    return dslExtended(call, call.name, call[1], 2);
}

Value withOnes(Call& call) {
    return dslExtended(call, call.name.substr(0, call.name.find('_')),
                       hasLayout(call[0]) ? Value(unitLayout()) : Integer::fixed(1), 1);
}

Value slicedBy(Call& call) {
    if (!hasLayout(call[0])) {
        return call.forward("slice", {call[1], call[0]});
    }
    const auto* const composed = call[0].get<ComposedLayout>();
    const Tiler coord = call.tiler(1);
    if (!hasUnderscore(coord)) {
        throw InputError("a slice needs None for the modes that it keeps");
    }
    // Unlike C++, the DSL has no flag that a slice could lose. A stage of a layout for bytes is still one for bytes.
    if (composed != nullptr && composed->swizzling &&
        (composed->swizzling->elementBits > 0 || composed->swizzling->lacksWidth)) {
        return composed->with(slice(coord, composed->layout));
    }
    return subscript(call);
}

/// Unlike C++, the DSL gives each bool in registers a byte.
Value withWholeBools(const Value& registers) {
    Tensor tensor = registers.as<Tensor>();
    tensor.iterator.elementBits = tensor.iterator.elementName == "bool" ? 8 : tensor.iterator.elementBits;
    return Value(std::move(tensor)).from(registers.origin());
}

Value registers(Call& call) {
    return withWholeBools(call.forward("make_tensor", {call[0]}, {call.as<ElementType>(1)}));
}

/// The strides keep their order. Only a bare layout is made a fragment, with its first mode compact.
Value dslRegistersLike(Call& call) {
    const auto* const tensor = call[0].get<Tensor>();
    const std::vector<Value> type = call.isGiven(1) ? std::vector{call[1]} : std::vector<Value>();
    if (tensor == nullptr && call.name == "make_fragment_like") {
        return call.forward("make_fragment_like", {call[0]}, type);
    }
    const bool holdsCoordinates = tensor != nullptr && tensor->iterator.kind == Iterator::Kind::Coordinate;
    const Layout layout = holdsCoordinates ? Layout(call.inner(0).shape()) : call.inner(0);
    const Value like = Value(Tensor{call.tensor(0).iterator, {layout}}).from({.reasons = call[0].origin().reasons});
    return withWholeBools(call.forward("make_tensor_like", {like}, type));
}

/// The pointer has the swizzle that is given, and no longer the one that it had.
Iterator recastPointer(Call& call, Iterator pointer, std::size_t swizzleAt, std::size_t typeAt) {
    if (call.isGiven(typeAt)) {
        pointer = call.forward("recast_ptr", {pointer}, {call.as<ElementType>(typeAt)}).as<Iterator>();
    }
    pointer.swizzle.reset();
    if (call.isGiven(swizzleAt) && call.as<Swizzle>(swizzleAt).bits() > 0) {
        pointer.kind = Iterator::Kind::Shared; // Only a pointer to shared memory can be swizzled.
        pointer.swizzle = call.as<Swizzle>(swizzleAt);
        pointer.elementBits = pointer.elementBits != 0 ? pointer.elementBits : call.context->elementBits;
    }
    return pointer;
}

/// The DSL leaves a layout's swizzle in the layout, where it acts on elements, even if it was meant for bytes.
Value tensorAt(Call& call, Iterator pointer, std::size_t layoutAt) {
    const auto* const composed = call[layoutAt].get<ComposedLayout>();
    if (composed == nullptr || !composed->swizzling) {
        return call.forward("make_tensor", {pointer, call[layoutAt]});
    }
    const auto& [swizzle, offset, elementBits, lacksWidth] = *composed->swizzling;
    pointer.elementBits = pointer.elementBits != 0 ? pointer.elementBits : elementBits;
    if (swizzle.bits() == 0 && offset.value == 0) {
        return Tensor{std::move(pointer), {composed->layout}};
    }
    if (elementBits > 8 || lacksWidth) {
        call.warn(
            Diagnostic{fmt::format("the DSL applies {} to element offsets here, but it is meant for byte addresses",
                                   toString(swizzle)),
                       "pass the layout's .outer, and its .inner as the pointer's swizzle"});
    }
    return Tensor{std::move(pointer), {composed->layout, Swizzling{swizzle, offset}}};
}

Value inSharedMemory(Call& call, std::size_t layoutAt, std::size_t swizzleAt, std::size_t typeAt) {
    Iterator start = call[0].get<Iterator>() != nullptr ? call.as<Iterator>(0) : Iterator();
    start.kind = Iterator::Kind::Shared;
    return tensorAt(call, recastPointer(call, std::move(start), swizzleAt, typeAt), layoutAt);
}

Value recastTensor(Call& call) {
    Tensor tensor = call.forward("recast", {call[0]}, {call[1]}).as<Tensor>();
    if (std::exchange(tensor.iterator.swizzle, std::nullopt)) {
        call.warn(Diagnostic{"recast_tensor makes a pointer without the swizzle that this tensor has",
                             "use recast_ptr with that swizzle"});
    }
    return tensor;
}

constexpr auto addressSpaces = std::to_array<std::pair<std::string_view, Iterator::Kind>>(
    {{"gmem", Iterator::Kind::Global}, {"smem", Iterator::Kind::Shared}, {"tmem", Iterator::Kind::TensorMemory}});

Value makePointer(Call& call) {
    Iterator pointer = pointerTo(call.as<ElementType>(0));
    const std::string space = call.isGiven(2) ? toString(call[2]) : "";
    for (const auto& [name, kind] : addressSpaces) {
        pointer.kind = space.ends_with(name) ? kind : pointer.kind;
    }
    if (const auto* const address = call.isGiven(1) ? call[1].get<IntTuple>() : nullptr;
        address != nullptr && !size(*address).isKnown()) {
        pointer.position = Integer::unknown();
    }
    return recastPointer(call, std::move(pointer), 4, 0);
}

const Iterator& pointerIn(const Call& call) {
    const auto* const tensor = call[0].get<Tensor>();
    return tensor != nullptr ? tensor->iterator : call.as<Iterator>(0);
}

Value addressSpaceOf(Call& call) {
    for (const auto& [name, kind] : addressSpaces) {
        if (pointerIn(call).kind == kind) {
            return Symbol{fmt::format("AddressSpace::{}", name)};
        }
    }
    throw InputError("the address space of this pointer is not known");
}

/// Where a pointer points is not part of any layout.
Value partOfAddress(Call& call) {
    static_cast<void>(call.as<Iterator>(0));
    return Integer::unknown();
}

Value fieldOfSwizzle(Call& call) {
    const Value field = call.forward(call.name == "num_shift" ? "num_shft" : call.name, {call[0]});
    return Integer::fixed(asInteger(field).value());
}

Value majorModeOf(Call& call) {
    const std::optional<MmaInstruction>& instruction = call.as<MmaAtom>(0).instruction;
    if (!instruction) {
        throw InputError("a printed block does not say which mode of its operands is major");
    }
    return majorTag(instruction->isMnMajor[call.name.starts_with('a') ? Operand::A : Operand::B]);
}

Value indexOfSlice(Call& call) {
    if (const auto* const copy = call[0].get<ThreadCopy>()) {
        return copy->thread;
    }
    if (const std::optional<Integer>& thread = call.as<ThreadMma>(0).thread) {
        return *thread;
    }
    throw InputError("a printed slice does not say which thread it was taken for");
}

Value sourceOfA(Call& call) {
    constexpr std::array sources{"RMEM", "SMEM", "TMEM"};
    const Storage storage = storageOf(call.as<MmaAtom>(0), Operand::A);
    return Symbol{fmt::format("OperandSource::{}", sources.at(static_cast<std::size_t>(storage)))};
}

Value widthOf(Call& call) {
    return Integer::fixed(asInteger(call.forward("sizeof_bits", {}, {call.as<ElementType>(0)})).value());
}

Value bytesOf(Call& call) {
    const Integer elements = call.isGiven(1) ? cosize(call.inner(1)) : Integer();
    return ceilDiv(elements * asInteger(widthOf(call)), Integer::fixed(8));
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

/// Reads an attribute that C++ has under another name.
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

/// Unlike C++, the DSL keeps the modes of a coordinate that lie past its projection.
Value projectedTile(Call& call) {
    if (!call.isGiven(3)) {
        return call.forward("local_tile", {call[0], call[1], call[2]});
    }
    const auto projected = [&](std::size_t index) {
        const Tiler whole = call.tiler(index);
        return valueOfTiler(dice(padded(call.tiler(3), whole.rank(), tilerOf(Integer::fixed(1))), whole));
    };
    return call.forward("local_tile", {call[0], projected(1), projected(2)});
}

constexpr auto dslTable = std::to_array<Function>({
    {"make_layout", "shape, [stride]", dslMakeLayout},
    {"make_swizzle", "b, m, s", dslMakeSwizzle},
    {"make_composed_layout", "inner, offset, outer", same},
    {"size cosize rank depth shape get", "a|input, [mode]", atMode},
    {"select", "input, mode", insideSwizzle<atMode>},
    {"group_modes", "input, begin, [end]", groupModes},
    {"slice_", "src, coord", slicedBy},
    {"dice", "src, dicer", [](Call& call) { return call.forward("dice", {call[1], call[0]}); }},
    {"append prepend", "input, elem, [up_to_rank]", insideSwizzle<withMode>},
    {"append_ones prepend_ones", "t, [up_to_rank]", withOnes},
    {"repeat", "x, n", [](Call& call) { return call.forward("repeat", {call[0]}, {call[1]}); }},
    {"repeat_like", "x, target", [](Call& call) { return call.forward("repeat_like", {call[1], call[0]}); }},
    {"product_each", "a", [](Call& call) { return call.tuple(0).isLeaf() ? call[0] : same(call); }},
    {"coalesce filter", "input, [target_profile]", insideSwizzle<same>},
    {"make_layout_like", "input", [](Call& call) { return call.forward(call.name, {call.inner(0)}); }},
    {"composition", "lhs, rhs", same},
    {"complement", "input, [cotarget]", same},
    {"logical_divide zipped_divide tiled_divide flat_divide", "target, tiler", same},
    {"blocked_product raked_product", "block, tiler", same},
    {"ceil_div", "input, tiler", same},
    {"tile_to_shape", "atom, trg_shape, [order]", same},
    {"local_tile", "input, tiler, coord, [proj]", projectedTile},
    {"local_partition", "target, tiler, index, [proj]", same},
    {"crd2idx", "coord, layout", same},
    {"idx2crd", "idx, shape", same},
    {"recast_layout", "new_type_bits, old_type_bits, src_layout",
     [](Call& call) -> Value {
         return recast(call.as<ComposedLayout>(2), call.integer(1).value(), call.integer(0).value());
     }},
    {"size_in_bytes", "dtype, layout", bytesOf},
    {"make_layout_tv", "thr_layout, val_layout", layoutTv},

    {"make_tensor", "iterator, layout", [](Call& call) { return tensorAt(call, call.as<Iterator>(0), 1); }},
    {"make_rmem_tensor make_fragment", "layout_or_shape, dtype", registers},
    {"make_rmem_tensor_like make_fragment_like", "src, [dtype]", dslRegistersLike},
    {"recast_tensor", "src, dtype", recastTensor},
    {"recast_ptr", "ptr, [swizzle_], [dtype]",
     [](Call& call) -> Value { return recastPointer(call, call.as<Iterator>(0), 1, 2); }},
    {"make_ptr", "dtype, [value], [mem_space], [assumed_align], [swizzle_]", makePointer},
    {"allocate_tensor", "allocator, element_type, layout, [byte_alignment], [swizzle]",
     [](Call& call) { return inSharedMemory(call, 2, 4, 1); }},
    {"get_tensor", "storage, layout, [swizzle], [dtype]", [](Call& call) { return inSharedMemory(call, 1, 2, 3); }},
    {"data_ptr", "range", as<"make_smem_ptr">},
    {"align", "pointer, min_align", [](Call& call) -> Value { return call.as<Iterator>(0); }},
    {"memspace", "pointer", addressSpaceOf},
    {"toint alignment", "pointer", partOfAddress},
    {"swizzle_type", "pointer",
     [](Call& call) -> Value { return call.as<Iterator>(0).swizzle.value_or(Swizzle(0, 4, 3)); }},
    {"num_bits num_base num_shift", "swizzle", fieldOfSwizzle},
    {"thr_idx", "slice", indexOfSlice},
    {"a_src", "op", sourceOfA},
    {"a_major_mode b_major_mode", "op", majorModeOf},
    {"a_dtype", "op", as<"ValTypeA">},
    {"b_dtype", "op", as<"ValTypeB">},
    {"acc_dtype", "op", as<"ValTypeC">},
    {"iterator", "tensor", as<"data">},
    {"width primitive_bitwidth", "dtype", widthOf},
    {"is_float is_integer", "dtype",
     [](Call& call) -> Value {
         return Integer::fixed((call.as<ElementType>(0).one == 1) == (call.name == "is_integer") ? 1 : 0);
     }},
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
    return dslTable;
}

} // namespace warplens
