#include "core/kernel/tracer/type_query.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/frontend/device_source.hpp"
#include "core/kernel/tracer/user_source.hpp"
#include "core/lang/eval/source_evaluator.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

constexpr std::string_view answerKernel = "warplens_questions";

/// What an answer's type is the type of. `warplens_form` below gives the same numbers.
enum class Form : std::uint8_t { Type, Number, Object, Other };

/// Each answer is an instance of `warplens_answer`, whose mangled name is all that is read.
constexpr std::string_view answerTemplates = R"(;
namespace cute {}
template <int I, class, int, long long> __noinline__ __device__ void warplens_answer() { asm volatile("" :: "n"(I)); }
template <class T> constexpr int warplens_form = __is_class(T) ? 2 : __is_enum(T) || requires(T t) { t % 2; } ? 1 : 3;
template <class T> constexpr long long warplens_number(const T& t) {
    if constexpr (warplens_form<T> == 1) return static_cast<long long>(t); else return 0;
}
)";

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

std::string withLateMacros(const TypeQuery& query) {
    const std::string& source = query.source;
    const std::size_t include = source.rfind("#include");
    const std::size_t end =
        include == std::string::npos ? 0 : std::min(source.find('\n', include), source.size() - 1) + 1;
    std::string directives;
    for (const std::string& definition : query.lateMacros) {
        directives += fmt::format("\n#define {} {}", definedName(definition),
                                  printable(definition.substr(definition.find('=') + 1)));
    }
    if (directives.empty()) {
        return source;
    }
    const std::string before = source.substr(0, end);
    return fmt::format("{}{}\n#line {}\n{}", before, directives, std::ranges::count(before, '\n') + 1,
                       source.substr(end));
}

/// The name of the file that the compiler takes a question to stand in, so that an error tells whose it is.
std::string fileOfQuestion(std::size_t index) {
    return fmt::format("warplens-question-{}.cu", index);
}

/// Writes the statement that instantiates `warplens_answer` for a question.
std::string statementFor(const CompilerQuestion& question, std::size_t index) {
    const auto type = [&](const std::string& name) {
        return fmt::format("warplens_answer<{}, {}, {}, 0>();", index, name, static_cast<int>(Form::Type));
    };
    const auto constant = [&](const std::string& name) {
        return fmt::format("warplens_answer<{0}, decltype({1}), warplens_form<decltype({1})>, warplens_number({1})>();",
                           index, name);
    };
    const std::string& spelling = question.spelling;
    if (question.kind == CompilerQuestion::Kind::Constant) {
        return constant(spelling);
    }
    if (question.kind != CompilerQuestion::Kind::Member) {
        return type(question.kind == CompilerQuestion::Kind::Type ? spelling : "decltype(" + spelling + ")");
    }
    // Inside a template, a member that is private, absent or of the other kind is no error.
    const std::size_t last = spelling.rfind("::");
    const std::string member = "warplens_owner" + spelling.substr(last);
    return fmt::format(
        "{{ using namespace cute; []<class warplens_owner>() {{ if constexpr (requires {{ typename {0}; }}) "
        "{1} else if constexpr (requires {{ {2} }}) {2} }}.template operator()<{3}>(); }}",
        member, type("typename " + member), constant(member), spelling.substr(0, last));
}

compiler::Request questionRequest(const TypeQuery& query, std::span<const CompilerQuestion> questions) {
    std::string text =
        fmt::format("{}{}\n{}__global__ void {}() {{\n", holds(query.source, "#include") ? "" : usualHeaders,
                    withoutHostLibraries(withLateMacros(query)), answerTemplates, answerKernel);
    for (std::size_t i = 0; i < questions.size(); ++i) {
        text += fmt::format("#line 1 \"{}\"\n{}\n", fileOfQuestion(i), statementFor(questions[i], i));
    }
    text += "}\n";
    TracePlan plan = query.plan;
    requireNvidia(query.options.architecture);
    plan.architecture = query.options.architecture;
    for (auto& [name, header] : plan.headers) {
        header = withoutHostLibraries(std::move(header));
    }
    const ReadText readHeader = [&](const std::string& path) { return withoutHostLibraries(query.readText(path)); };
    const UserSource user(text, compilerDefinitions(query.options), plan, query.readText ? readHeader : ReadText());
    const frontend::TranslationUnit unit(user.source().files, user.source().definitions, plan.architecture,
                                         frontend::TranslationUnit::Pass::Device);
    compiler::Request request =
        compiler::requestFor(user.source(), unit, {.kernel = std::string(answerKernel), .isSingleSource = true});
    if (std::ranges::any_of(request.files,
                            [](const compiler::SourceFile& file) { return holds(file.text, "cutlass/"); })) {
        std::ranges::find(request.files, compiler::preludeName, &compiler::SourceFile::name)->text += traitsInStd;
    }
    request.options.push_back("-arch=compute_" + toString(plan.architecture));
    return request;
}

/// Reads the template arguments out of each name `warplens_answer<index, type, form, value>`.
CompilerAnswers answersIn(const ptx::Module& module, std::span<const CompilerQuestion> questions) {
    constexpr std::string_view start = "void warplens_answer<";
    CompilerAnswers answers;
    for (const ptx::Function& function : module.functions) {
        const std::string name = ptx::demangled(function.name);
        if (!name.starts_with(start)) {
            continue;
        }
        const std::size_t beforeType = name.find(", ");
        const std::size_t beforeValue = name.rfind(", ");
        const std::size_t beforeForm = name.rfind(", ", beforeValue - 1);
        const auto between = [&](std::size_t begin, std::size_t end) { return name.substr(begin, end - begin); };
        const auto index = static_cast<std::size_t>(parseNumber(between(start.size(), beforeType)).value_or(0));
        const auto form = static_cast<Form>(name[beforeForm + 2] - '0');
        const std::string type = between(beforeType + 2, beforeForm);
        if (form == Form::Number) {
            answers[questions[index].spelling] = fmt::format("static_cast<{}>({})", type.substr(0, type.find(" const")),
                                                             between(beforeValue + 2, name.rfind('>')));
        } else if (form == Form::Type || (form == Form::Object && type.starts_with("cute::"))) {
            answers[questions[index].spelling] = type; // Only CuTe's objects have their value in their type.
        }
    }
    return answers;
}

ptx::Module moduleOfAnswer(compiler::Answer answer, const compiler::Request& request, std::string_view source) {
    try {
        return compiler::compiledFrom(std::move(answer), request, source).module;
    } catch (const InputError& error) {
        const std::string& message = error.diagnostic().message;
        if (!message.starts_with("in warplens-question-")) {
            throw;
        }
        throw FaultyQuestion(message.substr(message.find(": ") + 2), error.diagnostic().hint);
    }
}

} // namespace

CompilerAnswers askCompiler(const TypeQuery& query, std::vector<CompilerQuestion> questions) {
    constexpr int maxCompilations = 3;
    if (query.plan.access.isConfined) {
        throw InputError(compiler::forWantOfTrust("the compiler was not asked"));
    }
    for (int count = 1;; ++count) {
        const compiler::Request request = questionRequest(query, questions);
        compiler::Answer answer = query.compile(request);
        std::vector<CompilerQuestion> sound;
        for (std::size_t i = 0; answer.ptx.empty() && i < questions.size(); ++i) {
            if (!holds(answer.log, fileOfQuestion(i))) {
                sound.push_back(questions[i]);
            }
        }
        if (sound.empty() || sound.size() == questions.size() || count == maxCompilations) {
            return answersIn(moduleOfAnswer(std::move(answer), request, query.source), questions);
        }
        questions = std::move(sound);
    }
}

} // namespace warplens
