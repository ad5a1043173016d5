#include "app/platform/files/files.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <QImage>
#include <QTemporaryDir>

namespace warplens {

using Words = std::vector<std::string>;

TEST_CASE("INPUT is a file, standard input or the text itself") {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("my atom.txt").toStdString();
    writeFile(path, "\xEF\xBB\xBF" + replaced(f16Block, "\n", "\r\n"));
    for (const Outcome& outcome :
         {runWarplens({"eval", path}), runWarplens({"eval", "-"}, f16Block), runWarplens({"eval", f16Atom})}) {
        CHECK(outcome.code == 0);
        CHECK(outcome.out == f16Block + "\n");
        CHECK(outcome.err.empty());
    }
}

TEST_CASE("eval takes definitions, a selection and --all") {
    CHECK(runWarplens({"eval", "-D", "N=_8", "-DM=_2", "(M,N):(_1,M)"}).out == "(_2,_8):(_1,_2)\n");
    CHECK(runWarplens({"eval", "a = 4:1; b = 2:3", "--select", "a"}).out == "_4:_1\n");
    CHECK(runWarplens({"eval", "a = 4:1; b = 2:3", "--all"}).out == "a = _4:_1\nb = _2:_3\n");
}

TEST_CASE("show prints the grids, the chain, the atoms that share the layouts, and the note") {
    const Outcome outcome = runWarplens({"show", f16Block, "--at", "A:8,9"});
    CHECK(outcome.code == 0);
    CHECK_CONTAINS(outcome.out, "  8  T0V2  T0V3  T1V2");
    CHECK_CONTAINS(outcome.out, "T0 V7 → register a3, high half (bits 16–31) → index 152 → (m 8, k 9) → offset 137");
    CHECK_CONTAINS(outcome.out, "SM80_16x8x16_F32BF16BF16F32_TN");
    CHECK_CONTAINS(outcome.out, ".row.col is about register packing");

    const Row json = flattened(runWarplens({"show", "(2,2):(2,1)", "--tile", "2x2", "--thread", "1", "--json"}).out);
    CHECK(json.at("grids/0/owners/1/0/0") == "1");
    CHECK(json.at("selection/indices/TV/1") == "3");
}

TEST_CASE("show prints formulas, a focus and the cells that differ, also from a document") {
    CHECK_CONTAINS(runWarplens({"show", f16Atom}).out, "  row = lane / 4 + 8 * (i / 2 % 2)  // m\n");
    CHECK_CONTAINS(runWarplens({"show", f16Atom, "--focus", "1"}).out, "  0    .    . T1V0 T1V1    .");
    CHECK_CONTAINS(runWarplens({"show", "(2,2):(1,2)", "--against", "(2,2):(2,1)"}).out, "0  0 *2\n");

    const std::string document =
        R"json({"format": "warplens", "version": 1, "source": "(2,N):(1,2)", "defines": ["N=2"],
                                         "pinned": {"source": "(2,2):(1,2)"}})json";
    const Row json = flattened(runWarplens({"show", "-", "-D", "N=3", "--json"}, document).out);
    CHECK(json.at("grids/0/formulas/0") == "offset = row + 2 * col");
    CHECK(json.at("differing/L") == "2");
}

TEST_CASE("atoms searches the catalogue") {
    const Row json = flattened(runWarplens({"atoms", "sm80", "16x8x16", "bf16", "--json"}).out);
    CHECK(json.at("0/name") == "SM80_16x8x16_F32BF16BF16F32_TN");
    CHECK(json.at("0/kind") == "mma");
    CHECK(json.at("0/ptx") == "mma.sync.aligned.m16n8k16.row.col.f32.bf16.bf16.f32");
    CHECK_FALSE(json.contains("1/name"));
    CHECK(runWarplens({"atoms", "zebra", "--json"}).out == "[]\n");
}

TEST_CASE("bad input gets its cause on stderr and exit 2") {
    const auto [arguments, words] = GENERATE(table<Words, std::string>({
        {{"eval", "(4,8):(1,4,32)"}, "  (4,8):(1,4,32)\n        ^^^^^^^^\n"},
        {{"eval", ""}, "the input is empty"},
        {{"eval", "notes/missing.txt"}, "cannot read 'notes/missing.txt'"},
        {{"eval", "/"}, "cannot read '/'"},
        {{"eval", "/dev/zero"}, "4 MiB"},
        {{"eval"}, "INPUT is required"},
        {{"show", f16Atom, "--thread", "32"}, "the threads are 0–31"},
        {{"show", f16Atom, "--at", "B:8,0"}, "n runs from 0 to 7"},
        {{"show", f16Atom, "--at", "D:0,0"}, "this figure has A, B, C"},
        {{"show", "size(8:1)"}, "an integer has no picture"},
        {{"show", f16Atom, "--bogus"}, "--bogus"},
        {{"show", "(65536,65536):(1,65536)"}, "past the limit"},
        {{"export", f16Atom, "-o", "figure.bmp"}, "'bmp' is not a format"},
        {{"export", f16Atom, "-o", "-"}, "--format"},
        {{"export", f16Atom, "-o", "/no/such/folder/figure.svg"}, "cannot write"},
        {{"export", f16Atom, "-o", "/dev/full", "--format", "svg"}, "No space left"},
        {{"export", f16Atom, "-o", "-", "--format", "svg", "--fragment"}, "only to LaTeX"},
        {{"export", f16Atom, "-o", "-", "--format", "svg", "--scale", "9"}, "not between 0.25 and 4"},
        {{"show", f16Atom, "--focus", "warp 2"}, "warp 2, matches no thread"},
        {{"show", f16Atom, "--against", "(4,"}, "in the figure to compare against"},
        {{"verify"}, "INPUT or --all"},
        {{"evl", "8:1"}, "did you mean eval?"},
        {{"show", "8:1", "--atom", f16Atom}, "only for an MMA"},
        {{"verify", f16Atom, "--timeout", "nan"}, "is not between"},
        {{"verify", swappedBlock}, "--atom"},
        {{"verify", f16Atom, "--worker", "ssh 'box"}, "never closed"},
    }));
    CAPTURE(arguments);
    const Outcome outcome = runWarplens(arguments);
    CHECK(outcome.code == 2);
    CHECK(outcome.out.empty());
    CHECK_CONTAINS(outcome.err, words);
}

TEST_CASE("with no display the window says so, and can still be saved as a picture") {
    const Outcome outcome = runWarplens({});
    CHECK(outcome.code == 3);
    CHECK_CONTAINS(outcome.err, "warplens show");

    const QTemporaryDir folder;
    CHECK(runWarplens({f16Atom, "--screenshot", folder.filePath("window.png").toStdString()}).code == 0);
    CHECK(QImage(folder.filePath("window.png")).width() >= 1200);
}

} // namespace warplens
