#pragma once

#include "gpu/kernels/tiled_mover.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// Runs a TiledCopy on a tile whose elements carry their own indices.
///
/// Tables "S" and "D": the index that each value turned out to have, at `thread * values + value`. On a side where
/// threads give addresses, those are the elements that lie at the address.
class TiledCopyProbe final : public Probe {
public:
    /// `memory` may be larger than the tile. Throws InputError if a GPU would fault on it, and NoProbe.
    TiledCopyProbe(TiledMover mover, MemoryTile memory);

    [[nodiscard]] std::string key() const override { return m_mover.description() + " in " + m_memory.description(); }
    [[nodiscard]] Target target() const override { return m_mover.operation().target(); }
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override;

private:
    [[nodiscard]] std::string ptx() const;
    [[nodiscard]] std::int64_t reportBytes(Side side) const {
        return m_mover.tv(side).size() * m_mover.elementBits() / 8;
    }
    [[nodiscard]] std::int64_t sharedBytes() const;

    TiledMover m_mover;
    MemoryTile m_memory;
};

} // namespace warplens
