#include "core/kernel/frontend/top_level.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <algorithm>

namespace warplens::frontend {
namespace {

/// The name before the parenthesis at `open`. Empty for an attribute.
std::string_view functionBefore(TokenSpan tokens, std::size_t open) {
    const std::size_t end = beforeTemplateArguments(tokens, open);
    const std::string_view name = end > 0 ? identifierOf(tokens[end - 1]) : "";
    const bool isAttribute =
        (name.starts_with("__") && name.ends_with("__")) || isAmong(name, "alignas decltype sizeof __declspec");
    return isAttribute ? "" : name;
}

/// The number of tokens in a macro's call that has a line to itself and no semicolon, as in `DEFINE_KERNEL(add, +)`. It
/// is 0 if the tokens do not start with one.
std::size_t lengthOfMacroLine(TokenSpan tokens) {
    const std::string_view name = identifierOf(tokens.front());
    if (tokens.size() < 3 || !tokens[1].is("(") || name.empty() || !isCapital(name.front()) ||
        uppercase(name) != name) {
        return 0;
    }
    const std::size_t end = closing(tokens, 1) + 1;
    return end < tokens.size() && tokens[end].kind == TokenKind::Name && tokens[end].startsLine ? end : 0;
}

/// The first declaration in `tokens`.
Declaration firstIn(TokenSpan tokens) {
    Declaration declaration{tokens, tokens};
    if (const std::size_t length = lengthOfMacroLine(tokens); length > 0) {
        return {tokens.first(length), tokens.first(length), {}, {}, tokens.front().text};
    }
    bool isInitialised = false;
    bool isClass = false;
    bool isOperator = false;
    for (std::size_t at = afterTemplateHead(tokens), end = 0; at < tokens.size(); at = end + 1) {
        const Token& token = tokens[at];
        const bool isOpen = declaration.function.empty() && !isInitialised && !declaration.isType;
        isClass = isClass || isAny(token, "struct class union enum");
        isOperator = isOperator || token.is("operator");
        isInitialised = isInitialised || (token.is("=") && !isOperator);
        if (token.is("(") && isOpen) {
            declaration.function = isOperator ? "operator" : functionBefore(tokens, at);
        }
        end = closing(tokens, at);
        const bool isBody = token.is("{") && !isInitialised && (isClass || !declaration.function.empty());
        if (isBody && !declaration.isType) {
            declaration.head = tokens.first(at);
            declaration.body = tokens.subspan(at + 1, std::max(end, at + 1) - at - 1);
            declaration.isType = declaration.function.empty();
        }
        // After a member's initialiser, such as `size{0}`, a constructor goes on.
        const bool goesOn = end + 1 < tokens.size() && isAny(tokens[end + 1], ", { ;");
        if (token.is(";") || (isBody && !declaration.isType && !goesOn)) {
            declaration.tokens = tokens.first(end + 1);
            declaration.head = declaration.head.first(std::min(declaration.head.size(), at));
            break;
        }
    }
    return declaration;
}

/// The number of tokens in `namespace a::b {`, `extern "C" {` or `public:`. It is 0 if the tokens start with none of
/// these.
std::size_t lengthOfOpening(TokenSpan tokens) {
    if (tokens.size() > 1 && isAny(tokens[0], "public private protected") && tokens[1].is(":")) {
        return 2;
    }
    const auto end = std::ranges::find_if(tokens, [](const Token& token) { return isAny(token, "{ ; = ("); });
    const TokenSpan head(tokens.begin(), end);
    const bool opens = end != tokens.end() && end->is("{") &&
                       (hasAny(head, "namespace") || (head.size() == 2 && head[0].is("extern")));
    return opens ? head.size() + 1 : 0;
}

} // namespace

std::vector<Token> allCodeOf(const LexedFile& file) {
    std::vector<Token> code;
    for (const TokenSpan part : file.parts()) {
        code.insert(code.end(), part.begin(), isCode(part) ? part.end() : part.begin());
    }
    return code;
}

std::size_t afterTemplateHead(TokenSpan tokens) {
    std::size_t at = 0;
    while (at + 1 < tokens.size() && tokens[at].is("template") && tokens[at + 1].is("<")) {
        int depth = 0;
        do {
            at = closing(tokens, at + 1);
            depth += static_cast<int>(tokens[at].is("<")) - static_cast<int>(tokens[at].is(">"));
        } while (depth > 0 && at + 1 < tokens.size());
        ++at;
    }
    return at;
}

std::size_t beforeTemplateArguments(TokenSpan tokens, std::size_t end) {
    int angles = 0;
    int brackets = 0;
    for (std::size_t at = end; at > 0 && tokens[end - 1].is(">") && !tokens[at - 1].is(";");) {
        const Token& token = tokens[--at];
        brackets += static_cast<int>(isAny(token, ") ] }")) - static_cast<int>(isAny(token, "( [ {"));
        angles += brackets == 0 ? static_cast<int>(token.is(">")) - static_cast<int>(token.is("<")) : 0;
        if (angles == 0) {
            return at;
        }
    }
    return end;
}

std::vector<std::string_view> Declaration::names() const {
    if (!function.empty() && !has("typedef")) {
        return {function};
    }
    std::vector<std::string_view> found;
    const bool takesAll = has("enum") || (has("typedef") && !isType);
    const bool isAlias = has("using"); // It declares one name, so its commas are those of template arguments.
    bool isInValue = false;
    for (std::size_t at = afterTemplateHead(tokens); at + 1 < tokens.size();
         at = (takesAll ? at : closing(tokens, at)) + 1) {
        isInValue = tokens[at].is("=") || (isInValue && (isAlias || !tokens[at].is(",")));
        const bool endsName = isAny(tokens[at + 1], "= ; , [ { } )") || (isType && isAny(tokens[at + 1], ": < final"));
        if (const std::string_view name = identifierOf(tokens[at]); !name.empty() && !isInValue && endsName) {
            found.push_back(name);
        }
    }
    return found;
}

std::vector<Declaration> declarationsIn(TokenSpan tokens) {
    std::vector<Declaration> declarations;
    std::vector<std::string> scopes{""};
    while (!tokens.empty()) {
        std::size_t length = tokens.front().is("}") ? 0 : lengthOfOpening(tokens);
        if (length > 0 && tokens[length - 1].is("{")) {
            std::string scope = scopes.back();
            for (const Token& token : tokens.first(length)) {
                const bool isName = token.kind == TokenKind::Name && !isAny(token, "namespace inline extern");
                scope += isName ? std::string(token.text) + "::" : "";
            }
            scopes.push_back(std::move(scope));
        } else if (tokens.front().is("}")) {
            scopes.resize(std::max<std::size_t>(1, scopes.size() - 1));
            length = 1;
        } else if (length == 0) {
            declarations.push_back(firstIn(tokens));
            declarations.back().scope = scopes.back();
            length = declarations.back().tokens.size();
        }
        tokens = tokens.subspan(length);
    }
    return declarations;
}

} // namespace warplens::frontend
