#pragma once

#include "core/cute/atoms/tiled_copy.hpp"
#include "gpu/kernels/copy_operation.hpp"

namespace warplens {

/// A row and a column in a kernel.
struct Position {
    Word row;
    Word col;
};

/// A TiledCopy in a kernel: which address each thread gives to each of its instructions.
class TiledCopyEmitter {
public:
    /// Throws NoProbe for more threads or elements than a block can have, and for values outside the tile.
    TiledCopyEmitter(const TiledCopy& copy, CopyOperation operation);

    [[nodiscard]] const CopyOperation& operation() const { return m_operation; }
    [[nodiscard]] const std::string& description() const { return m_description; }
    [[nodiscard]] Extent tile() const { return m_tile; }
    [[nodiscard]] int elementBits() const { return m_elementBits; }
    [[nodiscard]] std::int64_t threads() const { return m_threads; }
    [[nodiscard]] const FlatLayout& tv(Side side) const { return side == Side::Source ? m_source : m_destination; }
    [[nodiscard]] std::int64_t values(Side side) const { return tv(side).size() / m_threads; }
    /// The instructions that a thread issues for one tile.
    [[nodiscard]] std::int64_t calls() const { return values(Side::Source) / valuesPerCall(Side::Source); }

    [[nodiscard]] Position positionOf(Side side, const Word& thread, const Word& value) const;
    /// In bytes into `memory`, for the copy of the tile that starts at `origin`.
    [[nodiscard]] Word addressOf(Side side, const MemoryTile& memory, const Word& thread, const Word& call,
                                 const Position& origin) const;

    /// Throws InputError if a GPU would fault on an address, in any stage and any copy of the tile within `covered`.
    void requireAligned(Side side, const MemoryTile& memory, Extent covered) const;
    /// The row-major or column-major layout of `extent` in which each instruction's values lie side by side, if any.
    [[nodiscard]] std::optional<MemoryTile> denseTile(Extent extent) const;
    /// The same for one tile, or else a layout that undoes the permutation that scatters those values.
    [[nodiscard]] std::optional<MemoryTile> fittingTile() const;

private:
    [[nodiscard]] std::int64_t valuesPerCall(Side side) const { return 8 * m_operation.bytes(side) / m_elementBits; }
    [[nodiscard]] Side addressedSide() const {
        return m_operation.isAddressed(Side::Source) ? Side::Source : Side::Destination;
    }
    [[nodiscard]] bool keepsVectorsWhole(Side side, const MemoryTile& memory) const;

    CopyOperation m_operation;
    std::string m_description;
    Extent m_tile;
    int m_elementBits;
    std::int64_t m_threads;
    Layout m_addressedValues; ///< Of a thread, on a side where it gives addresses.
    FlatLayout m_source;
    FlatLayout m_destination;
};

} // namespace warplens
