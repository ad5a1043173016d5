#pragma once

#include "core/cute/atoms/copy_atom.hpp"
#include "core/cute/atoms/tiled_mma.hpp"

#include <memory>
#include <string>

namespace warplens {

/// The operand that a copy was made for, as by `make_tiled_copy_A`.
struct CopyPurpose {
    TiledMma mma;
    Operand operand = Operand::A;
};

/// A tile of elements, shared out among threads that move them with one copy atom.
struct TiledCopy {
    CopyAtom atom;
    Layout tv; ///< Maps (thread, value) to an index of the tile, on the atom's reference side.
    Tiler tiler;
    std::shared_ptr<const CopyPurpose> purpose; ///< The MMA operand that the copy was made for, or null.
};

/// One thread's slice of a tiled copy, which is CuTe's ThrCopy.
struct ThreadCopy {
    TiledCopy copy;
    Integer thread;
};

/// Makes a tiled copy. Throws InputError unless the threads and values of `tv` are multiples of the atom's.
[[nodiscard]] TiledCopy makeTiledCopy(CopyAtom atom, Layout tv, Tiler tiler);

/// Implements `make_tiled_copy`. `threads` and `values` map a coordinate to a thread or a value, and each thread gets a
/// block that is shaped like `values`.
[[nodiscard]] TiledCopy tiledCopyOfBlocks(CopyAtom atom, const Layout& threads, const Layout& values);

/// Implements CuTe's `make_tiled_copy_A/B/C`. If a thread has too few values, it throws an InputError that names a tile
/// which is large enough.
[[nodiscard]] TiledCopy tiledCopyFor(CopyAtom atom, const TiledMma& mma, Operand operand);

/// Implements CuTe's `make_tiled_copy_C_atom`, which is the smallest tiling of C that takes one instruction per thread.
[[nodiscard]] TiledCopy smallestTiledCopy(CopyAtom atom, const TiledMma& mma);

/// Implements CuTe's `tidfrg_S/D`, which regroups `layout` as (thread, (value in the atom, atom), (tiles…)).
[[nodiscard]] Layout threadsAndFragments(const TiledCopy& copy, Side side, const Layout& layout);

/// Implements CuTe's `get_layoutS_TV` and `get_layoutD_TV`.
[[nodiscard]] Layout threadValueLayout(const TiledCopy& copy, Side side);

/// Returns the thread's part of `tensor`, with the shape (CPY, tiles along each mode).
[[nodiscard]] Tensor partition(const ThreadCopy& thread, Side side, const Tensor& tensor);

/// Regroups the registers of `fragment`, which some other partition shaped, in the way that this copy's partitions are
/// grouped.
[[nodiscard]] Tensor retile(const TiledCopy& copy, const Tensor& fragment);

[[nodiscard]] std::string toString(const TiledCopy& copy);
[[nodiscard]] std::string toString(const ThreadCopy& thread);

} // namespace warplens
