#include "core/kernel/sim/calls.hpp"

#include "core/kernel/sim/runtime_calls.hpp"
#include "core/kernel/sim/transfer.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr std::int64_t maxStackBytes = std::int64_t{1} << 17;
constexpr std::int64_t maxRegisterBytes = std::int64_t{1} << 29;
constexpr std::uint32_t maxCallDepth = 512;

/// `call (results), function, (arguments)`, of which the lists may be missing.
struct CallOperands {
    explicit CallOperands(const Execution& execution) : callee(calleeArgumentOf(execution)) {
        const std::vector<ptx::Argument>& all = execution.instruction.arguments;
        results = callee > 0 ? all.front().terms : results;
        arguments = callee + 1 < all.size() && all[callee + 1].isList ? all[callee + 1].terms : arguments;
    }

    std::size_t callee;
    std::span<const ptx::Term> results;
    std::span<const ptx::Term> arguments;
};

/// The offset in the stack of one of the caller's `.param` variables.
std::int64_t offsetOf(const ptx::Term& variable, const CallContext& caller, std::int64_t bytes) {
    if (variable.kind != ptx::Term::Kind::InFrame || variable.value > static_cast<Bits>(maxStackBytes) ||
        caller.frameStart + static_cast<std::int64_t>(variable.value) + bytes > caller.frameEnd) {
        throw ptx::Unsupported("an argument or a result is not a .param variable");
    }
    return caller.frameStart + static_cast<std::int64_t>(variable.value);
}

/// Copies arguments or results between the caller's variables and the callee's slots. `site` is the call.
void pass(const Execution& site, std::span<const ptx::Term> variables, const CallContext& callee,
          std::span<const ptx::Slot> slots, bool isBack) {
    if (variables.size() > slots.size()) {
        throw ptx::Unsupported("it has too many operands");
    }
    for (std::size_t i = 0; i < variables.size(); ++i) {
        const std::int64_t bytes = slots[i].bytes;
        std::int64_t from = offsetOf(variables[i], site.context, bytes);
        std::int64_t to = callee.frameStart + slots[i].offset;
        if (isBack) {
            std::swap(from, to);
        }
        site.warp.stacks.copy(to, from, bytes, site.lanes == site.warp.live ? allLanes : site.lanes);
        site.launch.notify(&ValueObserver::stackCopied, site, to, from, bytes);
    }
}

/// Gives the lanes a new frame. `entry` is at the start of the function.
void pushFrame(const Execution& entry) {
    const CallContext& context = entry.context;
    Warp& warp = entry.warp;
    const std::int64_t registerBytes =
        context.endRegister() * std::int64_t{sizeof(Lanes)} * std::ssize(entry.block.warps);
    if (context.frameEnd > maxStackBytes || registerBytes > maxRegisterBytes) {
        throw InputError(fmt::format("a thread's local variables are past the limit of {} KiB, or a block's registers "
                                     "are past the limit of {} MiB",
                                     maxStackBytes >> 10, maxRegisterBytes >> 20),
                         "use smaller arrays or a smaller block");
    }
    warp.registers.grow(context.endRegister());
    warp.stacks.grow(context.frameEnd);
    entry.launch.notify(&ValueObserver::frameEntered, entry);
}

WarpSplit enter(const Execution& site, std::uint32_t function) {
    const ptx::Function& callee = site.launch.module.functions[function];
    const CallOperands form(site);
    if (!callee.hasBody) {
        callRuntime(site, callee.name, form.arguments);
        for (std::size_t i = 0; i < std::min(form.results.size(), callee.results.size()); ++i) {
            const std::int64_t bytes = callee.results[i].bytes;
            const std::int64_t offset = offsetOf(form.results[i], site.context, bytes);
            site.warp.stacks.fill(offset, std::vector<std::uint8_t>(bytes), site.lanes);
            site.launch.notify(&ValueObserver::stackFilled, site, offset, bytes);
        }
        return {site.lanes, site.counter.next()};
    }
    if (site.context.depth >= maxCallDepth) {
        site.halt(Finding::Kind::StepLimit,
                  fmt::format("is {} calls deep, so the recursion may be endless", maxCallDepth));
    }
    const ProgramCounter start{&site.launch.program.callee(site.counter, function, site.line())};
    pushFrame({site.launch, site.block, site.warp, start, site.lanes});
    pass(site, form.arguments, *start.context, callee.parameters, false);
    return {site.lanes, start};
}

} // namespace

std::size_t calleeArgumentOf(const Execution& execution) {
    return execution.argument(0).isList ? 1 : 0;
}

void enterKernel(LaunchState& launch, Block& block, Warp& warp) {
    const Execution entry(launch, block, warp, {&launch.program.kernel()}, warp.live);
    pushFrame(entry);
    const Setup& setup = launch.setup;
    for (std::size_t i = 0; i < setup.parameters.size(); ++i) {
        const std::vector<std::uint8_t> bytes = setup.parameters[i].withAddresses(setup.arrays);
        const std::int64_t start = entry.context.function().parameters[i].offset;
        warp.stacks.fill(start, bytes, allLanes);
        launch.notify(&ValueObserver::stackFilled, entry, start, std::ssize(bytes));
    }
    warp.splits = {{warp.live, entry.counter}};
}

WarpSplit call(const Execution& execution, std::vector<WarpSplit>& others) {
    const ptx::Term& callee = execution.term(calleeArgumentOf(execution));
    if (callee.kind == ptx::Term::Kind::Function && callee.value == 0) {
        return enter(execution, callee.index);
    }
    const Lanes targets = execution.read(callee);
    for (Mask left = execution.lanes; left != 0; left &= ~others.back().lanes) {
        const Bits target = targets[std::countr_zero(left)];
        const Execution part = execution.only(lanesWhere(left, [&](int lane) { return targets[lane] == target; }));
        const auto function = static_cast<Bits>(addresses::offsetOf(target));
        if (addresses::slotOf(target) != addresses::codeSlot || function >= execution.launch.module.functions.size()) {
            part.halt(Finding::Kind::OutOfBounds, "calls an address that is not a function");
        }
        others.push_back(enter(part, static_cast<std::uint32_t>(function)));
    }
    const WarpSplit first = others.front();
    others.erase(others.begin());
    return first;
}

WarpSplit returnFrom(const Execution& execution) {
    const CallContext& callee = execution.context;
    const Execution site(execution.launch, execution.block, execution.warp, {callee.parent, callee.callSite},
                         execution.lanes);
    pass(site, CallOperands(site).results, callee, callee.function().results, true);
    return {site.lanes, site.counter.next()};
}

} // namespace warplens::trace
