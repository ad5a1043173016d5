#pragma once

#include "core/kernel/trace/report.hpp"

namespace warplens {

class Catalogue;

/// For each array of a launch, the elements in global memory whose final values a finding leaves open: those that are
/// raced for, and those computed from what a race or a read of unwritten memory gave.
///
/// A value is followed as the arrows of a figure follow it, so not through an address or a branch. Each block is run
/// again for that, and of a very large launch all that its later blocks write is left open.
[[nodiscard]] std::vector<std::vector<bool>> taintedElementsOf(const std::shared_ptr<const trace::Sequence>& sequence,
                                                               std::size_t launch, const Catalogue& catalogue);

} // namespace warplens
