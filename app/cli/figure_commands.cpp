#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/export/export_figure.hpp"
#include "app/files/files.hpp"
#include "core/figure/json_output.hpp"
#include "core/figure/text_output.hpp"
#include "gpu/probes/verification.hpp"

#include <iostream>

namespace warplens {
namespace {

struct Picture {
    Figure figure;
    View view;

    [[nodiscard]] ExitCode exitCode() const {
        return view.evidence && !view.evidence->matches ? ExitCode::CheckFailed : ExitCode::Done;
    }
};

Picture pictureOf(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Evaluation evaluation = invocation.evaluateInput();
    Picture picture{buildFigure(evaluation, invocation.figureOptions(), invocation.catalogue)};
    if (picture.figure.grids.empty()) {
        throw InputError(picture.figure.subtitle, "`warplens eval` prints it");
    }
    picture.view = {arguments.colourBy, invocation.selectionIn(picture.figure)};
    invocation.warn(picture.figure.warnings);
    if (arguments.verify || arguments.recorded) {
        const Verdict verdict = judgeSubject(invocation, evaluation.subject).verdicts.front();
        if (!verdict.evidence) {
            throw GpuError(verdict.whyNot);
        }
        picture.view.evidence = verdict.evidence;
    }
    return picture;
}

} // namespace

ExitCode runEval(const Invocation& invocation) {
    const Evaluation evaluation = invocation.evaluateInput();
    invocation.warn(evaluation.warnings);
    const std::string subject = toString(evaluation.subject);
    std::string last;
    if (invocation.arguments.all) {
        for (const auto& [name, value, isType] : evaluation.names) {
            last = toString(value);
            std::cout << name << " = " << last << '\n';
        }
    }
    if (last != subject) {
        std::cout << subject << '\n';
    }
    return ExitCode::Done;
}

ExitCode runShow(const Invocation& invocation) {
    const Picture picture = pictureOf(invocation);
    (invocation.arguments.json ? writeJson : writeText)(std::cout, picture.figure, picture.view);
    return picture.exitCode();
}

ExitCode runExport(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const Picture picture = pictureOf(invocation);
    const std::string bytes = exportFigure(picture.figure, picture.view, formatFor(arguments.output, arguments.format),
                                           arguments.scale.value_or(defaultPngScale));
    if (arguments.output == "-") {
        std::cout << bytes;
    } else {
        writeFile(arguments.output, bytes);
    }
    return picture.exitCode();
}

} // namespace warplens
