#include "core/figure/mma_figure.hpp"

#include "core/atoms/recognition.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

Grid operandGrid(const MmaLayouts& layouts, Operand operand, const MmaInstruction* instruction) {
    const Extent extent{layouts.shape[rowAxis(operand)], layouts.shape[columnAxis(operand)]};
    return {.name = toString(operand),
            .extent = extent,
            .content = Ownership(extent, layouts.tv[operand], layouts.threadIds),
            .rowAxis = toString(rowAxis(operand)),
            .colAxis = toString(columnAxis(operand)),
            .isTransposed = operand == Operand::B,
            .type = instruction != nullptr ? std::optional(instruction->types[operand]) : std::nullopt};
}

/// Why `.row.col` does not contradict a column-major index.
Note packingNote(const MmaInstruction& instruction) {
    const auto has = [&](std::string_view order) { return instruction.ptx.find(order) != std::string::npos; };
    const bool aByRow = has(".row.col") || has(".row.row");
    const bool bByColumn = has(".row.col") || has(".col.col");
    const std::string order = fmt::format(".{}.{}", aByRow ? "row" : "col", bByColumn ? "col" : "row");
    return {order + " is about register packing",
            fmt::format("It says that a thread's registers pack A along a {} and B, seen as K×N, along a {}. It says "
                        "nothing about the index or about memory.",
                        aByRow ? "row (k)" : "column (m)", bByColumn ? "column (k)" : "row (n)")};
}

void noteRecognition(Figure& figure, const MmaAtom& atom, const Catalogue& catalogue) {
    Recognition found = recognise(atom.layouts, catalogue);
    if (atom.instruction) {
        std::erase(found.exact, atom.instruction->name);
    }
    if (!found.exact.empty()) {
        figure.notes.push_back({atom.instruction ? "Other atoms with these layouts" : "Atoms with these layouts",
                                join(found.exact, "\n")});
    } else if (!found.misprinted.empty()) {
        const MmaAtom right = catalogue.mma(found.misprinted.front());
        const Erratum erratum = right.instruction.value_or(MmaInstruction{}).erratum.value_or(Erratum{});
        figure.warnings.push_back({fmt::format("CuTe 4.3.5 prints this for {}, but its layout of {} is wrong: {}",
                                               found.misprinted.front(), toString(erratum.operand), erratum.cause),
                                   "the right one is " + toString(right.layouts.tv[erratum.operand])});
    } else if (!atom.instruction) {
        figure.notes.push_back({"Not in the catalogue", "No atom has these layouts. A GPU can check them against the "
                                                        "instruction that they are meant for."});
    }
}

std::string subtitleOfBlock(const MmaAtom& block, const std::optional<MmaAtom>& behind) {
    if (!behind || !behind->instruction) {
        return "not in the catalogue";
    }
    return (sameOwnership(block.layouts, behind->layouts) ? "same as " : "claimed for ") + behind->instruction->name;
}

} // namespace

Note indexNote(const Grid& grid) {
    return {"An index only names a coordinate",
            fmt::format("A TV layout yields index = {} + {}·{} for {}: it always counts column-major. An offset exists "
                        "only once a memory layout is applied to that coordinate, and any memory layout will do.",
                        grid.rowAxis, grid.extent.rows, grid.colAxis, grid.name)};
}

Figure mmaFigure(const MmaAtom& atom, std::string_view chosen, const Catalogue& catalogue) {
    const std::optional<MmaAtom> behind = instructionBehind(atom, chosen, catalogue);
    const MmaInstruction* const instruction = behind && behind->instruction ? &*behind->instruction : nullptr;
    Figure figure{.title = atom.instruction ? atom.instruction->name : "MMA atom " + shapeText(atom.layouts.shape),
                  .subtitle = atom.instruction ? atom.instruction->ptx : subtitleOfBlock(atom, behind),
                  .form = Figure::Form::Product,
                  .threads = size(atom.layouts.threadIds).value()};
    for (const Operand operand : mmaOperands) {
        figure.grids.push_back(operandGrid(atom.layouts, operand, instruction));
    }
    noteRecognition(figure, atom, catalogue);
    figure.notes.push_back(indexNote(figure.grids.front()));
    if (instruction != nullptr) {
        figure.notes.push_back(packingNote(*instruction));
        if (!instruction->issues.empty()) {
            figure.notes.push_back({"Several instructions", "This atom multiplies complex numbers by issuing " +
                                                                instruction->issues + " on their parts."});
        }
    }
    return figure;
}

} // namespace warplens
