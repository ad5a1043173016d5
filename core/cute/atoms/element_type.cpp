#include "core/cute/atoms/element_type.hpp"

#include "core/base/text.hpp"

#include <algorithm>
#include <array>

namespace warplens {
namespace {

constexpr auto types = std::to_array<ElementType>({
    {"b1", "uint1b_t", 1},
    {"s4", "int4b_t", 4},
    {"u4", "uint4b_t", 4},
    {"s8", "int8_t", 8},
    {"u8", "uint8_t", 8},
    {"u2", "uint2b_t", 2},
    {"s16", "int16_t", 16},
    {"u16", "uint16_t", 16},
    {"s32", "int32_t", 32},
    {"u32", "uint32_t", 32},
    {"s64", "int64_t", 64, 64},
    {"u64", "uint64_t", 64, 64},
    {"u128", "uint128_t", 128},
    {"u256", "uint256_t", 256},
    {"e2m1", "float_e2m1_t", 4, 32, 0x2},
    {"e2m3", "float_e2m3_t", 6, 32, 0x8},
    {"e3m2", "float_e3m2_t", 6, 32, 0xC},
    {"ue4m3", "float_ue4m3_t", 8, 32, 0x38},
    {"ue8m0", "float_ue8m0_t", 8, 32, 0x7F},
    {"e4m3", "float_e4m3_t", 8, 32, 0x38},
    {"e5m2", "float_e5m2_t", 8, 32, 0x3C},
    {"f16", "half_t", 16, 32, 0x3C00},
    {"bf16", "bfloat16_t", 16, 32, 0x3F80},
    {"tf32", "tfloat32_t", 32, 32, 0x3F80'0000},
    {"f32", "float", 32, 32, 0x3F80'0000},
    {"f64", "double", 64, 64, 0x3FF0'0000'0000'0000},
    // Complex numbers: two floats or doubles, or the three partial sums of Gauss's multiplication.
    {"c32", "complex<float>", 64, 32, 0x3F80'0000},
    {"c64", "complex<double>", 128, 64, 0x3FF0'0000'0000'0000},
    {"gc64", "GaussComplex", 192, 64, 0x3FF0'0000'0000'0000},
});

/// Each has the PTX name of the type that an instruction takes it for. A vector has no bit pattern for 1.
constexpr auto cudaTypes = std::to_array<ElementType>({
    {"u8", "bool", 8},
    {"s8", "char", 8},
    {"s64", "long long", 64, 64},
    {"u64", "unsigned long long", 64, 64},
    {"u128", "long double", 128, 32, 0},
    {"f16", "__half", 16, 32, 0x3C00},
    {"bf16", "__nv_bfloat16", 16, 32, 0x3F80},
    {"e4m3", "__nv_fp8_e4m3", 8, 32, 0x38},
    {"e5m2", "__nv_fp8_e5m2", 8, 32, 0x3C},
    {"u32", "__half2", 32, 32, 0},
    {"u32", "__nv_bfloat162", 32, 32, 0},
    {"u64", "float2", 64, 32, 0},
    {"u64", "int2", 64, 32, 0},
    {"u64", "uint2", 64, 32, 0},
    {"u128", "float4", 128, 32, 0},
    {"u128", "int4", 128, 32, 0},
    {"u128", "uint4", 128, 32, 0},
    {"u128", "double2", 128, 32, 0},
});

/// No probe multiplies these, so they need no bit pattern for 1.
constexpr auto amdTypes = std::to_array<ElementType>({
    {"iu4", "int4b_t", 4, 32, 0},
    {"iu8", "int8_t", 8, 32, 0},
    {"fp8", "", 8, 32, 0},
    {"bf8", "", 8, 32, 0},
    {"xf32", "tfloat32_t", 32, 32, 0},
    {"f64", "double", 64, 32, 0},
});

} // namespace

std::span<const ElementType> elementTypes() {
    return types;
}

std::optional<ElementType> findElementType(std::string_view name) {
    const std::string lower = lowercase(name);
    for (const ElementType& type : types) {
        if (type.name == lower || type.cppName == name) {
            return type;
        }
    }
    return std::nullopt;
}

ElementType elementNamed(std::string_view name) {
    return findElementType(name).value_or(ElementType());
}

std::optional<ElementType> findCudaType(std::string_view name) {
    const auto* const found = std::ranges::find(cudaTypes, name, &ElementType::cppName);
    return found != cudaTypes.end() ? std::optional(*found) : std::nullopt;
}

std::optional<ElementType> findAmdType(std::string_view name) {
    const auto* const found = std::ranges::find(amdTypes, name, &ElementType::name);
    return found != amdTypes.end() ? std::optional(*found) : std::nullopt;
}

} // namespace warplens
