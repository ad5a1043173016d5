#include "app/export/export_dialog.hpp"

#include "app/export/clipboard.hpp"
#include "app/model/preferences.hpp"
#include "app/model/workspace.hpp"
#include "app/platform/files/files.hpp"
#include "app/widgets/appearance.hpp"
#include "app/widgets/dialogs.hpp"
#include "core/base/display.hpp"
#include "core/base/text.hpp"
#include "core/document/embedding.hpp"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileInfo>
#include <QFormLayout>
#include <QLabel>
#include <QPushButton>

namespace warplens {
namespace {

constexpr QSize previewSize(520, 420);
constexpr int sideWidthPx = 270;
constexpr int fragmentRow = 4; ///< In the list of formats, after those of Format.
constexpr int wholePart = -1;  ///< Any other part is a grid's number.
constexpr int visiblePart = -2;

} // namespace

ExportDialog::ExportDialog(const Workspace& workspace, Preferences& preferences, const QString& path, QWidget* parent)
    : QDialog(parent), m_figure(workspace.figure()), m_view(workspace.view()),
      m_document(forEmbedding(workspace.documentOfFigure())), m_preferences(preferences),
      m_name(path.isEmpty() ? "figure" : QFileInfo(path).completeBaseName()), m_inputs(workspace.headerFiles() << path),
      m_format(new QComboBox), m_part(new QComboBox), m_scale(new QDoubleSpinBox),
      m_hasSource(new QCheckBox(tr("Include the source"))), m_hasSelection(new QCheckBox(tr("Show the selection"))),
      m_isOnWhite(new QCheckBox(tr("On white paper"))), m_inventory(plainLabel("inventory")), m_preview(new QLabel),
      m_size(plainLabel("size")), m_problem(plainLabel("exportProblem")) {
    setWindowTitle(tr("Export Figure"));
    m_preview->setObjectName("preview");
    m_preview->setAccessibleName(tr("Preview"));
    m_preview->setAlignment(Qt::AlignCenter);
    m_preview->setFixedSize(previewSize + QSize(16, 16));
    m_size->setProperty("quiet", true);
    m_problem->setContentsMargins(6, 4, 6, 4);
    auto* const form = new QFormLayout;
    addFields(*form);

    auto* const buttons = new QHBoxLayout;
    const auto addButton = [&](const QString& text, const char* object, const auto& action) {
        auto* const button = new QPushButton(text);
        button->setObjectName(object);
        connect(button, &QPushButton::clicked, this, action);
        buttons->addWidget(button);
        return button;
    };
    addButton(tr("Cancel"), "cancel", [this] { reject(); });
    addButton(tr("Copy"), "copy", [this] { deliver({}); });
    QPushButton* const saveButton = addButton(tr("Save…"), "save", [this] { save(); });
    saveButton->setProperty("primary", true);

    auto* const side = new QVBoxLayout;
    side->addLayout(form);
    side->addWidget(m_size);
    side->addWidget(m_problem);
    side->addStretch();
    side->addLayout(buttons);
    side->addStrut(sideWidthPx);
    auto* const layout = new QHBoxLayout(this);
    layout->setSpacing(14);
    layout->setSizeConstraint(QLayout::SetFixedSize);
    layout->addWidget(m_preview);
    layout->addLayout(side);
    saveButton->setDefault(true);
    m_hasSelection->setVisible(!m_view.selection.empty());
    m_isOnWhite->setVisible(m_view.theme == Theme::Dark);
    refresh();
}

void ExportDialog::addFields(QFormLayout& form) {
    m_format->setObjectName("format");
    m_format->addItems({tr("PNG"), tr("SVG"), tr("PDF"), tr("LaTeX document"), tr("LaTeX to \\input")});
    m_format->setCurrentIndex(std::clamp(m_preferences.value("export/format").toInt(), 0, fragmentRow));
    m_part->setObjectName("part");
    m_part->addItem(tr("the whole figure"), wholePart);
    if (m_document.viewpoint) {
        m_part->addItem(tr("the visible part"), visiblePart);
    }
    for (int grid = 0; m_figure->grids.size() > 1 && grid < std::ssize(m_figure->grids); ++grid) {
        m_part->addItem(tr("only %1").arg(QString::fromStdString(m_figure->grids[grid].name)), grid);
    }
    m_scale->setObjectName("scale");
    m_scale->setRange(Page::minScale, Page::maxScale);
    m_scale->setSingleStep(0.25);
    m_scale->setSuffix(" ×");
    m_scale->setValue(1);
    m_scale->setKeyboardTracking(false);
    m_hasSource->setObjectName("hasSource");
    // It is not remembered, lest the next picture carry another source unnoticed.
    m_hasSource->setToolTip(tr("Opening the picture in warplens then restores this view."));
    constexpr std::size_t maxListed = 12;
    const std::vector<std::string> inventory = inventoryOf(m_document);
    m_inventory->setText(tr("Whoever gets the picture can read:\n• %1")
                             .arg(QString::fromStdString(join(abridged(inventory, maxListed), "\n• "))));
    m_inventory->setToolTip(toToolTip(QString::fromStdString(join(inventory, "; "))));
    m_inventory->setProperty("severity", "warning");
    m_inventory->setContentsMargins(6, 4, 6, 4);
    m_inventory->setFixedWidth(sideWidthPx);
    m_hasSelection->setChecked(true);
    m_isOnWhite->setChecked(true);
    form.addRow(tr("&Format"), m_format);
    form.addRow(tr("&Part"), m_part);
    form.addRow(tr("&Scale"), m_scale);
    form.addRow(m_hasSource);
    form.addRow(m_inventory);
    form.addRow(m_hasSelection);
    form.addRow(m_isOnWhite);

    connect(m_format, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    connect(m_part, &QComboBox::currentIndexChanged, this, &ExportDialog::refresh);
    connect(m_scale, &QDoubleSpinBox::valueChanged, this, &ExportDialog::refresh);
    connect(m_hasSelection, &QCheckBox::toggled, this, [this](bool isShown) {
        m_document.selection = isShown ? m_view.selection : Selection();
        refresh();
    });
    connect(m_hasSource, &QCheckBox::toggled, this, &ExportDialog::refresh);
    connect(m_isOnWhite, &QCheckBox::toggled, this, &ExportDialog::refresh);
}

View ExportDialog::view() const {
    View view = m_view;
    view.selection = m_document.selection;
    view.theme = m_isOnWhite->isChecked() ? Theme::Light : view.theme;
    if (const int part = m_part->currentData().toInt(); part >= 0) {
        view.onlyGrids = {static_cast<std::size_t>(part)};
    }
    return view;
}

ExportOptions ExportDialog::options() const {
    const bool isFragment = m_format->currentIndex() == fragmentRow;
    return {isFragment ? Format::Latex : static_cast<Format>(m_format->currentIndex()),
            {m_scale->value(), m_part->currentData().toInt() == visiblePart ? m_document.viewpoint : std::nullopt},
            isFragment ? LatexForm::Fragment : LatexForm::Standalone,
            m_hasSource->isChecked() && canCarrySource(static_cast<Format>(m_format->currentIndex()))
                ? std::optional(m_document)
                : std::nullopt};
}

void ExportDialog::refresh() {
    const ExportOptions chosen = options();
    const View shown = view();
    m_hasSource->setEnabled(canCarrySource(chosen.format));
    m_inventory->setVisible(chosen.document.has_value());
    const Page page(*m_figure, shown, mediumOf(chosen.format), chosen.page);
    const QSizeF units(page.size().width, page.size().height);
    const double ratio = devicePixelRatioF();
    const double fitting =
        std::min({previewSize.width() / units.width(), previewSize.height() / units.height(), 1.0}) * ratio;
    // Drawn larger and then shrunk, since lines and letters are at least a pixel wide.
    QImage image = imageOf(page, std::min(2 * ratio, 4 * fitting));
    image = image.scaled((units * fitting).toSize(), Qt::IgnoreAspectRatio, Qt::SmoothTransformation);
    image.setDevicePixelRatio(ratio);
    m_preview->setPixmap(QPixmap::fromImage(image));

    const auto spelt = [&](double perUnit, int digits) {
        return QString("%1 × %2")
            .arg(units.width() * perUnit, 0, 'f', digits)
            .arg(units.height() * perUnit, 0, 'f', digits);
    };
    if (chosen.format == Format::Png || chosen.format == Format::Svg) {
        m_size->setText(
            tr("%1 pixels").arg(spelt(chosen.format == Format::Png ? page.pixelsPerUnit() : page.scale(), 0)));
    } else {
        m_size->setText(tr("%1 cm").arg(spelt(page.pointsPerUnit() / 72 * 2.54, 1)));
    }
    showProblem(*m_problem, QString::fromStdString(page.remark()), Severity::Warning);
}

void ExportDialog::save() {
    const QString ending = QString::fromStdString(std::string(formatNames[options().format]));
    const QString folder = m_preferences.value("export/folder").toString();
    const QString path = askWhereToSave(this, windowTitle(), (folder.isEmpty() ? "" : folder + '/') + m_name,
                                        m_format->currentText(), ending);
    if (!path.isEmpty()) {
        m_preferences.setValue("export/folder", QFileInfo(path).absolutePath());
        deliver(path);
    }
}

void ExportDialog::deliver(const QString& path) {
    m_preferences.setValue("export/format", m_format->currentIndex());
    try {
        const WaitCursor waiting;
        ExportOptions chosen = options();
        // An ending that the user typed outweighs the list.
        if (const std::string ending = QFileInfo(path).suffix().toLower().toStdString();
            std::ranges::count(formatNames.words, ending) > 0) {
            chosen.format = formatNames.parse(ending);
        }
        const std::string bytes = exportFigure(*m_figure, view(), chosen).bytes;
        if (path.isEmpty()) {
            copyToClipboard(bytes, chosen.format);
        } else {
            requireNoneOf(m_inputs, path);
            writeFile(path.toStdString(), bytes);
        }
        m_outcome =
            path.isEmpty() ? tr("Copied the figure as %1").arg(m_format->currentText()) : tr("Exported %1").arg(path);
        accept();
    } catch (const InputError& error) {
        showProblem(*m_problem, QString::fromStdString(describe(error.diagnostic(), asFields)));
    }
}

} // namespace warplens
