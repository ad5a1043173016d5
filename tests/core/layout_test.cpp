#include "core/cute/layout/flat_layout.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <algorithm>

namespace warplens {

TEST_CASE("a layout's offsets are coordinates times strides, the leftmost mode fastest") {
    using Offsets = std::vector<std::int64_t>;
    const auto [input, expected] = GENERATE(table<std::string, Offsets>({
        {"(2,3):(3,1)", {0, 3, 1, 4, 2, 5}},
        {"(2,(2,2)):(4,(2,1))", {0, 4, 2, 6, 1, 5, 3, 7}},
        {"(2,1,2):(0,9,-3)", {0, 0, -3, -3}},
        {"(2,2):(1,2)", {0, 1, 2, 3}},
        {"1:0", {0}},
    }));
    CAPTURE(input);
    const FlatLayout flat(layoutOf(input));
    CHECK(flat.offsets() == expected);
    CHECK(flat.lowest() == std::ranges::min(expected));
    CHECK(flat.highest() == std::ranges::max(expected));
    for (std::int64_t i = 0; i < flat.size(); ++i) {
        CHECK(flat(i) == expected[i]);
    }
}

TEST_CASE("flat layouts are equal when their offsets are") {
    CHECK(FlatLayout(layoutOf("((4,8),(8)):((64,1),(8))")) == FlatLayout(layoutOf("(4,1,64):(64,5,1)")));
    CHECK(FlatLayout(layoutOf("(4,8):(8,1)")) != FlatLayout(layoutOf("(4,8):(1,4)")));
}

TEST_CASE("arithmetic is static only where CuTe could know the answer at compile time") {
    const auto [input, expected] = GENERATE(table<std::string, std::string>({
        {"_4 * _8", "_32"},
        {"_4 * 8", "32"},
        {"_0 * 8", "_0"},
        {"7 % _1", "_0"},
        {"_0 / 5", "_0"},
        {"(_1 + _2) * -_3", "_-9"},
        {"?{div=8} * 2", "?{div=16}"},
        {"?{div=8} + 4", "?{div=4}"},
        {"?{div=8} / 4", "?{div=2}"},
        {"?{div=8} / 3", "?"},
        {"_2@1 * 3", "6@1"},
    }));
    CAPTURE(input);
    CHECK(toString(valueOf(input)) == expected);
}

TEST_CASE("a compact layout is column-major, with stride 0 for a static size-1 mode") {
    CHECK(toString(Layout(valueOf("(_4,(_1,_8),3,_2)").as<IntTuple>())) == "(_4,(_1,_8),3,_2):(_1,(_0,_4),_32,96)");
}

} // namespace warplens
