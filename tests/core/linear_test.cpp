#include "core/linear/translation.hpp"
#include "core/views/compare/handover.hpp"
#include "core/views/transfers/transfer_costs.hpp"
#include "core/views/triton/triton_figure.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <random>

namespace warplens {
namespace {

using linear::LinearLayout;
using linear::TritonType;

LinearLayout randomMap(std::mt19937_64& random, const linear::Dimension& from, const linear::Dimension& to) {
    std::vector<std::uint64_t> bases(from.bits);
    std::ranges::generate(bases, [&] { return random() % (std::uint64_t{1} << to.bits); });
    return {{from}, {to}, bases};
}

linear::Dimension randomDimension(std::mt19937_64& random, const char* name) {
    return {name, static_cast<int>(random() % 7)};
}

/// A 16×16 tensor on two warps, with its bits dealt out at random. Some bases hold copies.
LinearLayout randomTensor(std::mt19937_64& random, const LinearLayout* near) {
    std::vector<std::uint64_t> bases{1, 2, 4, 8, 16, 32, 64, 128, 0, random() % 2 * 8};
    if (near != nullptr) {
        bases.assign(near->bases().begin(), near->bases().end());
    }
    std::shuffle(bases.begin(), bases.begin() + (near != nullptr ? std::array{4, 9, 10}[random() % 3] : 10), random);
    return {{{"register", 4}, {"lane", 5}, {"warp", 1}, {"block", 0}}, linear::dimensionsOf({16, 16}), bases};
}

Ownership ownersByBruteForce(const LinearLayout& tensor) {
    std::vector<std::vector<std::int64_t>> indices(64);
    for (std::uint64_t input = 0; input < 1024; ++input) {
        indices[input / 16].push_back(static_cast<std::int64_t>(tensor(input)));
    }
    return {{16, 16}, indices};
}

} // namespace

TEST_CASE("linear layouts keep the laws of F2") {
    std::mt19937_64 random(22);
    int invertible = 0;
    for (int round = 0; round < 400; ++round) {
        const std::array dimensions{randomDimension(random, "a"), randomDimension(random, "b"),
                                    randomDimension(random, "c"), randomDimension(random, "d")};
        const LinearLayout f = randomMap(random, dimensions[0], dimensions[1]);
        const LinearLayout g = randomMap(random, dimensions[1], dimensions[2]);
        const LinearLayout h = randomMap(random, dimensions[2], dimensions[3]);
        REQUIRE(compose(h, compose(g, f)) == compose(compose(h, g), f));
        const std::uint64_t inputs = std::uint64_t{1} << dimensions[0].bits;
        std::map<std::uint64_t, std::uint64_t> least;
        for (std::uint64_t x = 0; x < inputs; ++x) {
            const std::uint64_t y = random() % inputs;
            REQUIRE((f(x ^ y) == (f(x) ^ f(y)) && compose(g, f)(x) == g(f(x))));
            least.try_emplace(f(x), x);
        }
        REQUIRE(f.isInjective() == (least.size() == inputs));
        REQUIRE(f.isSurjective() == (least.size() == std::size_t{1} << dimensions[1].bits));
        if (!f.isSurjective()) {
            REQUIRE_THROWS_AS(inverse(f), InputError);
            continue;
        }
        ++invertible;
        for (const auto& [output, input] : least) {
            REQUIRE(inverse(f)(output) == input);
        }
    }
    CHECK(invertible > 100);
    CHECK_THROWS_AS(compose(randomMap(random, {"a", 1}, {"b", 1}), randomMap(random, {"a", 1}, {"b", 1})), InputError);
}

TEST_CASE("a conversion's verdict from the bases is that from all the owners") {
    std::mt19937_64 random(23);
    std::array<int, 3> seen{};
    for (int round = 0; round < 150; ++round) {
        const LinearLayout from = randomTensor(random, nullptr);
        const LinearLayout to = randomTensor(random, &from);
        const Movement verdict = Handover(ownersByBruteForce(from), ownersByBruteForce(to), warpSize).verdict();
        REQUIRE(movementBetween(from, to) == verdict);
        ++seen[static_cast<std::size_t>(verdict)];
    }
    CHECK(std::ranges::min(seen) > 20);
}

TEST_CASE("a CuTe thread/value layout keeps every owner through Triton and back") {
    std::mt19937_64 random(24);
    for (int round = 0; round < 60; ++round) {
        std::vector<Mode> modes;
        for (std::int64_t stride = 1; stride < 512; stride *= 2) {
            modes.push_back({Integer::fixed(2), Integer::fixed(stride)});
        }
        modes.push_back({Integer::fixed(2), Integer::fixed(0)});
        std::ranges::shuffle(modes, random);
        const auto middle = modes.begin() + 6 + static_cast<std::ptrdiff_t>(random() % 3);
        const Layout tv = concatenate({layoutOfModes({modes.begin(), middle}), layoutOfModes({middle, modes.end()})});
        const Extent tile{std::int64_t{2} << random() % 7, 0};
        const TritonType type =
            linear::fromThreadValueLayout(tv, {tile.rows, 512 / tile.rows}, round % 2 == 0 ? 32 : 64);
        const Grid grid = tritonGrid(type);
        const Ownership expected(grid.extent, tv, Layout(size(tv[0])));
        for (const std::int32_t thread : expected.threads()) {
            REQUIRE(grid.ownership()->indicesOf(thread) == expected.indicesOf(thread));
        }
        REQUIRE(FlatLayout(threadValueLayoutOf(type.layout()).value_or(unitLayout())) == FlatLayout(tv));
    }
}

TEST_CASE("Triton's recorded layouts keep every owner and offset in CuTe") {
    std::array<int, 2> translated{};
    for (const Row& row : rowsOf("triton.jsonl.gz")) {
        CAPTURE(row.at("input"));
        const auto type = valueOf(row.at("input")).as<TritonType>();
        if (type.shape().size() != 2 || type.layout().bases().size() > 12) {
            continue;
        }
        const Grid grid = tritonGrid(type);
        if (const std::optional<Layout> tv =
                grid.ownership() != nullptr ? threadValueLayoutOf(type.layout()) : std::nullopt) {
            const Ownership inCute(grid.extent, *tv, Layout(size((*tv)[0])));
            REQUIRE(std::ranges::all_of(grid.ownership()->threads(), [&](std::int32_t thread) {
                return inCute.indicesOf(thread) == grid.ownership()->indicesOf(thread);
            }));
            ++translated[0];
        } else if (const std::optional<ComposedLayout> offsets =
                       grid.offsets() != nullptr ? offsetLayoutOf(type) : std::nullopt) {
            const OffsetTable inCute(Tensor{{}, *offsets});
            for (std::int64_t index = 0; index < grid.extent.rows * grid.extent.cols; index += 3) {
                REQUIRE(inCute.holdsTheSame(*grid.offsets(), grid.extent.cellAt(index)));
            }
            REQUIRE((type.encoding().has("padding") || type.encoding().flag("fp4Padded") ||
                     linear::fromOffsetLayout({{}, *offsets}).layout() == type.layout()));
            ++translated[1];
        }
    }
    CHECK(std::ranges::min(translated) > 15);
}

TEST_CASE("a layout that is not linear is not translated") {
    CHECK_CONTAINS(errorOf([] { return valueOf("to_linear_layout((3,8):(8,1))"); }).message, "not linear over F2");
    CHECK_CONTAINS(errorOf([] { return valueOf("to_linear_layout((4,8):(16,1))"); }).message, "gaps");
    CHECK_CONTAINS(errorOf([] { return valueOf("to_linear_layout((32,2):(1,1), (8,4))"); }).message,
                   "not linear over F2");
    CHECK_CONTAINS(errorOf([] { return valueOf("to_linear_layout((32,2):(1,64), (8,8))"); }).message, "does not cover");
    // Triton's 128-byte swizzle is CuTe's.
    CHECK(valueOf("to_linear_layout(GMMA::Layout_K_SW128_Atom<half_t>{})").as<TritonType>().layout() ==
          valueOf("gl.NVMMASharedLayout(128, 16)").as<TritonType>().layout());
}

} // namespace warplens
