#include "core/linear/pattern.hpp"

#include "core/base/diagnostic.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace warplens::linear {
namespace {

std::int64_t extentAround(std::int64_t coordinate) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(coordinate) + 1));
}

bool coversItsReach(const Pattern& pattern) {
    Subspace image;
    int bits = 0;
    for (const std::int64_t extent : pattern.reach()) {
        bits += log2Of(extent);
    }
    for (const Pattern::Basis& basis : pattern.bases()) {
        image.add(indexOf(basis.coordinate, pattern.reach()));
    }
    return image.dimension() == bits;
}

} // namespace

void Pattern::step(std::string_view input, std::size_t dim, std::int64_t count) {
    for (; count > 1; count /= 2) {
        Coordinate basis(rank());
        basis[dim] = m_reach[dim];
        add(input, std::move(basis));
    }
}

void Pattern::copy(std::string_view input, std::int64_t count) {
    for (; count > 1; count /= 2) {
        add(input, Coordinate(rank()));
    }
}

void Pattern::add(std::string_view input, Coordinate basis) {
    if (m_bases.size() == LinearLayout::maxBits) {
        throw InputError(fmt::format("the layout has more than {} bases, which is the limit", LinearLayout::maxBits));
    }
    for (std::size_t dim = 0; dim < rank(); ++dim) {
        m_reach[dim] = std::max(m_reach[dim], extentAround(basis[dim]));
    }
    m_bases.push_back({input, std::move(basis)});
}

Shape Pattern::parts() const {
    Shape counts(rank(), 1);
    for (const Coordinate& basis : cluster) {
        for (std::size_t dim = 0; dim < rank(); ++dim) {
            counts[dim] = std::max(counts[dim], extentAround(basis[dim]));
        }
    }
    return counts;
}

Shape Pattern::shapePerCta(const Shape& shape) const {
    Shape part = parts();
    std::ranges::transform(shape, part, part.begin(), [](std::int64_t whole, std::int64_t count) {
        return std::max<std::int64_t>(1, whole / count);
    });
    return part;
}

LinearLayout Pattern::fittedTo(const Shape& shape) const {
    const Shape part = shapePerCta(shape);
    Pattern whole = *this;
    for (const std::int64_t dim : repeatOrder) {
        whole.step(m_repeated, dim, part[dim] / whole.m_reach[dim]);
    }
    const auto indexWithin = [&](Coordinate basis, const Shape& bounds) {
        std::ranges::transform(basis, bounds, basis.begin(), std::modulus());
        return indexOf(basis, shape);
    };
    std::vector<Dimension> inputs{{std::string(m_repeated)}, {blockInput}};
    if (m_repeated == registerInput) {
        inputs.insert(inputs.begin() + 1, {{laneInput}, {warpInput}});
    }
    std::vector<std::uint64_t> indices;
    for (Dimension& input : inputs) {
        for (const Basis& basis : whole.m_bases) {
            if (basis.input == input.name) {
                indices.push_back(indexWithin(basis.coordinate, part));
                ++input.bits;
            }
        }
    }
    for (Coordinate basis : cluster) {
        std::ranges::transform(basis, part, basis.begin(), std::multiplies());
        indices.push_back(indexWithin(basis, shape));
        ++inputs.back().bits;
    }
    return {std::move(inputs), dimensionsOf(shape), std::move(indices)};
}

std::vector<Coordinate> clusterOf(const Encoding& encoding) {
    std::vector<Coordinate> bases = encoding.lists("CGALayout", encoding.rank());
    if (!bases.empty()) {
        static_cast<void>(listedPattern(encoding, std::array{"CGALayout"}));
    }
    return bases;
}

std::vector<std::int64_t> rowMajorOrder(std::size_t rank) {
    std::vector<std::int64_t> order(rank);
    std::iota(order.rbegin(), order.rend(), 0);
    return order;
}

Pattern listedPattern(const Encoding& encoding, std::span<const char* const> inputs) {
    Pattern pattern(encoding.rank(), inputs.front());
    for (const char* input : inputs) {
        for (Coordinate& basis : encoding.lists(input, pattern.rank())) {
            pattern.add(input, std::move(basis));
        }
    }
    if (!coversItsReach(pattern)) {
        encoding.refuse(fmt::format("leaves some elements out{}", inputs.size() == 1 ? " in its CGALayout" : ""),
                        "the bases must reach every coordinate below the largest");
    }
    return pattern;
}

} // namespace warplens::linear
