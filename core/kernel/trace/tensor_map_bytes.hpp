#pragma once

#include "core/cute/atoms/tensor_map.hpp"
#include "core/kernel/ptx/module.hpp"

namespace warplens::trace {

/// A `CUtensorMap` is 128 opaque bytes, so the simulator has an encoding of its own. The first 8 are the tensor's
/// address, which can thus be replaced like any other pointer in a parameter.
using TensorMapBytes = std::array<std::uint8_t, 128>;

/// A tensor map, without a place to load from or to.
struct BoundTensorMap {
    TensorMap map;
    ptx::Bits address = 0;
};

/// Throws InputError if the driver would refuse the map.
[[nodiscard]] TensorMapBytes bytesOf(const BoundTensorMap& bound);
/// Returns nothing for bytes that bytesOf() did not write.
[[nodiscard]] std::optional<BoundTensorMap> tensorMapIn(const TensorMapBytes& bytes);

} // namespace warplens::trace
