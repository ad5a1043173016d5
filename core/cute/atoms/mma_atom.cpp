#include "core/cute/atoms/mma_atom.hpp"

#include "core/cute/layout/flat_layout.hpp"
#include "core/hardware/hardware.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

std::string toString(Operand operand) {
    return PerOperand<const char*>{{"A", "B", "C"}}[operand];
}

std::string toString(Axis axis) {
    return PerAxis<const char*>{{"m", "n", "k"}}[axis];
}

std::int64_t valuesPerThread(const MmaLayouts& layouts, Operand operand) {
    return size(layouts.tv[operand].shape()[1]).value();
}

std::int32_t warpSizeOf(const MmaAtom& atom) {
    if (atom.instruction) {
        return atom.instruction->lanesPerWarp;
    }
    return size(atom.layouts.threadIds).number() == maxLanesPerWarp ? maxLanesPerWarp : warpSize;
}

Storage storageOf(const MmaAtom& atom, Operand operand) {
    if (atom.instruction) {
        return atom.instruction->storage[operand];
    }
    const MmaLayouts& layouts = atom.layouts;
    const FlatLayout threads(layouts.tv[operand][0]);
    if (threads.size() <= 2 && layouts.shape[Axis::M] >= 64) {
        return operand == Operand::C ? Storage::Tensor : Storage::Shared;
    }
    const bool isSharedByAll = threads.size() == 128 && threads.lowest() == 0 && threads.highest() == 0;
    return isSharedByAll && operand != Operand::C ? Storage::Shared : Storage::Registers;
}

bool sameOwnership(const MmaLayouts& left, const MmaLayouts& right) {
    return left.shape == right.shape && FlatLayout(left.threadIds) == FlatLayout(right.threadIds) &&
           std::ranges::all_of(mmaOperands, [&](Operand operand) {
               return FlatLayout(left.tv[operand]) == FlatLayout(right.tv[operand]);
           });
}

std::optional<std::string> sizeConflict(const MmaLayouts& claim, const MmaLayouts& actual) {
    if (claim.shape != actual.shape) {
        return fmt::format("its shape is {}, not {}", shapeText(actual.shape), shapeText(claim.shape));
    }
    const std::int64_t claimedThreads = size(claim.threadIds).value();
    const std::int64_t actualThreads = size(actual.threadIds).value();
    if (claimedThreads != actualThreads) {
        return fmt::format("it has {} threads, not {}", actualThreads, claimedThreads);
    }
    for (const Operand operand : mmaOperands) {
        if (valuesPerThread(claim, operand) != valuesPerThread(actual, operand)) {
            return fmt::format("its threads hold {} values of {} each, not {}", valuesPerThread(actual, operand),
                               toString(operand), valuesPerThread(claim, operand));
        }
    }
    return std::nullopt;
}

std::string shapeText(const PerAxis<std::int64_t>& shape) {
    return fmt::format("{}×{}×{}", shape[Axis::M], shape[Axis::N], shape[Axis::K]);
}

std::string toString(const MmaAtom& atom) {
    const MmaLayouts& layouts = atom.layouts;
    std::string text =
        fmt::format("MMA_Atom\n  ThrID:      {}\n  Shape_MNK:  (_{},_{},_{})", toString(layouts.threadIds),
                    layouts.shape[Axis::M], layouts.shape[Axis::N], layouts.shape[Axis::K]);
    for (const Operand operand : mmaOperands) {
        text += fmt::format("\n  Layout{}_TV: {}", toString(operand), toString(layouts.tv[operand]));
    }
    return text;
}

} // namespace warplens
