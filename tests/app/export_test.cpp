#include "app/files/files.hpp"
#include "core/drawing/page.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QImage>
#include <QTemporaryDir>
#include <QXmlStreamReader>

namespace warplens {
namespace {

using Words = std::vector<std::string>;

QString exported(const QTemporaryDir& folder, const QString& name, Words arguments) {
    arguments.insert(arguments.begin(), {"export", "-o", folder.filePath(name).toStdString()});
    const Outcome outcome = runWarplens(arguments);
    CAPTURE(outcome.err);
    REQUIRE(outcome.code <= 1);
    return folder.filePath(name);
}

std::string textOfPdf(const QString& path) {
    CHECK_CONTAINS(runProgram("pdfinfo", {path.toStdString()}).out, "Pages:           1\n");
    return runProgram("pdftotext", {path.toStdString(), "-"}).out;
}

} // namespace

TEST_CASE("a PNG shows each cell in its thread's colour") {
    const QTemporaryDir folder;
    const QImage image(exported(folder, "figure.PNG", {f16Atom}));
    CHECK(std::max(image.width(), image.height()) >= 1500);
    CHECK(std::max(image.width(), image.height()) <= 2000);

    const Figure figure = figureOf(f16Atom);
    const Arrangement arrangement = Page(figure, View(), Medium::Pixels).arrangement();
    const auto colourAt = [&](std::size_t grid, int row, int col) {
        const Rect rect = rectOf(figure, arrangement, CellRef{grid, {row, col}});
        return image.pixel(static_cast<int>(2 * rect.x + 5), static_cast<int>(2 * rect.y + 5));
    };
    CHECK(colourAt(0, 0, 0) == colourAt(0, 8, 9)); // All thread 0.
    CHECK(colourAt(0, 0, 0) == colourAt(1, 0, 8));
    CHECK(colourAt(0, 0, 0) != colourAt(0, 0, 2));
    CHECK(colourAt(0, 0, 0) != colourAt(0, 1, 0));
}

TEST_CASE("an SVG is well-formed and has every label as text") {
    const Outcome outcome = runWarplens({"export", f16Atom, "-o", "-", "--format", "svg"});
    QXmlStreamReader reader(QByteArray::fromStdString(outcome.out));
    QStringList texts;
    while (!reader.atEnd()) {
        if (reader.readNext() == QXmlStreamReader::StartElement && reader.name() == u"text") {
            texts.append(reader.readElementText());
        }
    }
    CHECK_FALSE(reader.hasError());
    CHECK(texts.count("T31") == 8 + 4 + 4);
    CHECK(texts.count("V7") == 32);
    CHECK(texts.contains(QString::fromStdString(f16Atom)));
}

TEST_CASE("a PDF is one page with its labels as text") {
    const QTemporaryDir folder;
    const std::string text = textOfPdf(exported(folder, "figure.pdf", {f16Atom, "--recorded"}));
    CHECK_CONTAINS(text, f16Atom);
    CHECK_CONTAINS(text, "T31");
    CHECK_CONTAINS(text, "Recorded earlier on NVIDIA");
}

TEST_CASE("exported LaTeX compiles with pdflatex") {
    const auto [why, arguments, words] = GENERATE(table<std::string, Words, std::string>({
        {"an atom, with a selection", {f16Atom, "--at", "C:3,4"}, "T31"},
        {"a mismatch", {swappedBlock, "--atom", f16Atom, "--recorded"}, "disagrees on 128 cells"},
        {"the largest labelled atom", {"SM80_16x8x256_S32U1U1S32_TN_XORPOPC", "--recorded"}, "V127"},
        {"the largest grid", {"(256,256):(1,256)", "--tile", "256x256", "--colour", "value"}, "Thread"},
    }));
    CAPTURE(why);
    const QTemporaryDir folder;
    const QString tex = exported(folder, "figure.tex", arguments);
    const Outcome outcome =
        runProgram("pdflatex", {"-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "-output-directory",
                                folder.path().toStdString(), tex.toStdString()});
    CAPTURE(outcome.out);
    REQUIRE(outcome.code == 0);
    CHECK_CONTAINS(textOfPdf(folder.filePath("figure.pdf")), words);
}

TEST_CASE("a failed export leaves the existing file whole") {
    const QTemporaryDir folder;
    const QString path = folder.filePath("figure.svg");
    writeFile(path.toStdString(), "precious");
    CHECK(runWarplens({"export", "(4,8):(1,", "-o", path.toStdString()}).code == 2);
    CHECK(runWarplens({"export", "(4,8):(1,4)", "--part", "Q", "-o", path.toStdString()}).code == 2);
    CHECK(contentsOf(path) == "precious");
}

} // namespace warplens
