#include "core/views/banks/banks_options.hpp"

#include "core/base/text.hpp"
#include "core/views/banks/choices.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

void exchangeBanksOptions(ViewOptions& all, OptionFields& fields) {
    auto options = all.get<BanksOptions>();
    fields.field("copies", options.copies);
    fields.field("fix", options.seeksFixes);
    fields.field("preview", options.preview);
    fields.field("smem", options.smem);
    fields.field("gmem", options.gmem);
    fields.field("copy", options.copy);
    fields.field("warp", options.warp);
    fields.field("instruction", options.instruction);
    fields.field("phase", options.phase);
    all.set(std::move(options));
}

void guessBanksOptions(ViewOptions& all, const Outline& outline) {
    auto options = all.get<BanksOptions>();
    if (options.smem.empty() && options.gmem.empty() && options.copies.empty()) {
        guessTileAndCopies(options, outline);
        all.set(std::move(options));
    }
}

} // namespace

constexpr OptionsType banksOptionsType{exchangeBanksOptions, guessBanksOptions};

void BanksOptions::goTo(std::optional<std::size_t> newCopy) {
    copy = newCopy;
    warp = instruction = phase = std::nullopt;
}

void BanksOptions::toggleCopy(const std::string& name) {
    if (std::erase(copies, name) == 0) {
        copies.push_back(name);
    }
    preview = 0;
    goTo(std::nullopt);
}

void BanksOptions::parseStep(std::string_view text) {
    const std::vector<std::string_view> words = split(text, ",");
    const std::array steps{&copy, &warp, &instruction, &phase};
    const auto numberOf = [](std::string_view word) { return parseNumber(word).value_or(-1); };
    if (words.size() > steps.size() ||
        std::ranges::any_of(words, [&](std::string_view word) { return numberOf(word) < 0; })) {
        throw InputError(fmt::format("'{}' is not a step", shortened(text, 40)),
                         "write up to four numbers from 0: the copy, the warp, its instruction and the phase");
    }
    for (std::size_t i = 0; i < steps.size(); ++i) {
        *steps[i] = i < words.size() ? std::optional<std::size_t>(numberOf(words[i])) : std::nullopt;
    }
}

} // namespace warplens
