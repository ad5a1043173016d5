#pragma once

// The functions that the rows of the instruction table name. Each may rely on its row's pattern for the modifiers, and
// throws ptx::Unsupported for operands that it cannot take.

#include "core/kernel/sim/operation.hpp"

namespace warplens {
class Catalogue;
}

namespace warplens::trace {

/// Everything that a decoder is given about the instruction that it decodes.
struct Decoding {
    const ptx::Instruction& instruction;
    const ptx::Opcode& opcode;
    const Catalogue& catalogue;
    DataFlow::Rule rule;

    /// The terms of one argument. Throws ptx::Unsupported if there are none.
    [[nodiscard]] const std::vector<ptx::Term>& terms(std::size_t place) const;
};

namespace decoders {

// register_operations.cpp
[[nodiscard]] Operation arithmetic(const Decoding& decoding);
[[nodiscard]] Operation move(const Decoding& decoding);
[[nodiscard]] Operation convertAddress(const Decoding& decoding);
[[nodiscard]] Operation testAddress(const Decoding& decoding);
[[nodiscard]] Operation activeMask(const Decoding& decoding);

// memory_operations.cpp
[[nodiscard]] Operation load(const Decoding& decoding);
[[nodiscard]] Operation store(const Decoding& decoding);
[[nodiscard]] Operation atomic(const Decoding& decoding);
[[nodiscard]] Operation threadFence(const Decoding& decoding);

// async_copies.cpp
[[nodiscard]] Operation asyncCopy(const Decoding& decoding);
[[nodiscard]] Operation asyncGroup(const Decoding& decoding);

// bulk_copies.cpp
[[nodiscard]] Operation bulkCopy(const Decoding& decoding);
[[nodiscard]] Operation bulkGroup(const Decoding& decoding);
[[nodiscard]] Operation asyncStore(const Decoding& decoding);
[[nodiscard]] Operation proxyFence(const Decoding& decoding);

// mbarriers.cpp
[[nodiscard]] Operation mbarrierInit(const Decoding& decoding);
[[nodiscard]] Operation mbarrierInvalidate(const Decoding& decoding);
[[nodiscard]] Operation mbarrierUpdate(const Decoding& decoding);
[[nodiscard]] Operation mbarrierWait(const Decoding& decoding);
[[nodiscard]] Operation mbarrierAfterCopies(const Decoding& decoding);

// clusters.cpp
[[nodiscard]] Operation mapAddress(const Decoding& decoding);
[[nodiscard]] Operation rankOfAddress(const Decoding& decoding);
[[nodiscard]] Operation clusterBarrier(const Decoding& decoding);

// warpgroup_products.cpp
[[nodiscard]] Operation wgmma(const Decoding& decoding);
[[nodiscard]] Operation wgmmaGroup(const Decoding& decoding);

// exchanges.cpp
[[nodiscard]] Operation shuffle(const Decoding& decoding);
[[nodiscard]] Operation vote(const Decoding& decoding);
[[nodiscard]] Operation match(const Decoding& decoding);
[[nodiscard]] Operation reduce(const Decoding& decoding);
[[nodiscard]] Operation elect(const Decoding& decoding);

// barriers.cpp
[[nodiscard]] Operation barrier(const Decoding& decoding);

// matrix_copies.cpp
[[nodiscard]] Operation matrixCopy(const Decoding& decoding);
[[nodiscard]] Operation matrixTranspose(const Decoding& decoding);
[[nodiscard]] Operation wmmaCopy(const Decoding& decoding);

// matrix_products.cpp
[[nodiscard]] Operation mma(const Decoding& decoding);
[[nodiscard]] Operation wmmaProduct(const Decoding& decoding);

} // namespace decoders
} // namespace warplens::trace
