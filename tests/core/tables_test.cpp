// The hardware description, and the analyses when they are fed plain tables. Every expected value is worked out in the
// comment beside it.

#include "core/figure/model/inspection.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/banks/traffic.hpp"
#include "core/views/compare/handover_figure.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {
namespace {

/// The owners of a tile in which `cellOf(thread, value)` is the cell of each value.
template <class CellOf>
Ownership ownerTable(Extent extent, int threads, int values, int lanesPerWarp, const CellOf& cellOf) {
    std::vector<std::vector<std::int64_t>> indices(threads);
    for (std::int64_t thread = 0; thread < threads; ++thread) {
        for (std::int64_t value = 0; value < values; ++value) {
            indices[thread].push_back(extent.indexOf(cellOf(thread, value)));
        }
    }
    return {extent, std::move(indices), lanesPerWarp};
}

template <class OffsetOf>
Offsets offsetTable(Extent extent, const OffsetOf& offsetOf) {
    std::vector<std::int64_t> ofCell(extent.rows * extent.cols);
    for (std::int64_t index = 0; index < std::ssize(ofCell); ++index) {
        ofCell[index] = offsetOf(extent.cellAt(index));
    }
    return {extent, std::move(ofCell)};
}

/// Each thread has one row of a tile.
Ownership rowPerThread(Extent extent, int lanesPerWarp, std::int64_t flippedBits = 0) {
    return ownerTable(extent, static_cast<int>(extent.rows), static_cast<int>(extent.cols), lanesPerWarp,
                      [=](std::int64_t thread, std::int64_t value) { return Cell{thread ^ flippedBits, value}; });
}

Offsets pitchedRows(std::int64_t pitch) {
    return offsetTable({32, 32}, [=](Cell cell) { return cell.row * pitch + cell.col; });
}

} // namespace

TEST_CASE("a block has the shared memory that the CUDA Programming Guide gives its architecture") {
    for (const auto& [name, kib] : {std::pair("61", 48),
                                    {"70", 96},
                                    {"75", 64},
                                    {"80", 163},
                                    {"86", 99},
                                    {"87", 163},
                                    {"89", 99},
                                    {"90a", 227},
                                    {"100a", 227},
                                    {"120", 99}}) {
        CAPTURE(name);
        CHECK(hardwareOf(parseArchitecture(name)).maxSharedBytes == std::int64_t{kib} * 1024);
    }
}

TEST_CASE("banks are counted from a table of owners and a table of offsets") {
    // Each of 32 instructions reads one column of floats.
    const Traffic words(rowPerThread({32, 32}, 32), {.bytes = 4}, 32, nvidia);
    REQUIRE(words.instructions() == 32);
    // With rows of 32 words a column lies in one bank, with 34 in every second bank, and with 33 in all of them.
    CHECK(summarizeCosts(words, pitchedRows(32), costOf).total == Cost{1024, 32});
    CHECK(summarizeCosts(words, pitchedRows(34), costOf).total == Cost{64, 32});
    CHECK(summarizeCosts(words, pitchedRows(33), costOf).total == Cost{32, 32});
    // Rotating each row by its number does the same. No sum of a row's part and a column's part can describe that.
    const Offsets rotated = offsetTable({32, 32}, [](Cell cell) { return cell.row * 32 + (cell.row + cell.col) % 32; });
    CHECK(summarizeCosts(words, rotated, costOf).total == Cost{32, 32});
    CHECK_FALSE(rotated.overlap());
    CHECK(pitchedRows(31).overlap());

    // Vectors of 16 bytes are served in 4 phases of 8 lanes, which collide unless the rows are 4 banks apart.
    const Traffic vectors(rowPerThread({32, 32}, 32), {.bytes = 16}, 32, nvidia);
    REQUIRE(vectors.instructions() == 8);
    CHECK(summarizeCosts(vectors, pitchedRows(32), costOf).worst == Cost{32, 4});
    CHECK(summarizeCosts(vectors, pitchedRows(36), costOf).worst == Cost{4, 4});
    CHECK(keepsWhole(vectors, pitchedRows(36), 4));
    // Row 1 starts at offset 34, which suits vectors of 2 and not of 4.
    CHECK(keepsWhole(vectors, pitchedRows(34), 2));
    CHECK(firstMisplaced(vectors, pitchedRows(34), 4) == Owner{1, 0});
}

TEST_CASE("tables that the bank model does not cover are refused with the cause") {
    const auto messageFor = [](const Ownership& owners, int bytes, const Hardware& hardware) {
        return errorOf(
                   [&] { return summarizeCosts({owners, {.bytes = bytes}, 32, hardware}, pitchedRows(32), costOf); })
            .message;
    };
    CHECK_CONTAINS(messageFor(rowPerThread({64, 4}, 64), 4, amdCdna3), "cannot be counted for AMD CDNA 3");
    CHECK_CONTAINS(messageFor(rowPerThread({64, 4}, 64), 4, nvidia), "warps of 64 lanes");
    CHECK_CONTAINS(messageFor(rowPerThread({32, 6}, 32), 16, nvidia), "whole instructions");
    CHECK_CONTAINS(messageFor(rowPerThread({64, 4}, 32), 4, nvidia), "has only 32×32");
    CHECK_CONTAINS(errorOf([] { return pitchedRows(-1); }).message, "an offset of 0 or more");
    CHECK_CONTAINS(errorOf([] { return rowPerThread({48, 1}, 48); }).message, "48 lanes");
}

TEST_CASE("the width of a warp decides whether a shuffle is enough") {
    // Thread t needs the row of thread t ^ bits. The two are in one warp if `bits` is less than the number of lanes.
    const auto [bits, lanes, expected] = GENERATE(table<int, int, Movement>({
        {0, 64, Movement::SameThread},
        {16, 32, Movement::Shuffle},
        {32, 32, Movement::SharedMemory},
        {32, 64, Movement::Shuffle},
        {64, 64, Movement::SharedMemory},
    }));
    CAPTURE(bits, lanes);
    const Handover handover(rowPerThread({128, 2}, lanes), rowPerThread({128, 2}, lanes, bits), lanes);
    CHECK(handover.verdict() == expected);
    CHECK(handover.counts().at(static_cast<std::size_t>(expected)) == 256);
    CHECK(handover.nearestOwnerOf({5, 1}).holder == Owner{5 ^ bits, 1});
    CHECK(handover.moves(5).at(1).threads == std::vector{5 ^ bits});
}

TEST_CASE("a transpose within a wave of 64 lanes keeps only its diagonal in place") {
    const Ownership rows = rowPerThread({64, 64}, 64);
    const Ownership columns =
        ownerTable({64, 64}, 64, 64, 64, [](std::int64_t thread, std::int64_t value) { return Cell{value, thread}; });
    CHECK(Handover(rows, columns, 64).counts() == std::array<std::int64_t, 3>{64, 4096 - 64, 0});
    // With 32 lanes, the two quarters off the diagonal pass from one warp to the other.
    CHECK(Handover(rows, columns, 32).counts() == std::array<std::int64_t, 3>{64, 2048 - 64, 2048});

    CHECK_CONTAINS(errorOf([&] { return Handover(rows, rowPerThread({64, 2}, 64), 64); }).message, "64×2");
    const Ownership firstRow({64, 64}, std::vector<std::vector<std::int64_t>>{rows.indicesOf(0)}, 64);
    CHECK_CONTAINS(errorOf([&] { return Handover(firstRow, rows, 64); }).message, "(1,0), but no thread holds it");
}

TEST_CASE("a figure takes its warps from its owners") {
    const auto gridWith = [](const Ownership& owners) { return Grid{"T", owners.extent(), owners}; };
    const Figure figure = handoverFigure(std::make_shared<const OperandHandover>(
        gridWith(rowPerThread({128, 2}, 64)), "x", gridWith(rowPerThread({128, 2}, 64, 32)), "y"));
    CHECK(figure.title == "x to y: needs a shuffle");
    CHECK(figure.grids.front().blocks.rows == std::vector<Cut>{{64, Border::Warp}});
    CHECK_CONTAINS(statusLine(figure, {parseCell(figure, "From:104,0")}), "warp 1, lane 40");
    CHECK(hasThreadIn(figure, Focus("warp 1 lane 63")));
    CHECK_FALSE(hasThreadIn(figure, Focus("warp 2")));
}

} // namespace warplens
