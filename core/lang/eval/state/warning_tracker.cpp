#include "core/lang/eval/state/warning_tracker.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxWarningsPerValue = 32;
/// The first id has no text. It stands for dependence on the selected thread.
constexpr std::uint32_t threadDependence = 0;

Diagnostic warningOf(const Assumption& assumption) {
    if (assumption.doubt.empty()) {
        return {fmt::format("{} {} no value, so this is decided as a compiler would decide it for an undefined macro",
                            join(assumption.macros, " and "), assumption.macros.size() > 1 ? "have" : "has"),
                "define it",
                assumption.span,
                {{Setting::Kind::Definition, {assumption.macros.front() + "=1"}}}};
    }
    if (assumption.macros.empty()) {
        return {assumption.doubt, "", assumption.span};
    }
    return {assumption.doubt,
            "give it a value, or the word undefined,",
            assumption.span,
            {{Setting::Kind::Definition, {assumption.macros.front() + "=…"}}}};
}

/// Returns true for a value with a `?` in it, or a failure that is due to one. Where a tensor starts does not count.
bool showsUnknown(const Term& term) {
    if (const Failure* const failure = term.failure()) {
        return failure->missing.empty() && holds(failure->diagnostic.message, "?");
    }
    const auto* const tensor = term.get<Tensor>();
    return holds(tensor != nullptr ? toString(tensor->layout) : toString(term), "?");
}

} // namespace

WarningTracker::WarningTracker(const Program& program) : m_program(program), m_all(1) {
    std::transform(program.assumptions.begin() + 1, program.assumptions.end(), std::back_inserter(m_all), warningOf);
}

bool WarningTracker::isDoubtful(std::uint32_t id) const {
    return id < m_program.assumptions.size() && !m_program.assumptions[id].doubt.empty();
}

void WarningTracker::add(std::uint32_t id) {
    const bool isEssential = id == threadDependence || isDoubtful(id) || m_unknowns.contains(id);
    if (m_current.size() < (isEssential ? 2 : 1) * maxWarningsPerValue && std::ranges::count(m_current, id) == 0) {
        m_current.push_back(id);
    }
}

void WarningTracker::add(const WarningIds& ids) {
    for (const std::uint32_t id : ids) {
        add(id);
    }
}

void WarningTracker::add(Diagnostic warning) {
    const auto [found, isNew] = m_ids.emplace(std::pair(warning.span.value_or(Span()).begin, warning.message),
                                              static_cast<std::uint32_t>(m_all.size()));
    if (isNew) {
        m_all.push_back(std::move(warning));
    }
    add(found->second);
}

void WarningTracker::addUnknown(const Failure& failure) {
    Setting definitions{Setting::Kind::Definition, failure.runTimeNames};
    for (std::string& name : definitions.values) {
        name += "=…";
    }
    const bool areSeveral = definitions.values.size() > 1;
    Diagnostic warning{fmt::format("{} {} known only at run time, and a ? stands for what depends on {}",
                                   join(failure.runTimeNames, " and "), areSeveral ? "are" : "is",
                                   areSeveral ? "them" : "it"),
                       areSeveral ? "give values" : "give it a value",
                       failure.diagnostic.span,
                       {definitions}};
    const auto [found, isNew] = m_ids.emplace(std::pair(warning.span.value_or(Span()).begin, warning.message),
                                              static_cast<std::uint32_t>(m_all.size()));
    if (isNew) {
        m_all.push_back(std::move(warning));
        m_unknowns.emplace(found->second, failure);
    }
    add(found->second);
}

void WarningTracker::addThreadDependence() {
    add(threadDependence);
}

bool WarningTracker::dependsOnThread() const {
    return std::ranges::count(m_current, threadDependence) > 0;
}

EvaluatedTerm WarningTracker::answerWith(Term term) const {
    EvaluatedTerm answer{std::move(term), {}, dependsOnThread()};
    for (const std::uint32_t id : m_current) {
        if (isDoubtful(id)) {
            return {Failure{m_all[id], Failure::Cause::Missing, m_program.assumptions[id].macros}};
        }
        const auto unknown = m_unknowns.find(id);
        if (unknown != m_unknowns.end() && !showsUnknown(answer.term)) {
            continue;
        }
        // A `?` may stand for an input of the program, but it must not hide an error or a misspelt name.
        if (unknown != m_unknowns.end() && (!unknown->second.standsForInput() || answer.term.failure() != nullptr)) {
            return {unknown->second};
        }
        if (id != threadDependence) {
            answer.warnings.push_back(m_all[id]);
        }
    }
    return answer;
}

} // namespace warplens
