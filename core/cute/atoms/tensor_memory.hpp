#pragma once

// Blackwell's tensor memory has 128 lanes of 32-bit columns. An address is `lane << 16 | column`, and CuTe scales it to
// count elements, or bits:
//
//     unit        next column    next lane
//     32 bits          1            65536
//     16 bits          2           131072
//     one bit         32          2097152
//
// Warp w of a warpgroup reaches only the lanes 32 w to 32 w + 31.

#include "core/cute/atoms/tiled_copy.hpp"

namespace warplens {

inline constexpr std::int64_t tmemLanes = 128;
inline constexpr std::int64_t tmemLanesPerWarp = 32;
inline constexpr std::int64_t tmemColumnBits = 32;
inline constexpr std::int64_t tmemLaneStrideBits = tmemColumnBits << 16;

/// Returns CuTe's `TMEM::DP<T>`, which is the stride between lanes in elements of this width.
[[nodiscard]] std::int64_t tmemLaneStride(int elementBits);

/// Returns the side of a `tcgen05.ld` or `tcgen05.st` that is in registers, and nothing for any other atom.
[[nodiscard]] std::optional<Side> registerSideOfTmemCopy(const CopyAtom& atom);

/// Returns CuTe's `ValID`, which maps each bit that the instruction moves to its address in tensor memory, in bits.
/// Throws InputError for an atom that does not touch tensor memory.
[[nodiscard]] Layout tmemAddressesOf(const CopyAtom& atom);

/// The smallest tile of some data that holds certain addresses, and where in that tile each of them lies.
struct Cotiling {
    Layout tv;
    Tiler tiler;
};

/// Law: the tile `composition(data, tiler)` has the address `addresses(i)` at its index `tv(i)`.
[[nodiscard]] Cotiling cotilingOf(const Layout& addresses, const Layout& data);

/// Implements `make_cotiled_copy`. `addresses` maps (thread, value) to an offset of `data`.
[[nodiscard]] TiledCopy cotiledCopy(CopyAtom atom, const Layout& addresses, const Layout& data);

/// Implements `make_tmem_copy` and `make_utccp_copy`: one instruction for each warp, or for each CTA.
[[nodiscard]] TiledCopy tmemCopy(CopyAtom atom, const Layout& tmem);

} // namespace warplens
