#pragma once

#include <QProcess>

#include <vector>

namespace warplens {

/// Makes `process`, once started, end with this program. Where there is no terminal it also leads a session of its
/// own; with one it must not, since ssh asks for passwords there.
void tieToThisProgram(QProcess& process);

/// The process and all that it has started, as far as they can still be found: its descendants, and as a negative
/// number its process group, if it leads one.
[[nodiscard]] std::vector<qint64> treeOf(qint64 processId);

void signalAll(const std::vector<qint64>& processIds, int signal);

} // namespace warplens
