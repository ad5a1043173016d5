#pragma once

#include "core/kernel/ptx/module.hpp"

namespace warplens::ptx {

/// Corrects the line of a library's load that the optimizer has moved to the top of a loop.
///
/// A loop that fetches ahead has one load before it and one at its end. The optimizer makes them a single load at the
/// top. Its address keeps the library's `.loc`, but the load itself gets that of the loop's first statement. If that is
/// a barrier, which loads nothing, the load is given the line on which the loop computes its next address.
class MergedLoads {
public:
    /// Starts a basic block.
    void noteLabel() { m_place = Place::AtLabel; }
    /// Takes in a `.loc` before the instruction `next`. `isOwn` is true if it names one of the user's lines.
    void noteLocation(std::size_t next, bool isOwn, bool isInlined);
    void noteBarrier(std::size_t instruction);
    /// Is called once the function has been read.
    void relocate(std::vector<Instruction>& instructions) const;

private:
    enum class Place : std::uint8_t { Elsewhere, AtLabel, InLeadingLibraryCode, InFirstStatement };

    Place m_place = Place::Elsewhere;
    std::size_t m_firstStatement = 0;
    /// Each range of instructions that stands between a barrier and its `.loc`, at the top of a block.
    std::vector<std::pair<std::size_t, std::size_t>> m_beforeBarriers;
};

} // namespace warplens::ptx
