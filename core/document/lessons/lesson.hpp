#pragma once

// `docs/lessons.md` has the format of the files in `resources/lessons/`.

#include "core/document/document.hpp"
#include "core/views/common/result.hpp"

namespace warplens {

struct LessonStep {
    std::string text;  ///< With facts in braces.
    std::string input; ///< The name of its source. Steps that share one keep the reader's edits.
    Document document;
    std::string line; ///< A piece of the line of a kernel that it goes to.
    std::size_t pass = 0;
    std::string cell;               ///< As `--at` takes it.
    std::vector<std::string> grids; ///< The names of the grids that it shows. None stands for all.
    bool goesToFinding = false;
    bool showsInspector = false;
    bool showsForm = false;
    bool showsCode = false;
};

struct Lesson {
    std::string title;
    std::vector<LessonStep> steps;
};

/// Throws InputError.
[[nodiscard]] Lesson parseLesson(std::string_view text);
[[nodiscard]] std::vector<Lesson> builtInLessons();

/// Where the step goes in a trace of its input. If an edit has taken its line away, that is the reading's place.
[[nodiscard]] TracePlace placeOf(const LessonStep& step, const Result& result);
/// As much of the step's cell and thread as the figure has.
[[nodiscard]] Selection selectionOf(const LessonStep& step, const Figure& figure);

/// The numbers of the step's grids, as far as the figure has them.
[[nodiscard]] std::vector<std::size_t> gridsOf(const LessonStep& step, const Figure& figure);

} // namespace warplens
