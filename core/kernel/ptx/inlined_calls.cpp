#include "core/kernel/ptx/inlined_calls.hpp"

#include <algorithm>
#include <iterator>

namespace warplens::ptx {
namespace {

constexpr std::size_t maxAncestors = 96;
constexpr std::size_t maxCallers = 16;

double likenessOf(const std::vector<std::size_t>& one, const std::vector<std::size_t>& other) {
    std::vector<std::size_t> common;
    std::ranges::set_intersection(one, other, std::back_inserter(common));
    return static_cast<double>(common.size()) / static_cast<double>(std::max<std::size_t>(1, other.size()));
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
        const auto writer =
            argument.isAddress && !argument.terms.empty() && argument.terms[0].kind == Term::Kind::Register
                ? m_writers.find(argument.terms[0].index)
                : m_writers.end();
        found.insert(found.end(), writer != m_writers.end() ? 1 : 0, writer != m_writers.end() ? writer->second : 0);
    }
    for (std::size_t next = 0; next < found.size() && found.size() < maxAncestors; ++next) {
        for (const std::size_t parent : m_parents[found[next]]) {
            found.insert(found.end(), std::ranges::count(found, parent) > 0 ? 0 : 1, parent);
        }
    }
    std::ranges::sort(found);
    return found;
}

void InlinedCalls::settle(std::vector<Instruction>& instructions) {
    Instruction& instruction = instructions.back();
    m_justEntered.reset();
    const std::vector<std::size_t> ancestors =
        m_candidates != nullptr ? ancestorsOfAddresses(instructions) : std::vector<std::size_t>();
    if (m_candidates != nullptr && !ancestors.empty() && m_candidates->back().firstAccess.empty()) {
        m_candidates->back().firstAccess = ancestors;
    } else if (m_candidates != nullptr && !ancestors.empty()) {
        const auto likeness = [&](const Caller& caller) {
            return caller.block == m_candidates->back().block ? likenessOf(ancestors, caller.firstAccess) : -1;
        };
        const std::int32_t line =
            std::ranges::max_element(m_candidates->rbegin(), m_candidates->rend(), {}, likeness)->line;
        instruction.line = line > 0 ? line : instruction.line;
    }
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
