#pragma once

// Whether threads can pass a tile on from one layout to another. It takes plain tables of owners, so the layouts may be
// CuTe's, Triton's or AMD's.

#include "core/base/names.hpp"
#include "core/cute/analysis/ownership.hpp"

#include <array>

namespace warplens {

/// The data movement that brings an element to the thread that needs it, from the cheapest to the most costly.
enum class Movement : std::uint8_t { SameThread, Shuffle, SharedMemory };
inline constexpr Names<Movement, 3> movementNames{"a verdict", {"same-thread", "shuffle", "shared-memory"}};

/// Of all the threads that hold an element, the one from which a receiver gets it most cheaply.
struct NearestOwner {
    Movement movement = Movement::SharedMemory;
    Owner holder;
};

/// Says where the receivers get one of their values from, either over all their threads or for one thread.
struct Move {
    std::int32_t value = 0;                   ///< The number of the receivers' value.
    Movement movement = Movement::SameThread; ///< The most costly movement that any of the receivers needs for it.
    std::vector<std::int32_t> values;         ///< The numbers that it has among its holders' values, ascending.
    std::vector<std::int32_t> threads;        ///< The threads that hold it, ascending.
};

/// Works out how a tile gets from one set of owners to another, such as from an accumulator to the next MMA's A. Triton
/// calls this a layout conversion. The same cell of both tables is the same element.
class Handover {
public:
    /// Throws InputError if the tables differ in extent, or if nobody in `from` holds an element that `to` needs.
    Handover(const Ownership& from, const Ownership& to, std::int32_t lanesPerWarp);

    /// The most costly movement that any receiver needs.
    [[nodiscard]] Movement verdict() const;
    /// How many of the receivers' (thread, value) pairs need each Movement.
    [[nodiscard]] const std::array<std::int64_t, 3>& counts() const { return m_counts; }
    /// For each cell, in the order of Extent::indexOf, the most costly movement that any of its receivers needs.
    [[nodiscard]] std::span<const Movement> movementsByCell() const { return m_byCell; }
    /// Where `receiver`, which must be an owner of a cell in `to`, gets its element from.
    [[nodiscard]] NearestOwner nearestOwnerOf(Owner receiver) const;
    /// One Move for each value that the receivers have in the tile, or that only `thread` has.
    [[nodiscard]] std::vector<Move> moves(std::optional<std::int32_t> thread = {}) const;

private:
    std::vector<std::int32_t> m_receivers;
    std::int64_t m_values;
    /// The values of each receiver in turn. The holder's thread is negative for a value outside the tile.
    std::vector<NearestOwner> m_nearest;
    std::vector<Movement> m_byCell;
    std::array<std::int64_t, 3> m_counts{};
};

} // namespace warplens
