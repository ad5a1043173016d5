#pragma once

#include "core/figure/model/view.hpp"
#include "core/lang/editing/vocabulary.hpp"

#include <QSyntaxHighlighter>

namespace warplens {

class Highlighter : public QSyntaxHighlighter {
public:
    Highlighter(QTextDocument* document, const Vocabulary& vocabulary);

    void setTheme(Theme theme);
    void setLanguage(Language language);
    [[nodiscard]] Language language() const { return m_language; }

protected:
    void highlightBlock(const QString& text) override;

private:
    const Vocabulary& m_vocabulary;
    Theme m_theme = Theme::Light;
    Language m_language = Language::Cpp;
};

} // namespace warplens
