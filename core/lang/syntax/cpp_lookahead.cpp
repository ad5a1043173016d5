#include "core/lang/syntax/cpp_lookahead.hpp"

#include "core/base/words.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr WordList wellKnownTemplates =
    "Layout Shape Stride Step Tile Coord Int Swizzle Sw TiledMMA TiledCopy MMA_Atom Copy_Atom ComposedLayout Tensor "
    "tuple conditional_t conditional is_same_v is_same static_cast reinterpret_cast";

bool isMacroLike(std::string_view name) {
    return name.starts_with("__") ||
           (name.size() > 3 && std::ranges::none_of(name, [](char letter) { return letter >= 'a' && letter <= 'z'; }));
}

} // namespace

CppLookahead::Guess CppLookahead::guessAt(std::size_t ahead) const {
    const std::string_view name = m_tokens.peek(ahead).text;
    if (m_templates.contains(name) || isAmong(name, wellKnownTemplates)) {
        return Guess::Template;
    }
    const bool isSpaced =
        m_tokens.peek(ahead + 1).isSpaced && m_tokens.peek(ahead + 2).isSpaced && !m_tokens.peek(ahead + 2).startsLine;
    // CuTe's functions lend their names to variables, as in `int size = size<0>(a);`.
    const bool isFunctionToo = isAmong(name, "size shape stride rank layout tensor depth cosize get take group C E S");
    return isSpaced || (isVariable(name) && !isFunctionToo) ? Guess::Comparison : Guess::Either;
}

std::optional<std::size_t> CppLookahead::afterAngles(std::size_t ahead) const {
    constexpr std::size_t farthest = 20'000;
    int depth = 1;
    for (std::size_t at = ahead + 1; at < ahead + farthest; ++at) {
        if (m_tokens.sees(TokenKind::End, at) || m_tokens.seesAny("; ) ] } =", at)) {
            return std::nullopt;
        }
        if (m_tokens.seesAny("( [ {", at)) {
            at = m_tokens.afterBrackets(at).value_or(ahead + farthest) - 1;
        } else if (m_tokens.sees("<", at) && m_tokens.sees(TokenKind::Name, at - 1)) {
            depth += guessAt(at - 1) == Guess::Comparison ? 0 : 1;
        } else if (m_tokens.sees(">", at) && m_tokens.sees("=", at + 1) && !m_tokens.peek(at + 1).isSpaced &&
                   m_tokens.peek(at).isSpaced) {
            ++at;
        } else if (m_tokens.sees(">", at)) {
            --depth;
        }
        if (depth == 0 || depth > maxNesting) {
            return at + 1;
        }
    }
    return std::nullopt;
}

bool CppLookahead::hasAngles(std::size_t ahead) const {
    if (!m_tokens.sees("<", ahead + 1)) {
        return false;
    }
    const Guess guess = guessAt(ahead);
    if (guess != Guess::Either) {
        return guess == Guess::Template;
    }
    if (const std::optional<std::size_t> end = afterAngles(ahead + 1)) {
        return !m_tokens.sees(TokenKind::Number, *end) || m_tokens.peek(*end).startsLine;
    }
    return false;
}

std::optional<std::size_t> CppLookahead::afterType(std::size_t ahead) const {
    while (m_tokens.seesAny("typename struct ::", ahead) || m_tokens.seesAny(qualifiers, ahead)) {
        ++ahead;
    }
    if (m_tokens.seesAny(typeWords, ahead)) {
        while (m_tokens.seesAny(typeWords, ahead)) {
            ++ahead;
        }
        return ahead;
    }
    for (std::optional<std::size_t> end;; ahead = *end + (m_tokens.sees("template", *end + 1) ? 2 : 1)) {
        if (m_tokens.sees("decltype", ahead)) {
            end = m_tokens.afterBrackets(ahead + 1);
        } else if (m_tokens.sees(TokenKind::Name, ahead)) {
            end = hasAngles(ahead) ? afterAngles(ahead + 1) : ahead + 1;
        } else {
            const bool isStaticInteger = m_tokens.sees(TokenKind::Number, ahead) && m_tokens.peek(ahead).text[0] == '_';
            return isStaticInteger ? std::optional(ahead + 1) : std::nullopt;
        }
        if (!end || !m_tokens.sees("::", *end)) {
            return end;
        }
    }
}

std::size_t CppLookahead::specifierLength() const {
    if (m_tokens.sees("[") && m_tokens.sees("[", 1)) {
        return m_tokens.afterBrackets(0).value_or(0);
    }
    if (!m_tokens.sees(TokenKind::Name)) {
        return 0;
    }
    if (m_tokens.seesAny("alignas __align__ __launch_bounds__ __cluster_dims__ __maxnreg__ __attribute__ __declspec "
                         "CUTE_ALIGNAS _Pragma")) {
        return m_tokens.afterBrackets(1).value_or(1);
    }
    if (m_tokens.sees("extern")) {
        return m_tokens.sees(TokenKind::String, 1) ? 2 : 1;
    }
    if (m_tokens.seesAny(
            "static constexpr consteval constinit inline mutable explicit virtual friend register "
            "__device__ __host__ __global__ __forceinline__ __noinline__ __inline__ __shared__ __constant__") ||
        m_tokens.seesAny(qualifiers)) {
        return 1;
    }
    const std::string_view name = m_tokens.peek().text;
    if (!isMacroLike(name) || !m_tokens.sees(TokenKind::Name, 1) || isVariable(name)) {
        return 0;
    }
    // A type may be in capitals too, but then a single name follows it.
    const bool isLibrary = name.starts_with("CUTE_") || name.starts_with("CUTLASS_");
    const bool leadsKeyword = m_tokens.seesAny("for void auto static constexpr inline", 1);
    const bool leadsType = !m_tokens.seesAny(qualifiers, 1) && !m_tokens.peek(1).startsLine &&
                           (m_tokens.sees(TokenKind::Name, 2) || m_tokens.seesAny(":: < * &", 2));
    return isLibrary || (leadsKeyword && !name.starts_with("SM")) || leadsType ? 1 : 0;
}

bool CppLookahead::seesDeclaration() const {
    const std::optional<std::size_t> end = afterType(0);
    if (!end || (*end == 1 && isVariable(m_tokens.peek().text) && m_tokens.seesAny("* & &&", 1))) {
        return false;
    }
    std::size_t name = *end;
    while (m_tokens.seesAny("* & && constexpr static inline __launch_bounds__", name) ||
           m_tokens.seesAny(qualifiers, name)) {
        name =
            m_tokens.sees("__launch_bounds__", name) ? m_tokens.afterBrackets(name + 1).value_or(name + 1) : name + 1;
    }
    if (m_tokens.sees("auto") || (m_tokens.sees("void") && !m_tokens.sees(TokenKind::End, 1)) ||
        m_tokens.sees("operator", name)) {
        return true;
    }
    if (!m_tokens.sees(TokenKind::Name, name) || m_tokens.seesAny("and or", name) ||
        (m_tokens.sees("o", name) && !m_tokens.seesAny("= ; ,", name + 1))) {
        return false;
    }
    if (m_tokens.seesAny("* & &&", *end) && !m_tokens.seesAny(typeWords)) {
        const std::size_t afterCall = m_tokens.afterBrackets(name + 1).value_or(0);
        return m_tokens.seesAny("= ; ,", name + 1) || (afterCall > 0 && m_tokens.seesAny("{ const", afterCall));
    }
    if (m_tokens.peek(name).startsLine) {
        // Only a function's name goes on the line after its type.
        const std::size_t afterCall = m_tokens.sees("(", name + 1) ? m_tokens.afterBrackets(name + 1).value_or(0) : 0;
        return (afterCall > 0 && m_tokens.seesAny("{ const noexcept ->", afterCall)) ||
               (m_tokens.peek(name).indent > m_tokens.peek().indent && m_tokens.seesAny("= ;", name + 1));
    }
    return m_tokens.seesAny("= ; { ( [ , : :: <", name + 1) || (*end > 1 && m_tokens.peek(name + 1).startsLine);
}

bool CppLookahead::seesProse() const {
    int words = 0;
    bool hasBrackets = false;
    std::size_t at = 0;
    for (; at == 0 || !m_tokens.peek(at).startsLine; ++at) {
        const bool callsOrCloses = m_tokens.seesAny("( <", at) && at > 0 && !m_tokens.peek(at).isSpaced;
        if (m_tokens.seesAny("; { }", at) || (callsOrCloses && words == 0) || at > 200) {
            return false;
        }
        hasBrackets = hasBrackets || m_tokens.seesAny("( <", at);
        const bool isWord = m_tokens.sees(TokenKind::Name, at) && !m_tokens.sees("o", at);
        words += at > 0 && isWord && m_tokens.peek(at).isSpaced && !m_tokens.sees(TokenKind::Symbol, at - 1) ? 1 : 0;
    }
    if (m_tokens.sees("=", 1) || isVariable(m_tokens.peek().text) || specifierLength() > 0 ||
        m_tokens.seesAny(typeWords) ||
        m_tokens.seesAny("using typedef template struct class union enum namespace auto void return else typename for "
                         "if asm") ||
        m_tokens.sees(TokenKind::Mnemonic) || m_tokens.sees("(") || m_tokens.seesAny("= ,", at - 1) ||
        (seesDeclaration() && (m_tokens.sees("=", 2) || m_tokens.sees("=", 4) || hasBrackets))) {
        return false;
    }
    const bool isSentence = at > 1 && !hasBrackets && m_tokens.seesAny(". ! ? : ...", at - 1) &&
                            !m_tokens.sees(TokenKind::Number) && !m_tokens.sees("(", at);
    const bool isStatus = at > 2 && !hasBrackets && m_tokens.sees(":", 1) && m_tokens.sees(TokenKind::Name) &&
                          (m_tokens.sees(TokenKind::Real, 2) || (at == 3 && m_tokens.sees(TokenKind::Name, 2)));
    const Token& first = m_tokens.peek();
    const bool isForeign = first.kind == TokenKind::Invalid && first.text.size() > 1 && first.text[0] < 0;
    return words > 0 || isSentence || isStatus || isForeign || m_tokens.sees("[");
}

} // namespace warplens
