#include "app/panels/library/library_pane.hpp"

#include "app/panels/library/atom_list.hpp"
#include "app/panels/library/builder_form.hpp"
#include "core/document/lessons/lesson.hpp"

#include <QListWidget>
#include <QTabBar>

namespace warplens {

LibraryPane::LibraryPane(const Catalogue& catalogue)
    : m_atoms(new AtomList(catalogue)), m_builder(new BuilderForm(catalogue)), m_lessons(new QListWidget) {
    setAccessibleName(tr("Library"));
    tabBar()->setAccessibleName(tr("Library"));
    setDocumentMode(true);
    m_lessons->setObjectName("lessons");
    m_lessons->setAccessibleName(tr("Lessons"));
    addTab(m_atoms, tr("Examples and atoms"));
    addTab(m_builder, tr("Build"));
    addTab(m_lessons, tr("Lessons"));

    connect(this, &QTabWidget::currentChanged, this, &LibraryPane::prepare);
    connect(m_atoms, &AtomList::done, this, &LibraryPane::done);
    for (const auto signal : {&QListWidget::clicked, &QListWidget::activated}) {
        connect(m_lessons, signal, this, [this](const QModelIndex& index) {
            if (isVisible()) {
                Q_EMIT done();
                Q_EMIT lessonChosen(index.row());
            }
        });
    }
}

void LibraryPane::prepare() {
    if (currentWidget() == m_builder) {
        m_builder->prepare();
    }
    if (currentWidget() == m_lessons && m_lessons->count() == 0) {
        for (const Lesson& lesson : builtInLessons()) {
            m_lessons->addItem(tr("%1.  %2").arg(m_lessons->count() + 1).arg(QString::fromStdString(lesson.title)));
        }
    }
}

void LibraryPane::open(Section section) {
    setCurrentIndex(static_cast<int>(section));
    section == Section::Atoms ? m_atoms->focusSearch() : currentWidget()->setFocus();
}

} // namespace warplens
