#include "core/kernel/tracer/tracer.hpp"

#include "core/base/cancellation.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "core/kernel/compiler/errors.hpp"
#include "core/kernel/compiler/kernel_program.hpp"
#include "core/kernel/run/interpreter.hpp"
#include "core/kernel/trace/form.hpp"
#include "core/kernel/trace/report.hpp"
#include "core/kernel/trace/template_arguments.hpp"
#include "core/kernel/tracer/guesses.hpp"
#include "core/kernel/tracer/results.hpp"
#include "core/kernel/tracer/user_source.hpp"

#include <fmt/core.h>

#include <future>
#include <thread>

namespace warplens {
namespace {

/// NVRTC runs ptxas for an `sm_` architecture, and not for a `compute_` one.
compiler::Request withTarget(compiler::Request request, const trace::Sequence& sequence, const char* debugData,
                             bool assembles = false) {
    request.options.insert(
        request.options.end(),
        {fmt::format("-arch={}_{}", assembles ? "sm" : "compute", toString(sequence.plan.architecture)), debugData});
    request.options.insert(request.options.end(), assembles ? 1 : 0, "-Xptxas=-O0");
    return request;
}

/// False if ptxas need not check the code. It accepts whatever the compiler writes itself, unless that is too large.
bool mayHaveInlinePtx(const compiler::Source& source) {
    return !source.includeFolders.empty() || !source.unreferenced.empty() ||
           std::ranges::any_of(source.files, [](const compiler::SourceFile& file) {
               return holds(file.text, "asm") || holds(file.text, "cuda_pipeline") || holds(file.text, "cuda/");
           });
}

bool hasLargeVariables(const ptx::Module& module) {
    constexpr std::int64_t alwaysAllowedBytes = 48 * std::int64_t{1024};
    std::int64_t bytes = 0;
    for (const ptx::Variable& variable : module.variables) {
        bytes +=
            variable.space == trace::Space::Shared || variable.space == trace::Space::Constant ? variable.bytes : 0;
    }
    return bytes > alwaysAllowedBytes;
}

/// The optimized code, which is what nvcc would build. A second thread compiles it, has ptxas check it if that might
/// refuse it, and runs it to get its costs. The thread ends with this object.
class OptimizedRun {
public:
    OptimizedRun(const Tracer& tracer, const compiler::Request& request, const trace::Sequence& sequence,
                 bool assembles)
        : m_thread([&, assembles, start = m_start.get_future()](const std::stop_token& stop) mutable {
              const CancellationScope scope(stop);
              try {
                  const auto [module, kernel] = compiled(tracer, request, sequence, assembles);
                  if (const auto [setup, info] = start.get(); setup != nullptr) {
                      m_result.set_value(run(module, carriedOver(*setup, module, kernel, info), tracer.catalogue,
                                             {.runsChecks = false, .keepsLog = false, .countsCosts = true}));
                  }
              } catch (...) {
                  m_result.set_exception(std::current_exception());
              }
          }) {}

    OptimizedRun(const OptimizedRun&) = delete;
    OptimizedRun& operator=(const OptimizedRun&) = delete;
    ~OptimizedRun() { m_start = {}; }

    /// `setup` must outlive this object.
    void start(const trace::Setup& setup, const ptx::DebugInfo& info) { m_start.set_value({&setup, info}); }

    /// Throws InputError if ptxas does not accept the code.
    void requireAccepted() {
        std::future<void> accepted = m_accepted.get_future();
        waitFor(accepted);
        accepted.get();
    }

    void addTo(trace::Report& report) {
        waitFor(m_future);
        try {
            addOptimized(report, m_future.get());
        } catch (const InputError& error) {
            report.trace.note(
                fmt::format("No costs are shown, because tracing the optimized code failed: {}.", error.what()));
        }
    }

private:
    template <class Result>
    static void waitFor(const std::future<Result>& future) {
        while (future.wait_for(std::chrono::milliseconds(10)) != std::future_status::ready) {
            throwIfCancelled();
        }
    }

    /// Compiles the optimized code. It sets `m_accepted` however it ends.
    compiler::Compiled compiled(const Tracer& tracer, const compiler::Request& request, const trace::Sequence& sequence,
                                bool assembles) {
        bool isRefused = false;
        const auto compile = [&](bool withPtxas) {
            compiler::Answer answer = tracer.compile(withTarget(request, sequence, "-lineinfo", withPtxas));
            isRefused = answer.ptx.empty() && compiler::firstErrorIn(answer.log).starts_with("ptxas");
            return compiledFrom(std::move(answer), request, sequence.source);
        };
        try {
            compiler::Compiled code = compile(assembles);
            if (!assembles && hasLargeVariables(code.module)) {
                code = compile(true);
            }
            m_accepted.set_value();
            return code;
        } catch (...) {
            isRefused ? m_accepted.set_exception(std::current_exception()) : m_accepted.set_value();
            throw;
        }
    }

    std::promise<void> m_accepted;
    std::promise<std::pair<const trace::Setup*, ptx::DebugInfo>> m_start;
    std::promise<trace::Trace> m_result;
    std::future<trace::Trace> m_future = m_result.get_future();
    std::jthread m_thread;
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
        : m_tracer(tracer), m_sequence(sequence), m_form(form),
          m_user(sequence.source, sequence.definitions, sequence.plan, tracer.readText), m_source(m_user.source()),
          m_program(m_source, tracer.catalogue) {
        // The command line needs no kernel but the one that it traces.
        form = {tracer.guesses ? m_program.kernels() : std::vector<std::string>(), m_program.isSycl()};
        sequence.outline = m_program.outline();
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
        if (m_tracer.guesses) {
            chooseKernel(text.kernel, number);
        }
        std::string unknownMembers = text.unknownMembers;
        if (!m_program.isSycl() && !m_tracer.guesses && (text.grid.empty() || text.block.empty())) {
            throw InputError(
                "a launch needs --grid and --block",
                text.global.empty() ? "" : "--global and --local are for SYCL, and this source has no parallel_for");
        }
        compiler::PreparedLaunch prepared =
            m_program.prepare(text, m_sequence.memory, m_tracer.guesses ? &m_form.launches : nullptr);
        text.unknownMembers = std::move(unknownMembers);
        trace::Report& report = m_sequence.launches.emplace_back(
            trace::Report{.kernel = text.kernel, .declared = std::move(prepared.declared)});
        OptimizedRun optimized(m_tracer, prepared.request, m_sequence, mayHaveInlinePtx(m_source));
        compiler::Answer answer = m_tracer.compile(withTarget(prepared.request, m_sequence, "-G"));
        const std::vector<std::string> notes = answer.ptx.empty() ? std::vector<std::string>() : m_user.account(answer);
        const std::string log = answer.log;
        auto [module, kernel] = compiledFrom(std::move(answer), prepared.request, m_sequence.source);
        m_user.complete(m_sequence.plan);
        report.module = std::move(module);
        const ptx::DebugInfo info = debugInfoOf(report.module);
        trace::Launch& launch = prepared.launch;
        if (!m_program.isSycl()) {
            if (m_tracer.guesses) {
                // A document opens with the guesses that it was saved with.
                const bool wasSaved = !text.guessed.empty();
                const trace::Guesses saved = trace::takeGuesses(text);
                const trace::GuessedKernel guessed{text,
                                                   m_form.choices.back().parameters,
                                                   m_program.configurationOf(text.kernel),
                                                   report.module,
                                                   kernel,
                                                   info,
                                                   m_sequence.memory,
                                                   m_sequence.plan.architecture,
                                                   m_tracer.catalogue};
                text = m_form.launches.emplace_back(guessed.formWith(wasSaved ? saved : guessesFor(guessed))).filled;
            }
            launch = {trace::parseDim3(text.grid), trace::parseDim3(text.block), text.sharedBytes.value_or(0),
                      text.arguments};
        }
        launch.files = trace::readDataFiles(launch.arguments, m_sequence.plan.access, m_tracer.readData);
        launch.maxSteps = m_sequence.plan.maxSteps;
        launch.blocks = trace::parseBlockChoice(m_sequence.plan.blocks);
        launch.architecture = m_sequence.plan.architecture;
        report.isGuessed = m_tracer.guesses ? m_form.launches.back().isGuessed : !text.guessed.empty();
        report.setup = setUp(report.module, kernel, info, launch, m_sequence.memory);
        nameBuffers(report);
        report.setup.notes.insert(report.setup.notes.end(), notes.begin(), notes.end());
        optimized.start(report.setup, info);
        const auto progress = [&](double share) {
            if (m_tracer.progress) {
                m_tracer.progress((static_cast<double>(number) + share) /
                                  static_cast<double>(m_sequence.plan.launches.size()));
            }
        };
        report.trace = run(
            report.module, report.setup, m_tracer.catalogue,
            {.keepsLog = m_tracer.keepsLog, .progress = progress, .compilerLog = log, .mainFile = compiler::mainName});
        optimized.requireAccepted();
        if (report.trace.isComplete) {
            optimized.addTo(report);
        }
        checkResults(report, m_tracer.catalogue);
        remember(m_sequence.memory, report.trace);
    }

private:
    /// Replaces `kernel` by the full name of one that the source has, with all its template arguments.
    void chooseKernel(std::string& kernel, std::size_t launch) {
        if (!isKnown(kernel) && !m_form.kernels.empty()) {
            kernel = m_form.kernels[std::min(launch, m_form.kernels.size() - 1)];
            kernel.resize(m_program.isSycl() ? kernel.size() : trace::withoutTemplateArguments(kernel).size());
        }
        kernel = m_form.choices.emplace_back(m_program.choiceOf(kernel)).instance();
    }

    [[nodiscard]] bool isKnown(const std::string& kernel) const {
        const auto names = [&](const compiler::SourceFile& file) {
            return holds(file.text, unqualified(trace::withoutTemplateArguments(kernel)));
        };
        return !kernel.empty() &&
               (std::ranges::count(m_form.kernels, kernel) > 0 || std::ranges::any_of(m_source.files, names));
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
    UserSource m_user;
    const compiler::Source& m_source;
    compiler::KernelProgram m_program;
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
    const auto sequence = std::make_shared<trace::Sequence>(trace::Sequence{source, definitions, plan, plan});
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
