#pragma once

#include "gpu/verify/claim.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {

/// A claim, and whether the hardware should bear it out.
struct ProbeCase {
    bool isRight = true;
    std::string source;
    std::string atom;
    RouteText route;

    [[nodiscard]] Claim claim() const {
        return claimOf(valueOf(source), atom, catalogue(), evaluateRoute(route, source, {}, catalogue()));
    }
};

inline const std::string stagedSource =
    "auto mma = " + tiledMma("Tile<_32,_32,_16>") + ";\n" +
    R"(auto smem = tile_to_shape(composition(Swizzle<3,3,3>{}, Layout<Shape<_8,_64>, Stride<_64,_1>>{}), Shape<_64,_64>{});
auto load = make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>{},
                            Layout<Shape<_16,_8>, Stride<_8,_1>>{}, Layout<Shape<_1,_8>>{});
auto readA = make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, mma);
auto readB = make_tiled_copy_B(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, mma);
mma)";

/// Right and wrong claims for each kind of probe. `tests/data/worker-output.gz` has a GPU's answers to them, in order.
[[nodiscard]] inline std::vector<ProbeCase> probeCases() {
    const auto blockOf = [](const std::string& source) { return toString(valueOf(source)); };
    const std::string wgmma = "SM90_64x16x16_F32F16F16_RS";
    const std::string sparse = "SM90::GMMA::SPARSE::GMMA_64x8x32_F32F16F16_RS";
    const std::string hopper =
        "make_tiled_mma(SM90_64x32x16_F32F16F16_SS<GMMA::Major::K, GMMA::Major::MN>{}, Layout<Shape<_2>>{})";
    const std::string kMajor = "tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, Shape<_128,_64>{})";
    const std::string mnMajor = "tile_to_shape(GMMA::Layout_MN_SW64_Atom<half_t>{}, Shape<_64,_64>{})";
    // Its vectors are aligned, but their elements are out of order.
    const std::string shuffled = "Layout<Shape<_64,Shape<_2,_2,_2,_8>>, Stride<_64,Stride<_1,_4,_2,_8>>>{}";
    const std::string overlapping = "Layout<Shape<_64,_64>, Stride<_32,_1>>{}";
    const auto staged = [](const std::string& subject) { return stagedSource + ";\n" + subject; };
    return {
        {true, wgmma},
        {true, sparse},
        {true, "SM90_64x8x16_F16F16F16_SS<GMMA::Major::MN, GMMA::Major::K>"},
        {false, replaced(blockOf(wgmma), "(_64,_8,_512)", "(_8,_64,_512)"), wgmma},
        {false, replaced(blockOf(sparse), "(_64,_8,_1024)", "(_64,_1024,_8)"), sparse},
        {false, replaced(blockOf(wgmma), "(_0,(_1,_16))", "(_0,(_16,_1))"), wgmma},
        {true, "tile_to_shape(GMMA::Layout_K_SW64_Atom<half_t>{}, Shape<_16,_64,_2>{})"},

        {true, "Copy_Atom<SM75_U16x8_LDSM_T, half_t>"},
        {true, "Copy_Atom<SM75_U32x1_LDSM_N, int4b_t>"},
        {true, blockOf("Copy_Atom<SM90_U32x2_STSM_N, float>")},
        {true, "Copy_Atom<SM75_U32x1_MOVM_T, half_t>"},
        {true, "Copy_Atom<SM80_CP_ASYNC_CACHEALWAYS_ZFILL<uint64_t>, half_t>"},
        {false, blockOf("Copy_Atom<SM75_U32x4_LDSM_N, half_t>"), "SM75_U16x8_LDSM_T"},
        {false, blockOf("Copy_Atom<SM90_U16x4_STSM_T, half_t>"), "SM90_U32x2_STSM_N"},
        // As CuTe 4.3.5 has it, without the transpose.
        {false,
         replaced(blockOf("Copy_Atom<SM75_U32x1_MOVM_T, half_t>"), "((_4,_8),(_1,_2)):((_16,_1),(_1,_8))",
                  "(_32,_2):(_2,_1)"),
         "SM75_U32x1_MOVM_T"},

        {true, staged("load")},
        {true, staged("readA"), "", {{"smem"}}},
        {true, staged("make_tiled_copy_C(Copy_Atom<SM90_U32x4_STSM_N, half_t>{}, mma)")},
        {true,
         "make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, float>{}, Layout<Shape<_4,_8>>{}, Layout<Shape<_8>>{})"},
        {false, staged("load"), "", {{shuffled}}},
        {false, staged("readA"), "", {{shuffled}}},

        {true, tiledMma("Tile<_128,_128,_32>")},
        {true, "make_tiled_mma(SM70_8x8x4_F32F16F16F32_NT{}, Layout<Shape<_2,_1,_1>>{})"},
        {true, "make_tiled_mma(SM80_16x8x128_S32U1U1S32_TN_XORPOPC{}, Layout<Shape<_1,_2,_2>>{})"},
        {true, "make_tiled_mma(" + sparse + "{}, Layout<Shape<_1,_1,_2>>{})"},
        {true, "make_tiled_mma(SM90::GMMA::SPARSE::GMMA_64x8x16_F32TF32TF32_SS_TN<>{})"},
        {true, hopper},
        {false, "atom = " + swappedBlock + "\nmake_tiled_mma(atom, Layout<Shape<_2,_2>>{})", f16Atom},
        {false, tiledMma("Tile<_32,_16,Layout<Shape<_8,_4>, Stride<_1,_4>>>")},

        {true, stagedSource, "", {{"smem"}, {"load", "readA", "readB"}}},
        {true, hopper, "", {{kMajor, mnMajor}}},
        {false, stagedSource, "", {{shuffled}, {"readB"}}},
        {false, stagedSource, "", {{overlapping}}},
    };
}

} // namespace warplens
