#include "gpu/verify/code.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/kernel_program.hpp"
#include "core/kernel/tracer/user_source.hpp"
#include "core/views/trace/trace_view.hpp"
#include "gpu/kernels/atom_kernel.hpp"
#include "gpu/verify/claim.hpp"

#include <fmt/core.h>

namespace warplens {
namespace {

/// A missing tool is the reason for that stage alone.
template <class Make>
void fill(Listing& listing, const Make& make) {
    try {
        listing = make();
    } catch (const ToolError& error) {
        listing = {.whyNot = error.what(), .lacksTool = true};
    }
}

std::string architectureFor(const Target& target, std::optional<Architecture> wanted) {
    const int usual = Architecture().sm;
    Architecture chosen = wanted.value_or(Architecture::portable(target.runsOn(usual) ? usual : target.sm));
    if (!target.runsOn(chosen.sm)) {
        throw InputError(fmt::format("this instruction needs {}{}", target.name(), target.isExact ? "" : " or later"));
    }
    chosen.features = target.isExact ? Architecture::Features::Specific : chosen.features;
    return "sm_" + toString(chosen);
}

compiler::Answer addCompiled(Code& code, compiler::Request request, const CodeOptions& options,
                             const CodeTools& tools) {
    request.options.insert(request.options.end(), {"-arch=" + code.architecture, "-lineinfo"});
    compiler::Answer answer;
    fill(code[Stage::Ptx], [&] {
        answer = tools.compile(request);
        return ptxListing(compiledFrom(answer, request, code[Stage::Cuda].text).module);
    });
    code[Stage::Sass] = {.whyNot = code[Stage::Ptx].whyNot, .lacksTool = code[Stage::Ptx].lacksTool};
    if (options.last == Stage::Sass && !answer.ptx.empty()) {
        fill(code[Stage::Sass], [&] {
            return sassListing(
                tools.disassemble(answer.cubin.empty() ? tools.assemble(answer.ptx, code.architecture) : answer.cubin));
        });
    }
    return answer;
}

compiler::Request requestOfKernel(const TracePlan& plan, const compiler::Source& source, const Catalogue& catalogue,
                                  std::string& name) {
    LaunchText launch =
        plan.launches.empty() ? LaunchText() : plan.launches[std::min(plan.place.launch, plan.launches.size() - 1)];
    // Nothing has run, so a buffer of an earlier launch is guessed anew.
    std::erase_if(launch.arguments, [](const std::string& argument) { return holds(argument, "@"); });
    std::vector<trace::LaunchForm> forms;
    compiler::Request request = compiler::KernelProgram(source, catalogue).prepare(launch, {}, &forms).request;
    name = launch.kernel;
    return request;
}

Code codeOfProbe(const Claim& claim, const CodeOptions& options, const CodeTools& tools) {
    if (claim.checks.empty()) {
        throw InputError("there is no probe: " + claim.whyNot);
    }
    const Probe& probe = *claim.checks.front().probe;
    Code code{"the probe of " + claim.atom, architectureFor(probe.target(), options.architecture)};
    code[Stage::Cuda].whyNot = "a probe is written in PTX";
    const std::string ptx =
        probe.target().retargeted(probe.job().ptx, options.architecture ? options.architecture->sm : probe.target().sm);
    for (const std::string_view line : split(ptx, "\n")) {
        addLine(code[Stage::Ptx], line, 0);
    }
    if (options.last == Stage::Sass) {
        fill(code[Stage::Sass], [&] { return sassListing(tools.disassemble(tools.assemble(ptx, code.architecture))); });
    }
    return code;
}

} // namespace

Code codeOf(const Recipe& recipe, const CodeOptions& options, const CodeTools& tools, const Catalogue& catalogue) {
    requireNvidia(recipe.options.architecture);
    Code code;
    compiler::Request request;
    std::optional<UserSource> user;
    if (isTrace(recipe)) {
        if (options.isOfProbe) {
            throw InputError("a traced kernel is its own probe");
        }
        if (frontend::isPtx(recipe.source)) {
            throw InputError("the source is PTX already, so there is nothing to compile");
        }
        const Architecture wanted = options.architecture.value_or(recipe.plan.architecture);
        code.architecture =
            architectureFor({.sm = wanted.sm, .isExact = wanted.sm == 90 && holds(recipe.source, "wgmma")}, wanted);
        code[Stage::Cuda] = cudaListing(recipe.source);
        TracePlan plan = recipe.plan;
        plan.architecture = parseArchitecture(code.architecture);
        user.emplace(recipe.source, compilerDefinitions(recipe.options), plan, tools.readText);
        request = requestOfKernel(plan, user->source(), catalogue, code.name);
    } else {
        const Value subject = evaluate(recipe.source, catalogue, optionsWithProject(recipe, tools.readText)).subject;
        if (options.isOfProbe) {
            return codeOfProbe(claimOf(subject, recipe.atom, catalogue,
                                       evaluateRoute(recipe.route, recipe.source,
                                                     optionsWithProject(recipe, tools.readText), catalogue)),
                               options, tools);
        }
        const AtomKernel kernel = atomKernelOf(subject, recipe.atom, catalogue);
        code = {kernel.name, architectureFor(kernel.target, options.architecture)};
        code[Stage::Cuda] = cudaListing(kernel.source);
        std::string function;
        request = requestOfKernel({}, {{{std::string(compiler::mainName), kernel.source}}}, catalogue, function);
    }
    if (options.last != Stage::Cuda) {
        const compiler::Answer answer = addCompiled(code, std::move(request), options, tools);
        code.notes = user ? user->account(answer) : code.notes;
    }
    return code;
}

} // namespace warplens
