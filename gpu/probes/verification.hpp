#pragma once

#include "core/analysis/evidence.hpp"
#include "gpu/probes/claim.hpp"
#include "gpu/probes/recording.hpp"
#include "gpu/protocol/wire.hpp"

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace warplens {

/// The answer to one claim: evidence, or the reason that there is none.
struct Verdict {
    std::string atom;
    std::optional<Evidence> evidence;
    std::string whyNot;
};

struct Verification {
    Recording recording;
    std::vector<Verdict> verdicts; ///< One for each claim, in order.
};

/// Measures each claim's instruction through the worker at the other end of `channel`.
/// Throws GpuError if there is no GPU or the worker fails.
[[nodiscard]] Verification verifyOnGpu(std::span<const Claim> claims, Channel& channel);

/// Judges the claims by the first of `recordings` that has the first claim's instruction.
[[nodiscard]] Verification verifyByRecordings(std::span<const Claim> claims, std::span<const Recording> recordings);

} // namespace warplens
