// The value of each kind of node.

#include "core/base/scoped.hpp"
#include "core/lang/builtin_names.hpp"
#include "core/lang/interpreter.hpp"
#include "core/lang/operators.hpp"
#include "core/lang/printed_forms.hpp"

#include <fmt/core.h>

#include <charconv>

namespace warplens {
namespace {

/// Applies `work` to `parts` unless one of them is a failure.
template <class Work>
Term withParts(const Node& node, const std::vector<Term>& parts, const Work& work) {
    const std::optional<Term> failure = failureAmong(parts);
    return failure ? *failure : attempt(node.span, work);
}

Term layoutOf(const Node& node, const std::vector<Term>& parts) {
    return withParts(node, parts, [&]() -> Term {
        const IntTuple shape = at(node.children[0].span, [&] { return asValue(parts[0]).as<IntTuple>(); });
        at(node.children[0].span, [&] { requireExtents(shape); });
        return at(node.children[1].span, [&] { return Layout(shape, asValue(parts[1]).as<IntTuple>()); });
    });
}

Term realOf(const Node& node) {
    double real = 0;
    std::from_chars(node.text.data(), node.text.data() + node.text.size(), real);
    return Term::ofReal(real);
}

/// Leaves the parts of a printed form when one has no value.
struct PartFailed : std::exception {
    explicit PartFailed(Term why) : failure(std::move(why)) {}
    Term failure;
};

} // namespace

Term Interpreter::evaluate(const Node& node, Place place) {
    const Scoped depth(m_depth, m_depth + 1);
    step(node.span);
    return dispatch(node, place);
}

ArgumentList Interpreter::argumentsOf(std::span<const Node> nodes, Place place) {
    ArgumentList arguments;
    for (const Node& node : nodes) {
        if (node.kind != NodeKind::Splat) {
            const bool isKeyword = node.kind == NodeKind::Keyword;
            const Node& value = isKeyword ? node.children.front() : node;
            arguments.add(evaluate(value, place), value.span, isKeyword ? std::string_view(node.text) : "");
            continue;
        }
        const Term items = evaluate(node.children.front(), place);
        const Term checked =
            items.failure() != nullptr ? items : attempt(node.span, [&] { return Term::ofItems(itemsOf(items)); });
        for (Term& item : checked.failure() != nullptr ? std::vector{checked} : itemsOf(checked)) {
            step(node.span);
            arguments.add(std::move(item), node.span);
        }
    }
    return arguments;
}

Term Interpreter::decide(const Node& condition, Place place) {
    const Term term = evaluate(condition, place);
    if (term.failure() != nullptr) {
        return failureAmong({&term, 1}).value_or(term);
    }
    return attempt(condition.span, [&] { return truth(isTrue(term), condition.language); });
}

Term Interpreter::binary(const Node& node, Place place) {
    Term left = evaluate(node.children[0], place);
    const bool isLogical = node.op == Operator::And || node.op == Operator::Or;
    if (isLogical && left.failure() == nullptr) {
        const Term isSo = attempt(node.span, [&] { return truth(isTrue(left), node.language); });
        if (isSo.failure() != nullptr || isTrue(isSo) == (node.op == Operator::Or)) {
            return node.language == Language::Python && isSo.failure() == nullptr ? left : isSo;
        }
        return node.language == Language::Python ? evaluate(node.children[1], place) : decide(node.children[1], place);
    }
    if (isLogical && !m_active.empty()) {
        return failureAmong({&left, 1}).value_or(left); // The right side may be a recursion that the left ends.
    }
    Term right = evaluate(node.children[1], place);
    if (left.get<Iterator>() != nullptr && right.failure() != nullptr &&
        right.failure()->cause == Failure::Cause::Missing) {
        right = Integer::unknown(); // Where a pointer points is not part of any layout.
    }
    return withParts(node, {left, right}, [&] { return operate(node.op, left, right, node.language); });
}

Term Interpreter::conditional(const Node& node, Place place) {
    Term condition = decide(node.children[0], place);
    if (condition.failure() != nullptr) {
        return condition;
    }
    const std::size_t branch = isTrue(condition) ? 1 : 2;
    Term chosen = evaluate(node.children[branch], place);
    if (m_program.bareIsStatic || node.language == Language::Python || chosen.integer() == nullptr ||
        !chosen.integer()->isStatic()) {
        return chosen;
    }
    // Two static integers that differ have `int` as their common type.
    const Scoped notes(m_notes, {});
    const bool isSame = m_active.empty() && isSameType(chosen, evaluate(node.children[3 - branch], place));
    return isSame ? chosen : Integer(chosen.integer()->number(), Integer::Kind::Dynamic, chosen.integer()->basis());
}

Term Interpreter::index(const Node& node, Place place) {
    const Term items = evaluate(node.children[0], place);
    const Node& inside = node.children[1];
    if (inside.kind == NodeKind::Slice) {
        const std::vector<Term> bounds = argumentsOf(inside.children, place).terms;
        return items.failure() != nullptr ? failureAmong({&items, 1}).value_or(items)
                                          : withParts(node, bounds, [&] { return sliced(items, bounds); });
    }
    if (items.get<ElementType>() != nullptr) {
        return Symbol{toString(items) + "[]", "an array type"};
    }
    const Term key = evaluate(inside, place);
    if (items.get<Tensor>() != nullptr) {
        Use use{.nameSpan = node.children[0].span, .span = node.span, .surroundings = &m_surroundings};
        use.arguments.add(key, inside.span);
        return useValue(items, false, use);
    }
    return withParts(node, {items.sequence() != nullptr ? key : items, key}, [&] {
        const std::optional<Term> item = itemAt(items, key);
        if (!item) {
            throw InputError(inside.span, fmt::format("{} has no item {}", toString(items),
                                                      key.integer() != nullptr ? std::to_string(key.integer()->number())
                                                                               : toString(key)));
        }
        return *item;
    });
}

Term Interpreter::comprehension(const Node& node, Place place) {
    const Term source = evaluate(node.children[2], place);
    const Term items = source.failure() != nullptr
                           ? source
                           : attempt(node.children[2].span, [&] { return Term::ofItems(itemsOf(source)); });
    if (items.failure() != nullptr) {
        return failureAmong({&items, 1}).value_or(items);
    }

    Scope& scope = newScope(Scope::Kind::Block, place.scope);
    std::vector<Term> results;
    for (const Term& item : itemsOf(items)) {
        assign(m_unlisted, node.children[1], item, scope);
        const Term isKept = node.children[3].isAbsent() ? Integer::fixed(1) : decide(node.children[3], now(scope));
        if (isKept.failure() != nullptr) {
            return isKept;
        }
        if (isTrue(isKept)) {
            std::ranges::move(argumentsOf({node.children.data(), 1}, now(scope)).terms, std::back_inserter(results));
        }
    }
    return attempt(node.span, [&] { return Term::ofItems(std::move(results)); });
}

Term Interpreter::printed(const Node& node, Place place) {
    PrintedReader reader{m_surroundings, [&](const Node& part) -> Value {
                             Term term = evaluate(part, place);
                             if (term.failure() != nullptr) {
                                 throw PartFailed(failureAmong({&term, 1}).value_or(term));
                             }
                             return at(part.span, [&] { return asValue(term); });
                         }};
    try {
        Term term = attempt(node.span, [&]() -> Term { return valueOfPrinted(node, reader); });
        for (Diagnostic& warning : reader.warnings) {
            note(std::move(warning));
        }
        return term;
    } catch (const PartFailed& part) {
        return part.failure;
    }
}

Term Interpreter::typed(const Term& term, const Node& type, Place place) {
    const bool isPointer = type.kind == NodeKind::Pointer;
    const bool isNumber = (term.integer() != nullptr && !m_program.bareIsStatic) || term.real() != nullptr;
    if (!isPointer && (!isNumber || type.isAbsent() || type.text == "auto")) {
        return term;
    }
    const Term wanted = evaluate(type, place);
    if (isPointer && wanted.failure() != nullptr) {
        return Iterator();
    }
    return attempt(type.span, [&] { return converted(term, wanted); });
}

Term Interpreter::dispatch(const Node& node, Place place) {
    const auto parts = [&] { return argumentsOf(node.children, place).terms; };
    switch (node.kind) {
    case NodeKind::Absent:
        return underscore();
    case NodeKind::Broken:
        return Failure{{node.text, node.children.front().text, node.span}};
    case NodeKind::Number:
        return node.number;
    case NodeKind::Real:
        return realOf(node);
    case NodeKind::String:
        return Term::ofText(node.text);
    case NodeKind::Name:
    case NodeKind::Member:
        return reference(node, nullptr, place);
    case NodeKind::Call:
        return reference(node.children.front(), &node, place);
    case NodeKind::Group:
        return evaluate(node.children.front(), place);
    case NodeKind::Tuple:
    case NodeKind::List: {
        std::vector<Term> items = parts();
        return attempt(node.span, [&] { return Term::ofItems(std::move(items)); });
    }
    case NodeKind::Dictionary: {
        std::vector<Term> items;
        for (const Node& entry : node.children) {
            const auto pair =
                entry.kind == NodeKind::Slice ? std::span(entry.children).first(2) : std::span<const Node>();
            std::ranges::move(argumentsOf(pair, place).terms, std::back_inserter(items));
        }
        return attempt(node.span, [&] { return Term::ofItems(std::move(items), Sequence::Kind::Dictionary); });
    }
    case NodeKind::Comprehension:
        return comprehension(node, place);
    case NodeKind::Layout:
        return layoutOf(node, {evaluate(node.children[0], place), evaluate(node.children[1], place)});
    case NodeKind::Index:
        return index(node, place);
    case NodeKind::Unary: {
        const std::vector<Term> operand = parts();
        return withParts(node, operand, [&] { return operate(node.op, operand.front(), node.language); });
    }
    case NodeKind::Binary:
        return binary(node, place);
    case NodeKind::Conditional:
        return conditional(node, place);
    case NodeKind::Cast: {
        const Term operand = evaluate(node.children[1], place);
        const std::optional<Value> member = operand.integer() != nullptr
                                                ? enumeratorOf(node.children[0].text, operand.integer()->number())
                                                : std::nullopt;
        return member ? *member : typed(operand, node.children[0], place);
    }
    case NodeKind::Lambda:
        return Callable{
            &m_routines.emplace_back(Routine{{node.lambda.get()},
                                             {place.scope, node.language == Language::Python ? endOfTime : place.time},
                                             node.text == "&"})};
    case NodeKind::Pointer: {
        const Term element = evaluate(node.children.front(), place);
        return element.get<ElementType>() != nullptr ? pointerTo(*element.get<ElementType>()) : Iterator();
    }
    case NodeKind::Mnemonic:
    case NodeKind::Address:
    case NodeKind::Chain:
    case NodeKind::Block:
        return printed(node, place);
    default:
        return Failure{{"this cannot stand here", {}, node.span}};
    }
}

} // namespace warplens
