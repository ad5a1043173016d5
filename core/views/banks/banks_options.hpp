#pragma once

#include "core/views/common/view_options.hpp"

#include <string_view>

namespace warplens {

/// Which layouts and copies are looked at, each as a name or an expression, and which of their instructions is drawn.
struct BanksOptions {
    std::string smem;
    std::string gmem;
    std::vector<std::string> copies;
    bool seeksFixes = false;
    std::size_t preview = 0;                ///< Counted from 1, the fix that is drawn in place of `smem`.
    std::optional<std::size_t> copy;        ///< By default, the copy with the worst conflict is drawn.
    std::optional<std::size_t> warp;        ///< Without a warp, that copy's worst instruction is drawn.
    std::optional<std::size_t> instruction; ///< Among those of that warp.
    std::optional<std::size_t> phase;       ///< By default, all phases are drawn.

    /// Goes to that copy's worst instruction.
    void goTo(std::optional<std::size_t> newCopy);
    /// Adds a copy, or takes it out.
    void toggleCopy(const std::string& name);
    /// Reads "COPY[,WARP[,INSTRUCTION[,PHASE]]]". Throws InputError.
    void parseStep(std::string_view text);

    bool operator==(const BanksOptions&) const = default;
};

extern const OptionsType banksOptionsType;

} // namespace warplens
