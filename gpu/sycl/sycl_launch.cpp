#include "gpu/sycl/sycl_launch.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/arguments.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace warplens::compiler {
namespace {

using Kind = Capture::Kind;
using Sizes = std::vector<std::int64_t>;
using trace::Array;

constexpr std::string_view headerName = "warplens-sycl.h";
constexpr std::string_view localPrefix = "local:";

bool isBuffer(const Capture& capture) {
    return capture.kind == Kind::Pointer || capture.kind == Kind::Accessor;
}

Sizes sizesIn(std::string_view text) {
    const trace::Dim3 size = trace::parseDim3(text);
    return {size.sides.begin(), size.sides.begin() + std::ssize(split(text, ",xX() "))};
}

/// For a plain range, where the runtime would choose.
Sizes localFor(const Sizes& global) {
    Sizes local(global.size());
    std::int64_t room = 64;
    for (std::size_t i = global.size(); i-- > 0; room /= local[i]) {
        for (local[i] = std::min(room, global[i]); global[i] % local[i] != 0;) {
            --local[i];
        }
    }
    return local;
}

/// The captures that take an argument, each with its text. Those that are not named take the others in order.
struct Supplied {
    std::vector<std::pair<const Capture*, std::string>> texts;
    std::string problem;

    Supplied(const SyclKernel& kernel, std::span<const std::string> arguments) {
        std::vector<ptx::SourceName> needed;
        std::vector<Array> optional;
        for (const Capture& capture : kernel.captures) {
            if (capture.kind != Kind::Constant && capture.isUsed) {
                needed.push_back({std::string(capture.local.name)});
            } else {
                optional.push_back({std::string(capture.local.name)});
            }
        }
        trace::SortedArguments sorted = sortedArguments(arguments, needed, optional);
        problem = sorted.stray;
        for (std::size_t next = 0; const Capture& capture : kernel.captures) {
            const bool isNeeded = capture.kind != Kind::Constant && capture.isUsed;
            texts.emplace_back(&capture, isNeeded ? sorted.ofParameters[next++]
                                                  : sorted.ofVariables[std::string(capture.local.name)]);
        }
    }
};

bool hasLiteralValue(const Local& local) {
    return !local.value.empty() && std::ranges::none_of(local.value, isWord);
}

/// Without qualifiers. `auto` stays, and so follows the argument, only where the source does not tell.
std::string plainTypeOf(const Local& local) {
    std::string type;
    for (const std::string_view token : local.type) {
        type += isAmong(token, "& const constexpr static") ? "" : std::string(token) + (isWord(token) ? " " : "");
    }
    if (type != "auto " || local.value.empty()) {
        return type;
    }
    if (hasLiteralValue(local)) {
        return fmt::format("decltype({}) ", textOf(local.value));
    }
    return textOf(local.value).ends_with("size()") ? "size_t " : type;
}

std::string guessFor(const Capture& capture, const SyclKernel& kernel, const Sizes& global, const Sizes& local) {
    if (capture.kind == Kind::Scalar) {
        return hasLiteralValue(capture.local)
                   ? std::string(textOf(capture.local.value))
                   : std::to_string(capture.sizes.size() == 1 ? capture.sizes.front() : global.back());
    }
    const bool isLocal = capture.kind == Kind::LocalAccessor;
    const bool isOpen = kernel.typeParameters.contains(capture.element);
    Sizes sizes = isLocal ? local : global;
    sizes = capture.kind == Kind::Pointer
                ? Sizes{std::accumulate(sizes.begin(), sizes.end(), std::int64_t{1}, std::multiplies())}
                : sizes;
    return fmt::format("{}{}[{}]", isLocal ? localPrefix : "",
                       capture.element.empty() || isOpen ? "float" : capture.element,
                       fmt::join(capture.sizes.empty() ? sizes : capture.sizes, ","));
}

/// The buffer that an accessor or a pointer shares with an earlier launch or an earlier capture, or nothing.
std::string sharedBuffer(const Capture& capture, const SyclKernel& kernel, std::span<const Array> earlier) {
    const auto first = std::ranges::find_if(
        kernel.captures, [&](const Capture& other) { return other.storage == capture.storage && other.isUsed; });
    if (!isBuffer(capture) || first == kernel.captures.end()) {
        return {};
    }
    if (std::ranges::count(earlier, capture.storage, &Array::buffer) > 0) {
        return '@' + capture.storage;
    }
    return &*first < &capture ? '@' + std::string(first->local.name) : "";
}

/// Writes the CUDA kernel that runs the lambda. `#line` gives each piece the place that it came from.
class KernelWriter {
public:
    KernelWriter(const SyclProgram& program, const SyclKernel& kernel, std::span<const Array> earlier)
        : m_program(program), m_openTypes(kernel.typeParameters) {
        for (const Array& array : earlier) {
            m_buffers[array.buffer] = {array.type.spelling, array.type.shape};
        }
    }

    void add(const Capture& capture, const std::string& text) {
        const Local& local = capture.local;
        m_inner += join(capture.conditions, "");
        m_inner += fmt::format("#line {}\n", m_program.lineOf(local.type.empty() ? local.rest.front() : local.name));
        if (capture.kind == Kind::Constant && (text.empty() || local.type.empty())) {
            m_inner += local.type.empty() ? fmt::format("{};\n", textOf(local.rest))
                                          : fmt::format("{} {} {};\n", textOf(local.type), local.name,
                                                        local.rest.empty() ? "" : textOf(local.rest));
        } else if (capture.kind == Kind::Constant || capture.kind == Kind::Scalar) {
            addValue(local, text);
        } else {
            addMemory(capture, text);
        }
        m_inner += join(std::vector<std::string>(capture.conditions.size(), "#endif\n"), "");
    }

    [[nodiscard]] std::string finish(const SyclKernel& kernel, std::size_t rank) const {
        const std::string scope =
            kernel.scope.empty() ? ""
                                 : fmt::format("using namespace {};", kernel.scope.substr(0, kernel.scope.size() - 2));
        return fmt::format("\n#line {0}\n__global__ void warplens_kernel({1}) {{ {2} {3} {{\n{4}#line "
                           "{0}\nsycl::detail::run<{5}, {6}>({7}); }} }}\n",
                           m_program.lineOf(kernel.lambda.front()), join(m_parameters, ", "), scope, m_outer, m_inner,
                           rank, kernel.hasGroups, textOf(kernel.lambda));
    }

    std::vector<std::string> arguments; ///< Of the CUDA kernel.

private:
    struct Shape {
        std::string element;
        Sizes sizes;
    };

    void addValue(const Local& local, const std::string& text) {
        if (text != "true" && text != "false" &&
            (text.find_first_not_of("0123456789abcdefxulABCDEFXUL+-.,{} ") != std::string::npos ||
             text.find_first_of("0123456789") == std::string::npos)) {
            throw InputError(fmt::format("for {}: '{}' is no number", local.name, shortened(text, 40)));
        }
        const TokenSpan lengths(local.rest.begin(), local.rest.empty() || local.rest.front() != "["
                                                        ? local.rest.begin()
                                                        : std::ranges::find(local.rest, "="));
        m_inner += fmt::format("const {}{}{} = {};\n", plainTypeOf(local), local.name,
                               lengths.empty() ? "" : textOf(lengths), text);
    }

    [[nodiscard]] Shape shapeOf(const Capture& capture, std::string_view text) const {
        if (const auto known = text.starts_with('@') ? m_buffers.find(std::string(text.substr(1))) : m_buffers.end();
            known != m_buffers.end()) {
            return known->second;
        }
        const std::size_t open = text.find('[');
        Shape shape{std::string(trimmed(text.substr(0, open)))};
        for (const std::string_view word :
             split(text.substr(std::min(open, text.size()), text.find_first_of(":=", open) - open), "[], ")) {
            shape.sizes.push_back(parseNumber(word).value_or(0));
        }
        const bool isName = std::ranges::all_of(
            shape.element, [](char one) { return isNameCharacter(one) || one == ' ' || one == ':'; });
        if (shape.sizes.empty() || shape.sizes.size() > 3 || std::ranges::min(shape.sizes) < 1 || !isName) {
            throw InputError(fmt::format("for {}: '{}' is no buffer of up to three dimensions", capture.local.name,
                                         shortened(text, 40)),
                             capture.kind == Kind::LocalAccessor ? "write it like local:float[4,4]"
                                                                 : "write it like float[8,8]");
        }
        return shape;
    }

    void addMemory(const Capture& capture, std::string_view text) {
        const std::string_view name = capture.local.name;
        const bool isLocal = text.starts_with(localPrefix);
        if (isLocal && capture.kind != Kind::LocalAccessor) {
            throw InputError(fmt::format("for {}: only a local_accessor takes local memory", name));
        }
        const Shape shape = m_buffers[std::string(name)] =
            shapeOf(capture, text.substr(isLocal ? localPrefix.size() : 0));
        const std::string type = trace::isBufferType(capture.element) ? capture.element : shape.element;
        const std::string spelt =
            type.back() >= '2' && type.back() <= '4' && trace::isBufferType(type) ? "sycl::" + type : type;
        if (m_openTypes.erase(capture.element) > 0) {
            m_outer += fmt::format("using {} = {}; ", capture.element, spelt);
        }
        if (capture.kind == Kind::LocalAccessor) {
            m_outer += fmt::format("__shared__ {} {}[{}]; ", spelt, name, fmt::join(shape.sizes, "]["));
        } else {
            m_parameters.push_back(fmt::format("{}* {}", spelt, name));
            arguments.push_back(fmt::format("{}={}", name, text));
        }
        if (capture.kind != Kind::Pointer) {
            m_outer += fmt::format("auto* const warplens_{0} = ({1}*){0}; ", name, spelt);
            m_inner += fmt::format("const sycl::accessor<{}, {}> {}{{warplens_{}, {{{}}}}};\n", spelt,
                                   shape.sizes.size(), name, name, fmt::join(shape.sizes, ", "));
        }
    }

    const SyclProgram& m_program;
    std::set<std::string_view> m_openTypes; ///< Each becomes the element of the first buffer of that type.
    std::map<std::string, Shape> m_buffers;
    std::vector<std::string> m_parameters;
    std::string m_outer;
    std::string m_inner;
};

trace::Declared declaredBy(const Capture& capture) {
    const Local& local = capture.local;
    const bool discards = local.says("discard_write") || local.says("discard_read_write");
    return {.name = std::string(local.name),
            .buffer = capture.storage,
            .isUsm = capture.kind == Kind::Pointer,
            .reads = !local.says("write_only") && !local.says("write") && !local.says("discard_write"),
            .writes = !local.says("read_only") && !local.says("read") &&
                      std::ranges::count(firstTemplateArgument(local.type), "const") == 0,
            .isUninitialised = discards || local.says("no_init"),
            .hasHostData = capture.hasHostData};
}

trace::Launch launchOf(const SyclKernel& kernel, const LaunchText& text) {
    if ((text.global.empty() && kernel.global != Sizes{1}) || (text.local.empty() && kernel.hasGroups)) {
        throw InputError(kernel.hasGroups ? "an nd_range needs --global and --local" : "a range needs --global");
    }
    const Sizes global = text.global.empty() ? kernel.global : sizesIn(text.global);
    const Sizes local = text.local.empty() ? localFor(global) : sizesIn(text.local);
    if (const std::size_t rank = kernel.rank > 0 ? kernel.rank : global.size();
        global.size() != rank || local.size() != rank) {
        throw InputError(fmt::format("the kernel has {}, so each range needs as many numbers",
                                     counted(static_cast<std::int64_t>(rank), "dimension")));
    }
    trace::Launch launch{.wording = {global.size()}};
    for (std::size_t i = 0; i < global.size(); ++i) {
        if (global[i] % local[i] != 0) {
            throw InputError(fmt::format("in dimension {}, the local range {} does not divide the global range {}", i,
                                         local[i], global[i]));
        }
        launch.grid.sides[global.size() - 1 - i] = global[i] / local[i];
        launch.block.sides[global.size() - 1 - i] = local[i];
    }
    return launch;
}

Request requestWithHeader(Source source) {
    // The user's macros come after the header, which has names such as T and N.
    std::string header(headerResources().front().text);
    for (const std::string& definition : source.definitions) {
        const std::size_t equals = definition.find('=');
        header += fmt::format("\n#define {} {}\n", definition.substr(0, equals),
                              equals == std::string::npos ? "1" : definition.substr(equals + 1));
    }
    // One with a line break stays, to be refused.
    std::erase_if(source.definitions, [](const std::string& definition) { return !holds(definition, "\n"); });
    for (const auto& [macro, words] :
         {std::pair("WARPLENS_USES_HALF", "half"),
          {"WARPLENS_USES_VECTORS", "float2 float3 float4 double2 double4 int2 int3 int4 uint2 uint4 uchar4"}}) {
        const auto uses = [names = words](const SourceFile& file) {
            return std::ranges::any_of(SourceTokens(file.text).code,
                                       [&](std::string_view word) { return isAmong(word, names); });
        };
        if (std::ranges::any_of(source.files, uses)) {
            source.definitions.emplace_back(macro);
        }
    }
    source.isSingleSource = true;
    Request request = requestFor(source, "warplens_kernel");
    request.files.push_back({std::string(headerName), std::move(header)});
    request.options.push_back("--pre-include=" + std::string(headerName));
    for (SourceFile& file : request.files) {
        file.isStub = false; // nvcc could not do better.
    }
    return request;
}

} // namespace

trace::LaunchForm syclFormFor(LaunchText given, const SyclKernel& kernel, std::span<const Array> earlier) {
    const Supplied supplied(kernel, given.arguments);
    trace::LaunchForm form{{kernel.name, "", "", given.global, given.local}};
    const auto rank = std::max<std::size_t>(kernel.rank, 1);
    Sizes global = kernel.global.empty() ? Sizes(rank, 8) : kernel.global;
    global = given.global.empty() ? global : sizesIn(given.global);
    Sizes local = kernel.local.size() == global.size() ? kernel.local : localFor(global);
    local = given.local.empty() ? local : sizesIn(given.local);
    form.filled.global = fmt::format("{}", fmt::join(global, ","));
    form.filled.local = fmt::format("{}", fmt::join(local, ","));
    form.isGuessed = given.global.empty() || given.local.empty();
    for (const auto& [capture, text] : supplied.texts) {
        if (!capture->isUsed || (capture->kind == Kind::Constant && text.empty())) {
            continue;
        }
        const std::string shared = sharedBuffer(*capture, kernel, earlier);
        const std::string guess =
            shared.empty() && capture->kind != Kind::Constant ? guessFor(*capture, kernel, global, local) : shared;
        form.questions.push_back({std::string(capture->local.name),
                                  capture->local.type.empty() ? "" : std::string(textOf(capture->local.type)), text,
                                  guess});
        form.filled.arguments.push_back(fmt::format("{}={}", capture->local.name, text.empty() ? guess : text));
        form.isGuessed = form.isGuessed || (text.empty() && shared.empty());
    }
    return form;
}

PreparedLaunch syclLaunchOf(const SyclProgram& program, Source source, const LaunchText& text,
                            std::span<const Array> earlier) {
    const SyclKernel& kernel = program.kernel(text.kernel);
    PreparedLaunch result{.launch = launchOf(kernel, text)};
    const Supplied supplied(kernel, text.arguments);
    KernelWriter writer(program, kernel, earlier);
    std::vector<std::string> names;
    std::string missing;
    for (const auto& [capture, given] : supplied.texts) {
        const std::string value = given.empty() ? sharedBuffer(*capture, kernel, earlier) : given;
        const bool isNeeded = capture->isUsed && capture->kind != Kind::Constant;
        names.insert(names.end(), isNeeded ? 1 : 0, std::string(capture->local.name));
        if (isNeeded && value.empty()) {
            missing = missing.empty() ? "there is no argument for " + names.back() : missing;
        } else if (capture->isUsed || !given.empty()) {
            writer.add(*capture, value);
        }
        if (isBuffer(*capture) && (capture->isUsed || capture->isInGroup)) {
            result.declared.push_back(declaredBy(*capture));
        }
    }
    if (!supplied.problem.empty() || !missing.empty()) {
        throw InputError(supplied.problem.empty() ? missing : supplied.problem,
                         "the kernel captures " + (names.empty() ? "nothing" : join(names, ", ")));
    }
    result.launch.arguments = writer.arguments;

    source.files.front().text += writer.finish(kernel, result.launch.wording.syclRank);
    result.request = requestWithHeader(std::move(source));
    return result;
}

} // namespace warplens::compiler
