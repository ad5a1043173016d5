// Decorators, and the caches that some of them add.

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace warplens {
namespace {

/// These decorators leave what a function returns, or what a class holds, as it is.
constexpr std::string_view transparentDecorators =
    "dataclass staticmethod classmethod property cached_property cache lru_cache wraps overload override "
    "abstractmethod final deprecated no_grad inference_mode";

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

Term PythonObjects::callCached(const OverloadSet& overloads, const CallSite& site, const std::function<Term()>& run) {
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
        return m_interpreter.force(*kept);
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
    } else if (kept == nullptr && m_heap.isWritable(cache)) {
        m_heap.bind(cache, m_heap.intern(std::move(key)), result);
    }
    return result;
}

void PythonObjects::clearCache(const OverloadSet& overloads, Span cause) {
    for (const auto& [key, history] : overloads.cache->bindings) {
        m_budget.step(cause);
        m_heap.bind(*overloads.cache, key, changedBy(cause, "the cache"));
    }
}

void PythonObjects::addCache(OverloadSet& overloads, const Node& decorator, Scope& scope) {
    constexpr std::size_t defaultCapacity = 128;
    overloads.cache = &m_heap.newScope(Scope::Kind::Container, nullptr);
    overloads.cacheCapacity =
        decorator.kind == NodeKind::Call || decorator.text == "lru_cache" ? defaultCapacity : SIZE_MAX;
    if (decorator.kind != NodeKind::Call) {
        return;
    }
    for (const Node& argument : std::span(decorator.children).subspan(1)) {
        const bool isKeyword = argument.kind == NodeKind::Keyword;
        if (isKeyword ? argument.text == "maxsize" : &argument == &decorator.children[1]) {
            const Term size = m_interpreter.evaluateNow(isKeyword ? argument.children.front() : argument, scope);
            const std::int64_t count =
                size.integer() != nullptr ? std::max<std::int64_t>(size.integer()->number(), 0) : 0;
            overloads.cacheCapacity = size.isNone() ? SIZE_MAX : static_cast<std::size_t>(count);
        }
    }
}

void PythonObjects::decorate(const Statement& statement, Term term, Scope& scope) {
    bool isReplaced = false;
    const std::vector<Node>& decorators = statement.signature->decorators;
    for (auto decorator = decorators.rbegin(); decorator != decorators.rend() && term.failure() == nullptr;
         ++decorator) {
        const Term head = m_interpreter.evaluateNow(*decorator, scope);
        const std::string& name = decoratorName(*decorator);
        if (head.callable() != nullptr) {
            CallSite site{.name = name,
                          .nameSpan = decorator->span,
                          .span = decorator->span,
                          .language = Language::Python,
                          .isCalled = true};
            site.arguments.add(term, statement.target.span);
            term = m_budget.withOwnLimit(decorator->span, [&] {
                return m_interpreter.functions().call(*head.callable(), site, m_heap.now(scope));
            });
            isReplaced = true;
        } else if (!isAmong(name, transparentDecorators) && !isAmong(name, m_library.words().transparentDecorators)) {
            term = Failure{{fmt::format("warplens does not know what this decorator does to {}", statement.target.text),
                            {},
                            decorator->span}};
            isReplaced = true;
        } else if (term.callable() != nullptr && isAmong(name, "cache lru_cache cached_property")) {
            addCache(*term.callable()->overloads, *decorator, scope);
        } else if (term.scope() != nullptr && isAmong(name, m_library.words().storageDecorators)) {
            term.scope()->isStorage = true;
            term.scope()->isUnion = name == "union";
        }
    }
    if (isReplaced) {
        m_heap.bind(scope, statement.target.text, std::move(term));
    }
}

} // namespace warplens
