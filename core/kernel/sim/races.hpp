#pragma once

#include "core/kernel/sim/ordering.hpp"

#include <map>

namespace warplens::trace {

/// Remembers who last read and wrote each piece of memory, and reports races and reads of unwritten shared memory.
class RaceChecker {
public:
    RaceChecker(Trace& trace, const Ordering& ordering);

    /// One lane's part in the trace's last Access. `changesNothing` says that it wrote what was there.
    void check(Stamp stamp, std::int64_t offset, bool changesNothing);
    /// Reports the unwritten reads that were no race after all, and forgets shared memory.
    void finishBlock();

private:
    /// The latest access, and of those that are not known to be before it the one from farthest away.
    struct Witnesses {
        Stamp latest;
        Stamp rival;
    };

    struct Piece {
        Witnesses reads;
        Witnesses writes;
        Stamp plainWrite; ///< The latest that is not strong, which later atomics would hide from each other.
    };

    /// Pieces are as large as the narrowest access so far, and are kept only for pages that were touched.
    struct Shadow {
        int log2Piece = 4;
        std::vector<std::vector<Piece>> pages;

        [[nodiscard]] Piece& at(std::int64_t offset);
        void refine(int log2Finer);
    };

    void checkPiece(Piece& piece, Stamp stamp, std::int64_t offset, bool changesNothing);
    void remember(Witnesses& witnesses, Stamp stamp) const;
    void reportRace(Stamp earlier, Stamp stamp, std::int64_t offset);

    Trace& m_trace;
    const Ordering& m_ordering;
    std::vector<Shadow> m_shadows;
    std::map<std::pair<std::size_t, std::int64_t>, Stamp> m_unwritten; ///< By array and offset.
    std::int32_t m_notedLine = -1;
};

} // namespace warplens::trace
