#pragma once

#include "core/cute/analysis/ownership.hpp"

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

/// What a cell comes to where that is no owner: the byte of shared memory that it is read from, or its product.
struct Numbers {
    enum class Kind : std::uint8_t { Byte, Product };

    Kind kind = Kind::Byte;
    std::optional<std::int64_t> claimed;
    std::optional<std::int64_t> measured;
};

/// A cell that on the GPU is not as claimed.
struct Difference {
    CellRef where;
    std::vector<Owner> claimed;
    std::vector<Owner> measured;
    std::optional<Numbers> numbers; ///< In place of the owners.
};

/// One warp's instruction on shared memory.
struct InstructionRef {
    std::size_t layout = 0; ///< 0 for the layout that was given, and from 1 on its fixes.
    std::size_t copy = 0;
    std::size_t instruction = 0;

    bool operator==(const InstructionRef&) const = default;
};

/// The wavefronts of such an instruction.
struct Timing {
    InstructionRef which;
    int predicted = 0;
    double measured = 0; ///< Its clock cycles, over those of one wavefront on that GPU.

    [[nodiscard]] bool agrees() const { return measured > predicted - 0.5 && measured < predicted + 0.5; }
};

/// What a GPU said about a claim. Only a measurement makes one of these.
struct Evidence {
    enum class Source : std::uint8_t { MeasuredNow, RecordedEarlier };

    static constexpr std::size_t maxDifferences = 65536;

    Source source = Source::RecordedEarlier;
    std::string device;
    std::string atom;      ///< The atom that the claim was checked against.
    std::string scope;     ///< What a match proves.
    std::string emulation; ///< How ptxas builds the instruction from others, if this GPU lacks it.
    bool matches = false;
    std::vector<std::string> renamed; ///< The axes that agree only after renaming.
    std::vector<Difference> differences;
    bool hasMore = false;        ///< There are more differences than are kept.
    std::vector<Timing> timings; ///< For a claim about banks, in place of differences.

    /// What was compared of a trace.
    struct OfTrace {
        std::int64_t accesses = 0;
        std::int64_t numbers = 0;
        std::vector<std::string> mismatches;
        std::vector<std::string> orderDependent; ///< What could not be, such as "the values of sums".
    };
    std::optional<OfTrace> ofTrace;
};

/// Null if there is no evidence, or that instruction was not timed.
[[nodiscard]] const Timing* timingOf(const Evidence* evidence, const InstructionRef& which);

/// "32.0 wavefronts measured, 32 predicted".
[[nodiscard]] std::string toString(const Timing& timing);

/// "Measured now" or "Recorded earlier".
[[nodiscard]] std::string toString(Evidence::Source source);

/// One sentence: where the evidence is from and what it says.
[[nodiscard]] std::string summary(const Evidence& evidence);

/// What a match does and does not prove.
[[nodiscard]] std::string caveat(const Evidence& evidence);

/// "claimed T0 V2, measured T0 V4".
[[nodiscard]] std::string toString(const Difference& difference);

/// "T0 V2", "T0 V2, T1 V2" or "nobody".
[[nodiscard]] std::string toString(std::span<const Owner> owners);

} // namespace warplens
