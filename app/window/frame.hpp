#pragma once

#include <QSplitter>

namespace warplens {

class SourcePane;

/// Shares a tab's room among its panes, and leaves the figure as much of it as can be.
///
///     lesson  │ short source │ start │
///     long    ├──────────────┴───────┤ side
///     source  │ figure               │
///     form    │                      │
///
/// A pane is as large as its contents ask, until the user drags its edge.
class Frame : public QSplitter {
public:
    struct Panes {
        QWidget* lesson;
        SourcePane* source;
        QWidget* start;
        QWidget* form;
        QWidget* figure;
        QWidget* side;
    };

    /// Which panes are open, apart from the lesson and the side, which show and hide themselves.
    struct Wanted {
        bool source = true;
        bool start = false;
        bool form = false;
        bool wideColumn = false; ///< The source is what the user reads most, as in a trace.
    };

    explicit Frame(const Panes& panes);

    void arrange(const Wanted& wanted);

protected:
    void resizeEvent(QResizeEvent* event) override;

private:
    void placeSource();
    void fit();
    void fitColumn();

    Panes m_panes;
    Wanted m_wanted;
    QSplitter* m_column;
    QSplitter* m_middle;
    QWidget* m_strip;
    bool m_isSourceLong = false;
    // The sizes that the user has dragged panes to, or 0.
    int m_columnWidth = 0;
    int m_sideWidth = 0;
    int m_stripHeight = 0;
    int m_formHeight = 0;
};

} // namespace warplens
