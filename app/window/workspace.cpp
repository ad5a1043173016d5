#include "app/window/workspace.hpp"

#include "core/atoms/recognition.hpp"
#include "core/base/text.hpp"
#include "core/figure/build_figure.hpp"
#include "core/figure/layout_figure.hpp"
#include "core/figure/selection.hpp"

#include <algorithm>
#include <utility>

namespace warplens {

Workspace::Workspace(const Catalogue& catalogue, EvaluationOptions options)
    : m_catalogue(catalogue), m_options(std::move(options)) {}

void Workspace::setSource(std::string source) {
    m_source = std::move(source);
    Q_EMIT sourceChanged();
    refresh(Choice::Reconsider);
}

void Workspace::open(std::string source) {
    m_tile.clear();
    m_slice.clear();
    m_view.selection = {};
    setSource(std::move(source));
}

void Workspace::setTile(std::string tile) {
    m_tile = std::move(tile);
    refresh(Choice::Keep);
}

void Workspace::setSlice(std::vector<std::int64_t> slice) {
    m_slice = std::move(slice);
    refresh(Choice::Keep);
}

void Workspace::chooseAtom(std::string name) {
    m_chosenAtom = std::move(name);
    refresh(Choice::Keep);
}

void Workspace::select(const Selection& selection) {
    m_view.selection = selection;
    Q_EMIT viewChanged();
}

void Workspace::setColourBy(ColourBy colourBy) {
    m_view.colourBy = colourBy;
    Q_EMIT viewChanged();
}

void Workspace::setEvidence(std::optional<Evidence> evidence) {
    m_view.evidence = std::move(evidence);
    Q_EMIT viewChanged();
}

Claim Workspace::claim() const {
    if (m_error || !m_subject) {
        throw InputError("the source has an error");
    }
    if (!m_candidates.empty() && m_chosenAtom.empty()) {
        throw InputError("no atom has these layouts", "choose the instruction to check them against, above the figure");
    }
    return claimOf(*m_subject, m_chosenAtom, m_catalogue);
}

void Workspace::refresh(Choice choice) {
    const std::string before = m_identity;
    try {
        rebuild(choice);
        m_error.reset();
    } catch (const InputError& error) {
        m_error = error.diagnostic();
    } catch (const std::exception& error) {
        m_error = describeFailure(error); // The window, and the user's text, must outlive any mistake of ours.
    }
    if (m_identity != before) {
        m_view.evidence.reset();
        Q_EMIT subjectChanged();
    }
    Q_EMIT evaluated();
    Q_EMIT viewChanged();
}

void Workspace::rebuild(Choice choice) {
    Evaluation evaluation = evaluate(m_source, m_catalogue, m_options);
    const auto* const atom = evaluation.subject.get<MmaAtom>();
    const Recognition recognition =
        atom != nullptr && !atom->instruction ? recognise(atom->layouts, m_catalogue) : Recognition();
    m_candidates = recognition.candidates;
    if (choice == Choice::Reconsider) {
        m_chosenAtom = atomToOffer(recognition, m_chosenAtom);
    }
    const auto* const layout = evaluation.subject.get<ComposedLayout>();
    m_acceptsTile = layout != nullptr && layout->layout.rank() == 2 && !layout->swizzling;
    const bool usesTile = m_acceptsTile && !trimmed(m_tile).empty();
    const std::vector<std::int64_t> extents = warplens::sliceExtents(evaluation.subject);
    if (choice == Choice::Reconsider && extents != m_sliceExtents) {
        m_slice.clear();
    }
    m_slice.resize(extents.size());
    std::ranges::transform(m_slice, extents, m_slice.begin(), [](std::int64_t at, std::int64_t extent) {
        return std::max<std::int64_t>(0, std::min(at, extent - 1));
    });

    const FigureOptions options{usesTile ? std::optional(parseTile(m_tile)) : std::nullopt, m_chosenAtom, m_slice};
    m_figure = std::make_shared<const Figure>(buildFigure(evaluation, options, m_catalogue));
    m_sliceExtents = m_figure->slice.empty() ? std::vector<std::int64_t>() : extents;
    m_view.selection = m_figure->focus ? Selection{{}, m_figure->focus} : carriedOver(m_view.selection, *m_figure);
    m_identity = m_figure->title + m_chosenAtom + toString(evaluation.subject);
    m_subject = std::move(evaluation.subject);
}

} // namespace warplens
