#pragma once

#include "core/lang/eval/term.hpp"
#include "core/lang/library/function.hpp"

namespace warplens {

/// The terms between one pair of brackets.
struct ArgumentList {
    std::vector<Term> terms;
    std::vector<Span> spans;
    std::vector<std::string_view> keywords; ///< Empty for one that goes by position.
    std::optional<Term> lost;               ///< Why not even their number is known, as after `*unknown`.

    void add(Term term, Span span, std::string_view keyword = {});
    void addFirst(Term term, Span span);
    [[nodiscard]] std::size_t size() const { return terms.size(); }
};

/// One mention of a name, with any `<…>` and `(…)` after it.
struct Use {
    std::string_view name;
    Span nameSpan;
    Span span;
    Language language = Language::Cpp;
    const Surroundings* surroundings = nullptr;
    bool hasAngles = false;
    bool isCalled = false;
    ArgumentList templateArguments;
    ArgumentList arguments;
    std::vector<Diagnostic> warnings;
    std::string path; ///< The name with the modules that it was reached through, if the source does not declare it.

    [[nodiscard]] const Term& operator[](std::size_t index) const { return arguments.terms[index]; }
};

// What CuTe, CUTLASS, the DSL and the two standard libraries provide. These give a failure where others would throw.

[[nodiscard]] bool isLibraryFunction(std::string_view name, Language language);
/// True for `cute`, `std`, `GMMA`, `warpgroup`, `sm90_utils` and the like.
[[nodiscard]] bool isLibraryNamespace(std::string_view name, Language language);

/// False if `path`, an undeclared name with its modules, leads into a Python package that is not CUTLASS's, so that a
/// function there only happens to share its name with one of CuTe's. An imported module's path starts with a full stop.
[[nodiscard]] bool mayBeOfLibrary(std::string_view path, const Use& use);
/// True for Python's own functions, and those of `math`.
[[nodiscard]] bool isPythonBuiltin(std::string_view name);

/// The function, constant, type or atom that `use` names, applied. Nothing if there is none.
[[nodiscard]] std::optional<Term> useLibrary(Use& use);
/// `owner.name(…)`, or `Owner::name`.
[[nodiscard]] Term useMember(const Term& owner, Span ownerSpan, Use& use);
/// `value(…)`: a layout at a coordinate or, for a type, a value of it.
[[nodiscard]] Term useValue(const Term& value, bool isType, Use& use);

/// A function on terms, for what the table of CuTe's functions cannot take: types, lists, real numbers.
struct Intrinsic {
    std::string_view names;
    std::size_t templateArguments = 0; ///< The fewest that it takes.
    std::size_t arguments = 0;
    Term (*apply)(Use& use) = nullptr;
    bool takesFailures = false;
    std::size_t maxArguments = maxLeaves;
};

[[nodiscard]] std::span<const Intrinsic> cppIntrinsics();
[[nodiscard]] std::span<const Intrinsic> pythonIntrinsics();

} // namespace warplens
