#include "core/kernel/ptx/flow.hpp"

#include <algorithm>

namespace warplens::ptx {

std::vector<std::uint32_t> successorsOf(const Function& function, std::uint32_t at) {
    const Instruction& instruction = function.instructions[at];
    const std::string_view name = std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
    std::vector<std::uint32_t> next;
    if ((instruction.guard || (name != "bra" && name != "ret" && name != "exit")) &&
        at + 1 < function.instructions.size()) {
        next.push_back(at + 1);
    }
    for (const Argument& argument : instruction.arguments) {
        if (name == "bra" && argument.terms.size() == 1 && argument.terms.front().kind == Term::Kind::Label) {
            next.push_back(argument.terms.front().index);
        }
    }
    std::ranges::sort(next);
    return next;
}

/// Reverse postorder. The later successor is visited first, which puts a loop's exit behind its body.
std::vector<std::uint32_t> ranksOf(const Function& function) {
    const auto count = static_cast<std::uint32_t>(function.instructions.size());
    std::vector<std::uint32_t> ranks(count);
    std::vector<bool> isSeen(count);
    std::vector<std::pair<std::uint32_t, std::vector<std::uint32_t>>> path{{0, successorsOf(function, 0)}};
    isSeen[0] = true;
    for (std::uint32_t rank = count; !path.empty();) {
        auto& [at, waiting] = path.back();
        if (waiting.empty()) {
            ranks[at] = rank--;
            path.pop_back();
            continue;
        }
        const std::uint32_t next = waiting.back();
        waiting.pop_back();
        if (!isSeen[next]) {
            isSeen[next] = true;
            path.emplace_back(next, successorsOf(function, next));
        }
    }
    return ranks;
}

} // namespace warplens::ptx
