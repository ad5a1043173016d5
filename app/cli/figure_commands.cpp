#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/export/export_figure.hpp"
#include "app/platform/files/standard_output.hpp"
#include "core/base/text.hpp"
#include "core/document/embedding.hpp"
#include "core/figure/model/comparison.hpp"
#include "core/figure/model/selection.hpp"
#include "core/figure/output/json_output.hpp"
#include "core/figure/output/text_output.hpp"
#include "core/views/common/compiler_answer.hpp"
#include "core/views/trace/trace_figure.hpp"
#include "core/views/trace/trace_view.hpp"
#include "core/views/value/value_view.hpp"
#include "gpu/verify/claim.hpp"
#include "gpu/verify/plan.hpp"

#include <iostream>
#include <set>

namespace warplens {
namespace {

struct Picture {
    std::shared_ptr<const Figure> figure;
    View view;
    TracePlan plan; ///< A trace's plan, with its headers and the place that is drawn.
    TracePlan pinnedPlan;
    std::vector<std::string> findings; ///< A trace's findings.
    std::vector<std::string> notes;    ///< Notes on the trace's set-up, such as a missing header.

    [[nodiscard]] ExitCode exitCode() const {
        return view.evidence && !view.evidence->matches ? ExitCode::CheckFailed : ExitCode::Done;
    }
};

Result pinnedResult(const Invocation& invocation, const Recipe& recipe) {
    try {
        return invocation.draw(recipe);
    } catch (const InputError& error) {
        // Its span would point into the wrong text.
        throw InputError(error.diagnostic().within("in the figure to compare against: "));
    }
}

/// Prints each distinct message once. If there are very many, it prints only the first ones.
void warnOnce(const Invocation& invocation, std::vector<Diagnostic> warnings) {
    constexpr std::size_t maxWarnings = 20;
    std::set<std::string> said;
    std::erase_if(warnings, [&](const Diagnostic& warning) { return !said.insert(warning.message).second; });
    if (const std::size_t count = warnings.size(); count > maxWarnings) {
        warnings.resize(maxWarnings);
        warnings.push_back({"and " + counted(static_cast<std::int64_t>(count - maxWarnings), "more warning"),
                            "--select NAME gives those of one name"});
    }
    invocation.warn(warnings);
}

/// What `--source` puts into the picture.
Document embeddedIn(const Picture& picture, Document document) {
    document.selection = picture.view.selection;
    document.recipe.plan = picture.plan;
    if (document.pinned) {
        document.pinned->plan = picture.pinnedPlan;
    }
    return forEmbedding(std::move(document));
}

Picture pictureOf(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Document& document = invocation.input.document;
    const Result result = invocation.draw(document.recipe);
    const std::shared_ptr<const Figure>& figure = result.figure;
    const auto* const value = result.analysisAs<ValueAnalysis>();
    if (figure->grids.empty()) {
        throw InputError(figure->subtitle, "`warplens eval` prints it, and with --all the names that --select takes");
    }
    if (arguments.focus) {
        requireFocus(*figure, document.focus);
    }
    Picture picture{figure,
                    {.colourBy = document.colourBy,
                     .selection = invocation.selectionIn(*figure, value != nullptr && value->evaluation.followsThread),
                     .focus = hasThreadIn(*figure, document.focus) ? document.focus : Focus(),
                     .palette = document.palette,
                     .theme = arguments.theme.value_or(Theme::Light)}};
    picture.plan = result.recipe.plan;
    if (const std::shared_ptr<const trace::Timeline>& timeline = traceOf(result).timeline) {
        picture.findings = trace::findingLinesOf(timeline->sequence());
        picture.notes = timeline->report().setup.notes;
    }
    if (document.pinned) {
        const Result pinned = pinnedResult(invocation, *document.pinned);
        picture.pinnedPlan = pinned.recipe.plan;
        picture.view.comparison = std::make_shared<const Comparison>(
            figure, pinned.figure, arguments.against ? "the other figure" : "the pinned figure");
    }
    invocation.warn(figure->warnings);
    if (arguments.verify || arguments.recorded) {
        picture.view.evidence = evidenceFor(invocation, claimOf(result, invocation.tools()));
    }
    return picture;
}

} // namespace

ExitCode runEval(const Invocation& invocation) {
    const Recipe& recipe = invocation.recipe();
    EvaluationOptions options = optionsWithProject(recipe, invocation.tools().readText);
    if (invocation.arguments.all && recipe.asksCompiler) {
        options.answers = answersOfCompiler(options, recipe, invocation.tools());
    }
    Evaluator evaluator(recipe.source, invocation.catalogue, options);
    const auto subject = [&] {
        const auto evaluated = [&](const EvaluationOptions& tried) {
            return tried == options ? evaluator.subject() : evaluate(recipe.source, invocation.catalogue, tried);
        };
        return evaluateOrAskCompiler(evaluated, options, options.select, recipe, invocation.tools());
    };
    if (!invocation.arguments.all) {
        const Evaluation evaluation = subject();
        invocation.warn(evaluation.warnings);
        std::cout << toString(evaluation.subject) << '\n';
        return ExitCode::Done;
    }
    const Outline outline = evaluator.outline();
    std::vector<Diagnostic> warnings = outline.faultyCopies;
    for (const NamedValue& named : outline.names) {
        std::cout << named.name
                  << (named.value ? " = " + toString(*named.value) : " has no value: " + printable(summaryOf(named)))
                  << '\n';
        warnings.insert(warnings.end(), named.warnings.begin(), named.warnings.end());
    }
    // Within a header or a function, a lack of a value is part of the list.
    const bool isNested = !outline.lastStatement || outline.lastStatement->end < outline.end ||
                          (outline.language == Language::Python && !outline.lastValue);
    if (outline.subject ? !outline.names[*outline.subject].value
                        : isNested && !outline.names.empty() && invocation.recipe().options.select.empty()) {
        evaluator.requireSound();
    } else {
        const Evaluation evaluation = subject();
        warnings.insert(warnings.end(), evaluation.warnings.begin(), evaluation.warnings.end());
        if (!outline.subject || *outline.subject + 1 < outline.names.size()) {
            std::cout << toString(evaluation.subject) << '\n';
        }
    }
    warnOnce(invocation, std::move(warnings));
    return ExitCode::Done;
}

ExitCode runShow(const Invocation& invocation) {
    const Picture picture = pictureOf(invocation);
    (invocation.arguments.json ? writeJson : writeText)(std::cout, *picture.figure, picture.view);
    return picture.findings.empty() ? picture.exitCode() : ExitCode::CheckFailed;
}

ExitCode runExport(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    ExportOptions options{
        formatFor(arguments.output, arguments.format),
        {.scale = arguments.scale, .paper = arguments.paper, .parts = {!arguments.isBare, !arguments.isBare}}};
    if (arguments.paper && arguments.scale != 1 && options.format != Format::Png) {
        throw InputError("--for sets the size, so --scale applies with it only to the pixels of a PNG");
    }
    if (arguments.isFragment && options.format != Format::Latex) {
        throw InputError("--fragment applies only to LaTeX");
    }
    options.latexForm = arguments.isFragment ? LatexForm::Fragment : LatexForm::Standalone;
    Picture picture = pictureOf(invocation);
    if (arguments.part == "visible") {
        options.page.visible = invocation.input.document.viewpoint;
    } else if (!arguments.part.empty()) {
        picture.view.onlyGrids = {gridNamed(*picture.figure, arguments.part)};
    }
    if (arguments.embedsSource && canCarrySource(options.format)) {
        options.document = embeddedIn(picture, invocation.input.document);
    }
    const auto [bytes, remark] = exportFigure(*picture.figure, picture.view, options);
    if (!remark.empty()) {
        std::cerr << "note: " << remark << '\n';
    }
    arguments.output == "-" ? printBytes(bytes) : Invocation::writeResult(arguments.output, bytes);
    for (const std::string& finding : picture.findings) {
        std::cerr << "warning: " << finding << '\n';
    }
    for (const std::string& note : picture.notes) {
        std::cerr << "note: " << note << '\n';
    }
    if (options.document) {
        std::cerr << "note: whoever gets this picture can read\n";
        for (const std::string& line : inventoryOf(*options.document)) {
            std::cerr << "  " << printable(line) << '\n';
        }
    } else if (arguments.embedsSource) {
        std::cerr << "note: only a PNG or SVG can carry the source, so this file has none\n";
    }
    return picture.exitCode();
}

} // namespace warplens
