#pragma once

#include "core/kernel/compiler/compilation.hpp"

#include <map>

namespace warplens::compiler {

/// The file system as NVRTC sees it: the files of a request, laid over as much of the disk as the request may read.
///
/// The compiler's own preprocessor thus resolves every include by its path, however a macro spells it. Each lookup is
/// noted, which tells which files a result depends on.
class ServedFiles {
public:
    /// The compiler's current folder, which stands for the source's folder. Some releases of NVRTC put it before each
    /// name.
    static constexpr std::string_view currentFolder = "/warplens-current";

    /// Removes that folder from the file names in `text`.
    [[nodiscard]] static std::string withoutCurrentFolder(std::string text);

    explicit ServedFiles(const Request& request);
    ServedFiles(const ServedFiles&) = delete;
    ServedFiles& operator=(const ServedFiles&) = delete;
    ~ServedFiles();

    struct Entry {
        Lookup lookup;
        std::string servedPath; ///< The path that is really opened for it. It is empty if the file is absent.
    };

    /// Looks up a path. The reference stays valid, and the caller notes in the entry whether the file was read.
    [[nodiscard]] Entry& find(const std::string& path);

    /// The request's name for the file at `path`. It is empty if the request does not supply that file.
    [[nodiscard]] std::string ownNameOf(const std::string& path) const;

    [[nodiscard]] std::string mainText() const;
    [[nodiscard]] std::vector<Lookup> lookups() const;

private:
    [[nodiscard]] const SourceFile* ownFile(const std::string& name, const std::string& realPath) const;
    [[nodiscard]] Entry entryFor(const std::string& name);
    /// Puts `text` into a file in memory, and returns its path. The same `key` gives the same file, as `#pragma once`
    /// needs.
    [[nodiscard]] std::string inMemory(const std::string& key, std::string_view text);

    const Request& m_request;
    std::map<std::string, const SourceFile*> m_byName;
    /// The request's files that stand in for a file on disk, by that file's real path.
    std::map<std::string, const SourceFile*> m_byRealPath;
    std::map<std::string, Entry> m_entries;
    std::map<std::string, int> m_descriptors;
};

} // namespace warplens::compiler
