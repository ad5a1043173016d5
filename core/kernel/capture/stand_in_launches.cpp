// How the StandInDevice runs a launch.

#include "core/kernel/capture/stand_in_device.hpp"
#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/tracer/given_ptx.hpp"

#include <fmt/core.h>

namespace warplens::trace {

CapturedLaunch StandInDevice::snapshot(const CaptureHeader& request, std::string_view data) {
    const std::size_t module = request.numbers[0];
    const LoadedModule& loaded = moduleNumbered(module);
    const auto sidesAt = [&](std::size_t first) {
        Dim3 size;
        std::ranges::transform(std::span(request.numbers).subspan(first, 3), size.sides.begin(),
                               [](std::uint64_t side) { return static_cast<std::int64_t>(side); });
        return size;
    };
    CapturedLaunch captured{loaded.code, std::string(data.substr(0, request.numbers[11])), sidesAt(1), sidesAt(4)};
    if (request.numbers[7] > 0) {
        captured.cluster = sidesAt(7);
    }
    captured.sharedBytes = static_cast<std::int64_t>(request.numbers[10]);
    data.remove_prefix(captured.symbol.size());
    const std::size_t kernel = kernelNamed(loaded.module, captured.symbol);
    for (const ptx::Slot& parameter : loaded.module.functions[kernel].parameters) {
        const std::string_view bytes = data.substr(0, parameter.bytes);
        captured.parameters.emplace_back(bytes.begin(), bytes.end());
        data.remove_prefix(bytes.size());
    }
    for (const Array& variable : variablesOf(loaded.module, kernel, loaded.info)) {
        if (variable.space == Space::Global && !variable.isInternal) {
            std::ignore = slotOfVariable(module, variable.symbol);
        }
    }
    for (const Slot& slot : m_slots) {
        captured.memory.push_back({slot.contents, slot.module == module ? slot.symbol : ""});
    }
    return captured;
}

/// Programs that time a kernel launch it hundreds of times.
bool StandInDevice::repeat(const Outcome& outcome) {
    const auto isUnchanged = [&](const auto& read) { return m_slots[read.first].version == read.second; };
    const auto isThere = [&](const Change& change) {
        return m_slots[change.slot].contents.size() == change.contents.size();
    };
    if (!std::ranges::all_of(outcome.versionsRead, isUnchanged) || !std::ranges::all_of(outcome.changes, isThere)) {
        return false;
    }
    for (const Change& change : outcome.changes) {
        // Where the result is the same as then, the launches that followed can be repeated too.
        Slot& slot = m_slots[change.slot];
        if (slot.version == change.versionBefore || slot.version == change.versionAfter ||
            change.bytes.elements(1) == slot.contents.size()) {
            slot.contents = change.contents;
            slot.version = change.versionAfter;
        } else {
            slot.contents.copy(change.contents, change.bytes);
            slot.version = ++m_changes;
        }
    }
    const Report& earlier = m_launches[outcome.launch].report;
    m_launches.push_back({.report = {.kernel = earlier.kernel, .trace = {earlier.trace.grid, earlier.trace.block}},
                          .repeats = outcome.launch});
    return true;
}

StandInDevice::Outcome StandInDevice::commit(CapturedLaunch& captured, Trace& trace) {
    Outcome outcome{m_launches.size() - 1};
    for (std::size_t slot = 0; slot < captured.memory.size(); ++slot) {
        Reuse& reuse = trace.reuse[slot];
        if (reuse.reads > 0 || (reuse.writes > 0 && trace.hasAtomics)) {
            outcome.versionsRead.emplace_back(slot, m_slots[slot].version);
        }
        if (reuse.writes > 0) {
            m_slots[slot].contents = trace.arrays[slot].contents;
            outcome.changes.push_back(
                {slot, trace.arrays[slot].contents, std::move(reuse.writtenBytes), m_slots[slot].version, ++m_changes});
            m_slots[slot].version = m_changes;
        }
        // A tensor map or a string is read without being counted, and lies in a small allocation.
        constexpr std::int64_t alwaysKeptBytes = 4096;
        const bool isInFinding = std::ranges::count(trace.findings, std::optional(slot), &Finding::array) > 0;
        if (reuse.reads + reuse.writes == 0 && trace.arrays[slot].bytes <= alwaysKeptBytes) {
            outcome.versionsRead.emplace_back(slot, m_slots[slot].version);
        } else if (reuse.reads + reuse.writes == 0 && !isInFinding) {
            captured.memory[slot] = {};
        }
    }
    for (std::size_t i = 0; i < trace.arrays.size(); ++i) {
        trace.arrays[i].contents = trace.arrays[i].undefinedBits = {};
        trace.reuse[i].readBytes = trace.reuse[i].writtenBytes = {};
    }
    return outcome;
}

StandInDevice::Reply StandInDevice::launch(const CaptureHeader& request, std::string_view data) {
    constexpr std::size_t maxKept = 256;
    constexpr std::size_t maxLaunches = 100'000;
    if (m_launches.size() >= maxLaunches) {
        throw InputError(fmt::format("the program makes more than {} launches", maxLaunches));
    }
    const std::string key = std::string(reinterpret_cast<const char*>(&request), sizeof request).append(data);
    if (const auto earlier = m_outcomes.find(key); earlier != m_outcomes.end() && repeat(earlier->second)) {
        return {{}, m_launches[earlier->second.launch].report.trace.printed};
    }
    CapturedLaunch captured = snapshot(request, data);
    const LoadedModule& loaded = moduleNumbered(request.numbers[0]);
    TracedLaunch& traced = m_launches.emplace_back();
    Report& report = traced.report;
    report.kernel = plainNameOf(loaded.module.functions[kernelNamed(loaded.module, captured.symbol)]);
    report.trace = {captured.grid, captured.block};
    report.code = captured.code->isOptimized ? CodeForm::Optimized : CodeForm::Unoptimized;
    report.isCaptured = true;
    Setup setup;
    try {
        if (std::ranges::count(std::span(request.numbers).subspan(1, 6), 0) > 0) {
            throw InputError("its grid or its block is empty");
        }
        setup = setUp(loaded.module, loaded.info, captured, {BlockChoice::Kind::All});
    } catch (const InputError& error) {
        traced.error = error.what() + (error.diagnostic().hint.empty() ? "" : ": " + error.diagnostic().hint);
        return {{.code = 1}};
    }
    const std::size_t number = m_launches.size() - 1;
    try {
        report.trace = run(loaded.module, setup, m_catalogue,
                           {.keepsLog = false, .progress = [&](double share) { m_progress(number, share); }});
    } catch (const InputError& error) {
        throw InputError(
            error.diagnostic().within(fmt::format("in launch {}, of {}, ", number + 1, report.kernel.substr(0, 60))));
    }
    if (m_outcomes.size() >= maxKept) {
        m_outcomes.clear();
    }
    m_outcomes[key] = commit(captured, report.trace);
    if (number < maxKept || !report.trace.findings.empty()) {
        traced.launch = std::make_shared<const CapturedLaunch>(std::move(captured));
    }
    return {{}, report.trace.printed};
}

} // namespace warplens::trace
