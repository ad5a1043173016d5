#include "core/lang/editing/source_tokens.hpp"

#include <algorithm>

namespace warplens {
namespace {

int nestingOf(const Token& token) {
    if (token.is("(") || token.is("[") || token.is("{")) {
        return 1;
    }
    return token.is(")") || token.is("]") || token.is("}") ? -1 : 0;
}

} // namespace

SourceTokens::SourceTokens(std::string_view source, Language language)
    : m_source(source), m_language(language), m_text(source), m_tokens(tokenize(m_text, m_text.text(), language)) {}

std::size_t SourceTokens::indexAt(std::size_t offset) const {
    const auto found = std::ranges::partition_point(m_tokens.begin(), m_tokens.end() - 1,
                                                    [&](const Token& token) { return token.span.end <= offset; });
    return static_cast<std::size_t>(found - m_tokens.begin());
}

Span SourceTokens::spanOf(Range range) const {
    return {m_tokens[range.first].span.begin, m_tokens[range.end - 1].span.end};
}

std::string_view SourceTokens::textOf(Range range) const {
    const Span span = spanOf(range);
    return m_source.substr(span.begin, span.end - span.begin);
}

SourceTokens::Range SourceTokens::initializerOf(std::size_t name) const {
    Range range;
    int depth = 0;
    for (range.end = name + 1; range.end + 1 < m_tokens.size(); ++range.end) {
        const Token& token = m_tokens[range.end];
        const bool startsStatement = token.startsLine && token.indent <= m_tokens[name].indent;
        if (depth == 0 && (token.is(";") || startsStatement || nestingOf(token) < 0)) {
            break;
        }
        if (range.first == 0 && depth == 0 && token.is("=")) {
            range.first = range.end + 1;
        }
        depth += nestingOf(token);
    }
    // CuTe prints `name: layout`.
    range.first = range.first == 0 && range.end > name + 1 && m_tokens[name + 1].is(":") ? name + 2 : range.first;
    return range.first == 0 ? Range() : range;
}

std::vector<SourceTokens::Range> SourceTokens::argumentsAt(std::size_t open) const {
    std::vector<Range> arguments;
    std::size_t first = open + 1;
    int depth = 0;
    int angles = 0;
    const bool isTemplate = m_tokens[open].is("<");
    for (std::size_t i = first; i < m_tokens.size() && !m_tokens[i].is(";"); ++i) {
        const Token& token = m_tokens[i];
        const bool closes = isTemplate ? token.is(">") && angles == 0 : token.is(")");
        if (depth == 0 && (closes || (angles == 0 && token.is(",")))) {
            if (i > first) {
                arguments.push_back({first, i});
            }
            if (closes) {
                return arguments;
            }
            first = i + 1;
        } else if (depth == 0 && m_language == Language::Cpp) {
            angles += (token.is("<") ? 1 : 0) - (token.is(">") ? 1 : 0);
        }
        depth += nestingOf(token);
    }
    return {};
}

} // namespace warplens
