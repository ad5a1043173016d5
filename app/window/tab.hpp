#pragma once

#include "app/model/document_file.hpp"
#include "app/model/verifier.hpp"

#include <QWidget>

class QStackedWidget;

namespace warplens {

class Canvas;
class FigureArea;
class FigureBar;
class FormPane;
class Frame;
class LessonColumn;
class ModeBar;
class SidePanel;
class SourceEditor;
class SourcePane;
class StartPanel;
class Vocabulary;

/// One open document, with all its panes.
class Tab : public QWidget {
    Q_OBJECT

public:
    Tab(const Catalogue& catalogue, const Vocabulary& vocabulary, GpuSession& session, Preferences& preferences);
    Tab(const Tab&) = delete;
    Tab& operator=(const Tab&) = delete;
    ~Tab() override;

    [[nodiscard]] Workspace& workspace() { return m_workspace; }
    [[nodiscard]] Verifier& verifier() { return m_verifier; }
    [[nodiscard]] DocumentFile& file() { return m_file; }
    [[nodiscard]] SourceEditor& editor() const;
    [[nodiscard]] Canvas& canvas() const;
    [[nodiscard]] ModeBar& modes() const { return *m_modes; }
    [[nodiscard]] FigureBar& bar() const { return *m_bar; }
    [[nodiscard]] FormPane& form() const { return *m_form; }
    [[nodiscard]] SidePanel& side() const { return *m_side; }
    [[nodiscard]] LessonColumn& lesson() const { return *m_lesson; }
    [[nodiscard]] StartPanel& start() const { return *m_start; }

    /// Marks the present source as a sample, and shows the start panel beside it until it is changed.
    void welcome();
    /// True if it has no file, and no text but that sample.
    [[nodiscard]] bool isBlank() const;
    [[nodiscard]] bool showsSource() const { return m_showsSource; }
    void showSource(bool isShown);
    void findInSource();
    /// Selects `target` and brings it into view.
    void goTo(const Selection& target);

Q_SIGNALS:
    /// A message for the status bar.
    void reported(const QString& message);

private:
    [[nodiscard]] QWidget* makeNotice();
    [[nodiscard]] QWidget* makeTrustBar();
    void connectPanes();
    void showCode(bool isShown);
    void followLesson();
    void arrange();

    const Catalogue& m_catalogue;
    const Vocabulary& m_vocabulary;
    Workspace m_workspace;
    Verifier m_verifier;
    DocumentFile m_file;
    ModeBar* m_modes;
    SourcePane* m_source;
    FigureBar* m_bar;
    FigureArea* m_figures;
    FormPane* m_form;
    SidePanel* m_side;
    LessonColumn* m_lesson;
    StartPanel* m_start;
    QStackedWidget* m_stage; ///< Has the figure, and the code once that has been asked for.
    Frame* m_frame;
    bool m_showsSource = true;
    std::string m_welcomed; ///< The sample beside which the start panel is shown.
};

} // namespace warplens
