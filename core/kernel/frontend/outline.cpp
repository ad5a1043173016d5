#include "core/kernel/frontend/outline.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

namespace warplens::frontend {
namespace {

constexpr std::size_t maxIndexTokens = 256;

std::string expandedText(TokenSpan tokens, const TranslationUnit& unit) {
    const Span span = tokens.empty() ? Span() : spanOf(tokens);
    return std::string(unit.text().substr(span.begin, span.end - span.begin));
}

trace::TemplateParameter templateParameterIn(TokenSpan tokens, const TranslationUnit& unit) {
    const auto equals = std::ranges::find_if(tokens, [](const Token& token) { return token.is("="); });
    const TokenSpan declared(tokens.begin(), equals);
    const bool isNamed = declared.size() > 1 && declared.back().kind == TokenKind::Name;
    return {isNamed ? std::string(declared.back().text) : "",
            expandedText(declared.first(declared.size() - (isNamed ? 1 : 0)), unit),
            equals != tokens.end() ? expandedText({equals + 1, tokens.end()}, unit) : ""};
}

/// True if the name at `at`, which has a token on either side, is assigned to other than by its declaration.
bool isChangedAt(TokenSpan tokens, std::size_t at) {
    const Token& before = tokens[at - 1];
    const Token& after = tokens[at + 1];
    if (after.is("=")) {
        return !isAny(before, "* & > , .") && (before.kind != TokenKind::Name || isAny(before, "else do return"));
    }
    const bool isShiftedRight = after.is(">") && at + 2 < tokens.size() && isAny(tokens[at + 2], "> >=");
    const bool isResultOfAsm = at > 1 && tokens[at - 2].kind == TokenKind::String && before.is("(") &&
                               tokens[at - 2].text.find_first_of("=+") == 0;
    return isAny(before, "++ --") || isAny(after, "++ -- += -= *= /= %= &= |= ^= <<= >>=") || isShiftedRight ||
           isResultOfAsm;
}

/// The tokens up to the comma or the bracket that ends the argument which they are in.
TokenSpan restOfArgument(TokenSpan tokens) {
    tokens = tokens.first(std::min(tokens.size(), maxIndexTokens));
    std::size_t end = 0;
    while (end < tokens.size() && !isAny(tokens[end], ", ) ] ; }")) {
        end = closing(tokens, end) + 1;
    }
    return tokens.first(end);
}

class Outliner {
public:
    Outliner(const TranslationUnit& unit, const ptx::SourceLines& lines) : m_unit(unit), m_lines(lines) {
        for (const SourceFile& file : unit.files()) {
            m_files.push_back(m_files.empty() ? 0 : lines.fileNamed(file.name).value_or(lines.files().size()));
        }
    }

    /// The number of a token's line, or 0 for a token of a library.
    [[nodiscard]] std::int32_t lineOf(const Token& token) const {
        const auto [file, line] = m_unit.fileAndLineOf(token);
        return m_lines.numberOf(m_files[file], line);
    }

    [[nodiscard]] trace::FunctionOutline functionOf(const Declaration& declaration) const {
        const TokenSpan tokens = declaration.tokens;
        trace::FunctionOutline function{std::string(declaration.function), lineOf(tokens.front()),
                                        lineOf(tokens.back()), templateParametersOf(declaration, m_unit)};
        for (std::size_t at = std::max<std::size_t>(1, declaration.head.size()), start = at; at < tokens.size(); ++at) {
            if (isAny(tokens[at], "; { }")) {
                addStatement(function, tokens.subspan(start - 1, at - start + 2));
                start = at + 1;
            }
        }
        return function;
    }

private:
    /// `tokens` has the statement between the marks that end it and the one before.
    void addStatement(trace::FunctionOutline& function, TokenSpan tokens) const {
        const std::int32_t firstLine = lineOf(tokens[1]);
        const std::int32_t lastLine = lineOf(tokens.back());
        const bool isInOneFile = m_lines.placeOf(firstLine).file == m_lines.placeOf(lastLine).file;
        for (std::int32_t line = firstLine + 1; firstLine > 0 && isInOneFile && line <= lastLine; ++line) {
            function.continued.emplace(line, firstLine);
        }
        for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
            if (tokens[at].kind == TokenKind::Name && isChangedAt(tokens, at)) {
                function.changed.emplace(tokens[at].text);
            }
            if (tokens[at].kind == TokenKind::Name && tokens[at + 1].is("[")) {
                function.subscripts.push_back(subscriptAt(tokens, at, {firstLine, lastLine}));
            }
            if (tokens[at].kind == TokenKind::Name && tokens[at + 1].is("+") && isAny(tokens[at - 1], "( ,")) {
                function.subscripts.push_back({firstLine,
                                               lastLine,
                                               std::string(tokens[at].text),
                                               {expandedText(restOfArgument(tokens.subspan(at + 2)), m_unit)},
                                               true});
            }
        }
    }

    /// Completes `subscript` with the expression whose last name is at `name`.
    [[nodiscard]] trace::Subscript subscriptAt(TokenSpan tokens, std::size_t name, trace::Subscript subscript) const {

        subscript.base = tokens[name].text;
        for (std::size_t first = name;
             first > 1 && tokens[first - 1].is(".") && tokens[first - 2].kind == TokenKind::Name; first -= 2) {
            subscript.base.insert(0, std::string(tokens[first - 2].text) + '.');
        }
        tokens = tokens.first(std::min(tokens.size(), name + maxIndexTokens));
        std::size_t end = name + 1;
        while (end + 1 < tokens.size() && tokens[end].is("[")) {
            const std::size_t close = closing(tokens, end);
            subscript.indices.push_back(expandedText(tokens.subspan(end + 1, close - end - 1), m_unit));
            end = close + 1;
        }
        return subscript;
    }

    const TranslationUnit& m_unit;
    const ptx::SourceLines& m_lines;
    std::vector<std::size_t> m_files; ///< The index in `m_lines` of each of the unit's files.
};

/// Notes a declaration such as `const int TILE = 16;`. A name that two namespaces declare gets no value.
void addConstant(trace::SourceOutline& outline, const Declaration& declaration, const TranslationUnit& unit) {
    const TokenSpan head = declaration.head;
    const auto equals = std::ranges::find_if(head, [](const Token& token) { return token.is("="); });
    const TokenSpan declared(head.begin(), equals);
    if (equals != head.end() && hasAny(declared, "const constexpr") &&
        !hasAny(declared, "template float double char short bool __constant__ __device__ [ *")) {
        const auto [place, isNew] = outline.constants.try_emplace(std::string(declared.back().text));
        place->second = isNew ? expandedText({equals + 1, head.end()}, unit) : "";
    }
}

} // namespace

std::vector<trace::TemplateParameter> templateParametersOf(const Declaration& declaration,
                                                           const TranslationUnit& unit) {
    const TokenSpan head =
        declaration.tokens.first(std::min(afterTemplateHead(declaration.tokens), declaration.tokens.size()));
    std::vector<trace::TemplateParameter> parameters;
    int depth = 0;
    for (std::size_t at = 2, start = at; at < head.size(); at = closing(head, at) + 1) {
        depth += static_cast<int>(head[at].is("<")) - static_cast<int>(head[at].is(">"));
        if (at > start && (depth < 0 || (depth == 0 && head[at].is(",")))) {
            parameters.push_back(templateParameterIn(head.subspan(start, at - start), unit));
            start = at + 1;
        }
    }
    return parameters;
}

trace::SourceOutline outlineOf(const TranslationUnit& unit, const ptx::SourceLines& lines) {
    const Outliner outliner(unit, lines);
    trace::SourceOutline outline;
    for (const Declaration& declaration : declarationsIn(unit.tokens())) {
        if (declaration.body.empty()) {
            addConstant(outline, declaration, unit);
        } else if (outliner.lineOf(declaration.tokens.back()) > 0) {
            outline.functions.push_back(outliner.functionOf(declaration));
        }
    }
    return outline;
}

} // namespace warplens::frontend
