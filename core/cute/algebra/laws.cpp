#include "core/cute/algebra/laws.hpp"

#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <random>

namespace warplens {
namespace {

using Breach = std::optional<std::string>;

bool isPlain(const Layout& layout) {
    return std::ranges::all_of(flatModes(layout), [](const Mode& mode) {
        return mode.extent.isKnown() && mode.stride.isKnown() && mode.stride.basis().empty();
    });
}

/// Returns an index below `size` at which `holds` is false. Beyond the first ones it tries the last, where carries
/// between modes show most, and then a fixed random sample.
template <class Predicate>
std::optional<std::int64_t> counterexample(std::int64_t size, const Predicate& holds) {
    std::mt19937_64 random(1);
    for (std::int64_t tried = 0; tried < std::min(size, indicesCheckedForLaws); ++tried) {
        std::int64_t index = tried;
        if (size > indicesCheckedForLaws && tried >= indicesCheckedForLaws / 4) {
            index = tried == indicesCheckedForLaws / 4 ? size - 1 : static_cast<std::int64_t>(random() % size);
        }
        if (!holds(index)) {
            return index;
        }
    }
    return std::nullopt;
}

Breach breachOf(const Layout& outer, const Layout& inner) {
    if (!isPlain(outer) || !isPlain(inner)) {
        return std::nullopt;
    }
    const FlatLayout a(outer);
    const FlatLayout b(inner);
    const FlatLayout result(composition(outer, inner));
    if (result.size() != b.size()) {
        return fmt::format("composing {} with {} gives {} elements where there should be {}", toString(outer),
                           toString(inner), result.size(), b.size());
    }
    const auto index =
        counterexample(b.size(), [&](std::int64_t i) { return b(i) < 0 || result(i) == a.unbounded(b(i)); });
    if (!index) {
        return std::nullopt;
    }
    return fmt::format("for A = {} and B = {}, R({}) = {} but A(B({})) = A({}) = {}", toString(outer), toString(inner),
                       *index, result(*index), *index, b(*index), a.unbounded(b(*index)));
}

/// Returns the first counterexample that `check` finds for a part of `layout` and its leaf of `tiler`.
Breach firstBreach(const Layout& layout, const Tiler& tiler,
                   const std::function<Breach(const Layout&, const Layout&)>& check) {
    Breach found;
    static_cast<void>(byMode(layout, tiler, [&](const Layout& part, const Layout& leaf) {
        found = found ? found : check(part, leaf);
        return part;
    }));
    return found;
}

} // namespace

Breach compositionCounterexample(const Layout& outer, const Tiler& tiler) {
    return firstBreach(outer, tiler, breachOf);
}

Breach divideCounterexample(const Layout& layout, const Tiler& tiler) {
    return firstBreach(layout, tiler, [](const Layout& part, const Layout& tile) {
        return breachOf(part, concatenate({tile, complement(tile, coalesce(part).shape())}));
    });
}

Breach productCounterexample(const Layout& block, const Tiler& tiler) {
    return firstBreach(block, tiler, [](const Layout& part, const Layout& pattern) {
        return breachOf(complement(part, size(part) * cosize(pattern)), pattern);
    });
}

Breach leftInverseCounterexample(const Layout& layout) {
    if (!isPlain(layout)) {
        return std::nullopt;
    }
    const FlatLayout forth(layout);
    const FlatLayout back(leftInverse(layout));
    const auto returned = [&](std::int64_t i) { return forth.unbounded(back.unbounded(forth(i))); };
    const auto index = counterexample(forth.size(), [&](std::int64_t i) { return returned(i) == forth(i); });
    if (!index) {
        return std::nullopt;
    }
    return fmt::format("L({}) = {}, but L(R({})) = {}", *index, forth(*index), forth(*index), returned(*index));
}

} // namespace warplens
