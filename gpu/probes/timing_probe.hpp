#pragma once

#include "core/hardware/banks.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// What a GPU's clock cycles mean, going by the yardstick of a TimingProbe.
class Calibration {
public:
    explicit Calibration(const Measurement& measurement);

    [[nodiscard]] double cyclesPerWavefront() const { return m_cyclesPerWavefront; }
    [[nodiscard]] double wavefrontsIn(std::int32_t cycles) const;
    /// What a load without a conflict seems to take. Above 1, the GPU issues more slowly than its banks serve.
    [[nodiscard]] double floor() const { return m_floor; }

private:
    double m_cyclesPerWavefront = 1;
    double m_overheadCycles = 0; ///< Of each instruction: its share of the loop and the barriers.
    double m_floor = 1;
};

/// Times instructions on shared memory. A block's 32 warps repeat one until the banks are all that holds them up. It is
/// told nothing of the bank model, or of how long a wavefront takes.
///
/// Its table "cycles" has, for each access, what `repeats` instructions took. After those come three plain loads that
/// serve as a yardstick, whose lanes ask one bank for 1, 16 and 32 words.
class TimingProbe : public Probe {
public:
    static constexpr std::int64_t repeats = std::int64_t{32} * 256;

    /// At least one. They are of one kind, have full warps, and lie within maxProbeSharedBytes.
    explicit TimingProbe(std::vector<WarpAccess> accesses) : m_accesses(std::move(accesses)) {}

    [[nodiscard]] std::string key() const override;
    [[nodiscard]] Target target() const override;
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override;

private:
    [[nodiscard]] const AccessKind& kind() const { return m_accesses.front().kind; }
    [[nodiscard]] Table addresses() const;

    std::vector<WarpAccess> m_accesses;
};

} // namespace warplens
