#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"
#include "core/figure/output/json_output.hpp"
#include "core/figure/output/text_output.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <sstream>

namespace warplens {
namespace {

const std::string warps = "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, ";

/// The text that `show` prints, after the warnings.
std::string shown(const std::string& source, const std::string& cell = {}) {
    const Figure figure = figureOf(source);
    std::ostringstream out;
    for (const Diagnostic& warning : figure.warnings) {
        out << "warning: " << describe(warning) << '\n';
    }
    writeText(out, figure, {.selection = cell.empty() ? Selection() : selectCell(figure, parseCell(figure, cell))});
    return out.str();
}

Row jsonOf(const std::string& source, const FigureOptions& options = {}) {
    std::ostringstream out;
    writeJson(out, figureOf(source, options), {});
    return flattened(out.str());
}

} // namespace

TEST_CASE("an operand in shared or tensor memory has no owners") {
    const Row wgmma = jsonOf("SM90_64x8x16_F32F16F16_RS<GMMA::Major::K, GMMA::Major::K>");
    CHECK(wgmma.contains("grids/0/owners/0/0/0"));
    CHECK(wgmma.at("grids/1/memory") == "shared");
    CHECK_FALSE(wgmma.contains("grids/1/owners/0/0/0"));

    const std::string tcgen05 = "SM100_MMA_F16BF16_TS<half_t, half_t, float, 128, 64, UMMA::Major::K, UMMA::Major::K>";
    CHECK(jsonOf(tcgen05).at("grids/0/memory") + jsonOf(tcgen05).at("grids/2/memory") == "tensortensor");
    CHECK(jsonOf(toString(valueOf(tcgen05))).at("grids/2/memory") == "tensor");
    CHECK(jsonOf("Copy_Atom<SM100_TMEM_LOAD_32dp32b4x, float>").at("grids/0/memory") == "tensor");
}

TEST_CASE("a tcgen05 MMA says which CTA has each part") {
    const Row pair =
        jsonOf("SM100_MMA_F16BF16_2x1SM_SS<half_t, half_t, float, 256, 64, UMMA::Major::K, UMMA::Major::K>");
    // CuTe's layouts of A and B give CTA 1 the thread strides 128 and 32.
    CHECK(pair.at("grids/0/parts/1/row") == "128");
    CHECK(pair.at("grids/1/parts/1/row") == "32");
    CHECK(pair.at("grids/2/parts/1/cta") == "1");
    CHECK(pair.at("grids/2/parts/1/cols") == "64");
}

TEST_CASE("a copy from tensor memory is drawn as lanes and columns") {
    const Row load = jsonOf("make_tmem_copy(SM100_TMEM_LOAD_16dp256b2x{}, make_tensor(make_tmem_ptr<float>(0), "
                            "Layout<Shape<_128,_64>, Stride<_65536,_1>>{}))");
    REQUIRE(load.at("grids/0/rows") + "x" + load.at("grids/0/cols") == "128x16");
    // CuTe's partition_D gives thread 37 the cell (33,2) first, and (41,10) as its value 6.
    const auto ownerOf = [&](int lane, int column) {
        const std::string cell = "grids/0/owners/" + std::to_string(lane * 16 + column) + "/0/";
        return load.contains(cell + "0") ? "T" + load.at(cell + "0") + "V" + load.at(cell + "1") : "none";
    };
    CHECK(ownerOf(33, 2) == "T37V0");
    CHECK(ownerOf(41, 10) == "T37V6");
    CHECK(ownerOf(16, 0) == "none");
}

TEST_CASE("a swizzle on bytes is drawn as the hardware applies it, and both answers carry a warning") {
    const std::string atom = "GMMA::Layout_K_SW128_Atom<half_t>{}";
    const Evaluation called = evaluate(atom + "(1, 0)", catalogue());
    CHECK(toString(called.subject) == "64");
    CHECK_CONTAINS(called.warnings.at(0).message, "at offset 72");
    CHECK(jsonOf(atom).at("grids/0/offsets/64") == "72");
    CHECK_CONTAINS(shown(atom), "warning: the picture shows where the elements are in memory");
    CHECK(jsonOf("make_tensor(make_smem_ptr<half_t>(p), " + atom + ")(1, _)").at("grids/0/offsets/8") == "64");
    CHECK(jsonOf("Sw<3,4,3>_smem_ptr[16b](0x480) o (_64):(_1)").at("grids/0/offsets/8") == "64");
}

TEST_CASE("modes past the second are sliced") {
    CHECK(jsonOf("(2,2,3,2):(1,2,4,12)").at("grids/0/offsets/3") == "3");
    const Row sliced = jsonOf("(2,2,3,2):(1,2,4,12)", {.slice = {2, 1}});
    CHECK(sliced.at("grids/0/offsets/3") == "23");
    CHECK_FALSE(sliced.contains("grids/0/offsets/4"));
    CHECK_CONTAINS(errorOf([] { return figureOf("(2,2,3):(1,2,4)", {.slice = {3}}); }).message,
                   "mode 2 has no slice 3");
    CHECK(figureOf("((2,3,4),5):((1,2,6),24)").grids[0].periods.rows == std::vector<std::int64_t>{2, 6});
}

TEST_CASE("an identity tensor's cells hold coordinates") {
    const Row tile = jsonOf("local_tile(make_identity_tensor(make_shape(64, 64)), Shape<_4,_8>{}, make_coord(2, 3))");
    CHECK(tile.at("grids/0/coordinates/9/0") == "9");
    CHECK(tile.at("grids/0/coordinates/9/1") == "25");
}

TEST_CASE("a result stands beside its inputs, and linked cells have the same offset") {
    const std::string source =
        GENERATE(as<std::string>{}, "composition((6,2):(8,2), (4,3):(3,1))", "zipped_divide((8,12):(12,1), (4,3))",
                 "flat_divide((8,12):(12,1), make_tile(2:4, 3))");
    const Figure figure = figureOf(source);
    const std::size_t last = listedGrids(figure).size() - 1;
    const Grid& result = figure.grids[last];
    for (std::int64_t index = 0; index < result.extent.rows * result.extent.cols; ++index) {
        const CellRef cell{last, result.extent.cellAt(index)};
        const std::vector<CellRef> linked = cellsLinkedTo(figure, cell);
        REQUIRE(linked.size() == last);
        CHECK(figure.grids[0].offsets()->offsetOf(linked[0].cell) == result.offsets()->offsetOf(cell.cell));
        CHECK(cellsLinkedTo(figure, linked[0]) == std::vector{cell});
    }
    CHECK(jsonOf(source).at("grids/0/name") == "R");
    CHECK(jsonOf(source).at("inputs/0/name") == "A");
}

TEST_CASE("a divide's input is coloured by the tile that each element is in") {
    const std::string divide = GENERATE(as<std::string>{}, "logical", "zipped", "tiled", "flat");
    // The last tiles down are ragged.
    const Figure figure = figureOf(divide + "_divide((10,6):(6,1), (4,3))");
    for (std::int64_t index = 0; index < 60; ++index) {
        const Cell cell = figure.grids[0].extent.cellAt(index);
        CHECK(figure.grids[0].tileOf(cell) == cell.row / 4 + 3 * (cell.col / 3));
    }
    const CellRef inResult = cellsLinkedTo(figure, {0, {5, 4}}).at(0);
    CHECK(figure.grids[inResult.grid].tileOf(inResult.cell) == 4);
}

TEST_CASE("a blocked product's tiles are blocks, and a raked one's are spread out") {
    const auto tileAt = [](const std::string& product, Cell cell) {
        return figureOf(product + "_product((2,2):(1,2), (3,4):(1,3))").grids.back().tileOf(cell);
    };
    CHECK(tileAt("blocked", {3, 5}) == 3 / 2 + 3 * (5 / 2));
    CHECK(tileAt("raked", {3, 5}) == 3 % 3 + 3 * (5 % 4));
}

TEST_CASE("companions are drawn, and leave the text, the JSON and the numbers of grids alone") {
    const auto [source, name, cell, offset] = GENERATE(table<std::string, std::string, Cell, std::int64_t>({
        {"Sw<3,3,3> o _0 o (_8,_64):(_64,_1)", "Before", {1, 0}, 64},
        {"(2,2,3):(1,2,4)", "L(_,_,2)", {1, 1}, 11},
    }));
    const Figure figure = figureOf(source);
    CHECK(figure.grids[gridNamed(figure, name)].offsets()->offsetOf(cell) == offset);
    CHECK(parseCell(figure, "1,1").grid == 0);
    CHECK(jsonOf(source).at("grids/0/name") == "L");
    CHECK_FALSE(jsonOf(source).contains("grids/1/name"));
    CHECK_FALSE(contains(shown(source), name));
}

TEST_CASE("a click on an atom or on its bare layout first says why the index is column-major") {
    const std::string layoutOfA = "make_layout(make_shape(make_shape(4,8),make_shape(2,2,2)), "
                                  "make_stride(make_stride(32,1),make_stride(16,8,128)))";
    // By the PTX ISA, value 1 of lane 5 is row 1 and column 3 of A.
    const auto [source, cell] =
        GENERATE_REF(table<std::string, std::string>({{f16Block, "A:1,3"}, {layoutOfA, "5,1"}, {layoutOfA, "A:1,3"}}));
    const Figure figure = figureOf(source);
    const Inspection inspection = inspect(figure, {.selection = selectCell(figure, parseCell(figure, cell))});
    CHECK_CONTAINS(inspection.remarks.at(0), "index is m + 16·k = 49. An index always counts column-major");
    CHECK_CONTAINS(inspection.remarks.at(1), ".row.col is about registers");
    CHECK(toString(inspection.chains.at(0)).starts_with("T5 V1"));
}

TEST_CASE("a thread/value layout's table and tile are linked") {
    const Figure figure = figureOf("(4,2):(2,1)", {.tile = Extent{2, 4}});
    CHECK(cellsLinkedTo(figure, parseCell(figure, "Indices:3,1")) == std::vector{parseCell(figure, "1,3")});
    CHECK(cellsLinkedTo(figure, parseCell(figure, "1,3")) == std::vector{parseCell(figure, "Indices:3,1")});
}

TEST_CASE("ldmatrix's matrices are outlined on both sides") {
    const Figure figure = figureOf("Copy_Atom<SM75_U32x2_LDSM_N, half_t>");
    CHECK_CONTAINS(figure.grids[0].heading, "shared memory");
    CHECK_CONTAINS(figure.grids[1].heading, "registers");
    CHECK(figure.grids[1].blocks.rows == std::vector<Cut>{{8, Border::Warp}});
    CHECK_CONTAINS(figureOf("Copy_Atom<SM90_U32x2_STSM_N, half_t>").grids[0].heading, "registers");
}

TEST_CASE("bad tilings are warned of, with their cells marked") {
    const auto [source, words, cell] = GENERATE(table<std::string, std::string, std::string>({
        {warps + "Layout<_1>{}, Tile<_16, Layout<Shape<_8,_2>,Stride<_1,_4>>>{})",
         "not a bijection: it reaches 4 more than once", "C:0,4"},
        {warps + "Layout<_1>{}, Tile<_16, Layout<Shape<_8,_2>,Stride<_1,_4>>>{})", "C has 64 cells with no owner",
         "C:0,12"},
        {warps + "Layout<Shape<_4,_1>>{}, Tile<_32>{})",
         "the tile of 32 is smaller than the 64 covered by 4 atoms of 16", "C:0,1"},
        {"make_tiled_copy(Copy_Atom<DefaultCopy,float>{}, Layout<Shape<_4,_8>,Stride<_16,_1>>{})", "never reaches 8",
         "D:1,0"},
    }));
    CAPTURE(source);
    CHECK_CONTAINS(shown(source), words);
    const Figure figure = figureOf(source);
    const CellRef ref = parseCell(figure, cell);
    CHECK(isMiscounted(figure.grids[ref.grid], ref.cell));
    CHECK_FALSE(contains(shown(warps + "Layout<Shape<_2,_2>>{}, Tile<_32,_32,_16>{})"), "warning"));
}

TEST_CASE("the inspector names modes and says where their sizes come from") {
    const std::string mma =
        "auto mma = " + warps +
        "Layout<Shape<_2,_2>>{});\nauto s = make_tensor(make_smem_ptr<half_t>(p), Shape<_128,_32,_3>{});\n";
    const std::string copy = mma + "auto copy = make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, mma);\n";
    const auto [source, words] = GENERATE_REF(table<std::string, std::string>({
        {mma + "mma.get_slice(0).partition_A(s)",
         "MMA = (_2,_2,_2): a thread's values in one instruction: 16×16 ÷ 32 threads"},
        {mma + "mma.get_slice(0).partition_fragment_A(s).layout()",
         "MMA_M = _4: repeats: 128 along M ÷ (16 per atom × 2 atoms)"},
        {mma + "partition_shape_C(mma, Shape<_64,_64>{})", "MMA_N = _4: repeats: 64 along N ÷ (8 per atom × 2 atoms)"},
        {mma + "mma", "N = 16: 8 per atom × 2 atoms × 1 repeat"},
        {copy + "copy.get_slice(0).partition_S(s)", "CPY_M = _4: tiles: 128 in mode 0 ÷ 32 per tile"},
        {copy + "copy", "CPY = (_8,_1): a thread's values in one tile: 8 per instruction × 1 instruction"},
        {mma + "local_tile(s, Shape<_32,_8>{}, make_coord(1, _))",
         "tiles 1 = _4: kept by '_': 32 in mode 1 ÷ 8 per tile"},
        {"logical_divide(10:1, 4)", "rest = _3: copies of the tile: 10 ÷ 4, rounded up"},
    }));
    CHECK_CONTAINS(shown(source), words);
    CHECK_CONTAINS(shown(warps + "Layout<Shape<_2,_2>>{}, Tile<_32,_32,_16>{})", "C:17,25"),
                   "T100 (warp 3, lane 4) V5 (MMA 1, MMA_M 0, MMA_N 1) → register c5");
    CHECK_CONTAINS(shown(copy + "copy", "D:9,1"), "It comes from T9 V1, T73 V1.");
}

} // namespace warplens
