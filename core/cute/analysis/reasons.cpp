#include "core/cute/analysis/reasons.hpp"

#include "core/base/text.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

std::string sizeText(const IntTuple& shape) {
    const Integer total = size(shape);
    return total.isKnown() ? std::to_string(total.number()) : "?";
}

std::string letterOf(Axis axis) {
    return PerAxis<const char*>{{"M", "N", "K"}}[axis];
}

/// Names the modes of `part` that `reasons` has not reached, which the operation passed through.
Reasons completed(Reasons reasons, const IntTuple& part) {
    while (reasons.size() < part.rank()) {
        reasons.push_back({fmt::format("mode {}", reasons.size()), toString(part[reasons.size()]),
                           "not tiled, so it is the same as in the input"});
    }
    return reasons;
}

ModeReason valuesOfAtom(const TiledMma& mma, Operand operand, const IntTuple& shape) {
    const MmaLayouts& atom = mma.atom.layouts;
    const std::string block = fmt::format("{}×{}", atom.shape[rowAxis(operand)], atom.shape[columnAxis(operand)]);
    return {"MMA", toString(shape),
            storageOf(mma.atom, operand) == Storage::Registers
                ? fmt::format("a thread's values in one instruction: {} ÷ {}", block,
                              counted(size(atom.threadIds).value(), "thread"))
                : fmt::format("the part of the atom's {} that one instruction reads from memory", block)};
}

ModeReason valuesOfCopy(const TiledCopy& copy, const IntTuple& shape) {
    return {"CPY", toString(shape),
            fmt::format("a thread's values in one tile: {} per instruction × {}", sizeText(shape[0]),
                        counted((size(copy.tv.shape()[1]) / size(copy.atom.layouts.reference.shape()[1])).value(),
                                "instruction"))};
}

std::string copyModeName(std::size_t mode) {
    return mode < 2 ? std::string("CPY_") + "MN"[mode] : fmt::format("CPY_{}", mode);
}

} // namespace

Reasons reasonsForPartition(const TiledMma& mma, Operand operand, const IntTuple& whole, const IntTuple& part) {
    Reasons reasons{valuesOfAtom(mma, operand, part[0])};
    for (const Axis axis : {rowAxis(operand), columnAxis(operand)}) {
        const std::size_t mode = reasons.size();
        reasons.push_back(
            {"MMA_" + letterOf(axis), toString(part[mode]),
             fmt::format("repeats: {} along {} ÷ ({} per atom × {})", sizeText(whole[mode - 1]), letterOf(axis),
                         mma.atom.layouts.shape[axis], counted(atomsAlong(mma, axis), "atom"))});
    }
    return completed(std::move(reasons), part);
}

Reasons reasonsForPartition(const TiledCopy& copy, const IntTuple& whole, const IntTuple& part) {
    const IntTuple tile = shapeOf(copy.tiler);
    Reasons reasons{valuesOfCopy(copy, part[0])};
    for (std::size_t mode = 0; mode < tile.rank(); ++mode) {
        reasons.push_back(
            {copyModeName(mode), toString(part[mode + 1]),
             fmt::format("tiles: {} in mode {} ÷ {} per tile", sizeText(whole[mode]), mode, sizeText(tile[mode]))});
    }
    return completed(std::move(reasons), part);
}

Reasons reasonsForRetile(const TiledCopy& copy, const IntTuple& part) {
    Reasons reasons{valuesOfCopy(copy, part[0])};
    for (std::size_t mode = 1; mode < part.rank(); ++mode) {
        reasons.push_back({copyModeName(mode - 1), toString(part[mode]),
                           "the fragment's repeats that are left after filling one tile of the copy"});
    }
    return reasons;
}

Reasons reasonsForLocalTile(const IntTuple& whole, const Tiler& tiler, const Tiler& coord, const IntTuple& part) {
    if (tiler.isLeaf() || coord.isLeaf() || depth(coord) > 1 || hasUnderscore(tiler)) {
        return {};
    }
    const IntTuple tile = shapeOf(tiler);
    Reasons reasons;
    for (std::size_t mode = 0; mode < tile.rank(); ++mode) {
        reasons.push_back(
            {fmt::format("tile {}", mode), toString(part[mode]), fmt::format("the tiler's size in mode {}", mode)});
    }
    for (std::size_t mode = 0; mode < tile.rank(); ++mode) {
        if (mode >= coord.rank() || isUnderscore(coord[mode])) {
            reasons.push_back({fmt::format("tiles {}", mode), toString(part[reasons.size()]),
                               fmt::format("kept by '_': {} in mode {} ÷ {} per tile", sizeText(whole[mode]), mode,
                                           sizeText(tile[mode]))});
        }
    }
    return completed(std::move(reasons), part);
}

Reasons reasonsForLocalPartition(const IntTuple& whole, const IntTuple& threads, const IntTuple& part) {
    Reasons reasons;
    for (std::size_t mode = 0; mode < threads.rank(); ++mode) {
        reasons.push_back({fmt::format("THR_{}", mode), toString(part[mode]),
                           fmt::format("one element per tile: {} in mode {} ÷ {} threads", sizeText(whole[mode]), mode,
                                       sizeText(threads[mode]))});
    }
    return completed(std::move(reasons), part);
}

Reasons reasonsForTiledShape(const Layout& block, const IntTuple& result) {
    Reasons reasons;
    for (const IntTuple& mode : result.modes()) {
        const std::size_t number = reasons.size();
        reasons.push_back(
            {fmt::format("mode {}", number), toString(mode),
             fmt::format("{} per block × {} blocks", number < block.rank() ? sizeText(block.shape()[number]) : "1",
                         sizeText(mode[mode.rank() - 1]))});
    }
    return reasons;
}

Reasons reasonsFor(const Derivation& derivation) {
    if (derivation.kind == Derivation::Kind::Composition) {
        return {};
    }
    const bool isDivide = derivation.kind == Derivation::Kind::Divide;
    const Tiler& tiler = derivation.second;
    Reasons reasons;
    std::size_t count = 0;
    static_cast<void>(byMode(derivation.first.layout.layout, tiler, [&](const Layout& part, const Layout& leaf) {
        const std::string which = tiler.isLeaf() ? "" : std::to_string(count++);
        const Layout halves = isDivide ? divide(part, tilerOf(leaf)) : product(part, tilerOf(leaf));
        const std::string suffix = which.empty() ? "" : " " + which;
        reasons.push_back({(isDivide ? "tile" : "block") + suffix, toString(halves.shape()[0]),
                           isDivide ? "the elements of A that B" + which + " picks" : "the same as in A"});
        reasons.push_back({(isDivide ? "rest" : "repeats") + suffix, toString(halves.shape()[1]),
                           isDivide ? fmt::format("copies of the tile: {} ÷ {}, rounded up", sizeText(part.shape()),
                                                  sizeText(leaf.shape()))
                                    : "one copy of the block for each element of B" + which});
        return part;
    }));
    return reasons;
}

Reasons reasonsFor(const TiledMma& mma) {
    Reasons reasons;
    for (const Axis axis : mmaAxes) {
        const std::int64_t extent = mma.atom.layouts.shape[axis];
        const std::int64_t atoms = atomsAlong(mma, axis);
        const Integer period = Integer::fixed(periodAlong(mma, axis));
        const Integer repeats = ceilDiv(period, Integer::fixed(checkedProduct(extent, atoms)));
        reasons.push_back({letterOf(axis), sizeText(period),
                           fmt::format("{} per atom × {} × {} (MMA_{})", extent, counted(atoms, "atom"),
                                       counted(repeats.value(), "repeat"), letterOf(axis))});
    }
    for (const Operand operand : mmaOperands) {
        const IntTuple values = partitionedThreadValueLayout(mma, operand).shape()[1];
        const IntTuple part = IntTuple::of(values[0], values[1][0], values[1][1]);
        reasons.push_back({"part of " + toString(operand), toString(part),
                           fmt::format("(MMA, MMA_{}, MMA_{}). MMA is {}", letterOf(rowAxis(operand)),
                                       letterOf(columnAxis(operand)), valuesOfAtom(mma, operand, part[0]).why)});
    }
    return reasons;
}

Reasons reasonsFor(const TiledCopy& copy) {
    return {{"tile", toString(shapeOf(copy.tiler)),
             fmt::format("covered by {} threads with {} values each", sizeText(copy.tv.shape()[0]),
                         sizeText(copy.tv.shape()[1]))},
            valuesOfCopy(copy, threadValueLayout(copy, Side::Source).shape()[1])};
}

} // namespace warplens
