// The CuTe types in a message of nvcc, gcc or clang.

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/source/paste_artifacts.hpp"

#include <algorithm>

namespace warplens {
namespace {

bool isMessage(std::string_view line) {
    const std::string_view content = trimmed(line);
    const bool isComment = content.starts_with("//") || content.starts_with('#') || content.starts_with('*') ||
                           content.starts_with("/*") || content.ends_with(';');
    return !isComment && (holds(line, ": error") || holds(line, ": note: ") || content.starts_with("error: ") ||
                          content.starts_with("note: ") || holds(line, "[with ") || holds(line, "nstantiation of ") ||
                          holds(line, "argument types are"));
}

/// Returns the type that `text` starts with: a qualified name and its template arguments. It is empty if it has none.
std::string_view leadingType(std::string_view text) {
    const auto open = static_cast<std::size_t>(
        std::ranges::find_if(text, [](char letter) { return !isNameCharacter(letter) && letter != ':'; }) -
        text.begin());
    int depth = 0;
    for (std::size_t at = open; at < text.size() && (at > open || text[at] == '<'); ++at) {
        depth += (text[at] == '<' ? 1 : 0) - (text[at] == '>' ? 1 : 0);
        if (depth == 0) {
            return text.substr(0, at + 1);
        }
    }
    return depth > 0 ? text : std::string_view();
}

/// Returns false for a type that still has template parameters, such as a signature's `cute::Layout<Shape, Stride>`.
bool isConcrete(std::string_view type) {
    return isAmong(
               unqualified(type.substr(0, type.find('<'))),
               "Layout ComposedLayout Tensor tuple Shape Stride Tile Swizzle TiledMMA TiledCopy MMA_Atom Copy_Atom") &&
           std::ranges::any_of(type, isDigit);
}

/// Returns where `Name = ` starts if `before` ends with that, and else the end of `before`.
std::size_t labelStart(std::string_view before) {
    const std::size_t sign = before.find_last_not_of(' ');
    if (sign == std::string_view::npos || sign == 0 || before[sign] != '=') {
        return before.size();
    }
    std::size_t begin = before[sign - 1] == ' ' ? sign - 1 : sign;
    while (begin > 0 && isNameCharacter(before[begin - 1])) {
        --begin;
    }
    return begin;
}

} // namespace

void keepCompilerTypes(CleanText& text) {
    const std::string_view all = text.text();
    if (!holds(all, "cute::") || std::ranges::none_of(text.lines(), isMessage)) {
        return;
    }
    std::size_t kept = 0;
    for (std::size_t at = all.find("cute::"); at != std::string_view::npos;
         at = all.find("cute::", std::max(at + 1, kept))) {
        const std::string_view type = leadingType(all.substr(at));
        if (isConcrete(type)) {
            const std::string_view before = all.substr(kept, at - kept);
            text.erase(before.substr(0, labelStart(before)));
            text.overwrite(all.substr(at + type.size(), 1), ';');
            kept = std::min(at + type.size() + 1, all.size());
        } else if (at + type.size() == all.size()) {
            break;
        }
    }
    if (kept > 0) {
        text.erase(all.substr(kept));
        text.compact();
    }
}

} // namespace warplens
