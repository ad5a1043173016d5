#pragma once

#include "core/kernel/trace/trace_plan.hpp"
#include "gpu/compiler/compilation.hpp"

namespace warplens {

/// `text` with its headers: from the plan's folder, else from the plan itself, else from its include folders. The plan
/// then has those of the first two kinds, so that a document is whole without them. Throws InputError.
[[nodiscard]] compiler::Source userSourceOf(const std::string& text, const std::vector<std::string>& definitions,
                                            TracePlan& plan);

} // namespace warplens
