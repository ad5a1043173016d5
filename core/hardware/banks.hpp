#pragma once

// The cost of one warp's instruction on the shared memory of an NVIDIA GPU. `docs/memory.md` has the rule, and where it
// was measured.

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

/// Throws the InputError which says that the rule does not hold for the hardware of that name.
[[noreturn]] void refuseBanksOf(std::string_view hardware);

/// The address of a lane that takes no part.
inline constexpr std::int64_t inactive = -1;

/// A load or a store, without its addresses.
struct AccessKind {
    bool isStore = false;
    int bytes = 4;    ///< How many bytes one lane moves: 1, 2, 4, 8 or 16.
    int matrices = 0; ///< How many matrices `ldmatrix` or `stmatrix` moves, with 8 addresses each. Otherwise 0.

    /// How many lanes give an address. Any later lanes are ignored.
    [[nodiscard]] int lanes() const { return matrices > 0 ? 8 * matrices : warpSize; }
    auto operator<=>(const AccessKind&) const = default;
};

/// Names the instruction, as in "ldmatrix.x4" or "ld of 16 bytes".
[[nodiscard]] std::string toString(const AccessKind& kind);

struct WarpAccess {
    AccessKind kind;
    /// Each lane's address in bytes, which is a multiple of the access's size, or `inactive`.
    std::array<std::int64_t, warpSize> addresses{};

    [[nodiscard]] bool isActive(int lane) const { return lane < kind.lanes() && addresses[lane] != inactive; }
    [[nodiscard]] bool isFullWarp() const;
    auto operator<=>(const WarpAccess&) const = default;
};

/// Parses an instruction such as `ld`, `st` or `ldmatrix.x4`, and a list of its addresses. Throws InputError.
[[nodiscard]] WarpAccess parseAccess(std::string_view operation, std::optional<std::int64_t> bytes,
                                     std::string_view addresses);

/// The wavefronts or sectors that an access takes, and the fewest that it could take.
struct Cost {
    std::int64_t actual = 0;
    std::int64_t ideal = 0;

    [[nodiscard]] std::int64_t excess() const { return actual - ideal; }
    bool operator==(const Cost&) const = default;
};

/// Describes a cost, as in "32 wavefronts where 4 would do" or "4 sectors, the ideal".
[[nodiscard]] std::string costText(Cost cost, std::string_view unit);

/// A group of consecutive lanes that the banks serve together. Lanes of different phases never conflict.
struct Phase {
    int firstLane = 0;
    int lanes = 0;
    int firstWavefront = 0;
    int wavefronts = 0;
};

/// Says in which wavefront each lane is served. The order within a phase is only an illustration, and was not measured.
struct Schedule {
    std::vector<Phase> phases;             ///< The phases that have an active lane.
    std::array<int, warpSize> wavefront{}; ///< The wavefront that serves each active lane.

    [[nodiscard]] Cost cost() const;
    /// The most wavefronts that any phase takes, which is n for an n-way conflict.
    [[nodiscard]] int ways() const;
    /// The index in `phases` of an active lane's phase.
    [[nodiscard]] std::size_t phaseOf(int lane) const;
};

[[nodiscard]] Schedule scheduleOf(const WarpAccess& access);
/// The wavefronts of an access. It equals `scheduleOf(access).cost()`, but is faster.
[[nodiscard]] Cost costOf(const WarpAccess& access);

/// Lanes of one phase that need different words of the same banks.
struct Collision {
    std::size_t phase = 0;
    std::vector<std::int32_t> banks;
    std::vector<std::int32_t> lanes;
    int words = 0; ///< How many different words the lanes need in each of those banks.
};

[[nodiscard]] std::vector<Collision> collisionsOf(const WarpAccess& access);
/// Describes a collision, as in "lanes 0–7 need 8 different words in each of banks 0–3".
[[nodiscard]] std::string toString(const Collision& collision);

/// The banks that an active lane's bytes lie in.
[[nodiscard]] std::vector<std::int32_t> banksOf(const WarpAccess& access, int lane);

/// The 32-byte sectors that the same addresses would touch in global memory. The ideal is the fewest sectors that could
/// hold all their bytes.
[[nodiscard]] Cost sectorsOf(const WarpAccess& access);

} // namespace warplens
