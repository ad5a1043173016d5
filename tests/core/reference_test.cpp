// Everything here is compared with what real CuTe printed.

#include "core/base/text.hpp"
#include "core/cute/atoms/instantiate.hpp"
#include "core/cute/layout/flat_layout.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <algorithm>
#include <set>

namespace warplens {
namespace {

std::string printedOrError(const std::string& source, const EvaluationOptions& options = {}) {
    try {
        return toString(evaluate(source, catalogue(), options).subject);
    } catch (const InputError& error) {
        return "error: " + describe(error.diagnostic());
    }
}

void checkRow(const Row& row) {
    const std::string& input = row.at("input");
    CAPTURE(input);
    EvaluationOptions options;
    if (const auto defines = row.find("defines"); defines != row.end()) {
        for (const std::string_view definition : split(defines->second, ";")) {
            options.definitions.emplace_back(definition);
        }
    }
    if (row.contains("dialect") && row.at("dialect") == "python" && !row.contains("id")) {
        options.dialect = Dialect::Python;
    }
    const std::string answer = printedOrError(input, options);
    CAPTURE(answer);
    if (row.contains("error")) {
        CHECK(answer.starts_with("error: "));
        // The algebra's rows have CuTe's own words for the cause as their `error`.
        for (const std::string_view words : split(row.at(row.contains("cause") ? "cause" : "error"), "|")) {
            CHECK_CONTAINS(answer, std::string(words));
        }
    } else if (!row.contains("may_refuse") || !answer.starts_with("error: ")) {
        CHECK((answer == row.at("expect")) != row.contains("deviation"));
    }
}

bool warnsOf(const std::vector<Diagnostic>& warnings, const std::string& words) {
    return std::ranges::any_of(warnings, [&](const Diagnostic& warning) { return contains(warning.message, words); });
}

} // namespace

TEST_CASE("the algebra gives CuTe's answers, and warns exactly where they break their law") {
    for (const Row& row : rowsOf("algebra.jsonl")) {
        checkRow(row);
        if (row.contains("error")) {
            continue;
        }
        CAPTURE(row.at("input"));
        const Evaluation evaluation = evaluate(row.at("input"), catalogue());
        CHECK(warnsOf(evaluation.warnings, "breaks the law") == row.contains("lawless"));
        for (int i = 0; row.contains("samples/" + std::to_string(i) + "/0"); ++i) {
            const std::string sample = "samples/" + std::to_string(i);
            CHECK(printedOrError(row.at("input") + "(" + row.at(sample + "/0") + ")") == "_" + row.at(sample + "/1"));
        }
    }
}

TEST_CASE("dynamic integers, basis strides, slices, partitions and fragments give CuTe's answers") {
    const std::vector<Row> rows = rowsOf("expressions.jsonl");
    CHECK(rows.size() > 500);
    std::ranges::for_each(rows, checkRow);
}

TEST_CASE("C++ and Python mean what g++ and python3 make of them, or are refused") {
    for (const char* const file : {"cpp-semantics.jsonl", "python-semantics.jsonl"}) {
        const std::vector<Row> rows = rowsOf(file);
        CHECK(rows.size() >= 60);
        std::ranges::for_each(rows, checkRow);
    }
}

TEST_CASE("a copy is refused exactly where CuTe does not compile it") {
    for (const Row& row : rowsOf("copies.jsonl")) {
        CAPTURE(row.at("input"));
        CHECK_CONTAINS(printedOrError(row.at("input")),
                       row.contains("error") ? "CuTe does not compile this copy" : row.at("expect"));
    }
}

TEST_CASE("pasted C++, Python and printed output give CuTe's answers") {
    for (const char* const file : {"pasted.jsonl", "pasted-more.jsonl", "selectors.jsonl"}) {
        const std::vector<Row> rows = rowsOf(file);
        CHECK(rows.size() >= 67);
        std::ranges::for_each(rows, checkRow);
    }
}

TEST_CASE("every wgmma, tcgen05, copy and layout atom prints as in CuTe") {
    std::ranges::for_each(rowsOf("atoms.jsonl.gz"), checkRow);
    CHECK(std::ranges::count_if(catalogue().entries(),
                                [](const CatalogueEntry& entry) { return entry.ptx.starts_with("wgmma"); }) == 2112);
}

TEST_CASE("MMA atoms have CuTe's layouts, corrected where the hardware disagrees") {
    for (const Row& row : rowsOf("mma-atoms.jsonl")) {
        const std::string& name = row.at("name");
        CAPTURE(name);
        const Evaluation evaluation = evaluate(name, catalogue());
        const auto& atom = evaluation.subject.as<MmaAtom>();
        CHECK(shapeText(atom.layouts.shape) ==
              row.at("shape_mnk/0") + "×" + row.at("shape_mnk/1") + "×" + row.at("shape_mnk/2"));
        CHECK(toString(atom.layouts.threadIds) == row.at("thr_id"));
        CHECK(atom.instruction->isSparse == row.contains("a_sparsity"));
        for (const auto& [operand, key] : {std::pair(Operand::A, "a"), {Operand::B, "b"}, {Operand::C, "c"}}) {
            const auto corrected = row.find(std::string("corrected/") + key);
            CHECK(toString(atom.layouts.tv[operand]) ==
                  (corrected == row.end() ? row.at(key) : toString(layoutOf(corrected->second))));
            CHECK(warnsOf(evaluation.warnings, "CuTe 4.3.5 has " + row.at(key)) == (corrected != row.end()));
            if (operand != Operand::A || !atom.instruction->isSparse) {
                CHECK(std::to_string(atom.instruction->types[operand].bits) == row.at(std::string("bits/") + key));
            }
        }
    }
}

TEST_CASE("copy atoms have CuTe's layouts") {
    for (const Row& row : rowsOf("copy-atoms.jsonl")) {
        CAPTURE(row.at("name"));
        const CopyLayouts layouts = valueOf(row.at("name")).as<CopyAtom>().layouts;
        CHECK(toString(layouts.threadIds) == row.at("thr_id"));
        CHECK(toString(layouts.source) == row.at("src"));
        CHECK(toString(layouts.destination) == row.at("dst"));
        CHECK(toString(layouts.reference) == row.at("ref"));
    }
}

TEST_CASE("movmatrix moves each element as a GPU did") {
    const CopyLayouts layouts = valueOf("Copy_Atom<SM75_U32x1_MOVM_T, half_t>").as<CopyAtom>().layouts;
    const FlatLayout source(layouts.source);
    const FlatLayout destination(layouts.destination);
    const Row measured = rowsOf("movmatrix.jsonl").at(0);
    for (int slot = 0; slot < 64; ++slot) {
        const int from = std::stoi(measured.at("source_slot/" + std::to_string(slot)));
        CHECK(destination(slot / 2 + slot % 2 * 32) == source(from / 2 + from % 2 * 32));
    }
}

TEST_CASE("tiled MMAs and copies evaluate as in CuTe, and their pictures follow the partitions") {
    for (const Row& row : rowsOf("tiled.jsonl")) {
        const std::string& input = row.at("input");
        CAPTURE(input);
        const Figure figure = figureOf(input);
        CHECK(std::to_string(figure.threads) == row.at("threads"));
        CHECK(warnsOf(figure.warnings, "get_layoutC_TV") ==
              (row.contains("operands/C/partition_tv") ||
               (input.starts_with("make_tiled_copy_C") && warnsOf(figure.warnings, "outside"))));
        for (const Grid& grid : figure.grids) {
            CAPTURE(grid.name);
            const std::string key = "operands/" + grid.name + "/";
            const std::string member = ".get_layout" + grid.name + "_TV()";
            CHECK(printedOrError(input + member) == row.at(key + "tv"));
            CHECK(grid.extent == Extent{std::stoll(row.at(key + "shape/0")), std::stoll(row.at(key + "shape/1"))});
            const Ownership* const ownership = grid.ownership();
            CHECK((ownership == nullptr) ==
                  (contains(input, "SM100") || (contains(input, "SM90_64") && input.starts_with("make_tiled_mma") &&
                                                (grid.name == "B" || (grid.name == "A" && contains(input, "_SS"))))));
            if (ownership == nullptr) {
                continue;
            }
            const auto partitioned = row.find(key + "partition_tv");
            const Layout tv = layoutOf(partitioned != row.end() ? partitioned->second : row.at(key + "tv"));
            const FlatLayout threads(tv[0]);
            CHECK(std::ssize(ownership->threads()) == figure.threads);
            CHECK(std::ranges::all_of(ownership->threads(), [&](std::int32_t thread) {
                std::vector<std::int64_t> indices = FlatLayout(tv[1]).offsets();
                std::ranges::for_each(indices, [&](std::int64_t& index) { index += threads(thread); });
                return ownership->indicesOf(thread) == indices;
            }));
        }
    }
}

TEST_CASE("every entry of the catalogue has a name of its own, and an example that can be drawn") {
    std::set<std::string> drawn;
    for (const CatalogueEntry& entry : catalogue().entries()) {
        CAPTURE(entry.name);
        CHECK(catalogue().find(entry.name) == &entry);
        // One wgmma form for each width and kind of operand stands for the rest.
        if (entry.ptx.starts_with("wgmma") &&
            !drawn.insert(entry.record.text("mnk") + entry.record.text("FROM")).second) {
            continue;
        }
        const Figure figure = figureOf(exampleOf(entry));
        CHECK_FALSE(figure.grids.empty());
        CHECK_FALSE(warnsOf(figure.warnings, "owner"));
        CHECK_FALSE(warnsOf(figure.warnings, "outside"));
    }
}

} // namespace warplens
