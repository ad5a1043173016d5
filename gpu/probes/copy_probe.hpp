#pragma once

#include "gpu/kernels/copy_operation.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// Measures one copy instruction without being told any layout. Every byte that a lane holds, or gives the address of,
/// carries its own number. The lanes' rows lie in shared memory in a shuffled order, so only the addresses can have led
/// to them.
///
/// The table "source" gives, for each byte of the destination, the byte of the source that arrived there. Bytes are
/// numbered `lane * bytes + byte`.
class CopyProbe final : public Probe {
public:
    explicit CopyProbe(CopyOperation operation) : m_operation(std::move(operation)) {}

    [[nodiscard]] std::string key() const override { return m_operation.description(); }
    [[nodiscard]] Target target() const override { return m_operation.target(); }
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override;

private:
    [[nodiscard]] std::int64_t bytes(Side side) const { return m_operation.threads() * m_operation.bytes(side); }

    CopyOperation m_operation;
};

} // namespace warplens
