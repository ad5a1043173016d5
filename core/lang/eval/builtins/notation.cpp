#include "core/lang/eval/builtins/notation.hpp"

#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/library/builtin_names.hpp"
#include "core/lang/library/printed_forms.hpp"

#include <algorithm>

namespace warplens {
namespace {

Term layoutLiteral(const Node& node, const std::vector<Term>& parts) {
    if (const std::optional<Term> failure = failureAmong(parts)) {
        return *failure;
    }
    return attempt(node.span, [&]() -> Term {
        const IntTuple shape = at(node.children[0].span, [&] { return asValue(parts[0]).as<IntTuple>(); });
        at(node.children[0].span, [&] { requireExtents(shape); });
        return at(node.children[1].span, [&] { return Layout(shape, asValue(parts[1]).as<IntTuple>()); });
    });
}

/// This is thrown to stop reading a printed form when one of its parts has no value.
struct PartFailed : std::exception {
    explicit PartFailed(Term why) : failure(std::move(why)) {}
    Term failure;
};

Term printedValue(Interpreter& interpreter, const Node& node, Environment env, const LibraryContext& context) {
    PrintedReader reader{context, [&](const Node& part) -> Value {
                             Term term = interpreter.evaluate(part, env);
                             if (term.failure() != nullptr) {
                                 throw PartFailed(failureAmong({&term, 1}).value_or(term));
                             }
                             return at(part.span, [&] { return asValue(term); });
                         }};
    try {
        Term term = attempt(node.span, [&]() -> Term { return valueOfPrinted(node, reader); });
        for (Diagnostic& warning : reader.warnings) {
            interpreter.warnings().add(std::move(warning));
        }
        return term;
    } catch (const PartFailed& part) {
        return part.failure;
    }
}

bool hasStaticInteger(const Layout& layout) {
    return std::ranges::any_of(flatModes(layout),
                               [](const Mode& mode) { return mode.extent.isStatic() || mode.stride.isStatic(); });
}

/// Evaluates a cast to one of CuTe's enumerations, which is how a compiler writes `Major::K`.
Term enumeratorCast(Interpreter& interpreter, const Node& cast, Environment env) {
    const Term operand = interpreter.evaluate(cast.children[1], env);
    const std::optional<Value> member =
        operand.integer() != nullptr ? enumeratorOf(cast.children[0].text, operand.integer()->number()) : std::nullopt;
    return member ? *member : interpreter.coerced(operand, cast.children[0], env);
}

} // namespace

std::optional<Term> valueOfNotation(Interpreter& interpreter, const Node& node, Environment env,
                                    const LibraryContext& context) {
    switch (node.kind) {
    case NodeKind::Layout:
        return layoutLiteral(
            node, {interpreter.evaluate(node.children[0], env), interpreter.evaluate(node.children[1], env)});
    case NodeKind::Mnemonic:
    case NodeKind::Address:
    case NodeKind::Composition:
    case NodeKind::Block:
        return printedValue(interpreter, node, env, context);
    case NodeKind::Cast:
        return isTagFamily(node.children[0].text) ? std::optional(enumeratorCast(interpreter, node, env))
                                                  : std::nullopt;
    default:
        return std::nullopt;
    }
}

void warnIfUnmarked(Interpreter& interpreter, const Node& node, const Term& value) {
    const auto* const layout = value.get<ComposedLayout>();
    if (interpreter.program().hasStaticMark && node.kind == NodeKind::Layout && layout != nullptr &&
        !hasStaticInteger(layout->layout)) {
        interpreter.warnings().add(
            Diagnostic{"these integers are dynamic, because the text marks its static ones with '_'",
                       "write _8 for a static 8", node.span});
    }
}

} // namespace warplens
