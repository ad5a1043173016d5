#include "core/views/trace/capture_report.hpp"

#include "core/base/text.hpp"
#include "core/kernel/trace/template_arguments.hpp"
#include "core/kernel/tracer/captured_code.hpp"
#include "core/views/trace/finding_json.hpp"

#include <fmt/core.h>

#include <ostream>

namespace warplens::trace {
namespace {

void writeIndented(std::ostream& out, std::string_view heading, std::string_view text) {
    out << (text.empty() ? "" : heading);
    for (const std::string_view line : split(text, "\n")) {
        out << "  " << printable(line) << '\n';
    }
    out << (text.empty() ? "" : "\n");
}

/// What all launches have been checked for, and what any of them has not.
Coverage coverageOfAll(const Capture& capture) {
    Coverage all;
    for (const TracedLaunch& launch : capture.launches) {
        const Coverage own = launch.repeats || !launch.error.empty() ? Coverage() : coverageOf(launch.report);
        for (const auto list : {&Coverage::checked, &Coverage::notChecked}) {
            std::ranges::copy_if(own.*list, std::back_inserter(all.*list),
                                 [&](const std::string& item) { return std::ranges::count(all.*list, item) == 0; });
        }
    }
    return all;
}

void writeTracedLaunch(std::ostream& out, const TracedLaunch& launch, std::size_t index, const Checked* checked) {
    const Trace& trace = launch.report.trace;
    out << fmt::format("  {}. {}\n", index + 1, printable(summaryOf(launch)));
    for (const Finding& finding : trace.findings) {
        out << fmt::format("       {}, {}\n", printable(trace.lines.nameOf(finding.line)),
                           printable(toString(finding)));
    }
    for (const std::string& note : trace.notes) {
        out << "       " << printable(note) << '\n';
    }
    if (checked != nullptr) {
        out << "       "
            << printable(checked->evidence ? summary(*checked->evidence) : "Not measured: " + checked->whyNot) << ".\n";
        for (const std::string& mismatch :
             checked->evidence.value_or(Evidence()).ofTrace.value_or(Evidence::OfTrace()).mismatches) {
            out << "         " << printable(mismatch) << '\n';
        }
    }
}

} // namespace

Recipe recipeOf(const TracedLaunch& launch) {
    Recipe recipe{.source = launch.launch->code->mainSource, .view = std::string(traceView.name)};
    recipe.plan = planWith(launch.launch, launch.report.kernel);
    const Trace& trace = launch.report.trace;
    // A sample of a large launch might miss the findings.
    recipe.plan.blocks = trace.findings.empty() || trace.work.fitsLog() ? "" : "all";
    recipe.plan.place.subject = trace.hasPipelines ? TracePlace::Subject::Pipeline : TracePlace::Subject::Arrays;
    return recipe;
}

std::string summaryOf(const TracedLaunch& launch) {
    constexpr std::size_t maxLength = 60;
    const Report& report = launch.report;
    std::string text = fmt::format(
        "{}: {} of {}",
        shortened(report.kernel.size() > maxLength ? withoutTemplateArguments(report.kernel) : report.kernel,
                  maxLength),
        counted(report.trace.grid.count(), "block"), counted(report.trace.block.count(), "thread"));
    if (launch.repeats) {
        text += fmt::format(", the same as launch {}", *launch.repeats + 1);
    } else if (!launch.error.empty()) {
        text += ", not started, since " + launch.error;
    } else if (!report.trace.findings.empty()) {
        text += ", " + counted(std::ssize(report.trace.findings), "finding");
    }
    return text;
}

std::string endingOf(const Capture& capture) {
    return capture.exitCode ? fmt::format("The program exited with {}.", *capture.exitCode)
                            : fmt::format("The program did not finish: {}.", capture.ending);
}

void writeText(std::ostream& out, const Capture& capture, const std::map<std::size_t, Checked>& checked) {
    writeIndented(out, "Printed\n", capture.printed);
    writeIndented(out, "Printed as errors\n", capture.printedErrors);
    out << (capture.launches.empty() ? "It launched no kernel.\n" : "Launches\n");
    std::int64_t repetitions = 0;
    for (std::size_t i = 0; i < capture.launches.size(); ++i) {
        if (const auto own = checked.find(i); !capture.launches[i].repeats) {
            writeTracedLaunch(out, capture.launches[i], i, own != checked.end() ? &own->second : nullptr);
        } else {
            ++repetitions;
        }
    }
    out << (repetitions > 0
                ? fmt::format("  … and {} of those, with the same inputs.\n", counted(repetitions, "repetition"))
                : "");
    out << '\n' << endingOf(capture);
    if (!capture.launches.empty()) {
        out << ' ' << sentenceOn(capture.isOptimized ? CodeForm::Optimized : CodeForm::Unoptimized)
            << (capture.hasFindings() ? "" : "\nNo findings. " + toString(coverageOfAll(capture)));
    }
    out << '\n';
}

void writeJson(std::ostream& out, const Capture& capture, const std::map<std::size_t, Checked>& checked,
               const std::string& file) {
    const Coverage coverage = coverageOfAll(capture);
    Json json{{"exit", capture.exitCode ? Json(*capture.exitCode) : Json()},
              {"printed", capture.printed},
              {"printed_errors", capture.printedErrors},
              {"code", codeFormNames[capture.isOptimized ? CodeForm::Optimized : CodeForm::Unoptimized]},
              {"launches", Json::array()},
              {"findings", Json::array()},
              {"checked", coverage.checked},
              {"not_checked", coverage.notChecked},
              {"seconds", {{"building", capture.buildSeconds}, {"tracing", capture.traceSeconds}}}};
    if (!capture.exitCode) {
        json["ending"] = capture.ending;
    }
    for (std::size_t i = 0; i < capture.launches.size(); ++i) {
        const auto& [kept, report, error, repeats] = capture.launches[i];
        Json launch{{"kernel", report.kernel},
                    {"grid", report.trace.grid.sides},
                    {"block", report.trace.block.sides},
                    {"notes", report.trace.notes}};
        if (repeats) {
            launch["repeats"] = *repeats;
        } else if (!error.empty()) {
            launch["error"] = error;
        } else if (const auto own = checked.find(i); own != checked.end()) {
            launch["verify"] = checkedJson(own->second);
        }
        json["launches"].push_back(std::move(launch));
        for (const Finding& finding : report.trace.findings) {
            json["findings"].push_back(findingJson(report, finding, file));
            json["findings"].back()["launch"] = i;
        }
    }
    out << dumped(json) << '\n';
}

} // namespace warplens::trace
