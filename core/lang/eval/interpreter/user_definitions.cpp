#include "core/lang/eval/interpreter/user_definitions.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"

#include <algorithm>
#include <ranges>

namespace warplens {

UserDefinitions::UserDefinitions(Interpreter& interpreter)
    : m_interpreter(interpreter), m_program(interpreter.program()), m_warnings(interpreter.warnings()),
      m_heap(interpreter.heap()) {
    for (const OptionText& definition : m_program.definitions) {
        m_bindings.insert_or_assign(definition.name, Binding{definition.name});
    }
}

Term UserDefinitions::valueOf(const OptionText& option) {
    std::span<const Statement> statements = option.statements;
    while (!statements.empty() && statements.back().kind == StatementKind::Change) {
        statements = statements.first(statements.size() - 1);
    }
    if (statements.empty() || statements.back().value.isAbsent()) {
        return Failure{{"this is not an expression", {}, option.span}};
    }
    CallFrame frame;
    const auto current = m_interpreter.control().enter(frame);
    return m_heap.onDemand([&] {
        Scope& scope = m_heap.newScope(Scope::Kind::Block, &m_heap.global());
        m_interpreter.execute(statements.first(statements.size() - 1), scope);
        return m_interpreter.evaluate(statements.back().value, {&scope});
    });
}

Binding* UserDefinitions::definitionFor(std::string_view name) {
    if (m_bindings.empty()) {
        return nullptr;
    }
    // `kHeadDim` also supplies `Traits::kHeadDim`, `self.kHeadDim` and the parameter `kHeadDim_`.
    auto found = m_bindings.find(name);
    const std::string_view last = unqualified(name);
    found = found != m_bindings.end() || holds(name, "Idx.") || holds(name, "Dim.") ? found : m_bindings.find(last);
    found =
        found != m_bindings.end() || !last.ends_with('_') ? found : m_bindings.find(last.substr(0, last.size() - 1));
    return found != m_bindings.end() ? &found->second : nullptr;
}

std::optional<Term> UserDefinitions::supplied(std::string_view name) {
    Binding* const found = definitionFor(name);
    if (found == nullptr || found->isBeingForced) {
        return std::nullopt;
    }
    Binding& binding = *found;
    m_used.insert(binding.name);
    if (!binding.term) {
        const Scoped busy(binding.isBeingForced, true);
        const auto isolated = m_warnings.isolate();
        const OptionText& text =
            *std::ranges::find(std::views::reverse(m_program.definitions), binding.name, &OptionText::name);
        const Term term = m_interpreter.questions().ofDefinition(text, valueOf(text));
        // A plain number does not say what type the name has.
        binding.term = term.numberType() == NumberType::Int ? term.with(NumberType::Unspecified) : term;
        binding.warnings = m_warnings.current();
    }
    m_warnings.add(binding.warnings);
    return binding.term;
}

std::vector<std::string> UserDefinitions::macros() {
    std::set<std::string_view> declared;
    for (const Binding& binding : m_heap.bindings()) {
        if (const Binding* const definition = definitionFor(binding.name)) {
            declared.insert(definition->name);
        }
    }
    std::vector<std::string> macros;
    for (const OptionText& definition : m_program.definitions) {
        const std::string& name = definition.name;
        if (name == unqualified(name) && (!declared.contains(name) || m_program.macroNames.contains(name))) {
            macros.push_back(definition.text);
        }
    }
    return macros;
}

Term UserDefinitions::missing(const std::string& name, Span span, const std::string& message) {
    return supplied(name).value_or(Failure{{message, {}, span}, Failure::Cause::Missing, {name}, name});
}

} // namespace warplens
