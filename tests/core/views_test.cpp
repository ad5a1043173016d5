// The figures of banks, of an element's way and of a comparison, and their place in a document.

#include "core/document/document.hpp"
#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"
#include "core/figure/output/text_output.hpp"
#include "core/views/compare/compare_view.hpp"
#include "core/views/compare/operand_handover.hpp"
#include "core/views/view_table.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <sstream>

namespace warplens {
namespace {

using Texts = std::vector<std::string>;

Texts linksOf(const Figure& figure, const std::string& cell) {
    Texts names;
    for (const CellRef& ref : cellsLinkedTo(figure, parseCell(figure, cell))) {
        names.push_back(cellName(figure, ref));
    }
    return names;
}

std::string figureLineAt(const Figure& figure, const std::string& cell) {
    return statusLine(figure, {parseCell(figure, cell)});
}

Texts gridsOf(const Figure& figure) {
    Texts names(figure.grids.size());
    std::ranges::transform(figure.grids, names.begin(), &Grid::name);
    return names;
}

OperandHandover handoverOf(const std::string& source, const std::string& from = "C", const std::string& to = "A") {
    return *warplens::handoverOf(
        orThrow(resultOf({recipeWith("compare", CompareOptions{from, to}, source)}, {catalogue()})));
}

std::string onWarps(const std::string& warps) {
    return "make_tiled_mma(" + f16Atom + "{}, Layout<Shape<" + warps + ">>{})";
}

} // namespace

TEST_CASE("the banks view opens on the worst instruction, and links a lane, its elements and its banks") {
    const Figure figure = figureOf(banksOn("sA"));
    CHECK(figure.title == "s2r: 8-way conflict");
    CHECK(gridsOf(figure) == Texts{"Lanes", "Tile", "Banks"});
    // Lane 21 gives the row 5 of the third matrix, which starts at column 8.
    CHECK(figureLineAt(figure, "Tile:5,11") ==
          "Tile (row 5, col 11):  lane 21 (T21 V3) → (row 5, col 11) → byte 662 (offset "
          "331) → bank 5 → wavefront 21 (phase 2)");
    CHECK(linksOf(figure, "Tile:5,11").back() == "Banks (wavefront 21, bank 5)");
    const Texts ofWord = linksOf(figure, "Banks:21,5");
    CHECK(Texts(ofWord.end() - 2, ofWord.end()) == Texts{"Tile (row 5, col 10)", "Tile (row 5, col 11)"});
    CHECK(linksOf(figure, "Lanes:2,5").size() == 8);
    CHECK(inspect(figure, {.selection = {parseCell(figure, "Lanes:2,5")}}).remarks ==
          Texts{"A conflict: lanes 16–23 need 8 different words in each of banks 4–7."});
    CHECK_CONTAINS(figureLineAt(figure, "Banks:0,31"), "idle");
}

TEST_CASE("a step goes to another part of the tile, and a phase dims the other lanes") {
    BanksOptions options = banksOn("sA");
    options.parseStep("1,1,5,2");
    const Figure figure = figureOf(options);
    // Warp 1 has rows 16–31 of each 32, and four instructions go down before one goes across.
    CHECK(figure.grids[1].origin == Cell{48, 16});
    CHECK_CONTAINS(figureLineAt(figure, "Tile:48,16"), "lane 0 (T32 V40)");
    CHECK(figure.emphasis.description() == "threads 16–23");
    CHECK_CONTAINS(errorOf([&] { return parseCell(figure, "Tile:0,0"); }).hint, "row runs from 48 to 63");
    CHECK_CONTAINS(errorOf([&] {
                       options.parseStep("1,x");
                       return 0;
                   }).message,
                   "is not a step");
}

TEST_CASE("a warp without an active lane still has a picture") {
    BanksOptions options = banksOn("(2,64):(64,1)", {"g2s"});
    options.parseStep("0,3");
    const Figure figure = figureOf(options);
    CHECK_CONTAINS(figure.warnings.front().hint, "inactive");
    CHECK_CONTAINS(figureLineAt(figure, "Lanes:0,0"), "takes no part");
}

TEST_CASE("an element's way leads from global memory to the operand") {
    BanksOptions options = banksOn(swizzledTile);
    options.gmem = "(128,64):(4096,1)";
    const Figure figure = figureOf(options, conflictSource, "way");
    CHECK(gridsOf(figure) == Texts{"Global", "Shared", "Registers", "A"});
    // Row 9 has its second chunk of 8 at place 1 ^ 1, and by the PTX ISA (m 9, k 10) is a3's low half in lane 5.
    CHECK(figureLineAt(figure, "Global:9,10") ==
          "Global (row 9, col 10):  global offset 36874 (moved by T73 V2) → shared byte 1156 (bank 1) → "
          "registers T5 V6, T69 V6 → operand A T5 V6, T69 V6 (register a3.lo)");
    CHECK(linksOf(figure, "Shared:9,2") ==
          Texts{"Global (row 9, col 10)", "Registers (row 9, col 10)", "A (m 9, k 10)"});
}

TEST_CASE("an epilogue's way leads from the accumulator to global memory, past the padding") {
    const BanksOptions options =
        banksOn("(32,64):(72,1)", {"make_tiled_copy_C(Copy_Atom<SM90_U32x2_STSM_N, half_t>{}, mma)", "out"});
    const Figure figure =
        figureOf(options,
                 conflictSource + "auto out = make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, half_t>{}, "
                                  "Layout<Shape<_16,_8>, Stride<_8,_1>>{}, Layout<Shape<_1,_8>>{});",
                 "way");
    CHECK(gridsOf(figure) == Texts{"C", "Source", "Shared", "Global"});
    CHECK_CONTAINS(figureLineAt(figure, "Shared:1,0"), "padding");
    CHECK(linksOf(figure, "Shared:1,8").front() == "C (m 1, n 0)");
}

TEST_CASE("whether an accumulator can be the next A depends on the warps and the atom") {
    const OperandHandover stacked = handoverOf(onWarps("_4,_1,_1"));
    CHECK(stacked.verdict() == Movement::SameThread);
    CHECK(stacked.moves().size() == 8);
    for (const Move& move : stacked.moves()) {
        CHECK(move.values == std::vector{move.value});
    }

    // Each warp needs all 16 columns of its rows, and has 8.
    const OperandHandover square = handoverOf(onWarps("_2,_2,_1"));
    CHECK(square.verdict() == Movement::SharedMemory);
    CHECK(square.counts == std::array<std::int64_t, 3>{512, 0, 512});

    // Lane t of a quad has columns 2t and 2t + 1, and needs t and t + 4.
    const OperandHandover tf32 = handoverOf("SM80_16x8x8_F32TF32TF32F32_TN");
    CHECK(tf32.verdict() == Movement::Shuffle);
    CHECK(tf32.counts == std::array<std::int64_t, 3>{32, 96, 0});
    CHECK(sourceText(tf32, tf32.moves(1).front(), true) == "c1 of T0");
    CHECK(tf32.to.markOf({0, 0}) == Mark::None);
    CHECK(tf32.to.markOf({0, 1}) == Mark::Mild);
}

TEST_CASE("a comparison knows wgmma's operands, split K and copies") {
    const std::string hopper = "struct T { using Qk = SM90_64x64x16_F32F16F16_SS<GMMA::Major::K, GMMA::Major::K>; };\n"
                               "using Pv = SM90_64x32x16_F32F16F16_RS<GMMA::Major::K, GMMA::Major::MN>;";
    CHECK(handoverOf(hopper, "T::Qk:C", "Pv:A").verdict() == Movement::SameThread);
    CHECK(handoverOf(hopper, "Pv:C", "T::Qk:A").verdict() == Movement::SharedMemory);
    CHECK_CONTAINS(handoverOf(onWarps("_1,_1,_2")).warnings.front().message, "partial sums");
    CHECK(handoverOf(conflictSource, "s2r:D", "mma:A").verdict() == Movement::SameThread);
    CHECK_CONTAINS(errorOf([&] { return handoverOf(hopper, "T::Qk", "Pv:A"); }).message, "names no operand");
    CHECK_CONTAINS(errorOf([&] { return handoverOf(hopper, "Pv:D", "Pv:A"); }).hint, "A, B, C");
    CHECK_CONTAINS(errorOf([&] { return handoverOf(conflictSource, "sA:C", "mma:A"); }).message, "no MMA or copy");
}

TEST_CASE("a view's options are guessed from the source's names, outlive an edit, and are saved") {
    const Tools tools{catalogue()};
    Recipe recipe{.source = conflictSource, .view = "banks"};
    const Result guessed = resultOf({recipe, Occasion::Opened}, tools);
    CHECK(guessed.viewOptions.get<BanksOptions>() == banksOn("sA"));

    BanksOptions options{"sA", "(128,64):(64,1)", {"g2s", "s2r"}, true, 2, 1, 3, 99, 1};
    recipe.viewOptions.set(options);
    recipe.viewOptions.set(CompareOptions{"mma:C", "mma:A"});
    const Result stepped = resultOf({recipe, Occasion::Choice}, tools, guessed);
    CHECK(stepped.viewOptions.get<BanksOptions>().instruction == 15);
    CHECK(stepped.viewOptions.get<CompareOptions>().to == "mma:A");
    CHECK(parseDocument(toJson({stepped.recipe})).recipe == stepped.recipe);

    recipe.source += "// a remark";
    CHECK(resultOf({recipe, Occasion::Edit}, tools, stepped).analysis == stepped.analysis);
    recipe.source = replaced(recipe.source, "Stride<_64,_1>", "Stride<Int<68>,_1>");
    options.preview = 0;
    recipe.viewOptions.set(options);
    const Result torn = resultOf({recipe, Occasion::Edit}, tools, stepped);
    CHECK(torn.figure == stepped.figure);
    CHECK_CONTAINS(torn.error.value().hint, "it fits " + swizzledTile);
    CHECK(memoryReportOf(torn)->layouts() > 1);
}

TEST_CASE("the window and a command get the same figure from every view that needs no compiler") {
    Recipe recipe = recipeWith("", banksOn("sA"));
    recipe.viewOptions.set(CompareOptions{"mma:C", "mma:A"});
    const auto textFor = [&](Occasion occasion) {
        std::ostringstream out;
        writeText(out, *orThrow(resultOf({recipe, occasion}, {catalogue()})).figure, {});
        return out.str();
    };
    for (const ViewType* view : viewTypes()) {
        recipe.view = view->name;
        CAPTURE(recipe.view);
        CHECK((!view->listsNames || textFor(Occasion::Opened) == textFor(Occasion::Command)));
    }
}

} // namespace warplens
