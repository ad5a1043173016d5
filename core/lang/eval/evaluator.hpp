#pragma once

#include "core/base/diagnostic.hpp"
#include "core/cute/atoms/catalogue.hpp"
#include "core/hardware/architecture.hpp"
#include "core/lang/source/dialect.hpp"
#include "core/lang/syntax/compiler_question.hpp"
#include "core/lang/ttgir/transfer.hpp"
#include "core/lang/value/value.hpp"

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace warplens {

class ModuleCache;
class ProjectFiles;
class SourceEvaluator;

struct EvaluationOptions {
    std::optional<Dialect> dialect; ///< The dialect of the source. It is detected if this is absent.
    /// Texts of the form `NAME=VALUE`, for names to which the source gives no value.
    std::vector<std::string> definitions;
    std::string select; ///< A name or an expression to take in place of the last statement.
    /// The GPU architecture. C++ is read as the compiler's device pass for this architecture reads it.
    Architecture architecture;
    std::vector<std::string> macros; ///< The macros of the project's build, each as `NAME` or `NAME=VALUE`.
    /// Finds the headers and modules that the source includes or imports. Without it none are read.
    std::shared_ptr<ProjectFiles> project;
    std::shared_ptr<ModuleCache> modules; ///< Spares parsing the modules that an earlier evaluation has parsed.
    /// If this is present, its answers stand for what has no value, and the outline says what else could be asked.
    std::optional<CompilerAnswers> answers;

    bool operator==(const EvaluationOptions&) const = default;
};

/// The name of the definition that holds the selected thread.
inline constexpr std::string_view threadName = "threadIdx.x";

/// Returns the value that `options` gives `name`, or an empty string.
[[nodiscard]] std::string definitionOf(const EvaluationOptions& options, std::string_view name);
/// Sets the value that `options` gives `name`, or removes it if `value` is blank.
void define(EvaluationOptions& options, std::string_view name, std::string_view value);

struct Evaluation {
    Value subject;
    /// Where the subject stands. It is absent if the subject is an expression from outside the source.
    std::optional<Span> subjectSpan;
    std::vector<Diagnostic> warnings;
    bool followsThread = false; ///< The subject depends on `threadIdx.x`.
};

/// A name that the source sets.
struct NamedValue {
    /// A name such as `Traits::SmemLayout`, which `select` accepts. Of several with one name, all but the last end in
    /// `#1`, `#2`….
    std::string name;
    Span span; ///< The last word of the name, at the place where it is set.
    std::optional<Value> value;
    Diagnostic whyNot; ///< The reason, if the name has no value.
    std::vector<std::string> missing;
    std::vector<Diagnostic> warnings; ///< The warnings that apply to its value.
    bool isLocal = false;             ///< It lies in a function or a template.
    bool isBuilt = false; ///< It names what one of CUTLASS's builders makes, which only the compiler can work out.
};

/// Returns the value on one line, or why there is none.
[[nodiscard]] std::string summaryOf(const NamedValue& named);

/// A name that the user may give a value.
struct Field {
    std::string name;
    std::string fallback;  ///< The default that holds if the user gives no value. It is empty if there is none.
    bool isNeeded = false; ///< The subject has no value until this field has one.

    bool operator==(const Field&) const = default;
};

/// The names and fields of a source, which exist whether or not its subject has a value.
struct Outline {
    Dialect dialect = Dialect::Cpp;
    Language language = Language::Cpp;
    std::vector<NamedValue> names; ///< The names that the source sets, in the order of the source.
    std::vector<Field> fields;
    std::vector<Diagnostic> faultyCopies; ///< The calls of `copy` that CuTe would not compile.
    std::optional<std::size_t> subject;   ///< The index of the subject among `names`, if it is one of them.
    std::optional<Span> lastStatement;
    /// The last statement only happens to end a struct or a function, or names a class that a builder makes. It
    /// was not put there to be drawn.
    bool endsInside = false;
    /// The expression that gives the last statement its value, unless that statement is inside another.
    std::optional<Span> lastValue;
    bool endsWithExpression = false;         ///< The last statement is such an expression, and declares nothing.
    std::size_t end = 0;                     ///< The end of the last statement that is not inside another.
    bool hasBareLayout = false;              ///< The subject is a layout of Triton's without a shape.
    std::vector<Transfer> transfers;         ///< Those of a Triton module.
    std::vector<CompilerQuestion> questions; ///< What the options' answers lack for the names and the subject.
    /// The options' definitions that a compiler can take as macros, because they are for no name that the source
    /// declares. This is filled only if the options have answers.
    std::vector<std::string> macros;
    std::vector<std::string> constants; ///< The same for those that only the code after the last `#include` uses.
};

/// Evaluates as much of a source as is asked for. `source` and `catalogue` must outlive it.
class Evaluator {
public:
    /// Throws InputError for input past a limit, and for a malformed definition.
    Evaluator(std::string_view source, const Catalogue& catalogue, const EvaluationOptions& options = {});
    Evaluator(const Evaluator&) = delete;
    Evaluator& operator=(const Evaluator&) = delete;
    ~Evaluator();

    /// Makes one of the outline's names the subject, or the last statement if `name` is empty. Any other text changes
    /// nothing.
    void choose(const std::string& name);

    /// Evaluates the subject. Throws InputError if it has no value; any span of that error lies in the source.
    [[nodiscard]] Evaluation subject();
    /// Throws InputError for a fault that stops every subject: a false `static_assert`, or a definition that has no
    /// value.
    void requireSound();
    [[nodiscard]] Outline outline();

private:
    std::string m_shape; ///< The shape for a layout of Triton's that has none, as the user wrote it.
    std::unique_ptr<SourceEvaluator> m_ofSource;
};

/// Evaluates the subject of `source`, and nothing else. Throws InputError if it has no value.
[[nodiscard]] Evaluation evaluate(std::string_view source, const Catalogue& catalogue,
                                  const EvaluationOptions& options = {});

} // namespace warplens
