#pragma once

// The sentences about a memory report that the window, the figures and the command line share.

#include "core/views/banks/memory_report.hpp"

namespace warplens {

/// "8-way conflict" or "no conflict".
[[nodiscard]] std::string conflictText(const Schedule& schedule);
/// "warp 0, instruction 3".
[[nodiscard]] std::string instructionText(const Traffic& traffic, std::size_t instruction);

/// A few words for a list.
struct Rating {
    std::string text;
    bool isBad = false;
};

/// Of one copy: "reads, 8-way".
[[nodiscard]] Rating ratingOf(const MemoryReport& report, std::size_t layout, std::size_t copy);
/// Of all the copies together: "8-way", "no conflict, +2032 B".
[[nodiscard]] Rating ratingOf(const MemoryReport& report, std::size_t layout);

/// "no conflict, no extra bytes".
[[nodiscard]] std::string outcomeOf(const Fix& fix);
/// Says which accesses to shared memory were not checked, if no reader or no writer was given. Otherwise empty.
[[nodiscard]] std::string coverageOf(const MemoryReport& report);
/// That, and what the list of fixes does not tell by itself. May be empty.
[[nodiscard]] std::string remarkOn(const MemoryReport& report);

/// All that is known of a copy, a sentence each: its banks, its sectors and its vectors.
[[nodiscard]] std::vector<std::string> factsOf(const MemoryReport& report, std::size_t layout, std::size_t copy);

/// "Phase 0: lanes 0–7 need 8 different words in each of banks 0–3." for each collision.
[[nodiscard]] std::vector<std::string> collisionLines(const WarpAccess& access);

} // namespace warplens
