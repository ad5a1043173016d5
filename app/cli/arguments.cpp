#include "app/cli/arguments.hpp"

#include "app/cli/usage.hpp"
#include "core/base/spelling.hpp"
#include "core/base/text.hpp"
#include "core/figure/output/page.hpp"
#include "core/views/view_table.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <array>
#include <cstdlib>
#include <iostream>

namespace warplens {
namespace {

/// An option whose value is one of `names`.
void addChoice(CLI::App& command, const std::string& flag, const std::vector<std::string>& words,
               const std::function<void(const std::string&)>& take, const std::string& help) {
    command.add_option_function<std::string>(flag, take, help)
        ->type_name(join(words, "|"))
        ->check(CLI::IsMember(words).description(""));
}

template <class Enum, std::size_t Count>
void addChoice(CLI::App& command, const std::string& flag, std::optional<Enum>& target, const Names<Enum, Count>& names,
               const std::string& help) {
    addChoice(
        command, flag, {names.words.begin(), names.words.end()},
        [&target, &names](const std::string& name) { target = names.parse(name); }, help);
}

void addViewChoice(CLI::App& command, const ViewType*& target) {
    std::vector<std::string> names;
    for (const ViewType* view : viewTypes()) {
        names.emplace_back(view->name);
    }
    addChoice(
        command, "--view", names, [&target](const std::string& name) { target = &viewNamed(name); },
        "What to draw, if not the source's own value");
}

std::pair<int, int> parseWindowSize(const std::string& text) {
    const std::vector<std::string_view> sides = split(text, "xX×");
    const std::int64_t width = sides.size() == 2 ? parseNumber(sides[0]).value_or(0) : 0;
    const std::int64_t height = sides.size() == 2 ? parseNumber(sides[1]).value_or(0) : 0;
    if (width < 800 || height < 480 || std::max(width, height) > 8192) {
        throw CLI::ValidationError("--size", "write the width and the height, from 800x480 to 8192x8192");
    }
    return {static_cast<int>(width), static_cast<int>(height)};
}

/// CLI::Range lets "nan" through.
CLI::Validator between(double lowest, double highest) {
    return {[=](const std::string& text) {
                const double number = std::strtod(text.c_str(), nullptr);
                return number >= lowest && number <= highest
                           ? std::string()
                           : fmt::format("{} is not between {:g} and {:g}", text, lowest, highest);
            },
            ""};
}

template <class T>
CLI::Option* addOptional(CLI::App& command, const std::string& flag, std::optional<T>& target,
                         const std::string& help) {
    return command.add_option_function<T>(flag, [&target](const T& value) { target = value; }, help);
}

void addArchitecture(CLI::App& command, Arguments& arguments) {
    const auto read = [&arguments](const std::string& text) {
        try {
            arguments.architecture = parseArchitecture(text);
        } catch (const InputError& error) {
            throw CLI::ValidationError("--arch", describe(error.diagnostic()));
        }
    };
    command
        .add_option_function<std::string>(
            "--arch", read,
            "Read and compile the source for this GPU (default 90a), or take AMD's atoms for cdna3, rdna4 and so on")
        ->type_name("SM");
}

void addIncludeOption(CLI::App& command, Arguments& arguments) {
    command.add_option("-I", arguments.includeFolders, "Look for headers and modules here too, even for a document")
        ->type_name("FOLDER")
        ->allow_extra_args(false);
}

void addTrustFlag(CLI::App& command, Arguments& arguments) {
    command.add_flag("--trust", arguments.isTrusted, "Let a document or picture read any file, and start nvcc");
}

CLI::Option* addInput(CLI::App& command, Arguments& arguments) {
    command
        .add_option("--select", arguments.evaluation.select,
                    "Take this expression as the subject, with the input's names in scope")
        ->type_name("EXPR");
    command.add_option("-D", arguments.evaluation.definitions, "Supply a missing constant or template parameter")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    command.add_option("--shape", arguments.shape, "The tensor that a Gluon layout is applied to")->type_name("MxN");
    addChoice(command, "--dialect", arguments.evaluation.dialect, dialectNames, "Override the detected dialect");
    command.add_flag("--compiler", arguments.asksCompiler,
                     "Let the real compiler work out a type that warplens cannot");
    addIncludeOption(command, arguments);
    addArchitecture(command, arguments);
    addTrustFlag(command, arguments);
    return addOptional(command, "INPUT", arguments.input,
                       "A source, document or exported picture, - for standard input, or the text itself");
}

void addWorkerOptions(CLI::App& command, Arguments& arguments) {
    command
        .add_option("--worker", arguments.worker,
                    "Starts the worker, e.g. 'ssh gpubox warplens-probe'; it gets no shell")
        ->type_name("CMD");
    addOptional(command, "--timeout", arguments.timeoutSeconds,
                "Wait this long for each answer of the worker (default 120)")
        ->type_name("SECONDS")
        ->check(between(0.001, 1e6));
    addOptional(command, "--device", arguments.device, "Which of the worker's GPUs, as doctor lists them (default 0)")
        ->type_name("N")
        ->check(between(0, 1023));
}

void addRouteOptions(CLI::App& command, Arguments& arguments) {
    command
        .add_option("--smem", arguments.route.layouts, "A shared-memory layout; to verify an MMA, twice for A and B")
        ->type_name("EXPR")
        ->allow_extra_args(false);
    command
        .add_option("--copy", arguments.route.copies, "A tiled copy or a Triton tensor, into that layout or out of it")
        ->type_name("EXPR")
        ->allow_extra_args(false);
}

void addMemoryOptions(CLI::App& command, Arguments& arguments) {
    addRouteOptions(command, arguments);
    command.add_option("--gmem", arguments.banks.gmem, "The tile's layout in global memory")->type_name("EXPR");
    command.add_flag("--fix", arguments.banks.seeksFixes, "Search swizzles and paddings that suit all the copies");
}

void addHandoverOptions(CLI::App& command, Arguments& arguments) {
    command.add_option("--from", arguments.compare.from, "The fragment that has the elements, such as qk:C or %acc")
        ->type_name("NAME:OPERAND");
    command.add_option("--to", arguments.compare.to, "The fragment that needs them, such as pv:A")
        ->type_name("NAME:OPERAND");
}

void addBanksOptions(CLI::App& command, Arguments& arguments) {
    CLI::Option* const input = addInput(command, arguments);
    addMemoryOptions(command, arguments);
    CLI::Option* const operation =
        command
            .add_option("--op", arguments.operation, "One instruction: ld, st, ldmatrix.x1/x2/x4 or stmatrix.x1/x2/x4")
            ->type_name("OP")
            ->excludes(input);
    for (const char* other : {"--smem", "--copy", "--gmem", "--fix"}) {
        operation->excludes(other);
    }
    addOptional(command, "--bytes", arguments.bytes, "Its bytes a lane")->type_name("N")->needs(operation);
    operation->needs(
        command.add_option("--addresses", arguments.addresses, "Each lane's byte address; -1 for an inactive lane")
            ->type_name("A0,...,A31")
            ->needs(operation));
    command.add_flag("--verify", arguments.verify, "Time the same addresses on a GPU");
    addWorkerOptions(command, arguments);
}

CLI::Option* addAtomOption(CLI::App& command, Arguments& arguments) {
    return command.add_option("--atom", arguments.atom, "The instruction behind a printed block")->type_name("NAME");
}

CLI::Option* addRecordedFlag(CLI::App& command, Arguments& arguments) {
    return command.add_flag("--recorded", arguments.recorded, "Check against the built-in recordings, without a GPU");
}

void addLaunchOptions(CLI::App& command, Arguments& arguments) {
    LaunchText& launch = arguments.launch;
    command.add_option("--kernel", launch.kernel, "Which kernel, if there are several; a template with its arguments")
        ->type_name("NAME");
    command.add_option("--grid", launch.grid, "The blocks, by default as the source launches them")->type_name("X,Y,Z");
    command.add_option("--block", launch.block, "The threads of a block")->type_name("X,Y,Z");
    command.add_option("--cluster", launch.cluster, "The blocks of a cluster, if the kernel does not say")
        ->type_name("X,Y,Z");
    command.add_option("--global", launch.global, "SYCL's global range, in its order")->type_name("I,J,K");
    command.add_option("--local", launch.local, "SYCL's local range")->type_name("I,J,K");
    addOptional(command, "--shared-bytes", launch.sharedBytes, "Dynamic shared memory")->type_name("N");
    command.add_option("--arg", launch.arguments, "A number, or a buffer such as float[8,8]")
        ->type_name("[NAME=]VALUE")
        ->allow_extra_args(false);
    addOptional(command, "--blocks", arguments.blocks, "Which blocks run: all, sample, or a list such as 0,17,40-43")
        ->type_name("WHICH");
    addOptional(command, "--max-steps", arguments.maxSteps,
                "Stop a block after so many instructions, even if it makes progress")
        ->type_name("N")
        ->check(between(1, 1e12));
    addOptional(command, "--launch", arguments.launchNumber, "Which of a document's launches, from 1")
        ->type_name("N")
        ->check(between(1, TracePlan::maxLaunches));
}

void addPlaceOptions(CLI::App& command, Arguments& arguments) {
    command.add_option("--in-block", arguments.inBlock, "Which block of a trace to draw")->type_name("X,Y,Z");
    addOptional(command, "--line", arguments.line, "Draw every pass over this line of a kernel")->type_name("N");
    addChoice(command, "--reach", arguments.reach, traceReachNames, "How much around a trace's step to draw");
    addChoice(command, "--labels", arguments.labels, labelsNames, "What a trace's cells say");
    addChoice(command, "--subject", arguments.subject, subjectNames,
              "A trace's arrays, its launch, the graph of its launches, or the banks of a line");
    command.add_flag("--whole", arguments.showsWhole, "Draw a trace's large arrays whole");
}

void addTraceOptions(CLI::App& command, Arguments& arguments) {
    addOptional(command, "FILE", arguments.input, "A program, host code and all, or a document; - for standard input")
        ->required();
    addLaunchOptions(command, arguments);
    addArchitecture(command, arguments);
    command.add_option("-D", arguments.evaluation.definitions, "Define a macro")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    addIncludeOption(command, arguments);
    addTrustFlag(command, arguments);
    command.add_option("--save", arguments.savedBuffers, "Write a buffer to a .npy file after the run")
        ->type_name("NAME=FILE")
        ->allow_extra_args(false);
    command.add_flag("--accesses", arguments.listsAccesses, "List every access");
    command.add_flag("--verify", arguments.verify, "Run it on a GPU too, and compare addresses and buffers");
    addWorkerOptions(command, arguments);
}

void addCaptureOptions(CLI::App& command, Arguments& arguments) {
    command
        .add_option("FILES", arguments.words, "The program's source files. What follows -- is given to the program.")
        ->required();
    command.add_option("-D", arguments.evaluation.definitions, "Define a macro")
        ->type_name("NAME=VALUE")
        ->allow_extra_args(false);
    addIncludeOption(command, arguments);
    command.add_option("-o,--output", arguments.output, "Save one launch as a document")->type_name("OUT.warplens");
    addOptional(command, "--launch", arguments.launchNumber,
                "Which launch to save, from 1; by default the first with a finding, or the last")
        ->type_name("N")
        ->check(between(1, 1e6));
    command.add_flag("--verify", arguments.verify, "Run each launch on a GPU too, and compare the buffers");
    addWorkerOptions(command, arguments);
}

void addViewOptions(CLI::App& command, Arguments& arguments) {
    command.add_option("--tile", arguments.tile, "Read a rank-2 layout as thread/value over this tile")
        ->type_name("MxN");
    command
        .add_option("--slice", arguments.slice,
                    "Where to fix a layout's modes past the second, or which block of an AMD atom (default 0)")
        ->type_name("I,J");
    addOptional(command, "--thread", arguments.thread, "Pick out this thread's cells, and take it as threadIdx.x")
        ->type_name("T");
    command.add_option("--at", arguments.at, "Explain this cell")->type_name("A:8,9");
    addAtomOption(command, arguments);
    addChoice(command, "--colour,--color", arguments.colourBy, colourByNames, "What decides a cell's colour");
    addChoice(command, "--palette", arguments.palette, paletteNames, "Colour-blind-safe, or CuTe's classic colours");
    addChoice(command, "--theme", arguments.theme, themeNames, "Light or dark paper");
    addOptional(command, "--focus", arguments.focus, "Dim all but these threads, as in 0,4-7 or 'warp 2'")
        ->type_name("THREADS");
    addOptional(command, "--against", arguments.against, "Mark the cells that differ from this input's")
        ->type_name("INPUT");
    addViewChoice(command, arguments.view);
    addMemoryOptions(command, arguments);
    command.add_option("--preview", arguments.banks.preview, "Draw this fix, from 1, in place of --smem")
        ->type_name("N")
        ->check(between(0, 99));
    command
        .add_option("--step", arguments.step,
                    "Which copy, warp, instruction and phase, each from 0; or a trace's step, from 1")
        ->type_name("C,W,I,P");
    addLaunchOptions(command, arguments);
    addPlaceOptions(command, arguments);
    addHandoverOptions(command, arguments);
    addWorkerOptions(command, arguments);
}

void addFigureOptions(CLI::App& command, Arguments& arguments) {
    addInput(command, arguments)->required();
    addViewOptions(command, arguments);
    CLI::Option* const verify = command.add_flag("--verify", arguments.verify, "Measure on a GPU and mark the cells");
    addRecordedFlag(command, arguments)->excludes(verify);
}

void addCommands(CLI::App& app, Arguments& arguments) {
    const auto add = [&](Command command, const std::string& name, const std::string& help) -> CLI::App& {
        return *app.add_subcommand(name, help)->callback([&arguments, command] { arguments.command = command; });
    };
    CLI::App& eval = add(Command::Eval, "eval", "Print the value as cute::print would");
    addInput(eval, arguments)->required();
    eval.add_flag("--all", arguments.all, "Print every name, with its value or what it lacks");
    addOptional(eval, "--thread", arguments.thread, "The value of threadIdx.x")->type_name("T");

    CLI::App& show = add(Command::Show, "show", "Print the grids as text");
    addFigureOptions(show, arguments);

    CLI::App& exporter = add(Command::Export, "export", "Write the figure as PNG, SVG, PDF or LaTeX");
    addFigureOptions(exporter, arguments);
    exporter.add_option("-o,--output", arguments.output, "The file to write, or - for standard output")
        ->type_name("OUT")
        ->required();
    exporter.add_option("--format", arguments.format, "By default OUT's ending")->type_name("png|svg|pdf|tex");
    exporter.add_option("--scale", arguments.scale, "The size, from 0.25 to 4 times the default")
        ->type_name("S")
        ->check(between(Page::minScale, Page::maxScale));
    exporter.add_option("--part", arguments.part, "One grid, such as A, or 'visible' for a document's saved view")
        ->type_name("PART");
    addChoice(exporter, "--for", arguments.paper, paperNames,
              "Lay it out for 8.5 cm, 17.6 cm or 16:9, with no text under 6 pt");
    exporter.add_flag("--bare", arguments.isBare, "Leave out the title, the legend and the notes");
    exporter.add_flag("--fragment", arguments.isFragment, "LaTeX to \\input, in place of a document");
    exporter.add_flag("--source,!--no-source", arguments.embedsSource,
                      "Put the source into a PNG or SVG, and list what went in; or leave it out, as by default");

    CLI::App& atoms = add(Command::Atoms, "atoms", "List or search the catalogue");
    atoms.add_option("WORDS", arguments.words, "Words that must all occur in an atom's name or instruction");

    CLI::App& verify = add(Command::Verify, "verify", "Measure an MMA, a copy or a wgmma layout on a GPU");
    CLI::Option* const input = addInput(verify, arguments);
    CLI::Option* const atom = addAtomOption(verify, arguments);
    addRouteOptions(verify, arguments);
    verify.add_flag("--all", arguments.all, "Every atom of the catalogue")
        ->excludes(input, atom, verify.get_option("--smem"), verify.get_option("--copy"));
    addWorkerOptions(verify, arguments);
    CLI::Option* const record =
        verify.add_option("--record", arguments.record, "Save the measurements")->type_name("FILE");
    addRecordedFlag(verify, arguments)->excludes(record);

    CLI::App& banks =
        add(Command::Banks, "banks", "Count the bank conflicts of copies or of one instruction, and fix them");
    addBanksOptions(banks, arguments);

    CLI::App& compare = add(Command::Compare, "compare", "Say what it takes to turn one fragment into another");
    addInput(compare, arguments)->required();
    addHandoverOptions(compare, arguments);
    addOptional(compare, "--thread", arguments.thread, "Map this thread's registers")->type_name("T");

    CLI::App& costs = add(Command::Costs, "costs",
                          "List what each layout conversion and shared-memory access of a Triton module takes");
    addInput(costs, arguments)->required();

    CLI::App& trace =
        add(Command::Trace, "trace", "Run a CUDA, SYCL or PTX kernel on the CPU, and find its races and bad accesses");
    addTraceOptions(trace, arguments);

    CLI::App& capture =
        add(Command::Capture, "capture", "Build a whole program, run its host code, and trace each launch on the CPU");
    addCaptureOptions(capture, arguments);

    CLI::App& code = add(Command::Code, "code", "Print the CUDA, PTX or SASS behind an atom, a probe or a kernel");
    addInput(code, arguments)->required();
    code.add_option("--stage", arguments.stage, "Which of the three")->type_name("cuda|ptx|sass")->required();
    code.add_flag("--probe", arguments.isOfProbe, "What verify would run, in place of a kernel around the atom");
    addAtomOption(code, arguments);
    addRouteOptions(code, arguments);
    addLaunchOptions(code, arguments);

    addWorkerOptions(add(Command::Doctor, "doctor", "Say what was found, and how to get what was not"), arguments);

    for (CLI::App* command : {&show, &atoms, &verify, &banks, &compare, &costs, &trace, &capture}) {
        command->add_flag("--json", arguments.json, "Print JSON");
    }
}

CommandUsage usageOf(const CLI::App& command) {
    CommandUsage usage{command.get_parent() != nullptr ? command.get_name() : "", command.get_description()};
    for (const CLI::Option* option : command.get_options()) {
        OptionUsage& added = usage.options.emplace_back(
            OptionUsage{.value = option->get_items_expected_max() > 0 ? option->get_type_name() : "",
                        .help = option->get_description(),
                        .isPositional = option->get_positional(),
                        .isRequired = option->get_required()});
        for (const auto& [dashes, names] : {std::pair("-", option->get_snames()), {"--", option->get_lnames()}}) {
            for (const std::string& name : names) {
                added.names.push_back(dashes + name);
            }
        }
        if (added.isPositional) {
            added.names = {option->get_name()};
        }
    }
    return usage;
}

std::vector<CommandUsage> commandsOf(const CLI::App& app) {
    std::vector<CommandUsage> commands{usageOf(app)};
    for (const CLI::App* command : app.get_subcommands({})) {
        commands.push_back(usageOf(*command));
    }
    return commands;
}

enum class Generated : std::uint8_t { ManPage, Bash, Zsh, Fish };

constexpr Names<Generated, 4> generatedNames{"a generated file", {"man", "bash", "zsh", "fish"}};
constexpr std::array generators{manPageOf, bashCompletionOf, zshCompletionOf, fishCompletionOf};

std::string usageError(const CLI::App& app, const CLI::Error& error, std::string_view firstWord) {
    // A misspelt command is taken for INPUT, and what follows it gets the blame.
    std::vector<std::string_view> commands;
    for (const CLI::App* command : app.get_subcommands({})) {
        commands.emplace_back(command->get_name());
    }
    const std::string suggestion = app.get_subcommands().empty() ? didYouMean(firstWord, commands) : "";
    return suggestion.empty() ? fmt::format("error: {}; `warplens --help` shows the usage\n", error.what())
                              : fmt::format("error: '{}' is not a command; {}\n", firstWord, suggestion);
}

} // namespace

std::variant<Arguments, ExitCode> parseArguments(int argc, const char* const* argv) {
    Arguments arguments;
    CLI::App app("Shows which GPU thread touches which element. Without a command, opens the window.", "warplens");
    app.set_version_flag("--version", "warplens " WARPLENS_VERSION);
    app.require_subcommand(0, 1);
    app.failure_message(
        [&](const CLI::App*, const CLI::Error& error) { return usageError(app, error, argc > 1 ? argv[1] : ""); });
    addInput(app, arguments);
    addViewOptions(app, arguments);
    app.add_option_function<std::string>(
           "--size", [&arguments](const std::string& text) { arguments.windowSize = parseWindowSize(text); },
           "The window's size in pixels, such as 1366x768")
        ->type_name("WxH");
    app.add_option("--screenshot", arguments.screenshot, "Save the window once it is drawn, and exit")
        ->type_name("OUT.png");
    app.add_flag("--verify", arguments.verify, "Press Verify on GPU once the figure is drawn");
    std::optional<Generated> generated;
    addChoice(app, "--generate", generated, generatedNames, "Print the man page or a shell's completions, and exit");
    addCommands(app, arguments);
    if (const auto* const dashes = std::find(argv, argv + argc, std::string_view("--"));
        dashes != argv + argc && argv[1] == std::string_view("capture")) {
        arguments.programArguments.assign(dashes + 1, argv + argc);
        argc = static_cast<int>(dashes - argv);
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? ExitCode::Done : ExitCode::BadInput;
    }
    if (generated) {
        std::cout << generators.at(static_cast<std::size_t>(*generated))(commandsOf(app));
        return ExitCode::Done;
    }
    return arguments;
}

} // namespace warplens
