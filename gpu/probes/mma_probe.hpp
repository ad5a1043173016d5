#pragma once

#include "core/atoms/mma_atom.hpp"
#include "gpu/probes/wiring.hpp"
#include "gpu/protocol/job.hpp"

#include <string>
#include <vector>

namespace warplens {

/// The blind probe of one `mma.sync` instruction. It is given the sizes of the fragments and no layout.
///
/// Its kernel copies registers in, executes the instruction and copies registers out. It runs once for each pair of
/// a pattern of A (all zeros, then each slot alone set to 1) and a pattern of B (all ones, then each bit of the slot
/// numbers). With B all ones, the slots of D that change show where that slot of A goes. The bit patterns then spell
/// the number of the slot of B that it met there. A last run checks that each slot of C goes to the same slot of D.
class MmaProbe {
public:
    MmaProbe(MmaInstruction instruction, const PerOperand<std::int32_t>& valuesPerLane);

    [[nodiscard]] const MmaInstruction& instruction() const { return m_instruction; }
    [[nodiscard]] PerOperand<std::int32_t> slots() const;

    [[nodiscard]] std::string ptx() const;
    [[nodiscard]] Job job() const;

    /// Sorted by slot of A, then of D. Throws GpuError if `buffers` cannot be the job's result.
    [[nodiscard]] std::vector<Meeting> decode(const std::vector<Bytes>& buffers) const;

private:
    [[nodiscard]] std::size_t fragmentBytes(Operand operand) const;
    [[nodiscard]] std::int32_t patternsOfB() const;
    [[nodiscard]] Bytes distinctAccumulators() const;

    MmaInstruction m_instruction;
    PerOperand<std::int32_t> m_valuesPerLane;
};

} // namespace warplens
