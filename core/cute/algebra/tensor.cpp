#include "core/cute/algebra/tensor.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <array>
#include <utility>

namespace warplens {
namespace {

/// Divides the tensor by `tiler`, fixes one half of the result at `coord`, and keeps all the modes of the other half.
Tensor partition(const Tensor& tensor, const Tiler& tiler, const Tiler& coord, std::size_t fixedHalf) {
    const Layout tiles = divide(tensor.layout.layout, tiler, Grouping::Zipped);
    Tiler::Modes halves(2, underscores(tiles[1 - fixedHalf].rank()));
    halves[fixedHalf] = coord.isLeaf() ? coord : padded(coord, tiles[fixedHalf].rank(), underscore());
    return slice(tensor.with(tiles), Tiler(std::move(halves)));
}

std::string addressText(const Iterator& iterator) {
    const Integer elements = size(iterator.position);
    if (iterator.kind == Iterator::Kind::TensorMemory) {
        const std::int64_t address = checkedProduct(elements.number(), iterator.elementBits) / 32;
        return elements.isKnown() ? fmt::format("0x{:04x}.{:04x}", address >> 16, address & 0xFFFF) : "?";
    }
    if (elements.number() == 0) {
        return "(nil)";
    }
    if (!elements.isKnown() || iterator.elementBits == 0) {
        return fmt::format("(nil) + {} elements", elements.isKnown() ? std::to_string(elements.number()) : "?");
    }
    return fmt::format("{:#x}",
                       static_cast<std::uint64_t>(checkedProduct(elements.number(), iterator.elementBits) / 8));
}

} // namespace

Tensor makeTensor(Iterator iterator, const ComposedLayout& layout) {
    if (layout.swizzling && layout.swizzling->lacksWidth && iterator.elementBits != 0) {
        return withElementBits({iterator, layout}, iterator.elementBits);
    }
    if (!layout.swizzling || layout.swizzling->elementBits == 0) {
        return {std::move(iterator), layout};
    }
    const int bits = layout.swizzling->elementBits;
    if (iterator.kind != Iterator::Kind::Shared || (iterator.elementBits != 0 && iterator.elementBits != bits)) {
        throw InputError(fmt::format("the layout is for {}-bit elements in shared memory, but the pointer is {}", bits,
                                     toString(iterator)));
    }
    iterator.elementBits = bits;
    if (layout.swizzling->swizzle.bits() > 0) {
        iterator.swizzle = layout.swizzling->swizzle;
    }
    return {std::move(iterator), {layout.layout}};
}

std::optional<Swizzling> swizzlingOf(const Iterator& pointer) {
    return pointer.swizzle
               ? std::optional(Swizzling{*pointer.swizzle, {}, pointer.elementBits, pointer.elementBits == 0})
               : std::nullopt;
}

bool lacksWidth(const Tensor& tensor) {
    return (tensor.iterator.swizzle && tensor.iterator.elementBits == 0) ||
           (tensor.layout.swizzling && tensor.layout.swizzling->lacksWidth);
}

Tensor withElementBits(Tensor tensor, int bits) {
    if (lacksWidth(tensor)) {
        tensor.iterator.kind = Iterator::Kind::Shared;
        tensor.iterator.elementBits = bits;
        if (const std::optional<Swizzling> swizzling = std::exchange(tensor.layout.swizzling, std::nullopt)) {
            tensor.iterator.swizzle = swizzling->swizzle;
        }
    }
    return tensor;
}

Tensor identityTensor(const IntTuple& shape) {
    return {{.kind = Iterator::Kind::Coordinate, .position = shape.map([](const Integer&) { return Integer(); })},
            {identityLayout(shape)}};
}

Tensor slice(const Tensor& tensor, const Tiler& coord) {
    auto [layout, offset] = sliceAndOffset(tensor.layout, coord);
    Tensor sliced{tensor.iterator, std::move(layout)};
    sliced.iterator.position = sum(tensor.iterator.position, offset);
    return sliced;
}

Tensor innerPartition(const Tensor& tensor, const Tiler& tiler, const Tiler& coord) {
    return partition(tensor, tiler, coord, 1);
}

Tensor outerPartition(const Tensor& tensor, const Tiler& tiler, const Tiler& coord) {
    return partition(tensor, tiler, coord, 0);
}

Tensor recast(const Tensor& tensor, int newBits) {
    const int oldBits = tensor.iterator.elementBits;
    if (oldBits == 0) {
        throw InputError("the type of this tensor's elements is not known",
                         "give its pointer one, as in make_smem_ptr<half_t>(p)");
    }
    Tensor result{tensor.iterator, recast(tensor.layout, oldBits, newBits)};
    result.iterator.elementBits = newBits;
    result.iterator.position = size(tensor.iterator.position) * Integer::fixed(oldBits) / Integer::fixed(newBits);
    return result;
}

std::string toString(const Iterator& iterator) {
    constexpr std::array names{"ptr",
                               "gmem_ptr",
                               "smem_ptr",
                               "rmem_ptr",
                               "tmem_",
                               "ArithTuple",
                               "GMMA::DescriptorIterator",
                               "UMMA::DescriptorIterator"};
    std::string name = names[static_cast<std::size_t>(iterator.kind)];
    if (iterator.kind >= Iterator::Kind::Coordinate) {
        return name + (iterator.kind == Iterator::Kind::Coordinate ? toString(iterator.position) : "");
    }
    std::string address = addressText(iterator);
    if (iterator.isPacked && iterator.elementBits % 8 != 0 && name.ends_with("ptr")) {
        name.insert(name.size() - 3, "sub");
        if (const Integer elements = size(iterator.position); elements.isKnown()) {
            const std::int64_t bits = checkedProduct(elements.number(), iterator.elementBits);
            address = fmt::format("{}.{}", bits / 8 == 0 ? "(nil)" : address, bits & 7);
        }
    }
    return fmt::format("{}{}[{}b]({})", iterator.swizzle ? toString(*iterator.swizzle) + "_" : "", name,
                       iterator.elementBits == 0 ? "?" : std::to_string(iterator.elementBits), address);
}

std::string toString(const Tensor& tensor) {
    return toString(tensor.iterator) + " o " + toString(tensor.layout);
}

} // namespace warplens
