#include "core/lang/syntax/macros.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxExpandedTokens = 1'000'000;
constexpr std::string_view variadicName = "__VA_ARGS__";

/// Splits `(a, b)` at the start of `tokens` into at most `most` arguments. Gives its length, or 0 if it is not there.
std::size_t readArguments(std::span<const Token> tokens, std::size_t most, std::vector<std::span<const Token>>& found) {
    std::size_t begin = 1;
    int depth = 0;
    for (std::size_t at = 0; at < tokens.size() && tokens.front().is("("); ++at) {
        depth += (tokens[at].is("(") ? 1 : 0) - (tokens[at].is(")") ? 1 : 0);
        if (depth == 0 || (depth == 1 && tokens[at].is(",") && found.size() + 1 < most)) {
            found.push_back(tokens.subspan(begin, at - begin));
            begin = at + 1;
        }
        if (depth == 0) {
            return at + 1;
        }
    }
    return 0;
}

/// Gives the tokens that a macro has made the position of its use.
void placeAt(const Token& use, std::span<Token> made) {
    for (Token& token : made) {
        const bool isFirst = &token == made.data();
        token.startsLine = isFirst && use.startsLine;
        token.isSpaced = isFirst ? use.isSpaced : token.isSpaced;
        token.indent = use.indent;
        token.assumption = std::max(token.assumption, use.assumption);
    }
}

} // namespace

void Macros::define(std::span<const Token> line) {
    if (line.empty() || line.front().kind != TokenKind::Name) {
        return;
    }
    Macro macro{line.front()};
    std::size_t at = 1;
    if (at < line.size() && line[at].is("(") && !line[at].isSpaced) {
        std::vector<std::string_view> parameters;
        for (++at; at < line.size() && !line[at].is(")"); ++at) {
            if (!line[at].is(",")) {
                parameters.push_back(line[at].is("...") ? variadicName : line[at].text);
            }
        }
        macro.parameters = std::move(parameters);
        at = std::min(at + 1, line.size());
    }
    macro.body.assign(line.begin() + static_cast<std::ptrdiff_t>(at), line.end());
    m_macros.insert_or_assign(line.front().text, std::move(macro));
}

void Macros::dependOn(std::string_view name, std::uint16_t assumption) {
    if (const auto found = m_macros.find(name); found != m_macros.end()) {
        found->second.name.assumption = assumption;
        std::ranges::for_each(found->second.body, [&](Token& token) { token.assumption = assumption; });
    }
}

void Macros::paste(Token& left, const Token& right) {
    m_work += left.text.size() + right.text.size();
    left.text = m_pastedWords.emplace_back(std::string(left.text).append(right.text));
    const bool isStatic = left.text.starts_with('_');
    const std::optional<std::int64_t> number = parseNumber(left.text.substr(isStatic ? 1 : 0));
    left.kind = number ? TokenKind::Number : TokenKind::Name;
    left.number = isStatic ? Integer::fixed(number.value_or(0)) : Integer::dynamic(number.value_or(0));
}

std::vector<Token> Macros::substituted(const Macro& macro, const Arguments& arguments, const Token& use) {
    const std::vector<std::string_view> parameters = macro.parameters.value_or(std::vector<std::string_view>());
    std::vector<Token> out;
    for (std::size_t at = 0; at < macro.body.size() && m_work <= maxExpandedTokens; ++at) {
        Token token = macro.body[at];
        token.span = use.span;
        const auto index = static_cast<std::size_t>(std::ranges::find(parameters, token.text) - parameters.begin());
        const bool isParameter = token.kind == TokenKind::Name && index < parameters.size();
        std::span<const Token> piece(&token, token.is("##") ? 0 : 1);
        if (isParameter) {
            piece = index < arguments.size() ? arguments[index] : std::span<const Token>();
        }
        m_work += piece.size() + 1;
        const bool isPasted = at > 0 && macro.body[at - 1].is("##") && !out.empty() && !out.back().is(",");
        if (isParameter && !out.empty() && out.back().is("#")) {
            out.back().kind = TokenKind::String;
        } else if (isPasted && !piece.empty()) {
            paste(out.back(), piece.front());
            out.insert(out.end(), piece.begin() + 1, piece.end());
        } else if (isParameter && (at + 1 == macro.body.size() || !macro.body[at + 1].is("##"))) {
            expand(piece, out);
        } else {
            out.insert(out.end(), piece.begin(), piece.end());
        }
    }
    return out;
}

void Macros::expand(std::span<const Token> tokens, std::vector<Token>& out) {
    const Scoped depth(m_depth, m_depth + 1);
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        Token use = tokens[at];
        const auto found = use.kind == TokenKind::Name ? m_macros.find(use.text) : m_macros.end();
        if (found == m_macros.end() || std::ranges::count(m_active, use.text) > 0) {
            out.push_back(use);
            continue;
        }
        const Macro& macro = found->second;
        Arguments arguments;
        if (macro.parameters) {
            const std::size_t length = readArguments(tokens.subspan(at + 1), macro.parameters->size(), arguments);
            m_work += length == 0 && at + 1 < tokens.size() && tokens[at + 1].is("(") ? tokens.size() - at : length;
            if (length == 0 && m_work <= maxExpandedTokens) {
                out.push_back(use);
                continue;
            }
            at += length;
            use.span.end = tokens[at].span.end;
        }
        const std::vector<Token> body =
            m_depth <= maxNesting ? substituted(macro, arguments, use) : std::vector<Token>();
        if (m_depth > maxNesting || m_work > maxExpandedTokens) {
            throw LimitError(use.span, fmt::format("macros expand past the limit of {} tokens or {} levels of nesting",
                                                   maxExpandedTokens, maxNesting));
        }
        const std::size_t first = out.size();
        m_active.push_back(use.text);
        expand(body, out);
        m_active.pop_back();
        placeAt(use, std::span(out).subspan(first));
    }
}

} // namespace warplens
