#pragma once

#include "core/kernel/sim/operations.hpp"
#include "core/kernel/trace/provenance.hpp"
#include "core/kernel/sim/transfer.hpp"

namespace warplens::trace {

/// Keeps an Origin beside each register and each byte of the stacks of one block, and moves them as the values move.
class Tracker {
public:
    Tracker(Provenance& provenance, std::size_t warps) : m_provenance(provenance), m_warps(warps) {}

    [[nodiscard]] Origin joined(Origin one, Origin other) { return m_provenance.joined(one, other); }
    [[nodiscard]] Lanes originsOf(const Execution& execution, const ptx::Term& source) const;
    void assign(const Execution& execution, const ptx::Term& target, const Lanes& origins);

    /// After an instruction whose first argument is computed from the others.
    void combine(const Execution& execution);
    void offer(const Execution& execution);
    void exchange(const Execution& execution, const Operation& operation);

    /// From the registers of one argument to `carried`, and from that to those of the first.
    void pack(const Execution& execution, std::size_t place, int unitBytes);
    void unpack(const Execution& execution, int unitBytes);

    // Between `carried` and memory.
    void moveOnStack(const Execution& execution, const Request& request, int lane, std::int64_t offset);
    void moveOnArray(const Machine& machine, const Request& request, int lane, std::size_t array, std::int64_t offset);

    void copyOnStack(const Execution& execution, std::int64_t to, std::int64_t from, std::int64_t bytes);

    std::array<std::array<Origin, Bytes32().size()>, warpSize> carried{}; ///< Beside each byte of a Payload.

private:
    /// It grows only for an origin that is not empty.
    struct Stack {
        std::vector<Origin> origins;

        [[nodiscard]] Origin at(std::int64_t offset) const {
            return offset < std::ssize(origins) ? origins[offset] : 0;
        }
        void set(std::int64_t offset, Origin origin);
    };

    struct OfWarp {
        std::vector<Lanes> registers;
        std::array<Stack, warpSize> stacks;
        Lanes offered{};
    };

    Provenance& m_provenance;
    std::vector<OfWarp> m_warps;
};

} // namespace warplens::trace
