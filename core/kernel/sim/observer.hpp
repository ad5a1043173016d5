#pragma once

// The events of a run. The simulator only runs the program; whatever checks or records it is an observer, and the
// simulator knows none of them.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// The set of threads for which an access is atomic, or for which a fence orders (PTX ISA, "Scope"). Each scope
/// includes the one before it. The first two are SYCL's work-item and sub-group, and `.sys` counts as Device.
enum class Scope : std::uint8_t { Thread, Warp, Block, Cluster, Device };

/// The part that an access or a fence plays in the memory model (PTX ISA, "Memory Consistency Model").
struct Semantics {
    bool isStrong = false; ///< True for an access that is relaxed, acquiring, releasing, volatile or atomic.
    bool isVolatile = false;
    bool isReduction = false; ///< True for `red`, whose read cannot be part of an acquire pattern.
    bool acquires = false;
    bool releases = false;
    Scope scope = Scope::Device;
};

inline constexpr int maxPayloadBytes = 32;
/// The bytes that each lane moves to or from memory.
using Payload = std::array<std::array<std::uint8_t, maxPayloadBytes>, warpSize>;

/// The engine that carries out a bulk copy or a wgmma. The lanes of its accesses stand for pieces of memory, and not
/// for threads.
struct Agent {
    Engine engine = Engine::BulkLoad;
    SyncPoint point;      ///< The access lasts until this has completed its present phase.
    int lane = 0;         ///< The lane that has issued it.
    int swizzleBytes = 0; ///< The swizzle by which it takes shared memory, with 16 for none. It is 0 for mere bytes.
};

/// What an instruction asks of memory, for each of its lanes.
struct MemoryRequest {
    Op op = Op::Read;
    Space space = Space::Generic;
    int bytes = 4;
    std::size_t addressArgument = 0;
    Semantics semantics;
    int matrices = 0;        ///< The number of 8×8 matrices for `ldmatrix` and `stmatrix`, and otherwise 0.
    bool isAsync = false;    ///< True if the access is only issued now, and lasts until its group has been waited for.
    bool isWarpWide = false; ///< True if PTX does not say which lane takes which element, as with `wmma`.
    bool continues = false;  ///< True if this is a further part of the same instruction's previous request.
    bool isCompareAndSwap = false;
    bool isExchange = false;  ///< True for an atomic that stores a value which does not depend on what the memory held.
    bool isOfBarrier = false; ///< True for an instruction on an mbarrier.
    const Agent* agent = nullptr;

    [[nodiscard]] Engine engine() const {
        const Engine ofThread = isAsync ? Engine::AsyncCopy : Engine::Thread;
        return agent != nullptr ? agent->engine : ofThread;
    }
    /// The lane of the thread on whose behalf a lane of the access is made.
    [[nodiscard]] int threadLaneOf(int lane) const { return agent != nullptr ? agent->lane : lane; }
};

using LaneOffsets = std::array<Offset, warpSize>;

/// What the offsets of an access have in common, which lets an observer skip its loop over the lanes.
struct OffsetPattern {
    /// An array is cut into 64 equal granules. This has a bit for each one that is touched.
    Bits granules = 0;
    Offset anyBits = 0; ///< The bits that are set in any lane's offset.
    bool isUniform = false;
    bool isContiguous = false; ///< True if all 32 lanes take part, and each one's bytes follow those of the one before.
};

/// The size of an array's granules, as a power of two. No aligned access is larger.
[[nodiscard]] inline int log2GranuleOf(const Array& array) {
    return 64 - std::countl_zero(static_cast<Bits>(std::max<std::int64_t>(array.bytes - 1, 2047)) / 64);
}

/// The event that some lanes have accessed one array with one instruction.
struct ArrayAccess {
    const Execution& execution;
    const MemoryRequest& request;
    const Block& owner; ///< For shared memory, the block that has it. Otherwise the executing one.
    std::size_t array;
    Mask lanes;
    /// Each lane's offset into the array, in bytes. A lane that takes no part repeats the offset of the first that
    /// does.
    const LaneOffsets& offsets;
    const OffsetPattern& pattern;
    const Payload& stored; ///< What each lane of a write or an atomic left in memory.
    Mask unchanged;        ///< The lanes that left the memory as it was.
};

/// Calls `visit(lane)` in the order in which the lanes of one instruction take their turns at memory.
template <class Visit>
void forEachTurn(const LaunchState& launch, Mask lanes, const Visit& visit) {
    while (lanes != 0) {
        const int lane = launch.isReversed ? warpSize - 1 - std::countl_zero(lanes) : std::countr_zero(lanes);
        lanes ^= maskOf(lane);
        visit(lane);
    }
}

/// The event that some lanes have accessed their own stacks with one instruction.
struct StackAccess {
    const Execution& execution;
    const MemoryRequest& request;
    Mask lanes;
    const LaneOffsets& offsets;
    bool isUniform; ///< True if all lanes have the same offset.
};

/// The event that a barrier is complete, and releases its threads.
struct BarrierCompletion {
    const Block& block;
    std::size_t number;
    /// The lanes that wait at the barrier. Those that only arrived are not among them.
    std::span<const Execution> waiting;

    [[nodiscard]] const Barrier& barrier() const { return block.barriers[number]; }
};

/// Receives the events of a run: what threads do to shared and global memory, and how they synchronize.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    virtual void blockStarted(const Block& /*block*/) {}
    virtual void blockFinished(const Block& /*block*/) {}
    /// Is called when each warp of a block has had a turn.
    virtual void roundFinished(const Block& /*block*/) {}

    /// Is called after each access to an array. For an asynchronous copy, it is called when the copy is issued.
    virtual void accessed(const ArrayAccess& /*access*/) {}
    /// Is called when a lane has waited for all its groups of asynchronous copies with numbers below `groups`.
    virtual void copiesCompleted(const Execution& /*execution*/, int /*lane*/, std::uint32_t /*groups*/) {}
    virtual void fenced(const Execution& /*execution*/, const Semantics& /*fence*/) {}

    /// Is called at `fence.proxy.async`.
    virtual void proxyFenced(const Execution& /*execution*/) {}

    /// Is called when lanes arrive at a point. Unless they `release`, they pass on only what their last fence released.
    virtual void arrived(const Execution& /*execution*/, const SyncPoint& /*point*/, bool /*releases*/) {}
    /// Is called when a lane makes all its `cp.async` so far complete on an mbarrier.
    virtual void copiesHandedOver(const Execution& /*execution*/, int /*lane*/, const SyncPoint& /*point*/) {}
    /// Is called when a phase has all that it needs, or when a group is committed. `execution` has brought that about.
    virtual void phaseCompleted(const Execution& /*execution*/, const SyncPoint& /*point*/) {}
    /// Is called when lanes have waited for a completed phase: the last, or one that is `phasesBack` before it.
    virtual void phaseAwaited(const Execution& /*execution*/, const SyncPoint& /*point*/, std::size_t /*phasesBack*/) {}

    virtual void barrierReached(const Execution& /*execution*/, std::size_t /*number*/) {}
    virtual void barrierCompleted(const BarrierCompletion& /*completion*/) {}
    /// Is called when lanes synchronize in a way that orders their accesses: by `__syncwarp`, or around a load or store
    /// of `wmma`.
    virtual void warpSynchronized(const Execution& /*execution*/, Mask /*lanes*/) {}
    /// Is called before an operation of the kind WholeWarp, and before an Exchange once all its lanes have arrived.
    virtual void collectiveStarted(const Execution& /*execution*/, const Operation& /*operation*/) {}
};

/// Says where one number of a matrix fragment lies in the registers, and where it lies in a Payload.
struct ElementMapping {
    std::uint8_t lane = 0;
    std::uint8_t part = 0; ///< The index of the register among those of the argument.
    std::uint8_t byte = 0;
    std::uint8_t payloadLane = 0;
    std::uint8_t payloadByte = 0;
};

/// How the registers of one argument correspond to a payload.
struct Packing {
    std::size_t argument = 0;
    int unitBytes = 4;
    /// If there are no mappings, each lane has this many registers, which lie one after the other in its payload.
    int units = 1;
    bool isSigned = false;                ///< True if a loaded unit's sign is extended over its whole register.
    std::vector<ElementMapping> mappings; ///< The place of each number, if the argument is a matrix fragment.
    /// True if this fills further bytes of registers that the same instruction has begun to fill.
    bool continues = false;
};

/// An Observer that also sees how values move through registers and local memory. It is not told of every instruction:
/// the commonest ones run silently if the RegisterFile and the Stacks have none of their sources as tainted.
class ValueObserver : public Observer {
public:
    /// If true, no access to a stack runs silently.
    [[nodiscard]] virtual bool wantsCleanStacks() const { return true; }

    /// Is called before an instruction that has a guard predicate, for all lanes that have reached it.
    virtual void guarding(const Execution& /*execution*/) {}
    /// Is called before an instruction, for the lanes that its guard lets through. Loads and stores have their own
    /// events.
    virtual void executing(const Execution& /*execution*/, const Operation& /*operation*/) {}
    /// Is called after an exchange, with the result of each executing lane.
    virtual void exchanged(const Execution& /*execution*/, const Operation& /*operation*/,
                           const std::array<ExchangeResult, warpSize>& /*outcomes*/) {}

    // A store calls packed() and transferring(), and then accessed() or stackAccessed(). A load does not call packed(),
    // and ends with unpacked().
    virtual void packed(const Execution& /*execution*/, const Packing& /*packing*/) {}
    virtual void transferring(const Execution& /*execution*/, const MemoryRequest& /*request*/) {}
    virtual void stackAccessed(const StackAccess& /*access*/) {}
    virtual void unpacked(const Execution& /*execution*/, const Packing& /*packing*/) {}

    /// Is called when a wgmma has read pieces of its operand A or B. The piece of each lane starts in `rows[lane]`, and
    /// either lies in that row or has one number of each of `rowsPerPiece`.
    virtual void operandRead(const Execution& /*execution*/, std::size_t /*operand*/,
                             const std::array<int, warpSize>& /*rows*/, int /*rowsPerPiece*/) {}
    /// Is called after a wgmma, which takes its old result as C if it `accumulates`.
    virtual void multiplied(const Execution& /*execution*/, const DataFlow& /*flow*/, bool /*accumulates*/) {}

    /// Is called when lanes enter a function, whose registers and frame hold nothing yet.
    virtual void frameEntered(const Execution& /*entry*/) {}
    /// Is called when an argument or a result is copied from one offset of the stack to another.
    virtual void stackCopied(const Execution& /*execution*/, std::int64_t /*to*/, std::int64_t /*from*/,
                             std::int64_t /*bytes*/) {}
    /// Is called when the launch has filled a parameter, or a function of the runtime has filled its result.
    virtual void stackFilled(const Execution& /*execution*/, std::int64_t /*offset*/, std::int64_t /*bytes*/) {}
};

} // namespace warplens::trace
