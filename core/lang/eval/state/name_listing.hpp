#pragma once

#include "core/lang/eval/terms/scope.hpp"

#include <map>

namespace warplens {

/// A statement of the source that has a value which the user can select.
struct ListingEntry {
    std::string name; ///< The name as the source spells it. It is empty for a bare expression.
    Span nameSpan;
    const Statement* statement = nullptr;
    Binding* binding = nullptr;
    const Scope* scope = nullptr;
    bool isAuxiliary = false;  ///< The entry is never the subject unless it is selected.
    bool isOutermost = false;  ///< The statement is not inside any other.
    bool isSuperseded = false; ///< The value is that of a loop's first iteration, and later iterations change it.
    std::string listedName;    ///< The name with its scope's label. All but the last of one name end in `#1`, `#2`….
};

/// Stands as the statement of a binding that the interpreter makes for a loop variable, which is not listed.
inline const Statement unlistedDeclaration{.kind = StatementKind::Declaration, .isAuxiliary = true};
/// Stands as the statement of a binding that a side effect makes, as when assigning to a member changes its struct.
inline const Statement hiddenAssignment{.kind = StatementKind::Assignment, .isAuxiliary = true};

/// Collects the names that the window and `eval --all` list.
class NameListing {
public:
    explicit NameListing(std::string_view source) : m_source(source) {}

    /// Lists `binding` under the name `target`, if the names of `scope` are listed. A target that has been listed
    /// before, as in a loop, keeps only its latest binding.
    void add(const Statement& statement, const Node& target, Binding& binding, const Scope& scope, bool isOutermost);
    void add(ListingEntry entry) { m_entries.push_back(std::move(entry)); }
    /// Sorts the entries into the order of the source and gives each a unique listed name. Nothing is added afterwards.
    void finish();

    [[nodiscard]] const std::vector<ListingEntry>& entries() const { return m_entries; }
    [[nodiscard]] std::span<ListingEntry> entriesFrom(std::size_t first) { return std::span(m_entries).subspan(first); }
    /// Returns the entries of this name that lie inside a struct, a function or an object.
    [[nodiscard]] std::span<const ListingEntry* const> nestedEntries(std::string_view name) const;

    /// Attaches a warning to all the names of a scope.
    void setWarning(const Scope& scope, Diagnostic warning) { m_scopeWarnings[&scope] = std::move(warning); }
    /// Returns the warning that is attached to the scope, or null.
    [[nodiscard]] const Diagnostic* warningOn(const Scope& scope) const;

private:
    void nameEntries();

    std::string_view m_source;
    std::vector<ListingEntry> m_entries;
    std::unordered_map<const Node*, std::size_t> m_entryOf;
    std::unordered_map<std::string_view, std::vector<const ListingEntry*>> m_inside;
    std::map<const Scope*, Diagnostic> m_scopeWarnings;
};

} // namespace warplens
