#pragma once

#include "core/lang/eval/builtins/copy_calls.hpp"
#include "core/lang/eval/builtins/custom_traits.hpp"
#include "core/lang/eval/builtins/modules.hpp"
#include "core/lang/eval/interpreter/library.hpp"
#include "core/lang/library/function.hpp"

namespace warplens {

/// Answers the interpreter's questions for CuTe, CUTLASS, the Python DSL, CUDA and the two standard libraries.
/// It keeps state about the program, so each interpreter needs its own.
class CuteLibrary final : public Library {
public:
    explicit CuteLibrary(const Catalogue& catalogue) : m_context{catalogue} {}

    /// Returns an error for each call of `copy` that CuTe would not compile. The interpreter must have run.
    [[nodiscard]] std::vector<Diagnostic> faultyCopies(Interpreter& interpreter) const {
        return m_copies.faultyCopies(interpreter);
    }

    [[nodiscard]] const LibraryWords& words() const override;
    [[nodiscard]] bool hasFunction(std::string_view name, Language language) const override;
    [[nodiscard]] bool hasConstant(std::string_view name) const override;
    [[nodiscard]] bool hasNamespace(std::string_view name, Language language) const override;
    [[nodiscard]] bool isForeign(const CallSite& site) const override;
    [[nodiscard]] bool impliesModule(const CallSite& site) const override;
    [[nodiscard]] std::string hintFor(const CallSite& site) const override;
    [[nodiscard]] std::optional<Term> call(CallSite& site) const override;
    [[nodiscard]] std::optional<Term> callMember(const Term& owner, Span ownerSpan, CallSite& site) const override;
    [[nodiscard]] Term callValue(const Term& value, bool isType, CallSite& site) const override;
    [[nodiscard]] std::optional<Term> withPart(const Term& owner, std::string_view accessor,
                                               const Term& term) const override;
    [[nodiscard]] std::vector<Term> templateArgumentsOf(const Term& term, std::string_view name) const override;
    [[nodiscard]] std::string cppSpellingOf(const Term& term) const override;
    void start(Interpreter& interpreter) override;
    void observe(const Statement& statement, Environment env, Interpreter& interpreter) override;
    [[nodiscard]] std::optional<Term> specialForm(const Node& node, Environment env, Interpreter& interpreter) override;
    [[nodiscard]] std::optional<Term> intercept(CallSite& site, std::span<const Node> arguments, Environment env,
                                                Interpreter& interpreter) override;
    [[nodiscard]] std::optional<Term> predefined(CallSite& site, Environment env, Interpreter& interpreter) override;
    [[nodiscard]] Term received(const Term& argument, const Parameter& parameter, const Statement& function,
                                const ArgumentList& arguments, Interpreter& interpreter) override;
    [[nodiscard]] std::optional<Term> valueOfStruct(Scope& type, Interpreter& interpreter) override;

private:
    LibraryContext m_context;
    OpenedModules m_modules;
    CustomTraits m_traits;
    CopyCalls m_copies;
};

} // namespace warplens
