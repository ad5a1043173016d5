#include "core/lang/eval/builtins/jit_arguments.hpp"

#include "core/lang/eval/builtins/host_tensors.hpp"

#include <algorithm>

namespace warplens {
namespace {

/// Returns true for a value that exists only while the DSL traces, such as a layout.
bool isOfTracedCode(const Term& term) {
    const Value* const value = term.value();
    return value != nullptr && term.get<IntTuple>() == nullptr && term.get<Tensor>() == nullptr &&
           term.get<Iterator>() == nullptr && term.get<ElementType>() == nullptr && term.get<Symbol>() == nullptr &&
           !term.isNone();
}

/// Code that was pasted out of a kernel has nothing around it to say so. It shows in what a call passes or expects
/// back, since the host can do neither with a layout.
bool isCalledByHost(const Statement& function, const ArgumentList& arguments) {
    return arguments.caller == Caller::Compiler || (arguments.caller == Caller::Host && !returnsValue(function.body) &&
                                                    std::ranges::none_of(arguments.terms, isOfTracedCode));
}

/// Makes the integers and the PyTorch tensors in an argument dynamic.
class RunTimeArgument {
public:
    RunTimeArgument(Interpreter& interpreter, Span span, bool isOfKernel)
        : m_interpreter(interpreter), m_span(span), m_isOfKernel(isOfKernel) {}

    Term of(const Term& argument) {
        const auto depth = m_interpreter.budget().deeper();
        m_interpreter.budget().step(m_span);
        if (argument.details().family == TypeFamily::Torch) {
            return withDynamicLayout(argument);
        }
        if (argument.scope() != nullptr) {
            return ofObject(*argument.scope());
        }
        if (isCollectionOf(argument, Collection::Kind::Dictionary)) {
            std::vector<Term> entries = argument.collection()->items;
            for (std::size_t value = 1; value < entries.size(); value += 2) {
                entries[value] = of(entries[value]);
            }
            return m_interpreter.heap().allocated(Term::ofItems(std::move(entries), Collection::Kind::Dictionary));
        }
        if (!isTuple(argument) || argument.details().family != TypeFamily::Plain) {
            return asDynamic(argument);
        }
        std::vector<Term> items = itemsOf(argument);
        std::ranges::transform(items, items.begin(), [&](const Term& item) { return of(item); });
        const bool isList = isCollectionOf(argument, Collection::Kind::List);
        return m_interpreter.heap().allocated(
            Term::ofItems(std::move(items), isList ? Collection::Kind::List : Collection::Kind::Tuple));
    }

private:
    /// A dataclass is passed field by field, unless it says itself which of its values are dynamic. Only a kernel also
    /// takes a `NamedTuple` or a `SimpleNamespace` apart, and it does not look at their annotations.
    Term ofObject(Scope& object) {
        if (object.kind != Scope::Kind::Object || object.member("__extract_mlir_values__") != nullptr) {
            return object;
        }
        const Scope* const type = object.bases.empty() ? nullptr : object.bases.front().scope();
        const bool isDataclass =
            type != nullptr && type->definition != nullptr && hasDecorator(*type->definition, "dataclass");
        if (!isDataclass && !m_isOfKernel) {
            return object;
        }
        return m_interpreter.python().withFields(object, [&](const Term& field, bool isConstexpr) {
            return isConstexpr && isDataclass ? field : of(field);
        });
    }

    Interpreter& m_interpreter;
    Span m_span;
    bool m_isOfKernel;
};

/// `cute.compile` needs only the types of the arguments, so a tuple of zeros holds the place of sizes.
std::optional<Term> placeholderOf(const Term& argument) {
    const auto* const numbers = argument.get<IntTuple>();
    const auto isZero = [](const Integer& number) { return number.isKnown() && number.number() == 0; };
    if (numbers == nullptr || numbers->isLeaf() || !std::ranges::all_of(numbers->leaves(), isZero)) {
        return std::nullopt;
    }
    return numbers->map([](const Integer&) { return Integer::unknown(); });
}

} // namespace

Term compiledCall(Interpreter& interpreter, const CallSite& site, Environment env) {
    CallSite traced = site;
    traced.arguments = {.caller = Caller::Compiler};
    for (std::size_t i = 1; i < site.arguments.size(); ++i) {
        traced.arguments.add(site[i], site.arguments.spans[i], site.arguments.keywords[i]);
    }
    return interpreter.names().applied(site[0], false, traced, env);
}

Term asReceived(Interpreter& interpreter, const Term& argument, const Parameter& parameter, const Statement& function,
                const ArgumentList& arguments) {
    if (parameter.keepsStatic || argument.failure() != nullptr) {
        return argument;
    }
    const bool isKernel = hasDecorator(function, "kernel");
    // Without a call, only an annotation such as `Int32` says how a `jit` function gets an argument.
    const auto isCompiled = [&] {
        return arguments.caller == Caller::None ? !parameter.type.isAbsent() : isCalledByHost(function, arguments);
    };
    if (!isKernel && !(hasDecorator(function, "jit") && isCompiled())) {
        return argument;
    }
    if (std::optional<Term> sizes = arguments.caller == Caller::Compiler ? placeholderOf(argument) : std::nullopt) {
        return *sizes;
    }
    return attempt(parameter.span, [&] { return RunTimeArgument(interpreter, parameter.span, isKernel).of(argument); });
}

} // namespace warplens
