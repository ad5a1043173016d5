#pragma once

// The parts that the JSON of a trace and of a capture have in common.

#include "core/base/json.hpp"
#include "core/views/trace/reports.hpp"

namespace warplens::trace {

/// The file of a line, by a path that leads there from where `input` was named. It is null for code from elsewhere.
[[nodiscard]] Json fileJson(const Report& report, std::int32_t line, const std::string& input);
[[nodiscard]] Json findingJson(const Report& report, const Finding& finding, const std::string& file);
[[nodiscard]] Json checkedJson(const Checked& checked);

} // namespace warplens::trace
