#pragma once

#include "core/kernel/ptx/module.hpp"

#include <span>

namespace warplens::ptx {

/// The instructions from a `.loc` up to a barrier that it also stands for, by their indices.
struct BarrierPrelude {
    std::size_t begin = 0;
    std::size_t end = 0;
};

/// A loop that fetches ahead has one load before it and one at its end. The optimizer makes them a single load at the
/// top, with the `.loc` of the statement there. If that is a barrier, which loads nothing, this gives the load the line
/// on which the loop computes its next address.
void relocateMergedLoads(std::vector<Instruction>& instructions, std::span<const BarrierPrelude> preludes);

} // namespace warplens::ptx
