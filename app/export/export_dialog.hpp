#pragma once

#include "app/export/export_job.hpp"

#include <QDialog>

class QCheckBox;
class QComboBox;
class QDoubleSpinBox;
class QFormLayout;
class QLabel;

namespace warplens {

class Preferences;
class Workspace;

/// Asks what to export and how, shows it, and saves or copies it. The figure is the one there was when it opened.
class ExportDialog : public QDialog {
public:
    /// `path` is the file that the figure came from, if any.
    ExportDialog(const Workspace& workspace, Preferences& preferences, const QString& path, QWidget* parent);

    /// What was done, for the status bar.
    [[nodiscard]] const QString& outcome() const { return m_outcome; }

private:
    void addFields(QFormLayout& form);
    [[nodiscard]] View view() const;
    [[nodiscard]] ExportOptions options() const;
    void refresh();
    void showPreview(const Preview& preview);
    void save();
    /// To the clipboard if `path` is empty.
    void deliver(const QString& path);

    std::shared_ptr<const Figure> m_figure;
    View m_view;
    Document m_document;
    Preferences& m_preferences;
    QString m_name;
    QStringList m_inputs; ///< The files that an export must not replace.
    QString m_outcome;
    QComboBox* m_format;
    QComboBox* m_paper;
    QComboBox* m_part;
    QDoubleSpinBox* m_scale;
    QCheckBox* m_hasTitle;
    QCheckBox* m_hasLegend;
    QCheckBox* m_hasSource;
    QCheckBox* m_hasSelection;
    QCheckBox* m_isOnWhite;
    QLabel* m_inventory;
    QLabel* m_preview;
    QLabel* m_size;
    QLabel* m_problem;
    QWidget* m_controls; ///< Disabled while the export is being made.
    ExportJob m_job;
};

} // namespace warplens
