#include "core/atoms/fragments.hpp"

#include "core/algebra/composition.hpp"
#include "core/algebra/recast.hpp"
#include "core/algebra/tiling.hpp"
#include "core/base/diagnostic.hpp"
#include "core/layout/rearrange.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

Layout fixedLayout(std::int64_t extent, std::int64_t stride) {
    return {Integer::fixed(extent), Integer::fixed(stride)};
}

/// One descriptor stands for a whole atom, and descriptors count in units of 16 bytes.
Tensor descriptorsOf(const Tensor& partition, bool isUmma) {
    if (partition.iterator.kind != Iterator::Kind::Shared) {
        throw InputError("this instruction reads the operand from shared memory, but the tensor is at " +
                             toString(partition.iterator),
                         "make it with make_smem_ptr");
    }
    std::vector<Layout> modes = recast(partition, 128).layout.layout.modes();
    modes.front() = unitLayout();
    return {{isUmma ? Iterator::Kind::UmmaDescriptor : Iterator::Kind::GmmaDescriptor}, {concatenate(modes)}};
}

/// Tensor memory has 128 lanes of 32-bit columns; an address is `lane << 16 | column`. One atom is first placed by
/// `lane + 128 * column`, then repeated into the room that it leaves, and then given real addresses.
Tensor tensorMemoryFor(const MmaAtom& atom, Operand operand, int bits, const IntTuple& shape) {
    constexpr std::int64_t lanes = 128;
    const std::int64_t ctas = size(atom.layouts.threadIds).value();
    const std::int64_t rows = atom.layouts.shape[Axis::M] / ctas;
    const std::int64_t columns = atom.layouts.shape[columnAxis(operand)];
    Layout one = concatenate({fixedLayout(lanes, 1), fixedLayout(columns, lanes)});
    Integer firstRepeat = Integer::fixed(1);
    if (rows == lanes / 2 && ctas == 1) {
        // Each warp's quarter of the lanes is half used. The next atom fills the other halves, unless A is here too.
        one = concatenate({concatenate({fixedLayout(16, 1), fixedLayout(4, 32)}), one[1]});
        firstRepeat = Integer::fixed(storageOf(atom, Operand::A) == Storage::Tensor ? 2 : 1);
    } else if (rows == lanes / 2 && operand == Operand::C) {
        one = concatenate({fixedLayout(rows, 1), concatenate({fixedLayout(columns / 2, lanes), fixedLayout(2, rows)})});
    }
    const IntTuple repeats = take(shape, 1, shape.rank());
    const Layout placed = product(one, tilerOf(Layout(repeats, compactStrides(repeats, firstRepeat))), Grouping::Tiled);
    // A is packed, while each accumulator has a column to itself.
    const std::int64_t perColumn = 32 / bits;
    const Layout addresses =
        concatenate({fixedLayout(lanes, perColumn << 16), fixedLayout(1, operand == Operand::C ? perColumn : 1)});
    return {{Iterator::Kind::TensorMemory, bits}, {composition(addresses, placed)}};
}

} // namespace

Tensor makeFragment(const MmaAtom& atom, Operand operand, const Tensor& partition) {
    const Layout& layout = partition.layout.layout;
    const std::int64_t values = valuesPerThread(atom.layouts, operand);
    if (layout.rank() < 3 || size(layout.shape()[0]).number() != values) {
        throw InputError(
            fmt::format("a fragment of {0} is made from a partition (MMA, _, _) with {1} values in MMA, but this "
                        "has the shape {2}",
                        toString(operand), values, toString(layout.shape())),
            "call partition_" + toString(operand) + " first");
    }
    const int bits = atom.instruction ? atom.instruction->types[operand].bits : 0;
    if (operand == Operand::A && atom.instruction && atom.instruction->isSparse) {
        throw InputError("fragments of a sparse A, whose elements are compressed, are not supported");
    }
    switch (storageOf(atom, operand)) {
    case Storage::Shared:
        return descriptorsOf(partition, storageOf(atom, Operand::C) == Storage::Tensor);
    case Storage::Tensor:
        return tensorMemoryFor(atom, operand, bits == 0 ? 32 : std::max(bits, 8), layout.shape());
    case Storage::Registers:
        break;
    }
    return {{.elementBits = bits, .elementName = atom.instruction ? atom.instruction->types[operand].name : ""},
            {operand == Operand::C ? Layout(layout.shape()) : fragmentLike(layout)}};
}

} // namespace warplens
