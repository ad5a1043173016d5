#include "core/lang/syntax/preprocessor.hpp"

#include "core/base/scoped.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/syntax/arithmetic.hpp"
#include "core/lang/syntax/cpp_parser.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

Token numberLike(Token token, std::int64_t value) {
    token.kind = TokenKind::Number;
    token.text = "0"; // No suffix of the name may give it a type.
    token.number = Integer::dynamic(value);
    return token;
}

/// In a condition only a suffix makes a literal unsigned, and not its base.
void dropBase(Token& token) {
    if (token.kind == TokenKind::Number && token.text.find_first_of("uU") == std::string_view::npos) {
        token.text = "1";
    }
}

/// In a condition every integer has 64 bits.
TypedInteger folded(const Node& node) {
    const std::vector<Node>& parts = node.children;
    switch (node.kind) {
    case NodeKind::Number:
        return {node.number, wrapsAround(node.numberType) ? NumberType::UnsignedLong : NumberType::Long};
    case NodeKind::Group:
        return folded(parts[0]);
    case NodeKind::Unary:
        return calculate(node.op, folded(parts[0]));
    case NodeKind::Conditional:
        return folded(parts[folded(parts[0]).number.value() != 0 ? 1 : 2]);
    case NodeKind::Binary: {
        const TypedInteger left = folded(parts[0]);
        const bool isSettled = node.op == (left.number.value() == 0 ? Operator::And : Operator::Or);
        return calculate(node.op, left, isSettled ? left : folded(parts[1]));
    }
    default:
        throw InputError(node.span, "this is not an integer");
    }
}

/// Returns true if the value of a condition is the same whatever the numbers at the `assumed` positions are.
bool isSettledWithout(const Node& node, const std::set<std::size_t>& assumed) {
    if (node.kind == NodeKind::Number) {
        return !assumed.contains(node.span.begin);
    }
    const bool isLogical = node.kind == NodeKind::Binary && (node.op == Operator::And || node.op == Operator::Or);
    bool areAllSettled = true;
    for (const Node& part : node.children) {
        const bool isSettled = isSettledWithout(part, assumed);
        if (isSettled && isLogical && (folded(part).number.value() != 0) == (node.op == Operator::Or)) {
            return true;
        }
        areAllSettled = areAllSettled && isSettled;
    }
    return areAllSettled;
}

/// Returns true for `#ifndef X` before `#define X`: an include guard, or a default.
bool definesIt(const Assumption& assumed, std::span<const Token> following) {
    return assumed.macros.size() == 1 && following.size() > 2 && following[1].is("define") &&
           following[2].text == assumed.macros.front();
}

/// Returns true if that `#define` gives a value, which a header may have given otherwise.
bool definesDefault(std::span<const Token> following) {
    const std::vector<std::string_view> words = split(following[2].text, "_");
    const bool isGuard = !words.empty() && isAmong(words.back(), "H HPP CUH INCLUDED");
    return following.size() > 3 && !following[3].startsLine && following[3].isSpaced && !isGuard;
}

} // namespace

void Preprocessor::supply(std::string_view name, std::vector<Token> value) {
    value.pop_back();
    m_supplied.insert_or_assign(name, std::move(value));
}

std::optional<PredefinedMacro> Preprocessor::predefined(std::string_view name) const {
    if (m_undefined.contains(name) || m_program.undefinedMacros.contains(name)) {
        return PredefinedMacro();
    }
    return predefinedMacro(name, m_program.architecture);
}

bool Preprocessor::isDefined(std::string_view name, Assumption& assumed) const {
    if (m_macros.all().contains(name) || (m_supplied.contains(name) && !m_undefined.contains(name))) {
        return true;
    }
    const std::optional<PredefinedMacro> known = predefined(name);
    if (!known && std::ranges::count(assumed.macros, name) == 0) {
        assumed.macros.emplace_back(name);
    }
    return known && known->isDefined;
}

bool Preprocessor::holds(std::span<const Token> condition, Assumption& assumed) {
    std::set<std::size_t> assumedAt;
    const auto isDefinedAt = [&](const Token& place, std::string_view name) {
        const bool isSo = isDefined(name, assumed);
        if (std::ranges::count(assumed.macros, name) > 0) {
            assumedAt.insert(place.span.begin);
        }
        return isSo;
    };
    std::vector<Token> plain;
    for (std::size_t at = 0; at < condition.size(); ++at) {
        const std::size_t name = at + (at + 1 < condition.size() && condition[at + 1].is("(") ? 2 : 1);
        if (condition[at].is("defined") && name < condition.size()) {
            plain.push_back(numberLike(condition[at], isDefinedAt(condition[at], condition[name].text) ? 1 : 0));
            at += 2 * (name - at) - 1;
        } else {
            plain.push_back(condition[at]);
        }
    }
    std::vector<Token> expanded;
    m_macros.expand(plain, expanded);
    std::vector<Token> numbers;
    for (const Token& token : expanded) {
        if (token.kind != TokenKind::Name || isAmong(token.text, "and or not true false")) {
            numbers.push_back(token);
        } else if (const auto given = m_supplied.find(token.text); given != m_supplied.end()) {
            numbers.insert(numbers.end(), given->second.begin(), given->second.end());
        } else {
            numbers.push_back(numberLike(
                token, isDefinedAt(token, token.text) ? predefined(token.text).value_or(PredefinedMacro()).value : 0));
        }
    }
    std::ranges::for_each(numbers, dropBase);
    numbers.push_back({.span = assumed.span, .startsLine = true});
    const Node whole = parseCppExpression(numbers);
    const bool isSo = folded(whole).number.value() != 0;
    if (!assumedAt.empty() && isSettledWithout(whole, assumedAt)) {
        assumed.macros.clear(); // As in `1 || defined(X)`, they do not matter.
    }
    return isSo;
}

void Preprocessor::choose(std::span<const Token> line, std::span<const Token> following) {
    const std::string_view word = line[1].text;
    Assumption assumed{{}, {line.front().span.begin, line.back().span.end}};
    bool isTaken = word == "else";
    if (word.ends_with("def")) {
        isTaken = line.size() > 2 && isDefined(line[2].text, assumed) != word.ends_with("ndef");
    } else if (!isTaken) {
        try {
            isTaken = holds(line.subspan(2), assumed);
        } catch (const LimitError&) {
            throw;
        } catch (const InputError& error) {
            assumed.doubt = "this condition is not understood: " + error.diagnostic().message;
        }
    }
    assume(std::move(assumed), following);
    m_branches.back().isLive = isTaken;
    m_branches.back().isSettled = isTaken;
}

void Preprocessor::assume(Assumption assumed, std::span<const Token> following) {
    const bool isDefault = definesIt(assumed, following);
    if (assumed.doubt.empty() && (!isDefault || definesDefault(following))) {
        const auto ofLibrary = std::ranges::find_if(assumed.macros, [](const std::string& macro) {
            return macro.starts_with("CUTE_ARCH_") || macro.starts_with("CUTLASS_ARCH_");
        });
        if (ofLibrary != assumed.macros.end()) {
            assumed.doubt = fmt::format("whether CuTe defines {} for sm_{} is not known", *ofLibrary,
                                        toString(m_program.architecture));
        } else if (!assumed.macros.empty() && !m_program.missingHeaders.empty()) {
            assumed.doubt = fmt::format("the header {} was not found, and may define {}",
                                        m_program.missingHeaders.front(), join(assumed.macros, " or "));
        }
    }
    const bool isMade = !assumed.doubt.empty() || (!assumed.macros.empty() && !isDefault);
    const bool isInDoubtAlready = !m_program.assumptions[assumption()].doubt.empty();
    if (isMade && !(isInDoubtAlready && assumed.doubt.empty()) && m_program.assumptions.size() < UINT16_MAX) {
        m_branches.back().assumption = static_cast<std::uint16_t>(m_program.assumptions.size());
        m_program.assumptions.push_back(std::move(assumed));
    }
}

void Preprocessor::include(TokenSpan line, std::vector<Token>& out) {
    constexpr std::size_t maxIncludedTokens = 4'000'000;
    const std::optional<Include> header = includeOf(line);
    const std::optional<TokenSpan> found = header && m_readHeader ? m_readHeader(*header, line) : std::nullopt;
    if (!found) {
        const std::string name = printable(shortened(header ? std::string_view(header->name) : line.back().text, 80));
        if (!(header && isLibraryHeader(name)) && std::ranges::count(m_program.missingHeaders, name) == 0) {
            m_program.missingHeaders.push_back(name);
        }
    } else if (const TokenSpan tokens = *found; !tokens.empty() && !m_readOnce.contains(tokens.data())) {
        const Scoped depth(m_depth, m_depth + 1);
        m_includedTokens += tokens.size();
        if (m_depth > maxNesting || m_includedTokens > maxIncludedTokens) {
            throw LimitError(Span{line.front().span.begin, line.back().span.end},
                             fmt::format("headers are included past the limit of {} tokens or {} levels",
                                         maxIncludedTokens, maxNesting),
                             "a header may include itself, without a guard or #pragma once");
        }
        read(tokens, out);
    }
}

void Preprocessor::directive(std::span<const Token> line, std::span<const Token> following) {
    const std::string_view word = line[1].text;
    if (isAmong(word, "if ifdef ifndef")) {
        m_branches.push_back({false, !isLive(), assumption()});
    } else if (isAmong(word, "else elif elifdef elifndef") && m_branches.empty()) {
        m_program.warnings.push_back({"the text starts inside an #if, so this branch is left out", {}, line[1].span});
        m_branches.push_back({false, true});
    }
    if (isAmong(word, "if ifdef ifndef else elif elifdef elifndef")) {
        m_branches.back().isLive = false;
        if (!m_branches.back().isSettled) {
            choose(line, following);
        }
    } else if (word == "endif" && !m_branches.empty()) {
        m_branches.pop_back();
    } else if (word == "define" && isLive()) {
        std::vector<Token> tagged(line.begin() + 2, line.end());
        std::ranges::for_each(tagged, [&](Token& token) { token.assumption = assumption(); });
        m_hasChangedMacros = m_hasChangedMacros || (line.size() > 2 && m_macros.all().contains(line[2].text));
        m_macros.define(tagged);
        if (!tagged.empty()) {
            m_program.macroNames.emplace(tagged.front().text);
        }
    } else if (word == "define" && line.size() > 2 && assumption() != 0) {
        m_program.hiddenNames.emplace(line[2].text, assumption());
        m_macros.dependOn(line[2].text, assumption());
    } else if (word == "undef" && isLive() && line.size() > 2) {
        m_hasChangedMacros = m_hasChangedMacros || m_macros.all().contains(line[2].text);
        m_macros.undefine(line[2].text);
        m_undefined.insert(line[2].text);
    } else if (word == "error" && isLive()) {
        m_program.warnings.push_back(
            {"a compiler would stop at this #error", {}, Span{line[0].span.begin, line.back().span.end}});
    }
}

void Preprocessor::code(std::span<const Token> tokens, std::vector<Token>& out) {
    if (isLive()) {
        const std::size_t first = out.size();
        m_kept.insert(tokens.data());
        m_macros.expand(tokens, out);
        for (std::size_t at = first; assumption() != 0 && at < out.size(); ++at) {
            out[at].assumption = assumption();
        }
        return;
    }
    for (std::size_t at = 1; assumption() != 0 && at < tokens.size(); ++at) {
        const bool startsStatement = at == 1 || isAmong(tokens[at - 2].text, "; { } ) else");
        if (startsStatement && isAmong(tokens[at].text, "= += -= *= /= %= &= |= ^= <<= ++ --")) {
            m_program.hiddenChanges.emplace(tokens[at - 1].text, assumption());
        }
        if (tokens[at].is("=") || tokens[at - 1].is("struct")) {
            m_program.hiddenNames.emplace(tokens[tokens[at].is("=") ? at - 1 : at].text, assumption());
        }
    }
}

void Preprocessor::read(TokenSpan tokens, std::vector<Token>& out) {
    for (const TokenSpan part : partsOf(tokens)) {
        const std::string_view word = directiveOf(part);
        if (isCode(part)) {
            code(part, out);
        } else if (word == "include" && isLive()) {
            include(part, out);
        } else if (word == "pragma" && part.back().is("once") && isLive()) {
            m_readOnce.insert(tokens.data());
        } else if (word == "pragma" && part.size() > 2 && part[2].is("pack")) {
            m_program.hasPacking = true;
        } else if (word == "pragma" && part.size() > 4 && part[2].is("pop_macro") &&
                   m_program.assumptions.size() < UINT16_MAX) {
            m_macros.dependOn(part[4].text, static_cast<std::uint16_t>(m_program.assumptions.size()));
            m_program.assumptions.push_back({{}, part[2].span, "pop_macro is not followed"});
        } else if (!word.empty()) {
            directive(part, {part.end(), tokens.end() - 1});
        }
    }
}

std::vector<Token> Preprocessor::run(std::span<const Token> tokens) {
    std::vector<Token> out;
    out.reserve(tokens.size());
    read(tokens, out);
    m_branches.clear();
    out.push_back(tokens.back());
    return out;
}

std::vector<Macro> Preprocessor::constants() {
    std::vector<Macro> found;
    for (const auto& [name, macro] : m_macros.all()) {
        if (!macro.parameters && !macro.body.empty()) {
            found.push_back({macro.name});
            m_macros.expand(macro.body, found.back().body);
            found.back().body.push_back({.span = macro.name.span, .startsLine = true});
        }
    }
    return found;
}

} // namespace warplens
