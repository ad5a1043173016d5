#include "core/lang/syntax/detection.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/syntax/block_parser.hpp"
#include "core/lang/syntax/token_stream.hpp"

namespace warplens {
namespace {

/// Returns true at `from a.b import`.
bool seesFromImport(const TokenStream& tokens) {
    if (!tokens.peek().startsLine || !tokens.sees("from")) {
        return false;
    }
    std::size_t ahead = 1;
    while (tokens.seesAny(". ...", ahead) || tokens.sees(".", ahead + 1)) {
        ++ahead;
    }
    return tokens.sees("import", ahead) || tokens.sees("import", ahead + 1);
}

bool seesPython(const TokenStream& tokens) {
    const Token& token = tokens.peek();
    if (token.kind != TokenKind::Name) {
        return token.startsLine && token.is("@") && tokens.sees(TokenKind::Name, 1);
    }
    if (tokens.sees(".", 1)) {
        return tokens.seesAny("cute cutlass self math warpgroup cpasync tcgen05 gl ttgl") ||
               token.text.ends_with("utils") ||
               (token.is("warp") && isCapital(tokens.peek(2).text.empty() ? ' ' : tokens.peek(2).text.front()));
    }
    const bool followsInList = (tokens.saw("(", 1) || tokens.saw(",", 1)) && tokens.sees("=", 1);
    const bool unpacks = token.startsLine && tokens.sees(",", 1) && (tokens.sees("=", 3) || tokens.sees("=", 5));
    const bool startsTensorMap = token.is("TensorMap") && tokens.sees(",", 3) && tokens.sees("[", 4);
    const bool startsGluonLayout =
        tokens.sees("(", 1) && token.text.ends_with("Layout") &&
        isAmong(token.text, "BlockedLayout DistributedLinearLayout NVMMADistributedLayout AMDMFMALayout AMDWMMALayout "
                            "NVMMASharedLayout SwizzledSharedLayout PaddedSharedLayout SharedLinearLayout");
    return unpacks || startsTensorMap || startsGluonLayout ||
           (followsInList && tokens.seesAny("stride order mode tiler coord dtype dims")) ||
           (token.startsLine && tokens.seesAny("def import elif")) || seesFromImport(tokens) ||
           (tokens.seesAny("None True False") && !tokens.saw("::", 1)) ||
           (token.is("if") && !token.startsLine && !tokens.seesAny("( constexpr", 1) && tokens.saw(")", 1));
}

bool seesProgram(const TokenStream& tokens) {
    if (tokens.sees("#")) {
        return !tokens.peek(1).isSpaced && tokens.seesAny("include define pragma if ifdef ifndef", 1);
    }
    return tokens.sees(TokenKind::Name) &&
           ((tokens.sees("template") && tokens.sees("<", 1)) || (tokens.sees("using") && tokens.sees("=", 2)) ||
            (tokens.seesAny("struct namespace") && tokens.seesAny("{ :", 2)) ||
            tokens.seesAny("constexpr typedef static_assert __global__ __device__") ||
            (tokens.sees("using") && tokens.sees("namespace", 1)) ||
            ((tokens.seesAny("int void unsigned long bool") || tokens.peek().text.ends_with("_t")) &&
             tokens.sees(TokenKind::Name, 1) && tokens.seesAny("= (", 2)));
}

/// `isInConditional` says that a `?` stands earlier on the line, with spaces around it, so that `1 : 2` is no layout.
bool seesPrintedForm(const TokenStream& tokens, bool isInConditional) {
    const Token& token = tokens.peek();
    if (token.kind == TokenKind::String) {
        return holds(token.text, "):(");
    }
    if (token.kind == TokenKind::Name) {
        return seesBlock(tokens);
    }
    return tokens.sees(":", 1) && !(isInConditional && tokens.peek(1).isSpaced) &&
           ((token.is(")") && tokens.sees("(", 2)) ||
            (token.kind == TokenKind::Number && tokens.sees(TokenKind::Number, 2)));
}

/// Returns true if the text has Python's `n // 8`. The slashes must be followed by a number or by a name that stands
/// before them, and not by words.
bool hasFloorDivision(std::string_view text) {
    const std::size_t at = text.find("//");
    if (at == std::string_view::npos || trimmed(text.substr(0, at).substr(text.rfind('\n', at) + 1)).empty()) {
        return false;
    }
    const std::string_view after = trimmed(text.substr(at + 2, text.find('\n', at) - at - 2));
    const std::string_view operand = after.substr(0, after.find_first_of(",)]+-*/% "));
    const std::string_view rest = trimmed(after.substr(operand.size()));
    return !operand.empty() && (rest.empty() || !isNameCharacter(rest.front())) &&
           (parseNumber(operand) || holds(text.substr(0, at), std::string(operand) + " = "));
}

} // namespace

Language LanguageEvidence::language(Language otherwise) const {
    if (ofCpp == 0 && ofPython == 0) {
        return otherwise;
    }
    return ofPython >= ofCpp ? Language::Python : Language::Cpp;
}

LanguageEvidence evidenceIn(std::string_view text, std::span<const Token> tokens) {
    LanguageEvidence evidence;
    bool isInConditional = false;
    for (TokenStream stream(tokens); !stream.atEnd();) {
        const bool isProgram = seesProgram(stream);
        evidence.isProgram = evidence.isProgram || isProgram;
        evidence.ofCpp += isProgram ? 2 : 0;
        if (stream.accept("#")) {
            evidence.hasCode = evidence.hasCode || isProgram;
            stream.skipLine();
            continue;
        }
        evidence.hasCode = true;
        isInConditional =
            (isInConditional && !stream.peek().startsLine) ||
            (stream.sees("?") && stream.peek().isSpaced && stream.peek(1).isSpaced && !stream.saw(",", 1));
        evidence.hasPrintedForms =
            evidence.hasPrintedForms || (!evidence.isProgram && seesPrintedForm(stream, isInConditional));
        evidence.ofPython += seesPython(stream) ? 2 : 0;
        const bool isCpp = stream.sees("::") || (stream.sees("{") && stream.sees("}", 1)) ||
                           (stream.sees(";") && stream.peek(1).startsLine) ||
                           (stream.sees("<") && !stream.peek().isSpaced && !stream.peek(1).isSpaced);
        evidence.ofCpp += isCpp ? 1 : 0;
        stream.take();
    }
    if (evidence.ofCpp == 0 && !evidence.hasPrintedForms && hasFloorDivision(text)) {
        ++evidence.ofPython;
    }
    return evidence;
}

} // namespace warplens
