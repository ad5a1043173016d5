#pragma once

#include "core/lang/source/directives.hpp"

#include <map>

namespace warplens::frontend {

struct SourceFile {
    std::string name; ///< The name by which it is included.
    std::string text;
    bool isStub = false; ///< True if it stands in for a header that is not beside the source.
    /// The names of the files that its `#include`s lead to, by how each is spelt.
    std::map<std::string, std::string> headers;
    bool isOfLibrary = false; ///< True if it is not the user's own, although an include folder has led to it.
};

/// The tokens of a file that a compiler will also read. They refer to `source`, which must outlive this object.
class LexedFile {
public:
    /// The tokens' spans start at `base` for the first byte of `source`.
    explicit LexedFile(std::string_view source, std::size_t base = 0);
    LexedFile(const LexedFile&) = delete;
    LexedFile& operator=(const LexedFile&) = delete;
    ~LexedFile() = default;

    /// All tokens of the file. The last one is a TokenKind::End.
    [[nodiscard]] TokenSpan tokens() const { return m_tokens; }
    [[nodiscard]] std::span<const TokenSpan> parts() const { return m_parts; }
    /// True if the name occurs outside comments and strings.
    [[nodiscard]] bool mentions(std::string_view name) const;

private:
    CleanText m_text;
    std::vector<Token> m_tokens;
    std::vector<TokenSpan> m_parts;
};

/// The `#include`s of a source, in every branch of its `#if`s.
[[nodiscard]] std::vector<Include> includesOf(std::string_view source);

[[nodiscard]] bool isSycl(std::string_view source);
/// True if the source is PTX, which starts with `.version`.
[[nodiscard]] bool isPtx(std::string_view source);
/// True for PTX, and for a source that has or launches a CUDA or SYCL kernel and does not use CuTe, so that a trace is
/// all that can be drawn of it.
[[nodiscard]] bool isPlainKernel(std::string_view source);

/// The identifier that a token is or starts with, such as `_1` and the `mma` of `mma.sync`. Empty for any other.
[[nodiscard]] std::string_view identifierOf(const Token& token);
/// True if the token is one of the symbols or names among `words`.
[[nodiscard]] bool isAny(const Token& token, std::string_view words);
[[nodiscard]] bool hasAny(TokenSpan tokens, std::string_view words);
/// The index of the bracket that closes the one at `open`, or of the last token if none does. If the token at `open` is
/// not a bracket, it returns `open`.
[[nodiscard]] std::size_t closing(TokenSpan tokens, std::size_t open);
/// The span from the first token to the last. There must be at least one.
[[nodiscard]] Span spanOf(TokenSpan tokens);

} // namespace warplens::frontend
