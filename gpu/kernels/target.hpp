#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

namespace warplens {

inline constexpr std::int64_t mostThreads = 1024;
/// What a block may have on Hopper, less the room for aligning it.
inline constexpr std::int64_t mostSharedBytes = 226 * std::int64_t{1024};

/// The least that a kernel needs of the driver and the device.
struct Target {
    std::string ptxVersion = "6.0";
    int sm = 50;
    bool isExact = false; ///< The instruction is of that architecture alone, as wgmma is of sm_90a.

    [[nodiscard]] std::string name() const { return "sm_" + std::to_string(sm) + (isExact ? "a" : ""); }
    [[nodiscard]] bool runsOn(int deviceSm) const { return isExact ? deviceSm == sm : deviceSm >= sm; }

    /// What a kernel needs that has the instructions of both.
    [[nodiscard]] Target with(const Target& other) const {
        return {std::max(ptxVersion, other.ptxVersion), std::max(sm, other.sm), isExact || other.isExact};
    }
};

} // namespace warplens
