#pragma once

#include "core/figure/model/view.hpp"
#include "core/figure/output/page.hpp"
#include "core/kernel/trace/trace_plan.hpp"
#include "core/views/banks/banks_options.hpp"
#include "core/views/common/route.hpp"
#include "core/views/compare/compare_view.hpp"

#include <cstdint>
#include <optional>
#include <string>
#include <variant>
#include <vector>

namespace warplens {

enum class ExitCode : std::uint8_t { Done = 0, CheckFailed = 1, BadInput = 2, Missing = 3 };

enum class Command : std::uint8_t {
    Window,
    Eval,
    Show,
    Export,
    Atoms,
    Verify,
    Banks,
    Compare,
    Costs,
    Trace,
    Capture,
    Code,
    Doctor
};

/// The command line, parsed. Each command reads the members that `docs/command-line.md` lists for it.
struct Arguments {
    Command command = Command::Window;
    std::optional<std::string> input;
    bool isTrusted = false;
    EvaluationOptions evaluation;
    bool all = false;
    bool json = false;

    std::string tile;
    std::string slice;
    std::string shape;
    std::string atom;
    std::string at;
    std::optional<std::int64_t> thread;
    std::optional<ColourBy> colourBy;
    std::optional<Palette> palette;
    std::optional<Theme> theme;
    std::optional<std::string> focus;
    std::optional<std::string> against;

    std::string output;
    std::string format;
    double scale = 1;
    std::string part;
    std::optional<Paper> paper;
    bool isBare = false;
    bool isFragment = false;
    bool embedsSource = false;
    std::string screenshot;
    std::optional<std::pair<int, int>> windowSize; ///< Its width and height in pixels.

    bool verify = false;
    bool recorded = false;
    std::string record;
    RouteText route;
    std::string worker;
    std::optional<double> timeoutSeconds;
    std::optional<int> device;

    const ViewType* view = nullptr;
    BanksOptions banks; ///< Its layout in shared memory and its copies are in `route`.
    CompareOptions compare;
    std::string step;
    std::string operation;
    std::optional<std::int64_t> bytes;
    std::string addresses;

    LaunchText launch;
    std::vector<std::string> includeFolders;
    bool asksCompiler = false;
    std::optional<std::int64_t> maxSteps;
    std::optional<std::string> blocks;
    std::vector<std::string> savedBuffers; ///< Each `NAME=FILE`.
    std::optional<Architecture> architecture;
    bool listsAccesses = false;
    std::optional<std::size_t> launchNumber; ///< From 1.
    std::string inBlock;
    std::optional<std::int32_t> line;
    std::optional<TracePlace::Reach> reach;
    std::optional<TracePlace::Labels> labels;
    std::optional<TracePlace::Subject> subject;
    bool showsWhole = false;

    std::string stage;
    bool isOfProbe = false;

    std::vector<std::string> words;
    std::vector<std::string> programArguments; ///< What follows `--` in `capture`.
};

/// An exit code means that there is nothing left to do: help or a usage error has been printed.
[[nodiscard]] std::variant<Arguments, ExitCode> parseArguments(int argc, const char* const* argv);

} // namespace warplens
