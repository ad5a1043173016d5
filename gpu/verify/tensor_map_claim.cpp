// The claim about one box of a tensor map.

#include "core/views/copy/tensor_map_figure.hpp"
#include "gpu/probes/tensor_map_probe.hpp"
#include "gpu/verify/claims.hpp"
#include "gpu/verify/judge.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// Law: each byte of shared memory has what the runs give it, the others are untouched, and the barrier got their sum.
void judgeBox(const TensorMap& claimed, const Measurement& measurement, Evidence& evidence) {
    constexpr std::int64_t guard = TensorMapProbe::guardBytes;
    const Table& measured = measurement.at("source");
    const std::int64_t spanBytes = claimed.rows() * claimed.pitchBytes();
    std::vector<std::int64_t> expected(std::max(std::ssize(measured), spanBytes + 2 * guard),
                                       TensorMapProbe::untouched);
    for (const auto& [sharedByte, globalByte, length] : runsOf(claimed)) {
        for (std::int64_t i = 0; i < length; ++i) {
            expected[guard + sharedByte - claimed.sharedOffset + i] =
                globalByte == ByteRun::fill ? TensorMapProbe::filled : globalByte + i;
        }
    }
    const auto ifRead = [](std::int64_t source) { return source >= 0 ? std::optional(source) : std::nullopt; };
    for (std::int64_t at = 0; at < std::ssize(expected); ++at) {
        const std::int64_t found = at < std::ssize(measured) ? measured[at] : TensorMapProbe::untouched;
        evidence.matches = evidence.matches && found == expected[at];
        if (found != expected[at] && at >= guard && at < guard + spanBytes) {
            addDifference(evidence, {.where = cellOfSharedByte(at - guard),
                                     .numbers = Numbers{Numbers::Kind::Byte, ifRead(expected[at]), ifRead(found)}});
            at |= tmaChunkBytes - 1; // One difference stands for its whole cell.
        }
    }
    evidence.matches = evidence.matches && measurement.at("barrier").at(0) == claimed.transactionBytes();
}

} // namespace

Claim tensorMapClaim(const TensorMap& claimed) {
    const auto judge = [claimed](const Measurement& measurement, Evidence& evidence) {
        judgeBox(claimed, measurement, evidence);
    };
    return {.checks = {Check{std::make_shared<const TensorMapProbe>(claimed), judge}},
            .scope =
                fmt::format("Every byte of the tensor carried its own offset, and the probe was told no layout. "
                            "The box was loaded as unsigned integers{}. Each byte arrived where the figure has "
                            "it, none around them changed, and {} bytes completed the barrier. No wgmma was run.",
                            claimed.fillsWithNan ? ", with zeros in place of NaN" : "", claimed.transactionBytes())};
}

} // namespace warplens
