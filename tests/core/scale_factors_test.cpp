// The scale factors of a block-scaled MMA on their way to tensor memory. The layouts are those of CuTe 4.3.5.

#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {
namespace {

const std::string scaledMma =
    "using SF = cutlass::float_ue8m0_t;\nusing Config = cutlass::detail::Sm1xxBlockScaledConfig<32>;\n"
    "auto mma = make_tiled_mma(SM100_MMA_MXF4_SS<float_e2m1_t, float_e2m1_t, float, SF, 128, 256, 32, "
    "UMMA::Major::K, UMMA::Major::K>{});\nauto tile = Shape<_128,_256,_256>{};\n";

} // namespace

TEST_CASE("TMA moves scale factors in pairs, so their coordinates have a fraction as a stride") {
    const std::string source =
        scaledMma +
        "auto smem = Config::deduce_smem_layoutSFA(mma, tile);\n"
        "auto g = make_tensor(make_gmem_ptr<SF>(nullptr), Config::tile_atom_to_shape_SFA(make_shape(512, 512, 1024, "
        "2)));\n"
        "auto atom = make_tma_atom_A_sm100<uint16_t>(SM90_TMA_LOAD{}, g, smem, tile, mma, "
        "Layout<Shape<_1,_1,_1,_1>>{});\n"
        "auto all = atom.get_tma_tensor(shape(g));\n"
        "auto part = mma.get_slice(0).partition_A(local_tile(all, tile, make_coord(_,_,_), Step<_1,X,_1>{}));\n"
        "auto s = make_tensor(make_smem_ptr<SF>(nullptr), smem);\n"
        "auto [boxes, to] = tma_partition(atom, Int<0>{}, Layout<_1>{}, group_modes<0,3>(s), group_modes<0,3>(part));";
    const auto [subject, expected] = GENERATE(table<std::string, std::string>({
        {"all.layout()", "(((_32,_4),4),((_32,_4),8),(_1,2)):(((_8@0,_2@0),_1@2),((_0,_1/_2@0),_1@1),(_0,_1@3))"},
        {"coalesce(all.layout())", "(_32,_4,4,_32,_4,8,2):(_8@0,_2@0,_1@2,_0,_1/_2@0,_1@1,_1@3)"},
        {"part.layout()", "(((_32,_4),(_32,_2)),_1,(_2,_2),4,4,(_1,2)):"
                          "(((_8@0,_2@0),(_0,_1/_2@0)),_0,(_1@0,_1@1),_1@2,_2@1,(_0,_1@3))"},
        {"boxes.layout()", "(((_512,_2),_32),4,4,(_1,2)):(((_1/_2@0,_1@1),_0),_1@2,_2@1,(_0,_1@3))"},
        {"boxes(_, 1, _, 1)", "ArithTuple(_0,_0,1,1) o (((_512,_2),_32),4):(((_1/_2@0,_1@1),_0),_2@1)"},
    }));
    CAPTURE(subject);
    CHECK(valueOrCause(source, subject) == expected);
}

TEST_CASE("a printed fraction is read back, and half a step is no coordinate") {
    CHECK(valueOrCause("coalesce((_4,_2):(_1/_2@0,_2@0))", "") == "_8:_1/_2@0");
    CHECK(valueOrCause("_4:_2/_4@1", "") == "_4:_1/_2@1");
    CHECK_CONTAINS(valueOrCause("auto l = (_4,_2):(_1/_2@0,_1@1);", "l(_1,_1)"), "is a fraction");
    CHECK_CONTAINS(errorOf([] { return figureOf("(_4,_2):(_1/_2@0,_1@1)"); }).message, "is a fraction");
}

TEST_CASE("a copy to tensor memory reads scale factors through descriptors") {
    const std::string source =
        scaledMma +
        "auto smem = Config::deduce_smem_layoutSFB(mma, tile);\n"
        "auto t = make_tensor<decltype(mma)::FrgTypeSFB>(shape(smem));\n"
        "auto c = make_utccp_copy(SM100_UTCCP_4x32dp128bit_1cta{}, make_tensor(t.data(), filter_zeros(t.layout())));\n"
        "auto part = c.get_slice(0).partition_S(make_tensor(make_smem_ptr<SF>(nullptr), filter_zeros(smem)));";
    CHECK(valueOrCause(source, "get_utccp_smem_desc_tensor<SM100_UTCCP_4x32dp128bit_1cta>(part).layout()") ==
          "((((_32,_1),_1,_1,_4),_1),_2,_1,_2):((((_1,_1),_1,_1,_0),_0),_32,_0,_64)");
}

} // namespace warplens
