#pragma once

#include "core/cute/atoms/tensor_map.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// Loads one box from a tensor in which each byte carries its own offset. The kernel is told neither where the bytes
/// should land nor how many there are, and it never waits for a barrier.
///
/// "source" has, for each byte of shared memory from `guardBytes` before the destination to as many past the box, the
/// byte of the tensor that it got, or `filled` or `untouched`. "barrier" has the number of bytes that completed the
/// barrier's phase, or `nowhere`.
class TensorMapProbe final : public Probe {
public:
    static constexpr std::int32_t filled = -1;
    static constexpr std::int32_t untouched = -2;
    static constexpr std::int64_t guardBytes = 1024;

    /// Throws InputError if the load would fault, and NoProbe if the tensor or the box is too large.
    explicit TensorMapProbe(TensorMap map);

    [[nodiscard]] std::string key() const override { return toString(m_map); }
    [[nodiscard]] Target target() const override { return {"8.3", 90}; }
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override;

    /// Returns the length of "source".
    [[nodiscard]] std::int64_t windowBytes() const;

private:
    [[nodiscard]] std::int64_t tensorBytes() const;
    [[nodiscard]] std::int64_t sharedBytes() const;
    [[nodiscard]] std::string ptx() const;

    TensorMap m_map;
};

} // namespace warplens
