#pragma once

#include "core/algebra/tensor.hpp"
#include "core/atoms/copy_atom.hpp"

#include <string>

namespace warplens {

/// A tile of elements, shared out among threads that move them with one copy atom.
struct TiledCopy {
    CopyAtom atom;
    Layout tv; ///< (thread, value) to an index of the tile, on the atom's reference side.
    Tiler tiler;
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

/// CuTe's `make_tiled_copy_C_atom`: the smallest tiling, for one instruction a thread, of a tile laid out by `tv`.
[[nodiscard]] TiledCopy smallestTiledCopy(CopyAtom atom, const Layout& tv, const IntTuple& tile);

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
