#include "core/views/banks/banks_options.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/views/common/expressions.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

namespace warplens {
namespace {

/// Goes by CUTLASS's habits: `SmemLayoutA` or `sA`, but `SmemLayoutAtom` for a part.
bool isNamedAsShared(const std::string& name) {
    const std::string_view own = unqualified(name);
    const std::string lower = lowercase(own);
    const bool hasPrefix = own.size() > 1 && own[0] == 's' && std::isupper(static_cast<unsigned char>(own[1])) != 0;
    return (hasPrefix || lower.find("smem") != std::string::npos) && lower.find("atom") == std::string::npos;
}

void guessLayouts(BanksOptions& options, const Outline& outline) {
    const std::vector<std::string> layouts = namesThatFit(outline, isRouteLayout);
    if (layouts.empty()) {
        return;
    }
    const auto named = std::ranges::find_if(layouts, isNamedAsShared);
    options.smem = named != layouts.end() ? *named : layouts.front();
    // `gA` goes with `sA`, if all its strides are known.
    std::string global = options.smem;
    global[global.size() - unqualified(global).size()] = 'g';
    const auto partner = std::ranges::find(outline.names, global, &NamedValue::name);
    const std::optional<Value> value = partner != outline.names.end() ? partner->value : std::nullopt;
    if (global != options.smem && value && isRouteLayout(*value) && toString(*value).find('?') == std::string::npos) {
        options.gmem = global;
    }
}

/// The first copy that was made for no operand, and the first that was made for one.
std::vector<std::string> firstCopiesIn(const Outline& outline) {
    std::vector<std::string> copies(2);
    int bits = 0;
    for (const NamedValue& named : outline.names) {
        if (const TiledCopy* const copy = named.value ? named.value->get<TiledCopy>() : nullptr) {
            bits = bits == 0 ? copy->atom.valueBits : bits;
            std::string& slot = copies[copy->purpose ? 1 : 0];
            slot = slot.empty() && copy->atom.valueBits == bits ? named.name : slot;
        }
    }
    std::erase(copies, "");
    return copies;
}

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
        guessLayouts(options, outline);
        options.copies = firstCopiesIn(outline);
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

std::vector<std::string> copiesOnOffer(const BanksOptions& options, const Outline* outline) {
    const auto isTiled = [](const Value& value) { return value.get<TiledCopy>() != nullptr; };
    std::vector<std::string> names = outline != nullptr ? namesThatFit(*outline, isTiled) : std::vector<std::string>();
    for (const std::string& copy : options.copies) {
        if (std::ranges::count(names, copy) == 0) {
            names.push_back(copy);
        }
    }
    return names;
}

} // namespace warplens
