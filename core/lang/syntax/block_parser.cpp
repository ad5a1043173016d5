#include "core/lang/syntax/block_parser.hpp"

#include "core/base/words.hpp"
#include "core/lang/syntax/printed_pointers.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

namespace warplens {
namespace {

struct Spelling {
    std::string_view cpp;
    std::array<std::string_view, 3> dsl;
    std::string_view title; ///< For a key, that of its block. For a title, that of the block that follows it.
};

constexpr auto titles = std::to_array<Spelling>({
    {"MMA_Atom", {"MMA", "Atom"}},
    {"TiledMMA", {"Tiled", "MMA"}, "MMA_Atom"},
    {"ThrMMA", {"Thr", "MMA"}, "TiledMMA"},
    {"Copy_Atom", {"Copy", "Atom"}},
    {"TiledCopy", {"Tiled", "Copy"}, "Copy_Atom"},
    {"ThrCopy", {"Thr", "Copy"}, "TiledCopy"},
});

constexpr auto keys = std::to_array<Spelling>({
    {"ThrID", {"Thr", "ID"}},
    {"Shape_MNK", {"Shape", "MNK"}, "MMA_Atom"},
    {"LayoutA_TV", {"TV", "Layout", "A"}, "MMA_Atom"},
    {"LayoutB_TV", {"TV", "Layout", "B"}, "MMA_Atom"},
    {"LayoutC_TV", {"TV", "Layout", "C"}, "MMA_Atom"},
    {"ThrLayoutVMNK", {"Thr", "Layout", "VMNK"}, "TiledMMA"},
    {"PermutationMNK", {"Permutation", "MNK"}, "TiledMMA"},
    {"ThrVMNK", {"Thr", "VMNK"}, "ThrMMA"},
    {"Tiler_MN", {"Tiler", "MN"}, "TiledCopy"},
    {"TiledLayout_TV", {"TV", "Layout", "tiled"}, "TiledCopy"},
    {"ThrIdx", {"Thr", "Idx"}, "ThrCopy"},
    {"ValLayoutSrc", {"TV", "Layout", "Src"}, "Copy_Atom"},
    {"ValLayoutDst", {"TV", "Layout", "Dst"}, "Copy_Atom"},
    {"ValLayoutRef", {"TV", "Layout", "Ref"}, "Copy_Atom"},
    {"ValueType", {"Value", "type"}, "Copy_Atom"},
});

struct Match {
    const Spelling* spelling = nullptr;
    std::size_t end = 0; ///< How far ahead the token after it is.

    explicit operator bool() const { return spelling != nullptr; }
};

Match match(const TokenStream& tokens, std::span<const Spelling> spellings, std::size_t ahead) {
    const std::string_view first = tokens.peek(ahead).text;
    if (!tokens.sees(TokenKind::Name, ahead) || !isCapital(first.front())) {
        return {};
    }
    for (const Spelling& spelling : spellings) {
        if (first == spelling.cpp) {
            return {&spelling, ahead + 1};
        }
        std::size_t next = ahead;
        if (std::ranges::all_of(spelling.dsl,
                                [&](std::string_view word) { return word.empty() || tokens.sees(word, next++); })) {
            return {&spelling, next};
        }
    }
    return {};
}

/// Matches a key and its colon.
Match matchKey(const TokenStream& tokens, std::size_t ahead) {
    const Match key = match(tokens, keys, ahead);
    return key && tokens.sees(":", key.end) ? Match{key.spelling, key.end + 1} : Match();
}

/// Returns the first match on the line at `ahead`.
Match onLine(const TokenStream& tokens, std::size_t ahead, Match (*matcher)(const TokenStream&, std::size_t)) {
    constexpr std::size_t maxPrefixLength = 32;
    for (std::size_t at = ahead; at < ahead + maxPrefixLength && (at == ahead || !tokens.peek(at).startsLine); ++at) {
        if (const Match found = matcher(tokens, at)) {
            return found;
        }
    }
    return {};
}

/// Matches a title, unless it is the name of a C++ type as in `TiledMMA mma = …`.
Match matchTitle(const TokenStream& tokens, std::size_t ahead) {
    Match title = match(tokens, titles, ahead);
    title.end += title && tokens.sees(":", title.end) && tokens.peek(title.end + 1).startsLine ? 1 : 0;
    const bool isAlone = title && tokens.peek(title.end).startsLine &&
                         (onLine(tokens, title.end, matchKey) || tokens.sees(TokenKind::End, title.end));
    return title && (isAlone || matchKey(tokens, title.end)) ? title : Match();
}

Node parseField(TokenStream& tokens, ExpressionParser& expressions, const Match& key) {
    const std::size_t begin = tokens.peek().span.begin;
    tokens.skip(key.end);
    if (tokens.atEnd() || matchKey(tokens, 0)) {
        throw InputError(tokens.spanFrom(begin), std::string(key.spelling->cpp) + " has no value");
    }
    // The DSL names the type of a copy's values, where C++ gives its width.
    const bool namesType = key.spelling->cpp == "ValueType" && tokens.sees(TokenKind::Name);
    Node field =
        nodeOf(NodeKind::Field, Language::Cpp, namesType ? widthOfDslType(tokens.take()) : expressions.expression());
    field.text = key.spelling->cpp;
    field.span = tokens.spanFrom(begin);
    if (tokens.sees(")") && !tokens.peek().startsLine) {
        tokens.fail("the end of the line");
    }
    while (!tokens.peek().startsLine && !tokens.sees(";") && !matchKey(tokens, 0) && !matchTitle(tokens, 0)) {
        tokens.take();
    }
    return field;
}

} // namespace

bool seesBlock(const TokenStream& tokens, std::size_t ahead) {
    return matchTitle(tokens, ahead) || matchKey(tokens, ahead);
}

Node parseBlock(TokenStream& tokens, ExpressionParser& expressions) {
    Node block{NodeKind::Block, tokens.peek().span};
    if (const Match title = matchTitle(tokens, 0)) {
        block.text = title.spelling->cpp;
        tokens.skip(title.end);
    }
    const auto nextKey = [&] {
        return onLine(tokens, 0, matchTitle) && !matchKey(tokens, 0) ? Match() : onLine(tokens, 0, matchKey);
    };
    for (Match key = nextKey(); key; key = nextKey()) {
        const std::string_view owner = key.spelling->title;
        if (!block.text.empty() && (owner.empty() ? !block.text.ends_with("_Atom") : owner != block.text)) {
            break;
        }
        block.text = block.text.empty() ? owner : block.text;
        Node field = parseField(tokens, expressions, key);
        if (std::ranges::count(block.children, field.text, &Node::text) > 0) {
            throw InputError(field.span, "the block has a second " + field.text + " line");
        }
        block.children.push_back(std::move(field));
    }
    block.text = block.text.empty() ? "MMA_Atom" : block.text;
    const std::string_view inner = std::ranges::find(titles, block.text, &Spelling::cpp)->title;
    const Match title = onLine(tokens, 0, matchTitle);
    const Match key = nextKey();
    if (title ? title.spelling->cpp == inner
              : key && !inner.empty() && (key.spelling->title.empty() || key.spelling->title == inner)) {
        while (!seesBlock(tokens)) {
            tokens.take();
        }
        block.children.push_back({NodeKind::Field, {}, "inner", {}, {parseBlock(tokens, expressions)}});
    } else if (block.children.empty() && key) {
        tokens.fail("a line of the " + block.text + " block");
    }
    block.span = tokens.spanFrom(block.span.begin);
    return block;
}

} // namespace warplens
