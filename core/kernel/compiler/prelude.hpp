#pragma once

// What makes NVRTC compile the same program as nvcc would: the host's types and macros, and its headers.

#include <string>
#include <string_view>

namespace warplens::compiler {

/// What comes before the user's source.
[[nodiscard]] std::string preludeText();

/// True for a header of the libraries that NVRTC can read.
[[nodiscard]] bool isForDevice(std::string_view header);

/// True for a header that comes with a C++ compiler, the system, the CUDA Toolkit or SYCL.
[[nodiscard]] bool isOfSystem(std::string_view header);

/// What stands in for a header of the host. That is nothing, unless it has macros that device code tests, or device
/// code uses `std` and libcu++ has it.
[[nodiscard]] std::string stubOf(std::string_view header, bool usesStd);

/// A user's file whose directives see `__NVCC__` and the host compiler's macros, and not `__CUDACC_RTC__`. The
/// libraries must still see NVRTC, so these go by other names here, which the prelude defines.
[[nodiscard]] std::string withMacrosOfNvcc(std::string_view text);

/// True for the toolkit's headers that under NVRTC make `int64_t` a `long long`, which on Linux is a `long`.
[[nodiscard]] bool definesInt64(std::string_view path);
[[nodiscard]] std::string withInt64OfNvcc(std::string text);

} // namespace warplens::compiler
