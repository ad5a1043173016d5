#include "core/drawing/latex.hpp"

#include "core/base/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <utility>

namespace warplens {
namespace {

/// PGF keeps a path in one macro that it copies on every addition, so long paths take quadratic time.
constexpr std::size_t shapesPerPath = 32;

constexpr std::string_view preamble = R"(% Made by warplens. Compile with pdflatex, then \includegraphics the PDF;
% or copy the pgfpicture into a document that loads pgf (or tikz) and fix-cm.
\RequirePackage{fix-cm}
\documentclass{article}
\usepackage{pgf}
\begin{document}
\setbox0=\hbox{%
\begin{pgfpicture}
\def\R#1,#2,#3,#4;{\pgfpathrectangle{\pgfqpoint{#1bp}{#2bp}}{\pgfqpoint{#3bp}{#4bp}}}
\def\S#1,#2,#3,#4;{\pgfpathmoveto{\pgfqpoint{#1bp}{#2bp}}\pgfpathlineto{\pgfqpoint{#3bp}{#4bp}}}
\def\C#1;{\definecolor{ink}{HTML}{#1}\pgfsetcolor{ink}}
\def\F#1,#2,#3,#4;{\fontsize{#1}{#1}\usefont{OT1}{#2}{#3}{n}\expandafter\let\csname wl#4\expandafter\endcsname\the\font}
\def\T#1,#2,#3,#4;#5{\pgftext[base,#4,at=\pgfqpoint{#1bp}{#2bp}]{\csname wl#3\endcsname#5}}
\pgfsetroundcap
)";

constexpr std::string_view ending = R"(\end{pgfpicture}}
\pdfpagewidth=\wd0 \pdfpageheight=\dimexpr\ht0+\dp0\relax
\hoffset=-1in \voffset=-1in
\shipout\box0
\end{document}
)";

std::string escapedCharacter(char32_t code, Font font) {
    constexpr std::u32string_view special = U"\\{}$&#^_%~<>|\"";
    if (special.find(code) != std::u32string_view::npos) {
        // Only the typewriter font has all of ASCII.
        return code == '_' && font != Font::Mono
                   ? "\\_"
                   : fmt::format("{{{}\\char{}}}", font == Font::Mono ? "" : "\\ttfamily", static_cast<int>(code));
    }
    switch (code) {
    case U'×':
        return "$\\times$";
    case U'·':
        return "$\\cdot$";
    case U'…':
        return "...";
    case U'–':
        return "--";
    default:
        return {code >= ' ' && code < 0x7F ? static_cast<char>(code) : '?'};
    }
}

std::string escaped(std::string_view text, Font font) {
    std::string out;
    while (!text.empty()) {
        const Character next = firstCharacter(text).value_or(Character{'?', 1});
        out += escapedCharacter(next.code, font);
        text.remove_prefix(next.bytes);
    }
    return out;
}

class PgfSurface final : public Surface {
public:
    PgfSurface(std::string& out, double height) : m_out(out), m_height(height) {}

    void fillRects(std::span<const Rect> rects, Rgb colour) override {
        writePaths(rects, colour, "fill", [&](const Rect& rect) {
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
        constexpr std::array anchors{"left", "", "right"};
        setColour(style.colour);
        const std::string content = escaped(text, style.font);
        // A plain label needs only its font. Symbols need LaTeX to know the size too.
        const bool isPlain = content.find_first_of("${") == std::string::npos;
        const std::size_t font = fontNumber(style);
        m_out +=
            fmt::format("\\T{},{},{};{{{}{}}}\n", point(baseline), font, anchors[static_cast<std::size_t>(style.align)],
                        isPlain ? "" : fmt::format("\\F{},x;", m_fonts[font]), content);
    }

private:
    [[nodiscard]] static std::string length(double units) {
        std::string text = fmt::format("{:.3f}", units * Page::pointsPerUnit);
        text.erase(text.find_last_not_of('0') + 1);
        return text.back() == '.' ? text.substr(0, text.size() - 1) : text;
    }

    [[nodiscard]] std::string point(Point at) const { return length(at.x) + "," + length(m_height - at.y); }

    void setColour(Rgb colour) {
        if (std::exchange(m_colour, colour) != colour) {
            m_out += fmt::format("\\C{:06X};\n", colour);
        }
    }

    std::size_t fontNumber(const TextStyle& style) {
        constexpr std::array faces{"cmss,m", "cmss,bx", "cmtt,m"};
        // Computer Modern is smaller than the screen's fonts at the same size.
        const std::string font = length(1.08 * style.size) + "," + faces[static_cast<std::size_t>(style.font)];
        const auto number = static_cast<std::size_t>(std::ranges::find(m_fonts, font) - m_fonts.begin());
        if (number == m_fonts.size()) {
            m_fonts.push_back(font);
            m_out += fmt::format("\\F{},{};\\nullfont\n", font, number);
        }
        return number;
    }

    template <class Shape, class Spell>
    void writePaths(std::span<const Shape> shapes, Rgb colour, std::string_view action, const Spell& spell) {
        for (std::size_t first = 0; first < shapes.size(); first += shapesPerPath) {
            setColour(colour);
            m_out += '{'; // The group frees what PGF has saved while building the path.
            for (const Shape& shape : shapes.subspan(first, std::min(shapesPerPath, shapes.size() - first))) {
                m_out += spell(shape);
            }
            m_out += fmt::format("\\pgfusepath{{{}}}}}\n", action);
        }
    }

    std::string& m_out;
    double m_height;
    std::optional<Rgb> m_colour;
    std::vector<std::string> m_fonts;
};

} // namespace

std::string toLatex(const Page& page) {
    std::string out(preamble);
    PgfSurface surface(out, page.size().height);
    page.draw(surface);
    return out += ending;
}

} // namespace warplens
