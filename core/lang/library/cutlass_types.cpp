// The small types of CUTLASS that kernels build their layouts from. A struct of constants is held as its spelling.

#include "core/lang/library/cutlass_types.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

namespace warplens {
namespace {

Value structOfNumbers(Call& call) {
    std::vector<std::string> numbers;
    while (call.has(numbers.size())) {
        numbers.push_back(std::to_string(call.integer(numbers.size()).value()));
    }
    if (call.name == "GemmShape") {
        numbers.resize(3, "1");
    }
    return Symbol{fmt::format("{}<{}>", call.name, join(numbers, ",")), "a type"};
}

/// Returns the product of the sides that the member names, as `kMK` names M and K.
std::optional<Value> sidesOf(const Symbol& type, std::string_view letters, std::string_view axes) {
    const std::vector<std::int64_t> sides = templateNumbersOf(type);
    std::int64_t product = 1;
    for (const char letter : letters) {
        product = checkedProduct(product, sides.at(axes.find(letter)));
    }
    return Integer::dynamic(product);
}

std::optional<Value> memberOfScaleConfig(std::int64_t vectorSize, std::string_view member) {
    if (isAmong(member, "LayoutSF deduce_layoutSFA deduce_layoutSFB")) {
        const Integer any = Integer::unknown();
        const Layout blocks(IntTuple::of(any, any, any), IntTuple::of(any, Integer::fixed(1), any));
        return product(scaleFactorAtom(vectorSize), tilerOf(blocks), Grouping::Blocked);
    }
    if (isAmong(member, "Blk_MN Blk_SF")) {
        return Integer::fixed(member == "Blk_MN" ? 128 : 4);
    }
    if (member == "SFVecSize") {
        return Integer::dynamic(vectorSize);
    }
    return member == "SfAtom" ? std::optional<Value>(scaleFactorAtom(vectorSize)) : std::nullopt;
}

/// A stride's modes are (M, K, batch) for A, (N, K, batch) for B and (M, N, batch) for C.
Value strideOfTag(Call& call) {
    const std::string& tag = call.as<Symbol>(0).name;
    if (!isAmong(tag, "RowMajor ColumnMajor")) {
        throw InputError(call.spans[0], "expected RowMajor or ColumnMajor, found " + tag);
    }
    IntTuple::Modes modes(3, Integer::unknown());
    modes[(tag == "RowMajor") == holds(call.name, "StrideB") ? 0 : 1] = Integer::fixed(1);
    return IntTuple(std::move(modes));
}

Value packedStride(Call& call) {
    const IntTuple& type = call.tuple(0);
    const IntTuple& shape = call.tuple(1);
    const auto isUnit = [&](std::size_t mode) { return type[mode] == IntTuple(Integer::fixed(1)); };
    if (type.rank() != 3 || type.leaves().size() != 3 || shape.leaves().size() != 3 || isUnit(0) == isUnit(1)) {
        throw InputError("make_cute_packed_stride is understood only for the three modes of a GEMM's operand");
    }
    const auto atRunTime = [](const Integer& number) { return number * Integer::dynamic(1); };
    const Integer batches = size(shape[2]);
    const Integer matrix = size(shape[0]) * size(shape[1]);
    IntTuple::Modes modes(type.modes().begin(), type.modes().end());
    modes[isUnit(0) ? 1 : 0] = atRunTime(size(shape[isUnit(0) ? 0 : 1]));
    if (!type[2].leaf().isStatic()) {
        // A single batch has the stride 0.
        modes[2] =
            batches.isKnown() ? atRunTime(batches.number() > 1 ? matrix : Integer::dynamic(0)) : Integer::unknown();
    }
    return IntTuple(std::move(modes));
}

/// A copy takes the array as one vector.
Value alignedArray(Call& call) {
    constexpr std::int64_t maxBits = 256;
    const auto spelling = [](const ElementType& type, std::int64_t count) {
        return fmt::format("AlignedArray<{}, {}>", type.cppName, count);
    };
    // An ElementType only refers to its name.
    static const std::set<std::string> spellings = [&] {
        std::set<std::string> all;
        for (const ElementType& type : elementTypes()) {
            for (std::int64_t count = 1; count * type.bits <= maxBits; count *= 2) {
                all.insert(spelling(type, count));
            }
        }
        return all;
    }();
    const auto& element = call.as<ElementType>(0);
    const std::int64_t bits = checkedProduct(call.integer(1).value(), element.bits);
    const auto found = spellings.find(spelling(element, call.integer(1).value()));
    std::optional<ElementType> vector = findElementType(fmt::format("u{}", bits));
    if (found == spellings.end() || !vector || bits < 8) {
        throw InputError(
            "an AlignedArray is understood only as a vector of 1, 2, 4, 8, 16 or 32 bytes of CuTe's types");
    }
    vector->cppName = *found;
    vector->one = 0;
    return *vector;
}

Value wholeLogarithm(Call& call) {
    const std::int64_t number = call.templateNumber(0);
    if (number < 1) {
        throw InputError(fmt::format("{} takes a positive number", call.name));
    }
    const auto bits = static_cast<std::uint64_t>(number);
    return Integer::fixed(
        static_cast<std::int64_t>(call.name == "log2_up" ? std::bit_width(bits - 1) : std::bit_width(bits) - 1));
}

constexpr auto cutlassTypeTable = std::to_array<Function>({
    {"GemmShape", "[m], [n], [k]", structOfNumbers},
    {"MatrixShape PitchLinearShape", "first, second", structOfNumbers},
    {"Sm1xxBlockScaledConfig", "vector_size", structOfNumbers},
    {"TagToStrideA TagToStrideB TagToStrideC TagToStrideA_t TagToStrideB_t TagToStrideC_t", "tag", strideOfTag},
    {"make_cute_packed_stride", "stride, shape", packedStride},
    {"AlignedArray", "type, count", alignedArray},
    {"log2_down log2_up", "", wholeLogarithm},
    {"is_pow2", "",
     [](Call& call) -> Value {
         const auto bits = static_cast<std::uint64_t>(call.templateNumber(0));
         return Integer::fixed((bits & (bits - 1)) == 0 ? 1 : 0);
     }},
});

} // namespace

std::vector<std::int64_t> templateNumbersOf(const Symbol& type) {
    std::vector<std::int64_t> numbers;
    for (const std::string_view part : split(type.name, "<,>")) {
        if (const std::optional<std::int64_t> number = parseNumber(part)) {
            numbers.push_back(*number);
        }
    }
    return numbers;
}

Layout scaleFactorAtom(std::int64_t vectorSize) {
    const auto pair = [](std::int64_t first, std::int64_t second) {
        return IntTuple::of(Integer::fixed(first), Integer::fixed(second));
    };
    return {IntTuple::of(pair(32, 4), pair(vectorSize, 4)), IntTuple::of(pair(16, 4), pair(0, 1))};
}

std::optional<Value> memberOfCutlassType(const Symbol& type, std::string_view member) {
    if (type.name.starts_with("GemmShape<") && isAmong(member, "kM kN kK kMN kMK kKN kMNK kCount")) {
        return sidesOf(type, member == "kCount" ? "MNK" : member.substr(1), "MNK");
    }
    if ((type.name.starts_with("MatrixShape<") && isAmong(member, "kRow kColumn kCount")) ||
        (type.name.starts_with("PitchLinearShape<") && isAmong(member, "kContiguous kStrided kCount"))) {
        const std::string_view side = isAmong(member, "kRow kContiguous") ? "M" : "N";
        return sidesOf(type, member == "kCount" ? "MN" : side, "MN");
    }
    return type.name.starts_with("Sm1xxBlockScaledConfig<") ? memberOfScaleConfig(templateNumbersOf(type).at(0), member)
                                                            : std::nullopt;
}

std::span<const Function> cutlassTypes() {
    return cutlassTypeTable;
}

} // namespace warplens
