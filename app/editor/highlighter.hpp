#pragma once

#include "core/editing/vocabulary.hpp"
#include "core/figure/view.hpp"

#include <QSyntaxHighlighter>

namespace warplens {

class Highlighter : public QSyntaxHighlighter {
public:
    Highlighter(QTextDocument* document, const Vocabulary& vocabulary);

    void setTheme(Theme theme);

protected:
    void highlightBlock(const QString& text) override;

private:
    const Vocabulary& m_vocabulary;
    Theme m_theme = Theme::Light;
};

} // namespace warplens
