// Choosing the subject among the values of a Triton module, and listing them.

#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/lang/eval/source_evaluator.hpp"
#include "core/lang/ttgir/module.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <ranges>

namespace warplens {
namespace {

using linear::MemoryUse;
using ttgir::Definition;

/// The words that may stand before a tensor, to say how it is moved.
constexpr auto useWords = std::to_array<std::string_view>({"load ", "store ", "copy "});

class TtgirEvaluator : public SourceEvaluator {
public:
    TtgirEvaluator(std::string_view source, const EvaluationOptions& options)
        : m_source(source), m_select(trimmed(options.select)), m_module(ttgir::readModule(source)) {}

    void choose(const std::string& name) override {
        if (name.empty() || definitionNamed(name) != nullptr) {
            m_select = name;
        }
    }

    void requireSound() override {}

    Evaluation subject() override {
        if (!m_select.empty()) {
            const Definition* const named = definitionNamed(m_select);
            return {selected(), named != nullptr ? std::optional(named->span) : std::nullopt};
        }
        if (m_module.lastType) {
            return {valueOf(*m_module.lastType), m_module.lastTypeSpan};
        }
        const Definition* const chosen = likeliest();
        if (chosen == nullptr) {
            throw InputError("this text has no tensor and no layout of Triton's");
        }
        return {valueOf(*chosen->type), chosen->span};
    }

    Outline outline() override {
        Outline outline{Dialect::Ttgir, Language::Ttgir};
        const Definition* const subject =
            m_select.empty() && !m_module.lastType ? likeliest() : definitionNamed(m_select);
        outline.names.reserve(m_module.definitions.size());
        for (const Definition& definition : m_module.definitions) {
            outline.subject = &definition == subject ? std::optional(outline.names.size()) : outline.subject;
            outline.names.push_back(
                {definition.name, definition.span, definition.type->value, definition.type->whyNot});
        }
        outline.endsInside = !m_module.lastType;
        outline.lastStatement = m_module.lastType ? std::optional(m_module.lastTypeSpan) : std::nullopt;
        outline.hasBareLayout = m_module.lastType && m_source[m_module.lastTypeSpan.begin] == '#';
        outline.end = m_source.size();
        outline.transfers = m_module.transfers;
        return outline;
    }

private:
    static Value valueOf(const ttgir::Typed& type) {
        if (!type.value) {
            throw InputError(type.whyNot);
        }
        return *type.value;
    }

    [[nodiscard]] const Definition* definitionNamed(std::string_view name) const {
        const auto found = std::ranges::find(m_module.definitions, name, &Definition::name);
        return found != m_module.definitions.end() ? &*found : nullptr;
    }

    /// The last result of a dot, or else the last of the largest tensors, or else the last alias.
    [[nodiscard]] const Definition* likeliest() const {
        const auto merit = [](const Definition& definition) {
            const std::optional<Value>& value = definition.type->value;
            const bool isTensor = value && isTritonTensor(*value) && definition.name.starts_with('%');
            const std::size_t bits = isTensor ? value->as<linear::TritonType>().layout().bases().size() : 0;
            return std::tuple(isTensor && definition.isProduct, definition.name.starts_with('%'), bits);
        };
        const auto reversed = std::views::reverse(m_module.definitions);
        return reversed.empty() ? nullptr : &*std::ranges::max_element(reversed, {}, merit);
    }

    /// A tensor knows how its first transfer of the wanted kind moves it.
    Value selected() {
        const auto* const word =
            std::ranges::find_if(useWords, [&](std::string_view one) { return m_select.starts_with(one); });
        const bool isGiven = word != useWords.end();
        const auto wanted = static_cast<MemoryUse::Kind>(word - useWords.begin());
        const std::string_view text = trimmed(std::string_view(m_select).substr(isGiven ? word->size() : 0));
        for (const Transfer& transfer : m_module.transfers) {
            const std::optional<Value>& value = transfer.tensor().value;
            if (transfer.kind == Transfer::Kind::Conversion || transfer.tensor().name != text || !value) {
                continue;
            }
            if (isGiven ? value->as<linear::TritonType>().facts.use.value_or(MemoryUse()).kind == wanted
                        : text.starts_with('%')) {
                return *value;
            }
        }
        const Value value =
            text.starts_with('%') || definitionNamed(text) != nullptr ? valueNamed(text) : typeWritten(text);
        return isGiven ? ttgir::withUse(value, {wanted}) : value;
    }

    [[nodiscard]] Value valueNamed(std::string_view name) const {
        if (const Definition* const definition = definitionNamed(name)) {
            return valueOf(*definition->type);
        }
        std::vector<std::string_view> all;
        std::vector<std::string> meant;
        for (const Definition& definition : m_module.definitions) {
            all.emplace_back(definition.name);
            if (definition.name.starts_with(name) &&
                std::string_view("@#").find(definition.name[name.size()]) != std::string_view::npos) {
                meant.push_back(definition.name);
            }
        }
        if (meant.size() == 1) {
            return valueNamed(meant.front());
        }
        if (!meant.empty()) {
            throw InputError(fmt::format("{} stands for several values", shortened(name, 60)),
                             "write one of " + shortened(join(meant, ", "), 200));
        }
        throw InputError(fmt::format("the module has no tensor or buffer called {}", shortened(name, 60)),
                         didYouMean(name, all));
    }

    Value typeWritten(std::string_view text) {
        const std::string_view kept = m_written.emplace_back(text);
        const std::shared_ptr<const ttgir::Typed> type = m_module.types.read(kept, {0, kept.size()});
        if (!type) {
            throw InputError(fmt::format("'{}' is neither a value nor a tensor's type", shortened(text, 60)),
                             "write one like %acc or tensor<128x64xf16, #mma>");
        }
        if (!type->value) {
            throw InputError(type->whyNot.within(""));
        }
        return *type->value;
    }

    std::string_view m_source;
    std::string m_select;
    std::deque<std::string> m_written; ///< The types that were selected. The module's reader refers to their texts.
    ttgir::Module m_module;
};

} // namespace

std::unique_ptr<SourceEvaluator> evaluatorOfTtgir(std::string_view source, const EvaluationOptions& options) {
    return std::make_unique<TtgirEvaluator>(source, options);
}

} // namespace warplens
