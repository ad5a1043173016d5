#include "core/kernel/sycl/sycl_launch.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/trace/arguments.hpp"

#include <fmt/ranges.h>

#include <numeric>

namespace warplens::frontend {
namespace {

using Kind = Capture::Kind;
using Sizes = std::vector<std::int64_t>;
using trace::Array;

constexpr std::string_view kernelName = "warplens_kernel";
constexpr std::string_view localPrefix = "local:";

bool isBuffer(const Capture& capture) {
    return capture.kind == Kind::Pointer || capture.kind == Kind::Accessor;
}

Sizes sizesIn(std::string_view text) {
    const trace::Dim3 size = trace::parseDim3(text);
    return {size.sides.begin(), size.sides.begin() + std::ssize(split(text, ",xX() "))};
}

/// Chooses a local range for a plain range, where SYCL leaves that to the runtime.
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

/// The captures that take an argument, each with its text. Captures that no argument names take the unnamed arguments
/// in order.
struct CaptureArguments {
    std::vector<std::pair<const Capture*, std::string>> texts;
    std::string problem;

    CaptureArguments(const SyclKernel& kernel, std::span<const std::string> arguments) {
        std::vector<ptx::SourceName> needed;
        std::vector<Array> optional;
        for (const Capture& capture : kernel.captures) {
            if (capture.needsArgument()) {
                needed.push_back({capture.name});
            } else {
                optional.push_back({capture.name});
            }
        }
        trace::SortedArguments sorted = sortedArguments(arguments, needed, optional);
        problem = sorted.firstError;
        for (std::size_t next = 0; const Capture& capture : kernel.captures) {
            const bool isNeeded = capture.needsArgument();
            texts.emplace_back(&capture, isNeeded ? sorted.ofParameters[next++] : sorted.ofVariables[capture.name]);
        }
    }
};

/// True for a literal that says which type it has: `2.0f`, `2u`, `true` or `int(2)`.
bool hasOwnType(std::string_view text) {
    const bool hasSuffix = holds("uUlL", text.substr(text.size() - 1)) ||
                           (holds("fF", text.substr(text.size() - 1)) && !holds(lowercase(text), "x"));
    return hasSuffix || isAmong(text, "true false") || text.ends_with(')');
}

/// Throws InputError unless `text` is numbers, perhaps in braces or converted to a type.
void requireNumbers(const std::string& name, std::string_view text) {
    const std::size_t open = text.find('(');
    const bool isConverted = open != std::string_view::npos && text.ends_with(')') &&
                             std::ranges::all_of(text.substr(0, open), isNameCharacter);
    const std::string_view numbers = isConverted ? text.substr(open + 1, text.size() - open - 2) : text;
    if (!isAmong(numbers, "true false") &&
        (numbers.find_first_not_of("0123456789abcdefxulABCDEFXUL+-.,{} ") != std::string_view::npos ||
         std::ranges::none_of(numbers, isDigit))) {
        throw InputError(fmt::format("for {}: '{}' is not a number", name, shortened(text, 40)));
    }
}

std::string guessFor(const Capture& capture, const SyclKernel& kernel, const Sizes& global, const Sizes& local) {
    if (capture.kind == Kind::Scalar) {
        const std::string value = capture.value.empty() ? std::to_string(global.back()) : capture.value;
        const std::string_view type = holds(value, ".") ? "double" : "int";
        return capture.type.empty() && !hasOwnType(value) ? fmt::format("{}({})", type, value) : value;
    }
    const bool isLocal = capture.kind == Kind::LocalAccessor;
    const bool isOpen = kernel.openTypes.contains(capture.element);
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
    return &*first < &capture ? '@' + first->name : "";
}

/// Writes the CUDA kernel that runs the lambda. `#line` gives each piece the place that it came from.
class KernelWriter {
public:
    KernelWriter(const SyclKernel& kernel, std::span<const Array> earlier) : m_openTypes(kernel.openTypes) {
        for (const Array& array : earlier) {
            m_buffers[array.buffer] = {array.type.spelling, array.type.shape};
        }
    }

    void add(const Capture& capture, const std::string& text) {
        // A name that hides an earlier one needs a block of its own.
        if (!m_names.insert(capture.name).second) {
            m_inner += "{\n";
            m_closings += '}';
        }
        m_inner += fmt::format("#line {}\n", capture.line);
        if (capture.kind == Kind::Type || (capture.kind == Kind::Constant && text.empty())) {
            m_inner += capture.declaration + ";\n";
        } else if (capture.kind == Kind::Constant || capture.kind == Kind::Scalar) {
            addValue(capture, text);
        } else {
            addMemory(capture, text);
        }
    }

    [[nodiscard]] std::string finish(const SyclKernel& kernel, std::size_t rank) const {
        if (!m_openTypes.empty()) {
            throw InputError(fmt::format("the template parameter {} has no value", *m_openTypes.begin()), "give it",
                             {{Setting::Kind::Macro, {*m_openTypes.begin() + "=float"}}});
        }
        return fmt::format("\n#line {0}\n__global__ void {1}({2}) {{ {3} {{\n{4}#line {0}\nsycl::detail::run<{5}, "
                           "{6}>({7}); {8} }} }}\n",
                           kernel.line, kernelName, join(m_parameters, ", "), m_outer, m_inner, rank, kernel.hasGroups,
                           kernel.lambda, m_closings);
    }

    std::vector<std::string> arguments; ///< The arguments of the CUDA kernel.

private:
    struct Shape {
        std::string element;
        Sizes sizes;
    };

    void addValue(const Capture& capture, const std::string& text) {
        requireNumbers(capture.name, text);
        if (capture.type.empty() && !hasOwnType(text)) {
            throw InputError(fmt::format("the source does not tell which type {} has", capture.name),
                             fmt::format("give the type too, as in {0}=float({1}) or {0}=int({1})", capture.name,
                                         shortened(text, 40)));
        }
        m_inner += fmt::format("const {} {}{} = {};\n", capture.type.empty() ? "auto" : capture.type, capture.name,
                               capture.lengths, text);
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
            throw InputError(fmt::format("for {}: '{}' is not a buffer of up to three dimensions", capture.name,
                                         shortened(text, 40)),
                             capture.kind == Kind::LocalAccessor ? "write it like local:float[4,4]"
                                                                 : "write it like float[8,8]");
        }
        return shape;
    }

    void addMemory(const Capture& capture, std::string_view text) {
        const std::string_view name = capture.name;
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

    std::set<std::string> m_openTypes; ///< Each becomes the element of the first buffer of that type.
    std::map<std::string, Shape> m_buffers;
    std::vector<std::string> m_parameters;
    std::string m_outer;
    std::string m_inner;
    std::set<std::string> m_names;
    std::string m_closings;
};

trace::Declared declaredBy(const Capture& capture) {
    return {.name = capture.name,
            .buffer = capture.storage,
            .isUsm = capture.kind == Kind::Pointer,
            .reads = capture.reads,
            .writes = capture.writes,
            .isUninitialised = capture.isUninitialised,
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
        throw InputError(fmt::format("the kernel has {}, so each range needs that many numbers",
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

} // namespace

trace::LaunchForm syclFormFor(LaunchText given, const SyclKernel& kernel, std::span<const Array> earlier) {
    const CaptureArguments supplied(kernel, given.arguments);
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
        if (!capture->isUsed || (!capture->needsArgument() && text.empty())) {
            continue;
        }
        const std::string shared = sharedBuffer(*capture, kernel, earlier);
        const std::string guess =
            shared.empty() && capture->needsArgument() ? guessFor(*capture, kernel, global, local) : shared;
        form.questions.push_back(
            {capture->name, capture->type.starts_with("decltype") ? "auto" : capture->type, text, guess});
        form.filled.arguments.push_back(fmt::format("{}={}", capture->name, text.empty() ? guess : text));
        form.isGuessed = form.isGuessed || (text.empty() && shared.empty());
    }
    return form;
}

SyclLaunch syclLaunchOf(const SyclKernel& kernel, std::string_view source, const LaunchText& text,
                        std::span<const Array> earlier) {
    SyclLaunch result{.kernel = kernel.scope + std::string(kernelName), .launch = launchOf(kernel, text)};
    const CaptureArguments supplied(kernel, text.arguments);
    KernelWriter writer(kernel, earlier);
    std::vector<std::string> names;
    std::string missing;
    for (const auto& [capture, given] : supplied.texts) {
        const std::string value = given.empty() ? sharedBuffer(*capture, kernel, earlier) : given;
        const bool isNeeded = capture->needsArgument();
        if (isNeeded) {
            names.push_back(capture->name);
        }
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
    result.launch.discarded = trace::discardedBuffers(result.declared);

    // The kernel is put straight after its host function, where names and macros still mean what they do in that
    // function.
    result.source = fmt::format(
        "{}{}#line {}\n{}", source.substr(0, kernel.afterHost), writer.finish(kernel, result.launch.wording.syclRank),
        lineAt(source, std::max<std::size_t>(kernel.afterHost, 1) - 1), source.substr(kernel.afterHost));
    return result;
}

} // namespace warplens::frontend
