#pragma once

#include "core/figure/model/view.hpp"
#include "core/lang/editing/vocabulary.hpp"

#include <QSyntaxHighlighter>

namespace warplens {

/// Colours only the lines that have been in view, so a long source opens as quickly as a short one.
class Highlighter : public QSyntaxHighlighter {
public:
    Highlighter(QTextDocument* document, const Vocabulary& vocabulary);

    void setTheme(Theme theme);
    void setLanguage(Language language);
    [[nodiscard]] Language language() const { return m_language; }
    /// Says which blocks are in view, and colours those that are still plain.
    void show(int first, int last);

protected:
    void highlightBlock(const QString& text) override;

private:
    const Vocabulary& m_vocabulary;
    Theme m_theme = Theme::Light;
    Language m_language = Language::Cpp;
    int m_first = 0;
    int m_last = 64;
};

} // namespace warplens
