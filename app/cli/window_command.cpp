#include "app/canvas/pixel_surface.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/cli/trace_options.hpp"
#include "app/model/gpu_session.hpp"
#include "app/model/preferences.hpp"
#include "app/platform/files/files.hpp"
#include "app/window/main_window.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"
#include "core/base/examples.hpp"
#include "core/base/png.hpp"

#include <QApplication>

#include <tuple>

namespace warplens {
namespace {

void waitForFigure(const Workspace& workspace) {
    while (workspace.isBusy()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
}

void openInput(Tabs& tabs, const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    Opened opened = invocation.input;
    if (!arguments.input) {
        opened.document.recipe.source = builtInExamples().front().source;
    }
    const bool isFile = arguments.input && namesFile(*arguments.input);
    Tab& tab = tabs.add(opened, isFile ? QString::fromStdString(*arguments.input) : QString());
    tabs.closeUnmodified(tab.file().path(), tab);
    if (!arguments.input) {
        tab.welcome();
    }
    Workspace& workspace = tab.workspace();
    if (!arguments.inBlock.empty() || arguments.line) {
        waitForFigure(workspace);
        if (traceOf(workspace.result()).sequence && !workspace.error()) {
            workspace.goTo(targetOf(arguments));
            waitForFigure(workspace);
            std::ignore = orThrow(workspace.result());
        }
    }
    if (arguments.thread || !arguments.at.empty()) {
        waitForFigure(workspace);
        if (workspace.figure()) {
            workspace.select(invocation.selectionIn(*workspace.figure(), workspace.followsThread()));
        }
    }
}

void saveScreenshot(MainWindow& window, const std::string& path) {
    const Workspace& workspace = window.tabs().current().workspace();
    while (window.tabs().current().verifier().isRunning() || !workspace.isAtRest()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    // Qt passes a widget's new size up by only one parent in each round of events.
    constexpr int layoutRounds = 8;
    for (int round = 0; round < layoutRounds; ++round) {
        QApplication::processEvents();
    }
    const QImage image = window.grab().toImage().convertToFormat(QImage::Format_RGB32);
    Invocation::writeResult(path, encodePng({image.width(), pixelsOf(image)}));
    if (const std::optional<Diagnostic>& error = workspace.error()) {
        throw InputError(*error);
    }
}

} // namespace

ExitCode runWindow(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    const bool isScreenshot = !arguments.screenshot.empty();
    // A screenshot neither depends on the user's settings nor takes over their unsaved work.
    Preferences preferences = isScreenshot ? Preferences() : Preferences::ofUser();
    MainWindow window(invocation.catalogue, preferences, invocation.workerOptions(storedWorkerOptions(preferences)),
                      arguments.theme);
    window.tabs().recover();
    if (arguments.input || window.tabs().count() == 0) {
        openInput(window.tabs(), invocation);
    }
    if (!isScreenshot) {
        window.restoreLayout();
    }
    if (arguments.windowSize) {
        window.setWindowState(Qt::WindowNoState);
        window.resize(arguments.windowSize->first, arguments.windowSize->second);
    }
    window.show();
    if (arguments.verify) {
        waitForFigure(window.tabs().current().workspace());
        window.tabs().current().verifier().toggle();
    }
    if (isScreenshot) {
        saveScreenshot(window, arguments.screenshot);
    } else {
        QApplication::exec();
    }
    return ExitCode::Done;
}

} // namespace warplens
