#include "core/lang/eval/state/name_listing.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

void NameListing::add(const Statement& statement, const Node& target, Binding& binding, const Scope& scope,
                      bool isOutermost) {
    const std::string name = pathOf(target);
    const bool isLoopStep =
        statement.isAuxiliary && statement.kind == StatementKind::Assignment && target.kind == NodeKind::Name;
    if (!scope.isListed || isLoopStep || &statement == &unlistedDeclaration || &statement == &hiddenAssignment ||
        (name == "_" && target.language == Language::Python)) {
        return;
    }
    // The source spells Python's private name `_A__n` as `__n`.
    const bool isMangled = target.language == Language::Python && holds(target.text, "__") &&
                           !m_source.substr(0, target.span.end).ends_with(target.text);
    const std::size_t length =
        std::min(target.text.size() - (isMangled ? target.text.find("__") : 0), target.span.end - target.span.begin);
    ListingEntry entry{
        name,       {target.span.end - length, target.span.end}, &statement, &binding, &scope, statement.isAuxiliary,
        isOutermost};
    const auto [found, isNew] = m_entryOf.emplace(&target, m_entries.size());
    if (isNew) {
        m_entries.push_back(std::move(entry));
    } else {
        m_entries[found->second] = std::move(entry);
    }
}

void NameListing::finish() {
    // Two names of one statement keep their order, and a struct that is an atom comes after its members.
    const auto position = [](const ListingEntry& entry) {
        const Statement& statement = *entry.statement;
        return std::pair(statement.kind == StatementKind::Record ? statement.span.end : statement.span.begin,
                         entry.binding->env.time);
    };
    std::ranges::sort(m_entries, {}, position);
    nameEntries();
}

void NameListing::nameEntries() {
    // For each name, this counts all its entries and those seen so far.
    std::unordered_map<std::string, std::pair<int, int>> counts;
    for (ListingEntry& entry : m_entries) {
        entry.listedName =
            entry.name.empty() || entry.name.starts_with("self.") ? entry.name : entry.scope->label + entry.name;
        ++counts[entry.listedName].first;
    }
    for (ListingEntry& entry : m_entries) {
        auto& [all, seen] = counts[entry.listedName];
        if ((++seen < all || entry.isSuperseded) && !entry.name.empty()) {
            entry.listedName += fmt::format("#{}", seen);
        }
        if (entry.scope->kind != Scope::Kind::Global || holds(entry.name, ".")) {
            m_inside[entry.name].push_back(&entry);
            if (holds(entry.name, ".")) {
                m_inside[unqualified(entry.name)].push_back(&entry);
            }
        }
    }
}

std::span<const ListingEntry* const> NameListing::nestedEntries(std::string_view name) const {
    const auto found = m_inside.find(name);
    return found != m_inside.end() ? std::span(found->second) : std::span<const ListingEntry* const>();
}

const Diagnostic* NameListing::warningOn(const Scope& scope) const {
    const auto found = m_scopeWarnings.find(&scope);
    return found != m_scopeWarnings.end() ? &found->second : nullptr;
}

} // namespace warplens
