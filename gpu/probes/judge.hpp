#pragma once

#include "core/analysis/evidence.hpp"
#include "gpu/probes/claim.hpp"
#include "gpu/probes/wiring.hpp"

namespace warplens {

/// Compares a claim with a measurement of its instruction.
///
/// Law: the claim matches exactly when the meetings that it predicts are the measured ones. That is when, on each
/// axis, its coordinates and the measured lines pair off one to one.
///
/// On an axis where they do not, the lines take their names from the catalogue, so that the differences are the cells
/// in which the claim departs from the PTX ISA's figures.
[[nodiscard]] Evidence judge(const Claim& claim, const Wiring& measured, Evidence::Source source, std::string device);

} // namespace warplens
