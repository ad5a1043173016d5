#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// Which files on this machine a source may name. The user grants it, so no document holds it.
struct FileAccess {
    std::string folder; ///< Absolute, and where relative names start. Empty for text that came from no file.
    /// The source came in a document or picture that the user has not trusted. It then reads only below
    /// `allowedFolders`, and nvcc is not started for it.
    bool isConfined = false;
    std::vector<std::string> allowedFolders; ///< Absolute.

    /// The absolute path that `name` stands for, or nothing if it may not be read. This does not touch the disk.
    [[nodiscard]] std::optional<std::string> pathOf(const std::string& name) const;

    bool operator==(const FileAccess&) const = default;
};

/// The text of the file at a path, as UTF-8 with plain line ends. Throws InputError.
using ReadText = std::function<std::string(const std::string& path)>;

/// The bytes of the file at a path, for the contents of a buffer. Throws InputError.
using ReadData = std::function<std::string(const std::string& path)>;

/// `path` without `.` and `..`, as far as its text alone tells.
[[nodiscard]] std::string normalPath(const std::string& path);

/// True if `path` is `folder` or starts with it, as they are spelt.
[[nodiscard]] bool isBelow(std::string_view path, std::string_view folder);

} // namespace warplens
