#pragma once

#include "core/lang/eval/terms/scope.hpp"

namespace warplens {

class Interpreter;

/// Adds to `term`, which is the member `node` of `owner`, what is known of a member even though its owner has no value:
/// the type that its struct declares, and whether it is a run-time integer. Other members are returned as they are.
[[nodiscard]] Term asOpenMember(const Term& term, const Term& owner, const Node& node, bool hasArguments,
                                Interpreter& interpreter);

} // namespace warplens
