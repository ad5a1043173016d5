#pragma once

#include "core/figure/model/figure.hpp"
#include "core/views/compare/handover.hpp"

namespace warplens {

/// A Handover between two named grids of figures, either of which may be an operand in shared memory.
struct OperandHandover {
    /// Repeats both grids to their smallest common tile. Throws InputError for an operand in tensor memory, and for an
    /// element that no thread holds.
    OperandHandover(const Grid& source, std::string sourceName, const Grid& target, std::string targetName);

    [[nodiscard]] Movement verdict() const { return inRegisters ? inRegisters->verdict() : Movement::SharedMemory; }
    /// As Handover::moves(). It is empty if either side is in shared memory.
    [[nodiscard]] std::vector<Move> moves(std::optional<std::int32_t> thread = {}) const {
        return inRegisters ? inRegisters->moves(thread) : std::vector<Move>();
    }

    bool isRepeated = false; ///< One of the grids was smaller than the common tile.
    std::string fromName;
    std::string toName;
    Grid from;
    Grid to;                              ///< Its cells are marked by the movement that they need.
    std::optional<Handover> inRegisters;  ///< The analysis, unless one of the sides is in shared memory.
    std::array<std::int64_t, 3> counts{}; ///< How many of the receivers' values need each Movement.
    std::vector<Diagnostic> warnings;
};

/// Names a value of `grid` by its register, as in "a0.lo", or by its number, as in "V3", if registers are not known.
[[nodiscard]] std::string valueName(const Grid& grid, std::int32_t value);
/// Says where a move takes its value from: "c0", "c0 or c1", or for the move of one thread "c1 of T2".
[[nodiscard]] std::string sourceText(const OperandHandover& handover, const Move& move, bool isOfOneThread);
/// Gives "shuffle" or "shared memory", and an empty text for a value that stays in its thread.
[[nodiscard]] std::string meansOf(Movement movement);
/// Explains the verdict in a sentence or two.
[[nodiscard]] std::string explanationOf(Movement verdict);
[[nodiscard]] std::string explanationOf(const OperandHandover& handover);
/// Says in one sentence how many values need each kind of movement.
[[nodiscard]] std::string countsText(const OperandHandover& handover);

} // namespace warplens
