#include "core/kernel/sim/program.hpp"

#include "core/kernel/ptx/flow.hpp"
#include "core/kernel/sim/addresses.hpp"
#include "core/kernel/sim/runtime_calls.hpp"
#include "core/kernel/sim/tracker.hpp"

#include <fmt/core.h>

#include <cstring>

namespace warplens::trace {
namespace {

constexpr std::int64_t mostStackBytes = std::int64_t{1} << 17;
constexpr std::int64_t mostRegisterBytes = std::int64_t{1} << 29;
constexpr std::uint32_t deepestCall = 512;
constexpr std::size_t mostContexts = std::size_t{1} << 20;

/// `call (results), function, (arguments)`, of which the lists may be missing.
struct CallForm {
    explicit CallForm(const Execution& execution) : callee(execution.argument(0).isList ? 1 : 0) {
        const std::vector<ptx::Argument>& all = execution.instruction.arguments;
        results = callee > 0 ? all.front().terms : results;
        arguments = callee + 1 < all.size() && all[callee + 1].isList ? all[callee + 1].terms : arguments;
    }

    std::size_t callee;
    std::span<const ptx::Term> results;
    std::span<const ptx::Term> arguments;
};

/// Between the caller's variables and the callee's slots.
void pass(const Execution& execution, const Context& caller, std::span<const ptx::Term> variables,
          const Context& callee, std::span<const ptx::Slot> slots, bool isBack) {
    if (variables.size() > slots.size()) {
        throw ptx::Unsupported();
    }
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const std::int64_t own = caller.frameStart + static_cast<std::int64_t>(variables[i].value);
        const std::int64_t theirs = callee.frameStart + slots[i].offset;
        if (variables[i].kind != ptx::Term::Kind::InFrame || own < 0 || own + slots[i].bytes > caller.frameEnd) {
            throw ptx::Unsupported();
        }
        forEachLane(execution.lanes, [&](int lane) {
            std::uint8_t* const stack = execution.warp.stacks[lane].data();
            std::memcpy(stack + (isBack ? own : theirs), stack + (isBack ? theirs : own), slots[i].bytes);
        });
        if (Tracker* const tracker = execution.machine.tracker) {
            tracker->copyOnStack(execution, isBack ? own : theirs, isBack ? theirs : own, slots[i].bytes);
        }
    }
}

} // namespace

Program::Program(Machine& machine) : m_machine(machine), m_code(machine.module.functions.size()) {
    const auto kernel = static_cast<std::uint32_t>(machine.setup.kernel);
    m_contexts.push_back({.function = kernel, .frameEnd = machine.module.functions[kernel].frameBytes});
}

Program::Code& Program::codeOf(std::uint32_t context) {
    const std::uint32_t function = m_contexts[context].function;
    Code& code = m_code[function];
    if (code.ranks.empty()) {
        code.ranks = ptx::ranksOf(m_machine.module.functions[function]);
        code.operations.resize(code.ranks.size());
    }
    return code;
}

const Operation& Program::operationAt(const Strand& strand) {
    Operation& operation = codeOf(strand.context).operations[strand.at];
    if (operation.kind == Operation::Kind::Undecoded) {
        operation = decode(instructionAt(strand), m_machine.catalogue);
    }
    return operation;
}

bool Program::isBehind(Strand one, Strand other) {
    const bool isShallower = m_contexts[one.context].depth < m_contexts[other.context].depth;
    while (one.context != other.context) {
        Strand& deeper = m_contexts[one.context].depth > m_contexts[other.context].depth ? one : other;
        deeper.at = m_contexts[deeper.context].callSite;
        deeper.context = m_contexts[deeper.context].parent;
    }
    const std::vector<std::uint32_t>& ranks = codeOf(one.context).ranks;
    return one.at == other.at ? isShallower : ranks[one.at] < ranks[other.at];
}

bool Program::jumpsBack(const Strand& from, std::uint32_t to) {
    const std::vector<std::uint32_t>& ranks = codeOf(from.context).ranks;
    return ranks[to] <= ranks[from.at];
}

void Program::makeRoom(Warp& warp, const Context& context) const {
    const std::size_t registers =
        std::size_t{context.firstRegister} + m_machine.module.functions[context.function].registers;
    const auto registerBytes = static_cast<std::int64_t>(registers * sizeof(Bits)) *
                               std::max<std::int64_t>(warpSize, m_machine.trace.block.count());
    if (context.frameEnd > mostStackBytes || registerBytes > mostRegisterBytes) {
        throw InputError(
            fmt::format("a thread's local variables are past the limit of {} KiB, or a block's registers past {} MiB",
                        mostStackBytes >> 10, mostRegisterBytes >> 20),
            "use smaller arrays or a smaller block");
    }
    if (warp.registers.size() < registers) {
        warp.registers.resize(registers);
    }
    if (std::ssize(warp.stacks.front()) < context.frameEnd) {
        std::ranges::for_each(warp.stacks, [&](std::vector<std::uint8_t>& stack) { stack.resize(context.frameEnd); });
    }
}

void Program::enterKernel(Warp& warp) const {
    makeRoom(warp, m_contexts.front());
    const Setup& setup = m_machine.setup;
    for (std::size_t i = 0; i < setup.parameters.size(); ++i) {
        std::vector<std::uint8_t> bytes = setup.parameters[i].bytes;
        for (const auto& [offset, array] : setup.parameters[i].pointers) {
            const Bits address = addresses::of(array, setup.arrays[array]);
            std::memcpy(bytes.data() + offset, &address, sizeof address);
        }
        for (std::vector<std::uint8_t>& stack : warp.stacks) {
            std::ranges::copy(bytes, stack.begin() + m_machine.module.functions[setup.kernel].parameters[i].offset);
        }
    }
}

Strand Program::enter(const Execution& execution, const Strand& from, std::uint32_t function) {
    const ptx::Function& callee = m_machine.module.functions[function];
    if (!callee.hasBody) {
        callRuntime(execution, callee.name, CallForm(execution).arguments);
        return {execution.lanes, from.context, from.at + 1};
    }
    const Context& caller = execution.context;
    if (caller.depth >= deepestCall) {
        execution.halt(Finding::Kind::StepLimit,
                       fmt::format("is {} calls deep, so the recursion may be endless", deepestCall));
    }
    const auto [child, isNew] =
        m_children.try_emplace({from.context, from.at, function}, static_cast<std::uint32_t>(m_contexts.size()));
    if (isNew && m_contexts.size() >= mostContexts) {
        throw InputError(fmt::format("the kernel has more than {} different chains of calls", mostContexts),
                         "trace a shallower recursion");
    }
    if (isNew) {
        const std::int64_t start = (caller.frameEnd + 15) / 16 * 16;
        m_contexts.push_back({function, from.context, from.at, caller.depth + 1,
                              caller.firstRegister + m_machine.module.functions[caller.function].registers, start,
                              start + callee.frameBytes, execution.line(), child->second});
    }
    const Context& context = m_contexts[child->second];
    makeRoom(execution.warp, context);
    pass(execution, caller, CallForm(execution).arguments, context, callee.parameters, false);
    return {execution.lanes, child->second};
}

std::vector<Strand> Program::call(const Execution& execution, const Strand& from) {
    const Lanes targets = execution.read(execution.term(CallForm(execution).callee));
    std::vector<Strand> strands;
    for (Mask left = execution.lanes; left != 0; left &= ~strands.back().lanes) {
        const Bits target = targets[std::countr_zero(left)];
        Execution part = execution;
        part.lanes = lanesWhere(left, [&](int lane) { return targets[lane] == target; });
        const auto function = static_cast<Bits>(addresses::offsetOf(target));
        if (addresses::slotOf(target) != addresses::codeSlot || function >= m_code.size()) {
            part.halt(Finding::Kind::OutOfBounds, "calls an address that is no function");
        }
        strands.push_back(enter(part, from, static_cast<std::uint32_t>(function)));
    }
    return strands;
}

Strand Program::returnFrom(const Execution& execution) const {
    const Context& callee = execution.context;
    const Strand site{execution.lanes, callee.parent, callee.callSite};
    const Execution call = executionOf(execution.warp, site);
    pass(call, call.context, CallForm(call).results, callee, m_machine.module.functions[callee.function].results, true);
    return {site.lanes, site.context, site.at + 1};
}

} // namespace warplens::trace
