#pragma once

// NVRTC refuses host code, so it is given only the code that a kernel uses. Every line keeps its number.

#include "core/kernel/frontend/translation_unit.hpp"

namespace warplens::frontend {

/// Copies the unit's files, with spaces in place of everything that `kernel` does not use. It adds two things for the
/// simulator: a pointer to each shared array, which brings the array's type into the debug data, and a marker before
/// each `return` of the kernel. With `isSingleSource`, as in SYCL, a function does not need `__device__` to be kept.
[[nodiscard]] std::vector<SourceFile> devicePartOf(const TranslationUnit& unit, std::string_view kernel,
                                                   bool isSingleSource);

/// True if the source declares a function of that name outside any class.
[[nodiscard]] bool declaresFunction(std::string_view source, std::string_view name);

} // namespace warplens::frontend
