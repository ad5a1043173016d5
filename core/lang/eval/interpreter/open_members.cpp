#include "core/lang/eval/interpreter/open_members.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <algorithm>

namespace warplens {
namespace {

/// Returns what a variable was before any assignment to its members.
const Term& beforeAssignments(const Term& owner) {
    const Term* original = &owner;
    while (original->scope() != nullptr && original->scope()->kind == Scope::Kind::Object &&
           original->scope()->bases.size() == 1) {
        original = &original->scope()->bases.front();
    }
    return *original;
}

/// Returns true for what the library makes and warplens does not model, and for an object whose class derives from
/// that.
bool isUnmodelled(const Term& term) {
    const Scope* const scope = term.scope();
    if (scope != nullptr) {
        return (scope->kind == Scope::Kind::Object || scope->kind == Scope::Kind::Class) &&
               std::ranges::any_of(scope->bases, isUnmodelled);
    }
    return term.failure() != nullptr && term.failure()->isModule;
}

/// Marks a member without a value, such as a pipeline state's `index`, as something that is decided at run time.
Term markedIfRunTime(const Term& term, const Term& owner, const Node& member, const LibraryWords& words) {
    const bool isInteger = isAmong(member.text, words.runTimeMembers);
    if ((!isInteger && !isAmong(member.text, words.runTimeCoordinates)) ||
        (owner.failure() == nullptr && !isUnmodelled(owner))) {
        return term;
    }
    Failure marked = *term.failure();
    const std::string path = pathOf(member);
    const std::string name = path.empty() ? member.text : path;
    marked.runTimeNames = isInteger ? std::vector{name} : std::vector<std::string>();
    marked.runTimeCoordinate = isInteger ? "" : name;
    marked.isInput = marked.isInput || (!member.isScoped && isUnmodelled(owner));
    return marked;
}

/// A value that the user supplies for `params.rows` has the type that the struct declares for `rows`.
Term asDeclaredMember(Term term, const Binding& field, const Node& node, Interpreter& interpreter) {
    const Node& type = field.statement->type;
    if (term.failure() != nullptr && !term.failure()->undeclared.empty()) {
        // The struct declares this member, so it is not misspelt.
        Failure failure = *term.failure();
        failure.undeclared.clear();
        term = Term(std::move(failure)).with(term.details());
    }
    if (term.failure() != nullptr && term.failure()->cause == Failure::Cause::Missing && field.statement->storage &&
        !field.statement->qualifiers.isArray) {
        // A member of one of CuTe's types has much of its value in that type.
        const Term declared = interpreter.evaluate(type, field.env);
        if (const std::optional<Term> value = valueOfType(declared); value || declared.scope() != nullptr) {
            return value.value_or(converted(term, declared));
        }
    }
    return interpreter.asRunTimeVariable(interpreter.coerced(term, type, field.env), pathOf(node), type, field.env);
}

} // namespace

Term asOpenMember(const Term& term, const Term& owner, const Node& node, bool hasArguments, Interpreter& interpreter) {
    const bool lacksValue = term.failure() != nullptr && term.failure()->cause != Failure::Cause::Assertion;
    Term member =
        lacksValue && !hasArguments ? markedIfRunTime(term, owner, node, interpreter.library().words()) : term;
    const Term& original = beforeAssignments(owner);
    const Scope* const record = original.details().record;
    if (record == nullptr) {
        // Without a declaration, nothing shows that a member of an input is misspelt.
        if (lacksValue && !node.isScoped && !member.failure()->undeclared.empty() && original.failure() != nullptr &&
            original.failure()->standsForInput()) {
            Failure input = *member.failure();
            input.isInput = true;
            return input;
        }
        return member;
    }
    const Binding* const field = record->member(node.text);
    if (field == nullptr) {
        return member;
    }
    if (field->statement != nullptr) {
        return asDeclaredMember(std::move(member), *field, node, interpreter);
    }
    if (const Callable* method = field->term ? field->term->callable() : nullptr) {
        return interpreter.coerced(member, method->overloads->definitions.front()->type, field->env);
    }
    return attempt(node.span, [&] { return converted(member, field->term.value_or(Term::none())); });
}

} // namespace warplens
