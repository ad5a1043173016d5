#include "core/lang/syntax/printed_pointers.hpp"

#include "core/base/text.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr WordList swizzledPointers = "_smem_ptr _smem_subptr";

/// Parses what follows `gmem_ptr` in `gmem_ptr[16b](0x7f00)`, or the swizzle in `Sw<3,4,3>_smem_ptr[16b](0x400)`.
Node address(TokenStream& tokens, Node named) {
    Node node{NodeKind::Address, named.span, named.text};
    if (tokens.seesAny(swizzledPointers)) {
        node.text = tokens.take().text.substr(1);
        node.children.push_back(std::move(named));
    }
    tokens.expect("[", "and the width of an element");
    node.children.insert(node.children.begin(),
                         numberNode(tokens.expect(TokenKind::Number, "the width of an element").number, {}));
    tokens.expect("]", "after the width");
    if (!tokens.sees("(") || !tokens.afterBrackets(0)) {
        tokens.fail("an address in parentheses");
    }
    node.number = tokens.sees(TokenKind::Number, 1) ? tokens.peek(1).number : Integer();
    tokens.skipBrackets();
    node.span = tokens.spanFrom(node.span.begin);
    return node;
}

/// Parses what follows `M_0` in `M_0|(64&448)=64`.
Node mixedOffset(TokenStream& tokens, const Node& named) {
    Node node{NodeKind::Mixed};
    const auto numberAfter = [&](std::string_view symbols) {
        for (std::size_t i = 0; i < symbols.size(); ++i) {
            tokens.expect(symbols.substr(i, 1), "in a printed offset");
        }
        return numberNode(tokens.expect(TokenKind::Number, "a number").number, {});
    };
    numberAfter("|(");
    node.children = {numberAfter("&"), numberAfter(")=")};
    node.span = tokens.spanFrom(named.span.begin);
    return node;
}

Node dslPointer(TokenStream& tokens, const std::function<Node()>& inner) {
    Node node{NodeKind::Address, tokens.take().span, "ptr"};
    const std::string_view close = tokens.take().is("<") ? ">" : ")";
    if (tokens.sees(":", 1)) {
        node.number = tokens.sees(TokenKind::Number) ? tokens.peek().number : Integer();
        tokens.skip(2);
    }
    const Token& type = tokens.expect(TokenKind::Name, "the type of an element");
    node.children.push_back(widthOfDslType(type));
    // The DSL's f8E4M3FN is PTX's e4m3. Its i8 may be signed or not, and so keeps only its width.
    node.children.back().text = type.text.starts_with("f8") ? type.text.substr(2, 4) : type.text;
    while (tokens.accept(",")) {
        if (tokens.seesAny("gmem smem rmem tmem")) {
            node.text = tokens.sees("tmem") ? "tmem_" : std::string(tokens.peek().text) + "_ptr";
        }
        Node part = inner();
        if (part.text == "S" && node.children.size() == 1) {
            node.children.push_back(std::move(part));
        }
    }
    tokens.expect(close, "to close the pointer");
    node.span = tokens.spanFrom(node.span.begin);
    return node;
}

} // namespace

Node widthOfDslType(const Token& type) {
    const std::string_view digits = type.text.substr(std::min(type.text.find_first_of("0123456789"), type.text.size()));
    const std::optional<std::int64_t> bits = parseNumber(digits.substr(0, digits.find_first_not_of("0123456789")));
    if (!bits) {
        throw InputError(type.span, "expected a type such as f16");
    }
    return numberNode(Integer::fixed(*bits), type.span);
}

Node withPrintedPointer(TokenStream& tokens, Node name) {
    if (tokens.sees("|") && tokens.sees("(", 1) && name.text.starts_with("M_") && !tokens.peek().isSpaced) {
        return mixedOffset(tokens, name);
    }
    const bool isAddress =
        (tokens.sees("[") && tokens.peek(1).text.ends_with('b') && tokens.sees(TokenKind::Number, 1)) ||
        tokens.seesAny(swizzledPointers);
    return isAddress ? address(tokens, std::move(name)) : name;
}

bool seesDslTensor(const TokenStream& tokens, std::size_t ahead) {
    if (tokens.sees("tensor", ahead) && tokens.seesAny("< (", ahead + 1)) {
        return tokens.seesAny("ptr raw_ptr", ahead + 2) ||
               (tokens.sees("(", ahead + 2) && tokens.sees("o", tokens.afterBrackets(ahead + 2).value_or(ahead)));
    }
    return (tokens.sees("raw_ptr", ahead) && tokens.sees(":", ahead + 3)) ||
           (tokens.sees("ptr", ahead) && tokens.sees("<", ahead + 1) &&
            tokens.seesAny("gmem smem rmem tmem generic", ahead + 4));
}

Node parseDslTensor(TokenStream& tokens, const std::function<Node()>& inner) {
    Nesting nesting(tokens);
    nesting.deepen();
    if (!tokens.accept("tensor")) {
        return dslPointer(tokens, inner);
    }
    const std::size_t start = tokens.position();
    const bool hasData = tokens.sees("(");
    const std::optional<std::size_t> length = tokens.afterBrackets(0);
    tokens.take();
    Node tensor = inner();
    if (!hasData) {
        tokens.expect(">", "to close the tensor");
    } else if (length) {
        tokens.rewind(start + *length);
    } else if (tokens.sees(",")) {
        tokens.skip(SIZE_MAX / 2); // The data was cut off.
    }
    return tensor;
}

} // namespace warplens
