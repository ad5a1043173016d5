#include "app/platform/files/files.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"

#include <QDir>
#include <QTemporaryDir>

namespace warplens {

TEST_CASE("standard output that takes nothing gives its cause and exit 2") {
    const std::string command = GENERATE(as<std::string>(), "atoms", "eval 8:1", "show '(64,64):(64,1)' --json",
                                         "export '(8,8):(8,1)' --format png -o -", "--help", "--generate man");
    const auto [sink, cause] = GENERATE(table<std::string, std::string>({
        {">/dev/full", "No space left on device"},
        {">&4", "Broken pipe"},
        {">&-", "Bad file descriptor"},
    }));
    CAPTURE(command, sink);
    const QTemporaryDir folder;
    const Outcome outcome =
        runScript("mkfifo pipe; exec 3<>pipe 4>pipe 3<&-; warplens " + command + ' ' + sink, folder.path());
    CHECK(outcome.code == 2);
    CHECK(outcome.err == "error: cannot write to standard output: " + cause + '\n');
}

TEST_CASE("a file that cannot be written whole leaves the old one, and nothing beside it") {
    const auto [name, flag] = GENERATE(table<std::string, std::string>({
        {"a.png", "export -o"},
        {"a.svg", "export -o"},
        {"a.pdf", "export -o"},
        {"a.tex", "export -o"},
        {"a.png", "--screenshot"},
    }));
    // A limit on a file's size fails a write halfway, as a full disk does. Root needs no leave to write until it gives
    // that up.
    const auto [obstacle, cause] = GENERATE(table<std::string, std::string>({
        {"ulimit -f 1; ", "File too large"},
        {"chmod a-w .; $([ $UID != 0 ] || echo setpriv --bounding-set -dac_override) ", "Permission denied"},
    }));
    CAPTURE(name, flag, obstacle);
    const QTemporaryDir folder;
    const QString path = folder.filePath(QString::fromStdString(name));
    writeFile(path.toStdString(), "old");
    const Outcome outcome =
        runScript(obstacle + "warplens " + flag + ' ' + name + " SM80_16x8x16_F16F16F16F16_TN", folder.path());
    CHECK(outcome.code == 2);
    CHECK(outcome.err == "error: cannot write '" + name + "': " + cause + '\n');
    CHECK(contentsOf(path) == "old");
    CHECK(QDir(folder.path()).entryList(QDir::Files | QDir::Hidden).size() == 1);
    QFile::setPermissions(folder.path(), QFile::ReadOwner | QFile::WriteOwner | QFile::ExeOwner);
}

} // namespace warplens
