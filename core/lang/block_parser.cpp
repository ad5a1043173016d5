#include "core/lang/block_parser.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>
#include <optional>
#include <span>

namespace warplens {
namespace {

struct Spelling {
    std::string_view cpp;
    std::string_view dsl;
};

constexpr auto titles = std::to_array<Spelling>({
    {"MMA_Atom", "MMA Atom"},
    {"TiledMMA", "Tiled MMA"},
    {"Copy_Atom", "Copy Atom"},
    {"TiledCopy", "Tiled Copy"},
});

constexpr auto keys = std::to_array<Spelling>({
    {"ThrID", "ThrID"},
    {"Shape_MNK", "Shape MNK"},
    {"LayoutA_TV", "TV Layout A"},
    {"LayoutB_TV", "TV Layout B"},
    {"LayoutC_TV", "TV Layout C"},
    {"ThrLayoutVMNK", "Thr Layout VMNK"},
    {"PermutationMNK", "Permutation MNK"},
    {"Tiler_MN", "Tiler MN"},
    {"TiledLayout_TV", "TV Layout tiled"},
    {"ValLayoutSrc", "TV Layout Src"},
    {"ValLayoutDst", "TV Layout Dst"},
    {"ValLayoutRef", "TV Layout Ref"},
    {"ValueType", "Value type"},
});

struct Match {
    std::string_view name;
    std::size_t tokens = 0;
};

std::optional<Match> match(const TokenStream& tokens, std::span<const Spelling> spellings, std::size_t ahead) {
    for (const Spelling& spelling : spellings) {
        if (tokens.sees(spelling.cpp, ahead)) {
            return Match{spelling.cpp, 1};
        }
        const std::vector<std::string_view> words = split(spelling.dsl, " ");
        std::size_t next = ahead;
        if (std::ranges::all_of(words, [&](std::string_view word) { return tokens.sees(word, next++); })) {
            return Match{spelling.cpp, words.size()};
        }
    }
    return std::nullopt;
}

/// A key and its colon.
std::optional<Match> matchKey(const TokenStream& tokens, std::size_t ahead = 0) {
    const std::optional<Match> key = match(tokens, keys, ahead);
    return key && tokens.sees(":", ahead + key->tokens) ? std::optional(Match{key->name, key->tokens + 1})
                                                        : std::nullopt;
}

/// A title that is not the start of a C++ type such as `MMA_Atom<…>`.
std::optional<Match> matchTitle(const TokenStream& tokens) {
    const std::optional<Match> title = match(tokens, titles, 0);
    return title && (tokens.peek(title->tokens).startsLine || matchKey(tokens, title->tokens)) ? title : std::nullopt;
}

void skip(TokenStream& tokens, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) {
        tokens.take();
    }
}

} // namespace

bool seesBlock(const TokenStream& tokens) {
    return matchTitle(tokens) || matchKey(tokens);
}

Node parseBlock(TokenStream& tokens, ExpressionParser& expressions) {
    const std::size_t begin = tokens.peek().span.begin;
    const Match title = matchTitle(tokens).value_or(Match{"MMA_Atom", 0});
    skip(tokens, title.tokens);
    Node block{NodeKind::Block, {}, std::string(title.name)};
    while (const std::optional<Match> key = matchKey(tokens)) {
        const std::size_t fieldBegin = tokens.peek().span.begin;
        skip(tokens, key->tokens);
        if (tokens.atEnd() || matchKey(tokens)) {
            throw InputError(tokens.spanFrom(fieldBegin), std::string(key->name) + " has no value");
        }
        Node field{NodeKind::Field, {}, std::string(key->name)};
        field.children.push_back(expressions.expression());
        field.span = tokens.spanFrom(fieldBegin);
        if (std::ranges::count(block.children, field.text, &Node::text) > 0) {
            throw InputError(field.span, "the block has a second " + field.text + " line");
        }
        block.children.push_back(std::move(field));
    }
    if (const std::optional<Match> next = matchTitle(tokens);
        next && title.name.starts_with("Tiled") && next->name.ends_with("_Atom")) {
        block.children.push_back({NodeKind::Field, {}, "atom", {}, {parseBlock(tokens, expressions)}});
    }
    block.span = tokens.spanFrom(begin);
    return block;
}

} // namespace warplens
