#pragma once

#include "core/base/file_access.hpp"
#include "core/lang/source/directives.hpp"

#include <map>
#include <set>
#include <span>

namespace warplens {

/// The files that a source really included or imported, in a form that needs as little of this machine as can be.
struct IncludedHeaders {
    std::map<std::string, std::string> headers;
    std::vector<std::string> includeFolders;
};

/// A header or a module. Both views last as long as the ProjectFiles that it came from.
struct ProjectFile {
    /// Its path from the source's folder, or its path below an include folder with that folder in front.
    std::string_view name;
    std::string_view text;
};

/// Finds the headers and modules of a source, and remembers which of them were used.
///
/// A file is taken from those that a document carries, or else from the disk, as far as FileAccess allows.
class ProjectFiles {
public:
    /// Without `readText` only the `carried` files are found.
    ProjectFiles(const std::map<std::string, std::string>& carried, std::span<const std::string> includeFolders,
                 FileAccess access, ReadText readText);

    /// Returns the file at the first of `paths` that has one, and notes that it was used. Throws InputError if that
    /// file cannot be read as text.
    [[nodiscard]] std::optional<ProjectFile> useFirstOf(std::span<const std::string> paths);
    /// Has the reader of files look for a file that is missing, so that a window notices when it appears.
    void noteMissing(const std::string& path);

    /// The paths at which a compiler looks for a header that the file `from` includes, in order. A header of a library
    /// is looked for only beside `from`, where it would be the user's own.
    [[nodiscard]] std::vector<std::string> placesOf(const Include& include, std::string_view from,
                                                    bool isOfLibrary) const;
    /// The one name of the file at that path, whichever path leads to it. Returns nothing if there is no such file.
    [[nodiscard]] std::optional<std::string> nameOf(const std::string& path);
    /// The text of the file of that name, or nothing if it is not text.
    [[nodiscard]] const std::optional<std::string>& textOf(const std::string& name);
    [[nodiscard]] const std::vector<std::string>& includeFolders() const { return m_includeFolders; }

    /// Notes that the file at `path` was used, and what a document should carry for it.
    void noteUsed(const std::string& path, std::string text, bool replaces);
    [[nodiscard]] bool hasUsedAny() const { return !m_used.empty(); }
    /// The used files that lie in no absolute include folder, which a saved document carries.
    [[nodiscard]] std::map<std::string, std::string> usedBeside() const;
    /// The used files as a picture of `source` carries them.
    [[nodiscard]] IncludedHeaders portable(std::string_view source) const;

private:
    /// The absolute include folder through which a file was found, or null if it was found in another way.
    [[nodiscard]] const std::string* folderOf(const std::string& name) const;

    std::vector<std::string> m_includeFolders;
    FileAccess m_access;
    ReadText m_readText;
    /// The texts of the files by name. At first it has only those that are carried.
    std::map<std::string, std::optional<std::string>> m_texts;
    std::map<std::string, std::string> m_namesByRealPath;
    std::set<std::string> m_carried;
    std::map<std::string, std::string> m_used; ///< The texts of the used files, by the paths that led to them.
};

} // namespace warplens
