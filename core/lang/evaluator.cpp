#include "core/lang/evaluator.hpp"

#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/lang/blocks.hpp"
#include "core/lang/parser.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>

namespace warplens {
namespace {

bool bareIntegersAreStatic(const Program& program, std::optional<Dialect> chosen) {
    const Dialect dialect = chosen.value_or(program.hasPrintedLiteral ? Dialect::Printed : Dialect::Cpp);
    return dialect == Dialect::Python || (dialect == Dialect::Printed && !program.hasStaticMark);
}

class Evaluator {
public:
    Evaluator(const Catalogue& catalogue, std::optional<Dialect> dialect)
        : m_catalogue(catalogue), m_dialect(dialect) {}

    /// Runs every statement. Gives the last one's value and span.
    std::pair<Value, Span> run(std::string_view source) {
        const Program program = parse(source);
        if (program.statements.empty()) {
            throw InputError("the input is empty",
                             "give an atom's name, a PTX instruction, a block that CuTe printed, or a layout");
        }
        m_bareIsStatic = bareIntegersAreStatic(program, m_dialect);
        Value last = IntTuple(Integer());
        for (const Statement& statement : program.statements) {
            last = valueOf(statement.value);
            if (!statement.name.empty()) {
                m_scope[statement.name] = m_names.size();
                m_names.push_back({statement.name, last});
            }
        }
        return {std::move(last), program.statements.back().value.span};
    }

    /// Runs text given with a command-line option, where a span would point into the wrong text.
    Value runOption(std::string_view option, std::string_view text) {
        const std::size_t firstWarning = m_warnings.size();
        try {
            Value value = run(text).first;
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
        return at(node.span, [&] { return dispatch(node); });
    }

    Value dispatch(const Node& node) {
        switch (node.kind) {
        case NodeKind::Number:
            return IntTuple(integer(node.number));
        case NodeKind::Name:
            return named(node);
        case NodeKind::Mnemonic:
            return noted(m_catalogue.mma(node.text), node.span);
        case NodeKind::Tuple:
            return tuple(node);
        case NodeKind::Layout:
            return layout(node);
        case NodeKind::Call:
            return call(node);
        case NodeKind::Arithmetic:
            return IntTuple(arithmetic(node));
        case NodeKind::Block:
            return valueOfBlock(node, [&](const Node& line) { return valueOf(line); });
        case NodeKind::Member:
        case NodeKind::Field:
            break;
        }
        throw InputError(fmt::format("{} has no member '{}'", kindOf(valueOf(node.children.front())), node.text));
    }

    [[nodiscard]] Integer integer(const Integer& written) const {
        return m_bareIsStatic && written.isKnown() ? Integer(written.number(), Integer::Kind::Static, written.basis())
                                                   : written;
    }

    IntTuple intTupleOf(const Node& node) {
        return at(node.span, [&] { return asIntTuple(dispatch(node)); });
    }

    IntTuple tuple(const Node& node) {
        IntTuple::Modes modes;
        for (const Node& child : node.children) {
            modes.push_back(intTupleOf(child));
        }
        return IntTuple(std::move(modes));
    }

    Layout layout(const Node& node) {
        const IntTuple shape = intTupleOf(node.children[0]);
        at(node.children[0].span, [&] { requireExtents(shape); });
        return at(node.children[1].span, [&] { return Layout(shape, intTupleOf(node.children[1])); });
    }

    Integer arithmetic(const Node& node) {
        const Integer left = asInteger(valueOf(node.children[0]));
        const Integer right = asInteger(valueOf(node.children[1]));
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

    Value named(const Node& node) {
        if (const auto found = m_scope.find(node.text); found != m_scope.end()) {
            return m_names[found->second].value;
        }
        if ((node.text == "MMA_Atom" || node.text == "MMA_Traits") && node.children.size() == 1) {
            return asMmaAtom(valueOf(node.children.front()));
        }
        if (const CatalogueEntry* entry = m_catalogue.find(node.text)) {
            return noted(mmaAtomOf(*entry), node.span);
        }
        std::vector<std::string_view> known = m_catalogue.names();
        for (const Binding& binding : m_names) {
            known.emplace_back(binding.name);
        }
        throw InputError(fmt::format("unknown name '{}'", shortened(node.text, 100)), didYouMean(node.text, known));
    }

    /// `Type{}` is that type's one value, and `print(x)` stands for x.
    Value call(const Node& node) {
        const Node& callee = node.children.front();
        const bool prints = callee.text == "print" || callee.text == "print_latex" || callee.text == "print_layout";
        if (prints && node.children.size() == 2) {
            return valueOf(node.children[1]);
        }
        Value value = valueOf(callee);
        if (node.children.size() > 1) {
            throw InputError(kindOf(value) + " takes no arguments");
        }
        return value;
    }

    MmaAtom noted(MmaAtom atom, Span span) {
        if (atom.instruction && atom.instruction->erratum) {
            const Erratum& erratum = *atom.instruction->erratum;
            m_warnings.push_back({fmt::format("this is the layout of {} that the hardware confirms; CuTe 4.3.5 has {}",
                                              toString(erratum.operand), erratum.printed),
                                  erratum.cause, span});
        }
        return atom;
    }

    const Catalogue& m_catalogue;
    std::optional<Dialect> m_dialect;
    bool m_bareIsStatic = false;
    std::vector<Binding> m_names;
    std::map<std::string, std::size_t> m_scope; ///< Each name's latest entry in m_names.
    std::vector<Diagnostic> m_warnings;
};

} // namespace

Evaluation evaluate(std::string_view source, const Catalogue& catalogue, const EvaluationOptions& options) {
    Evaluator evaluator(catalogue, options.dialect);
    for (const std::string& definition : options.definitions) {
        if (definition.find('=') == std::string::npos) {
            throw InputError(fmt::format("-D takes NAME=VALUE, but got '{}'", shortened(definition, 80)));
        }
        static_cast<void>(evaluator.runOption("-D", definition));
    }
    auto [last, span] = evaluator.run(source);
    if (options.select.empty()) {
        return evaluator.finish(std::move(last), span);
    }
    return evaluator.finish(evaluator.runOption("--select", options.select), std::nullopt);
}

} // namespace warplens
