#pragma once

#include "core/figure/model/figure.hpp"

#include <array>

namespace warplens {

/// What it takes to bring an element to its next owner, the cheapest first.
enum class Movement : std::uint8_t { SameThread, Shuffle, SharedMemory };
inline constexpr Names<Movement, 3> movementNames{"a verdict", {"same-thread", "shuffle", "shared-memory"}};

/// The nearest holder of an element.
struct NearestOwner {
    Movement movement = Movement::SharedMemory;
    std::optional<Owner> holder; ///< Nothing where either side is in shared memory.
};

/// Where one value of the receivers comes from, over all their threads or for one.
struct Move {
    std::int32_t value = 0;
    Movement movement = Movement::SameThread; ///< The farthest.
    std::vector<std::int32_t> values;         ///< Of the holders, ascending.
    std::vector<std::int32_t> threads;        ///< Of the holders, ascending.
};

/// The way from one fragment to another, such as from an accumulator to the next MMA's A. The same cell of both is the
/// same element.
struct Handover {
    /// Both are repeated to a common tile. Throws InputError for tensor memory, and for an element that nobody has.
    Handover(const Grid& source, std::string sourceName, const Grid& target, std::string targetName);

    [[nodiscard]] NearestOwner nearestOwnerOf(Cell cell, std::int32_t receiver) const;
    [[nodiscard]] Movement verdict() const;
    /// For each value of a receiver. Empty where either side is in shared memory.
    [[nodiscard]] std::vector<Move> moves(std::optional<std::int32_t> thread = {}) const;

    std::string fromName;
    std::string toName;
    Grid from;
    Grid to;
    std::array<std::int64_t, 3> counts{}; ///< Of the receivers' thread/value pairs, by Movement.
    std::vector<Diagnostic> warnings;
};

/// "a0.lo", or "V3" where registers are not known.
[[nodiscard]] std::string valueName(const Grid& grid, std::int32_t value);
/// "c0", "c0 or c1", or for one thread's move "c1 of T2".
[[nodiscard]] std::string sourceText(const Handover& handover, const Move& move, bool isOfOneThread);
/// "shuffle", "shared memory", or nothing within a thread.
[[nodiscard]] std::string meansOf(Movement movement);
/// What the verdict means.
[[nodiscard]] std::string explanationOf(const Handover& handover);
/// "Of 256 values, 128 stay in their thread and 128 need a shuffle."
[[nodiscard]] std::string countsText(const Handover& handover);

} // namespace warplens
