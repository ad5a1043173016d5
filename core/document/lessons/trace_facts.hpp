#pragma once

#include "core/views/common/result.hpp"

namespace warplens {

[[nodiscard]] std::optional<std::string>
numberNamed(std::string_view name, std::initializer_list<std::pair<std::string_view, std::int64_t>> numbers);

/// The result must have the timeline of a trace.
[[nodiscard]] std::optional<std::string> traceFact(std::string_view name, const std::string& argument,
                                                   const Result& result, const Selection& selection);

} // namespace warplens
