#include "core/base/cancellation.hpp"
#include "core/base/png.hpp"
#include "core/document/containers.hpp"
#include "core/document/pipeline.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <fstream>
#include <sstream>

namespace warplens {
namespace {

Document fullDocument() {
    return {{"// \"é\" <a> & ]]> -- \\\n(32,N,2):(1,32,0)", {Dialect::Python, {"N=4"}, "x"}, "16x8", {1}, f16Atom},
            ColourBy::Register,
            Palette::Classic,
            Focus("warp 2"),
            {CellRef{2, {3, 4}}, 14},
            Viewpoint{1, 2.5, -0.1, 36, 800, 600},
            Recipe{"8:1"}};
}

std::string withMembers(const std::string& members) {
    return R"({"format": "warplens", "version": 1, )" + members + "}";
}

} // namespace

TEST_CASE("a document comes back whole from its file, a PNG and an SVG") {
    const Document document = fullDocument();
    const std::vector<std::uint32_t> pixels(4);
    const std::string png = encodePng({2, pixels, 0, pngKeyword, toJson(document, JsonStyle::Embedded)});
    std::string resaved = "<?xml version='1.0'?>\n<svg>" + svgMetadataOf(document) + "</svg>";
    resaved = replaced(resaved, R"("format")", "&quot;format&quot;");
    CHECK(openText(toJson(document)).document == document);
    CHECK(openText(toJson(document)).kind == FileKind::Document);
    CHECK(openPng(png).document == document);
    CHECK(openText(resaved).document == document);
    CHECK(openText(resaved).kind == FileKind::Picture);
}

TEST_CASE("the document that format version 1 describes opens whole") {
    std::ostringstream bytes;
    bytes << std::ifstream(sourcePath("tests/data/version-1.warplens")).rdbuf();
    CHECK(openText(bytes.str()).document == fullDocument());
}

TEST_CASE("saving keeps unknown members at any depth") {
    const std::string members =
        GENERATE(as<std::string>(), R"("later": {"a": [1, {"b": null}]})", R"("study": {"view": "figure", "later": 1})",
                 R"("trace": {"later": 1})", R"("trace": {"launches": [{}, {"later": 1}], "place": {"later": 2}})",
                 R"("trace": {"headers": [{"name": "a.h", "text": "", "later": 1}]})",
                 R"("view": {"later": 1, "cell": {"grid": 0, "row": 0, "col": 0, "later": 2}})",
                 R"("pinned": {"source": "", "view": 1, "study": {"view": "way", "later": 2}})");
    const std::string text = withMembers(R"("source": "8:1", )" + members);
    const Row saved = flattened(toJson(parseDocument(text)));
    for (const auto& [path, value] : flattened(text)) {
        CAPTURE(members, path);
        CHECK((saved.contains(path) ? saved.at(path) == value : !contains(path, "later")));
    }
}

TEST_CASE("a launch takes its unknown members with it, and an unpinned figure too") {
    Document document = parseDocument(withMembers(
        R"("source": "", "pinned": {"source": "", "gone": 1}, "trace": {"launches": [{"gone": 1}, {"kept": 2}]})"));
    document.recipe.plan.launches.erase(document.recipe.plan.launches.begin());
    document.pinned.reset();
    CHECK(flattened(toJson(document)).at("trace/launches/0/kept") == "2");
    CHECK_FALSE(contains(toJson(document), "gone"));
}

TEST_CASE("a bad document is refused with its cause") {
    const auto [bytes, words] = GENERATE(table<std::string, std::string>({
        {R"({"format": "warplens", "version": 2, "source": 7})", "format version 2, and this warplens reads version 1"},
        {R"({"format": "warplens", "source": ""})", R"(no "version")"},
        {R"({"name": "package"})", "not a warplens document"},
        {R"({"format": "warplens", "vers)", "not valid JSON"},
        {"\n", "the document is empty"},
        {std::string(100'000, '['), "nested too deeply"},
        {withMembers(R"("source": 7)"), R"("source" must be a string)"},
        {withMembers(R"("source": "", "slice": [0, -1])"), R"("slice[1]" must be a whole number)"},
        {withMembers(R"("source": "", "view": {"colour": "mood"})"), "'mood' is not something to colour by"},
        {withMembers(R"("source": "", "view": {"zoom": {"grid": 0, "row": 0, "col": 0, "cell_height": 0}})"),
         "view.zoom.cell_height"},
        {"<svg></svg>", "carries no source"},
        {encodePng({1, std::vector<std::uint32_t>(1)}), "carries no source"},
        {encodePng({1, std::vector<std::uint32_t>(1), 0, pngKeyword, toJson(fullDocument())}).substr(0, 99), "damaged"},
    }));
    CHECK_CONTAINS(
        errorOf([file = bytes] { return isPng(file) ? openPng(file) : openText(file, "a.warplens"); }).message, words);
}

TEST_CASE("a half-typed source keeps the last good figure and its recipe") {
    const Result good = resultOf({{"(4,8):(1,4)", {}, "8x4"}, Occasion::Opened}, {catalogue()});
    const Result broken = resultOf({{"(4,8):(1,", {}, "8x4"}, Occasion::Edit}, {catalogue()}, good);
    CHECK(broken.error.has_value());
    CHECK(broken.figure == good.figure);
    CHECK(broken.recipe == good.recipe);

    const Result other = resultOf({{f16Atom, {}, "8x4"}, Occasion::Edit}, {catalogue()}, broken);
    CHECK_FALSE(other.error);
    CHECK(other.recipe.tile.empty());
}

TEST_CASE("cancelled work stops, and does not pass for an error") {
    std::stop_source stop; // NOLINT(misc-const-correctness): only libstdc++ has a const request_stop().
    const CancellationScope scope(stop.get_token());
    const Layout tv = layoutOf("(32,8):(1,32)");
    stop.request_stop();
    CHECK_THROWS_AS(resultOf({{f16Atom}, Occasion::Edit}, {catalogue()}), Cancelled);
    CHECK_THROWS_AS(Ownership({16, 16}, tv, tv[0]), Cancelled);
}

} // namespace warplens
