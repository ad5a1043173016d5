#pragma once

#include "core/kernel/compiler/compilation.hpp"

#include <map>

namespace warplens::compiler {

/// The files as NVRTC sees them: those of a request, over as much of the disk as the request may read.
///
/// The compiler's own preprocessor thus resolves every include by its path, however a macro spells it. What it looks
/// for is noted, which tells what a result depends on.
class ServedFiles {
public:
    /// The compiler's current folder, which stands for that of the source. Some releases put it before each name.
    static constexpr std::string_view currentFolder = "/warplens-current";

    /// `text` with the names in it as they are from that folder.
    [[nodiscard]] static std::string withoutCurrentFolder(std::string text);

    explicit ServedFiles(const Request& request);
    ServedFiles(const ServedFiles&) = delete;
    ServedFiles& operator=(const ServedFiles&) = delete;
    ~ServedFiles();

    struct Entry {
        Lookup lookup;
        std::string servedPath; ///< What to open in its place. Empty if it is absent.
    };

    /// The entry stays where it is, and the caller notes in it whether the file was read.
    [[nodiscard]] Entry& find(const std::string& path);

    [[nodiscard]] std::string mainText() const;
    [[nodiscard]] std::vector<Lookup> lookups() const;

private:
    [[nodiscard]] Entry entryFor(const std::string& name);
    /// The path of a file in memory. One `key` gives one file, as `#pragma once` needs.
    [[nodiscard]] std::string inMemory(const std::string& key, std::string_view text);

    const Request& m_request;
    std::map<std::string, const SourceFile*> m_byName;
    std::map<std::string, const SourceFile*> m_byRealPath; ///< Those that stand in for a file on disk.
    std::map<std::string, Entry> m_entries;
    std::map<std::string, int> m_descriptors;
};

} // namespace warplens::compiler
