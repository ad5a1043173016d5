#include "core/cute/atoms/tensor_memory.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/words.hpp"
#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/algebra/recast.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

Layout runOf(std::int64_t extent, std::int64_t stride = 1) {
    return {Integer::fixed(extent), Integer::fixed(stride)};
}

Layout lanesOf(std::int64_t extent, std::int64_t step = 1) {
    return runOf(extent, step * tmemLaneStrideBits);
}

/// The shapes of `tcgen05.cp` that fill fewer than 128 lanes repeat their rows for the other warps.
Layout addressesOfBulkCopy(const CopyInstruction& instruction) {
    const Layout row = runOf(instruction.rowBits);
    if (holds(instruction.ptx, "warpx4")) {
        return concatenate({lanesOf(32), row, lanesOf(4, 32)});
    }
    if (holds(instruction.ptx, "02_13")) {
        return concatenate({lanesOf(64), row, lanesOf(2, 64)});
    }
    if (holds(instruction.ptx, "01_23")) {
        return concatenate({lanesOf(32), row, lanesOf(2, 64), lanesOf(2, 32)});
    }
    return concatenate({lanesOf(tmemLanes), row});
}

/// Maps each of `addresses` to the index at which `data` has it.
Layout indicesIn(const Layout& data, const Layout& addresses) {
    return composition(concatenate({leftInverse(data), unitLayout()}), addresses);
}

void requireStatic(const Layout& layout) {
    if (!std::ranges::all_of(flatModes(layout),
                             [](const Mode& mode) { return mode.extent.isStatic() && mode.stride.isStatic(); })) {
        throw InputError(fmt::format("this needs a static layout, and {} is not", toString(layout)));
    }
}

} // namespace

std::int64_t tmemLaneStride(int elementBits) {
    if (elementBits <= 0 || tmemLaneStrideBits % elementBits != 0) {
        throw InputError(fmt::format("tensor memory cannot be addressed in elements of {} bits", elementBits));
    }
    return tmemLaneStrideBits / elementBits;
}

std::optional<Side> registerSideOfTmemCopy(const CopyAtom& atom) {
    if (atom.instruction && atom.instruction->ptx.starts_with("tcgen05.ld")) {
        return Side::Destination;
    }
    return atom.instruction && atom.instruction->ptx.starts_with("tcgen05.st") ? std::optional(Side::Source)
                                                                               : std::nullopt;
}

Layout tmemAddressesOf(const CopyAtom& atom) {
    if (!atom.instruction || !atom.instruction->ptx.starts_with("tcgen05")) {
        throw InputError(fmt::format("{} does not touch tensor memory",
                                     atom.instruction ? atom.instruction->name : "this copy atom"),
                         "use an operation such as SM100_TMEM_LOAD_32dp32b1x");
    }
    const CopyInstruction& instruction = *atom.instruction;
    if (!registerSideOfTmemCopy(atom)) {
        return addressesOfBulkCopy(instruction);
    }
    // Packing takes the lower half of each column, and so spans twice as many.
    const Layout row = holds(instruction.ptx, "pack::16b")
                           ? concatenate({runOf(16), runOf(instruction.rowBits / 16, tmemColumnBits)})
                           : runOf(instruction.rowBits);
    return concatenate({row, lanesOf(size(instruction.inBits.reference[1]).value() / instruction.rowBits)});
}

Cotiling cotilingOf(const Layout& addresses, const Layout& data) {
    requireStatic(addresses);
    requireStatic(data);
    const Layout indices = indicesIn(data, addresses);
    const IntTuple extents = sizeOfEach(data.shape());
    Tiler::Modes touched;
    for (std::size_t mode = 0; mode < extents.rank(); ++mode) {
        // This layout keeps one component of a coordinate.
        IntTuple::Modes strides(extents.rank(), Integer::fixed(0));
        strides[mode] = Integer::fixed(1);
        touched.push_back(tilerOf(filter(composition(Layout(extents, IntTuple(std::move(strides))), indices))));
    }
    Tiler tiler(std::move(touched));
    return {composition(leftInverse(composition(Layout(extents), tiler)), indices), std::move(tiler)};
}

TiledCopy cotiledCopy(CopyAtom atom, const Layout& addresses, const Layout& data) {
    Cotiling cotiling = cotilingOf(addresses, data);
    const Layout reached = composition(concatenate({data, unitLayout()}), indicesIn(data, addresses)[1]);
    if (coalesce(reached) != coalesce(addresses[1])) {
        throw InputError(fmt::format("one thread's values lie at the offsets {}, and {} does not have them all",
                                     toString(coalesce(addresses[1])), toString(data)),
                         "choose an operation that moves less, or a larger tensor");
    }
    return makeTiledCopy(std::move(atom), std::move(cotiling.tv), std::move(cotiling.tiler));
}

TiledCopy tmemCopy(CopyAtom atom, const Layout& tmem) {
    const Layout values = coalesce(upcast(tmemAddressesOf(atom), atom.valueBits));
    // All the threads of a warp give the same address.
    const Layout threads =
        registerSideOfTmemCopy(atom)
            ? concatenate({runOf(tmemLanesPerWarp, 0),
                           runOf(tmemLanes / tmemLanesPerWarp, tmemLanesPerWarp * tmemLaneStride(atom.valueBits))})
            : runOf(size(atom.layouts.threadIds).value(), 0);
    return cotiledCopy(std::move(atom), concatenate({threads, values}), tmem);
}

} // namespace warplens
