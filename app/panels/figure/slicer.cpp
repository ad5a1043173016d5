#include "app/panels/figure/slicer.hpp"

#include "app/model/workspace.hpp"
#include "core/views/value/value_view.hpp"

#include <QHBoxLayout>
#include <QLabel>
#include <QSpinBox>

#include <algorithm>
#include <limits>

namespace warplens {
namespace {

constexpr qsizetype maxBoxes = 6;

} // namespace

Slicer::Slicer(Workspace& workspace, QWidget* parent) : QWidget(parent), m_workspace(workspace), m_more(new QLabel) {
    auto* const row = new QHBoxLayout(this);
    row->setContentsMargins({});
    row->setSpacing(5);
    row->addWidget(new QLabel(tr("Slice")));
    while (m_boxes.size() < maxBoxes) {
        auto* const box = new QSpinBox;
        box->setObjectName(QString("mode%1").arg(m_boxes.size() + 2));
        box->setAccessibleName(tr("Mode %1").arg(m_boxes.size() + 2));
        box->setToolTip(box->accessibleName());
        connect(box, &QSpinBox::valueChanged, this, &Slicer::apply);
        row->addWidget(box);
        m_boxes.append(box);
    }
    m_more->setToolTip(tr("Slice the layout in the source to see other parts of these modes"));
    row->addWidget(m_more);
    refresh();
    connect(&workspace, &Workspace::evaluated, this, &Slicer::refresh);
}

void Slicer::refresh() {
    const auto* const value = m_workspace.result().analysisAs<ValueAnalysis>();
    const bool isSliced =
        value != nullptr && m_workspace.figure() && m_workspace.figure()->slice.size() == value->sliceExtents.size();
    const std::vector<std::int64_t> extents = isSliced ? value->sliceExtents : std::vector<std::int64_t>();
    for (qsizetype mode = 0; mode < m_boxes.size(); ++mode) {
        QSpinBox* const box = m_boxes[mode];
        box->setVisible(mode < std::ssize(extents));
        if (mode < std::ssize(extents)) {
            const QSignalBlocker blocker(box);
            box->setMaximum(
                static_cast<int>(std::min<std::int64_t>(extents[mode] - 1, std::numeric_limits<int>::max())));
            box->setSuffix(tr(" of %1").arg(extents[mode]));
            box->setValue(static_cast<int>(m_workspace.figure()->slice[mode]));
        }
    }
    m_more->setText(tr("and %1 more at 0").arg(std::ssize(extents) - maxBoxes));
    m_more->setVisible(std::ssize(extents) > maxBoxes);
    setVisible(!extents.empty());
}

void Slicer::apply() {
    std::vector<std::int64_t> slice(m_boxes.size());
    std::ranges::transform(m_boxes, slice.begin(), &QSpinBox::value);
    m_workspace.setSlice(std::move(slice));
}

} // namespace warplens
