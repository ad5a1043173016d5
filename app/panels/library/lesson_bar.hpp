#pragma once

#include "core/document/lessons/lesson.hpp"

#include <QWidget>

class QLabel;
class QPushButton;

namespace warplens {

class Workspace;

/// A lesson's text above the views that it drives, or the list of lessons. Hidden until it has either.
class LessonBar : public QWidget {
    Q_OBJECT

public:
    LessonBar(Workspace& workspace, const Catalogue& catalogue);

    void showContents();
    void start(Lesson lesson);
    /// False while the step is still on its way to its line.
    [[nodiscard]] bool hasArrived() const { return !m_isTravelling; }

Q_SIGNALS:
    void lessonChosen(int number);
    /// The workspace has a lesson's input, which is no work of the reader's.
    void inputReplaced();
    void codeWanted(bool isWanted);

private:
    void goTo(std::size_t step);
    void arrive();
    void refresh();

    Workspace& m_workspace;
    const Catalogue& m_catalogue;
    QLabel* m_title;
    QLabel* m_text;
    QPushButton* m_back;
    QPushButton* m_next;
    Lesson m_lesson;
    std::size_t m_step = 0;
    bool m_isTravelling = false;
};

} // namespace warplens
