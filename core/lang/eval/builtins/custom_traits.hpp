#pragma once

#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/eval/terms/scope.hpp"

#include <map>

namespace warplens {

class Interpreter;

/// Makes atoms from the specialisations of `MMA_Traits` and `Copy_Traits` that the source itself defines.
class CustomTraits {
public:
    /// Remembers `statement` if it defines one of those two templates.
    void observe(const Statement& statement, const Scope& scope);
    /// Evaluates `MMA_Traits<Operation, arguments…>` or the same with `MMA_Atom`, which are other ways to write
    /// `Operation<arguments…>`. Returns nothing for any other node, and if the source has traits of its own.
    [[nodiscard]] std::optional<Term> expandedOperation(Interpreter& interpreter, const Node& node,
                                                        Environment env) const;
    /// If the site passes an operation to a function that takes an atom, replaces it by the atom that its traits
    /// describe.
    void replaceOperation(Interpreter& interpreter, CallSite& site) const;
    /// Returns the atom for `term`, which is an operation or its traits. Any other term is returned as it is.
    [[nodiscard]] Term asAtom(Interpreter& interpreter, const Term& term, bool isCopy, Span span) const;

private:
    std::map<std::string_view, const Scope*>
        m_scopes; ///< The scope in which each of the two templates was last defined.
};

} // namespace warplens
