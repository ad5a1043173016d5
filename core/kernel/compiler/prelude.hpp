#pragma once

// Makes NVRTC compile the same program as nvcc would, by supplying the host's types, macros and headers.

#include "core/kernel/frontend/source_file.hpp"

#include <string>
#include <string_view>

namespace warplens::compiler {

/// The text that is compiled before the user's source.
[[nodiscard]] std::string preludeText();

/// The `#include`s of the toolkit's headers whose names the device code in `files`, the definitions or the name of the
/// kernel use, although nothing there declares or includes them. A pasted kernel has lost them, and a whole program
/// often gets them through a host library such as cuBLAS.
[[nodiscard]] std::string forgottenIncludesOf(std::span<const frontend::SourceFile> files,
                                              std::span<const std::string> definitions, const std::string& kernel);

/// True for a header of one of the device libraries, which NVRTC can read as it is.
[[nodiscard]] bool isForDevice(std::string_view header);

/// True for a header that comes with a C++ compiler, the system, the CUDA Toolkit or SYCL.
[[nodiscard]] bool isOfSystem(std::string_view header);

/// The text that stands in for a header of the host. It is empty, unless the header has macros that device code tests,
/// or the device code uses `std` and libcu++ has that header.
[[nodiscard]] std::string stubOf(std::string_view header, bool usesStd);

/// Rewrites a user's file so that its directives see `__NVCC__` and the host compiler's macros, but not
/// `__CUDACC_RTC__`. The libraries must still see that they are under NVRTC. So in the user's files these macros get
/// other names, which the prelude defines.
[[nodiscard]] std::string withMacrosOfNvcc(std::string_view text);

/// True for those headers of the toolkit that, under NVRTC, define `int64_t` as `long long`. On Linux it is a `long`.
[[nodiscard]] bool definesInt64(std::string_view path);
[[nodiscard]] std::string withInt64OfNvcc(std::string text);

} // namespace warplens::compiler
