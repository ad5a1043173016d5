#pragma once

#include "core/figure/model/evidence.hpp"
#include "core/kernel/trace/launch.hpp"
#include "core/kernel/trace/source_outline.hpp"

#include <functional>

namespace warplens::trace {

/// What a SYCL source says of a buffer that a launch uses.
struct Declared {
    std::string name; ///< The name of the accessor or the pointer.
    std::string buffer;
    bool isUsm = false; ///< True for a USM pointer, about which the source declares nothing more.
    bool reads = true;
    bool writes = true;
    bool isUninitialised = false; ///< True if the accessor has the property `no_init`.
    bool hasHostData = false;
};

/// The names of the accessors whose buffers lose their contents, because every accessor to them in the launch has
/// `no_init`.
[[nodiscard]] std::vector<std::string> discardedBuffers(std::span<const Declared> declared);

/// Says what the checks of a trace cover, so that an absence of findings is not taken to mean more than it does.
struct Coverage {
    std::vector<std::string> checked;
    std::vector<std::string> notChecked;
};

/// The form of a kernel's code that a trace ran.
enum class CodeForm : std::uint8_t {
    Unoptimized,
    Optimized, ///< The unoptimized code would have been too large.
    Given,     ///< The source is PTX.
};
inline constexpr Names<CodeForm, 3> codeFormNames{"a form of code", {"unoptimized", "optimized", "given"}};

[[nodiscard]] std::string_view sentenceOn(CodeForm code);

/// The parts of a launch that the user of a command has left out, written as its options.
struct TakenLaunch {
    using Option = std::pair<std::string, std::string>;

    std::string place; ///< Where the source has the launch, such as "line 9".
    std::vector<Option> fromSource;
    std::vector<Option> guessed;
};

[[nodiscard]] std::vector<std::string> sentencesOn(const TakenLaunch& taken);

/// One launch that was traced.
struct Report {
    std::string kernel;
    ptx::Module module;
    Setup setup;
    Trace trace;
    std::vector<LineCost> costs; ///< The costs of each line, which come from a run of the optimized code.
    std::vector<Declared> declared;
    bool isGuessed =
        false; ///< True if warplens guessed some of the launch, so that a finding may be the guess's fault.
    CodeForm code = CodeForm::Unoptimized;
    TakenLaunch taken;
    bool isCaptured = false;
};

[[nodiscard]] Coverage coverageOf(const Report& report);

/// The size of the whole launch in threads along x, y and z, and the number of the thread `id` within that.
[[nodiscard]] std::pair<Dim3, std::int64_t> globalPlaceOf(const Trace& trace, ThreadId id);

/// Adds to `report` the costs from a run of the optimized code. It also adds that run's misaligned vectors, which the
/// unoptimized code accesses in pieces.
void addOptimized(Report& report, const Trace& optimized);

/// Launches that were traced in order, over the same buffers.
struct Sequence {
    // The first three members are what the sequence was made from. The TracePlan::place of its plans is not set.
    std::string source;
    std::vector<std::string> definitions;
    TracePlan asked;

    TracePlan plan;              ///< The plan with guesses in its blanks, and with the headers that were read.
    std::deque<Report> launches; ///< The traced launches. If a finding stopped one, it is the last.
    /// The buffers and variables after the last launch, in the order in which they first appeared.
    std::vector<Array> memory;
    SourceOutline outline;

    /// What the optimized code will add to the last launch, while that is still being compiled.
    struct PendingCosts {
        std::function<bool()> areReady;
        std::function<void(Report&)> addTo; ///< Waits for them. Throws InputError if ptxas refuses the code.
    };
    std::optional<PendingCosts> pendingCosts;

    /// A copy with the pending costs added. It waits for them, and throws as they do.
    [[nodiscard]] std::shared_ptr<const Sequence> withCosts() const;
    [[nodiscard]] bool hasFindings() const;
};

/// Gives a text such as "race: thread 3 reads … (and 7 more like it)".
[[nodiscard]] std::string toString(const Finding& finding);
/// Gives a text such as "Checked: races, …. Not checked: other inputs, …."
[[nodiscard]] std::string toString(const Coverage& coverage);
/// Gives "24 of 16384 blocks" if some blocks were skipped, and otherwise "16384 blocks".
[[nodiscard]] std::string tracedBlocksText(const Trace& trace);
/// The numbers of the blocks that ran, as in "0-2,17".
[[nodiscard]] std::string tracedBlocksList(const Report& report);
/// Gives a text such as "read tile: 4 requests, 8 wavefronts where 4 would do".
[[nodiscard]] std::string toString(const LineCost& cost, const ptx::SourceLines& lines);
/// Gives a text such as "128 reads (2 per element), 0 writes". The average is over the elements that are read at all.
[[nodiscard]] std::string toString(const Reuse& reuse);

/// Writes a number with `digits` significant digits.
[[nodiscard]] std::string roundedText(ptx::Type type, Bits bits, int digits);

/// Writes one of an array's numbers as the shortest text that reads back as the same number.
[[nodiscard]] std::string numberText(const Array& array, std::size_t number);

/// The first and the last element that a lane touches.
[[nodiscard]] inline std::pair<std::int64_t, std::int64_t> elementsAt(const Array& array, const Access& access,
                                                                      std::int64_t offset) {
    const std::int64_t size = array.type.elementBytes;
    const std::int64_t first = offset / size;
    return {first, offset + access.bytes <= (first + 1) * size ? first : (offset + access.bytes - 1) / size};
}

} // namespace warplens::trace
