#pragma once

// The sentences about a memory report that the window, the figures and the command line share.

#include "core/views/banks/memory_report.hpp"

namespace warplens {

/// Gives a text such as "8-way conflict" or "no conflict".
[[nodiscard]] std::string conflictText(const Schedule& schedule);
/// Names an instruction, as in "warp 0, instruction 3".
[[nodiscard]] std::string instructionText(const Traffic& traffic, std::size_t instruction);

/// The copy's name without the struct or function that holds it, and cut to a length that suits a title.
[[nodiscard]] std::string shortNameOf(const CopyReport& copy);

/// A verdict that is short enough for a row of a list.
struct Rating {
    std::string text;
    bool isBad = false;
};

/// Rates one copy on one layout, as in "8-way".
[[nodiscard]] Rating ratingOf(const MemoryReport& report, std::size_t layout, std::size_t copy);
/// Rates a layout over all the copies, as in "8-way" or "no conflict, +2032 B".
[[nodiscard]] Rating ratingOf(const MemoryReport& report, std::size_t layout);

/// Says what a fix achieves and what it costs, as in "no conflict, no extra bytes".
[[nodiscard]] std::string outcomeOf(const Fix& fix);
/// Says which accesses to shared memory were not checked, if no reader or no writer was given. Otherwise empty.
[[nodiscard]] std::string coverageOf(const MemoryReport& report);
/// Says what the list of fixes does not tell by itself, followed by coverageOf(). It may be empty.
[[nodiscard]] std::string remarkOn(const MemoryReport& report);

/// One sentence each on a copy's wavefronts, its sectors and its widest vectors.
[[nodiscard]] std::vector<std::string> factsOf(const MemoryReport& report, std::size_t layout, std::size_t copy);

/// One sentence for each collision, such as "Phase 0: lanes 0–7 need 8 different words in each of banks 0–3."
[[nodiscard]] std::vector<std::string> collisionLines(const WarpAccess& access);

} // namespace warplens
