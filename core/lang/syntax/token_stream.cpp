#include "core/lang/syntax/token_stream.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <fmt/core.h>

namespace warplens {

TokenStream::TokenStream(std::span<const Token> tokens) : m_tokens(tokens), m_partners(tokens.size()) {
    constexpr std::string_view brackets = "([{)]}";
    std::vector<std::size_t> open;
    for (std::size_t at = 0; at < tokens.size(); ++at) {
        const char first = tokens[at].kind == TokenKind::Symbol ? tokens[at].text.front() : ' ';
        const auto which = static_cast<std::size_t>(std::ranges::find(brackets, first) - brackets.begin());
        if (which < 3) {
            open.push_back(at);
        } else if (which < brackets.size()) {
            // A brace also closes what was left open inside it, so that one slip stays in its block.
            while (which == 5 && !open.empty() && !tokens[open.back()].is("{")) {
                open.pop_back();
            }
            if (!open.empty() && tokens[open.back()].text.front() == brackets[which - 3]) {
                m_partners[open.back()] = static_cast<std::uint32_t>(at);
                open.pop_back();
            }
        }
    }
}

const Token& TokenStream::take() {
    const Token& token = peek();
    skip(1);
    return token;
}

bool TokenStream::saw(std::string_view text, std::size_t behind) const {
    return behind <= m_next && m_tokens[m_next - behind].is(text);
}

bool TokenStream::sawAny(const WordList& words) const {
    return m_next > 0 && isAmong(m_tokens[m_next - 1].text, words);
}

std::optional<std::size_t> TokenStream::afterBrackets(std::size_t ahead) const {
    const std::size_t partner = m_partners[indexOf(ahead)];
    return partner == 0 ? std::nullopt : std::optional(partner + 1 - m_next);
}

bool TokenStream::accept(std::string_view text) {
    const bool isThere = sees(text);
    m_next += isThere ? 1 : 0;
    return isThere;
}

void TokenStream::expect(std::string_view text, std::string_view purpose) {
    if (!accept(text)) {
        fail(fmt::format("'{}' {}", text, purpose));
    }
}

const Token& TokenStream::expect(TokenKind kind, std::string_view what) {
    if (peek().kind != kind) {
        fail(what);
    }
    return take();
}

void TokenStream::skipLine() {
    while (!peek().startsLine) {
        take();
    }
}

Span TokenStream::spanFrom(std::size_t begin) const {
    return {begin, m_next == 0 ? begin : std::max(begin, m_tokens[m_next - 1].span.end)};
}

std::uint16_t TokenStream::assumptionIn(std::size_t position, std::size_t end) const {
    for (; position < end; ++position) {
        if (m_tokens[position].assumption != 0) {
            return m_tokens[position].assumption;
        }
    }
    return 0;
}

void TokenStream::fail(std::string_view what) const {
    if (sees(TokenKind::Invalid)) {
        throw InputError(peek().span, faultOf(peek()));
    }
    throw InputError(peek().span, atEnd() ? fmt::format("the text ends where {} should follow", what)
                                          : fmt::format("expected {}, found '{}'", what, shortened(peek().text, 40)));
}

void TokenStream::countStatement(bool isUnderstood) {
    constexpr int maxStatements = 250'000;
    constexpr int maxBroken = 10'000;
    throwIfCancelled();
    if (isUnderstood && ++m_statements > maxStatements) {
        throw LimitError(peek().span, fmt::format("the input is past the limit of {} statements", maxStatements));
    }
    if (!isUnderstood && ++m_brokenStatements > maxBroken) {
        throw LimitError(
            peek().span,
            fmt::format("the input is past the limit of {} statements that are not understood", maxBroken));
    }
}

void Nesting::deepen() {
    if (++m_tokens.m_depth > maxNesting) {
        throw LimitError(m_tokens.peek().span, fmt::format("this is nested deeper than the limit of {}", maxNesting));
    }
}

} // namespace warplens
