#pragma once

#include "app/canvas/canvas.hpp"
#include "app/window/main_window.hpp"

#include <string>

namespace warplens {

/// The real window, shown, and worked as a user would: by clicks and keys on its widgets.
class WindowDriver {
public:
    explicit WindowDriver(const std::string& workerCommand = "/no/worker");

    template <class Widget>
    [[nodiscard]] Widget& widget(const char* name = nullptr) const {
        if (auto* const found = m_window.findChild<Widget*>(name)) {
            return *found;
        }
        throw std::logic_error("the window has no such widget");
    }

    void replaceSource(const std::string& text) const;
    void click(const char* button) const;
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

    [[nodiscard]] const Workspace& workspace() const { return m_workspace; }
    [[nodiscard]] MainWindow& window() { return m_window; }

private:
    Workspace m_workspace;
    MainWindow m_window;
};

} // namespace warplens
