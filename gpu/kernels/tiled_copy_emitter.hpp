#pragma once

#include "core/cute/atoms/tiled_copy.hpp"
#include "gpu/kernels/copy_operation.hpp"

namespace warplens {

/// A row and a column, as values in a generated kernel.
struct Position {
    Word row;
    Word col;
};

/// Writes the code of a TiledCopy into a kernel. It works out which address each thread gives to each instruction.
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
    /// How many instructions a thread issues for one tile.
    [[nodiscard]] std::int64_t calls() const { return values(Side::Source) / valuesPerCall(Side::Source); }

    [[nodiscard]] Position positionOf(Side side, const Word& thread, const Word& value) const;
    /// Writes the code for the byte offset into `memory` that a thread gives to its instruction number `call`, when it
    /// copies the tile that starts at `origin`.
    [[nodiscard]] Word addressOf(Side side, const MemoryTile& memory, const Word& thread, const Word& call,
                                 const Position& origin) const;

    /// Throws InputError if any address would make a GPU fault, in any stage and in any repeat of the tile within
    /// `covered`.
    void requireAligned(Side side, const MemoryTile& memory, Extent covered) const;
    /// A row-major or column-major layout of `extent` in which the values of each instruction lie side by side, if
    /// either will do.
    [[nodiscard]] std::optional<MemoryTile> denseTile(Extent extent) const;
    /// A layout of one tile in which the values of each instruction lie side by side. If no dense one will do, it
    /// undoes the permutation that scatters those values.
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
    Layout m_addressedValues; ///< The layout of one thread's values, on a side where threads give addresses.
    FlatLayout m_source;
    FlatLayout m_destination;
};

} // namespace warplens
