#include "core/lang/eval/builtins/tuple_algorithms.hpp"

#include "core/base/words.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"

#include <algorithm>

namespace warplens {
namespace {

class TupleWalk {
public:
    TupleWalk(Interpreter& interpreter, const CallSite& site, Environment env)
        : m_interpreter(interpreter), m_site(site), m_env(env) {}

    [[nodiscard]] Term call(const Term& function, std::span<const Term> arguments) const {
        CallSite inner{.name = m_site.name,
                       .nameSpan = m_site.nameSpan,
                       .span = m_site.span,
                       .language = m_site.language,
                       .isCalled = true};
        for (const Term& argument : arguments) {
            inner.arguments.add(argument, m_site.span);
        }
        return m_interpreter.names().applied(function, false, inner, m_env);
    }

    /// Applies `function` to the matching modes of `tuples`, or with `isDeep` to their matching leaves.
    [[nodiscard]] Term transformed(const Term& function, std::span<const Term> tuples, bool isDeep) const {
        if (!isTuple(tuples.front())) {
            return call(function, tuples);
        }
        std::vector<std::vector<Term>> byMode(itemsOf(tuples.front()).size());
        for (const Term& tuple : tuples) {
            const std::vector<Term> modes = isTuple(tuple) ? itemsOf(tuple) : std::vector<Term>();
            if (modes.size() != byMode.size()) {
                throw InputError("these tuples are not nested alike");
            }
            for (std::size_t mode = 0; mode < modes.size(); ++mode) {
                byMode[mode].push_back(modes[mode]);
            }
        }
        std::vector<Term> results;
        results.reserve(byMode.size());
        for (const std::vector<Term>& parts : byMode) {
            results.push_back(isDeep ? transformed(function, parts, true) : call(function, parts));
        }
        return Term::ofItems(std::move(results));
    }

    [[nodiscard]] Term folded(const Term& function, const Term& tuple, Term soFar) const {
        for (const Term& mode : modesOf(tuple)) {
            soFar = call(function, std::vector{soFar, mode});
        }
        return soFar;
    }

    [[nodiscard]] static std::vector<Term> modesOf(const Term& term) {
        return isTuple(term) ? itemsOf(term) : std::vector{term};
    }

private:
    Interpreter& m_interpreter;
    const CallSite& m_site;
    Environment m_env;
};

Term cppAlgorithm(const TupleWalk& walk, std::string_view name, std::span<const Term> tuples, const Term& function) {
    if (name == "fold" && tuples.size() == 2) {
        return walk.folded(function, tuples[0], tuples[1]);
    }
    if (name == "apply" && tuples.size() == 1) {
        return walk.call(function, itemsOf(tuples[0]));
    }
    if (name == "transform_apply" && tuples.size() >= 2) {
        return walk.call(function,
                         TupleWalk::modesOf(walk.transformed(tuples.back(), tuples.first(tuples.size() - 1), false)));
    }
    if (!isAmong(name, "transform transform_leaf")) {
        throw InputError(std::string(name) + " does not take this many arguments");
    }
    return walk.transformed(function, tuples, name == "transform_leaf");
}

} // namespace

std::optional<Term> tupleAlgorithm(Interpreter& interpreter, const CallSite& site, Environment env) {
    const std::span<const Term> given = site.arguments.terms;
    const bool isPython = site.language == Language::Python;
    const bool isOfCute = isPython ? site.path.ends_with("cute.transform_leaf")
                                   : isAmong(site.name, "transform transform_leaf transform_apply fold apply") &&
                                         (site.path == site.name || site.path.starts_with("cute::"));
    if (!isOfCute || given.size() < 2) {
        return std::nullopt;
    }
    // The DSL takes the function first, and C++ last.
    const Term& function = isPython ? given.front() : given.back();
    const std::span<const Term> tuples = given.subspan(isPython ? 1 : 0, given.size() - 1);
    if (std::optional<Term> failure = failureAmong(tuples)) {
        return failure;
    }
    if (!isFunctionValue(function) || (!isTuple(tuples.front()) && tuples.front().integer() == nullptr)) {
        return std::nullopt;
    }
    return attempt(site.span,
                   [&] { return cppAlgorithm(TupleWalk(interpreter, site, env), site.name, tuples, function); });
}

} // namespace warplens
