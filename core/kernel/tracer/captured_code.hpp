#pragma once

#include "core/base/file_access.hpp"
#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/trace/captured_launch.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens::trace {

/// Takes the PTX of a program whose first file is at `mainPath`. It reads the user's other files that the PTX names,
/// and replaces all paths by ones that say nothing of this machine.
[[nodiscard]] CapturedCode capturedCodeOf(std::string_view ptx, const std::string& mainPath, const ReadText& readText);

/// Throws InputError.
[[nodiscard]] ptx::Module moduleOf(const CapturedCode& code);

/// The plan of a document that holds one captured launch.
[[nodiscard]] TracePlan planWith(const std::shared_ptr<const CapturedLaunch>& launch, const std::string& kernel);

/// Traces the captured launch that `sequence` plans. Throws InputError if its source is not the captured one.
void traceCaptured(Sequence& sequence, const Catalogue& catalogue, RunOptions options);

} // namespace warplens::trace
