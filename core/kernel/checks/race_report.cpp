#include "core/kernel/checks/race_report.hpp"

#include "core/kernel/sim/mbarriers.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

/// The read's site, if the conflict would be benign were that read a guess or a poll. A guess is meant to overlap with
/// a strong or volatile write, and a poll with a volatile one.
std::optional<Bits> excusingSite(const AccessSite& reader, const AccessSite& writer) {
    const bool mayBeGuess = reader.op == Op::Read && !reader.isStrong && (writer.isStrong || writer.isVolatile);
    const bool mayBePoll = reader.op != Op::Write && reader.isStrong && writer.isVolatile && !writer.isStrong;
    return writer.op != Op::Read && (mayBeGuess || mayBePoll) ? std::optional(reader.id) : std::nullopt;
}

/// Says who makes an access, as in "thread 3" or "the TMA load of thread 0 for phase 2 of full[1]".
std::string actorOf(const Conflict::Side& side, const Trace& names, std::span<const Array> arrays) {
    std::string thread = names.nameOf(side.thread);
    if (side.agent == nullptr) {
        return thread;
    }
    const std::int64_t phase = side.agent->phaseAt(side.time);
    if (side.agent->kind == SyncPoint::Kind::Mbarrier) {
        return fmt::format("the {} of {} for phase {} of {}",
                           side.site.swizzleBytes > 0 ? "TMA load" : "asynchronous copy", thread, phase,
                           mbarrierName(arrays, side.agent->index));
    }
    if (side.site.engine == Engine::Wgmma) {
        return fmt::format("the wgmma of the warp of {}", thread);
    }
    return fmt::format("the {} of {}", side.site.swizzleBytes > 0 ? "TMA store" : "bulk store", thread);
}

std::string_view remedyForEngines(const Conflict& conflict) {
    const AgentHistory* const earlier = conflict.earlier.agent;
    if (earlier == nullptr) {
        return conflict.later.site.engine == Engine::BulkLoad
                   ? "the load may start only when that thread is done with the stage, as an arrival and a wait, or a "
                     "barrier, would show"
                   : "it may start only when that thread is done, so a barrier must lie between them";
    }
    switch (earlier->kind) {
    case SyncPoint::Kind::Mbarrier:
        return "the copy goes on until that phase is complete, and nothing has waited for the phase on the way here";
    case SyncPoint::Kind::Products:
        return "a wgmma reads its tiles until wgmma.wait_group covers its group, so release the stage only after that";
    case SyncPoint::Kind::BulkReads:
        return "the store reads until its thread commits it and passes cp.async.bulk.wait_group.read, and others need "
               "a barrier after that";
    default:
        return "the store writes until its thread commits it and passes cp.async.bulk.wait_group, without .read";
    }
}

std::string swizzleText(int bytes) {
    return bytes > 16 ? fmt::format("under the {}-byte swizzle", bytes) : "unswizzled";
}

std::string remedyFor(const Conflict& conflict, const Wording& wording, bool isShared) {
    const AccessSite& earlier = conflict.earlier.site;
    const AccessSite& later = conflict.later.site;
    const ThreadId earlierThread = conflict.earlier.thread;
    const ThreadId laterThread = conflict.later.thread;
    if (earlier.isOfBarrier != later.isOfBarrier || (earlier.isOfBarrier && earlier.isStrong != later.isStrong)) {
        return "an mbarrier may be used only after a barrier of the block, or of the cluster, that follows its "
               "initialization";
    }
    if (conflict.earlier.agent != nullptr || conflict.later.agent != nullptr) {
        return std::string(remedyForEngines(conflict));
    }
    if (earlier.engine != Engine::Thread) {
        return "that copy is asynchronous, so it must be waited for, and a barrier must follow the wait";
    }
    if (isShared && earlierThread.block != laterThread.block) {
        return "no barrier of the cluster lies between them";
    }
    if (earlier.isStrong && later.isStrong) {
        const std::string_view noun =
            std::array<std::string_view, 5>{wording.thread(), wording.warp(), wording.block(), "cluster",
                                            "device"}[static_cast<std::size_t>(std::min(earlier.scope, later.scope))];
        return fmt::format("an atomic whose scope is one {0} is not atomic with respect to other {0}s", noun);
    }
    if (earlierThread.block != laterThread.block) {
        return fmt::format("{}s run in any order", wording.block());
    }
    if (wording.syclRank > 0) {
        return "no barrier that orders this kind of memory lies between them";
    }
    return earlierThread.thread / warpSize == laterThread.thread / warpSize
               ? "no __syncwarp or barrier lies between them"
               : "no barrier lies between them";
}

} // namespace

bool isRaceOn(const Finding& finding, std::size_t array, std::int32_t line) {
    return finding.kind == Finding::Kind::Race && finding.array == array &&
           (finding.line == line || finding.otherLine == line);
}

RaceReport::RaceReport(const Setup& setup)
    : m_names{.grid = setup.launch.grid,
              .block = setup.launch.block,
              .wording = setup.launch.wording,
              .lines = setup.lines},
      m_arrays(setup.arrays) {}

Finding RaceReport::findingOf(Finding::Kind kind, const Conflict& conflict) const {
    return {.kind = kind,
            .line = conflict.later.site.line,
            .thread = conflict.later.thread,
            .other = conflict.earlier.thread,
            .otherLine = conflict.earlier.site.line,
            .array = conflict.array,
            .index = conflict.offset / m_arrays[conflict.array].type.elementBytes,
            .access = conflict.access,
            .couldHangOrFault = conflict.earlier.site.isOfBarrier || conflict.later.site.isOfBarrier};
}

Finding* RaceReport::count(const Finding& finding, std::optional<Bits> excusedBy) {
    const auto [place, isNew] = m_places.try_emplace({finding.key(), excusedBy}, m_races.size());
    if (isNew) {
        return &m_races.emplace_back(Race{finding, excusedBy, m_run}).finding;
    }
    Race& known = m_races[place->second];
    known.finding.count += known.run == m_run ? 1 : 0;
    return nullptr;
}

void RaceReport::addRace(const Conflict& conflict) {
    const auto& [earlier, later, index, offset, access] = conflict;
    const Array& array = m_arrays[index];
    std::optional<Bits> excusedBy = excusingSite(earlier.site, later.site);
    excusedBy = excusedBy ? excusedBy : excusingSite(later.site, earlier.site);
    if (Finding* const finding = count(findingOf(Finding::Kind::Race, conflict), excusedBy)) {
        m_dependsOnPolling = m_dependsOnPolling || (excusedBy && (earlier.site.isVolatile || later.site.isVolatile));
        finding->message =
            fmt::format("{} {} {}, which {} {} on {}; {}", actorOf(later, m_names, m_arrays), opVerbs[later.site.op],
                        array.memberAt(offset), actorOf(earlier, m_names, m_arrays), opVerbs[earlier.site.op],
                        m_names.lines.nameOf(earlier.site.line),
                        remedyFor(conflict, m_names.wording, array.space == Space::Shared));
    }
}

void RaceReport::addMisreading(Finding::Kind kind, const Conflict& conflict) {
    Finding* const finding = count(findingOf(kind, conflict));
    if (finding == nullptr) {
        return;
    }
    const std::string reads = fmt::format("{} reads {}", actorOf(conflict.later, m_names, m_arrays),
                                          m_arrays[conflict.array].memberAt(conflict.offset));
    const std::string writer = actorOf(conflict.earlier, m_names, m_arrays);
    const std::string line = m_names.lines.nameOf(conflict.earlier.site.line);
    finding->message =
        kind == Finding::Kind::MissingFence
            ? fmt::format("{}, which {} wrote on {}, with no fence.proxy.async between them; put one after the writes, "
                          "before the barrier",
                          reads, writer, line)
            : fmt::format(
                  "{} {}, but {} wrote it {} on {}; the tensor map and the descriptor must name the same swizzle",
                  reads, swizzleText(conflict.later.site.swizzleBytes), writer,
                  swizzleText(conflict.earlier.site.swizzleBytes), line);
}

void RaceReport::addEarlyExit(const Conflict& conflict, std::uint32_t block) {
    Finding exit = findingOf(Finding::Kind::Race, conflict);
    exit.otherLine = 0;
    exit.other = ThreadId{block, 0};
    exit.couldHangOrFault = conflict.earlier.thread.block != block;
    if (Finding* const finding = count(exit)) {
        finding->message = fmt::format(
            "{} {} {}, but block {}, whose shared memory that is, may have exited by then; {}",
            actorOf(conflict.earlier, m_names, m_arrays), opVerbs[conflict.earlier.site.op],
            m_arrays[conflict.array].memberAt(conflict.offset), m_names.wording.placeOf(m_names.grid, block),
            exit.couldHangOrFault ? "end the kernel with a barrier of the cluster"
                                  : "wait for it before the end of the kernel");
    }
}

void RaceReport::addHarmless(const Conflict& conflict) {
    m_harmless.emplace(conflict.later.site.line, conflict.array);
}

void RaceReport::finish(Trace& trace, const BenignReads& reads) const {
    for (const Race& race : m_races) {
        trace.hasExcusableRaces = trace.hasExcusableRaces || race.excusedBy;
        if (!race.excusedBy || !reads.isBenign(*race.excusedBy)) {
            trace.report(race.finding, [&] { return race.finding.message; });
        }
    }
    for (const std::pair<std::int32_t, std::size_t>& harmless : m_harmless) {
        const auto isHere = [&](const Finding& finding) { return isRaceOn(finding, harmless.second, harmless.first); };
        if (std::ranges::none_of(trace.findings, isHere)) {
            trace.note(fmt::format("On {}, several {}s write the same value to one element of {}. They all take "
                                   "it from the same source, so that does no harm.",
                                   trace.lines.nameOf(harmless.first), trace.wording.thread(),
                                   m_arrays[harmless.second].name));
        }
    }
}

} // namespace warplens::trace
