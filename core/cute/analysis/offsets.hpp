#pragma once

#include "core/cute/algebra/tensor.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warplens {

/// Where a tensor's elements are, as a table: mode 0 runs down and mode 1 across. Nothing is stored per cell.
///
/// Offsets are in elements and as the hardware has them: after any swizzle, be it on elements or on bytes.
/// With basis strides a cell holds a coordinate, and its "offset" is the first component.
class OffsetTable {
public:
    /// The offset, or one part of a coordinate.
    struct Component {
        FlatLayout down;
        FlatLayout across;
        std::int64_t inner = 0; ///< Added before the layout's swizzle.
        std::int64_t outer = 0; ///< Added after it.

        [[nodiscard]] std::int64_t at(Cell cell) const { return inner + down(cell.row) + across(cell.col); }
    };

    /// `slice` fixes each mode past the second. Without one, those modes run across too.
    explicit OffsetTable(const Tensor& tensor, std::span<const std::int64_t> slice = {});

    [[nodiscard]] Extent extent() const {
        return {m_components.front().down.size(), m_components.front().across.size()};
    }
    /// The index, in the whole layout, of the table's first cell.
    [[nodiscard]] std::int64_t firstIndex() const { return m_firstIndex; }

    [[nodiscard]] std::span<const Component> components() const { return m_components; }
    [[nodiscard]] std::int64_t offsetOf(Cell cell) const { return finished(m_components.front().at(cell)); }
    /// The offset of the cell at which the first component is `inner`. Many cells can so share a row's or column's
    /// part.
    [[nodiscard]] std::int64_t finished(std::int64_t inner) const;
    /// For a cell that both tables have.
    [[nodiscard]] bool holdsTheSame(const OffsetTable& other, Cell cell) const;
    [[nodiscard]] std::int64_t unswizzledOffsetOf(Cell cell) const;
    /// Bounds on the offsets; for a swizzled table not the tightest.
    [[nodiscard]] std::int64_t lowest() const;
    [[nodiscard]] std::int64_t highest() const;

    [[nodiscard]] bool holdsCoordinates() const { return !m_profile.isLeaf(); }
    /// The offsets are then added to a shared-memory descriptor, whose address counts in units of 16 bytes.
    [[nodiscard]] bool holdsDescriptors() const { return m_holdsDescriptors; }
    /// "17", or "(3,4)" for a coordinate.
    [[nodiscard]] std::string labelOf(Cell cell) const;
    [[nodiscard]] std::string widestLabel() const;

    /// The swizzle on element offsets, if there is one that moves anything.
    [[nodiscard]] std::optional<Swizzle> swizzle() const {
        return m_layoutSwizzle ? m_layoutSwizzle : m_pointerSwizzle;
    }
    [[nodiscard]] const std::optional<Swizzle>& layoutSwizzle() const { return m_layoutSwizzle; }
    [[nodiscard]] const std::optional<Swizzle>& pointerSwizzle() const { return m_pointerSwizzle; }
    /// 0 when it is not known.
    [[nodiscard]] int elementBits() const { return m_elementBits; }

private:
    [[nodiscard]] std::int64_t swizzleReach() const;

    IntTuple m_profile; ///< How the components nest.
    std::vector<Component> m_components;
    std::optional<Swizzle> m_layoutSwizzle;
    std::optional<Swizzle> m_pointerSwizzle;
    int m_elementBits = 0;
    bool m_holdsDescriptors = false;
    std::int64_t m_firstIndex = 0;
};

} // namespace warplens
