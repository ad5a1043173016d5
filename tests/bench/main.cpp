#include "core/base/text.hpp"
#include "tests/bench/bench.hpp"

#include <QApplication>
#include <fmt/core.h>

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>

namespace warplens {

std::string tiledMma(int side) {
    return fmt::format(
        "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{{}}, Layout<Shape<_2,_2,_1>>{{}}, Tile<_{0},_{0},_32>{{}})", side);
}

} // namespace warplens

/// Runs the parts that are named, or all.
int main(int argc, char** argv) {
    using namespace warplens;
    const std::vector<std::string> wanted(argv + 1, argv + argc);
    const std::string folder = std::filesystem::canonical("/proc/self/exe").parent_path();
    std::unique_ptr<QApplication> application;
    const auto withQt = [&](void (*report)()) {
        return [&, report] {
            application = application ? std::move(application) : std::make_unique<QApplication>(argc, argv);
            report();
        };
    };
    // Processes come first: a child's peak memory starts from that of its parent.
    const std::vector<std::pair<std::string, std::function<void()>>> parts{{"png", [&] { reportPictures(folder); }},
                                                                           {"latex", [&] { reportLatex(folder); }},
                                                                           {"start", [&] { reportStart(folder); }},
                                                                           {"trace", [&] { reportTraces(folder); }},
                                                                           {"capture", [&] { reportCapture(folder); }},
                                                                           {"steps", withQt(reportStepping)},
                                                                           {"keys", withQt(reportKeystrokes)},
                                                                           {"project", withQt(reportProjectEdits)},
                                                                           {"ttgir", withQt(reportModules)},
                                                                           {"frames", withQt(reportFrames)},
                                                                           {"owners", reportOwners},
                                                                           {"header", reportHeaders},
                                                                           {"templates", reportSpecialisations},
                                                                           {"fixes", reportFixes},
                                                                           {"verify", withQt(reportVerification)}};
    for (const std::string& name : wanted) {
        if (std::ranges::none_of(parts, [&](const auto& part) { return part.first == name; })) {
            std::vector<std::string> names(parts.size());
            std::ranges::transform(parts, names.begin(), [](const auto& part) { return part.first; });
            fmt::print(stderr, "error: '{}' is not a part; choose among {}\n", name, join(names, ", "));
            return 2;
        }
    }
    for (const auto& [name, report] : parts) {
        if (wanted.empty() || std::ranges::count(wanted, name) > 0) {
            report();
            fmt::print("\n");
            std::fflush(stdout);
        }
    }
}
