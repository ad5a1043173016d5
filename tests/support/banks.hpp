#pragma once

#include "core/document/pipeline.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/banks/memory_report.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {

/// A row-major tile of halves, written by 16-byte `cp.async` with 8 threads a row and read by `ldmatrix.x4`.
inline const std::string conflictSource = R"(auto sA = Layout<Shape<_128,_64>, Stride<_64,_1>>{};
auto g2s = make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>{},
                           Layout<Shape<_16,_8>, Stride<_8,_1>>{}, Layout<Shape<_1,_8>>{});
auto mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2,_2,_1>>{});
auto s2r = make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, mma);
)";
inline const std::string swizzledTile = "Sw<3,3,3> o _0 o (_128,_64):(_64,_1)";

[[nodiscard]] inline BanksOptions
banksOn(const std::string& smem, const std::vector<std::string>& copies = {"g2s", "s2r"}, bool seeksFixes = false) {
    return {smem, "", copies, seeksFixes};
}

template <class Options>
[[nodiscard]] Recipe recipeWith(const std::string& view, const Options& options,
                                const std::string& source = conflictSource) {
    Recipe recipe{.source = source, .view = view};
    recipe.viewOptions.set(options);
    return recipe;
}

[[nodiscard]] inline MemoryReport reportOf(const BanksOptions& options, const std::string& source = conflictSource) {
    return *memoryReportOf(
        orThrow(resultOf({.recipe = recipeWith("banks", options, source), .wantsFigure = false}, {catalogue()})));
}

[[nodiscard]] inline Figure figureOf(const BanksOptions& options, const std::string& source = conflictSource,
                                     const std::string& view = "banks") {
    return *orThrow(resultOf({recipeWith(view, options, source)}, {catalogue()})).figure;
}

/// The access of a row of `banks.jsonl`.
[[nodiscard]] inline WarpAccess accessOf(const Row& row) {
    std::string addresses;
    for (int lane = 0; lane < warpSize; ++lane) {
        addresses += row.at("addresses/" + std::to_string(lane)) + ",";
    }
    return parseAccess(row.at("op"), std::stoll(row.at("bytes")), addresses);
}

/// A traits header that holds its copy atom and its MMA apart, and whose swizzle is switched off.
inline const std::string unswizzledTraits = R"(template <int kRows> struct Traits {
  static constexpr int kSwizzle = 0;
  using TiledMma = TiledMMA<MMA_Atom<SM80_16x8x16_F32F16F16F32_TN>, Layout<Shape<_2,_1,_1>>, Tile<_32,_16,_16>>;
  using ReadAtomT = Copy_Atom<SM75_U16x8_LDSM_T, half_t>;
  using ReadAtom = Copy_Atom<SM75_U32x4_LDSM_N, half_t>;
  using SmemLayoutAtom = decltype(composition(Swizzle<kSwizzle, 3, 3>{}, Layout<Shape<_8,_64>, Stride<_64,_1>>{}));
  using SmemLayoutA = decltype(tile_to_shape(SmemLayoutAtom{}, Shape<Int<kRows>,_64>{}));
  using Load = decltype(make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>{},
                                        Layout<Shape<_8,_8>, Stride<_8,_1>>{}, Layout<Shape<_1,_8>>{}));
};)";

} // namespace warplens
