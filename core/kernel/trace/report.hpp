#pragma once

#include "core/figure/model/evidence.hpp"
#include "core/hardware/banks.hpp"
#include "core/kernel/trace/launch.hpp"

namespace warplens::trace {

/// What one line's accesses of one kind to one array cost: wavefronts in shared memory, sectors in global memory.
struct LineCost {
    std::int32_t line = 0;
    std::string array;
    Space space = Space::Global;
    Op op = Op::Read;
    std::int64_t requests = 0; ///< Instructions of whole warps.
    Cost cost;
};

/// By line. Leaves out what has no model: atomics in shared memory, constant memory and `wmma`.
[[nodiscard]] std::vector<LineCost> costsOf(const Trace& trace);

/// In elements.
struct Reuse {
    std::int64_t reads = 0;
    std::int64_t writes = 0;       ///< Atomics too.
    std::int64_t elementsRead = 0; ///< Different ones. Each block has its own shared memory.
};

/// For each array.
[[nodiscard]] std::vector<Reuse> reuseOf(const Trace& trace);

/// What a SYCL source says of a buffer that a launch uses.
struct Declared {
    std::string name; ///< Of the accessor or the pointer.
    std::string buffer;
    bool isUsm = false; ///< Then it says no more.
    bool reads = true;
    bool writes = true;
    bool isUninitialised = false; ///< `no_init`
    bool hasHostData = false;
};

/// The accessors whose buffers lose their contents: those for which every accessor of the launch says `no_init`.
[[nodiscard]] std::vector<std::string> discardedBuffers(std::span<const Declared> declared);

/// What the checks of a trace vouch for, so that an absence of findings is not taken for more.
struct Coverage {
    std::vector<std::string> checked;
    std::vector<std::string> notChecked;
};

[[nodiscard]] Coverage coverageOf(const Trace& trace);

/// One launch that was traced.
struct Report {
    std::string kernel;
    ptx::Module module;
    Setup setup;
    Trace trace;
    std::vector<LineCost> costs; ///< From the optimized code.
    std::vector<Reuse> reuse;
    std::vector<Declared> declared;
};

/// All threads of the launch as one box, and the number of one of them in that.
[[nodiscard]] std::pair<Dim3, std::int64_t> globalPlaceOf(const Trace& trace, ThreadId id);

/// Takes the costs from a run of the optimized code, and its misaligned vectors, which the other has in pieces.
void addOptimized(Report& report, const Trace& optimized);

/// Launches that were traced in order, over the same buffers.
struct Sequence {
    // What it was made from. The plan has no place.
    std::string source;
    std::vector<std::string> definitions;
    TracePlan asked;

    TracePlan plan;              ///< With guesses in its blanks, and the headers that were read.
    std::deque<Report> launches; ///< None follows one that a finding has stopped.
    std::vector<Array> memory;   ///< The buffers and variables at the end, in the order in which they came up.

    [[nodiscard]] bool hasFindings() const;
};

/// "race: thread 3 reads … (and 7 more like it)".
[[nodiscard]] std::string toString(const Finding& finding);
/// "Checked: races, …. Not checked: other inputs, …."
[[nodiscard]] std::string toString(const Coverage& coverage);
/// "read tile: 4 requests, 8 wavefronts where 4 would do".
[[nodiscard]] std::string toString(const LineCost& cost);
/// "128 reads (2 an element), 0 writes". Only the elements that are read count.
[[nodiscard]] std::string toString(const Reuse& reuse);

/// A number to so many significant digits.
[[nodiscard]] std::string roundedText(ptx::Type type, Bits bits, int digits);

/// The shortest text that gives the number again.
[[nodiscard]] std::string numberText(const Array& array, std::size_t number);

/// The first and the last element that a lane touches.
[[nodiscard]] inline std::pair<std::int64_t, std::int64_t> elementsAt(const Array& array, const Access& access,
                                                                      std::int64_t offset) {
    const auto size = static_cast<std::uint32_t>(array.type.elementBytes);
    const std::int64_t first = static_cast<std::uint32_t>(offset) / size;
    return {first, offset + access.bytes <= (first + 1) * size ? first : (offset + access.bytes - 1) / size};
}

} // namespace warplens::trace
