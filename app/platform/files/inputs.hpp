#pragma once

// The files that this process has read, none of which a command's result may replace. They are noted where they are
// read, so that no way of including a file can be forgotten.

#include <string>

namespace warplens {

/// Notes that a file has been read. Any thread may call it.
void noteInput(const std::string& path);

/// Throws InputError if `output` is one of them, under whatever name or link.
void requireNotAnInput(const std::string& output);

/// True if both paths lead to the same ordinary file.
[[nodiscard]] bool isSameFile(const std::string& one, const std::string& other);

} // namespace warplens
