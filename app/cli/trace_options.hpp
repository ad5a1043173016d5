#pragma once

// What the commands that trace a kernel share.

#include "app/cli/arguments.hpp"
#include "core/views/trace/trace_view.hpp"

namespace warplens {

[[nodiscard]] bool asksForTrace(const Arguments& arguments);

/// The options go to the launch that `--launch` names, or else to the one that is drawn. Throws InputError.
void overlayPlan(TracePlan& plan, const Arguments& arguments);

[[nodiscard]] TraceTarget targetOf(const Arguments& arguments);

} // namespace warplens
