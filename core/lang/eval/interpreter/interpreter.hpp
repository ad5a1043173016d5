#pragma once

#include "core/lang/eval/interpreter/argument_parsers.hpp"
#include "core/lang/eval/interpreter/assignments.hpp"
#include "core/lang/eval/interpreter/compiler_questions.hpp"
#include "core/lang/eval/interpreter/control_flow.hpp"
#include "core/lang/eval/interpreter/cpp_objects.hpp"
#include "core/lang/eval/interpreter/function_calls.hpp"
#include "core/lang/eval/interpreter/name_resolver.hpp"
#include "core/lang/eval/interpreter/python_modules.hpp"
#include "core/lang/eval/interpreter/python_objects.hpp"
#include "core/lang/eval/interpreter/template_instances.hpp"
#include "core/lang/eval/interpreter/uninstantiated_code.hpp"
#include "core/lang/eval/interpreter/user_definitions.hpp"

namespace warplens {

/// Evaluates a C++ or Python program as far as its values are known at compile time.
///
/// C++ declarations are bound in order and evaluated lazily. Python is evaluated eagerly, since its calls change
/// objects. In both, whatever cannot be evaluated is a Failure, which affects only the values that depend on it.
///
/// This class walks expressions and statements, and hands each larger topic to one of its parts. It asks the Library
/// about every name that the source does not declare.
class Interpreter {
public:
    /// All three arguments must outlive the interpreter.
    Interpreter(const Program& program, std::string_view source, Library& library);
    Interpreter(const Interpreter&) = delete;
    Interpreter& operator=(const Interpreter&) = delete;

    /// Runs the program, and then analyses the templates and functions that it has not used.
    void run();
    /// Does the same as run(), but also enters each lambda and keeps the environment in which each statement first ran.
    void runAndKeepEnvironments();
    [[nodiscard]] bool keepsEnvironments() const { return m_keepsEnvironments; }
    /// Returns nothing if the statement never ran, as in a discarded `if constexpr`.
    [[nodiscard]] std::optional<Environment> environmentOf(const Statement& statement) const;
    /// Returns the failure of the first `static_assert` that a compiler would stop at.
    [[nodiscard]] const std::optional<Term>& fatal() const { return m_fatal; }

    // These give final results, with their warnings, after the program has run. They never throw for bad input.
    [[nodiscard]] EvaluatedTerm answer(const ListingEntry& entry);
    [[nodiscard]] EvaluatedTerm answer(const OptionText& option);
    [[nodiscard]] EvaluatedTerm answer(const Node& expression, Environment env);

    // The parts of the interpreter and the library call these. They throw LimitError past a limit.
    [[nodiscard]] Term evaluate(const Node& node, Environment env);
    /// Evaluates `node` in program order. In a listed scope it gets its own allowance of steps.
    [[nodiscard]] Term evaluateNow(const Node& node, Scope& scope);
    /// Evaluates `condition` to true, to false or to a failure.
    [[nodiscard]] Term evaluateCondition(const Node& condition, Environment env);
    [[nodiscard]] ArgumentList argumentsOf(std::span<const Node> nodes, Environment env);
    /// Creates the closure for a lambda expression.
    [[nodiscard]] Term lambda(const Node& node, Environment env);
    /// Converts `term` as initialising a variable of the declared `type` does.
    [[nodiscard]] Term coerced(const Term& term, const Node& type, Environment env);
    /// If `term` is a failure and `type` an integer type, marks it as the run-time value of the variable `name`.
    [[nodiscard]] Term asRunTimeVariable(const Term& term, std::string_view name, const Node& type, Environment env);
    /// Returns the value of a binding, and computes it first if that has not happened yet.
    [[nodiscard]] Term force(Binding& binding);
    Flow execute(std::span<const Statement> statements, Scope& scope);
    /// Adds `binding` to the listing under the name `target`.
    void list(const Statement& statement, const Node& target, Binding& binding, const Scope& scope);

    [[nodiscard]] const Program& program() const { return m_program; }
    [[nodiscard]] std::string_view source() const { return m_source; }
    [[nodiscard]] Library& library() const { return m_library; }
    [[nodiscard]] StepBudget& budget() { return m_budget; }
    [[nodiscard]] WarningTracker& warnings() { return m_warnings; }
    [[nodiscard]] Heap& heap() { return m_heap; }
    [[nodiscard]] NameListing& listing() { return m_listing; }
    [[nodiscard]] UserDefinitions& definitions() { return m_definitions; }
    [[nodiscard]] NameResolver& names() { return m_names; }
    [[nodiscard]] FunctionCalls& functions() { return m_functions; }
    [[nodiscard]] TemplateInstances& templates() { return m_templates; }
    [[nodiscard]] Assignments& assignments() { return m_assignments; }
    [[nodiscard]] ControlFlow& control() { return m_control; }
    [[nodiscard]] CppObjects& objects() { return m_objects; }
    [[nodiscard]] PythonObjects& python() { return m_python; }
    [[nodiscard]] ArgumentParsers& parsers() { return m_parsers; }
    [[nodiscard]] UninstantiatedCode& uninstantiated() { return m_uninstantiated; }
    [[nodiscard]] CompilerQuestions& questions() { return m_questions; }

private:
    // Lazy evaluation is in interpreter.cpp.
    [[nodiscard]] EvaluatedTerm answerOf(const std::function<Term()>& work);
    [[nodiscard]] Term compute(Binding& binding);
    void forceEarlier(const Binding& binding);

    // Expressions are in expressions.cpp.
    [[nodiscard]] Term dispatch(const Node& node, Environment env);
    [[nodiscard]] Term binary(const Node& node, Environment env);
    [[nodiscard]] Term conditional(const Node& node, Environment env);
    [[nodiscard]] Term index(const Node& node, Environment env);
    [[nodiscard]] Term collectionLiteral(const Node& node, Environment env);
    [[nodiscard]] Term comprehension(const Node& node, Environment env);
    void addSplat(ArgumentList& arguments, const Node& splat, Environment env);

    // Statements are in statements.cpp.
    Flow execute(const Statement& statement, Scope& scope);
    void runExpression(const Statement& statement, Scope& scope);
    void declare(const Statement& statement, Scope& scope);
    void define(const Statement& statement, Scope& scope);
    void defineRecord(const Statement& statement, Scope& scope);
    void checkAssertion(const Statement& statement, Scope& scope);
    void enter(const Statement& statement, Scope& scope);

    const Program& m_program;
    std::string_view m_source;
    Library& m_library;

    // The parts below take references to this state when they are constructed, so it must come first.
    StepBudget m_budget;
    WarningTracker m_warnings;
    Heap m_heap;
    NameListing m_listing;

    UserDefinitions m_definitions{*this};
    NameResolver m_names{*this};
    FunctionCalls m_functions{*this};
    TemplateInstances m_templates{*this};
    Assignments m_assignments{*this};
    ControlFlow m_control{*this};
    CppObjects m_objects{*this};
    PythonObjects m_python{*this};
    ArgumentParsers m_parsers{*this};
    PythonModules m_modules{*this};
    UninstantiatedCode m_uninstantiated{*this};
    CompilerQuestions m_questions{*this};

    std::optional<Term> m_fatal;
    bool m_keepsEnvironments = false;
    std::unordered_map<const Statement*, Environment> m_environments;
    int m_forceDepth = 0;         ///< How many calls of force() are waiting for one another.
    std::size_t m_forcedUpTo = 0; ///< How many of the heap's bindings forceEarlier() has been through.
};

} // namespace warplens
