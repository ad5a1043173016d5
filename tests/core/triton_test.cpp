#include "core/base/text.hpp"
#include "core/document/pipeline.hpp"
#include "core/figure/output/json_output.hpp"
#include "core/lang/editing/name_at.hpp"
#include "core/linear/shape.hpp"
#include "core/views/banks/banks_view.hpp"
#include "core/views/compare/compare_view.hpp"
#include "core/views/transfers/transfer_costs.hpp"
#include "gpu/verify/verification.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <nlohmann/json.hpp>

#include <fstream>

namespace warplens {
namespace {

using Recorded = nlohmann::json;

std::vector<Recorded> recordsOf(const std::string& file) {
    const std::string text = textOfData(file);
    std::vector<Recorded> records;
    for (const std::string_view line : split(text, "\n")) {
        records.push_back(Recorded::parse(line));
    }
    return records;
}

Recorded basesIn(const Value& value) {
    const linear::LinearLayout& layout = value.as<linear::TritonType>().layout();
    Recorded bases;
    for (const linear::Dimension& input : layout.inputs()) {
        bases[input.name] = Recorded::array();
        for (const std::uint64_t basis : layout.basesOf(input.name)) {
            bases[input.name].push_back(linear::coordinateOf(basis, shapeOf(layout)));
        }
    }
    return bases;
}

Value selectedIn(const std::string& source, const std::string& select) {
    return evaluate(source, catalogue(), {.select = select}).subject;
}

std::string exampleModule() {
    std::ifstream file(sourcePath("examples/matmul.ttgir"));
    return {std::istreambuf_iterator<char>(file), {}};
}

Result resultWith(const std::string& source, std::string_view view, const auto& options) {
    Recipe recipe{.source = source, .view = std::string(view)};
    recipe.viewOptions.set(options);
    return resultOf({.recipe = recipe, .wantsFigure = false}, {catalogue()});
}

std::string errorIn(const std::string& source) {
    return errorOf([&] { return valueOf(source); }).message;
}

} // namespace

TEST_CASE("Triton's types and Gluon's constructors give Triton's bases") {
    for (const Recorded& row : recordsOf("triton.jsonl.gz")) {
        CAPTURE(row["id"]);
        const Value value = valueOf(row["input"]);
        REQUIRE(basesIn(value) == row["bases"]);
        REQUIRE(basesIn(valueOf(toString(value))) == row["bases"]);
        if (!row["gluon"].is_null()) {
            const EvaluationOptions options{.definitions = {"tensor_shape=" + linear::shapeText(row["shape"])}};
            REQUIRE(basesIn(evaluate(row["gluon"].get<std::string>(), catalogue(), options).subject) == row["bases"]);
        }
    }
}

TEST_CASE("random types have Triton's bases, or are refused as Triton refuses them") {
    for (const Recorded& row : recordsOf("triton-random.jsonl.gz")) {
        CAPTURE(row["input"]);
        if (row.contains("refused")) {
            REQUIRE_THROWS_AS(valueOf(row["input"]), InputError);
        } else {
            REQUIRE(basesIn(valueOf(row["input"])) == row["bases"]);
        }
    }
}

TEST_CASE("a type that Triton refuses gets the cause") {
    const std::string blocked =
        "#ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>";
    const std::string mma =
        "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>";
    const auto [source, cause] = GENERATE_COPY(table<std::string, std::string>({
        {"tensor<48xf32, " + blocked + ">", "48, which is not a power of two"},
        {"tensor<8x8xf32, " + blocked + ">", "has 1 dimension, but the shape 8x8 has 2"},
        {replaced(blocked, "[4]", "[3]"), "3 in warpsPerCTA"},
        {replaced(blocked, "[0]", "[1]"), "does not name each dimension once"},
        {replaced(blocked, "order", "oder"), "no parameter 'oder'"},
        {replaced(blocked, "blocked", "blocks"), "not a layout of Triton 3.6"},
        {"#ttg.dot_op<{opIdx = 0, parent = " + mma + ", kWidth = 3}>", "3 in kWidth"},
        {"#ttg.linear<{register = [[1, 1], [0, 1]], lane = [], warp = [], block = []}>", "moves in several dimensions"},
        {"#ttg.linear<{register = [[2]], lane = [], warp = [], block = []}>", "leaves some elements out"},
        {"#ttg.slice<{dim = 2, parent = " + mma + "}>", "its parent does not have"},
        {"tensor<64xf32, #blocked>", "#blocked is not defined"},
        {"#a = #ttg.slice<{dim = 0, parent = #a}>", "nested too deeply"},
        {"tensor<64xf32>", "has no layout"},
        {"!ttg.memdesc<64xf32, " + blocked + ", #smem>", "is for registers"},
        {"!ttg.memdesc<4x64xf16, #ttg.nvmma_shared<{swizzlingByteWidth = 128, transposed = false, elementBitWidth = "
         "16}>, #smem>",
         "at least 8 rows"},
        {"gl.DistributedLinearLayout([[1]], [], [], [], [4])", "the bases cover 2"},
    }));
    CHECK_CONTAINS(errorIn(source), cause);
}

TEST_CASE("older spellings give the layouts of today's") {
    const auto [old, now] = GENERATE(table<std::string, std::string>({
        {"#triton_gpu.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0], "
         "CTAsPerCGA = [2, 2], CTASplitNum = [2, 1], CTAOrder = [1, 0]}>",
         "#ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0], "
         "CGALayout = [[0, 0], [1, 0]]}>"},
        {"#triton_gpu.mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2]}>",
         "#ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [16, 8]}>"},
        {"#triton_gpu.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0], hasLeadingOffset = false}>",
         "#ttg.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0]}>"},
        {"#triton_gpu.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [0, 1], hasLeadingOffset = true}>",
         "#ttg.nvmma_shared<{swizzlingByteWidth = 64, transposed = true, elementBitWidth = 16}>"},
        {"#ttg.amd_mfma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [2, 2], instrShape = [32, 32], isTransposed "
         "= true}>",
         "#ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 2], instrShape = [32, 32, 8], isTransposed = true}>"},
    }));
    CHECK(basesIn(valueOf("tensor<128x128xf16, " + old + ">")) == basesIn(valueOf("tensor<128x128xf16, " + now + ">")));
}

TEST_CASE("whole modules have Triton's bases, and each conversion its verdict") {
    for (const Recorded& row : recordsOf("ttgir.jsonl.gz")) {
        CAPTURE(row["file"]);
        const std::string source = row["module"];
        for (const Recorded& type : row["types"]) {
            REQUIRE(basesIn(selectedIn(source, type["type"])) == type["bases"]);
        }
        const Outline outline = Evaluator(source, catalogue()).outline();
        REQUIRE(std::ranges::all_of(outline.names, [](const NamedValue& named) { return named.value.has_value(); }));
        const std::vector<TransferCost> costs = costsOfTransfers(outline, Architecture::portable(90));
        for (const Recorded& conversion : row["conversions"]) {
            const auto transfer = std::ranges::find(outline.transfers, conversion["line"].get<int>(), &Transfer::line);
            REQUIRE(transfer != outline.transfers.end());
            const Movement expected = movementNames.parse(conversion["verdict"].get<std::string>());
            CHECK(costs[transfer - outline.transfers.begin()].movement == expected);
            CHECK(handoverOf(orThrow(resultWith(source, compareView.name,
                                                CompareOptions{conversion["from"], transfer->to.name})))
                      ->verdict() == expected);
        }
    }
}

TEST_CASE("a module's values have the types that MLIR leaves out") {
    const std::string source =
        R"(#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [1], order = [0]}>
tt.func @f(%p: tensor<32x!tt.ptr<f16>, #b> {tt.divisibility = 16 : i32}) {
  %v = tt.load %p : tensor<32x!tt.ptr<f16>, #b> loc(#loc1)
  %less = arith.cmpf olt, %v, %v : tensor<32xf16, #b>
  %either = arith.select %less, %v, %v : tensor<32xi1, #b>, tensor<32xf16, #b>
  %wide = arith.extf %v
      : tensor<32xf16, #b> to tensor<32xf32, #b>
  %loop:2 = scf.for %i = %0 to %1 step %2 iter_args(%n = %0, %sum = %wide) -> (i32, tensor<32xf32, #b>) : i32 {
    %twice = arith.addf %sum, %sum : tensor<32xf32, #b>
  }
  %twice = arith.addf %v, %v : tensor<32xf16, #b>
  %odd = other.op %v : tensor<32xf16, #b>
})";
    for (const auto& [name, element] : {std::pair("%v", "f16"),
                                        {"%less", "i1"},
                                        {"%either", "f16"},
                                        {"%wide", "f32"},
                                        {"%loop#1", "f32"},
                                        {"%sum", "f32"},
                                        {"%twice@9", "f32"},
                                        {"%twice@11", "f16"}}) {
        CHECK(selectedIn(source, name).as<linear::TritonType>().facts.element == element);
    }
    CHECK_CONTAINS(errorOf([&] { return selectedIn(source, "%twice"); }).hint, "%twice@9, %twice@11");
    CHECK_CONTAINS(errorOf([&] { return selectedIn(source, "%odd"); }).message, "does not tell");
    const Outline outline = Evaluator(source, catalogue()).outline();
    CHECK(nameToDrawAt(outline, source, source.find("%sum, %sum") + 2) == "%sum");
    CHECK(nameToDrawAt(outline, source, source.find("olt")) == "%less");
}

TEST_CASE("bank conflicts agree with Gluon's") {
    for (const Recorded& row : recordsOf("triton-banks.jsonl.gz")) {
        CAPTURE(row["id"]);
        const std::string tensor = row["registers"];
        const std::string buffer = row["shared"];
        const BanksOptions options{.smem = buffer.substr(buffer.rfind('\n') + 1),
                                   .copies = {tensor.substr(tensor.rfind('\n') + 1)}};
        const Result result = orThrow(resultWith(join(std::vector{tensor, buffer}, "\n"), banksView.name, options));
        const MemoryReport& report = *memoryReportOf(result);
        CHECK(scheduleOf(report.accessOf({0, 0, report.costsOf(0, 0).worstInstruction})).ways() ==
              row["conflicts"].get<int>() + 1);
    }
}

TEST_CASE("a load or store has the instructions of Triton's PTX, or is not counted") {
    int agreed = 0;
    for (const Row& row : rowsOf("triton-instructions.jsonl.gz")) {
        CAPTURE(row.at("module"));
        const TransferCost cost =
            costsOfTransfers(Evaluator(row.at("module"), catalogue()).outline(), Architecture::portable(0)).at(0);
        if (cost.instruction.empty()) {
            REQUIRE((contains(row.at("module"), "padded_shared") || contains(row.at("instruction"), ".b8")));
            continue;
        }
        REQUIRE(cost.instruction == row.at("instruction"));
        REQUIRE(cost.cost.instructions == 4 * std::stol(row.at("per_warp")));
        ++agreed;
    }
    CHECK(agreed > 550);
}

TEST_CASE("a remark leads to the banks, whose fix removes the conflict when it is pasted") {
    Recipe recipe{.source = exampleModule()};
    const Result opened = resultOf({recipe, Occasion::Opened}, {catalogue()});
    REQUIRE(opened.remarks);
    CHECK(opened.subjectName == "%acc");
    const auto conflict = std::ranges::find_if(*opened.remarks, &Remark::isCostly);
    // Eight rows of 64 bytes lie in two groups of banks. Triton swizzles such a tile so.
    CHECK(conflict->text == "4-way; try (8, 2, 4)");
    recipe.view = conflict->view;
    conflict->choose(recipe.viewOptions);
    const Result banks = orThrow(resultOf({recipe, Occasion::Choice}, {catalogue()}));
    const MemoryReport& report = *memoryReportOf(banks);
    CHECK(banks.figure->title == "load %ra: 4-way conflict");
    REQUIRE((report.copies.size() == 2 && report.layouts() > 1));
    CHECK(basesIn(valueOf(report.spellingsOf(1)[0].text)) == basesIn(valueOf(report.spellingsOf(1)[1].text)));
    const std::string mended = replaced(recipe.source, report.textOf(0), report.textOf(1));
    for (const TransferCost& cost :
         costsOfTransfers(Evaluator(mended, catalogue()).outline(), Architecture::portable(0))) {
        CHECK(cost.cost.ways == 1);
    }
}

TEST_CASE("a layout that is an atom's operand says so, and a recording of a GPU confirms it") {
    const std::string source =
        exampleModule() +
        "#wg = #ttg.nvidia_mma<{versionMajor = 3, versionMinor = 0, warpsPerCTA = [4, 1], instrShape = [16, 64, 16]}>";
    const auto [select, operand] = GENERATE(table<std::string, std::string>({
        {"%ra", "A of SM80_16x8x16_F32F16F16F32_TN"},
        {"%rb", "B of SM80_16x8x16_F32F16F16F32_TN"},
        {"%acc", "C of SM80_16x8x16_F32F16F16F32_TN"},
        {"tensor<64x64xi8, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>", "A of SM80_16x8x32_S32S8S8S32_TN"},
        {"tensor<128x64xf32, #wg>", "C of SM90_64x64x16_F32F16F16_RS"},
        {"tensor<64x64xf16, #ttg.dot_op<{opIdx = 0, parent = #mma, kWidth = 4}>>", ""},
        {"%a", ""},
    }));
    const Value value = selectedIn(source, select);
    const Figure figure = buildFigure({value}, {}, catalogue());
    if (operand.empty()) {
        CHECK(figure.subtitle.starts_with("#ttg."));
        CHECK_THROWS_AS(claimOf(value, "", catalogue()), InputError);
        return;
    }
    CHECK(figure.subtitle == operand);
    const Claim claim = claimOf(value, "", catalogue());
    CHECK(verifyByRecordings({&claim, 1}, builtInRecordings()).verdicts.at(0).evidence.value_or(Evidence()).matches);
}

TEST_CASE("AMD's atoms have the layouts of AMD's calculator, in every block") {
    const std::vector<Recorded> rows = recordsOf("amd-atoms.jsonl.gz");
    CHECK(std::ranges::count_if(catalogue().entries(), &CatalogueEntry::isAmd) == std::ssize(rows));
    for (const Recorded& row : rows) {
        const std::string arch =
            row["arch"].get<std::string>() + (row["lanes"] == 64 && row["arch"] >= "rdna" ? "-wave64" : "");
        CAPTURE(row["name"], arch);
        const Evaluation atom =
            evaluate(row["name"].get<std::string>(), catalogue(), {.architecture = parseArchitecture(arch)});
        for (std::int64_t block = 0; block < row["blocks"]; ++block) {
            const Figure figure = buildFigure(atom, {.slice = {block}}, catalogue());
            REQUIRE((figure.warnings.empty() && contains(figure.subtitle, "not measured")));
            for (const Grid& grid : figure.grids) {
                const char* const key = std::array{"a", "b", "d"}[&grid - figure.grids.data()];
                REQUIRE(std::max(grid.type.value_or(ElementType()).bits, grid.registers.strideBits) ==
                        row["stride_bits"][key]);
                for (std::int32_t lane = 0; const Recorded& values : row[key]) {
                    std::vector<std::int64_t> expected(grid.ownership()->valuesPerThread(), -1);
                    std::ranges::transform(values, expected.begin(), [&](const Recorded& at) {
                        return at[0] == block ? grid.extent.indexOf({at[1], at[2]}) : -1;
                    });
                    REQUIRE(grid.ownership()->indicesOf(lane++) == expected);
                }
            }
        }
    }
}

TEST_CASE("AMD's atoms are tiled and compared, and their banks are refused by name") {
    const std::string source =
        "auto mma = make_tiled_mma(cdna3::v_mfma_f32_32x32x8_f16{}, Layout<Shape<_2,_2,_1>>{}, Tile<_64,_64,_16>{});";
    // Triton numbers its waves along N first, so its layout for 2×1 waves is compared.
    const Figure tiled = figureOf(replaced(source, "_2,_2,_1", "_2,_1,_1"));
    const Figure ofTriton = figureOf("tensor<64x64xf32, #ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 1], instrShape = "
                                     "[32, 32, 8], isTransposed = false}>>");
    CHECK(ofTriton.subtitle == "C of cdna3::v_mfma_f32_32x32x8_f16");
    CHECK(tiled.grids[2].lanesPerWarp() == 64);
    for (std::int32_t thread = 0; thread < 128; ++thread) {
        REQUIRE(tiled.grids[2].ownership()->indicesOf(thread) == ofTriton.grids[0].ownership()->indicesOf(thread));
    }
    // Lanes hold columns of C but rows of A.
    CHECK(handoverOf(orThrow(resultWith("v_mfma_f32_16x16x16_f16", compareView.name, CompareOptions{"C", "A"})))
              ->verdict() == Movement::Shuffle);
    // In every block, A lies like B. The doubles have their further k in further lanes.
    const auto verdictFor = [](const char* from, const char* to) {
        return handoverOf(orThrow(resultWith("1", compareView.name, CompareOptions{from, to})))->verdict();
    };
    CHECK(verdictFor("v_mfma_f32_4x4x1_16b_f32{}:A", "v_mfma_f32_4x4x1_16b_f32{}:B") == Movement::SameThread);
    CHECK(verdictFor("v_mfma_f64_4x4x4_4b_f64{}:A", "v_mfma_f32_4x4x1_16b_f32{}:A") == Movement::Shuffle);
    CHECK_CONTAINS(errorIn("v_wmma_f32_16x16x16_f16"), "depend on the architecture");
    CHECK_CONTAINS(errorIn("cdna1::v_mfma_f32_16x16x16_f16"), "cdna1 has no instruction");
    CHECK_FALSE(claimOf(valueOf(source), "", catalogue()).canRun());
    const BanksOptions options{.smem = "(64,16):(16,1)",
                               .copies = {"make_tiled_copy_A(Copy_Atom<UniversalCopy<half_t>, half_t>{}, mma)"}};
    CHECK_CONTAINS(resultWith(source, banksView.name, options).error.value_or(Diagnostic()).message,
                   "cannot be counted for AMD CDNA 3");
}

TEST_CASE("a buffer's picture joins the cells that its swizzle moves together") {
    const auto chunkOf = [](const std::string& layout) {
        return figureOf("gl.allocate_shared_memory(gl.float16, [64, 64], gl." + layout + ')').grids.at(0).run;
    };
    CHECK(chunkOf("SwizzledSharedLayout(8, 1, 8, [1, 0])") == Extent{1, 8});
    CHECK(chunkOf("SwizzledSharedLayout(2, 1, 8, [1, 0])") == Extent{1, 2});
    CHECK(chunkOf("SwizzledSharedLayout(4, 2, 4, [0, 1])") == Extent{4, 1});
    CHECK(chunkOf("PaddedSharedLayout.with_identity_for([[64, 2]], [64, 64], [1, 0])") == Extent{1, 2});
}

} // namespace warplens
