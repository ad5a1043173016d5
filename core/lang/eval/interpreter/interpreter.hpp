#pragma once

#include "core/lang/eval/builtins/dispatch.hpp"
#include "core/lang/eval/terms/scope.hpp"

#include <deque>
#include <functional>
#include <map>
#include <set>

namespace warplens {

/// A statement of the source that has a value.
struct ListingEntry {
    std::string name; ///< As the source spells it; empty for a bare expression.
    Span nameSpan;
    const Statement* statement = nullptr;
    Binding* binding = nullptr;
    const Scope* scope = nullptr;
    bool isAuxiliary = false;
    bool isOutermost = false;  ///< Its statement is inside no other.
    bool isSuperseded = false; ///< It has its value of a loop's first round, and the loop goes on to change it.
    std::string listedName;    ///< With its scope's label, and with `#1`, `#2`… on all but the last of one name.
};

/// Runs a program as far as its values can be known without running it.
///
/// C++ declarations are bound in order and evaluated on demand. Python is evaluated in order, since its calls change
/// objects. Either way, what cannot be evaluated is a Failure that costs only what depends on it. Templates and
/// functions that the program never uses are then surveyed: entered once, with the parameters that the user has
/// supplied.
class Interpreter {
public:
    Interpreter(const Program& program, std::string_view source, const Catalogue& catalogue);

    void run();
    /// As run(), but it also enters each lambda, and notes where each statement first ran.
    void runAndKeepEnvironments();
    /// Nothing if it never did, as in a discarded `if constexpr`.
    [[nodiscard]] std::optional<Environment> environmentOf(const Statement& statement) const;

    /// In the order of the source.
    [[nodiscard]] const std::vector<ListingEntry>& entries() const { return m_entries; }
    /// The failure of a `static_assert` that a compiler would stop at.
    [[nodiscard]] const std::optional<Term>& fatal() const { return m_fatal; }
    /// The parameters that have a value though the user gave none, and that value as text.
    [[nodiscard]] const std::map<std::string, std::string>& defaults() const { return m_defaults; }
    /// Of the definitions that have been evaluated so far.
    [[nodiscard]] bool hasUsed(std::string_view definition) const { return m_used.contains(definition); }
    /// True if a call has given a parameter of that name another value than its definition has.
    [[nodiscard]] bool hasOverruled(std::string_view definition) const { return m_overruled.contains(definition); }
    /// Why CuTe would not compile each call of `copy` that it would not.
    [[nodiscard]] std::vector<Diagnostic> faultyCopies();

    struct Answer {
        Term term;
        std::vector<Diagnostic> warnings;
        bool followsThread = false;
    };
    [[nodiscard]] Answer answer(const ListingEntry& entry);
    [[nodiscard]] Answer answer(const OptionText& option);
    [[nodiscard]] Answer answer(const Node& expression, Environment env);

private:
    enum class Flow : std::uint8_t { Next, Break, Continue, Return };

    /// The function that is running, or the program.
    struct Frame {
        std::optional<Term> result;
        bool runsLoops = true;          ///< Else a loop is entered once, for its names.
        bool assertionsAreFatal = true; ///< A false assertion in it would stop a compiler.
        bool isOutermost = false;
        std::optional<Term> doubt;           ///< Why it is not known whether the statements that are running would.
        std::optional<Term> exit;            ///< Why it is not known whether the innermost loop goes on.
        std::optional<Time> mayHaveReturned; ///< Since when it is not known whether the function still runs.
        bool mayBeDiscarded = false;         ///< The statements that are running may not even be compiled.
    };

    struct Write {
        Scope* scope;
        std::string_view name;
        Binding* previous;
        Time time;
    };

    /// The arguments that the source gives a template or a function in one place.
    struct Instantiation {
        std::string description; ///< `kernel<16>`
        std::vector<Term> templateArguments;
        ArgumentList arguments;
        bool fitsDefinitions = true; ///< No `-D` gives one of its parameters another value.
    };

    /// Counts a function or a template as being entered, for as long as it lives.
    class Entering {
    public:
        Entering(std::vector<const Statement*>& active, const Statement* definition) : m_active(active) {
            active.push_back(definition);
        }
        Entering(const Entering&) = delete;
        Entering& operator=(const Entering&) = delete;
        ~Entering() { m_active.pop_back(); }

    private:
        std::vector<const Statement*>& m_active;
    };

    using Deduced = std::map<std::string_view, Term>;

    // Limits and notes: interpreter.cpp
    void step(Span span, std::size_t cost = 1);
    [[nodiscard]] Term withOwnLimit(Span span, const std::function<Term()>& work);
    void note(Diagnostic warning);
    void note(std::uint32_t index);
    void noteThread();
    [[nodiscard]] bool restsOnThread() const;
    [[nodiscard]] Answer answerOf(const std::function<Term()>& work);
    [[nodiscard]] Scope& newScope(Scope::Kind kind, Scope* parent);
    [[nodiscard]] Environment now(Scope& scope) const { return {&scope, m_clock}; }
    Binding& bind(Scope& scope, std::string_view name, std::optional<Term> term, const Statement* statement = nullptr);
    [[nodiscard]] Term force(Binding& binding);
    [[nodiscard]] Term compute(Binding& binding);
    void forceEarlier(const Binding& binding);
    [[nodiscard]] Term valueOf(const OptionText& option);
    [[nodiscard]] Term onDemand(const std::function<Term()>& work);
    [[nodiscard]] Binding* definitionFor(std::string_view name);
    void nameEntries();

    // Names: references.cpp
    [[nodiscard]] Term reference(const Node& callee, const Node* call, Environment env);
    [[nodiscard]] Term finish(const Node& callee, std::span<const Node> inParentheses, CallSite& site, Environment env);
    [[nodiscard]] Term chosenType(std::span<const Node> inAngles, CallSite& site, Environment env);
    [[nodiscard]] Term resolved(const Node& callee, CallSite& site, Environment env);
    [[nodiscard]] Term named(const Node& name, CallSite& site, Environment env);
    [[nodiscard]] Term member(const Node& node, CallSite& site, Environment env);
    [[nodiscard]] Term memberOf(const Term& owner, const Node& node, CallSite& site, Environment env);
    [[nodiscard]] Term memberOfScope(Scope& owner, const Node& node, CallSite& site, Environment env);
    [[nodiscard]] Term undeclared(Failure unknown, CallSite& site, Environment env);
    [[nodiscard]] std::optional<Term> listedAs(const Node& name, Environment env);
    [[nodiscard]] std::optional<Term> nestedName(const std::string& path, Span span);
    [[nodiscard]] std::optional<Term> supplied(std::string_view name);
    [[nodiscard]] Term missing(const std::string& name, Span span, const std::string& message);
    [[nodiscard]] Term applied(const Term& head, bool isType, CallSite& site, Environment env);

    // The thread and the block that the source is read for: launch_values.cpp
    [[nodiscard]] std::optional<Term> ofLaunch(std::string_view path, const CallSite& site);
    [[nodiscard]] Term indexOfLaunch(const std::string& name, Span span, Language language, bool isSilent = false);
    [[nodiscard]] Term dim3(const CallSite& site, Environment env);
    [[nodiscard]] Term shuffled(const Node& call, const CallSite& site, Environment env);
    [[nodiscard]] bool isWarpUniform(const Node& node, Environment env);

    // Python's lists, dictionaries, attributes and decorators: python_objects.cpp
    [[nodiscard]] Term allocated(Term term);
    void setContents(const Container& container, const Term& contents, Span span);
    [[nodiscard]] Term callOnContainer(const Term& owner, const CallSite& site);
    [[nodiscard]] Term dictionary(const Node& node, Environment env);
    void invalidateArguments(const CallSite& site);
    [[nodiscard]] Term setAttribute(const CallSite& site);
    void invalidateAttributes(const Term& owner, Span cause);
    void remove(const Statement& statement, Scope& scope);
    void makeEnumerators(const Statement& definition, Scope& type);
    void declareOuter(const Statement& statement, Scope& scope);
    [[nodiscard]] Term callCached(const OverloadSet& overloads, const CallSite& site, const std::function<Term()>& run);
    void clearCache(const OverloadSet& overloads, Span cause);
    void addCache(OverloadSet& overloads, const Node& decorator, Scope& scope);
    void decorate(const Statement& statement, Term term, Scope& scope);

    // Expressions: expressions.cpp
    [[nodiscard]] Term evaluate(const Node& node, Environment env);
    [[nodiscard]] Term dispatch(const Node& node, Environment env);
    [[nodiscard]] ArgumentList argumentsOf(std::span<const Node> nodes, Environment env);
    [[nodiscard]] Term evaluateCondition(const Node& condition, Environment env);
    [[nodiscard]] Term binary(const Node& node, Environment env);
    [[nodiscard]] Term conditional(const Node& node, Environment env);
    [[nodiscard]] Term collectionLiteral(const Node& node, Environment env);
    [[nodiscard]] Term lambda(const Node& node, Environment env);
    void addSplat(ArgumentList& arguments, const Node& splat, Environment env);
    [[nodiscard]] Term index(const Node& node, Environment env);
    [[nodiscard]] Term comprehension(const Node& node, Environment env);
    [[nodiscard]] Term printed(const Node& node, Environment env);
    [[nodiscard]] Term coerced(const Term& term, const Node& type, Environment env);

    // Statements: statements.cpp
    Flow execute(std::span<const Statement> statements, Scope& scope);
    Flow execute(const Statement& statement, Scope& scope);
    [[nodiscard]] Term evaluateNow(const Node& node, Scope& scope);
    void list(const Statement& statement, const Node& target, Binding& binding, const Scope& scope);
    void runExpression(const Statement& statement, Scope& scope);
    void declare(const Statement& statement, Scope& scope);
    void define(const Statement& statement, Scope& scope);
    void defineRecord(const Statement& statement, Scope& scope);
    void checkAssertion(const Statement& statement, Scope& scope);
    void enter(const Statement& statement, Scope& scope);

    // Changing what a name holds: assignments.cpp
    void assign(const Statement& statement, Scope& scope);
    void assign(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    void assignName(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    void assignMember(const Statement& statement, const Node& target, const Term& owner, const Term& term,
                      Scope& scope);
    void assignPart(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    void invalidate(const Statement& statement, Scope& scope);

    // Branches and loops: control.cpp
    Flow block(std::span<const Statement> statements, Scope& scope);
    Flow branch(const Statement& statement, Scope& scope);
    Flow loop(const Statement& statement, Scope& scope);
    Flow iterate(const Statement& statement, Scope& scope);
    Flow jump(const Statement& statement, Scope& scope);
    void runFirstIteration(const Statement& statement, const Term& doubt, Scope& scope);
    void speculatively(const std::optional<Term>& doubt, const std::function<void()>& work);

    // Functions and classes: calls.cpp
    [[nodiscard]] Term call(const Callable& callable, CallSite& site, Environment env);
    [[nodiscard]] std::optional<int> rankOverload(const Statement& function, const CallSite& site, Scope& scope);
    void bindParameters(const Statement& function, const CallSite& site, Scope& scope, bool isUninstantiated);
    [[nodiscard]] Term parameter(const Parameter& parameter, const Statement& owner, const Term* given, Scope& scope,
                                 bool isUninstantiated);
    [[nodiscard]] Term runBody(const Statement& function, Scope& scope, bool isUninstantiated);
    [[nodiscard]] Scope& scopeFor(const Callable& callable, const Statement& definition, Environment caller);
    [[nodiscard]] OverloadSet& newOverloadSet(const Statement& definition, Environment env);
    [[nodiscard]] Term construct(Scope& type, CallSite& site, Environment env);
    [[nodiscard]] Term makeObject(Scope& type, CallSite& site, Environment env);
    [[nodiscard]] Term superOf(Environment env);

    // Templates: templates.cpp
    [[nodiscard]] Term instantiate(const Callable& callable, CallSite& site, Environment env);
    std::vector<Term> bindTemplate(const Statement& owner, std::span<const Term> given, const Deduced& deduced,
                                   Scope& scope, bool isUninstantiated);
    [[nodiscard]] Term specialise(const Statement& candidate, std::span<const Term> arguments, Scope& scope);
    void defineMembers(const Statement& record, Scope& scope);
    [[nodiscard]] Term asAtom(const Term& term, bool isCopy, Span span);

    // Which use of a template or a function is listed, and what is never used: survey.cpp
    bool recordInstantiation(const Statement& definition, Scope& scope, const ArgumentList& arguments,
                             std::size_t inAngles);
    void warnOfOtherInstantiations();
    void analyseLambdas(const Node& node, Scope& scope);
    void analyse();
    void analyse(const Callable& callable, const Statement& definition);
    void analyseClass(Scope& type, const Statement& definition);

    const Program& m_program;
    std::string_view m_source;
    LibraryContext m_context;

    // For bindings that no statement of the source makes.
    const Statement m_unlisted{.kind = StatementKind::Declaration, .isAuxiliary = true};
    const Statement m_copied{.kind = StatementKind::Assignment, .isAuxiliary = true};
    const Statement m_typeParameter{.kind = StatementKind::Declaration, .namesType = true};

    std::deque<Scope> m_scopes;
    std::deque<Binding> m_bindings;
    std::deque<OverloadSet> m_overloadSets;
    Scope& m_global;
    Time m_clock = 1; ///< The global scope was made at 0.
    Frame m_outermost{.isOutermost = true};
    Frame* m_frame = &m_outermost;
    bool m_isEager = true;   ///< False while a value is computed on demand, when calls must have no effects.
    Time m_writableFrom = 0; ///< They may then change only the scopes that were made since.
    std::optional<Term>
        m_lostWrite;         ///< Why that value cannot be trusted: its computation would have changed an older one.
    std::size_t m_calls = 0; ///< Of the source's functions, so far.
    bool m_hasForeignImport = false; ///< All the names of a module that is not CUTLASS's were imported.
    bool m_hasDslImport = false;     ///< And all those of one that is.
    bool m_isLooping = false;        ///< A listed loop is running, whose statements share one allowance of steps.
    std::vector<Write>* m_writes = nullptr;
    std::vector<const Statement*> m_active; ///< The functions and templates being entered.

    std::map<std::string_view, Binding> m_definitions;
    std::set<std::string_view> m_used;
    std::set<std::string> m_usedNamespaces; ///< What `using` has named, such as `std` or `std::tuple`.
    std::map<std::string, std::string> m_defaults;
    std::map<std::pair<const OverloadSet*, std::string>, Term> m_instances;
    std::set<std::string_view> m_overruled;
    std::map<const Statement*, std::vector<Instantiation>> m_instantiations;
    std::map<const Scope*, Diagnostic> m_remarks; ///< On all the names of a scope.
    std::vector<std::pair<const Node*, Environment>> m_copies;
    std::deque<std::string> m_internedNames;       ///< Of attributes and keywords that come from strings.
    std::map<std::string_view, Callable> m_traits; ///< The source's specialisations of MMA_Traits and Copy_Traits.
    std::vector<std::pair<Term, const Statement*>> m_pending;
    std::map<const Statement*, Scope*> m_entered;
    bool m_keepsEnvironments = false;
    std::unordered_map<const Statement*, Environment> m_environments;
    std::vector<ListingEntry> m_entries;
    std::unordered_map<const Node*, std::size_t> m_entryOf;
    std::unordered_map<std::string_view, std::vector<const ListingEntry*>>
        m_inside; ///< Entries below the top, by name.
    std::optional<Term> m_fatal;

    std::vector<Diagnostic> m_warnings;
    std::map<std::pair<std::size_t, std::string>, std::uint32_t> m_warningIndex;
    WarningIds m_notes;

    std::size_t m_steps = 0;
    std::size_t m_allSteps = 0;
    int m_depth = 0;
    int m_forceDepth = 0;
    std::size_t m_forcedUpTo = 0;
};

/// Adds to `deduced` what the template parameters in `pattern` must be for it to be the type of `given`.
void deduce(const Node& pattern, const Term& given, std::span<const Parameter> parameters,
            std::map<std::string_view, Term>& deduced);

/// `name<arguments…>`
[[nodiscard]] std::string describe(const std::string& name, std::span<const Term> arguments);

} // namespace warplens
