// Tuples, and moving modes around. Those that only move modes take a tuple, a layout or a tensor.

#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/layout_functions.hpp"

#include <fmt/core.h>

#include <array>
#include <functional>

namespace warplens {
namespace {

/// Applies `change(tree, other)` to a tuple, or to a layout's shape and its stride. `other` is the matching part of
/// `extra`, which is then a tuple or a layout too.
Value rearranged(const Value& value, const Value& extra,
                 const std::function<Tiler(const Tiler&, const Tiler&)>& change) {
    if (!hasLayout(value)) {
        return valueOfTiler(change(asTiler(value), asTiler(extra)));
    }
    const auto changed = [&](const IntTuple& tuple, const IntTuple& other) {
        return valueOfTiler(change(tilerOf(tuple), tilerOf(other))).as<IntTuple>();
    };
    const Layout& layout = asComposed(value).layout;
    return withLayout(value, Layout(changed(layout.shape(), asLayout(extra).shape()),
                                    changed(layout.stride(), asLayout(extra).stride())));
}

Value rearranged(const Call& call, const std::function<Tiler(const Tiler&)>& change) {
    return rearranged(call[0], unitLayout(), [&](const Tiler& tree, const Tiler&) { return change(tree); });
}

/// Returns the mode of the first argument that the template arguments lead to.
Value modeOf(const Call& call) {
    return rearranged(call, [&](const Tiler& tree) {
        const Tiler* mode = &tree;
        for (std::size_t level = 0; level < call.templateArguments.size(); ++level) {
            mode = &(*mode)[call.templateMode(level)];
        }
        return *mode;
    });
}

/// Returns a layout's shape, or a tuple itself.
Tiler treeOf(const Value& value) {
    return hasLayout(value) ? tilerOf(asShape(value)) : asTiler(value);
}

/// Returns the modes `<begin, end>`, where an end of -1 is the last.
Value withRange(const Call& call, bool isGrouped) {
    return rearranged(call, [&](const Tiler& tree) {
        const std::size_t begin = call.templateMode(0);
        const std::size_t end = call.templateMode(1, tree.rank());
        if (begin > end || (begin == end && hasLayout(call[0]))) {
            throw InputError(fmt::format("{}<{},{}> names no modes", call.name, begin, end), "the end is not included");
        }
        return isGrouped ? spliced(tree, begin, end, {take(tree, begin, end)}) : take(tree, begin, end);
    });
}

Value extended(const Call& call, bool atEnd) {
    requireNoSwizzle(call);
    return rearranged(
        call[0], call.has(1) ? call[1] : Value(unitLayout()), [&](const Tiler& tree, const Tiler& filler) {
            const std::size_t rank = call.templateArguments.empty() ? tree.rank() + 1 : call.templateMode(0);
            if (rank < tree.rank()) {
                throw InputError(
                    fmt::format("{}<{}> was given something that has {} modes already", call.name, rank, tree.rank()));
            }
            return atEnd || rank == tree.rank() ? padded(tree, rank, filler)
                                                : spliced(tree, 0, 0, std::vector(rank - tree.rank(), filler));
        });
}

Value sizeOf(Call& call) {
    if (call[0].get<TiledMma>() != nullptr || call[0].get<ThreadMma>() != nullptr) {
        call.arguments[0] = asTiledMma(call[0]).threads;
    } else if (call[0].get<TiledCopy>() != nullptr || call[0].get<ThreadCopy>() != nullptr) {
        call.arguments[0] = asTiledCopy(call[0]).tv[0];
    }
    return size(asShape(modeOf(call)));
}

Value basisElement(const Call& call, std::size_t first, Integer scale) {
    for (std::size_t level = call.arguments.size(); level-- > first;) {
        scale = scale.withBasis(scale.basis().inside(call.integer(level).value()));
    }
    return scale;
}

/// Implements `shape_div`. Unlike in `ceil_div`, one of each two static numbers that meet must divide the other.
IntTuple shapeDiv(const IntTuple& shape, const IntTuple& divisor) {
    if (shape.isLeaf()) {
        const Integer extent = shape.leaf();
        const Integer by = size(divisor);
        if (extent.isStatic() && by.isStatic() && !(extent % by).isStatic(0) && !(by % extent).isStatic(0)) {
            throw InputError(fmt::format("neither of {} and {} divides the other", extent.number(), by.number()));
        }
        return (extent + by - Integer::fixed(1)) / by;
    }
    if (!divisor.isLeaf() && divisor.rank() != shape.rank()) {
        throw InputError(fmt::format("{} and {} have different ranks", toString(shape), toString(divisor)));
    }
    IntTuple::Modes quotients;
    IntTuple rest = divisor;
    for (std::size_t mode = 0; mode < shape.rank(); ++mode) {
        quotients.push_back(shapeDiv(shape[mode], divisor.isLeaf() ? rest : divisor[mode]));
        rest = divisor.isLeaf() ? shapeDiv(rest, shape[mode]) : rest;
    }
    return IntTuple(std::move(quotients));
}

Value fixedCount(std::size_t count) {
    return Integer::fixed(static_cast<std::int64_t>(count));
}

constexpr auto tupleTable = std::to_array<Function>({
    {"make_shape make_stride make_coord make_step make_tile Shape Stride Coord Step Tile tuple ArithmeticTuple",
     "modes...", [](Call& call) { return tupleOf(call.arguments); }},
    {"E", "modes...", [](Call& call) { return basisElement(call, 0, Integer::fixed(1)); }},
    {"ScaledBasis", "scale, modes...",
     [](Call& call) { return basisElement(call, 1, asInteger(tupleOf({call[0]}).as<IntTuple>()[0])); }},
    {"print print_latex print_layout print_svg print_tensor", "x", [](Call& call) { return call[0]; }},
    {"shape_div", "a, b", [](Call& call) -> Value { return shapeDiv(call.tuple(0), call.tuple(1)); }},
    {"size product", "x", sizeOf},
    {"product_each", "shape", [](Call& call) -> Value { return sizeOfEach(call.tuple(0)); }},
    {"rank", "x", [](Call& call) { return fixedCount(treeOf(modeOf(call)).rank()); }},
    {"depth", "x", [](Call& call) { return fixedCount(depth(treeOf(modeOf(call)))); }},
    {"shape", "x", [](Call& call) { return Value(asShape(modeOf(call))); }},
    {"stride", "layout", [](Call& call) -> Value { return asComposed(modeOf(call)).layout.stride(); }},
    {"cosize", "layout", [](Call& call) -> Value { return cosize(asComposed(modeOf(call)).layout); }},
    {"coshape", "layout", [](Call& call) -> Value { return coshape(asComposed(modeOf(call)).layout); }},
    {"get tensor", "x", [](Call& call) { return modeOf(call); }},
    {"layout", "x",
     [](Call& call) {
         return Value(asComposed(modeOf(call)))
             .from({.reasons = call.templateArguments.empty() ? call[0].origin().reasons : Reasons()});
     }},
    {"take", "x", [](Call& call) { return withRange(call, false); }},
    {"group group_modes", "x", [](Call& call) { return withRange(call, true); }},
    {"select", "x",
     [](Call& call) {
         requireNoSwizzle(call);
         return rearranged(call, [&](const Tiler& tree) {
             Tiler::Modes chosen{tree[call.templateMode(0)]};
             while (chosen.size() < call.templateArguments.size()) {
                 chosen.push_back(tree[call.templateMode(chosen.size())]);
             }
             return Tiler(std::move(chosen));
         });
     }},
    {"tuple_cat", "tuples...",
     [](Call& call) {
         Tiler::Modes modes;
         for (std::size_t part = 0; call.has(part); ++part) {
             const Tiler tuple = call.tiler(part);
             modes.insert(modes.end(), tuple.modes().begin(), tuple.modes().end());
         }
         return valueOfTiler(Tiler(std::move(modes)));
     }},
    {"repeat_like", "profile, x",
     [](Call& call) { return valueOfTiler(call.tiler(0).map([&](const TilerLeaf&) { return call.tiler(1); })); }},
    {"flatten", "x", [](Call& call) { return rearranged(call, flatten<TilerLeaf>); }},
    {"zip", "x, more...",
     [](Call& call) {
         if (!call.has(1)) {
             return rearranged(call, zip<TilerLeaf>);
         }
         return hasLayout(call[0])
                    ? rearranged(call[0], call[1], [](const Tiler& a, const Tiler& b) { return zip(Tiler::of(a, b)); })
                    : valueOfTiler(zip(asTiler(call.restFrom(0))));
     }},
    {"append", "x, [mode]", [](Call& call) { return extended(call, true); }},
    {"prepend", "x, [mode]", [](Call& call) { return extended(call, false); }},
    {"replace", "x, mode",
     [](Call& call) {
         const std::size_t mode = call.templateMode(0);
         return rearranged(call[0], call[1], [&](const Tiler& tree, const Tiler& other) {
             return tree.isLeaf() && mode == 0 ? other : spliced(tree, mode, mode + 1, {other});
         });
     }},
    {"insert", "x, mode",
     [](Call& call) {
         const std::size_t mode = call.templateMode(0);
         return rearranged(call[0], call[1],
                           [&](const Tiler& tree, const Tiler& other) { return spliced(tree, mode, mode, {other}); });
     }},
    {"remove", "x",
     [](Call& call) {
         return rearranged(call, [&](const Tiler& tree) {
             return spliced(tree, call.templateMode(0), call.templateMode(0) + 1, {});
         });
     }},
    {"reverse", "x",
     [](Call& call) {
         return rearranged(call, [](const Tiler& tree) {
             return tree.isLeaf() ? tree : Tiler(Tiler::Modes(tree.modes().rbegin(), tree.modes().rend()));
         });
     }},
    {"repeat", "x",
     [](Call& call) {
         return call.templateMode(0) == 1 ? call[0] : tupleOf(std::vector(call.templateMode(0), call[0]));
     }},
    {"slice", "coord, x",
     [](Call& call) {
         return rearranged(call[1], unitLayout(),
                           [&](const Tiler& tree, const Tiler&) { return slice(call.tiler(0), tree); });
     }},
    {"dice", "coord, x",
     [](Call& call) {
         return rearranged(call[1], unitLayout(),
                           [&](const Tiler& tree, const Tiler&) { return dice(call.tiler(0), tree); });
     }},
});

} // namespace

std::span<const Function> tupleFunctions() {
    return tupleTable;
}

} // namespace warplens
