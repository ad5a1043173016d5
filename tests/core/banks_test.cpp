// The bank model, the addresses of copies, vectors, sectors and fixes.

#include "core/figure/model/repeated_grid.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/banks/layout_source.hpp"
#include "tests/support/banks.hpp"
#include "tests/support/catch.hpp"

#include <algorithm>
#include <set>

namespace warplens {
namespace {

/// As the rows of `addresses.jsonl` weigh an offset.
std::int64_t weightOf(std::int64_t thread, std::int64_t value) {
    return (31 * thread + 7 * value * value + value) % 1009 + 1;
}

std::int64_t checksumOfCopy(const Row& row) {
    const MemoryReport report = reportOf(banksOn("smem", {"copy"}), row.at("input"));
    CHECK(report.copies.front().isWriter == (row.at("side") == "D"));
    const Traffic& traffic = report.patternOf(0).traffic;
    const Offsets offsets = tileOffsets(report.tileOf(0), traffic.region());
    std::int64_t sum = 0;
    for (std::int64_t thread = 0; thread < traffic.threads(); ++thread) {
        for (std::int64_t value = 0; value < traffic.values(); ++value) {
            sum += offsets(traffic.cellOf(thread, value).value()) * weightOf(thread, value);
        }
    }
    return sum;
}

std::int64_t checksumOfOperand(const Row& row) {
    const Figure figure = figureOf(row.at("input"));
    const Grid grid = repeatedOver(figure.grids[gridNamed(figure, row.at("operand"))],
                                   {std::stoll(row.at("rows")), std::stoll(row.at("cols"))});
    std::int64_t sum = 0;
    for (const std::int32_t thread : grid.ownership()->threads()) {
        for (std::int32_t value = 0; value < grid.ownership()->valuesPerThread(); ++value) {
            sum += grid.ownership()->indexOf({thread, value}) * weightOf(thread, value);
        }
    }
    return sum;
}

std::string copyOf(const std::string& atom, const std::string& threads, const std::string& values) {
    return "make_tiled_copy(Copy_Atom<" + atom + ">{}, " + threads + ", " + values + ")";
}

const std::string downAColumn = copyOf("UniversalCopy<float>, float", "(32,1):(1,32)", "(1,1):(1,1)");
const std::string alongARow = copyOf("UniversalCopy<float>, float", "(1,32):(32,1)", "(1,1):(1,1)");
const std::string inVectors = copyOf("UniversalCopy<uint128_t>, float", "(4,8):(8,1)", "(1,4):(4,1)");

AccessPattern globalPatternOf(const std::string& gmem, const std::string& copy) {
    return reportOf({"", gmem, {copy}}).copies.front().global.value();
}

/// What every fix must do: keep the shape, give each element a place of its own, and cost what it says.
void checkFix(const Fix& fix, const BanksOptions& options) {
    CAPTURE(fix.change);
    for (const std::string& text : {toString(fix.layout), toCpp(fix.layout)}) {
        const MemoryReport after = reportOf(banksOn(text, options.copies));
        CHECK(after.misfit(false).empty());
        for (std::size_t copy = 0; copy < options.copies.size(); ++copy) {
            CHECK(after.costsOf(0, copy).total == fix.costs[copy].total);
        }
    }
    CHECK(toString(evaluate(toPython(fix.layout), catalogue(), {Dialect::Python}).subject) == toString(fix.layout));
    const MemoryTile tile = memoryTileOf({Iterator(), fix.layout}, 32);
    std::set<std::int64_t> offsets;
    for (std::int64_t index = 0; index < tile.extent().rows * tile.extent().cols; ++index) {
        offsets.insert(tile.offsetOf(tile.extent().cellAt(index)));
    }
    CHECK(tile.extent() == reportOf(options).tileOf(0).extent());
    CHECK(std::ssize(offsets) == tile.extent().rows * tile.extent().cols);
    CHECK(*offsets.rbegin() <= FlatLayout(fix.layout.layout).highest());
}

} // namespace

TEST_CASE("the bank model gives the wavefronts that Nsight Compute counted") {
    const std::vector<Row> rows = rowsOf("banks.jsonl");
    REQUIRE(rows.size() == 490);
    for (const Row& row : rows) {
        CAPTURE(row.at("op"), row.at("bytes"), row.at("pattern"));
        const WarpAccess access = accessOf(row);
        CHECK(costOf(access).actual == std::stoll(row.at("wavefronts")));
        CHECK(scheduleOf(access).cost() == costOf(access));
        CHECK(collisionsOf(access).empty() == (costOf(access).excess() == 0));
    }
}

TEST_CASE("no wavefront of a schedule takes two words from one bank") {
    for (const Row& row : rowsOf("banks.jsonl")) {
        const WarpAccess access = accessOf(row);
        const Schedule schedule = scheduleOf(access);
        std::map<std::pair<int, std::int32_t>, std::int64_t> lines;
        bool isServable = true;
        for (int lane = 0; lane < warpSize; ++lane) {
            for (const std::int32_t bank :
                 access.isActive(lane) ? banksOf(access, lane) : std::vector<std::int32_t>()) {
                const std::int64_t line = access.addresses[lane] / nvidia.bytesPerLine();
                isServable =
                    isServable && lines.try_emplace({schedule.wavefront[lane], bank}, line).first->second == line;
            }
        }
        CHECK(isServable);
    }
}

TEST_CASE("a bad instruction is refused with its cause") {
    const auto messageFor = [](const char* operation, std::optional<std::int64_t> bytes, const std::string& addresses) {
        return errorOf([&] { return parseAccess(operation, bytes, addresses); }).message;
    };
    const std::string eight = "0,16,32,48,64,80,96,112";
    CHECK(messageFor("ldmatrix.x1", {}, eight) == "no error");
    CHECK_CONTAINS(messageFor("ld", 4, eight), "this list has 8");
    CHECK_CONTAINS(messageFor("ld", 3, eight), "1, 2, 4, 8 or 16");
    CHECK_CONTAINS(messageFor("ldg", 4, eight), "ldg");
    CHECK_CONTAINS(messageFor("ldmatrix.x1", {}, replaced(eight, "48", "40")), "lane 3 has the address 40");
    CHECK_CONTAINS(messageFor("ldmatrix.x1", {}, replaced(eight, "48", "-2")), "lane 3 has '-2'");
}

TEST_CASE("every thread's values are where CuTe's partitions have them") {
    for (const Row& row : rowsOf("addresses.jsonl")) {
        CAPTURE(row.at("input"));
        CHECK((row.contains("side") ? checksumOfCopy(row) : checksumOfOperand(row)) == std::stoll(row.at("expect")));
    }
}

TEST_CASE("ldmatrix on a row-major tile has an 8-way conflict, which a swizzle or a padding removes") {
    const MemoryReport report = reportOf(banksOn("sA", {"g2s", "s2r"}, true));
    CHECK(report.costsOf(0, 0).worst == Cost{4, 4});
    CHECK(report.costsOf(0, 1).worst == Cost{32, 4});
    REQUIRE(report.layouts() == 3);
    CHECK(report.textOf(1) == swizzledTile);
    CHECK(report.fix(1)->extraBytes == 0);
    CHECK(report.textOf(2) == "(_128,_64):(_72,_1)");
    CHECK(report.fix(2)->extraBytes == std::int64_t{127} * 8 * 2);
    // The same texts are compiled in addresses.jsonl.
    CHECK(toCpp(report.fix(1)->layout) == "composition(Swizzle<3,3,3>{}, Layout<Shape<_128,_64>, Stride<_64,_1>>{})");
    CHECK(toCpp(report.fix(2)->layout) == "Layout<Shape<_128,_64>, Stride<Int<72>,_1>>{}");

    const MemoryReport hopper = reportOf(
        banksOn("tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, Shape<_128,_64>{})", {"g2s", "s2r"}, true));
    CHECK(hopper.costsOf(0, 0).excessive + hopper.costsOf(0, 1).excessive == 0);
    CHECK(hopper.layouts() == 1);
}

TEST_CASE("every fix is a layout of the same tile, costs what it says, and they come best first") {
    for (const BanksOptions& options :
         {banksOn("sA", {"g2s", "s2r"}, true), banksOn("(32,32):(32,1)", {alongARow, downAColumn}, true),
          banksOn("(32,32):(32,1)", {inVectors, downAColumn}, true), banksOn("(128,64):(68,1)", {"g2s", "s2r"}, true),
          banksOn("(32,192):(192,1)", {"g2s", "s2r"}, true),
          banksOn("Sw<1,3,3> o _0 o (_64,_64,_2):(_64,_1,_4096)", {"g2s", "s2r"}, true)}) {
        CAPTURE(options.smem);
        const std::vector<Fix> fixes = reportOf(options).search.value().fixes;
        REQUIRE_FALSE(fixes.empty());
        CHECK(std::ranges::is_sorted(fixes, {},
                                     [](const Fix& fix) { return std::pair(fix.wavefronts(), fix.extraBytes); }));
        for (const Fix& fix : fixes) {
            checkFix(fix, options);
        }
    }
}

TEST_CASE("a transpose gets the textbook's padding of one, unless a vector is in the way") {
    const FixSearch scalar = reportOf(banksOn("(32,32):(32,1)", {alongARow, downAColumn}, true)).search.value();
    CHECK(scalar.obstacle.empty());
    CHECK(scalar.fixes.front().change == "Swizzle<5,0,5>");
    CHECK(toString(scalar.fixes.back().layout) == "(_32,_32):(_33,_1)");

    const std::string source = "wide = " + inVectors + "\ncolumn = " + downAColumn;
    const FixSearch mixed = reportOf(banksOn("(32,32):(32,1)", {"wide", "column"}, true), source).search.value();
    CHECK_CONTAINS(mixed.obstacle,
                   "wide is in the way: column on its own would have no conflict with Swizzle<5,0,5>, but that splits");
    // A column of 32 words can reach only every fourth bank.
    CHECK(mixed.fixes.front().costs[1].worst == Cost{4, 1});
}

TEST_CASE("where CuTe cannot slice a swizzle over the given strides, the tile is cut into strips") {
    const std::string fourARow = copyOf("SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t", "(32,4):(4,1)", "(1,8):(8,1)");
    // The first text is compiled in addresses.jsonl.
    for (const auto& [smem, fix] : {std::pair("(128,96):(96,1)", "(_128,(_32,_3)):(_32,(_1,_4096))"),
                                    {"(128,128):(128,1)", "(_128,(_32,_4)):(_32,(_1,_4096))"}}) {
        const BanksOptions options = banksOn(smem, {fourARow, "s2r"}, true);
        const MemoryReport report = reportOf(options);
        CHECK(report.textOf(1) == std::string("Sw<2,3,3> o _0 o ") + fix);
        CHECK(report.fix(1)->isConflictFree());
        checkFix(*report.fix(1), options);
    }
}

TEST_CASE("a tile may be read through a transposed view, with a warning") {
    const std::string readV = "make_tiled_copy_B(Copy_Atom<SM75_U16x4_LDSM_T, half_t>{}, mma)";
    const MemoryReport both = reportOf(banksOn("sA", {"g2s", readV}, true));
    CHECK_CONTAINS(both.warnings.front().message, "transposed view");
    CHECK(both.copies[1].instruction == "ldmatrix.x2.trans");
    CHECK(both.costsOf(0, 1).total == reportOf(banksOn("(64,128):(1,64)", {readV})).costsOf(0, 0).total);
    CHECK(both.textOf(1) == swizzledTile);
    CHECK_FALSE(reportOf(banksOn("sA", {readV})).misfit(false).empty());
    CHECK_CONTAINS(reportOf(banksOn("(128,64):(32,1)")).warnings.front().message, "share an address");
}

TEST_CASE("a request's sectors are those that its addresses touch") {
    CHECK(globalPatternOf("(4096,4096):(4096,1)", alongARow).costs.worst == Cost{4, 4});
    CHECK(globalPatternOf("(4096,4096):(4096,1)", downAColumn).costs.worst == Cost{32, 4});
    CHECK(globalPatternOf("(4096,4096):(4097,1)", alongARow).costs.worst == Cost{5, 4});
    CHECK(globalPatternOf("(4096,4096):(4096,1)", inVectors).costs.worst == Cost{16, 16});
}

TEST_CASE("the widest vector names the stride that limits it") {
    CHECK(globalPatternOf("(64,64):(64,1)", inVectors).widest.bits == 128);
    const AccessPattern misaligned = globalPatternOf("(64,64):(66,1)", inVectors);
    CHECK_FALSE(misaligned.fits());
    CHECK(misaligned.widest.bits == 64);
    CHECK(misaligned.widest.limit == "the stride 66 of mode 0 is not a multiple of 4");
    const AccessPattern across = globalPatternOf("(64,64):(1,64)", inVectors);
    CHECK(across.widest.bits == 32);
    CHECK(across.widest.stride == 64);
    CHECK_CONTAINS(reportOf(banksOn("Sw<3,2,3> o _0 o (_128,_64):(_64,_1)")).misfit(false),
                   "Sw<3,2,3> moves pieces of 4");
}

TEST_CASE("an auto-vectorizing copy takes the widest vector that the layout allows") {
    const std::string copy =
        copyOf("AutoVectorizingCopyWithAssumedAlignment<128>, float", "(4,8):(8,1)", "(1,4):(4,1)");
    CHECK(reportOf(banksOn("(32,32):(32,1)", {copy})).copies.front().instruction == "st of 16 bytes");
    CHECK(reportOf(banksOn("(32,32):(34,1)", {copy})).copies.front().instruction == "st of 8 bytes");
    CHECK(reportOf(banksOn("make_layout(make_shape(32, 32), make_stride(32, 1))", {"c"}),
                   conflictSource + "auto c = make_tiled_copy(Copy_Atom<AutoVectorizingCopy, float>{}, "
                                    "Layout<Shape<_4,_8>, Stride<_8,_1>>{}, Layout<Shape<_1,_4>>{});")
              .copies.front()
              .instruction == "st of 4 bytes");
    const BanksOptions options = banksOn("(32,32):(33,1)", {copy}, true);
    checkFix(reportOf(options).search.value().fixes.at(0), options);
}

TEST_CASE("what does not fit says what it needs") {
    const Diagnostic narrow = errorOf([] {
        return valueOf("make_tiled_copy_B(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, make_tiled_mma(" + f16Atom + "{}))");
    });
    CHECK_CONTAINS(describe(narrow), "ldmatrix.x4 needs 8 values; B has 4; widen N to 16");
    const auto messageFor = [](const BanksOptions& options) {
        return describe(errorOf([&] { return figureOf(options); }));
    };
    CHECK_CONTAINS(messageFor(banksOn("(128,64):(65,1)")), "the stride 65 of mode 0 is not a multiple of 8");
    CHECK_CONTAINS(messageFor(banksOn("(8,64):(64,1)")), "not a multiple of s2r's 32×16");
    CHECK_CONTAINS(messageFor(banksOn("sA", {"g2s", alongARow})), "a tile have one type");
    CHECK_CONTAINS(messageFor(banksOn("sA", {"mma"})), "'mma' is a tiled MMA, and no tiled copy");
    CHECK_CONTAINS(messageFor(banksOn("(65536,4096):(4096,1)")), "past the limit");
}

} // namespace warplens
