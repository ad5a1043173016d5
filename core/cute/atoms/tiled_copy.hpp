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
    Layout tv; ///< (thread, value) to an index of the tile, on the atom's reference side.
    Tiler tiler;
    std::shared_ptr<const CopyPurpose> purpose; ///< May be null.
};

/// CuTe's ThrCopy.
struct ThreadCopy {
    TiledCopy copy;
    Integer thread;
};

/// Throws InputError unless the threads and values of `tv` are multiples of the atom's.
[[nodiscard]] TiledCopy makeTiledCopy(CopyAtom atom, Layout tv, Tiler tiler);

/// `threads` and `values` map a place to a number. Each thread gets a block that is shaped like `values`.
[[nodiscard]] TiledCopy tiledCopyOfBlocks(CopyAtom atom, const Layout& threads, const Layout& values);

/// CuTe's `make_tiled_copy_A/B/C`. Throws InputError, with a tile that would do, if a thread has too few values.
[[nodiscard]] TiledCopy tiledCopyFor(CopyAtom atom, const TiledMma& mma, Operand operand);

/// CuTe's `make_tiled_copy_C_atom`: the smallest tiling of C, for one instruction a thread.
[[nodiscard]] TiledCopy smallestTiledCopy(CopyAtom atom, const TiledMma& mma);

/// CuTe's `tidfrg_S/D`: `layout` as (thread, (value in the atom, atom), (tiles…)).
[[nodiscard]] Layout threadsAndFragments(const TiledCopy& copy, Side side, const Layout& layout);

/// CuTe's `get_layoutS/D_TV`.
[[nodiscard]] Layout threadValueLayout(const TiledCopy& copy, Side side);

/// The thread's part of `tensor`: (CPY, tiles along each mode).
[[nodiscard]] Tensor partition(const ThreadCopy& thread, Side side, const Tensor& tensor);

/// The same registers as `fragment`, which some other partition shaped, grouped as this copy's partitions are.
[[nodiscard]] Tensor retile(const TiledCopy& copy, const Tensor& fragment);

[[nodiscard]] std::string toString(const TiledCopy& copy);
[[nodiscard]] std::string toString(const ThreadCopy& thread);

} // namespace warplens
