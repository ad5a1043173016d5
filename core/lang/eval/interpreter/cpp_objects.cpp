#include "core/lang/eval/interpreter/cpp_objects.hpp"

#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::vector<const Statement*> dataMembersOf(const Statement& record) {
    std::vector<const Statement*> members;
    for (const Statement& statement : record.body) {
        if (isDataMember(statement)) {
            members.push_back(&statement);
        }
    }
    return members;
}

const Node& initialiserOf(const Statement& member) {
    return member.otherwise.empty() ? member.value : member.otherwise.front().value;
}

/// Returns true if an object of this struct consists of its own named members, and copying it copies just those.
bool isPlainRecord(const Scope& type) {
    const Statement* const record = type.definition;
    if (record == nullptr || !type.bases.empty() || !record->storage || record->storage->isUnion ||
        record->storage->isIrregular) {
        return false;
    }
    const auto copies = [&](const Statement& constructor) {
        return constructor.signature && !constructor.signature->parameters.empty() &&
               constructor.signature->parameters.front().type.text == record->target.text;
    };
    return std::ranges::none_of(record->body, isUnreadMember) && std::ranges::none_of(record->otherwise, copies) &&
           std::ranges::none_of(record->body, [](const Statement& member) {
               return member.target.text == "operator=" && !member.isAuxiliary;
           });
}

/// Returns true if `node` calls a method of `type`, which would not see the object that is being made.
bool callsMethod(const Node& node, const Scope& type) {
    const Node* const callee = node.kind == NodeKind::Call ? &node.children.front() : nullptr;
    const OverloadSet* const method =
        callee != nullptr && callee->kind == NodeKind::Name ? methodOf(type, callee->text) : nullptr;
    return node.lambda || (method != nullptr && method->definitions.front()->kind == StatementKind::Function) ||
           std::ranges::any_of(node.children, [&](const Node& part) { return callsMethod(part, type); });
}

bool callsMethod(std::span<const Statement> statements, const Scope& type) {
    return std::ranges::any_of(statements, [&](const Statement& one) {
        return one.kind != StatementKind::Function &&
               (callsMethod(one.value, type) || callsMethod(one.body, type) || callsMethod(one.otherwise, type));
    });
}

bool usesThis(std::span<const Statement> statements);

bool usesThis(const Node& node) {
    const auto isUsedIn = [](const Node& part) { return usesThis(part); };
    return node.text == "this" || (node.lambda && usesThis(node.lambda->body)) ||
           std::ranges::any_of(node.children, isUsedIn);
}

bool usesThis(std::span<const Statement> statements) {
    return std::ranges::any_of(statements, [](const Statement& one) {
        return usesThis(one.target) || usesThis(one.value) || usesThis(one.body) || usesThis(one.otherwise);
    });
}

bool takes(const Statement& constructor, std::size_t count) {
    if (!constructor.signature) {
        return true; // It was not understood, so it may take anything.
    }
    const std::vector<Parameter>& parameters = constructor.signature->parameters;
    const auto required =
        std::ranges::count_if(parameters, [](const Parameter& one) { return one.fallback.isAbsent(); });
    return std::cmp_greater_equal(count, required) && count <= parameters.size();
}

Term notUnderstood(const Scope& type, Span span, std::string_view why) {
    return Failure{
        {fmt::format("making a {} from arguments is not understood, since {}", type.description, why), {}, span}};
}

} // namespace

bool isDataMember(const Statement& statement) {
    return statement.kind == StatementKind::Declaration && statement.storage && !statement.isStatic &&
           !statement.signature;
}

bool isUnreadMember(const Statement& statement) {
    return statement.value.kind == NodeKind::Broken && !statement.storage && statement.otherwise.empty();
}

Term CppObjects::objectOf(Scope& type, const Scope& members) {
    Scope& object = m_interpreter.heap().newScope(Scope::Kind::Object, nullptr);
    object.description = type.description + "{…}";
    object.bases = {type};
    for (const Statement* member : dataMembersOf(*type.definition)) {
        Binding& binding = *members.bindings.at(member->target.text).back();
        m_interpreter.heap().bind(object, member->target.text, m_interpreter.force(binding), member);
    }
    return object;
}

/// Returns the value of a member that is initialised with `arguments`. Without any it is value-initialised.
Term CppObjects::initialised(const Statement& member, const ArgumentList& arguments, Environment env) {
    const Span span = member.target.span;
    const Term type = m_interpreter.evaluate(member.storage->annotation, env);
    if (member.qualifiers.isArray || member.qualifiers.isReference || arguments.size() > 1) {
        return Failure{{"the value that this member gets is not followed", {}, span}};
    }
    if (arguments.size() == 0) {
        if (type.get<ElementType>() != nullptr) {
            return attempt(span, [&] { return converted(Integer::dynamic(0), type); });
        }
        return type.scope() != nullptr && hasChangeableParts(type)
                   ? Failure{{"this member's own members are not followed", {}, span}}
                   : type;
    }
    const Term& given = arguments.terms.front();
    if (given.failure() != nullptr || type.get<ElementType>() != nullptr || type.get<Iterator>() != nullptr) {
        return m_interpreter.coerced(given, member.type, env);
    }
    // Any other type must be the argument's own, or a constructor or a further list would be involved.
    const Term isSame = attempt(
        span, [&] { return Integer::fixed(isSameType(given.with(Qualifiers()), type.with(Qualifiers())) ? 1 : 0); });
    if (isSame.failure() == nullptr && isTrue(isSame)) {
        return given;
    }
    return type.failure() != nullptr
               ? type
               : Failure{{"this member is given a value of another type, which is not followed", {}, span}};
}

Term CppObjects::aggregate(Scope& type, const CallSite& site) {
    const std::vector<const Statement*> members = dataMembersOf(*type.definition);
    if (site.arguments.size() > members.size()) {
        return notUnderstood(type, site.span, "it has fewer members than arguments");
    }
    Heap& heap = m_interpreter.heap();
    Scope& own = heap.newScope(Scope::Kind::Block, &type);
    for (std::size_t i = 0; i < members.size(); ++i) {
        const Statement& member = *members[i];
        ArgumentList argument;
        if (i < site.arguments.size()) {
            argument.add(site[i], site.arguments.spans[i]);
        }
        const bool takesDefault = argument.size() == 0 && !member.value.isAbsent();
        const Term value = takesDefault ? m_interpreter.coerced(m_interpreter.evaluate(member.value, heap.now(own)),
                                                                member.type, heap.now(own))
                                        : initialised(member, argument, heap.now(own));
        // Without braces of their own, the parts of a member would take the arguments that follow.
        if (value.failure() != nullptr && i + 1 < site.arguments.size() && site[i].failure() == nullptr) {
            return value;
        }
        heap.bind(own, member.target.text, value, &member);
    }
    return objectOf(type, own);
}

Term CppObjects::constructed(Scope& type, const Statement& constructor, CallSite& site, Environment env) {
    Heap& heap = m_interpreter.heap();
    Scope& own = heap.newScope(Scope::Kind::Block, &type);
    own.parentTime = endOfTime;
    OverloadSet& overloads = heap.add(OverloadSet{{&constructor}, {&own, endOfTime}});
    Scope& scope = m_interpreter.functions().scopeFor({&overloads}, constructor, env);
    const StepBudget::Activation activation(m_interpreter.budget(), &constructor);
    m_interpreter.functions().bindParameters(constructor, site, scope, false);

    // Members are initialised in the order of their declarations, whatever the order of the constructor's list.
    std::size_t used = 0;
    for (const Statement* member : dataMembersOf(*type.definition)) {
        const auto listed = std::ranges::find(constructor.otherwise, member->target.text,
                                              [](const Statement& one) { return one.value.children.front().text; });
        Term value = Failure{{fmt::format("the constructor leaves '{}' without a value", member->target.text),
                              {},
                              constructor.target.span}};
        if (listed != constructor.otherwise.end()) {
            ++used;
            value = initialised(
                *member, m_interpreter.argumentsOf(std::span(listed->value.children).subspan(1), heap.now(scope)),
                heap.now(own));
        } else if (const Node& initialiser = initialiserOf(*member); !initialiser.isAbsent()) {
            value =
                m_interpreter.coerced(m_interpreter.evaluate(initialiser, heap.now(own)), member->type, heap.now(own));
        } else if (!member->qualifiers.isArray) {
            value = valueOfType(m_interpreter.evaluate(member->storage->annotation, heap.now(own))).value_or(value);
        }
        heap.bind(own, member->target.text, value, member);
    }
    if (used < constructor.otherwise.size()) {
        return notUnderstood(type, site.span, "its constructor hands on to another");
    }
    const Term outcome = m_interpreter.control().runBody(constructor, scope, ControlFlow::Use::Construction);
    return outcome.failure() != nullptr ? outcome : objectOf(type, own);
}

Term CppObjects::callMethod(const Scope& object, const Binding& method, CallSite& site, Environment env) {
    const auto refused = [&](std::string_view why) {
        return Failure{{fmt::format("this call of a method is not followed, since {}", why), {}, site.span}};
    };
    Scope& type = *method.env.scope;
    const Scope* original = &object;
    while (original != nullptr && original->kind == Scope::Kind::Object && original->bases.size() == 1) {
        original = original->bases.front().scope();
    }
    if (original != &type || !isPlainRecord(type) || usesThis(type.definition->body)) {
        return refused("its struct is a union, or has a base, a use of 'this' or a member that is not understood");
    }
    // The methods are defined anew in a scope that holds the object's members.
    Heap& heap = m_interpreter.heap();
    Scope& own = heap.newScope(Scope::Kind::Block, &type);
    own.parentTime = endOfTime;
    for (const Statement& member : type.definition->body) {
        const std::string& name = member.target.text;
        Binding* const binding = object.member(name);
        if (binding == nullptr || own.bindings.contains(name)) {
            continue;
        }
        if (const OverloadSet* const overloads = methodOf(type, name);
            overloads != nullptr && member.kind == StatementKind::Function) {
            heap.bind(own, name, Callable{&heap.add(OverloadSet{overloads->definitions, {&own, endOfTime}})});
        } else if (isDataMember(member)) {
            const auto isolated = m_interpreter.warnings().isolate();
            heap.bind(own, name, m_interpreter.force(*binding), &member).qualifiers = member.qualifiers;
        }
    }
    OverloadSet* const called = methodOf(own, method.name);
    if (called == nullptr || called->env.scope != &own) {
        return refused("it is no function of its struct");
    }
    const Term result = m_interpreter.functions().call({called}, site, env);
    const bool hasChanged =
        std::ranges::any_of(own.bindings, [](const auto& named) { return named.second.size() > 1; });
    return hasChanged ? refused("it may change its object") : result;
}

Term CppObjects::construct(Scope& type, CallSite& site, Environment env) {
    const std::size_t count = site.arguments.size();
    const Scope* const given = count == 1 ? site[0].scope() : nullptr;
    const std::span<const Statement> constructors =
        type.definition != nullptr ? std::span(type.definition->otherwise) : std::span<const Statement>();
    std::vector<const Statement*> candidates;
    for (const Statement& constructor : constructors) {
        if (takes(constructor, count)) {
            candidates.push_back(&constructor);
        }
    }
    const bool isPlain = type.kind == Scope::Kind::Struct && type.definition != nullptr && isPlainRecord(type) &&
                         !callsMethod(type.definition->body, type);
    const Statement* const only = candidates.size() == 1 ? candidates.front() : nullptr;
    const bool isFollowed = isPlain && only != nullptr && only->value.isAbsent() && !callsMethod(only->body, type) &&
                            !callsMethod(only->otherwise, type);
    if (count == 0 && !isFollowed) {
        return type;
    }
    if (given != nullptr && given->derivesFrom(type)) {
        return candidates.empty() && isPlain ? site[0]
                                             : notUnderstood(type, site.span, "a copy may go through a constructor");
    }
    if (!isPlain) {
        return notUnderstood(type, site.span,
                             "it is a union, or has a base, its own way to copy, or a member that is not understood");
    }
    if (constructors.empty()) {
        return aggregate(type, site);
    }
    if (only != nullptr && !only->value.isAbsent()) {
        return m_interpreter.evaluate(only->value, env);
    }
    return isFollowed ? constructed(type, *only, site, env)
                      : notUnderstood(type, site.span,
                                      only != nullptr ? "its constructor calls a method"
                                                      : "it has not exactly one constructor for them");
}

} // namespace warplens
