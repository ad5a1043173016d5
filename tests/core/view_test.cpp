#include "core/figure/model/comparison.hpp"
#include "core/figure/model/navigation.hpp"
#include "core/figure/model/registers.hpp"
#include "core/figure/model/selection.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {
namespace {

Comparison comparisonOf(const std::string& source, const std::string& other) {
    return {std::make_shared<const Figure>(figureOf(source)), std::make_shared<const Figure>(figureOf(other)),
            "the other"};
}

} // namespace

TEST_CASE("a focus names threads, warps and lanes") {
    using Threads = std::vector<int>;
    const auto [text, expected] = GENERATE(table<std::string, Threads>({
        {"0,4-7", {0, 4, 5, 6, 7}},
        {" T3 t5–T6; 9..10 ", {3, 5, 6, 9, 10}},
        {"warp 1 lanes 0-1", {32, 33}},
        {"Lane 31", {31, 63, 95}},
        {"threads 1, w2 l3", {1, 67}},
        {"", {}},
    }));
    CAPTURE(text);
    const Focus focus(text);
    Threads found;
    for (int thread = 0; thread < 96; ++thread) {
        if (focus.contains(thread, 32)) {
            found.push_back(thread);
        }
    }
    CHECK(found == expected);
    CHECK(Focus("warp 2").contains(64, 32));
    CHECK_FALSE(Focus("warp 2").contains(96, 32));
    CHECK(Focus("warp 1 lane 40").contains(104, 64));
}

TEST_CASE("a bad focus is refused with its cause") {
    const auto [text, words] = GENERATE(table<std::string, std::string>({
        {"7-4", "runs backwards"},
        {"warp", "ends where a number"},
        {"block 2", "'block' is not thread, warp or lane"},
        {"lane 64", "no lane 64"},
        {"-1", "'-1' where a number"},
        {"99999999999999999999999", "no figure has a thread"},
        {std::string(1001, '1'), "limit of 1000"},
    }));
    CHECK_CONTAINS(errorOf([written = text] { return Focus(written); }).message, words);
    CHECK(errorOf([] { return requireFocus(figureOf(f16Atom), Focus("warp 1")); }).hint == "the threads are 0–31");
    CHECK_CONTAINS(errorOf([] { return requireFocus(figureOf(f16Atom), Focus("lanes 0-32")); }).message, "no lane 32");
}

TEST_CASE("steps go as the cells are drawn, and cross into the neighbouring operand") {
    const auto [why, from, by, to] = GENERATE(table<std::string, std::string, Cell, std::string>({
        {"right", "A:3,4", {0, 1}, "A:3,5"},
        {"down B is along k", "B:2,4", {1, 0}, "B:2,5"},
        {"from A into C", "A:3,15", {0, 1}, "C:3,0"},
        {"from C back into A", "C:3,0", {0, -1}, "A:3,15"},
        {"from C up into B", "C:0,5", {-1, 0}, "B:5,15"},
        {"an outer edge stops", "A:0,0", {-1, 0}, "A:0,0"},
        {"a long step stays in its grid", "A:3,4", {0, 1000}, "A:3,15"},
    }));
    CAPTURE(why);
    const Figure figure = figureOf(f16Atom);
    CHECK(stepped(figure, placementOf(figure), parseTarget(figure, from), by) == parseTarget(figure, to));
}

TEST_CASE("a target is a cell or a thread") {
    const Figure figure = figureOf(f16Atom);
    CHECK(parseTarget(figure, "a: 8, 9") == Selection{CellRef{0, {8, 9}}, 0});
    for (const char* text : {"T13", "13", " thread 13"}) {
        CHECK(parseTarget(figure, text) == Selection{{}, 13});
    }
    CHECK(placeOf(figure, {{}, 13}) == CellRef{0, {3, 2}});
    CHECK(errorOf([&] { return parseTarget(figure, "T32"); }).message == "there is no thread 32");
    CHECK_CONTAINS(errorOf([&] { return parseTarget(figure, "x1"); }).message, "neither a cell nor a thread");
}

TEST_CASE("a permutation of N moves the columns that it does not fix") {
    // (2,4,4):(1,8,2) swaps the two base-4 digits of n / 2, which fixes 4 pairs of 16.
    const Comparison comparison =
        comparisonOf(tiledMma("Tile<_32,Layout<Shape<_2,_4,_4>,Stride<_1,_8,_2>>,_16>"), tiledMma("Tile<_32,_32,_16>"));
    CHECK(comparison.summary() == "Unlike the other in 384 cells of B, 768 cells of C.");
    for (int n = 0; n < 32; ++n) {
        CHECK(comparison.differs({2, {5, n}}) == (n / 2 % 4 != n / 8));
    }
    CHECK(comparison.remarkOn({2, {0, 2}}) == "In the other it belongs to T1 V0.");
    CHECK(comparison.counterpartOf({CellRef{2, {0, 2}}, 64}).thread == 1);
}

TEST_CASE("a comparison goes by what the cells hold") {
    const auto [source, other, summary] = GENERATE(table<std::string, std::string, std::string>({
        {f16Atom, f16Block, "Every cell is as in the other."},
        {"(4,4):(1,4)", "((2,2),4):((1,2),4)", "Every cell is as in the other."},
        {"(4,4):(1,4)", "(4,4):(4,1)", "Unlike the other in 12 cells of L."},
        {"(4,6):(1,4)", "(4,4):(1,4)", "Unlike the other in 8 cells of L."},
        {"Sw<2,0,2> o _0 o (_4,_4):(_4,_1)", "(4,4):(4,1)", "Unlike the other in 12 cells of L."},
        {"composition(16:1, (4,4):(4,1))", "(4,4):(4,1)", "Every cell is as in the other."},
        {f16Atom, "4:1", "No grid can be compared with the other."},
        {"(99999,99999):(1,0)", "(99999,99999):(0,1)",
         "Cells unlike the other keep their colour; the grid is too large to count them."},
    }));
    CHECK(comparisonOf(source, other).summary() == summary);
}

TEST_CASE("registers are named as the PTX ISA packs them") {
    const auto [atom, grid, value, label] = GENERATE(table<std::string, int, int, std::string>({
        {f16Atom, 0, 3, "a1.hi"},
        {"SM80_16x8x16_F32F16F16F32_TN", 2, 3, "c3"},
        {"SM80_16x8x32_S32S8S8S32_TN", 1, 5, "b1[15:8]"},
        {"SM80_16x8x256_S32U1U1S32_TN_XORPOPC", 0, 33, "a1[1]"},
        {"SM80_8x8x4_F64F64F64F64_TN", 2, 1, "c1"},
    }));
    const Grid operand = figureOf(atom).grids[grid];
    CHECK(registerLabel(operand, operand.type.value(), value) == label);
}

} // namespace warplens
