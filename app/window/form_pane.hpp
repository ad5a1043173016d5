#pragma once

#include <QWidget>

namespace warplens {

class BanksForm;
class CompareForm;
class KernelPane;
class Workspace;

/// Shows the form of the present view, if that has one. The Tab key goes through it as one reads it.
class FormPane : public QWidget {
    Q_OBJECT

public:
    explicit FormPane(Workspace& workspace);

    [[nodiscard]] bool hasForm() const;
    /// What the form needs at that width, or -1 if it takes what it gets.
    [[nodiscard]] int heightForWidth(int width) const override;
    [[nodiscard]] KernelPane& kernel() const { return *m_kernel; }
    void focusFirstField();

Q_SIGNALS:
    void reported(const QString& message);
    /// A form has edited that line of the source.
    void edited(int line);

protected:
    bool focusNextPrevChild(bool next) override;

private:
    [[nodiscard]] QList<QWidget*> fieldsInReadingOrder() const;
    void chooseForm();
    void refresh();

    Workspace& m_workspace;
    BanksForm* m_banks;
    CompareForm* m_compare;
    QWidget* m_scroller;
    KernelPane* m_kernel;
};

} // namespace warplens
