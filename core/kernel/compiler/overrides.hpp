#pragma once

// A `#define` in the source overrides a `-D`, as it does under nvcc. These functions let us tell the user about it.

#include <span>
#include <string>
#include <vector>

namespace warplens::compiler {

/// Removes from `text` each `#undef` that only makes way for a `#define` of one of `definitions`. The only effect is
/// that the compiler then warns about the redefinition.
[[nodiscard]] std::string withPlainRedefinitions(std::string text, std::span<const std::string> definitions);

/// A sentence for each of `definitions` that the compiler's log says was redefined.
[[nodiscard]] std::vector<std::string> overridesIn(std::string_view log, std::span<const std::string> definitions);

} // namespace warplens::compiler
