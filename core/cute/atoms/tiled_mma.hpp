#pragma once

#include "core/cute/algebra/tensor.hpp"
#include "core/cute/atoms/mma_atom.hpp"

#include <string>

namespace warplens {

/// Copies of an atom side by side, each run by its own threads, and repeated to fill a tile.
///
/// With a 16×8 atom, 2×2 warps and a 32×32 tile, C is covered like this. Each block is one atom, named by its warp:
///
///     w0 w2 | w0 w2
///     w1 w3 | w1 w3
///     first   second repeat
struct TiledMma {
    MmaAtom atom;
    Layout threads;    ///< CuTe's ThrLayoutVMNK, which maps (thread of the atom, atom along M, N, K) to `threadIdx`.
    Tiler permutation; ///< For each of M, N and K: `_`, the tile's size, or a layout that reorders it.
};

/// One thread's slice of a tiled MMA, which is CuTe's ThrMMA.
struct ThreadMma {
    TiledMma mma;
    IntTuple coordinate;           ///< The thread's coordinate in `mma.threads`.
    std::optional<Integer> thread; ///< The index that it was taken for, which a printed slice does not tell.
};

[[nodiscard]] TiledMma makeTiledMma(MmaAtom atom, const Layout& atoms, const Tiler& permutation);

[[nodiscard]] std::int64_t atomsAlong(const TiledMma& mma, Axis axis);
[[nodiscard]] Tiler permutationAlong(const TiledMma& mma, Axis axis);
[[nodiscard]] Integer tileSize(const TiledMma& mma, Axis axis);
[[nodiscard]] IntTuple tileShape(const TiledMma& mma, Operand operand);
/// Returns the extent after which the threads' pattern repeats. That is the tile's size, unless the permutation has
/// gaps, which CuTe fills with further copies of it: `(2,4):(1,4)` has the size 8 and the period 16.
[[nodiscard]] std::int64_t periodAlong(const TiledMma& mma, Axis axis);

/// Implements CuTe's `thrfrg_A/B/C`, which regroups `layout` as ((thread of the atom, (atom down, atom across)),
/// (value, (repeats…))).
[[nodiscard]] Layout threadsAndFragments(const TiledMma& mma, Operand operand, const Layout& layout);

/// Implements CuTe's `get_layoutA/B/C_TV`. For C, CuTe's result is wrong where there are several atoms along both N and
/// K.
[[nodiscard]] Layout cuteThreadValueLayout(const TiledMma& mma, Operand operand);

/// Returns the map from (thread, value) to an index of one period that `partition_A/B/C` follows, and so the hardware
/// too. Threads are counted through `mma.threads`, which gives their `threadIdx`.
[[nodiscard]] Layout partitionedThreadValueLayout(const TiledMma& mma, Operand operand);

[[nodiscard]] ThreadMma threadOf(const TiledMma& mma, const Integer& thread);

/// Returns the thread's part of `tensor`, with the shape (MMA, repeats down, repeats across, further modes).
[[nodiscard]] Tensor partition(const ThreadMma& thread, Operand operand, const Tensor& tensor);
[[nodiscard]] IntTuple partitionShape(const TiledMma& mma, Operand operand, const IntTuple& shape);

[[nodiscard]] std::string toString(const TiledMma& mma);
[[nodiscard]] std::string toString(const ThreadMma& thread);

} // namespace warplens
