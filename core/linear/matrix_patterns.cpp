#include "core/linear/matrix_patterns.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::linear {
namespace {

constexpr std::int64_t wave64 = 64;

/// The two dimensions of a matrix. Neighbouring registers of a lane lie along `inner`.
struct Axes {
    std::size_t outer = 0;
    std::size_t inner = 0;
};

/// An empty pattern for the result of `mma`, which is repeated along N first.
Pattern startResult(const Encoding& mma) {
    if (mma.rank() < 2 || mma.rank() > 3) {
        mma.refuse(fmt::format("has {} dimensions in warpsPerCTA, but must have 2 or 3", mma.rank()));
    }
    Pattern pattern(mma.rank(), registerInput);
    pattern.repeatOrder = rowMajorOrder(mma.rank());
    pattern.cluster = clusterOf(mma);
    return pattern;
}

/// An empty pattern for an operand, which is repeated along K first.
Pattern startOperand(const Encoding& operand) {
    Pattern pattern = startResult(*operand.parent);
    if (operand.number("opIdx") == 1) {
        std::swap(pattern.repeatOrder[0], pattern.repeatOrder[1]);
    }
    return pattern;
}

Axes axesOfResult(const Encoding& mma, bool isInnerN) {
    const std::size_t n = mma.rank() - 1;
    return isInnerN ? Axes{n - 1, n} : Axes{n, n - 1};
}

Axes axesOfOperand(const Encoding& operand) {
    return axesOfResult(*operand.parent, depthDimOf(operand) == operand.rank() - 1);
}

Shape warpsOf(const Encoding& mma) {
    return mma.powersOfTwo("warpsPerCTA", mma.rank());
}

Shape tilesOf(const Encoding& mma) {
    return mma.has("tilesPerWarp") ? mma.powersOfTwo("tilesPerWarp", mma.rank()) : Shape(mma.rank(), 1);
}

std::int64_t versionOf(const Encoding& mma, std::string_view key, std::int64_t first, std::int64_t last) {
    const std::int64_t version = mma.number(key);
    if (version < first || version > last) {
        mma.refuse(fmt::format("has the {} {}, but must have one from {} to {}", key, version, first, last));
    }
    return version;
}

bool isWgmma(const Encoding& mma) {
    return versionOf(mma, "versionMajor", 2, 3) == 3;
}

/// `mma.sync` numbers its warps along N first, and `wgmma` along M first.
void addNvidiaWarps(Pattern& pattern, const Encoding& mma, std::optional<std::size_t> copied) {
    std::vector<std::int64_t> order = rowMajorOrder(pattern.rank());
    if (isWgmma(mma)) {
        std::swap(order[0], order[1]);
    }
    stepOrCopy(pattern, warpInput, warpsOf(mma), order, copied);
}

/// Eight rows of four lanes, each with `run` elements side by side, repeated over `outer` × `inner` elements.
void addQuads(Pattern& pattern, Axes axes, std::int64_t run, std::int64_t outer, std::int64_t inner) {
    pattern.step(registerInput, axes.inner, run);
    pattern.step(laneInput, axes.inner, 4);
    pattern.step(laneInput, axes.outer, 8);
    pattern.step(registerInput, axes.outer, outer / 8);
    pattern.step(registerInput, axes.inner, inner / (4 * run));
}

/// Repeats the tile of one AMD instruction. All the registers along N come before any along M.
void addAmdWarps(Pattern& pattern, const Encoding& mma, const Shape& shape) {
    const Shape warps = warpsOf(mma);
    const Shape tiles = tilesOf(mma);
    const std::size_t n = pattern.rank() - 1;
    pattern.step(registerInput, n, tiles[n]);
    pattern.step(warpInput, n, warps[n]);
    pattern.step(registerInput, n, shape[n] / pattern.reach()[n]);
    pattern.step(registerInput, n - 1, tiles[n - 1]);
    pattern.step(warpInput, n - 1, warps[n - 1]);
    pattern.step(warpInput, 0, n > 1 ? warps[0] : 1);
}

/// The instruction's extents along the dimensions of the result.
Shape mfmaExtentsOf(const Encoding& mfma) {
    static_cast<void>(versionOf(mfma, "version", 0, 4));
    Shape extents = mfma.list("instrShape");
    if (extents.size() == 3) {
        extents.pop_back();
    }
    if (extents != Shape{32, 32} && extents != Shape{16, 16} && extents != Shape{64, 4} && extents != Shape{4, 64}) {
        mfma.refuse("needs an instrShape that starts with 32, 32 or 16, 16 or 64, 4 or 4, 64");
    }
    extents.insert(extents.begin(), mfma.rank() - 2, 1);
    return extents;
}

std::int64_t wmmaDepthOf(const Encoding& wmma) {
    const std::int64_t version = versionOf(wmma, "version", 1, 3);
    const Shape shape = wmma.has("instrShape") ? wmma.powersOfTwo("instrShape", 3) : Shape{16, 16, 16};
    const Shape depths = std::vector<Shape>{{16}, {16, 32}, {4, 32, 64, 128}}[version - 1];
    if (shape[0] != 16 || shape[1] != 16 || std::ranges::count(depths, shape[2]) == 0) {
        wmma.refuse(fmt::format("of version {} has no instruction of {}×{}×{}", version, shape[0], shape[1], shape[2]));
    }
    return shape[2];
}

} // namespace

std::size_t depthDimOf(const Encoding& operand) {
    if (operand.number("opIdx") > 1 || operand.rank() < 2) {
        operand.refuse(operand.rank() < 2 ? "needs a parent of two dimensions or more"
                                          : "needs the opIdx 0 for A, or 1 for B");
    }
    return operand.rank() - 1 - operand.number("opIdx");
}

std::vector<Coordinate> clusterWithoutSplit(const Encoding& encoding, std::size_t dim) {
    std::vector<Coordinate> cluster = clusterOf(encoding);
    for (Coordinate& basis : cluster) {
        basis[dim] = 0;
    }
    return cluster;
}

void stepOrCopy(Pattern& pattern, std::string_view input, const Shape& counts, std::span<const std::int64_t> order,
                std::optional<std::size_t> copied) {
    for (const std::size_t dim : order) {
        dim == copied ? pattern.copy(input, counts[dim]) : pattern.step(input, dim, counts[dim]);
    }
}

Pattern nvidiaResultPattern(const Encoding& mma) {
    Pattern pattern = startResult(mma);
    const Shape instruction = mma.powersOfTwo("instrShape", isWgmma(mma) ? 3 : mma.rank());
    const std::size_t m = isWgmma(mma) ? 0 : mma.rank() - 2;
    if (instruction[m] < 8 || instruction[m + 1] < 8 || (isWgmma(mma) && mma.rank() > 2)) {
        mma.refuse(mma.rank() > 2 && isWgmma(mma) ? "of version 3 has no batch"
                                                  : "needs an instrShape of at least 8 along M and N");
    }
    addQuads(pattern, axesOfResult(mma, true), 2, instruction[m], instruction[m + 1]);
    addNvidiaWarps(pattern, mma, std::nullopt);
    return pattern;
}

Pattern nvidiaOperandPattern(const Encoding& operand) {
    const Encoding& mma = *operand.parent;
    const Axes axes = axesOfOperand(operand);
    const bool isA = operand.number("opIdx") == 0;
    if (!isA && isWgmma(mma)) {
        operand.refuse("cannot be B of a version 3 MMA, since wgmma reads B from shared memory");
    }
    Pattern pattern = startOperand(operand);
    pattern.cluster = clusterWithoutSplit(mma, axes.inner);
    const std::int64_t run = operand.powerOfTwo("kWidth");
    addQuads(pattern, axes, run, isA ? 16 : 8, 8 * run);
    addNvidiaWarps(pattern, mma, axes.inner);
    return pattern;
}

Pattern mfmaResultPattern(const Encoding& mfma, const Shape& shape) {
    Pattern pattern = startResult(mfma);
    const Shape extents = mfmaExtentsOf(mfma);
    const Axes axes = axesOfResult(mfma, mfma.flag("isTransposed"));
    const std::int64_t bits = mfma.number("elementBitWidth", 32);
    if (bits != 32 && bits != 64) {
        mfma.refuse("needs an elementBitWidth of 32 or 64");
    }
    pattern.step(registerInput, axes.inner, bits == 64 ? 1 : 4);
    pattern.step(laneInput, axes.outer, extents[axes.outer]);
    pattern.step(laneInput, axes.inner, wave64 / extents[axes.outer]);
    pattern.step(registerInput, axes.inner, extents[axes.inner] / pattern.reach()[axes.inner]);
    addAmdWarps(pattern, mfma, shape);
    return pattern;
}

Pattern mfmaOperandPattern(const Encoding& operand, const Shape& shape) {
    const Encoding& mfma = *operand.parent;
    const Axes axes = axesOfOperand(operand);
    Pattern pattern = startOperand(operand);
    const std::int64_t lanes = mfmaExtentsOf(mfma)[axes.outer];
    pattern.step(registerInput, axes.inner, operand.powerOfTwo("kWidth"));
    pattern.step(laneInput, axes.outer, lanes);
    pattern.step(laneInput, axes.inner, wave64 / lanes);
    // With all its lanes along the other axis, this operand matches the other's 16 groups of lanes with registers.
    pattern.step(registerInput, axes.inner, lanes == wave64 ? 16 : 1);
    pattern.step(registerInput, axes.inner, shape[axes.inner] / pattern.reach()[axes.inner]);
    pattern.step(registerInput, axes.outer, tilesOf(mfma)[axes.outer]);
    stepOrCopy(pattern, warpInput, warpsOf(mfma), rowMajorOrder(pattern.rank()), axes.inner);
    return pattern;
}

Pattern wmmaResultPattern(const Encoding& wmma, const Shape& shape) {
    Pattern pattern = startResult(wmma);
    static_cast<void>(wmmaDepthOf(wmma));
    const Axes axes = axesOfResult(wmma, wmma.flag("isTranspose"));
    for (const std::size_t dim : {axes.outer, axes.inner}) {
        if (shape[dim] > 1 && shape[dim] < 16) {
            wmma.refuse(fmt::format("cannot hold a result with an extent of {}", shape[dim]),
                        "it takes 1, or 16 and more");
        }
    }
    // Version 1 gives the two halves of a wave every other row, and the later ones eight rows each.
    const bool isInterleaved = wmma.number("version") == 1;
    pattern.step(laneInput, axes.outer, 16);
    pattern.step(laneInput, axes.inner, isInterleaved ? 2 : 1);
    pattern.step(registerInput, axes.inner, 8);
    pattern.step(laneInput, axes.inner, isInterleaved ? 1 : 2);
    addAmdWarps(pattern, wmma, shape);
    return pattern;
}

Pattern wmmaOperandPattern(const Encoding& operand, const Shape& shape) {
    const Encoding& wmma = *operand.parent;
    const Axes axes = axesOfOperand(operand);
    Pattern pattern = startOperand(operand);
    const std::int64_t depth = wmmaDepthOf(wmma);
    const std::int64_t run = operand.powerOfTwo("kWidth");
    const std::int64_t version = wmma.number("version");
    if (run > 16 || run < Shape{8, 4, 2}[version - 1] || (version == 3 && run == 4)) {
        operand.refuse(fmt::format("cannot have the kWidth {} with a WMMA of version {}", run, version));
    }
    pattern.step(registerInput, axes.inner, run);
    pattern.step(laneInput, axes.outer, 16);
    version == 1 ? pattern.copy(laneInput, 2) : pattern.step(laneInput, axes.inner, 2);
    const std::int64_t tiles = tilesOf(wmma)[axes.outer];
    pattern.step(registerInput, axes.inner, std::max(depth, tiles > 1 ? shape[axes.inner] : 1) / (2 * run));
    pattern.step(registerInput, axes.outer, tiles);
    stepOrCopy(pattern, warpInput, warpsOf(wmma), rowMajorOrder(pattern.rank()), axes.inner);
    return pattern;
}

} // namespace warplens::linear
