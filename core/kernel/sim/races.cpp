#include "core/kernel/sim/races.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

namespace warplens::trace {
namespace {

constexpr int log2PerPage = 6;
constexpr std::int64_t perPage = std::int64_t{1} << log2PerPage;

bool hasRace(const Trace& trace, const Access& access) {
    return std::ranges::any_of(trace.findings, [&](const Finding& finding) {
        return finding.kind == Finding::Kind::Race && finding.array == access.array &&
               (finding.line == access.line || finding.otherLine == access.line);
    });
}

/// Another block is farthest, then another warp.
int distanceBetween(Stamp one, Stamp other) {
    const std::uint32_t differing = one.thread ^ other.thread;
    return static_cast<int>(differing >= 1) + static_cast<int>(differing >= 32) + static_cast<int>(differing >= 1024);
}

/// The scope of each must hold the other (PTX ISA, "Morally strong operations").
bool areAtomicTogether(Stamp one, Stamp other) {
    return one.isStrong && other.isStrong &&
           (!(one.isOfBlock || other.isOfBlock) || one.id().block == other.id().block);
}

/// "bodies[3].x".
std::string memberAt(const Array& array, std::int64_t offset) {
    const auto field = std::ranges::find(array.type.fields, offset % array.type.elementBytes, &ptx::Field::offset);
    return array.nameAt(offset) + (field != array.type.fields.end() && !field->path.empty() ? '.' + field->path : "");
}

std::string_view remedyFor(Stamp earlier, Stamp later, const Wording& wording) {
    if (earlier.isAsync) {
        return "that copy is asynchronous, and needs its wait and then a barrier";
    }
    if (earlier.isStrong && later.isStrong) {
        return "an atomic of a block's scope is not atomic towards other blocks";
    }
    const bool isSycl = wording.syclRank > 0;
    return std::array{"nothing orders the two",
                      isSycl ? "no barrier lies between them" : "no __syncwarp or barrier lies between them",
                      "no barrier lies between them",
                      isSycl ? "work-groups run in any order"
                             : "blocks run in any order"}[distanceBetween(earlier, later)];
}

} // namespace

RaceChecker::Piece& RaceChecker::Shadow::at(std::int64_t offset) {
    const auto page = static_cast<std::size_t>(offset >> (log2Piece + log2PerPage));
    if (page >= pages.size()) {
        pages.resize(page + 1);
    }
    if (pages[page].empty()) {
        pages[page].resize(perPage);
    }
    return pages[page][offset >> log2Piece & (perPage - 1)];
}

void RaceChecker::Shadow::refine(int log2Finer) {
    const Shadow coarse = std::exchange(*this, {log2Finer});
    for (std::int64_t page = 0; page < std::ssize(coarse.pages); ++page) {
        const std::vector<Piece>& pieces = coarse.pages[page];
        for (std::int64_t byte = 0; byte < std::ssize(pieces) << coarse.log2Piece;
             byte += std::int64_t{1} << log2Finer) {
            at((page * perPage << coarse.log2Piece) + byte) = pieces[byte >> coarse.log2Piece];
        }
    }
}

RaceChecker::RaceChecker(Trace& trace, const Ordering& ordering)
    : m_trace(trace), m_ordering(ordering), m_shadows(trace.arrays.size()) {}

void RaceChecker::check(Stamp stamp, std::int64_t offset, bool changesNothing) {
    const Access& access = m_trace.accesses.back();
    Shadow& shadow = m_shadows[access.array];
    if (const int log2Aligned = std::countr_zero(static_cast<Bits>(offset) | access.bytes);
        log2Aligned < shadow.log2Piece) {
        shadow.refine(log2Aligned);
    }
    for (std::int64_t at = offset; at < offset + access.bytes; at += std::int64_t{1} << shadow.log2Piece) {
        checkPiece(shadow.at(at), stamp, at, changesNothing);
    }
}

void RaceChecker::checkPiece(Piece& piece, Stamp stamp, std::int64_t offset, bool changesNothing) {
    const Access& access = m_trace.accesses.back();
    const auto races = [&](Stamp earlier) {
        return earlier.time != 0 && !areAtomicTogether(earlier, stamp) &&
               !m_ordering.isBefore(earlier, stamp.id().thread);
    };
    if (access.op != Op::Write && piece.writes.latest.time == 0 &&
        m_trace.arrays[access.array].space == Space::Shared) {
        m_unwritten.try_emplace({access.array, offset}, stamp);
    }
    for (const Stamp earlier :
         {piece.writes.latest, piece.writes.rival,
          piece.writes.latest.isStrong && piece.writes.rival.time != piece.plainWrite.time ? piece.plainWrite
                                                                                           : Stamp()}) {
        if (!races(earlier)) {
            continue;
        }
        if (access.op != Op::Write || !changesNothing || earlier.isAsync ||
            m_trace.accesses[earlier.time - 1].op != Op::Write) {
            reportRace(earlier, stamp, offset);
        } else if (std::exchange(m_notedLine, access.line) != access.line && !hasRace(m_trace, access)) {
            m_trace.note(
                fmt::format("On line {}, several threads write the same value to one element of {}. That does no harm "
                            "as long as the values are the same.",
                            access.line, m_trace.arrays[access.array].name));
        }
    }
    for (const Stamp earlier : {piece.reads.latest, piece.reads.rival}) {
        if (access.op != Op::Read && races(earlier)) {
            reportRace(earlier, stamp, offset);
        }
    }
    remember(access.op == Op::Read ? piece.reads : piece.writes, stamp);
    piece.plainWrite = access.op != Op::Read && !stamp.isStrong ? stamp : piece.plainWrite;
}

void RaceChecker::remember(Witnesses& witnesses, Stamp stamp) const {
    const std::uint32_t thread = stamp.id().thread;
    const Stamp latest = std::exchange(witnesses.latest, stamp);
    if (!m_ordering.isBefore(latest, thread) &&
        (distanceBetween(latest, stamp) >= distanceBetween(witnesses.rival, stamp) ||
         m_ordering.isBefore(witnesses.rival, thread))) {
        witnesses.rival = latest;
    }
}

void RaceChecker::reportRace(Stamp earlier, Stamp stamp, std::int64_t offset) {
    const Access& access = m_trace.accesses.back();
    const Access& before = m_trace.accesses[earlier.time - 1];
    const Array& array = m_trace.arrays[access.array];
    // Had the threads run the other way round, the element would have been written.
    m_unwritten.erase({access.array, offset});
    m_trace.report({Finding::Kind::Race, access.line, "", stamp.id(), earlier.id(), before.line, access.array,
                    offset / array.type.elementBytes, m_trace.accesses.size() - 1},
                   [&] {
                       return fmt::format("{} {} {}, which {} {} on line {}; {}", m_trace.nameOf(stamp.id()),
                                          opVerbs[access.op], memberAt(array, offset), m_trace.nameOf(earlier.id()),
                                          opVerbs[before.op], before.line, remedyFor(earlier, stamp, m_trace.wording));
                   });
}

void RaceChecker::finishBlock() {
    for (const auto& entry : std::exchange(m_unwritten, {})) {
        const std::int64_t offset = entry.first.second;
        const Stamp stamp = entry.second;
        const Access& access = m_trace.accesses[stamp.time - 1];
        const Array& array = m_trace.arrays[access.array];
        m_trace.report({Finding::Kind::UninitializedRead, access.line, "", stamp.id(), std::nullopt, 0, access.array,
                        offset / array.type.elementBytes, stamp.time - std::size_t{1}},
                       [&] {
                           return fmt::format("{} {} {}, which nothing has written", m_trace.nameOf(stamp.id()),
                                              opVerbs[access.op], memberAt(array, offset));
                       });
    }
    for (std::size_t array = 0; array < m_shadows.size(); ++array) {
        if (m_trace.arrays[array].space == Space::Shared) {
            m_shadows[array].pages.clear();
        }
    }
}

} // namespace warplens::trace
