#include "core/lang/eval/builtins/copy_calls.hpp"

#include "core/base/words.hpp"
#include "core/cute/atoms/copy_checks.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr std::size_t maxCheckedCopies = 1024;

/// Returns true for a call of CuTe's own `copy` or `copy_if` with an atom and two tensors.
bool isCopyOfCute(const Node& call) {
    const Node& callee = call.children.front();
    const std::string path = pathOf(callee);
    const auto positional =
        std::ranges::count_if(call.children, [](const Node& part) { return part.kind != NodeKind::Keyword; });
    return !callee.hasAngles &&
           (isAmong(path, "copy cute::copy cute.copy") ? positional == 4
                                                       : isAmong(path, "copy_if cute::copy_if") && positional == 5);
}

} // namespace

void CopyCalls::observe(Interpreter& interpreter, const Statement& statement, Environment env) {
    const Node& call = statement.value;
    if (statement.kind != StatementKind::Expression || call.kind != NodeKind::Call || !env.scope->isListed ||
        interpreter.control().frame().mayBeDiscarded || !isCopyOfCute(call)) {
        return;
    }
    const Binding* const callee = lookUp(rootOf(call).text, env);
    const bool callsSource = callee != nullptr && callee->term && callee->term->callable() != nullptr;
    if (!callsSource && m_copies.size() < maxCheckedCopies &&
        std::ranges::count(m_copies, &call, &std::pair<const Node*, Environment>::first) == 0) {
        m_copies.emplace_back(&call, env);
    }
}

std::vector<Diagnostic> CopyCalls::faultyCopies(Interpreter& interpreter) const {
    std::vector<Diagnostic> faults;
    for (const auto& [call, env] : m_copies) {
        const std::size_t source = call->children.front().text == "copy_if" ? 3 : 2;
        const auto argument = [&, node = call, at = env](std::size_t index) {
            return interpreter.answer(node->children[index], at).term;
        };
        const Term copier = argument(1);
        const bool isTiled = copier.get<TiledCopy>() != nullptr || copier.get<ThreadCopy>() != nullptr;
        const CopyAtom* const atom = isTiled ? &asTiledCopy(*copier.value()).atom : copier.get<CopyAtom>();
        const Term from = atom != nullptr ? argument(source) : copier;
        const Term to = atom != nullptr ? argument(source + 1) : copier;
        std::optional<std::string> fault;
        if (copier.get<ThreadCopy>() != nullptr && call->language == Language::Cpp) {
            fault = "it takes the tiled copy, and not one thread's slice of it";
        } else if (from.get<Tensor>() != nullptr && to.get<Tensor>() != nullptr && atom != nullptr && !atom->tma) {
            fault = faultOfCopy(*atom, *from.get<Tensor>(), *to.get<Tensor>(), call->language == Language::Python);
        }
        if (fault) {
            faults.push_back({"CuTe does not compile this copy: " + *fault, {}, call->span});
        }
    }
    return faults;
}

} // namespace warplens
