// What Banks offers and guesses in a source, and writing a fix back into it.

#include "core/base/text.hpp"
#include "core/document/pipeline.hpp"
#include "core/views/banks/apply_fix.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/choices.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {
namespace {

Result banksIn(const std::string& source, BanksOptions options = {}, std::vector<std::string> definitions = {}) {
    Recipe recipe{.source = source, .options = {.definitions = std::move(definitions)}, .view = "banks"};
    recipe.viewOptions.set(std::move(options));
    return resultOf({recipe, Occasion::Opened}, {catalogue()}, {});
}

const std::string cppReader = "auto s2r = make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, "
                              "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}));\n";
const std::string pythonReader =
    "mma = cute.make_tiled_mma(cute.nvgpu.warp.MmaF16BF16Op(cutlass.Float16, cutlass.Float32, (16, 8, 16)))\n"
    "atom = cute.make_copy_atom(cute.nvgpu.warp.LdMatrix8x8x16bOp(False, 4), cutlass.Float16)\n"
    "s2r = cute.make_tiled_copy_A(atom, mma)\n";

} // namespace

TEST_CASE("Banks waits for a header's open names, and then pairs its copy atoms with its MMA") {
    const Result waiting = banksIn(unswizzledTraits);
    CHECK_CONTAINS(describe(waiting.error.value(), asFlags), "-D kRows=");
    CHECK(waiting.viewOptions.get<BanksOptions>() == BanksOptions());

    std::string guarded = unswizzledTraits;
    guarded.insert(guarded.find('\n'), "static_assert(kRows % 32 == 0);");
    CHECK(banksIn(guarded, {}, {"kRows=6"}).viewOptions.get<BanksOptions>() == BanksOptions());

    const Result result = orThrow(banksIn(unswizzledTraits, {}, {"kRows=64"}));
    const auto options = result.viewOptions.get<BanksOptions>();
    CHECK(options.smem == "Traits::SmemLayoutA");
    CHECK(options.copies == std::vector<std::string>{"Traits::Load", "Traits::ReadAtom for Traits::TiledMma:A"});
    std::vector<std::string> labels;
    for (const CopyChoice& choice : copyChoices(options, *result.outline, catalogue())) {
        labels.push_back(choice.label + (choice.isWriter ? " writes" : ""));
    }
    CHECK(join(labels, ", ") == "Load writes, ReadAtomT for TiledMma:A, ReadAtomT for TiledMma:B, "
                                "ReadAtom for TiledMma:A, ReadAtom for TiledMma:B");

    const std::string spelt = "make_tiled_copy_A(Traits::ReadAtom{}, Traits::TiledMma{})";
    const Result same = orThrow(banksIn(unswizzledTraits, {options.smem, "", {spelt}}, {"kRows=64"}));
    CHECK(toString(*memoryReportOf(same)->copies.at(0).copy) == toString(*memoryReportOf(result)->copies.at(1).copy));
}

TEST_CASE("a fix is applied with the smallest edit, and the edited source has no conflict") {
    const auto [reader, before, fix, after] = GENERATE(table<std::string, std::string, std::size_t, std::string>({
        {cppReader,
         "constexpr int bits = 1; // few\nauto sA = composition(Swizzle<bits,3,3>{}, make_layout(Shape<_16,_64>{}, "
         "LayoutRight{}));",
         1,
         "constexpr int bits = 3; // few\nauto sA = composition(Swizzle<bits,3,3>{}, make_layout(Shape<_16,_64>{}, "
         "LayoutRight{}));"},
        {cppReader,
         "constexpr int bits = 1, rows = 2;\nauto sA = composition(Swizzle<bits,3,3>{}, make_layout(Shape<_16,_64>{}, "
         "LayoutRight{}));",
         1,
         "constexpr int bits = 1, rows = 2;\nauto sA = composition(Swizzle<3, 3, 3>{}, make_layout(Shape<_16,_64>{}, "
         "LayoutRight{}));"},
        {cppReader, "using sA = Layout<Shape<_16,_64>, Stride<_64,_1>>;", 1,
         "using sA = decltype(composition(Swizzle<3,3,3>{}, Layout<Shape<_16,_64>, Stride<_64,_1>>{}));"},
        {cppReader, "using sA = decltype(make_layout(Shape<_16,_64>{}, LayoutRight{}));", 2,
         "using sA = Layout<Shape<_16,_64>, Stride<Int<72>,_1>>;"},
        {cppReader, "cute::Layout sA = cute::make_layout(cute::Shape<cute::_16,cute::_64>{}, cute::LayoutRight{});", 1,
         "auto sA = cute::composition(cute::Swizzle<3,3,3>{}, cute::make_layout(cute::Shape<cute::_16,cute::_64>{}, "
         "cute::LayoutRight{}));"},
        {cppReader,
         "auto rows = make_layout(Shape<_16,_64>{}, LayoutRight{});\nTensor sA = "
         "make_tensor(make_smem_ptr((half_t*)nullptr), rows);",
         2,
         "auto rows = Layout<Shape<_16,_64>, Stride<Int<72>,_1>>{};\nTensor sA = "
         "make_tensor(make_smem_ptr((half_t*)nullptr), rows);"},
        {pythonReader, "sA = cute.make_layout(\n    (16, 64), stride=(64, 1)\n)  # é\nn = 3", 2,
         "sA = cute.make_layout((16, 64), stride=(72, 1))  # é\nn = 3"},
        {pythonReader, "sA = cute.make_layout((16, 64), stride=(64, 1))", 1,
         "sA = cute.make_composed_layout(cute.make_swizzle(3, 3, 3), 0, cute.make_layout((16, 64), stride=(64, 1)))"},
    }));
    CAPTURE(before);
    const BanksOptions options{"sA", "", {"s2r"}, true};
    const Result result = orThrow(banksIn(reader + before, options));
    const AppliedFix applied = applyFix(result.recipe, *memoryReportOf(result), fix, {catalogue()});
    CHECK(applied.source == reader + after);
    CHECK(memoryReportOf(orThrow(banksIn(applied.source, options)))->costsOf(0, 0).excessive == 0);
}

TEST_CASE("an applied fix names what else it changes, and one without a place in the source is refused") {
    const Result result = orThrow(banksIn(unswizzledTraits, {.seeksFixes = true}, {"kRows=64"}));
    CHECK(toString(applyFix(result.recipe, *memoryReportOf(result), 1, {catalogue()})) ==
          "Edited line 2. That also changes SmemLayoutAtom.");

    const Result typed =
        orThrow(banksIn(cppReader, {"make_layout(Shape<_16,_64>{}, LayoutRight{})", "", {"s2r"}, true}));
    CHECK_THROWS_AS(applyFix(typed.recipe, *memoryReportOf(typed), 1, {catalogue()}), InputError);
}

} // namespace warplens
