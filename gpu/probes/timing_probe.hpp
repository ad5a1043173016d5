#pragma once

#include "core/hardware/banks.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// Converts a GPU's clock cycles to wavefronts, using the calibration loads that every TimingProbe runs.
class Calibration {
public:
    explicit Calibration(const Measurement& measurement);

    [[nodiscard]] double cyclesPerWavefront() const { return m_cyclesPerWavefront; }
    [[nodiscard]] double wavefrontsIn(std::int32_t cycles) const;
    /// How many wavefronts a load without a conflict appears to take. If that is above 1, the GPU issues instructions
    /// more slowly than its banks serve them.
    [[nodiscard]] double floor() const { return m_floor; }

private:
    double m_cyclesPerWavefront = 1;
    double m_overheadCycles = 0; ///< Each instruction's share of the cycles that the loop and the barriers take.
    double m_floor = 1;
};

/// Times instructions on shared memory. The 32 warps of a block repeat one instruction, so that only the banks limit
/// its speed. The probe is told nothing about the bank model, or about how long a wavefront takes.
///
/// Its table "cycles" gives, for each access, the clock cycles that `repeats` instructions took. Three plain loads
/// follow for calibration, whose lanes ask one bank for 1, 16 and 32 different words.
class TimingProbe : public Probe {
public:
    static constexpr std::int64_t repeats = std::int64_t{32} * 256;

    /// There must be at least one access. All must be of one kind, have no inactive lanes, and lie within
    /// maxProbeSharedBytes.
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
