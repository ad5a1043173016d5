#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"
#include "core/figure/output/json_output.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <sstream>

namespace warplens {
namespace {

std::string ownersAt(const Figure& figure, const std::string& cell) {
    const CellRef ref = parseCell(figure, cell);
    return toString(figure.grids[ref.grid].ownership()->ownersOf(ref.cell));
}

std::string chainAt(const std::string& source, const std::string& cell) {
    const Figure figure = figureOf(source);
    return toString(inspect(figure, {.selection = selectCell(figure, parseCell(figure, cell))}).chains.at(0));
}

Row jsonOf(const Figure& figure) {
    std::ostringstream out;
    writeJson(out, figure, {});
    return flattened(out.str());
}

} // namespace

TEST_CASE("owners follow the PTX ISA's formulas for m16n8k16") {
    const Figure figure = figureOf(f16Block);
    const auto owner = [&](std::size_t grid, int row, int col) {
        const auto owners = figure.grids[grid].ownership()->ownersOf({row, col});
        REQUIRE(owners.size() == 1);
        return owners.front();
    };
    for (int lane = 0; lane < 32; ++lane) {
        const int group = lane / 4;
        const int pair = lane % 4 * 2;
        for (int i = 0; i < 8; ++i) {
            CHECK(owner(0, group + i / 2 % 2 * 8, pair + i % 2 + i / 4 * 8) == Owner{lane, i});
        }
        for (int i = 0; i < 4; ++i) {
            CHECK(owner(1, group, pair + i % 2 + i / 2 * 8) == Owner{lane, i});
            CHECK(owner(2, group + i / 2 * 8, pair + i % 2) == Owner{lane, i});
        }
    }
    CHECK(figure.grids[0].ownership()->indicesOf(0) == std::vector<std::int64_t>{0, 16, 8, 24, 128, 144, 136, 152});
}

TEST_CASE("an SM70 atom's threads are the lanes of a quad-pair") {
    const Figure figure = figureOf("SM70_8x8x4_F32F16F16F32_TN");
    CHECK(figure.threads == 8);
    CHECK(ownersAt(figure, "A:4,2") == "T16 V2");
    CHECK(errorOf([&] {
              requireThread(figure, 4);
              return 0;
          }).hint == "the threads are 0–3, 16–19");
    CHECK(hasThread(figure, 16));
    CHECK_FALSE(hasThread(figure, 4));
}

TEST_CASE("a cell keeps all of its owners, and gaps are warned of") {
    const Figure figure = figureOf("(2,2):(0,1)", {.tile = Extent{1, 3}});
    CHECK(ownersAt(figure, "0,1") == "T0 V1, T1 V1");
    CHECK(ownersAt(figure, "0,2") == "nobody");
    CHECK(figure.warnings.at(0).message == "TV has 1 cell with no owner");

    const Figure cutes = figureOf(s4BlockOfCute);
    CHECK_CONTAINS(describe(cutes.warnings.at(0)), "the right one is ((_4,_8),(_8)):((_64,_1),(_8))");
    CHECK(cutes.warnings.at(1).message == "B has 96 cells with no owner");
    CHECK(figureOf(replaced(f16Block, "_128", "_256")).warnings.at(0).message ==
          "A has 128 values outside its 16×16 tile");
}

TEST_CASE("the chain leads from thread to offset") {
    CHECK(chainAt(f16Block, "A:8,0") == "T0 V2 → register a1, low half (bits 0–15) → index 8 → (m 8, k 0) → offset 128 "
                                        "(if A is row-major, k contiguous) or 8 (if column-major, m contiguous)");
    CHECK_CONTAINS(chainAt("SM80_16x8x32_S32S8S8S32_TN", "B:1,19"), "T4 V7 → register b1 (bits 24–31)");
    CHECK_CONTAINS(chainAt("SM90_16x8x8_F64F64F64F64_TN", "C:8,1"), "T0 V3 → register c3 (bits 0–63)");
    CHECK_CONTAINS(chainAt("SM90_16x8x8_C64C64C64C64_TN", "C:0,1"), "T0 V1 → register c2–c3");
    CHECK(chainAt("(4,8):(8,1)", "1,2") == "index 9 → (row 1, col 2) → offset 10");
}

TEST_CASE("a cell of C is fed by a row of A and a column of B") {
    const Figure figure = figureOf(f16Atom);
    CHECK(inputsOf(figure, {2, {9, 3}}) == std::vector<Region>{{0, {9, 0}, {9, 15}}, {1, {3, 0}, {3, 15}}});
    CHECK(inputsOf(figure, {0, {9, 3}}).empty());
    CHECK(cellsOf(figure, 5).size() == 8 + 4 + 4);
}

TEST_CASE("JSON lists cells row by row in CuTe's coordinates") {
    const Row atom = jsonOf(figureOf(f16Atom));
    CHECK(atom.at("threads") == "32");
    CHECK(atom.at("grids/1/name") + atom.at("grids/1/rows") + "x" + atom.at("grids/1/cols") == "B8x16");
    CHECK(atom.at("grids/1/owners/25/0/0") == "4"); // n 1, k 9
    CHECK(atom.at("grids/1/owners/25/0/1") == "3");

    const Row layout = jsonOf(figureOf("(2,3):(1,2)"));
    CHECK(layout.at("grids/0/offsets/1") == "2");
    CHECK(layout.at("grids/0/offsets/3") == "1");
}

TEST_CASE("a figure that cannot be drawn says why") {
    const auto [source, tile, words] = GENERATE(table<std::string, std::string, std::string>({
        {"(32,8):(1,32)", "8x8", "reaches index 255"},
        {"(2,2,2):(1,2,4)", "8x1", "rank 3"},
        {"(32,8):(1,32)", "8192x8192", "past the limit"},
        {"(65536,65536):(0,0)", "4x4", "past the limit"},
        {"(32,8):(1,32)", "16by16", "not a tile"},
        {f16Atom, "16x16", "a tile applies to a layout"},
        {"(8,?):(1,8)", "", "the value of ? is needed"},
        {"(4,4):(4611686018427387904,1)", "", "overflows"},

    }));
    const Diagnostic error = errorOf([text = source, size = tile] {
        return figureOf(text, {size.empty() ? std::nullopt : std::optional(parseTile(size))});
    });
    CHECK_CONTAINS(error.message, words);
}

} // namespace warplens
