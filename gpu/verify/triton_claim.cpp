// The claim about a layout of Triton's, which is checked through the instruction that takes it.

#include "core/linear/atom_operand.hpp"
#include "gpu/verify/claims.hpp"
#include "gpu/verify/judge.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// Moves the differences from an atom's operand to the first tile of the tensor's one grid.
Check inTensor(const Check& ofAtom, const linear::AtomOperand& known) {
    return {ofAtom.probe, [judge = ofAtom.judge, operand = known.operand,
                           isTransposed = known.isTransposed](const Measurement& measurement, Evidence& evidence) {
                Evidence found{.matches = true};
                judge(measurement, found);
                evidence.matches = evidence.matches && found.matches;
                for (Difference& difference : found.differences) {
                    if (const auto [grid, cell] = difference.where; grid == static_cast<std::size_t>(operand)) {
                        difference.where = {0, isTransposed ? Cell{cell.col, cell.row} : cell};
                        addDifference(evidence, std::move(difference));
                    }
                }
            }};
}

} // namespace

Claim tritonClaim(const linear::TritonType& type, const Catalogue& catalogue) {
    if (!type.amdName().empty()) {
        return {.atom = summaryOf(type), .whyNot = "warplens has no probe for AMD's GPUs"};
    }
    if (!type.encoding().isDistributed()) {
        throw InputError("a buffer of Triton's is not verified by itself", "Banks times the accesses to it");
    }
    const std::optional<linear::AtomOperand> known = atomOperandOf(type, catalogue);
    if (!known) {
        throw InputError("this layout is no operand of a known atom, so no instruction fixes it");
    }
    MmaLayouts claimed = known->atom.layouts;
    claimed.tv[known->operand] = known->tv;
    Claim claim = mmaClaim(claimed, known->atom, SwizzleCoverage::Plain, catalogue);
    claim.atom = known->atom.instruction.value_or(MmaInstruction()).name;
    for (Check& check : claim.checks) {
        check = inTensor(check, *known);
    }
    claim.scope += fmt::format(" This layout was measured as {} of one instruction. Its other tiles repeat that one, "
                               "and which warp takes each is Triton's choice.",
                               toString(known->operand));
    return claim;
}

} // namespace warplens
