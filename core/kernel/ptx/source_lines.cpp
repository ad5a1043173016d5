#include "core/kernel/ptx/source_lines.hpp"

#include "core/base/file_access.hpp"
#include "core/base/words.hpp"
#include "core/kernel/ptx/tokens.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace warplens::ptx {
namespace {

std::string_view baseNameOf(std::string_view path) {
    return path.substr(path.find_last_of("/\\") + 1);
}

/// The compiler writes a byte that is not plain ASCII as three octal digits.
std::string unescapedPath(std::string_view text) {
    std::string path;
    for (std::size_t at = 0; at < text.size(); ++at) {
        const bool isEscape = text[at] == '\\' && at + 1 < text.size();
        if (const std::string_view digits = text.substr(at + 1, 3); isEscape && isDigit(digits.front())) {
            int byte = 0;
            at += std::from_chars(digits.data(), digits.data() + digits.size(), byte, 8).ptr - digits.data();
            path += static_cast<char>(byte);
        } else {
            path += text[at += isEscape ? 1 : 0];
        }
    }
    return path;
}

} // namespace

SourceLines::SourceLines(std::vector<File> files) {
    Table table{{}, {0}};
    table.files.push_back(std::move(files.front()));
    std::int64_t next = firstOfOthers;
    for (std::size_t file = 1; file < files.size(); ++file) {
        if (const std::int64_t lines = files[file].lines; lines > 0 && lines < 2 * std::int64_t{firstOfOthers} - next) {
            table.starts.push_back(static_cast<std::int32_t>(next));
            table.files.push_back(std::move(files[file]));
            next += lines;
        }
    }
    m_table = std::make_shared<const Table>(std::move(table));
}

std::optional<std::size_t> SourceLines::fileNamed(std::string_view path) const {
    if (!files().front().name.empty() && path.ends_with(files().front().name)) {
        return 0;
    }
    const std::string normal = normalPath(std::string(path));
    const auto found = std::find_if(files().begin() + 1, files().end(),
                                    [&](const File& file) { return normalPath(file.name) == normal; });
    return found != files().end() ? std::optional<std::size_t>(found - files().begin()) : std::nullopt;
}

std::int32_t SourceLines::numberOf(std::size_t file, std::int64_t line) const {
    const bool isInside =
        file < files().size() && line > 0 && line <= (file == 0 ? firstOfOthers : files()[file].lines);
    return isInside ? m_table->starts[file] + static_cast<std::int32_t>(line) : 0;
}

SourceLines::Place SourceLines::placeOf(std::int32_t number) const {
    const std::vector<std::int32_t>& starts = m_table->starts;
    const auto file =
        static_cast<std::size_t>(std::lower_bound(starts.begin() + 1, starts.end(), number) - starts.begin() - 1);
    return {file, number - starts[file]};
}

std::string SourceLines::shortNameOf(std::size_t file) const {
    const std::string& name = files()[file].name;
    const auto isNamesake = [&](const File& other) { return baseNameOf(other.name) == baseNameOf(name); };
    return std::ranges::count_if(files(), isNamesake) > 1 ? name : std::string(baseNameOf(name));
}

std::string SourceLines::nameOf(std::int32_t number) const {
    const Place place = placeOf(number);
    return fmt::format("line {}{}", place.line, place.file > 0 ? " of " + shortNameOf(place.file) : "");
}

std::vector<FileDirective> fileDirectivesIn(std::string_view ptx) {
    std::vector<FileDirective> directives;
    for (std::size_t at = ptx.find(".file"); at != std::string_view::npos; at = ptx.find(".file", at + 1)) {
        Tokens tokens(ptx.substr(at, ptx.find('\n', at) - at));
        if (tokens.take() != ".file" || !constantOf(tokens.peek(), false)) {
            continue;
        }
        const std::int64_t number = tokens.takeInteger();
        if (const std::string_view quoted = tokens.peek(); quoted.size() > 1 && quoted.starts_with('"')) {
            directives.push_back({number, unescapedPath(quoted.substr(1, quoted.size() - 2)), quoted});
        }
    }
    return directives;
}

std::string quotedPath(std::string_view path) {
    std::string text = "\"";
    for (const char character : path) {
        const bool isPlain = character >= ' ' && character <= '~' && character != '"' && character != '\\';
        text += isPlain ? std::string(1, character) : fmt::format("\\{:03o}", static_cast<unsigned char>(character));
    }
    return text + '"';
}

} // namespace warplens::ptx
