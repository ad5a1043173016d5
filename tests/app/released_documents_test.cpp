// Documents in each released format must show the cells that the released program showed for them.

#include "tests/app/kernels.hpp"
#include "tests/support/catch.hpp"

namespace warplens {
namespace {

/// The members of `show --json` that say what is in each cell, and which are selected or marked. Wording is left out,
/// since it may improve.
Row cellsShownIn(const std::string& json) {
    Row cells = flattened(json);
    std::erase_if(cells, [](const Row::value_type& member) {
        const std::string& path = member.first;
        const bool isOfGrid = path.starts_with("grids/") && !contains(path, "/formulas") && !contains(path, "/cuda");
        return !isOfGrid && !path.starts_with("differing/") && !path.starts_with("selection/indices/") &&
               path != "selection/thread" && path != "threads";
    });
    return cells;
}

void checkShowsTheReleasedCells(const std::string& name) {
    CAPTURE(name);
    const Outcome outcome = runWarplens({"show", sourcePath("tests/data/" + name + ".warplens"), "--json"});
    CAPTURE(outcome.err);
    REQUIRE(outcome.code == 0);
    const Row released = cellsShownIn(textOfData(name + ".json.gz"));
    const Row shown = cellsShownIn(outcome.out);
    REQUIRE(released.size() > 64);
    const std::size_t grids = listIn(released, "grids", "/name").size();
    CHECK(listIn(shown, "grids", "/name").size() == grids);
    for (const auto& [path, value] : released) {
        if (!shown.contains(path) || shown.at(path) != value) {
            FAIL(path << " was " << value << ", and is " << (shown.contains(path) ? shown.at(path) : "missing"));
        }
    }
    // A grid may gain members, but no cell may gain an owner.
    for (const auto& [path, value] : shown) {
        if (contains(path, "/owners/") && !released.contains(path)) {
            FAIL(path << " is new, with the value " << value);
        }
    }
}

} // namespace

TEST_CASE("a document of format 1 shows the cells that the released program showed") {
    checkShowsTheReleasedCells("format-1/" +
                               GENERATE(as<std::string>(), "figure", "banks", "way", "compare", "pinned"));
}

TEST_CASE("a trace saved in format 1 shows the cells that the released program showed") {
    requireNvrtc();
    checkShowsTheReleasedCells("format-1/trace");
}

} // namespace warplens
