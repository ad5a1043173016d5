#pragma once

#include "core/cute/algebra/tensor.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/cute/layout/flat_layout.hpp"

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warplens {

/// A table of the offsets of a tensor's elements, in which mode 0 runs down and mode 1 across. Nothing is stored per
/// cell.
///
/// Offsets are in elements and as the hardware has them: after any swizzle, be it on elements or on bytes.
/// With basis strides a cell holds a coordinate, and its "offset" is the first component.
class OffsetTable {
public:
    /// The offset, or one part of a coordinate.
    struct Component {
        FlatLayout down;
        FlatLayout across;
        std::int64_t inner = 0; ///< A constant that is added before the layout's swizzle.
        std::int64_t outer = 0; ///< A constant that is added after the layout's swizzle.

        [[nodiscard]] std::int64_t at(Cell cell) const { return inner + down(cell.row) + across(cell.col); }
    };

    /// Makes the table for one slice. `slice` fixes each mode past the second, and if it is empty those modes run
    /// across too.
    explicit OffsetTable(const Tensor& tensor, std::span<const std::int64_t> slice = {});

    /// Makes a table that follows no layout of CuTe's. `offsetOf` takes the row-major index of a cell, and gives an
    /// offset from 0 to `highest`.
    OffsetTable(Extent extent, std::function<std::int64_t(std::int64_t)> offsetOf, std::int64_t highest,
                int elementBits);

    [[nodiscard]] Extent extent() const {
        return {m_components.front().down.size(), m_components.front().across.size()};
    }
    /// Returns the index, in the whole layout, of the table's first cell.
    [[nodiscard]] std::int64_t firstIndex() const { return m_firstIndex; }

    [[nodiscard]] std::span<const Component> components() const { return m_components; }
    [[nodiscard]] std::int64_t offsetOf(Cell cell) const { return finished(m_components.front().at(cell)); }
    /// Returns the offset of the cell whose first component is `inner`. This lets many cells share the work for a row
    /// or a column.
    [[nodiscard]] std::int64_t finished(std::int64_t inner) const;
    /// Returns true if both tables hold the same offset or coordinate in `cell`, which must lie in both.
    [[nodiscard]] bool holdsTheSame(const OffsetTable& other, Cell cell) const;
    [[nodiscard]] std::int64_t unswizzledOffsetOf(Cell cell) const;
    /// Returns the table without its swizzles.
    [[nodiscard]] OffsetTable unswizzled() const;
    /// Returns a lower bound on the offsets, as highest() returns an upper one. For a swizzled table they may not be
    /// tight.
    [[nodiscard]] std::int64_t lowest() const;
    [[nodiscard]] std::int64_t highest() const;

    [[nodiscard]] bool holdsCoordinates() const { return !m_profile.isLeaf(); }
    /// Returns true if the offsets are added to a shared-memory descriptor, whose address counts in units of 16 bytes.
    [[nodiscard]] bool holdsDescriptors() const { return m_holdsDescriptors; }
    /// Returns the text of a cell, such as "17", or "(3,4)" for a coordinate.
    [[nodiscard]] std::string labelOf(Cell cell) const;
    [[nodiscard]] std::string widestLabel() const;

    /// Returns the swizzle on element offsets, if there is one that moves anything.
    [[nodiscard]] std::optional<Swizzle> swizzle() const {
        return m_layoutSwizzle ? m_layoutSwizzle : m_pointerSwizzle;
    }
    [[nodiscard]] const std::optional<Swizzle>& layoutSwizzle() const { return m_layoutSwizzle; }
    [[nodiscard]] const std::optional<Swizzle>& pointerSwizzle() const { return m_pointerSwizzle; }
    /// Returns the width of an element, or 0 if it is not known.
    [[nodiscard]] int elementBits() const { return m_elementBits; }

private:
    [[nodiscard]] std::int64_t swizzleReach() const;

    IntTuple m_profile; ///< The nesting of the components of a coordinate.
    std::vector<Component> m_components;
    std::optional<Swizzle> m_layoutSwizzle;
    std::optional<Swizzle> m_pointerSwizzle;
    std::function<std::int64_t(std::int64_t)> m_offsetOf; ///< Null for a layout of CuTe's.
    std::int64_t m_highest = 0;
    int m_elementBits = 0;
    bool m_holdsDescriptors = false;
    std::int64_t m_firstIndex = 0;
};

} // namespace warplens
