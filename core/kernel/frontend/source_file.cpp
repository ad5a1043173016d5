#include "core/kernel/frontend/source_file.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/ptx/tokens.hpp"

#include <algorithm>
#include <set>

namespace warplens::frontend {
namespace {

constexpr std::string_view typesOfCute = "Layout Shape Stride Int Swizzle TiledMMA TiledCopy MMA_Atom Copy_Atom";
constexpr std::string_view functionsOfCute = "make_layout make_shape make_tensor make_tiled_mma make_tiled_copy "
                                             "get_slice get_thread_slice local_tile local_partition";

/// True if the tokens use CuTe. A name alone does not show that, since a source may have its own `Stride` or
/// `make_shape`.
bool usesCute(TokenSpan tokens) {
    std::set<std::string_view> declared;
    std::set<std::string_view> used;
    for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
        const auto& [before, name, after] = std::tie(tokens[at - 1], tokens[at], tokens[at + 1]);
        if (isAny(name, "cute cutlass") && (after.is("::") || before.is("namespace"))) {
            return true;
        }
        const bool isType = isAny(name, typesOfCute);
        if (!isType && !isAny(name, functionsOfCute)) {
            continue;
        }
        const bool isUsed =
            isType ? (after.is("<") && !after.isSpaced) || after.kind == TokenKind::Name : after.is("(");
        const bool followsType = before.kind == TokenKind::Name && !isAny(before, "return else const typename");
        if (isAny(before, "struct class define") || (followsType && !(isType && isUsed))) {
            declared.insert(name.text);
        } else if (isUsed) {
            used.insert(name.text);
        }
    }
    return !std::ranges::includes(declared, used);
}

} // namespace

LexedFile::LexedFile(std::string_view source, std::size_t base)
    : m_text(CleanText::forCompiler(source)), m_tokens(tokenize(m_text, m_text.text(), Language::Cpp)),
      m_parts(partsOf(m_tokens)) {
    for (Token& token : m_tokens) {
        token.span = {base + token.span.begin, base + token.span.end};
    }
}

bool LexedFile::mentions(std::string_view name) const {
    return std::ranges::any_of(m_tokens, [&](const Token& token) { return token.is(name); });
}

std::vector<Include> includesOf(std::string_view source) {
    const LexedFile file(source);
    std::vector<Include> includes;
    for (const TokenSpan part : file.parts()) {
        if (std::optional<Include> include = includeOf(part)) {
            includes.push_back(std::move(*include));
        }
    }
    return includes;
}

bool isSycl(std::string_view source) {
    return holds(source, "sycl") && (holds(source, "parallel_for") || holds(source, "single_task")) &&
           !holds(source, "__global__");
}

bool isPtx(std::string_view source) {
    return ptx::Tokens(source).peek() == ".version";
}

bool isPlainKernel(std::string_view source) {
    if (isPtx(source)) {
        return true;
    }
    if (!holds(source, "__global__") && !(holds(source, "<<<") && holds(source, "#include"))) {
        return isSycl(source);
    }
    const LexedFile file(source);
    return (file.mentions("__global__") || file.mentions("<<<")) && !usesCute(file.tokens());
}

std::string_view identifierOf(const Token& token) {
    const bool isOne = token.kind == TokenKind::Name || token.kind == TokenKind::Mnemonic ||
                       (token.kind == TokenKind::Number && token.text.starts_with('_'));
    return isOne ? token.text.substr(0, token.text.find('.')) : "";
}

bool isAny(const Token& token, std::string_view words) {
    return (token.kind == TokenKind::Symbol || token.kind == TokenKind::Name) && isAmong(token.text, words);
}

bool hasAny(TokenSpan tokens, std::string_view words) {
    return std::ranges::any_of(tokens, [&](const Token& token) { return isAny(token, words); });
}

std::size_t closing(TokenSpan tokens, std::size_t open) {
    int depth = 0;
    for (std::size_t at = open; at < tokens.size(); ++at) {
        const char mark = tokens[at].kind == TokenKind::Symbol ? tokens[at].text.front() : ' ';
        depth += static_cast<int>(mark == '(' || mark == '[' || mark == '{') -
                 static_cast<int>(mark == ')' || mark == ']' || mark == '}');
        if (depth <= 0) {
            return at;
        }
    }
    return tokens.size() - 1;
}

Span spanOf(TokenSpan tokens) {
    return {tokens.front().span.begin, tokens.back().span.end};
}

} // namespace warplens::frontend
