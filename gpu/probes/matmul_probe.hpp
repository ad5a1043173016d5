#pragma once

#include "gpu/kernels/matmul_plan.hpp"
#include "gpu/probes/elements.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// Runs a whole product with a TiledMMA: once on small random integers, and again on elements that carry their own
/// indices.
///
/// The tables "A" and "B" (for operands in registers) and "C" give the index in the first tile that each value turned
/// out to have, at `threadIdx * values + value`. The table "excess" is the GPU's product minus the CPU's, column-major.
class MatmulProbe final : public Probe {
public:
    explicit MatmulProbe(MatmulPlan plan) : m_plan(std::move(plan)) {}

    [[nodiscard]] std::string key() const override { return m_plan.description; }
    [[nodiscard]] Target target() const override { return m_plan.target(); }
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override;

    [[nodiscard]] const MatmulPlan& plan() const { return m_plan; }
    /// The product as the CPU computes it.
    [[nodiscard]] Table product() const;

private:
    /// The operand's input numbers, column-major. They depend only on the sizes, so that a recording stays valid.
    [[nodiscard]] Table numbersOf(Operand operand) const;
    [[nodiscard]] DigitPlanes namesOf(Operand operand) const {
        return {m_plan.operands[operand].cells(), m_plan.operation.type(operand).bits};
    }
    [[nodiscard]] std::int64_t planes() const {
        return 1 + std::max(namesOf(Operand::A).planes(), namesOf(Operand::B).planes());
    }
    [[nodiscard]] Table heldIndices(Operand operand, const Bytes& report) const;

    MatmulPlan m_plan;
};

} // namespace warplens
