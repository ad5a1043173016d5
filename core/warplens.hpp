#pragma once

// The core for other programs, installed as <warplens/warplens.hpp>. `docs/library.md` lists what later releases keep.

#include "core/cute/algebra/coalesce.hpp"
#include "core/cute/algebra/composition.hpp"
#include "core/cute/algebra/inverse.hpp"
#include "core/cute/algebra/tiling.hpp"
#include "core/cute/layout/coordinates.hpp"
#include "core/figure/output/json_output.hpp"
#include "core/figure/output/latex.hpp"
#include "core/figure/output/svg.hpp"
#include "core/figure/output/text_output.hpp"
#include "core/lang/eval/evaluator.hpp"
#include "core/views/value/build_figure.hpp"
