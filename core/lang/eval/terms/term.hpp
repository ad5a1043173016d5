#pragma once

#include "core/base/diagnostic.hpp"
#include "core/lang/syntax/syntax.hpp"
#include "core/lang/value/value.hpp"

#include <memory>
#include <span>
#include <string>
#include <variant>
#include <vector>

namespace warplens {

class Term;
struct OverloadSet;
struct Scope;
struct TypeDetails;

/// The reason why an expression has no value. It flows through evaluation as a value does, so it affects only what
/// depends on it.
struct Failure {
    enum class Cause : std::uint8_t { Error, Missing, Assertion };

    Diagnostic diagnostic;
    Cause cause = Cause::Error;
    std::vector<std::string> missing; ///< The names to which the user could give a value.
    std::string path;        ///< The name with its qualifiers, if the expression is nothing but an undeclared name.
    bool isModule = false;   ///< The undeclared name is, or lies in, a namespace of the library.
    bool isInstance = false; ///< The undeclared name is, or lies in, an instance of a template.
    std::string undeclared;  ///< The undeclared word that caused the failure, if it may only be misspelt.
    /// Unless this is empty, the value is a plain integer that these variables decide at run time. CuTe's functions
    /// then take it as `?`.
    std::vector<std::string> runTimeNames;
    /// Unless this is empty, the value is a part of the coordinate of this name, whose items are run-time integers.
    std::string runTimeCoordinate;
    bool isInput = false;      ///< Only a run gives the value, as for a read of memory or a member of a parameter.
    bool isOpenPack = false;   ///< This is the `*args` or `**kwargs` of a function that nothing calls.
    std::string unknownMember; ///< The member that one of CuTe's values lacks, which may only be misspelt.
    /// How the type or the constant that this stands for would be written after the source, for the real compiler.
    std::string spelling;

    /// Returns true if the value is an input of the program, and no error or misspelt name is the cause.
    [[nodiscard]] bool standsForInput() const { return isInput || (cause == Cause::Missing && undeclared.empty()); }
};

/// A list, a set, a dictionary, or a tuple whose items do not make a CuTe tuple.
struct Collection {
    enum class Kind : std::uint8_t {
        Tuple,
        List,
        Set,
        Dictionary, ///< Keys and values alternate in the items.
        Trait,      ///< A type trait such as `std::conditional<…>`, whose `::type` is the only item.
    };

    Kind kind = Kind::Tuple;
    std::vector<Term> items;
    std::size_t weight = 1; ///< The number of items, counted at every level of nesting.
    int depth = 1;
};

/// A Python list, set or dictionary. All its names see a change of it, so its items are bound in a scope of its own.
struct Container {
    static constexpr std::string_view contentsName = "[]";

    Scope* cell = nullptr;
};

/// A function or a template of the source.
struct Callable {
    OverloadSet* overloads = nullptr;
    Scope* self = nullptr; ///< The object that a Python method is bound to.
};

/// The result of evaluating an expression. It is one of CuTe's values, something that only C++ or Python has, or a
/// failure. A Scope stands for a struct, a namespace, a class or an object.
class Term {
public:
    template <class T>
        requires std::constructible_from<Value, T>
    Term(T value) : m_held(Value(std::move(value))) {}
    Term(Callable callable) : m_held(callable) {}
    Term(Container container) : m_held(container) {}
    Term(Scope& scope) : m_held(&scope) {}
    Term(Failure failure);

    /// Returns Python's `None`, which is also CuTe's `_` and the result of a function that returns nothing.
    [[nodiscard]] static Term none() { return underscore(); }
    [[nodiscard]] static Term ofReal(double real) { return Term(Content(real)); }
    [[nodiscard]] static Term ofText(std::string text) { return Term(Content(std::move(text))); }
    /// Makes a collection, or a CuTe tuple if the items make one. Throws InputError past the limits on a value.
    [[nodiscard]] static Term ofItems(std::vector<Term> items, Collection::Kind kind = Collection::Kind::Tuple);

    // Each of these returns null if the term is something else. A container also counts as the collection that it holds
    // now, or as the failure that says why its contents are not known.
    [[nodiscard]] const Container* container() const { return std::get_if<Container>(&m_held); }
    [[nodiscard]] const Value* value() const { return std::get_if<Value>(&m_held); }
    [[nodiscard]] const double* real() const { return std::get_if<double>(&m_held); }
    [[nodiscard]] const std::string* text() const { return std::get_if<std::string>(&m_held); }
    [[nodiscard]] const Callable* callable() const { return std::get_if<Callable>(&m_held); }
    [[nodiscard]] const Collection* collection() const;
    [[nodiscard]] Scope* scope() const;
    [[nodiscard]] const Failure* failure() const;
    [[nodiscard]] const Integer* integer() const;
    template <Held T>
    [[nodiscard]] const T* get() const {
        return value() != nullptr ? value()->get<T>() : nullptr;
    }
    /// Returns true for Python's `None`, which is CuTe's `_`.
    [[nodiscard]] bool isNone() const;

    /// Returns the C++ type of a number, or that of the dynamic integers in a tuple or a layout.
    [[nodiscard]] NumberType numberType() const;
    /// Returns a copy whose dynamic numbers have this type. A static integer keeps the type that it has.
    [[nodiscard]] Term with(NumberType type) const;
    /// Returns the parts of the term's type that its value does not show.
    [[nodiscard]] const TypeDetails& details() const;
    /// Returns false for the usual term, whose value shows all of its type.
    [[nodiscard]] bool hasDetails() const { return m_details != nullptr; }
    [[nodiscard]] Term with(TypeDetails details) const;
    /// Returns the C++ qualifiers, which matter only where the term stands for a type.
    [[nodiscard]] const Qualifiers& qualifiers() const { return m_qualifiers; }
    [[nodiscard]] Term with(const Qualifiers& qualifiers) const;

private:
    using Content = std::variant<Value, double, std::string, Callable, Container, Scope*,
                                 std::shared_ptr<const Collection>, std::shared_ptr<const Failure>>;

    explicit Term(Content held) : m_held(std::move(held)) {}

    [[nodiscard]] const Term& contents() const;

    Content m_held;
    NumberType m_numberType = NumberType::Unspecified;
    Qualifiers m_qualifiers;
    std::shared_ptr<const TypeDetails> m_details;
};

/// Tells apart types that have the same values, such as `cute::tuple` and `std::tuple`.
enum class TypeFamily : std::uint8_t {
    Plain, ///< The value has its usual type: `cute::C`, `cute::tuple`, an operation, or Python's `tuple`.
    StdConstant,
    IntegralConstant, ///< The type is `cute::integral_constant`, which derives from `cute::C`.
    StdTuple,
    StdPair,
    ArithmeticTuple,
    Traits,       ///< The type is `MMA_Traits<Operation>` or `Copy_Traits<Operation>`.
    Atom,         ///< The type is `MMA_Atom<Operation>` or `Copy_Atom<Operation, T>`.
    AtomOfTraits, ///< The type is `MMA_Atom<MMA_Traits<Operation>>`, or the same for a copy.
    Range,        ///< The value is Python's `range`.
    Lazy,         ///< The value is a Python generator, iterator or dictionary view.
    Torch,        ///< The value is a PyTorch tensor, which has other members than CuTe's.
    Unknown,      ///< The type was lost in a computation, so a question that depends on it is refused.
};

/// The parts of a term's type that its value does not show.
struct TypeDetails {
    TypeFamily family = TypeFamily::Plain;
    /// The type of a static integer, such as Unsigned for `C<0u>` and Bool for Python's `True`. It is Unspecified for
    /// `int`. In a tuple or a layout it is EitherSign if one of the static integers may be unsigned.
    NumberType constantType = NumberType::Unspecified;
    /// The items of a CuTe tuple, if any of them has details of its own.
    std::vector<Term> items;
    /// The struct that a pointer points at, or that a variable without a value was declared as.
    Scope* record = nullptr;
    /// The size and alignment in bytes of an array type such as `array_aligned`, which is held as a pointer. Otherwise
    /// 0.
    std::int64_t bytes = 0;
    std::int64_t alignment = 0;
};

/// Returns an integer of this C++ type, whether it is static or dynamic.
[[nodiscard]] Term integerOfType(const Integer& number, NumberType type);
/// Turns a static integer into the dynamic one of the same value and type. Any other term is returned as it is.
[[nodiscard]] Term asDynamic(const Term& term);
/// Returns `term` as a member of another family of types.
[[nodiscard]] Term inFamily(const Term& term, TypeFamily family);
/// Returns true if the term is or holds a static integer that may be unsigned.
[[nodiscard]] bool hasUnsignedConstant(const Term& term);

/// Returns the first failure among `terms` or their items, with all their missing names. Returns nothing if there is
/// none.
[[nodiscard]] std::optional<Term> failureAmong(std::span<const Term> terms);
/// Does the same as failureAmong(), but the result stands for a run-time integer if each of the failures does.
[[nodiscard]] std::optional<Term> integerFailureAmong(std::span<const Term> terms);
/// Returns the failure that stands for an item of `whole`, which must be a failure.
[[nodiscard]] Term itemOfFailure(const Term& whole);
[[nodiscard]] Term failed(const InputError& error, Span otherwise);

/// Runs `work`, and turns an InputError into a failure at `span`.
template <class Work>
[[nodiscard]] Term attempt(Span span, const Work& work) {
    try {
        return work();
    } catch (const InputError& error) {
        return failed(error, span);
    }
}

/// Returns true for a tuple or a list.
[[nodiscard]] bool isTuple(const Term& term);
[[nodiscard]] bool isCollectionOf(const Term& term, Collection::Kind kind);
/// Returns a copy in which no later change of a container shows.
[[nodiscard]] Term snapshotOf(const Term& term);
/// Returns the type that the dynamic integers among `terms` share. That is EitherSign if their types differ and one is
/// unsigned.
[[nodiscard]] NumberType sharedNumberType(std::span<const Term> terms);

// These throw InputError if the term cannot be seen that way.
/// Converts a term to one of CuTe's values. A list becomes the tuple of its items.
[[nodiscard]] Value asValue(const Term& term);
[[nodiscard]] std::vector<Term> itemsOf(const Term& term);
[[nodiscard]] bool isTrue(const Term& term);

/// Throws InputError for a value past the limits. Names let a short text describe a huge tuple, as `a = (a,a)` does.
void requireWithinLimits(const Value& value);

[[nodiscard]] std::string toString(const Term& term);
[[nodiscard]] std::string kindOf(const Term& term);

} // namespace warplens
