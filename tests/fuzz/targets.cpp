#include "tests/fuzz/targets.hpp"

#include "core/base/png.hpp"
#include "core/base/text.hpp"
#include "core/document/containers.hpp"
#include "core/document/pipeline.hpp"
#include "core/figure/output/json_output.hpp"
#include "core/figure/output/svg.hpp"
#include "core/kernel/capture/stand_in_device.hpp"
#include "core/kernel/compiler/kernel_program.hpp"
#include "core/kernel/frontend/cuda_program.hpp"
#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/trace/npy.hpp"
#include "core/kernel/tracer/user_source.hpp"
#include "core/views/trace/trace_figure.hpp"
#include "core/views/trace/trace_view.hpp"
#include "gpu/verify/verification.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/loopback.hpp"

#include <cstring>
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

/// Null bytes part the source from its files, each of which has its name on its first line.
bool readProject(std::string_view bytes) {
    Recipe recipe;
    for (const std::string_view part : split(bytes, std::string_view("\0", 1))) {
        const std::string text = textOf(part);
        const std::size_t end = std::min(text.find('\n'), text.size());
        recipe.source.empty() ? recipe.source = text : recipe.plan.headers[text.substr(0, end)] = text.substr(end);
    }
    return isDrawn(recipe);
}

/// Draws the module, and follows its first remarks.
bool readTtgir(std::string_view bytes) {
    const Recipe recipe{.source = textOf(bytes), .options = EvaluationOptions{.dialect = Dialect::Ttgir}};
    const Result result =
        resultOf({.recipe = recipe, .occasion = Occasion::Opened, .wantsFigure = false}, {catalogue()});
    std::size_t listed = 0;
    for (const NamedValue& named : result.outline ? result.outline->names : std::vector<NamedValue>()) {
        requireLaw(named.span.end <= recipe.source.size(), "a name lies in the source");
        if (named.value && listed++ < 8 && toString(*named.value).find("…") == std::string::npos) {
            const Value again = evaluate(toString(*named.value), catalogue()).subject;
            requireLaw(toString(again) == toString(*named.value), "a type is read as it was printed");
        }
    }
    for (std::size_t i = 0; result.remarks && i < std::min<std::size_t>(result.remarks->size(), 3); ++i) {
        if (const Remark& remark = result.remarks->at(i); remark.choose) {
            Recipe opened = recipe;
            opened.view = remark.view;
            remark.choose(opened.viewOptions);
            isDrawn(opened);
        }
    }
    return isDrawn(recipe);
}

bool readNpy(std::string_view bytes) {
    const trace::NpyArray array = trace::parseNpy(bytes);
    std::uint64_t elements = 1;
    for (const std::int64_t extent : array.shape) {
        elements *= static_cast<std::uint64_t>(extent);
    }
    requireLaw(elements == array.numbers(), "an array has as many numbers as its shape says");
    for (std::size_t number = 0; number < array.numbers(); ++number) {
        static_cast<void>(array.bitsOf(number));
    }
    return true;
}

/// The requests of a captured program, each with its data.
bool answerProgram(std::string_view bytes) {
    constexpr std::uint64_t maxAllocation = 1 << 20;
    trace::StandInDevice device(
        catalogue(),
        {"/main.cu", "", [](const std::string&) -> std::string { throw InputError("there is no such file"); }},
        [](std::size_t, double) {});
    while (bytes.size() >= sizeof(trace::CaptureHeader) && !device.hasHalted()) {
        trace::CaptureHeader request;
        std::memcpy(static_cast<void*>(&request), bytes.data(), sizeof request);
        const std::string_view data = bytes.substr(sizeof request, request.dataBytes);
        bytes.remove_prefix(sizeof request + data.size());
        // Large buffers and grids are only slow.
        const auto call = static_cast<trace::CaptureCall>(request.code);
        request.numbers[0] %= call == trace::CaptureCall::Allocate ? maxAllocation : ~std::uint64_t{0};
        for (std::size_t axis = 1; call == trace::CaptureCall::Launch && axis <= 3; ++axis) {
            request.numbers[axis] %= 3;
        }
        static_cast<void>(device.answer(request, data));
    }
    return !device.takeLaunches().empty();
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
                                                               {"project", accepts<readProject>},
                                                               {"ttgir", accepts<readTtgir>},
                                                               {"npy", accepts<readNpy>},
                                                               {"capture", accepts<answerProgram>},
                                                               {"ptx", accepts<runPtx>},
                                                               {"document", accepts<readDocument>},
                                                               {"protocol", accepts<readProtocol>},
                                                               {"kernel", accepts<prepareKernel>}});
    return targets;
}

} // namespace warplens
