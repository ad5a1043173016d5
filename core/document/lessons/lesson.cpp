#include "core/document/lessons/lesson.hpp"

#include "core/base/resources.hpp"
#include "core/base/text.hpp"
#include "core/document/member.hpp"
#include "core/figure/model/selection.hpp"
#include "core/kernel/replay/timeline.hpp"
#include "core/views/trace/trace_view.hpp"

namespace warplens {
namespace {

/// A step's settings are laid over those of its source.
LessonStep stepOf(const Json& own, std::string_view text, const std::map<std::string, Json>& sources) {
    const Member settings(own, "step");
    LessonStep step{std::string(trimmed(text)), settings["use"].text()};
    const auto source = sources.find(step.input);
    if (source == sources.end()) {
        throw InputError("a lesson has no source called " + step.input);
    }
    Json whole = source->second;
    whole.merge_patch(own);
    step.document = parseDocument(dumped(whole));
    step.line = settings.textOr("line");
    step.pass = settings.countOr("pass", 0);
    step.cell = settings.textOr("at");
    step.goesToFinding = own.value("finding", false);
    step.grids = settings.textsOf("grids");
    step.showsInspector = own.value("inspector", false);
    step.showsForm = own.value("form", false);
    step.showsCode = own.value("code", false);
    return step;
}

} // namespace

Lesson parseLesson(std::string_view text) {
    constexpr std::string_view mark = "\n== ";
    Lesson lesson{std::string(trimmed(text.substr(1, text.find('\n'))))};
    std::map<std::string, Json> sources;
    for (std::size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, at + 1)) {
        const std::string_view section = text.substr(at + mark.size(), text.find(mark, at + 1) - at - mark.size());
        const std::string_view head = section.substr(0, section.find('\n'));
        const std::size_t brace = std::min(head.find('{'), head.size());
        const std::vector<std::string_view> words = split(head.substr(0, brace), " ");
        Json settings = brace < head.size() ? parsedJson(head.substr(brace), {}, OnBadJson::Discard) : Json::object();
        if (!settings.is_object() || words.empty()) {
            throw InputError("a lesson has the malformed heading " + shortened(head, 80));
        }
        if (words.front() == "source") {
            settings.update({{"format", "warplens"},
                             {"version", documentVersion},
                             {"source", trimmed(section.substr(head.size()))}});
            sources[std::string(words.back())] = std::move(settings);
        } else {
            lesson.steps.push_back(stepOf(settings, section.substr(head.size()), sources));
        }
    }
    return lesson;
}

std::vector<Lesson> builtInLessons() {
    std::vector<Lesson> lessons(lessonResources().size());
    std::ranges::transform(lessonResources(), lessons.begin(), parseLesson, &Resource::text);
    return lessons;
}

TracePlace placeOf(const LessonStep& step, const Result& result) {
    TracePlace place = result.recipe.plan.place;
    const std::string_view source = result.recipe.source;
    const std::size_t at = step.line.empty() ? std::string_view::npos : source.find(step.line);
    if (at != std::string_view::npos && traceOf(result).timeline) {
        const std::int64_t line = lineAt(source, at);
        const std::span<const trace::TraceStep> steps = traceOf(result).timeline->steps();
        for (std::size_t i = 0; i < steps.size(); ++i) {
            place.step = steps[i].line == line && steps[i].pass <= step.pass ? i : place.step;
        }
    }
    return place;
}

Selection selectionOf(const LessonStep& step, const Figure& figure) {
    try {
        return step.cell.empty() ? carriedOver(step.document.selection, figure)
                                 : selectCell(figure, parseCell(figure, step.cell));
    } catch (const InputError&) {
        return {};
    }
}

std::vector<std::size_t> gridsOf(const LessonStep& step, const Figure& figure) {
    std::vector<std::size_t> grids;
    for (std::size_t grid = 0; grid < figure.grids.size(); ++grid) {
        if (std::ranges::count(step.grids, figure.grids[grid].name) > 0) {
            grids.push_back(grid);
        }
    }
    return grids.size() < figure.grids.size() ? grids : std::vector<std::size_t>();
}

} // namespace warplens
