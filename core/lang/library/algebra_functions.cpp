// The layout algebra. Each takes a swizzled layout or a tensor where CuTe does, and warns where CuTe breaks its law.

#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/algebra/laws.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/layout_functions.hpp"

#include <algorithm>
#include <array>

namespace warplens {
namespace {

void warnOfBreach(Call& call, const std::optional<std::string>& breach) {
    if (breach) {
        call.warn(
            Diagnostic{"this is CuTe's answer, but it breaks the law of " + std::string(call.name) + ": " + *breach});
    }
}

Value derived(const Call& call, Layout result, Derivation::Kind kind, Tiler second,
              Grouping grouping = Grouping::Logical) {
    Derivation derivation{kind, std::string(call.name), call.tensor(0), std::move(second), grouping};
    Reasons reasons = reasonsFor(derivation);
    return withLayout(call[0], std::move(result)).from({std::move(derivation), std::move(reasons)});
}

ComposedLayout swizzled(const Swizzle& swizzle, const Layout& layout) {
    return {layout, swizzle.bits() == 0 ? std::nullopt : std::optional(Swizzling{swizzle})};
}

/// CuTe keeps the outer swizzle apart from the one that is carried through the outer layout.
Value twiceSwizzled(Call& call, const Swizzling& outer) {
    if (outer.offset.value != 0 || outer.offset.dynamicMask != 0 || outer.elementBits != 0 || outer.lacksWidth) {
        throw InputError(call.spans[0], "of two swizzled layouts, the first can have no offset and no pointer");
    }
    const auto inner = call.forward("composition", {call.inner(0), call[1]}).as<ComposedLayout>();
    return Symbol{toString(outer.swizzle) + " o _0 o " + toString(inner), "a layout with two swizzles",
                  std::make_shared<const TwiceSwizzled>(TwiceSwizzled{outer.swizzle, inner})};
}

Value compose(Call& call) {
    if (const auto* swizzle = call[0].get<Swizzle>()) {
        return call.has(2) ? call.forward("make_composed_layout", call.arguments) : swizzled(*swizzle, call.layout(1));
    }
    if (const auto* swizzle = call[1].get<Swizzle>()) {
        return swizzled(carriedThrough(call.layout(0), *swizzle), call.layout(0));
    }
    if (const auto* inner = call[1].get<ComposedLayout>(); inner != nullptr && inner->swizzling) {
        if (const auto* outer = call[0].get<ComposedLayout>(); outer != nullptr && outer->swizzling) {
            return twiceSwizzled(call, *outer->swizzling);
        }
        return swizzled(carriedThrough(call.layout(0), inner->swizzling->swizzle),
                        composition(call.layout(0), inner->layout));
    }
    const Tiler tiler = asTiler(call.restFrom(1));
    Layout result = composition(call.inner(0), tiler);
    warnOfBreach(call, compositionCounterexample(call.inner(0), tiler));
    return derived(call, std::move(result), Derivation::Kind::Composition, tiler);
}

template <Grouping grouping>
Value divided(Call& call) {
    const Tiler tiler = asTiler(call.restFrom(1));
    Layout result = divide(call.inner(0), tiler, grouping);
    warnOfBreach(call, divideCounterexample(call.inner(0), tiler));
    return derived(call, std::move(result), Derivation::Kind::Divide, tiler, grouping);
}

Value multipliedBy(Call& call, const Tiler& tiler, Grouping grouping) {
    Layout result = product(call.inner(0), tiler, grouping);
    warnOfBreach(call, productCounterexample(call.inner(0), tiler));
    return derived(call, std::move(result), Derivation::Kind::Product, tiler, grouping);
}

template <Grouping grouping>
Value multiplied(Call& call) {
    return multipliedBy(call, call.tiler(1), grouping);
}

Value tileToShape(Call& call) {
    const IntTuple blocks = blocksInShape(call.inner(0), call.tuple(1));
    const Layout pattern =
        call.has(2) ? call.read(2, [&](const Value& order) { return orderedLayout(blocks, order); }) : Layout(blocks);
    // Its inputs are not drawn: the result is a shared-memory layout, which is looked at for its own sake.
    const Value result = multipliedBy(call, tilerOf(pattern), Grouping::Blocked);
    return result.from({.reasons = reasonsForTiledShape(call.inner(0), result.as<ComposedLayout>().layout.shape())});
}

Value inverted(Call& call, Layout (*invert)(const Layout&)) {
    const auto& composed = call.as<ComposedLayout>(0);
    const Layout inverse = invert(composed.layout);
    return composed.swizzling ? Value(swizzled(carriedThrough(inverse, composed.swizzling->swizzle), inverse))
                              : Value(inverse);
}

/// Returns false for two tensors that a copy would convert between, or that have no memory.
bool mayShareVectors(const Call& call) {
    const auto* const one = call[0].get<Tensor>();
    const auto* const other = call[1].get<Tensor>();
    if (one == nullptr || other == nullptr) {
        return true;
    }
    const Iterator& a = one->iterator;
    const Iterator& b = other->iterator;
    const bool areNamed = !a.elementName.empty() && !b.elementName.empty();
    return std::max(a.kind, b.kind) < Iterator::Kind::Coordinate &&
           (areNamed ? a.elementName == b.elementName
                     : a.elementBits == b.elementBits || std::min(a.elementBits, b.elementBits) == 0);
}

/// A swizzle leaves runs of 2^base elements whole, and no longer ones.
Layout commonLayout(const Call& call) {
    Layout common = mayShareVectors(call) ? maxCommonLayout(call.inner(0), call.inner(1)) : unitLayout();
    for (const Value& argument : call.arguments) {
        if (const std::optional<Swizzling>& swizzling = asComposed(argument).swizzling) {
            const Integer run = Integer::fixed(std::int64_t{1} << swizzling->swizzle.base());
            common = run.value() < size(common).value() ? composition(common, tilerOf(run)) : common;
        }
    }
    return common;
}

/// One swizzle on both sides moves the same elements to the same places.
Value commonVector(Call& call) {
    const std::optional<Swizzling>& one = call.read(0, asComposed).swizzling;
    const std::optional<Swizzling>& other = call.read(1, asComposed).swizzling;
    if (!mayShareVectors(call)) {
        return Integer::fixed(0);
    }
    const bool areAlike = one && other && toString(one->swizzle) == toString(other->swizzle);
    return size(areAlike ? maxCommonLayout(call.inner(0), call.inner(1)) : commonLayout(call));
}

constexpr auto algebraTable = std::to_array<Function>({
    {"coalesce", "layout, [profile]",
     [](Call& call) {
         if (const auto* shape = call[0].get<IntTuple>()) {
             return Value(coalesce(*shape));
         }
         return withLayout(call[0],
                           call.has(1) ? coalesce(call.inner(0), profileOf(call.tiler(1))) : coalesce(call.inner(0)));
     }},
    {"filter", "layout, [profile]",
     [](Call& call) {
         requireNoSwizzle(call);
         return withLayout(call[0],
                           coalesce(filterZeros(call.inner(0)), call.has(1) ? profileOf(call.tiler(1)) : Integer()));
     }},
    {"filter_zeros", "layout", [](Call& call) { return withLayout(call[0], filterZeros(call.inner(0))); }},
    {"composition compose", "a, b, more...", compose},
    {"with_shape", "layout, shape, more...",
     [](Call& call) {
         return withLayout(call[0], composition(call.inner(0), Layout(call.restFrom(1).as<IntTuple>())));
     }},
    {"complement", "layout, [size]",
     [](Call& call) -> Value {
         return call.has(1) ? complement(call.inner(0), call.read(1, asShape)) : complement(call.inner(0));
     }},
    {"right_inverse", "layout", [](Call& call) { return inverted(call, rightInverse); }},
    {"left_inverse", "layout",
     [](Call& call) {
         warnOfBreach(call, leftInverseCounterexample(call.inner(0)));
         return inverted(call, leftInverse);
     }},
    {"max_common_layout", "a, b", [](Call& call) -> Value { return commonLayout(call); }},
    {"max_common_vector", "a, b", commonVector},
    {"logical_divide", "layout, tiler", divided<Grouping::Logical>},
    {"zipped_divide", "layout, tiler", divided<Grouping::Zipped>},
    {"tiled_divide", "layout, tiler", divided<Grouping::Tiled>},
    {"tile", "layout, tiler, more...", divided<Grouping::Tiled>},
    {"flat_divide", "layout, tiler", divided<Grouping::Flat>},
    {"logical_product", "block, tiler", multiplied<Grouping::Logical>},
    {"zipped_product", "block, tiler", multiplied<Grouping::Zipped>},
    {"tiled_product", "block, tiler", multiplied<Grouping::Tiled>},
    {"flat_product", "block, tiler", multiplied<Grouping::Flat>},
    {"blocked_product", "block, layout", multiplied<Grouping::Blocked>},
    {"raked_product", "block, layout", multiplied<Grouping::Raked>},
    {"tile_to_shape", "block, shape, [order]", tileToShape},
});

} // namespace

std::span<const Function> algebraFunctions() {
    return algebraTable;
}

} // namespace warplens
