#include "app/canvas/glyphs.hpp"
#include "app/platform/files/files.hpp"
#include "app/widgets/fonts.hpp"
#include "core/figure/output/page.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QApplication>
#include <QCheckBox>
#include <QClipboard>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFontMetricsF>
#include <QImage>
#include <QLabel>
#include <QMimeData>
#include <QPainter>
#include <QPushButton>
#include <QTemporaryDir>
#include <QTest>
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
    return runProgram("pdftotext", {"-raw", path.toStdString(), "-"}).out;
}

QString compiled(const QTemporaryDir& folder, const QString& tex) {
    requireProgram("pdflatex");
    const Outcome outcome =
        runProgram("pdflatex", {"-halt-on-error", "-no-shell-escape", "-interaction=nonstopmode", "-output-directory",
                                folder.path().toStdString(), tex.toStdString()});
    CAPTURE(outcome.out);
    REQUIRE(outcome.code == 0);
    return tex.chopped(3) + "pdf";
}

/// Twice as fine as a PNG: below four pixels to an image's one, poppler blurs it.
QImage rendered(const QString& pdf) {
    CHECK(
        runProgram("pdftoppm", {"-png", "-r", "576", "-singlefile", pdf.toStdString(), pdf.toStdString()}).err.empty());
    return QImage(pdf + ".png");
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

TEST_CASE("a character has the width and the ink that Qt gives it, also if the font lacks it") {
    startApplication();
    const Font font = GENERATE(Font::Regular, Font::Bold, Font::Mono);
    const int sizePx = GENERATE(11, 26);
    const char32_t code = GENERATE(U'T', U'g', U'×', U'\u0634', U'\u6F22');
    const QString text = QString::fromUcs4(&code, 1);
    QFont ofQt = embeddedFont(font, sizePx);
    ofQt.setStyleStrategy(static_cast<QFont::StyleStrategy>(ofQt.styleStrategy() | QFont::NoSubpixelAntialias));
    QImage image(100, 100, QImage::Format_RGB32);
    image.fill(Qt::white);
    QPainter painter(&image);
    painter.setFont(ofQt);
    painter.drawText(QPointF(30.25, 60), text);
    painter.end();

    Faces faces;
    Face& face = faces.face(font, sizePx);
    CHECK(std::abs(face.glyph(code).advance - QFontMetricsF(ofQt).horizontalAdvance(text)) < 0.05);
    const Mask& mask = face.mask(face.glyph(code), 1);
    int ink = 0;
    int difference = 0;
    for (int y = 0; y < image.height(); ++y) {
        for (int x = 0; x < image.width(); ++x) {
            const QPoint at(x - 30 - mask.left, y - 60 - mask.top);
            const bool isInMask = QRect(0, 0, mask.width, mask.height).contains(at);
            const int ours = isInMask ? mask.coverage[std::size_t{2} * (at.y() * mask.width + at.x())] : 0;
            ink += 255 - qGreen(image.pixel(x, y));
            difference += std::abs(255 - qGreen(image.pixel(x, y)) - ours);
        }
    }
    CHECK(difference <= ink / 5); // Releases of Qt differ in their gamma.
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
        {"a large tiled MMA", {tiledMma("Tile<_128,_128,_32>")}, "1,3"},
        {"a swizzle", {"Sw<3,3,3> o _0 o (_128,_64):(_64,_1)"}, "8191"},
        {"many owners to a cell", {"(64,(64,32)):(0,(1,64))", "--tile", "64x32", "--scale", "4"}, "Thread"},
        {"millions of cells", {tiledMma("Tile<_2048,_2048,_32>"), "--colour", "thread", "--scale", "0.25"}, "2048"},
        {"a patternless grid", {"Sw<5,0,7> o _0 o (_100003,_99991):(_7919,_104729)", "--theme", "dark"}, "100003"},
    }));
    CAPTURE(why);
    const QTemporaryDir folder;
    CHECK_CONTAINS(textOfPdf(compiled(folder, exported(folder, "figure.tex", arguments))), words);
}

TEST_CASE("a fragment can be input twice, and leaves the document's own macros alone") {
    const QTemporaryDir folder;
    const std::string fragment =
        exported(folder, "part.tex", {f16Atom, "--fragment", "--part", "B", "--scale", "1.5"}).toStdString();
    writeFile(folder.filePath("paper.tex").toStdString(),
              R"(\documentclass{article}\usepackage{tikz}\newcommand\R{reals}\textwidth=8cm\begin{document}\input{)" +
                  fragment + R"(}\par\resizebox{3cm}{!}{\input{)" + fragment + R"(}}\par the \R\end{document})");
    const std::string text = textOfPdf(compiled(folder, folder.filePath("paper.tex")));
    CHECK_CONTAINS(text, "the reals");
    CHECK_FALSE(contains(contentsOf(folder.filePath("paper.log")), "Overfull \\hbox"));
    CHECK_CONTAINS(text, "V3");
    CHECK_FALSE(contains(text, "V7")); // Only A has that.
}

TEST_CASE("a PDF for a column is 8.5 cm wide, and a bare one has no title") {
    const QTemporaryDir folder;
    const bool isLatex = GENERATE(false, true);
    const QString file =
        exported(folder, isLatex ? "figure.tex" : "figure.pdf", {f16Atom, "--for", "column", "--bare"});
    const QString pdf = isLatex ? compiled(folder, file) : file;
    CHECK_CONTAINS(runProgram("pdfinfo", {pdf.toStdString()}).out, "Page size:       240");
    const std::string text = textOfPdf(pdf);
    CHECK_CONTAINS(text, "T31");
    CHECK_FALSE(contains(text, f16Atom));
    CHECK_FALSE(contains(text, "Colour"));
    CHECK(runWarplens({"export", f16Atom, "--for", "page", "--scale", "2", "-o", file.toStdString()}).code == 2);
}

TEST_CASE("cells that become an image have the same colours in every format") {
    const Words arguments{"(480,480):(1,3)", "--palette", "classic"};
    const QTemporaryDir folder;
    const QString tex = exported(folder, "latex.tex", arguments);
    CHECK_CONTAINS(contentsOf(tex), "an image under the labels");
    const QString svg = QString::fromStdString(contentsOf(exported(folder, "figure.svg", arguments)));
    const QImage inSvg =
        QImage::fromData(QByteArray::fromBase64(svg.section("base64,", 1).section('"', 0, 0).toLatin1()));

    const Figure figure = figureOf(arguments[0]);
    const View view{.palette = Palette::Classic};
    const Arrangement arrangement = Page(figure, view, Medium::Pixels).arrangement();
    for (const QImage& image :
         {QImage(exported(folder, "figure.png", arguments)).transformed(QTransform::fromScale(2, 2)),
          rendered(compiled(folder, tex)), rendered(exported(folder, "figure.pdf", arguments))}) {
        // CuTe shades an offset of 0, 1 and 7 mod 8 with 0, 40 and 70% of black.
        for (const auto& [cell, grey] : {std::pair(Cell{2, 2}, 255), {{6, 401}, 153}, {{470, 3}, 77}}) {
            const Point centre = rectOf(figure, arrangement, CellRef{0, cell}).centre();
            CHECK(qGray(image.pixel(static_cast<int>(4 * centre.x), static_cast<int>(4 * centre.y))) == grey);
            CHECK(qGray(inSvg.pixel(static_cast<int>(cell.col), static_cast<int>(cell.row))) == grey);
        }
    }
}

TEST_CASE("a PNG and an SVG carry their source and view only if asked to") {
    const QTemporaryDir folder;
    const QString name = GENERATE(as<QString>{}, "figure.png", "figure.svg");
    const std::string source = "// <é> & \"--\"\n(32,N):(1,32)";
    const QString path = exported(
        folder, name,
        {source, "-D", "N=4", "--tile", "16x8", "--focus", "4-7", "--colour", "value", "--at", "3,2", "--source"});
    const Document document = openInput(path.toStdString()).document;
    CHECK(document.recipe.source == source);
    CHECK(document.focus.text() == "4-7");
    CHECK(contentsOf(exported(folder, "again-" + name, {path.toStdString(), "--source"})) == contentsOf(path));

    for (const Words& arguments :
         {Words{source, "-D", "N=4"}, {f16Atom, "--source", "--no-source"}, {path.toStdString()}}) {
        const QString bare = exported(folder, "bare-" + name, arguments);
        CHECK_CONTAINS(runWarplens({"show", bare.toStdString()}).err, "carries no source");
    }
}

TEST_CASE("the export dialog saves the visible part at the chosen scale", "[window]") {
    const WindowDriver driver;
    const QTemporaryDir folder;
    driver.clickCell("C:3,4");
    driver.choose("Zoom to Registers");
    const auto fillIn = [](QWidget& dialog) {
        dialog.findChild<QComboBox*>("part")->setCurrentText("the visible part");
        dialog.findChild<QDoubleSpinBox*>("scale")->setValue(0.5);
        const auto& inventory = *dialog.findChild<QLabel*>("inventory");
        CHECK(inventory.isHidden());
        dialog.findChild<QCheckBox*>("hasSource")->click();
        CHECK_FALSE(inventory.isHidden());
        CHECK_CONTAINS(inventory.text().toStdString(), "the source, comments too");
        dialog.findChild<QPushButton*>("save")->click();
    };
    withDialogs([&] { driver.click("export"); }, {fillIn, naming(folder.filePath("notes"))});
    CHECK_CONTAINS(driver.status(), "notes.png");
    const QImage screen = driver.canvas().grab().toImage().convertToFormat(QImage::Format_RGB32);
    // The legend goes from over the cells to below them.
    const QRect aboveLegend = screen.rect().adjusted(0, 0, 0, -80);
    const QImage saved = QImage(folder.filePath("notes.png")).convertToFormat(QImage::Format_RGB32);
    CHECK((saved.copy(aboveLegend) == screen.copy(aboveLegend)));
    CHECK(saved.height() > screen.height());

    const Document before = driver.workspace().document();
    driver.tabs().openFile(folder.filePath("notes.png"));
    CHECK(driver.workspace().document().selection == before.selection);
    CHECK(driver.canvas().camera().arrangement().detail == Detail::Registers);
}

TEST_CASE("the figure is copied as an image, as SVG and as TikZ", "[window]") {
    const WindowDriver driver;
    const QClipboard& clipboard = *QApplication::clipboard();
    driver.replaceSource(f16Atom);
    const auto copyAs = [&](const char* item) {
        driver.choose(item);
        REQUIRE(QTest::qWaitFor([&] { return driver.status().starts_with("Copied"); }, 30'000));
    };
    copyAs("Copy Figure as Image");
    CHECK(clipboard.image().width() > 1500);
    copyAs("Copy Figure as SVG");
    const std::string svg = clipboard.mimeData()->data("image/svg+xml").toStdString();
    CHECK_CONTAINS(errorOf([&] { return openBytes(svg); }).message, "carries no source");
    // The source of the picture, and not the broken text that has followed it.
    CHECK(driver.workspace().documentOfFigure().recipe.source == f16Atom);
    copyAs("Copy Figure as TikZ");
    CHECK(clipboard.text().contains("\\begin{tikzpicture}"));
    CHECK_FALSE(clipboard.text().contains("\\documentclass"));
}

TEST_CASE("a failed export leaves the existing file whole") {
    const QTemporaryDir folder;
    const QString path = folder.filePath("figure.svg");
    writeFile(path.toStdString(), "precious");
    CHECK(runWarplens({"export", "(4,8):(1,", "-o", path.toStdString()}).code == 2);
    CHECK(runWarplens({"export", "(4,8):(1,4)", "--part", "Q", "-o", path.toStdString()}).code == 2);
    CHECK(contentsOf(path) == "precious");

    const std::string source = folder.filePath("kernel.cu").toStdString();
    writeFile(source, "8:1");
    CHECK_CONTAINS(runWarplens({"export", source, "--format", "svg", "-o", source}).err, "its own input");
}

} // namespace warplens
