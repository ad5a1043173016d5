#pragma once

// A SYCL kernel and its captures, as a CUDA kernel and its launch.

#include "core/kernel/sycl/sycl_program.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/kernel/trace/report.hpp"

namespace warplens::frontend {

/// The guesses are what the source says, as far as that is constants. An accessor whose buffer an `earlier` launch has
/// gets that, which counts as no guess. Throws InputError for a range that cannot be read.
[[nodiscard]] trace::LaunchForm syclFormFor(LaunchText given, const SyclKernel& kernel,
                                            std::span<const trace::Array> earlier);

struct SyclLaunch {
    std::string source; ///< The program's, with a CUDA kernel that runs the lambda.
    std::string kernel; ///< The name of that.
    trace::Launch launch;
    std::vector<trace::Declared> declared;
};

/// Throws InputError.
[[nodiscard]] SyclLaunch syclLaunchOf(const SyclKernel& kernel, std::string_view source, const LaunchText& text,
                                      std::span<const trace::Array> earlier);

} // namespace warplens::frontend
