#pragma once

// The sizes of a GPU on which the analyses depend. NVIDIA's are from the CUDA C++ Programming Guide, "Compute
// Capabilities".

#include "core/hardware/architecture.hpp"

#include <cstdint>
#include <string_view>

namespace warplens {

/// Describes one GPU architecture: its warps, its shared memory and the limits of a block.
struct Hardware {
    std::string_view name;                 ///< What messages call it, such as "AMD CDNA 3".
    std::int32_t lanesPerWarp = 0;         ///< The threads in a warp, which AMD calls a wave.
    std::int64_t banks = 0;                ///< The number of banks of shared memory.
    std::int64_t bytesPerBank = 0;         ///< The size of the word that a bank serves in one wavefront.
    std::int64_t maxVectorBytes = 0;       ///< The widest vector that one lane loads or stores in shared memory.
    std::int64_t sectorBytes = 0;          ///< The smallest piece of global memory that a request fetches.
    std::int64_t maxThreadsPerBlock = 0;   ///< The most threads with which a block can be launched.
    std::int64_t maxStaticSharedBytes = 0; ///< The most shared memory that a kernel can declare with a fixed size.
    std::int64_t maxSharedBytes = 0;       ///< The most shared memory of one block, static and dynamic together.
    bool hasBankModel = false;             ///< True if the rule in `banks.hpp` gives its bank conflicts.

    /// The bytes in a line of shared memory, which is one word of every bank.
    [[nodiscard]] constexpr std::int64_t bytesPerLine() const { return banks * bytesPerBank; }
    /// The bank that holds the byte at `offsetBytes` of shared memory.
    [[nodiscard]] constexpr std::int64_t bankOf(std::int64_t offsetBytes) const {
        return offsetBytes / bytesPerBank % banks;
    }
};

/// The most shared memory of one block, in KiB, on an NVIDIA GPU of the compute capability `sm`, such as 86.
[[nodiscard]] constexpr std::int64_t maxSharedKibOf(int sm) {
    if (sm < 70) {
        return 48;
    }
    if (sm < 80) {
        return sm == 75 ? 64 : 96;
    }
    if (sm == 80 || sm == 87) {
        return 163;
    }
    return sm >= 90 && sm < 120 ? 227 : 99;
}

/// Describes the NVIDIA GPUs of one architecture. They differ only in how much shared memory they have.
[[nodiscard]] constexpr Hardware hardwareOf(Architecture architecture) {
    return {.name = "NVIDIA",
            .lanesPerWarp = 32,
            .banks = 32,
            .bytesPerBank = 4,
            .maxVectorBytes = 16,
            .sectorBytes = 32,
            .maxThreadsPerBlock = 1024,
            .maxStaticSharedBytes = std::int64_t{48} * 1024,
            .maxSharedBytes = maxSharedKibOf(architecture.sm) * 1024,
            .hasBankModel = true};
}

/// Hopper, which stands for NVIDIA's GPUs wherever none is named. No other of them has more shared memory.
inline constexpr Hardware nvidia = hardwareOf(Architecture());

/// AMD's MI300 series (gfx942). It serves the lanes of a wave in other groups than NVIDIA's GPUs do, and we have not
/// measured them, so its bank conflicts are refused.
inline constexpr Hardware amdCdna3{.name = "AMD CDNA 3",
                                   .lanesPerWarp = 64,
                                   .banks = 32,
                                   .bytesPerBank = 4,
                                   .maxVectorBytes = 16,
                                   .sectorBytes = 64,
                                   .maxThreadsPerBlock = 1024,
                                   .maxStaticSharedBytes = std::int64_t{64} * 1024,
                                   .maxSharedBytes = std::int64_t{64} * 1024};

/// No GPU has a warp of more lanes than this.
inline constexpr std::int32_t maxLanesPerWarp = amdCdna3.lanesPerWarp;

/// CUDA's `warpSize`, for code that is only ever about NVIDIA's GPUs, such as the PTX simulator and the probes.
/// Anything else takes the number of lanes from a Hardware or an Ownership.
inline constexpr std::int32_t warpSize = nvidia.lanesPerWarp;

} // namespace warplens
