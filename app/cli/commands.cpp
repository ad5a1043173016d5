#include "app/cli/commands.hpp"

#include "app/cli/invocation.hpp"
#include "app/export/export_figure.hpp"
#include "app/platform/files/standard_output.hpp"
#include "app/platform/process/janitor.hpp"
#include "app/platform/process/kernel_compiler.hpp"
#include "app/platform/process/own_program.hpp"
#include "core/base/stack.hpp"
#include "core/base/text.hpp"

#include <QApplication>

#include <cstdlib>
#include <filesystem>
#include <iostream>
#include <memory>

namespace warplens {
namespace {

constexpr std::string_view commandsNeedNoDisplay =
    "The commands need none, for example:\n  warplens show SM80_16x8x16_F16F16F16F16_TN\n";

bool hasDisplay() {
    return !qEnvironmentVariableIsEmpty("DISPLAY") || !qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") ||
           !qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM");
}

/// Off screen, Qt warns of a missing desktop, which is no concern of the user's.
void reportOnlyFailures(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    if (type == QtCriticalMsg || type == QtFatalMsg) {
        std::cerr << "error: " << message.toStdString() << '\n';
    }
}

/// Qt aborts if it cannot use the display, after some lines about its plugins.
void exitWithoutDisplay(QtMsgType type, const QMessageLogContext& /*context*/, const QString& message) {
    if (type != QtFatalMsg) {
        std::cerr << message.toStdString() << '\n';
    } else {
        std::cerr << (qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY")
                          ? "error: the display cannot be opened.\n"
                          : "error: the Wayland display cannot be opened. It needs Qt's plugin (Debian: qt6-wayland), "
                            "or XWayland and DISPLAY.\n")
                  << commandsNeedNoDisplay;
        std::_Exit(static_cast<int>(ExitCode::Missing));
    }
}

std::unique_ptr<QApplication> startWidgets(bool isScreenshot, int& argc, char** argv) {
    // Qt tries each in turn. Left to itself it goes by XDG_SESSION_TYPE, which a container or a service lacks.
    const bool isOnlyWayland = qEnvironmentVariableIsEmpty("DISPLAY");
    if (qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM") && (isOnlyWayland || isScreenshot)) {
        qputenv("QT_QPA_PLATFORM", QByteArray(isOnlyWayland ? "wayland" : "xcb") + (isScreenshot ? ";offscreen" : ""));
    }
    QGuiApplication::setDesktopFileName("warplens");
    const QtMessageHandler quiet = [](QtMsgType type, const QMessageLogContext& context, const QString& message) {
        if (type == QtFatalMsg) {
            exitWithoutDisplay(type, context, message);
        }
    };
    const QtMessageHandler usual = qInstallMessageHandler(isScreenshot ? quiet : exitWithoutDisplay);
    auto application = std::make_unique<QApplication>(argc, argv);
    qInstallMessageHandler(isScreenshot ? reportOnlyFailures : usual);
    return application;
}

/// Fontconfig complains where it has no configuration, so the archive brings one.
void configureFontsOfBareServer() {
    namespace fs = std::filesystem;
    std::error_code ignored;
    const fs::path bundled = fs::read_symlink("/proc/self/exe", ignored).parent_path() / "../lib/warplens/fonts.conf";
    if (!qEnvironmentVariableIsSet("FONTCONFIG_FILE") && !qEnvironmentVariableIsSet("FONTCONFIG_PATH") &&
        !fs::exists("/etc/fonts/fonts.conf", ignored) && fs::exists(bundled, ignored)) {
        qputenv("FONTCONFIG_FILE", bundled.c_str());
    }
}

/// Starts as little of Qt as the command needs. Only the window touches a display.
std::unique_ptr<QCoreApplication> startQt(const Arguments& arguments, int& argc, char** argv) {
    const bool drawsText =
        arguments.command == Command::Export && needsFonts(formatFor(arguments.output, arguments.format));
    if (drawsText || (arguments.command == Command::Window && !hasDisplay())) {
        qputenv("QT_QPA_PLATFORM", "offscreen");
        qunsetenv("QT_QPA_PLATFORMTHEME");
        qInstallMessageHandler(reportOnlyFailures);
    }
    if (qEnvironmentVariableIsEmpty("LANG") || qgetenv("LANG") == "C" || qgetenv("LC_ALL") == "C") {
        qputenv("LC_ALL", "C.UTF-8"); // Or Qt warns, on every run, that it switches to this itself.
    }
    configureFontsOfBareServer();
    if (arguments.command == Command::Window) {
        return startWidgets(!arguments.screenshot.empty(), argc, argv);
    }
    return drawsText ? std::make_unique<QGuiApplication>(argc, argv) : std::make_unique<QCoreApplication>(argc, argv);
}

ExitCode dispatch(const Invocation& invocation) {
    switch (invocation.arguments.command) {
    case Command::Eval:
        return runEval(invocation);
    case Command::Show:
        return runShow(invocation);
    case Command::Export:
        return runExport(invocation);
    case Command::Atoms:
        return runAtoms(invocation);
    case Command::Verify:
        return runVerify(invocation);
    case Command::Banks:
        return runBanks(invocation);
    case Command::Costs:
        return runCosts(invocation);
    case Command::Compare:
        return runCompare(invocation);
    case Command::Trace:
        return runTrace(invocation);
    case Command::Capture:
        return runCapture(invocation);
    case Command::Code:
        return runCode(invocation);
    case Command::Doctor:
        return runDoctor(invocation);
    case Command::Window:
        break;
    }
    return runWindow(invocation);
}

ExitCode run(Invocation& invocation, char** argv) {
    const Arguments& arguments = invocation.arguments;
    if (arguments.command == Command::Window && arguments.screenshot.empty() && !hasDisplay()) {
        std::cerr << "error: there is no display to open the window on. " << commandsNeedNoDisplay;
        return ExitCode::Missing;
    }
    int qtArgumentCount = 1; // Qt is not to see the user's text, which might look like one of its options.
    std::unique_ptr<QCoreApplication> application = startQt(arguments, qtArgumentCount, argv);
    QCoreApplication::setApplicationVersion(WARPLENS_VERSION);
    invocation.readInputs();
    const ExitCode code = dispatch(invocation);
    if (arguments.command == Command::Export) {
        // The process is about to end, and Qt would read the system's font configuration only to destroy it.
        [[maybe_unused]] static const QCoreApplication* const undestroyed = application.release();
    }
    return code;
}

} // namespace

ExitCode runCommandLine(int argc, char** argv) {
    if (argc == 3 && argv[1] == compilerChildFlag) {
        return static_cast<ExitCode>(serveAsCompiler(argv[2]));
    }
    if (argc == 5 && argv[1] == janitorFlag) {
        serveAsJanitor(argv[2], parseNumber(argv[3]).value_or(0), argv[4]);
        return ExitCode::Done;
    }
    noteThatThisIsWarplens();
    surviveFailedWrites();
    const TextStream errors(std::cerr, stderr);
    reserveStacks();
    Invocation invocation;
    const Arguments& arguments = invocation.arguments;
    try {
        const TextStream output(std::cout, stdout);
        std::variant<Arguments, ExitCode> parsed = parseArguments(argc, argv);
        if (auto* const given = std::get_if<Arguments>(&parsed)) {
            invocation.arguments = std::move(*given);
            parsed = run(invocation, argv);
        }
        std::cout.flush();
        return std::get<ExitCode>(parsed);
    } catch (const InputError& error) {
        std::cerr << render(error.diagnostic(), "error", invocation.recipe().source);
        return ExitCode::BadInput;
    } catch (const ToolError& error) {
        const bool isMeasuring = arguments.command == Command::Verify || arguments.verify;
        std::cerr << (isMeasuring ? "error: not measured: " : "error: ") << printable(describe(error.diagnostic()))
                  << '\n';
        if (arguments.command == Command::Verify) {
            std::cerr << "  `warplens doctor` says what is missing; --recorded checks against an earlier measurement\n";
        }
        return ExitCode::Missing;
    } catch (const std::exception& error) {
        std::cerr << render(describeFailure(error), "error", {});
        return ExitCode::BadInput;
    }
}

} // namespace warplens
