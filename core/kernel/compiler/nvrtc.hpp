#pragma once

// NVRTC runs in a child process, so that a crash or an endless loop in it affects only that process.

#include "core/kernel/compiler/compilation.hpp"

namespace warplens::compiler {

/// Compiles in this process with the NVRTC at the path `library`. Call it only once in a process. Throws InputError if
/// the library cannot be loaded. A request without a kernel gets only the log.
[[nodiscard]] Answer compileHere(const std::string& library, const Request& request);

// These functions encode what is sent to that process and what comes back. Decoding throws InputError.
[[nodiscard]] std::string encoded(const Request& request);
[[nodiscard]] std::string encoded(const Answer& answer);
[[nodiscard]] Request decodeRequest(std::string_view bytes);
[[nodiscard]] Answer decodeAnswer(std::string_view bytes);

} // namespace warplens::compiler
