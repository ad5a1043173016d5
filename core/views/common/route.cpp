#include "core/views/common/route.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

std::string quotedExpression(const std::string& expression) {
    return expression.empty() ? "the last statement" : "'" + shortened(expression, 80) + "'";
}

struct OperandCopyText {
    std::string atom;
    std::string mma;
    Operand operand = Operand::A;
};

std::optional<OperandCopyText> partsOfOperandCopy(std::string_view text) {
    constexpr std::string_view joint = " for ";
    const std::size_t at = text.find(joint);
    for (const Operand operand : {Operand::A, Operand::B, Operand::C}) {
        if (at != std::string_view::npos && text.ends_with(fmt::format(":{}", toString(operand)))) {
            const std::string_view mma = text.substr(at + joint.size(), text.size() - at - joint.size() - 2);
            return OperandCopyText{std::string(trimmed(text.substr(0, at))), std::string(trimmed(mma)), operand};
        }
    }
    return std::nullopt;
}

Evaluation evaluateOperandCopy(const OperandCopyText& text, std::string_view source, const EvaluationOptions& options,
                               const Catalogue& catalogue) {
    const auto valueOf = [&](const std::string& expression, const Expectation& expected) {
        if (partsOfOperandCopy(expression)) {
            throw InputError(fmt::format("'{}' is a tiled copy, and no {}", shortened(expression, 80), expected.kind));
        }
        return evaluatePart(expression, expected, source, options, catalogue);
    };
    const Evaluation atom =
        valueOf(text.atom, {"copy atom", [](const Value& value) { return value.get<CopyAtom>() != nullptr; }});
    const Evaluation mma =
        valueOf(text.mma, {"tiled MMA", [](const Value& value) { return value.get<TiledMma>() != nullptr; }});
    Evaluation copy{
        tiledCopyFor(atom.subject.as<CopyAtom>(), mma.subject.as<TiledMma>(), text.operand), {}, atom.warnings};
    std::ranges::copy(mma.warnings, std::back_inserter(copy.warnings));
    return copy;
}

} // namespace

bool isRouteLayout(const Value& value) {
    return hasLayout(value) && asShape(value).rank() >= 2;
}

bool isRouteCopy(const Value& value) {
    return value.get<TiledCopy>() != nullptr || value.get<ThreadCopy>() != nullptr;
}

std::string_view operandsOf(const Value& value) {
    if (value.get<MmaAtom>() != nullptr || value.get<TiledMma>() != nullptr || value.get<ThreadMma>() != nullptr) {
        return "ABC";
    }
    return isRouteCopy(value) || value.get<CopyAtom>() != nullptr ? "SD" : "";
}

void requireFit(const std::string& expression, const Expectation& expected, const Value& value) {
    if (!expected.fits(value)) {
        throw InputError(
            fmt::format("{} is {}, and no {}", quotedExpression(expression), kindOf(value), expected.kind));
    }
}

std::string copyForOperand(std::string_view atom, std::string_view mma, Operand operand) {
    return fmt::format("{} for {}:{}", atom, mma, toString(operand));
}

Evaluation evaluatePart(const std::string& expression, const Expectation& expected, std::string_view source,
                        EvaluationOptions options, const Catalogue& catalogue) {
    const std::string name = quotedExpression(expression);
    options.select = expression;
    const auto evaluated = [&] {
        try {
            return evaluate(source, catalogue, options);
        } catch (const InputError& error) {
            Diagnostic why = error.diagnostic().within(
                fmt::format("for the {} {}: ", expected.kind, expression.empty() ? "in " + name : name));
            if (why.origin && why.origin->kind == Setting::Kind::Selection) {
                why.origin.reset(); // The context has named the expression already.
            }
            throw InputError(std::move(why));
        }
    };
    const std::optional<OperandCopyText> parts = partsOfOperandCopy(expression);
    Evaluation evaluation = parts ? evaluateOperandCopy(*parts, source, options, catalogue) : evaluated();
    requireFit(expression, expected, evaluation.subject);
    return evaluation;
}

Route evaluateRoute(const RouteText& text, std::string_view source, const EvaluationOptions& options,
                    const Catalogue& catalogue) {
    constexpr std::size_t maxParts = 6;
    if (text.layouts.size() + text.copies.size() > maxParts) {
        throw InputError("A and B each take one shared-memory layout, one copy into it and one out of it");
    }
    const auto valuesOf = [&](const std::vector<std::string>& expressions, const Expectation& expected) {
        std::vector<Value> values;
        values.reserve(expressions.size());
        for (const std::string& expression : expressions) {
            values.push_back(evaluatePart(expression, expected, source, options, catalogue).subject);
        }
        return values;
    };
    return {valuesOf(text.layouts, {"layout of rows and columns", isRouteLayout}),
            valuesOf(text.copies, {"tiled copy", isRouteCopy})};
}

} // namespace warplens
