#include "app/widgets/dialogs.hpp"

#include "app/platform/files/inputs.hpp"
#include "app/widgets/appearance.hpp"
#include "core/figure/model/navigation.hpp"

#include <QApplication>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QLabel>
#include <QLineEdit>
#include <QMessageBox>
#include <QVBoxLayout>

namespace warplens {
namespace {

int ask(QWidget* parent, const QString& title, const QString& text, QMessageBox::StandardButtons buttons,
        Qt::TextFormat format = Qt::PlainText) {
    QMessageBox box(format == Qt::PlainText ? QMessageBox::Warning : QMessageBox::NoIcon, title, {}, buttons, parent);
    box.setTextFormat(format);
    box.setText(text);
    return box.exec();
}

} // namespace

WaitCursor::WaitCursor() {
    QApplication::setOverrideCursor(Qt::WaitCursor);
}

WaitCursor::~WaitCursor() {
    QApplication::restoreOverrideCursor();
}

void complain(QWidget* parent, const QString& title, const InputError& error) {
    ask(parent, "warplens", title + ":\n" + QString::fromStdString(describe(error.diagnostic(), asFields)) + '.',
        QMessageBox::Ok);
}

QString askWhereToSave(QWidget* parent, const QString& title, const QString& suggestion, const QString& kind,
                       const QString& ending) {
    const QFileInfo suggested(suggestion + '.' + ending);
    QFileDialog dialog(parent, title, suggested.path(), QString("%1 (*.%2)").arg(kind, ending));
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    dialog.setDefaultSuffix(ending);
    dialog.selectFile(suggested.fileName());
    return dialog.exec() == QDialog::Accepted ? dialog.selectedFiles().value(0) : QString();
}

void requireNoneOf(const QStringList& inputs, const QString& output) {
    for (const QString& input : inputs) {
        if (isSameFile(output.toStdString(), input.toStdString())) {
            throw InputError("that would replace a file which the figure is made from", "choose another name");
        }
    }
}

Unsaved askAboutUnsaved(QWidget* parent, const QString& name) {
    const int answer = ask(parent, "warplens", QObject::tr("Save the changes to “%1”?").arg(name),
                           QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    if (answer == QMessageBox::Save) {
        return Unsaved::Save;
    }
    return answer == QMessageBox::Discard ? Unsaved::Discard : Unsaved::Cancel;
}

std::optional<Selection> askWhereToGo(QWidget* parent, const Figure& figure) {
    QDialog dialog(parent);
    dialog.setWindowTitle(QObject::tr("Go To"));
    auto* const field = new QLineEdit;
    field->setObjectName("target");
    auto* const label = new QLabel(QObject::tr("A cell, as in %1:0,1, or a thread, as in T5")
                                       .arg(QString::fromStdString(figure.grids.back().name)));
    label->setBuddy(field);
    QLabel* const problem = plainLabel("targetProblem");
    problem->setContentsMargins(6, 4, 6, 4);
    problem->hide();
    auto* const buttons = new QDialogButtonBox(QDialogButtonBox::Ok | QDialogButtonBox::Cancel);
    auto* const layout = new QVBoxLayout(&dialog);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addStrut(340);
    for (QWidget* widget : std::initializer_list<QWidget*>{label, field, problem, buttons}) {
        layout->addWidget(widget);
    }

    std::optional<Selection> target;
    QObject::connect(buttons, &QDialogButtonBox::rejected, &dialog, &QDialog::reject);
    QObject::connect(buttons, &QDialogButtonBox::accepted, &dialog, [&] {
        try {
            target = parseTarget(figure, field->text().toStdString());
            dialog.accept();
        } catch (const InputError& error) {
            showProblem(*problem, QString::fromStdString(describe(error.diagnostic(), asFields)));
        }
    });
    dialog.exec();
    return target;
}

void showControls(QWidget* parent) {
    QString html = "<table cellpadding=3>";
    for (const auto& [control, effect] : {std::pair("Wheel, pinch", "zoom at the cursor"),
                                          {"Drag, Shift+wheel, Shift+arrows", "pan"},
                                          {"Click", "select a cell, or a thread or warp of the legend"},
                                          {"Double click", "show one grid alone, or all again"},
                                          {"Arrows, Home, End, Page Up, Page Down", "move over the cells"},
                                          {"Esc", "select nothing"},
                                          {"Tab or Enter, in the list of completions", "take the word"}}) {
        html += QString("<tr><td><nobr><b>%1</b></nobr></td><td><nobr>%2</nobr></td></tr>")
                    .arg(QObject::tr(control), QObject::tr(effect));
    }
    ask(parent, QObject::tr("Mouse and Keys"),
        html + "</table><p>" + QObject::tr("The menus show all other shortcuts."), QMessageBox::Ok, Qt::RichText);
}

void showAbout(QWidget* parent) {
    ask(parent, QObject::tr("About warplens"),
        QObject::tr(
            "<p><b>warplens %1</b><p>Shows which GPU thread touches which element, and proves it on a real GPU.")
            .arg(QApplication::applicationVersion()),
        QMessageBox::Ok, Qt::RichText);
}

} // namespace warplens
