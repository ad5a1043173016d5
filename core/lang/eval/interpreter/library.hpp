#pragma once

#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/eval/terms/scope.hpp"

namespace warplens {

class Interpreter;

/// The words of a library that the interpreter only has to recognise. Each member is a list that spaces separate.
struct LibraryWords {
    std::string_view transparentDecorators; ///< These decorators leave a function or a class as it is.
    std::string_view storageDecorators;     ///< These make a class a description of memory, which is its own instance.
    std::string_view tracingDecorators;     ///< The body of a function with one of these is traced.
    std::string_view readOnlyFunctions;  ///< These are not evaluated, but are known to change none of their arguments.
    std::string_view valueMembers;       ///< These members need their owner's value, so the user must supply the owner.
    std::string_view sizeMethods;        ///< These methods of a class that describes memory give its size in bytes.
    std::string_view runTimeMembers;     ///< These members of an object without a value are run-time integers.
    std::string_view runTimeCoordinates; ///< These are tuples of such integers.
    std::string_view constantMarkers;    ///< These functions say that their argument is known while compiling.
    std::string_view unrollKeyword;      ///< A range with 1 for this keyword is a loop that stays one at run time.
    std::string_view inPlaceMethods;     ///< These change their Python object into what they return.
    std::string_view wholeModules;   ///< A name in these Python modules is never a helper that was pasted without them.
    std::string_view builderResults; ///< These members of a builder are classes that only the compiler can work out.
    std::string_view builtMembers;   ///< These members of such a class are listed, once the compiler has been asked.
    std::string_view valueTemplates; ///< A specialisation of one of these structs is listed as a value itself.
};

/// Everything that the interpreter asks about names which the source does not declare.
///
/// The interpreter knows C++ and Python, and no name of CuTe, CUTLASS or the DSL. A function that only computes a value
/// needs nothing from this interface: it is one row of a table in `core/lang/library`.
///
/// No method throws for bad input. It returns a Failure instead.
class Library {
public:
    Library() = default;
    Library(const Library&) = delete;
    Library& operator=(const Library&) = delete;
    virtual ~Library() = default;

    [[nodiscard]] virtual const LibraryWords& words() const = 0;
    [[nodiscard]] virtual bool hasFunction(std::string_view name, Language language) const = 0;
    /// Returns true for a constant, a tag, a type or an atom.
    [[nodiscard]] virtual bool hasConstant(std::string_view name) const = 0;
    [[nodiscard]] virtual bool hasNamespace(std::string_view name, Language language) const = 0;
    /// Returns true if the site's path leads into another package, so that it only happens to share a library's name.
    [[nodiscard]] virtual bool isForeign(const CallSite& site) const = 0;
    /// Returns true if the site's name shows that its owner is a module, whatever alias the module goes by.
    [[nodiscard]] virtual bool impliesModule(const CallSite& site) const = 0;
    /// Returns a hint on why the library has no value for the site's name, or an empty string.
    [[nodiscard]] virtual std::string hintFor(const CallSite& site) const = 0;

    /// Applies the function, constant or type that the site names. Returns nothing if the library has no such name.
    [[nodiscard]] virtual std::optional<Term> call(CallSite& site) const = 0;
    /// Evaluates `owner.name(…)` or `Owner::name`. If `owner` is a failure, it returns nothing unless that does not
    /// matter.
    [[nodiscard]] virtual std::optional<Term> callMember(const Term& owner, Span ownerSpan, CallSite& site) const = 0;
    /// Evaluates `value(…)`, which constructs a value of that type if `isType`, and else applies it to a coordinate.
    [[nodiscard]] virtual Term callValue(const Term& value, bool isType, CallSite& site) const = 0;
    /// Returns what `owner` becomes by `owner.accessor() = term`, or by Python's `owner.accessor = term`.
    /// Returns nothing if it stays the same.
    [[nodiscard]] virtual std::optional<Term> withPart(const Term& owner, std::string_view accessor,
                                                       const Term& term) const = 0;
    /// Returns the template arguments of the type of `term`, if that is an instance of the library's template `name`.
    [[nodiscard]] virtual std::vector<Term> templateArgumentsOf(const Term& term, std::string_view name) const = 0;
    /// Writes a value as a C++ template argument. Returns an empty string if its exact type is not known.
    [[nodiscard]] virtual std::string cppSpellingOf(const Term& term) const = 0;

    /// Is called once, before the first statement runs.
    virtual void start(Interpreter& interpreter) = 0;
    /// Is called just before each statement runs.
    virtual void observe(const Statement& statement, Environment env, Interpreter& interpreter) = 0;
    /// Evaluates an expression whose meaning is the library's, such as `shape:stride`. Returns nothing for any other.
    [[nodiscard]] virtual std::optional<Term> specialForm(const Node& node, Environment env,
                                                          Interpreter& interpreter) = 0;
    /// Sees a call after its arguments have been evaluated, and before its name is looked up. It may change the
    /// arguments, or return the result of a call that depends on how they are written.
    [[nodiscard]] virtual std::optional<Term> intercept(CallSite& site, std::span<const Node> arguments,
                                                        Environment env, Interpreter& interpreter) = 0;
    /// Evaluates an undeclared name that depends on the launch or the compiler. Returns nothing for any other.
    [[nodiscard]] virtual std::optional<Term> predefined(CallSite& site, Environment env, Interpreter& interpreter) = 0;
    /// Returns `argument` as the body of the Python function sees it. `arguments` are all those of the call.
    [[nodiscard]] virtual Term received(const Term& argument, const Parameter& parameter, const Statement& function,
                                        const ArgumentList& arguments, Interpreter& interpreter) = 0;
    /// Returns the value to show in place of a struct of the source, or nothing to show the struct.
    [[nodiscard]] virtual std::optional<Term> valueOfStruct(Scope& type, Interpreter& interpreter) = 0;
};

} // namespace warplens
