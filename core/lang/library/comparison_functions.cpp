// Questions about tuples and coordinates. An answer is static wherever C++ settles it at compile time.

#include "core/base/words.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

Integer settled(bool isSo) {
    return Integer::fixed(isSo ? 1 : 0);
}

Integer decided(bool isSo, const Integer& a, const Integer& b) {
    return {isSo ? 1 : 0, std::max(a.kind(), b.kind())};
}

Integer negation(const Integer& a) {
    return decided(a.value() == 0, a, a);
}

/// A static false on either side settles it.
Integer conjunction(const Integer& a, const Integer& b) {
    return a.isStatic(0) || b.isStatic(0) ? settled(false) : decided(a.value() != 0 && b.value() != 0, a, b);
}

Integer disjunction(const Integer& a, const Integer& b) {
    return negation(conjunction(negation(a), negation(b)));
}

Integer sameNumber(const Integer& a, const Integer& b) {
    return decided(a.value() == b.value(), a, b);
}

using Relation = Integer (*)(const IntTuple&, const IntTuple&);

/// Returns whether `relation` holds between each mode of `a` and that of `b`, which has at least as many.
Integer inEachMode(const IntTuple& a, const IntTuple& b, Relation relation) {
    Integer answer = settled(true);
    for (std::size_t mode = 0; mode < a.rank(); ++mode) {
        answer = conjunction(answer, relation(a[mode], b[mode]));
    }
    return answer;
}

bool areTuplesOfOneRank(const IntTuple& a, const IntTuple& b) {
    return !a.isLeaf() && !b.isLeaf() && a.rank() == b.rank();
}

Integer areCongruent(const IntTuple& a, const IntTuple& b) {
    return areTuplesOfOneRank(a, b) ? inEachMode(a, b, areCongruent) : settled(a.isLeaf() && b.isLeaf());
}

Integer areWeaklyCongruent(const IntTuple& a, const IntTuple& b) {
    return areTuplesOfOneRank(a, b) ? inEachMode(a, b, areWeaklyCongruent) : settled(a.isLeaf());
}

Integer areCompatible(const IntTuple& a, const IntTuple& b) {
    if (a.isLeaf()) {
        return sameNumber(a.leaf(), size(b));
    }
    return areTuplesOfOneRank(a, b) ? inEachMode(a, b, areCompatible) : settled(false);
}

Integer tilesEvenly(const IntTuple& tile, const IntTuple& shape) {
    if (tile.isLeaf()) {
        return sameNumber(size(shape), tile.leaf() * size(ceilDiv(shape, tile)));
    }
    return tile.rank() > shape.rank() ? settled(false) : inEachMode(tile, shape, tilesEvenly);
}

Integer numberIsLess(const IntTuple& a, const IntTuple& b) {
    if (!a.isLeaf() || !b.isLeaf()) {
        throw InputError(fmt::format("{} and {} are not nested alike", toString(a), toString(b)));
    }
    return decided(a.leaf().value() < b.leaf().value(), a.leaf(), b.leaf());
}

Integer areEqualTuples(const IntTuple& a, const IntTuple& b) {
    if (a.isLeaf() && b.isLeaf()) {
        return sameNumber(a.leaf(), b.leaf());
    }
    return areTuplesOfOneRank(a, b) ? inEachMode(a, b, areEqualTuples) : settled(false);
}

Integer eachIsLess(const IntTuple& a, const IntTuple& b) {
    if (a.isLeaf() || b.isLeaf()) {
        return numberIsLess(a, b);
    }
    return a.rank() > b.rank() ? settled(false) : inEachMode(a, b, eachIsLess);
}

/// Compares as a dictionary does, from the first mode or from the last. A tuple comes before a longer one.
template <bool isFromLast>
Integer comesBefore(const IntTuple& a, const IntTuple& b) {
    if (a.isLeaf() || b.isLeaf()) {
        return numberIsLess(a, b);
    }
    Integer answer = settled(a.rank() < b.rank());
    for (std::size_t step = std::min(a.rank(), b.rank()); step-- > 0;) {
        const IntTuple& left = a[isFromLast ? a.rank() - 1 - step : step];
        const IntTuple& right = b[isFromLast ? b.rank() - 1 - step : step];
        answer = disjunction(comesBefore<isFromLast>(left, right), conjunction(areEqualTuples(left, right), answer));
    }
    return answer;
}

/// CuTe derives the other three comparisons from `less`, by swapping and negating.
template <Relation less>
Value comparedBy(Call& call) {
    const std::size_t first = call.name.ends_with("_gtr") || call.name.ends_with("_leq") ? 1 : 0;
    const Integer answer = less(call.tuple(first), call.tuple(1 - first));
    return call.name.ends_with("eq") ? negation(answer) : answer;
}

template <Relation relation>
Value betweenShapes(Call& call) {
    return relation(call.read(0, asShape), call.read(1, asShape));
}

Value evenlyDivides(Call& call) {
    const std::optional<IntTuple> tile = intTupleOf(call.tiler(1));
    if (!tile) {
        throw InputError(call.spans[1], "evenly_divides is understood only for a tiler of integers");
    }
    return tilesEvenly(*tile, call.read(0, asShape));
}

constexpr auto comparisonTable = std::to_array<Function>({
    {"congruent is_congruent", "a, b", betweenShapes<areCongruent>},
    {"weakly_congruent is_weakly_congruent", "a, b", betweenShapes<areWeaklyCongruent>},
    {"compatible", "a, b", betweenShapes<areCompatible>},
    {"evenly_divides", "shape, tiler", evenlyDivides},
    {"elem_less elem_leq elem_gtr elem_geq", "lhs, rhs", comparedBy<eachIsLess>},
    {"lex_less lex_leq lex_gtr lex_geq", "a, b", comparedBy<comesBefore<false>>},
    {"colex_less colex_leq colex_gtr colex_geq", "a, b", comparedBy<comesBefore<true>>},
    {"has_underscore", "[coord]",
     [](Call& call) -> Value {
         return settled(hasUnderscore(asTiler(call.has(0) ? call[0] : call.templateArgument(0))));
     }},
});

} // namespace

std::span<const Function> comparisonFunctions() {
    return comparisonTable;
}

} // namespace warplens
