#pragma once

#include "app/editor/source_editor.hpp"

namespace warplens {

/// A strip beside the editor's text, with a few words for each line.
class LineMargin : public QWidget {
    Q_OBJECT

public:
    LineMargin(SourceEditor& editor, const char* name);

    /// A remark without a colour is quiet. The strip wants no room if `widest` is empty.
    void fill(std::function<LineMarks::Remark(int line)> remarkOn, const QString& widest);
    [[nodiscard]] int wantedWidth() const { return m_wantedWidth; }

Q_SIGNALS:
    void clicked(int line);

protected:
    bool event(QEvent* event) override;
    void mouseMoveEvent(QMouseEvent* event) override;
    void mousePressEvent(QMouseEvent* event) override;
    void paintEvent(QPaintEvent* event) override;

private:
    /// The line at that height if its remark can be clicked, and otherwise 0.
    [[nodiscard]] int clickableLineAt(double y) const;

    const SourceEditor& m_editor;
    std::function<LineMarks::Remark(int)> m_remarkOn;
    int m_wantedWidth = 0;
};

} // namespace warplens
