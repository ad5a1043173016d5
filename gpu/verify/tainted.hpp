#pragma once

#include "core/kernel/trace/report.hpp"

namespace warplens {

class Catalogue;

/// For each array of a launch, marks the elements in global memory whose final values are uncertain because of a
/// finding. Those are the elements in a race, and the ones computed from a racing read or from a read of unwritten
/// memory.
///
/// Values are followed as the arrows of a figure follow them, and thus not through an address or a branch. That takes
/// another run of each block. In a very large launch, everything that the later blocks write is marked instead.
[[nodiscard]] std::vector<std::vector<bool>> taintedElementsOf(const std::shared_ptr<const trace::Sequence>& sequence,
                                                               std::size_t launch, const Catalogue& catalogue);

} // namespace warplens
