#include "core/lang/eval/interpreter/control_flow.hpp"

#include "core/base/scoped.hpp"
#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/operators.hpp"

#include <algorithm>

namespace warplens {
namespace {

/// Returns true if running `statements` again and again can change what follows them.
bool carriesState(std::span<const Statement> statements) {
    return std::ranges::any_of(statements, [](const Statement& statement) {
        const bool appends = statement.value.kind == NodeKind::Call &&
                             isAmong(statement.value.children.front().text, "append extend insert pop setattr");
        const bool assigns = (statement.kind == StatementKind::Change && statement.type.isAbsent()) ||
                             (statement.kind == StatementKind::Assignment && statement.target.kind != NodeKind::Call);
        const bool isHeader = statement.kind == StatementKind::While;
        return assigns || appends || statement.kind == StatementKind::Return || carriesState(statement.body) ||
               (!isHeader && carriesState(statement.otherwise));
    });
}

/// Returns true if `items` is a list that has changed `since`, or is an iterator over one.
bool namesChangedList(const Node& items, Environment env, Time since) {
    if (items.kind == NodeKind::Call) {
        return isAmong(items.children.front().text, "enumerate zip reversed") &&
               std::any_of(items.children.begin() + 1, items.children.end(),
                           [&](const Node& one) { return namesChangedList(one, env, since); });
    }
    const Binding* const binding = items.kind == NodeKind::Name ? lookUp(items.text, env) : nullptr;
    const Container* const list = binding != nullptr && binding->term ? binding->term->container() : nullptr;
    return list != nullptr && list->cell->member(Container::contentsName)->env.time >= since;
}

/// Returns the `x` of a statement such as `x.append(1)`, or null.
const Node* changedListIn(const Statement& statement) {
    const bool callsMethod = statement.kind == StatementKind::Expression && statement.value.kind == NodeKind::Call &&
                             statement.value.children.front().kind == NodeKind::Member;
    return callsMethod && carriesState({&statement, 1}) ? &statement.value.children.front().children.front() : nullptr;
}

void addTargets(const Node& target, std::set<std::string>& paths) {
    if (const std::string path = pathOf(target); !path.empty()) {
        paths.insert(path);
    } else if (target.kind == NodeKind::Index) {
        addTargets(target.children.front(), paths);
    } else {
        std::ranges::for_each(target.children, [&](const Node& part) { addTargets(part, paths); });
    }
}

/// Adds the names and members that a statement, or one inside it, gives a value.
void addWrittenPaths(const Statement& statement, std::set<std::string>& paths) {
    if (!statement.isStatic && !statement.namesType && statement.type.kind != NodeKind::Pointer) {
        addTargets(statement.target, paths);
    }
    if (const Node* const list = changedListIn(statement)) {
        addTargets(*list, paths);
    }
    for (const std::vector<Statement>* inner : {&statement.body, &statement.otherwise}) {
        std::ranges::for_each(*inner, [&](const Statement& one) { addWrittenPaths(one, paths); });
    }
}

bool readsAny(const Node& node, const std::set<std::string>& paths) {
    return paths.contains(pathOf(node)) ||
           std::ranges::any_of(node.children, [&](const Node& part) { return readsAny(part, paths); });
}

/// Returns true for a loop over a range that the source forbids to unroll, which is how a kernel marks its main loops.
bool isRolled(const Statement& loop, std::string_view keyword) {
    return loop.value.kind == NodeKind::Call && std::ranges::any_of(loop.value.children, [&](const Node& argument) {
               return argument.kind == NodeKind::Keyword && argument.text == keyword &&
                      argument.children.front().number == Integer::fixed(1);
           });
}

/// Returns true if a `?` was replaced by some integer, so that the name is a `?` whether or not that happened.
bool staysUnknownInteger(const LoggedWrite& write) {
    const auto integerIn = [](const Binding* binding) {
        return binding != nullptr && binding->term ? binding->term->integer() : nullptr;
    };
    const Integer* const before = integerIn(write.previous);
    const Integer* const after = integerIn(write.scope->member(write.name));
    return before != nullptr && after != nullptr && !before->isKnown() && before->basis().empty() &&
           after->basis().empty();
}

} // namespace

ControlFlow::ControlFlow(Interpreter& interpreter)
    : m_interpreter(interpreter), m_program(interpreter.program()), m_budget(interpreter.budget()),
      m_warnings(interpreter.warnings()), m_heap(interpreter.heap()), m_listing(interpreter.listing()) {}

Flow ControlFlow::block(std::span<const Statement> statements, Scope& scope) {
    if (m_program.language == Language::Python || statements.empty()) {
        return m_interpreter.execute(statements, scope);
    }
    Scope& inner = m_heap.newScope(Scope::Kind::Block, &scope);
    inner.isListed = scope.isListed;
    return m_interpreter.execute(statements, inner);
}

void ControlFlow::speculatively(const std::optional<Term>& doubt, const std::function<void()>& work) {
    const Time start = m_heap.clock();
    std::vector<LoggedWrite> writes;
    {
        const auto log = m_heap.logWrites(writes);
        const Scoped inDoubt(m_frame->doubt, doubt.value_or(Term::none()));
        work();
    }
    std::set<std::pair<const Scope*, std::string_view>> restored;
    for (const LoggedWrite& write : writes) {
        if (write.scope->created >= start || !restored.emplace(write.scope, write.name).second) {
            continue;
        }
        const Statement* const declaration = write.previous != nullptr ? write.previous->statement : nullptr;
        if (doubt || write.previous != nullptr) {
            const auto isolated = m_warnings.isolate(m_warnings.current());
            Binding& binding = m_heap.bind(
                *write.scope, write.name,
                doubt ? doubt : m_budget.withOwnLimit({}, [&] { return m_interpreter.force(*write.previous); }),
                declaration);
            binding.qualifiers = write.previous != nullptr ? write.previous->qualifiers : Qualifiers();
            binding.isHidden = write.previous != nullptr && write.previous->isHidden;
        } else {
            write.scope->bindings.erase(write.name);
        }
    }
}

void ControlFlow::runBothBranches(const Statement& statement, const Term& condition, Scope& scope) {
    // Each branch sees the names as they were before, and whatever either may change has no value afterwards,
    // unless it is a run-time integer either way.
    std::vector<LoggedWrite> changed;
    std::set<std::pair<const Scope*, std::string_view>> lost;
    const Time start = m_heap.clock();
    for (const std::vector<Statement>* statements : {&statement.body, &statement.otherwise}) {
        speculatively(std::nullopt, [&] {
            const Scoped inDoubt(m_frame->doubt, condition);
            const Scoped discarded(m_frame->mayBeDiscarded, m_frame->mayBeDiscarded || statement.isStatic ||
                                                                m_program.language == Language::Python);
            block(*statements, scope);
            std::ranges::copy(*m_heap.writeLog(), std::back_inserter(changed));
            for (const LoggedWrite& write : *m_heap.writeLog()) {
                if (m_program.language != Language::Python || !staysUnknownInteger(write)) {
                    lost.emplace(write.scope, write.name);
                }
            }
        });
    }
    speculatively(condition, [&] {
        std::ranges::copy_if(changed, std::back_inserter(*m_heap.writeLog()), [&](const LoggedWrite& write) {
            return write.scope->created < start && lost.contains({write.scope, write.name});
        });
    });
    for (const LoggedWrite& write : changed) {
        if (write.scope->created < start && lost.emplace(write.scope, write.name).second) {
            m_heap.bind(*write.scope, write.name, Term(Integer::unknown()));
        }
    }
}

/// Sets all that the statements may change to `doubt`, without running them.
void ControlFlow::touchTargets(std::span<const Statement> statements, const Term& doubt, Scope& scope) {
    for (const Statement& statement : statements) {
        if (statement.kind == StatementKind::Assignment) {
            m_interpreter.assignments().assign(hiddenAssignment, statement.target, doubt, scope);
        } else if (statement.kind == StatementKind::Change) {
            m_interpreter.assignments().invalidate(statement, scope);
        } else if (statement.kind == StatementKind::Return && !m_frame->result && !m_frame->isOutermost) {
            m_frame->result = doubt;
            m_frame->mayHaveReturned = m_heap.clock();
        } else if (const Node* const list = changedListIn(statement)) {
            if (const Term items = m_interpreter.evaluateNow(*list, scope); items.container() != nullptr) {
                m_interpreter.python().setContents(*items.container(), doubt, statement.span);
            }
        } else if (statement.kind != StatementKind::Function && statement.kind != StatementKind::Record) {
            touchTargets(statement.body, doubt, scope);
            touchTargets(statement.otherwise, doubt, scope);
        }
    }
}

Flow ControlFlow::branch(const Statement& statement, Scope& scope) {
    const auto work = [&] { return m_interpreter.evaluateCondition(statement.value, m_heap.now(scope)); };
    const Term condition = scope.isListed && !m_isLooping ? m_budget.withOwnLimit(statement.span, work) : work();
    if (condition.failure() != nullptr) {
        runBothBranches(statement, condition, scope);
        return Flow::Next;
    }
    const bool isTaken = isTrue(condition);
    const Node& value = statement.value;
    const bool isConstant =
        statement.isStatic || (value.kind == NodeKind::Call &&
                               isAmong(value.children.front().text, m_interpreter.library().words().constantMarkers));
    const std::vector<Statement>& other = isTaken ? statement.otherwise : statement.body;
    if (scope.isListed && !isConstant && (m_warnings.dependsOnThread() || m_interpreter.keepsEnvironments())) {
        // Other threads or other runs take the other branch, so its names are listed too.
        const Scoped discarded(m_frame->mayBeDiscarded,
                               m_frame->mayBeDiscarded || m_program.language == Language::Python);
        speculatively(std::nullopt, [&] { block(other, scope); });
    }
    if (scope.isListed && isConstant && m_program.language == Language::Python) {
        m_interpreter.uninstantiated().noteDiscarded(other, value.span);
    }
    // So may the later iterations of a loop that is entered only once, which must learn what that changes.
    const bool mayVary = !statement.isStatic && m_frame->laterIterations && readsAny(value, m_frame->varying);
    if (mayVary && carriesState(other)) {
        speculatively(std::nullopt,
                      [&] { touchTargets(other, m_frame->laterIterations.value_or(Term::none()), scope); });
    }
    const Flow flow = block(isTaken ? statement.body : statement.otherwise, scope);
    return mayVary ? Flow::Next : flow;
}

Flow ControlFlow::jump(const Statement& statement, Scope& scope) {
    const std::optional<Term> doubt =
        m_frame->doubt && m_frame->doubt->failure() != nullptr ? m_frame->doubt : std::nullopt;
    if (statement.kind != StatementKind::Return) {
        m_frame->exit = m_frame->exit ? m_frame->exit : doubt;
        return statement.kind == StatementKind::Break ? Flow::Break : Flow::Continue;
    }
    if (m_frame->isOutermost && (m_frame->result || statement.value.isAbsent())) {
        return Flow::Next; // What follows a fragment's `return` may be the user's own lines.
    }
    const Term result =
        m_frame->doubt && !scope.isListed ? Term::none() : m_interpreter.evaluateNow(statement.value, scope);
    if (scope.isListed && !statement.isAuxiliary) {
        m_interpreter.list(statement, statement.target, m_heap.bind(scope, {}, result, &statement), scope);
    }
    if (!m_frame->result && (doubt || !m_frame->doubt) && !(doubt && m_frame->isOutermost)) {
        m_frame->result = doubt.value_or(result);
        m_frame->mayHaveReturned = doubt ? std::optional(m_heap.clock()) : std::nullopt;
    }
    return Flow::Return;
}

/// Runs only the first iteration of a loop, in order to list its names.
void ControlFlow::runFirstIteration(const Statement& statement, const Term& doubt, Scope& scope) {
    const Scoped exit(m_frame->exit, std::nullopt);
    const Time start = m_heap.clock();
    std::set<std::string> written = m_frame->varying;
    addWrittenPaths(statement, written);
    const Scoped varying(m_frame->varying, std::move(written));
    const Scoped later(m_frame->laterIterations, doubt);
    const std::size_t listed = m_listing.entries().size();
    speculatively(doubt, [&] {
        if (statement.kind == StatementKind::ForEach) {
            const Term items = m_interpreter.evaluateNow(statement.value, scope);
            Term first = items.failure() != nullptr
                             ? failureAmong({&items, 1}).value_or(items)
                             : attempt(statement.span, [&] { return itemAt(items, Integer()).value_or(doubt); });
            if (first.failure() != nullptr && isRolled(statement, m_interpreter.library().words().unrollKeyword)) {
                Failure counter = *first.failure();
                counter.runTimeNames = {statement.target.text};
                counter.isInput = counter.isInput || items.failure() == nullptr;
                first = std::move(counter);
            }
            m_interpreter.assignments().assign(unlistedDeclaration, statement.target,
                                               m_interpreter.coerced(first, statement.type, m_heap.now(scope)), scope);
        }
        block(statement.body, scope);
        m_interpreter.execute(statement.otherwise, scope);
    });
    for (ListingEntry& entry : m_listing.entriesFrom(listed)) {
        const Binding& binding = *entry.binding;
        entry.isSuperseded = binding.env.scope->bindings.contains(binding.name) &&
                             binding.env.scope->bindings.at(binding.name).front()->env.time < start;
    }
}

Flow ControlFlow::iterate(const Statement& statement, Scope& scope) {
    const Scoped looping(m_isLooping, true);
    const bool isOverItems = statement.kind == StatementKind::ForEach;
    const Term source = isOverItems ? m_interpreter.evaluate(statement.value, m_heap.now(scope)) : Term::ofItems({});
    const Term all = source.failure() != nullptr
                         ? source
                         : attempt(statement.value.span, [&] { return Term::ofItems(itemsOf(source)); });
    const std::vector<Term> items = all.failure() != nullptr ? std::vector<Term>() : itemsOf(all);
    const Time start = m_heap.clock();
    for (std::size_t round = 0; !m_frame->exit; ++round) {
        m_budget.step(statement.span);
        if (isOverItems && round > 0 && namesChangedList(statement.value, m_heap.now(scope), start)) {
            m_frame->exit = Failure{
                {"this loop changes the list that it runs over, which is not followed", {}, statement.value.span}};
            break;
        }
        const Term goesOn = isOverItems ? truth(round < items.size(), Language::Cpp)
                                        : m_interpreter.evaluateCondition(statement.value, m_heap.now(scope));
        if (const std::optional<Term> failure =
                failureAmong(std::vector{all.collection() != nullptr ? goesOn : all, goesOn})) {
            m_frame->exit = failure;
        } else if (!isTrue(goesOn)) {
            break;
        } else {
            if (isOverItems) {
                m_interpreter.assignments().assign(
                    unlistedDeclaration, statement.target,
                    m_interpreter.coerced(items[round], statement.type, m_heap.now(scope)), scope);
            }
            const Flow flow = block(statement.body, scope);
            if (flow == Flow::Return || flow == Flow::Break ||
                m_interpreter.execute(statement.otherwise, scope) == Flow::Break) {
                return flow == Flow::Return ? flow : Flow::Next;
            }
        }
    }
    return Flow::Next;
}

Flow ControlFlow::loop(const Statement& statement, Scope& scope) {
    const Scoped exit(m_frame->exit, std::nullopt);
    const bool isCounter =
        statement.kind == StatementKind::While && statement.target.isAbsent() && carriesState(statement.otherwise);
    Flow flow = Flow::Next;
    if (!m_frame->runsLoops || m_frame->doubt || (!isCounter && !carriesState(statement.body)) ||
        isRolled(statement, m_interpreter.library().words().unrollKeyword)) {
        m_frame->exit = Failure{
            {"this loop is entered only once, so what it changes has no value after it",
             "loops are run where their bounds are known, except with unroll=1 or in a function that returns nothing",
             Span{statement.span.begin, statement.span.begin + 3}}};
    } else if (!scope.isListed || m_isLooping) {
        flow = iterate(statement, scope);
    } else if (Term outcome = m_budget.withOwnLimit(
                   statement.span, [&] { return flow = iterate(statement, scope), Term(Term::none()); });
               outcome.failure() != nullptr) {
        m_frame->exit = std::move(outcome);
    }
    if (const std::optional<Term> doubt = m_frame->exit) {
        runFirstIteration(statement, *doubt, scope);
    }
    return flow;
}

bool returnsValue(std::span<const Statement> statements) {
    return std::ranges::any_of(statements, [](const Statement& statement) {
        return statement.kind == StatementKind::Return
                   ? !statement.value.isAbsent()
                   : statement.kind != StatementKind::Function &&
                         (returnsValue(statement.body) || returnsValue(statement.otherwise));
    });
}

Term ControlFlow::runBody(const Statement& function, Scope& scope, Use use) {
    const bool isUninstantiated = use == Use::Uninstantiated;
    const bool makesObject = use == Use::Construction || isAmong(function.target.text, "__init__ __post_init__");
    CallFrame frame{.runsLoops = returnsValue(function.body) || (!isUninstantiated && makesObject),
                    .assertionsAreFatal =
                        scope.isListed && (isUninstantiated ? m_program.language == Language::Cpp && !scope.isGeneric
                                                            : m_frame->assertionsAreFatal && !m_frame->doubt),
                    .isTraced =
                        m_frame->isTraced || hasDecorator(function, m_interpreter.library().words().tracingDecorators)};
    const Scoped current(m_frame, &frame);
    const Scoped looping(m_isLooping, m_isLooping && !scope.isListed);
    std::vector<LoggedWrite> writes;
    {
        const auto log = m_heap.logWrites(writes);
        m_interpreter.execute(function.body, scope);
    }
    for (const LoggedWrite& write : writes) {
        if (write.scope->created >= scope.created) {
            continue;
        }
        if (m_heap.writeLog() != nullptr) {
            m_heap.writeLog()->push_back(write);
        }
        // A change that the function made after it may have returned leaves the variable without a value.
        if (!isUninstantiated && write.time > frame.mayHaveReturned.value_or(endOfTime)) {
            m_heap
                .bind(*write.scope, write.name, frame.result,
                      write.previous != nullptr ? write.previous->statement : nullptr)
                .isHidden = true;
        }
    }
    if (scope.assertion) {
        return *scope.assertion;
    }
    return frame.result ? m_interpreter.coerced(*frame.result, function.type, m_heap.now(scope)) : Term::none();
}

} // namespace warplens
