#include "app/canvas/canvas.hpp"
#include "app/editor/source_editor.hpp"
#include "app/model/preferences.hpp"
#include "app/platform/files/files.hpp"
#include "app/window/main_window.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"
#include "core/document/pipeline.hpp"
#include "core/views/value/build_figure.hpp"
#include "tests/bench/bench.hpp"
#include "tests/bench/projects.hpp"

#include <QApplication>
#include <QPainter>
#include <QTemporaryDir>
#include <QTest>
#include <fmt/core.h>

#include <filesystem>
#include <numeric>

namespace warplens {
namespace {

constexpr QSize fullHd(1920, 1080);

void showOnScreen(QWidget& widget) {
    widget.setGeometry({{}, fullHd});
    widget.show();
    if (!QTest::qWaitForWindowExposed(&widget)) {
        throw std::runtime_error("the window did not appear");
    }
    QTest::qWait(100);
}

/// Paints what has changed, and waits until the display has it.
void finishFrame() {
    // A request for a new layout climbs one widget at a time, and what is left of it would count for the next frame.
    for (int depth = 0; depth < 12; ++depth) {
        QApplication::sendPostedEvents(nullptr, QEvent::LayoutRequest);
    }
    QApplication::processEvents();
    QApplication::sync();
}

void awaitFrame(Tab& tab) {
    while (tab.workspace().isBusy()) {
        QApplication::processEvents(QEventLoop::WaitForMoreEvents);
    }
    finishFrame();
}

/// Replaces one character by a key, and returns the milliseconds until the display has the new figure.
double overtype(Tab& tab, std::size_t position, char key) {
    QTextCursor cursor = tab.editor().textCursor();
    cursor.setPosition(static_cast<int>(position));
    cursor.movePosition(QTextCursor::Right, QTextCursor::KeepAnchor);
    tab.editor().setTextCursor(cursor);
    finishFrame();
    return millisecondsOf([&] {
        QTest::keyClick(&tab.editor(), key);
        awaitFrame(tab);
    });
}

class Blit : public QWidget {
public:
    Blit() : m_image(fullHd, QImage::Format_RGB32) {
        m_image.fill(Qt::gray);
        setAttribute(Qt::WA_OpaquePaintEvent);
    }

protected:
    void paintEvent(QPaintEvent* /*event*/) override { QPainter(this).drawImage(0, 0, m_image); }

private:
    QImage m_image;
};

double mean(const std::vector<double>& values) {
    return std::accumulate(values.begin(), values.end(), 0.0) / static_cast<double>(values.size());
}

/// A canvas and a plain image, in windows of one size that take turns.
class FrameRace {
public:
    FrameRace() {
        showOnScreen(m_blit);
        showOnScreen(m_canvas);
    }

    void show(const std::string& source, const Catalogue& catalogue) {
        m_canvas.display(std::make_shared<const Figure>(buildFigure(evaluate(source, catalogue), {}, catalogue)), {},
                         {});
    }

    /// Dragging in a circle, about the middle of the last grid.
    void pan(std::string_view name, double cellHeight) {
        standAt(cellHeight);
        race(name, [this](int frame) {
            const QPointF at = QPointF(960, 540) + 400 * QPointF(std::cos(frame / 20.0), std::sin(frame / 20.0) / 2);
            QMouseEvent event(frame == 0 ? QEvent::MouseButtonPress : QEvent::MouseMove, at, at,
                              frame == 0 ? Qt::LeftButton : Qt::NoButton, Qt::LeftButton, {});
            QApplication::sendEvent(&m_canvas, &event);
        });
        QMouseEvent release(QEvent::MouseButtonRelease, {}, QPointF(), Qt::LeftButton, {}, {});
        QApplication::sendEvent(&m_canvas, &release);
    }

    /// With the wheel, all the way in and out again, starting with nothing cached.
    void zoom() {
        standAt(0.75);
        race("zoom, in and out", [this](int frame) {
            const QPointF at(900, 500);
            QWheelEvent event(at, at, {}, {0, frame < frames / 2 ? 30 : -30}, {}, {}, Qt::NoScrollPhase, false);
            QApplication::sendEvent(&m_canvas, &event);
        });
    }

private:
    static constexpr int frames = 232;

    void standAt(double cellHeight) {
        const std::shared_ptr<const Figure> figure = m_canvas.camera().figure();
        m_canvas.display(figure, {}, Viewpoint{figure->grids.size() - 1, 512, 512, cellHeight});
    }

    /// Both get the same spells of a busy or an idle machine.
    template <class Step>
    void race(std::string_view name, const Step& step) {
        constexpr int framesInTurn = 29;
        std::vector<double> blits;
        std::vector<double> times;
        const auto takeTurn = [](QWidget& widget, std::vector<double>& list, const auto& move) {
            if (QApplication::platformName() != "offscreen") {
                widget.raise();
            }
            widget.update();
            QTest::qWait(20);
            for (int frame = 0; frame < framesInTurn; ++frame) {
                list.push_back(millisecondsOf([&] {
                    move(static_cast<int>(list.size()));
                    widget.update();
                    finishFrame();
                }));
            }
        };
        while (times.size() < frames) {
            takeTurn(m_blit, blits, [](int) {});
            takeTurn(m_canvas, times, step);
        }
        fmt::print("  {:<28} {:>8.2f} {:>8.2f} {:>8.2f} {:>8.2f}\n", name, mean(times), quantile(times, 0.99),
                   mean(blits), mean(times) / mean(blits));
    }

    Blit m_blit;
    Canvas m_canvas;
};

} // namespace

void reportKeystrokes() {
    const Catalogue catalogue;
    Preferences preferences;
    MainWindow window(catalogue, preferences, {});
    const std::string source = tiledMma(128);
    Tab& tab = window.tabs().add({{{source}}});
    showOnScreen(window);
    fmt::print("{:<30} {:>8} {:>8} {:>8}\n", "Keystroke to frame, 128x128x32", "median", "99%", "worst ms");
    for (const bool hasSelection : {false, true}) {
        tab.workspace().select(hasSelection ? selectCell(*tab.workspace().figure(), {2, {40, 40}}) : Selection());
        std::vector<double> times;
        std::vector<double> paneTimes;
        for (int key = 0; key < 200; ++key) {
            // Overtypes the number of warps along M, so that every key gives another figure.
            times.push_back(overtype(tab, source.find("_2,_2") + 1, key % 2 == 0 ? '4' : '2'));
            if (tab.workspace().figure()->threads != (key % 2 == 0 ? 256 : 128)) {
                throw std::logic_error("the key did not change the figure");
            }
            paneTimes.push_back(millisecondsOf([&] {
                Q_EMIT tab.workspace().viewRested();
                finishFrame();
            }));
        }
        for (const auto& [name, list] : {std::pair(hasSelection ? "with a cell selected" : "nothing selected", times),
                                         {"  the inspector, in a pause", paneTimes}}) {
            fmt::print("  {:<28} {:>8.1f} {:>8.1f} {:>8.1f}\n", name, quantile(list), quantile(list, 0.99),
                       quantile(list, 1));
        }
    }
}

void reportProjectEdits() {
    const Catalogue catalogue;
    fmt::print("{:<22} {:>6} {:>7} {:>7} {:>6} {:>8} {:>8} {:>8}\n", "An edit in a project", "files", "lines", "of all",
               "names", "open ms", "median", "worst ms");
    for (const BenchProject& project : {cppProject(), pythonProject()}) {
        const QTemporaryDir folder;
        std::int64_t lines = 0;
        for (const auto& [name, text] : project.files) {
            const std::filesystem::path path = std::filesystem::path(folder.path().toStdString()) / name;
            std::filesystem::create_directories(path.parent_path());
            writeFile(path, text);
            lines += std::ranges::count(text, '\n');
        }
        Preferences preferences;
        MainWindow window(catalogue, preferences, {});
        window.tabs().add();
        showOnScreen(window);
        const double opening = millisecondsOf([&] {
            window.tabs().openFile(folder.filePath(QString::fromStdString(project.sourceName)));
            awaitFrame(window.tabs().current());
        });
        Tab& tab = window.tabs().current();
        const std::string& source = project.files.at(project.sourceName);
        std::vector<double> times;
        for (int key = 0; key < 50; ++key) {
            const std::string_view before = "tileRows = 64 * ";
            times.push_back(overtype(tab, source.find(before) + before.size(), key % 2 == 0 ? '2' : '1'));
            if (tab.workspace().figure()->grids.at(0).extent.rows != (key % 2 == 0 ? 128 : 64)) {
                throw std::logic_error("the key did not change the figure");
            }
        }
        const auto names = std::ranges::count_if(tab.workspace().result().outline->names,
                                                 [](const NamedValue& named) { return named.value.has_value(); });
        fmt::print("  {:<20} {:>6} {:>7} {:>7} {:>6} {:>8.0f} {:>8.1f} {:>8.1f}\n", project.sourceName,
                   project.files.size(), std::ranges::count(source, '\n'), lines, names, opening, quantile(times),
                   quantile(times, 1));
    }
}

void reportModules() {
    const Catalogue catalogue;
    const QTemporaryDir folder;
    Preferences preferences;
    MainWindow window(catalogue, preferences, {});
    window.tabs().add();
    showOnScreen(window);
    fmt::print("{:<16} {:>7} {:>8} {:>13} {:>16} {:>14} {:>12}\n", "A Triton module", "values", "remarks",
               "pipeline, ms", "an open tab, ms", "a new tab, ms", "an edit, ms");
    for (const int lines : {500, 5000, 20000}) {
        const std::string source = tritonModule(lines);
        std::vector<double> piped;
        std::vector<double> opened;
        std::vector<double> pasted;
        std::vector<double> edited;
        Result result;
        for (int run = 0; run < 11; ++run) {
            piped.push_back(millisecondsOf(
                [&] { result = orThrow(resultOf({{.source = source}, Occasion::Opened}, {catalogue})); }));
            const QString path = folder.filePath(QString("%1-%2.ttgir").arg(lines).arg(run));
            writeFile(path.toStdString(), source);
            opened.push_back(millisecondsOf([&] {
                window.tabs().openFile(path);
                awaitFrame(window.tabs().current());
            }));
            edited.push_back(overtype(window.tabs().current(), source.find("[2, 2]") + 1, '4'));
            window.tabs().add();
            awaitFrame(window.tabs().current());
            pasted.push_back(millisecondsOf([&] {
                window.tabs().showSource(QString::fromStdString(source), {});
                awaitFrame(window.tabs().current());
            }));
        }
        fmt::print("  {:>8} lines {:>7} {:>8} {:>13.1f} {:>16.1f} {:>14.1f} {:>12.1f}\n",
                   std::ranges::count(source, '\n'), result.outline->names.size(), result.remarks->size(),
                   quantile(piped), quantile(pasted), quantile(opened), quantile(edited));
    }
}

void reportFrames() {
    const Catalogue catalogue;
    FrameRace race;
    fmt::print("Frames of 1920x1080, on {}\n", QApplication::platformName().toStdString());
    for (const bool isMma : {true, false}) {
        fmt::print("{:<30} {:>8} {:>8} {:>8} {:>8}\n", isMma ? "Tiled MMA 1024x1024x32" : "Swizzled 1024x1024",
                   "mean ms", "99%", "blit ms", "ratio");
        race.show(isMma ? tiledMma(1024) : "Sw<3,3,3> o _0 o (_1024,_1024):(_1024,_1)", catalogue);
        race.zoom();
        for (const double cellHeight : {1, 4, 12, 24, 36, 60}) {
            race.pan(fmt::format("pan, cells of {} px", cellHeight), cellHeight);
        }
    }
}

} // namespace warplens
