#pragma once

#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/library/function.hpp"

namespace warplens {

// These functions call what CuTe, CUTLASS, the DSL and the two standard libraries provide. For bad input they return a
// failure, and do not throw.

[[nodiscard]] bool isLibraryFunction(std::string_view name, Language language);

/// Returns true for Python's own functions, and those of `math`.
[[nodiscard]] bool isPythonBuiltin(std::string_view name);

/// The function, constant, type or atom that `site` names, applied. Nothing if there is none.
[[nodiscard]] std::optional<Term> callLibrary(CallSite& site, const LibraryContext& context);
/// Evaluates `owner.name(…)` or `Owner::name`.
[[nodiscard]] Term callMember(const Term& owner, Span ownerSpan, CallSite& site, const LibraryContext& context);
/// Evaluates `value(…)`. That is a layout at a coordinate or, if `isType`, a value of that type.
[[nodiscard]] Term callValue(const Term& value, bool isType, CallSite& site, const LibraryContext& context);

/// A function that works on terms, because it needs what the table of CuTe's functions cannot take: types, lists or
/// real numbers.
struct Intrinsic {
    std::string_view names;
    std::size_t templateArguments = 0; ///< The fewest template arguments that the function takes.
    std::size_t arguments = 0;
    Term (*apply)(CallSite& site) = nullptr;
    bool takesFailures = false;
    std::size_t maxArguments = maxLeaves;
};

[[nodiscard]] std::span<const Intrinsic> cppIntrinsics();
[[nodiscard]] std::span<const Intrinsic> pythonIntrinsics();

} // namespace warplens
