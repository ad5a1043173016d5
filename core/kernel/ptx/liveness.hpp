#pragma once

#include "core/kernel/ptx/module.hpp"

#include <map>

namespace warplens::ptx {

/// Says where the registers of one function hold a value. Each answer is about the moment before the instruction `at`.
/// A register is worked out when it is first asked about. The function must outlive this object.
class Liveness {
public:
    explicit Liveness(const Function& function);

    /// True if some path from there reads the register before it writes it.
    [[nodiscard]] bool isLive(std::uint32_t reg, std::uint32_t at);
    /// True if every path that leads there has written the register, and not by copying one that was never written.
    [[nodiscard]] bool isAssigned(std::uint32_t reg, std::uint32_t at);
    /// The first of the instructions of the same line of the source that always run straight into `at`.
    [[nodiscard]] std::uint32_t startOfLine(std::uint32_t at) const;

private:
    using Edges = std::vector<std::vector<std::uint32_t>>;

    [[nodiscard]] bool writes(std::uint32_t at, std::uint32_t reg) const;
    /// The instructions that `reg` may reach without a value, if it has none at `starts`.
    [[nodiscard]] std::vector<bool> unassignedFrom(std::vector<std::uint32_t> starts, std::uint32_t reg) const;
    /// The `mov`s that copy another register into this one, each with that register.
    [[nodiscard]] std::vector<std::pair<std::uint32_t, std::uint32_t>> copiesInto(std::uint32_t reg) const;
    void findUnassigned(std::uint32_t reg);

    const Function& m_function;
    Edges m_successors;
    Edges m_predecessors;
    Edges m_readers; ///< For each register, the instructions that read it.
    Edges m_writers; ///< For each register, the instructions that always write it, in ascending order.
    std::map<std::uint32_t, std::vector<bool>> m_live;
    std::map<std::uint32_t, std::vector<bool>> m_unassigned;
};

} // namespace warplens::ptx
