#pragma once

// A `#define` in the source beats a `-D`, as it does under nvcc. The user is told.

#include <span>
#include <string>
#include <vector>

namespace warplens::compiler {

/// `text` without each `#undef` that only makes way for a `#define` of one of `definitions`. That changes nothing but
/// that the compiler warns of it.
[[nodiscard]] std::string withPlainRedefinitions(std::string text, std::span<const std::string> definitions);

/// A sentence for each of `definitions` that the compiler's log says was redefined.
[[nodiscard]] std::vector<std::string> overridesIn(std::string_view log, std::span<const std::string> definitions);

} // namespace warplens::compiler
