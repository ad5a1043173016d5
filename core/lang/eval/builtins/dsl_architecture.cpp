#include "core/lang/eval/builtins/dsl_architecture.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/operators.hpp"

namespace warplens {
namespace {

Term symbolOf(Architecture architecture) {
    architecture.sm = architecture.sm == 101 ? 110 : architecture.sm; // CUDA 13 renamed it.
    return Symbol{.name = "sm_" + toString(architecture), .kind = "an architecture", .order = architecture.sm};
}

std::optional<Architecture> architectureIn(const Term& term) {
    const auto* const symbol = term.get<Symbol>();
    return symbol != nullptr && symbol->order ? std::optional(parseArchitecture(symbol->name)) : std::nullopt;
}

} // namespace

std::optional<Term> dslArchitecture(Interpreter& interpreter, const CallSite& site) {
    if (site.language != Language::Python) {
        return std::nullopt;
    }
    if (site.name.starts_with("sm_") && site.path.ends_with("Arch." + std::string(site.name))) {
        return attempt(site.nameSpan, [&] { return symbolOf(parseArchitecture(site.name)); });
    }
    if (site.name != "get_arch_enum" || !site.isCalled) {
        return std::nullopt;
    }
    // The window chooses it by this field. Like the DSL on such a GPU, that takes all of the GPU's features.
    Architecture target = interpreter.program().architecture;
    interpreter.definitions().addDefault("__CUDA_ARCH__", std::to_string(10 * target.sm));
    if (interpreter.definitions().supplied("__CUDA_ARCH__") && target.sm >= 90) {
        target.features = Architecture::Features::Specific;
    }
    return symbolOf(target);
}

std::optional<Term> architectureMember(const Term& owner, const CallSite& site) {
    const std::optional<Architecture> own = architectureIn(owner);
    if (!own) {
        return std::nullopt;
    }
    if (isAmong(site.name, "major minor")) {
        return Integer::fixed(site.name == "major" ? own->sm / 10 : own->sm % 10);
    }
    if (isAmong(site.name, "name to_string")) {
        return Term::ofText(toString(owner));
    }
    if (site.name != "is_family_of" || site.arguments.size() != 1) {
        return failureAmong(site.arguments.terms);
    }
    const std::optional<Architecture> other = architectureIn(site[0]);
    if (!other) {
        return failureAmong(site.arguments.terms);
    }
    return truth(own->sm / 10 == other->sm / 10 && own->sm >= other->sm &&
                     own->features != Architecture::Features::Portable,
                 Language::Python);
}

} // namespace warplens
