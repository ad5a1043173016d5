#pragma once

#include "gpu/kernels/tiled_copy_emitter.hpp"
#include "gpu/probes/probe.hpp"

namespace warplens {

/// Runs a TiledCopy on a tile whose elements carry their own indices.
///
/// The tables "S" and "D" give the index that each value turned out to have, at `thread * values + value`. On a side
/// where threads give addresses, the values are the elements that lie at the address.
class TiledCopyProbe final : public Probe {
public:
    /// `memory` may be larger than the tile. Throws InputError if the layout would make a GPU fault, and NoProbe if the
    /// copy is too large to measure.
    TiledCopyProbe(TiledCopyEmitter emitter, MemoryTile memory);

    [[nodiscard]] std::string key() const override { return m_emitter.description() + " in " + m_memory.description(); }
    [[nodiscard]] Target target() const override { return m_emitter.operation().target(); }
    [[nodiscard]] Job job() const override;
    [[nodiscard]] Measurement decode(const std::vector<Bytes>& buffers) const override;

private:
    [[nodiscard]] std::string ptx() const;
    [[nodiscard]] std::int64_t reportBytes(Side side) const {
        return m_emitter.tv(side).size() * m_emitter.elementBits() / 8;
    }
    [[nodiscard]] std::int64_t sharedBytes() const;

    TiledCopyEmitter m_emitter;
    MemoryTile m_memory;
};

} // namespace warplens
