#pragma once

// What one launch of a kernel did, as the simulator saw it.

#include "core/base/names.hpp"
#include "core/cute/analysis/ownership.hpp"
#include "core/hardware/banks.hpp"
#include "core/kernel/ptx/debug_info.hpp"
#include "core/kernel/trace/block_choice.hpp"
#include "core/kernel/trace/byte_set.hpp"
#include "core/kernel/trace/contents.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <deque>
#include <set>
#include <utility>

namespace warplens::trace {

using ptx::Bits;
using ptx::Space;

/// A bit for each lane of a warp.
using Mask = std::uint32_t;
/// The distance in bytes from the start of an array, or of a thread's stack.
using Offset = std::uint64_t;

template <class Visit>
void forEachLane(Mask lanes, const Visit& visit) {
    for (; lanes != 0; lanes &= lanes - 1) {
        visit(std::countr_zero(lanes));
    }
}

template <class Test>
[[nodiscard]] Mask lanesWhere(Mask among, const Test& test) {
    Mask lanes = 0;
    forEachLane(among, [&](int lane) { lanes |= test(lane) ? Mask{1} << lane : 0; });
    return lanes;
}

struct Dim3 {
    std::array<std::int64_t, 3> sides{1, 1, 1};

    [[nodiscard]] std::int64_t count() const { return sides[0] * sides[1] * sides[2]; }
    /// The x, y and z of the thread or block with that number, where x runs fastest.
    [[nodiscard]] std::array<std::int64_t, 3> placeOf(std::int64_t number) const {
        return {number % sides[0], number / sides[0] % sides[1], number / sides[0] / sides[1]};
    }
    /// The number of dimensions, up to the last one that is longer than 1. It is at least 1.
    [[nodiscard]] std::size_t rank() const { return sides[2] > 1 ? 3 : 1 + static_cast<std::size_t>(sides[1] > 1); }

    bool operator==(const Dim3&) const = default;
};

/// A buffer that was passed, or a variable in shared, global or constant memory.
struct Array {
    std::string name;
    Space space = Space::Global;
    ptx::SourceType type; ///< Its type, whose shape is row-major and has no unknown length.
    std::int64_t bytes = 0;
    Contents contents;             ///< Its bytes. This is empty for an array in shared memory.
    std::string symbol;            ///< Its name in the PTX. It is empty for a buffer.
    bool isInternal = false;       ///< True for an array that the compiler added, such as a string or a table of libm.
    std::int64_t sharedOffset = 0; ///< Where it starts in the block's shared memory, in bytes.
    std::string buffer;            ///< For a buffer, the name that it had in the launch that made it.
    std::size_t bufferNumber = 0;  ///< For a buffer, a number that identifies it in all launches.
    std::shared_ptr<const ptx::SourceType> pointee; ///< For a buffer, what the kernel takes its elements for, if known.
    /// For each byte of `contents`, its undefined bits. It is empty if all bits are defined.
    Contents undefinedBits;
    /// If this is set, blocks that were not traced may have written all other bytes, whose values are thus unknown.
    std::optional<ByteSet> knownBytes;

    [[nodiscard]] std::int64_t elements() const { return bytes / type.elementBytes; }
    /// Names the element at a byte offset, as in "tile[3][17]". The offset may lie outside the array.
    [[nodiscard]] std::string nameAt(std::int64_t offset) const;
    /// Names the member that starts at a byte offset, as in "bodies[3].x". If none does, it names the element.
    [[nodiscard]] std::string memberAt(std::int64_t offset) const;
    /// Its type as C++, such as "float[8][8]".
    [[nodiscard]] std::string typeText() const;
    /// How many numbers it holds, counting each member of each element.
    [[nodiscard]] std::size_t numbers() const { return elements() * type.fields.size(); }
    [[nodiscard]] const ptx::Field& fieldOf(std::size_t number) const {
        return type.fields[number % type.fields.size()];
    }
    [[nodiscard]] std::int64_t offsetOf(std::size_t number) const {
        return static_cast<std::int64_t>(number / type.fields.size()) * type.elementBytes + fieldOf(number).offset;
    }
    [[nodiscard]] Bits bitsOf(std::size_t number) const {
        return contents.numberAt(offsetOf(number), fieldOf(number).type.bits / 8);
    }
    [[nodiscard]] bool isKnown(std::size_t number) const {
        return !knownBytes || knownBytes->contains(offsetOf(number));
    }
};

enum class Op : std::uint8_t { Read, Write, Atomic };
inline constexpr Names<Op, 3> opNames{"an access", {"read", "write", "atomic"}};
inline constexpr Names<Op, 3> opVerbs{"an access", {"reads", "writes", "atomically updates"}};

/// What carries out an access. All but the thread itself go on while the thread does.
enum class Engine : std::uint8_t { Thread, AsyncCopy, BulkLoad, BulkStore, Wgmma };

/// One access to one array, by one instruction of one warp.
struct Access {
    std::uint32_t block = 0;
    /// The index in Trace::offsets of its first lane's offset. Those of its other lanes follow.
    std::uint32_t firstOffset = 0;
    Mask lanes = 0;
    std::int32_t line = 0;
    std::uint32_t barriers = 0;     ///< How many barriers the block had passed at this access.
    std::uint32_t site = 0;         ///< Identifies the instruction, together with the chain of calls that led to it.
    std::uint32_t firstWritten = 0; ///< The index in Trace::written of the first byte that it wrote. A read has none.
    std::uint8_t warp = 0;
    std::uint8_t array = 0;
    Op op = Op::Read;
    std::uint8_t bytes = 0;
    std::uint8_t matrices = 0; ///< The number of 8×8 matrices for `ldmatrix` and `stmatrix`, and otherwise 0.
    bool isWarpWide = false;   ///< True if PTX does not say which lane takes which element, as with `wmma`.
    bool continues = false;    ///< True if this is a further part of the same instruction as the access before it.
    Engine engine = Engine::Thread;
    bool isOfBarrier = false;    ///< True for an instruction on an mbarrier.
    std::uint8_t remoteRank = 0; ///< For another block's shared memory, 1 plus that block's rank in the cluster.

    bool operator==(const Access&) const = default;
};

struct BarrierPassed {
    std::uint32_t block = 0;
    std::int32_t line = 0;
};

/// The terms in which a launch is described, which are either CUDA's or SYCL's. SYCL's last dimension is CUDA's x.
struct Wording {
    std::size_t syclRank = 0; ///< The number of dimensions of a SYCL launch, or 0 for CUDA.

    [[nodiscard]] std::string_view thread() const { return syclRank > 0 ? "work-item" : "thread"; }
    [[nodiscard]] std::string_view warp() const { return syclRank > 0 ? "sub-group" : "warp"; }
    [[nodiscard]] std::string_view block() const { return syclRank > 0 ? "work-group" : "block"; }
    [[nodiscard]] std::string_view of(Space space) const;
    /// Writes the coordinates of a thread or a block, as in "1,2", with only the dimensions that the launch has.
    [[nodiscard]] std::string coordinatesOf(const Dim3& size, std::int64_t number) const;
    /// The same with parentheses if there are several, as in "(1,2)" or "7".
    [[nodiscard]] std::string placeOf(const Dim3& size, std::int64_t number) const;
};

struct ThreadId {
    std::uint32_t block = 0;
    std::uint32_t thread = 0;
};

/// A fault that a trace has found in a kernel.
struct Finding {
    enum class Kind : std::uint8_t {
        Race,
        UninitializedRead,
        OutOfBounds,
        BarrierDivergence,
        StepLimit,
        Misaligned,
        Assertion,
        Undefined,
        Deadlock,
        WrongResult,
        MissingFence,
        LayoutMismatch
    };

    Kind kind = Kind::Race;
    std::int32_t line = 0;
    std::string message;
    ThreadId thread;
    std::optional<ThreadId> other; ///< The thread that it races with, or that waits somewhere else.
    std::int32_t otherLine = 0;
    std::optional<std::size_t> array;
    std::int64_t index = 0;       ///< The index of the element in `array`.
    std::size_t access = 0;       ///< How many accesses its thread's block had made before it.
    std::int64_t count = 1;       ///< How many findings of this kind there were on these lines and this array.
    bool couldHangOrFault = true; ///< If true, the kernel must not be launched on a GPU.

    /// Findings with the same key are counted as one.
    using Key = std::tuple<Kind, std::optional<std::size_t>, std::int32_t, std::int32_t>;
    [[nodiscard]] Key key() const { return {kind, array, std::min(line, otherLine), std::max(line, otherLine)}; }
    void countWith(const Finding& alike) {
        count += alike.count;
        couldHangOrFault = couldHangOrFault || alike.couldHangOrFault;
    }
};

inline constexpr Names<Finding::Kind, 12> findingNames{
    "a finding",
    {"race", "uninitialized-read", "out-of-bounds", "barrier-divergence", "step-limit", "misaligned", "assertion",
     "undefined", "deadlock", "wrong-result", "missing-fence", "layout-mismatch"}};

/// What one line's accesses of one kind to one array cost: wavefronts in shared memory, sectors in global memory.
struct LineCost {
    std::int32_t line = 0;
    std::string array;
    Space space = Space::Global;
    Op op = Op::Read;
    std::int64_t requests = 0; ///< How many instructions of whole warps made those accesses.
    Cost cost;

    /// The first of those requests that is furthest above its ideal.
    struct Worst {
        WarpAccess access;
        Cost cost;
        std::uint32_t block = 0;
        std::int32_t warp = 0;
        std::int64_t arrayStart = 0; ///< The address of the array's first byte, on the scale of the access.
    } worst;

    std::size_t arrayIndex = 0;
    /// Other lines whose accesses the optimizer may have merged with these, in ascending order.
    std::set<std::int32_t> mergedLines;

    using Key = std::tuple<std::int32_t, std::size_t, Op>;
    [[nodiscard]] Key key() const { return {line, arrayIndex, op}; }
};

/// Adds further costs to `costs`, which are and stay in the order of their keys.
void addCosts(std::vector<LineCost>& costs, const std::vector<LineCost>& later);

/// How often, and where, the elements of one array were read and written. All three numbers count elements.
struct Reuse {
    std::int64_t reads = 0;
    std::int64_t writes = 0; ///< The writes, including atomics.
    /// How many different elements were read. Each block's shared memory counts separately.
    std::int64_t elementsRead = 0;
    std::set<std::pair<Op, std::int32_t>> lines; ///< Each kind of access, with each line that made one.
    // The next two are empty for shared memory.
    ByteSet readBytes;
    ByteSet writtenBytes;
};

/// How much a run has done. It is counted and not timed, so that what depends on it is the same on every machine.
struct Work {
    std::int64_t steps = 0;    ///< Instructions of whole warps.
    std::int64_t products = 0; ///< Multiplications within matrix instructions.
    std::int64_t warpAccesses = 0;
    std::int64_t laneAccesses = 0;
    std::int64_t writtenBytes = 0;

    Work& operator+=(const Work& other);
    /// The time that it takes to trace, in units of about 5 ns.
    [[nodiscard]] std::int64_t effort() const { return steps + products / 8 + 16 * warpAccesses + 2 * writtenBytes; }
    /// True if a trace's log has room for so many accesses.
    [[nodiscard]] bool fitsLog() const {
        return laneAccesses <= std::int64_t{1} << 25 && warpAccesses <= std::int64_t{1} << 22 &&
               writtenBytes <= std::int64_t{1} << 28;
    }
};

/// The last write to one byte.
struct Writer {
    ThreadId thread;
    std::int32_t line = 0;
    std::size_t access = 0; ///< How many accesses its block had made before it.
};

struct Trace {
    Dim3 grid;
    Dim3 block;
    /// The buffers come first, in the order of the arguments. The contents are those after the run.
    std::vector<Array> arrays;
    NumberSet clusters;            ///< The clusters that ran. Without `__cluster_dims__`, each block is one.
    std::int64_t tracedBlocks = 0; ///< How many blocks ran.
    bool skipsBlocks = false;      ///< True if only some blocks were chosen to run.
    Work work;
    std::vector<Reuse> reuse; ///< One for each array.
    /// By line, if they were asked for. They leave out what has no model: atomics in shared memory, constant memory and
    /// `wmma`.
    std::vector<LineCost> costs;
    std::optional<Writer> writer; ///< Of the byte that was asked for.

    bool isLogged = false;       ///< True if the next four, which are the log, hold all that ran.
    std::deque<Access> accesses; ///< The accesses block by block, and within a block in the order in which they ran.
    std::deque<Offset> offsets;  ///< The byte offset of each lane of each access.
    /// What each lane of a write or an atomic left in memory. A reversed run has none.
    std::deque<std::uint8_t> written;
    std::deque<BarrierPassed> barriers;

    std::string printed; ///< What the kernel printed with `printf`.
    Wording wording;
    std::vector<Finding> findings; ///< The first 64 findings of each kind.
    std::set<Finding::Key> unlistedFindings;
    std::vector<std::string> notes; ///< Remarks on things that are legal, but worth knowing.
    bool isComplete = true;         ///< False if a finding ended the run.
    std::int64_t blocksAtOnce = 1;  ///< How many blocks had to run at the same time, because some waited for others.
    bool hasAtomics = false;
    bool hasExcusableRaces = false; ///< True if a read is a race unless some block shows it to be a poll or a guess.
    bool hasRemoteWrites = false;   ///< True if a block has written the shared memory of another.
    bool hasPipelines = false;      ///< True if an mbarrier, a bulk copy, wgmma or the barrier of a cluster was used.
    bool restsOnUnknown = false; ///< True if it has read what skipped blocks of an earlier launch would have written.
    /// True if global memory was accessed in a way by which blocks can signal: atomically, as volatile, or in an order.
    bool hasSignals = false;
    ptx::SourceLines lines; ///< Says which file and line each `line` of the trace stands for.

    /// Calls `visit(thread in its block, offset)` for each lane. The lanes of a bulk copy or a wgmma are pieces of
    /// memory, which all count for the first thread of the warp.
    template <class Visit>
    void forEachLaneOf(const Access& access, const Visit& visit) const {
        auto offset = offsets.begin() + access.firstOffset;
        forEachLane(access.lanes, [&](int lane) {
            visit(static_cast<std::uint32_t>(access.warp * warpSize + (access.engine >= Engine::BulkLoad ? 0 : lane)),
                  static_cast<std::int64_t>(*offset++));
        });
    }

    /// True if what one block does may depend on what another has done.
    [[nodiscard]] bool hasDependentBlocks() const {
        return hasSignals || std::ranges::any_of(findings, [](const Finding& finding) {
                   return finding.other && finding.other->block != finding.thread.block;
               });
    }

    /// Names a thread, as in "thread (1,2) of block 3", with only the dimensions that the launch has.
    [[nodiscard]] std::string nameOf(ThreadId id) const;
    /// Adds a finding, or counts it with an earlier one of the same key. `describe` gives the message, and is called
    /// only for a new finding.
    template <class Describe>
    void report(Finding finding, const Describe& describe) {
        if (isNew(finding)) {
            finding.message = describe();
            findings.push_back(std::move(finding));
        }
    }
    void note(std::string text);
    /// Adds to what was printed, unless that is already too long.
    void print(std::string_view text);

private:
    [[nodiscard]] bool isNew(const Finding& finding);
};

} // namespace warplens::trace
