// Making layouts and swizzles, and evaluating them.

#include "core/lang/library/layout_functions.hpp"

#include "core/cute/algebra/recast.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

Value makeLayout(Call& call) {
    if (!hasLayout(call[0])) {
        return layoutFromShape(call, 0);
    }
    std::vector<Layout> modes;
    while (call.has(modes.size())) {
        modes.push_back(call.layout(modes.size()));
    }
    return concatenate(modes);
}

Value makeSwizzle(Call& call) {
    return Swizzle(call.integer(0).value(), call.integer(1).value(),
                   call.has(2) ? call.integer(2).value() : call.integer(0).value());
}

Value makeComposed(Call& call) {
    const auto* const flag = call[1].get<Iterator>();
    const Integer offset = flag != nullptr ? Integer() : call.integer(1);
    const auto& swizzle = call.as<Swizzle>(0);
    const MixedOffset mixed{offset.value(),
                            offset.isStatic() || offset.value() == 0 ? 0 : swizzle.readMask() | swizzle.changedMask()};
    return ComposedLayout{call.layout(2), Swizzling{swizzle, mixed, flag != nullptr ? flag->elementBits : 0}};
}

Value withBits(const Value& value, std::int64_t oldBits, std::int64_t newBits) {
    if (const auto* swizzle = value.get<Swizzle>()) {
        return swizzle->widened(exactLog2(newBits) - exactLog2(oldBits));
    }
    return recast(value.as<ComposedLayout>(), oldBits, newBits);
}

int typeBits(const Call& call, std::size_t index) {
    return call.templateArgument(index).as<ElementType>().bits;
}

Value swizzleOf(Call& call) {
    const Tensor tensor = call.tensor(0);
    return tensor.layout.swizzling ? tensor.layout.swizzling->swizzle
                                   : tensor.iterator.swizzle.value_or(Swizzle(0, 4, 3));
}

/// CuTe applies a swizzle that is meant for bytes to the element offset, unless the layout is in a tensor.
void warnOfByteSwizzle(Call& call, const ComposedLayout& composed, const Tiler& coord) {
    if (!composed.swizzling || composed.swizzling->elementBits == 0) {
        return;
    }
    const ComposedLayout real{composed.layout, Swizzling{composed.swizzling->onElements(), composed.swizzling->offset}};
    if (hasUnderscore(coord)) {
        if (dice(coord, coord).rank() > 0) {
            call.warn(Diagnostic{
                "this swizzle is meant for byte addresses, and CuTe forgets that when it slices the bare layout",
                "put the layout in a tensor first"});
        }
    } else if (valueAt(real, coord) != valueAt(composed, coord)) {
        call.warn(Diagnostic{
            fmt::format("CuTe gives {}, but in memory this element is at offset {}",
                        size(valueAt(composed, coord)).value(), size(valueAt(real, coord)).value()),
            "the swizzle is meant for byte addresses, and calling the layout applies it to element offsets"});
    }
}

void warnIfOutside(Call& call, const IntTuple& shape, const Tiler& coord) {
    if (!coord.isLeaf()) {
        for (std::size_t mode = 0; mode < coord.rank(); ++mode) {
            warnIfOutside(call, shape[mode], coord[mode]);
        }
        return;
    }
    const auto* const index = std::get_if<Integer>(&coord.leaf());
    const Integer extent = size(shape);
    if (index != nullptr && index->isKnown() && extent.isKnown() &&
        (index->number() < 0 || index->number() >= extent.number())) {
        call.warn(Diagnostic{
            fmt::format("the coordinate {} lies outside its mode, of size {}", index->number(), extent.number())});
    }
}

IntTuple filledIn(const IntTuple& type, const IntTuple& given) {
    const auto nesting = [](const IntTuple& tuple) { return tuple.map([](const Integer&) { return Integer(); }); };
    const std::vector<Integer> numbers = given.leaves();
    std::size_t next = 0;
    const auto fits = [&](const Integer& slot) { return !slot.isKnown() || slot.number() == numbers[next].number(); };
    const auto refuse = [&] {
        return InputError(fmt::format("{} does not fit the type {}", toString(given), toString(type)));
    };
    if (nesting(type) != nesting(given)) {
        throw refuse();
    }
    return type.map([&](const Integer& slot) {
        if (!fits(slot)) {
            throw refuse();
        }
        const Integer& number = numbers[next++];
        return slot.isKnown() ? slot : Integer(number.number(), std::max(number.kind(), Integer::Kind::Dynamic));
    });
}

constexpr auto layoutTable = std::to_array<Function>({
    {"make_layout Layout", "shape, more...", makeLayout},
    {"make_ordered_layout", "shape, order", [](Call& call) -> Value { return orderedLayout(call.tuple(0), call[1]); }},
    {"make_identity_layout", "shape", [](Call& call) -> Value { return identityLayout(call.tuple(0)); }},
    {"make_layout_like", "layout",
     [](Call& call) -> Value {
         requireNoSwizzle(call);
         return layoutLike(call.inner(0));
     }},
    {"compact_col_major", "shape", [](Call& call) -> Value { return compactStrides(call.tuple(0)); }},
    {"compact_row_major", "shape", [](Call& call) -> Value { return compactStridesFromRight(call.tuple(0)); }},
    {"crd2idx", "coord, shape, [stride]",
     [](Call& call) -> Value {
         return hasLayout(call[1]) ? valueAt(asComposed(call[1]), call.tiler(0))
                                   : valueAt(layoutFromShape(call, 1), call.tiler(0));
     }},
    {"idx2crd", "index, shape, [stride]",
     [](Call& call) -> Value {
         return call.has(2) ? coordinateWithOffset(layoutFromShape(call, 1), call.integer(0))
                            : coordinateOf(call.tuple(0), call.tuple(1));
     }},
    {"get_hier_coord", "layout, offset",
     [](Call& call) -> Value { return coordinateWithOffset(call.layout(0), call.integer(1)); }},
    {"get_flat_coord", "layout, offset",
     [](Call& call) -> Value { return flatCoordinateWithOffset(call.layout(0), call.integer(1)); }},
    {"get_1d_coord", "layout, offset",
     [](Call& call) -> Value {
         return valueAt(Layout(call.layout(0).shape()), tilerOf(coordinateWithOffset(call.layout(0), call.integer(1))));
     }},
    {"upcast", "layout", [](Call& call) { return withBits(call[0], 1, call.templateNumber(0)); }},
    {"downcast", "layout", [](Call& call) { return withBits(call[0], call.templateNumber(0), 1); }},
    {"recast_layout", "layout", [](Call& call) { return withBits(call[0], typeBits(call, 0), typeBits(call, 1)); }},
    {"Swizzle Sw S make_swizzle", "bits, base, [shift]", makeSwizzle},
    {"ComposedLayout make_composed_layout", "swizzle, offset, layout", makeComposed},
    {"smem_ptr_flag_bits", "",
     [](Call& call) -> Value { return Iterator{Iterator::Kind::Shared, static_cast<int>(call.templateMode(0))}; }},
    {"get_swizzle_portion layout_a", "layout", swizzleOf},
    {"get_nonswizzle_portion layout_b", "layout", [](Call& call) -> Value { return call.inner(0); }},
    {"as_position_independent_swizzle_layout", "layout",
     [](Call& call) -> Value {
         const auto& composed = call.as<ComposedLayout>(0);
         return composed.swizzling ? ComposedLayout{composed.layout, Swizzling{composed.swizzling->onElements()}}
                                   : composed;
     }},
});

} // namespace

void requireNoSwizzle(const Call& call) {
    if (const auto* composed = call[0].get<ComposedLayout>(); composed != nullptr && composed->swizzling) {
        throw InputError(
            call.spans[0],
            fmt::format("CuTe's {} does not give a layout when it is applied to a swizzled one", call.name),
            "apply it to get_nonswizzle_portion of the layout, and compose the swizzle with the result");
    }
}

Layout orderedLayout(const IntTuple& shape, const Value& order) {
    const auto* const tag = order.get<Symbol>();
    if (tag == nullptr) {
        return {shape, orderedStrides(shape, order.as<IntTuple>())};
    }
    if (!tag->name.starts_with("Layout")) {
        throw InputError("expected LayoutLeft or LayoutRight, found " + tag->name);
    }
    return {shape, tag->name == "LayoutRight" ? compactStridesFromRight(shape) : compactStrides(shape)};
}

Layout layoutFromShape(const Call& call, std::size_t first) {
    const IntTuple& shape = call.tuple(first);
    at(call.spans[first], [&] { requireExtents(shape); });
    if (call.has(first + 2)) {
        throw InputError(call.spans[first + 2], "a layout takes only a shape and a stride",
                         "wrap several extents in make_shape");
    }
    if (!call.has(first + 1)) {
        return Layout(shape);
    }
    return call.read(first + 1, [&](const Value& stride) {
        return stride.get<Symbol>() != nullptr ? orderedLayout(shape, stride) : Layout(shape, stride.as<IntTuple>());
    });
}

Value construct(Call& call) {
    if (const auto* tuple = call[0].get<IntTuple>()) {
        const IntTuple given = call.restFrom(1).as<IntTuple>();
        return filledIn(*tuple, given.isLeaf() && !tuple->isLeaf() ? IntTuple::of(given) : given);
    }
    if (call[0].get<ComposedLayout>() == nullptr || call.has(3)) {
        throw InputError(kindOf(call[0]) + " cannot be made from these arguments");
    }
    const Layout& type = call.inner(0);
    return withLayout(call[0], Layout(filledIn(type.shape(), call.tuple(1)),
                                      call.has(2) ? filledIn(type.stride(), call.tuple(2)) : type.stride()));
}

Value subscript(Call& call) {
    if (const auto* swizzle = call[0].get<Swizzle>()) {
        const Integer offset = asInteger(call.restFrom(1));
        return Integer((*swizzle)(offset.value()), offset.kind());
    }
    if (const auto* symbol = call[0].get<Symbol>(); symbol != nullptr && symbol->layout != nullptr) {
        const Tiler point = asTiler(call.restFrom(1));
        if (hasUnderscore(point)) {
            throw InputError("a layout with two swizzles cannot be sliced here");
        }
        const Integer offset = asInteger(valueAt(symbol->layout->inner, point));
        return Integer(symbol->layout->outer(offset.value()), offset.kind());
    }
    if (!hasLayout(call[0])) {
        throw InputError(kindOf(call[0]) + " takes no arguments");
    }
    const Tiler coord = asTiler(call.restFrom(1));
    const ComposedLayout& composed = asComposed(call[0]);
    const IntTuple offset = valueAt(composed, coord);
    warnIfOutside(call, composed.layout.shape(), coord);
    const auto* const tensor = call[0].get<Tensor>();
    if (tensor == nullptr) {
        warnOfByteSwizzle(call, composed, coord);
        return hasUnderscore(coord) ? Value(sliceAndOffset(composed, coord).layout) : Value(offset);
    }
    if (hasUnderscore(coord)) {
        return slice(*tensor, coord);
    }
    if (tensor->iterator.kind != Iterator::Kind::Coordinate) {
        throw RunTimeValue("there is no memory behind this tensor, so its elements have no values",
                           "for an offset, call its .layout()");
    }
    return sum(tensor->iterator.position, offset);
}

std::span<const Function> layoutFunctions() {
    return layoutTable;
}

} // namespace warplens
