#include "core/lang/ttgir/type_reader.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/ttgir/older_spellings.hpp"
#include "core/lang/ttgir/scanner.hpp"

#include <fmt/core.h>

namespace warplens::ttgir {

using linear::Encoding;
using linear::Numbers;
using linear::TritonType;

constexpr std::size_t maxAliasBytes = 4096;

/// Reads one type. The text of an alias is read in its place.
class TypeReader::Parser {
public:
    Parser(const TypeReader& reader, std::string_view text, Span span, int depth = 0)
        : m_reader(reader), m_scanner(text, span), m_depth(depth) {
        if (depth > 2 * Encoding::maxDepth) {
            throw InputError(span, "the aliases are nested too deeply, or defined by themselves");
        }
    }

    std::optional<TritonType> whole() {
        const std::size_t begin = m_scanner.position();
        std::optional<TritonType> result;
        if (m_scanner.peek() == '#') {
            Encoding alone = encoding();
            result = at(m_scanner.since(begin),
                        [&] { return TritonType(std::move(alone), {}, {.target = m_reader.m_target}); });
        } else {
            result = type();
        }
        if (result && !m_scanner.atEnd()) {
            m_scanner.refuse("nothing more");
        }
        return result;
    }

private:
    std::optional<TritonType> type() {
        const std::size_t begin = m_scanner.position();
        std::string_view name = m_scanner.word();
        if (const auto alias = m_reader.m_aliases.find(name); alias != m_reader.m_aliases.end()) {
            return Parser(m_reader, alias->second.source, alias->second.span, m_depth + 1).type();
        }
        // A block pointer and a descriptor stand for the tensor that they lead to.
        const bool isWrapped =
            isAmong(name, "!tt.ptr !tt.tensordesc") && m_scanner.accept("<") && m_scanner.sees("tensor<");
        name = isWrapped ? m_scanner.word() : name;
        if ((!name.empty() && name != "tensor" && !name.ends_with(".memdesc")) || !m_scanner.accept("<") ||
            (name.empty() && !isDigit(m_scanner.peek()))) {
            return std::nullopt;
        }
        const linear::Shape shape = extents();
        linear::TypeFacts facts{.element = element(), .target = m_reader.m_target};
        if (shape.empty() || !m_scanner.accept(",")) {
            throw InputError(m_scanner.since(begin), "this tensor has no layout",
                             "Triton gives them out after the TTIR stage, so open the .ttgir file");
        }
        Encoding layout = encoding();
        while (m_scanner.accept(",")) {
            if (isDigit(m_scanner.peek())) {
                facts.allocation = extents();
            } else {
                m_scanner.word(); // The kind of memory follows from the layout, and `mutable` changes nothing.
            }
        }
        m_scanner.expect(">");
        if (isWrapped) {
            m_scanner.skipLine();
        }
        return at(m_scanner.since(begin),
                  [&] { return checked(TritonType(std::move(layout), shape, std::move(facts)), name); });
    }

    [[nodiscard]] TritonType checked(TritonType result, std::string_view typeName) const {
        const Encoding& layout = result.encoding();
        if (layout.isDistributed() && typeName != "tensor") {
            layout.refuse("is for registers, so a memdesc cannot have it");
        }
        if (layout.isDistributed() && m_reader.m_lanes > 0 && result.lanes() != m_reader.m_lanes) {
            layout.refuse(
                fmt::format("has {} lanes in a warp, but the module has {}", result.lanes(), m_reader.m_lanes));
        }
        return result;
    }

    linear::Shape extents() {
        linear::Shape shape;
        for (bool hasMore = true; hasMore && isDigit(m_scanner.peek()); hasMore = m_scanner.accept("x")) {
            shape.push_back(m_scanner.number());
        }
        return shape;
    }

    std::string element() {
        const std::size_t begin = m_scanner.position();
        if (!m_scanner.accept("?") && m_scanner.word().empty()) {
            m_scanner.refuse("the type of the elements");
        }
        if (m_scanner.peek() == '<') {
            m_scanner.skipBrackets();
        }
        const std::string_view text = m_scanner.textOf(m_scanner.since(begin));
        return text == "?" ? "" : printable(shortened(text, 60));
    }

    Encoding encoding() {
        const std::size_t begin = m_scanner.position();
        if (m_scanner.peek() != '#') {
            m_scanner.refuse("a layout such as #blocked");
        }
        const std::string_view name = m_scanner.word();
        if (const auto alias = m_reader.m_aliases.find(name); alias != m_reader.m_aliases.end()) {
            return Parser(m_reader, alias->second.source, alias->second.span, m_depth + 1).encoding();
        }
        if (!isLayoutAttribute(name)) {
            throw InputError(m_scanner.since(begin),
                             fmt::format("{} is not {}", shortened(name, 60),
                                         holds(name, ".") ? "one of Triton's layouts" : "defined"),
                             holds(name, ".") ? "" : "give the line that starts with it too");
        }
        if (++m_depth > 2 * Encoding::maxDepth) {
            throw InputError(m_scanner.since(begin), "the layout is nested too deeply");
        }
        Encoding read{at(m_scanner.since(begin), [&] { return kindSpelt(unqualified(name)); })};
        m_scanner.expect("<");
        if (m_scanner.accept("[")) {
            read.parameters.emplace("padding", padding());
        }
        if (m_scanner.accept("{")) {
            readParameters(read, "}");
            m_scanner.accept(",");
        }
        readParameters(read, ">");
        return at(m_scanner.since(begin), [&] { return encodingSpelt(unqualified(name), std::move(read)); });
    }

    Numbers padding() {
        std::vector<linear::Coordinate> pairs;
        do {
            const std::int64_t interval = m_scanner.number();
            m_scanner.expect(":");
            m_scanner.expect("+");
            pairs.push_back({interval, m_scanner.number()});
        } while (m_scanner.accept(","));
        m_scanner.expect("]");
        return linear::listOf(pairs);
    }

    void readParameters(Encoding& read, std::string_view closing) {
        while (!m_scanner.accept(closing)) {
            const std::size_t begin = m_scanner.position();
            const std::string_view key = m_scanner.word();
            if (key.empty()) {
                m_scanner.refuse(fmt::format("a parameter or '{}'", closing));
            }
            if (read.has(key) || (key == "parent" && read.parent)) {
                throw InputError(m_scanner.since(begin), fmt::format("{} is given twice", shortened(key, 60)));
            }
            m_scanner.expect("=");
            if (key == "parent") {
                read.parent = std::make_shared<const Encoding>(encoding());
            } else if (m_scanner.peek() == '{') {
                throw InputError(
                    m_scanner.since(begin),
                    fmt::format("{} is from a later Triton than 3.6, and is not understood", shortened(key, 60)));
            } else {
                read.parameters.emplace(key, numbers(0));
            }
            if (!m_scanner.sees(closing)) {
                m_scanner.expect(",");
            }
        }
    }

    Numbers numbers(int depth) {
        if (depth < 2 && m_scanner.accept("[")) {
            Numbers::Modes items;
            while (!m_scanner.accept("]")) {
                items.push_back(numbers(depth + 1));
                if (!m_scanner.sees("]")) {
                    m_scanner.expect(",");
                }
            }
            return Numbers(std::move(items));
        }
        for (const auto& [word, meaning] :
             {std::pair("true", 1), {"false", 0}, {"f32", 32}, {"i32", 32}, {"f64", 64}}) {
            if (m_scanner.accept(word)) {
                return meaning;
            }
        }
        const std::int64_t number = m_scanner.number();
        if (m_scanner.accept(":")) {
            m_scanner.word();
        }
        return number;
    }

    const TypeReader& m_reader;
    Scanner m_scanner;
    int m_depth;
};

void TypeReader::define(std::string_view name, std::string_view source, Span span) {
    // A longer one could make every type that uses it cost as much as the whole text.
    m_aliases.insert_or_assign(name, Alias{source, {span.begin, std::min(span.end, span.begin + maxAliasBytes)}});
    m_known = decltype(m_known)();
}

void TypeReader::setTarget(linear::Target target, std::int64_t lanes) {
    m_target = std::move(target);
    m_lanes = lanes;
    m_known = decltype(m_known)();
}

std::shared_ptr<const Typed> TypeReader::read(std::string_view text, Span span) {
    const auto [known, isNew] = m_known.try_emplace(text.substr(span.begin, span.end - span.begin));
    try {
        if (std::optional<TritonType> type = isNew ? Parser(*this, text, span).whole() : std::nullopt) {
            known->second = std::make_shared<const Typed>(Typed{std::move(*type)});
        }
    } catch (const InputError& error) {
        known->second = std::make_shared<const Typed>(Typed{std::nullopt, error.diagnostic()});
    }
    return known->second;
}

bool isLayoutAttribute(std::string_view name) {
    return isAmong(name.substr(0, name.find('.')), "#ttg #ttng #triton_gpu #triton_nvidia_gpu") &&
           !name.ends_with("_memory");
}

} // namespace warplens::ttgir
