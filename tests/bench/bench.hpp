#pragma once

// The benchmark behind docs/performance.md. It prints times and memory, and asserts nothing.

#include <algorithm>
#include <chrono>
#include <string>
#include <vector>

namespace warplens {

/// The 16×8×16 atom on 2×2 warps, over `side`×`side`×32.
[[nodiscard]] std::string tiledMma(int side);

/// The example, with tiles of 16×16.
[[nodiscard]] std::string tiledMatmul();

template <class Work>
[[nodiscard]] double millisecondsOf(const Work& work) {
    const auto start = std::chrono::steady_clock::now();
    work();
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
}

/// The value that a share `below` of them do not exceed.
[[nodiscard]] inline double quantile(std::vector<double> values, double below = 0.5) {
    std::ranges::sort(values);
    return values[static_cast<std::size_t>(below * static_cast<double>(values.size() - 1))];
}

// These start programs that lie in `folder`.
void reportPictures(const std::string& folder);
void reportLatex(const std::string& folder);
void reportStart(const std::string& folder);
void reportTraces(const std::string& folder);
void reportCapture(const std::string& folder);

// These need a QApplication.
void reportKeystrokes();
void reportProjectEdits();
void reportModules();
void reportFrames();
void reportStepping();
void reportVerification();

void reportOwners();
void reportHeaders();
void reportSpecialisations();
void reportFixes();

} // namespace warplens
