#include "core/lang/syntax/printed_parser.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/syntax/block_parser.hpp"
#include "core/lang/syntax/printed_pointers.hpp"

namespace warplens {
namespace {

bool isLiteral(const TokenStream& tokens, std::size_t at) {
    return tokens.sees(TokenKind::Number, at) || tokens.seesAny("( ? _", at);
}

/// Returns true before a layout such as `8:1`, but not before the `12:34` of a time or of `file.cu:12:34:`.
bool seesFlatLayout(const TokenStream& tokens, std::size_t at) {
    return tokens.sees(TokenKind::Number, at) && tokens.sees(":", at + 1) && isLiteral(tokens, at + 2) &&
           !tokens.sees("(", at + 2) && !tokens.sees(":", at + 3) && !tokens.peek(at + 2).isSpaced &&
           (at == 0 || tokens.peek(at).isSpaced ||
            (tokens.seesAny("= :", at - 1) && tokens.sees(TokenKind::Name, at - 2)));
}

bool seesValue(const TokenStream& tokens, std::size_t at) {
    if (tokens.sees("(", at)) {
        const std::optional<std::size_t> end = tokens.afterBrackets(at);
        const bool isCall = at > 0 && !tokens.peek(at).isSpaced && !tokens.seesAny("= : ]", at - 1);
        if (isCall || !isLiteral(tokens, at + 1)) {
            return false;
        }
        const bool isLabelled = at > 1 && tokens.sees(":", at - 1) && tokens.sees(TokenKind::Name, at - 2);
        return end ? (tokens.sees(":", *end) && (at < 3 || !tokens.peek(*end + 1).startsLine || isLabelled)) ||
                         tokens.sees("o", *end) || (isLabelled && tokens.peek(*end).startsLine)
                   : isLabelled;
    }
    if (!tokens.sees(TokenKind::Name, at)) {
        return seesFlatLayout(tokens, at);
    }
    return (tokens.seesAny("Sw S", at) && tokens.sees("<", at + 1)) ||
           (tokens.sees("[", at + 1) && tokens.sees(TokenKind::Number, at + 2) &&
            tokens.peek(at + 2).text.ends_with('b')) ||
           (tokens.sees("ArithTuple", at) && tokens.sees("(", at + 1)) ||
           (tokens.seesAny("GMMA UMMA", at) && tokens.sees("o", at + 3)) || seesDslTensor(tokens, at) ||
           seesBlock(tokens, at);
}

/// Returns how far ahead the title of a block is, if one ends this line. Any text may stand before it.
std::optional<std::size_t> findTitle(const TokenStream& tokens, std::size_t from) {
    constexpr std::size_t maxLabelLength = 64;
    for (std::size_t at = from + 1; at < from + maxLabelLength && !tokens.peek(at).startsLine; ++at) {
        if (seesBlock(tokens, at) && !tokens.sees(":", at + 1)) {
            return at;
        }
    }
    return std::nullopt;
}

/// Returns how far ahead the first printed value of this line is.
std::optional<std::size_t> findValue(const TokenStream& tokens) {
    for (std::size_t at = 0; at == 0 || !tokens.peek(at).startsLine; ++at) {
        if (seesValue(tokens, at)) {
            return at;
        }
        const bool isCode = tokens.seesAny("? ; { lambda case return", at) ||
                            (at == 0 && tokens.seesAny("if elif while for using template def"));
        const std::optional<std::size_t> end = tokens.afterBrackets(at);
        if (isCode || (!end && tokens.seesAny("( [", at)) || (tokens.sees("<", at) && !tokens.peek(at).isSpaced)) {
            return findTitle(tokens, at);
        }
        at = end.value_or(at + 1) - 1;
    }
    return std::nullopt;
}

/// Takes the `count` tokens before a value. Of a label with several words, the last telling one is the name.
Node takeLabel(TokenStream& tokens, std::size_t count) {
    Node label;
    // A format's placeholder may be left in, as in `mma = {} Tiled MMA`.
    const std::size_t placeholder = count > 3 && tokens.sees("{", count - 2) && tokens.sees("}", count - 1) ? 2 : 0;
    const bool isLabelled = count > 1 && tokens.seesAny(": =", count - placeholder - 1);
    for (std::size_t at = 0; isLabelled && at < count; at = tokens.afterBrackets(at).value_or(at + 1)) {
        const Token& token = tokens.peek(at);
        const bool isGeneric = isAmong(lowercase(token.text), "layout tensor shape type value of is the");
        if (token.kind == TokenKind::Name && (label.isAbsent() || !isGeneric || tokens.sees("=", at + 1))) {
            label = {NodeKind::Name, token.span, std::string(token.text)};
        }
    }
    tokens.skip(count);
    return label;
}

/// Returns true if the value that far ahead is the stride of a named shape, or an operand.
bool isPartOfCode(const TokenStream& tokens, std::size_t start, const CppLookahead& lookahead) {
    const bool isStride = start == 2 && tokens.sees(":", 1) && lookahead.isVariable(tokens.peek().text) &&
                          !tokens.sees(":", tokens.afterBrackets(2).value_or(3)) && tokens.sees("(", 2);
    return isStride || (start > 0 && (tokens.seesAny("+ * / % , .", start - 1) ||
                                      (tokens.sees("-", start - 1) && !tokens.sees(TokenKind::Name))));
}

} // namespace

Statement skipProse(TokenStream& tokens) {
    tokens.countStatement(true);
    const std::size_t begin = tokens.take().span.begin;
    tokens.skipLine();
    const Span span = tokens.spanFrom(begin);
    return {.kind = StatementKind::Prose, .span = span};
}

std::optional<Statement> parsePrintedLine(TokenStream& tokens, CppExpressions& expressions, CppLookahead& lookahead) {
    const std::optional<std::size_t> start = findValue(tokens);
    if (!start || isPartOfCode(tokens, *start, lookahead)) {
        return std::nullopt;
    }
    const std::size_t begin = tokens.peek().span.begin;
    for (std::size_t at = 0; at < *start; ++at) {
        if (tokens.seesAny(": =", at + 1)) {
            lookahead.declareVariable(tokens.peek(at).text);
        }
    }
    Statement statement{.target = takeLabel(tokens, *start)};
    statement.kind = statement.target.isAbsent() ? StatementKind::Expression : StatementKind::Declaration;
    const std::size_t first = tokens.position();
    try {
        statement.value = expressions.inStatement(
            0, [&] { return seesBlock(tokens) ? parseBlock(tokens, expressions) : expressions.expression(); });
        // A note is set off from the value by a space or a separator. Anything else after the value is a mistake.
        const bool hasNote = tokens.peek().isSpaced ? !tokens.seesAny(") ] > : o") : tokens.seesAny(", ; : .");
        const bool runsOn = !tokens.peek().isSpaced && findValue(tokens); // `print` adds no line end.
        if (!tokens.peek().startsLine && !hasNote && !runsOn) {
            tokens.fail("the end of the statement");
        }
    } catch (const LimitError&) {
        throw;
    } catch (const InputError& error) {
        statement.value = brokenNode(error.diagnostic(), tokens.peek().span);
        tokens.countStatement(false);
        tokens.skip(tokens.position() == first ? 1 : 0);
        tokens.skipLine();
        while (seesBlock(tokens) && statement.value.span.begin > begin) {
            tokens.take();
            tokens.skipLine();
        }
    }
    statement.span = tokens.spanFrom(begin);
    tokens.accept(":");
    if (!tokens.peek().startsLine && !tokens.accept(";")) {
        tokens.accept(",");
        if (!findValue(tokens)) {
            tokens.skipLine();
        }
    }
    return statement;
}

} // namespace warplens
