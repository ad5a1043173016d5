#include "core/kernel/tracer/results.hpp"

#include "core/base/text.hpp"
#include "core/kernel/run/interpreter.hpp"

#include <fmt/core.h>

#include <cmath>

namespace warplens::trace {
namespace {

/// The lower quartile of the magnitudes of some finite numbers from all over. Where terms cancel, a sum's error has
/// their size and not its own.
double typicalOf(const NpyArray& values) {
    constexpr std::size_t samples = 1021;
    std::vector<double> magnitudes;
    for (std::size_t i = 0; i < values.numbers(); i += values.numbers() / samples | 1U) {
        if (const double value = values.type.toDouble(values.bitsOf(i)); std::isfinite(value)) {
            magnitudes.push_back(std::abs(value));
        }
    }
    std::ranges::sort(magnitudes);
    return magnitudes.empty() ? 0 : magnitudes[magnitudes.size() / 4];
}

/// Two units in the last place, or what a long sum in another order may differ by.
double defaultToleranceOf(ptx::Type type) {
    if (!type.isFloat()) {
        return 0;
    }
    return std::max(type.bits == 64 ? 1e-12 : 1e-5, std::ldexp(2.0, -type.fractionBits));
}

struct Comparison {
    std::size_t compared = 0;
    std::size_t wrong = 0;
    std::size_t firstWrong = 0;
    double tolerance = 0;
};

Comparison compareResult(const Array& array, const Expectation& expectation) {
    const NpyArray& wanted = *expectation.values;
    const double typical = typicalOf(wanted);
    Comparison result;
    for (const ptx::Field& field : array.type.fields) {
        const double ofTypes =
            field.type.isFloat() ? std::max(defaultToleranceOf(field.type), defaultToleranceOf(wanted.type)) : 0;
        result.tolerance = expectation.tolerance.value_or(std::max(result.tolerance, ofTypes));
    }
    for (std::size_t i = 0; i < array.numbers(); ++i) {
        if (!array.isKnown(i)) {
            continue;
        }
        const ptx::Type type = array.fieldOf(i).type;
        const double got = type.toDouble(array.bitsOf(i));
        const double want = wanted.type.toDouble(wanted.bitsOf(i));
        const double slack =
            type.isFloat() || expectation.tolerance ? result.tolerance * (std::abs(want) + typical) : 0;
        const bool areIntegers = !type.isFloat() && !wanted.type.isFloat() && !expectation.tolerance;
        const bool isRight = areIntegers ? type.extended(array.bitsOf(i)) == wanted.type.extended(wanted.bitsOf(i))
                                         : got == want || (std::isnan(got) && std::isnan(want)) ||
                                               (std::isfinite(want) && std::abs(got - want) <= slack);
        ++result.compared;
        result.firstWrong = result.wrong == 0 ? i : result.firstWrong;
        result.wrong += isRight ? 0 : 1;
    }
    return result;
}

void reportWrongResult(Report& report, const Expectation& expectation, const Comparison& comparison,
                       const Catalogue& catalogue) {
    Trace& trace = report.trace;
    const Array& array = trace.arrays[expectation.array];
    const std::size_t number = comparison.firstWrong;
    const std::int64_t offset = array.offsetOf(number);
    const std::optional<Writer> writer = trace.reuse[expectation.array].writtenBytes.contains(offset)
                                             ? run(report.module, report.setup, catalogue,
                                                   {.runsChecks = false,
                                                    .keepsLog = false,
                                                    .clusters = trace.clusters,
                                                    .watchedByte = std::pair(expectation.array, offset)})
                                                   .writer
                                             : std::nullopt;
    const Writer last = writer.value_or(Writer());
    const Finding finding{.kind = Finding::Kind::WrongResult,
                          .line = last.line,
                          .thread = last.thread,
                          .array = expectation.array,
                          .index = offset / array.type.elementBytes,
                          .access = last.access,
                          .count = static_cast<std::int64_t>(comparison.wrong),
                          .couldHangOrFault = false};
    const std::string got = roundedText(array.fieldOf(number).type, array.bitsOf(number), 9);
    const std::string want = roundedText(expectation.values->type, expectation.values->bitsOf(number), 9);
    trace.report(finding, [&] {
        return writer ? fmt::format("{} writes {} to {}, where {} has {}", trace.nameOf(last.thread), got,
                                    array.memberAt(offset), expectation.file, want)
                      : fmt::format("no {} writes {}, which stays {} where {} has {}", trace.wording.thread(),
                                    array.memberAt(offset), got, expectation.file, want);
    });
}

} // namespace

void checkResults(Report& report, const Catalogue& catalogue) {
    for (const Expectation& expectation :
         report.trace.isComplete ? report.setup.expectations : std::vector<Expectation>()) {
        const Array& array = report.trace.arrays[expectation.array];
        const Comparison comparison = compareResult(array, expectation);
        if (comparison.wrong > 0) {
            reportWrongResult(report, expectation, comparison, catalogue);
        } else if (comparison.compared == 0) {
            report.trace.note(fmt::format("{} was not compared with {}, since none of its values is known.", array.name,
                                          expectation.file));
        } else {
            report.trace.note(fmt::format(
                "{} agrees with {} in {}{}.", array.name, expectation.file,
                comparison.compared == array.numbers()
                    ? fmt::format("all {} values", array.numbers())
                    : fmt::format("the {} of its {} values that are known", comparison.compared, array.numbers()),
                comparison.tolerance > 0 ? fmt::format(", with a tolerance of {:.2g}", comparison.tolerance) : ""));
        }
    }
}

void noteUnwrittenOutputs(Sequence& sequence) {
    for (const Array& buffer : sequence.memory) {
        ByteSet written;
        Trace* lastWriter = nullptr;
        bool isOutput = buffer.symbol.empty() && !buffer.knownBytes;
        for (Report& report : sequence.launches) {
            for (std::size_t i = 0; i < report.trace.arrays.size(); ++i) {
                const Reuse& reuse = report.trace.reuse[i];
                if (const Array& array = report.trace.arrays[i];
                    array.symbol.empty() && array.bufferNumber == buffer.bufferNumber && reuse.writes > 0) {
                    // The size of a guessed buffer says nothing.
                    isOutput = isOutput && reuse.reads == 0 && report.trace.isComplete && !report.isGuessed;
                    written.insert(reuse.writtenBytes);
                    lastWriter = &report.trace;
                }
            }
        }
        const std::int64_t size = buffer.type.elementBytes;
        const std::int64_t unwritten = buffer.elements() - written.elements(size);
        if (!isOutput || lastWriter == nullptr || unwritten == 0) {
            continue;
        }
        std::int64_t first = 0;
        written.forEachRun([&](Offset begin, Offset end) {
            first = static_cast<std::int64_t>(begin) / size <= first
                        ? (static_cast<std::int64_t>(end) + size - 1) / size
                        : first;
        });
        lastWriter->note(fmt::format(
            "Of the {} elements of {}, {} never written, the first being {}.", buffer.elements(), buffer.name,
            unwritten == 1 ? "1 is" : fmt::format("{} are", unwritten), buffer.nameAt(first * size)));
    }
}

} // namespace warplens::trace
