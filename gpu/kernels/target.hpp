#pragma once

#include "core/hardware/hardware.hpp"

#include <algorithm>
#include <cstdint>
#include <string>

namespace warplens {

/// The most shared memory that a probe is planned for. With the kilobyte that aligning it can take, this is all that
/// the largest GPUs give a block. Each job is also checked against the device that runs it.
inline constexpr std::int64_t maxProbeSharedBytes = nvidia.maxSharedBytes - 1024;

/// The oldest PTX version and the oldest architecture on which a kernel can run.
struct Target {
    std::string ptxVersion = "6.0";
    int sm = 50;
    bool isExact = false; ///< True if the instruction exists only on this architecture, as wgmma does on sm_90a.

    [[nodiscard]] std::string name() const { return "sm_" + std::to_string(sm) + (isExact ? "a" : ""); }
    [[nodiscard]] bool runsOn(int deviceSm) const {
        return isExact ? deviceSm == sm || (sm == 120 && deviceSm == 121) : deviceSm >= sm;
    }

    /// Adapts `ptx`, which was written for this target, to a device that it runs on. sm_121 has the instructions of
    /// sm_120a, but accepts them only under its own name, and only from PTX 8.8 on.
    [[nodiscard]] std::string retargeted(std::string ptx, int deviceSm) const {
        const auto headOf = [](const Target& one) { return ".version " + one.ptxVersion + "\n.target " + one.name(); };
        return isExact && deviceSm != sm && ptx.starts_with(headOf(*this))
                   ? ptx.replace(0, headOf(*this).size(), headOf(with({"8.8", deviceSm})))
                   : ptx;
    }

    /// The target of a kernel that uses the instructions of both targets.
    [[nodiscard]] Target with(const Target& other) const {
        return {std::max(ptxVersion, other.ptxVersion), std::max(sm, other.sm), isExact || other.isExact};
    }
};

} // namespace warplens
