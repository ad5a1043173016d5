#pragma once

// NVRTC refuses host code, so it gets only what a kernel reaches. Lines keep their numbers.

#include "core/kernel/frontend/translation_unit.hpp"

namespace warplens::frontend {

/// The unit's files with spaces in place of all that `kernel` does not reach, and with marks for the interpreter: a
/// pointer to each shared array, which brings its type into the debug data, and a sign before each of the kernel's
/// `return`s. In a single source, as SYCL has, a function needs no `__device__`.
[[nodiscard]] std::vector<SourceFile> devicePartOf(const TranslationUnit& unit, std::string_view kernel,
                                                   bool isSingleSource);

/// True if the source declares a function of that name outside classes.
[[nodiscard]] bool declaresFunction(std::string_view source, std::string_view name);

} // namespace warplens::frontend
