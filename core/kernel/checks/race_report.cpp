#include "core/kernel/checks/race_report.hpp"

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

std::string remedyFor(const Conflict& conflict, const Wording& wording) {
    const auto& [earlier, earlierThread] = conflict.earlier;
    const auto& [later, laterThread] = conflict.later;
    if (earlier.isAsync) {
        return "that copy is asynchronous, so it must be waited for, and a barrier must follow the wait";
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

void RaceReport::addRace(const Conflict& conflict) {
    const auto& [earlier, later, index, offset, access] = conflict;
    const Array& array = m_arrays[index];
    Finding finding{.kind = Finding::Kind::Race,
                    .line = later.site.line,
                    .thread = later.thread,
                    .other = earlier.thread,
                    .otherLine = earlier.site.line,
                    .array = index,
                    .index = offset / array.type.elementBytes,
                    .access = access,
                    .couldHangOrFault = false};
    std::optional<Bits> excusedBy = excusingSite(earlier.site, later.site);
    excusedBy = excusedBy ? excusedBy : excusingSite(later.site, earlier.site);
    const auto [place, isNew] = m_places.try_emplace({finding.key(), excusedBy}, m_races.size());
    if (!isNew) {
        Race& known = m_races[place->second];
        known.finding.count += known.run == m_run ? 1 : 0;
        return;
    }
    m_dependsOnPolling = m_dependsOnPolling || (excusedBy && (earlier.site.isVolatile || later.site.isVolatile));
    finding.message =
        fmt::format("{} {} {}, which {} {} on {}; {}", m_names.nameOf(later.thread), opVerbs[later.site.op],
                    array.memberAt(offset), m_names.nameOf(earlier.thread), opVerbs[earlier.site.op],
                    m_names.lines.nameOf(earlier.site.line), remedyFor(conflict, m_names.wording));
    m_races.push_back({std::move(finding), excusedBy, m_run});
}

void RaceReport::addHarmless(const Conflict& conflict) {
    m_harmless.emplace(conflict.later.site.line, conflict.array);
}

void RaceReport::finish(Trace& trace, const BenignReads& reads) const {
    for (const Race& race : m_races) {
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
