#pragma once

// NVRTC runs in a child process, which its crash or endless loop takes with it.

#include "core/kernel/compiler/compilation.hpp"

namespace warplens::compiler {

/// Calls the NVRTC in `library`, once for a process. Throws InputError if it cannot be loaded.
[[nodiscard]] Answer compileHere(const std::string& library, const Request& request);

// What goes to that process and comes back. Decoding throws InputError.
[[nodiscard]] std::string encoded(const Request& request);
[[nodiscard]] std::string encoded(const Answer& answer);
[[nodiscard]] Request decodeRequest(std::string_view bytes);
[[nodiscard]] Answer decodeAnswer(std::string_view bytes);

} // namespace warplens::compiler
