#include "core/kernel/ptx/liveness.hpp"

#include "core/base/words.hpp"
#include "core/kernel/ptx/flow.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace warplens::ptx {
namespace {

/// True if the first argument is the instruction's result.
bool hasResult(const Instruction& instruction) {
    const std::string_view name = std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
    return !instruction.arguments.empty() && !instruction.arguments.front().isAddress &&
           (!isAmong(name, "bar barrier brx call nanosleep") || holds(instruction.opcode, ".red"));
}

} // namespace

Liveness::Liveness(const Function& function)
    : m_function(function), m_successors(function.instructions.size()), m_predecessors(function.instructions.size()),
      m_readers(function.registers), m_writers(function.registers) {
    for (std::uint32_t at = 0; at < function.instructions.size(); ++at) {
        m_successors[at] = successorsOf(function, at);
        for (const std::uint32_t next : m_successors[at]) {
            m_predecessors[next].push_back(at);
        }
        const Instruction& instruction = function.instructions[at];
        for (bool isResult = hasResult(instruction); const Argument& argument : instruction.arguments) {
            for (const Term& term : argument.terms) {
                if (term.kind == Term::Kind::Register && !(isResult && instruction.guard)) {
                    (isResult ? m_writers : m_readers)[term.index].push_back(at);
                }
            }
            isResult = false;
        }
        if (instruction.guard && instruction.guard->kind == Term::Kind::Register) {
            m_readers[instruction.guard->index].push_back(at);
        }
    }
}

bool Liveness::writes(std::uint32_t at, std::uint32_t reg) const {
    return std::ranges::binary_search(m_writers[reg], at);
}

bool Liveness::isLive(std::uint32_t reg, std::uint32_t at) {
    std::vector<bool>& live = m_live[reg];
    if (live.empty()) {
        live.resize(m_successors.size());
        for (std::vector<std::uint32_t> waiting = m_readers[reg]; !waiting.empty();) {
            const std::uint32_t next = waiting.back();
            waiting.pop_back();
            if (!live[next]) {
                live[next] = true;
                std::ranges::copy_if(m_predecessors[next], std::back_inserter(waiting),
                                     [&](std::uint32_t before) { return !writes(before, reg); });
            }
        }
    }
    return live[at];
}

std::vector<bool> Liveness::unassignedFrom(std::vector<std::uint32_t> starts, std::uint32_t reg) const {
    std::vector<bool> reached(m_successors.size());
    while (!starts.empty()) {
        const std::uint32_t next = starts.back();
        starts.pop_back();
        if (!reached[next] && !writes(next, reg)) {
            starts.insert(starts.end(), m_successors[next].begin(), m_successors[next].end());
        }
        reached[next] = true;
    }
    return reached;
}

std::vector<std::pair<std::uint32_t, std::uint32_t>> Liveness::copiesInto(std::uint32_t reg) const {
    std::vector<std::pair<std::uint32_t, std::uint32_t>> copies;
    for (const std::uint32_t at : m_writers[reg]) {
        const Instruction& instruction = m_function.instructions[at];
        if (instruction.opcode.starts_with("mov.") && instruction.arguments.size() == 2) {
            for (const Term& source : instruction.arguments.back().terms) {
                if (source.kind == Term::Kind::Register) {
                    copies.emplace_back(at, source.index);
                }
            }
        }
    }
    return copies;
}

/// Copies may go round a loop, so the register and all that are copied into it are worked out until none changes.
void Liveness::findUnassigned(std::uint32_t reg) {
    std::vector<std::uint32_t> group;
    for (std::vector waiting{reg}; !waiting.empty();) {
        const std::uint32_t next = waiting.back();
        waiting.pop_back();
        if (!m_unassigned.contains(next)) {
            m_unassigned[next] = unassignedFrom({0}, next);
            group.push_back(next);
            std::ranges::transform(copiesInto(next), std::back_inserter(waiting),
                                   [](auto copy) { return copy.second; });
        }
    }
    for (bool hasChanged = true; std::exchange(hasChanged, false);) {
        for (const std::uint32_t one : std::views::reverse(group)) {
            std::vector<std::uint32_t> starts{0};
            for (const auto& [at, source] : copiesInto(one)) {
                if (m_unassigned[source][at]) {
                    starts.push_back(at + 1);
                }
            }
            if (starts.size() > 1) {
                const std::vector<bool> now = unassignedFrom(std::move(starts), one);
                hasChanged = std::exchange(m_unassigned[one], now) != now || hasChanged;
            }
        }
    }
}

bool Liveness::isAssigned(std::uint32_t reg, std::uint32_t at) {
    findUnassigned(reg);
    return !m_unassigned[reg][at];
}

std::uint32_t Liveness::startOfLine(std::uint32_t at) const {
    const std::vector<Instruction>& code = m_function.instructions;
    while (at > 0 && code[at - 1].line == code[at].line && m_predecessors[at] == std::vector{at - 1}) {
        --at;
    }
    return at;
}

} // namespace warplens::ptx
