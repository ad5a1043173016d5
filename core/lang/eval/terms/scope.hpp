#pragma once

#include "core/lang/eval/terms/term.hpp"
#include "core/lang/syntax/syntax.hpp"

#include <cstdint>
#include <limits>
#include <unordered_map>

namespace warplens {

/// Counts bindings. A name is never changed, only bound again at a later time, so an expression that is evaluated on
/// demand still sees what it would have seen in its turn.
using Time = std::uint32_t;
inline constexpr Time endOfTime = std::numeric_limits<Time>::max();

/// Where and when an expression stands.
struct Environment {
    Scope* scope = nullptr;
    Time time = endOfTime;
};

/// The warnings that a value rests on, as indices into the interpreter's list.
using WarningIds = std::vector<std::uint32_t>;

/// One binding of a name.
struct Binding {
    std::string_view name;
    Environment env;                      ///< Just before it was bound.
    const Statement* statement = nullptr; ///< What gives its value, if that is not there yet, and its type.
    std::optional<Term> term;
    WarningIds warnings;
    bool isBeingForced = false;
    bool isHidden = false; ///< No statement beside the name makes it: a call or an alias has changed the value.
    Qualifiers qualifiers;
};

struct Scope {
    enum class Kind : std::uint8_t { Global, Namespace, Block, Function, Struct, Class, Object, Container };

    Kind kind = Kind::Global;
    Scope* parent = nullptr;
    std::optional<Time> parentTime; ///< When a function's or a template's body sees the scopes around it.
    std::optional<Time> valueTime;  ///< When it reads the variables that it sees there, if not as it runs.
    Time created = 0;
    const OverloadSet* overloads = nullptr; ///< That it is a call or an instance of.
    bool isNested = false;                  ///< A container that is in another, or in a tuple.
    bool isStorage = false;                 ///< A `cute.struct`, whose objects all have its members.
    std::vector<std::pair<std::string_view, Scope*>> outerNames; ///< By Python's `global` and `nonlocal`.
    bool isListed = false;                                       ///< Its names are those that the user sees.
    bool isGeneric = false;  ///< It is, or lies in, a template that was entered without a use.
    std::string label;       ///< `Traits::`, put before those names.
    std::string description; ///< `Traits<64, half_t>`
    std::unordered_map<std::string_view, std::vector<Binding*>> bindings; ///< In the order of time.
    std::vector<Term> bases;
    std::vector<Term> arguments;   ///< Of the template that it is an instance of.
    std::optional<Term> assertion; ///< One that failed in it.
    Scope* self = nullptr;         ///< The object of a Python method or of `super()`; a class's first object.

    /// In this scope and its bases.
    [[nodiscard]] Binding* member(std::string_view name, Time time = endOfTime) const;
    /// Also true for itself.
    [[nodiscard]] bool derivesFrom(const Scope& base) const;
};

/// A name as C++ and Python look it up: outwards from `env`. Null if it is not declared.
[[nodiscard]] Binding* lookUp(std::string_view name, Environment env);

/// All that one name stands for: overloads, or a template and its specialisations.
struct OverloadSet {
    std::vector<const Statement*> definitions;
    Environment env;
    bool copiesVariables = false;                            ///< A lambda that captures by value.
    std::vector<std::pair<const Parameter*, Term>> defaults; ///< Python works them out where it meets the definition.
    /// For a function under Python's `cache`, `lru_cache` or `cached_property`, this binds each list of arguments to
    /// its result. It is null for any other.
    Scope* cache = nullptr;
    std::size_t cacheCapacity = 0; ///< How many results the cache keeps before it starts to evict them.

    [[nodiscard]] const std::string& name() const { return definitions.front()->target.text; }
};

/// Returns the method of this name that a struct, a class or an object has, or null.
[[nodiscard]] OverloadSet* methodOf(const Scope& type, std::string_view name);

} // namespace warplens
