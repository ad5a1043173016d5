#include "core/lang/editing/source_builder.hpp"
#include "core/lang/editing/vocabulary.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {

TEST_CASE("highlighting tells the kinds of words apart, in broken text too") {
    const Vocabulary vocabulary(catalogue());
    const std::string text = "auto x = size(Shape<_2, " + f16Atom + " \"a//b\" /* é";
    bool isInComment = false;
    std::vector<WordKind> kinds;
    for (const Highlight& highlight : vocabulary.highlight(text, Language::Cpp, isInComment)) {
        kinds.push_back(highlight.kind);
    }
    CHECK(kinds == std::vector{WordKind::Keyword, WordKind::Variable, WordKind::Function, WordKind::Type,
                               WordKind::Number, WordKind::Atom, WordKind::String, WordKind::Comment});
    CHECK(isInComment);
    CHECK(vocabulary.highlight("a */ 8", Language::Cpp, isInComment) ==
          std::vector<Highlight>{{{0, 4}, WordKind::Comment}, {{5, 6}, WordKind::Number}});
}

TEST_CASE("completion offers what starts with the word, then what contains it") {
    const auto [source, first] = GENERATE(table<std::string, std::string>({
        {"zipped_d", "zipped_divide"},
        {"f(sm80_16x8x16_f32b", "SM80_16x8x16_F32BF16BF16F32_TN"},
        {"U32x4_LDSM", "SM75_U32x4_LDSM_N"},
        {"auto make_believe = 1;\nmake_", "make_believe"},
        {"// make_", ""},
        {"128", ""},
    }));
    CAPTURE(source);
    const Completions completions = Vocabulary(catalogue()).complete(source, source.size());
    CHECK((completions.choices.empty() ? "" : completions.choices.front().word) == first);
}

TEST_CASE("a bracket finds its partner") {
    CHECK(matchingBracket("((4,2),8)", 0) == 8);
    CHECK(matchingBracket("((4,2),8)", 5) == 1);
    CHECK_FALSE(matchingBracket("4,2),8", 3));
    CHECK_FALSE(matchingBracket("(4", 1));
}

TEST_CASE("the form's tiled MMA has the tile and the threads that were asked for, for every atom") {
    for (const CatalogueEntry& entry : catalogue().entries()) {
        if (entry.kind != AtomKind::Mma || (entry.ptx.starts_with("wgmma") && !contains(entry.name, "x24x"))) {
            continue;
        }
        CAPTURE(entry.name);
        MmaPlan plan{entry.name, {{2, 1, 1}}};
        plan.tile = smallestTile(plan, catalogue());
        plan.tile[Axis::N] *= 3;
        const TiledMma mma = valueOf(sourceOf(plan, catalogue())).as<TiledMma>();
        CHECK(size(mma.threads).value() == 2 * size(mma.atom.layouts.threadIds).value());
        CHECK(tileSize(mma, Axis::N).value() == 3 * mma.atom.layouts.shape[Axis::N]);
    }
    CHECK(errorOf([] { return sourceOf(MmaPlan{f16Atom, {{2, 2, 1}}, {{48, 16, 16}}}, catalogue()); }).message ==
          "the atoms cover 32 along m, which does not divide the tile's 48");
}

TEST_CASE("the form's tiled copy covers its tile once, with neighbouring threads side by side") {
    const bool isRowMajor = GENERATE(true, false);
    const Extent tile = GENERATE(Extent{64, 64}, Extent{128, 32}, Extent{96, 192});
    const Figure figure =
        figureOf(sourceOf(CopyPlan{"UniversalCopy<uint128_t>", "half_t", 4, tile, isRowMajor}, catalogue()));
    const Ownership& owners = *figure.grids[0].ownership();
    CHECK(figure.threads == 128);
    CHECK(figure.grids[0].extent == tile);
    CHECK(figure.warnings.empty());
    // The eight values of one instruction are contiguous.
    CHECK(owners.ownersOf(isRowMajor ? Cell{0, 7} : Cell{7, 0}).front() == Owner{0, 7});
}

TEST_CASE("the form says why a copy does not fit, and writes a copy of an operand") {
    const auto problem = [](Extent tile) {
        return errorOf([&] { return sourceOf(CopyPlan{"UniversalCopy<uint128_t>", "half_t", 4, tile}, catalogue()); })
            .message;
    };
    CHECK_CONTAINS(problem({16, 60}), "moves 8 elements at once");
    CHECK_CONTAINS(problem({8, 64}), "128 threads cover 16 rows at once");
    const MmaPlan plan{f16Atom, {{2, 2, 1}}, {{32, 32, 16}}};
    CHECK(figureOf(sourceOfOperandCopy(plan, Operand::B, "SM75_U32x4_LDSM_N", catalogue())).title ==
          "Tiled copy 32×16");
}

} // namespace warplens
