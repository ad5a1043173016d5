#pragma once

// Translates a SYCL kernel and its captures to a CUDA kernel and its launch.

#include "core/kernel/sycl/sycl_program.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens::frontend {

/// Makes the form that asks for a SYCL launch. Its guesses come from the source, as far as that uses constants. An
/// accessor gets its buffer from an `earlier` launch if one has it, and that does not count as a guess. Throws
/// InputError for a range that cannot be read.
[[nodiscard]] trace::LaunchForm syclFormFor(LaunchText given, const SyclKernel& kernel,
                                            std::span<const trace::Array> earlier);

struct SyclLaunch {
    std::string source; ///< The program's source, with an added CUDA kernel that runs the lambda.
    std::string kernel; ///< The name of that kernel.
    trace::Launch launch;
    std::vector<trace::Declared> declared;
};

/// Translates one launch of a SYCL kernel. Throws InputError if its ranges or arguments are missing or do not fit.
[[nodiscard]] SyclLaunch syclLaunchOf(const SyclKernel& kernel, std::string_view source, const LaunchText& text,
                                      std::span<const trace::Array> earlier);

} // namespace warplens::frontend
