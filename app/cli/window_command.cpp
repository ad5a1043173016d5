#include "app/cli/commands.hpp"
#include "app/cli/invocation.hpp"
#include "app/files/files.hpp"
#include "app/window/appearance.hpp"
#include "app/window/main_window.hpp"
#include "app/window/workspace.hpp"
#include "core/base/examples.hpp"

#include <QApplication>
#include <QBuffer>
#include <QScreen>

namespace warplens {

ExitCode runWindow(const Invocation& invocation) {
    const Arguments& arguments = invocation.arguments;
    applyAppearance();
    Workspace workspace(invocation.catalogue, arguments.evaluation);
    workspace.setTile(arguments.tile);
    workspace.setColourBy(arguments.colourBy);
    workspace.setSource(arguments.input ? invocation.source : builtInExamples().front().source);
    workspace.setSlice(parseSlice(arguments.slice));
    if (!arguments.atom.empty()) {
        workspace.chooseAtom(arguments.atom);
    }
    if (workspace.figure()) {
        workspace.select(invocation.selectionIn(*workspace.figure()));
    }

    MainWindow window(workspace, invocation.workerOptions());
    const QSize preferred(1500, 980);
    window.resize(preferred);
    if (arguments.screenshot.empty()) {
        const bool fits = preferred.boundedTo(window.screen()->availableSize() * 0.96) == preferred;
        window.setWindowState(fits ? Qt::WindowNoState : Qt::WindowMaximized);
        window.show();
        QApplication::exec();
        return ExitCode::Done;
    }

    window.show();
    QApplication::processEvents();
    QBuffer png;
    window.grab().save(&png, "PNG");
    writeFile(arguments.screenshot, png.data().toStdString());
    if (const std::optional<Diagnostic>& error = workspace.error()) {
        throw error->span ? InputError(*error->span, error->message, error->hint)
                          : InputError(error->message, error->hint);
    }
    return ExitCode::Done;
}

} // namespace warplens
