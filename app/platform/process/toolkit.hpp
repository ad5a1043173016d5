#pragma once

#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// The path of a CUDA Toolkit program: from PATH, or one of the toolkits that `docs/installing.md` lists.
[[nodiscard]] std::optional<std::string> findToolkitProgram(const std::string& name);

/// The include folders of the first of those toolkits that has headers.
[[nodiscard]] std::vector<std::string> toolkitIncludeFolders();

/// NVRTC's file, without loading it if it is in such a toolkit.
[[nodiscard]] std::optional<std::string> findNvrtc();

/// The version and file of NVRTC, looked for in the same toolkits and then wherever the system keeps libraries.
[[nodiscard]] std::optional<std::string> describeNvrtc();

} // namespace warplens
