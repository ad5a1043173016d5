#pragma once

#include "core/document/containers.hpp"

#include <string>
#include <string_view>

namespace warplens {

/// A file's bytes, or standard input's for "-". It stops a little past maxFileBytes. Throws InputError.
[[nodiscard]] std::string readBytes(const std::string& path);

/// UTF-8, or what a byte-order mark says, as UTF-8 with `\n` line ends. Throws InputError for binary data.
[[nodiscard]] std::string decodeText(std::string_view bytes);

/// Reads a source file as text. It serves as a ReadText.
[[nodiscard]] std::string readText(const std::string& path);

/// Reads the contents of a buffer. It serves as a ReadData.
[[nodiscard]] std::string readData(const std::string& path);

/// Opens a source, a document or a picture. `name` is its file's, if it has one. Throws InputError.
[[nodiscard]] Opened openBytes(std::string_view bytes, std::string_view name = {});

/// True if a command's INPUT is meant as a path.
[[nodiscard]] bool namesFile(const std::string& argument);

/// What a command's INPUT stands for: a file, standard input, or the argument itself. A document is confined unless
/// `isTrusted`.
[[nodiscard]] Opened openInput(const std::string& argument, bool isTrusted = false);

/// Replaces the file in one step, so that a failure leaves an existing one whole. Throws InputError.
void writeFile(const std::string& path, std::string_view bytes);

} // namespace warplens
