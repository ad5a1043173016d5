#include "core/lang/eval/builtins/launch_values.hpp"

#include "core/base/scoped.hpp"
#include "core/base/words.hpp"
#include "core/hardware/hardware.hpp"
#include "core/lang/eval/interpreter/interpreter.hpp"
#include "core/lang/eval/terms/cpp_types.hpp"
#include "core/lang/eval/terms/operators.hpp"
#include "core/lang/source/predefined_macros.hpp"

#include <algorithm>

namespace warplens {
namespace {

constexpr std::string_view warpIndices = "warp_idx canonical_warp_idx canonical_warp_idx_sync canonical_warp_group_idx";

/// Makes an index dynamic, even where bare integers are static, since no compiler knows it. In C++ it is unsigned.
Term atRunTime(const Term& term, Language language) {
    const Integer* const number = term.integer();
    if (number == nullptr || !number->isKnown()) {
        return term;
    }
    return Term(Integer::dynamic(number->number()))
        .with(language == Language::Cpp ? NumberType::Unsigned : NumberType::Unspecified);
}

Term indexOfLaunch(Interpreter& interpreter, const std::string& name, Span span, Language language,
                   bool isSilent = false) {
    if (name == "threadIdx.x") {
        interpreter.warnings().addThreadDependence();
    }
    const std::optional<Term> given = interpreter.definitions().supplied(name);
    if (!isSilent) {
        interpreter.definitions().addDefault(name, "0");
    }
    if (!given && !isSilent) {
        interpreter.warnings().add(
            {name + " is taken as 0", name == "threadIdx.x" ? "select a thread to follow another" : "", span});
    }
    return atRunTime(given.value_or(Integer()), language);
}

/// Returns the number of clusters along one axis of the grid, which is `?` unless the user gives it.
Term clustersAlong(Interpreter& interpreter, const std::string& axis) {
    const std::string name = "cluster_dim." + axis;
    interpreter.definitions().addDefault(name, "?");
    return atRunTime(interpreter.definitions().supplied(name).value_or(Integer::unknown()), Language::Python);
}

/// Makes the DSL's state of a pipeline, which moves through the stages at run time.
Term pipelineState(Interpreter& interpreter) {
    Scope& state = interpreter.heap().newScope(Scope::Kind::Object, nullptr);
    state.description = "PipelineState";
    for (const std::string_view name : {"index", "count", "phase"}) {
        interpreter.heap().bind(state, name, Integer::unknown());
    }
    return state;
}

/// Constructs CUDA's `dim3`, whose sides are 1 unless they are given.
Term dim3(Interpreter& interpreter, const CallSite& site, Environment env) {
    if (site.arguments.size() == 1 && site[0].integer() == nullptr && site[0].real() == nullptr) {
        return site[0];
    }
    if (site.arguments.size() > 3 || (!site.isCalled && env.scope->kind == Scope::Kind::Struct)) {
        return Failure{{"the sides of this dim3 are not known", {}, site.span}};
    }
    Scope& sides = interpreter.heap().newScope(Scope::Kind::Object, nullptr);
    sides.description = "dim3";
    const Term type = Term(Integer::dynamic(0)).with(NumberType::Unsigned);
    for (std::size_t axis = 0; const std::string_view name : {"x", "y", "z"}) {
        const Term side = axis < site.arguments.size() ? site[axis] : Integer::dynamic(1);
        interpreter.heap().bind(sides, name, attempt(site.span, [&] { return converted(side, type); }));
        ++axis;
    }
    return sides;
}

/// Returns true if `node` is seen to have one value in all the lanes of a warp.
bool isWarpUniform(Interpreter& interpreter, const Node& node, Environment env) {
    const auto isolated = interpreter.warnings().isolate();
    const auto depth = interpreter.budget().deeper();
    static_cast<void>(interpreter.evaluate(node, env));
    if (!interpreter.warnings().dependsOnThread() ||
        (node.kind == NodeKind::Call && isAmong(node.children.front().text, warpIndices))) {
        return true;
    }
    const auto sourceOf = [&](const Node& name) -> const Binding* {
        const Binding* const binding = name.kind == NodeKind::Name ? lookUp(name.text, env) : nullptr;
        const bool isAsDeclared = binding != nullptr && binding->statement != nullptr &&
                                  binding->env.scope->bindings.at(binding->name).front() == binding;
        return isAsDeclared ? binding : nullptr;
    };
    if (const Binding* binding = sourceOf(node)) {
        return isWarpUniform(interpreter, binding->statement->value, binding->env);
    }
    if (node.op == Operator::Divide || node.op == Operator::ShiftRight) {
        const Binding* const dividend = sourceOf(node.children[0]);
        const Term by = interpreter.evaluate(node.children[1], env);
        const std::int64_t number = by.integer() != nullptr ? by.integer()->number() : 1;
        if (pathOf(dividend != nullptr ? dividend->statement->value : node.children[0]) == "threadIdx.x" &&
            (node.op == Operator::Divide ? number % warpSize == 0 : number >= 5)) {
            return isWarpUniform(interpreter, node.children[1], env);
        }
    }
    const bool isOperation = node.kind == NodeKind::Binary || node.kind == NodeKind::Unary ||
                             node.kind == NodeKind::Group || node.kind == NodeKind::Cast;
    return isOperation &&
           std::ranges::all_of(node.children, [&](const Node& part) { return isWarpUniform(interpreter, part, env); });
}

/// Returns the value of a macro such as `__CUDA_ARCH__`, or nothing unless the compiler defines it.
std::optional<std::int64_t> valueOfCudaMacro(const std::string& name, const Program& program) {
    const std::optional<PredefinedMacro> macro = name.starts_with("__CUDA") && !program.undefinedMacros.contains(name)
                                                     ? predefinedMacro(name, program.architecture)
                                                     : std::nullopt;
    return macro && macro->isDefined ? std::optional(macro->value) : std::nullopt;
}

/// Evaluates the functions of CuTe, CUTLASS and the DSL that return an index of the thread, the warp or the block.
std::optional<Term> launchFunction(Interpreter& interpreter, const CallSite& site) {
    const std::string_view path = site.path;
    if (site.language == Language::Cpp && isAmong(site.name, "thread0 thread block0 block") &&
        (path == site.name || path.starts_with("cute::"))) {
        // These are CuTe's tests for printing from one thread only.
        std::vector<Term> wanted = site.arguments.terms;
        wanted.resize(site.name.starts_with("thread") ? 2 : 1, Integer());
        std::vector<Term> indices{indexOfLaunch(interpreter, "blockIdx.x", site.span, site.language, true)};
        if (wanted.size() == 2) {
            indices.insert(indices.begin(), indexOfLaunch(interpreter, "threadIdx.x", site.span, site.language, true));
        }
        return failureAmong(wanted).value_or(
            attempt(site.span, [&] { return truth(std::ranges::equal(indices, wanted, isEqual), site.language); }));
    }
    if (isAmong(site.name, "thread_idx block_idx")) {
        // Hardly any kernel uses y or z of a thread's index, so those are taken as 0 without a warning.
        const std::string name = site.name == "thread_idx" ? "threadIdx." : "blockIdx.";
        return Term::ofItems({indexOfLaunch(interpreter, name + "x", site.span, Language::Python),
                              indexOfLaunch(interpreter, name + "y", site.span, Language::Python, true),
                              indexOfLaunch(interpreter, name + "z", site.span, Language::Python, true)});
    }
    if (isAmong(site.name, "cluster_idx cluster_id_in_grid block_in_cluster_idx block_id_in_cluster")) {
        const std::string name = site.name.starts_with("cluster") ? "cluster_idx." : "block_in_cluster.";
        return Term::ofItems({indexOfLaunch(interpreter, name + "x", site.span, Language::Python),
                              indexOfLaunch(interpreter, name + "y", site.span, Language::Python, true),
                              indexOfLaunch(interpreter, name + "z", site.span, Language::Python, true)});
    }
    if (site.name == "make_pipeline_state") {
        return pipelineState(interpreter);
    }
    if (site.name == "cluster_dim") {
        return Term::ofItems(
            {clustersAlong(interpreter, "x"), clustersAlong(interpreter, "y"), clustersAlong(interpreter, "z")});
    }
    if (isAmong(site.name, "block_idx_in_cluster block_rank_in_cluster")) {
        return indexOfLaunch(interpreter, "cluster_rank", site.span, site.language);
    }
    const bool isLane = isAmong(site.name, "lane_idx canonical_lane_idx");
    if (!isLane && !isAmong(site.name, warpIndices)) {
        return std::nullopt;
    }
    const Term thread = indexOfLaunch(interpreter, "threadIdx.x", site.span, site.language);
    const Integer lanes = Integer::dynamic(holds(site.name, "group") ? std::int64_t{4} * warpSize : warpSize);
    return thread.integer() == nullptr ? thread : Term(isLane ? *thread.integer() % lanes : *thread.integer() / lanes);
}

} // namespace

std::optional<Term> cudaBuiltin(Interpreter& interpreter, const CallSite& site, Environment env) {
    const std::string_view path = site.path;
    if (site.language == Language::Cpp && path == "dim3") {
        return dim3(interpreter, site, env);
    }
    if (const std::optional<std::int64_t> value = valueOfCudaMacro(site.path, interpreter.program())) {
        return interpreter.definitions().supplied(path).value_or(Integer::dynamic(*value));
    }
    if (path.size() > 9 && isAmong(path, "threadIdx.x threadIdx.y threadIdx.z blockIdx.x blockIdx.y blockIdx.z")) {
        return indexOfLaunch(interpreter, std::string(path), site.span, site.language);
    }
    if (path.starts_with("blockDim.") || path.starts_with("gridDim.")) {
        const std::optional<Term> given = interpreter.definitions().supplied(path);
        return given && !interpreter.program().bareIsStatic ? atRunTime(*given, site.language) : given;
    }
    return site.isCalled ? launchFunction(interpreter, site) : std::nullopt;
}

Term shuffled(Interpreter& interpreter, const Node& value, const CallSite& site, Environment env) {
    if (site[1].failure() != nullptr || isWarpUniform(interpreter, value, env)) {
        return site[1];
    }
    const Term thread = indexOfLaunch(interpreter, "threadIdx.x", site.span, site.language);
    const bool isOwnLane = thread.integer() != nullptr && site[2].integer() != nullptr && site.arguments.size() == 3 &&
                           thread.integer()->number() % warpSize == site[2].integer()->number();
    return isOwnLane
               ? site[1]
               : Failure{{"this takes a value from another lane, but warplens evaluates the source for one thread only",
                          {},
                          site.span}};
}

} // namespace warplens
