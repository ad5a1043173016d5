#pragma once

// A SYCL kernel and its captures, as a CUDA kernel and its launch.

#include "core/kernel/trace/form.hpp"
#include "core/kernel/trace/report.hpp"
#include "gpu/compiler/compilation.hpp"
#include "gpu/sycl/sycl_program.hpp"

namespace warplens::compiler {

/// The guesses are what the source says, as far as that is constants. An accessor whose buffer an `earlier` launch has
/// gets that, which counts as no guess. Throws InputError for a range that cannot be read.
[[nodiscard]] trace::LaunchForm syclFormFor(LaunchText given, const SyclKernel& kernel,
                                            std::span<const trace::Array> earlier);

struct PreparedLaunch {
    Request request;
    trace::Launch launch;
    std::vector<trace::Declared> declared;
};

/// `source` has the program's text as its main file. Throws InputError.
[[nodiscard]] PreparedLaunch syclLaunchOf(const SyclProgram& program, Source source, const LaunchText& text,
                                          std::span<const trace::Array> earlier);

} // namespace warplens::compiler
