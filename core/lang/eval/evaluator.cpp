#include "core/lang/eval/evaluator.hpp"

#include "core/base/text.hpp"
#include "core/cute/algebra/swizzle.hpp"
#include "core/lang/eval/source_evaluator.hpp"
#include "core/lang/ttgir/module.hpp"
#include "core/linear/shape.hpp"

#include <fmt/core.h>

#include <algorithm>

namespace warplens {

std::string_view definedName(std::string_view definition) {
    return trimmed(definition.substr(0, definition.find('=')));
}

std::string definitionOf(const EvaluationOptions& options, std::string_view name) {
    std::string_view value;
    for (const std::string_view definition : options.definitions) {
        value = definedName(definition) == name ? trimmed(definition.substr(definition.find('=') + 1)) : value;
    }
    return std::string(value);
}

void define(EvaluationOptions& options, std::string_view name, std::string_view value) {
    std::erase_if(options.definitions, [&](const std::string& definition) { return definedName(definition) == name; });
    if (!trimmed(value).empty()) {
        options.definitions.push_back(fmt::format("{}={}", name, trimmed(value)));
    }
}

std::string summaryOf(const NamedValue& named) {
    if (!named.value) {
        return named.missing.empty() ? named.whyNot.message : "needs " + join(named.missing, ", ");
    }
    const auto* const mma = named.value->get<MmaAtom>();
    const auto* const copy = named.value->get<CopyAtom>();
    if (mma != nullptr && mma->instruction) {
        return mma->instruction->name;
    }
    if (copy != nullptr && copy->instruction) {
        return copy->instruction->name;
    }
    if (const auto* tiled = named.value->get<TiledMma>()) {
        return fmt::format("{}×{}×{} MMA, {} threads", tileSize(*tiled, Axis::M).number(),
                           tileSize(*tiled, Axis::N).number(), tileSize(*tiled, Axis::K).number(),
                           size(tiled->threads).number());
    }
    if (const auto* tiled = named.value->get<TiledCopy>()) {
        return fmt::format("copy of {}, {} threads", toString(valueOfTiler(tiled->tiler)), size(tiled->tv[0]).number());
    }
    if (const auto* type = named.value->get<linear::TritonType>()) {
        return summaryOf(*type);
    }
    const std::string text = toString(*named.value);
    std::vector<std::string> words;
    std::ranges::transform(split(text, " \n"), std::back_inserter(words),
                           [](std::string_view word) { return std::string(word); });
    return join(words, " ");
}

Evaluator::Evaluator(std::string_view source, const Catalogue& catalogue, const EvaluationOptions& options)
    : m_shape(definitionOf(options, linear::shapeName)) {
    EvaluationOptions rest = options;
    define(rest, linear::shapeName, ""); // "16x4" is no expression.
    const bool isTtgir = options.dialect ? options.dialect == Dialect::Ttgir : ttgir::isTtgir(source);
    m_ofSource = isTtgir ? evaluatorOfTtgir(source, rest) : evaluatorOfCode(source, catalogue, rest);
}

Evaluator::~Evaluator() = default;

void Evaluator::choose(const std::string& name) {
    m_ofSource->choose(name);
}

Evaluation Evaluator::subject() {
    Evaluation evaluation = m_ofSource->subject();
    const auto* const type = evaluation.subject.get<linear::TritonType>();
    if (type != nullptr && !type->hasOwnShape() && !m_shape.empty()) {
        evaluation.subject = linear::TritonType(type->encoding(), linear::parseShape(m_shape), type->facts);
    } else if (!m_shape.empty() && (type == nullptr || linear::parseShape(m_shape) != type->shape())) {
        evaluation.warnings.push_back(
            {"the shape that was given has no effect, since it is only for a layout of Triton's that has none"});
    }
    return evaluation;
}

void Evaluator::requireSound() {
    m_ofSource->requireSound();
}

Outline Evaluator::outline() {
    Outline outline = m_ofSource->outline();
    const auto isBare = [](const NamedValue& named) {
        const auto* const type = named.value ? named.value->get<linear::TritonType>() : nullptr;
        return type != nullptr && !type->hasOwnShape();
    };
    if (!m_shape.empty() || outline.hasBareLayout || std::ranges::any_of(outline.names, isBare)) {
        for (const std::string_view name : {linear::shapeName, elementBitsName}) {
            if (std::ranges::count(outline.fields, name, &Field::name) == 0) {
                outline.fields.push_back({std::string(name), name == elementBitsName ? "" : "one tile"});
            }
        }
    }
    return outline;
}

Evaluation evaluate(std::string_view source, const Catalogue& catalogue, const EvaluationOptions& options) {
    return Evaluator(source, catalogue, options).subject();
}

} // namespace warplens
