// Inputs that were each reduced from a wrong answer on real code. tests/data/README.md explains the rows.

#include "core/base/text.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"

#include <regex>

namespace warplens {
namespace {

std::vector<std::string> itemsIn(const Row& row, const std::string& name) {
    std::vector<std::string> items;
    while (row.contains(name + "/" + std::to_string(items.size()))) {
        items.push_back(row.at(name + "/" + std::to_string(items.size())));
    }
    return items;
}

void checkAnswer(const Row& row, const Outcome& outcome) {
    if (row.contains("expect")) {
        CHECK(split(outcome.out, " \n") == split(row.at("expect"), " \n"));
    }
    if (row.contains("wavefronts")) {
        CHECK(flattened(outcome.out).at("copies/0/wavefronts") == row.at("wavefronts"));
    }
    const std::vector<std::string> column = itemsIn(row, "first_column");
    for (std::size_t i = 0; i < column.size(); ++i) {
        const Row json = flattened(outcome.out);
        CHECK(json.at("grids/0/offsets/" + std::to_string(i * std::stoul(json.at("grids/0/cols")))) == column[i]);
    }
}

void checkCases(const char* file) {
    for (const Row& row : rowsOf(file)) {
        std::vector<std::string> arguments = itemsIn(row, "args");
        arguments.insert(arguments.begin(), {row.at("command"), "-"});
        const Outcome outcome = runWarplens(arguments, row.at("input"));
        const std::string said = outcome.out + outcome.err;
        CAPTURE(row.at("id"), said);
        for (const auto& [member, isWanted] : {std::pair("says", true), {"never_says", false}}) {
            if (row.contains(member)) {
                CHECK(std::regex_search(said, std::regex(row.at(member), std::regex::icase)) == isWanted);
            }
        }
        if (row.contains("error") || (row.contains("may_refuse") && outcome.code != 0)) {
            CHECK(outcome.code == 2);
        } else {
            REQUIRE(outcome.code == 0);
            checkAnswer(row, outcome);
        }
    }
}

} // namespace

TEST_CASE("inputs that once gave a wrong answer give the right one, or are refused") {
    checkCases("wrong-values.jsonl");
}

TEST_CASE("what real projects write gives CuTe's answers") {
    checkCases("real-cute.jsonl");
}

TEST_CASE("tuple functions, tensor memory and scale factors give CuTe's answers") {
    checkCases("cute-functions.jsonl");
}

} // namespace warplens
