#include "app/editor/highlighter.hpp"

#include "core/figure/drawing/surface.hpp"

#include <QTextDocument>

#include <array>
#include <utility>

namespace warplens {
namespace {

/// The colour of each WordKind but the last, since a variable keeps the text's colour.
constexpr auto onLight = std::to_array<Rgb>({0x667080, 0x0F7B45, 0xA3500A, 0x8B3FB8, 0x1F5FD6, 0x0B7285, 0x0F7B45});
constexpr auto onDark = std::to_array<Rgb>({0x8B95A5, 0x7FD6A4, 0xF0B36B, 0xD2A2F5, 0x82B1FF, 0x6AD0DE, 0x7FD6A4});

/// The bits of a block's state.
constexpr int endsInComment = 1;
constexpr int isUncoloured = 2;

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

void Highlighter::show(int first, int last) {
    m_first = first;
    m_last = last;
    const QSignalBlocker quiet(document()); // A new colour would count as a change of the text.
    QTextBlock block = document()->findBlockByNumber(first);
    for (int number = first; number <= last && block.isValid(); ++number, block = block.next()) {
        if ((block.userState() & isUncoloured) != 0) {
            rehighlightBlock(block);
        }
    }
}

void Highlighter::highlightBlock(const QString& text) {
    // Qt lays out a line in a time that grows with the square of its formats.
    constexpr qsizetype maxHighlighted = 4000;
    bool isInComment = previousBlockState() > 0 && (previousBlockState() & endsInComment) != 0;
    const int number = currentBlock().blockNumber();
    const bool isInView = number >= m_first && number <= m_last;
    if (!isInView && !text.contains(m_language == Language::Python ? u'"' : u'*')) {
        setCurrentBlockState(isUncoloured | (isInComment ? endsInComment : 0)); // No comment opens or closes here.
        return;
    }
    // Words are ASCII, and in Latin-1 every other character still takes one place.
    for (const auto& [span, kind] : m_vocabulary.highlight(text.toLatin1().toStdString(), m_language, isInComment)) {
        if (isInView && kind != WordKind::Variable && span.begin < maxHighlighted) {
            setFormat(static_cast<int>(span.begin), static_cast<int>(span.end - span.begin),
                      QColor::fromRgb((m_theme == Theme::Dark ? onDark : onLight)[static_cast<std::size_t>(kind)]));
        }
    }
    setCurrentBlockState((isInView ? 0 : isUncoloured) | (isInComment ? endsInComment : 0));
}

} // namespace warplens
