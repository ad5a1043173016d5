#include "app/window/menus.hpp"

#include "app/canvas/canvas.hpp"
#include "app/editor/source_editor.hpp"
#include "app/model/preferences.hpp"
#include "app/panels/figure/figure_bar.hpp"
#include "app/panels/figure/mode_bar.hpp"
#include "app/panels/inspector/register_pane.hpp"
#include "app/panels/inspector/side_panel.hpp"
#include "app/panels/kernel/trace_bar.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "app/window/form_pane.hpp"
#include "app/window/main_window.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"
#include "core/base/text.hpp"
#include "core/document/lessons/lesson.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/view_table.hpp"

#include <QActionGroup>
#include <QApplication>
#include <QMenuBar>

#include <functional>

namespace warplens {
namespace {

constexpr double zoomStep = 1.3;

using Keys = QList<QKeySequence>;

QString tr(const char* text) {
    return QObject::tr(text);
}

QString titleOf(std::string_view word) {
    return QString::fromStdString(capitalised(word));
}

/// Adds actions to one menu.
class Menu {
public:
    using Effect = std::function<void(Tab&)>;
    using Question = std::function<bool(Tab&)>;

    Menu(MainWindow& window, QMenu* menu) : m_window(window), m_menu(menu) {}

    QMenu* operator->() const { return m_menu; }
    [[nodiscard]] Menu submenu(const QString& title) const { return {m_window, m_menu->addMenu(title)}; }

    void add(const QString& text, const Keys& keys, Effect effect, const Question& isEnabled = {}) const {
        Tabs& tabs = m_window.tabs();
        QAction* const action =
            m_menu->addAction(text, &tabs, [&tabs, effect = std::move(effect)] { effect(tabs.current()); });
        action->setShortcuts(keys);
        if (isEnabled) {
            QObject::connect(&tabs, &Tabs::changed, action,
                             [=, &tabs] { action->setEnabled(isEnabled(tabs.current())); });
        }
    }

    void addChecked(const QString& text, const Keys& keys, Effect effect, const Question& isChecked,
                    QActionGroup* group = nullptr) const {
        Tabs& tabs = m_window.tabs();
        add(text, keys, std::move(effect));
        QAction* const action = m_menu->actions().constLast();
        action->setCheckable(true);
        action->setActionGroup(group);
        QObject::connect(m_menu, &QMenu::aboutToShow, action,
                         [=, &tabs] { action->setChecked(isChecked(tabs.current())); });
    }

    [[nodiscard]] QActionGroup* newGroup() const { return new QActionGroup(m_menu); }

private:
    MainWindow& m_window;
    QMenu* m_menu;
};

bool hasCells(Tab& tab) {
    return tab.workspace().hasCells();
}

bool canExport(Tab& tab) {
    return tab.workspace().canExport();
}

void fillRecent(QMenu& menu, MainWindow& window) {
    menu.clear();
    const QStringList paths = window.preferences().recentFiles();
    for (const QString& path : paths) {
        menu.addAction(toMenuText(path), &window, [&window, path] { window.tabs().openFile(path); });
    }
    menu.addSeparator();
    menu.addAction(tr("&Clear the List"), &window, [&window] { window.preferences().clearRecentFiles(); })
        ->setEnabled(!paths.isEmpty());
}

void addFileMenu(const Menu& menu, MainWindow& window) {
    Tabs& tabs = window.tabs();
    menu.add(tr("&New Tab"), {{"Ctrl+T"}, {"Ctrl+N"}}, [&](Tab&) { tabs.add(); });
    menu.add(tr("&Open…"), {QKeySequence::Open}, [&](Tab&) { tabs.askToOpen(); });
    QMenu* const recent = menu->addMenu(tr("Open &Recent"));
    recent->setObjectName("recent");
    QObject::connect(recent, &QMenu::aboutToShow, recent, [recent, &window] { fillRecent(*recent, window); });
    menu->addSeparator();
    menu.add(tr("&Save"), {QKeySequence::Save}, [&](Tab& tab) { tabs.save(tab); });
    menu.add(tr("Save &As…"), {{"Ctrl+Shift+S"}}, [&](Tab& tab) { tabs.saveAs(tab); });
    menu.add(tr("&Export…"), {{"Ctrl+E"}}, [&](Tab&) { window.exportFigure(); }, canExport);
    menu->addSeparator();
    menu.add(tr("&Close Tab"), {{"Ctrl+W"}}, [&](Tab&) { tabs.closeTab(tabs.currentIndex()); });
    menu.add(tr("&Quit"), {{"Ctrl+Q"}}, [&](Tab&) { window.close(); });
}

/// Goes to the text field that has the focus, or else to the editor.
Menu::Effect editing(const char* slot) {
    return [slot](Tab& tab) {
        QWidget* const focused = tab.window()->focusWidget();
        const bool isField =
            focused != nullptr && focused->metaObject()->indexOfSlot((QByteArray(slot) + "()").constData()) >= 0;
        QMetaObject::invokeMethod(isField ? focused : &tab.editor(), slot);
    };
}

void addEditMenu(const Menu& menu, MainWindow& window) {
    menu.add(tr("&Undo"), {QKeySequence::Undo}, editing("undo"));
    menu.add(tr("&Redo"), {{"Ctrl+Shift+Z"}, {"Ctrl+Y"}}, editing("redo"));
    menu->addSeparator();
    menu.add(tr("Cu&t"), {QKeySequence::Cut}, editing("cut"));
    menu.add(tr("&Copy"), {QKeySequence::Copy}, [&](Tab& tab) {
        if (window.focusWidget() == &tab.canvas()) {
            window.copyFigure(Format::Png);
        } else {
            editing("copy")(tab);
        }
    });
    menu.add(tr("&Paste"), {QKeySequence::Paste}, editing("paste"));
    menu.add(tr("Select &All"), {QKeySequence::SelectAll}, editing("selectAll"));
    menu->addSeparator();
    menu.add(tr("Find i&n the Source"), {QKeySequence::Find}, [](Tab& tab) { tab.findInSource(); });
    menu.add(tr("Complete &Word"), {{"Ctrl+Space"}}, [](Tab& tab) { tab.editor().complete(); });
    menu.add(tr("&Build a Tiled MMA or Copy"), {{"Ctrl+B"}},
             [&](Tab&) { window.showLibrary(LibraryPane::Section::Builder); });
    menu->addSeparator();
    menu.add(tr("Copy Figure as &Image"), {{"Ctrl+Shift+C"}}, [&](Tab&) { window.copyFigure(Format::Png); }, canExport);
    menu.add(tr("Copy Figure as &SVG"), {}, [&](Tab&) { window.copyFigure(Format::Svg); }, canExport);
    menu.add(tr("Copy Figure as Tik&Z"), {}, [&](Tab&) { window.copyFigure(Format::Latex); }, canExport);
    menu.add(tr("Copy &Formulas as CUDA"), {}, [](Tab& tab) { tab.side().registers().copyFormulas(); }, hasCells);
}

void addColourMenus(const Menu& menu, MainWindow& window) {
    const Menu colours = menu.submenu(tr("&Colour By"));
    QActionGroup* group = colours.newGroup();
    for (const std::string_view name : colourByNames.words) {
        const ColourBy by = colourByNames.parse(name);
        colours.addChecked(
            titleOf(name), {}, [by](Tab& tab) { tab.workspace().setColourBy(by); },
            [by](Tab& tab) { return tab.workspace().view().colourBy == by; }, group);
    }
    const Menu palettes = menu.submenu(tr("Pale&tte"));
    group = palettes.newGroup();
    for (const auto& [text, value] :
         {std::pair("Colour-Blind &Safe", Palette::ColourBlindSafe), {"CuTe &Classic", Palette::Classic}}) {
        const Palette palette = value;
        palettes.addChecked(
            tr(text), {}, [palette](Tab& tab) { tab.workspace().setPalette(palette); },
            [palette](Tab& tab) { return tab.workspace().view().palette == palette; }, group);
    }
    const Menu themes = menu.submenu(tr("T&heme"));
    group = themes.newGroup();
    for (const auto& [text, value] :
         {std::pair("As the De&sktop", std::optional<Theme>()), {"&Light", Theme::Light}, {"&Dark", Theme::Dark}}) {
        const std::optional<Theme> theme = value;
        themes.addChecked(
            tr(text), {}, [&window, theme](Tab&) { window.chooseTheme(theme); },
            [&window, theme](Tab&) { return window.chosenTheme() == theme; }, group);
    }
}

void addViewMenu(const Menu& menu, MainWindow& window) {
    menu.add(tr("Zoom &In"), {{"Ctrl++"}, {"Ctrl+="}}, [](Tab& tab) { tab.canvas().zoomBy(zoomStep); }, hasCells);
    menu.add(tr("Zoom &Out"), {QKeySequence::ZoomOut}, [](Tab& tab) { tab.canvas().zoomBy(1 / zoomStep); }, hasCells);
    menu.add(tr("&Fit"), {{"Ctrl+0"}}, [](Tab& tab) { tab.canvas().fit(); }, hasCells);
    for (const std::string_view name : detailNames.words) {
        const Detail detail = detailNames.parse(name);
        menu.add(
            tr("Zoom to &%1").arg(titleOf(name)), {QString("Ctrl+%1").arg(static_cast<int>(detail) + 1)},
            [detail](Tab& tab) { tab.canvas().zoomTo(detail); },
            [detail](Tab& tab) {
                return hasCells(tab) && std::ranges::count(detailsOf(*tab.workspace().figure()), detail) > 0;
            });
    }
    menu->addSeparator();
    menu.addChecked(
        tr("&Pin Figure"), {{"Ctrl+P"}}, [](Tab& tab) { tab.workspace().setPinned(!tab.workspace().isPinned()); },
        [](Tab& tab) { return tab.workspace().isPinned(); });
    addColourMenus(menu, window);
    menu->addSeparator();
    menu.addChecked(
        tr("&Source"), {{"Ctrl+U"}}, [](Tab& tab) { tab.showSource(!tab.showsSource()); },
        [](Tab& tab) { return tab.showsSource(); });
    menu.addChecked(
        tr("I&nspector"), {{"Ctrl+I"}}, [](Tab& tab) { tab.side().showInspector(!tab.side().showsInspector()); },
        [](Tab& tab) { return tab.side().showsInspector(); });
}

void addModes(const Menu& menu) {
    int number = 0;
    for (const ViewType* view : viewTypes()) {
        Keys keys{QString("Alt+%1").arg(++number)};
        if (view == &banksView || view == &traceView) {
            keys.append(QKeySequence(view == &banksView ? "Ctrl+M" : "Ctrl+K"));
        }
        menu.add(QString::fromUtf8(view->title), keys, [view](Tab& tab) {
            tab.modes().chooseView(view->name);
            tab.form().focusFirstField();
        });
    }
    menu.add(tr("Code"), {QString("Alt+%1").arg(++number), {"Ctrl+Shift+K"}},
             [](Tab& tab) { tab.modes().setShowsCode(true); });
}

void addGoMenu(const Menu& menu, MainWindow& window) {
    Tabs& tabs = window.tabs();
    menu.add(
        tr("To &Cell or Thread…"), {{"Ctrl+G"}},
        [&](Tab& tab) {
            const std::shared_ptr<const Figure> figure = tab.workspace().figure();
            if (const std::optional<Selection> target = askWhereToGo(&window, *figure)) {
                tab.goTo(*target);
            }
        },
        hasCells);
    menu.add(
        tr("&Focus on Threads"), {{"Ctrl+L"}}, [](Tab& tab) { tab.bar().editFocus(); },
        [](Tab& tab) { return hasCells(tab) && lastThread(*tab.workspace().figure()) >= 0; });
    menu.add(tr("&Library"), {{"Ctrl+Shift+F"}}, [&](Tab&) { window.showLibrary(LibraryPane::Section::Atoms); });
    menu.add(tr("&Names in the Source"), {{"Ctrl+J"}}, [](Tab& tab) { tab.bar().editNames(); });
    menu->addSeparator();
    addModes(menu);
    menu->addSeparator();
    menu.add(tr("Between &Source and Figure"), {{"F6"}}, [&](Tab& tab) {
        (window.focusWidget() == &tab.canvas() ? static_cast<QWidget&>(tab.editor()) : tab.canvas()).setFocus();
    });
    menu->addSeparator();
    const auto turning = [&tabs](int by) {
        return [&tabs, by](Tab&) { tabs.setCurrentIndex((tabs.currentIndex() + tabs.count() + by) % tabs.count()); };
    };
    menu.add(tr("&Next Tab"), {{"Ctrl+Tab"}, {"Ctrl+PgDown"}}, turning(1));
    menu.add(tr("&Previous Tab"), {{"Ctrl+Shift+Tab"}, {"Ctrl+PgUp"}}, turning(-1));
}

void addTraceMenu(const Menu& menu, MainWindow& window) {
    using Reach = TracePlace::Reach;
    const auto canStep = [](Tab& tab) { return tab.bar().trace().canStep(); };
    const auto stepping = [](Reach reach, bool isForward) {
        return [=](Tab& tab) { tab.bar().trace().step(reach, isForward); };
    };
    menu.add(tr("&Next Line"), {{"F8"}}, stepping(Reach::Line, true), canStep);
    menu.add(tr("&Previous Line"), {{"F7"}}, stepping(Reach::Line, false), canStep);
    menu.add(tr("Next &Barrier"), {{"Shift+F8"}}, stepping(Reach::Barrier, true), canStep);
    menu.add(tr("Previous B&arrier"), {{"Shift+F7"}}, stepping(Reach::Barrier, false), canStep);
    menu.add(tr("P&lay or Pause"), {{"F9"}}, [](Tab& tab) { tab.bar().trace().togglePlay(); }, canStep);
    menu->addSeparator();
    menu.add(tr("&Capture a Program…"), {{"Shift+F5"}}, [&](Tab&) { window.capture(); });
}

} // namespace

void addMenus(MainWindow& window) {
    const auto menu = [&](const char* title) { return Menu(window, window.menus().addMenu(tr(title))); };
    addFileMenu(menu("&File"), window);
    addEditMenu(menu("&Edit"), window);
    addViewMenu(menu("&View"), window);
    addGoMenu(menu("&Go"), window);
    addTraceMenu(menu("&Trace"), window);
    const Menu gpu = menu("G&PU");
    gpu.add(tr("&Verify or Cancel"), {{"F5"}}, [](Tab& tab) { tab.verifier().toggle(); });
    gpu.add(tr("Save &Report…"), {}, [&](Tab&) { window.saveReport(); });
    gpu.add(tr("Verify &All Atoms…"), {}, [&](Tab&) { window.verifyAll(); });
    gpu.add(tr("&Worker and Device…"), {}, [&](Tab&) { window.chooseWorker(); });
    const Menu help = menu("&Help");
    const Menu lessons = help.submenu(tr("&Lessons"));
    for (int number = 0; const Lesson& lesson : builtInLessons()) {
        lessons.add(toMenuText(QString::fromStdString(lesson.title)), {},
                    [&window, own = number++](Tab&) { window.startLesson(own); });
    }
    help.add(tr("&Mouse and Keys"), {{"F1"}}, [&](Tab&) { showControls(&window); });
    help.add(tr("&About warplens"), {}, [&](Tab&) { showAbout(&window); });
}

} // namespace warplens
