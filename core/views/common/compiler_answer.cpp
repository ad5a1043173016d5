#include "core/views/common/compiler_answer.hpp"

#include "core/base/text.hpp"
#include "core/kernel/tracer/type_query.hpp"

#include <algorithm>
#include <array>
#include <set>

namespace warplens {
namespace {

TypeQuery queryFor(const Outline& outline, const Recipe& recipe, const Tools& tools) {
    TypeQuery query{recipe.source, recipe.options, recipe.plan, tools.compile, tools.readText};
    query.options.definitions = outline.macros;
    query.lateMacros = outline.constants;
    if (const std::optional<Span> last = outline.lastStatement; last && outline.endsWithExpression) {
        // A compiler takes no bare expression outside a function.
        std::ranges::replace_if(
            std::span(query.source).subspan(last->begin, last->end - last->begin),
            [](char letter) { return letter != '\n'; }, ' ');
    }
    return query;
}

/// Only the compiler knows whether the subject is a type, a constant or another expression, so it may be asked for
/// each.
std::string answerForSubject(const TypeQuery& query, const std::string& subject) {
    using enum CompilerQuestion::Kind;
    const bool looksLikeValue = subject.ends_with('}') || (subject.ends_with(')') && !subject.starts_with("decltype"));
    std::optional<Diagnostic> firstError;
    for (const CompilerQuestion::Kind kind :
         looksLikeValue ? std::array{Constant, Expression, Type} : std::array{Type, Constant, Expression}) {
        try {
            if (const CompilerAnswers answers = askCompiler(query, {{subject, kind}}); !answers.empty()) {
                return answers.begin()->second;
            }
            if (kind != Constant) {
                firstError = {"the compiler's answer is too long to be read",
                              "ask for one of this type's members instead"};
                break;
            }
        } catch (const FaultyQuestion& error) {
            if (firstError && firstError->message == error.diagnostic().message) {
                break; // The kind of question is not the cause.
            }
            firstError = firstError.value_or(error.diagnostic());
        }
    }
    throw InputError(firstError.value_or(Diagnostic()));
}

Evaluation evaluationOfAnswer(const std::string& answer, const std::string& subject, const Catalogue& catalogue) {
    try {
        Evaluation evaluation = evaluate(answer, catalogue, {.dialect = Dialect::Cpp});
        evaluation.subjectSpan.reset();
        evaluation.warnings = {compilerAnswerNote(subject)};
        return evaluation;
    } catch (const InputError&) {
        throw InputError("the compiler's answer is not a type that warplens can show: " + shortened(answer, 300),
                         "choose one of its members, such as TiledMma or SmemLayoutA,", {{Setting::Kind::Selection}});
    }
}

} // namespace

CompilerAnswers answersOfCompiler(EvaluationOptions options, const Recipe& recipe, const Tools& tools) {
    // An answer may decide a branch, or be the argument of a template, and so lead to further questions.
    constexpr int maxRounds = 3;
    CompilerAnswers& answers = options.answers.emplace();
    std::set<CompilerQuestion> asked;
    for (int round = 0; round < maxRounds; ++round) {
        Outline outline = Evaluator(recipe.source, tools.catalogue, options).outline();
        std::erase_if(outline.questions, [&](const CompilerQuestion& one) { return !asked.insert(one).second; });
        if (outline.questions.empty()) {
            break;
        }
        try {
            answers.merge(askCompiler(queryFor(outline, recipe, tools), outline.questions));
        } catch (const InputError&) {
            if (answers.empty()) {
                throw;
            }
        }
    }
    return answers;
}

Evaluation evaluateOrAskCompiler(const std::function<Evaluation(const EvaluationOptions&)>& evaluate,
                                 EvaluationOptions options, const std::string& select, const Recipe& recipe,
                                 const Tools& tools) {
    try {
        return evaluate(options);
    } catch (const InputError&) {
        if (!recipe.asksCompiler) {
            throw;
        }
    }
    EvaluationOptions ofSubject = options;
    ofSubject.select = select;
    ofSubject.answers = options.answers.value_or(CompilerAnswers());
    const Outline outline = Evaluator(recipe.source, tools.catalogue, ofSubject).outline();
    try {
        options.answers = options.answers ? options.answers : answersOfCompiler(ofSubject, recipe, tools);
        return evaluate(options);
    } catch (const InputError&) {
        // A name inside a function or a template means nothing after the end of the source.
        const auto named = std::ranges::find(outline.names, select, &NamedValue::name);
        if (outline.language != Language::Cpp || (select.empty() && !outline.lastValue) ||
            (named != outline.names.end() && named->isLocal)) {
            throw;
        }
    }
    const Span last = outline.lastValue.value_or(Span());
    const std::string subject = select.empty() ? recipe.source.substr(last.begin, last.end - last.begin) : select;
    return evaluationOfAnswer(answerForSubject(queryFor(outline, recipe, tools), subject), subject, tools.catalogue);
}

} // namespace warplens
