#include "app/model/preferences.hpp"
#include "app/panels/figure/figure_bar.hpp"
#include "app/panels/kernel/trace_bar.hpp"
#include "app/window/main_window.hpp"
#include "app/window/tab.hpp"
#include "app/window/tabs.hpp"
#include "core/base/examples.hpp"
#include "tests/bench/bench.hpp"

#include <QApplication>
#include <QTest>
#include <fmt/core.h>

namespace warplens {

std::string tiledMatmul() {
    const std::vector<Example> examples = builtInExamples();
    std::string source = std::ranges::find(examples, "Trace: a tiled matmul", &Example::title)->source;
    return source.replace(source.find("TILE 4"), 6, "TILE 16");
}

void reportStepping() {
    const Catalogue catalogue;
    Preferences preferences;
    MainWindow window(catalogue, preferences, {});
    Recipe recipe{.source = tiledMatmul(), .view = "trace"};
    recipe.plan.launches.push_back({.grid = "8,8", .block = "16,16"});
    Tab& tab = window.tabs().add({{recipe}});
    window.setGeometry(0, 0, 1920, 1080);
    window.show();
    if (!QTest::qWaitFor([&] { return tab.workspace().isAtRest(); }, 100'000) || tab.workspace().error()) {
        fmt::print("Stepping: the kernel could not be traced\n");
        return;
    }
    fmt::print("{:<30} {:>8} {:>8} {:>8}\n", "Step to frame, 128x128 matmul", "median", "99%", "worst ms");
    for (const TracePlace::Reach reach : {TracePlace::Reach::Line, TracePlace::Reach::Barrier}) {
        std::vector<double> times;
        for (bool isForward = true; times.size() < 290;) {
            QTest::qWait(5);
            times.push_back(millisecondsOf([&] {
                isForward = tab.bar().trace().step(reach, isForward) == isForward;
                while (tab.workspace().isBusy()) {
                    QApplication::processEvents(QEventLoop::WaitForMoreEvents);
                }
                QApplication::processEvents();
                QApplication::sync();
            }));
        }
        fmt::print("  by {:<25} {:>8.1f} {:>8.1f} {:>8.1f}\n", traceReachNames[reach], quantile(times),
                   quantile(times, 0.99), quantile(times, 1));
    }
}

} // namespace warplens
