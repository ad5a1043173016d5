#include "core/lang/token_stream.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

const Token& TokenStream::peek(std::size_t ahead) const {
    return m_tokens[std::min(m_next + ahead, m_tokens.size() - 1)];
}

const Token& TokenStream::take() {
    const Token& token = peek();
    m_next += atEnd() ? 0 : 1;
    return token;
}

bool TokenStream::sees(std::string_view text, std::size_t ahead) const {
    const Token& token = peek(ahead);
    return (token.kind == TokenKind::Symbol || token.kind == TokenKind::Name) && token.text == text;
}

bool TokenStream::saw(std::string_view text, std::size_t behind) const {
    return behind <= m_next && m_tokens[m_next - behind].text == text;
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
    return {begin, m_next == 0 ? begin : m_tokens[m_next - 1].span.end};
}

void TokenStream::fail(std::string_view what) const {
    throw InputError(peek().span, atEnd() ? fmt::format("the text ends where {} should follow", what)
                                          : fmt::format("expected {}, found '{}'", what, shortened(peek().text, 40)));
}

} // namespace warplens
