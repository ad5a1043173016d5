#include "core/figure/model/evidence.hpp"

#include "core/base/display.hpp"
#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

const Timing* timingOf(const Evidence* evidence, const InstructionRef& which) {
    if (evidence == nullptr) {
        return nullptr;
    }
    const auto found = std::ranges::find(evidence->timings, which, &Timing::which);
    return found != evidence->timings.end() ? &*found : nullptr;
}

std::string toString(const Timing& timing) {
    return fmt::format("{:.1f} wavefronts measured, {} predicted", timing.measured, timing.predicted);
}

std::string toString(Evidence::Source source) {
    return source == Evidence::Source::MeasuredNow ? "Measured now" : "Recorded earlier";
}

std::string summary(const Evidence& evidence) {
    const std::string origin = fmt::format("{} on {}{}", toString(evidence.source), evidence.device,
                                           evidence.emulation.empty() ? "" : ", where ptxas emulates this instruction");
    if (const std::optional<Evidence::OfTrace>& traced = evidence.ofTrace) {
        const std::string rest = traced->orderDependent.empty()
                                     ? ""
                                     : fmt::format(", but {} depend on the order in which threads run, or on a finding",
                                                   join(abridged(traced->orderDependent, 6), " and "));
        return evidence.matches
                   ? fmt::format("{}: {}{} final values are as traced{}", origin,
                                 traced->accesses > 0 ? fmt::format("{} addresses and ", traced->accesses) : "",
                                 traced->numbers, rest)
                   : origin + ": the GPU disagrees with the trace";
    }
    if (!evidence.timings.empty()) {
        return fmt::format("{}: the wavefronts are as predicted for {} of {}", origin,
                           std::ranges::count_if(evidence.timings, &Timing::agrees),
                           counted(std::ssize(evidence.timings), "instruction"));
    }
    if (!evidence.matches && evidence.differences.empty()) {
        return origin + ": some values are no cell of the tile";
    }
    if (!evidence.matches) {
        return fmt::format("{}: the hardware disagrees on {}{}", origin, evidence.hasMore ? "more than " : "",
                           counted(std::ssize(evidence.differences), "cell"));
    }
    if (!evidence.renamed.empty()) {
        return fmt::format("{}: matches only after renaming {}", origin, join(evidence.renamed, " and "));
    }
    return origin + ": every cell confirmed";
}

std::string caveat(const Evidence& evidence) {
    std::string text = evidence.scope + (evidence.emulation.empty() ? "" : " " + evidence.emulation);
    if (!evidence.renamed.empty()) {
        text += fmt::format(" These layouts order {} differently from {}. That works if every operand is loaded in "
                            "the same order.",
                            join(evidence.renamed, " and "), evidence.atom);
    }
    return text;
}

std::string toString(const Difference& difference) {
    if (!difference.numbers) {
        return fmt::format("claimed {}, measured {}", toString(difference.claimed), toString(difference.measured));
    }
    const auto [kind, claimed, measured] = *difference.numbers;
    if (kind == Numbers::Kind::Product) {
        return fmt::format("the product is {}, and the GPU got {}", claimed.value_or(0), measured.value_or(0));
    }
    const auto place = [](const std::optional<std::int64_t>& byte) {
        return byte ? fmt::format("byte {}", *byte) : "no byte";
    };
    return fmt::format("claimed at {}, read from {}", place(claimed), place(measured));
}

std::string toString(std::span<const Owner> owners) {
    constexpr std::size_t maxListed = 8;
    std::vector<std::string> names;
    for (const Owner& owner : owners.first(std::min(owners.size(), maxListed))) {
        names.push_back(fmt::format("T{} V{}", owner.thread, owner.value));
    }
    if (owners.size() > maxListed) {
        names.push_back(fmt::format("and {} more", owners.size() - maxListed));
    }
    return names.empty() ? "nobody" : join(names, ", ");
}

} // namespace warplens
