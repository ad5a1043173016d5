#include "core/kernel/tracer/trials.hpp"

#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/trace/report.hpp"

#include <fmt/core.h>

namespace warplens::trace {
namespace {

constexpr std::size_t trialBufferBytes = std::size_t{1} << 20U;
constexpr std::int64_t trialSteps = std::int64_t{1} << 22U;

Trace trialOf(const GuessedKernel& kernel, Guesses guesses, std::optional<std::int64_t> onlyBlock) {
    std::set<std::string> open;
    for (const Question& question : kernel.formWith(guesses).questions) {
        if (const std::string_view type = openBufferType(question); !type.empty()) {
            guesses.arguments[question.name] = fmt::format("{}[7]", type); // The default contents repeat after 7.
            open.insert(question.name);
        }
    }
    const LaunchText text = kernel.formWith(guesses).filled;
    const Launch launch{.grid = parseDim3(text.grid),
                        .block = parseDim3(text.block),
                        .sharedBytes = text.sharedBytes.value_or(0),
                        .arguments = text.arguments,
                        .maxSteps = trialSteps,
                        .architecture = kernel.architecture};
    Setup setup = setUp(kernel.module, kernel.kernel, kernel.info, launch, kernel.earlier);
    for (Array& array : setup.arrays) {
        if (array.symbol.empty() && open.contains(array.name)) {
            while (std::cmp_less(array.bytes, trialBufferBytes)) {
                array.bytes *= 2;
            }
            array.contents = array.contents.resized(array.bytes);
            array.type.shape = {array.elements()};
        }
    }
    return run(kernel.module, setup, kernel.catalogue, {.runsChecks = false, .onlyBlock = onlyBlock});
}

} // namespace

std::string_view openBufferType(const Question& question) {
    const bool isOpen = question.given.empty() && question.guess.ends_with(']');
    return isOpen ? std::string_view(question.guess).substr(0, question.guess.find('[')) : "";
}

std::vector<Footprint> footprintsOf(const GuessedKernel& kernel, const Guesses& guesses,
                                    std::optional<std::int64_t> onlyBlock) {
    constexpr std::uint8_t isRead = 1;
    constexpr std::uint8_t isWritten = 2;
    Trace trace;
    try {
        trace = trialOf(kernel, guesses, onlyBlock);
    } catch (const InputError&) {
        return {}; // If the real launch has the same fault, it reports it.
    }
    std::vector<std::vector<std::uint8_t>> uses(trace.arrays.size());
    for (const Access& access : trace.accesses) {
        std::vector<std::uint8_t>& own = uses[access.array];
        trace.forEachLaneOf(access, [&](std::uint32_t /*thread*/, std::int64_t offset) {
            const auto [first, last] = elementsAt(trace.arrays[access.array], access, offset);
            own.resize(std::max<std::size_t>(own.size(), last + 1));
            for (std::int64_t index = first; index <= last; ++index) {
                own[index] |= access.op == Op::Read ? isRead : isWritten;
            }
        });
    }
    std::vector<Footprint> footprints;
    for (std::size_t array = 0; array < uses.size(); ++array) {
        Footprint footprint{trace.arrays[array].name, trace.arrays[array].space, trace.arrays[array].elements()};
        for (std::int64_t index = 0; index < std::ssize(uses[array]); ++index) {
            if (uses[array][index] != 0) {
                footprint.touched.push_back(index);
            }
            if ((uses[array][index] & isWritten) != 0) {
                footprint.written.push_back(index);
            }
        }
        if (!footprint.touched.empty()) {
            footprints.push_back(std::move(footprint));
        }
    }
    return footprints;
}

} // namespace warplens::trace
