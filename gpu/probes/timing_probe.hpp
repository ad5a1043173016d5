#pragma once

#include "core/memory/banks.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// Times instructions on shared memory. A block's 32 warps repeat one until the banks are all that holds them up, and
/// then a wavefront takes one clock cycle. It is told nothing of the bank model.
///
/// Its table "cycles" has, for each access, what `repeats` instructions took.
class TimingProbe : public Probe {
public:
    static constexpr std::int64_t repeats = std::int64_t{32} * 256;

    /// At least one. They are of one kind, have full warps, and lie within mostSharedBytes.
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
