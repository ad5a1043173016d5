#include "app/platform/files/files.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QTemporaryDir>
#include <fmt/core.h>

#include <set>

namespace warplens {
namespace {

/// A C++ program that prints what the formulas give, and what the layouts say it should print.
class FormulaCheck {
public:
    void add(const std::string& source, const FigureOptions& options = {}) {
        for (const Grid& grid : figureOf(source, options).grids) {
            if (grid.memory()) {
                continue;
            }
            CAPTURE(source, grid.name);
            REQUIRE_FALSE(grid.formulas.steps.empty());
            const std::string cuda = toCuda(grid.formulas, "");
            const std::string expected = grid.ownership() != nullptr ? ownersOf(grid) : offsetsOf(grid);
            if (m_seen.insert(cuda + expected).second) {
                m_functions += fmt::format("namespace n{} {{\n{}void check() {{ {} }}\n}}\n", m_expected.size(), cuda,
                                           loopFor(grid));
                m_main += fmt::format("n{}::check(); puts(\"\");\n", m_expected.size());
                m_expected.emplace_back(source + ": " + grid.name, expected);
            }
        }
    }

    void run() const {
        const QTemporaryDir folder;
        const std::string program = folder.filePath("check").toStdString();
        writeFile(program + ".cpp", "#include <cstdio>\n#define __host__\n#define __device__\n" + m_functions +
                                        "int main() {\n" + m_main + "}\n");
        const Outcome compiled =
            runProgram("g++", {"-Wall", "-Werror", "-fsanitize=undefined", "-fsanitize-undefined-trap-on-error",
                               program + ".cpp", "-o", program});
        CAPTURE(compiled.err);
        REQUIRE(compiled.code == 0);
        const QStringList lines = QString::fromStdString(runProgram(program, {}).out).split('\n');
        REQUIRE(lines.size() == std::ssize(m_expected) + 1);
        for (std::size_t i = 0; i < m_expected.size(); ++i) {
            CAPTURE(m_expected[i].first);
            CHECK((lines[static_cast<qsizetype>(i)].toStdString() == m_expected[i].second));
        }
    }

private:
    static std::string ownersOf(const Grid& grid) {
        std::string text;
        for (const std::int32_t thread : grid.ownership()->threads()) {
            for (const std::int64_t index : grid.ownership()->indicesOf(thread)) {
                const auto [row, col] = flipped(grid, grid.extent.cellAt(index));
                text += index < 0 ? "-" : fmt::format("({},{})", row, col);
            }
        }
        return text;
    }

    static std::string offsetsOf(const Grid& grid) {
        std::string text;
        for (std::int64_t index = 0; index < grid.extent.rows * grid.extent.cols; ++index) {
            const std::string label = grid.offsets()->labelOf(grid.extent.cellAt(index));
            text += grid.offsets()->holdsCoordinates() ? label : fmt::format("({})", label);
        }
        return text;
    }

    static std::string loopFor(const Grid& grid) {
        const std::string type = grid.formulas.needs64Bits ? "long long" : "int";
        const std::string two = type + " a, b; locate(x, y, a, b); printf(\"(%lld,%lld)\", 0LL + a, 0LL + b);";
        if (const Ownership* ownership = grid.ownership()) {
            std::string threads;
            for (const std::int32_t thread : ownership->threads()) {
                threads += fmt::format("{},", thread);
            }
            // A value of another block than the first, or in a lane that holds nothing, prints as a dash.
            const bool hasBlocks = grid.formulas.steps.back().name == "block";
            const bool hasIdleLanes = contains(grid.formulas.explanation, "Only lanes 0 to 31");
            const std::string inBlock =
                fmt::format(R"c(int a, b, c; {}; if (c) printf("-"); else printf("(%d,%d)", a, b);)c",
                            hasBlocks ? "locate(x, y, a, b, c)" : "locate(x, y, a, b); c = x > 31");
            return fmt::format("int all[] = {{{}}}; for (int x : all) for (int y = 0; y < {}; ++y) {{ {} }}", threads,
                               ownership->valuesPerThread(), hasBlocks || hasIdleLanes ? inBlock : two);
        }
        const std::string one =
            fmt::format("{} a; locate({}, a); printf(\"(%lld)\", 0LL + a);", type, grid.isTransposed ? "x" : "x, y");
        return fmt::format("for (int y = 0; y < {}; ++y) for (int x = 0; x < {}; ++x) {{ {} }}", grid.extent.cols,
                           grid.extent.rows, grid.offsets()->holdsCoordinates() ? two : one);
    }

    std::string m_functions;
    std::string m_main;
    std::vector<std::pair<std::string, std::string>> m_expected;
    std::set<std::string> m_seen;
};

} // namespace

TEST_CASE("the formulas for m16n8k16 are those of the PTX ISA") {
    const auto spelt = [](const Grid& grid) {
        return toString(grid.formulas.steps.at(1)) + "; " + toString(grid.formulas.steps.at(2));
    };
    const Figure figure = figureOf(f16Atom);
    CHECK(spelt(figure.grids[0]) == "row = lane / 4 + 8 * (i / 2 % 2); col = 2 * (lane % 4) + i % 2 + 8 * (i / 4)");
    CHECK(spelt(figure.grids[1]) == "row = 2 * (lane % 4) + i % 2 + 8 * (i / 2); col = lane / 4");
    CHECK(spelt(figure.grids[2]) == "row = lane / 4 + 8 * (i / 2); col = 2 * (lane % 4) + i % 2");
}

TEST_CASE("compiled, the formulas of the catalogue's atoms give their layouts") {
    FormulaCheck check;
    for (const CatalogueEntry& entry : catalogue().entries()) {
        if (entry.kind != AtomKind::Layout && (!entry.ptx.starts_with("wgmma") || contains(entry.name, "x24x"))) {
            check.add(entry.name);
        }
    }
    check.run();
}

TEST_CASE("compiled, the formulas of tilings and layouts give them") {
    FormulaCheck check;
    for (const std::string& source : std::vector<std::string>{
             tiledMma("Tile<_64,_48,_32>"), tiledMma("Tile<_32,Layout<Shape<_2,_4,_4>,Stride<_1,_8,_2>>,_16>"),
             "make_tiled_mma(SM80_16x8x8_F32F16F16F32_TN{}, Layout<Shape<_3,_2,_2>,Stride<_4,_1,_2>>{})",
             "make_tiled_mma(SM70_8x8x4_F32F16F16F32_NT{}, Layout<Shape<_4,_2>,Stride<_2,_1>>{})",
             "make_tiled_mma(UniversalFMA<float>{}, Layout<Shape<_12,_5>>{}, Tile<_24,_10,_2>{})",
             "make_tiled_copy_B(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, " + tiledMma("Tile<_32,_32,_16>") + ")",
             "Sw<3,3,3> o _0 o (_16,_64):(_64,_1)", "Sw<2,1,-3> o _5 o (_8,_16):(_16,_1)",
             "GMMA::Layout_K_SW128_Atom<half_t>{}", "((2,3),(4,2)):((-7,1),(0,100))", "12:3", "(4,4):(4000000000,1)",
             "make_identity_tensor(make_shape(_4{}, _6{}))", "zipped_divide((8,12):(12,1), (4,3))"}) {
        check.add(source);
    }
    check.add("make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, half_t>{}, Layout<Shape<_16,_8>,Stride<_8,_1>>{}, "
              "Layout<Shape<_2,_8>,Stride<_8,_1>>{})");
    check.add("(4,4,3):(1,4,100)", {.slice = {2}});
    check.add("((5,8),3):((1,5),40)", {.tile = Extent{12, 10}}); // Here the row carries into the column.
    check.add("(8,2):(9,0)", {.tile = Extent{8, 8}});
    check.run();
}

TEST_CASE("compiled, the formulas of Triton's types give their layouts") {
    FormulaCheck check;
    for (const char* source : {"tensor<64x16xf16, #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], "
                               "warpsPerCTA = [2, 2], order = [1, 0]}>>",
                               "tensor<32x32xf32, #ttg.nvidia_mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = "
                               "[2, 2], instrShape = [16, 8]}>>",
                               "tensor<64x32xf32, #ttg.amd_mfma<{version = 3, warpsPerCTA = [2, 1], instrShape = [32, "
                               "32, 8], isTransposed = true}>>",
                               "!ttg.memdesc<16x64xf16, #ttg.swizzled_shared<{vec = 8, perPhase = 2, maxPhase = 4, "
                               "order = [1, 0]}>, #ttg.shared_memory>",
                               "!ttg.memdesc<16x16xf16, #ttg.padded_shared<[32:+4, 64:+8] {order = [0, 1], shape = "
                               "[16, 16]}>, #ttg.shared_memory>"}) {
        check.add(source);
    }
    check.run();
}

} // namespace warplens
