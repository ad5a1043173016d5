#pragma once

#include "core/lang/eval/terms/call_site.hpp"

// The DSL's `Arch`, by which a kernel asks what it is compiled for.

namespace warplens {

class Interpreter;

/// Evaluates `Arch.sm_90a` and `get_arch_enum()`. Returns nothing for any other name.
[[nodiscard]] std::optional<Term> dslArchitecture(Interpreter& interpreter, const CallSite& site);

/// Evaluates a member of an `Arch`. Returns nothing for any other owner.
[[nodiscard]] std::optional<Term> architectureMember(const Term& owner, const CallSite& site);

} // namespace warplens
