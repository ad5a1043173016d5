#include "core/lang/editing/vocabulary.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/library/builtin_names.hpp"
#include "core/lang/source/lexer.hpp"
#include "core/lang/ttgir/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace warplens {
namespace {

constexpr std::size_t maxChoices = 200;

constexpr std::string_view keywords = "and assert auto bool break class const constexpr continue decltype def elif "
                                      "else enum false False for from if import in inline int "
                                      "lambda namespace None not or return self sizeof static static_assert "
                                      "static_cast struct template true True typedef typename union using void while";
constexpr std::string_view directives = "define elif else endif error if ifdef ifndef include pragma undef";

std::size_t wordLength(std::string_view text) {
    return static_cast<std::size_t>(std::ranges::find_if_not(text, isNameCharacter) - text.begin());
}

bool isNumber(std::string_view word) {
    return isDigit(word[0]) || (word.size() > 1 && word[0] == '_' && isDigit(word[1]));
}

bool isDirective(std::string_view text) {
    return text.starts_with('#') && isAmong(text.substr(1, wordLength(text.substr(1))), directives);
}

/// Returns the length of `text` up to and including `end`, or its whole length if `end` is not there.
std::size_t lengthThrough(std::string_view text, std::string_view end, std::size_t from) {
    const std::size_t found = text.find(end, from);
    return found == std::string_view::npos ? text.size() : found + end.size();
}

std::vector<Highlight> highlightsInTtgir(std::string_view text) {
    std::vector<Highlight> highlights;
    ttgir::Scanner scanner(text, {0, text.size()});
    for (std::size_t end = 0; end < text.size();) {
        const std::size_t begin = scanner.position();
        if (const std::size_t comment = text.substr(0, begin).find("//", end); comment != std::string_view::npos) {
            highlights.push_back({{comment, begin}, WordKind::Comment});
        }
        const std::string_view token = scanner.token();
        std::optional<WordKind> kind;
        if (token == "loc" && scanner.peek() == '(') {
            scanner.skipBrackets();
            kind = WordKind::Comment;
        } else if (token == "tensor" || token.starts_with('#') || token.starts_with('!')) {
            kind = token.starts_with('#') ? WordKind::Atom : WordKind::Type;
        } else if (!token.empty() && (isDigit(token.front()) || token.starts_with('"'))) {
            kind = token.starts_with('"') ? WordKind::String : WordKind::Number;
        } else if (holds(token, ".") && !token.starts_with('%')) {
            kind = WordKind::Function;
        }
        end = scanner.since(begin).end;
        if (kind) {
            highlights.push_back({{begin, end}, *kind});
        }
    }
    return highlights;
}

} // namespace

Vocabulary::Vocabulary(const Catalogue& catalogue) {
    for (const std::string_view keyword : split(keywords, " ")) {
        m_words.push_back({keyword, WordKind::Keyword});
    }
    for (const std::string_view name : functionNames()) {
        const bool isType = isCapital(name[0]);
        const Function* const common = findFunction(name, Language::Cpp);
        m_words.push_back({name, isType ? WordKind::Type : WordKind::Function,
                           (common != nullptr ? common : findFunction(name, Language::Python))->parameters});
    }
    for (const CatalogueEntry& entry : catalogue.entries()) {
        m_words.push_back({unqualified(entry.name), WordKind::Atom, entry.ptx});
    }
    for (const std::string_view name : tagAndTypeNames()) {
        m_words.push_back({name, WordKind::Type});
    }
    std::ranges::sort(m_words, {}, [](const Word& word) { return std::pair(word.text, word.kind); });
    m_words.erase(std::ranges::unique(m_words, {}, &Word::text).begin(), m_words.end());
}

WordKind Vocabulary::kindOf(std::string_view word) const {
    if (isNumber(word)) {
        return WordKind::Number;
    }
    const auto found = std::ranges::lower_bound(m_words, word, {}, &Word::text);
    return found != m_words.end() && found->text == word ? found->kind : WordKind::Variable;
}

std::vector<Highlight> Vocabulary::highlight(std::string_view text, Language language, bool& isInComment) const {
    if (language == Language::Ttgir) {
        return highlightsInTtgir(text);
    }
    std::vector<Highlight> highlights;
    const bool isPython = language == Language::Python;
    const std::string_view opening = isPython ? R"(""")" : "/*";
    const std::string_view closing = isPython ? opening : "*/";
    for (std::size_t at = 0; at < text.size();) {
        const std::string_view rest = text.substr(at);
        const auto take = [&](std::size_t length, WordKind kind) {
            highlights.push_back({{at, at + length}, kind});
            at += length;
        };
        if (isInComment || rest.starts_with(opening)) {
            const std::size_t from = isInComment ? 0 : opening.size();
            isInComment = rest.find(closing, from) == std::string_view::npos;
            take(lengthThrough(rest, closing, from), WordKind::Comment);
        } else if (!isPython && isDirective(rest)) {
            take(1 + wordLength(rest.substr(1)), WordKind::Keyword);
        } else if ((!isPython && rest.starts_with("//")) || rest.starts_with('#')) {
            take(std::min(rest.find('\n'), rest.size()), WordKind::Comment);
        } else if (rest.starts_with('"')) {
            take(std::min(lengthThrough(rest, "\"", 1), rest.find('\n')), WordKind::String);
        } else if (const std::size_t length = wordLength(rest); length == 0) {
            ++at;
        } else if (const std::string_view mnemonic = leadingMnemonic(rest); !mnemonic.empty()) {
            take(mnemonic.size(), WordKind::Atom);
        } else {
            take(length, kindOf(rest.substr(0, length)));
        }
    }
    return highlights;
}

Completions Vocabulary::complete(std::string_view source, std::size_t caret, Language language) const {
    bool isInComment = false;
    std::vector<Highlight> before = highlight(source.substr(0, caret), language, isInComment);
    Completions completions{{caret, caret + wordLength(source.substr(caret))}};
    if (language == Language::Ttgir) {
        return completions;
    }
    if (!before.empty() && before.back().span.end == caret) {
        const std::string_view last = source.substr(before.back().span.begin, caret - before.back().span.begin);
        if (wordLength(last) != last.size() || isNumber(last)) {
            return completions;
        }
        completions.replaced.begin = before.back().span.begin;
        before.pop_back();
    }
    const std::string typed = lowercase(source.substr(completions.replaced.begin, caret - completions.replaced.begin));

    std::set<std::string_view> defined;
    std::vector<Word> candidates;
    for (const auto& [span, kind] : before) {
        const std::string_view name = source.substr(span.begin, span.end - span.begin);
        if (kind == WordKind::Variable && trimmed(source.substr(span.end, 8)).starts_with('=') &&
            defined.insert(name).second) {
            candidates.push_back({name, kind});
        }
    }
    // Thousands of atoms would bury the few other words.
    std::ranges::copy_if(m_words, std::back_inserter(candidates),
                         [](const Word& word) { return word.kind != WordKind::Atom; });
    std::ranges::copy_if(m_words, std::back_inserter(candidates),
                         [](const Word& word) { return word.kind == WordKind::Atom; });

    std::vector<Completion> containing;
    for (const auto& [text, kind, detail] : candidates) {
        const std::size_t found = lowercase(text).find(typed);
        std::vector<Completion>& list = found == 0 ? completions.choices : containing;
        if (found != std::string::npos && list.size() < maxChoices) {
            list.push_back({std::string(text), kind == WordKind::Function
                                                   ? fmt::format("({})", detail)
                                                   : std::string(kind == WordKind::Atom ? detail : "")});
        }
    }
    containing.resize(typed.size() < 3 ? 0 : std::min(containing.size(), maxChoices - completions.choices.size()));
    std::ranges::move(containing, std::back_inserter(completions.choices));
    return completions;
}

std::optional<std::size_t> matchingBracket(std::string_view source, std::size_t at) {
    constexpr std::string_view brackets = "()[]{}<>";
    const std::size_t kind = at < source.size() ? brackets.find(source[at]) : std::string_view::npos;
    if (kind == std::string_view::npos) {
        return std::nullopt;
    }
    std::int64_t depth = 0;
    // Going back past the start wraps round, and so ends the loop.
    for (; at < source.size(); at = kind % 2 == 0 ? at + 1 : at - 1) {
        depth += source[at] == brackets[kind] ? 1 : 0;
        depth -= source[at] == brackets[kind ^ 1U] ? 1 : 0;
        if (depth == 0) {
            return at;
        }
    }
    return std::nullopt;
}

} // namespace warplens
