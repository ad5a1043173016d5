#include "core/lang/ttgir/module.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/ttgir/operation.hpp"
#include "core/lang/ttgir/scanner.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::ttgir {
namespace {

using linear::MemoryUse;
using linear::TritonType;

constexpr int maxRegionDepth = 128;
constexpr std::size_t maxResults = 1024;
constexpr std::size_t maxDefinitions = 200'000;

/// The text that follows `key` and its `=` in a dictionary of attributes, without quotes.
std::string_view attributeIn(std::string_view dictionary, std::string_view key) {
    const std::size_t at = dictionary.find(key);
    const std::vector<std::string_view> words =
        split(at == std::string_view::npos ? "" : dictionary.substr(at + key.size(), 80), "\" =,}\n");
    return words.empty() ? "" : words.front();
}

class Reader {
public:
    explicit Reader(std::string_view source) : m_source(source), m_scanner(source, {0, source.size()}) {}

    Module run() && {
        while (!m_scanner.atEnd()) {
            readRegion(0);
            m_scanner.token();
        }
        nameDefinitions();
        return std::move(m_module);
    }

private:
    struct Binding {
        std::size_t definition = 0;
        bool isRepeated = false;
    };

    /// A transfer's ends, as places among the definitions.
    struct Ends {
        std::optional<std::size_t> from;
        std::optional<std::size_t> to;
    };

    void readRegion(int depth) {
        if (depth > maxRegionDepth) {
            throw InputError(m_scanner.since(m_scanner.position()),
                             fmt::format("regions are nested deeper than the limit of {}", maxRegionDepth));
        }
        while (!m_scanner.atEnd() && m_scanner.peek() != '}') {
            throwIfCancelled();
            const char first = m_scanner.peek();
            if (first == '#' || first == '!' || first == '<' || m_scanner.sees("tensor<")) {
                readAliasOrType();
            } else {
                m_module.lastType.reset();
                readOperation(depth);
            }
        }
    }

    std::int32_t lineOf(std::size_t position) {
        m_line += static_cast<std::int32_t>(std::ranges::count(m_source.substr(m_counted, position - m_counted), '\n'));
        m_counted = position;
        return m_line;
    }

    /// Takes a type or an attribute, without reading it.
    Span skipType() {
        const std::size_t begin = m_scanner.position();
        m_scanner.word();
        if (m_scanner.peek() == '<' && (m_scanner.position() == begin || !m_scanner.startsLine())) {
            m_scanner.skipBrackets();
        }
        return m_scanner.since(begin);
    }

    std::size_t define(std::string name, Span span) {
        if (m_module.definitions.size() == maxDefinitions) {
            throw InputError(span, fmt::format("the module has more values than the limit of {}", maxDefinitions));
        }
        const auto [binding, isNew] = m_bindings.try_emplace(name);
        binding->second = {m_module.definitions.size(), !isNew};
        m_module.definitions.push_back({std::move(name), span, lineOf(span.begin)});
        return binding->second.definition;
    }

    [[nodiscard]] std::optional<std::size_t> definitionOf(std::string_view name) const {
        const auto found = m_bindings.find(std::string(name));
        return found != m_bindings.end() ? std::optional(found->second.definition) : std::nullopt;
    }

    void readAliasOrType() {
        const Span name = skipType();
        if (!m_scanner.accept("=")) {
            m_module.lastType = m_module.types.read(m_source, name);
            m_module.lastTypeSpan = name;
            m_scanner.skipLine();
            return;
        }
        const Span value = skipType();
        m_scanner.skipLine();
        const std::string_view text = m_scanner.textOf(value);
        if (text != "loc") {
            m_module.types.define(m_scanner.textOf(name), m_source, value);
        }
        if (isLayoutAttribute(text.substr(0, text.find('<')))) {
            const std::size_t alias = define(std::string(m_scanner.textOf(name)), name);
            m_module.definitions[alias].type = m_module.types.read(m_source, value);
            m_module.lastType.reset();
        }
    }

    /// Reads `%a, %b:2 =`, and returns the places of the new definitions.
    std::vector<std::size_t> readResults() {
        std::vector<std::size_t> results;
        while (m_scanner.peek() == '%') {
            const std::size_t begin = m_scanner.position();
            const std::string name(m_scanner.word());
            const Span span = m_scanner.since(begin);
            const std::int64_t count = m_scanner.accept(":") ? parseNumber(m_scanner.word()).value_or(0) : 0;
            if (static_cast<std::size_t>(count) + results.size() > maxResults) {
                throw InputError(span, fmt::format("an operation has more results than the limit of {}", maxResults));
            }
            for (std::int64_t i = 0; i < std::max<std::int64_t>(1, count); ++i) {
                results.push_back(define(count > 0 ? fmt::format("{}#{}", name, i) : name, span));
            }
            if (!m_scanner.accept(",")) {
                break;
            }
        }
        m_scanner.accept("=");
        return results;
    }

    /// An operation may go on in the next line if the punctuation says so.
    bool endsOperation(const Operation& operation, std::string_view last, int parentheses) {
        if (m_scanner.atEnd() || m_scanner.peek() == '}') {
            return true;
        }
        if (!m_scanner.startsLine()) {
            return false;
        }
        Scanner ahead = m_scanner;
        const std::string_view next = ahead.token();
        const bool setsValue = next.starts_with('%') && ahead.peek() == '=' && !operation.name.starts_with("scf.");
        return setsValue ||
               (parentheses <= 0 && !isAmong(last, ", -> * to : =") && !next.starts_with("partition") &&
                !isAmong(next, ": , -> * { to default else do iter_args attributes loc")) ||
               (operation.name.starts_with('^') && last == ":");
    }

    bool seesRegion() {
        Scanner ahead = m_scanner;
        ahead.token();
        const std::string_view first = ahead.token();
        const char second = ahead.peek();
        return first.starts_with('%') || first.starts_with('^') ||
               (second != '=' && second != ',' && (second != '}' || ahead.startsLine()));
    }

    void readAttributes(Operation& operation) {
        const std::size_t begin = m_scanner.position();
        m_scanner.skipBrackets();
        const std::string_view text = m_scanner.textOf(m_scanner.since(begin));
        if (operation.name == "module") {
            const std::string_view target = attributeIn(text, ".target");
            const std::string_view model =
                target.empty() ? attributeIn(text, ".compute-capability") : target.substr(target.find(':') + 1);
            const auto sm = static_cast<int>(std::clamp<std::int64_t>(parseNumber(model).value_or(0), 0, 999));
            m_module.types.setTarget({sm, target.starts_with("hip") ? printable(model) : ""},
                                     parseNumber(attributeIn(text, ".threads-per-warp")).value_or(0));
        } else if (operation.name.ends_with("global_to_local")) {
            operation.contiguity = parseNumber(attributeIn(text, "contiguity")).value_or(0);
        }
    }

    /// Reads an operand, or else a block's argument: `%a: type`, or a loop's `%a = %first`.
    void readValue(Operation& operation, bool isInParentheses) {
        const std::size_t begin = m_scanner.position();
        const std::string_view name = m_scanner.word();
        const Span span = m_scanner.since(begin);
        if (isInParentheses && m_scanner.accept(":")) {
            const std::size_t argument = define(std::string(name), span);
            m_module.definitions[argument].type = m_module.types.read(m_source, skipType());
        } else if (isInParentheses && m_scanner.accept("=")) {
            const std::optional<std::size_t> first = definitionOf(m_scanner.word());
            const std::size_t argument = define(std::string(name), span);
            m_module.definitions[argument].type = first ? m_module.definitions[*first].type : nullptr;
        } else {
            operation.operands.push_back(name);
        }
    }

    /// Reads the next part of an operation, and returns it if it is a single token. `types` is the list that a type
    /// goes to, or null while none is expected.
    std::string_view readPart(Operation& operation, std::vector<Span>* types, int parentheses, int depth) {
        const char next = m_scanner.peek();
        if (next == '%') {
            readValue(operation, parentheses > 0);
        } else if (next == '{' && seesRegion()) {
            m_scanner.token();
            readRegion(depth + 1);
            m_scanner.accept("}");
        } else if (next == '{') {
            readAttributes(operation);
        } else if (m_scanner.sees("loc(")) {
            m_scanner.word();
            m_scanner.skipBrackets();
        } else if (types != nullptr && (next == '!' || next == '<' || isNameCharacter(next)) &&
                   !m_scanner.sees("to ")) {
            types->push_back(skipType());
        } else if (next == '<') {
            m_scanner.skipBrackets();
        } else {
            return m_scanner.token();
        }
        return {};
    }

    void readOperation(int depth) {
        const std::int32_t line = lineOf(m_scanner.position());
        const std::vector<std::size_t> results = readResults();
        const std::string_view name = m_scanner.token();
        Operation operation{name.starts_with('"') ? name.substr(1, name.size() - 2) : name};
        std::vector<Span>* types = nullptr;
        int parentheses = 0;
        for (std::string_view last; !endsOperation(operation, last, parentheses);) {
            last = readPart(operation, types, parentheses, depth);
            parentheses += static_cast<int>(last == "(") - static_cast<int>(last == ")");
            if (parentheses == 0 && last == ":") {
                types = operation.hasArrow ? nullptr : &operation.typesBefore;
            } else if (parentheses == 0 && (last == "->" || (last == "to" && types != nullptr))) {
                operation.hasArrow = true;
                types = &operation.typesAfter;
            }
        }
        for (std::size_t i = 0; i < results.size(); ++i) {
            Definition& definition = m_module.definitions[results[i]];
            definition.type = typeOf(resultTypeOf(operation, i, results.size()), operation, definition.span);
            definition.isProduct = isAmong(unqualified(operation.name), "dot dot_scaled warp_group_dot tmem_load");
        }
        addTransfer(operation, line, results.empty() ? std::nullopt : std::optional(results.front()));
    }

    std::shared_ptr<const Typed> typeOf(const ResultType& result, const Operation& operation, Span name) {
        using enum ResultType::Rule;
        std::shared_ptr<const Typed> written =
            result.rule != None ? m_module.types.read(m_source, result.span) : nullptr;
        if (written && result.rule == Unknown) {
            return std::make_shared<const Typed>(Typed{
                std::nullopt,
                {fmt::format("the text of {} does not tell the type of its result", shortened(operation.name, 60)),
                 "choose a type instead", name}});
        }
        const std::optional<Value> value = written ? written->value : std::nullopt;
        if (!value || result.rule == Same) {
            return written;
        }
        TritonType type = value->as<TritonType>();
        std::string& element = type.facts.element;
        if (const std::size_t open = element.find('<'); open != std::string::npos) {
            element = element.substr(open + 1, element.find_first_of(",>") - open - 1);
        }
        element = result.rule == Mask ? "i1" : element;
        return std::make_shared<const Typed>(Typed{std::move(type)});
    }

    void addTransfer(const Operation& operation, std::int32_t line, std::optional<std::size_t> result) {
        const std::string_view name = unqualified(operation.name);
        if (!isAmong(name, "convert_layout local_load local_store local_alloc async_copy_global_to_local") ||
            operation.operands.empty() || operation.typesBefore.empty() || operation.typesAfter.empty()) {
            return;
        }
        Transfer transfer{Transfer::Kind::Store, std::string(name), line};
        Ends ends{definitionOf(operation.operands.front()), result};
        if (isAmong(name, "convert_layout local_load")) {
            transfer.kind = name == "local_load" ? Transfer::Kind::Load : Transfer::Kind::Conversion;
        } else if (name != "local_alloc") {
            transfer.kind = name == "local_store" ? Transfer::Kind::Store : Transfer::Kind::AsyncCopy;
            ends.to = operation.operands.size() > 1 ? definitionOf(operation.operands[1]) : std::nullopt;
        }
        if (!readEnd(transfer, transfer.from, operation.typesBefore.front(), ends.from) ||
            !readEnd(transfer, transfer.to, operation.typesAfter.front(), ends.to)) {
            return;
        }
        std::optional<Value>& tensor = (transfer.kind == Transfer::Kind::Load ? transfer.to : transfer.from).value;
        if (tensor && transfer.kind != Transfer::Kind::Conversion) {
            tensor = withUse(*tensor,
                             {static_cast<MemoryUse::Kind>(static_cast<int>(transfer.kind) - 1), operation.contiguity});
        }
        m_module.transfers.push_back(std::move(transfer));
        m_ends.push_back(ends);
    }

    /// False if the type is no tensor. `definition` is dropped unless it has that type.
    bool readEnd(Transfer& transfer, Transfer::End& end, Span span, std::optional<std::size_t>& definition) {
        const std::shared_ptr<const Typed> type = m_module.types.read(m_source, span);
        if (!type) {
            return false;
        }
        end = {std::string(m_scanner.textOf(span)), type->value};
        transfer.whyNot = type->value ? transfer.whyNot : type->whyNot;
        const std::shared_ptr<const Typed> own = definition ? m_module.definitions[*definition].type : nullptr;
        if (own != type && (!own || textOf(*own) != textOf(*type))) {
            definition.reset();
        }
        return true;
    }

    static std::string textOf(const Typed& type) { return type.value ? toString(*type.value) : ""; }

    /// Keeps the definitions that have a tensor's type, and tells apart those of one name.
    void nameDefinitions() {
        std::vector<Definition>& all = m_module.definitions;
        for (Definition& definition : all) {
            definition.name += m_bindings.at(definition.name).isRepeated ? fmt::format("@{}", definition.line) : "";
        }
        for (std::size_t i = 0; i < m_ends.size(); ++i) {
            Transfer& transfer = m_module.transfers[i];
            const auto [from, to] = m_ends[i];
            transfer.from.name = from ? all[*from].name : transfer.from.name;
            transfer.to.name = to ? all[*to].name : transfer.to.name;
        }
        std::erase_if(all, [](const Definition& definition) { return !definition.type; });
    }

    std::string_view m_source;
    Scanner m_scanner;
    Module m_module;
    std::unordered_map<std::string, Binding> m_bindings; ///< The latest definition of each name.
    std::vector<Ends> m_ends;                            ///< Those of each transfer.
    std::size_t m_counted = 0;                           ///< The position up to which lines have been counted.
    std::int32_t m_line = 1;
};

} // namespace

bool isTtgir(std::string_view source) {
    Scanner scanner(source, {0, source.size()});
    const std::string_view first = scanner.word();
    if (first == "tensor") {
        // CuTe has a function tensor<1>(…).
        return scanner.accept("<") && isDigit(scanner.peek()) && holds(scanner.word(), "x");
    }
    const bool isAlias = (first.starts_with('#') || first.starts_with('!')) && first.size() > 1 && scanner.accept("=");
    const bool isOperation =
        first == "module" || first.starts_with('%') || first.starts_with("tt.") || first.starts_with("ttg.");
    return isLayoutAttribute(first) || first.ends_with(".memdesc") ||
           ((isAlias || isOperation) && (holds(source, "ttg.") || holds(source, "#ttng.") ||
                                         holds(source, "triton_gpu.") || holds(source, "tt.func")));
}

Module readModule(std::string_view source) {
    requireSourceSize(source.size());
    return Reader(source).run();
}

Value withUse(const Value& value, MemoryUse use) {
    TritonType type = value.as<TritonType>();
    type.facts.use = use;
    return type;
}

} // namespace warplens::ttgir
