#include "core/kernel/tracer/type_query.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/device_source.hpp"
#include "core/kernel/tracer/user_source.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>

namespace warplens {
namespace {

constexpr std::string_view answerKernel = "warplens_answer";
constexpr std::string_view answerHolder = "warplens_holder";

/// What a fragment without includes is compiled with.
constexpr std::string_view usualHeaders = "#include <cute/tensor.hpp>\n"
                                          "#include <cutlass/numeric_types.h>\n"
                                          "#include <cutlass/gemm/collective/collective_builder.hpp>\n"
                                          "#include <cutlass/epilogue/collective/collective_builder.hpp>\n"
                                          "using namespace cute;\n"
                                          "#line 1\n";

/// CUTLASS's epilogues name a few traits in `std`, which NVRTC has only in libcu++.
constexpr std::string_view traitsInStd = "#include <cuda/std/type_traits>\n"
                                         "namespace std { using namespace ::cuda::std; }\n";

/// Blanks the includes of libraries that only host code uses, and that NVRTC cannot read.
std::string withoutHostLibraries(std::string source) {
    for (const std::string_view line : split(source, "\n")) {
        if (trimmed(line).starts_with('#') && holds(line, "include") &&
            (holds(line, "cutlass/util/") || holds(line, "thrust/"))) {
            std::fill_n(source.begin() + (line.data() - source.data()), line.size(), ' ');
        }
    }
    return source;
}

/// Compiles a kernel whose parameter is `holder<argument>*`, and reads that argument out of the kernel's mangled name.
std::string spellingOf(const TypeQuery& query, std::string_view parameter, const std::string& argument,
                       const compiler::Compile& compile, const ReadText& readText) {
    const std::string text =
        fmt::format("{}{}\n;template <{}> struct {} {{}};\n__global__ void {}({}<{}>*) {{}}\n",
                    holds(query.source, "#include") ? "" : usualHeaders, withoutHostLibraries(query.source), parameter,
                    answerHolder, answerKernel, answerHolder, argument);
    TracePlan plan = query.plan;
    requireNvidia(query.options.architecture);
    plan.architecture = query.options.architecture;
    for (auto& [name, header] : plan.headers) {
        header = withoutHostLibraries(std::move(header));
    }
    const ReadText readHeader = [&](const std::string& path) { return withoutHostLibraries(readText(path)); };
    const UserSource user(text, compilerDefinitions(query.options), plan, readText ? readHeader : ReadText());
    const frontend::TranslationUnit unit(user.source().files, user.source().definitions, plan.architecture,
                                         frontend::TranslationUnit::Pass::Device);
    compiler::Request request =
        compiler::requestFor(user.source(), unit, {.kernel = std::string(answerKernel), .isSingleSource = true});
    if (std::ranges::any_of(request.files,
                            [](const compiler::SourceFile& file) { return holds(file.text, "cutlass/"); })) {
        std::ranges::find(request.files, compiler::preludeName, &compiler::SourceFile::name)->text += traitsInStd;
    }
    request.options.push_back("-arch=compute_" + toString(plan.architecture));

    const compiler::Compiled compiled = compiler::compiledFrom(compile(request), request, query.source);
    const std::string name = ptx::demangled(compiled.module.functions[compiled.kernel].name);
    const std::size_t begin = name.find('<');
    const std::size_t end = name.rfind('>');
    if (begin == std::string::npos || end == std::string::npos) {
        throw InputError("the compiler's answer is too long to be read", "ask for one of this type's members instead");
    }
    return std::string(trimmed(std::string_view(name).substr(begin + 1, end - begin - 1)));
}

/// Only the compiler knows whether the subject is a type or an expression, so it may be asked for both.
std::string typeOfSubject(const TypeQuery& query, const compiler::Compile& compile, const ReadText& readText) {
    std::array arguments{query.subject, fmt::format("decltype({})", query.subject)};
    if (query.subject.ends_with('}') || (query.subject.ends_with(')') && !query.subject.starts_with("decltype"))) {
        std::ranges::reverse(arguments);
    }
    try {
        return spellingOf(query, "class", arguments[0], compile, readText);
    } catch (const InputError& likelier) {
        try {
            return spellingOf(query, "class", arguments[1], compile, readText);
        } catch (const InputError&) {
            throw InputError(likelier.diagnostic());
        }
    }
}

} // namespace

std::string askCompiler(const TypeQuery& query, const compiler::Compile& compile, const ReadText& readText) {
    if (query.plan.access.isConfined) {
        throw InputError(compiler::forWantOfTrust("the compiler was not asked"));
    }
    std::string type = typeOfSubject(query, compile, readText);
    const std::string_view word = std::string_view(type).substr(0, type.find(" const"));
    const bool isInteger = isAmong(word.substr(word.rfind(' ') + 1), "int long short bool char");
    if (!isInteger) {
        return type;
    }
    try {
        const std::string value =
            spellingOf(query, "long long", fmt::format("static_cast<long long>({})", query.subject), compile, readText);
        return fmt::format("static_cast<{}>({})", word, value);
    } catch (const InputError&) {
        return type; // The subject names the type itself, or is no constant.
    }
}

} // namespace warplens
