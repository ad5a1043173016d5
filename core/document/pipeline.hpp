#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

/// The one way from a recipe to a figure, for the command line, the window and the tests.
///
/// `previous` is the result that the user is looking at, if any. Its analysis is reused where it still applies, and its
/// figure stays if the recipe has an error. Errors go into the result; only Cancelled is thrown.
[[nodiscard]] Result resultOf(PipelineRequest request, const Tools& tools, Result previous = {});

/// Returns `result`, or throws its error as an InputError or a ToolError.
[[nodiscard]] Result orThrow(Result result);

/// Lists the names that the source leaves open. A name is marked as needed if its lack caused the result's error.
[[nodiscard]] std::vector<Field> fieldsOf(const Result& result);

} // namespace warplens
