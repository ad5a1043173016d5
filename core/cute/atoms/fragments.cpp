#include "core/cute/atoms/fragments.hpp"

#include "core/base/diagnostic.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/recast.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

Layout fixedLayout(std::int64_t extent, std::int64_t stride) {
    return {Integer::fixed(extent), Integer::fixed(stride)};
}

/// Throws unless a descriptor can describe `part`, one atom's matrix in units of 16 bytes.
///
/// Why a mode that is cut into blocks of `extent` has other strides than a descriptor can give; or nothing. `width` is
/// a line's, in units of 16 bytes.
std::optional<std::string> faultOfMode(const Layout& part, std::size_t mode, std::int64_t extent, bool isAlongLine,
                                       std::int64_t width) {
    const Layout blocks = divide(part[mode], tilerOf(Integer::fixed(extent)));
    const IntTuple& strides = blocks.stride();
    if (!strides[0].isLeaf() || !strides[1].isLeaf() || !strides[0].leaf().isStatic() ||
        !strides[1].leaf().isStatic()) {
        return fmt::format("mode {} needs one static stride within a block and one between blocks", mode);
    }
    const std::int64_t stride = strides[0].leaf().value();
    if (!isAlongLine && stride != width) {
        return fmt::format("{} swizzle, neighbours along mode {} must be {} bytes apart, and these are {}",
                           width == 1 ? "without a" : "with this", mode, 16 * width, 16 * stride);
    }
    if (isAlongLine && width > 1 && stride != 1) {
        return fmt::format("mode {} must be contiguous within a line of the swizzle", mode);
    }
    return std::nullopt;
}

/// The matrix is made of blocks of 8 lines. A line is as wide as the swizzle, or 16 bytes without one, and the lines of
/// a block follow each other. The descriptor has room for one further stride along each mode.
void requireCanonical(const Layout& part, const std::optional<Swizzle>& swizzle, bool isMnMajor, bool isUmma) {
    const Swizzle pattern = swizzle.value_or(Swizzle(0, 4, 3));
    const bool hasWideUnits = isUmma && isMnMajor && pattern.bits() == 2 && pattern.base() == 5 && pattern.shift() == 2;
    const std::string hint = fmt::format("tile one of the {}::Layout_{}_…_Atom layouts with tile_to_shape",
                                         isUmma ? "UMMA" : "GMMA", isMnMajor ? "MN" : "K");
    const auto refuse = [&](const std::string& why) {
        return InputError(fmt::format("no {}-major descriptor reads this tensor: {}", isMnMajor ? "MN" : "K", why),
                          hint);
    };
    if (!hasWideUnits && (pattern.bits() > 3 || pattern.base() != 4 || pattern.shift() != 3)) {
        throw refuse(toString(pattern) + " is not one of the instruction's swizzles");
    }
    const std::int64_t width = hasWideUnits ? 8 : std::int64_t{1} << pattern.bits();
    const std::int64_t lines = hasWideUnits ? 4 : 8;
    const std::size_t alongLine = isMnMajor ? 0 : 1;
    const std::string found = fmt::format("in units of 16 bytes, one instruction's part is {}", toString(part));
    if (part.rank() != 2 || (!isMnMajor && !size(part[1]).isStatic(2) && !size(part[1]).isStatic(4) && !isUmma)) {
        throw refuse(fmt::format("mode {} needs the static stride 1; {}", alongLine, found));
    }
    for (const std::size_t mode : {1 - alongLine, alongLine}) {
        const std::int64_t acrossLine = isMnMajor ? width : 2;
        const bool isAlongLine = mode == alongLine;
        if (const auto fault = faultOfMode(part, mode, isAlongLine ? acrossLine : lines, isAlongLine, width)) {
            throw refuse(fmt::format("{}; {}", *fault, found));
        }
    }
}

/// One descriptor stands for a whole atom, and descriptors count in units of 16 bytes.
Tensor descriptorsOf(const MmaAtom& atom, Operand operand, const Tensor& partition) {
    if (partition.iterator.kind != Iterator::Kind::Shared) {
        throw InputError("this instruction reads the operand from shared memory, but the tensor is at " +
                             toString(partition.iterator),
                         "make it with make_smem_ptr");
    }
    if (const std::optional<Swizzling>& swizzling = partition.layout.swizzling) {
        throw InputError(
            fmt::format(
                "a descriptor needs its swizzle in the pointer, on byte addresses, but {} is in this tensor's layout",
                toString(swizzling->swizzle)),
            "in C++, tile one of the GMMA or UMMA layout atoms; in the DSL, pass layout.outer and "
            "swizzle=layout.inner");
    }
    const bool isUmma = storageOf(atom, Operand::C) == Storage::Tensor;
    std::vector<Layout> modes = recast(partition, 128).layout.layout.modes();
    if (const std::optional<MmaInstruction>& instruction = atom.instruction) {
        const ElementType& wanted = instruction->types[operand];
        const ElementType given = findElementType(partition.iterator.elementName).value_or(wanted);
        if (wanted.bits >= 16 &&
            (partition.iterator.elementBits != wanted.bits || (wanted.bits == 16 && given.name != wanted.name))) {
            throw InputError(fmt::format("the instruction takes {} for {}, but the tensor's elements are {}",
                                         wanted.cppName, toString(operand),
                                         given == wanted ? fmt::format("{} bits wide", partition.iterator.elementBits)
                                                         : std::string(given.cppName)));
        }
        requireCanonical(modes.front(), partition.iterator.swizzle, instruction->isMnMajor[operand], isUmma);
    }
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
        return descriptorsOf(atom, operand, partition);
    case Storage::Tensor:
        return tensorMemoryFor(atom, operand, bits == 0 ? 32 : std::max(bits, 8), layout.shape());
    case Storage::Registers:
        break;
    }
    return {{.elementBits = bits,
             .elementName = atom.instruction ? atom.instruction->types[operand].name : "",
             .isPacked = true},
            {operand == Operand::C ? Layout(layout.shape()) : fragmentLike(layout)}};
}

} // namespace warplens
