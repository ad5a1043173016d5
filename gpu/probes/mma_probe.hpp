#pragma once

#include "gpu/kernels/mma_operation.hpp"
#include "gpu/probes/wiring.hpp"

#include <string>
#include <vector>

namespace warplens {

/// Measures one `mma.sync` instruction. It is told the sizes of the fragments, but no layout.
///
/// Its kernel copies registers in, executes the instruction and copies registers out. It runs once for each pair of a
/// pattern of A (all zeros, then each slot alone set to 1) and a pattern of B (all ones, then each bit of the slot
/// numbers). With B all ones, the slots of D that change show where that slot of A goes. The bit patterns then spell
/// the number of the slot of B that it was multiplied by. A last run checks that each slot of C goes to the same slot
/// of D.
///
/// Its tables are those that measurementOf() makes of a Wiring.
class MmaProbe final : public Probe {
public:
    explicit MmaProbe(MmaOperation operation) : m_operation(std::move(operation)) {}

    [[nodiscard]] std::string key() const override { return m_operation.instruction().ptx; }
    [[nodiscard]] Target target() const override { return m_operation.target(); }
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override {
        return measurementOf(wiringOf(termsIn(buffers), slots()));
    }

    [[nodiscard]] PerOperand<std::int32_t> slots() const;
    /// Decodes the terms of the product, sorted by their slot of A and then of D. Throws GpuError as decode() does.
    [[nodiscard]] std::vector<ProductTerm> termsIn(const std::vector<Bytes>& buffers) const;

private:
    [[nodiscard]] std::string ptx() const;
    [[nodiscard]] std::size_t fragmentBytes(Operand operand) const;
    [[nodiscard]] std::int32_t patternsOfB() const;
    [[nodiscard]] Bytes distinctAccumulators() const;

    MmaOperation m_operation;
};

} // namespace warplens
