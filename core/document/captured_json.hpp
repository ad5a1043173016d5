#pragma once

#include "core/document/member.hpp"
#include "core/kernel/trace/trace_plan.hpp"

namespace warplens {

/// Throws InputError if the launch's memory is too large for a document.
[[nodiscard]] Json capturedJsonOf(const trace::CapturedLaunch& launch);
/// `text` has the launch's sizes. Throws InputError.
[[nodiscard]] std::shared_ptr<const trace::CapturedLaunch> capturedLaunchOf(const Member& json, const LaunchText& text);

} // namespace warplens
