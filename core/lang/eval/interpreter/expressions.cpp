// The value of each kind of node.

#include "core/base/scoped.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/containers.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace warplens {
namespace {

/// Applies `work` to `parts` unless one of them is a failure.
template <class Work>
Term withParts(const Node& node, const std::vector<Term>& parts, const Work& work) {
    const std::optional<Term> failure = failureAmong(parts);
    return failure ? *failure : attempt(node.span, work);
}

/// Applies a binary operator to operands that may have no value.
Term combined(const Node& node, const Term& left, const Term& right) {
    const auto isSequence = [](const Term& term) { return term.failure() == nullptr && isTuple(term); };
    if (node.language == Language::Python && node.op == Operator::Add && isSequence(left) && isSequence(right)) {
        // Joining tuples needs the value of no item.
        return attempt(node.span, [&] { return operate(node.op, left, right, node.language); });
    }
    const auto isNumber = [](const Term& term) { return term.integer() != nullptr || term.failure() != nullptr; };
    if (node.op < Operator::Less && node.op != Operator::RealDivide && isNumber(left) && isNumber(right)) {
        if (std::optional<Term> failure = integerFailureAmong(std::vector{left, right})) {
            return *failure;
        }
    }
    return withParts(node, {left, right}, [&] { return operate(node.op, left, right, node.language); });
}

Term realLiteral(const Node& node) {
    double real = 0;
    std::from_chars(node.text.data(), node.text.data() + node.text.size(), real);
    const bool isFloat = node.text.ends_with('f') || node.text.ends_with('F');
    return isFloat ? Term::ofReal(static_cast<float>(real)).with(NumberType::Float) : Term::ofReal(real);
}

bool hasCall(const Node& node) {
    return node.kind == NodeKind::Call || node.hasAngles || std::ranges::any_of(node.children, hasCall);
}

} // namespace

Term Interpreter::evaluate(const Node& node, Environment env) {
    const auto depth = m_budget.deeper();
    m_budget.step(node.span);
    std::optional<Term> special = m_library.specialForm(node, env, *this);
    const Term term =
        CompilerQuestions::ofExpression(node, m_heap.allocated(special ? std::move(*special) : dispatch(node, env)));
    return node.qualifiers == Qualifiers() ? term : term.with(term.qualifiers() | node.qualifiers);
}

void Interpreter::addSplat(ArgumentList& arguments, const Node& splat, Environment env) {
    const Term items = evaluate(splat.children.front(), env);
    if (splat.text == "**" && isCollectionOf(items, Collection::Kind::Dictionary)) {
        const std::vector<Term>& entries = items.collection()->items;
        for (std::size_t key = 0; key < entries.size(); key += 2) {
            m_budget.step(splat.span);
            arguments.add(entries[key + 1], splat.span,
                          m_heap.intern(entries[key].text() != nullptr ? *entries[key].text() : "?"));
        }
        return;
    }
    if (items.failure() != nullptr && items.failure()->isOpenPack && splat.language == Language::Python &&
        (!arguments.lost || arguments.isOpen)) {
        arguments.lost = arguments.lost ? arguments.lost : failureAmong({&items, 1});
        arguments.isOpen = true;
        return;
    }
    arguments.isOpen = false;
    const Term checked =
        items.failure() != nullptr ? items : attempt(splat.span, [&] { return Term::ofItems(itemsOf(items)); });
    if (checked.failure() != nullptr) {
        arguments.lost = arguments.lost ? arguments.lost : failureAmong({&checked, 1});
    }
    for (Term& item : checked.failure() != nullptr ? std::vector{checked} : itemsOf(checked)) {
        m_budget.step(splat.span);
        arguments.add(std::move(item), splat.span);
    }
}

ArgumentList Interpreter::argumentsOf(std::span<const Node> nodes, Environment env) {
    ArgumentList arguments;
    for (const Node& node : nodes) {
        const bool isKeyword = node.kind == NodeKind::Keyword;
        const Node& value = isKeyword ? node.children.front() : node;
        if (node.kind == NodeKind::Splat) {
            addSplat(arguments, node, env);
        } else {
            arguments.isOpen = arguments.isOpen && isKeyword;
            arguments.add(evaluate(value, env), value.span, isKeyword ? std::string_view(node.text) : "");
        }
    }
    return arguments;
}

Term Interpreter::evaluateCondition(const Node& condition, Environment env) {
    const Term term = evaluate(condition, env);
    if (term.failure() != nullptr) {
        return failureAmong({&term, 1}).value_or(term);
    }
    return attempt(condition.span, [&] { return truth(isTrue(term), condition.language); });
}

Term Interpreter::binary(const Node& node, Environment env) {
    Term left = evaluate(node.children[0], env);
    const bool isLogical = node.op == Operator::And || node.op == Operator::Or;
    if (isLogical && left.failure() == nullptr) {
        const Term isSo = attempt(node.span, [&] { return truth(isTrue(left), node.language); });
        if (isSo.failure() != nullptr || isTrue(isSo) == (node.op == Operator::Or)) {
            return node.language == Language::Python && isSo.failure() == nullptr ? left : isSo;
        }
        return node.language == Language::Python ? evaluate(node.children[1], env)
                                                 : evaluateCondition(node.children[1], env);
    }
    if (isLogical && m_budget.isInCall()) {
        return failureAmong({&left, 1}).value_or(left); // The right side may be a recursion that the left ends.
    }
    Term right = evaluate(node.children[1], env);
    if (left.get<Iterator>() != nullptr && right.failure() != nullptr &&
        right.failure()->cause == Failure::Cause::Missing) {
        right = Integer::unknown(); // Where a pointer points is not part of any layout.
    }
    return combined(node, left, right);
}

Term Interpreter::conditional(const Node& node, Environment env) {
    Term condition = evaluateCondition(node.children[0], env);
    if (condition.failure() != nullptr) {
        return condition;
    }
    const std::size_t branch = isTrue(condition) ? 1 : 2;
    Term chosen = evaluate(node.children[branch], env);
    if (m_program.bareIsStatic || node.language == Language::Python ||
        (chosen.integer() == nullptr && chosen.real() == nullptr)) {
        return chosen;
    }
    // The result has the type that both branches convert to. The other one may be a recursion that the condition ends.
    const auto isolated = m_warnings.isolate();
    const Node& skipped = node.children[3 - branch];
    const Term other =
        !m_budget.isInCall() || !hasCall(skipped) ? m_heap.onDemand([&] { return evaluate(skipped, env); }) : Failure();
    const Integer* const number = chosen.integer();
    if (number != nullptr && (!number->isKnown() || (other.integer() != nullptr && *number == *other.integer() &&
                                                     chosen.numberType() == other.numberType()))) {
        return chosen;
    }
    // A static integer is of a class type, so it converts to the type of the other branch, even a narrower one.
    const bool takesOtherType = number != nullptr && number->isStatic() && other.integer() != nullptr;
    chosen = asDynamic(chosen);
    const bool isConverted = other.real() != nullptr
                                 ? chosen.numberType() != NumberType::Unspecified || chosen.real() == nullptr
                                 : chosen.real() == nullptr && other.integer() != nullptr &&
                                       other.numberType() != NumberType::Unspecified &&
                                       commonType(chosen.numberType(), other.numberType()) == other.numberType();
    return isConverted || takesOtherType ? attempt(node.span, [&] { return converted(chosen, other); }) : chosen;
}

Term Interpreter::index(const Node& node, Environment env) {
    const Term items = evaluate(node.children[0], env);
    const Node& inside = node.children[1];
    if (inside.kind == NodeKind::Slice) {
        const std::vector<Term> bounds = argumentsOf(inside.children, env).terms;
        return items.failure() != nullptr ? failureAmong({&items, 1}).value_or(items)
                                          : withParts(node, bounds, [&] { return sliced(items, bounds); });
    }
    if (items.get<ElementType>() != nullptr) {
        return Symbol{fmt::format("{}[{}]", toString(items), inside.isAbsent() ? "" : toString(evaluate(inside, env))),
                      "an array type"};
    }
    const Term key = evaluate(inside, env);
    if (items.failure() != nullptr && key.integer() != nullptr) {
        return itemOfFailure(items);
    }
    if (refersToMemory(items) && items.get<Iterator>() == nullptr) {
        CallSite site{.nameSpan = node.children[0].span, .span = node.span};
        site.arguments.add(key, inside.span);
        return m_library.callValue(items, false, site);
    }
    return withParts(node, {items.collection() != nullptr ? key : items, key}, [&] {
        const std::optional<Term> item = itemAt(items, key);
        if (!item) {
            throw InputError(inside.span, fmt::format("{} has no item {}", toString(items),
                                                      key.integer() != nullptr ? std::to_string(key.integer()->number())
                                                                               : toString(key)));
        }
        return *item;
    });
}

Term Interpreter::comprehension(const Node& node, Environment env) {
    const Term source = evaluate(node.children[2], env);
    const Term items = source.failure() != nullptr
                           ? source
                           : attempt(node.children[2].span, [&] { return Term::ofItems(itemsOf(source)); });
    if (items.failure() != nullptr) {
        return failureAmong({&items, 1}).value_or(items);
    }

    Scope& scope = m_heap.newScope(Scope::Kind::Block, env.scope);
    std::vector<Term> results;
    for (const Term& item : itemsOf(items)) {
        m_assignments.assign(unlistedDeclaration, node.children[1], item, scope);
        Term isKept =
            node.children[3].isAbsent() ? Integer::fixed(1) : evaluateCondition(node.children[3], m_heap.now(scope));
        if (isKept.failure() != nullptr) {
            return isKept;
        }
        if (isTrue(isKept)) {
            const Node& element = node.children.front();
            const Node* const first = element.kind == NodeKind::Slice ? element.children.data() : &element;
            ArgumentList made = argumentsOf({first, element.kind == NodeKind::Slice ? 2U : 1U}, m_heap.now(scope));
            if (made.lost) {
                return *made.lost;
            }
            std::ranges::move(made.terms, std::back_inserter(results));
        }
    }
    return attempt(node.span, [&] {
        if (node.text == "{") {
            return dictionaryOf(results);
        }
        return node.text == "[" ? Term::ofItems(std::move(results), Collection::Kind::List)
                                : inFamily(Term::ofItems(std::move(results)), TypeFamily::Lazy);
    });
}

Term Interpreter::collectionLiteral(const Node& node, Environment env) {
    ArgumentList items = argumentsOf(node.children, env);
    const bool isList = node.kind == NodeKind::List && node.language == Language::Python;
    const Collection::Kind other = isList ? Collection::Kind::List : Collection::Kind::Tuple;
    return items.lost.value_or(attempt(node.span, [&] {
        return Term::ofItems(std::move(items.terms), node.kind == NodeKind::Set ? Collection::Kind::Set : other);
    }));
}

Term Interpreter::lambda(const Node& node, Environment env) {
    const ArgumentList copies = argumentsOf(node.children, env);
    if (copies.size() > 0) {
        Scope& own = m_heap.newScope(Scope::Kind::Block, env.scope);
        own.parentTime = env.time;
        own.isListed = env.scope->isListed;
        own.valueTime = node.text == "&" ? std::nullopt : own.parentTime;
        for (std::size_t i = 0; i < copies.size(); ++i) {
            m_heap.bind(own, copies.keywords[i], copies.terms[i]);
        }
        env = m_heap.now(own);
    }
    OverloadSet& overloads = m_functions.newOverloadSet(*node.lambda, env);
    overloads.definitions = {node.lambda.get()};
    overloads.copiesVariables = node.language == Language::Cpp && node.text != "&" && copies.size() == 0;
    return Callable{&overloads};
}

Term Interpreter::coerced(const Term& term, const Node& type, Environment env) {
    const bool isPointer = type.kind == NodeKind::Pointer;
    // A Python annotation converts nothing.
    const bool isNumber = type.language == Language::Cpp &&
                          ((term.integer() != nullptr && !m_program.bareIsStatic) || term.real() != nullptr);
    // The type of a struct without a value matters only to the members that the user supplies.
    const bool mayBeStruct =
        term.failure() != nullptr && !m_program.definitions.empty() && m_program.language == Language::Cpp;
    if (isFunctionValue(term)) {
        return term;
    }
    if (!isPointer && ((!isNumber && !mayBeStruct) || type.isAbsent() || type.text == "auto")) {
        return term;
    }
    const Term wanted = evaluate(type, env);
    if (isPointer && wanted.failure() != nullptr) {
        return Iterator();
    }
    return attempt(type.span, [&] { return converted(term, wanted); });
}

Term Interpreter::asRunTimeVariable(const Term& term, std::string_view name, const Node& type, Environment env) {
    const Failure* const failure = term.failure();
    const bool isNamed = (type.kind == NodeKind::Name || type.kind == NodeKind::Member) && type.text != "auto";
    if (failure == nullptr || !failure->runTimeNames.empty() || failure->cause == Failure::Cause::Assertion ||
        !isNamed || (type.language == Language::Python && type.text == "int")) {
        return term;
    }
    const auto isolated = m_warnings.isolate();
    const Term declared = evaluate(type, env);
    const auto* const element = declared.get<ElementType>();
    if (element == nullptr || element->one != 1 || element->bits < 16) {
        return term;
    }
    Failure integer = *failure;
    integer.runTimeNames = {std::string(name)};
    return integer;
}

Term Interpreter::dispatch(const Node& node, Environment env) {
    switch (node.kind) {
    case NodeKind::Absent:
        return Term::none();
    case NodeKind::Broken:
        return Failure{{node.text, node.children.front().text, node.span}};
    case NodeKind::Number:
        return integerOfType(node.number, node.numberType);
    case NodeKind::Real:
        return realLiteral(node);
    case NodeKind::String:
        return node.children.empty() && node.text.find_first_of("\\{") == std::string::npos
                   ? Term::ofText(node.text)
                   : Failure{{"warplens does not work out the text of an f-string or of a string with escapes",
                              {},
                              node.span}};
    case NodeKind::Dereference:
        if (Scope* const storage = storageBehind(evaluate(node.children.front(), env))) {
            return *storage;
        }
        return failed(RunTimeValue("there is no memory behind this pointer"), node.span);
    case NodeKind::Comma:
        m_warnings.add({"in C++ this is the comma operator, so the value is only its last operand",
                        "for a tuple, write make_shape(…) or make_coord(…)", node.span});
        return evaluate(node.children.back(), env);
    case NodeKind::Name:
    case NodeKind::Member:
        return m_names.reference(node, nullptr, env);
    case NodeKind::Call:
        return m_names.reference(node.children.front(), &node, env);
    case NodeKind::Group:
        return evaluate(node.children.front(), env);
    case NodeKind::Tuple:
    case NodeKind::List:
    case NodeKind::Set:
        return collectionLiteral(node, env);
    case NodeKind::Dictionary:
        return m_python.dictionary(node, env);
    case NodeKind::Comprehension:
        return comprehension(node, env);
    case NodeKind::Index:
        return index(node, env);
    case NodeKind::Unary: {
        const std::vector<Term> operand{evaluate(node.children.front(), env)};
        return withParts(node, operand, [&] { return operate(node.op, operand.front(), node.language); });
    }
    case NodeKind::Binary:
        return binary(node, env);
    case NodeKind::Conditional:
        return conditional(node, env);
    case NodeKind::Cast:
        return coerced(evaluate(node.children[1], env), node.children[0], env);
    case NodeKind::Lambda:
        return lambda(node, env);
    case NodeKind::Pointer: {
        const Term element = evaluate(node.children.front(), env);
        const std::optional<ElementType> type = arithmeticTypeOf(element);
        return Term(type ? pointerTo(*type) : Iterator())
            .with(element.qualifiers())
            .with(TypeDetails{.record = element.scope()});
    }
    default:
        return Failure{{"this expression is not allowed here", {}, node.span}};
    }
}

} // namespace warplens
