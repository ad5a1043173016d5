// Descriptors, and the probes that start from an address.

#include "core/cute/analysis/descriptor.hpp"
#include "gpu/verify/packing.hpp"
#include "gpu/verify/verification.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/probe_cases.hpp"

#include <random>

namespace warplens {
namespace {

std::string noteOn(const std::string& source) {
    const Figure figure = figureOf(source);
    return figure.notes.empty() ? "" : figure.notes.back().title + ": " + figure.notes.back().text;
}

} // namespace

TEST_CASE("a descriptor has the offsets and the mode that CuTe gives it") {
    const std::vector<Row> rows = rowsOf("descriptors.jsonl");
    CHECK(rows.size() > 30);
    for (const Row& row : rows) {
        CAPTURE(row.at("input"));
        const WgmmaTile operand = asWgmmaTile(asTensor(valueOf(row.at("input")))).value();
        const Descriptor descriptor = descriptorOf(operand.tile, {}, operand.part);
        const IntTuple fields = valueOf(row.at("expect")).as<IntTuple>();
        const std::int64_t leading = size(fields[0]).value();
        const std::int64_t stride = size(fields[1]).value();
        // The fields have 14 bits each, from bit 16 and bit 32 (PTX ISA, "Matrix Descriptor Format").
        CHECK(static_cast<std::int64_t>(descriptor.bits() >> 16U & 0x3FFFU) == leading);
        CHECK(static_cast<std::int64_t>(descriptor.bits() >> 32U & 0x3FFFU) == stride);
        // They count units of 16 bytes. A swizzled K-major layout does not use the leading offset, and CuTe writes 1.
        const bool usesLeading = !contains(row.at("input"), "Layout_K_SW");
        CHECK(descriptor.leadingBytes == (usesLeading ? std::optional(16 * leading) : std::nullopt));
        CHECK(descriptor.strideBytes == 16 * stride);
        CHECK(static_cast<std::int64_t>(descriptor.bits() >> 62U) == size(fields[2]).value());
    }
}

TEST_CASE("a layout's figure says what its descriptor is, or why there is none") {
    const std::string note = noteOn("tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, Shape<_128,_64>{})");
    CHECK_CONTAINS(note, "K-major, 128-byte swizzle; mode field 1");
    CHECK_CONTAINS(note, "(SBO): 1024 bytes, to the next block along M or N; field 64");
    CHECK_CONTAINS(note, "0, 32, 64, 96 bytes");
    CHECK_CONTAINS(noteOn("Sw<3,3,3> o _0 o (_128,_64):(_64,_1)"), "0x4000004000010000");
    CHECK_CONTAINS(noteOn("Sw<3,4,3> o smem_ptr[16b](unset) o (_64,_64):(_72,_1)"),
                   "looks for (1,0) 128 bytes after (0,0)");
    CHECK(noteOn("Sw<3,3,3> o _0 o (_64,_64):(_72,_1)").empty());
    CHECK_CONTAINS(noteOn("Sw<3,4,3> o smem_ptr[16b](unset) o (_64,_64,_2):(_64,_1,_4100)"),
                   "this tile needs an offset of 8200");
    CHECK_CONTAINS(noteOn("tile_to_shape(GMMA::Layout_K_INTER_Atom<half_t>{}, Shape<_64,_8,_2>{})"),
                   "this tile is 64×8");
    CHECK_CONTAINS(noteOn("tile_to_shape(GMMA::Layout_MN_SW128_Atom<half_t>{}, Shape<_320,_16>{})"), "For 64×16");
}

TEST_CASE("what wgmma read under one swizzle or major refutes the layout of every other") {
    const Claim claim = claimOf(catalogue().require("SM90_64x64x16_F32F16F16_SS"), catalogue());
    REQUIRE(claim.checks.size() == 8);
    int refuted = 0;
    for (const Check& measured : claim.checks) {
        const Measurement measurement = builtInRecordings().front().find(measured.probe->key()).value();
        for (const Check& claimed : claim.checks) {
            // A measurement of another region has other slots altogether.
            if (measured.probe->job().returnedBytes() == claimed.probe->job().returnedBytes()) {
                Evidence evidence{.matches = true};
                claimed.judge(measurement, evidence);
                CHECK(evidence.matches == (&measured == &claimed));
                refuted += !evidence.differences.empty() && evidence.differences.front().numbers ? 1 : 0;
            }
        }
    }
    CHECK(refuted > 20);
}

TEST_CASE("a route that does not fit is refused before it can fault") {
    const auto [route, words] = GENERATE(table<RouteText, std::string>({
        {{{"Layout<Shape<_64,_64>, Stride<_68,_1>>{}"}, {"readA"}}, "at offset 68, which is not a multiple of 8"},
        {{{"Layout<Shape<_48,_64>>{}"}}, "48×64, which is not a multiple of the TiledMMA's 32×16"},
        {{{"Layout<Shape<_64,_64,_2>, Stride<_64,_1,Int<4100>>>{}"}, {"readA"}}, "at offset 4100"},
        {{{"smem"}, {"readA", "readA"}}, "two of the copies load A"},
        {{{"smem"}, {"load", "load", "readA"}}, "only one operand goes through"},
        {{{"smem"}, {"make_tiled_copy_C(Copy_Atom<DefaultCopy, half_t>{}, mma)"}}, "made for C"},
        {{{}, {"load"}}, "needs a shared-memory layout"},
        {{{"smem", "Layout<Shape<_64,_32>>{}"}}, "differ in K"},
        {{{"load"}}, "'load' is a tiled copy, and no layout"},
        {{{"smen"}}, "did you mean smem"},
        {{{"tile_to_shape(GMMA::Layout_K_SW128_Atom<float>{}, Shape<_64,_64>{})"}}, "for 32-bit elements"},
    }));
    const ProbeCase wrong{false, stagedSource, "", route};
    CHECK_CONTAINS(describe(errorOf([&] { return wrong.claim(); })), words);
}

TEST_CASE("a claim that threads own wgmma's operand in shared memory is refused") {
    const std::string atom = "SM90_64x16x16_F32F16F16_RS";
    const ProbeCase wrong{false, replaced(toString(valueOf(atom)), "(_0,(_1,_16))", "(_1,(_1,_16))"), atom};
    CHECK_CONTAINS(describe(errorOf([&] { return wrong.claim(); })), "must have the thread stride 0");
}

TEST_CASE("what no block can run is not measured, and says why") {
    const auto [source, words] = GENERATE(table<std::string, std::string>({
        {tiledMma("Tile<_2048,_2048,_32>"), "2^20 cells"},
        {"make_tiled_mma(" + f16Atom + "{}, Layout<Shape<_8,_8>>{})", "at most 1024 threads"},
        {"make_tiled_mma(SM90_64x256x16_F32F16F16_SS{}, Layout<Shape<_4>>{})", "do not fit in a block's registers"},
        {"SM100_MMA_F16BF16_SS", "needs sm_100a"},
        {"SM100_U8x8_LDSM_T", "needs sm_100"},
    }));
    CHECK_CONTAINS(claimOf(valueOf(source), "", catalogue()).whyNot, words);
}

TEST_CASE("packing a table loses nothing, and a layout packs short") {
    CHECK(packed({5, 6, 15, 16, 25, 26}) == "+ 5 2:1 3:10");
    CHECK(packed({0, 1, 3, 2}) == "^ 0 1 3");
    std::mt19937 random(1);
    for (int round = 0; round < 2000; ++round) {
        Table table(random() % 9);
        std::ranges::generate(table, [&] { return static_cast<std::int32_t>(random() % 3) - 1; });
        CHECK(unpacked(packed(table)) == table);
    }
    CHECK(unpacked(packed({INT32_MIN, INT32_MAX})) == Table{INT32_MIN, INT32_MAX});
}

} // namespace warplens
