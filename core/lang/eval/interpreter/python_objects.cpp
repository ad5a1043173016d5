#include "core/lang/eval/interpreter/python_objects.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/containers.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// These functions are not evaluated, but are known to change none of their arguments.
constexpr std::string_view readers =
    "print str repr format sorted map filter set dict hash id type isinstance join info debug warning";

bool holdsContainer(const Term& term) {
    const Collection* const collection = term.collection();
    return term.container() != nullptr ||
           (collection != nullptr && std::ranges::any_of(collection->items, holdsContainer));
}

std::size_t containersIn(const Term& term) {
    return term.collection() == nullptr ? 0 : std::ranges::count_if(term.collection()->items, holdsContainer);
}

/// Returns `term` with `changed` in place of that very `tensor`. Returns nothing if it neither is nor holds it.
std::optional<Term> withReplaced(const Term& term, const Tensor* tensor, const Term& changed) {
    if (term.get<Tensor>() == tensor) {
        return changed;
    }
    // A container's items are bound in its own scope.
    const Collection* const collection = term.container() == nullptr ? term.collection() : nullptr;
    if (collection == nullptr) {
        return std::nullopt;
    }
    std::vector<Term> items;
    for (std::size_t i = 0; i < collection->items.size(); ++i) {
        if (const std::optional<Term> item = withReplaced(collection->items[i], tensor, changed)) {
            items = items.empty() ? collection->items : items;
            items[i] = *item;
        }
    }
    return items.empty() ? std::nullopt : std::optional(Term::ofItems(std::move(items), collection->kind));
}

/// Adds the fields of a dataclass in their order, with those of its bases first.
void addFields(const Scope& type, std::vector<std::string_view>& names) {
    for (const Term& base : type.bases) {
        if (base.scope() != nullptr) {
            addFields(*base.scope(), names);
        }
    }
    std::vector<const Binding*> fields;
    for (const auto& [name, bindings] : type.bindings) {
        if (bindings.front()->statement != nullptr && bindings.front()->statement->isField &&
            std::ranges::count(names, name) == 0) {
            fields.push_back(bindings.front());
        }
    }
    std::ranges::sort(fields, {}, [](const Binding* binding) { return binding->env.time; });
    std::ranges::transform(fields, std::back_inserter(names), &Binding::name);
}

} // namespace

Failure changedBy(Span cause, std::string_view what) {
    return {{fmt::format("this may change {} in a way that is not followed", what), {}, cause}};
}

PythonObjects::PythonObjects(Interpreter& interpreter)
    : m_interpreter(interpreter), m_library(interpreter.library()), m_budget(interpreter.budget()),
      m_heap(interpreter.heap()) {}

void PythonObjects::setContents(const Container& container, const Term& contents, Span span) {
    constexpr std::size_t itemsPerStep = 16;
    if (!m_heap.isWritable(*container.cell)) {
        m_heap.refuseWrite(changedBy(span, "a list of the source"));
        return;
    }
    m_budget.step(span,
                  1 + (contents.collection() != nullptr ? contents.collection()->items.size() / itemsPerStep : 0));
    // Nesting deeper is refused, because a list could then come to hold itself, or grow past the limits unnoticed.
    const bool nestsDeeper = container.cell->isNested && containersIn(contents) > containersIn(container);
    m_heap.bind(*container.cell, Container::contentsName,
                nestsDeeper ? changedBy(span, "a list inside another") : contents);
}

void PythonObjects::changeInPlace(const Term& object, const Term& changed, Span span) {
    constexpr std::size_t bindingsPerStep = 64;
    const auto* const tensor = object.get<Tensor>();
    std::deque<Binding>& bindings = m_heap.bindings();
    const std::size_t count = tensor != nullptr ? bindings.size() : 0;
    m_budget.step(span, count / bindingsPerStep);
    for (std::size_t i = 0; i < count; ++i) {
        const Binding& binding = bindings[i];
        Scope& scope = *binding.env.scope;
        const std::optional<Term> term = binding.term ? withReplaced(*binding.term, tensor, changed) : std::nullopt;
        if (!term || binding.name.empty() || scope.member(binding.name) != &binding) {
            continue;
        }
        if (m_heap.isWritable(scope)) {
            m_heap.bind(scope, binding.name, term, binding.statement).isHidden = true;
        } else {
            m_heap.refuseWrite(changedBy(span, "a tensor of the source"));
        }
    }
}

Term PythonObjects::callOnContainer(const Term& owner, const CallSite& site) {
    std::optional<Term> contents;
    Term result = attempt(site.span, [&] {
        if (!site.isCalled) {
            throw InputError("a method that is stored in order to be called later is not followed");
        }
        MethodOutcome outcome = callMethod(owner, site);
        contents = std::move(outcome.contents);
        return outcome.result;
    });
    if (!contents && result.failure() != nullptr && site.name != "count") {
        contents = result = failureAmong(site.arguments.terms).value_or(result);
    }
    if (contents) {
        setContents(*owner.container(), *contents, site.span);
    }
    return result;
}

Term PythonObjects::dictionary(const Node& node, Environment env) {
    std::vector<Term> entries;
    for (const Node& entry : node.children) {
        if (entry.kind == NodeKind::Slice) {
            entries.insert(entries.end(), {m_interpreter.evaluate(entry.children[0], env),
                                           m_interpreter.evaluate(entry.children[1], env)});
            m_budget.step(entry.span, entries.size() / 16);
            continue;
        }
        const Term other = entry.text == "**" ? m_interpreter.evaluate(entry.children.front(), env) : Term::none();
        if (!isCollectionOf(other, Collection::Kind::Dictionary)) {
            return failureAmong({&other, 1}).value_or(Failure{{"expected a key and its value", {}, entry.span}});
        }
        std::ranges::copy(other.collection()->items, std::back_inserter(entries));
    }
    return attempt(node.span, [&] { return dictionaryOf(entries); });
}

void PythonObjects::invalidateArguments(const CallSite& site) {
    const bool isOfLibrary = m_library.hasFunction(site.name, site.language) && !m_library.isForeign(site) &&
                             !site.path.starts_with("list.");
    const bool isReader = isAmong(site.name, readers) || isAmong(site.name, m_library.words().readOnlyFunctions);
    for (const Term& argument : isOfLibrary || isReader ? std::span<const Term>() : site.arguments.terms) {
        if (argument.container() != nullptr && argument.failure() == nullptr &&
            m_heap.isWritable(*argument.container()->cell)) {
            setContents(*argument.container(), changedBy(site.span, "the list that it is given"), site.span);
        }
    }
}

void PythonObjects::invalidateAttributes(const Term& owner, Span cause) {
    std::vector<std::string_view> names;
    for (const Scope* scope = owner.scope(); scope != nullptr;
         scope = scope->bases.empty() ? nullptr : scope->bases.front().scope()) {
        for (const auto& [name, history] : scope->bindings) {
            if (const std::optional<Term>& term = history.back()->term; !term || term->callable() == nullptr) {
                names.push_back(name);
            }
        }
    }
    for (const std::string_view name : names) {
        m_heap.bind(*owner.scope(), name, changedBy(cause, "any attribute")).isHidden = true;
    }
}

Term PythonObjects::setAttribute(const CallSite& site) {
    Scope* const object = site.arguments.size() > 0 ? site[0].scope() : nullptr;
    if (site.name == "type") {
        const bool isKnown = object != nullptr && object->kind == Scope::Kind::Object && object->bases.size() == 1;
        return isKnown
                   ? object->bases.front()
                   : Failure{{"type() is understood only for instances of the source's own classes", {}, site.span}};
    }
    if (object != nullptr && site.name == "setattr" && site.arguments.size() == 3 && site[1].text() != nullptr) {
        m_heap.bind(*object, m_heap.intern(*site[1].text()), site[2]).isHidden = true;
        return Term::none();
    }
    if (object != nullptr) {
        invalidateAttributes(site[0], site.span);
    }
    return site.name == "vars" ? Term(changedBy(site.span, "any attribute")) : Term::none();
}

Term PythonObjects::getAttribute(const CallSite& site, Environment env) {
    const std::size_t needed = std::min<std::size_t>(2, site.arguments.size());
    if (std::optional<Term> failure = failureAmong(std::span(site.arguments.terms).first(needed))) {
        return *failure;
    }
    const std::string name = needed == 2 && site[1].text() != nullptr ? *site[1].text() : "";
    const bool onlyAsks = site.name == "hasattr";
    Scope* const owner = name.empty() ? nullptr : site[0].scope();
    if (owner != nullptr && owner->member(name) != nullptr) {
        const Node member{.kind = NodeKind::Member,
                          .span = site.span,
                          .text = name,
                          .children = {Node()},
                          .language = Language::Python};
        CallSite inner{.name = name, .nameSpan = site.span, .span = site.span, .language = Language::Python};
        const Term value = m_interpreter.names().memberOfScope(*owner, member, inner, env);
        return onlyAsks && value.failure() == nullptr ? truth(true, Language::Python) : value;
    }
    // Any other object may have been given the attribute by code that is not followed.
    constexpr std::string_view ofNone =
        "bool class delattr dir doc eq format ge getattribute getstate gt hash init "
        "init_subclass le lt ne new reduce reduce_ex repr setattr sizeof str subclasshook";
    const bool isSpecial = name.size() > 4 && name.starts_with("__") && name.ends_with("__");
    if (!name.empty() && site[0].isNone() && (!isSpecial || !isAmong(name.substr(2, name.size() - 4), ofNone)) &&
        (onlyAsks || site.arguments.size() == 3)) {
        return onlyAsks ? truth(false, Language::Python) : site[2];
    }
    return Failure{{"whether there is such an attribute is not known", {}, site.span}};
}

void PythonObjects::remove(const Statement& statement, Scope& scope) {
    const Node& target = statement.target;
    const Term owner =
        target.kind == NodeKind::Index ? m_interpreter.evaluateNow(target.children.front(), scope) : Term::none();
    if (owner.container() != nullptr && owner.failure() == nullptr) {
        const Term key = m_interpreter.evaluateNow(target.children.back(), scope);
        setContents(*owner.container(),
                    key.failure() != nullptr ? key : attempt(target.span, [&] { return withoutItem(owner, key); }),
                    target.span);
    } else if (target.kind != NodeKind::Index) {
        m_interpreter.assignments().assign(
            hiddenAssignment, target,
            Failure{{fmt::format("'{}' has no known value after this", target.text), {}, target.span}}, scope);
    }
}

void PythonObjects::makeEnumerators(const Statement& definition, Scope& type) {
    std::map<std::string, Scope*> byValue;
    for (const Statement& member : definition.body) {
        const std::string& name = member.target.text;
        Binding* const binding =
            member.kind == StatementKind::Assignment && !name.starts_with('_') ? type.member(name) : nullptr;
        if (binding == nullptr) {
            continue;
        }
        const Term value = m_interpreter.force(*binding);
        Scope*& object = byValue[value.failure() != nullptr ? "." + name : toString(value)];
        if (object == nullptr) {
            object = &m_heap.newScope(Scope::Kind::Object, nullptr);
            object->description = fmt::format("{}.{}", type.description, name);
            object->bases = {type};
            m_heap.bind(*object, "_value_", value);
            m_heap.bind(*object, "value", value);
            m_heap.bind(*object, "name", Term::ofText(name));
        }
        m_heap.bind(type, name, *object);
    }
}

void PythonObjects::declareOuter(const Statement& statement, Scope& scope) {
    const std::string& name = statement.target.text;
    const Binding* const enclosing = statement.value.isAbsent() ? nullptr : lookUp(name, m_heap.now(scope));
    if (Scope& module = moduleOf(scope); &scope != &module) {
        scope.outerNames.emplace_back(name, enclosing != nullptr ? enclosing->env.scope : &module);
    }
}

Term PythonObjects::makeObject(Scope& type, CallSite& site, Environment env) {
    if (type.isStorage) {
        return type;
    }
    Scope& object = m_heap.newScope(Scope::Kind::Object, nullptr);
    object.description = type.description + "(…)";
    object.bases = {type};
    type.self = type.self != nullptr ? type.self : &object;
    if (OverloadSet* const initialiser = methodOf(type, "__init__")) {
        const Term outcome = m_interpreter.functions().call({initialiser, &object}, site, env);
        return outcome.failure() != nullptr && outcome.failure()->cause == Failure::Cause::Assertion ? outcome : object;
    }
    std::vector<std::string_view> fields;
    addFields(type, fields);
    for (std::size_t i = 0; i < std::min(fields.size(), site.arguments.size()); ++i) {
        m_heap.bind(object, site.arguments.keywords[i].empty() ? fields[i] : site.arguments.keywords[i], site[i]);
    }
    if (OverloadSet* const finisher = methodOf(type, "__post_init__")) {
        site.arguments = {};
        const Term outcome = m_interpreter.functions().call({finisher, &object}, site, env);
        return outcome.failure() != nullptr && outcome.failure()->cause == Failure::Cause::Assertion ? outcome : object;
    }
    return object;
}

Term PythonObjects::withFields(Scope& object, const std::function<Term(const Term&, bool)>& change) {
    const Scope* const type = object.bases.empty() ? nullptr : object.bases.front().scope();
    std::vector<std::string_view> fields;
    if (type != nullptr) {
        addFields(*type, fields);
    } else {
        std::ranges::transform(object.bindings, std::back_inserter(fields), [](const auto& one) { return one.first; });
    }
    if (fields.empty()) {
        return object;
    }
    Scope& copy = m_heap.newScope(Scope::Kind::Object, nullptr);
    copy.description = object.description;
    copy.bases = object.bases;
    for (const auto& [name, history] : object.bindings) {
        m_heap.bind(copy, name, m_interpreter.force(*history.back())).isHidden = true;
    }
    for (const std::string_view name : fields) {
        const Binding* const declared = type != nullptr ? type->member(name) : nullptr;
        const bool isConstexpr =
            declared != nullptr && declared->statement != nullptr && declared->statement->isConstexpr;
        m_heap.bind(copy, name, change(m_interpreter.force(*object.member(name)), isConstexpr)).isHidden = true;
    }
    return copy;
}

std::optional<Term> PythonObjects::callStandard(std::string_view path, const CallSite& site) {
    const ArgumentList& arguments = site.arguments;
    path.remove_prefix(path.starts_with('.') ? 1 : 0);
    if (site.language != Language::Python || !site.isCalled) {
        return std::nullopt;
    }
    if (path == "argparse.ArgumentParser") {
        return m_interpreter.parsers().make(site);
    }
    if (isAmong(path, "functools.partial partial") && arguments.size() > 0) {
        PartialCall call{site[0]};
        for (std::size_t i = 1; i < arguments.size(); ++i) {
            call.arguments.add(site[i], arguments.spans[i], arguments.keywords[i]);
        }
        return m_interpreter.functions().partial(std::move(call));
    }
    if (!isAmong(path, "types.SimpleNamespace SimpleNamespace") || std::ranges::count(arguments.keywords, "") > 0) {
        return std::nullopt;
    }
    Scope& object = m_heap.newScope(Scope::Kind::Object, nullptr);
    object.description = "SimpleNamespace(…)";
    for (std::size_t i = 0; i < arguments.size(); ++i) {
        m_heap.bind(object, arguments.keywords[i], site[i]);
    }
    return object;
}

Term PythonObjects::superOf(Environment env) {
    Scope& view = m_heap.newScope(Scope::Kind::Object, nullptr);
    for (const Scope* scope = env.scope; scope != nullptr && view.self == nullptr; scope = scope->parent) {
        if (scope->kind == Scope::Kind::Function && scope->self != nullptr) {
            view.self = scope->self;
            view.bases = scope->parent->bases;
        }
    }
    return view;
}

} // namespace warplens
