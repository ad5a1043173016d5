#pragma once

#include "core/lang/eval/state/heap.hpp"
#include "core/lang/eval/state/warning_tracker.hpp"

#include <set>

namespace warplens {

class Interpreter;

/// Holds the values that the user supplies with `-D` or with a field in the window, and records how they were used.
class UserDefinitions {
public:
    explicit UserDefinitions(Interpreter& interpreter);

    /// Returns the definition that applies to `name`, without evaluating it, or null.
    [[nodiscard]] Binding* definitionFor(std::string_view name);
    /// Returns the value that the user has supplied for `name`, if any.
    [[nodiscard]] std::optional<Term> supplied(std::string_view name);
    /// Returns the supplied value of `name`, or else a failure with `message` that asks the user for one.
    [[nodiscard]] Term missing(const std::string& name, Span span, const std::string& message);
    /// Evaluates the text of a definition or a selection as if it stood after the whole source.
    [[nodiscard]] Term valueOf(const OptionText& option);
    /// Returns the definitions that are for no variable, parameter or member that has been declared so far.
    [[nodiscard]] std::vector<std::string> macros();

    void markUsed(std::string_view name) { m_used.insert(name); }
    /// Returns true if anything that has been evaluated so far needed this definition.
    [[nodiscard]] bool hasUsed(std::string_view name) const { return m_used.contains(name); }
    void markOverruled(std::string_view name) { m_overruled.insert(name); }
    /// Returns true if a method has a parameter of this name, whose argument a definition cannot replace.
    [[nodiscard]] bool hasOverruled(std::string_view name) const { return m_overruled.contains(name); }
    void addDefault(const std::string& name, std::string text) { m_defaults.emplace(name, std::move(text)); }
    /// Returns the parameters that have a value although the user gave none, each with that value as text.
    [[nodiscard]] const std::map<std::string, std::string>& defaults() const { return m_defaults; }

private:
    Interpreter& m_interpreter;
    const Program& m_program;
    WarningTracker& m_warnings;
    Heap& m_heap;
    std::map<std::string_view, Binding> m_bindings;
    std::set<std::string_view> m_used;
    std::set<std::string_view> m_overruled;
    std::map<std::string, std::string> m_defaults;
};

} // namespace warplens
