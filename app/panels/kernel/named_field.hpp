#pragma once

#include <QLineEdit>

namespace warplens {

/// A field that has its name inside it, before the text. An empty one shows the guess that stands in for it.
class NamedField : public QLineEdit {
    Q_OBJECT

public:
    NamedField(const QString& objectName, const QString& name);

    /// Leaves alone what is being typed. It widens the field for a text such as `widest`.
    void fill(const std::string& text, const std::string& guess, const std::string& widest = {});
    /// The text, which then no longer counts as modified.
    [[nodiscard]] std::string take();
    /// Marks the field as one that must be filled in.
    void setNeeded(bool isNeeded) { restyle("needed", isNeeded); }

    [[nodiscard]] QSize sizeHint() const override;

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    /// Sets a property that the style sheet goes by.
    void restyle(const char* state, bool isOn);

    QString m_label;
    int m_textWidthPx = 0;
};

/// Lays fields out in rows, on columns of equal width. A field takes as many columns as it needs.
class FieldRows : public QWidget {
public:
    FieldRows();

    void add(NamedField* field);
    void clear();
    [[nodiscard]] const QList<NamedField*>& fields() const { return m_fields; }

    [[nodiscard]] int heightForWidth(int width) const override;

protected:
    bool event(QEvent* event) override;

private:
    /// The place of each field. That of a hidden one is empty.
    [[nodiscard]] QList<QRect> placesIn(int width) const;

    QList<NamedField*> m_fields;
};

} // namespace warplens
