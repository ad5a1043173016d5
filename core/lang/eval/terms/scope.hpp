#pragma once

#include "core/lang/eval/terms/term.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <cstdint>
#include <limits>
#include <unordered_map>

namespace warplens {

/// A logical clock that counts bindings. A name is never changed, only bound again at a later time, so a lazily
/// evaluated expression still sees what it would have seen in program order.
using Time = std::uint32_t;
inline constexpr Time endOfTime = std::numeric_limits<Time>::max();

/// The names that an expression can see: those of `scope` and the scopes around it, as they were at `time`.
struct Environment {
    Scope* scope = nullptr;
    Time time = endOfTime;
};

/// The warnings that a value depends on, by their ids in the WarningTracker.
using WarningIds = std::vector<std::uint32_t>;

struct PartialCall;

/// One binding of a name.
struct Binding {
    std::string_view name;
    Environment env; ///< The environment just before the name was bound.
    /// The statement that gives its type, and its value if that has not been computed yet.
    const Statement* statement = nullptr;
    std::optional<Term> term;
    WarningIds warnings;
    bool isBeingForced = false;
    /// The binding comes from a side effect, such as a call or a write through an alias, and so is not listed.
    bool isHidden = false;
    Qualifiers qualifiers;
};

struct Scope {
    enum class Kind : std::uint8_t { Global, Namespace, Block, Function, Struct, Class, Object, Container };

    Kind kind = Kind::Global;
    Scope* parent = nullptr;
    /// The time as of which the body of a function or a template sees the declarations around it.
    std::optional<Time> parentTime;
    /// The time as of which the body reads the values of outer variables, if that is not the time at which it runs.
    std::optional<Time> valueTime;
    Time created = 0;
    /// The function or template that this scope is a call or an instance of.
    const OverloadSet* overloads = nullptr;
    bool isNested = false;  ///< This is a container that is an item of another container or of a tuple.
    bool isStorage = false; ///< This class only describes memory, so it serves as its own instance.
    bool isUnion = false;   ///< The fields of that class all start at the same address.
    /// The names that Python's `global` and `nonlocal` have placed in outer scopes.
    std::vector<std::pair<std::string_view, Scope*>> outerNames;
    bool isListed = false;   ///< The names of this scope are listed for the user.
    bool isGeneric = false;  ///< This scope is, or lies in, a template that the source never instantiates.
    std::string label;       ///< The prefix of this scope's listed names, such as `Traits::`.
    std::string description; ///< The scope's name in messages, such as `Traits<64, half_t>`.
    /// All bindings of each name, with the earliest first.
    std::unordered_map<std::string_view, std::vector<Binding*>> bindings;
    std::vector<Term> bases;
    std::vector<Term> arguments;   ///< The template arguments, if this scope is an instance of a template.
    std::optional<Term> assertion; ///< The first assertion that failed in this scope.
    /// The object of a Python method or of `super()`. For a class, it is the first instance.
    Scope* self = nullptr;
    const Statement* definition = nullptr;      ///< The struct or class whose body ran in this scope.
    std::shared_ptr<const PartialCall> partial; ///< This is set for an object that only stands for such a call.

    /// Returns the latest binding of `name` before `time` in this scope or its bases, or null.
    [[nodiscard]] Binding* member(std::string_view name, Time time = endOfTime) const;
    /// Returns true if `base` is this scope or one of its direct or indirect bases.
    [[nodiscard]] bool derivesFrom(const Scope& base) const;
};

/// A name as C++ and Python look it up: outwards from `env`. Null if it is not declared.
[[nodiscard]] Binding* lookUp(std::string_view name, Environment env);

/// All the definitions of one name: the overloads of a function, or a template and its specialisations.
struct OverloadSet {
    std::vector<const Statement*> definitions;
    Environment env;
    bool copiesVariables = false; ///< This is a lambda that captures by value.
    /// The defaults of a Python function's parameters, which Python evaluates when it defines the function.
    std::vector<std::pair<const Parameter*, Term>> defaults;
    /// For a function under Python's `cache`, `lru_cache` or `cached_property`, this binds each list of arguments to
    /// its result. It is null for any other.
    Scope* cache = nullptr;
    std::size_t cacheCapacity = 0; ///< How many results the cache keeps before it starts to evict them.
    /// The primary template's definition, or else its declaration. It is null if the source has only specialisations.
    const Statement* primary = nullptr;

    [[nodiscard]] const std::string& name() const { return definitions.front()->target.text; }
};

/// Returns the method of this name that a struct, a class or an object has, or null.
[[nodiscard]] OverloadSet* methodOf(const Scope& type, std::string_view name);

/// Returns true if one of the parameters is named anywhere in `node`.
[[nodiscard]] bool mentionsAny(const Node& node, std::span<const Parameter> parameters);

} // namespace warplens
