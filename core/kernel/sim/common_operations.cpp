// The few instructions that make up most of any kernel, as loops over a whole warp. They compute what the general ones
// in core/kernel/ptx do, several times as fast. Like those, they may leave any bits above a result's width.

#include "core/base/words.hpp"
#include "core/kernel/sim/operations.hpp"

#include <cmath>

namespace warplens::trace {
namespace {

/// `compute` takes as many sources as there are `Places`.
template <std::size_t... Places, class Compute>
Handler overLanes(Compute compute) {
    return [compute](const Execution& execution) {
        const std::array<Lanes, sizeof...(Places)> sources{execution.read(execution.term(Places))...};
        Lanes results;
        for (std::size_t lane = 0; lane < results.size(); ++lane) {
            results[lane] = static_cast<Bits>(compute(sources[Places - 1][lane]...));
        }
        execution.write(execution.term(0), results);
    };
}

template <std::size_t... Places, class Compute>
Handler overFloats(Compute compute) {
    return overLanes<Places...>([compute](auto... sources) {
        const float result = compute(std::bit_cast<float>(static_cast<std::uint32_t>(sources))...);
        return std::isnan(result) ? 0x7FFFFFFFU : std::bit_cast<std::uint32_t>(result);
    });
}

std::int64_t asInt(Bits value) {
    return static_cast<std::int32_t>(value);
}

Handler floatOperation(std::string_view opcode) {
    if (opcode == "add.f32") {
        return overFloats<1, 2>(std::plus());
    }
    if (opcode == "mul.f32") {
        return overFloats<1, 2>(std::multiplies());
    }
    return opcode == "fma.rn.f32" ? overFloats<1, 2, 3>([](float a, float b, float c) { return std::fma(a, b, c); })
                                  : Handler();
}

} // namespace

Handler commonOperation(const ptx::Instruction& instruction) {
    const std::string& opcode = instruction.opcode;
    const auto isUnusual = [](const ptx::Argument& argument) {
        return argument.terms.size() != 1 || argument.terms.front().kind == ptx::Term::Kind::Float64;
    };
    if (std::ranges::any_of(instruction.arguments, isUnusual)) {
        return {};
    }
    if (isAmong(opcode, "add.s32 add.u32 add.s64 add.u64")) {
        return overLanes<1, 2>(std::plus());
    }
    if (isAmong(opcode, "mul.lo.s32 mul.lo.u32 mul.lo.s64 mul.lo.u64")) {
        return overLanes<1, 2>(std::multiplies());
    }
    if (opcode == "shl.b64") {
        return overLanes<1, 2>([](Bits value, Bits by) { return (by & 0xFFFFFFFF) < 64 ? value << (by & 63) : 0; });
    }
    if (opcode == "cvt.s64.s32") {
        return overLanes<1>([](Bits value) { return asInt(value); });
    }
    if (opcode == "setp.lt.s32") {
        return overLanes<1, 2>([](Bits left, Bits right) { return asInt(left) < asInt(right); });
    }
    return opcode == "not.pred" ? overLanes<1>([](Bits value) { return ~value & 1; }) : floatOperation(opcode);
}

} // namespace warplens::trace
