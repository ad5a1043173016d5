#include "core/document/document.hpp"

#include "core/base/text.hpp"
#include "core/document/member.hpp"
#include "core/document/plan_json.hpp"
#include "core/views/trace/trace_view.hpp"
#include "core/views/view_table.hpp"

#include <fmt/core.h>

#include <limits>

namespace warplens {
namespace {

constexpr int maxJsonDepth = 32;

class OptionWriter : public OptionFields {
public:
    explicit OptionWriter(Json& json) : m_json(json) {}

    void field(const char* key, std::string& text) override {
        if (!text.empty()) {
            m_json[key] = text;
        }
    }
    void field(const char* key, std::vector<std::string>& texts) override { m_json[key] = texts; }
    void field(const char* key, bool& flag) override { m_json[key] = flag; }
    void field(const char* key, std::size_t& count) override { m_json[key] = count; }
    void field(const char* key, std::optional<std::size_t>& count) override {
        if (count) {
            m_json[key] = *count;
        }
    }

private:
    Json& m_json;
};

class OptionReader : public OptionFields {
public:
    explicit OptionReader(const Member& json) : m_json(json) {}

    void field(const char* key, std::string& text) override { text = m_json.textOr(key); }
    void field(const char* key, std::vector<std::string>& texts) override { texts = m_json.textsOf(key); }
    void field(const char* key, bool& flag) override {
        const std::optional<Member> found = m_json.find(key);
        flag = found ? found->flag() : flag;
    }
    void field(const char* key, std::size_t& count) override {
        count = m_json.countOr(key, static_cast<std::int64_t>(count));
    }
    void field(const char* key, std::optional<std::size_t>& count) override {
        if (const std::optional<Member> found = m_json.find(key)) {
            count = found->count();
        }
    }

private:
    const Member& m_json;
};

void exchangeAll(ViewOptions& options, OptionFields& fields) {
    for (const ViewType* view : viewTypes()) {
        if (view->options != nullptr) {
            view->options->exchange(options, fields);
        }
    }
}

/// The format calls a view with its options a study.
Json studyJsonOf(const std::string& view, ViewOptions options) {
    Json json{{"view", view}};
    OptionWriter writer(json);
    exchangeAll(options, writer);
    return json;
}

/// The selected cell, the zoom and the pinned figure take their unknown members with them when they go.
void restore(Json& json, const Json& unknown, std::string_view parent = {}) {
    for (const auto& [key, value] : unknown.get_ref<const Json::object_t&>()) {
        if (const auto known = json.find(key); known != json.end()) {
            if (known->is_object() && value.is_object()) {
                restore(*known, value, key);
            }
        } else if (parent == "view" ? key != "cell" && key != "zoom" : !parent.empty() || key != "pinned") {
            json[key] = value;
        }
    }
}

/// `unknown` has the recipe's unknown members.
Json jsonOf(const Recipe& recipe, const Json& unknown) {
    Json json{{"source", recipe.source}};
    const auto addUnlessEmpty = [&](const char* key, const auto& value) {
        if (!value.empty()) {
            json[key] = value;
        }
    };
    if (recipe.options.dialect) {
        json["dialect"] = dialectNames[*recipe.options.dialect];
    }
    if (recipe.options.architecture != Architecture()) {
        json["arch"] = toString(recipe.options.architecture);
    }
    addUnlessEmpty("defines", recipe.options.definitions);
    addUnlessEmpty("macros", recipe.options.macros);
    addUnlessEmpty("select", recipe.options.select);
    addUnlessEmpty("tile", recipe.tile);
    addUnlessEmpty("slice", recipe.slice);
    addUnlessEmpty("atom", recipe.atom);
    addUnlessEmpty("smem", recipe.route.layouts);
    addUnlessEmpty("copies", recipe.route.copies);
    const TracePlan& plan = recipe.plan;
    const bool hasPlan =
        !plan.launches.empty() || !plan.headers.empty() || !plan.includeFolders.empty() || unknown.contains("trace");
    if (recipe.view != defaultView || recipe.viewOptions != ViewOptions() || hasPlan || unknown.contains("study")) {
        json["study"] = studyJsonOf(recipe.view, recipe.viewOptions);
    }
    if (hasPlan) {
        json["trace"] = planJsonOf(recipe.plan);
    }
    return json;
}

Json viewJsonOf(const Document& document) {
    Json json{{"colour", colourByNames[document.colourBy]}, {"palette", paletteNames[document.palette]}};
    if (!document.focus.empty()) {
        json["focus"] = document.focus.text();
    }
    if (const std::optional<CellRef>& ref = document.selection.cell) {
        json["cell"] = {{"grid", ref->grid}, {"row", ref->cell.row}, {"col", ref->cell.col}};
    }
    if (document.selection.thread) {
        json["thread"] = *document.selection.thread;
    }
    if (const std::optional<Viewpoint>& zoom = document.viewpoint) {
        json["zoom"] = {{"grid", zoom->grid},   {"row", zoom->row},
                        {"col", zoom->col},     {"cell_height", zoom->cellHeight},
                        {"width", zoom->width}, {"height", zoom->height}};
    }
    return json;
}

Recipe recipeOf(const Member& json) {
    Recipe recipe{.source = withPlainLineEnds(json["source"].text()),
                  .options = EvaluationOptions{.select = json.textOr("select")},
                  .tile = json.textOr("tile"),
                  .atom = json.textOr("atom")};
    if (const std::optional<Member> dialect = json.find("dialect")) {
        recipe.options.dialect = dialectNames.parse(dialect->text());
    }
    recipe.options.architecture = json.architectureOr("arch", {});
    recipe.options.definitions = json.textsOf("defines");
    recipe.options.macros = json.textsOf("macros");
    recipe.route = {json.textsOf("smem"), json.textsOf("copies")};
    if (const std::optional<Member> plan = json.find("trace")) {
        recipe.plan = planOf(*plan);
        recipe.view = traceView.name;
    }
    for (const Member& coordinate : json.itemsOf("slice")) {
        recipe.slice.push_back(coordinate.count(std::numeric_limits<std::int64_t>::max()));
    }
    if (const std::optional<Member> study = json.find("study")) {
        recipe.view = viewNamed((*study)["view"].text()).name;
        OptionReader reader(*study);
        exchangeAll(recipe.viewOptions, reader);
    }
    return recipe;
}

void readView(Document& document, const Member& json) {
    document.colourBy = colourByNames.parse(json.textOr("colour", colourByNames[document.colourBy]));
    document.palette = paletteNames.parse(json.textOr("palette", paletteNames[document.palette]));
    document.focus = Focus(json.textOr("focus"));
    if (const std::optional<Member> found = json.find("cell")) {
        const Member& cell = *found;
        document.selection.cell = {static_cast<std::size_t>(cell["grid"].count()),
                                   {cell["row"].count(), cell["col"].count()}};
    }
    if (const std::optional<Member> thread = json.find("thread")) {
        document.selection.thread = static_cast<std::int32_t>(thread->count());
    }
    if (const std::optional<Member> found = json.find("zoom")) {
        const Member& zoom = *found;
        constexpr double farthest = 1e20;
        constexpr double maxViewPx = 32768;
        document.viewpoint = {static_cast<std::size_t>(zoom["grid"].count()),
                              zoom["row"].number(-farthest, farthest),
                              zoom["col"].number(-farthest, farthest),
                              zoom["cell_height"].number(1e-13, Viewpoint::maxCellHeight),
                              zoom["width"].number(1, maxViewPx),
                              zoom["height"].number(1, maxViewPx)};
    }
}

Json parsed(std::string_view text) {
    if (trimmed(text).empty()) {
        throw InputError("the document is empty");
    }
    try {
        return parsedJson(text, [](int depth, Json::parse_event_t, const Json&) {
            if (depth > maxJsonDepth) {
                throw InputError("this is not a warplens document: it is nested too deeply");
            }
            return true;
        });
    } catch (const Json::exception& error) {
        const std::string_view message = error.what();
        throw InputError("the document is not valid JSON: " + shortened(message.substr(message.find(' ') + 1), 200));
    }
}

bool isDocument(const Json& json) {
    return json.is_object() && json.contains("format") && json["format"] == "warplens";
}

void requireKnownVersion(std::int64_t version) {
    if (version < 1 || version > documentVersion) {
        throw InputError(fmt::format("the document has format version {}, and this warplens reads version {}", version,
                                     documentVersion),
                         version < 1 ? "" : "a newer warplens saved it");
    }
}

} // namespace

std::string toJson(const Document& document, JsonStyle style) {
    Json json{{"format", "warplens"}, {"version", documentVersion}};
    const Json unknown = document.unknownMembers.empty() ? Json::object() : parsedJson(document.unknownMembers);
    json.update(jsonOf(document.recipe, unknown));
    json["view"] = viewJsonOf(document);
    if (document.pinned) {
        json["pinned"] = jsonOf(*document.pinned, unknown.value("pinned", Json::object()));
    }
    restore(json, unknown);
    const bool isEmbedded = style == JsonStyle::Embedded;
    return dumped(json, isEmbedded ? -1 : 2, isEmbedded) + (isEmbedded ? "" : "\n");
}

Document parseDocument(std::string_view json) {
    const Json whole = parsed(json);
    if (!isDocument(whole)) {
        throw InputError(R"(this is not a warplens document: it has no "format": "warplens")");
    }
    const Member root(whole, "");
    requireKnownVersion(root["version"].count());
    Document document{recipeOf(root)};
    if (const std::optional<Member> view = root.find("view")) {
        readView(document, *view);
    }
    if (const std::optional<Member> pinned = root.find("pinned")) {
        document.pinned = recipeOf(*pinned);
    }
    static_cast<void>(root.find("format"));
    if (const Json unknown = root.unknownMembers(); !unknown.empty()) {
        document.unknownMembers = dumped(unknown);
    }
    return document;
}

void requireNotNewer(std::string_view json) {
    const Json whole =
        parsedJson(json, [](int depth, Json::parse_event_t, const Json&) { return depth <= 1; }, OnBadJson::Discard);
    if (isDocument(whole) && whole.contains("version") && whole["version"].is_number_unsigned() &&
        whole["version"] > documentVersion) {
        requireKnownVersion(whole["version"].get<std::int64_t>());
    }
}

} // namespace warplens
