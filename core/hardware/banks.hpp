#pragma once

// What one warp's instruction on shared memory costs. `docs/memory.md` has the rule, and where it was measured.

#include "core/hardware/hardware.hpp"

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

/// Throws InputError, which names the hardware, unless the rule of this file holds for it.
void requireBankModel(const Hardware& hardware);

/// The address of a lane that takes no part.
inline constexpr std::int64_t inactive = -1;

/// An instruction, without its addresses.
struct AccessKind {
    bool isStore = false;
    int bytes = 4;    ///< Of a lane: 1, 2, 4, 8 or 16.
    int matrices = 0; ///< 1, 2 or 4 for `ldmatrix` and `stmatrix`, which take 8 addresses for each.

    /// The lanes past these give no address.
    [[nodiscard]] int lanes() const { return matrices > 0 ? 8 * matrices : warpSize; }
    auto operator<=>(const AccessKind&) const = default;
};

/// "ldmatrix.x4", or "ld of 16 bytes".
[[nodiscard]] std::string toString(const AccessKind& kind);

struct WarpAccess {
    AccessKind kind;
    std::array<std::int64_t, warpSize> addresses{}; ///< In bytes, aligned to the access.

    [[nodiscard]] bool isActive(int lane) const { return lane < kind.lanes() && addresses[lane] != inactive; }
    [[nodiscard]] bool isFullWarp() const;
    auto operator<=>(const WarpAccess&) const = default;
};

/// `operation` is `ld`, `st`, `ldmatrix.x4` or the like, and `addresses` a list. Throws InputError.
[[nodiscard]] WarpAccess parseAccess(std::string_view operation, std::optional<std::int64_t> bytes,
                                     std::string_view addresses);

/// Wavefronts or sectors.
struct Cost {
    std::int64_t actual = 0;
    std::int64_t ideal = 0;

    [[nodiscard]] std::int64_t excess() const { return actual - ideal; }
    bool operator==(const Cost&) const = default;
};

/// "32 wavefronts where 4 would do", or "4 sectors, the ideal".
[[nodiscard]] std::string costText(Cost cost, std::string_view unit);

/// Lanes that are served together.
struct Phase {
    int firstLane = 0;
    int lanes = 0;
    int firstWavefront = 0;
    int wavefronts = 0;
};

/// In which wavefront each lane is served. The order within a phase is a picture, and was not measured.
struct Schedule {
    std::vector<Phase> phases;             ///< Those with an active lane.
    std::array<int, warpSize> wavefront{}; ///< Of each active lane.

    [[nodiscard]] Cost cost() const;
    /// The most wavefronts of a phase: n for an n-way conflict.
    [[nodiscard]] int ways() const;
    /// For an active lane.
    [[nodiscard]] std::size_t phaseOf(int lane) const;
};

[[nodiscard]] Schedule scheduleOf(const WarpAccess& access);
/// The same as the schedule's, but faster.
[[nodiscard]] Cost costOf(const WarpAccess& access);

/// Lanes of one phase that need different words of the same banks.
struct Collision {
    std::size_t phase = 0;
    std::vector<std::int32_t> banks;
    std::vector<std::int32_t> lanes;
    int words = 0; ///< In each of the banks.
};

[[nodiscard]] std::vector<Collision> collisionsOf(const WarpAccess& access);
/// "lanes 0–7 need 8 different words in each of banks 0–3".
[[nodiscard]] std::string toString(const Collision& collision);

/// The banks of an active lane.
[[nodiscard]] std::vector<std::int32_t> banksOf(const WarpAccess& access, int lane);

/// The 32-byte sectors that the same addresses would touch in global memory. Ideal is as few as hold their bytes.
[[nodiscard]] Cost sectorsOf(const WarpAccess& access);

} // namespace warplens
