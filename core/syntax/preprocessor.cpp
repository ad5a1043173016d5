#include "core/syntax/preprocessor.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/syntax/arithmetic.hpp"
#include "core/syntax/cpp_parser.hpp"

#include <algorithm>

namespace warplens {
namespace {

Token numberLike(Token token, std::int64_t value) {
    token.kind = TokenKind::Number;
    token.number = Integer::dynamic(value);
    return token;
}

Integer folded(const Node& node) {
    const std::vector<Node>& parts = node.children;
    switch (node.kind) {
    case NodeKind::Number:
        return node.number;
    case NodeKind::Group:
        return folded(parts[0]);
    case NodeKind::Unary:
        return calculate(node.op, folded(parts[0]));
    case NodeKind::Conditional:
        return folded(parts[folded(parts[0]).value() != 0 ? 1 : 2]);
    case NodeKind::Binary: {
        const Integer left = folded(parts[0]);
        const bool isSettled = node.op == (left.value() == 0 ? Operator::And : Operator::Or);
        return calculate(node.op, left, isSettled ? left : folded(parts[1]));
    }
    default:
        throw InputError(node.span, "this is no integer");
    }
}

/// True for `#ifndef X` before `#define X`: an include guard, or a default.
bool isGuard(const Assumption& assumed, std::span<const Token> following) {
    return assumed.macros.size() == 1 && following.size() > 2 && following[1].is("define") &&
           following[2].text == assumed.macros.front();
}

} // namespace

void Preprocessor::supply(std::string_view name, std::vector<Token> value) {
    value.pop_back();
    m_supplied.insert_or_assign(name, std::move(value));
}

bool Preprocessor::isDefined(std::string_view name, Assumption& assumed) const {
    const bool isKnown = m_macros.all().contains(name) || m_supplied.contains(name) || name == "__cplusplus";
    if (!isKnown && std::ranges::count(assumed.macros, name) == 0) {
        assumed.macros.emplace_back(name);
    }
    return isKnown;
}

bool Preprocessor::holds(std::span<const Token> condition, Assumption& assumed) {
    std::vector<Token> plain;
    for (std::size_t at = 0; at < condition.size(); ++at) {
        const std::size_t name = at + (at + 1 < condition.size() && condition[at + 1].is("(") ? 2 : 1);
        if (condition[at].is("defined") && name < condition.size()) {
            plain.push_back(numberLike(condition[at], isDefined(condition[name].text, assumed) ? 1 : 0));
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
            numbers.push_back(
                numberLike(token, isDefined(token.text, assumed) && token.is("__cplusplus") ? 201703 : 0));
        }
    }
    numbers.push_back({.span = assumed.span, .startsLine = true});
    return folded(parseCppExpression(numbers)).value() != 0;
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
            m_program.warnings.push_back(
                {"this condition is taken as false: " + error.diagnostic().message, {}, assumed.span});
        }
    }
    Branch& branch = m_branches.back();
    if (!assumed.macros.empty() && !isGuard(assumed, following) && m_program.assumptions.size() < UINT16_MAX) {
        branch.assumption = static_cast<std::uint16_t>(m_program.assumptions.size());
        m_program.assumptions.push_back(std::move(assumed));
    }
    branch.isLive = isTaken;
    branch.isSettled = isTaken;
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
        m_macros.define(tagged);
        if (!tagged.empty()) {
            m_program.macroNames.emplace(tagged.front().text);
        }
    } else if (word == "define" && line.size() > 2 && assumption() != 0) {
        m_program.hiddenNames.emplace(line[2].text, assumption());
    } else if (word == "undef" && isLive() && line.size() > 2) {
        m_macros.undefine(line[2].text);
    } else if (word == "error" && isLive()) {
        m_program.warnings.push_back(
            {"a compiler would stop at this #error", {}, Span{line[0].span.begin, line.back().span.end}});
    }
}

void Preprocessor::code(std::span<const Token> tokens, std::vector<Token>& out) {
    if (isLive()) {
        const std::size_t first = out.size();
        m_macros.expand(tokens, out);
        for (std::size_t at = first; assumption() != 0 && at < out.size(); ++at) {
            out[at].assumption = assumption();
        }
        return;
    }
    for (std::size_t at = 1; assumption() != 0 && at < tokens.size(); ++at) {
        if (tokens[at].is("=") || tokens[at - 1].is("struct")) {
            m_program.hiddenNames.emplace(tokens[tokens[at].is("=") ? at - 1 : at].text, assumption());
        }
    }
}

std::vector<Token> Preprocessor::run(std::span<const Token> tokens) {
    std::vector<Token> out;
    out.reserve(tokens.size());
    const Token& last = tokens.back();
    tokens = tokens.first(tokens.size() - 1);
    while (!tokens.empty()) {
        // A `#` that starts no directive starts a comment, as it does in the logs of the Python DSL.
        const bool isHash = tokens.front().is("#") || tokens.front().is("##");
        const auto end = std::find_if(tokens.begin() + 1, tokens.end(), [&](const Token& token) {
            return isHash ? token.startsLine : token.is("#") || token.is("##");
        });
        const std::span<const Token> part(tokens.begin(), end);
        tokens = tokens.subspan(part.size());
        if (!isHash) {
            code(part, out);
        } else if (part.front().startsLine && part.size() > 1) {
            directive(part, tokens);
        }
    }
    m_branches.clear();
    out.push_back(last);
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
