#include "core/base/file_access.hpp"

#include <algorithm>
#include <filesystem>

namespace warplens {

std::optional<std::string> FileAccess::pathOf(const std::string& name) const {
    if (name.empty() || (!name.starts_with('/') && folder.empty())) {
        return std::nullopt;
    }
    std::string path = std::filesystem::path(folder) / name;
    if (!isConfined) {
        return path;
    }
    // The answer is the path that was checked, since `..` after a link would lead elsewhere.
    const std::string normal = normalPath(path);
    const auto holdsIt = [&](const std::string& allowed) { return isBelow(normal, normalPath(allowed)); };
    return std::ranges::any_of(allowedFolders, holdsIt) ? std::optional(normal) : std::nullopt;
}

std::string normalPath(const std::string& path) {
    return std::filesystem::path(path).lexically_normal();
}

bool isBelow(std::string_view path, std::string_view folder) {
    const std::size_t length = folder.find_last_not_of('/') + 1;
    return !folder.empty() && path.starts_with(folder.substr(0, length)) &&
           (path.size() == length || path[length] == '/');
}

} // namespace warplens
