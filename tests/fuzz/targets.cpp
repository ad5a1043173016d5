#include "tests/fuzz/targets.hpp"

#include "core/base/png.hpp"
#include "core/base/text.hpp"
#include "core/document/containers.hpp"
#include "core/document/pipeline.hpp"
#include "core/figure/output/json_output.hpp"
#include "core/figure/output/svg.hpp"
#include "core/kernel/compiler/kernel_program.hpp"
#include "core/kernel/frontend/cuda_program.hpp"
#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/tracer/user_source.hpp"
#include "core/views/trace/trace_figure.hpp"
#include "core/views/trace/trace_view.hpp"
#include "gpu/verify/verification.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/loopback.hpp"

#include <sstream>

namespace warplens {
namespace {

void requireLaw(bool isKept, const char* law) {
    if (!isKept) {
        throw std::logic_error(law);
    }
}

/// Large figures are only slow.
void draw(const Figure& figure) {
    const auto isSmall = [](const Grid& grid) { return grid.extent.rows <= 32 && grid.extent.cols <= 32; };
    if (!figure.grids.empty() && std::ranges::all_of(figure.grids, isSmall)) {
        const View view;
        std::ostringstream out;
        writeJson(out, figure, view);
        out << toSvg(Page(figure, view, Medium::Pixels));
    }
}

bool isDrawn(const Recipe& recipe) {
    const Result result = resultOf({recipe, Occasion::Opened}, {catalogue()});
    if (result.error) {
        const Span span = result.error->span.value_or(Span());
        requireLaw(span.begin <= span.end && span.end <= recipe.source.size(), "an error points into the source");
        requireLaw(result.error->hint != describeFailure(std::exception()).hint, "only bad input is refused");
        return false;
    }
    if (result.figure) {
        draw(*result.figure);
    }
    return result.figure != nullptr;
}

/// The core is given only valid UTF-8.
std::string textOf(std::string_view bytes) {
    for (std::string_view rest = bytes; !rest.empty();) {
        const Character next = firstCharacter(rest).value_or(Character{});
        if (next.code == 0) {
            throw InputError("the input is no text");
        }
        rest.remove_prefix(next.bytes);
    }
    return withPlainLineEnds(bytes);
}

bool readSource(std::string_view bytes) {
    return isDrawn({.source = textOf(bytes)});
}

bool readDocument(std::string_view bytes) {
    const Opened opened = isPng(bytes) ? openPng(bytes) : openText(textOf(bytes));
    const Document& document = opened.document;
    if (opened.kind == FileKind::Source) {
        return false;
    }
    const std::string saved = toJson(document);
    requireLaw(errorOf([&] { return parseDocument(saved); }).message == "no error", "what was saved opens");
    requireLaw(toJson(parseDocument(saved)) == saved, "a document is saved whole");
    if (!isTrace(document.recipe)) {
        isDrawn(document.recipe);
    }
    return true;
}

bool runPtx(std::string_view bytes) {
    const auto sequence = std::make_shared<trace::Sequence>();
    trace::Report& report = sequence->launches.emplace_back();
    report.module = ptx::parseModule(std::string(bytes), ".cu");
    const ptx::Module& module = report.module;
    const ptx::DebugInfo info = debugInfoOf(module);
    const auto found = std::ranges::find_if(
        module.functions, [](const ptx::Function& function) { return function.isKernel && function.hasBody; });
    if (found == module.functions.end()) {
        return false;
    }
    const std::size_t kernel = found - module.functions.begin();
    LaunchText given{.grid = "2", .block = "32"};
    for (const ptx::Slot& slot : info.parameters.empty() ? found->parameters : std::vector<ptx::Slot>()) {
        given.arguments.emplace_back(slot.bytes == 8 ? "float[256]" : "16");
    }
    const LaunchText text = trace::formFor(given, {}, module, kernel, info, {}).filled;
    report.setup = trace::setUp(module, kernel, info,
                                {trace::parseDim3(text.grid), trace::parseDim3(text.block), 256, text.arguments, 2000});
    report.trace = run(module, report.setup, catalogue(), {.countsCosts = true});
    report.costs = report.trace.costs;
    draw(trace::figureOf(std::make_shared<const trace::Timeline>(sequence, 0, 0, catalogue()), {}));
    return true;
}

bool prepareKernel(std::string_view bytes) {
    const std::string text = textOf(bytes);
    const compiler::Source source = UserSource(text, {}, {}, nullptr).source();
    compiler::KernelProgram program(source, catalogue());
    const std::vector<std::string> kernels = program.kernels();
    LaunchText launch{.kernel = kernels.empty() ? "" : kernels.front()};
    std::vector<trace::LaunchForm> forms;
    const compiler::Request request = program.prepare(launch, {}, &forms).request;
    requireLaw(program.isSycl() ||
                   lineAt(request.files.front().text, request.files.front().text.rfind("\n#line 1 \"warplens-")) ==
                       lineAt(text, std::string::npos),
               "lines keep their numbers");
    if (frontend::CudaProgram* const cuda = program.cuda()) {
        static_cast<void>(cuda->writtenLaunchOf(launch));
    }
    return true;
}

/// Both ends: what a worker says to a verification, or else jobs for a worker.
bool readProtocol(std::string_view bytes) {
    static const std::array claims{claimOf(catalogue().require("SM75_U32x1_LDSM_N"), catalogue()),
                                   claimOf(catalogue().require("SM80_8x8x4_F64F64F64F64_TN"), catalogue())};
    Loopback channel{std::string(bytes)};
    channel.dropsWrites = true;
    if (bytes.starts_with('{')) {
        return Wire(channel).receiveJob().has_value();
    }
    Connection worker(channel);
    return verifyOnGpu(claims, worker).verdicts.size() == claims.size();
}

template <bool (*Read)(std::string_view)>
bool accepts(std::string_view bytes) {
    try {
        return Read(bytes);
    } catch (const InputError&) {
        return false;
    } catch (const GpuError&) {
        return false;
    }
}

} // namespace

std::span<const FuzzTarget> fuzzTargets() {
    static constexpr auto targets = std::to_array<FuzzTarget>({{"source", accepts<readSource>},
                                                               {"ptx", accepts<runPtx>},
                                                               {"document", accepts<readDocument>},
                                                               {"protocol", accepts<readProtocol>},
                                                               {"kernel", accepts<prepareKernel>}});
    return targets;
}

} // namespace warplens
