#include "core/cute/layout/layout.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

std::string formOf(const IntTuple& tuple) {
    return tuple.isLeaf() ? "is a single number" : "has " + counted(std::ssize(tuple.modes()), "mode");
}

void requireCongruent(const IntTuple& shape, const IntTuple& stride) {
    if (shape.isLeaf() != stride.isLeaf() || shape.rank() != stride.rank()) {
        throw InputError(fmt::format("the stride {} {} but the shape {} {}", shortened(toString(stride), 60),
                                     formOf(stride), shortened(toString(shape), 60), formOf(shape)),
                         "give one stride per mode");
    }
    for (std::size_t mode = 0; !shape.isLeaf() && mode < shape.rank(); ++mode) {
        requireCongruent(shape[mode], stride[mode]);
    }
}

} // namespace

void requireExtents(const IntTuple& shape) {
    if (!shape.isLeaf()) {
        for (const IntTuple& mode : shape.modes()) {
            requireExtents(mode);
        }
    } else if (shape.leaf().number() < 1 || !shape.leaf().basis().empty()) {
        throw InputError(fmt::format("a shape cannot have the extent {}", toString(shape)),
                         "every extent is a plain number, 1 or more");
    }
}

Layout::Layout(IntTuple shape, IntTuple stride) : m_shape(std::move(shape)), m_stride(std::move(stride)) {
    requireExtents(m_shape);
    requireCongruent(m_shape, m_stride);
}

Layout::Layout(const IntTuple& shape) : Layout(shape, compactStrides(shape)) {}

std::vector<Layout> Layout::modes() const {
    std::vector<Layout> all;
    all.reserve(rank());
    for (std::size_t mode = 0; mode < rank(); ++mode) {
        all.push_back((*this)[mode]);
    }
    return all;
}

std::vector<Mode> flatModes(const Layout& layout) {
    const std::vector<Integer> strides = layout.stride().leaves();
    std::vector<Mode> modes;
    modes.reserve(strides.size());
    for (const Integer& extent : layout.shape().leaves()) {
        modes.push_back({extent, strides[modes.size()]});
    }
    return modes;
}

Layout layoutOfModes(const std::vector<Mode>& modes) {
    if (modes.size() <= 1) {
        return modes.empty() ? unitLayout() : Layout(modes[0].extent, modes[0].stride);
    }
    IntTuple::Modes shape;
    IntTuple::Modes stride;
    for (const Mode& mode : modes) {
        shape.emplace_back(mode.extent);
        stride.emplace_back(mode.stride);
    }
    return {IntTuple(std::move(shape)), IntTuple(std::move(stride))};
}

Layout concatenate(const std::vector<Layout>& parts) {
    IntTuple::Modes shape;
    IntTuple::Modes stride;
    for (const Layout& part : parts) {
        shape.push_back(part.shape());
        stride.push_back(part.stride());
    }
    return {IntTuple(std::move(shape)), IntTuple(std::move(stride))};
}

Layout unitLayout() {
    return {Integer::fixed(1), Integer::fixed(0)};
}

Integer size(const Layout& layout) {
    return size(layout.shape());
}

std::string toString(const Layout& layout) {
    return toString(layout.shape()) + ":" + toString(layout.stride());
}

} // namespace warplens
