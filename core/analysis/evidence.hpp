#pragma once

#include "core/analysis/ownership.hpp"

#include <cstdint>
#include <string>
#include <vector>

namespace warplens {

/// A cell of one of a figure's grids.
struct CellRef {
    std::size_t grid = 0;
    Cell cell;

    bool operator==(const CellRef&) const = default;
};

/// A cell whose owners on the GPU are not the claimed ones.
struct Difference {
    CellRef where;
    std::vector<Owner> claimed;
    std::vector<Owner> measured;
};

/// What a GPU said about a claim. Only a measurement makes one of these.
struct Evidence {
    enum class Source : std::uint8_t { MeasuredNow, RecordedEarlier };

    Source source = Source::RecordedEarlier;
    std::string device;
    std::string atom; ///< The atom that the claim was checked against.
    bool matches = false;
    std::vector<std::string> renamed; ///< The axes that agree only after renaming.
    std::vector<Difference> differences;
};

/// One sentence: where the evidence is from and what it says.
[[nodiscard]] std::string summary(const Evidence& evidence);

/// What a match does and does not prove.
[[nodiscard]] std::string caveat(const Evidence& evidence);

/// "T0 V2", "T0 V2, T1 V2" or "nobody".
[[nodiscard]] std::string toString(std::span<const Owner> owners);

} // namespace warplens
