#include "core/linear/distributed_layouts.hpp"

#include "core/cute/layout/integer.hpp"
#include "core/linear/matrix_patterns.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens::linear {
namespace {

Pattern blockedPattern(const Encoding& encoding) {
    Pattern pattern(encoding.rank(), registerInput);
    pattern.repeatOrder = encoding.order();
    pattern.cluster = clusterOf(encoding);
    for (const auto& [input, key] :
         {std::pair(registerInput, "sizePerThread"), {laneInput, "threadsPerWarp"}, {warpInput, "warpsPerCTA"}}) {
        const Shape counts = encoding.powersOfTwo(key, pattern.rank());
        for (const std::int64_t dim : pattern.repeatOrder) {
            pattern.step(input, dim, counts[dim]);
        }
    }
    return pattern;
}

/// An operand of a dot without tensor cores, where each thread has all of K.
Pattern blockedOperandPattern(const Encoding& operand, const Shape& shape) {
    const Encoding& parent = *operand.parent;
    const std::size_t k = depthDimOf(operand);
    if (operand.number("kWidth", 0) != 0) {
        operand.refuse("takes no kWidth with a blocked parent");
    }
    Pattern pattern(parent.rank(), registerInput);
    pattern.repeatOrder = parent.order();
    pattern.cluster = clusterWithoutSplit(parent, k);
    Shape registers = parent.powersOfTwo("sizePerThread", pattern.rank());
    registers[k] = shape[k];
    for (const std::int64_t dim : pattern.repeatOrder) {
        pattern.step(registerInput, dim, registers[dim]);
    }
    stepOrCopy(pattern, laneInput, parent.powersOfTwo("threadsPerWarp", pattern.rank()), pattern.repeatOrder, k);
    stepOrCopy(pattern, warpInput, parent.powersOfTwo("warpsPerCTA", pattern.rank()), pattern.repeatOrder, k);
    return pattern;
}

Pattern linearPattern(const Encoding& encoding, const Shape& shape) {
    const Pattern listed = listedPattern(encoding, std::array{registerInput, laneInput, warpInput, blockInput});
    Pattern pattern(listed.rank(), registerInput);
    for (const auto& [input, basis] : listed.bases()) {
        const auto moving = std::ranges::find_if(basis, std::identity());
        if (std::ranges::count_if(basis, std::identity()) > 1) {
            encoding.refuse(fmt::format("has a basis of {} that moves in several dimensions", input));
        }
        const std::int64_t dim = moving - basis.begin();
        const bool isOfRegister = input == registerInput && moving != basis.end();
        if (isOfRegister && std::ranges::count(pattern.repeatOrder, dim) == 0) {
            pattern.repeatOrder.push_back(dim);
        }
        // Unlike the other encodings, this one drops the registers that a small tensor has no use for.
        if (!isOfRegister || *moving < shape[dim]) {
            pattern.add(input, basis);
        }
    }
    for (const std::int64_t dim : rowMajorOrder(pattern.rank())) {
        if (std::ranges::count(pattern.repeatOrder, dim) == 0) {
            pattern.repeatOrder.push_back(dim);
        }
    }
    return pattern;
}

Pattern operandPattern(const Encoding& operand, const Shape& shape) {
    switch (operand.parent->kind) {
    case Encoding::Kind::Blocked:
        return blockedOperandPattern(operand, shape);
    case Encoding::Kind::NvidiaMma:
        return nvidiaOperandPattern(operand);
    case Encoding::Kind::AmdMfma:
        return mfmaOperandPattern(operand, shape);
    case Encoding::Kind::AmdWmma:
        return wmmaOperandPattern(operand, shape);
    default:
        operand.refuse(fmt::format("cannot have a {} parent", nameOf(operand.parent->kind)),
                       "its parent is the layout of the dot's result");
    }
}

Pattern patternOf(const Encoding& encoding, const Shape& shape) {
    switch (encoding.kind) {
    case Encoding::Kind::Linear:
        return linearPattern(encoding, shape);
    case Encoding::Kind::NvidiaMma:
        return nvidiaResultPattern(encoding);
    case Encoding::Kind::AmdMfma:
        return mfmaResultPattern(encoding, shape);
    case Encoding::Kind::AmdWmma:
        return wmmaResultPattern(encoding, shape);
    case Encoding::Kind::DotOperand:
        return operandPattern(encoding, shape);
    default:
        return blockedPattern(encoding);
    }
}

std::int64_t slicedDimOf(const Encoding& slice) {
    if (slice.number("dim") > static_cast<std::int64_t>(slice.rank())) {
        slice.refuse(fmt::format("takes out dimension {}, which its parent does not have", slice.number("dim")));
    }
    return slice.number("dim");
}

/// The parent's layout at an extent of 1, without the registers that would only hold copies.
LinearLayout sliceLayout(const Encoding& slice, const Shape& shape) {
    Shape outer = shape;
    outer.insert(outer.begin() + slicedDimOf(slice), 1);
    const LinearLayout whole = distributedLayout(*slice.parent, outer);
    std::vector<Dimension> inputs = whole.inputs();
    std::vector<std::uint64_t> bases(whole.bases().begin(), whole.bases().end());
    const auto registersEnd = bases.begin() + inputs.front().bits;
    const auto keptEnd = std::remove(bases.begin(), registersEnd, 0);
    inputs.front().bits = static_cast<int>(keptEnd - bases.begin());
    bases.erase(keptEnd, registersEnd);
    return {std::move(inputs), dimensionsOf(shape), std::move(bases)};
}

} // namespace

LinearLayout distributedLayout(const Encoding& encoding, const Shape& shape) {
    return encoding.kind == Encoding::Kind::Slice ? sliceLayout(encoding, shape)
                                                  : patternOf(encoding, shape).fittedTo(shape);
}

Shape distributedTile(const Encoding& encoding) {
    if (encoding.kind == Encoding::Kind::Slice) {
        Shape tile = distributedTile(*encoding.parent);
        tile.erase(tile.begin() + slicedDimOf(encoding));
        return tile;
    }
    const std::int64_t extent = encoding.kind == Encoding::Kind::Linear ? std::int64_t{1} << 31 : 1;
    const Pattern pattern = patternOf(encoding, Shape(encoding.rank(), extent));
    Shape tile = pattern.parts();
    std::ranges::transform(tile, pattern.reach(), tile.begin(), checkedProduct);
    return tile;
}

} // namespace warplens::linear
