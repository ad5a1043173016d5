// Functions that follow the nesting of a tuple, which CuTe calls its profile, and those that read a layout's strides.

#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/layout_functions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>

namespace warplens {
namespace {

/// Returns a tuple like `guide`, with `combine(leaf, part)` for each of its leaves and the matching part of `other`.
template <class Combine>
IntTuple alongside(const IntTuple& guide, const IntTuple& other, const Combine& combine) {
    if (guide.isLeaf()) {
        return combine(guide.leaf(), other);
    }
    if (other.isLeaf() || other.rank() != guide.rank()) {
        throw InputError(fmt::format("{} and {} are not nested alike", toString(guide), toString(other)));
    }
    IntTuple::Modes modes;
    for (std::size_t mode = 0; mode < guide.rank(); ++mode) {
        modes.push_back(alongside(guide[mode], other[mode], combine));
    }
    return IntTuple(std::move(modes));
}

Integer total(const IntTuple& tuple) {
    const std::vector<Integer> numbers = tuple.leaves();
    return std::accumulate(numbers.begin(), numbers.end(), Integer::fixed(0));
}

Value innerProduct(Call& call) {
    return total(
        alongside(call.tuple(0), call.tuple(1), [](const Integer& a, const IntTuple& b) { return a * asInteger(b); }));
}

IntTuple roundedUp(const IntTuple& shape, const IntTuple& step) {
    if (shape.isLeaf() || step.isLeaf()) {
        return ceilDiv(asInteger(shape), asInteger(step)) * asInteger(step);
    }
    IntTuple::Modes modes(shape.modes().begin(), shape.modes().end());
    for (std::size_t mode = 0; mode < step.rank(); ++mode) {
        const IntTuple rounded = roundedUp(shape[mode], step[mode]);
        modes[mode] = rounded;
    }
    return IntTuple(std::move(modes));
}

Value endLeaf(Call& call) {
    Tiler part = call.tiler(0);
    while (!part.isLeaf()) {
        part = Tiler(part[call.name == "front" || part.rank() == 0 ? 0 : part.rank() - 1]);
    }
    return valueOfTiler(part);
}

Value withEndReplaced(Call& call) {
    const Tiler tuple = call.tiler(0);
    const std::size_t mode = call.name == "replace_front" || tuple.rank() == 0 ? 0 : tuple.rank() - 1;
    return tuple.isLeaf() ? call[1] : valueOfTiler(spliced(tuple, mode, mode + 1, {call.tiler(1)}));
}

Tiler wrapped(const Tiler& tree) {
    return tree.isLeaf() ? Tiler::of(tree) : tree;
}

Value unwrapped(Call& call) {
    Tiler tree = call.tiler(0);
    while (!tree.isLeaf() && tree.rank() == 1) {
        tree = Tiler(tree[0]);
    }
    return valueOfTiler(tree);
}

Value unflattened(Call& call) {
    const Tiler flat = wrapped(call.tiler(0));
    const Tiler profile = call.tiler(1);
    if (flat.rank() != profile.leaves().size()) {
        throw InputError(
            fmt::format("{} does not have one mode for each leaf of {}", toString(flat), toString(profile)));
    }
    std::size_t next = 0;
    return valueOfTiler(profile.map([&](const TilerLeaf&) { return flat[next++]; }));
}

IntTuple withCoordinateOf(const IntTuple& coord, const IntTuple& from, const IntTuple& to) {
    if (coord.isLeaf() || from.isLeaf() || to.isLeaf()) {
        return coordinateOf(valueAt(Layout(from), tilerOf(coord)), to);
    }
    if (coord.rank() != from.rank() || coord.rank() != to.rank()) {
        throw InputError("the coordinate and both shapes must have one rank");
    }
    IntTuple::Modes modes;
    for (std::size_t mode = 0; mode < coord.rank(); ++mode) {
        modes.push_back(withCoordinateOf(coord[mode], from[mode], to[mode]));
    }
    return IntTuple(std::move(modes));
}

/// Returns the largest n for which the layout's offsets come in aligned runs of n.
std::int64_t alignmentOf(const Layout& layout) {
    // Only what is static is relied on.
    const Layout flat = coalesce(layout);
    const auto staticOr = [](const IntTuple& tuple, std::int64_t other) {
        return tuple.map([&](const Integer& number) { return number.isStatic() ? number : Integer::fixed(other); });
    };
    const Layout known(staticOr(flat.shape(), 1), staticOr(flat.stride(), 0));
    const Layout runs = divide(known, tilerOf(rightInverse(known)));
    std::int64_t alignment = size(runs[0]).value();
    for (const Integer& stride : runs[1].stride().leaves()) {
        alignment = std::gcd(alignment, stride.value());
    }
    return alignment;
}

Value maxAlignment(Call& call) {
    if (const auto* swizzle = call[0].get<Swizzle>()) {
        return Integer::fixed(std::int64_t{1} << swizzle->base());
    }
    const auto& [layout, swizzling] = call.as<ComposedLayout>(0);
    if (swizzling && (swizzling->offset.value != 0 || swizzling->offset.dynamicMask != 0)) {
        throw InputError("max_alignment is not understood for a swizzled layout with an offset");
    }
    return Integer::fixed(std::gcd(alignmentOf(layout), swizzling ? std::int64_t{1} << swizzling->swizzle.base() : 0));
}

/// Spreads a count over the modes of a shape, from the left, with as much in each as divides it.
Value domainDistribute(Call& call) {
    std::vector<Mode> modes = flatModes(Layout(call.read(0, asShape)));
    std::int64_t rest = call.integer(1).value();
    for (Mode& mode : modes) {
        mode.extent = Integer::fixed(std::gcd(mode.extent.value(), rest));
        rest /= mode.extent.value();
    }
    return coalesce(layoutOfModes(modes));
}

/// Returns the layout of the indices at which the layout has the offset 0 through strides of `_0`.
Value nullspace(Call& call) {
    const std::vector<Mode> modes = flatModes(call.layout(0));
    const std::vector<Mode> indices = flatModes(Layout(call.layout(0).shape()));
    std::vector<Mode> kept;
    for (std::size_t mode = 0; mode < modes.size(); ++mode) {
        if (modes[mode].stride.isStatic(0)) {
            kept.push_back(indices[mode]);
        }
    }
    return layoutOfModes(kept);
}

IntTuple coprofileOf(const Layout& layout) {
    return coshape(layout).map([](const Integer&) { return Integer::fixed(0); });
}

bool takesTuple(const Call& call) {
    return call[0].get<IntTuple>() != nullptr;
}

constexpr auto profileTable = std::to_array<Function>({
    {"front back", "x", endLeaf},
    {"replace_front replace_back", "x, mode", withEndReplaced},
    {"wrap", "x", [](Call& call) { return valueOfTiler(wrapped(call.tiler(0))); }},
    {"unwrap", "x", unwrapped},
    {"flatten_to_tuple", "a", [](Call& call) { return valueOfTiler(wrapped(flatten(call.tiler(0)))); }},
    {"unflatten", "sequence, profile", unflattened},
    {"tuple_repeat", "x", [](Call& call) { return tupleOf(std::vector(call.templateMode(0), call[0])); }},
    {"sum", "x", [](Call& call) -> Value { return total(call.tuple(0)); }},
    {"inner_product", "a, b", innerProduct},
    {"round_up", "a, b", [](Call& call) -> Value { return roundedUp(call.tuple(0), call.tuple(1)); }},
    {"product_like", "a, target_profile",
     [](Call& call) -> Value {
         return alongside(profileOf(call.tiler(1)), call.tuple(0),
                          [](const Integer&, const IntTuple& part) { return size(part); });
     }},
    {"elem_scale", "a, b",
     [](Call& call) -> Value {
         return alongside(call.tuple(0), call.tuple(1),
                          [](const Integer& a, const IntTuple& b) { return a * size(b); });
     }},
    {"filter_zeros", "stride, [shape]",
     [](Call& call) -> Value {
         return alongside(call.tuple(0), call.tuple(call.has(1) ? 1 : 0), [](const Integer& a, const IntTuple& b) {
             return a.isStatic(0) ? b.map([](const Integer&) { return Integer::fixed(1); }) : b;
         });
     },
     takesTuple},
    {"crd2crd", "coord, from, to",
     [](Call& call) -> Value { return withCoordinateOf(call.tuple(0), call.tuple(1), call.tuple(2)); }},
    {"compact_order", "shape, order",
     [](Call& call) -> Value { return orderedLayout(call.tuple(0), call[1]).stride(); }},
    {"make_basis_like", "shape", [](Call& call) -> Value { return identityLayout(call.tuple(0)).stride(); }},
    {"basis_value", "stride", [](Call& call) -> Value { return call.integer(0).withBasis({}); }},
    {"coprofile", "layout", [](Call& call) -> Value { return coprofileOf(call.layout(0)); }},
    {"make_coord_tensor", "layout",
     [](Call& call) -> Value {
         return Tensor{{.kind = Iterator::Kind::Coordinate, .position = coprofileOf(call.layout(0))}, {call.layout(0)}};
     }},
    {"max_alignment", "layout", maxAlignment},
    {"domain_distribute", "shape, count", domainDistribute},
    {"nullspace", "layout", nullspace},
    {"slice_and_offset", "coord, src",
     [](Call& call) {
         return tupleOf({slice(call.tiler(0), call.layout(1)), valueAt(call.layout(1), call.tiler(0))});
     }},
    {"domain_offset", "coord, layout",
     [](Call& call) { return tupleOf({call[1], valueAt(call.layout(1), call.tiler(0))}); },
     [](const Call& call) { return call[1].get<ComposedLayout>() != nullptr; }},
});

/// Returns the position of the first leaf that `isWanted`, as the DSL writes it: a number, a path, or None.
template <class Test>
Value firstPosition(const IntTuple& tuple, const Test& isWanted) {
    std::size_t leaf = 0;
    IntTuple::Modes path;
    const auto search = [&](const auto& self, const IntTuple& part) -> bool {
        if (part.isLeaf()) {
            return isWanted(leaf++, part.leaf());
        }
        for (std::size_t mode = 0; mode < part.rank(); ++mode) {
            path.emplace_back(Integer::fixed(static_cast<std::int64_t>(mode)));
            if (self(self, part[mode])) {
                return true;
            }
            path.pop_back();
        }
        return false;
    };
    if (!search(search, tuple.isLeaf() ? IntTuple::of(tuple) : tuple)) {
        return underscore();
    }
    return path.size() == 1 ? path.front() : IntTuple(std::move(path));
}

Value leadingDimension(Call& call) {
    const std::vector<Mode> modes = flatModes(Layout(call.tuple(0), call.tuple(1)));
    return firstPosition(call.tuple(1), [&](std::size_t leaf, const Integer& stride) {
        return stride.isStatic(1) && !modes[leaf].extent.isStatic(1);
    });
}

/// Returns a bit for each offset that the layout has along one mode through `coord`.
Value imageMask(Call& call) {
    const Layout& layout = call.layout(0);
    const Tiler coord = wrapped(call.tiler(1));
    const auto mode = static_cast<std::size_t>(call.integer(2).value());
    const Integer extent = size(layout[mode]);
    if (cosize(layout).value() > 16 || extent.value() > static_cast<std::int64_t>(maxLeaves)) {
        throw InputError(call.spans[0], "a mask has 16 bits, so the layout's cosize must be at most 16");
    }
    const Tiler along = spliced(coord, mode, mode + 1, {underscore()});
    const Integer first = asInteger(valueAt(layout, layout.shape().isLeaf() ? along[0] : along));
    std::int64_t mask = 0;
    for (std::int64_t index = 0; index < extent.value(); ++index) {
        const std::int64_t bit = (first + asInteger(valueAt(layout[mode], tilerOf(Integer::fixed(index))))).value();
        if (bit < 0 || bit >= 16) {
            throw InputError(call.spans[1], "this coordinate lies outside the layout");
        }
        mask |= std::int64_t{1} << bit;
    }
    return Integer(mask, first.kind());
}

constexpr auto dslProfileTable = std::to_array<Function>({
    {"leading_dim", "shape, stride", leadingDimension},
    {"make_layout_image_mask", "lay, coord, mode", imageMask},
    {"find", "t, x",
     [](Call& call) {
         return firstPosition(call.tuple(0), [&](std::size_t, const Integer& leaf) { return leaf == call.integer(1); });
     }},
    {"is_major", "mode, stride",
     [](Call& call) -> Value {
         return Integer::fixed(asInteger(call.forward("is_major", {call[1]}, {call[0]})).value());
     }},
});

} // namespace

IntTuple profileOf(const Tiler& tiler) {
    return tiler.map<Integer>([](const TilerLeaf&) { return Integer(); });
}

std::span<const Function> profileFunctions() {
    return profileTable;
}

std::span<const Function> dslProfileFunctions() {
    return dslProfileTable;
}

} // namespace warplens
