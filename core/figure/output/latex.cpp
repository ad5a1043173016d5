#include "core/figure/output/latex.hpp"

#include "core/base/png.hpp"
#include "core/base/text.hpp"
#include "core/figure/output/vector_surface.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>
#include <utility>

namespace warplens {
namespace {

/// PGF keeps a path in one macro that it copies on every addition, so long paths take quadratic time.
constexpr std::size_t shapesPerPath = 32;

/// Each digit of an image is a word of TeX's memory until the page is shipped out.
constexpr std::size_t maxImageBytes = 100'000;

constexpr std::string_view documentStart = R"(% Made by warplens. Compile with pdflatex, then \includegraphics the PDF.
\documentclass{article}
\usepackage{tikz}
\begin{document}
\setbox0=\hbox{%
)";

constexpr std::string_view fragmentStart = R"(% Made by warplens. \input it in a document that has \usepackage{tikz}.
\ifvmode\noindent\fi\begingroup\setbox0=\hbox{%
)";

/// A figure that is wider than the line shrinks to it.
constexpr std::string_view fragmentEnd =
    R"(}\ifdim\wd0>\linewidth\resizebox{\linewidth}{!}{\box0}\else\box0\fi\endgroup%
)";

constexpr std::string_view pictureStart = R"(\begin{tikzpicture}
\def\R#1,#2,#3,#4;{\pgfpathrectangle{\pgfqpoint{#1bp}{#2bp}}{\pgfqpoint{#3bp}{#4bp}}}
\def\S#1,#2,#3,#4;{\pgfpathmoveto{\pgfqpoint{#1bp}{#2bp}}\pgfpathlineto{\pgfqpoint{#3bp}{#4bp}}}
\def\C#1;{\definecolor{ink}{HTML}{#1}\pgfsetcolor{ink}}
\def\F#1,#2,#3;{\expandafter\font\csname wl#1\endcsname=#2 at #3bp\relax}
\def\G#1,#2;{{\csname wl#1\endcsname\char#2}}
\def\T#1#2#3,#4,#5;#6{\raise#4bp\hbox to0pt{\kern#3bp#1\csname wl#5\endcsname#6#2\kern-#3bp}}
\def\TL{\T\relax\hss}\def\TC{\T\hss\hss}\def\TR{\T\hss\relax}
\pgfsetroundcap
)";

constexpr std::string_view documentEnd = R"(}
\pdfpagewidth=\wd0 \pdfpageheight=\dimexpr\ht0+\dp0\relax
\hoffset=-1in \voffset=-1in
\shipout\box0
\end{document}
)";

/// A character that the text fonts lack, or that TeX would act on, and where Computer Modern has it.
struct Glyph {
    std::string_view font;
    int code;
};

std::optional<Glyph> glyphFor(char32_t code) {
    constexpr std::u32string_view special = U"\\{}$&#^_%~<>|\"";
    if (special.find(code) != std::u32string_view::npos) {
        return Glyph{"cmtt10", static_cast<int>(code)};
    }
    if (code == U'`') {
        return Glyph{"cmtt10", 18}; // After ! or ? it would make a ligature.
    }
    if (code == U'×' || code == U'·') {
        return Glyph{"cmsy10", code == U'×' ? 2 : 1};
    }
    return code == U'–' ? std::optional(Glyph{"cmss10", 123}) : std::nullopt;
}

/// Every other sample, down and across.
Raster halved(const Raster& raster) {
    Raster half{raster.area, (raster.width + 1) / 2, (raster.height + 1) / 2, {}, raster.colours};
    for (std::int64_t y = 0; y < raster.height; y += 2) {
        for (std::int64_t x = 0; x < raster.width; x += 2) {
            half.swatches.push_back(raster.swatches[y * raster.width + x]);
        }
    }
    return half;
}

std::string hexLines(std::string_view bytes) {
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
        text += fmt::format("{}{:02X}", i % 60 == 0 ? "\n" : "", static_cast<unsigned char>(bytes[i]));
    }
    return text;
}

class PgfSurface final : public VectorSurface {
public:
    PgfSurface(std::string& out, const Page& page)
        : VectorSurface(page.maxRectsOfARaster()), m_out(out), m_page{0, 0, page.size().width, page.size().height},
          m_pointsPerUnit(page.pointsPerUnit()) {
        m_out += fmt::format("\\clip (0,0) rectangle ({}bp,{}bp);\n", length(m_page.width), length(m_page.height));
    }

    void fillRects(std::span<const Rect> rects, Rgb colour) override {
        writePaths(rects, colour, "fill", [&](const Rect& whole) {
            const Rect rect = whole.within(m_page.grown(2)); // TeX has no lengths past 5 metres.
            return fmt::format("\\R{},{},{};", point({rect.x, rect.bottom()}), length(rect.width), length(rect.height));
        });
    }

    void strokeSegments(std::span<const Segment> segments, Rgb colour, double width) override {
        m_out += segments.empty() ? "" : fmt::format("\\pgfsetlinewidth{{{}bp}}\n", length(width));
        writePaths(segments, colour, "stroke", [&](const Segment& segment) {
            return fmt::format("\\S{},{};", point(segment.from), point(segment.to));
        });
    }

    void drawText(Point baseline, std::string_view text, const TextStyle& style) override {
        if (!m_page.grown(m_page.width).contains(baseline)) {
            return;
        }
        constexpr std::string_view anchors = "LCR";
        constexpr std::array faces{"cmss10", "cmssbx10", "cmtt10"};

        const std::string content = escaped(text, style.size);
        const std::size_t font = fontNumber(faces[static_cast<std::size_t>(style.font)], style.size);
        m_texts[style.colour] += fmt::format("\\T{} {},{};{{{}}}%\n", anchors[static_cast<std::size_t>(style.align)],
                                             point(baseline), font, content);
    }

    /// Texts of one colour share a box: a `\pgftext` for each takes four times the memory, and far longer.
    void writeTexts() {
        for (const auto& [colour, texts] : std::exchange(m_texts, {})) {
            setColour(colour);
            m_out += fmt::format("\\pgftext[base,left]{{%\n{}}}\n", texts);
        }
    }

private:
    /// As an inline image of PDF, so that the figure stays one file.
    void drawImage(const Raster& raster) override {
        writeTexts();
        const std::string data = deflated(raster.swatches);
        if (data.size() > maxImageBytes) {
            drawImage(halved(raster));
            return;
        }
        std::string palette;
        for (const Rgb colour : raster.colours) {
            palette += {static_cast<char>(colour >> 16U), static_cast<char>(colour >> 8U), static_cast<char>(colour)};
        }
        const Rect& area = raster.area;
        m_out +=
            fmt::format("\\csname pgfsys@invoke\\endcsname{{q {} 0 0 {} {} {} cm BI /W {} /H {} /BPC 8 "
                        "/CS [/I /RGB 255 <{}>] /F [/AHx /Fl] ID{}> EI Q}}\n",
                        length(area.width), length(area.height), length(area.x), length(m_page.height - area.bottom()),
                        raster.width, raster.height, hexLines(palette), hexLines(data));
    }

    [[nodiscard]] std::string length(double units) const {
        std::string text = fmt::format("{:.3f}", units * m_pointsPerUnit);
        text.erase(text.find_last_not_of('0') + 1);
        return text.back() == '.' ? text.substr(0, text.size() - 1) : text;
    }

    [[nodiscard]] std::string point(Point at) const { return length(at.x) + "," + length(m_page.height - at.y); }

    void setColour(Rgb colour) {
        if (std::exchange(m_colour, colour) != colour) {
            m_out += fmt::format("\\C {:06X};\n", colour);
        }
    }

    std::size_t fontNumber(std::string_view face, double size) {
        // Computer Modern is smaller than the screen's fonts at the same size.
        const double factor = face == "cmssbx10" ? 1.05 : 1.1;
        const std::string font = fmt::format("{},{}", face, length(std::max(factor * size, 0.5)));
        const auto number = static_cast<std::size_t>(std::ranges::find(m_fonts, font) - m_fonts.begin());
        if (number == m_fonts.size()) {
            m_fonts.push_back(font);
            m_out += fmt::format("\\F{},{};\n", number, font);
        }
        return number;
    }

    std::string escaped(std::string_view text, double size) {
        std::string out;
        while (!text.empty()) {
            const auto [code, bytes] = firstCharacter(text).value_or(Character{'?', 1});
            if (const std::optional<Glyph> glyph = glyphFor(code)) {
                out += fmt::format("\\G{},{};", fontNumber(glyph->font, size), glyph->code);
            } else if (code >= ' ' && code < 0x7F) {
                out += static_cast<char>(code);
                out += text.starts_with("--") || text.starts_with("''") ? "{}" : ""; // Not a dash or a quote.
            } else {
                out += code == U'…' ? "..." : "?";
            }
            text.remove_prefix(bytes);
        }
        return out;
    }

    template <class Shape, class Spell>
    void writePaths(std::span<const Shape> shapes, Rgb colour, std::string_view action, const Spell& spell) {
        for (std::size_t first = 0; first < shapes.size(); first += shapesPerPath) {
            writeTexts();
            setColour(colour);
            m_out += '{'; // The group frees what PGF has saved while building the path.
            for (const Shape& shape : shapes.subspan(first, std::min(shapesPerPath, shapes.size() - first))) {
                m_out += spell(shape);
            }
            m_out += fmt::format("\\pgfusepath{{{}}}}}\n", action);
        }
    }

    std::string& m_out;
    Rect m_page;
    double m_pointsPerUnit;
    std::optional<Rgb> m_colour;
    std::vector<std::string> m_fonts;
    std::map<Rgb, std::string> m_texts;
};

} // namespace

std::string toLatex(const Page& page, LatexForm form) {
    std::string out(form == LatexForm::Standalone ? documentStart : fragmentStart);
    out += page.remark().empty() ? "" : fmt::format("% {}\n", page.remark());
    out += pictureStart;
    PgfSurface surface(out, page);
    page.draw(surface);
    surface.writeTexts();
    out += "\\end{tikzpicture}%\n";
    return out += form == LatexForm::Standalone ? documentEnd : fragmentEnd;
}

} // namespace warplens
