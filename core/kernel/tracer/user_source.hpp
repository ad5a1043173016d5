#pragma once

#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/trace/trace_plan.hpp"

#include <set>

namespace warplens {

/// A user's source with its headers, and what the compiler makes of them.
///
/// Host code must be taken out of the headers before the compiler sees them, so those that an `#include` names are
/// found ahead of it, by the same rules. Only the compiler knows which of them count, and what its macros include.
class UserSource {
public:
    /// So many headers are searched for further ones. The compiler reads the rest as they are.
    static constexpr std::size_t maxHeaders = 128;

    /// Without `readText` only the plan's own headers are found. Throws InputError.
    UserSource(const std::string& text, const std::vector<std::string>& definitions, const TracePlan& plan,
               ReadText readText);

    [[nodiscard]] const compiler::Source& source() const { return m_source; }

    /// Takes in which headers a compilation included. Gives what the user should know: headers that were missing, and
    /// definitions that the source overrides. Throws InputError if a missing one may lie in a folder that is withheld.
    [[nodiscard]] std::vector<std::string> account(const compiler::Answer& answer);

    /// Adds the included headers to `plan`, so that a document is whole without those beside the source.
    void complete(TracePlan& plan) const;

private:
    void findHeaders();
    /// The paths at which the compiler looks for it, in order.
    [[nodiscard]] std::vector<std::string> placesOf(const Include& include, const std::string& from) const;
    /// The one name of the header at that path, or nothing if there is none.
    [[nodiscard]] std::optional<std::string> nameOf(const std::string& path);
    /// Nothing if it is no text, which matters only if the compiler comes to it.
    [[nodiscard]] const std::optional<std::string>& textOf(const std::string& name);
    /// The absolute include folder that the header was found through. Null for any other.
    [[nodiscard]] const std::string* folderOf(const std::string& name) const;
    [[nodiscard]] IncludedHeaders includedHeaders() const;

    ReadText m_readText;
    compiler::Source m_source;
    std::map<std::string, std::optional<std::string>> m_texts; ///< By name; at first those that the plan carries.
    std::map<std::string, std::string> m_namesByRealPath;
    std::set<std::string> m_carried;
    std::map<std::string, std::string> m_included; ///< By the paths that the compiler used.
};

} // namespace warplens
