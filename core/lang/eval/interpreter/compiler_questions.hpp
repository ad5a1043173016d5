#pragma once

#include "core/lang/eval/state/name_listing.hpp"
#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/eval/terms/scope.hpp"
#include "core/lang/syntax/compiler_question.hpp"

#include <set>

namespace warplens {

class Interpreter;

/// Collects the types and constants that the real compiler could work out, and uses its answers in a later run.
///
/// A failure that stands for such a thing carries its C++ spelling through aliases and template arguments. So
/// `typename Mainloop::TiledMma` inside `Kernel<CollectiveMainloop>` asks for `CollectiveMainloop::TiledMma`.
/// All methods return their term as it is unless the user lets the compiler be asked.
class CompilerQuestions {
public:
    explicit CompilerQuestions(Interpreter& interpreter);

    /// Returns the compiler's answer for a binding whose value is `term`, if that is a failure and there is an answer.
    [[nodiscard]] Term ofBinding(const Binding& binding, const Term& term);
    /// Does the same for `term`, which is the result of the member access `node`.
    [[nodiscard]] Term ofMember(const Term& owner, const Node& node, const Term& term, CallSite& site, Environment env);
    /// Does the same for the `failure` of a call for which no overload could be chosen.
    [[nodiscard]] Term ofCall(const OverloadSet& overloads, const CallSite& site, const Term& failure);
    /// Takes the spelling off a failure that `node` has only passed on from one of its operands.
    [[nodiscard]] static Term ofExpression(const Node& node, const Term& term);
    /// Gives a failure the spelling that the user wrote in a definition.
    [[nodiscard]] Term ofDefinition(const OptionText& definition, const Term& term) const;

    /// Returns true for an alias of what one of the library's builders makes.
    [[nodiscard]] bool isBuilt(const ListingEntry& entry) const;
    /// Adds the chief layouts of each such class to the listing, although the source does not name them.
    void listBuiltMembers();

    /// Returns the questions that have come up so far and have no answer.
    [[nodiscard]] const std::set<CompilerQuestion>& open() const { return m_open; }

private:
    [[nodiscard]] Term ask(const CompilerQuestion& question, const Term& failure, Span span);
    // These return an empty string for what cannot be named from outside, or not exactly.
    [[nodiscard]] std::string spellingOf(const Scope& scope);
    [[nodiscard]] std::string spellingOfArgument(const Term& argument, const Parameter* parameter, const Scope& scope);
    [[nodiscard]] std::string spellingOfValue(const Term& term) const;
    [[nodiscard]] std::vector<Term> argumentsOf(const Scope& instance);

    Interpreter& m_interpreter;
    const Program& m_program;
    std::map<std::string_view, Binding> m_answers;
    std::map<const Scope*, std::string> m_spellings;
    std::set<CompilerQuestion> m_open;
};

/// Returns true if the term has a value, or the compiler can be told what it stands for.
[[nodiscard]] bool isKnownToCompiler(const Term& term);

} // namespace warplens
