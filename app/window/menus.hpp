#pragma once

namespace warplens {

class MainWindow;

/// Fills the window's menu bar. Every action works on the tab that is current when it is triggered.
void addMenus(MainWindow& window);

} // namespace warplens
