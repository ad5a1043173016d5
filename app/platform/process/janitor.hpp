#pragma once

#include <QProcess>

#include <array>
#include <string_view>

namespace warplens {

/// A process that outlives this program, however that ends, to end what one child of it has started and to remove that
/// child's folder. No handler runs after SIGKILL, but the janitor's input closes.
///
/// While this program lives, cleaning up is its own job, and the janitor goes with this object.
class Janitor {
public:
    /// Call it before anything is written to `folder`, which may be empty for none.
    explicit Janitor(const QString& folder = {});
    Janitor(const Janitor&) = delete;
    Janitor& operator=(const Janitor&) = delete;
    ~Janitor();

    /// Starts `child` with a mark in its environment, by which its orphans are known.
    void start(QProcess& child, const QString& program, const QStringList& arguments);

private:
    QString m_mark;
    std::array<int, 2> m_pipe{-1, -1}; ///< To the janitor's input.
    QProcess m_process;
};

/// The janitor is `warplens` with this flag, the mark, this program's session and the folder.
inline constexpr std::string_view janitorFlag = "--clean-up-as-child";

/// The main function of the janitor.
void serveAsJanitor(const std::string& mark, qint64 session, const QString& folder);

} // namespace warplens
