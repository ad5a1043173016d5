#include "core/views/triton/common_shape.hpp"

#include "core/linear/shape.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

std::vector<linear::TritonType> withCommonShape(std::span<const Value> values) {
    std::vector<linear::TritonType> types;
    for (const Value& value : values) {
        types.push_back(value.as<linear::TritonType>());
    }
    const auto shaped = std::ranges::find_if(types, &linear::TritonType::hasOwnShape);
    const bool isGiven = shaped != types.end();
    linear::Shape common = (isGiven ? *shaped : types.front()).shape();
    for (const linear::TritonType& type : types) {
        if (type.shape().size() != common.size() || (type.hasOwnShape() && type.shape() != common)) {
            throw InputError(fmt::format("one layout is of the shape {} and another of {}", linear::shapeText(common),
                                         linear::shapeText(type.shape())));
        }
        for (std::size_t dim = 0; !isGiven && dim < common.size(); ++dim) {
            common[dim] = std::max(common[dim], type.shape()[dim]);
        }
    }
    for (linear::TritonType& type : types) {
        type = type.hasOwnShape() ? type : linear::TritonType(type.encoding(), common, type.facts);
    }
    return types;
}

} // namespace warplens
