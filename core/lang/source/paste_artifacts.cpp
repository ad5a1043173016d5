#include "core/lang/source/paste_artifacts.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <algorithm>

namespace warplens {
namespace {

using PastedLines = std::vector<std::string_view>;

bool hasOnly(std::string_view text, std::string_view characters) {
    return text.find_first_not_of(characters) == std::string_view::npos;
}

void removeFences(CleanText& text, const PastedLines& lines) {
    for (const std::string_view line : lines) {
        const std::string_view content = trimmed(line);
        if ((content.starts_with("```") || content.starts_with("~~~")) &&
            hasOnly(lowercase(content.substr(3)), "`~+- 3abcdefghijklmnopqrstuvwxyz")) {
            text.erase(line);
        }
    }
}

/// Removes Markdown's `> `, if every line has it.
void removeQuoting(CleanText& text, const PastedLines& lines) {
    const auto isQuoted = [](std::string_view line) { return line == ">" || line.starts_with("> "); };
    if (std::ranges::all_of(lines, [&](std::string_view line) { return isQuoted(line) || trimmed(line).empty(); })) {
        for (const std::string_view line : lines) {
            text.erase(line.substr(0, 2));
        }
    }
}

bool isDiffHeader(std::string_view line) {
    return line.starts_with("@@ ") || line.starts_with("diff --git") || line.starts_with("+++ ") ||
           line.starts_with("--- ") || line.starts_with("\\ No newline") ||
           (line.starts_with("index ") && holds(line, ".."));
}

/// A `+` in the first column is a marker unless it can continue a sum.
bool isDiff(const PastedLines& lines) {
    std::string_view previous;
    for (const std::string_view line : lines) {
        const bool isAdded = line.starts_with('+') && !line.starts_with("+-") && !line.starts_with("++");
        if (line.starts_with("@@ ") ||
            (isAdded && (previous.empty() || previous.starts_with('-') ||
                         holds(";{}:", previous.substr(previous.size() - 1)) || holds(line, " = ")))) {
            return true;
        }
        previous = trimmed(line).empty() ? previous : line;
    }
    return false;
}

void removeDiff(CleanText& text, const PastedLines& lines) {
    if (!isDiff(lines)) {
        return;
    }
    for (const std::string_view line : lines) {
        if (isDiffHeader(line) || line.starts_with('-')) {
            text.erase(line);
        } else if (line.starts_with('+') || line.starts_with(' ')) {
            text.erase(line.substr(0, 1));
        }
    }
}

/// Returns how much of the line is a prompt of Python, IPython or a shell.
std::size_t promptLength(std::string_view line, bool followsPrompt) {
    const std::size_t indent = std::min(line.find_first_not_of(' '), line.size());
    const std::string_view rest = line.substr(indent);
    if (rest.starts_with("In [") || rest.starts_with("Out[")) {
        return holds(rest, "]:") ? line.find("]:") + 3 : 0;
    }
    if (followsPrompt && rest.starts_with("...")) {
        return indent + (rest.starts_with("...:") ? 5 : 4);
    }
    if (rest.starts_with("$ ")) {
        return line.size();
    }
    return rest.starts_with(">>> ") || rest == ">>>" ? indent + 4 : 0;
}

void removePrompts(CleanText& text, const PastedLines& lines) {
    std::size_t length = 0;
    for (const std::string_view line : lines) {
        length = promptLength(line, length > 0);
        text.erase(line.substr(0, length));
    }
}

/// Removes the line numbers of a listing, which has at least three lines that start with consecutive numbers.
void removeLineNumbers(CleanText& text, const PastedLines& lines) {
    PastedLines gutters;
    std::int64_t next = 0;
    for (const std::string_view line : lines) {
        const std::size_t end =
            std::min(line.find_first_not_of("0123456789", line.find_first_not_of(' ')), line.size());
        const std::optional<std::int64_t> number = parseNumber(line.substr(0, end));
        const std::string_view rest = line.substr(end);
        if (!number || *number > INT32_MAX || (!gutters.empty() && *number != next) ||
            !hasOnly(rest.substr(0, 1), " \t")) {
            break;
        }
        next = *number + 1;
        gutters.push_back(line.substr(0, end + (rest.starts_with(" |") ? 2 : 1)));
    }
    for (std::size_t i = 0; gutters.size() >= 3 && i < gutters.size(); ++i) {
        text.erase(gutters[i]);
    }
}

/// Removes the rules and rows that `print_layout` and `print_tensor` draw.
void removeTables(CleanText& text, const PastedLines& lines) {
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view content = trimmed(lines[i]);
        const bool isRule = content.size() > 3 && hasOnly(content, "+-=") && !content.starts_with("++");
        const bool isRow = content.ends_with('|') && hasOnly(content, " |-0123456789(),TV_");
        const bool isHeading = i + 1 < lines.size() && trimmed(lines[i + 1]).starts_with("+--");
        const bool isNumbers = !content.empty() && hasOnly(content, " \t.e+-0123456789") &&
                               (isHeading || (holds(content, "  ") && !holds(content, "+ ") && !holds(content, "- ")));
        if (isRule || isRow || isNumbers) {
            text.erase(lines[i]);
        }
    }
}

/// Removes a last line of `...`, by which a snippet says that it goes on.
void removeEllipsis(CleanText& text, const PastedLines& lines) {
    const auto last = std::ranges::find_if(lines.rbegin(), lines.rend(),
                                           [](std::string_view line) { return !trimmed(line).empty(); });
    if (lines.size() > 1 && last != lines.rend() && (last->starts_with("...") || last->starts_with("…")) &&
        isAmong(trimmed(*last), "... …")) {
        text.erase(*last);
    }
}

/// Keeps only the values of the types that a message of the DSL quotes, as in `'!cute.layout<"4:1">'`.
void keepQuotedMlirTypes(CleanText& text, const PastedLines& lines) {
    constexpr std::string_view start = "'!cute.";
    for (std::string_view line : lines) {
        const std::string before = lowercase(trimmed(line.substr(0, line.find(start))));
        const bool isMessage = holds(before, "error") && holds(before, ":") &&
                               before.find_first_of("#=") == std::string::npos && !holds(before, "//") &&
                               !before.starts_with("raise ");
        if (!holds(line, start) || (!before.empty() && !isMessage)) {
            continue;
        }
        bool hasKept = false;
        for (std::size_t type = line.find(start); type != std::string_view::npos; type = line.find(start)) {
            const std::size_t open = line.find('"', type);
            const std::size_t close = open == std::string_view::npos ? open : line.find('"', open + 1);
            if (close == std::string_view::npos) {
                break;
            }
            text.erase(line.substr(0, open + 1));
            text.overwrite(line.substr(close, 1), '\n');
            line.remove_prefix(close + 1);
            hasKept = true;
        }
        if (hasKept) {
            text.erase(line);
        }
    }
}

bool isQuotedLayout(std::string_view content) {
    return holds(content, "):(") || (holds(content, ":") && hasOnly(content, "_:?0123456789"));
}

void removeQuotes(CleanText& text, std::string_view line) {
    for (std::size_t open = line.find_first_of("\"'"); open != std::string_view::npos;) {
        const std::size_t close = line.find(line[open], open + 1);
        if (close == std::string_view::npos) {
            return;
        }
        if (isQuotedLayout(line.substr(open + 1, close - open - 1))) {
            // MLIR writes a layout's type as `!cute.layout<"…">`.
            const std::size_t type =
                line.substr(0, open).ends_with('<') ? line.rfind('!', open) : std::string_view::npos;
            const std::size_t begin = std::min(type, open);
            text.overwrite(line.substr(begin, open + 1 - begin), ' ');
            text.overwrite(line.substr(close, begin < open ? 2 : 1), ' ');
        }
        open = line.find_first_of("\"'", close + 1);
    }
}

} // namespace

void removePasteArtifacts(CleanText& text) {
    for (const auto remove : {removeQuoting, removeFences, removeLineNumbers, removeTables, removeDiff, removePrompts,
                              removeEllipsis, keepQuotedMlirTypes}) {
        remove(text, text.lines());
        text.compact();
    }
    keepCompilerTypes(text);
}

void uncomment(CleanText& text) {
    for (const std::string_view line : text.lines()) {
        text.erase(line.substr(0, line.find_first_not_of(" \t#/*")));
        if (const std::size_t close = line.rfind("*/"); close != std::string_view::npos) {
            text.erase(line.substr(close));
        }
    }
    text.compact();
}

std::vector<Diagnostic> repairPrinted(CleanText& text) {
    std::vector<Diagnostic> warnings;
    const PastedLines lines = text.lines();
    std::ptrdiff_t open = 0;
    for (std::size_t i = 0; i < lines.size(); ++i) {
        const std::string_view line = lines[i];
        removeQuotes(text, line);
        open = std::max<std::ptrdiff_t>(0, open + std::ranges::count(line, '(') - std::ranges::count(line, ')'));
        if (line.empty() || i + 1 == lines.size() || lines[i + 1].empty() || holds(line, "//") || holds(line, "#")) {
            continue;
        }
        const std::string_view next = lines[i + 1];
        const std::string around = std::string(line.substr(line.rfind(' ') + 1)).append(next.substr(0, next.find('[')));
        const bool splitsNumber = (isDigit(line.back()) || line.back() == '_' || line.ends_with("_-")) &&
                                  (isDigit(next.front()) || (line.back() == '_' && next.front() == '-'));
        if ((open > 0 && splitsNumber) || isAmong(around, "smem_ptr gmem_ptr rmem_ptr")) {
            const std::string_view joint(line.data() + line.size() - 1, 3);
            if (isDigit(line.back()) && warnings.empty()) {
                warnings.push_back(
                    {"the digits on both sides of this line break are read as one number", {}, text.spanOf(joint)});
            }
            text.erase(joint.substr(1, 1));
        }
    }
    text.compact();
    return warnings;
}

} // namespace warplens
