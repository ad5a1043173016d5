#pragma once

#include "core/lang/eval/builtins/dispatch.hpp"
#include "core/lang/eval/terms/scope.hpp"

#include <deque>
#include <functional>
#include <map>
#include <set>

namespace warplens {

/// A statement of the source that has a value.
struct Entry {
    std::string name; ///< As the source spells it; empty for a bare expression.
    Span nameSpan;
    const Statement* statement = nullptr;
    Binding* binding = nullptr;
    const Scope* scope = nullptr;
    bool isAside = false;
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
    void runWithPlaces();
    /// Nothing if it never did, as in a discarded `if constexpr`.
    [[nodiscard]] std::optional<Place> placeOf(const Statement& statement) const;

    /// In the order of the source.
    [[nodiscard]] const std::vector<Entry>& entries() const { return m_entries; }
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
    [[nodiscard]] Answer answer(const Entry& entry);
    [[nodiscard]] Answer answer(const OptionText& option);
    [[nodiscard]] Answer answer(const Node& expression, Place place);

private:
    enum class Flow : std::uint8_t { Next, Break, Continue, Return };

    /// The function that is running, or the program.
    struct Frame {
        std::optional<Term> result;
        bool runsLoops = true; ///< Else a loop is entered once, for its names.
        bool isBinding = true; ///< A false assertion in it would stop a compiler.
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
    [[nodiscard]] Term guarded(Span span, const std::function<Term()>& work);
    void note(Diagnostic warning);
    void note(std::uint32_t index);
    void noteThread();
    [[nodiscard]] bool restsOnThread() const;
    [[nodiscard]] Answer answerOf(const std::function<Term()>& work);
    [[nodiscard]] Scope& newScope(Scope::Kind kind, Scope* parent);
    [[nodiscard]] Place now(Scope& scope) const { return {&scope, m_clock}; }
    Binding& bind(Scope& scope, std::string_view name, std::optional<Term> term, const Statement* statement = nullptr);
    [[nodiscard]] Term force(Binding& binding);
    [[nodiscard]] Term compute(Binding& binding);
    void catchUp(const Binding& binding);
    [[nodiscard]] Term valueOf(const OptionText& option);
    [[nodiscard]] Term onDemand(const std::function<Term()>& work);
    [[nodiscard]] Binding* definitionFor(std::string_view name);
    void nameEntries();

    // Names: references.cpp
    [[nodiscard]] Term reference(const Node& callee, const Node* call, Place place);
    [[nodiscard]] Term finish(const Node& callee, std::span<const Node> inParentheses, Use& use, Place place);
    [[nodiscard]] Term chosenType(std::span<const Node> inAngles, Use& use, Place place);
    [[nodiscard]] Term resolved(const Node& callee, Use& use, Place place);
    [[nodiscard]] Term named(const Node& name, Use& use, Place place);
    [[nodiscard]] Term member(const Node& node, Use& use, Place place);
    [[nodiscard]] Term memberOf(const Term& owner, const Node& node, Use& use, Place place);
    [[nodiscard]] Term memberOfScope(Scope& owner, const Node& node, Use& use, Place place);
    [[nodiscard]] Term undeclared(Failure unknown, Use& use, Place place);
    [[nodiscard]] std::optional<Term> listedAs(const Node& name, Place place);
    [[nodiscard]] std::optional<Term> fromInside(const std::string& path, Span span);
    [[nodiscard]] std::optional<Term> supplied(std::string_view name);
    [[nodiscard]] Term missing(const std::string& name, Span span, const std::string& message);
    [[nodiscard]] Term applied(const Term& head, bool isType, Use& use, Place place);

    // The thread and the block that the source is read for: launch_values.cpp
    [[nodiscard]] std::optional<Term> ofLaunch(std::string_view path, const Use& use);
    [[nodiscard]] Term indexOfLaunch(const std::string& name, Span span, Language language, bool isSilent = false);
    [[nodiscard]] Term dim3(const Use& use, Place place);
    [[nodiscard]] Term shuffled(const Node& call, const Use& use, Place place);
    [[nodiscard]] bool isWarpUniform(const Node& node, Place place);

    // Python's lists, dictionaries, attributes and decorators: python_objects.cpp
    [[nodiscard]] Term allocated(Term term);
    void refill(const Container& container, const Term& contents, Span span);
    [[nodiscard]] Term callOnContainer(const Term& owner, const Use& use);
    [[nodiscard]] Term dictionary(const Node& node, Place place);
    void doubtArguments(const Use& use);
    [[nodiscard]] Term setAttribute(const Use& use);
    void doubtAttributes(const Term& owner, Span cause);
    void remove(const Statement& statement, Scope& scope);
    void makeEnumerators(const Statement& definition, Scope& type);
    void declareOuter(const Statement& statement, Scope& scope);
    [[nodiscard]] Term callCached(const Routine& routine, const Use& use, const std::function<Term()>& run);
    void clearCache(const Routine& routine, Span cause);
    void addCache(Routine& routine, const Node& decorator, Scope& scope);
    void decorate(const Statement& statement, Term term, Scope& scope);

    // Expressions: expressions.cpp
    [[nodiscard]] Term evaluate(const Node& node, Place place);
    [[nodiscard]] Term dispatch(const Node& node, Place place);
    [[nodiscard]] ArgumentList argumentsOf(std::span<const Node> nodes, Place place);
    [[nodiscard]] Term decide(const Node& condition, Place place);
    [[nodiscard]] Term binary(const Node& node, Place place);
    [[nodiscard]] Term conditional(const Node& node, Place place);
    [[nodiscard]] Term collection(const Node& node, Place place);
    [[nodiscard]] Term lambda(const Node& node, Place place);
    void addSplat(ArgumentList& arguments, const Node& splat, Place place);
    [[nodiscard]] Term index(const Node& node, Place place);
    [[nodiscard]] Term comprehension(const Node& node, Place place);
    [[nodiscard]] Term printed(const Node& node, Place place);
    [[nodiscard]] Term typed(const Term& term, const Node& type, Place place);

    // Statements: statements.cpp
    Flow execute(std::span<const Statement> statements, Scope& scope);
    Flow execute(const Statement& statement, Scope& scope);
    [[nodiscard]] Term eagerly(const Node& node, Scope& scope);
    void list(const Statement& statement, const Node& target, Binding& binding, const Scope& scope);
    void mention(const Statement& statement, Scope& scope);
    void declare(const Statement& statement, Scope& scope);
    void define(const Statement& statement, Scope& scope);
    void defineRecord(const Statement& statement, Scope& scope);
    void check(const Statement& statement, Scope& scope);
    void enter(const Statement& statement, Scope& scope);

    // Changing what a name holds: assignments.cpp
    void assign(const Statement& statement, Scope& scope);
    void assign(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    void assignName(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    void assignMember(const Statement& statement, const Node& target, const Term& owner, const Term& term,
                      Scope& scope);
    void assignPart(const Statement& statement, const Node& target, const Term& term, Scope& scope);
    void forget(const Statement& statement, Scope& scope);

    // Branches and loops: control.cpp
    Flow block(std::span<const Statement> statements, Scope& scope);
    Flow branch(const Statement& statement, Scope& scope);
    Flow loop(const Statement& statement, Scope& scope);
    Flow repeat(const Statement& statement, Scope& scope);
    Flow leave(const Statement& statement, Scope& scope);
    void once(const Statement& statement, const Term& doubt, Scope& scope);
    void tentatively(const std::optional<Term>& doubt, const std::function<void()>& work);

    // Functions and classes: calls.cpp
    [[nodiscard]] Term call(const Callable& callable, Use& use, Place place);
    [[nodiscard]] std::optional<int> fit(const Statement& function, const Use& use, Scope& scope);
    void bindParameters(const Statement& function, const Use& use, Scope& scope, bool isSurvey);
    [[nodiscard]] Term parameter(const Parameter& parameter, const Statement& owner, const Term* given, Scope& scope,
                                 bool isSurvey);
    [[nodiscard]] Term runBody(const Statement& function, Scope& scope, bool isSurvey);
    [[nodiscard]] Scope& scopeFor(const Callable& callable, const Statement& definition, Place caller);
    [[nodiscard]] Routine& newRoutine(const Statement& definition, Place place);
    [[nodiscard]] Term construct(Scope& type, Use& use, Place place);
    [[nodiscard]] Term makeObject(Scope& type, Use& use, Place place);
    [[nodiscard]] Term superOf(Place place);

    // Templates: templates.cpp
    [[nodiscard]] Term instantiate(const Callable& callable, Use& use, Place place);
    std::vector<Term> bindTemplate(const Statement& owner, std::span<const Term> given, const Deduced& deduced,
                                   Scope& scope, bool isSurvey);
    [[nodiscard]] Term specialise(const Statement& candidate, std::span<const Term> arguments, Scope& scope);
    void fill(const Statement& record, Scope& scope);
    [[nodiscard]] Term asAtom(const Term& term, bool isCopy, Span span);

    // Which use of a template or a function is listed, and what is never used: survey.cpp
    bool noteUse(const Statement& definition, Scope& scope, const ArgumentList& arguments, std::size_t inAngles);
    void remarkOnOtherUses();
    void surveyLambdas(const Node& node, Scope& scope);
    void survey();
    void survey(const Callable& callable, const Statement& definition);
    void surveyClass(Scope& type, const Statement& definition);

    const Program& m_program;
    std::string_view m_source;
    Surroundings m_surroundings;

    // For bindings that no statement of the source makes.
    const Statement m_unlisted{.kind = StatementKind::Declaration, .isAside = true};
    const Statement m_copied{.kind = StatementKind::Assignment, .isAside = true};
    const Statement m_typeParameter{.kind = StatementKind::Declaration, .namesType = true};

    std::deque<Scope> m_scopes;
    std::deque<Binding> m_bindings;
    std::deque<Routine> m_routines;
    Scope& m_global;
    Time m_clock = 1; ///< The global scope was made at 0.
    Frame m_outermost{.isOutermost = true};
    Frame* m_frame = &m_outermost;
    bool m_isInTurn = true;  ///< False while a value is computed on demand, when calls must have no effects.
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
    std::map<std::pair<const Routine*, std::string>, Term> m_instances;
    std::set<std::string_view> m_overruled;
    std::map<const Statement*, std::vector<Instantiation>> m_uses;
    std::map<const Scope*, Diagnostic> m_remarks; ///< On all the names of a scope.
    std::vector<std::pair<const Node*, Place>> m_copies;
    std::deque<std::string> m_madeNames;           ///< Of attributes and keywords that come from strings.
    std::map<std::string_view, Callable> m_traits; ///< The source's specialisations of MMA_Traits and Copy_Traits.
    std::vector<std::pair<Term, const Statement*>> m_unsurveyed;
    std::map<const Statement*, Scope*> m_entered;
    bool m_keepsPlaces = false;
    std::unordered_map<const Statement*, Place> m_places;
    std::vector<Entry> m_entries;
    std::unordered_map<const Node*, std::size_t> m_entryOf;
    std::unordered_map<std::string_view, std::vector<const Entry*>> m_inside; ///< Entries below the top, by name.
    std::optional<Term> m_fatal;

    std::vector<Diagnostic> m_warnings;
    std::map<std::pair<std::size_t, std::string>, std::uint32_t> m_warningIndex;
    Notes m_notes;

    std::size_t m_steps = 0;
    std::size_t m_allSteps = 0;
    int m_depth = 0;
    int m_demands = 0;
    std::size_t m_caughtUp = 0;
};

/// Adds to `deduced` what the template parameters in `pattern` must be for it to be the type of `given`.
void deduce(const Node& pattern, const Term& given, std::span<const Parameter> parameters,
            std::map<std::string_view, Term>& deduced);

/// `name<arguments…>`
[[nodiscard]] std::string describe(const std::string& name, std::span<const Term> arguments);

} // namespace warplens
