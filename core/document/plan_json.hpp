#pragma once

// A document's "trace".

#include "core/document/member.hpp"
#include "core/kernel/trace/trace_plan.hpp"

namespace warplens {

[[nodiscard]] Json planJsonOf(const TracePlan& plan);
/// Throws InputError.
[[nodiscard]] TracePlan planOf(const Member& json);

} // namespace warplens
