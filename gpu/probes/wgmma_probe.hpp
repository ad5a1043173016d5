#pragma once

#include "core/cute/analysis/descriptor.hpp"
#include "gpu/kernels/mma_operation.hpp"
#include "gpu/probes/probe.hpp"
#include "gpu/probes/wiring.hpp"

namespace warplens {

/// All that the probe is told of an operand in shared memory.
struct SharedOperand {
    Descriptor descriptor;
    /// The size of its region. Every element there is a slot, even if the instruction does not read it.
    std::int64_t regionBytes = 0;
};

/// Measures one wgmma instruction. It is told descriptors and sizes, but no layout.
///
/// Each block sets one slot of A to 1, and fills B with ones and then with each bit of its slot numbers, as MmaProbe
/// does. The product has too many terms to send back. So for each slot the device keeps only the highest slots that
/// shared a term with it, which is enough to tell its row and column. A count and a checksum then show that the terms
/// were those of a whole product, and no others.
///
/// The table "extent" has the number of lines along m, n and k. The tables "A", "B" and "C" give the slot at each
/// crossing of two lines, column-major. A slot is `thread * values + value`, or an element's number in its region.
class WgmmaProbe final : public Probe {
public:
    /// `a` is ignored if A is in registers.
    WgmmaProbe(MmaOperation operation, const SharedOperand& a, const SharedOperand& b);

    [[nodiscard]] std::string key() const override;
    [[nodiscard]] Target target() const override { return m_operation.target(); }
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override;

    [[nodiscard]] std::int64_t slots(Operand operand) const;
    /// Throws GpuError if `measurement` is not one of this probe.
    [[nodiscard]] Wiring wiringIn(const Measurement& measurement) const;

private:
    [[nodiscard]] const SharedOperand& shared(Operand operand) const { return operand == Operand::A ? m_a : m_b; }
    [[nodiscard]] std::string ptx() const;

    MmaOperation m_operation;
    SharedOperand m_a;
    SharedOperand m_b;
};

} // namespace warplens
