// Stepping over a C++ statement that could not be parsed.

#include "core/lang/syntax/cpp_parser.hpp"

namespace warplens {
namespace {

Node nameOf(const Token& token) {
    return {NodeKind::Name, token.span, std::string(token.text)};
}

/// Returns true if the next token is a name that the statement declares or changes.
bool seesSetName(const TokenStream& tokens, bool isFirst) {
    if (!tokens.sees(TokenKind::Name) || tokens.sawAny(". -> ::")) {
        return false;
    }
    return tokens.seesAny("= += -= *= /= %= &= |= ^= <<= ++ --", 1) || tokens.sawAny("++ -- struct") ||
           (isFirst && tokens.sees(":", 1));
}

/// Returns the name of the variable template whose declaration is next, or null.
const Token* variableTemplateName(const TokenStream& tokens) {
    const Token* name = nullptr;
    int depth = 0;
    for (std::size_t at = 1; !tokens.sees(TokenKind::End, at) && !tokens.seesAny("; { } template", at); ++at) {
        depth += static_cast<int>(tokens.sees("<", at)) - static_cast<int>(tokens.sees(">", at));
        if (depth == 0 && tokens.seesAny("= ( struct class using operator", at)) {
            return tokens.sees("=", at) ? name : nullptr;
        }
        name = depth == 0 && tokens.sees(TokenKind::Name, at) ? &tokens.peek(at) : name;
        at = tokens.afterBrackets(at).value_or(at + 1) - 1;
    }
    return nullptr;
}

/// Returns how far ahead the token after `name.member[index]->other` is, if the name is next.
std::size_t afterPath(const TokenStream& tokens) {
    std::size_t end = 1;
    while (tokens.seesAny(". ->", end) || (tokens.sees("[", end) && tokens.afterBrackets(end))) {
        end = tokens.afterBrackets(end).value_or(end + 2);
    }
    return end;
}

} // namespace

std::vector<Node> skipCppStatement(TokenStream& tokens, std::size_t position) {
    std::vector<Node> names;
    const std::size_t start = tokens.position();
    const std::uint32_t indent = tokens.peek().indent;
    const bool isTemplate = tokens.sees("template");
    if (const Token* const variable = isTemplate ? variableTemplateName(tokens) : nullptr) {
        names.push_back(nameOf(*variable));
    }
    while (!tokens.atEnd()) {
        const bool isFirst = tokens.position() == start;
        const bool startsNext = !isFirst && tokens.position() >= position && tokens.peek().startsLine &&
                                tokens.peek().indent <= indent && !tokens.seesAny("{ ) > ] : , ;");
        if (startsNext || (!isFirst && tokens.sees("}")) || tokens.accept(";")) {
            break;
        }
        if (seesSetName(tokens, isFirst) && (!isTemplate || tokens.sawAny("struct using"))) {
            names.push_back(nameOf(tokens.peek()));
        }
        const bool isBody = tokens.sees("{") && !tokens.sees("}", 1) ? tokens.sawAny(") const noexcept }")
                                                                     : tokens.sees("{") && tokens.saw(")", 1);
        if (tokens.seesAny("{ (") && tokens.afterBrackets(0)) {
            tokens.skipBrackets();
        } else {
            tokens.take();
        }
        if (isBody) {
            break;
        }
    }
    return names;
}

std::vector<Node> variablesChangedSince(std::size_t start, TokenStream& tokens) {
    std::vector<Node> names;
    const std::size_t end = tokens.position();
    for (tokens.rewind(start); tokens.position() < end; tokens.take()) {
        if (!tokens.sees(TokenKind::Name) || tokens.sawAny(". -> ::")) {
            continue;
        }
        std::size_t next = afterPath(tokens);
        // The name may be in parentheses, as in `(*p)++` and `get<0>(t) = 1`.
        next += tokens.sees(")", next) && tokens.sawAny("( *") ? 1 : 0;
        const bool isShiftedInPlace =
            tokens.sees(">", next) && tokens.sees(">", next + 1) && tokens.sees("=", next + 2);
        const bool isAddressed = tokens.saw("&", 1) && (tokens.saw("(", 2) || tokens.saw(",", 2) || tokens.saw("=", 2));
        if (tokens.seesAny("= += -= *= /= %= &= |= ^= <<= ++ --", next) || tokens.sawAny("++ --") || isShiftedInPlace ||
            isAddressed) {
            names.push_back(nameOf(tokens.peek()));
        }
    }
    return names;
}

void addEffectsOfSkipped(std::vector<Statement>& out, TokenStream& tokens, std::size_t start, const Node& broken,
                         Language language) {
    // In C++ the name may be one that the body declares, and only a number can change.
    const StatementKind change = language == Language::Python ? StatementKind::Assignment : StatementKind::Change;
    const std::size_t end = tokens.position();
    tokens.rewind(start);
    Statement doubtful{.kind = StatementKind::If, .value = broken, .isAuxiliary = true};
    const bool hasBody = tokens.seesAny("if for while do switch case return goto");
    bool returns = false;
    while (hasBody && tokens.position() < end) {
        returns = returns || tokens.seesAny("return goto");
        if (seesSetName(tokens, false)) {
            doubtful.body.push_back({change, tokens.peek().span, nameOf(tokens.peek()), {}, broken});
        }
        if (tokens.sees("(")) {
            tokens.skipBrackets();
        } else {
            tokens.take();
        }
    }
    tokens.rewind(end);
    if (returns) {
        doubtful.body.push_back(
            {.kind = StatementKind::Return, .span = broken.span, .value = broken, .isAuxiliary = true});
    }
    if (!doubtful.body.empty()) {
        out.push_back(std::move(doubtful));
    }
}

} // namespace warplens
