#include "core/kernel/frontend/translation_unit.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/top_level.hpp"
#include "core/lang/syntax/parser.hpp"
#include "core/lang/syntax/preprocessor.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace warplens::frontend {
namespace {

void addTemplateParameters(TokenSpan tokens, std::set<std::string_view>& names) {
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const std::size_t end = at + afterTemplateHead(tokens.subspan(at));
        for (; at + 2 < end; ++at) {
            if (tokens[at].kind == TokenKind::Name && isAny(tokens[at + 2], ", > =")) {
                names.insert(tokens[at + 1].text);
            }
        }
    }
}

/// True for a macro that a header of the system or the toolkit may define. Those headers are not read.
bool mayBeOfSystem(std::string_view macro) {
    const auto startsIt = [&](std::string_view prefix) { return macro.starts_with(prefix); };
    const auto endsIt = [&](std::string_view suffix) { return macro.ends_with(suffix); };
    return std::ranges::any_of(split("__ _GLIBCXX _POSIX _GNU CUDART_ CUB_ CCCL_ THRUST_ M_ FLT_ DBL_", " "),
                               startsIt) ||
           std::ranges::any_of(split("INT_MAX LONG_MAX SIZE_MAX CHAR_BIT", " "), endsIt);
}

} // namespace

TranslationUnit::TranslationUnit(std::span<const SourceFile> files, std::span<const std::string> definitions,
                                 const Architecture& architecture, Pass pass)
    : m_files(files), m_bases{0}, m_dependsOnPass(pass == Pass::Host) {
    std::set<std::string_view> templateParameters;
    std::map<std::string_view, std::size_t> indices;
    for (const SourceFile& file : files) {
        indices.emplace(file.name, m_lexed.size());
        const TokenSpan tokens = m_lexed.emplace_back(file.text, m_bases.back()).tokens();
        addTemplateParameters(tokens.first(definitions.empty() ? 0 : tokens.size()), templateParameters);
        for (std::size_t at = file.text.find('\n'); at != std::string::npos; at = file.text.find('\n', at + 1)) {
            m_lineEnds.push_back(m_bases.back() + at);
        }
        m_bases.push_back(m_bases.back() + file.text.size() + 1);
    }
    std::vector<std::string> given(pass == Pass::Host ? 1 : 0, "__CUDA_ARCH__=undefined");
    for (const std::string& definition : definitions) {
        const std::string name = definition.substr(0, definition.find('='));
        const std::string value = name == definition ? "1" : definition.substr(name.size() + 1);
        if (templateParameters.contains(name)) {
            given.push_back(fmt::format("{}={}", name, value));
        } else {
            m_directives += fmt::format("#define {} {}\n", name, value);
        }
    }
    m_program = parse("", Dialect::Cpp, given, "", architecture);

    Preprocessor preprocessor(m_program, [&](const Include& include, TokenSpan line) -> std::optional<TokenSpan> {
        const auto& headers = files[std::min(fileAt(line.front().span.begin), files.size() - 1)].headers;
        const auto name = headers.find(include.name);
        const auto index = name != headers.end() ? indices.find(name->second) : indices.end();
        return index != indices.end() ? m_lexed[index->second].tokens() : TokenSpan();
    });
    std::deque<LexedFile> values;
    for (const OptionText& definition : m_program.definitions) {
        const TokenSpan value =
            values.emplace_back(std::string_view(definition.text).substr(definition.name.size() + 1)).tokens();
        preprocessor.supply(definition.name, {value.begin(), value.end()});
    }
    static_cast<void>(preprocessor.run(m_lexed.emplace_back(m_directives, m_bases.back()).tokens()));
    spell(preprocessor.run(m_lexed.front().tokens()));
    m_hasChangedMacros = preprocessor.hasChangedMacros();
    m_kept = preprocessor.kept();
    for (Assumption& assumption : m_program.assumptions) {
        const auto macro = std::ranges::find_if(assumption.macros, mayBeOfSystem);
        if (assumption.doubt.empty() && macro != assumption.macros.end()) {
            assumption.doubt = fmt::format("a system header may define {}", *macro);
        }
    }
}

void TranslationUnit::spell(std::vector<Token> tokens) {
    m_tokens = std::move(tokens);
    m_origins.reserve(m_tokens.size());
    for (const char* end = nullptr; Token & token : m_tokens) {
        const bool isString = token.kind == TokenKind::String;
        // Tokens that a macro has put side by side must stay two.
        const bool mayJoin = token.text.data() != end && !m_text.empty() && !token.text.empty() &&
                             isNameCharacter(m_text.back()) == isNameCharacter(token.text.front());
        m_text.append(token.isSpaced || mayJoin ? 1 : 0, ' ');
        end = token.text.data() + token.text.size();
        const std::size_t begin = m_text.size();
        m_text.append(isString ? 1 : 0, token.quote).append(token.text).append(isString ? 1 : 0, token.quote);
        m_origins.push_back(std::exchange(token.span, {begin, m_text.size()}));
    }
    for (Token& token : m_tokens) {
        token.text = text().substr(token.span.begin + (token.kind == TokenKind::String ? 1 : 0), token.text.size());
    }
}

std::size_t TranslationUnit::fileAt(std::size_t origin) const {
    return std::ranges::upper_bound(m_bases, origin) - m_bases.begin() - 1;
}

TokenSpan TranslationUnit::tokensIn(Span span) const {
    const auto startOf = [](const Token& token) { return token.span.begin; };
    const TokenSpan all = tokens().first(m_tokens.size() - 1);
    return {std::ranges::lower_bound(all, span.begin, {}, startOf),
            std::ranges::lower_bound(all, std::max(span.begin, span.end), {}, startOf)};
}

bool TranslationUnit::isGiven(std::string_view parameter) const {
    return std::ranges::count(m_program.definitions, parameter, &OptionText::name) > 0;
}

std::string TranslationUnit::whyUncertain(const Token& token) const {
    return m_program.assumptions[token.assumption].doubt;
}

std::optional<Span> TranslationUnit::originOf(Span span) const {
    const TokenSpan tokens = tokensIn(span);
    Span all{SIZE_MAX, 0};
    for (const Span origin : std::span(m_origins).subspan(tokens.data() - m_tokens.data(), tokens.size())) {
        all = {std::min(all.begin, origin.begin), std::max(all.end, origin.end)};
    }
    return !tokens.empty() && all.end < m_bases[1] ? std::optional(all) : std::nullopt;
}

std::pair<std::size_t, std::int64_t> TranslationUnit::fileAndLineOf(const Token& token) const {
    const std::size_t origin = m_origins[&token - m_tokens.data()].begin;
    const std::size_t file = std::min(fileAt(origin), m_files.size() - 1);
    return {file,
            std::ranges::lower_bound(m_lineEnds, origin) - std::ranges::lower_bound(m_lineEnds, m_bases[file]) + 1};
}

std::int64_t TranslationUnit::lineOf(Span span) const {
    return lineAt(m_files.front().text, originOf(span).value_or(Span()).begin);
}

std::string_view TranslationUnit::written(Span span) const {
    const TokenSpan tokens = tokensIn(span);
    const auto first = static_cast<std::size_t>(tokens.data() - m_tokens.data());
    const std::optional<Span> origin = originOf(span);
    const auto gaveAlso = [&](std::size_t token) {
        return token + 1 < m_origins.size() && m_origins[token].begin >= origin->begin &&
               m_origins[token].end <= origin->end;
    };
    const bool isWhole = origin && (first == 0 || !gaveAlso(first - 1)) && !gaveAlso(first + tokens.size());
    return isWhole ? std::string_view(m_files.front().text).substr(origin->begin, origin->end - origin->begin)
                   : text().substr(span.begin, span.end - span.begin);
}

std::string TranslationUnit::relocatableText(Span span) const {
    const std::optional<Span> origin = originOf(span);
    const auto isLaterChange = [&](TokenSpan part) {
        return isAmong(directiveOf(part), "define undef") && part.front().span.begin > origin.value_or(Span()).begin;
    };
    if (!m_hasChangedMacros || std::ranges::none_of(file(0).parts(), isLaterChange)) {
        return std::string(written(span));
    }
    const std::string_view source = m_files.front().text;
    std::string moved;
    std::size_t done = span.begin;
    std::size_t reached = origin.value_or(Span{source.size()}).begin;
    for (const Token& token : tokensIn(span)) {
        const std::size_t next = std::clamp(m_origins[&token - m_tokens.data()].begin, reached, source.size());
        moved.append(std::ranges::count(source.substr(reached, next - reached), '\n'), '\n');
        moved.append(m_text, done, token.span.end - done);
        std::tie(done, reached) = std::pair(token.span.end, next);
    }
    return moved;
}

std::string_view TranslationUnit::relocatableLine(Span span) const {
    const std::string_view asWritten = written(span);
    const bool isPlain =
        !m_hasChangedMacros && !m_dependsOnPass && asWritten.find_first_of("\n/") == std::string_view::npos;
    return isPlain ? asWritten : text().substr(span.begin, span.end - span.begin);
}

} // namespace warplens::frontend
