#pragma once

#include "app/canvas/canvas.hpp"
#include "app/model/preferences.hpp"
#include "app/window/main_window.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"

#include <functional>
#include <memory>
#include <string>

namespace warplens {

/// The real window, shown, and worked as a user would: by clicks and keys on its widgets.
/// Whatever looks at it first waits until the figure is up to date.
class WindowDriver {
public:
    /// With a `home`, the window keeps its settings and unsaved work there.
    explicit WindowDriver(const std::string& workerCommand = "/no/worker", const QString& home = {});

    /// Of several, the current tab's.
    template <class Widget>
    [[nodiscard]] Widget& widget(const char* name) const {
        if (auto* const found = qobject_cast<Widget*>(find(name))) {
            return *found;
        }
        throw std::logic_error(std::string("the window has no widget ") + name);
    }

    void replaceSource(const std::string& text) const;
    /// Key by key, each drawn before the next.
    void type(const char* field, const std::string& text) const;
    void click(const char* button) const;
    /// Triggers the menu's action with that text.
    void choose(const QString& action) const;
    void clickCell(const std::string& cell) const;
    void hoverCell(const std::string& cell) const;
    /// Presses the verify button and waits until the run has ended.
    void verify() const;

    [[nodiscard]] QPoint centreOf(const std::string& cell) const;
    /// The colour just inside a cell's corner, as it is on screen.
    [[nodiscard]] QRgb colourOf(const std::string& cell) const;
    /// The plain text of a label, button or text pane.
    [[nodiscard]] std::string textOf(const char* name) const;
    [[nodiscard]] std::string status() const;

    [[nodiscard]] const Workspace& workspace() const;
    [[nodiscard]] Canvas& canvas() const;
    [[nodiscard]] Tabs& tabs() const { return m_window->tabs(); }
    [[nodiscard]] MainWindow& window() const { return *m_window; }

private:
    [[nodiscard]] QWidget* find(const char* name) const;
    void settle() const;

    Preferences m_preferences;
    std::unique_ptr<MainWindow> m_window;
};

using Reply = std::function<void(QWidget& dialog)>;

/// Runs `action`, and gives each dialog that it opens to the next reply. Fails the test unless all are used.
void withDialogs(const std::function<void()>& action, const std::vector<Reply>& replies);

/// Types a path into a file dialog.
[[nodiscard]] Reply naming(const QString& path);
/// Checks that a message box has `words`, and presses one of QMessageBox's standard buttons.
[[nodiscard]] Reply answering(const std::string& words, int button);

} // namespace warplens
