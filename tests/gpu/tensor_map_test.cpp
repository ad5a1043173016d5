// Tensor maps: their bytes, their rules, their picture and their probe.

#include "core/figure/model/guide.hpp"
#include "core/figure/output/json_output.hpp"
#include "core/lang/editing/source_builder.hpp"
#include "gpu/probes/elements.hpp"
#include "gpu/probes/tensor_map_probe.hpp"
#include "gpu/verify/verification.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/loopback.hpp"
#include "tests/support/tensor_maps.hpp"

#include <sstream>

namespace warplens {
namespace {

const std::string swizzledMap = "TensorMap(dtype=half_t, dims=[256, 64], strides=[512], box=[64, 8], "
                                "element_strides=[1, 1], swizzle=128, coords=[0, 0], smem_offset=0)";

const std::string encodingCall = R"(void encode(half* data) {
  CUtensorMap map{};
  constexpr uint32_t rank = 2;
  uint64_t size[rank] = {256, 64};
  uint64_t pitch[5] = {sizeof(half), 256 * sizeof(half), 0, 0, 0};
  std::array<uint32_t, 2> box = {64, 8};
  uint32_t steps[] = {1, 1};
  CHECK(cuTensorMapEncodeTiled(&map, CUtensorMapDataType::CU_TENSOR_MAP_DATA_TYPE_FLOAT16, rank, data, size, pitch + 1,
      box.data(), steps, CU_TENSOR_MAP_INTERLEAVE_NONE, CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_NONE,
      CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
})";

/// What the probe would return for a box that wrote the runs of this row.
std::vector<Bytes> buffersFor(const Row& row, const Probe& probe) {
    const std::int64_t first = valueOf(row.at("input")).as<TensorMap>().sharedOffset - TensorMapProbe::guardBytes;
    std::vector<Bytes> buffers;
    for (const std::size_t size : probe.job().returnedBytes()) {
        Bytes buffer = bytesOf({std::stoi(row.at("bytes")), 1});
        const std::int64_t header = std::ssize(buffer);
        buffer.resize(size, '\xFF');
        for (int run = 0; row.contains("runs/" + std::to_string(run) + "/0"); ++run) {
            const auto part = [&](const char* index) {
                return std::stoll(row.at("runs/" + std::to_string(run) + index));
            };
            const std::int64_t start = header + part("/0") - first;
            const std::int64_t source = part("/1");
            for (std::int64_t i = part("/2"); i-- > 0;) {
                buffer.at(start + i) =
                    static_cast<char>(source < 0 ? 0 : (source + i + 1) >> (7 * buffers.size()) & 127);
            }
        }
        buffers.push_back(std::move(buffer));
    }
    return buffers;
}

} // namespace

TEST_CASE("a tensor map writes the bytes that an H100 wrote, and is refused where that refused it") {
    for (const Row& row : rowsOf("tma.jsonl.gz")) {
        CAPTURE(row.at("input"));
        if (row.contains("error")) {
            CHECK_CONTAINS(errorOf([&] { return valueOf(row.at("input")); }).message,
                           row.at("error") == "refused" ? "the driver refuses" : "the GPU faults");
            continue;
        }
        const TensorMap map = valueOf(row.at("input")).as<TensorMap>();
        Row found{{"input", toString(map)}, {"bytes", std::to_string(map.transactionBytes())}};
        for (int number = 0; const auto& [sharedByte, globalByte, length] : runsOf(map)) {
            const std::string run = "runs/" + std::to_string(number++);
            found[run + "/0"] = std::to_string(sharedByte);
            found[run + "/1"] = std::to_string(globalByte);
            found[run + "/2"] = std::to_string(length);
        }
        CHECK(found == row);
    }
}

TEST_CASE("a tensor map may be pasted as the driver's call, or come from the form or a TMA atom") {
    CHECK(sourceOf(TensorMapPlan{"half_t", {64, 256}, {8, 64}, {}, 128}) == swizzledMap + "\n");
    CHECK(toString(valueOf(encodingCall)) == swizzledMap);
    CHECK(toString(valueOf(replaced(encodingCall, "pitch + 1", "&pitch[1]"))) == swizzledMap);
    CHECK_CONTAINS(errorOf([] {
                       return evaluate(
                           replaced(replaced(encodingCall, "CHECK(", "auto r = ("), "LEAVE_NONE", "LEAVE_16B"),
                           catalogue());
                   }).message,
                   "does not model");
    const Figure ofAtom = figureOf("make_tma_atom(SM90_TMA_LOAD{}, make_tensor(make_gmem_ptr<half_t>(nullptr), "
                                   "make_shape(64, 256), make_stride(256, _1{})), GMMA::Layout_K_SW128_Atom<half_t>{}, "
                                   "Shape<_8,_64>{})");
    CHECK(toString(*ofAtom.tensorMap) == swizzledMap);
    CHECK_CONTAINS(ofAtom.subtitle, "One SM90_TMA_LOAD moves 1024 bytes");
    CHECK(toString(valueOf("TensorMap(half_t, [256, 64], [512], [64, 8], swizzle=128)")) == swizzledMap);
}

TEST_CASE("the picture of a tensor map links the box with shared memory, and says what wgmma can read") {
    const Figure figure = figureOf(swizzledMap);
    const CellRef inBox{0, {3, 1}};
    const CellRef inShared{1, {3, 1 ^ 3}};
    const CellRef inTensor{2, {3, 1}};
    CHECK(figure.guide->linksOf(figure, inBox) == std::vector{inShared, inTensor});
    CHECK(figure.guide->linksOf(figure, inShared) == std::vector{inBox, inTensor});
    CHECK(figure.guide->linksOf(figure, inTensor) == std::vector{inBox, inShared});
    CHECK(figure.guide->linksOf(figure, {2, {8, 0}}).empty());

    // Rows 58 to 65 and chunks 7 to 10, in a tensor of 62 rows and 10 chunks.
    const Figure atCorner = figureOf("TensorMap(half_t, [76, 62], [160], [32, 8], coords=[56, 58])");
    const Grid& around = atCorner.grids.at(2);
    CHECK(around.origin == Cell{50, 3});
    CHECK(atCorner.guide->linksOf(atCorner, {0, {3, 2}}).back() == CellRef{2, {11, 6}});
    CHECK(around.extent.rows == 12);
    CHECK(around.extent.cols == 7);
    CHECK(atCorner.guide->linksOf(atCorner, {0, {4, 2}}).size() == 1);
    std::ostringstream json;
    writeJson(json, figure, {});
    CHECK_CONTAINS(json.str(), R"("tma":{"bytes":1024,"runs":[[0,0,128],[128,528,16],)");

    CHECK_CONTAINS(figure.subtitle, "wgmma can read it");
    CHECK_CONTAINS(figureOf(replaced(swizzledMap, "swizzle=128", "swizzle=0")).subtitle, "16 bytes apart");
    CHECK_CONTAINS(figureOf(replaced(swizzledMap, "offset=0", "offset=128")).subtitle, "within the swizzle's pattern");
}

TEST_CASE("the bytes that an H100 wrote confirm the right claim about a tensor map alone") {
    Recording recording{"H100"};
    const std::vector<Claim> claims = claimsAboutBoxes(16);
    for (const Row& row : rowsOf("tma.jsonl.gz")) {
        const auto claim = std::ranges::find(claims, row.at("input"),
                                             [](const Claim& one) { return one.checks.front().probe->key(); });
        if (claim != claims.end()) {
            const Probe& probe = *claim->checks.front().probe;
            recording.add(probe.key(), probe.decode(buffersFor(row, probe)));
        }
    }
    for (const Verdict& verdict : verifyByRecordings(claims, {&recording, 1}).verdicts) {
        CAPTURE(verdict.atom);
        CHECK(verdict.evidence.value().matches == (verdict.atom == "right"));
    }
}

TEST_CASE("a tensor map reaches the worker whole, and one that would fault gets no probe") {
    TensorMap map = valueOf(swizzledMap).as<TensorMap>();
    const Job job = tensorMapClaim(map).checks.front().probe->job();
    Loopback channel;
    Wire(channel).send(job);
    CHECK(Wire(channel).receiveJob() == job);
    map.sharedOffset = 64;
    CHECK_CONTAINS(errorOf([&] { return tensorMapClaim(map); }).message, "misaligned address");
}

} // namespace warplens
