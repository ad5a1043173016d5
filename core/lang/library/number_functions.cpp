// Functions of integers, and what C++ asks of types.

#include "core/cute/layout/coordinates.hpp"
#include "core/lang/library/function.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>

namespace warplens {
namespace {

Value fold(const Call& call, Integer (*combine)(const Integer&, const Integer&)) {
    const std::vector<Integer> numbers = call.restFrom(0).as<IntTuple>().leaves();
    Integer result = numbers.empty() ? Integer() : numbers.front();
    for (const Integer& number : numbers) {
        result = combine(result, number);
    }
    // `max<int>(…)` has the type that it is given.
    return call.templateArguments.empty() || !result.isKnown() ? result : Integer::dynamic(result.value());
}

Integer greatestDivisor(const Integer& a, const Integer& b) {
    return {std::gcd(a.value(), b.value()), std::max(a.kind(), b.kind())};
}

Integer leastMultiple(const Integer& a, const Integer& b) {
    return a.value() == 0 ? a : absolute(a / greatestDivisor(a, b) * b);
}

Value ofBits(Call& call) {
    const Integer number = call.integer(0);
    if (number.value() < 0 || number.value() > std::int64_t{1} << 62) {
        throw InputError(fmt::format("{} takes a number from 0 to 2^62", call.name));
    }
    const auto bits = static_cast<std::uint64_t>(number.value());
    const auto width = static_cast<std::int64_t>(std::bit_width(bits));
    const auto answers = std::to_array<std::pair<std::string_view, std::int64_t>>({
        {"bit_width", width},
        {"log_2", width - 1},
        {"has_single_bit", std::has_single_bit(bits) ? 1 : 0},
        {"popcount", std::popcount(bits)},
        {"countr_zero", std::min(std::countr_zero(bits), 32)},
        {"bit_ceil", static_cast<std::int64_t>(std::bit_ceil(bits))},
        {"bit_floor", static_cast<std::int64_t>(std::bit_floor(bits))},
    });
    return Integer::dynamic(
        std::ranges::find(answers, call.name, &std::pair<std::string_view, std::int64_t>::first)->second);
}

Value unsignedType(std::int64_t bits) {
    if (const auto type = findElementType(bits == 1 ? "b1" : fmt::format("u{}", bits))) {
        return *type;
    }
    throw InputError(fmt::format("there is no unsigned type of {} bits", bits));
}

/// `rank_v<T>` is `rank(T{})` as a plain number.
Value ofType(Call& call) {
    const std::string_view function =
        call.name.starts_with("tuple_size") ? "rank" : call.name.substr(0, call.name.size() - 2);
    return Integer::dynamic(asInteger(call.forward(function, {call.templateArgument(0)})).value());
}

Value complexType(Call& call) {
    if (const auto type = findElementType("complex<" + toString(call.templateArgument(0)) + ">")) {
        return *type;
    }
    throw InputError("complex takes float or double");
}

Value valueType(Call& call) {
    const auto* const copy = call[0].get<TiledCopy>();
    if (const CopyAtom* atom = copy != nullptr ? &copy->atom : call[0].get<CopyAtom>()) {
        return atom->type.value_or(elementTypeOf({.elementBits = atom->valueBits}));
    }
    const auto* const tensor = call[0].get<Tensor>();
    return elementTypeOf(tensor != nullptr ? tensor->iterator : call.as<Iterator>(0));
}

Value swizzleField(Call& call) {
    const auto& swizzle = call.as<Swizzle>(0);
    const int other = call.name == "num_base" ? swizzle.base() : swizzle.shift();
    return Integer::dynamic(call.name == "num_bits" ? swizzle.bits() : other);
}

constexpr auto numberTable = std::to_array<Function>({
    {"Int C", "number", [](Call& call) -> Value { return Integer::fixed(call.integer(0).value()); }},
    {"integral_constant constant", "", [](Call& call) { return call.templateArgument(1); }},
    {"bool_constant", "", [](Call& call) { return call.templateArgument(0); }},
    {"value", "constant", [](Call& call) -> Value { return Integer::dynamic(call.integer(0).value()); }},
    {"min const_min fast_min", "a, more...", [](Call& call) { return fold(call, minimum); }},
    {"max const_max fast_max", "a, more...", [](Call& call) { return fold(call, maximum); }},
    {"gcd", "a, more...", [](Call& call) { return fold(call, greatestDivisor); }},
    {"lcm", "a, more...", [](Call& call) { return fold(call, leastMultiple); }},
    {"abs", "number", [](Call& call) -> Value { return absolute(call.integer(0)); }},
    {"ceil_div", "a, b", [](Call& call) -> Value { return ceilDiv(call.tuple(0), call.tuple(1)); }},
    {"signum", "number",
     [](Call& call) -> Value { return call.integer(0).isKnown() ? sign(call.integer(0)) : Integer::unknown(); }},
    {"bit_width log_2 has_single_bit popcount countr_zero bit_ceil bit_floor", "number", ofBits},
    {"bits_to_bytes", "bits", [](Call& call) -> Value { return ceilDiv(call.integer(0), Integer::dynamic(8)); }},
    {"cosize_v rank_v depth_v tuple_size tuple_size_v", "", ofType},
    {"uint_bit_t uint_bit", "", [](Call& call) { return unsignedType(call.templateNumber(0)); }},
    {"uint_byte_t uint_byte", "", [](Call& call) { return unsignedType(checkedProduct(call.templateNumber(0), 8)); }},
    {"sizeof_bits sizeof_bits_v", "",
     [](Call& call) -> Value {
         const auto& type = call.templateArgument(0).as<ElementType>();
         return Integer::dynamic(type.cppName == "bool" ? 1 : type.bits);
     }},
    {"complex", "", complexType},
    {"value_type element_type dtype ValType", "tensor", valueType},
    {"num_bits num_base num_shft", "swizzle", swizzleField},
});

} // namespace

std::span<const Function> numberFunctions() {
    return numberTable;
}

} // namespace warplens
