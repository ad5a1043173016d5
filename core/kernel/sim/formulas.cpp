#include "core/kernel/sim/formulas.hpp"

#include "core/base/words.hpp"

namespace warplens::trace {
namespace {

using ptx::Term;

template <Formula Chosen>
[[gnu::always_inline]] inline bool computeIf(Formula formula, const Lanes& a, const Lanes& b, const Lanes& c,
                                             Lanes& results) {
    if (formula != Chosen) {
        return false;
    }
    WARPLENS_EACH_LANE
    for (int lane = 0; lane < warpSize; ++lane) {
        results[lane] = resultOf(Chosen, a[lane], b[lane], c[lane]);
    }
    return true;
}

template <std::size_t... Numbers>
[[gnu::always_inline]] inline void computeOneOf(std::index_sequence<Numbers...> /*formulas*/, Formula formula,
                                                const Lanes& a, const Lanes& b, const Lanes& c, Lanes& results) {
    std::ignore = (computeIf<static_cast<Formula>(Numbers)>(formula, a, b, c, results) || ...);
}

WARPLENS_VECTORIZED void computeAnyFormula(Formula formula, const Lanes& a, const Lanes& b, const Lanes& c,
                                           Lanes& results) {
    constexpr std::size_t formulas = static_cast<std::size_t>(Formula::RemainderUnsigned) + 1;
    computeOneOf(std::make_index_sequence<formulas>(), formula, a, b, c, results);
}

constexpr Term constantTerm(Bits value) {
    return {.kind = Term::Kind::Integer, .value = value};
}

struct FormulaRow {
    std::string_view opcodes;
    std::size_t sources = 2;
    Formula formula = Formula::Add;
    Bits constant = 0; ///< What follows the instruction's own sources.
};

constexpr auto formulaRows = std::to_array<FormulaRow>({
    {"add.s16 add.u16 add.s32 add.u32 add.s64 add.u64", 2, Formula::Add},
    {"sub.s16 sub.u16 sub.s32 sub.u32 sub.s64 sub.u64", 2, Formula::Subtract},
    {"mul.lo.s64 mul.lo.u64", 2, Formula::MultiplyAdd64},
    {"mad.lo.s64 mad.lo.u64", 3, Formula::MultiplyAdd64},
    {"mul.wide.s32", 2, Formula::MultiplyAddSigned},
    {"mad.wide.s32", 3, Formula::MultiplyAddSigned},
    {"mul.lo.s32 mul.lo.u32 mul.wide.u32", 2, Formula::MultiplyAddUnsigned},
    {"mad.lo.s32 mad.lo.u32 mad.wide.u32", 3, Formula::MultiplyAddUnsigned},
    {"and.pred and.b16 and.b32 and.b64", 2, Formula::And},
    {"or.pred or.b16 or.b32 or.b64", 2, Formula::Or},
    {"xor.pred xor.b16 xor.b32 xor.b64", 2, Formula::Xor},
    {"not.pred", 1, Formula::Xor, 1},
    {"not.b16 not.b32 not.b64", 1, Formula::Xor, ~Bits{0}},
    {"shl.b16 shl.b32 shl.b64", 2, Formula::ShiftLeft},
    {"shr.s32", 2, Formula::ShiftRightSigned32},
    {"shr.u32 shr.b32", 2, Formula::ShiftRightUnsigned32},
    {"shr.u64 shr.b64", 2, Formula::ShiftRightUnsigned64},
    {"cvt.s64.s32 cvt.u64.s32 cvt.s32.s64", 1, Formula::ExtendSign32},
    {"cvt.u64.u32 cvt.s64.u32 cvt.u32.u64", 1, Formula::And, 0xFFFFFFFF},
    {"cvt.u32.u16 cvt.u64.u16 cvt.u16.u32", 1, Formula::And, 0xFFFF},
    {"selp.b16 selp.u16 selp.b32 selp.s32 selp.u32 selp.f32 selp.b64 selp.s64 selp.u64", 3, Formula::Select},
    {"add.f32 add.rn.f32", 2, Formula::AddFloat},
    {"sub.f32 sub.rn.f32", 2, Formula::SubtractFloat},
    {"mul.f32 mul.rn.f32", 2, Formula::MultiplyFloat},
    {"fma.rn.f32", 3, Formula::FusedMultiplyAdd},
    {"div.s32", 2, Formula::DivideSigned},
    {"div.u32", 2, Formula::DivideUnsigned},
    {"rem.s32", 2, Formula::RemainderSigned},
    {"rem.u32", 2, Formula::RemainderUnsigned},
});

/// Every order of integers is "less", with its sources swapped, its result inverted, or both.
std::optional<FormulaCall> comparisonOf(const ptx::Opcode& opcode, const Term& a, const Term& b) {
    const ptx::Type type = opcode.type();
    const std::optional<std::size_t> order = opcode.choice({"lt", "gt", "ge", "le", "eq", "ne"});
    if (!order || std::ranges::count(opcode.text(), '.') != 2 || type.bits < 32 ||
        (type.isFloat() && (type != ptx::f32 || *order > 1))) {
        return std::nullopt;
    }
    const std::size_t wide = type.bits == 64 ? 1 : 0;
    if (*order >= 4) {
        return FormulaCall{std::array{Formula::Equal32, Formula::Equal64}[wide], {a, b, constantTerm(*order % 2)}};
    }
    const Formula ofIntegers = type.isSigned() ? std::array{Formula::LessSigned32, Formula::LessSigned64}[wide]
                                               : std::array{Formula::LessUnsigned32, Formula::LessUnsigned64}[wide];
    const bool isSwapped = *order % 2 == 1;
    return FormulaCall{type.isFloat() ? Formula::LessFloat : ofIntegers,
                       {isSwapped ? b : a, isSwapped ? a : b, constantTerm(*order / 2)}};
}

} // namespace

std::optional<FormulaCall> formulaOf(const ptx::Opcode& opcode, std::span<const Term> sources) {
    const Term zero = constantTerm(0);
    if (sources.size() == 1 && (opcode.name() == "mov" || opcode.name() == "cvta")) {
        const Formula ofShared = opcode.has("to") ? Formula::ToShared : Formula::FromShared;
        return FormulaCall{opcode.space() == Space::Shared ? ofShared : Formula::Add, {sources[0], zero, zero}};
    }
    if (sources.size() == 2 && opcode.name() == "setp") {
        return comparisonOf(opcode, sources[0], sources[1]);
    }
    for (const FormulaRow& row : formulaRows) {
        if (sources.size() == row.sources && isAmong(opcode.text(), row.opcodes)) {
            FormulaCall call{row.formula, {zero, constantTerm(row.constant), zero}};
            std::ranges::copy(sources, call.sources.begin());
            return call;
        }
    }
    return std::nullopt;
}

void computeLanes(Formula formula, const Lanes& a, const Lanes& b, const Lanes& c, Lanes& results) {
    computeAnyFormula(formula, a, b, c, results);
}

} // namespace warplens::trace
