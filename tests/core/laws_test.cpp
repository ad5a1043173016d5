// Each operation's law, on thousands of seeded random layouts.

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/algebra/laws.hpp"
#include "core/cute/algebra/recast.hpp"
#include "core/cute/algebra/swizzle.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/analysis/derivation.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <functional>
#include <numeric>
#include <random>
#include <set>

namespace warplens {
namespace {

using OffsetList = std::vector<std::int64_t>;

class Layouts {
public:
    std::int64_t pick(std::initializer_list<std::int64_t> choices) {
        return choices.begin()[m_random() % choices.size()];
    }

    /// Its modes follow each other in some order without overlapping, with gaps only if `hasGaps`.
    Layout injective(bool hasGaps, std::initializer_list<std::int64_t> extents = {1, 2, 2, 3, 4, 6}) {
        const IntTuple shape = randomShape(extents);
        const std::vector<Integer> leaves = shape.leaves();
        std::vector<std::size_t> order(leaves.size());
        std::iota(order.begin(), order.end(), 0);
        std::ranges::shuffle(order, m_random);
        std::vector<Integer> strides(leaves.size());
        std::int64_t covered = 1;
        for (const std::size_t mode : order) {
            covered *= hasGaps ? pick({1, 1, 2}) : 1;
            strides[mode] = Integer::fixed(covered);
            covered *= leaves[mode].value();
        }
        std::size_t next = 0;
        return {shape, shape.map([&](const Integer&) { return strides[next++]; })};
    }

    Layout any() {
        const IntTuple shape = randomShape({1, 2, 2, 3, 4, 6});
        return {shape,
                shape.map([&](const Integer&) { return Integer::fixed(pick({0, 1, 1, 2, 3, 4, 6, 8, 12, 16})); })};
    }

private:
    IntTuple randomShape(std::initializer_list<std::int64_t> extents) {
        IntTuple::Modes modes;
        for (std::int64_t left = pick({1, 2, 2, 3}); left > 0; --left) {
            const Integer extent = Integer::fixed(pick(extents));
            modes.push_back(pick({0, 0, 0, 1}) == 1 ? IntTuple::of(extent, Integer::fixed(2)) : IntTuple(extent));
        }
        return modes.size() == 1 ? modes.front() : IntTuple(std::move(modes));
    }

    std::mt19937 m_random{1};
};

OffsetList offsetsOf(const Layout& layout) {
    return FlatLayout(layout).offsets();
}

OffsetList sorted(OffsetList offsets) {
    std::ranges::sort(offsets);
    return offsets;
}

OffsetList upTo(std::int64_t count) {
    OffsetList numbers(count);
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
}

/// By the definition, and not by FlatLayout, which the law checks use.
OffsetList through(const Layout& layout, OffsetList indices) {
    for (std::int64_t& index : indices) {
        index = valueAt(layout, tilerOf(Integer::fixed(index))).leaf().value();
    }
    return indices;
}

/// Runs `law` until 2,000 inputs have been accepted. An input that the operation refuses does not count.
void forManyLayouts(const std::function<void(Layouts&)>& law) {
    Layouts layouts;
    int accepted = 0;
    for (int tried = 0; accepted < 2000 && tried < 40'000; ++tried) {
        try {
            law(layouts);
            ++accepted;
        } catch (const InputError&) {
            continue;
        }
    }
    CHECK(accepted == 2000);
}

} // namespace

TEST_CASE("law: coalesce and flatten keep every offset, and filter keeps the set of them") {
    forManyLayouts([](Layouts& layouts) {
        const Layout layout = layouts.any();
        CAPTURE(toString(layout));
        const OffsetList offsets = through(layout, upTo(size(layout).value()));
        CHECK(offsetsOf(coalesce(layout)) == offsets);
        CHECK(depth(coalesce(layout).shape()) <= 1);
        CHECK(offsetsOf(layout.rearranged(flatten<Integer>)) == offsets);
        const OffsetList filtered = offsetsOf(filter(layout));
        CHECK(std::set(filtered.begin(), filtered.end()) == std::set(offsets.begin(), offsets.end()));
        CHECK(cosize(layout).value() == std::ranges::max(offsets) + 1);
    });
}

TEST_CASE("law: a composition is A after B, or else it is reported") {
    int breaches = 0;
    forManyLayouts([&](Layouts& layouts) {
        const Layout a = layouts.any();
        const Layout b = layouts.any();
        CAPTURE(toString(a), toString(b));
        const bool holds = offsetsOf(composition(a, b)) == through(a, offsetsOf(b));
        CHECK(holds == !compositionCounterexample(a, tilerOf(b)));
        breaches += holds ? 0 : 1;
    });
    CHECK(breaches > 0);
}

TEST_CASE("law: a layout and its complement name each offset once, and the complement rises") {
    forManyLayouts([](Layouts& layouts) {
        const Layout layout = layouts.injective(true);
        const std::int64_t target = layouts.pick({1, 24, 100, 512});
        CAPTURE(toString(layout), target);
        const Layout rest = complement(layout, Integer::fixed(target));
        const OffsetList all = sorted(offsetsOf(concatenate({layout, rest})));
        CHECK(all == upTo(std::ssize(all)));
        CHECK(std::ssize(all) >= target);
        CHECK(std::ranges::is_sorted(offsetsOf(rest)));
    });
}

TEST_CASE("law: the inverses undo a layout") {
    forManyLayouts([](Layouts& layouts) {
        const Layout any = layouts.any();
        const Layout injective = layouts.injective(true);
        const Layout bijective = layouts.injective(false);
        CAPTURE(toString(any), toString(injective), toString(bijective));
        CHECK(through(any, offsetsOf(rightInverse(any))) == upTo(size(rightInverse(any)).value()));
        CHECK(size(rightInverse(bijective)) == size(bijective));
        CHECK(through(leftInverse(injective), offsetsOf(injective)) == upTo(size(injective).value()));
        const bool holds = through(any, through(leftInverse(any), offsetsOf(any))) == offsetsOf(any);
        CHECK(holds == !leftInverseCounterexample(any));
    });
}

TEST_CASE("law: a common vector is contiguous in both layouts") {
    forManyLayouts([](Layouts& layouts) {
        const Layout a = layouts.injective(false, {2, 4});
        const Layout b = layouts.injective(true, {2, 4});
        CAPTURE(toString(a), toString(b));
        const OffsetList places = offsetsOf(maxCommonLayout(a, b));
        CHECK(through(a, places) == upTo(std::ssize(places)));
        CHECK(through(b, places) == upTo(std::ssize(places)));
    });
}

TEST_CASE("law: every divide reorders the elements, with the tiler's first") {
    forManyLayouts([](Layouts& layouts) {
        const Layout a =
            concatenate({layouts.injective(true, {2}), Layout(Integer::fixed(8), Integer::fixed(100'000))});
        const Layout b(Integer::fixed(layouts.pick({1, 2, 4})), Integer::fixed(layouts.pick({1, 2})));
        CAPTURE(toString(a), toString(b));
        CHECK(offsetsOf(divide(a, tilerOf(b))[0]) == through(a, offsetsOf(b)));
        for (const Tiler& tiler : {tilerOf(b), Tiler::of(tilerOf(Integer::fixed(2)), tilerOf(b))}) {
            for (const Grouping grouping : {Grouping::Logical, Grouping::Zipped, Grouping::Tiled, Grouping::Flat}) {
                const OffsetList result = offsetsOf(divide(a, tiler, grouping));
                CHECK(sorted(result) == sorted(offsetsOf(a)));
                const Derivation derivation{Derivation::Kind::Divide, "", {{}, {a}}, tiler, grouping};
                CHECK(std::ranges::equal(offsetsOf(inputsOf(derivation).front().indexOf), result, {}, FlatLayout(a)));
            }
        }
    });
}

TEST_CASE("law: every product of a compact block is the block, shifted by its size times the pattern") {
    forManyLayouts([](Layouts& layouts) {
        const Layout block = layouts.injective(false, {1, 2, 3});
        const Layout pattern = layouts.injective(true, {1, 2, 3});
        CAPTURE(toString(block), toString(pattern));
        for (const Grouping grouping : {Grouping::Logical, Grouping::Zipped, Grouping::Tiled, Grouping::Flat,
                                        Grouping::Blocked, Grouping::Raked}) {
            const auto inputs = inputsOf({Derivation::Kind::Product, "", {{}, {block}}, tilerOf(pattern), grouping});
            const FlatLayout inBlock(block);
            const FlatLayout inPattern(pattern);
            OffsetList expected = offsetsOf(inputs[0].indexOf);
            std::ranges::transform(
                expected, offsetsOf(inputs[1].indexOf), expected.begin(),
                [&](std::int64_t i, std::int64_t j) { return inBlock(i) + inBlock.size() * inPattern(j); });
            CHECK(offsetsOf(product(block, tilerOf(pattern), grouping)) == expected);
            CHECK(std::ssize(std::set(expected.begin(), expected.end())) == inBlock.size() * inPattern.size());
        }
    });
}

TEST_CASE("law: upcast undoes downcast, and layouts like another are compact") {
    forManyLayouts([](Layouts& layouts) {
        const Layout layout = layouts.injective(false, {2, 3, 4});
        const std::int64_t factor = layouts.pick({2, 3, 8});
        CAPTURE(toString(layout), factor);
        CHECK(sorted(offsetsOf(downcast(layout, factor))) == upTo(size(layout).value() * factor));
        CHECK(upcast(downcast(layout, factor), factor) == layout);
        CHECK(layoutLike(layout) == layout);
        CHECK(sorted(offsetsOf(fragmentLike(layout))) == upTo(size(layout).value()));
    });
}

TEST_CASE("law: coordinates and indices convert both ways") {
    forManyLayouts([](Layouts& layouts) {
        const Layout layout = layouts.injective(false);
        const Integer index = Integer::dynamic(layouts.pick({0, 1, 5, 23, 100}) % size(layout).value());
        CAPTURE(toString(layout), index.value());
        const auto at = [&](const IntTuple& coord) { return valueAt(layout, tilerOf(coord)).leaf().value(); };
        CHECK(at(coordinateOf(index, layout.shape())) == at(index));
        CHECK(at(coordinateWithOffset(layout, index)) == index.value());
        CHECK(at(flatCoordinateWithOffset(layout, index)) == index.value());
    });
}

TEST_CASE("law: a swizzle undoes itself, and a slice plus its offset is the swizzled layout") {
    forManyLayouts([](Layouts& layouts) {
        const std::int64_t bits = layouts.pick({1, 2, 3});
        const Swizzle swizzle(bits, layouts.pick({0, 1, 2}), (bits + layouts.pick({0, 1})) * layouts.pick({1, 1, -1}));
        const Layout plain = layouts.injective(false, {2, 4, 8});
        const ComposedLayout composed{concatenate({plain, Layout(Integer::fixed(4), size(plain))}), Swizzling{swizzle}};
        const std::size_t fixedMode = layouts.pick({0, 1});
        const std::int64_t fixedAt = layouts.pick({0, 1, 3, 5, 6}) % size(composed.layout[fixedMode]).value();
        const auto coord = [&](const Tiler& free) {
            const Tiler fixed = tilerOf(Integer::dynamic(fixedAt));
            return fixedMode == 0 ? Tiler::of(fixed, free) : Tiler::of(free, fixed);
        };
        CAPTURE(toString(composed), fixedMode, fixedAt);
        const auto [sliced, offset] = sliceAndOffset(composed, coord(underscore()));
        OffsetList whole;
        OffsetList parts;
        for (const std::int64_t i : upTo(size(sliced.layout).value())) {
            const Tiler index = tilerOf(Integer::dynamic(i));
            whole.push_back(valueAt(composed, coord(index)).leaf().value());
            parts.push_back(sum(offset, valueAt(sliced, index)).leaf().value());
        }
        CHECK(parts == whole);
        CHECK(swizzle(swizzle(whole.back())) == whole.back());
    });
}

} // namespace warplens
