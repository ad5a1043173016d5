#include "gpu/compiler/compilation.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/launch.hpp"
#include "gpu/compiler/declarations.hpp"
#include "gpu/compiler/source_tokens.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens::compiler {
namespace {

/// What nvcc's host headers would have brought. NVRTC has the functions of libm itself.
constexpr std::string_view prelude = R"(
typedef signed char int8_t; typedef short int16_t; typedef int int32_t; typedef long long int64_t;
typedef unsigned char uint8_t; typedef unsigned short uint16_t; typedef unsigned uint32_t; typedef unsigned long long uint64_t;
typedef int64_t intptr_t; typedef uint64_t uintptr_t; typedef long ssize_t; typedef unsigned long ulong;
 typedef unsigned uint; typedef unsigned short ushort;
template <class A, class B> auto pow(A a, B b) -> decltype(a * b * 1.0) { return pow(double(a), double(b)); }
namespace std {
using ::int8_t, ::int16_t, ::int32_t, ::int64_t, ::uint8_t, ::uint16_t, ::uint32_t, ::uint64_t, ::uintptr_t, ::size_t, ::ptrdiff_t;
using ::abs, ::fabs, ::exp, ::exp2, ::expm1, ::log, ::log2, ::log10, ::log1p, ::pow, ::sqrt, ::cbrt, ::hypot, ::sin, ::cos, ::tan,
    ::asin, ::acos, ::atan, ::atan2, ::sinh, ::cosh, ::tanh, ::erf, ::floor, ::ceil, ::round, ::trunc, ::fmod, ::fmin, ::fmax, ::fma,
    ::copysign, ::isnan, ::isinf, ::isfinite, ::expf, ::logf, ::sqrtf, ::fabsf, ::powf, ::printf, ::memcpy, ::memset;
template <class T> constexpr const T& min(const T& a, const T& b) { return b < a ? b : a; }
template <class T> constexpr const T& max(const T& a, const T& b) { return a < b ? b : a; }
template <class T> constexpr void swap(T& a, T& b) { T held = a; a = b; b = held; }
}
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
                                                                  {"SIZE_MAX", "(~0UL)"}});

/// The libraries that NVRTC can read.
bool isForDevice(std::string_view header) {
    constexpr auto starts = std::to_array<std::string_view>(
        {"cuda_fp", "cuda_bf", "cuda_pipeline", "cuda_awbarrier", "mma.h", "cooperative_groups", "cuda/", "cub/",
         "cute/", "cutlass/", "curand_kernel.h", "cuComplex.h", "math_constants.h"});
    return std::ranges::any_of(starts, [&](std::string_view start) { return header.starts_with(start); });
}

/// A header of the host is empty, unless device code uses `std` and libcu++ has it.
std::string stubOf(const std::string& header, bool usesStd) {
    constexpr auto twins =
        std::to_array<std::string_view>({"array", "bit", "complex", "limits", "tuple", "type_traits", "utility"});
    return usesStd && std::ranges::count(twins, header) > 0
               ? fmt::format("#include <cuda/std/{}>\nnamespace std {{ using namespace ::cuda::std; }}\n", header)
               : "";
}

std::string chosenKernel(const Source& source, const std::string& wanted) {
    const std::vector<std::string> kernels = kernelsIn(source.files);
    const auto bare = [](std::string_view name) { return name.substr(0, name.find('<')); };
    for (const std::string& kernel : kernels) {
        const std::string_view full = bare(kernel);
        const std::string_view asked = bare(wanted);
        if (full == asked || full.ends_with("::" + std::string(asked))) {
            return asked.size() < wanted.size() ? std::string(full) + wanted.substr(asked.size()) : kernel;
        }
    }
    if (wanted.empty() && kernels.size() == 1) {
        return kernels.front();
    }
    // A macro may make it.
    if (!wanted.empty() && source.files.front().text.find(bare(wanted)) != std::string::npos) {
        return wanted;
    }
    if (kernels.empty()) {
        throw InputError("the source has no __global__ function");
    }
    throwForKernelChoice(wanted, kernels);
}

std::string symbolOf(const ptx::Module& module, const std::string& kernel) {
    const auto bare = [](const std::string& name) { return name.substr(0, name.find_first_of("<(")); };
    const auto found = std::ranges::find_if(module.functions, [&](const ptx::Function& function) {
        return function.isKernel && bare(ptx::demangled(function.name)).ends_with(bare(kernel));
    });
    return found != module.functions.end() ? found->name : kernel;
}

std::string hintFor(std::string_view message, std::string_view source) {
    const std::vector<std::string_view> parts = split(message, "\"");
    if (!message.ends_with("is undefined") || parts.size() < 3) {
        return {};
    }
    const SourceTokens tokens(source);
    return std::ranges::count(declarationsIn(tokens.code), parts[1], &Declaration::function) > 0
               ? "a function that a kernel calls needs __device__"
               : "give it a definition (-D NAME=VALUE), or the folder of its header (-I)";
}

Span spanOfLine(std::string_view source, std::int64_t line) {
    std::size_t begin = 0;
    for (; line > 1 && source.find('\n', begin) != std::string_view::npos; --line) {
        begin = source.find('\n', begin) + 1;
    }
    const std::string_view text = trimmed(source.substr(begin, source.find('\n', begin) - begin));
    begin = text.empty() ? begin : text.data() - source.data();
    return {begin, begin + text.size()};
}

} // namespace

Source sourceWithHeaders(std::string text, const ReadHeader& readHeader) {
    Source source;
    std::vector<SourceFile>& files = source.files;
    files.push_back({std::string(mainName), std::move(text)});
    for (std::size_t file = 0; file < std::min(files.size(), 1 + mostHeaders); ++file) {
        for (const auto& [name, isQuoted] : includesOf(files[file].text)) {
            if (isForDevice(name) || std::ranges::count(files, name, &SourceFile::name) > 0 ||
                std::ranges::count(source.missing, name) > 0) {
                continue;
            }
            if (std::optional<std::string> header = readHeader(name, file > 0 ? files[file].name : "")) {
                files.push_back({name, std::move(*header)});
            } else {
                source.missing.push_back(name);
            }
        }
    }
    return source;
}

void throwForKernelChoice(std::string_view wanted, std::span<const std::string> kernels) {
    throw InputError(wanted.empty() ? "the source has several kernels"
                                    : fmt::format("there is no kernel '{}'", shortened(wanted, 60)),
                     "--kernel takes " + shortened(join(kernels, ", "), 300));
}

Request requestFor(const Source& source, const std::string& kernel) {
    Request request{
        {},
        {"-std=c++20", "-default-device", "-w", "-device-int128", "--pre-include=" + std::string(preludeName)},
        chosenKernel(source, kernel)};
    request.files = devicePartOf(source.files, request.kernel, source.isSingleSource);
    const bool usesStd = std::ranges::any_of(request.files, [](const SourceFile& file) {
        return file.text.find("std") != std::string::npos &&
               std::ranges::count(SourceTokens(file.text).code, "std") > 0;
    });
    for (const std::string& name : source.missing) {
        request.files.push_back({name, stubOf(name, usesStd), true});
    }
    std::string start(prelude);
    for (const auto& [name, value] : constants) {
        start += fmt::format("#ifndef {0}\n#define {0} {1}\n#endif\n", name, value);
    }
    request.files.push_back({std::string(preludeName), std::move(start)});
    for (const auto& [flag, values] : {std::pair("-D", &source.definitions), {"-I", &source.includeFolders}}) {
        std::ranges::transform(*values, std::back_inserter(request.options),
                               [prefix = flag](const std::string& value) { return prefix + value; });
    }
    if (std::ranges::any_of(request.options,
                            [](const std::string& option) { return option.find('\n') != std::string::npos; })) {
        throw InputError("a definition or an include folder has a line break in it");
    }
    return request;
}

Compiled compiledFrom(Answer answer, const Request& request, std::string_view source) {
    if (!answer.ptx.empty()) {
        Compiled compiled{ptx::parseModule(std::move(answer.ptx), mainName)};
        compiled.kernel = trace::kernelNamed(
            compiled.module, answer.symbol.empty() ? symbolOf(compiled.module, request.kernel) : answer.symbol);
        return compiled;
    }
    const std::vector<std::string_view> lines = split(answer.log, "\n");
    const auto first = std::ranges::find_if(
        lines, [](std::string_view line) { return holds(line, "error") || line.starts_with("Error"); });
    const std::string_view line = first != lines.end() ? *first : "the compiler failed, and did not say why";
    constexpr std::string_view label = "error: ";
    const std::size_t start = line.find(label);
    const std::string message =
        shortened(start == std::string_view::npos ? line : line.substr(start + label.size()), 400);
    if (line.starts_with(mainName) || line.starts_with("At end of source")) {
        const std::string_view place = line.substr(0, line.find(')'));
        const std::int64_t number =
            parseNumber(place.substr(place.find('(') + 1)).value_or(lineAt(source, source.find_last_not_of(" \t\n")));
        throw InputError(spanOfLine(source, number), message, hintFor(message, source));
    }
    if (line.starts_with("__nv_name_map")) {
        throw InputError(fmt::format("'{}' names no one kernel: {}", shortened(request.kernel, 80), message),
                         holds(message, "template") || holds(request.kernel, "<")
                             ? "give its arguments, as in --kernel 'sum<float, 256>'"
                             : "");
    }
    throw InputError(shortened(line, 400));
}

} // namespace warplens::compiler
