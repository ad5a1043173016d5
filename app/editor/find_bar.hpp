#pragma once

#include <QWidget>

class QLabel;
class QLineEdit;
class QPlainTextEdit;

namespace warplens {

/// Finds text in an editor. It is hidden until it is opened, and again after Esc.
class FindBar : public QWidget {
public:
    explicit FindBar(QPlainTextEdit& editor);

    void open();

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    enum class Direction : std::uint8_t { Here, Next, Previous };

    /// It goes round at either end of the text.
    void search(Direction direction);

    QPlainTextEdit& m_editor;
    QLineEdit* m_text;
    QLabel* m_count;
};

} // namespace warplens
