#include "core/views/compare/compare_view.hpp"

#include "core/base/text.hpp"
#include "core/figure/model/selection.hpp"
#include "core/views/common/expressions.hpp"
#include "core/views/compare/handover_figure.hpp"
#include "core/views/triton/common_shape.hpp"
#include "core/views/triton/triton_figure.hpp"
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

/// A module's first `convert_layout`, or else the first two of Triton's tensors.
std::optional<CompareOptions> firstConversionIn(const Outline& outline) {
    const auto conversion = std::ranges::find(outline.transfers, Transfer::Kind::Conversion, &Transfer::kind);
    if (conversion != outline.transfers.end()) {
        return CompareOptions{conversion->from.name, conversion->to.name};
    }
    const std::vector<std::string> tensors = namesThatFit(outline, isTritonTensor);
    return tensors.empty()
               ? std::nullopt
               : std::optional(CompareOptions{tensors.front(), tensors[std::min<std::size_t>(1, tensors.size() - 1)]});
}

void guessCompareOptions(ViewOptions& all, const Outline& outline) {
    if (all.get<CompareOptions>() != CompareOptions()) {
        return;
    }
    if (const std::optional<CompareOptions> conversion = firstConversionIn(outline)) {
        all.set(*conversion);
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

/// One side of a comparison.
struct Fragment {
    Value value;
    std::string operand; ///< It is empty for a layout of Triton's.
};

/// Reads "mma:C", "C" for that operand of the last statement, or the name of a layout of Triton's.
Fragment fragmentOf(const std::string& text, Expressions& expressions) {
    if (trimmed(text).empty()) {
        throw InputError("choose the two operands to compare", "write NAME:OPERAND, such as mma:C");
    }
    const std::size_t colon = text.rfind(':');
    const std::string operand(trimmed(std::string_view(text).substr(colon + 1)));
    if (colon == std::string::npos || operand.size() != 1) {
        try {
            const Value value = expressions.valueOf(text, {"tensor", [](const Value&) { return true; }});
            if (value.get<linear::TritonType>() != nullptr) {
                return {value, ""};
            }
            throw InputError(fmt::format("'{}' names no operand", shortened(text, 80)),
                             "write NAME:OPERAND, such as mma:C");
        } catch (const InputError&) {
            if (operand.size() != 1) {
                throw;
            }
        }
    }
    const std::string name(trimmed(text.substr(0, colon == std::string::npos ? 0 : colon)));
    expressions.identity += operand;
    return {expressions.valueOf(name, {"MMA or copy", [](const Value& value) { return !operandsOf(value).empty(); }}),
            operand};
}

std::pair<Grid, Grid> gridsOf(const Fragment& from, const Fragment& to, std::int64_t block,
                              std::vector<Diagnostic>& warnings, const Catalogue& catalogue) {
    if (from.operand.empty() != to.operand.empty()) {
        throw InputError("one side is a layout of Triton's and the other an operand of CuTe's",
                         "translate the operand's thread/value layout with to_linear_layout(layout, shape)");
    }
    if (from.operand.empty()) {
        const std::vector<linear::TritonType> types = withCommonShape(std::vector{from.value, to.value});
        return {tritonGrid(types[0]), tritonGrid(types[1])};
    }
    const auto gridOf = [&](const Fragment& fragment) {
        FigureOptions options;
        if (const std::int64_t blocks = blocksOf(fragment.value); blocks > 1) {
            options.slice = {block % blocks};
        }
        Figure figure = buildFigure({fragment.value, std::nullopt, warnings}, options, catalogue);
        warnings = figure.warnings;
        return std::move(figure.grids[gridNamed(figure, fragment.operand)]);
    };
    return {gridOf(from), gridOf(to)};
}

void analyseHandover(ViewJob& job) {
    const auto options = job.request.recipe.viewOptions.get<CompareOptions>();
    Expressions expressions(job);
    const Fragment from = fragmentOf(options.from, expressions);
    const Fragment to = fragmentOf(options.to, expressions);
    if (job.earlier && job.earlier->identity == expressions.identity) {
        job.result.analysis = job.earlier;
        return;
    }
    // An MFMA of several blocks is compared block by block, and the first that takes the most is shown.
    std::shared_ptr<OperandHandover> handover;
    for (std::int64_t block = 0; block < std::max(blocksOf(from.value), blocksOf(to.value)); ++block) {
        const auto [source, target] = gridsOf(from, to, block, expressions.warnings, job.tools.catalogue);
        auto next = std::make_shared<OperandHandover>(source, options.from, target, options.to);
        if (!handover || next->verdict() > handover->verdict()) {
            handover = std::move(next);
        }
    }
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
                               .summary = "Compare says what it takes to turn one layout in registers into another.",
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
        if (!named.value) {
            continue;
        }
        if (isTritonTensor(*named.value)) {
            operands.push_back(named.name);
        }
        for (const char operand : operandsOf(*named.value)) {
            operands.push_back(named.name + ':' + operand);
        }
    }
    return operands.empty() ? std::vector<std::string>{"A", "B", "C"} : operands;
}

} // namespace warplens
