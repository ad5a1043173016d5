#pragma once

// From a study to its findings, and from those to a figure.

#include "core/figure/model/figure.hpp"
#include "core/lang/eval/evaluator.hpp"
#include "core/views/banks/banks_options.hpp"

namespace warplens {

/// Evaluates the study's expressions with the source's names in scope. If they come to what `before` was made from,
/// that is returned. Throws InputError.
[[nodiscard]] Findings findingsOf(const Study& study, std::string_view source, const EvaluationOptions& options,
                                  const Catalogue& catalogue, const Findings& before = {});

/// Throws InputError, with the best fix if there is one, if the layout that is drawn tears a copy's vectors.
void requireWholeVectors(const MemoryReport& report, std::size_t preview);

/// Steps that the findings do not have are cut down to those that they have. Throws InputError.
[[nodiscard]] Figure figureOf(const Findings& findings, Study& study, const Catalogue& catalogue);

/// Reads "COPY[,WARP[,INSTRUCTION[,PHASE]]]" into the study. Throws InputError.
void parseStep(Study& study, std::string_view text);

} // namespace warplens
