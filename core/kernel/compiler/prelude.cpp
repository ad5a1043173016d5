#include "core/kernel/compiler/prelude.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>
#include <optional>
#include <ranges>
#include <set>

namespace warplens::compiler {
namespace {

/// Declares what nvcc's host headers would have declared. NVRTC has the functions of libm itself. The prelude's own
/// names are reserved identifiers, so that no `-D` clashes with them.
constexpr std::string_view prelude = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long uint64_t;
typedef int64_t intptr_t; typedef uint64_t uintptr_t; typedef long ssize_t; typedef unsigned long ulong;
typedef unsigned uint; typedef unsigned short ushort;
template <class _Ap, class _Bp> auto pow(_Ap __a, _Bp __b) -> decltype(__a * __b * 1.0) { return pow(double(__a), double(__b)); }
namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::intptr_t, ::uintptr_t, ::size_t, ::ptrdiff_t;
using ::abs, ::fabs, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow, ::sqrt, ::cbrt, ::hypot, ::sin, ::cos, ::tan,
    ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::floor, ::ceil, ::round, ::trunc, ::fmod, ::fmin, ::fmax, ::fma,
    ::copysign, ::isnan, ::isinf, ::isfinite, ::expf, ::logf, ::sqrtf, ::fabsf, ::powf, ::printf, ::memcpy, ::memset;
template <class _Tp> constexpr const _Tp& min(const _Tp& __a, const _Tp& __b) { return __b < __a ? __b : __a; }
template <class _Tp> constexpr const _Tp& max(const _Tp& __a, const _Tp& __b) { return __a < __b ? __b : __a; }
template <class _Tp> constexpr void swap(_Tp& __a, _Tp& __b) { _Tp __held = __a; __a = __b; __b = __held; }
}
)";

/// What device code uses of the driver's header.
constexpr std::string_view driverTypes = R"(#ifndef CUDA_VERSION
#define CUDA_VERSION (__CUDACC_VER_MAJOR__ * 1000 + __CUDACC_VER_MINOR__ * 10)
#endif
#ifndef __cuda_cuda_h__
#define __cuda_cuda_h__
typedef unsigned cuuint32_t; typedef unsigned long cuuint64_t;
typedef struct CUtensorMap_st { alignas(__CUDACC_VER_MAJOR__ >= 13 ? 128 : 64) cuuint64_t opaque[16]; } CUtensorMap;
#endif
)";

constexpr auto constants =
    std::to_array<std::pair<std::string_view, std::string_view>>({{"NULL", "0"},
                                                                  {"INFINITY", "__builtin_bit_cast(float, 0x7f800000)"},
                                                                  {"NAN", "__builtin_bit_cast(float, 0x7fc00000)"},
                                                                  {"M_PI", "3.14159265358979323846"},
                                                                  {"M_PI_2", "1.57079632679489661923"},
                                                                  {"M_E", "2.7182818284590452354"},
                                                                  {"M_LN2", "0.69314718055994530942"},
                                                                  {"M_LOG2E", "1.4426950408889634074"},
                                                                  {"M_SQRT2", "1.41421356237309504880"},
                                                                  {"M_SQRT1_2", "0.70710678118654752440"},
                                                                  {"M_2_SQRTPI", "1.12837916709551257390"},
                                                                  {"FLT_MAX", "3.40282347e+38f"},
                                                                  {"FLT_MIN", "1.17549435e-38f"},
                                                                  {"FLT_EPSILON", "1.19209290e-7f"},
                                                                  {"DBL_MAX", "1.7976931348623157e+308"},
                                                                  {"DBL_MIN", "2.2250738585072014e-308"},
                                                                  {"DBL_EPSILON", "2.2204460492503131e-16"},
                                                                  {"CHAR_BIT", "8"},
                                                                  {"UCHAR_MAX", "255"},
                                                                  {"SHRT_MAX", "32767"},
                                                                  {"INT_MAX", "2147483647"},
                                                                  {"INT_MIN", "(-2147483647 - 1)"},
                                                                  {"UINT_MAX", "4294967295U"},
                                                                  {"INT32_MAX", "2147483647"},
                                                                  {"INT32_MIN", "(-2147483647 - 1)"},
                                                                  {"UINT32_MAX", "4294967295U"},
                                                                  {"LLONG_MAX", "9223372036854775807LL"},
                                                                  {"INT64_MAX", "9223372036854775807L"},
                                                                  {"ULLONG_MAX", "(~0ULL)"},
                                                                  {"UINT64_MAX", "(~0UL)"},
                                                                  {"SIZE_MAX", "(~0UL)"},
                                                                  {"CUDA_DOUBLE_MATH_FUNCTIONS", "1"}});

constexpr std::string_view renamingPrefix = "WARPLENS";

/// The macros in which NVRTC differs from nvcc with GCC on Linux, with their values under nvcc. A macro without a value
/// is undefined there.
constexpr auto macrosOfNvcc = std::to_array<std::pair<std::string_view, std::optional<int>>>({
    {"__NVCC__", 1},
    {"__CUDACC_RTC__", std::nullopt},
    {"__GNUC__", __GNUC__},
    {"__GNUC_MINOR__", __GNUC_MINOR__},
    {"__linux__", 1},
    {"__linux", 1},
    {"__unix__", 1},
#ifdef __aarch64__
    {"__aarch64__", 1},
#else
    {"__x86_64__", 1},
#endif
    {"__CHAR_BIT__", 8},
    {"__SIZEOF_POINTER__", 8},
    {"__SIZEOF_INT128__", 16},
    {"__BYTE_ORDER__", 1234},
    {"__ORDER_LITTLE_ENDIAN__", 1234},
    {"__ORDER_BIG_ENDIAN__", 4321},
});

/// The toolkit's headers for device code, each with the names by which its use is known.
constexpr auto namesOfHeaders = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"cuda_fp16.h", "half half2 __half __half2 __float2half __float2half_rn __half2float"},
    {"cuda_bf16.h", "nv_bfloat16 nv_bfloat162 __nv_bfloat16 __nv_bfloat162 __float2bfloat16 __bfloat162float"},
    {"cuda_fp8.h", "__nv_fp8_e4m3 __nv_fp8_e5m2 __nv_fp8x2_e4m3 __nv_fp8x2_e5m2 __nv_fp8x4_e4m3 __nv_fp8x4_e5m2"},
    {"mma.h", "nvcuda"},
    {"cooperative_groups.h", "cooperative_groups"},
    {"cuda_pipeline.h", "__pipeline_memcpy_async __pipeline_commit __pipeline_wait_prior"},
    {"cuComplex.h", "cuComplex cuFloatComplex cuDoubleComplex"},
});

/// Notes which of those headers the text uses, and which it includes or replaces with names of its own.
void noteHeadersIn(std::string_view text, std::set<std::string_view>& used, std::set<std::string_view>& supplied) {
    const frontend::LexedFile file(text);
    const TokenSpan tokens = file.tokens();
    for (const auto& [header, names] : namesOfHeaders) {
        if (holds(text, fmt::format("<{}>", header)) || holds(text, fmt::format("\"{}\"", header))) {
            supplied.insert(header);
        }
        for (std::size_t at = 1; at + 1 < tokens.size(); ++at) {
            if (!frontend::isAny(tokens[at], names) || frontend::isAny(tokens[at - 1], ". ->")) {
                continue;
            }
            const bool followsType = tokens[at - 1].kind == TokenKind::Name &&
                                     frontend::isAny(tokens[at + 1], "= ; , ) { [") &&
                                     !frontend::isAny(tokens[at - 1], "const volatile namespace");
            const bool isDeclared = followsType || frontend::isAny(tokens[at - 1], "struct class define");
            (isDeclared && !tokens[at].text.starts_with("__") && header != "cooperative_groups.h" ? supplied : used)
                .insert(header);
        }
    }
}

bool startsWithAny(std::string_view text, std::initializer_list<std::string_view> starts) {
    return std::ranges::any_of(starts, [&](std::string_view start) { return text.starts_with(start); });
}

} // namespace

std::string preludeText() {
    std::string text(prelude);
    for (const auto& [name, value] : constants) {
        text += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
    }
    for (const auto& [name, value] : macrosOfNvcc) {
        text += value ? fmt::format("#define {}{} {}\n", renamingPrefix, name, *value) : "";
    }
    return text;
}

std::string forgottenIncludesOf(std::span<const frontend::SourceFile> files, std::span<const std::string> definitions,
                                const std::string& kernel) {
    std::set<std::string_view> used;
    std::set<std::string_view> supplied;
    noteHeadersIn(fmt::format(";{};{};", join(definitions, ";"), kernel), used, supplied);
    for (const frontend::SourceFile& file : files) {
        noteHeadersIn(file.text, used, supplied);
    }
    std::string includes;
    for (const auto& [header, names] : namesOfHeaders) {
        includes += used.contains(header) && !supplied.contains(header) ? fmt::format("#include <{}>\n", header) : "";
    }
    return includes;
}

bool isForDevice(std::string_view header) {
    return !header.starts_with("cutlass/util/") &&
           startsWithAny(header,
                         {"cuda_fp", "cuda_bf", "cuda_pipeline", "cuda_awbarrier", "mma.h", "cooperative_groups",
                          "cuda/", "cub/", "cute/", "cutlass/", "curand_kernel.h", "cuComplex.h", "math_constants.h"});
}

bool isOfSystem(std::string_view header) {
    return header.find_first_of("./") == std::string_view::npos ||
           isAmong(header, "assert.h complex.h ctype.h errno.h fcntl.h fenv.h float.h getopt.h inttypes.h limits.h "
                           "malloc.h math.h memory.h omp.h pthread.h signal.h stdarg.h stdbool.h stddef.h stdint.h "
                           "stdio.h stdlib.h string.h strings.h time.h unistd.h wchar.h cuda.h cudaTypedefs.h "
                           "builtin_types.h driver_types.h device_functions.h device_launch_parameters.h "
                           "device_atomic_functions.h math_functions.h vector_functions.h vector_types.h") ||
           startsWithAny(header, {"sys/", "bits/", "cuda_runtime", "cuda_profiler", "cublas", "cufft", "curand",
                                  "cusolver", "cusparse", "nvtx", "thrust/", "cutlass/util/", "sycl/", "CL/"});
}

std::string stubOf(std::string_view header, bool usesStd) {
    if (isAmong(header, "cuda.h cudaTypedefs.h")) {
        return std::string(driverTypes);
    }
    return usesStd && isAmong(header, "array bit complex limits tuple type_traits utility")
               ? fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", header)
               : "";
}

std::string withMacrosOfNvcc(std::string_view text) {
    std::string renamed;
    std::size_t done = 0;
    const frontend::LexedFile file(text);
    for (const Token& token : std::views::join(std::views::filter(file.parts(), std::not_fn(isCode)))) {
        if (std::ranges::any_of(macrosOfNvcc, [&](const auto& macro) { return token.is(macro.first); })) {
            renamed.append(text.substr(done, token.span.begin - done)).append(renamingPrefix);
            done = token.span.begin;
        }
    }
    return renamed.append(text.substr(done));
}

bool definesInt64(std::string_view path) {
    return std::ranges::any_of(
        std::array{"/cuda/std/cstdint", "/cstdint_prelude.h", "/cuda_pipeline_helpers.h", "/cuda_awbarrier_helpers.h"},
        [&](std::string_view end) { return path.ends_with(end); });
}

std::string withInt64OfNvcc(std::string text) {
    for (std::size_t at = text.find("long long"); at != std::string::npos; at = text.find("long long", at + 1)) {
        const std::size_t start = text.rfind('\n', at) + 1;
        const std::string_view line = std::string_view(text).substr(start, text.find('\n', at) - start);
        if ((holds(line, "typedef") || holds(line, "using")) && holds(line, "int64_t")) {
            text.erase(at, std::string_view("long ").size());
        }
    }
    return text;
}

} // namespace warplens::compiler
