#pragma once

// The `.npy` files that the arguments of a launch name.

#include "core/base/file_access.hpp"
#include "core/kernel/trace/npy.hpp"

#include <map>

namespace warplens::trace {

/// By the names that the arguments give them.
using DataFiles = std::map<std::string, std::shared_ptr<const NpyArray>, std::less<>>;

/// The names of files in an argument, as parts of its text.
[[nodiscard]] std::vector<std::string_view> dataFilesIn(std::string_view argument);

/// Reads each file that one of the arguments names. Throws InputError.
[[nodiscard]] DataFiles readDataFiles(std::span<const std::string> arguments, const FileAccess& access,
                                      const ReadData& read);

} // namespace warplens::trace
