#include "app/platform/files/files.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "tests/app/kernels.hpp"
#include "tests/app/manual.hpp"
#include "tests/support/catch.hpp"

#include <QDir>
#include <QImage>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <algorithm>

namespace warplens {
namespace {

/// A clone that has been built. Its `ssh` and `scp` stay on this machine.
class Clone {
public:
    Clone() {
        writeFile(m_folder.filePath("ssh").toStdString(), "#!/bin/sh\nshift $(($# - 1))\nexec \"$1\"\n");
        writeFile(m_folder.filePath("scp").toStdString(), "#!/bin/sh\n[ ! -e \"$1\" ] || ln -sf \"$1\" .\n");
        REQUIRE(run("chmod +x ssh scp && ln -s \"$1\" build && ln -s build/warplens run && scp build/warplens-probe && "
                    "ln -s '" +
                    sourcePath("examples") + "'")
                    .code == 0);
    }

    [[nodiscard]] Outcome run(const std::string& command) const {
        return runScript("PATH=$PWD:$PATH; " + command, m_folder.path());
    }

private:
    QTemporaryDir m_folder;
};

/// These build the program or run these very tests.
bool isSetUp(std::string_view command) {
    const std::string_view bare = trimmed(command.substr(0, command.find('#')));
    return bare == "./run" || bare == "./run test" || isAmong(bare.substr(0, bare.find(' ')), "cmake conda");
}

/// What this machine lacks: a GPU, or one of the toolkit's programs.
bool lacksCuda(std::string_view command, const Outcome& outcome) {
    return outcome.code == 3 && ((holds(command, "verify") && holds(outcome.err, "not measured")) ||
                                 holds(outcome.err, "was not found; it comes with the CUDA Toolkit"));
}

/// As GitHub names them.
QStringList anchorsOf(const QString& page) {
    static const QRegularExpression heading("^#+ (.*)$", QRegularExpression::MultilineOption);
    static const QRegularExpression dropped("[^a-z0-9 -]");
    QStringList anchors{""};
    for (const QRegularExpressionMatch& match : heading.globalMatch(QString::fromStdString(contentsOf(page)))) {
        anchors.append(match.captured(1).toLower().remove(dropped).replace(' ', '-'));
    }
    return anchors;
}

} // namespace

TEST_CASE("the manual's commands work") {
    const Clone clone;
    int count = 0;
    for (const QString& page : manualPages()) {
        const std::string lines =
            QString::fromStdString(join(blocksOf(page, "sh"), "")).replace("\\\n", "").toStdString();
        for (const std::string_view command : split(lines, "\n")) {
            if (!isSetUp(command)) {
                const Outcome outcome = clone.run(std::string(command));
                CAPTURE(command, outcome.err);
                CHECK((outcome.code == (command.ends_with("# exits 1") ? 1 : 0) || lacksCuda(command, outcome)));
                ++count;
            }
        }
    }
    CHECK(count >= 20);
}

TEST_CASE("commands print what the manual shows") {
    const Clone clone;
    int count = 0;
    for (const QString& page : manualPages()) {
        const std::string lines = join(blocksOf(page, "console"), "");
        std::string printed;
        for (const std::string_view line : split(lines, "\n")) {
            if (line.starts_with("$ ")) {
                printed = '\n' + clone.run(std::string(line.substr(2))).out;
            } else if (line != "…") {
                CHECK_CONTAINS(printed, '\n' + std::string(line) + '\n');
                ++count;
            }
        }
    }
    CHECK(count > 0);
}

TEST_CASE("the manual's links lead somewhere, and the README lists every page") {
    const QRegularExpression link(R"(\]\(([^)#\s]*)#?([^)\s]*)\))");
    const std::string readme = contentsOf(manualPages().front());
    for (const QString& page : manualPages()) {
        CHECK((page == manualPages().front() || holds(readme, "(docs/" + QFileInfo(page).fileName().toStdString())));
        const QString prose = QString::fromStdString(contentsOf(page))
                                  .remove(QRegularExpression("(?s)```.*?```"))
                                  .remove(QRegularExpression("`[^`]*`"));
        for (const QRegularExpressionMatch& match : link.globalMatch(prose)) {
            const QString target =
                match.captured(1).isEmpty() ? page : QFileInfo(page).dir().filePath(match.captured(1));
            CAPTURE(page.toStdString(), match.captured().toStdString());
            CHECK(anchorsOf(target).contains(match.captured(2)));
        }
    }
}

TEST_CASE("one command redraws the manual's screenshots") {
    requireNvrtc();
    const QTemporaryDir folder;
    const Outcome outcome = runScript("WARPLENS=warplens '" + sourcePath("docs/images/redraw") + "' .", folder.path());
    CAPTURE(outcome.err);
    CHECK(outcome.code == 0);
    const QDir kept(QString::fromStdString(sourcePath("docs/images")));
    CHECK(QDir(folder.path()).entryList({"*.png"}) == kept.entryList({"*.png"}));
    for (const QString& name : kept.entryList({"*.png"})) {
        CHECK(QImage(folder.filePath(name)).width() >= 1200);
    }
}

TEST_CASE("bash completes commands, options, choices and atoms") {
    const auto [line, expected] = GENERATE(table<std::string, std::string>({
        {"e", "eval export"},
        {"export --sc", "--scale"},
        {"--sc", "--screenshot"},
        {"code --stage s", "sass"},
        {"show 8:1 --theme ''", "light dark"},
        {"show SM80_16x8x4_", "SM80_16x8x4_F32TF32TF32F32_TN"},
        {"trace ker", ""},
    }));
    CHECK(runScript("source <(warplens --generate bash); COMP_WORDS=(warplens " + line +
                        R"(); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
                        _warplens warplens "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo -n "${COMPREPLY[*]}")",
                    "/")
              .out == expected);
}

TEST_CASE("zsh loads its completions as the manual says") {
    if (runScript("command -v zsh", "/").code != 0) {
        skipTest("there is no zsh");
    }
    const Outcome outcome = runScript(
        "zsh -fc 'autoload -U compinit; compinit -i -D; source <(warplens --generate zsh); echo $_comps[warplens]'",
        "/");
    CHECK(outcome.err + outcome.out == "_warplens\n");
}

TEST_CASE("the man page has every option that a command's help has") {
    const QString page = QString::fromStdString(runWarplens({"--generate", "man"}).out).replace("\\-", "-");
    const QRegularExpression option("--[a-z-]+");
    for (const std::string command : {"eval", "show", "export", "atoms", "verify", "banks", "compare", "costs", "trace",
                                      "capture", "code", "doctor"}) {
        const QString section =
            page.section(".SS warplens " + QString::fromStdString(command), 1).section("\n.S", 0, 0);
        for (const auto& match : option.globalMatch(QString::fromStdString(runWarplens({command, "--help"}).out))) {
            CAPTURE(command, match.captured().toStdString());
            CHECK(section.contains(match.captured()));
        }
    }
}

} // namespace warplens
