#include "core/cute/analysis/memory_tile.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <bit>

namespace warplens {
namespace {

constexpr std::int64_t maxElements = std::int64_t{1} << MemoryTile::usualLog2Reach;

Layout line(std::int64_t extent, std::int64_t stride) {
    return {Integer::fixed(extent), Integer::fixed(stride)};
}

/// Returns the power of two that is just above the bits of `mask`.
std::int64_t spanOf(std::int64_t mask) {
    return std::int64_t{1} << std::min(62, static_cast<int>(std::bit_width(static_cast<std::uint64_t>(mask))));
}

const Layout& matrixOf(const Tensor& tensor, int log2Reach) {
    const Layout& layout = tensor.layout.layout;
    if (layout.rank() < 2) {
        throw InputError("a tile in memory has rows and columns, but this layout has one mode: " + toString(layout));
    }
    if (const FlatLayout flat(layout);
        flat.lowest() < 0 || std::max(flat.highest(), flat.size()) > std::int64_t{1} << log2Reach) {
        throw InputError(fmt::format("a tile in memory must have offsets from 0 to 2^{}, but {} does not", log2Reach,
                                     toString(layout)));
    }
    return layout;
}

Layout stagesOf(const Layout& layout) {
    std::vector<Layout> modes = layout.modes();
    modes[0] = modes[1] = unitLayout();
    return concatenate(modes);
}

} // namespace

MemoryTile::MemoryTile(const Tensor& tensor, int elementBits, int log2Reach)
    : m_layout(matrixOf(tensor, log2Reach)), m_down(m_layout[0]), m_across(m_layout[1]), m_stages(stagesOf(m_layout)),
      m_elementBits(elementBits) {
    const std::optional<Swizzling> onBytes = swizzlingOf(withElementBits(tensor, elementBits).iterator);
    const std::optional<Swizzling>& swizzling = onBytes ? onBytes : tensor.layout.swizzling;
    if (!swizzling) {
        return;
    }
    if (swizzling->elementBits != 0 && swizzling->elementBits != elementBits) {
        throw InputError(fmt::format("the shared-memory layout is for {}-bit elements, but these have {} bits",
                                     swizzling->elementBits, elementBits));
    }
    if (swizzling->swizzle.bits() > 0) {
        m_swizzle = swizzling->onElements();
    }
    const std::int64_t period = m_swizzle ? spanOf(m_swizzle->readMask() | m_swizzle->changedMask()) : 1;
    if (period > maxElements) {
        throw InputError(toString(swizzling->swizzle) + " reaches past 2^28 elements");
    }
    const Integer start = tensor.iterator.swizzle ? size(tensor.iterator.position) : Integer();
    if (swizzling->offset.value != 0 || swizzling->offset.dynamicMask != 0 || start.number() % period != 0) {
        throw InputError("this slice starts in the middle of a swizzle's pattern", "give the whole tile");
    }
}

MemoryTile MemoryTile::dense(Extent extent, bool isRowMajor, int elementBits) {
    const Layout layout =
        concatenate({line(extent.rows, isRowMajor ? extent.cols : 1), line(extent.cols, isRowMajor ? 1 : extent.rows)});
    return {Tensor{Iterator(), ComposedLayout{layout}}, elementBits};
}

MemoryTile MemoryTile::repeatedTo(Extent extent) const {
    const std::int64_t down = (extent.rows + m_down.size() - 1) / m_down.size();
    const std::int64_t across = (extent.cols + m_across.size() - 1) / m_across.size();
    if (down == 1 && across == 1) {
        return *this;
    }
    const std::int64_t block = m_down.highest() + m_across.highest() + 1;
    const Layout layout = concatenate(
        {concatenate({m_layout[0], line(down, block)}), concatenate({m_layout[1], line(across, block * down)})});
    MemoryTile repeated(Tensor{Iterator(), ComposedLayout{layout}}, m_elementBits);
    repeated.m_swizzle = m_swizzle;
    return repeated;
}

std::int64_t MemoryTile::bytes(bool withAllStages) const {
    constexpr std::int64_t kilobyteBits = 8192;
    const std::int64_t highest = m_down.highest() + m_across.highest() + (withAllStages ? m_stages.highest() : 0);
    const std::int64_t moved = highest | (m_swizzle ? spanOf(m_swizzle->changedMask()) - 1 : 0);
    return ((moved + 1) * m_elementBits + kilobyteBits - 1) / kilobyteBits * (kilobyteBits / 8);
}

std::string MemoryTile::description() const {
    return (m_swizzle ? toString(*m_swizzle) + " o " : "") + toString(concatenate({m_layout[0], m_layout[1]}));
}

} // namespace warplens
