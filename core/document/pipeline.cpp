#include "core/document/pipeline.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/base/tool_error.hpp"
#include "core/lang/editing/telling_name.hpp"
#include "core/lang/syntax/module_cache.hpp"
#include "core/views/common/compiler_answer.hpp"
#include "core/views/transfers/transfer_output.hpp"
#include "core/views/view_table.hpp"

#include <algorithm>
#include <utility>

namespace warplens {
namespace {

bool lists(const Outline& outline, const std::string& name) {
    return std::ranges::count(outline.names, name, &NamedValue::name) > 0;
}

/// Sets the result's outline, and the recipe's `select` to what is drawn.
void readOutline(Result& result, Recipe& recipe, Occasion occasion, const Outline* before, Evaluator& evaluator) {
    std::string& select = recipe.options.select;
    Outline outline = evaluator.outline();
    if (occasion == Occasion::Edit && before != nullptr && lists(*before, select) && !lists(outline, select)) {
        result.select = select = "";
        evaluator.choose(select);
        outline = evaluator.outline();
    }
    select = select.empty() ? mostTellingName(outline) : select;
    result.subjectName =
        select.empty() && outline.endsInside && outline.subject ? outline.names[*outline.subject].name : select;
    result.outline = std::make_shared<const Outline>(std::move(outline));
    if (!result.outline->transfers.empty()) {
        result.remarks = std::make_shared<const std::vector<Remark>>(
            remarksOn(result.outline, costsOfTransfers(*result.outline, recipe.options.architecture)));
    }
    evaluator.choose(select);
}

/// If the compiler fails, the names are still listed. A subject that needs it then asks again, and reports the error.
CompilerAnswers answersOrNone(const ViewJob& job) {
    try {
        return answersOfCompiler(job.evaluationOptions(), job.request.recipe, job.tools);
    } catch (const InputError&) {
        return {};
    } catch (const ToolError&) {
        return {};
    }
}

/// An evaluator with its own copy of the source, since it outlives the recipe.
struct EvaluatorWithSource {
    std::string source;
    std::optional<Evaluator> evaluator;
};

void runView(const ViewType& view, ViewJob& job) {
    Result& result = job.result;
    Recipe& recipe = job.request.recipe;
    const std::shared_ptr<const Outline> before = std::exchange(result.outline, nullptr);
    result.select = recipe.options.select;
    result.subjectName.clear();
    result.remarks.reset();
    result.viewOptions = recipe.viewOptions;

    const auto own = std::make_shared<EvaluatorWithSource>();
    const std::string& source = own->source = recipe.source;
    if (job.tools.discard) {
        job.tools.discard(own);
    }
    job.project = std::make_shared<ProjectFiles>(projectOf(recipe.plan, job.tools.readText));
    if (!result.modules || job.request.occasion == Occasion::Opened) {
        result.modules = std::make_shared<ModuleCache>();
    }
    if (view.listsNames && !job.isCommand()) {
        job.answers = recipe.asksCompiler ? std::optional(answersOrNone(job)) : std::nullopt;
        job.evaluator = &own->evaluator.emplace(source, job.tools.catalogue, job.evaluationOptions());
        readOutline(result, recipe, job.request.occasion, before.get(), *job.evaluator);
        if (view.options != nullptr) {
            job.evaluator->requireSound(); // A guess stays, so none is made from a half-typed definition.
            view.options->guess(recipe.viewOptions, *result.outline);
            result.viewOptions = recipe.viewOptions;
        }
    }
    view.analyse(job);
    job.evaluator = nullptr;
    if (job.request.wantsFigure) {
        result.figure = std::make_shared<const Figure>(view.draw(job));
    }
    if (job.project->hasUsedAny()) {
        addUsedFiles(recipe.plan, *job.project, source);
    } else if (view.listsNames) {
        recipe.plan.included.reset();
    }
    result.identity = result.analysis->identity;
    result.viewOptions = recipe.viewOptions;
    result.recipe = std::move(recipe);
}

} // namespace

Result resultOf(PipelineRequest request, const Tools& tools, Result previous) {
    const Recipe& recipe = request.recipe;
    if (request.occasion != Occasion::Command && recipe.view == defaultView && trimmed(recipe.source).empty() &&
        !previous.figure) {
        return {.viewOptions = recipe.viewOptions}; // Nothing has been typed yet, which is no mistake.
    }
    Result result = std::move(previous);
    result.isPictureless = result.lacksTool = false;
    ViewJob job{std::move(request), tools, result, std::exchange(result.analysis, nullptr)};
    try {
        runView(viewNamed(job.request.recipe.view), job);
        result.error.reset();
    } catch (const Cancelled&) {
        throw;
    } catch (const InputError& error) {
        result.error = error.diagnostic();
    } catch (const ToolError& error) {
        result.error = error.diagnostic();
        result.lacksTool = true;
    } catch (const std::exception& error) {
        result.error = describeFailure(error); // The user's text must outlive any mistake of ours.
    }
    return result;
}

Result orThrow(Result result) {
    if (result.error && result.lacksTool) {
        throw ToolError(*result.error);
    }
    if (result.error) {
        throw InputError(*result.error);
    }
    return result;
}

std::vector<Field> fieldsOf(const Result& result) {
    std::vector<Field> fields = result.outline ? result.outline->fields : std::vector<Field>();
    for (Field& field : fields) {
        field.isNeeded = false; // The outline knows only what the source's own value needs.
        for (const Setting& remedy : result.error ? result.error->remedies : std::vector<Setting>()) {
            field.isNeeded = field.isNeeded || std::ranges::any_of(remedy.values, [&](const std::string& value) {
                                 return value.starts_with(field.name + '=');
                             });
        }
    }
    return fields;
}

} // namespace warplens
