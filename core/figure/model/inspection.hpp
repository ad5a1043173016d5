#pragma once

#include "core/figure/model/figure.hpp"

#include <string>
#include <vector>

namespace warplens {

/// One link of a chain, such as {"register", "a1, low half", "bits 0–15"}.
struct Step {
    std::string label;
    std::string value;
    std::string detail;
};

/// The way from an owner to an address: thread → value → register → index → coordinate → offsets.
using Chain = std::vector<Step>;

/// All there is to say about a selection, in words that the inspector and the command line share.
struct Inspection {
    std::string heading;
    std::vector<Chain> chains; ///< One for each owner of the cell.
    std::vector<std::string> remarks;
};

[[nodiscard]] Inspection inspect(const Figure& figure, const View& view);

/// Tells the user what a click would show.
[[nodiscard]] std::string_view promptOf(const Figure& figure);

/// "A (m 8, k 0)".
[[nodiscard]] std::string cellName(const Figure& figure, const CellRef& ref);

/// One line about what is under the cursor; empty for an empty selection.
[[nodiscard]] std::string statusLine(const Figure& figure, const Selection& selection);

/// What the GPU measured for the instruction that is drawn. Empty without one, or without timings.
[[nodiscard]] std::string timingLine(const Figure& figure, const View& view);

/// "A (m 8, k 0): claimed T0 V4, measured T0 V2".
[[nodiscard]] std::string describe(const Figure& figure, const Difference& difference);

/// "T0 V2 → register a1, low half (bits 0–15) → index 8 → …".
[[nodiscard]] std::string toString(const Chain& chain);

} // namespace warplens
