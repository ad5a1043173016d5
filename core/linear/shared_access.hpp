#pragma once

// The instructions with which Triton moves a tensor between registers and shared memory on NVIDIA's GPUs.

#include "core/hardware/banks.hpp"
#include "core/linear/triton_type.hpp"

namespace warplens::linear {

struct SharedAccess {
    AccessKind kind;
    bool isAsync = false;
    bool transposes = false;
    int elementBits = 0;
    /// Maps (register, lane, warp) to the index of an element, where each instruction takes the next `kind.bytes` of a
    /// lane's registers. For `ldmatrix` and `stmatrix`, a lane has the row whose address it gives.
    LinearLayout elements;
};

/// A tensor, how it is moved, and which instructions may move it.
struct AccessRequest {
    LinearLayout tensor;
    MemoryUse use;
    int elementBits = 0;
    int sm = 0; ///< The compute capability.
    /// Only plain loads and stores are used, and none are joined. That is what Gluon's `bank_conflicts` counts.
    bool isPlain = false;
};

/// Takes `ldmatrix` or `stmatrix` where the layouts allow it, and otherwise the widest vector. Throws InputError where
/// the bank model does not cover Triton's choice.
[[nodiscard]] SharedAccess accessOf(const AccessRequest& request, const TritonType& buffer);

/// Names the instruction, as in "ldmatrix.x4.trans".
[[nodiscard]] std::string instructionOf(const SharedAccess& access);

struct AccessCost {
    Cost wavefronts;
    std::int64_t instructions = 0;
    int ways = 1; ///< The n of the worst n-way conflict.
};

/// What all the warps of one CTA spend on the access.
[[nodiscard]] AccessCost costOf(const SharedAccess& access, const TritonType& buffer);

/// Lists the swizzles under which all the requests together take fewer wavefronts than on `buffer`, the best first.
/// They keep the order of its dimensions. For an `nvmma_shared` buffer, those that wgmma and TMA accept win a tie. None
/// is sought for a buffer that a cluster shares.
[[nodiscard]] std::vector<TritonType> betterSwizzles(const TritonType& buffer, std::span<const AccessRequest> requests);

} // namespace warplens::linear
