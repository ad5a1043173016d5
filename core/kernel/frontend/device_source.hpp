#pragma once

// NVRTC refuses host code, so it is given only the code that a kernel uses. Every line keeps its number.

#include "core/kernel/frontend/translation_unit.hpp"

namespace warplens::frontend {

/// The file in which a compiler places errors in Wanted::addition.
inline constexpr std::string_view additionName = "warplens-launch.h";

/// What is to be compiled of a source.
struct Wanted {
    std::string kernel;          ///< A constant expression for the kernel, which is usually just its name.
    std::string addition;        ///< Code that the expression needs, which goes after the source.
    bool isSingleSource = false; ///< As in SYCL, a function does not need `__device__` to be kept.
    /// A kernel ends after its last shared array. That is all that the types of its arrays and parameters need.
    bool isForTypes = false;
};

/// Copies the unit's files, with spaces in place of everything that the kernel does not use. It adds two things for the
/// simulator: a pointer to each shared array, which brings the array's type into the debug data, and a marker before
/// each `return` of the kernel.
[[nodiscard]] std::vector<SourceFile> devicePartOf(const TranslationUnit& unit, const Wanted& wanted);

/// True if the source declares a function of that name outside any class.
[[nodiscard]] bool declaresFunction(std::string_view source, std::string_view name);

} // namespace warplens::frontend
