#include "core/lang/evaluator.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/lang/builtin_names.hpp"
#include "core/lang/expression_parser.hpp"
#include "core/lang/parser.hpp"
#include "core/lang/printed_forms.hpp"
#include "core/layout/coordinates.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace warplens {
namespace {

bool bareIntegersAreStatic(const Program& program, std::optional<Dialect> chosen) {
    const Dialect dialect = chosen.value_or(program.hasPrintedLiteral ? Dialect::Printed : Dialect::Cpp);
    return dialect == Dialect::Python || (dialect == Dialect::Printed && !program.hasStaticMark);
}

/// Names let a short text describe a huge tuple, as `a = (a,a)` does when it is repeated.
void requireModest(const Value& value) {
    if (!hasLayout(value) && value.get<IntTuple>() == nullptr && value.get<Tiler>() == nullptr) {
        return;
    }
    std::size_t leaves = 0;
    const auto count = [&](const auto& self, const Tiler& tree, int level) -> void {
        leaves += tree.isLeaf() || tree.rank() == 0 ? 1 : 0;
        if (leaves > maxLeaves || level > maxNesting) {
            throw InputError(fmt::format("this value is past the limit of {} integers or {} levels of nesting",
                                         maxLeaves, maxNesting));
        }
        for (std::size_t mode = 0; !tree.isLeaf() && mode < tree.rank(); ++mode) {
            self(self, tree[mode], level + 1);
        }
        if (const auto* layout = tree.isLeaf() ? std::get_if<Layout>(&tree.leaf()) : nullptr) {
            self(self, tilerOf(layout->shape()), level);
        }
    };
    count(count, hasLayout(value) ? tilerOf(asShape(value)) : asTiler(value), 0);
}

bool hasStaticInteger(const Value& layout) {
    return std::ranges::any_of(flatModes(asLayout(layout)),
                               [](const Mode& mode) { return mode.extent.isStatic() || mode.stride.isStatic(); });
}

/// True for the name of a function that is a type in C++, and so takes its arguments in `<>`.
bool isTypeTemplate(const Node& node) {
    return node.kind == NodeKind::Name && (node.text.front() <= 'Z' || node.text == "tuple");
}

bool takesPointer(std::string_view function) {
    return function.ends_with("mem_ptr") || function == "make_tensor" || function.ends_with("_cast");
}

class Evaluator {
public:
    /// `inputIsStatic` carries the input's rule for bare integers over to the text of options.
    Evaluator(const Catalogue& catalogue, std::optional<Dialect> dialect, bool inputIsStatic)
        : m_catalogue(catalogue), m_dialect(dialect), m_inputIsStatic(inputIsStatic) {}

    /// Runs every statement. Gives the last one's value and span.
    std::pair<Value, Span> run(const Program& program) {
        if (program.statements.empty()) {
            throw InputError("the input is empty",
                             "give an atom's name, a PTX instruction, a block that CuTe printed, or a layout");
        }
        m_bareIsStatic = bareIntegersAreStatic(program, m_dialect) || (m_inputIsStatic && !program.hasStaticMark);
        m_mixesNotations = !m_dialect && program.hasStaticMark;
        Value last = Integer();
        for (const Statement& statement : program.statements) {
            last = valueOf(statement.value);
            if (!statement.name.empty()) {
                m_scope[statement.name] = m_names.size();
                m_names.push_back({statement.name, last, statement.namesType});
            }
        }
        return {std::move(last), program.statements.back().value.span};
    }

    /// Runs text given with a command-line option, where a span would point into the wrong text.
    Value runOption(std::string_view option, std::string_view text) {
        const std::size_t firstWarning = m_warnings.size();
        try {
            Value value = run(parse(text)).first;
            for (std::size_t i = firstWarning; i < m_warnings.size(); ++i) {
                m_warnings[i].span.reset();
            }
            return value;
        } catch (const InputError& error) {
            throw InputError(fmt::format("in {} '{}': {}", option, shortened(text, 80), error.what()),
                             error.diagnostic().hint);
        }
    }

    Evaluation finish(Value subject, std::optional<Span> span) {
        return {std::move(subject), span, std::move(m_names), std::move(m_warnings)};
    }

private:
    Value valueOf(const Node& node) {
        throwIfCancelled();
        return at(node.span, [&] {
            Value value = dispatch(node);
            requireModest(value);
            return value;
        });
    }

    Value dispatch(const Node& node) {
        const Evaluate part = [&](const Node& child) { return valueOf(child); };
        switch (node.kind) {
        case NodeKind::Number:
            return integer(node.number);
        case NodeKind::Name:
        case NodeKind::Member:
        case NodeKind::Mnemonic:
            return apply(node, {}, node.span);
        case NodeKind::Call:
            return apply(node.children.front(), std::span(node.children).subspan(1), node.span);
        case NodeKind::Tuple:
            return tuple(node);
        case NodeKind::Layout:
            return layout(node);
        case NodeKind::Arithmetic:
            return arithmetic(node);
        case NodeKind::Pointer:
            return Iterator{Iterator::Kind::Pointer, valueOf(node.children.front()).as<ElementType>().bits};
        case NodeKind::Address:
            return valueOfAddress(node, part);
        case NodeKind::Chain:
            return valueOfChain(node, part);
        case NodeKind::Block:
            return valueOfBlock(node, part);
        case NodeKind::Mixed:
        case NodeKind::Field:
            break;
        }
        throw InputError("this belongs between a swizzle and a layout");
    }

    [[nodiscard]] Integer integer(const Integer& written) const {
        return m_bareIsStatic && written.isKnown() ? Integer(written.number(), Integer::Kind::Static, written.basis())
                                                   : written;
    }

    IntTuple intTupleOf(const Node& node) {
        return at(node.span, [&] { return valueOf(node).as<IntTuple>(); });
    }

    Value tuple(const Node& node) {
        Tiler::Modes modes;
        for (const Node& child : node.children) {
            modes.push_back(at(child.span, [&] { return asTiler(valueOf(child)); }));
        }
        return valueOfTiler(Tiler(std::move(modes)));
    }

    Layout layout(const Node& node) {
        const IntTuple shape = intTupleOf(node.children[0]);
        at(node.children[0].span, [&] { requireExtents(shape); });
        return at(node.children[1].span, [&] { return Layout(shape, intTupleOf(node.children[1])); });
    }

    Value arithmetic(const Node& node) {
        const Value first = valueOf(node.children[0]);
        if (const auto* pointer = first.get<Iterator>(); pointer != nullptr && node.text == "+") {
            Iterator moved = *pointer;
            moved.position = sum(moved.position, intTupleOf(node.children[1]));
            return moved;
        }
        const Integer left = at(node.children[0].span, [&] { return asInteger(first); });
        const Integer right = at(node.children[1].span, [&] { return asInteger(valueOf(node.children[1])); });
        switch (node.text.front()) {
        case '+':
            return left + right;
        case '-':
            return left - right;
        case '*':
            return left * right;
        case '/':
            return left / right;
        default:
            return left % right;
        }
    }

    /// In `<>` every integer is a constant, whatever the dialect.
    Value templateArgument(const Node& node) {
        Value value = valueOf(node);
        const auto* const tuple = value.get<IntTuple>();
        if (tuple == nullptr || !tuple->isLeaf() || !tuple->leaf().isKnown()) {
            return value;
        }
        return Integer(tuple->leaf().number(), Integer::Kind::Static, tuple->leaf().basis());
    }

    /// True for an expression that starts from a name that was never declared, such as `C` or `storage.smem.data()`.
    [[nodiscard]] bool isUndeclared(const Node& node) const {
        if (node.kind == NodeKind::Member || node.kind == NodeKind::Call || node.kind == NodeKind::Arithmetic) {
            const Node& start = node.children.front();
            const bool callsFunction =
                node.text == "(" && start.kind == NodeKind::Name && findFunction(start.text) != nullptr;
            return !callsFunction && isUndeclared(start);
        }
        return node.kind == NodeKind::Name && node.children.empty() && !m_scope.contains(node.text);
    }

    void addArguments(Call& call, std::span<const Node> nodes) {
        for (const Node& node : nodes) {
            // A pointer is opaque, and needs no declaration.
            const bool isOpaque = call.arguments.empty() && takesPointer(call.name) && isUndeclared(node);
            call.arguments.push_back(isOpaque ? Value(Iterator()) : valueOf(node));
            if (node.kind == NodeKind::Layout && m_mixesNotations && !hasStaticInteger(call.arguments.back())) {
                m_warnings.push_back({"these integers are dynamic, because the text marks its static ones with '_'",
                                      "write _8 for a static 8", node.span});
            }
            call.spans.push_back(node.span);
        }
    }

    /// Evaluates `callee(arguments)`, or `callee` alone, which is the same as with none.
    Value apply(const Node& callee, std::span<const Node> arguments, Span span) {
        Call call{callee.text};
        Value value = applied(callee, arguments, call);
        for (Diagnostic& warning : call.warnings) {
            warning.span = span;
            m_warnings.push_back(std::move(warning));
        }
        return value;
    }

    Value applied(const Node& callee, std::span<const Node> arguments, Call& call) {
        const bool isNamed = callee.kind == NodeKind::Name && !m_scope.contains(callee.text);
        std::optional<Value> value;
        if (callee.kind == NodeKind::Member) {
            addArguments(call, std::span(callee.children).first(1));
            value = memberOfTag(call);
        } else if (isNamed && isOperationWithArguments(callee)) {
            return operationWithArguments(callee, call);
        } else if (callee.kind == NodeKind::Mnemonic) {
            value = valueOfEntry(m_catalogue.require(callee.text), call);
        } else if (!isNamed) {
            value = callee.kind == NodeKind::Name ? m_names[m_scope.at(callee.text)].value : valueOf(callee);
        }
        if (!value) {
            if (const Function* function = findFunction(callee.text)) {
                return callFunction(*function, callee, arguments, call);
            }
            value = at(callee.span, [&] { return builtin(callee, call); });
        }
        if (arguments.empty()) {
            return *value;
        }
        call.arguments = {*value};
        call.spans = {callee.span};
        addArguments(call, arguments);
        const bool isType = callee.kind == NodeKind::Name && !isNamed && m_names[m_scope.at(callee.text)].isType;
        return isType ? construct(call) : subscript(call);
    }

    Value callFunction(const Function& function, const Node& callee, std::span<const Node> arguments, Call& call) {
        const bool isType = isTypeTemplate(callee);
        for (const Node& node : std::span(callee.children).subspan(callee.kind == NodeKind::Member ? 1 : 0)) {
            (isType ? call.arguments : call.templateArguments).push_back(templateArgument(node));
            call.spans.resize(call.arguments.size(), node.span);
        }
        if (!call.arguments.empty() && isType && !arguments.empty()) {
            call.arguments = {invoke(function, call)};
            call.spans = {callee.span};
            addArguments(call, arguments);
            return construct(call);
        }
        addArguments(call, arguments);
        return invoke(function, call);
    }

    Value builtin(const Node& node, Call& call) {
        if (node.kind == NodeKind::Member) {
            throw InputError(fmt::format("{} has no member '{}'", kindOf(call[0]), shortened(node.text, 100)),
                             didYouMean(node.text, functionNames()));
        }
        for (const Node& argument : node.children) {
            call.templateArguments.push_back(templateArgument(argument));
        }
        if (std::optional<Value> value = builtinValue(call, m_catalogue)) {
            return std::move(*value);
        }
        std::vector<std::string_view> known = builtinNames(m_catalogue);
        std::ranges::copy(functionNames(), std::back_inserter(known));
        for (const auto& [name, index] : m_scope) {
            known.emplace_back(name);
        }

        throw InputError(fmt::format("unknown name '{}'", shortened(node.text, 100)), didYouMean(node.text, known));
    }

    /// `MMA_Traits<Operation, arguments…>` is another way to write `Operation<arguments…>`.
    static bool isOperationWithArguments(const Node& node) {
        return (node.text == "MMA_Traits" || node.text == "MMA_Atom") && node.children.size() > 1;
    }

    Value operationWithArguments(const Node& node, Call& call) {
        for (const Node& argument : std::span(node.children).subspan(1)) {
            call.templateArguments.push_back(templateArgument(argument));
        }
        const Node& operation = node.children.front();
        return valueOfEntry(
            at(operation.span, [&]() -> const CatalogueEntry& { return m_catalogue.require(operation.text); }), call);
    }

    const Catalogue& m_catalogue;
    std::optional<Dialect> m_dialect;
    bool m_inputIsStatic;
    bool m_bareIsStatic = false;
    bool m_mixesNotations = false;
    std::vector<Binding> m_names;
    std::map<std::string, std::size_t> m_scope; ///< Each name's latest entry in m_names.
    std::vector<Diagnostic> m_warnings;
};

} // namespace

Evaluation evaluate(std::string_view source, const Catalogue& catalogue, const EvaluationOptions& options) {
    const Program program = parse(source);
    Evaluator evaluator(catalogue, options.dialect, bareIntegersAreStatic(program, options.dialect));
    for (const std::string& definition : options.definitions) {
        if (definition.find('=') == std::string::npos) {
            throw InputError(fmt::format("-D takes NAME=VALUE, but got '{}'", shortened(definition, 80)));
        }
        static_cast<void>(evaluator.runOption("-D", definition));
    }
    auto [last, span] = evaluator.run(program);
    if (options.select.empty()) {
        return evaluator.finish(std::move(last), span);
    }
    return evaluator.finish(evaluator.runOption("--select", options.select), std::nullopt);
}

} // namespace warplens
