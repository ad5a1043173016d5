#include "core/kernel/checks/benign_reads.hpp"

#include "core/base/words.hpp"

#include <span>

namespace warplens::trace {
namespace {

/// The instruction that receives the result, if the one at `place` is a compare-and-swap or a call of one; else null.
const ptx::Instruction* receiverOfSwap(const ptx::Module& module, const ptx::Function& function, std::size_t place) {
    const ptx::Instruction& instruction = function.instructions[place];
    if (instruction.opcode.starts_with("call") && holds(module.textOf(instruction.text), "atomicCAS")) {
        const bool isReceived =
            place + 1 < function.instructions.size() && function.instructions[place + 1].opcode.starts_with("ld.param");
        return isReceived ? &function.instructions[place + 1] : nullptr;
    }
    return instruction.opcode.starts_with("atom") && holds(instruction.opcode, ".cas") ? &instruction : nullptr;
}

std::vector<int> mentionsOfRegisters(const ptx::Function& function) {
    std::vector<int> mentions(function.registers);
    for (const ptx::Instruction& instruction : function.instructions) {
        for (const ptx::Argument& argument : instruction.arguments) {
            for (const ptx::Term& term : argument.terms) {
                if (term.kind == ptx::Term::Kind::Register && term.index < mentions.size()) {
                    ++mentions[term.index];
                }
            }
        }
    }
    return mentions;
}

} // namespace

BenignReads::BenignReads(const ptx::Module& module) {
    for (const ptx::Function& function :
         holds(module.text, ".cas") ? std::span(module.functions) : std::span<const ptx::Function>()) {
        const std::vector<int> mentions = mentionsOfRegisters(function);
        for (std::size_t place = 0; place < function.instructions.size(); ++place) {
            const ptx::Instruction* const receiver = receiverOfSwap(module, function, place);
            if (receiver == nullptr || receiver->arguments.empty() || receiver->arguments.front().terms.empty()) {
                continue;
            }
            const ptx::Term& result = receiver->arguments.front().terms.front();
            if (result.kind == ptx::Term::Kind::Register && result.index < mentions.size() &&
                mentions[result.index] == 1) {
                m_linesOfBlindSwaps.insert(function.instructions[place].line);
            }
        }
    }
}

bool BenignReads::mayOccurIn(const ptx::Module& module) {
    const auto has = [&](std::string_view word) { return holds(module.text, word); };
    return has(".cas") ||
           (has("st.volatile") && (has("ld.volatile") || has("atom.") || has(".relaxed") || has(".acquire")));
}

void BenignReads::blockStarted(const Block& block) {
    m_recent.resize(std::max(m_recent.size(), block.slot + 1));
    m_recent[block.slot].assign(block.warps.size(), {});
}

void BenignReads::accessed(const ArrayAccess& access) {
    const MemoryRequest& request = access.request;
    RecentReads& recent = m_recent[access.execution.block.slot][access.execution.warp.number];
    const Bits site = access.execution.site();
    const bool checksGuess = request.isCompareAndSwap && !m_linesOfBlindSwaps.contains(access.execution.line());
    for (Read& read : recent.ring) {
        const bool makesBenign = checksGuess || (request.semantics.isStrong && read.site == site);
        if (makesBenign && read.array == access.array && lanesWhere(read.lanes & access.lanes, [&](int lane) {
                                                             return read.offsets[lane] == access.offsets[lane];
                                                         }) != 0) {
            m_sites.insert(read.site);
        }
        read.lanes &= ~access.lanes | access.unchanged;
    }
    if (request.op != Op::Write) {
        recent.ring[recent.count++ % recent.ring.size()] = {site, access.array, access.unchanged, access.offsets};
    }
}

} // namespace warplens::trace
