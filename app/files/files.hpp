#pragma once

#include <string>
#include <string_view>

namespace warplens {

/// The decoded text of a file, or of standard input for "-". Throws InputError.
[[nodiscard]] std::string readSource(const std::string& path);

/// The text that a command's INPUT stands for: a file's, standard input's, or the argument itself.
[[nodiscard]] std::string readInput(const std::string& argument);

/// Replaces the file in one step, so that a failure leaves an existing one whole. Throws InputError.
void writeFile(const std::string& path, std::string_view bytes);

} // namespace warplens
