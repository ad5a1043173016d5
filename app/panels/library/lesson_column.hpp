#pragma once

#include "core/document/lessons/lesson.hpp"

#include <QWidget>

class QLabel;
class QPushButton;

namespace warplens {

class Workspace;

/// A lesson's text, beside the views that it drives. It is hidden while there is no lesson.
class LessonColumn : public QWidget {
    Q_OBJECT

public:
    LessonColumn(Workspace& workspace, const Catalogue& catalogue);

    void start(Lesson lesson);
    /// Null while there is no lesson.
    [[nodiscard]] const LessonStep* step() const {
        return m_step < m_lesson.steps.size() ? &m_lesson.steps[m_step] : nullptr;
    }
    /// False while the step is still on its way to its line.
    [[nodiscard]] bool hasArrived() const { return !m_isTravelling; }

Q_SIGNALS:
    /// The reader has gone past the last step.
    void finished();
    /// The workspace has a lesson's input, which is no work of the reader's.
    void inputReplaced();
    /// It has gone to another step, or the lesson has ended.
    void stepChanged();

private:
    void goTo(std::size_t step);
    void end();
    void arrive();
    void refresh();

    Workspace& m_workspace;
    const Catalogue& m_catalogue;
    QLabel* m_title;
    QLabel* m_text;
    QLabel* m_progress;
    QPushButton* m_back;
    QPushButton* m_next;
    Lesson m_lesson;
    std::size_t m_step = 0;
    bool m_isTravelling = false;
};

} // namespace warplens
