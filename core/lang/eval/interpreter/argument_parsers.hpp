#pragma once

#include "core/lang/eval/terms/call_site.hpp"
#include "core/lang/eval/terms/scope.hpp"

#include <map>
#include <set>

namespace warplens {

class Interpreter;

/// Follows Python's `argparse`, so that a script is evaluated as if it were run without arguments. The user's
/// definitions stand for its options.
class ArgumentParsers {
public:
    explicit ArgumentParsers(Interpreter& interpreter) : m_interpreter(interpreter) {}

    /// Leaves every parser without a value. It must be called before the program runs.
    void disable() { m_isEnabled = false; }
    /// Evaluates `ArgumentParser(…)`.
    [[nodiscard]] std::optional<Term> make(const CallSite& site);
    /// Calls a method of `owner`. Returns nothing if that is no parser.
    [[nodiscard]] std::optional<Term> callMethod(Scope& owner, const CallSite& site, Environment env);
    [[nodiscard]] bool isOption(std::string_view name) const { return m_parsedNames.contains(name); }
    /// Returns true if the options' defaults have led to an error that stops the script, or to a value for a name to
    /// which the user has given another.
    [[nodiscard]] bool haveUnfitDefaults();

private:
    void addOption(Scope& options, const CallSite& site, Environment env);
    [[nodiscard]] Term defaultOf(const std::string& name, const CallSite& site, Environment env);
    [[nodiscard]] Term parsed(const Scope& options);

    Interpreter& m_interpreter;
    bool m_isEnabled = true;
    std::map<const Scope*, Scope*> m_options; ///< For each parser, the scope that binds its options to their defaults.
    std::set<std::string_view> m_parsedNames;
};

} // namespace warplens
