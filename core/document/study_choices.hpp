#pragma once

// What a source offers for a study.

#include "core/lang/eval/evaluator.hpp"
#include "core/views/banks/banks_options.hpp"

namespace warplens {

/// The names whose values pass `fits`, in the order of the source.
[[nodiscard]] std::vector<std::string> namesThatFit(const Outline& outline, bool (*fits)(const Value&));

/// "mma:A", "mma:B" and so on, for every MMA and copy. Those of a last statement without a name are "A", "B"….
[[nodiscard]] std::vector<std::string> operandsIn(const Outline& outline);

/// The source's tiled copies, and then those of the study that are not among them. `outline` may be null.
[[nodiscard]] std::vector<std::string> copiesOnOffer(const Study& study, const Outline* outline);
/// Adds a copy to the study, or takes it out.
void toggleCopy(Study& study, const std::string& name);

/// The study's, or else the one that loses most. That goes by the given layout, so a fix is shown where it helps.
[[nodiscard]] std::size_t copyToDraw(const MemoryReport& report, const Study& study);

/// If the study names nothing that its kind needs, the likeliest of the source's names are put in.
[[nodiscard]] Study withGuesses(Study study, const Outline& outline);

} // namespace warplens
