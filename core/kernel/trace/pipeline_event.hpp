#pragma once

#include "core/kernel/trace/trace.hpp"

namespace warplens::trace {

/// Something that one warp did, and that orders a pipeline.
struct PipelineEvent {
    enum class Kind : std::uint8_t {
        Load,         ///< It starts a copy that completes on an mbarrier.
        Store,        ///< It starts a bulk store.
        Product,      ///< It starts the first wgmma of a group.
        Arrive,       ///< It arrives at an mbarrier.
        Wait,         ///< It has waited for a phase of an mbarrier.
        ProductsDone, ///< It has waited for groups of wgmma.
        StoresDone,   ///< It has waited for bulk groups.
        Fence,        ///< It passes `fence.proxy.async`.
        Sync,         ///< It has passed a barrier of the block or of the cluster.
    };

    Kind kind = Kind::Load;
    std::uint32_t warp = 0;
    std::int32_t line = 0;
    std::uint32_t barrier = 0; ///< The offset of its mbarrier in shared memory, if it has one.
    /// The phase of that mbarrier, or the number of the group or of the block's barrier. It is the last one that a
    /// wait covers, and -1 if that is none.
    std::int64_t phase = 0;
    std::size_t access = 0; ///< How many accesses its block had made before its own, or before it if it has none.
    bool isRemote = false;  ///< True if the mbarrier is another block's.
};

} // namespace warplens::trace
