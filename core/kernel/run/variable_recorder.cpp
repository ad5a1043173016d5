#include "core/kernel/run/variable_recorder.hpp"

#include <ranges>

namespace warplens::trace {
namespace {

using Home = ptx::ScopedVariable::Home;

constexpr std::size_t maxRows = std::size_t{1} << 17U;
constexpr std::size_t maxRowNumbers = std::size_t{1} << 23U;
constexpr std::size_t maxMembers = 8;

} // namespace

VariableRecorder::VariableRecorder(VariableLog& log, const ptx::Module& module, const SourceOutline& outline)
    : m_log(log), m_module(module), m_outline(outline), m_scopes(ptx::functionScopesOf(module)) {
    m_log.rows.emplace_back(); // Row 0 is known in no lane.
}

void VariableRecorder::accessed(const ArrayAccess& access) {
    const Execution& execution = access.execution;
    if (execution.launch.trace.arrays[access.array].isInternal || m_log.rows.size() >= maxRows ||
        m_log.rowNumbers.size() >= maxRowNumbers) {
        return;
    }
    const std::uint32_t site = siteOf(execution);
    m_log.snapshots.push_back({site, static_cast<std::uint32_t>(m_log.rowNumbers.size())});
    for (const Source& source : m_sources[site]) {
        std::uint32_t& last = (*source.lastRows)[execution.warp.number];
        if (const VariableLog::Row row = rowOf(source, execution.warp); row != m_log.rows[last]) {
            last = static_cast<std::uint32_t>(m_log.rows.size());
            m_log.rows.push_back(row);
        }
        m_log.rowNumbers.push_back(last);
    }
}

VariableLog::Row VariableRecorder::rowOf(const Source& source, const Warp& warp) const {
    VariableLog::Row row{.known = allLanes};
    if (source.home == Home::Constant) {
        row.values.fill(source.place);
    } else if (source.home == Home::Registers) {
        const Lanes& values = warp.registers.lanes(source.place);
        forEachLane(warp.live, [&](int lane) { row.values[lane] = values[lane]; });
    } else if (const std::vector<Mask>& written = m_written[warp.number];
               source.place + source.bytes <= written.size()) {
        for (int byte = 0; byte < source.bytes; ++byte) {
            row.known &= written[source.place + byte];
        }
        forEachLane(row.known, [&](int lane) {
            warp.stacks.read(lane, source.place,
                             std::span(reinterpret_cast<std::uint8_t*>(&row.values[lane]), source.bytes));
        });
    } else {
        row.known = 0;
    }
    return row;
}

const ptx::FunctionScope* VariableRecorder::scopeAt(ProgramCounter counter) const {
    for (const ptx::FunctionScope& scope : std::views::reverse(m_scopes)) {
        if (&m_module.functions[scope.function] == &counter.context->function() && scope.range.contains(counter.at)) {
            return &scope;
        }
    }
    return nullptr;
}

std::uint32_t VariableRecorder::siteOf(const Execution& execution) {
    const auto [known, isNew] = m_sites.try_emplace(execution.site(), static_cast<std::uint32_t>(m_sources.size()));
    if (!isNew) {
        return known->second;
    }
    m_sources.emplace_back();
    VariableLog::Site& site = m_log.sites.emplace_back();
    // An access in a header's function gets the variables of the user's function that called it.
    ProgramCounter counter = execution.counter;
    const ptx::FunctionScope* scope = scopeAt(counter);
    for (; scope == nullptr && counter.context->parent != nullptr; scope = scopeAt(counter)) {
        counter = {counter.context->parent, counter.context->callSite};
    }
    if (scope == nullptr) {
        return known->second;
    }
    site.function = scope->name;
    std::vector<const ptx::ScopedVariable*> visible;
    for (const ptx::ScopedVariable& variable : std::views::reverse(scope->variables)) {
        const bool isDeclared = variable.isParameter || variable.line <= execution.line();
        if (isDeclared && variable.scope.contains(counter.at) && site.inScope.insert(variable.source.name).second) {
            visible.push_back(&variable);
        }
    }
    std::ranges::sort(visible, {}, [](const ptx::ScopedVariable* one) { return std::pair(one->line, one); });
    for (const ptx::ScopedVariable* variable : visible) {
        addVariable(*variable, counter, execution.line());
    }
    return known->second;
}

std::optional<Bits> VariableRecorder::placeOf(const ptx::ScopedVariable& variable, ProgramCounter counter,
                                              std::int32_t line) {
    const FunctionOutline* const function = m_outline.functionAt(variable.line);
    const bool mayChange = function == nullptr || function->changed.contains(variable.source.name);
    if (variable.home == Home::Constant) {
        return mayChange ? std::nullopt : std::optional(variable.value);
    }
    if (variable.home == Home::Registers) {
        const std::optional<std::uint32_t> reg = registerOf(variable, mayChange, counter);
        return reg ? std::optional<Bits>(counter.context->firstRegister + *reg) : std::nullopt;
    }
    // Within its declaration it may still hold its value from an earlier pass of a loop.
    const ptx::Slot& depot = counter.context->function().depot;
    const bool isInDepot = depot.bytes > 0 && std::cmp_greater_equal(variable.value, depot.offset);
    const std::int32_t start = function != nullptr ? function->startOfStatement(line) : line;
    const bool isCurrent = isInDepot ? variable.isParameter || variable.line < start : !mayChange;
    return isCurrent ? std::optional<Bits>(counter.context->frameStart + variable.value) : std::nullopt;
}

void VariableRecorder::addVariable(const ptx::ScopedVariable& variable, ProgramCounter counter, std::int32_t line) {
    const auto& [name, type] = variable.source;
    if (!variable.home || !type.shape.empty() || type.fields.size() > (variable.home == Home::Frame ? maxMembers : 1)) {
        return;
    }
    const std::optional<Bits> place = placeOf(variable, counter, line);
    for (const ptx::Field& field : type.fields) {
        const std::string text = field.path.empty() ? name : name + '.' + field.path;
        // The elements of a member that is an array all have its path.
        if (place && field.valueBits == ~Bits{0} &&
            std::ranges::count(type.fields, field.path, &ptx::Field::path) == 1) {
            m_log.sites.back().names.push_back({text, field});
            m_sources.back().push_back({*variable.home, *place + (variable.home == Home::Frame ? field.offset : 0),
                                        field.type.bits / 8, &m_lastRows[&field]});
        }
    }
}

std::optional<std::uint32_t> VariableRecorder::registerOf(const ptx::ScopedVariable& variable, bool mayChange,
                                                          ProgramCounter counter) {
    const ptx::Function& function = counter.context->function();
    ptx::Liveness& liveness = m_liveness.try_emplace(&function, function).first->second;
    const auto ifAssigned = [&](std::uint32_t reg) {
        return liveness.isAssigned(reg, counter.at) ? std::optional(reg) : std::nullopt;
    };
    if (!mayChange && variable.stays.size() == 1) {
        return ifAssigned(variable.stays.front().reg);
    }
    // A value that the line itself has used up is still the variable's value before that line.
    for (const std::uint32_t at : {counter.at, liveness.startOfLine(counter.at)}) {
        std::set<std::uint32_t> live;
        for (const auto& [range, reg] : variable.stays) {
            if (liveness.isLive(reg, at)) {
                live.insert(reg);
            }
        }
        if (live.size() == 1) {
            return ifAssigned(*live.begin());
        }
    }
    return std::nullopt;
}

void VariableRecorder::markWritten(const Execution& execution, std::int64_t offset, std::int64_t bytes, Mask lanes) {
    std::vector<Mask>& written = m_written[execution.warp.number];
    for (std::int64_t at = offset; at < std::min(offset + bytes, std::ssize(written)); ++at) {
        written[at] |= lanes;
    }
}

void VariableRecorder::frameEntered(const Execution& entry) {
    std::vector<Mask>& written = m_written[entry.warp.number];
    written.resize(std::max<std::size_t>(written.size(), entry.context.frameEnd));
    for (std::int64_t at = entry.context.frameStart; at < entry.context.frameEnd; ++at) {
        written[at] &= ~entry.lanes;
    }
}

void VariableRecorder::stackAccessed(const StackAccess& access) {
    if (access.request.op == Op::Read) {
        return;
    }
    if (access.isUniform) {
        markWritten(access.execution, static_cast<std::int64_t>(access.offsets[std::countr_zero(access.lanes)]),
                    access.request.bytes, access.lanes);
        return;
    }
    forEachLane(access.lanes, [&](int lane) {
        markWritten(access.execution, static_cast<std::int64_t>(access.offsets[lane]), access.request.bytes,
                    maskOf(lane));
    });
}

void VariableRecorder::stackCopied(const Execution& execution, std::int64_t to, std::int64_t /*from*/,
                                   std::int64_t bytes) {
    markWritten(execution, to, bytes, execution.lanes);
}

void VariableRecorder::stackFilled(const Execution& execution, std::int64_t offset, std::int64_t bytes) {
    markWritten(execution, offset, bytes, execution.lanes);
}

} // namespace warplens::trace
