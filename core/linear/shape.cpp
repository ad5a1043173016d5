#include "core/linear/shape.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>

namespace warplens::linear {

Shape parseShape(std::string_view text) {
    Shape shape;
    for (const std::string_view extent : split(text, "xX×, ()[]")) {
        shape.push_back(parseNumber(extent).value_or(0));
    }
    if (shape.empty() || std::ranges::min(shape) < 1) {
        throw InputError(fmt::format("'{}' is not a shape", shortened(text, 40)), "write its extents like 16x4x4");
    }
    return shape;
}

std::string shapeText(const Shape& shape) {
    std::vector<std::string> extents;
    for (const std::int64_t extent : shape) {
        extents.push_back(std::to_string(extent));
    }
    return join(extents, "x");
}

void requireShape(const Shape& shape, int maxBits) {
    std::int64_t bits = 0;
    for (const std::int64_t extent : shape) {
        if (extent < 1 || !std::has_single_bit(static_cast<std::uint64_t>(extent))) {
            throw InputError(fmt::format("the shape {} has the extent {}, which is not a power of two",
                                         shortened(shapeText(shape), 60), extent));
        }
        bits += log2Of(extent);
    }
    if (bits > maxBits) {
        throw InputError(fmt::format("the shape {} has more elements than the limit of {}",
                                     shortened(shapeText(shape), 60), std::int64_t{1} << std::max(maxBits, 0)));
    }
}

} // namespace warplens::linear
