#pragma once

// CuTe's TMA atoms. An atom moves the longest run of a shared-memory tile that is also a box of the tensor. Its operand
// in global memory is a tensor of coordinates, with one component for each dimension of the tensor map.

#include "core/cute/atoms/tensor_map.hpp"
#include "core/cute/atoms/tiled_copy.hpp"

namespace warplens {

struct TmaOperation {
    std::string_view name;
    bool isStore = false;
    bool isMulticast = false;
    std::int64_t ctas = 1; ///< The CTAs that issue it together.
};

/// Returns the operation that CuTe calls `name`, or null.
[[nodiscard]] const TmaOperation* findTmaOperation(std::string_view name);

/// What a TMA atom knows beyond its layouts.
struct TmaPlan {
    IntTuple coordinateStrides; ///< The strides of the coordinate tensor.
    /// The tensor map with its box at the origin. It is absent if the tensor is not known in full.
    std::optional<TensorMap> map;
    ComposedLayout givenLayout; ///< The layout in shared memory as the DSL was given it, with any stages.
};

struct TmaRequest {
    TmaOperation operation;
    Tensor global;
    ElementType type;
    ElementType internalType; ///< The type that the tensor map counts in.
    ComposedLayout shared;
    Layout tile; ///< Maps an index of the shared-memory tile to a coordinate of `global`.
};

/// Implements CuTe's `make_tma_atom`, for a box that `multicast` CTAs share. Throws InputError if no box fits.
[[nodiscard]] CopyAtom tmaAtom(const TmaRequest& request, const Integer& multicast);

/// Implements CuTe's `make_tma_copy`. `ctas` maps each CTA, which is a thread of the copy, to its share of the box.
[[nodiscard]] TiledCopy tmaCopy(const TmaRequest& request, const Layout& ctas);

/// Implements CuTe's `get_tma_tensor`.
[[nodiscard]] Tensor tmaTensor(const CopyAtom& atom, const IntTuple& shape);

/// Implements one half of CuTe's `tma_partition`. It regroups mode 0 of `tensor` as (one instruction, instructions), in
/// the order of `shared`, and moves on to share number `share` of `shares`.
[[nodiscard]] Tensor tmaPartition(const CopyAtom& atom, const Layout& shared, const Tensor& tensor,
                                  const Integer& share, const Integer& shares);

/// Implements CuTe's `create_tma_multicast_mask`: a bit for each CTA that `coord` reaches with its underscores.
[[nodiscard]] Integer multicastMask(const Layout& cluster, const Tiler& coord);

} // namespace warplens
