#pragma once

#include "core/kernel/sim/operation.hpp"
#include "core/kernel/sim/quick_step.hpp"
#include "core/kernel/sim/special_registers.hpp"
#include "core/kernel/trace/launch.hpp"

#include <unordered_map>

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

struct LaunchState;

/// What the simulator has worked out about one function.
struct DecodedFunction {
    const ptx::Function* function = nullptr;
    std::vector<Operation> operations;     ///< One for each instruction, which is decoded when it is first executed.
    std::vector<QuickStep> quickSteps;     ///< The quick form of each of those operations.
    std::vector<std::uint32_t> ranks;      ///< The order in which instructions are scheduled, from ptx::ranksOf().
    std::vector<SpecialRegister> specials; ///< The special register that each of ptx::Function::names stands for.
};

/// A function together with the calls that led to it. Lanes in one context have their registers in the same rows, and
/// their frames at the same offsets.
struct CallContext {
    DecodedFunction* code = nullptr;
    const CallContext* parent = nullptr;
    std::uint32_t callSite = 0; ///< The index of the call instruction in the parent's function.
    std::uint32_t depth = 0;
    std::uint32_t firstRegister = 0;
    std::int64_t frameStart = 0;
    std::int64_t frameEnd = 0;
    std::int32_t line = 0; ///< The line of the innermost call in the chain that lies in the user's file.
    Bits hash = 0;         ///< A hash of the chain of calls. It is the same in every run.

    [[nodiscard]] const ptx::Function& function() const { return *code->function; }
    [[nodiscard]] std::uint32_t endRegister() const { return firstRegister + function().registers; }
};

/// Where some lanes are in the program.
struct ProgramCounter {
    const CallContext* context = nullptr;
    std::uint32_t at = 0;

    [[nodiscard]] const ptx::Instruction& instruction() const { return context->function().instructions[at]; }
    /// The operation of an instruction that has been executed before.
    [[nodiscard]] const Operation& operation() const { return context->code->operations[at]; }
    [[nodiscard]] ProgramCounter next() const { return {context, at + 1}; }
    /// True if lanes here should run before those at `other`, so that the two can reconverge.
    [[nodiscard]] bool isBehind(ProgramCounter other) const;

    bool operator==(const ProgramCounter&) const = default;
};

/// A local variable of the source in one frame.
struct StackVariable {
    Array array; ///< Its name and type. The contents are in the stack, and not here.
    std::int64_t start = 0;
};

/// The code of a launch: its decoded instructions, the tree of its calls, and the local variables that it has met. It
/// may serve one run after another.
class Program {
public:
    Program(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue);

    [[nodiscard]] const CallContext& kernel() const { return m_contexts.front(); }
    /// The context that a call at `site` leads to. Throws InputError if the run has too many different contexts.
    [[nodiscard]] const CallContext& callee(ProgramCounter site, std::uint32_t function, std::int32_t line);

    /// The operation at `counter`, which is decoded on first use. Throws ptx::Unsupported if that fails.
    [[nodiscard]] const Operation& operationAt(const LaunchState& launch, ProgramCounter counter) {
        const Operation& operation = counter.context->code->operations[counter.at];
        if (operation.kind == Operation::Kind::Undecoded) {
            decodeAt(launch, counter);
        }
        return operation;
    }

    /// True if the module has an instruction whose work completes on a SyncPoint.
    [[nodiscard]] bool hasEngines() const { return m_hasEngines; }

    /// Prepares another run. It gives out the same tags as if it were the first.
    void forgetVariables();
    /// The variable that a local address came from, or null if that is not known.
    [[nodiscard]] const StackVariable* variableOf(Bits address) const;
    /// The tag of the variable at an offset of the stack, in the frame of `context` or of a caller. It is 0 if there is
    /// none.
    [[nodiscard]] Bits variableTagAt(const CallContext& context, std::int64_t offset);

private:
    [[nodiscard]] DecodedFunction& codeOf(std::uint32_t function);
    void decodeAt(const LaunchState& launch, ProgramCounter counter);
    [[nodiscard]] const ptx::LocalVariable* localAt(const CallContext& context, std::int64_t offsetInDepot) const;
    /// The tag that addresses of this variable carry. It is 0 once all tags are used up.
    [[nodiscard]] Bits tagOf(const ptx::LocalVariable& local, const CallContext& context);

    const ptx::Module& m_module;
    const Setup& m_setup;
    const Catalogue& m_catalogue;
    std::vector<DecodedFunction> m_code;
    bool m_hasEngines;
    std::deque<CallContext> m_contexts;
    std::unordered_map<Bits, const CallContext*> m_callees; ///< The contexts of all calls so far, by CallContext::hash.
    std::vector<std::unique_ptr<const StackVariable>> m_variables; ///< The variable with the tag t is at index t - 1.
    /// The tags, by a key made of a variable's index among the locals and its start in the stack.
    std::unordered_map<Bits, Bits> m_tags;
    std::vector<QuickStep*> m_taggingSteps; ///< The steps that take the address of a variable.
};

/// Mixes `value` into a hash.
[[nodiscard]] constexpr Bits hashed(Bits hash, Bits value) {
    hash = (hash ^ value) * 0x9E3779B97F4A7C15U;
    return (hash ^ hash >> 32U) * 0xD6E8FEB86659FD93U + 1;
}

} // namespace warplens::trace
