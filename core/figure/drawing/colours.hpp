#pragma once

#include "core/figure/drawing/surface.hpp"
#include "core/figure/model/view.hpp"

namespace warplens {

/// A theme: every colour but those of the cells.
struct Colours {
    Rgb paper;
    Rgb panel;
    Rgb rule;
    Rgb ink;
    Rgb softInk;
    Rgb muted;
    Rgb faint;
    Rgb blank;
    Rgb accent;
    Rgb confirmed;
    Rgb recorded;
    Rgb wrong;
    Rgb wrongFill;
    Rgb warning;
    Rgb miscounted;
    Rgb sharedMemory;
    Rgb tensorMemory;

    /// `colour` moved towards the paper by `amount`, from 0 to 1.
    [[nodiscard]] Rgb faded(Rgb colour, double amount) const;
    /// The colour of a verdict.
    [[nodiscard]] Rgb of(const Evidence& evidence) const;
};

/// The fill of selected cells. It is deeper than any other, in either theme.
inline constexpr Rgb selectionColour = 0x1F5FD6;

[[nodiscard]] const Colours& coloursOf(Theme theme);

[[nodiscard]] Rgb mixed(Rgb from, Rgb to, double amount);

/// Dark or light ink, whichever reads better on `fill`.
[[nodiscard]] Rgb inkOn(Rgb fill);

} // namespace warplens
