#include "core/kernel/tracer/tracer.hpp"

#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/kernel_program.hpp"
#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/kernel/trace/report.hpp"
#include "core/kernel/trace/template_arguments.hpp"
#include "core/kernel/tracer/captured_code.hpp"
#include "core/kernel/tracer/given_ptx.hpp"
#include "core/kernel/tracer/guesses.hpp"
#include "core/kernel/tracer/optimized_run.hpp"
#include "core/kernel/tracer/results.hpp"
#include "core/kernel/tracer/taken_launch.hpp"
#include "core/kernel/tracer/user_source.hpp"

#include <fmt/ranges.h>

namespace warplens {
namespace {

/// The bytes of stack that the deepest chain of calls from a function takes. A recursion counts once.
std::int64_t stackBytesOf(const ptx::Module& module, std::size_t function, std::vector<std::int64_t>& known) {
    if (known[function] < 0) {
        known[function] = 0;
        std::int64_t deepest = 0;
        for (const ptx::Instruction& instruction : module.functions[function].instructions) {
            for (const ptx::Argument& argument : instruction.arguments) {
                if (argument.terms.size() == 1 && argument.terms.front().kind == ptx::Term::Kind::Function) {
                    deepest = std::max(deepest, stackBytesOf(module, argument.terms.front().index, known));
                }
            }
        }
        known[function] = deepest + module.functions[function].frameBytes;
    }
    return known[function];
}

/// True if unoptimized code has such frames, or so many instructions, that the optimized code must take its place.
bool isTooLarge(const compiler::Compiled& code) {
    constexpr std::int64_t maxStackBytes = 1 << 17;
    constexpr std::size_t maxInstructions = 1 << 19;
    std::size_t instructions = 0;
    for (const ptx::Function& function : code.module.functions) {
        instructions += function.instructions.size();
    }
    std::vector<std::int64_t> known(code.module.functions.size(), -1);
    return instructions > maxInstructions || stackBytesOf(code.module, code.kernel, known) > maxStackBytes;
}

/// A launch's kernel, ready to be given its arguments.
struct KernelCode {
    std::size_t kernel = 0; ///< Its index in the report's module.
    ptx::DebugInfo info;
    std::string log;
    std::vector<std::string> notes;
    trace::Launch launch;                    ///< It is set only for SYCL.
    std::shared_ptr<OptimizedRun> optimized; ///< It is null if the costs come from the same code as the findings.
};

void remember(std::vector<trace::Array>& memory, const trace::Trace& trace) {
    for (const trace::Array& array : trace.arrays) {
        if (array.space == trace::Space::Shared || array.isInternal) {
            continue;
        }
        const auto same = std::ranges::find_if(memory, [&](const trace::Array& other) {
            return other.symbol == array.symbol && other.bufferNumber == array.bufferNumber;
        });
        (same != memory.end() ? *same : memory.emplace_back()) = array;
    }
}

/// Traces the launches of one sequence, one after the other.
class SequenceRun {
public:
    SequenceRun(const Tracer& tracer, trace::Sequence& sequence, trace::Form& form)
        : m_tracer(tracer), m_sequence(sequence), m_form(form) {
        if (frontend::isPtx(sequence.source)) {
            m_given = trace::givenModuleOf(sequence.source, sequence.plan.access, tracer.readText);
            form = {trace::kernelsIn(m_given)};
        } else {
            m_user =
                std::make_unique<UserSource>(sequence.source, sequence.definitions, sequence.plan, tracer.readText);
            m_program = std::make_unique<compiler::KernelProgram>(m_user->source(), tracer.catalogue);
            // The command line needs no kernel but the one that it traces.
            form = {tracer.guesses ? m_program->kernels() : std::vector<std::string>(), m_program->isSycl()};
            const bool showsHeaders =
                sequence.plan.showsHeaderLines || !holds(sequence.source, form.isSycl ? "" : "__global__");
            m_lines = showsHeaders ? linesOf(m_user->source()) : ptx::SourceLines(compiler::mainName);
            sequence.outline = m_program->outline(m_lines);
        }
        // A SYCL program says which launches it makes.
        std::vector<LaunchText>& launches = sequence.plan.launches;
        launches.resize(launches.empty()
                            ? std::clamp<std::size_t>(form.isSycl && tracer.guesses ? form.kernels.size() : 1, 1,
                                                      TracePlan::maxLaunches)
                            : launches.size());
    }

    void traceNext() {
        const std::size_t number = m_sequence.launches.size();
        LaunchText& text = m_sequence.plan.launches[number];
        trace::Report& report = m_sequence.launches.emplace_back();
        const std::string unknownMembers = text.unknownMembers;
        KernelCode code = m_program ? compile(text, report) : chooseGiven(text, report);
        trace::Launch& launch = code.launch;
        if (!m_form.isSycl) {
            fillBlanks(text, report, code);
            launch = {trace::parseDim3(text.grid), trace::parseDim3(text.block), text.sharedBytes.value_or(0),
                      text.arguments};
            launch.cluster = text.cluster.empty() ? std::nullopt : std::optional(trace::parseDim3(text.cluster));
        }
        text.unknownMembers = unknownMembers;
        launch.files = trace::readDataFiles(launch.arguments, m_sequence.plan.access, m_tracer.readData);
        launch.maxSteps = m_sequence.plan.maxSteps;
        launch.blocks = trace::parseBlockChoice(m_sequence.plan.blocks);
        launch.architecture = m_sequence.plan.architecture;
        report.isGuessed = m_tracer.guesses ? m_form.launches.back().isGuessed
                                            : !text.guessed.empty() || !report.taken.guessed.empty();
        report.setup = setUp(report.module, code.kernel, code.info, launch, m_sequence.memory);
        nameBuffers(report);
        report.setup.notes.insert(report.setup.notes.end(), code.notes.begin(), code.notes.end());
        if (code.optimized) {
            code.optimized->start(report.setup, code.info);
        }
        const auto progress = [&](double share) {
            if (m_tracer.progress) {
                m_tracer.progress((static_cast<double>(number) + share) /
                                  static_cast<double>(m_sequence.plan.launches.size()));
            }
        };
        report.trace = run(report.module, report.setup, m_tracer.catalogue,
                           {.keepsLog = m_tracer.keepsLog,
                            .countsCosts = !code.optimized,
                            .progress = progress,
                            .compilerLog = code.log});
        const bool isLast = number + 1 == m_sequence.plan.launches.size();
        if (code.optimized && m_tracer.defersCosts && isLast && !code.optimized->isCompiledSoon()) {
            m_sequence.pendingCosts = {[optimized = code.optimized, isComplete = report.trace.isComplete] {
                                           return optimized->isDone(isComplete);
                                       },
                                       [optimized = code.optimized](trace::Report& own) { optimized->addTo(own); }};
        } else if (code.optimized) {
            code.optimized->addTo(report);
        } else if (report.trace.isComplete) {
            report.costs = report.trace.costs;
        }
        checkResults(report, m_tracer.catalogue);
        remember(m_sequence.memory, report.trace);
    }

private:
    [[nodiscard]] KernelCode chooseGiven(LaunchText& text, trace::Report& report) {
        if (m_tracer.guesses && !m_form.kernels.empty() &&
            !holds(m_sequence.source, unqualified(trace::withoutTemplateArguments(text.kernel)))) {
            text.kernel.clear();
        }
        const bool takesFirst = m_tracer.guesses && text.kernel.empty() && m_form.kernels.size() > 1;
        const std::size_t kernel = trace::kernelIn(m_given, takesFirst ? m_form.kernels.front() : text.kernel);
        const ptx::Function& function = m_given.functions[kernel];
        const auto isKernel = [](const ptx::Function& one) { return one.isKernel && one.hasBody; };
        report.kernel = m_form.kernels[std::ranges::count_if(std::span(m_given.functions).first(kernel), isKernel)];
        text.kernel = text.kernel.empty() ? report.kernel : text.kernel;
        m_form.choices.push_back({text.kernel});
        if (text.block.empty() && function.requiredBlock && !m_tracer.guesses) {
            text.block = fmt::format("{}", fmt::join(*function.requiredBlock, ","));
        }
        if (!m_tracer.guesses && (text.grid.empty() || text.block.empty())) {
            throw InputError("a launch needs --grid and --block", "PTX does not say how it is launched");
        }
        report.module = m_given;
        report.code = trace::CodeForm::Given;
        return {kernel, trace::givenInfoOf(m_given, kernel)};
    }

    /// A command without a grid or a block takes them from the source. Throws InputError if that has no launch.
    void findLaunch(LaunchText& text) const {
        frontend::CudaProgram& program = *m_program->cuda();
        LaunchText chosen = text;
        chosen.kernel = program.choose(text.kernel, hintOnMissingHeaders(m_user->source()));
        program.preferLaunchFor(chosen);
        if (!text.global.empty() || program.configurationOf(chosen.kernel).empty()) {
            throw InputError("a launch needs --grid and --block",
                             text.global.empty()
                                 ? "the source does not launch this kernel"
                                 : "--global and --local are for SYCL, and this source has no parallel_for");
        }
    }

    [[nodiscard]] compiler::PreparedLaunch prepare(LaunchText& text, trace::Report& report) {
        if (m_tracer.guesses) {
            chooseKernel(text.kernel, m_sequence.launches.size() - 1);
            return m_program->prepare(text, m_sequence.memory, &m_form.launches);
        }
        if (!m_form.isSycl && (text.grid.empty() || text.block.empty())) {
            findLaunch(text);
        }
        if (!m_form.isSycl || !text.global.empty() || !text.arguments.empty() || !m_program->hasRangesOf(text.kernel)) {
            return m_program->prepare(text, m_sequence.memory, nullptr);
        }
        std::vector<trace::LaunchForm> forms;
        compiler::PreparedLaunch prepared = m_program->prepare(text, m_sequence.memory, &forms);
        report.taken = {.fromSource = {{"--global", text.global}, {"--local", text.local}}};
        for (const std::string& argument : text.arguments) {
            report.taken.guessed.emplace_back("--arg", argument);
        }
        return prepared;
    }

    [[nodiscard]] KernelCode compile(LaunchText& text, trace::Report& report) {
        compiler::PreparedLaunch prepared = prepare(text, report);
        report.kernel = text.kernel;
        report.declared = std::move(prepared.declared);
        KernelCode code{.launch = std::move(prepared.launch),
                        .optimized = std::make_shared<OptimizedRun>(m_tracer.compile, m_tracer.catalogue,
                                                                    prepared.request, m_user->source(), m_lines)};
        const compiler::Request& request = prepared.forTypes ? *prepared.forTypes : prepared.request;
        compiler::Answer answer = m_tracer.compile(withTarget(request, m_sequence.plan.architecture, "-G"));
        code.notes = answer.ptx.empty() ? code.notes : m_user->account(answer);
        code.log = answer.log;
        compiler::Compiled compiled = compiledFrom(std::move(answer), request, m_sequence.source, m_lines);
        m_user->complete(m_sequence.plan);
        code.info = debugInfoOf(compiled.module);
        if (prepared.forTypes || isTooLarge(compiled)) {
            // Only the types carry over to the optimized code.
            const auto parameters = code.info.parameters[compiled.module.functions[compiled.kernel].name];
            compiled = std::exchange(code.optimized, nullptr)->code();
            code.info = {{{compiled.module.functions[compiled.kernel].name, parameters}}, code.info.variables};
            code.log.clear();
            report.code = trace::CodeForm::Optimized;
        }
        code.kernel = compiled.kernel;
        report.module = std::move(compiled.module);
        return code;
    }

    void fillBlanks(LaunchText& text, trace::Report& report, const KernelCode& code) {
        if (!m_tracer.guesses && !text.grid.empty() && !text.block.empty()) {
            return;
        }
        // A document opens with the guesses that it was saved with.
        const bool wasSaved = !text.guessed.empty();
        std::optional<trace::Guesses> guesses = trace::takeGuesses(text);
        frontend::CudaProgram* const program = m_program ? m_program->cuda() : nullptr;
        const trace::GuessedKernel guessed{
            text,
            m_tracer.guesses ? m_form.choices.back().parameters : std::span<const trace::Question>(),
            program != nullptr ? program->configurationOf(text.kernel)
                               : trace::launchBoundsOf(report.module.functions[code.kernel]),
            report.module,
            code.kernel,
            code.info,
            m_sequence.memory,
            m_sequence.plan.architecture,
            m_tracer.catalogue};
        if (!m_tracer.guesses && program != nullptr) {
            text = takenLaunchOf(guessed, *program, report.taken);
            return;
        }
        if (!wasSaved) {
            guesses = program != nullptr ? smallLaunchOf(guessed, *program) : std::nullopt;
        }
        text = m_form.launches.emplace_back(guessed.formWith(guesses ? *guesses : guessesFor(guessed))).filled;
    }

    /// Replaces `kernel` by the full name of one that the source has, with all its template arguments.
    void chooseKernel(std::string& kernel, std::size_t launch) {
        if (!isKnown(kernel) && !m_form.kernels.empty()) {
            kernel = m_form.kernels[std::min(launch, m_form.kernels.size() - 1)];
            kernel.resize(m_form.isSycl ? kernel.size() : trace::withoutTemplateArguments(kernel).size());
        }
        kernel = m_form.choices.emplace_back(m_program->choiceOf(kernel)).instance();
    }

    [[nodiscard]] bool isKnown(const std::string& kernel) const {
        const auto names = [&](const compiler::SourceFile& file) {
            return holds(file.text, unqualified(trace::withoutTemplateArguments(kernel)));
        };
        return !kernel.empty() &&
               (std::ranges::count(m_form.kernels, kernel) > 0 || std::ranges::any_of(m_user->source().files, names));
    }

    /// With several launches, a new buffer goes by its name in SYCL, because accessors often have the same names.
    void nameBuffers(trace::Report& report) const {
        for (trace::Array& array : report.setup.arrays) {
            const auto declared = std::ranges::find(report.declared, array.name, &trace::Declared::name);
            const bool isNew = std::ranges::none_of(m_sequence.memory, [&](const trace::Array& old) {
                return old.symbol.empty() && old.bufferNumber == array.bufferNumber;
            });
            if (m_sequence.plan.launches.size() > 1 && array.symbol.empty() && isNew &&
                declared != report.declared.end()) {
                array.buffer = declared->buffer;
            }
        }
    }

    const Tracer& m_tracer;
    trace::Sequence& m_sequence;
    trace::Form& m_form;
    ptx::Module m_given; ///< The source, if that is PTX. The two members below are then null.
    std::unique_ptr<UserSource> m_user;
    std::unique_ptr<compiler::KernelProgram> m_program;
    ptx::SourceLines m_lines;
};

} // namespace

std::shared_ptr<const trace::Sequence> Tracer::trace(const std::string& source,
                                                     const std::vector<std::string>& definitions, TracePlan plan,
                                                     trace::Form* form) const {
    if (plan.launches.size() > TracePlan::maxLaunches) {
        throw InputError(
            fmt::format("{} launches are past the limit of {}", plan.launches.size(), TracePlan::maxLaunches));
    }
    plan.place = {};
    requireNvidia(plan.architecture);
    const auto sequence = std::make_shared<trace::Sequence>(trace::Sequence{source, definitions, plan, plan});
    if (!plan.launches.empty() && plan.launches.front().captured) {
        traceCaptured(*sequence, catalogue, {.keepsLog = keepsLog, .progress = progress});
        return sequence;
    }
    trace::Form unwanted;
    SequenceRun run(*this, *sequence, form != nullptr ? *form : unwanted);
    const std::vector<LaunchText>& launches = sequence->plan.launches;
    for (std::int64_t logged = 0; sequence->launches.size() < launches.size();) {
        const std::size_t number = sequence->launches.size() + 1;
        try {
            run.traceNext();
        } catch (const InputError& error) {
            if (launches.size() == 1 || error.diagnostic().span) {
                throw;
            }
            throw InputError(error.diagnostic().within(fmt::format("in launch {}, ", number)));
        }
        const trace::Report& report = sequence->launches.back();
        if (!report.trace.isComplete) {
            break;
        }
        // Each launch keeps its log, and about as much as it has written.
        constexpr std::int64_t maxBytes = std::int64_t{2} << 30;
        logged += 8 * std::ssize(report.trace.offsets) + std::ssize(report.trace.written) +
                  std::ssize(report.trace.accesses) * std::int64_t{sizeof(trace::Access)};
        std::ranges::for_each(report.trace.reuse,
                              [&](const trace::Reuse& reuse) { logged += reuse.writtenBytes.elements(1); });
        if (logged > maxBytes && number < launches.size()) {
            throw InputError(fmt::format("the traces of the first {} launches are past the limit of 2 GiB", number),
                             "trace a smaller problem");
        }
    }
    noteUnwrittenOutputs(*sequence);
    return sequence;
}

} // namespace warplens
