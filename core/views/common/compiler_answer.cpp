#include "core/views/common/compiler_answer.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/tracer/type_query.hpp"

#include <fmt/core.h>

namespace warplens {

Evaluation evaluateOrAskCompiler(const std::function<Evaluation()>& evaluate, const std::string& select,
                                 const Recipe& recipe, const Tools& tools) {
    if (!recipe.asksCompiler) {
        return evaluate();
    }
    const Outline outline =
        Evaluator(recipe.source, tools.catalogue, optionsWithProject(recipe, tools.readText)).outline();
    try {
        return evaluate();
    } catch (const InputError&) {
        if (outline.language != Language::Cpp || (select.empty() && !outline.lastValue)) {
            throw;
        }
    }
    TypeQuery query{recipe.source, select, recipe.options, recipe.plan};
    if (const std::optional<Span> value = outline.lastValue; value && outline.lastStatement) {
        const std::string text = recipe.source.substr(value->begin, value->end - value->begin);
        query.subject = select.empty() ? text : select;
        if (outline.endsWithExpression) {
            // A compiler takes no bare expression outside a function.
            const auto statement =
                std::span(query.source)
                    .subspan(outline.lastStatement->begin, outline.lastStatement->end - outline.lastStatement->begin);
            std::ranges::replace_if(statement, [](char letter) { return letter != '\n'; }, ' ');
        }
    }
    const std::string answer = askCompiler(query, tools.compile, tools.readText);
    try {
        Evaluation evaluation = warplens::evaluate(answer, tools.catalogue, {.dialect = Dialect::Cpp});
        evaluation.subjectSpan.reset();
        evaluation.warnings = {
            {fmt::format("this is the compiler's answer for {}, which warplens cannot work out itself",
                         shortened(query.subject, 60))}};
        return evaluation;
    } catch (const InputError&) {
        throw InputError("the compiler's answer is not a type that warplens can show: " + shortened(answer, 300),
                         "choose one of its members, such as TiledMma or SmemLayoutA,", {{Setting::Kind::Selection}});
    }
}

void askCompilerForLayouts(Outline& outline, const Recipe& recipe, const Tools& tools) {
    if (!recipe.asksCompiler || outline.language != Language::Cpp) {
        return;
    }
    for (NamedValue& named : outline.names) {
        const std::string_view word = unqualified(named.name);
        const bool isLayout = std::ranges::any_of(std::array{"Layout", "Shape", "Stride", "Tile"},
                                                  [&](const char* part) { return holds(word, part); });
        if (named.value || !named.missing.empty() || !isLayout || !isCapital(word.front())) {
            continue;
        }
        try {
            Evaluation answer = evaluateOrAskCompiler([&]() -> Evaluation { throw InputError(named.whyNot); },
                                                      named.name, recipe, tools);
            named.value = std::move(answer.subject);
            named.warnings = std::move(answer.warnings);
        } catch (const InputError&) {
            continue; // It keeps the first cause.
        }
    }
}

} // namespace warplens
