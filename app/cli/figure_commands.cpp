#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/export/export_figure.hpp"
#include "app/files/files.hpp"
#include "core/base/text.hpp"
#include "core/figure/comparison.hpp"
#include "core/figure/json_output.hpp"
#include "core/figure/selection.hpp"
#include "core/figure/text_output.hpp"
#include "gpu/verify/claim.hpp"

#include <iostream>

namespace warplens {
namespace {

struct Picture {
    std::shared_ptr<const Figure> figure;
    View view;
    std::optional<TracePlan> plan; ///< Of a trace, with its headers and the place that is drawn.

    [[nodiscard]] ExitCode exitCode() const {
        return view.evidence && !view.evidence->matches ? ExitCode::CheckFailed : ExitCode::Done;
    }
};

std::shared_ptr<const Figure> pinnedFigure(const Invocation& invocation, const Recipe& recipe) {
    try {
        return invocation.draw(recipe).figure;
    } catch (const InputError& error) {
        // Its span would point into the wrong text.
        throw InputError("in the figure to compare against: " + error.diagnostic().message, error.diagnostic().hint);
    }
}

void addNew(std::vector<Diagnostic>& warnings, std::span<const Diagnostic> more) {
    constexpr std::size_t mostWarnings = 20;
    for (const Diagnostic& warning : more) {
        if (warnings.size() < mostWarnings &&
            std::ranges::count(warnings, warning.message, &Diagnostic::message) == 0) {
            warnings.push_back(warning);
        }
    }
}

Picture pictureOf(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Document& document = invocation.input.document;
    const Drawing drawing = invocation.draw(document.recipe);
    const std::shared_ptr<const Figure>& figure = drawing.figure;
    if (figure->grids.empty()) {
        throw InputError(figure->subtitle, "`warplens eval` prints it, and with --all the names that --select takes");
    }
    if (arguments.focus) {
        requireFocus(*figure, document.focus);
    }
    Picture picture{
        figure,
        {.colourBy = document.colourBy,
         .selection = invocation.selectionIn(*figure, drawing.evaluation && drawing.evaluation->followsThread),
         .focus = hasThreadIn(*figure, document.focus) ? document.focus : Focus(),
         .palette = document.palette,
         .theme = arguments.theme.value_or(Theme::Light)}};
    picture.plan = drawing.plan;
    if (document.pinned) {
        picture.view.comparison =
            std::make_shared<const Comparison>(figure, pinnedFigure(invocation, *document.pinned),
                                               arguments.against ? "the other figure" : "the pinned figure");
    }
    invocation.warn(figure->warnings);
    if (arguments.verify || arguments.recorded) {
        picture.view.evidence = evidenceFor(invocation, claimOf(invocation, drawing));
    }
    return picture;
}

} // namespace

ExitCode runEval(const Invocation& invocation) {
    Evaluator evaluator(invocation.recipe().source, invocation.catalogue, invocation.recipe().options);
    if (!invocation.arguments.all) {
        const Evaluation evaluation = evaluator.subject();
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
        addNew(warnings, named.warnings);
    }
    // Within a header or a function, a lack of a value is part of the list.
    const bool isNested = !outline.lastStatement || outline.lastStatement->end < outline.end;
    if (outline.subject ? !outline.names[*outline.subject].value
                        : isNested && !outline.names.empty() && invocation.recipe().options.select.empty()) {
        evaluator.requireSound();
    } else {
        const Evaluation evaluation = evaluator.subject();
        addNew(warnings, evaluation.warnings);
        if (!outline.subject || *outline.subject + 1 < outline.names.size()) {
            std::cout << toString(evaluation.subject) << '\n';
        }
    }
    invocation.warn(warnings);
    return ExitCode::Done;
}

ExitCode runShow(const Invocation& invocation) {
    const Picture picture = pictureOf(invocation);
    (invocation.arguments.json ? writeJson : writeText)(std::cout, *picture.figure, picture.view);
    return picture.exitCode();
}

ExitCode runExport(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    ExportOptions options{formatFor(arguments.output, arguments.format), {arguments.scale}};
    if (arguments.isFragment && options.format != Format::Latex) {
        throw InputError("--fragment applies only to LaTeX");
    }
    options.latexForm = arguments.isFragment ? LatexForm::Fragment : LatexForm::Standalone;
    Picture picture = pictureOf(invocation);
    if (arguments.part == "visible") {
        options.page.visible = invocation.input.document.viewpoint;
    } else if (!arguments.part.empty()) {
        picture.view.onlyGrid = gridNamed(*picture.figure, arguments.part);
    }
    if (!arguments.omitsSource) {
        options.document = invocation.input.document;
        options.document->selection = picture.view.selection;
        options.document->recipe.plan = picture.plan.value_or(options.document->recipe.plan);
    }
    const auto [bytes, remark] = exportFigure(*picture.figure, picture.view, options);
    if (!remark.empty()) {
        std::cerr << "note: " << remark << '\n';
    }
    if (arguments.output == "-") {
        std::cout << bytes;
    } else {
        writeFile(arguments.output, bytes);
    }
    return picture.exitCode();
}

} // namespace warplens
