// Python's lists, dictionaries and objects, which all their names share, and its decorators.

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/containers.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warplens {
namespace {

/// Those that leave what a function returns, or what a class holds, as it is.
constexpr std::string_view transparentDecorators =
    "jit kernel struct union dsl_user_op dataclass staticmethod classmethod property cached_property cache lru_cache "
    "wraps "
    "overload override abstractmethod final deprecated no_grad inference_mode";

/// Functions that warplens does not work out, but that change none of their arguments.
constexpr std::string_view readers =
    "print printf launch str repr format sorted map filter set dict hash id type isinstance join info debug warning";

bool holdsContainer(const Term& term) {
    const Collection* const collection = term.collection();
    return term.container() != nullptr ||
           (collection != nullptr && std::ranges::any_of(collection->items, holdsContainer));
}

std::size_t containersIn(const Term& term) {
    return term.collection() == nullptr ? 0 : std::ranges::count_if(term.collection()->items, holdsContainer);
}

Failure changedBy(Span cause, std::string_view what) {
    return {{fmt::format("this may change {} in a way that is not followed", what), {}, cause}};
}

/// Returns true if the term is or holds a list, a set, a dictionary or an instance of a class.
bool holdsMutable(const Term& term) {
    const Collection* const collection = term.collection();
    return term.container() != nullptr || (term.scope() != nullptr && term.scope()->kind == Scope::Kind::Object) ||
           (collection != nullptr && std::ranges::any_of(collection->items, holdsMutable));
}

/// Returns a text that is the same for two arguments exactly if a cache takes them for the same.
std::string cacheKeyOf(const Term& argument) {
    if (argument.scope() != nullptr || argument.callable() != nullptr) {
        return argument.scope() != nullptr ? fmt::format("object {}", fmt::ptr(argument.scope()))
                                           : fmt::format("function {} {}", fmt::ptr(argument.callable()->overloads),
                                                         fmt::ptr(argument.callable()->self));
    }
    if (const Collection* collection = argument.collection()) {
        std::string key = "(";
        for (const Term& item : collection->items) {
            key += cacheKeyOf(item) + ",";
        }
        return key + ")";
    }
    return argument.real() != nullptr ? fmt::format("{}", *argument.real()) : identityOf(argument);
}

} // namespace

/// Gives a new list, set or dictionary its identity. Any other term is given back.
Term Interpreter::allocated(Term term) {
    if (term.container() != nullptr || term.collection() == nullptr || isCollectionOf(term, Collection::Kind::Tuple) ||
        isCollectionOf(term, Collection::Kind::Trait)) {
        return term;
    }
    Scope& cell = newScope(Scope::Kind::Container, nullptr);
    bind(cell, Container::contentsName, std::move(term));
    return Container{&cell};
}

void Interpreter::setContents(const Container& container, const Term& contents, Span span) {
    constexpr std::size_t itemsPerStep = 16;
    if (container.cell->created < m_writableFrom) {
        m_lostWrite = changedBy(span, "a list of the source");
        return;
    }
    step(span, 1 + (contents.collection() != nullptr ? contents.collection()->items.size() / itemsPerStep : 0));
    // Only so could a list come to hold itself, or grow past the limits without being seen to.
    const bool nestsDeeper = container.cell->isNested && containersIn(contents) > containersIn(container);
    bind(*container.cell, Container::contentsName, nestsDeeper ? changedBy(span, "a list inside another") : contents);
}

Term Interpreter::callOnContainer(const Term& owner, const CallSite& site) {
    std::optional<Term> contents;
    Term result = attempt(site.span, [&] {
        if (!site.isCalled) {
            throw InputError("a method that is kept for later is not followed");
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

Term Interpreter::dictionary(const Node& node, Environment env) {
    std::vector<Term> entries;
    for (const Node& entry : node.children) {
        if (entry.kind == NodeKind::Slice) {
            entries.insert(entries.end(), {evaluate(entry.children[0], env), evaluate(entry.children[1], env)});
            step(entry.span, entries.size() / 16);
            continue;
        }
        const Term other = entry.text == "**" ? evaluate(entry.children.front(), env) : underscore();
        if (!isCollectionOf(other, Collection::Kind::Dictionary)) {
            return failureAmong({&other, 1}).value_or(Failure{{"expected a key and its value", {}, entry.span}});
        }
        std::ranges::copy(other.collection()->items, std::back_inserter(entries));
    }
    return attempt(node.span, [&] { return dictionaryOf(entries); });
}

/// A function that is not known may change the lists that it is given.
void Interpreter::invalidateArguments(const CallSite& site) {
    const bool isOfLibrary = isLibraryFunction(site.name, site.language) && mayBeOfLibrary(site.path, site) &&
                             !site.path.starts_with("list.");
    for (const Term& argument :
         isOfLibrary || isAmong(site.name, readers) ? std::span<const Term>() : site.arguments.terms) {
        if (argument.container() != nullptr && argument.failure() == nullptr &&
            argument.container()->cell->created >= m_writableFrom) {
            setContents(*argument.container(), changedBy(site.span, "the list that it is given"), site.span);
        }
    }
}

void Interpreter::invalidateAttributes(const Term& owner, Span cause) {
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
        bind(*owner.scope(), name, changedBy(cause, "any attribute")).isHidden = true;
    }
}

/// `setattr`, or another function through which an attribute may be changed.
Term Interpreter::setAttribute(const CallSite& site) {
    Scope* const object = site.arguments.size() > 0 ? site[0].scope() : nullptr;
    if (site.name == "type") {
        const bool isKnown = object != nullptr && object->kind == Scope::Kind::Object && object->bases.size() == 1;
        return isKnown ? object->bases.front()
                       : Failure{{"type is understood only for the source's objects", {}, site.span}};
    }
    if (object != nullptr && site.name == "setattr" && site.arguments.size() == 3 && site[1].text() != nullptr) {
        bind(*object, m_internedNames.emplace_back(*site[1].text()), site[2]).isHidden = true;
        return underscore();
    }
    if (object != nullptr) {
        invalidateAttributes(site[0], site.span);
    }
    return site.name == "vars" ? Term(changedBy(site.span, "any attribute")) : underscore();
}

void Interpreter::remove(const Statement& statement, Scope& scope) {
    const Node& target = statement.target;
    const Term owner = target.kind == NodeKind::Index ? evaluateNow(target.children.front(), scope) : underscore();
    if (owner.container() != nullptr && owner.failure() == nullptr) {
        const Term key = evaluateNow(target.children.back(), scope);
        setContents(*owner.container(),
                    key.failure() != nullptr ? key : attempt(target.span, [&] { return withoutItem(owner, key); }),
                    target.span);
    } else if (target.kind != NodeKind::Index) {
        assign(m_copied, target,
               Failure{{fmt::format("'{}' has no known value after this", target.text), {}, target.span}}, scope);
    }
}

/// The members of an `Enum` are objects, and those with equal values are one.
void Interpreter::makeEnumerators(const Statement& definition, Scope& type) {
    std::map<std::string, Scope*> byValue;
    for (const Statement& member : definition.body) {
        const std::string& name = member.target.text;
        Binding* const binding =
            member.kind == StatementKind::Assignment && !name.starts_with('_') ? type.member(name) : nullptr;
        if (binding == nullptr) {
            continue;
        }
        const Term value = force(*binding);
        Scope*& object = byValue[value.failure() != nullptr ? "." + name : toString(value)];
        if (object == nullptr) {
            object = &newScope(Scope::Kind::Object, nullptr);
            object->description = fmt::format("{}.{}", type.description, name);
            object->bases = {type};
            bind(*object, "_value_", value);
            bind(*object, "value", value);
            bind(*object, "name", Term::ofText(name));
        }
        bind(type, name, *object);
    }
}

void Interpreter::declareOuter(const Statement& statement, Scope& scope) {
    const std::string& name = statement.target.text;
    const Binding* const enclosing = statement.value.isAbsent() ? nullptr : lookUp(name, now(scope));
    if (&scope != &m_global) {
        scope.outerNames.emplace_back(name, enclosing != nullptr ? enclosing->env.scope : &m_global);
    }
}

Term Interpreter::callCached(const OverloadSet& overloads, const CallSite& site, const std::function<Term()>& run) {
    if (failureAmong(site.arguments.terms)) {
        return run();
    }
    std::string key = "arguments:";
    for (std::size_t i = 0; i < site.arguments.size(); ++i) {
        key += fmt::format("{}={};", site.arguments.keywords[i], cacheKeyOf(site[i]));
    }
    Scope& cache = *overloads.cache;
    Binding* const kept = cache.member(key);
    const bool mayBeEvicted = cache.bindings.size() > overloads.cacheCapacity;
    if (kept != nullptr && !mayBeEvicted && kept->term && kept->term->failure() == nullptr) {
        return force(*kept);
    }
    Term result = run();
    if (kept != nullptr && holdsMutable(result)) {
        // A change of this result may or may not be a change of the earlier one.
        result = Failure{{"whether the cache still holds the earlier result of this call is not known", {}, site.span}};
        for (const Binding* earlier : cache.bindings.at(key)) {
            if (earlier->term && earlier->term->container() != nullptr) {
                setContents(*earlier->term->container(), result, site.span);
            } else if (earlier->term && earlier->term->scope() != nullptr) {
                invalidateAttributes(*earlier->term, site.span);
            }
        }
    } else if (kept == nullptr && cache.created >= m_writableFrom) {
        bind(cache, m_internedNames.emplace_back(std::move(key)), result);
    }
    return result;
}

void Interpreter::clearCache(const OverloadSet& overloads, Span cause) {
    for (const auto& [key, history] : overloads.cache->bindings) {
        step(cause);
        bind(*overloads.cache, key, changedBy(cause, "the cache"));
    }
}

void Interpreter::addCache(OverloadSet& overloads, const Node& decorator, Scope& scope) {
    constexpr std::size_t defaultCapacity = 128;
    overloads.cache = &newScope(Scope::Kind::Container, nullptr);
    overloads.cacheCapacity =
        decorator.kind == NodeKind::Call || decorator.text == "lru_cache" ? defaultCapacity : SIZE_MAX;
    if (decorator.kind != NodeKind::Call) {
        return;
    }
    for (const Node& argument : std::span(decorator.children).subspan(1)) {
        const bool isKeyword = argument.kind == NodeKind::Keyword;
        if (isKeyword ? argument.text == "maxsize" : &argument == &decorator.children[1]) {
            const Term size = evaluateNow(isKeyword ? argument.children.front() : argument, scope);
            const std::int64_t count =
                size.integer() != nullptr ? std::max<std::int64_t>(size.integer()->number(), 0) : 0;
            overloads.cacheCapacity = size.isNone() ? SIZE_MAX : static_cast<std::size_t>(count);
        }
    }
}

/// Binds the name of a function or a class, which is `term`, to what its decorators make of it.
void Interpreter::decorate(const Statement& statement, Term term, Scope& scope) {
    bool isReplaced = false;
    const std::vector<Node>& decorators = statement.signature->decorators;
    for (auto decorator = decorators.rbegin(); decorator != decorators.rend() && term.failure() == nullptr;
         ++decorator) {
        const Term head = evaluateNow(*decorator, scope);
        const std::string& name = (decorator->kind == NodeKind::Call ? decorator->children.front() : *decorator).text;
        if (head.callable() != nullptr) {
            CallSite site{.name = name,
                          .nameSpan = decorator->span,
                          .span = decorator->span,
                          .language = Language::Python,
                          .context = &m_context,
                          .isCalled = true};
            site.arguments.add(term, statement.target.span);
            term = withOwnLimit(decorator->span, [&] { return call(*head.callable(), site, now(scope)); });
            isReplaced = true;
        } else if (!isAmong(name, transparentDecorators)) {
            term = Failure{{fmt::format("what this decorator makes of {} is not known", statement.target.text),
                            {},
                            decorator->span}};
            isReplaced = true;
        } else if (term.callable() != nullptr && isAmong(name, "cache lru_cache cached_property")) {
            addCache(*term.callable()->overloads, *decorator, scope);
        } else if (term.scope() != nullptr && isAmong(name, "struct union")) {
            term.scope()->isStorage = true;
        }
    }
    if (isReplaced) {
        bind(scope, statement.target.text, std::move(term));
    }
}

} // namespace warplens
