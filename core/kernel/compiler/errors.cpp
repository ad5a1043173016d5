#include "core/kernel/compiler/errors.hpp"

#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/compilation.hpp"
#include "core/kernel/frontend/device_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <set>

namespace warplens::compiler {
namespace {

constexpr std::size_t maxErrors = 30;

/// Words that stand before another one, to which a lost space joins them.
constexpr std::string_view leadingWords = "__shared__ __global__ __device__ __host__ __constant__ __restrict__ extern "
                                          "const constexpr static volatile unsigned void int float double return else";

/// The names of CUDA that kernels use most.
constexpr std::string_view namesOfCuda =
    "threadIdx blockIdx blockDim gridDim warpSize __syncthreads __syncwarp __syncthreads_count __syncthreads_and "
    "__syncthreads_or __threadfence __threadfence_block __threadfence_system __shfl_sync __shfl_up_sync "
    "__shfl_down_sync __shfl_xor_sync __ballot_sync __any_sync __all_sync __activemask __popc __ffs __clz __ldg "
    "atomicAdd atomicSub atomicMin atomicMax atomicExch atomicCAS atomicInc atomicDec atomicAnd atomicOr atomicXor "
    "__launch_bounds__ __forceinline__ printf make_float2 make_float3 make_float4 float2 float3 float4 size_t char "
    "short long bool";

bool reportsError(std::string_view line) {
    // A line that starts with a space quotes the source, and a warning may name anything.
    return !line.starts_with(' ') && !holds(line, ": warning") && !holds(line, ": remark") &&
           (holds(line, "error") || holds(line, "fatal") || line.starts_with("Error"));
}

/// The name in a message such as `identifier "thid1" is undefined`. Empty for any other message.
std::string_view undefinedNameIn(std::string_view message) {
    const std::vector<std::string_view> parts = split(message, "\"");
    return message.ends_with("is undefined") && parts.size() >= 3 ? parts[1] : "";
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

class ErrorReader {
public:
    ErrorReader(std::span<const std::string_view> lines, std::string_view kernel, std::string_view source)
        : m_kernel(kernel), m_source(source), m_file(source), m_known(split(leadingWords, " ")) {
        std::set<std::string_view> seen;
        std::ranges::transform(lines, std::inserter(seen, seen.end()), undefinedNameIn);
        std::ranges::copy(split(namesOfCuda, " "), std::back_inserter(m_known));
        for (const Token& token : m_file.tokens()) {
            if (token.kind == TokenKind::Name && seen.insert(token.text).second) {
                m_known.push_back(token.text);
            }
        }
    }

    [[nodiscard]] Diagnostic errorOn(std::string_view line) const {
        if (line.starts_with("ptxas")) {
            return {"ptxas refuses this kernel: " + shortened(trimmed(line.substr(line.find(':') + 1)), 400)};
        }
        constexpr std::string_view label = "error: ";
        const std::size_t start = line.find(label);
        Diagnostic error =
            withHint(shortened(start == std::string_view::npos ? line : line.substr(start + label.size()), 400));
        if (line.starts_with(mainName) || line.starts_with("At end of source")) {
            const std::string_view place = line.substr(0, line.find(')'));
            const std::int64_t number = parseNumber(place.substr(place.find('(') + 1))
                                            .value_or(lineAt(m_source, m_source.find_last_not_of(" \t\n")));
            error.span = narrowed(spanOfLine(m_source, number), undefinedNameIn(error.message));
            return error;
        }
        if (holds(line, frontend::additionName)) {
            return {"the kernel's template arguments cannot be worked out from its launch: " + error.message,
                    "give them, for example",
                    {},
                    {{Setting::Kind::Kernel, {"sum<float, 256>"}}}};
        }
        if (line.starts_with("__nv_name_map")) {
            const std::string message =
                fmt::format("'{}' does not name exactly one kernel: {}", shortened(m_kernel, 80), error.message);
            return holds(error.message, "template") || holds(m_kernel, "<")
                       ? Diagnostic{message,
                                    "give its template arguments, for example",
                                    {},
                                    {{Setting::Kind::Kernel, {"sum<float, 256>"}}}}
                       : Diagnostic{message};
        }
        const std::string_view place = trimmed(line.substr(0, start));
        return start == std::string_view::npos || place.empty()
                   ? error
                   : error.within(fmt::format("in {}: ", shortened(place.substr(0, place.rfind(':')), 200)));
    }

private:
    /// The first use of `name` within a line, or the whole line if it has none.
    [[nodiscard]] Span narrowed(Span line, std::string_view name) const {
        const auto found = std::ranges::find_if(m_file.tokens(), [&](const Token& token) {
            return token.span.begin >= line.begin && token.span.end <= line.end && token.is(name);
        });
        return found != m_file.tokens().end() ? found->span : line;
    }

    [[nodiscard]] std::string suggestionFor(std::string_view name) const {
        for (const std::string_view word : split(leadingWords, " ")) {
            const std::string_view rest = name.substr(std::min(name.size(), word.size()));
            if (name.starts_with(word) && !rest.empty() &&
                (word.ends_with("__") || std::ranges::count(m_known, rest) > 0)) {
                return fmt::format("did you mean {} {}, with a space?", word, rest);
            }
        }
        // Any short name is near some other.
        return name.size() > 2 ? didYouMean(name, m_known) : "";
    }

    /// A compiler's message, with a hint where its cause is a common one.
    [[nodiscard]] Diagnostic withHint(const std::string& message) const {
        if (holds(message, "open source file")) {
            return {message, "give the folder of that header", {}, {{Setting::Kind::IncludeFolder}}};
        }
        const std::string_view name = undefinedNameIn(message);
        if (name.empty()) {
            return {message};
        }
        if (frontend::declaresFunction(m_source, name)) {
            return {message, "a function that a kernel calls needs __device__"};
        }
        const std::string suggestion = suggestionFor(name);
        // A name in capitals may be a macro, however near another name is.
        if (!suggestion.empty() && uppercase(name) != name) {
            return {message, suggestion};
        }
        return {message,
                suggestion + (suggestion.empty() ? "" : " If not, ") +
                    "give it a definition, or give the folder of its header,",
                {},
                {{Setting::Kind::Macro, {"NAME=VALUE"}}, {Setting::Kind::IncludeFolder}}};
    }

    std::string_view m_kernel;
    std::string_view m_source;
    frontend::LexedFile m_file;
    std::vector<std::string_view> m_known; ///< The names that an undefined one may have been meant for.
};

} // namespace

std::string_view firstErrorIn(std::string_view log) {
    const std::vector<std::string_view> lines = split(log, "\n");
    const auto found = std::ranges::find_if(lines, reportsError);
    return found != lines.end() ? *found : "";
}

Diagnostic errorsOf(std::string_view log, std::string_view kernel, std::string_view source) {
    std::vector<std::string_view> lines;
    // After the first error, lines without a place only sum up. A template repeats its errors for each use.
    std::ranges::copy_if(split(log, "\n"), std::back_inserter(lines), [&](std::string_view line) {
        return reportsError(line) && (lines.empty() || (holds(line, ": error") && !line.starts_with("__nv_name_map") &&
                                                        std::ranges::count(lines, line) == 0));
    });
    if (lines.empty()) {
        return {"the compiler failed, and did not say why"};
    }
    const ErrorReader reader(lines, kernel, source);
    Diagnostic first = reader.errorOn(lines.front());
    for (std::size_t i = 1; i < std::min(lines.size(), maxErrors); ++i) {
        // What else is wrong on a line that has an unknown name mostly follows from that name.
        const std::string_view place = lines[i].substr(0, lines[i].find(": error"));
        const auto explainsIt = [&](std::string_view line) {
            return line.starts_with(place) && !undefinedNameIn(line).empty();
        };
        if (explainsIt(lines[i]) || std::ranges::none_of(std::span(lines).first(i), explainsIt)) {
            first.further.push_back(reader.errorOn(lines[i]));
        }
    }
    if (lines.size() > maxErrors) {
        first.further.push_back(
            {"the compiler found " + counted(std::ssize(lines) - std::int64_t{maxErrors}, "more error")});
    }
    return first;
}

} // namespace warplens::compiler
