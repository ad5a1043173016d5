#include "app/editor/highlighter.hpp"

#include "core/figure/drawing/surface.hpp"

#include <array>
#include <utility>

namespace warplens {
namespace {

/// The colour of each WordKind but the last, since a variable keeps the text's colour.
constexpr auto onLight = std::to_array<Rgb>({0x667080, 0x0F7B45, 0xA3500A, 0x8B3FB8, 0x1F5FD6, 0x0B7285, 0x0F7B45});
constexpr auto onDark = std::to_array<Rgb>({0x8B95A5, 0x7FD6A4, 0xF0B36B, 0xD2A2F5, 0x82B1FF, 0x6AD0DE, 0x7FD6A4});

} // namespace

Highlighter::Highlighter(QTextDocument* document, const Vocabulary& vocabulary)
    : QSyntaxHighlighter(document), m_vocabulary(vocabulary) {}

void Highlighter::setTheme(Theme theme) {
    if (std::exchange(m_theme, theme) != theme) {
        rehighlight();
    }
}

void Highlighter::setLanguage(Language language) {
    if (std::exchange(m_language, language) != language) {
        rehighlight();
    }
}

void Highlighter::highlightBlock(const QString& text) {
    // Qt lays out a line in a time that grows with the square of its formats.
    constexpr qsizetype maxHighlighted = 4000;
    bool isInComment = previousBlockState() == 1;
    // Words are ASCII, and in Latin-1 every other character still takes one place.
    for (const auto& [span, kind] : m_vocabulary.highlight(text.toLatin1().toStdString(), m_language, isInComment)) {
        if (kind != WordKind::Variable && span.begin < maxHighlighted) {
            setFormat(static_cast<int>(span.begin), static_cast<int>(span.end - span.begin),
                      QColor::fromRgb((m_theme == Theme::Dark ? onDark : onLight)[static_cast<std::size_t>(kind)]));
        }
    }
    setCurrentBlockState(isInComment ? 1 : 0);
}

} // namespace warplens
