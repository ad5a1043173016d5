#include "core/views/banks/wording.hpp"

#include "core/base/text.hpp"
#include "core/lang/editing/name_at.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdlib>

namespace warplens {
namespace {

std::string wavefrontsText(const CostSummary& costs, const Traffic& traffic) {
    return fmt::format("{}{}; in all, {}.", counted(static_cast<std::int64_t>(traffic.instructions()), "instruction"),
                       costs.excessive > 0 ? fmt::format(", {} with a conflict", costs.excessive) : "",
                       costText(costs.total, "wavefront"));
}

std::string vectorText(const AccessPattern& pattern, std::string_view memory) {
    const WidestVector& widest = pattern.widest;
    return fmt::format("Widest vector in {} memory: {}{}{}.", memory, sizeText(widest.bits),
                       widest.limit.empty() ? "" : ", since ", widest.limit);
}

constexpr int torn = 1000;

/// The n of the n-way conflict in a copy's worst instruction, or `torn` if the copy does not fit the layout.
int waysOf(const MemoryReport& report, std::size_t layout, std::size_t copy) {
    if (layout == 0 && !report.patternOf(copy).fits()) {
        return torn;
    }
    return scheduleOf(report.accessOf({layout, copy, report.costsOf(layout, copy).worstInstruction})).ways();
}

Rating ratingOf(int ways) {
    if (ways == torn) {
        return {"does not fit", true};
    }
    return {ways > 1 ? fmt::format("{}-way", ways) : "no conflict", ways > 1};
}

} // namespace

Rating ratingOf(const MemoryReport& report, std::size_t layout, std::size_t copy) {
    if (!report.hasShared()) {
        return {};
    }
    return ratingOf(waysOf(report, layout, copy));
}

std::string shortNameOf(const CopyReport& copy) {
    if (!copy.copy) {
        return shortened(copy.name, 48);
    }
    std::vector<std::string> words;
    for (const std::string_view word : split(copy.name, " ")) {
        const bool hasOperand = word.size() > 2 && word[word.size() - 2] == ':' && word[word.size() - 3] != ':';
        const std::string_view name = word.substr(0, word.size() - (hasOperand ? 2 : 0));
        const bool isName = name.find_first_of("(<[{") == std::string_view::npos;
        words.emplace_back(word.substr(isName ? ownerAndWord(name).first.size() : 0));
    }
    return shortened(join(words, " "), 48);
}

Rating ratingOf(const MemoryReport& report, std::size_t layout) {
    int ways = 0;
    for (std::size_t copy = 0; copy < report.copies.size(); ++copy) {
        ways = std::max(ways, waysOf(report, layout, copy));
    }
    Rating rating = ratingOf(ways);
    if (const Fix* const fix = report.fix(layout)) {
        rating.text += fix->extraBytes != 0 ? fmt::format(", {:+} B", fix->extraBytes) : "";
    }
    return rating;
}

std::string conflictText(const Schedule& schedule) {
    return schedule.ways() > 1 ? fmt::format("{}-way conflict", schedule.ways()) : "no conflict";
}

std::string instructionText(const Traffic& traffic, std::size_t instruction) {
    return fmt::format("warp {}, instruction {}", instruction / traffic.instructionsPerWarp(),
                       instruction % traffic.instructionsPerWarp());
}

std::string outcomeOf(const Fix& fix) {
    std::int64_t ideal = 0;
    for (const CostSummary& costs : fix.costs) {
        ideal += costs.total.ideal;
    }
    const std::string bytes = counted(std::abs(fix.extraBytes), fix.extraBytes < 0 ? "fewer byte" : "extra byte");
    return fmt::format("{}, {}",
                       fix.isConflictFree() ? "no conflict" : costText({fix.wavefronts(), ideal}, "wavefront"),
                       fix.extraBytes == 0 ? "no extra bytes" : bytes);
}

std::string coverageOf(const MemoryReport& report) {
    const auto writers = std::ranges::count_if(report.copies, &CopyReport::isWriter);
    if (!report.hasShared() || (writers > 0 && writers < std::ssize(report.copies))) {
        return {};
    }
    return writers > 0 ? "No copy that reads the layout was given, so its reads were not checked. Most conflicts are "
                         "in the reads."
                       : "No copy that writes the layout was given, so its writes were not checked.";
}

std::string remarkOn(const MemoryReport& report) {
    std::vector<std::string> names;
    names.reserve(report.copies.size());
    for (const CopyReport& copy : report.copies) {
        names.push_back(shortened(copy.name, 48));
    }
    const std::string allClear =
        fmt::format("{} {} no bank conflict on this layout", join(names, " and "), names.size() > 1 ? "have" : "has");
    const std::string coverage = coverageOf(report);
    std::vector<std::string> sentences;
    if (const std::optional<FixSearch>& search = report.search; search && search->isOfBytesOnly) {
        sentences.push_back(allClear + ", but it can be smaller.");
    } else if (search && !search->obstacle.empty()) {
        sentences.push_back((report.shared ? "No swizzle or padding is conflict-free. " : "") + search->obstacle);
    } else if (search && search->fixes.empty() && report.misfit(false).empty()) {
        const bool isAll = coverage.empty() && report.misfit(true).empty();
        sentences.push_back(isAll ? "There is nothing to fix: " + allClear + "." : allClear + ".");
    }
    if (!coverage.empty()) {
        sentences.push_back(coverage);
    }
    return join(sentences, " ");
}

std::vector<std::string> factsOf(const MemoryReport& report, std::size_t layout, std::size_t copy) {
    const CopyReport& own = report.copies[copy];
    std::vector<std::string> facts;
    if (const std::optional<AccessPattern>& pattern = own.shared) {
        if (pattern->fits() || layout > 0) {
            facts.push_back("Shared memory: " +
                            wavefrontsText(report.costsOf(layout, copy), report.trafficOf(layout, copy)));
        }
        if (layout == 0) {
            facts.push_back(vectorText(*pattern, "shared"));
        }
    }
    if (const std::optional<AccessPattern>& pattern = own.global) {
        facts.push_back("Global memory: " +
                        (pattern->fits()
                             ? fmt::format("a request takes at most {}.", costText(pattern->costs.worst, "sector"))
                             : fmt::format("the copy does not fit, since it needs {} side by side and aligned.",
                                           counted(pattern->traffic.width(), "value"))));
        facts.push_back(vectorText(*pattern, "global"));
    }
    return facts;
}

std::vector<std::string> collisionLines(const WarpAccess& access) {
    std::vector<std::string> lines;
    for (const Collision& collision : collisionsOf(access)) {
        lines.push_back(fmt::format("Phase {}: {}.", collision.phase, toString(collision)));
    }
    return lines;
}

} // namespace warplens
