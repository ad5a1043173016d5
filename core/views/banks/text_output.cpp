#include "core/base/text.hpp"
#include "core/views/banks/output.hpp"
#include "core/views/banks/wording.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

std::string indented(std::span<const std::string> lines, std::size_t depth) {
    std::string text;
    for (const std::string& line : lines) {
        text += std::string(depth, ' ') + printable(line) + '\n';
    }
    return text;
}

std::string copyText(const MemoryReport& report, std::size_t index, const Evidence* evidence) {
    const CopyReport& copy = report.copies[index];
    std::string heading = fmt::format("{} ({})", printable(copy.name), copy.instruction);
    std::string body = indented(factsOf(report, 0, index), 2);
    if (const std::optional<AccessPattern>& pattern = copy.shared) {
        const InstructionRef worst{0, index, pattern->costs.worstInstruction};
        const WarpAccess access = report.accessOf(worst);
        heading += fmt::format(" {}: {}", copy.isWriter ? "writes" : "reads", conflictText(scheduleOf(access)));
        if (pattern->costs.excessive > 0) {
            body += fmt::format("  The worst is {}: {}.\n{}", instructionText(pattern->traffic, worst.instruction),
                                costText(pattern->costs.worst, "wavefront"), indented(collisionLines(access), 4));
        }
        if (const Timing* const timing = timingOf(evidence, worst)) {
            body += fmt::format("  On the GPU: {}.\n", toString(*timing));
        }
    }
    return heading + '\n' + body;
}

std::string fixText(const MemoryReport& report, std::size_t layout, const Fix& fix, const Evidence* evidence) {
    std::string text = fmt::format("{}. {}: {}\n", layout, fix.change, outcomeOf(fix));
    text += report.shared ? fmt::format("   layout  {}\n", report.textOf(layout)) : "";
    for (const Spelling& spelling : report.spellingsOf(layout)) {
        text += fmt::format("   {:7} {}\n", spelling.language, spelling.text);
    }
    for (std::size_t copy = 0; copy < fix.costs.size(); ++copy) {
        if (const Timing* const timing = timingOf(evidence, {layout, copy, fix.costs[copy].worstInstruction})) {
            text += fmt::format("   {} on the GPU: {}.\n", printable(report.copies[copy].name), toString(*timing));
        }
    }
    return text;
}

std::string evidenceText(const Evidence* evidence) {
    return evidence != nullptr ? fmt::format("\n{}\n{}\n", printable(summary(*evidence)), caveat(*evidence)) : "";
}

} // namespace

std::string textOf(const WarpAccess& access, const Evidence* evidence) {
    const Schedule schedule = scheduleOf(access);
    std::string text = fmt::format("{}: {}, {}\n{}", toString(access.kind), conflictText(schedule),
                                   costText(schedule.cost(), "wavefront"), indented(collisionLines(access), 2));
    if (const Timing* const timing = timingOf(evidence, {})) {
        text += fmt::format("  On the GPU: {}.\n", toString(*timing));
    }
    return text + evidenceText(evidence);
}

std::string textOf(const MemoryReport& report, const Evidence* evidence) {
    std::string text = report.hasShared() ? report.textOf(0) + "\n\n" : "";
    for (std::size_t copy = 0; copy < report.copies.size(); ++copy) {
        text += (copy > 0 ? "\n" : "") + copyText(report, copy, evidence);
    }
    const std::string remark = remarkOn(report);
    text += remark.empty() ? "" : '\n' + printable(remark) + '\n';
    if (const std::optional<FixSearch>& search = report.search) {
        text += search->fixes.empty() ? "" : "\nFixes, the best first\n";
        for (std::size_t i = 0; i < search->fixes.size(); ++i) {
            text += fixText(report, i + 1, search->fixes[i], evidence);
        }
    }
    return text + evidenceText(evidence);
}

} // namespace warplens
