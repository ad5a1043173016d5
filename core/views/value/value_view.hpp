#pragma once

#include "core/views/common/view_type.hpp"

namespace warplens {

/// The source's value, and the choices that it offers.
struct ValueAnalysis : Analysis {
    explicit ValueAnalysis(Evaluation evaluated) : evaluation(std::move(evaluated)) {}

    Evaluation evaluation;
    bool acceptsTile = false;               ///< It is a layout that can be read as thread/value.
    std::vector<std::int64_t> sliceExtents; ///< The sizes of the modes that can be sliced.
    std::vector<std::string> candidates;    ///< The atoms that a printed block could be a claim about.
};

/// Draws a layout, an MMA or a copy, whichever the source's value is.
extern const ViewType valueView;

} // namespace warplens
