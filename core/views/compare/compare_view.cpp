#include "core/views/compare/compare_view.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/common/expressions.hpp"
#include "core/views/compare/handover_figure.hpp"
#include "core/views/value/build_figure.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

struct CompareAnalysis : Analysis {
    [[nodiscard]] Diagnostic whyNotVerifiable() const override {
        return {"a comparison runs nothing",
                "verify each of its two MMAs, which you can choose",
                {},
                {{Setting::Kind::Selection}}};
    }

    std::shared_ptr<const OperandHandover> handover;
};

void exchangeCompareOptions(ViewOptions& all, OptionFields& fields) {
    auto options = all.get<CompareOptions>();
    fields.field("from", options.from);
    fields.field("to", options.to);
    all.set(std::move(options));
}

void guessCompareOptions(ViewOptions& all, const Outline& outline) {
    if (all.get<CompareOptions>() != CompareOptions()) {
        return;
    }
    const std::vector<std::string> tiled =
        namesThatFit(outline, [](const Value& value) { return value.get<TiledMma>() != nullptr; });
    const std::vector<std::string> mmas =
        tiled.empty() ? namesThatFit(outline, [](const Value& value) { return value.get<MmaAtom>() != nullptr; })
                      : tiled;

    all.set(mmas.empty() ? CompareOptions{"C", "A"}
                         : CompareOptions{mmas.front() + ":C", mmas[std::min<std::size_t>(1, mmas.size() - 1)] + ":A"});
}

/// Splits a text such as "mma:C" into "mma" and "C".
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

void analyseHandover(ViewJob& job) {
    const auto options = job.request.recipe.viewOptions.get<CompareOptions>();
    Expressions expressions(job);
    const auto [fromName, fromOperand] = splitOperand(options.from);
    const auto [toName, toOperand] = splitOperand(options.to);
    const Expectation expected{"MMA or copy", [](const Value& value) { return !operandsOf(value).empty(); }};
    const Value from = expressions.valueOf(fromName, expected);
    const Value to = expressions.valueOf(toName, expected);
    expressions.identity += fromOperand + toOperand;
    if (job.earlier && job.earlier->identity == expressions.identity) {
        job.result.analysis = job.earlier;
        return;
    }
    const auto gridOf = [&](const Value& value, const std::string& operand) {
        Figure figure = buildFigure({value, std::nullopt, expressions.warnings}, {}, job.tools.catalogue);
        expressions.warnings = figure.warnings;
        return std::move(figure.grids[gridNamed(figure, operand)]);
    };
    const Grid source = gridOf(from, fromOperand);
    auto handover = std::make_shared<OperandHandover>(source, options.from, gridOf(to, toOperand), options.to);
    std::ranges::copy(expressions.warnings, std::back_inserter(handover->warnings));
    const auto analysis = std::make_shared<CompareAnalysis>();
    analysis->identity = expressions.identity;
    analysis->handover = std::move(handover);
    job.result.analysis = analysis;
}

Figure drawHandover(ViewJob& job) {
    const std::shared_ptr<const OperandHandover> handover = handoverOf(job.result);
    Figure figure = handoverFigure(handover);
    figure.warnings = handover->warnings;
    return figure;
}

} // namespace

constexpr OptionsType compareOptionsType{exchangeCompareOptions, guessCompareOptions};

constexpr ViewType compareView{.name = "compare",
                               .title = "Compare",
                               .summary = "Compare says whether an accumulator can be the next MMA's A.",
                               .options = &compareOptionsType,
                               .analyse = analyseHandover,
                               .draw = drawHandover};

std::shared_ptr<const OperandHandover> handoverOf(const Result& result) {
    const auto* const analysis = result.analysisAs<CompareAnalysis>();
    return analysis != nullptr ? analysis->handover : nullptr;
}

std::vector<std::string> operandsIn(const Outline& outline) {
    std::vector<std::string> operands;
    for (const NamedValue& named : outline.names) {
        for (const char operand : named.value ? operandsOf(*named.value) : "") {
            operands.push_back(named.name + ':' + operand);
        }
    }
    return operands.empty() ? std::vector<std::string>{"A", "B", "C"} : operands;
}

} // namespace warplens
