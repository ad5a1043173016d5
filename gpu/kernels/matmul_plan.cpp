#include "gpu/kernels/matmul_plan.hpp"

#include "core/base/diagnostic.hpp"
#include "gpu/kernels/no_probe.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

constexpr std::int64_t maxCells = std::int64_t{1} << 20;
/// The largest K for which a sum of ones is exact in f16.
constexpr std::int64_t maxDepth = 2048;
constexpr std::int64_t maxProducts = std::int64_t{1} << 27;
/// The most values that one thread may fetch in all, which keeps the run to seconds.
constexpr std::int64_t maxFetches = std::int64_t{1} << 23;
constexpr std::int64_t registerFileBytes = 1024;

using Stagings = PerOperand<std::optional<Staging>>;

std::string textOf(Extent extent) {
    return fmt::format("{}×{}", extent.rows, extent.cols);
}

void requireMultiple(Extent whole, Extent part, Operand operand, std::string_view of) {
    if (whole.rows % part.rows != 0 || whole.cols % part.cols != 0) {
        throw InputError(fmt::format("the shared-memory layout of {} is {}, which is not a multiple of {}'s {}",
                                     toString(operand), textOf(whole), of, textOf(part)));
    }
}

PerAxis<std::int64_t> problemOf(const TiledMma& mma, const Stagings& stagings) {
    PerAxis<std::int64_t> problem{};
    for (const Axis axis : mmaAxes) {
        problem[axis] = periodAlong(mma, axis);
    }
    const Extent tile{problem[Axis::N], problem[Axis::K]};
    const std::optional<Staging>& a = stagings[Operand::A];
    const std::optional<Staging>& b = stagings[Operand::B];
    if (a) {
        requireMultiple(a->shared.extent(), {problem[Axis::M], tile.cols}, Operand::A, "the TiledMMA");
        problem[Axis::M] = a->shared.extent().rows;
        problem[Axis::K] = a->shared.extent().cols;
    }
    if (b) {
        requireMultiple(b->shared.extent(), tile, Operand::B, "the TiledMMA");
        if (a && b->shared.extent().cols != problem[Axis::K]) {
            throw InputError("the shared-memory layouts of A and B differ in K, their second mode");
        }
        problem[Axis::N] = b->shared.extent().rows;
        problem[Axis::K] = b->shared.extent().cols;
    }
    const auto [m, n, k] = problem.items;
    if (k > maxDepth || m > maxCells / std::max(n, k) || n > maxCells / k || m * n * k > maxProducts) {
        throw NoProbe(fmt::format(
            "a probe is limited to 2^20 cells per operand, K = {} and 2^27 multiplications, but this product is {}",
            maxDepth, shapeText(problem)));
    }
    return problem;
}

MemoryTile globalTileOf(Extent whole, int bits, const std::optional<Staging>& staging, Operand operand) {
    if (!staging || !staging->writer) {
        return MemoryTile::dense(whole, false, bits);
    }
    requireMultiple(whole, staging->writer->tile(), operand, "the copy");
    if (std::optional<MemoryTile> dense = staging->writer->denseTile(whole)) {
        return *dense;
    }
    throw InputError(
        "neither a row-major nor a column-major matrix keeps whole the vectors of the copy into shared memory");
}

OperandPlan planOf(const TiledMma& mma, const MmaOperation& operation, Operand operand, const Stagings& stagings) {
    const PerAxis<std::int64_t> problem = problemOf(mma, stagings);
    const Layout tv = partitionedThreadValueLayout(mma, operand);
    const IntTuple repeats = tv.shape()[1][1];
    const Extent whole{problem[rowAxis(operand)], problem[columnAxis(operand)]};
    const MemoryTile global = globalTileOf(whole, operation.type(operand).bits, stagings[operand], operand);
    const Extent tile{periodAlong(mma, rowAxis(operand)), periodAlong(mma, columnAxis(operand))};
    const Extent count{size(repeats[0]).value(), size(repeats[1]).value()};
    const FlatLayout flat(tv);
    if (std::max({flat.size(), flat.highest(), -flat.lowest()}) > 16 * maxCells) {
        throw NoProbe(
            fmt::format("the layout of {} has too many values, or offsets that are too large", toString(operand)));
    }
    return {tile, count, whole, flat, global, stagings[operand]};
}

/// A scratch tile for one atom, made of unswizzled blocks of 8 lines of 16 bytes.
MemoryTile roomForAtom(Extent atom, int bits, bool isMnMajor) {
    const std::int64_t perLine = 128 / bits;
    return MemoryTile::dense(isMnMajor ? Extent{perLine, 8} : Extent{8, perLine}, !isMnMajor, bits).repeatedTo(atom);
}

/// The descriptor by which wgmma reads every atom of the staged tile. Only its start differs between atoms.
Descriptor commonDescriptor(const MatmulPlan& plan, Operand operand, const MemoryTile& shared, Extent atom) {
    const OperandPlan& own = plan.operands[operand];
    Descriptor common = descriptorOf(shared, {}, atom);
    const Extent tiles{own.whole.rows / own.tile.rows, own.whole.cols / own.tile.cols};
    const std::int64_t threads = plan.threadIds.size();
    for (std::int64_t tile = 0; tile < tiles.rows * tiles.cols; ++tile) {
        for (std::int64_t thread = 0; thread < threads; thread += plan.operation.threads()) {
            for (std::int64_t value = 0; value < plan.values(operand); value += plan.operation.values(operand)) {
                const Cell first = own.tile.cellAt(own.tv(thread + threads * value));
                const Cell at = tiles.cellAt(tile);
                Descriptor one = descriptorOf(
                    shared, {first.row + at.row * own.tile.rows, first.col + at.col * own.tile.cols}, atom);
                one.startBytes = 0;
                if (one.bits() != common.bits()) {
                    throw InputError("the atoms of this layout would need descriptors with different offsets");
                }
            }
        }
    }
    if (common.isMnMajor != plan.operation.instruction().isMnMajor[operand]) {
        throw InputError(fmt::format("the layout of {} is {}, but the atom takes the other major", toString(operand),
                                     common.modeText()));
    }
    return common;
}

void checkStaging(const MatmulPlan& plan, Operand operand, const Staging& staging) {
    const OperandPlan& own = plan.operands[operand];
    if (plan.operation.halves(operand) > 1 || staging.shared.elementBits() < 8) {
        throw NoProbe(
            "a sparse operand, or one of less than a byte per element, cannot be probed through shared memory");
    }
    if (const std::optional<TiledCopyEmitter>& writer = staging.writer) {
        if (writer->threads() > plan.blockThreads) {
            throw InputError(fmt::format("the copy has {} threads, but the TiledMMA has only {}", writer->threads(),
                                         plan.blockThreads));
        }
        writer->requireAligned(Side::Destination, staging.shared, own.whole);
    }
    if (const std::optional<TiledCopyEmitter>& reader = staging.reader) {
        if ((reader->threads() + warpSize - 1) / warpSize * warpSize != plan.blockThreads ||
            reader->tile() != own.tile || reader->values(Side::Destination) != plan.values(operand)) {
            throw InputError(
                fmt::format(
                    "the copy into registers must have the same threads as the TiledMMA, and the same tile of {}",
                    toString(operand)),
                "make it with make_tiled_copy_" + toString(operand));
        }
        if (plan.values(operand) * reader->elementBits() / 8 > registerFileBytes) {
            throw NoProbe("one tile of the copy does not fit in a thread's registers");
        }
        reader->requireAligned(Side::Source, staging.shared, own.whole);
    }
}

void requireRunnable(const MatmulPlan& plan) {
    constexpr std::int64_t registersPerBlock = 65536;
    constexpr std::int64_t otherRegisters = 40;
    const MmaOperation& operation = plan.operation;
    if (plan.blockThreads * (operation.storedBytes(Operand::C) / 4 + otherRegisters) > registersPerBlock) {
        throw NoProbe(
            fmt::format("the accumulators of {} threads do not fit in a block's registers", plan.blockThreads));
    }
    if (plan.sharedBytes > maxProbeSharedBytes) {
        throw NoProbe(
            fmt::format("it needs {} KiB of shared memory, which is too much for one block", plan.sharedBytes / 1024));
    }
    std::int64_t fetches = 0;
    for (const Operand operand : {Operand::A, Operand::B}) {
        fetches += operation.values(operand) / (operation.isShared(operand) ? operation.threads() : 1);
    }
    if (fetches * plan.steps(Axis::M) * plan.steps(Axis::N) * plan.steps(Axis::K) > maxFetches) {
        throw NoProbe("its tile is too large for so few threads");
    }
}

std::int64_t blockThreadsOf(const FlatLayout& threadIds) {
    if (threadIds.lowest() < 0 || std::max(threadIds.highest() + 1, threadIds.size()) > nvidia.maxThreadsPerBlock) {
        throw NoProbe(fmt::format("a block has at most {} threads", nvidia.maxThreadsPerBlock));
    }
    return (threadIds.highest() / warpSize + 1) * warpSize;
}

} // namespace

MatmulPlan::MatmulPlan(const TiledMma& mma, MmaOperation mmaOperation, const Stagings& stagings)
    : operation(std::move(mmaOperation)), threadIds(mma.threads), blockThreads(blockThreadsOf(threadIds)),
      operands([&] {
          OperandPlan a = planOf(mma, operation, Operand::A, stagings);
          OperandPlan b = planOf(mma, operation, Operand::B, stagings);
          OperandPlan c = planOf(mma, operation, Operand::C, stagings);
          return PerOperand<OperandPlan>{{std::move(a), std::move(b), std::move(c)}};
      }()),
      description(fmt::format("{} by {}", operation.instruction().ptx, toString(mma.threads))) {
    if (operation.isWgmma() && blockThreads % operation.threads() != 0) {
        throw NoProbe("wgmma needs whole warpgroups");
    }
    for (const Operand operand : mmaOperands) {
        OperandPlan& own = operands[operand];
        const bool isMnMajor = operation.instruction().isMnMajor[operand];
        const Extent atom{mma.atom.layouts.shape[rowAxis(operand)],
                          mma.atom.layouts.shape[columnAxis(operand)] / operation.halves(operand)};
        description += fmt::format("; {} {} {}{}", operation.type(operand).name, textOf(own.tile),
                                   toString(partitionedThreadValueLayout(mma, operand)), isMnMajor ? " MN" : "");
        own.sharedOffset = sharedBytes;
        if (const std::optional<Staging>& staging = own.staging) {
            checkStaging(*this, operand, *staging);
            sharedBytes += staging->shared.bytes();
            description += fmt::format(" through {} [{}] [{}]", staging->shared.description(),
                                       staging->writer ? staging->writer->description() : "",
                                       staging->reader ? staging->reader->description() : "");
            if (operation.isShared(operand) && sharedBytes <= maxProbeSharedBytes) {
                own.read = staging->shared;
                own.descriptor = commonDescriptor(*this, operand, staging->shared, atom);
            }
        } else if (operation.isShared(operand)) {
            const MemoryTile room = roomForAtom(atom, operation.type(operand).bits, isMnMajor);
            own.read = room;
            own.descriptor = descriptorOf(room, {}, atom);
            sharedBytes += room.bytes() * (blockThreads / operation.threads());
        }
    }
    requireRunnable(*this);
}

Target MatmulPlan::target() const {
    Target needed = operation.target();
    for (const OperandPlan& own : operands.items) {
        if (const std::optional<Staging>& staging = own.staging) {
            needed = staging->writer ? needed.with(staging->writer->operation().target()) : needed;
            needed = staging->reader ? needed.with(staging->reader->operation().target()) : needed;
        }
    }
    return needed;
}

std::int64_t MatmulPlan::steps(Axis axis) const {
    const OperandPlan& own = operands[axis == Axis::N ? Operand::B : Operand::A];
    return axis == Axis::K ? own.repeats.cols * (own.whole.cols / own.tile.cols)
                           : own.repeats.rows * (own.whole.rows / own.tile.rows);
}

} // namespace warplens
