#pragma once

#include "core/lang/source/directives.hpp"

#include <map>

namespace warplens::frontend {

struct SourceFile {
    std::string name; ///< As it is included.
    std::string text;
    bool isStub = false;                        ///< It stands in for a header that is not beside the source.
    std::map<std::string, std::string> headers; ///< The files that its `#include`s lead to, by their spelling.
};

/// The tokens of a file that a compiler will read too. Their spans lie in `source`, which must outlive it.
class LexedFile {
public:
    /// Spans count from `base`.
    explicit LexedFile(std::string_view source, std::size_t base = 0);
    LexedFile(const LexedFile&) = delete;
    LexedFile& operator=(const LexedFile&) = delete;
    ~LexedFile() = default;

    /// The last is TokenKind::End.
    [[nodiscard]] TokenSpan tokens() const { return m_tokens; }
    [[nodiscard]] std::span<const TokenSpan> parts() const { return m_parts; }
    /// True if the name occurs outside comments and strings.
    [[nodiscard]] bool mentions(std::string_view name) const;

private:
    CleanText m_text;
    std::vector<Token> m_tokens;
    std::vector<TokenSpan> m_parts;
};

/// In every branch of its `#if`s.
[[nodiscard]] std::vector<Include> includesOf(std::string_view source);

[[nodiscard]] bool isSycl(std::string_view source);
/// True for source with a CUDA or SYCL kernel and nothing of CuTe, of which there is nothing to draw but a trace.
[[nodiscard]] bool isPlainKernel(std::string_view source);

/// The identifier that a token is or starts with, such as `_1` and the `mma` of `mma.sync`. Empty for any other.
[[nodiscard]] std::string_view identifierOf(const Token& token);
/// True if the token is one of the symbols or names among `words`.
[[nodiscard]] bool isAny(const Token& token, std::string_view words);
[[nodiscard]] bool hasAny(TokenSpan tokens, std::string_view words);
/// The place of the bracket that closes the one at `open`, or of the last token. For any other token, `open`.
[[nodiscard]] std::size_t closing(TokenSpan tokens, std::size_t open);
/// There must be a token.
[[nodiscard]] Span spanOf(TokenSpan tokens);

} // namespace warplens::frontend
