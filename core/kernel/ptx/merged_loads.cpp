#include "core/kernel/ptx/merged_loads.hpp"

#include <algorithm>
#include <span>
#include <utility>

namespace warplens::ptx {
namespace {

/// For each register, the instructions that write it, in order.
using Writers = std::map<std::uint32_t, std::vector<std::size_t>>;

Writers writersIn(const std::vector<Instruction>& instructions) {
    Writers writers;
    for (std::size_t i = 0; i < instructions.size(); ++i) {
        const std::vector<Argument>& arguments = instructions[i].arguments;
        if (!arguments.empty() && !arguments[0].isAddress && arguments[0].terms.size() == 1 &&
            arguments[0].terms[0].kind == Term::Kind::Register) {
            writers[arguments[0].terms[0].index].push_back(i);
        }
    }
    return writers;
}

/// Returns the line of the later instruction that carries the load's address into the next iteration, or 0.
std::int32_t lineOfNextAddress(const std::vector<Instruction>& instructions, const Writers& writers, std::size_t load) {
    constexpr std::size_t maxAncestors = 64;
    std::vector<std::size_t> ancestors{load};
    for (std::size_t next = 0; next < std::min(ancestors.size(), maxAncestors); ++next) {
        const std::vector<Argument>& arguments = instructions[ancestors[next]].arguments;
        for (const Argument& source : std::span(arguments).subspan(std::min<std::size_t>(1, arguments.size()))) {
            const bool isRegister = !source.terms.empty() && source.terms[0].kind == Term::Kind::Register;
            const auto written = isRegister ? writers.find(source.terms[0].index) : writers.end();
            if (written == writers.end()) {
                continue;
            }
            if (written->second.back() > load) {
                return instructions[written->second.back()].line;
            }
            ancestors.push_back(written->second.back());
        }
    }
    return 0;
}

} // namespace

void MergedLoads::noteLocation(std::size_t next, bool isOwn, bool isInlined) {
    if (m_place == Place::InLeadingLibraryCode && isOwn && !isInlined) {
        m_place = Place::InFirstStatement;
        m_firstStatement = next;
    } else {
        const bool isLeading = m_place == Place::AtLabel || m_place == Place::InLeadingLibraryCode;
        m_place = isLeading && !isOwn && isInlined ? Place::InLeadingLibraryCode : Place::Elsewhere;
    }
}

void MergedLoads::noteBarrier(std::size_t instruction) {
    if (std::exchange(m_place, Place::Elsewhere) == Place::InFirstStatement) {
        m_beforeBarriers.emplace_back(m_firstStatement, instruction);
    }
}

void MergedLoads::relocate(std::vector<Instruction>& instructions) const {
    const Writers writers = m_beforeBarriers.empty() ? Writers() : writersIn(instructions);
    for (const auto& [begin, end] : m_beforeBarriers) {
        for (std::size_t i = begin; i < end; ++i) {
            if (const std::int32_t line =
                    instructions[i].opcode.starts_with("ld.") ? lineOfNextAddress(instructions, writers, i) : 0;
                line > 0) {
                instructions[i].line = line;
            }
        }
    }
}

} // namespace warplens::ptx
