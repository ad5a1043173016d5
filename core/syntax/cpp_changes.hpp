#pragma once

#include "core/syntax/syntax.hpp"

#include <map>
#include <set>
#include <string>
#include <vector>

namespace warplens {

/// Finds the names that a C++ statement may change without assigning to them: through an address, a reference or a
/// lambda. The interpreter does not follow those, so it must forget their values.
class HiddenChanges {
public:
    void declare(const Statement& variable, bool isReference);

    /// A Change for each such name. Functions must pass through here before their calls.
    [[nodiscard]] std::vector<Statement> after(const Statement& statement);

private:
    void addCalls(const Node& node, std::vector<Statement>& changes) const;

    std::map<std::string, std::set<std::size_t>> m_referenceParameters; ///< By function.
    std::map<std::string, Node> m_referents;                            ///< By reference.
};

} // namespace warplens
