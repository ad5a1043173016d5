#include "core/cute/atoms/copy_checks.hpp"

#include "core/base/diagnostic.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/cute/algebra/recast.hpp"
#include "core/cute/layout/rearrange.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::string_view nameOf(Side side) {
    return side == Side::Source ? "source" : "destination";
}

std::int64_t valuesOf(const CopyAtom& atom, Side side) {
    return size(atom.layouts.of(side).shape()[1]).value();
}

/// Returns the bits that must lie side by side to be one operand of the instruction: a register, or all that one
/// address stands for. Returns 0 where CuTe demands nothing, or the instruction is not known.
std::int64_t operandBits(const CopyAtom& atom, Side side) {
    const std::optional<CopyInstruction>& instruction = atom.instruction;
    if (!instruction || instruction->autoVectorBits != 0 || instruction->source == Storage::Tensor ||
        instruction->destination == Storage::Tensor) {
        return 0;
    }
    const std::int64_t all = valuesOf(atom, side) * atom.valueBits;
    const bool isAtAddress = instruction->ptx.starts_with(side == Side::Source ? "ld" : "st");
    const bool takesOneOperand = size(atom.layouts.threadIds).value() == 1 && !holds(instruction->ptx, ".v8");
    return takesOneOperand || isAtAddress ? all : 32;
}

/// CuTe looks for the values of one instruction in mode 0, and then in the first mode of that, and so on.
std::optional<Layout> valuesOfInstruction(Layout layout, std::int64_t values) {
    if (layout.rank() > 1) {
        layout = layout[0];
    }
    while (!size(layout).isStatic(values)) {
        if (layout.shape().isLeaf()) {
            return std::nullopt;
        }
        layout = layout[0];
    }
    return layout;
}

/// Returns the reason why `values` does not consist of runs of `run` neighbouring elements.
std::string blame(const Layout& values, std::int64_t run) {
    std::vector<Mode> modes = flatModes(values);
    std::erase_if(modes, [](const Mode& mode) { return mode.extent.isStatic(1); });
    std::int64_t together = 1;
    for (const auto& [extent, stride] : modes) {
        if (together < run && !stride.isStatic()) {
            return fmt::format(
                "the stride {} is a run-time value, and only a static _{} tells CuTe that values are neighbours",
                toString(stride), together);
        }
        if (together < run && !stride.isStatic(together)) {
            return fmt::format("the stride {} separates them, and would have to be _{}", toString(stride), together);
        }
        if (together >= run && stride.number() % run != 0) {
            return fmt::format("the stride {} is not a multiple of {}", toString(stride), run);
        }
        together *= extent.number();
    }
    return "they cannot be divided into runs of that length";
}

std::optional<std::string> faultOfOperands(const CopyAtom& atom, Side side, const Layout& values, int elementBits) {
    const std::int64_t bits = operandBits(atom, side);
    const std::int64_t operands = valuesOf(atom, side) * atom.valueBits / bits;
    try {
        if (size(recast(ComposedLayout{values}, elementBits, bits).layout).isStatic(operands)) {
            return std::nullopt;
        }
    } catch (const InputError&) { // NOLINT(bugprone-empty-catch): CuTe refuses such a recast too, and blame() says why.
    }
    if (size(values).number() * elementBits != operands * bits) {
        return fmt::format("the atom moves {} of {} bits, but its {} has {} of {} bits",
                           counted(valuesOf(atom, side), "value"), atom.valueBits, nameOf(side), size(values).number(),
                           elementBits);
    }
    const std::int64_t run = std::max<std::int64_t>(1, bits / elementBits);
    return fmt::format("the instruction needs {} side by side in its {}, but they are laid out as {}: {}",
                       counted(run, "value"), nameOf(side), toString(values), blame(values, run));
}

} // namespace

std::optional<std::string> faultOfVectors(const CopyAtom& atom, Side side, const Tensor& part) {
    if (operandBits(atom, side) == 0) {
        return std::nullopt;
    }
    const int bits = part.iterator.elementBits != 0 ? part.iterator.elementBits : atom.valueBits;
    const Layout& layout = part.layout.layout;
    std::optional<Layout> values = valuesOfInstruction(layout, valuesOf(atom, side));
    if (!values && bits != atom.valueBits) {
        values = valuesOfInstruction(layout, valuesOf(atom, side) * atom.valueBits / bits);
    }
    if (!values) {
        return fmt::format("one instruction takes {} of its {}, but mode 0 of that tensor has the shape {}; partition "
                           "or retile it with this copy",
                           counted(valuesOf(atom, side), "value"), nameOf(side), toString(layout.shape()[0]));
    }
    return faultOfOperands(atom, side, *values, bits);
}

std::optional<std::string> faultOfCopy(const CopyAtom& atom, const Tensor& source, const Tensor& destination,
                                       bool splitsMode0) {
    if (operandBits(atom, Side::Source) == 0) {
        return std::nullopt;
    }
    const IntTuple& from = source.layout.layout.shape();
    const IntTuple& to = destination.layout.layout.shape();
    if (from.rank() != to.rank()) {
        return fmt::format("its source {} has {}, and its destination {} has {}", toString(from),
                           counted(static_cast<std::int64_t>(from.rank()), "mode"), toString(to), to.rank());
    }
    const auto repeats = [](const IntTuple& shape) { return size(take(shape, 1, shape.rank())); };
    if (from.rank() > 1 && size(from).isStatic() && size(to).isStatic() && repeats(from) != repeats(to)) {
        return fmt::format("apart from mode 0, its source {} has the size {} and its destination {} has {}",
                           toString(from), repeats(from).number(), toString(to), repeats(to).number());
    }
    const auto faultOf = [&](Side side, const Tensor& part) {
        const Layout& layout = part.layout.layout;
        const bool isSplit = splitsMode0 && !valuesOfInstruction(layout, valuesOf(atom, side)) &&
                             size(layout[0]).number() % valuesOf(atom, side) == 0;
        return isSplit ? std::nullopt : faultOfVectors(atom, side, part);
    };
    const std::optional<std::string> ofSource = faultOf(Side::Source, source);
    return ofSource ? ofSource : faultOf(Side::Destination, destination);
}

} // namespace warplens
