// The few instructions that make up most of any kernel, as loops over a whole warp. They compute what the general ones
// in core/kernel/ptx do, several times as fast. Like those, they may leave any bits above a result's width.

#include "core/base/words.hpp"
#include "core/kernel/sim/decoders.hpp"
#include "core/kernel/sim/execution.hpp"

#include <cmath>

namespace warplens::trace::decoders {
namespace {

/// `compute` takes as many sources as there are `Places`.
template <std::size_t... Places, class Compute>
Handler overLanes(const DataFlow& flow, Compute compute) {
    if (flow.sources.size() != sizeof...(Places) || flow.targets.size() != 1) {
        return {};
    }
    return
        [compute, terms = std::array{flow.sources[Places]...}, target = flow.targets[0]](const Execution& execution) {
            std::array<Lanes, sizeof...(Places)> scratch;
            const std::array sources{&execution.view(terms[Places], scratch[Places])...};
            Lanes results;
            for (std::size_t lane = 0; lane < results.size(); ++lane) {
                results[lane] = static_cast<Bits>(compute((*sources[Places])[lane]...));
            }
            execution.write(target, results);
        };
}

template <std::size_t... Places, class Compute>
Handler overFloats(const DataFlow& flow, Compute compute) {
    return overLanes<Places...>(flow, [compute](auto... sources) {
        const float result = compute(std::bit_cast<float>(static_cast<std::uint32_t>(sources))...);
        return std::isnan(result) ? 0x7FFFFFFFU : std::bit_cast<std::uint32_t>(result);
    });
}

template <class Compare>
Handler overInts(const DataFlow& flow, Compare compare) {
    return overLanes<0, 1>(flow, [compare](Bits left, Bits right) {
        return compare(static_cast<std::int32_t>(left), static_cast<std::int32_t>(right));
    });
}

Handler integerLoop(std::string_view opcode, const DataFlow& flow) {
    if (isAmong(opcode, "add.s32 add.u32 add.s64 add.u64")) {
        return overLanes<0, 1>(flow, std::plus());
    }
    if (isAmong(opcode, "sub.s32 sub.u32 sub.s64 sub.u64")) {
        return overLanes<0, 1>(flow, std::minus());
    }
    if (isAmong(opcode, "mul.lo.s32 mul.lo.u32 mul.lo.s64 mul.lo.u64")) {
        return overLanes<0, 1>(flow, std::multiplies());
    }
    if (isAmong(opcode, "shl.b32 shl.b64")) {
        return overLanes<0, 1>(flow,
                               [](Bits value, Bits by) { return (by & 0xFFFFFFFF) < 64 ? value << (by & 63) : 0; });
    }
    if (opcode == "cvt.s64.s32") {
        return overLanes<0>(flow, [](Bits value) { return std::int64_t{static_cast<std::int32_t>(value)}; });
    }
    return opcode == "cvt.u64.u32" ? overLanes<0>(flow, [](Bits value) { return value & 0xFFFFFFFF; }) : Handler();
}

Handler predicateLoop(std::string_view opcode, const DataFlow& flow) {
    if (opcode == "setp.lt.s32") {
        return overInts(flow, std::less());
    }
    if (opcode == "setp.eq.s32") {
        return overInts(flow, std::equal_to());
    }
    if (opcode == "setp.ne.s32") {
        return overInts(flow, std::not_equal_to());
    }
    return opcode == "not.pred" ? overLanes<0>(flow, [](Bits value) { return ~value & 1; }) : Handler();
}

Handler floatLoop(std::string_view opcode, const DataFlow& flow) {
    if (opcode == "add.f32") {
        return overFloats<0, 1>(flow, std::plus());
    }
    if (opcode == "mul.f32") {
        return overFloats<0, 1>(flow, std::multiplies());
    }
    return opcode == "fma.rn.f32"
               ? overFloats<0, 1, 2>(flow, [](float a, float b, float c) { return std::fma(a, b, c); })
               : Handler();
}

} // namespace

Handler wholeWarpLoop(std::string_view opcode, const DataFlow& flow) {
    for (const auto loop : {integerLoop, predicateLoop, floatLoop}) {
        if (Handler handler = loop(opcode, flow)) {
            return handler;
        }
    }
    return {};
}

} // namespace warplens::trace::decoders
