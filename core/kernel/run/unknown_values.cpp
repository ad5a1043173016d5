#include "core/kernel/run/unknown_values.hpp"

#include "core/base/words.hpp"

#include <fmt/core.h>

#include <bitset>

namespace warplens::trace {
namespace {

using ArraySet = std::bitset<256>;

/// Follows which arrays each register may point into, whatever the order of the instructions. It does not tell one
/// place in memory from another, so a pointer that is stored or passed may come back from any load of 64 bits.
class PointerFlow {
public:
    PointerFlow(const ptx::Module& module, const Setup& setup) : m_module(module), m_setup(setup) {
        for (const ptx::Function& function : module.functions) {
            m_registers.emplace_back(function.registers);
        }
        for (const ptx::Variable& variable : module.variables) {
            for (const ptx::Variable::Pointer& pointer : variable.pointers) {
                m_stored |= arraysOf(0, pointer.target);
            }
        }
    }

    ArraySet written() {
        do {
            m_hasGrown = false;
            for (std::size_t function = 0; function < m_module.functions.size(); ++function) {
                if (function == m_setup.kernel || !m_module.functions[function].isKernel) {
                    std::ranges::for_each(m_module.functions[function].instructions,
                                          [&](const ptx::Instruction& instruction) { follow(function, instruction); });
                }
            }
        } while (m_hasGrown);
        return m_written;
    }

private:
    void grow(ArraySet& arrays, const ArraySet& more) {
        m_hasGrown = m_hasGrown || (more & ~arrays).any();
        arrays |= more;
    }

    [[nodiscard]] ArraySet arraysOf(std::size_t function, const ptx::Term& term) const {
        if (term.kind == ptx::Term::Kind::Variable) {
            return ArraySet().set(m_setup.arrayOfVariable[term.index]);
        }
        return term.kind == ptx::Term::Kind::Register ? m_registers[function][term.index] : ArraySet();
    }

    /// The buffers that the kernel's parameters point to: those within `bytes` from `offset` in its frame, or all.
    [[nodiscard]] ArraySet parametersAt(std::optional<std::int64_t> offset, std::int64_t bytes) const {
        ArraySet arrays;
        for (std::size_t i = 0; i < m_setup.parameters.size(); ++i) {
            for (const auto& [within, array] : m_setup.parameters[i].pointers) {
                const std::int64_t at = m_module.functions[m_setup.kernel].parameters[i].offset + within;
                arrays[array] = arrays[array] || !offset || (at < *offset + bytes && *offset < at + 8);
            }
        }
        return arrays;
    }

    /// What an instruction may read from the address `term`.
    [[nodiscard]] ArraySet loadedFrom(std::size_t function, const ptx::Instruction& instruction,
                                      const ptx::Term& term) const {
        const std::vector<ptx::Slot>& slots = m_module.functions[function].parameters;
        const auto offset = static_cast<std::int64_t>(term.value);
        if (function == m_setup.kernel && term.kind == ptx::Term::Kind::InFrame && !slots.empty() &&
            offset < slots.back().offset + slots.back().bytes) {
            return parametersAt(offset, instruction.arguments[0].terms.size() > 1 ? 32 : 4);
        }
        return holds(instruction.opcode, ".f") && !holds(instruction.opcode, ".v") ? ArraySet() : m_stored;
    }

    void assign(std::size_t function, const ptx::Argument& targets, const ArraySet& values) {
        for (const ptx::Term& target : targets.terms) {
            if (target.kind == ptx::Term::Kind::Register) {
                grow(m_registers[function][target.index], values);
            }
        }
    }

    /// The address of the kernel's parameters leads to all of them.
    void noteTakenAddress(std::size_t function, std::string_view instruction, const ptx::Term& term) {
        if (instruction == "mov" && function == m_setup.kernel && term.kind == ptx::Term::Kind::InFrame) {
            grow(m_stored, parametersAt({}, 0));
        }
    }

    void follow(std::size_t function, const ptx::Instruction& instruction) {
        const std::string_view name = std::string_view(instruction.opcode).substr(0, instruction.opcode.find('.'));
        const bool isLoad = isAmong(name, "ld ldu ldmatrix") || instruction.opcode.starts_with("wmma.load");
        const bool hasTarget = !instruction.arguments.empty() && !instruction.arguments[0].isAddress;
        ArraySet values;
        bool mayWrite = !isLoad;
        bool touchesMemory = false;
        for (const ptx::Argument& argument : std::span(instruction.arguments).subspan(hasTarget ? 1 : 0)) {
            for (const ptx::Term& term : argument.terms) {
                if (!argument.isAddress) {
                    values |= arraysOf(function, term);
                    noteTakenAddress(function, name, term);
                    continue;
                }
                touchesMemory = true;
                values |= hasTarget ? loadedFrom(function, instruction, term) : ArraySet();
                // Of two addresses, the first is that of the destination.
                grow(m_written, mayWrite ? arraysOf(function, term) : ArraySet());
            }
            mayWrite = mayWrite && !argument.isAddress;
        }
        grow(m_stored, touchesMemory && !isLoad ? values : ArraySet());
        if (hasTarget && name != "setp") {
            assign(function, instruction.arguments[0], values);
        }
    }

    const ptx::Module& m_module;
    const Setup& m_setup;
    std::vector<std::vector<ArraySet>> m_registers; ///< By function and register.
    ArraySet m_stored;
    ArraySet m_written;
    bool m_hasGrown = false;
};

bool hasReadUnknown(const Array& before, const Reuse& reuse, bool hasAtomics) {
    return before.knownBytes && (!before.knownBytes->includes(reuse.readBytes) ||
                                 (hasAtomics && !before.knownBytes->includes(reuse.writtenBytes)));
}

} // namespace

std::vector<bool> arraysThatMayBeWritten(const ptx::Module& module, const Setup& setup) {
    const ArraySet written = PointerFlow(module, setup).written();
    std::vector<bool> flags(setup.arrays.size());
    for (std::size_t i = 0; i < flags.size(); ++i) {
        flags[i] = written[i] && setup.arrays[i].space == Space::Global;
    }
    return flags;
}

void markUnknownValues(Trace& trace, const ptx::Module& module, const Setup& setup) {
    bool& restsOnUnknown = trace.restsOnUnknown;
    for (std::size_t i = 0; i < trace.arrays.size(); ++i) {
        if (hasReadUnknown(setup.arrays[i], trace.reuse[i], trace.hasAtomics)) {
            restsOnUnknown = true;
            trace.note(
                fmt::format("The launch reads elements of {} that skipped blocks would have written. So its results "
                            "are unknown, and a finding may be due to that.",
                            trace.arrays[i].name));
        }
    }
    // What blocks pass to each other depends on all of them.
    const bool isCollective = trace.skipsBlocks && trace.hasDependentBlocks();
    const std::vector<bool> mayBeWritten = trace.skipsBlocks || restsOnUnknown ? arraysThatMayBeWritten(module, setup)
                                                                               : std::vector<bool>(trace.arrays.size());
    for (std::size_t i = 0; i < trace.arrays.size(); ++i) {
        std::optional<ByteSet>& known = trace.arrays[i].knownBytes;
        const bool isWritten = trace.arrays[i].space == Space::Global && trace.reuse[i].writes > 0;
        if (mayBeWritten[i] || (isWritten && (trace.skipsBlocks || restsOnUnknown))) {
            known = restsOnUnknown || isCollective ? ByteSet() : trace.reuse[i].writtenBytes;
        } else if (known) {
            known->insert(trace.reuse[i].writtenBytes);
        }
    }
}

} // namespace warplens::trace
