#pragma once

// The events of a run. The simulator only runs the program; whatever checks or records it is an observer, and the
// simulator knows none of them.

#include "core/kernel/sim/execution.hpp"

namespace warplens::trace {

/// The threads towards which an access is atomic or a fence orders (PTX ISA, "Scope"). Each holds the one before.
/// The first two are SYCL's work-item and sub-group, and `.sys` counts as Device.
enum class Scope : std::uint8_t { Thread, Warp, Block, Cluster, Device };

/// The part that an access or a fence plays in the memory model (PTX ISA, "Memory Consistency Model").
struct Semantics {
    bool isStrong = false; ///< Relaxed, acquire, release, volatile or atomic.
    bool isVolatile = false;
    bool isReduction = false; ///< `red`, whose read is part of no acquire pattern.
    bool acquires = false;
    bool releases = false;
    Scope scope = Scope::Device;
};

inline constexpr int maxPayloadBytes = 32;
/// The bytes that each lane moves to or from memory.
using Payload = std::array<std::array<std::uint8_t, maxPayloadBytes>, warpSize>;

/// What an instruction asks of memory, for each of its lanes.
struct MemoryRequest {
    Op op = Op::Read;
    Space space = Space::Generic;
    int bytes = 4;
    std::size_t addressArgument = 0;
    Semantics semantics;
    int matrices = 0;        ///< For `ldmatrix` and `stmatrix`.
    bool isAsync = false;    ///< It is issued now, and lasts until its group has been waited for.
    bool isWarpWide = false; ///< As with `wmma`, PTX does not say which lane takes which element.
    bool continues = false;  ///< It is a further part of the instruction's last request.
    bool isCompareAndSwap = false;
    bool isExchange = false; ///< An atomic whose result does not depend on what the memory held.
};

using LaneOffsets = std::array<std::uint32_t, warpSize>;

/// Some lanes of one instruction have accessed one array.
struct ArrayAccess {
    const Execution& execution;
    const MemoryRequest& request;
    std::size_t array;
    Mask lanes;
    const LaneOffsets& offsets; ///< In bytes.
    const Payload& stored;      ///< What each lane of a write or an atomic left in memory.
    Mask unchanged;             ///< The lanes that left the memory as it was.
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

/// Some lanes of one instruction have accessed their own stacks.
struct StackAccess {
    const Execution& execution;
    const MemoryRequest& request;
    Mask lanes;
    const LaneOffsets& offsets;
    bool isUniform; ///< All lanes have the same offset.
};

/// A barrier lets its threads go on.
struct BarrierCompletion {
    const Block& block;
    std::size_t number;
    std::span<const Execution> waiting; ///< Without the threads that only arrived.

    [[nodiscard]] const Barrier& barrier() const { return block.barriers[number]; }
};

/// Sees what threads do to shared and global memory, and how they synchronize.
class Observer {
public:
    Observer() = default;
    Observer(const Observer&) = delete;
    Observer& operator=(const Observer&) = delete;
    virtual ~Observer() = default;

    virtual void blockStarted(const Block& /*block*/) {}
    virtual void blockFinished(const Block& /*block*/) {}

    /// For an asynchronous copy, this is its issue.
    virtual void accessed(const ArrayAccess& /*access*/) {}
    /// A lane has waited for the groups of asynchronous copies that are numbered below `groups`.
    virtual void copiesCompleted(const Execution& /*execution*/, int /*lane*/, std::uint32_t /*groups*/) {}
    virtual void fenced(const Execution& /*execution*/, const Semantics& /*fence*/) {}

    virtual void barrierReached(const Execution& /*execution*/, std::size_t /*number*/) {}
    virtual void barrierCompleted(const BarrierCompletion& /*completion*/) {}
    /// The lanes have met, and that orders their accesses: by `__syncwarp`, or around a load or store of `wmma`.
    virtual void warpSynchronized(const Execution& /*execution*/, Mask /*lanes*/) {}
    /// Before an operation of the kind WholeWarp, or one of the kind Exchange whose lanes have all come.
    virtual void collectiveStarted(const Execution& /*execution*/, const Operation& /*operation*/) {}
};

/// Where one number of a matrix fragment lies in the registers, and where in a payload.
struct ElementMapping {
    std::uint8_t lane = 0;
    std::uint8_t part = 0; ///< Which register of the argument.
    std::uint8_t byte = 0;
    std::uint8_t payloadLane = 0;
    std::uint8_t payloadByte = 0;
};

/// How the registers of one argument correspond to a payload.
struct Packing {
    std::size_t argument = 0;
    int unitBytes = 4;
    int units = 1;                        ///< Without routes, each lane has so many registers, one after the other.
    bool isSigned = false;                ///< A unit's sign is extended over its register.
    std::vector<ElementMapping> mappings; ///< For a matrix fragment.
    bool continues = false; ///< It fills further bytes of the registers that the instruction has begun to fill.
};

/// Also sees how values move through registers and local memory, which costs a call for each instruction.
class ValueObserver : public Observer {
public:
    /// Before an instruction with a guard, for all lanes that have come to it.
    virtual void guarding(const Execution& /*execution*/) {}
    /// Before each instruction, for the lanes that its guard lets through.
    virtual void executing(const Execution& /*execution*/, const Operation& /*operation*/) {}
    /// After an exchange, with what each executing lane got.
    virtual void exchanged(const Execution& /*execution*/, const Operation& /*operation*/,
                           const std::array<ExchangeResult, warpSize>& /*outcomes*/) {}

    // A store is packed() and transferring(), then accessed() or stackAccessed(). A load ends with unpacked() instead.
    virtual void packed(const Execution& /*execution*/, const Packing& /*packing*/) {}
    virtual void transferring(const Execution& /*execution*/, const MemoryRequest& /*request*/) {}
    virtual void stackAccessed(const StackAccess& /*access*/) {}
    virtual void unpacked(const Execution& /*execution*/, const Packing& /*packing*/) {}

    /// The lanes enter a function, whose registers and frame hold nothing yet.
    virtual void frameEntered(const Execution& /*entry*/) {}
    /// An argument or a result is passed, between two offsets of the stack.
    virtual void stackCopied(const Execution& /*execution*/, std::int64_t /*to*/, std::int64_t /*from*/,
                             std::int64_t /*bytes*/) {}
    /// The launch or the runtime has filled a parameter or a result.
    virtual void stackFilled(const Execution& /*execution*/, std::int64_t /*offset*/, std::int64_t /*bytes*/) {}
};

} // namespace warplens::trace
