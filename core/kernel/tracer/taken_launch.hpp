#pragma once

// Fills the blanks of a launch with what the source's host code says.

#include "core/kernel/frontend/cuda_program.hpp"
#include "core/kernel/trace/report.hpp"
#include "core/kernel/tracer/trials.hpp"

namespace warplens::trace {

/// Completes a command's launch from the source, and guesses what that does not tell. It writes what it added into
/// `taken`. The source must launch the kernel. Throws InputError for an argument that matches nothing.
[[nodiscard]] LaunchText takenLaunchOf(GuessedKernel kernel, frontend::CudaProgram& program, TakenLaunch& taken);

/// The source's own launch, if all of it is known and it is small enough to be looked at.
[[nodiscard]] std::optional<Guesses> smallLaunchOf(const GuessedKernel& kernel, frontend::CudaProgram& program);

} // namespace warplens::trace
