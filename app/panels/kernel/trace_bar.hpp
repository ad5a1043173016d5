#pragma once

#include "core/kernel/trace/trace_plan.hpp"

#include <QTimer>
#include <QWidget>

class QComboBox;
class QHBoxLayout;
class QProgressBar;
class QPushButton;
class QSlider;
class QSpinBox;
class QToolButton;

namespace warplens {

class Workspace;

/// Steps through a trace, and chooses what is drawn of it. While one takes long, it shows the progress instead.
class TraceBar : public QWidget {
public:
    explicit TraceBar(Workspace& workspace);

    [[nodiscard]] bool canStep() const;
    /// False at either end.
    bool step(TracePlace::Reach reach, bool isForward);
    void togglePlay();
    /// The choice among arrays, launch, graph and banks, which the caller places.
    [[nodiscard]] QWidget* subjectChooser() const;

private:
    void addButtons(QHBoxLayout& row);
    void addChoices(QHBoxLayout& row);
    void apply();
    void refresh();
    void showProgress();
    void setPlaying(bool isPlaying);

    Workspace& m_workspace;
    QWidget* m_controls;
    QWidget* m_waiting;
    QProgressBar* m_progress;
    QPushButton* m_cancel;
    QToolButton* m_play = nullptr;
    QSlider* m_steps;
    QComboBox* m_subject;
    QComboBox* m_launch;
    QSpinBox* m_block;
    QComboBox* m_reach;
    QComboBox* m_labels;
    QToolButton* m_shapes;
    QTimer m_player;
    QTimer m_watcher;
};

} // namespace warplens
