#include "core/views/mma/amd_figure.hpp"

#include "core/cute/layout/flat_layout.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// Leaves the grid only those owners that `blockOf` puts into `block`. They keep their numbers.
void keepBlock(Grid& grid, const Layout& blockOf, std::int64_t block) {
    const Ownership& all = *grid.ownership();
    const FlatLayout ofLane(blockOf[0]);
    const FlatLayout ofValue(blockOf[1]);
    std::vector<std::int64_t> indices;
    for (const std::int32_t thread : all.threads()) {
        for (std::int64_t value = 0; const std::int64_t index : all.indicesOf(thread)) {
            indices.push_back(ofLane(all.laneOf(thread)) + ofValue(value++ % ofValue.size()) == block ? index : -1);
        }
    }
    grid.content = Ownership(grid.extent, {all.threads().begin(), all.threads().end()}, indices, all.lanesPerWarp());
    grid.isOneBlock = true;
}

} // namespace

void adaptToAmd(Figure& figure, const MmaAtom& atom, std::int64_t block) {
    const MmaInstruction instruction = atom.instruction.value_or(MmaInstruction());
    if (block < 0 || block >= instruction.blocks) {
        throw InputError(fmt::format("the instruction has no block {}", block),
                         fmt::format("its blocks run from 0 to {}", instruction.blocks - 1));
    }
    if (instruction.amdName.empty()) {
        return;
    }
    for (const Operand operand : mmaOperands) {
        Grid& grid = figure.grids[static_cast<std::size_t>(operand)];
        grid.registers = {.isAmd = true, .strideBits = operand == Operand::C ? instruction.accumulatorStrideBits : 0};
        if (instruction.blockOf.empty()) {
            // RDNA 3 holds A and B once in every 16 lanes.
            grid.expectedOwners *= size(atom.layouts.tv[operand]).value() /
                                   (atom.layouts.shape[rowAxis(operand)] * atom.layouts.shape[columnAxis(operand)]);
            continue;
        }
        const Layout& blockOf = instruction.blockOf[static_cast<std::size_t>(operand)];
        keepBlock(grid, blockOf, block);
        if (instruction.blocks > 1) {
            grid.caption += fmt::format(", block {}", block);
            grid.formulas.steps.push_back(blockFormula(blockOf));
        } else if (operand != Operand::C) {
            grid.formulas.explanation += " Only lanes 0 to 31 hold anything.";
        }
    }
    figure.subtitle = (figure.subtitle == instruction.ptx ? instruction.amdName : figure.subtitle) + ", not measured";
    figure.notes.push_back(
        {"Not measured",
         "These layouts agree with AMD's matrix instruction calculator. No GPU has measured them for warplens. "
         "Registers are counted from the first one of each operand, and the result D is laid out like C."});
    if (instruction.blocks > 1) {
        figure.slice = {block};
        figure.key.push_back(fmt::format("This is block {} of {} independent products.", block, instruction.blocks));
    }
}

} // namespace warplens
