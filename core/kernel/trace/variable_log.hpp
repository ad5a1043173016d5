#pragma once

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace {

/// The values that the source's variables had at each access of one block. A variable seldom changes between two
/// accesses of a warp, so its values in that warp's lanes are a row that the accesses share.
struct VariableLog {
    /// A variable, or one member of it.
    struct Name {
        std::string text; ///< Such as "row" or "size.x".
        ptx::Field field;
    };
    /// An instruction that makes accesses.
    struct Site {
        std::string function;          ///< The user's function that it is in, with its template arguments.
        std::vector<Name> names;       ///< The variables whose values are known there.
        std::set<std::string> inScope; ///< All variables there, which hide any constants of the same names.
    };
    struct Row {
        std::array<Bits, warpSize> values{};
        Mask known = 0;

        bool operator==(const Row&) const = default;
    };
    struct Snapshot {
        std::uint32_t site = 0;
        std::uint32_t firstRow = 0; ///< The index in `rowNumbers` of the row of the site's first name.
    };

    std::deque<Site> sites;
    std::deque<Row> rows;
    std::deque<std::uint32_t> rowNumbers;
    std::deque<Snapshot> snapshots; ///< One for each of the block's accesses in turn, until the log was full.
};

} // namespace warplens::trace
