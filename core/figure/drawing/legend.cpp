#include "core/figure/drawing/legend.hpp"

#include "core/base/text.hpp"
#include "core/figure/drawing/outlines.hpp"

#include <algorithm>

namespace warplens {
namespace {

/// Empty for labels that the figure explains itself.
std::string labelsExplained(const Grid& grid, const GridLook& look) {
    switch (look.labels.form) {
    case LabelForm::Offset:
        if (grid.holdsIndices) {
            return "The table holds indices.";
        }
        return grid.offsets()->holdsCoordinates() ? "Labels are coordinates." : "Labels are offsets.";
    case LabelForm::Chunk:
        return "Labels are chunks.";
    case LabelForm::Lines:
    case LabelForm::Stacked:
        if (look.labels.footnote == Footnote::None) {
            return "T is the thread, V its value.";
        }
        return look.labels.footnote == Footnote::Index ? "T is the thread, V its value, # the index."
                                                       : "T is the thread, V its value, then its register.";
    case LabelForm::ThreadLines:
    case LabelForm::Threads:
        return "T is the thread.";
    case LabelForm::None:
        if (look.blockLabels.size > 0 && !look.blockLabels.hasLetter) {
            return "Numbers are warps.";
        }
        if (look.blockLabels.size > 0) {
            return look.blockLabels.repeatSize > 0 ? "W is the warp, (i,j) the repeat of its atom." : "W is the warp.";
        }
        return {};
    default:
        return {};
    }
}

/// Of two sentences that start alike, the longer says it all.
void addSentence(std::vector<std::string>& sentences, const std::string& sentence) {
    const auto covers = [](std::string_view longer, std::string_view shorter) {
        return longer.starts_with(shorter.substr(0, shorter.size() - 1));
    };
    if (!sentence.empty() &&
        std::ranges::none_of(sentences, [&](const std::string& other) { return covers(other, sentence); })) {
        std::erase_if(sentences, [&](const std::string& other) { return covers(sentence, other); });
        sentences.push_back(sentence);
    }
}

} // namespace

Legend legendOf(const Figure& figure, const View& view, const Arrangement& arrangement) {
    std::vector<std::size_t> coloured;
    std::vector<std::string> sentences;
    std::vector<std::string> notes;
    for (std::size_t index = 0; index < figure.grids.size(); ++index) {
        const Grid& grid = figure.grids[index];
        const GridLook& look = arrangement.looks[index];
        if (!look.isShown) {
            continue;
        }
        addSentence(sentences, labelsExplained(grid, look));
        const bool namesWarps = !grid.rowGroups.empty() && grid.rowGroups.front().name.starts_with('W');
        addSentence(sentences, namesWarps ? "W is the warp." : "");
        addSentence(notes, look.labels.form != LabelForm::None ? figure.labelKey : "");
        addSentence(notes, !figure.lineKey.empty() && hasOutlines(figure, arrangement, index) ? figure.lineKey : "");
        // A grid of lanes or of threads is a legend itself.
        if (!grid.memory() && !grid.isFootprint && grid.isShaded) {
            coloured.push_back(index);
            const bool isShared = grid.ownership() != nullptr && grid.ownership()->maxOwners() > 1;
            const bool hasBands = isShared && (arrangement.colourBy == ColourBy::Warp || look.labels.rank > 0);
            addSentence(notes, hasBands ? "Bands: each owner holds all of it." : "");
        }
    }
    Legend legend = coloured.empty() ? Legend() : Colouring(figure, view, arrangement.colourBy).legend(coloured);
    addSentence(sentences, legend.caption.empty() ? "" : "Colour by " + legend.caption + ":");
    legend.caption = join(sentences, " ");
    legend.notes = std::move(notes);
    return legend;
}

} // namespace warplens
