#include "gpu/kernels/tiled_copy_emitter.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "gpu/kernels/no_probe.hpp"

#include <fmt/core.h>

#include <bit>

namespace warplens {
namespace {

constexpr std::int64_t maxValues = std::int64_t{1} << 20;
/// At most this many addresses are checked, which is more than shared memory has.
constexpr std::int64_t maxChecked = std::int64_t{1} << 20;

Extent extentOf(const TiledCopy& copy) {
    const IntTuple tile = shapeOf(copy.tiler);
    return {size(tile[0]).value(), size(take(tile, 1, tile.rank())).value()};
}

} // namespace

TiledCopyEmitter::TiledCopyEmitter(const TiledCopy& copy, CopyOperation operation)
    : m_operation(std::move(operation)), m_tile(extentOf(copy)), m_elementBits(copy.atom.valueBits),
      m_threads(size(copy.tv.shape()[0]).value()), m_addressedValues(threadValueLayout(copy, addressedSide())[1]),
      m_source(threadValueLayout(copy, Side::Source)), m_destination(threadValueLayout(copy, Side::Destination)) {
    m_description = fmt::format("{} on {}×{} of {} bits, {} to {}", m_operation.description(), m_tile.rows, m_tile.cols,
                                m_elementBits, toString(threadValueLayout(copy, Side::Source)),
                                toString(threadValueLayout(copy, Side::Destination)));
    const std::int64_t cells = checkedProduct(m_tile.rows, m_tile.cols);
    if (m_threads > nvidia.maxThreadsPerBlock || std::max({cells, m_source.size(), m_destination.size()}) > maxValues) {
        throw NoProbe(fmt::format("a probe copies at most {} values, with at most {} threads", maxValues,
                                  nvidia.maxThreadsPerBlock));
    }
    if (!std::has_single_bit(static_cast<unsigned>(m_elementBits))) {
        throw NoProbe(fmt::format("elements of {} bits have no byte addresses of their own", m_elementBits));
    }
    for (const Side side : copySides) {
        if (tv(side).lowest() < 0 || tv(side).highest() >= cells) {
            throw NoProbe("the copy reaches outside its tile, so a GPU would fault");
        }
    }
}

Position TiledCopyEmitter::positionOf(Side side, const Word& thread, const Word& value) const {
    const Word index = offsetIn(tv(side), thread + value * m_threads);
    const Word row = index % m_tile.rows;
    return {row, index / m_tile.rows};
}

Word TiledCopyEmitter::addressOf(Side side, const MemoryTile& memory, const Word& thread, const Word& call,
                                 const Position& origin) const {
    const Position first = positionOf(side, thread, call * valuesPerCall(side));
    const Word row = first.row + origin.row;
    return offsetIn(memory, row, first.col + origin.col) * m_elementBits / 8;
}

void TiledCopyEmitter::requireAligned(Side side, const MemoryTile& memory, Extent covered) const {
    const Extent copies{covered.rows / m_tile.rows, covered.cols / m_tile.cols};
    const std::int64_t perStage = m_threads * calls() * copies.rows * copies.cols;
    for (std::int64_t step = 0; step < std::min(perStage * memory.stages().size(), maxChecked); ++step) {
        const std::int64_t i = step % perStage;
        const std::int64_t thread = i % m_threads;
        const Cell first = m_tile.cellAt(tv(side)(thread + i / m_threads % calls() * valuesPerCall(side) * m_threads));
        const Cell copy = copies.cellAt(i / m_threads / calls());
        const Cell cell{first.row + copy.row * m_tile.rows, first.col + copy.col * m_tile.cols};
        const std::int64_t offset = memory.swizzled(memory.stages()(step / perStage) + memory.unswizzledOffsetOf(cell));
        if (offset % valuesPerCall(side) != 0) {
            throw InputError(
                fmt::format("{} would fault: thread {} gives it ({},{}) at offset {}, which is not a multiple of {}",
                            m_operation.description(), thread, cell.row, cell.col, offset, valuesPerCall(side)),
                "the layout must keep the values of each instruction side by side and aligned");
        }
    }
}

bool TiledCopyEmitter::keepsVectorsWhole(Side side, const MemoryTile& memory) const {
    const std::int64_t width = valuesPerCall(side);
    const auto offsetOf = [&](std::int64_t thread, std::int64_t value) {
        return memory.offsetOf(m_tile.cellAt(tv(side)(thread + value * m_threads)));
    };
    for (std::int64_t i = 0; i < tv(side).size(); ++i) {
        const std::int64_t value = i / m_threads;
        const std::int64_t first = offsetOf(i % m_threads, value - value % width);
        if (first % width != 0 || offsetOf(i % m_threads, value) != first + value % width) {
            return false;
        }
    }
    return true;
}

std::optional<MemoryTile> TiledCopyEmitter::denseTile(Extent extent) const {
    for (const bool isRowMajor : {true, false}) {
        MemoryTile memory = MemoryTile::dense(extent, isRowMajor, m_elementBits);
        if (std::ranges::all_of(copySides, [&](Side side) {
                return !m_operation.isAddressed(side) || keepsVectorsWhole(side, memory);
            })) {
            return memory;
        }
    }
    return std::nullopt;
}

std::optional<MemoryTile> TiledCopyEmitter::fittingTile() const {
    if (std::optional<MemoryTile> dense = denseTile(m_tile)) {
        return dense;
    }
    try {
        const Layout tile(IntTuple::of(Integer::fixed(m_tile.rows), Integer::fixed(m_tile.cols)));
        const Layout vector = composition(m_addressedValues, Layout(Integer::fixed(valuesPerCall(addressedSide()))));
        const Layout vectorFirst = concatenate({vector, complement(vector, size(tile))});
        MemoryTile memory(Tensor{Iterator(), ComposedLayout{composition(rightInverse(vectorFirst), tile)}},
                          m_elementBits);
        return keepsVectorsWhole(addressedSide(), memory) ? std::optional(std::move(memory)) : std::nullopt;
    } catch (const InputError&) {
        return std::nullopt; // The algebra has no such layout.
    }
}

} // namespace warplens
