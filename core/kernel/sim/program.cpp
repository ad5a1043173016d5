#include "core/kernel/sim/program.hpp"

#include "core/base/words.hpp"
#include "core/kernel/ptx/flow.hpp"
#include "core/kernel/sim/execution.hpp"
#include "core/kernel/sim/instruction_table.hpp"
#include "core/kernel/sim/quick_decoding.hpp"
#include "core/kernel/trace/addresses.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr std::size_t maxContexts = std::size_t{1} << 20;
constexpr std::int64_t frameAlignment = 16;
constexpr CallContext noContext;

/// The compiler takes the address of a local variable as `add.u64 d, %SP, offset`.
std::optional<std::int64_t> offsetFromStackPointer(const ptx::Function& function, const ptx::Instruction& instruction,
                                                   const DataFlow& flow) {
    const bool takesAddress = function.stackPointer != 0 && instruction.opcode == "add.u64" &&
                              flow.sources.size() == 2 && flow.sources[0].kind == ptx::Term::Kind::Register &&
                              flow.sources[0].index == function.stackPointer &&
                              flow.sources[1].kind == ptx::Term::Kind::Integer;
    return takesAddress ? std::optional(static_cast<std::int64_t>(flow.sources[1].value)) : std::nullopt;
}

} // namespace

bool ProgramCounter::isBehind(ProgramCounter other) const {
    ProgramCounter own = *this;
    const bool isShallower = own.context->depth < other.context->depth;
    while (own.context != other.context) {
        ProgramCounter& deeper = own.context->depth > other.context->depth ? own : other;
        deeper = {deeper.context->parent, deeper.context->callSite};
    }
    const std::vector<std::uint32_t>& ranks = own.context->code->ranks;
    return own.at == other.at ? isShallower : ranks[own.at] < ranks[other.at];
}

Program::Program(const ptx::Module& module, const Setup& setup, const Catalogue& catalogue)
    : m_module(module), m_setup(setup), m_catalogue(catalogue), m_code(module.functions.size()),
      m_hasEngines(holds(module.text, "mbarrier") || holds(module.text, "async.bulk") || holds(module.text, "wgmma.")) {
    DecodedFunction& code = codeOf(static_cast<std::uint32_t>(setup.kernel));
    m_contexts.push_back(
        {.code = &code, .firstRegister = RegisterFile::fixedRows, .frameEnd = code.function->frameBytes});
}

DecodedFunction& Program::codeOf(std::uint32_t function) {
    DecodedFunction& code = m_code[function];
    if (code.function == nullptr) {
        code.function = &m_module.functions[function];
        code.ranks = ptx::ranksOf(*code.function);
        code.operations.resize(code.ranks.size());
        code.quickSteps.resize(code.ranks.size());
        std::ranges::transform(code.function->names, std::back_inserter(code.specials), specialRegisterNamed);
    }
    return code;
}

const CallContext& Program::callee(ProgramCounter site, std::uint32_t function, std::int32_t line) {
    const CallContext& caller = *site.context;
    const Bits hash = hashed(hashed(caller.hash, site.at), function);
    const CallContext*& known = m_callees[hash];
    if (known == nullptr) {
        if (m_contexts.size() >= maxContexts) {
            throw InputError(fmt::format("the kernel has more than {} different chains of calls", maxContexts),
                             "trace a shallower recursion");
        }
        DecodedFunction& code = codeOf(function);
        const std::int64_t start = (caller.frameEnd + frameAlignment - 1) / frameAlignment * frameAlignment;
        known = &m_contexts.emplace_back(CallContext{&code, &caller, site.at, caller.depth + 1, caller.endRegister(),
                                                     start, start + code.function->frameBytes, line, hash});
    }
    return *known;
}

void Program::decodeAt(const LaunchState& launch, ProgramCounter counter) {
    Operation& operation = counter.context->code->operations[counter.at];
    operation = decode(counter.instruction(), m_catalogue);
    QuickStep& quick = counter.context->code->quickSteps[counter.at];
    quick = quickStepOf(launch, counter, operation);
    const std::optional<std::int64_t> offset =
        offsetFromStackPointer(counter.context->function(), counter.instruction(), operation.flow);
    if (const ptx::LocalVariable* const local = offset ? localAt(*counter.context, *offset) : nullptr;
        offset && local != nullptr) {
        m_taggingSteps.push_back(&quick);
        quick.onlyIn = &noContext;
        quick.isSimple = false;
        operation.run = [this, local, &quick, pointer = operation.flow.sources[0],
                         offset = *offset](const Execution& execution) {
            quick.sources[1].addend = offset + (tagOf(*local, execution.context) << addresses::variableShift);
            quick.onlyIn = &execution.context;
            ptx::Term tagged = pointer;
            tagged.value += quick.sources[1].addend;
            execution.write(execution.term(0), execution.read(tagged));
        };
    }
}

void Program::forgetVariables() {
    m_variables.clear();
    m_tags.clear();
    for (QuickStep* const step : m_taggingSteps) {
        step->onlyIn = &noContext;
    }
}

const ptx::LocalVariable* Program::localAt(const CallContext& context, std::int64_t offsetInDepot) const {
    const auto function = static_cast<std::uint32_t>(context.code - m_code.data());
    const auto after = std::ranges::upper_bound(
        m_setup.locals, std::pair(function, offsetInDepot), {},
        [](const ptx::LocalVariable& local) { return std::pair(local.function, local.offset); });
    if (after == m_setup.locals.begin()) {
        return nullptr;
    }
    const ptx::LocalVariable& local = *std::prev(after);
    return local.function == function && offsetInDepot < local.offset + local.bytes ? &local : nullptr;
}

Bits Program::tagOf(const ptx::LocalVariable& local, const CallContext& context) {
    const std::int64_t start = context.frameStart + context.function().depot.offset + local.offset;
    Bits& tag = m_tags[static_cast<Bits>(&local - m_setup.locals.data()) << 32U | start];
    if (tag == 0 && m_variables.size() < addresses::maxVariableTag) {
        m_variables.push_back(std::make_unique<const StackVariable>(
            StackVariable{{local.source.name, Space::Local, local.source.type, local.bytes}, start}));
        tag = m_variables.size();
    }
    return tag;
}

const StackVariable* Program::variableOf(Bits address) const {
    const Bits place = addresses::variableTagOf(address) - 1;
    return place < m_variables.size() ? m_variables[place].get() : nullptr;
}

Bits Program::variableTagAt(const CallContext& context, std::int64_t offset) {
    const CallContext* owner = &context;
    while (owner->parent != nullptr && offset < owner->frameStart) {
        owner = owner->parent;
    }
    const ptx::LocalVariable* const local =
        localAt(*owner, offset - owner->frameStart - owner->function().depot.offset);
    return local != nullptr ? tagOf(*local, *owner) : 0;
}

} // namespace warplens::trace
