#pragma once

#include "core/lang/syntax/syntax.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace warplens {

/// Finds the names that a C++ statement may change without assigning to them: through a pointer, a reference, a lambda
/// or a call. The interpreter does not follow those, so it must forget their values.
///
/// It goes by the names' spelling, and sees each statement once, in the order of the text.
class HiddenChanges {
public:
    /// The names that may stand for the same storage, such as a variable, a reference to it and a pointer into it.
    struct Aliases {
        std::map<std::string, std::set<std::string>> links;
        std::set<std::string> pointers; ///< The names of pointers, and of arrays, which decay to pointers.
        std::set<std::string> referenceTypes;
    };

    /// Returns a Change statement for each name that `statement` may change. A function's definition must pass through
    /// here before its calls.
    [[nodiscard]] std::vector<Statement> after(const Statement& statement);

    /// Returns the aliases so far, which the caller restores after a function's body.
    [[nodiscard]] Aliases& aliases() { return m_aliases; }

private:
    /// What a call of a function may change.
    struct Effects {
        /// The function's mutable reference parameters by position, and whether it is seen to write to each.
        std::map<std::size_t, bool> parameters;
        std::set<std::string> outerNames;
    };

    [[nodiscard]] static Effects effectsOf(const Statement& function);
    void addEffects(const std::string& name, Effects effects);
    /// Notes what making an object of this struct may change.
    void addConstructors(const Statement& record);
    [[nodiscard]] bool mayPoint(const Node& value) const;
    void link(const Statement& statement);
    void addAliasesOf(const std::string& name, Span cause, std::vector<Statement>& changes) const;
    void addCalls(const Node& node, bool isRun, std::vector<Statement>& changes) const;
    void addCall(const Node& call, bool isRun, std::vector<Statement>& changes) const;

    std::map<std::string, Effects> m_functions;
    Aliases m_aliases;
};

} // namespace warplens
