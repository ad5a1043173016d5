#pragma once

#include "core/kernel/capture/capture.hpp"

namespace warplens {

/// Is told what a capture is doing, as in "Building gemm.cu", and which share of that is done, if that is known.
using CaptureProgress = std::function<void(const std::string& activity, std::optional<double> share)>;

/// Builds a program with nvcc, runs its host code, and traces each launch. Whatever happens, it leaves no process and
/// no file behind. Throws InputError if the program does not build or cannot be traced, ToolError without nvcc, and
/// Cancelled.
[[nodiscard]] trace::Capture captureProgram(const trace::CaptureRequest& request, const Catalogue& catalogue,
                                            const CaptureProgress& progress);

} // namespace warplens
