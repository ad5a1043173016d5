#pragma once

#include "core/cute/layout/int_tuple.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace warplens {

/// A function from coordinates to offsets, written `shape:stride`.
///
/// The offset is the sum of each coordinate times its stride. A single number names a coordinate by counting through
/// the shape with the leftmost mode fastest. For (2,3):(3,1):
///
///     coordinate   (0,0) (1,0) (0,1) (1,1) (0,2) (1,2)
///     its number     0     1     2     3     4     5
///     offset         0     3     1     4     2     5
class Layout {
public:
    /// Throws InputError unless the stride is nested like the shape and every known extent is positive.
    Layout(IntTuple shape, IntTuple stride);
    /// Makes the compact column-major layout of `shape`.
    explicit Layout(const IntTuple& shape);

    [[nodiscard]] const IntTuple& shape() const { return m_shape; }
    [[nodiscard]] const IntTuple& stride() const { return m_stride; }
    [[nodiscard]] std::size_t rank() const { return m_shape.rank(); }
    [[nodiscard]] Layout operator[](std::size_t mode) const { return {m_shape[mode], m_stride[mode]}; }

    [[nodiscard]] std::vector<Layout> modes() const;

    /// Returns the layout that results from changing the shape and the stride in the same way.
    template <class Change>
    [[nodiscard]] Layout rearranged(const Change& change) const {
        return {change(m_shape), change(m_stride)};
    }

    bool operator==(const Layout&) const = default;

private:
    IntTuple m_shape;
    IntTuple m_stride;
};

/// One leaf of a layout.
struct Mode {
    Integer extent;
    Integer stride;
};

[[nodiscard]] std::vector<Mode> flatModes(const Layout& layout);
/// Makes a layout of these modes. A single mode is not wrapped in a tuple, and an empty list gives `_1:_0`.
[[nodiscard]] Layout layoutOfModes(const std::vector<Mode>& modes);
/// Returns the layout whose modes are `parts`.
[[nodiscard]] Layout concatenate(const std::vector<Layout>& parts);
/// Returns the layout `_1:_0`.
[[nodiscard]] Layout unitLayout();

/// Throws InputError unless every leaf of `shape` can be an extent.
void requireExtents(const IntTuple& shape);

[[nodiscard]] Integer size(const Layout& layout);
[[nodiscard]] std::string toString(const Layout& layout);

} // namespace warplens
