#include "core/views/banks/banks_view.hpp"

#include "core/base/text.hpp"
#include "core/document/study_choices.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/banks/banks_figure.hpp"
#include "core/views/common/route.hpp"
#include "core/views/compare/handover_figure.hpp"
#include "core/views/value/build_figure.hpp"
#include "core/views/way/way_figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Evaluates the parts of a study, and keeps what they came to.
class Parts {
public:
    Parts(std::string_view source, const EvaluationOptions& options, const Catalogue& catalogue)
        : m_source(source), m_options(options), m_catalogue(catalogue) {}

    [[nodiscard]] Value valueOf(const std::string& expression, const Expectation& expected) {
        const Evaluation evaluation = evaluatePart(expression, expected, m_source, m_options, m_catalogue);
        identity += fmt::format("{} {} = {}\n", expected.kind, expression, identityOf(evaluation.subject));
        for (const Diagnostic& warning : evaluation.warnings) {
            if (std::ranges::count(warnings, warning.message, &Diagnostic::message) == 0) {
                warnings.push_back(warning);
            }
        }
        return evaluation.subject;
    }

    std::string identity;
    std::vector<Diagnostic> warnings;

private:
    /// What CuTe prints of a value leaves out its instruction, and what a copy was made for.
    static std::string identityOf(const Value& value) {
        const auto ofMma = [](const MmaAtom& atom) { return atom.instruction ? atom.instruction->name : ""; };
        std::string text = toString(value);
        if (hasLayout(value)) {
            text += toString(asTensor(value)) + (lacksWidth(asTensor(value)) ? " on bytes" : "");
        }
        if (isRouteCopy(value)) {
            const TiledCopy& copy = asTiledCopy(value);
            text += copy.atom.instruction
                        ? copy.atom.instruction->name + std::to_string(copy.atom.instruction->autoVectorBits)
                        : "";
            if (const std::shared_ptr<const CopyPurpose>& purpose = copy.purpose) {
                text += toString(purpose->operand) + toString(purpose->mma) + ofMma(purpose->mma.atom);
            }
        }
        if (value.get<TiledMma>() != nullptr || value.get<ThreadMma>() != nullptr) {
            text += ofMma(asTiledMma(value).atom);
        }
        return value.get<MmaAtom>() != nullptr ? text + ofMma(value.as<MmaAtom>()) : text;
    }

    std::string_view m_source;
    const EvaluationOptions& m_options;
    const Catalogue& m_catalogue;
};

/// "mma:C" as "mma" and "C".
std::pair<std::string, std::string> splitOperand(const std::string& text) {
    const std::size_t colon = text.rfind(':');
    const std::string operand(trimmed(std::string_view(text).substr(colon + 1)));
    if (operand.size() != 1) {
        throw InputError(trimmed(text).empty() ? "choose the two operands to compare"
                                               : fmt::format("'{}' names no operand", shortened(text, 80)),
                         "write NAME:OPERAND, such as mma:C");
    }
    return {std::string(trimmed(text.substr(0, colon == std::string::npos ? 0 : colon))), operand};
}

Findings handoverFindings(const Study& study, Parts& parts, const Catalogue& catalogue, const Findings& before) {
    const auto [fromName, fromOperand] = splitOperand(study.from);
    const auto [toName, toOperand] = splitOperand(study.to);
    const Expectation expected{"MMA or copy", [](const Value& value) { return !operandsOf(value).empty(); }};
    const Value from = parts.valueOf(fromName, expected);
    const Value to = parts.valueOf(toName, expected);
    parts.identity += fromOperand + toOperand;
    if (before.handover && before.identity == parts.identity) {
        return before;
    }
    const auto gridOf = [&](const Value& value, const std::string& operand) {
        Figure figure = buildFigure({value, std::nullopt, parts.warnings}, {}, catalogue);
        parts.warnings = figure.warnings;
        return std::move(figure.grids[gridNamed(figure, operand)]);
    };
    const Grid source = gridOf(from, fromOperand);
    auto handover = std::make_shared<Handover>(source, study.from, gridOf(to, toOperand), study.to);
    // Spans would go stale, since findings outlive edits.
    for (const Diagnostic& warning : parts.warnings) {
        handover->warnings.push_back(warning.within(""));
    }
    return {.handover = std::move(handover), .identity = parts.identity};
}

Findings memoryFindings(const Study& study, Parts& parts, const Catalogue& catalogue, const Findings& before) {
    requireCopyCount(study.copies.size());
    MemoryQuestion question{.seeksFixes = study.seeksFixes};
    if (!study.smem.empty()) {
        question.shared = asTensor(parts.valueOf(study.smem, {"shared-memory layout", hasLayout}));
    }
    if (!study.gmem.empty()) {
        question.global = asTensor(parts.valueOf(study.gmem, {"global-memory layout", hasLayout}));
    }
    for (const std::string& copy : study.copies) {
        question.copies.emplace_back(copy.empty() ? "the copy" : copy,
                                     asTiledCopy(parts.valueOf(copy, {"tiled copy", isRouteCopy})));
    }
    parts.identity += study.seeksFixes ? "fixes" : "";
    if (before.memory && before.identity == parts.identity) {
        return before;
    }
    auto report = std::make_shared<MemoryReport>(reportOn(std::move(question), catalogue));
    for (const Diagnostic& warning : parts.warnings) {
        report->warnings.push_back(warning.within(""));
    }
    return {.memory = std::move(report), .identity = parts.identity};
}

void cutDown(std::optional<std::size_t>& step, std::size_t count) {
    step = step && count > 0 ? std::optional(std::min(*step, count - 1)) : std::nullopt;
}

Figure memoryFigure(const MemoryReport& report, Study& study, const Catalogue& catalogue) {
    study.preview = study.preview < report.layouts() ? study.preview : 0;
    requireWholeVectors(report, study.preview);
    cutDown(study.copy, report.copies.size());
    const std::size_t copy = copyToDraw(report, study);
    if (study.kind == Study::Kind::Way) {
        return wayFigure(report, study.preview, copy, catalogue);
    }
    const Traffic& traffic = report.trafficOf(study.preview, copy);
    cutDown(study.warp, traffic.warps());
    cutDown(study.instruction, traffic.instructionsPerWarp());
    InstructionRef which{study.preview, copy, report.tallyOf(study.preview, copy).worstInstruction};
    if (study.warp) {
        which.instruction = *study.warp * traffic.instructionsPerWarp() + study.instruction.value_or(0);
    }
    cutDown(study.phase, scheduleOf(report.accessOf(which)).phases.size());
    return banksFigure(report, which, study.phase);
}

} // namespace

Findings findingsOf(const Study& study, std::string_view source, const EvaluationOptions& options,
                    const Catalogue& catalogue, const Findings& before) {
    Parts parts(source, options, catalogue);
    return study.kind == Study::Kind::Handover ? handoverFindings(study, parts, catalogue, before)
                                               : memoryFindings(study, parts, catalogue, before);
}

void requireWholeVectors(const MemoryReport& report, std::size_t preview) {
    if (const std::string misfit = report.misfit(false); preview == 0 && !misfit.empty()) {
        throw InputError(misfit, report.layouts() > 1 ? "it fits " + report.textOf(1) : "");
    }
}

Figure figureOf(const Findings& findings, Study& study, const Catalogue& catalogue) {
    Figure figure =
        findings.handover ? handoverFigure(findings.handover) : memoryFigure(*findings.memory, study, catalogue);
    figure.warnings = findings.handover ? findings.handover->warnings : findings.memory->warnings;
    return figure;
}

void parseStep(Study& study, std::string_view text) {
    const std::vector<std::string_view> words = split(text, ",");
    const std::array steps{&study.copy, &study.warp, &study.instruction, &study.phase};
    const auto numberOf = [](std::string_view word) { return parseNumber(word).value_or(-1); };
    if (words.size() > steps.size() ||
        std::ranges::any_of(words, [&](std::string_view word) { return numberOf(word) < 0; })) {
        throw InputError(fmt::format("'{}' is not a step", shortened(text, 40)),
                         "write up to four numbers from 0: the copy, the warp, its instruction and the phase");
    }
    for (std::size_t i = 0; i < steps.size(); ++i) {
        *steps[i] = i < words.size() ? std::optional<std::size_t>(numberOf(words[i])) : std::nullopt;
    }
}

} // namespace warplens
