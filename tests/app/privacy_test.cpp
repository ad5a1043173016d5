// Nothing leaves, and nothing is read or replaced, unless the user asked.

#include "app/platform/files/files.hpp"
#include "tests/app/project.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QLineEdit>
#include <QMessageBox>
#include <QTest>

namespace warplens {
namespace {

const std::string secretOrZero = "\n#ifndef SECRET\n#define SECRET 0\n#endif" + kernelStoring("SECRET");

std::string documentOf(const std::string& source, TracePlan plan = {}, Texts definitions = {}) {
    Recipe recipe{.source = source, .view = "trace", .plan = std::move(plan)};
    recipe.plan.launches = {{.grid = "1", .block = "1", .arguments = {"int[2]:0"}}};
    recipe.options.definitions = std::move(definitions);
    return toJson({std::move(recipe)});
}

} // namespace

TEST_CASE("a picture carries nothing by default, and with --source only what its figure needs") {
    const Project project({{"src/k.cu", "// remark\n#include \"used.h\"\n#include <lib.h>\n#if 0\n#include "
                                        "\"../private/keys.h\"\n#endif\n#if __has_include(\"../private/more.h\")" +
                                            kernelStoring("USED", "LIB") + "#endif\n"},
                           {"src/used.h", "#define USED 4 // remark\n"},
                           {"lib/lib.h", "#define LIB 5\n"},
                           {"unused/a.h", ""},
                           {"private/keys.h", "// hunter2\n"},
                           {"private/more.h", "// hunter2\n"}});
    const std::string command = R"(warplens export src/k.cu -I lib -I unused "${launch[@]}" -o )";
    const std::string folder = project.path().toStdString();
    for (const std::string name : {"a.png", "a.svg", "a.pdf", "a.tex"}) {
        CHECK(project.run(command + name).err.empty());
        for (const std::string& part : {std::string("remark"), std::string("iTXt"), folder}) {
            CHECK_FALSE(contains(contentsOf(project.path(name)), part));
        }
    }
    const Outcome outcome = project.run(command + "b.png --source");
    CHECK_CONTAINS(outcome.err, "the header used.h (1 line)");
    CHECK_CONTAINS(outcome.err, "lib.h");
    const std::string carried = toJson(openInput(project.path("b.png").toStdString()).document);
    for (const std::string& part : {std::string("hunter2"), std::string("unused"), folder}) {
        CHECK_FALSE(contains(carried, part));
    }
    CHECK(project.valuesAfter("rm -r src lib private; trace b.png") == "4 5");
    CHECK_CONTAINS(project.run("warplens export 8:1 --against 4:2 --source -o c.svg").err, "compared figure's source");
}

TEST_CASE("a received document reads no file until it is trusted") {
    const auto [source, definition, folder] = GENERATE(table<std::string, std::string, std::string>({
        {R"(#include "$HERE/private/keys.h")", "A", ""},
        {R"(#include "../private/keys.h")", "A", ""},
        {R"(#include "beside.h")", "A", ""},
        {"#define TEXT(x) #x\n#include TEXT(../private/keys.h)", "A", ""},
        {"#include HEADER", R"(HEADER="$HERE/private/keys.h")", ""},
        {"#include <keys.h>", "A", "$HERE/private"},
        {"#include <../../../../../../../../..$HERE/private/keys.h>", "A", "/usr"},
        {"#if __has_include(\"$HERE/private/keys.h\")\n#define SECRET 7654321\n#endif", "A", ""},
    }));
    const Project project(
        {{"private/keys.h", "#define SECRET 7654321\n"},
         {"mail/beside.h", "#define SECRET 7654321\n"},
         {"mail/a.warplens", documentOf(source + secretOrZero, {.includeFolders = {folder}}, {definition})}});
    CAPTURE(source);
    const Outcome outcome = project.run(R"(cd mail; trace a.warplens; warplens code a.warplens --stage ptx
        warplens export a.warplens --source --labels values --format svg -o -
        warplens export 8:1 --against a.warplens --source --format svg -o -)");
    CHECK_FALSE(contains(outcome.out + outcome.err, "654321 "));
    CHECK_FALSE(contains(outcome.out, "[7654321"));
    const std::string confined = project.valuesAfter("trace mail/a.warplens");
    CHECK((confined == "0 0" || (contains(confined, "open source file") || contains(confined, "was not read"))));
    CHECK(project.valuesAfter(
              "mkdir bin; ln -s /bin/false bin/nvcc; PATH=$PWD/bin:$PATH trace mail/a.warplens --trust") ==
          "7654321 0");
}

TEST_CASE("a folder that is given allows a document that one alone, and a withheld folder gives no other result") {
    const Project project(
        {{"lib/keys.h", "#define SECRET 5\n"},
         {"private/keys.h", "#define SECRET 6\n"},
         {"a.warplens", documentOf("#include <keys.h>" + secretOrZero, {.includeFolders = {"$HERE/lib"}})},
         {"b.warplens", documentOf("#include <../private/keys.h>" + secretOrZero)}});
    CHECK_CONTAINS(project.valuesAfter("trace a.warplens"), "--trust");
    CHECK(project.valuesAfter("trace a.warplens -I lib") == "5 0");
    CHECK(project.valuesAfter("trace b.warplens -I lib") == "0 0");
}

TEST_CASE("a received document starts no nvcc until it is trusted") {
    const Project project(
        {{"bin/nvcc", "#!/bin/sh\ntouch $HERE/started\n"},
         {"a.warplens", documentOf("#include <numbers>" + kernelStoring("std::numbers::pi_v<float>"))}});
    CHECK_CONTAINS(project.valuesAfter("chmod +x bin/nvcc; PATH=$PWD/bin:$PATH trace a.warplens"), "--trust");
    CHECK_FALSE(QFile::exists(project.path("started")));
    CHECK(project.run("PATH=$PWD/bin:$PATH trace a.warplens --trust; test -e started").code == 0);
}

TEST_CASE("a document whose headers go by the names that include them still opens") {
    const TracePlan plan{.headers = {{"a/g.h", "#include \"c.h\"\n#include \"../b/d.h\""},
                                     {"c.h", "#define C 3"},
                                     {"../b/d.h", "#define D 4"}}};
    const Project project({{"a.warplens", documentOf("#include <a/g.h>" + kernelStoring("C", "D"), plan)}});
    CHECK(project.valuesAfter("trace a.warplens") == "3 4");
}

TEST_CASE("the window asks before a document reads more, and remembers the answer for those bytes", "[window]") {
    const std::string document = documentOf("#include \"$HERE/keys.h\"" + kernelStoring("SECRET"));
    const Project project({{"keys.h", "#define SECRET 5\n"}, {"a.warplens", document}});
    const auto isAsking = [](const WindowDriver& window) { return window.widget<QWidget>("trustBar").isVisible(); };
    {
        const WindowDriver crashing("", project.path("home"));
        crashing.tabs().openFile(project.path("a.warplens"));
        CHECK(isAsking(crashing));
        crashing.type("source", " ");
        withDialogs([&] { crashing.choose("Close Tab"); }, {answering("Save the changes", QMessageBox::Cancel)});
        QTest::qWait(1500);
    }
    const WindowDriver window("", project.path("home"));
    CHECK(isAsking(window));
    CHECK(window.workspace().error());
    window.click("trust");
    CHECK_FALSE(isAsking(window));
    CHECK_FALSE(window.workspace().error());
    withDialogs([&] { window.choose("Close Tab"); }, {answering("Save the changes", QMessageBox::Discard)});

    window.tabs().openFile(project.path("a.warplens"));
    CHECK_FALSE(window.workspace().error());
    project.write("a.warplens", document + ' ');
    CHECK(QTest::qWaitFor([&] { return isAsking(window); }, 30'000));
}

TEST_CASE("no command replaces a file that it reads") {
    const Project project({{"k.cu", "#define NAME \"macro.h\"\n#include NAME\n#include \"a.h\"" + kernelStoring("1")},
                           {"a.h", "// a"},
                           {"macro.h", "// macro"},
                           {"one.txt", "8:1"},
                           {"atom.txt", f16Atom}});
    REQUIRE(project.run("ln -s one.txt link.svg; ln one.txt hard.svg; warplens export 4:1 --source -o a.png").code ==
            0);
    const std::string before = project.run("cksum *.*").out;
    for (const std::string command :
         {"export one.txt -o link.svg", "export one.txt -o hard.svg", "export - -o link.svg <one.txt",
          "export 8:1 --against one.txt --format svg -o ./one.txt", "export a.png -o a.png", "a.png --screenshot a.png",
          "8:1 --against one.txt --screenshot one.txt", "verify atom.txt --record atom.txt",
          R"(export k.cu "${launch[@]}" --format svg -o a.h)", R"(export k.cu "${launch[@]}" --format svg -o macro.h)",
          R"(k.cu "${launch[@]}" --screenshot a.h)"}) {
        const Outcome outcome = project.run("warplens " + command);
        CAPTURE(command);
        CHECK(outcome.code == 2);
        CHECK_CONTAINS(outcome.err, "its own input");
    }
    CHECK(project.run("cksum *.*").out == before);
}

TEST_CASE("a recording that would be empty leaves its file alone") {
    const Project project({{"kept.json", "precious"}});
    for (const std::string& worker : {mockWorker("turing"), mockWorker("old-driver"), mockWorker("none")}) {
        CHECK(runWarplens({"verify", f16Atom, "--worker", worker, "--record", project.path("kept.json").toStdString()})
                  .code == 3);
        CHECK(contentsOf(project.path("kept.json")) == "precious");
    }
}

TEST_CASE("a launch that is typed for a plain source is unsaved work", "[window]") {
    const Project project({{"k.cu", kernelStoring("1")}});
    {
        const WindowDriver crashing("", project.path("home"));
        crashing.tabs().openFile(project.path("k.cu"));
        CHECK_FALSE(crashing.workspace().error());
        CHECK_FALSE(crashing.window().isWindowModified());
        crashing.type("grid", "3");
        withDialogs([&] { crashing.choose("Close Tab"); }, {answering("Save the changes", QMessageBox::Cancel)});
        QTest::qWait(1500);
    }
    const WindowDriver window("", project.path("home"));
    CHECK(window.textOf("source") == kernelStoring("1"));
    CHECK(window.widget<QLineEdit>("grid").text() == "3");
}

TEST_CASE("the window saves the members that it does not know", "[window]") {
    const Project project(
        {{"a.warplens", replaced(replaced(documentOf(kernelStoring("1")), R"("args")", R"("stream": 2, "args")"),
                                 R"("colour")", R"("font": "big", "colour")")}});
    const WindowDriver window;
    window.tabs().openFile(project.path("a.warplens"));
    window.type("source", " ");
    window.choose("Save");
    const Row saved = flattened(contentsOf(project.path("a.warplens")));
    CHECK(saved.at("view/font") + saved.at("trace/launches/0/stream") == "big2");
}

TEST_CASE("nothing is left when warplens is killed") {
    const std::string signal = GENERATE(as<std::string>(), "KILL", "TERM");
    const std::string command = GENERATE(as<std::string>(), R"(trace k.cu "${launch[@]}")",
                                         "verify SM80_16x8x16_F16F16F16F16_TN --worker bin/nvcc");
    const Project project(
        {{"bin/nvcc", "#!/bin/sh\ntrap '' TERM HUP; env -i sleep 100 & echo $! $$ >>$HERE/ids; wait\n"},
         {"k.cu", "#include <numbers>" + kernelStoring("std::numbers::pi_v<float>")}});
    const Outcome outcome =
        project.run("chmod +x bin/nvcc; mkdir tmp; TMPDIR=$PWD/tmp PATH=$PWD/bin:$PATH warplens " + command +
                    " & timeout 60 sh -c 'until [ -s ids ]; do sleep 0.1; done'; kill -" + signal + R"sh( $!
        left() { ls tmp; for id in $(cat ids); do tr -d '\0' 2>&- </proc/$id/cmdline; done; }
        for try in $(seq 200); do [ -z "$(left)" ] && break; sleep 0.1; done; left)sh");
    CAPTURE(signal, command);
    CHECK(QFile::exists(project.path("ids")));
    CHECK(outcome.out.empty());
}

TEST_CASE("a display that cannot be used is an error, and no obstacle to a screenshot") {
    const std::string display = GENERATE(as<std::string>(), "WAYLAND_DISPLAY=absent", "DISPLAY=absent");
    const QTemporaryDir folder;
    const std::string start = "XDG_RUNTIME_DIR=$PWD HOME=$PWD " + display + " warplens 8:1";
    const Outcome outcome = runScript(start, folder.path());
    CHECK(outcome.code == 3);
    CHECK_CONTAINS(outcome.err, "display cannot be opened");
    CHECK(runScript(start + " --screenshot a.png && test -s a.png", folder.path()).code == 0);
}

} // namespace warplens
