#include "core/lang/editing/name_at.hpp"

#include "core/base/words.hpp"
#include "core/lang/ttgir/scanner.hpp"

namespace warplens {
namespace {

std::string_view wordAt(std::string_view source, std::size_t caret) {
    std::size_t begin = std::min(caret, source.size());
    std::size_t end = begin;
    while (begin > 0 && isNameCharacter(source[begin - 1])) {
        --begin;
    }
    while (end < source.size() && isNameCharacter(source[end])) {
        ++end;
    }
    return source.substr(begin, end - begin);
}

/// In a Triton module, that is the latest definition of the value or alias at the caret, or else the line's result.
std::optional<std::string> nameInModuleAt(const Outline& outline, std::string_view source, std::size_t caret) {
    const std::size_t lineStart = source.substr(0, caret).rfind('\n') + 1;
    const std::size_t lineEnd = std::min(source.find('\n', caret), source.size());
    ttgir::Scanner scanner(source, {lineStart, lineEnd});
    std::string_view word;
    while (!scanner.atEnd() && scanner.position() <= caret) {
        const std::string_view token = scanner.token();
        word = token.starts_with('%') || token.starts_with('#') || scanner.since(0).end > caret ? token : "";
    }
    const NamedValue* named = nullptr;
    const NamedValue* ofLine = nullptr;
    for (const NamedValue& one : outline.names) {
        if (one.span.begin < lineEnd) {
            named = std::string_view(one.name).substr(0, one.name.find('@')) == word ? &one : named;
            ofLine = ofLine == nullptr && one.span.begin >= lineStart ? &one : ofLine;
        }
    }
    // An alias inside a type stands for the value that has the type, whose shape is known.
    const NamedValue* const best = named != nullptr && (word.starts_with('%') || ofLine == nullptr) ? named : ofLine;
    if (isInLastStatement(outline, caret)) {
        return "";
    }
    return best != nullptr && best->value ? std::optional(best->name) : std::nullopt;
}

} // namespace

std::pair<std::string_view, std::string_view> ownerAndWord(std::string_view name) {
    const std::string_view word = name.starts_with('%') ? name : unqualified(name);
    return {name.substr(0, name.size() - word.size()), word};
}

bool isInLastStatement(const Outline& outline, std::size_t caret) {
    return outline.lastStatement && caret >= (outline.endsInside ? outline.end : outline.lastStatement->begin);
}

std::optional<std::string> nameToDrawAt(const Outline& outline, std::string_view source, std::size_t caret) {
    if (outline.language == Language::Ttgir) {
        return nameInModuleAt(outline, source, std::min(caret, source.size()));
    }
    const std::string_view word = wordAt(source, caret);
    std::string_view here;
    for (const NamedValue& named : outline.names) {
        here = named.span.begin <= caret ? ownerAndWord(named.name).first : here;
    }
    const NamedValue* best = nullptr;
    const auto merit = [&](const NamedValue& named) {
        return std::pair(named.span.begin <= caret, ownerAndWord(named.name).first == here);
    };
    for (const NamedValue& named : outline.names) {
        const bool isSpeltSo = named.span.end <= source.size() &&
                               source.substr(named.span.begin, named.span.end - named.span.begin) == word;
        if (isSpeltSo && (best == nullptr || (merit(named).first && merit(named) >= merit(*best)))) {
            best = &named;
        }
    }
    if (best != nullptr && best->value && hasPicture(*best->value)) {
        const bool isLast = outline.lastStatement && !outline.endsInside && best == &outline.names.back() &&
                            best->span.begin >= outline.lastStatement->begin;
        return isLast ? "" : best->name;
    }
    const bool isInLast = !outline.endsInside && outline.lastStatement && isInLastStatement(outline, caret) &&
                          caret <= outline.lastStatement->end;
    return isInLast ? std::optional("") : std::nullopt;
}

} // namespace warplens
