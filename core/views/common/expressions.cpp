#include "core/views/common/expressions.hpp"

#include "core/linear/triton_type.hpp"
#include "core/views/common/compiler_answer.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// What CuTe prints of a value leaves out its instruction, and what a copy was made for.
std::string identityOfValue(const Value& value) {
    const auto ofMma = [](const MmaAtom& atom) { return atom.instruction ? atom.instruction->name : ""; };
    std::string text = toString(value);
    if (hasLayout(value)) {
        text += toString(asTensor(value)) + (lacksWidth(asTensor(value)) ? " on bytes" : "");
    }
    if (const auto* const type = value.get<linear::TritonType>()) {
        const std::optional<linear::MemoryUse>& use = type->facts.use;
        text += fmt::format("{} {} {} {}", type->facts.target.sm, type->facts.target.amd,
                            use ? static_cast<int>(use->kind) : -1, use ? use->contiguity : 0);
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

} // namespace

std::vector<std::string> namesThatFit(const Outline& outline, bool (*fits)(const Value&)) {
    std::vector<std::string> names;
    for (const NamedValue& named : outline.names) {
        if (named.value && fits(*named.value)) {
            names.push_back(named.name);
        }
    }
    return names;
}

Value Expressions::valueOf(const std::string& expression, const Expectation& expected) {
    const Recipe& recipe = m_job.request.recipe;
    const auto evaluated = [&](const EvaluationOptions& options) {
        return evaluatePart(expression, expected, recipe.source, options, m_job.tools.catalogue);
    };
    const Evaluation evaluation =
        evaluateOrAskCompiler(evaluated, m_job.evaluationOptions(), expression, recipe, m_job.tools);
    requireFit(expression, expected, evaluation.subject);
    identity += fmt::format("{} {} = {}\n", expected.kind, expression, identityOfValue(evaluation.subject));
    for (const Diagnostic& warning : evaluation.warnings) {
        if (std::ranges::count(warnings, warning.message, &Diagnostic::message) == 0) {
            warnings.emplace_back(warning).span.reset();
        }
    }
    return evaluation.subject;
}

} // namespace warplens
