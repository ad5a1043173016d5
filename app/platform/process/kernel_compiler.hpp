#pragma once

#include "core/kernel/compiler/compilation.hpp"

namespace warplens {

/// A compiler::Compile that any thread may call. It runs NVRTC in a child process, or else nvcc, and keeps the answers.
[[nodiscard]] compiler::Answer compileKernel(const compiler::Request& request);

/// The child is `warplens` with this flag and NVRTC's path.
inline constexpr std::string_view compilerChildFlag = "--compile-as-child";
/// The main function of that child process.
[[nodiscard]] int serveAsCompiler(const std::string& library);

} // namespace warplens
