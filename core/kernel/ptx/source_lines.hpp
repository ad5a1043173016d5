#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens::ptx {

/// Gives each line of the user's files one number, so that an instruction, an access or a finding needs no more than
/// that to know its file.
///
/// A line of the main file has its own number. The other files follow each other from `firstOfOthers` on, and 0 stands
/// for code from elsewhere. Every number fits into 20 bits. Copies are cheap.
class SourceLines {
public:
    struct File {
        std::string name; ///< As the compiler's output spells it.
        std::string text; ///< It is empty for the main file, and for one that could not be read.
        std::int64_t lines = 0;
    };
    struct Place {
        std::size_t file = 0; ///< The main file is 0.
        std::int32_t line = 0;
    };

    /// The first file is the main one. Files for which no numbers are left are dropped.
    explicit SourceLines(std::vector<File> files);
    /// Only a main file, whose path ends in `name`.
    explicit SourceLines(std::string_view name) : SourceLines(std::vector<File>{{std::string(name)}}) {}
    SourceLines() : SourceLines(std::string_view()) {}

    [[nodiscard]] const std::vector<File>& files() const { return m_table->files; }
    /// The index of the file that a compiler means by `path`, or nothing if it is not one of the user's.
    [[nodiscard]] std::optional<std::size_t> fileNamed(std::string_view path) const;
    /// The number of a file's line, or 0 if the file has no such line.
    [[nodiscard]] std::int32_t numberOf(std::size_t file, std::int64_t line) const;
    [[nodiscard]] Place placeOf(std::int32_t number) const;

    /// A file's name without its folders, unless another file has that name too.
    [[nodiscard]] std::string shortNameOf(std::size_t file) const;
    /// Gives "line 12" in the main file, and "line 3 of tile.cuh" in another.
    [[nodiscard]] std::string nameOf(std::int32_t number) const;

private:
    static constexpr std::int32_t firstOfOthers = 1 << 19;

    struct Table {
        std::vector<File> files;
        std::vector<std::int32_t> starts; ///< For each file, the number before that of its first line.
    };

    std::shared_ptr<const Table> m_table;
};

/// A `.file` directive of PTX.
struct FileDirective {
    std::int64_t number = 0;
    std::string path;
    std::string_view quoted; ///< The path as it stands in the text, with its quotes.
};

[[nodiscard]] std::vector<FileDirective> fileDirectivesIn(std::string_view ptx);

/// Writes a path as a `.file` directive has it.
[[nodiscard]] std::string quotedPath(std::string_view path);

} // namespace warplens::ptx
