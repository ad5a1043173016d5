#pragma once

#include <QProcess>

#include <vector>

namespace warplens {

/// Makes `process`, once started, end with this program. Where there is no terminal it also leads a session of its
/// own; with one it must not, since ssh asks for passwords there.
void tieToThisProgram(QProcess& process);

/// A process. Its start time tells it from a later one with the same number.
struct Descendant {
    qint64 id = 0;
    qint64 startTicks = 0;

    bool operator==(const Descendant&) const = default;
};

/// The child `processId` and all that it has started. Those of `known` count as well, even if their parent has died.
[[nodiscard]] std::vector<Descendant> descendantsOf(qint64 processId, const std::vector<Descendant>& known = {});

/// The numbers of those processes. If the child leads a process group, that is added as a negative number.
[[nodiscard]] std::vector<qint64> treeOf(qint64 processId, const std::vector<Descendant>& known);

/// What is left of `child` once its parent, of `session`, has died: its process group, those of `known`, those of
/// either session whose environment has `variable`, as NAME=VALUE, and all that they have started. A daemon has a
/// session of its own, and is spared: ssh's shared connection serves other programs too.
[[nodiscard]] std::vector<Descendant> orphansOf(qint64 child, qint64 session, const std::string& variable,
                                                std::vector<Descendant> known);

void signalAll(const std::vector<qint64>& processIds, int signal);

} // namespace warplens
