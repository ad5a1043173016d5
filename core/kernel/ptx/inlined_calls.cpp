#include "core/kernel/ptx/inlined_calls.hpp"

#include <algorithm>
#include <iterator>
#include <set>

namespace warplens::ptx {
namespace {

constexpr std::size_t maxAncestors = 96;
constexpr std::size_t maxCallers = 16;

double commonCount(const std::vector<std::size_t>& one, const std::vector<std::size_t>& other) {
    std::vector<std::size_t> common;
    std::ranges::set_intersection(one, other, std::back_inserter(common));
    return static_cast<double>(common.size());
}

} // namespace

std::int32_t InlinedCalls::callerOf(const Place& call, std::string_view callee) {
    std::vector<Caller>& callers = m_callers[{call, callee}];
    if (m_justEntered == call || callers.empty()) {
        const auto same = std::ranges::find(callers, m_lineAt[call], &Caller::line);
        if (same == callers.end()) {
            callers.erase(callers.begin(), callers.begin() + (callers.size() < maxCallers ? 0 : 1));
            callers.push_back({m_lineAt[call]});
        } else {
            std::rotate(same, same + 1, callers.end());
        }
        callers.back().block = m_block;
        callers.back().isJustEntered = true;
    }
    m_candidates = &callers;
    return callers.back().line;
}

void InlinedCalls::notePlace(const Place& place, std::int32_t line, bool isOwn) {
    m_lineAt[place] = line;
    m_justEntered = place;
    m_candidates = isOwn ? nullptr : m_candidates;
}

std::vector<std::size_t> InlinedCalls::ancestorsOfAddresses(const std::vector<Instruction>& instructions) const {
    std::vector<std::size_t> found;
    for (const Argument& argument : instructions.back().arguments) {
        const bool isInRegister =
            argument.isAddress && !argument.terms.empty() && argument.terms[0].kind == Term::Kind::Register;
        if (const auto writer = isInRegister ? m_writers.find(argument.terms[0].index) : m_writers.end();
            writer != m_writers.end()) {
            found.push_back(writer->second);
        }
    }
    for (std::size_t next = 0; next < found.size() && found.size() < maxAncestors; ++next) {
        for (const std::size_t parent : m_parents[found[next]]) {
            if (std::ranges::count(found, parent) == 0) {
                found.push_back(parent);
            }
        }
    }
    std::ranges::sort(found);
    return found;
}

std::vector<std::size_t> InlinedCalls::ownLinesOf(const std::vector<std::size_t>& instructions) const {
    std::set<std::size_t> lines;
    for (const std::size_t instruction : instructions) {
        lines.insert(static_cast<std::size_t>(m_ownLines[instruction]));
    }
    return {lines.upper_bound(0), lines.end()};
}

std::int32_t InlinedCalls::likeliestOf(const std::vector<Caller>& callers,
                                       const std::vector<std::size_t>& ancestors) const {
    const std::vector<std::size_t> lines = ownLinesOf(ancestors);
    std::tuple<bool, double, double> best;
    std::int32_t line = 0;
    for (const Caller& caller : callers) {
        const std::vector<std::size_t> theirs = ownLinesOf(caller.firstAccess);
        const double common = commonCount(lines, theirs);
        const std::tuple fit(caller.block == callers.back().block,
                             common / std::max(1.0, static_cast<double>(lines.size() + theirs.size()) - common),
                             commonCount(ancestors, caller.firstAccess) /
                                 std::max(1.0, static_cast<double>(caller.firstAccess.size())));
        if (fit >= best) {
            best = fit;
            line = caller.line;
        }
    }
    return line;
}

void InlinedCalls::settleAccess(std::vector<Caller>& callers, std::vector<Instruction>& instructions) const {
    const std::vector<std::size_t> ancestors = ancestorsOfAddresses(instructions);
    if (ancestors.empty()) {
        return;
    }
    Caller& latest = callers.back();
    if (latest.firstAccess.empty()) {
        latest.firstAccess = ancestors;
    } else if (const std::int32_t line = latest.isJustEntered ? 0 : likeliestOf(callers, ancestors); line > 0) {
        instructions.back().line = line;
    }
    latest.isJustEntered = false;
}

void InlinedCalls::settle(std::vector<Instruction>& instructions) {
    m_justEntered.reset();
    m_ownLines.resize(instructions.size(), m_candidates == nullptr ? instructions.back().line : 0);
    if (m_candidates != nullptr) {
        settleAccess(*m_candidates, instructions);
    }
    noteDataFlow(instructions);
}

void InlinedCalls::noteDataFlow(const std::vector<Instruction>& instructions) {
    const Instruction& instruction = instructions.back();
    m_parents.resize(instructions.size());
    for (std::size_t place = instruction.arguments.size(); place-- > 0;) {
        const Argument& argument = instruction.arguments[place];
        for (const Term& term : argument.terms) {
            if (term.kind == Term::Kind::Register && place == 0 && !argument.isAddress) {
                m_writers[term.index] = instructions.size() - 1;
            } else if (term.kind == Term::Kind::Register && m_writers.contains(term.index)) {
                m_parents.back().push_back(m_writers[term.index]);
            }
        }
    }
}

} // namespace warplens::ptx
