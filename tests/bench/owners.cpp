#include "core/views/value/build_figure.hpp"
#include "tests/bench/bench.hpp"

#include <fmt/core.h>

#include <malloc.h>

#include <algorithm>
#include <chrono>

namespace warplens {
namespace {

struct OwnersCost {
    double milliseconds = 0;
    double bytes = 0;
    double cells = 0;
};

double heapBytes() {
    const struct mallinfo2 heap = mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd);
}

/// From text to a figure with all owners: the median time of `runs`, and the heap that the figure holds.
OwnersCost costOf(const std::string& source, const Catalogue& catalogue, int runs) {
    OwnersCost cost;
    std::vector<double> times;
    for (int run = 0; run < runs; ++run) {
        const double before = heapBytes();
        const auto start = std::chrono::steady_clock::now();
        const Figure figure = buildFigure(evaluate(source, catalogue), {}, catalogue);
        times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
        cost = {0, heapBytes() - before, 0};
        for (const Grid& grid : figure.grids) {
            cost.cells += static_cast<double>(grid.extent.rows * grid.extent.cols);
        }
    }
    cost.milliseconds = quantile(times);
    return cost;
}

} // namespace

void reportOwners() {
    const Catalogue catalogue;
    fmt::print("Text to owners, for SM80_16x8x16_F32F16F16F32_TN on 2x2x1 warps\n\n"
               "{:>14} {:>10} {:>10} {:>9} {:>11} {:>22}\n",
               "tile", "cells", "ms", "ns/cell", "bytes/cell", "ns/cell vs first row");
    double firstPerCell = 0;
    for (int side = 128; side <= 4096; side *= 2) {
        const OwnersCost cost = costOf(tiledMma(side), catalogue, side <= 512 ? 101 : 7);
        const double perCell = cost.milliseconds * 1e6 / cost.cells;
        firstPerCell = firstPerCell == 0 ? perCell : firstPerCell;
        fmt::print("{:>14} {:>10.0f} {:>10.2f} {:>9.1f} {:>11.1f} {:>22.2f}\n", fmt::format("{0}x{0}x32", side),
                   cost.cells, cost.milliseconds, perCell, cost.bytes / cost.cells, perCell / firstPerCell);
    }
}

} // namespace warplens
