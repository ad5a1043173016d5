#pragma once

#include <QString>

namespace warplens {

/// Says that this process is the warplens program itself, and not a test or the benchmark.
void noteThatThisIsWarplens();

/// The file that child processes start from. That is this program under whatever name, or else the `warplens` beside
/// it.
[[nodiscard]] QString warplensProgram();

} // namespace warplens
