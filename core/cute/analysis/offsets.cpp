#include "core/cute/analysis/offsets.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::int64_t maxSide = std::int64_t{1} << 31;
constexpr std::int64_t farthest = std::int64_t{1} << 60;

IntTuple zeroed(const IntTuple& value) {
    return value.map([](const Integer&) { return Integer(); });
}

/// Returns a number, or a coordinate of zeros with every component that the tensor can reach.
IntTuple formOf(const Tensor& tensor) {
    IntTuple form = zeroed(tensor.iterator.position);
    for (const Integer& stride : tensor.layout.layout.stride().leaves()) {
        if (!stride.basis().empty()) {
            const Integer unit = Integer::fixed(1).withBasis(stride.basis());
            form = zeroed(sum(form, sum(unit, unit)));
        }
    }
    return form;
}

/// Returns component number `index` of a stride or a position.
Integer componentOf(const IntTuple& value, const IntTuple& form, std::size_t index) {
    if (value == IntTuple(Integer()) || form.isLeaf()) {
        return size(value);
    }
    return sum(form, value).leaves().at(index);
}

std::optional<Swizzle> ifEffective(const Swizzle& swizzle) {
    return swizzle.bits() > 0 ? std::optional(swizzle) : std::nullopt;
}

} // namespace

OffsetTable::OffsetTable(const Tensor& tensor, std::span<const std::int64_t> slice)
    : m_profile(formOf(tensor)), m_elementBits(tensor.iterator.elementBits),
      m_holdsDescriptors(tensor.iterator.kind >= Iterator::Kind::GmmaDescriptor) {
    m_elementBits = m_holdsDescriptors ? 128 : m_elementBits;
    const Layout& whole = tensor.layout.layout;
    std::int64_t swizzleOffset = 0;
    if (const std::optional<Swizzling>& swizzling = tensor.layout.swizzling) {
        m_layoutSwizzle = ifEffective(swizzling->onElements());
        m_elementBits = std::max(m_elementBits, swizzling->elementBits);
        swizzleOffset = swizzling->offset.value;
    }
    if (const std::optional<Swizzling> onBytes = swizzlingOf(tensor.iterator)) {
        m_pointerSwizzle = ifEffective(onBytes->onElements());
    }
    for (std::size_t index = 0; index < std::max<std::size_t>(1, m_profile.leaves().size()); ++index) {
        const Layout layout(whole.shape(), whole.stride().map([&](const Integer& stride) {
            return componentOf(stride, m_profile, index);
        }));
        const Layout across =
            layout.rearranged([&](const IntTuple& tuple) { return take(tuple, 1, tuple.rank() - slice.size()); });
        Component component{FlatLayout(layout[0]), FlatLayout(across), swizzleOffset,
                            componentOf(tensor.iterator.position, m_profile, index).value()};
        std::int64_t cellsSoFar = checkedProduct(component.down.size(), component.across.size());
        m_firstIndex = 0;
        for (std::size_t i = 0; i < slice.size(); ++i) {
            // An unknown extent need not be known for a slice, so long as it is the last.
            const Layout mode = layout[2 + i];
            component.inner =
                checkedSum(component.inner, size(valueAt(mode, tilerOf(Integer::fixed(slice[i])))).value());
            m_firstIndex = checkedSum(m_firstIndex, checkedProduct(slice[i], cellsSoFar));
            cellsSoFar = checkedProduct(cellsSoFar, size(mode).number());
        }
        for (const std::int64_t part : {component.down.lowest(), component.down.highest(), component.across.lowest(),
                                        component.across.highest(), component.inner, component.outer}) {
            if (std::abs(part) > farthest) {
                throw InputError(fmt::format("the offset {} overflows what a picture can show", part));
            }
        }
        m_components.push_back(std::move(component));
    }
    if (extent().rows > maxSide || extent().cols > maxSide) {
        throw InputError(fmt::format("a picture of {}×{} cells is past the limit of {} cells per side", extent().rows,
                                     extent().cols, maxSide));
    }
}

OffsetTable::OffsetTable(Extent extent, std::function<std::int64_t(std::int64_t)> offsetOf, std::int64_t highest,
                         int elementBits)
    : m_profile(Integer()), m_components{{FlatLayout({Integer::fixed(extent.rows), Integer::fixed(extent.cols)}),
                                          FlatLayout({Integer::fixed(extent.cols), Integer::fixed(1)})}},
      m_offsetOf(std::move(offsetOf)), m_highest(highest), m_elementBits(elementBits) {}

std::int64_t OffsetTable::finished(std::int64_t inner) const {
    if (m_offsetOf) {
        return m_offsetOf(inner);
    }
    const std::int64_t offset = (m_layoutSwizzle ? (*m_layoutSwizzle)(inner) : inner) + m_components.front().outer;
    return m_pointerSwizzle ? (*m_pointerSwizzle)(offset) : offset;
}

bool OffsetTable::holdsTheSame(const OffsetTable& other, Cell cell) const {
    if (!holdsCoordinates() && !other.holdsCoordinates()) {
        return offsetOf(cell) == other.offsetOf(cell);
    }
    const auto part = [&](const Component& component) { return component.at(cell) + component.outer; };
    return m_profile == other.m_profile && std::ranges::equal(m_components, other.m_components, {}, part, part);
}

std::int64_t OffsetTable::unswizzledOffsetOf(Cell cell) const {
    return m_components.front().at(cell) + m_components.front().outer;
}

OffsetTable OffsetTable::unswizzled() const {
    OffsetTable plain = *this;
    plain.m_layoutSwizzle = plain.m_pointerSwizzle = std::nullopt;
    return plain;
}

std::int64_t OffsetTable::swizzleReach() const {
    const std::optional<Swizzle> active = swizzle();
    return active ? active->changedMask() : 0;
}

std::int64_t OffsetTable::lowest() const {
    const auto& [down, across, inner, outer] = m_components.front();
    return (inner + outer + down.lowest() + across.lowest()) & ~swizzleReach();
}

std::int64_t OffsetTable::highest() const {
    const auto& [down, across, inner, outer] = m_components.front();
    return m_offsetOf ? m_highest : (inner + outer + down.highest() + across.highest()) | swizzleReach();
}

std::string OffsetTable::labelOf(Cell cell) const {
    if (!holdsCoordinates()) {
        return std::to_string(offsetOf(cell));
    }
    std::size_t next = 0;
    return toString(m_profile.map([&](const Integer&) {
        const Component& component = m_components[next++];
        return Integer::dynamic(component.at(cell) + component.outer);
    }));
}

std::string OffsetTable::widestLabel() const {
    if (holdsCoordinates()) {
        return labelOf({extent().rows - 1, extent().cols - 1});
    }
    return std::ranges::max({std::to_string(lowest()), std::to_string(highest())}, {}, &std::string::size);
}

} // namespace warplens
