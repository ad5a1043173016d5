#pragma once

#include <QTabWidget>

class QListWidget;

namespace warplens {

class AtomList;
class BuilderForm;
class Catalogue;

/// All that warplens brings along: examples and atoms, the builder, and the lessons.
class LibraryPane : public QTabWidget {
    Q_OBJECT

public:
    enum class Section : std::uint8_t { Atoms, Builder, Lessons };

    explicit LibraryPane(const Catalogue& catalogue);

    /// Goes to that section, and puts the caret into it.
    void open(Section section);
    [[nodiscard]] AtomList& atoms() const { return *m_atoms; }
    [[nodiscard]] BuilderForm& builder() const { return *m_builder; }

Q_SIGNALS:
    void lessonChosen(int number);
    /// The user has settled on something, and wants to see it.
    void done();

private:
    void prepare();

    AtomList* m_atoms;
    BuilderForm* m_builder;
    QListWidget* m_lessons;
};

} // namespace warplens
