#include "core/figure/drawing/colours.hpp"

namespace warplens {
namespace {

constexpr Colours light{.paper = 0xFFFFFF,
                        .panel = 0xF5F6F8,
                        .rule = 0xDADEE4,
                        .ink = 0x1B2430,
                        .softInk = 0x46505E,
                        .muted = 0x667080,
                        .faint = 0x98A0AC,
                        .blank = 0xF1F3F5,
                        .accent = 0x1F5FD6,
                        .confirmed = 0x0F7B45,
                        .recorded = 0x4A5FA8,
                        .wrong = 0xC4162A,
                        .wrongFill = 0xFFF1F1,
                        .warning = 0x9A6200,
                        .miscounted = 0xE86A00,
                        .sharedMemory = 0xE2EAF5,
                        .tensorMemory = 0xEDE6F5};

constexpr Colours dark{.paper = 0x16191F,
                       .panel = 0x1F232B,
                       .rule = 0x353B47,
                       .ink = 0xF0F2F5,
                       .softInk = 0xC3C9D3,
                       .muted = 0x9AA3B1,
                       .faint = 0x737D8C,
                       .blank = 0x242932,
                       .accent = 0x6CA2FF,
                       .confirmed = 0x4CC98A,
                       .recorded = 0x9DB0F0,
                       .wrong = 0xFF7B87,
                       .wrongFill = 0x3A1D22,
                       .warning = 0xE5B04F,
                       .miscounted = 0xFF8A24,
                       .sharedMemory = 0x263448,
                       .tensorMemory = 0x352C47};

} // namespace

Rgb Colours::faded(Rgb colour, double amount) const {
    return mixed(colour, paper, amount);
}

Rgb Colours::of(const Evidence& evidence) const {
    if (!evidence.matches) {
        return wrong;
    }
    return evidence.source == Evidence::Source::MeasuredNow ? confirmed : recorded;
}

const Colours& coloursOf(Theme theme) {
    return theme == Theme::Dark ? dark : light;
}

Rgb mixed(Rgb from, Rgb to, double amount) {
    const auto weight = static_cast<Rgb>(amount * 256);
    Rgb result = 0;
    for (const unsigned shift : {0U, 8U, 16U}) {
        result |= ((from >> shift & 0xFFU) * (256 - weight) + (to >> shift & 0xFFU) * weight + 128) / 256 << shift;
    }
    return result;
}

Rgb inkOn(Rgb fill) {
    const Rgb luma = (54 * (fill >> 16U & 0xFFU) + 183 * (fill >> 8U & 0xFFU) + 19 * (fill & 0xFFU)) / 256;
    return luma >= 118 ? light.ink : light.paper;
}

} // namespace warplens
