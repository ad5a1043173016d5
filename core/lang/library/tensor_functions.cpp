// Pointers, tensors, and cutting tensors into tiles.

#include "core/cute/algebra/recast.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/cute/layout/rearrange.hpp"
#include "core/lang/library/layout_functions.hpp"

#include <algorithm>
#include <array>
#include <utility>

namespace warplens {
namespace {

/// Returns `pointer` with the type in the call's `<>`, if there is one.
Iterator typed(const Call& call, Iterator pointer) {
    if (!call.templateArguments.empty()) {
        const auto& type = call.templateArgument(0).as<ElementType>();
        pointer.elementBits = type.bits;
        pointer.elementName = pointerTo(type).elementName;
        pointer.isPacked = true;
    }
    return pointer;
}

/// Returns the same address, counted in elements of the type in the call's `<>`.
Iterator retyped(const Call& call, const Iterator& pointer) {
    Iterator other = typed(call, pointer);
    if (pointer.elementBits != 0 && other.elementBits != pointer.elementBits && pointer.position.isLeaf()) {
        other.position =
            size(pointer.position) * Integer::fixed(pointer.elementBits) / Integer::fixed(other.elementBits);
    }
    return other;
}

template <Iterator::Kind kind>
Value pointerInto(Call& call) {
    Iterator pointer = call.has(0) && call[0].get<IntTuple>() == nullptr ? call.as<Iterator>(0) : Iterator();
    pointer.kind = kind;
    return retyped(call, pointer);
}

/// A tensor with an array of its own packs its bools into bits.
Iterator ownArray(const Call& call, const Iterator& like) {
    Iterator array = typed(call, like);
    array.elementBits = array.elementName == "bool" ? 1 : array.elementBits;
    array.isPacked = true;
    return array;
}

Value makeTensorFrom(Call& call) {
    // Without a pointer it is an array of registers, of the type in <>.
    const bool isOwning = call[0].get<Iterator>() == nullptr;
    const std::size_t first = isOwning ? 0 : 1;
    if (!call.has(first) || (isOwning && call.templateArguments.empty())) {
        throw InputError("make_tensor takes a pointer and a layout, or a type in <> and a layout");
    }
    const Iterator iterator = isOwning ? ownArray(call, {}) : call.as<Iterator>(0);
    return makeTensor(iterator, hasLayout(call[first]) ? call.as<ComposedLayout>(first)
                                                       : ComposedLayout{layoutFromShape(call, first)});
}

Value registersLike(const Call& call, Layout (*like)(const Layout&)) {
    const Layout layout = hasLayout(call[0]) ? like(call.inner(0)) : Layout(call.tuple(0));
    const auto* const tensor = call[0].get<Tensor>();
    if (tensor == nullptr && call.templateArguments.empty()) {
        return layout;
    }
    const Iterator registers = ownArray(call, tensor != nullptr && tensor->iterator.elementBits != 0
                                                  ? pointerTo(elementTypeOf(tensor->iterator))
                                                  : Iterator());
    return Value(Tensor{registers, {layout}}).from({.reasons = call[0].origin().reasons});
}

/// A tensor stays a tensor, and a layout that was given in its place stays a layout.
Value likeFirst(const Call& call, const Tensor& result, Reasons reasons = {}) {
    return (call[0].get<Tensor>() != nullptr ? Value(result) : Value(result.layout))
        .from({.reasons = std::move(reasons)});
}

Value localTile(Call& call) {
    const auto projected = [&](std::size_t index) {
        return call.has(3) ? dice(call.tiler(3), call.tiler(index)) : call.tiler(index);
    };
    const Tensor tile = innerPartition(call.tensor(0), projected(1), projected(2));
    return likeFirst(
        call, tile, reasonsForLocalTile(call.inner(0).shape(), projected(1), projected(2), tile.layout.layout.shape()));
}

Value localPartition(Call& call) {
    const Layout threads = call.has(3) ? dice(call.tiler(3), call.layout(1)) : call.layout(1);
    const IntTuple counts = sizeOfEach(threads.shape());
    const Tensor part =
        outerPartition(call.tensor(0), tilerOf(counts), tilerOf(flatCoordinateWithOffset(threads, call.integer(2))));
    return likeFirst(call, part, reasonsForLocalPartition(call.inner(0).shape(), counts, part.layout.layout.shape()));
}

Value domainOffset(Call& call) {
    Tensor tensor = call.as<Tensor>(1);
    tensor.iterator.position = sum(tensor.iterator.position, valueAt(asLayout(tensor.layout), call.tiler(0)));
    return tensor;
}

Value withSwizzleInLayout(Call& call) {
    Tensor tensor = call.as<Tensor>(0);
    if (const std::optional<Swizzling> onBytes = swizzlingOf(tensor.iterator)) {
        tensor.iterator.swizzle.reset();
        tensor.layout.swizzling = Swizzling{onBytes->onElements()};
    }
    return tensor;
}

constexpr auto tensorTable = std::to_array<Function>({
    {"make_gmem_ptr", "pointer", pointerInto<Iterator::Kind::Global>},
    {"make_smem_ptr", "pointer", pointerInto<Iterator::Kind::Shared>},
    {"make_rmem_ptr", "pointer", pointerInto<Iterator::Kind::Pointer>},
    {"make_tmem_ptr", "[address]", pointerInto<Iterator::Kind::TensorMemory>},
    {"recast_ptr", "pointer", [](Call& call) -> Value { return retyped(call, call.as<Iterator>(0)); }},
    {"raw_pointer_cast", "pointer",
     [](Call& call) -> Value {
         Iterator raw = call.as<Iterator>(0);
         raw.kind = Iterator::Kind::Pointer;
         raw.swizzle.reset();
         raw.isPacked = false;
         return raw;
     }},
    {"gmem_ptr smem_ptr rmem_ptr", "",
     [](Call& call) { return call.forward("make_" + std::string(call.name), {call.templateArgument(0)}); }},
    {"ViewEngine", "pointer", [](Call& call) -> Value { return call.as<Iterator>(0); }},
    {"ArithmeticTupleIterator", "origin", [](Call& call) { return call.forward("ArithTuple", call.arguments); }},
    {"swizzle_ptr", "",
     [](Call& call) -> Value {
         auto pointer = call.templateArgument(1).as<Iterator>();
         pointer.swizzle = call.templateArgument(0).as<Swizzle>();
         return pointer;
     }},
    {"make_inttuple_iter ArithTuple", "origin...",
     [](Call& call) -> Value {
         return Iterator{.kind = Iterator::Kind::Coordinate, .position = call.restFrom(0).as<IntTuple>()};
     }},
    {"make_tensor Tensor", "pointer, layout...", makeTensorFrom},
    {"make_identity_tensor", "shape", [](Call& call) -> Value { return identityTensor(call.tuple(0)); }},
    {"make_tensor_like", "tensor",
     [](Call& call) {
         if (hasLayout(call[0])) {
             static_cast<void>(
                 asLayout(asComposed(call[0]))); // As in CuTe, a swizzled layout has no order of strides to copy.
         }
         return registersLike(call, layoutLike);
     }},
    {"make_fragment_like", "tensor", [](Call& call) { return registersLike(call, fragmentLike); }},
    {"layout_type", "tensor", [](Call& call) -> Value { return call.as<Tensor>(0).layout; }},
    {"data", "tensor", [](Call& call) -> Value { return call.as<Tensor>(0).iterator; }},
    {"recast", "tensor",
     [](Call& call) -> Value {
         Tensor tensor = recast(call.as<Tensor>(0), call.templateArgument(0).as<ElementType>().bits);
         tensor.iterator = typed(call, tensor.iterator);
         return tensor;
     }},
    {"domain_offset", "coord, tensor", domainOffset},
    {"as_position_independent_swizzle_tensor", "tensor", withSwizzleInLayout},
    {"local_tile inner_partition", "tensor, tiler, coord, [projection]", localTile},
    {"outer_partition", "tensor, tiler, coord",
     [](Call& call) { return likeFirst(call, outerPartition(call.tensor(0), call.tiler(1), call.tiler(2))); }},
    {"local_partition", "tensor, threads, thread, [projection]", localPartition},
});

} // namespace

std::span<const Function> tensorFunctions() {
    return tensorTable;
}

} // namespace warplens
