#pragma once

#include "core/cute/analysis/descriptor.hpp"
#include "gpu/kernels/mma_operation.hpp"
#include "gpu/probes/probe.hpp"
#include "gpu/probes/wiring.hpp"

namespace warplens {

/// All that the probe is told of an operand in shared memory.
struct SharedOperand {
    Descriptor descriptor;
    std::int64_t regionBytes = 0; ///< Every element of the region is a slot, whether or not the instruction reads it.
};

/// The blind probe of one wgmma instruction. It is given descriptors and sizes, and no layout.
///
/// Each block sets one slot of A to 1, and fills B with ones and then with each bit of its slot numbers, as MmaProbe
/// does. The meetings are too many to send back, so the device keeps only the highest slots that each slot met, which
/// tell its lines. A count and a checksum then show that the meetings were those of a whole product and no others.
///
/// Tables: "extent" is the number of lines along m, n and k. "A", "B" and "C" give the slot at each crossing of lines,
/// column-major. A slot is `thread * values + value`, or an element's number in its region.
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
