#include "core/analysis/evidence.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

namespace warplens {

std::string summary(const Evidence& evidence) {
    const bool isFresh = evidence.source == Evidence::Source::MeasuredNow;
    const std::string origin = fmt::format("{} on {}", isFresh ? "Measured now" : "Recorded earlier", evidence.device);
    if (!evidence.matches) {
        return fmt::format("{}: the hardware disagrees on {}", origin,
                           counted(std::ssize(evidence.differences), "cell"));
    }
    if (!evidence.renamed.empty()) {
        return fmt::format("{}: matches only after renaming {}", origin, join(evidence.renamed, " and "));
    }
    return origin + ": every cell confirmed";
}

std::string caveat(const Evidence& evidence) {
    std::string text = "The probe sees which registers meet, so it fixes a layout only up to renaming rows, columns "
                       "or k: the instruction itself cannot tell.";
    if (!evidence.renamed.empty()) {
        text += fmt::format(" These layouts order {} differently from {}. That works if every operand is loaded in "
                            "the same order.",
                            join(evidence.renamed, " and "), evidence.atom);
    }
    return text;
}

std::string toString(std::span<const Owner> owners) {
    constexpr std::size_t mostListed = 8;
    std::vector<std::string> names;
    for (const Owner& owner : owners.first(std::min(owners.size(), mostListed))) {
        names.push_back(fmt::format("T{} V{}", owner.thread, owner.value));
    }
    if (owners.size() > mostListed) {
        names.push_back(fmt::format("and {} more", owners.size() - mostListed));
    }
    return names.empty() ? "nobody" : join(names, ", ");
}

} // namespace warplens
