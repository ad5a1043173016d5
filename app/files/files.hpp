#pragma once

#include "core/document/containers.hpp"

#include <string>
#include <string_view>

namespace warplens {

/// A file's bytes, or standard input's for "-". It stops a little past maxFileBytes. Throws InputError.
[[nodiscard]] std::string readBytes(const std::string& path);

/// True if a command's INPUT is meant as a path.
[[nodiscard]] bool namesFile(const std::string& argument);

/// What a command's INPUT stands for: a file, standard input, or the argument itself.
[[nodiscard]] Opened openInput(const std::string& argument);

[[nodiscard]] bool isSameFile(const std::string& one, const std::string& other);

/// Replaces the file in one step, so that a failure leaves an existing one whole. Throws InputError.
void writeFile(const std::string& path, std::string_view bytes);

} // namespace warplens
