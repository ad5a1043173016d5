#pragma once

#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/library/function.hpp"

namespace warplens {

// What CuTe, CUTLASS, the DSL and the two standard libraries provide. These give a failure where others would throw.

[[nodiscard]] bool isLibraryFunction(std::string_view name, Language language);

/// True for Python's own functions, and those of `math`.
[[nodiscard]] bool isPythonBuiltin(std::string_view name);

/// The function, constant, type or atom that `site` names, applied. Nothing if there is none.
[[nodiscard]] std::optional<Term> callLibrary(CallSite& site, const LibraryContext& context);
/// `owner.name(…)`, or `Owner::name`.
[[nodiscard]] Term callMember(const Term& owner, Span ownerSpan, CallSite& site, const LibraryContext& context);
/// `value(…)`: a layout at a coordinate or, for a type, a value of it.
[[nodiscard]] Term callValue(const Term& value, bool isType, CallSite& site, const LibraryContext& context);

/// A function on terms, for what the table of CuTe's functions cannot take: types, lists, real numbers.
struct Intrinsic {
    std::string_view names;
    std::size_t templateArguments = 0; ///< The fewest that it takes.
    std::size_t arguments = 0;
    Term (*apply)(CallSite& site) = nullptr;
    bool takesFailures = false;
    std::size_t maxArguments = maxLeaves;
};

[[nodiscard]] std::span<const Intrinsic> cppIntrinsics();
[[nodiscard]] std::span<const Intrinsic> pythonIntrinsics();

} // namespace warplens
