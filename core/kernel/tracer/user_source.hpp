#pragma once

#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/trace/trace_plan.hpp"
#include "core/lang/eval/evaluator.hpp"

#include <set>

namespace warplens {

/// Returns what a compiler is to define: the user's definitions, and the build's macros that these do not replace.
[[nodiscard]] std::vector<std::string> compilerDefinitions(const EvaluationOptions& options);

/// A user's source with its headers, and a record of which of them the compiler used.
///
/// Host code must be taken out of the headers before the compiler sees them. So the headers that an `#include` names
/// are found in advance, by the compiler's own rules. Only the compiler knows which of them really count, and which
/// others its macros include.
class UserSource {
public:
    /// At most this many headers are searched for further includes. The compiler reads the rest as they are.
    static constexpr std::size_t maxHeaders = 128;

    /// Without `readText` only the plan's own headers are found. Throws InputError.
    UserSource(const std::string& text, const std::vector<std::string>& definitions, const TracePlan& plan,
               ReadText readText);

    [[nodiscard]] const compiler::Source& source() const { return m_source; }

    /// Records which headers a compilation included. It returns notes for the user on headers that were missing, and on
    /// definitions that the source overrides. Throws InputError if a missing header may lie in a folder that the
    /// document is not allowed to read.
    [[nodiscard]] std::vector<std::string> account(const compiler::Answer& answer);

    /// Adds the included headers to `plan`, so that a saved document does not need the files beside the source.
    void complete(TracePlan& plan) const;

private:
    void findHeaders();

    ProjectFiles m_files;
    compiler::Source m_source;
};

} // namespace warplens
