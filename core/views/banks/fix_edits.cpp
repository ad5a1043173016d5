#include "core/views/banks/fix_edits.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/editing/source_tokens.hpp"
#include "core/views/banks/layout_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <bit>
#include <ranges>

namespace warplens {
namespace {

class EditFinder {
public:
    EditFinder(const Fix& fix, std::string_view source, const Outline& outline)
        : m_fix(fix), m_outline(outline), m_tokens(source, outline.language),
          m_scope(holds(source, "cute::") && !holds(source, "using namespace cute") ? "cute::" : "") {}

    /// Changes the numbers of each swizzle that is written before the token `end`, starting with the nearest.
    void retuneSwizzles(std::size_t end, const Swizzle& swizzle, int elementBits) {
        // A swizzle on a pointer counts bytes.
        const int toBytes = std::countr_zero(static_cast<unsigned>(std::max(1, elementBits / 8)));
        for (std::size_t i = end; i-- > 0;) {
            const bool isSwizzle =
                (m_tokens[i].is("Swizzle") || m_tokens[i].is("Sw") || m_tokens[i].is("make_swizzle")) &&
                (m_tokens[i + 1].is("<") || m_tokens[i + 1].is("("));
            const std::vector<Range> arguments = isSwizzle ? m_tokens.argumentsAt(i + 1) : std::vector<Range>();
            if (arguments.size() != 3) {
                continue;
            }
            retuneName(arguments[0], swizzle.bits());
            for (const int base : {swizzle.base(), swizzle.base() + toBytes}) {
                edits.push_back({m_tokens.spanOf({arguments[0].first, arguments[2].end}),
                                 fmt::format("{}, {}, {}", swizzle.bits(), base, swizzle.shift())});
            }
        }
    }

    /// Swizzles the layout that `named` is given, and then replaces it.
    void rewrite(const NamedValue& named) {
        const std::size_t name = m_tokens.indexAt(named.span.begin);
        const Range value = m_tokens.initializerOf(name);
        if (value.size() == 0) {
            return;
        }
        for (std::size_t i = value.first; i + 1 < value.end; ++i) {
            if (m_tokens[i].is("make_tensor") && m_tokens[i + 1].is("(")) {
                const std::vector<Range> arguments = m_tokens.argumentsAt(i + 1);
                for (std::string& text :
                     arguments.size() == 2 ? expressionsFor(m_tokens.textOf(arguments[1])) : Texts()) {
                    edits.push_back({m_tokens.spanOf(arguments[1]), std::move(text)});
                }
                return;
            }
        }
        if (m_outline.language == Language::Cpp && name > 0 && m_tokens[name - 1].is("using")) {
            rewriteAlias(value);
        } else {
            rewriteVariable(name, value);
        }
    }

    [[nodiscard]] std::size_t endOf(const NamedValue& named) const {
        const std::size_t name = m_tokens.indexAt(named.span.begin);
        return std::max(name, m_tokens.initializerOf(name).end);
    }

    std::vector<SourceEdit> edits;

private:
    using Range = SourceTokens::Range;
    using Texts = std::vector<std::string>;

    /// If `use` is a name, such as `kSwizzle` or `self.swizzle_bits`, gives it another number where it was last set.
    void retuneName(Range use, int number) {
        const Token& word = m_tokens[use.end - 1];
        for (const NamedValue& named : std::views::reverse(m_outline.names)) {
            const std::size_t name = m_tokens.indexAt(named.span.begin);
            if (word.kind == TokenKind::Name && name < use.first && m_tokens[name].is(word.text)) {
                if (const Range value = m_tokens.initializerOf(name); value.size() > 0) {
                    edits.push_back({m_tokens.spanOf(value), std::to_string(number)});
                }
                return;
            }
        }
    }

    /// Expressions for the fix, of which the first keeps the expression `given` if the fix has a swizzle.
    [[nodiscard]] Texts expressionsFor(std::string_view given) const {
        if (m_outline.dialect == Dialect::Printed) {
            return {toString(m_fix.layout)};
        }
        const bool isCpp = m_outline.language == Language::Cpp;
        Texts texts;
        if (const std::optional<Swizzling>& swizzling = m_fix.layout.swizzling) {
            texts.push_back(isCpp ? swizzledInCpp(swizzling->swizzle, given, m_scope)
                                  : swizzledInPython(swizzling->swizzle, given));
        }
        texts.push_back(isCpp ? toCpp(m_fix.layout, m_scope) : toPython(m_fix.layout));
        return texts;
    }

    void rewriteAlias(Range type) {
        const bool isOfExpression =
            type.size() > 3 && m_tokens[type.first].is("decltype") && m_tokens[type.end - 1].is(")");
        const std::string given = isOfExpression ? std::string(m_tokens.textOf({type.first + 2, type.end - 1}))
                                                 : std::string(m_tokens.textOf(type)) + "{}";
        for (const std::string& text : expressionsFor(given)) {
            edits.push_back({m_tokens.spanOf(type),
                             text.ends_with("{}") ? text.substr(0, text.size() - 2) : "decltype(" + text + ")"});
        }
    }

    void rewriteVariable(std::size_t name, Range value) {
        std::size_t first = value.first;
        std::string lead;
        if (m_outline.language == Language::Cpp && name > 0 && !m_tokens[name].startsLine) {
            // The type changes with the layout, so it must be deduced.
            const Token& type = m_tokens[name - 1];
            if (type.is("Layout")) {
                first = name > 2 && m_tokens[name - 2].is("::") ? name - 3 : name - 1;
                lead = fmt::format("auto {} = ", m_tokens[name].text);
            } else if (!type.is("auto") && (name <= 1 || !type.is("const") || !m_tokens[name - 2].is("auto"))) {
                return;
            }
        }
        for (const std::string& text : expressionsFor(m_tokens.textOf(value))) {
            edits.push_back({m_tokens.spanOf({first, value.end}), lead + text});
        }
    }

    const Fix& m_fix;
    const Outline& m_outline;
    SourceTokens m_tokens;
    std::string_view m_scope;
};

std::string layoutTextOf(const NamedValue& named) {
    return named.value && hasLayout(*named.value) ? toString(asTensor(*named.value).layout) : "";
}

} // namespace

std::vector<SourceEdit> editsToward(const Fix& fix, const NamedValue& tile, int elementBits, std::string_view source,
                                    const Outline& outline) {
    EditFinder finder(fix, source, outline);
    if (fix.layout.swizzling) {
        finder.retuneSwizzles(finder.endOf(tile), fix.layout.swizzling->swizzle, elementBits);
    }
    // The tile may only hand on a layout that has a name of its own, whose other uses must change with it.
    const std::string layout = layoutTextOf(tile);
    for (const NamedValue& named : outline.names) {
        if (named.span.begin <= tile.span.begin && layoutTextOf(named) == layout) {
            finder.rewrite(named);
        }
    }
    return std::move(finder.edits);
}

} // namespace warplens
