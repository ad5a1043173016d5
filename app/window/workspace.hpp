#pragma once

#include "core/atoms/catalogue.hpp"
#include "core/figure/figure.hpp"
#include "core/lang/evaluator.hpp"
#include "gpu/probes/claim.hpp"

#include <QObject>

#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace warplens {

/// What the window is showing. Widgets change it and follow its signals; they never talk to each other.
class Workspace : public QObject {
    Q_OBJECT

public:
    explicit Workspace(const Catalogue& catalogue, EvaluationOptions options = {});

    /// An edit: the choices made for the earlier text stay, as far as they still apply.
    void setSource(std::string source);
    /// Other text altogether: tile, slice and selection start afresh.
    void open(std::string source);
    /// Such as "16x8"; empty to show a layout's offsets.
    void setTile(std::string tile);
    /// Coordinates for a layout's modes past the second. They are cut down to what the layout has.
    void setSlice(std::vector<std::int64_t> slice);
    /// Names the instruction behind a printed block.
    void chooseAtom(std::string name);
    void select(const Selection& selection);
    void setColourBy(ColourBy colourBy);
    void setEvidence(std::optional<Evidence> evidence);

    [[nodiscard]] const Catalogue& catalogue() const { return m_catalogue; }
    [[nodiscard]] const std::string& source() const { return m_source; }
    [[nodiscard]] const std::string& tile() const { return m_tile; }
    /// While there is an error, the figure is the last good one. It is null until there has been one.
    [[nodiscard]] const std::optional<Diagnostic>& error() const { return m_error; }
    [[nodiscard]] const std::shared_ptr<const Figure>& figure() const { return m_figure; }
    [[nodiscard]] const View& view() const { return m_view; }

    [[nodiscard]] bool acceptsTile() const { return m_acceptsTile; }
    /// The sizes of the modes that can be sliced.
    [[nodiscard]] const std::vector<std::int64_t>& sliceExtents() const { return m_sliceExtents; }
    /// The atoms that a printed block could be a claim about; empty for any other input.
    [[nodiscard]] const std::vector<std::string>& candidates() const { return m_candidates; }
    [[nodiscard]] const std::string& chosenAtom() const { return m_chosenAtom; }

    /// What the verify button would check. Throws InputError, with the reason, if there is nothing.
    [[nodiscard]] Claim claim() const;

Q_SIGNALS:
    void sourceChanged();
    /// The figure, the error or the choices changed.
    void evaluated();
    /// The figure now shows something else, so no earlier measurement applies to it.
    void subjectChanged();
    void viewChanged();

private:
    enum class Choice : bool { Keep, Reconsider };

    void refresh(Choice choice);
    void rebuild(Choice choice);

    const Catalogue& m_catalogue;
    EvaluationOptions m_options;
    std::string m_source;
    std::string m_tile;
    std::vector<std::int64_t> m_slice;
    std::vector<std::int64_t> m_sliceExtents;
    std::string m_chosenAtom;
    std::vector<std::string> m_candidates;
    bool m_acceptsTile = false;
    std::optional<Diagnostic> m_error;
    std::optional<Value> m_subject;
    std::string m_identity; ///< Equal for two figures that make the same claim.
    std::shared_ptr<const Figure> m_figure;
    View m_view;
};

} // namespace warplens
