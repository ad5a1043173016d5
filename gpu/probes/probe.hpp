#pragma once

#include "gpu/kernels/target.hpp"
#include "gpu/protocol/job.hpp"

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace warplens {

using Table = std::vector<std::int32_t>;
/// The entry of a Table that stands for no slot or cell at all.
inline constexpr std::int32_t nowhere = -1;

/// The tables that a probe measured, by their names. Each kind of probe documents what its tables hold.
using Measurement = std::map<std::string, Table>;

/// One experiment on a GPU. Building its job and decoding its result can be done without one.
class Probe {
public:
    Probe() = default;
    Probe(const Probe&) = delete;
    Probe& operator=(const Probe&) = delete;
    virtual ~Probe() = default;

    /// A text that is equal for two probes that measure the same thing. Recordings are filed under it.
    [[nodiscard]] virtual std::string key() const = 0;
    /// False if the measurement is too large for a recording, and is of no use to any other claim.
    [[nodiscard]] virtual bool isRecorded() const { return true; }
    [[nodiscard]] virtual Target target() const = 0;
    [[nodiscard]] virtual Job job() const = 0;
    /// Turns the buffers that the job returned, which must have the sizes that it asked for, into tables. Throws
    /// GpuError if they cannot be its result.
    [[nodiscard]] virtual Measurement decode(const std::vector<Bytes>& buffers) const = 0;
};

} // namespace warplens
