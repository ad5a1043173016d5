#include "core/lang/syntax/number_type.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>

namespace warplens {
namespace {

struct Traits {
    std::string_view name;
    int bits = 64;
    bool isUnsigned = false;
};

constexpr auto allTraits = std::to_array<Traits>({{},
                                                  {"bool", 8, true},
                                                  {"char", 8},
                                                  {"int8_t", 8},
                                                  {"uint8_t", 8, true},
                                                  {"int16_t", 16},
                                                  {"uint16_t", 16, true},
                                                  {"int32_t", 32},
                                                  {"uint32_t", 32, true},
                                                  {"int64_t", 64},
                                                  {"uint64_t", 64, true},
                                                  {"long long", 64},
                                                  {"unsigned long long", 64, true},
                                                  {"float", 32},
                                                  {}});

const Traits& traitsOf(NumberType type) {
    return allTraits.at(static_cast<std::size_t>(type));
}

NumberType unsignedOf(NumberType type) {
    return traitsOf(type).isUnsigned ? type : static_cast<NumberType>(static_cast<int>(type) + 1);
}

} // namespace

std::string_view nameOf(NumberType type) {
    return traitsOf(type).name;
}

NumberType numberTypeNamed(std::string_view name) {
    const auto* const found = std::ranges::find(allTraits, name, &Traits::name);
    return static_cast<NumberType>(found == allTraits.end() ? 0 : found - allTraits.begin());
}

NumberType typeOfLiteral(std::string_view text, std::int64_t value) {
    const std::string suffix = lowercase(text.substr(text.find_last_not_of("uUlL") + 1));
    const bool isUnsigned = std::ranges::count(suffix, 'u') > 0;
    const auto longs = std::ranges::count(suffix, 'l');
    // Only a literal that is not decimal becomes unsigned by its size.
    const bool mayBeUnsigned = isUnsigned || text.starts_with('0');
    NumberType type = longs > 1 ? NumberType::LongLong : NumberType::Long;
    if (longs == 0 && value <= (mayBeUnsigned ? std::int64_t{UINT32_MAX} : INT32_MAX)) {
        type = value <= INT32_MAX ? NumberType::Int : NumberType::Unsigned;
    }
    return isUnsigned ? unsignedOf(type) : type;
}

int bitsOf(NumberType type) {
    return traitsOf(type).bits;
}

bool wrapsAround(NumberType type) {
    return traitsOf(promoted(type)).isUnsigned;
}

NumberType promoted(NumberType type) {
    return type == NumberType::Unspecified ? type : std::max(type, NumberType::Int);
}

NumberType commonType(NumberType left, NumberType right) {
    const NumberType lower = std::min(promoted(left), promoted(right));
    const NumberType higher = std::max(promoted(left), promoted(right));
    return wrapsAround(lower) && bitsOf(lower) == bitsOf(higher) ? unsignedOf(higher) : higher;
}

std::int64_t wrapped(std::int64_t value, NumberType type) {
    if (type == NumberType::Bool) {
        return value != 0 ? 1 : 0;
    }
    const int spare = 64 - bitsOf(type);
    const std::uint64_t atTop = static_cast<std::uint64_t>(value) << spare;
    return traitsOf(type).isUnsigned ? static_cast<std::int64_t>(atTop >> spare)
                                     : static_cast<std::int64_t>(atTop) >> spare;
}

} // namespace warplens
