#pragma once

#include "core/drawing/page.hpp"

#include <string>

namespace warplens {

/// A LaTeX document of one page, cropped to the figure. It needs only pdflatex and PGF.
[[nodiscard]] std::string toLatex(const Page& page);

} // namespace warplens
