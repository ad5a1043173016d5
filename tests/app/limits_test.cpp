// Each row of docs/limits.md has cases here, which go past it under a cap on CPU time and on memory.

#include "app/platform/process/run_tool.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/text.hpp"
#include "gpu/protocol/job.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"

#include <QTemporaryDir>

#include <algorithm>

namespace warplens {
namespace {

struct Excess {
    std::string_view row;
    std::string_view script;
    std::string_view words; ///< Of what it prints.
};

/// `repeat COUNT TEXT` prints the text so often, with its number in place of `@`.
constexpr std::string_view helpers = R"sh(
ulimit -t 60 -v $((2 << 20))
repeat() { awk -v count="$1" -v text="$2" 'BEGIN { parts = split(text, part, "@")
    for (i = 0; i < count; ++i) for (p = 1; p <= parts; ++p) printf "%s%s", (p > 1 ? i : ""), part[p] }'; }
kernel() { echo "$1 __global__ void k(int* a) { $2 }" >k.cu; }
trace() { warplens trace k.cu --grid "$1" --block "$2" --arg "${3:-int[1]}" "${@:4}"; }
launches() { echo "{\"format\": \"warplens\", \"version\": 1, \"source\": \"__global__ void k(int* a) {}\",
    \"study\": {\"view\": \"trace\"}, \"trace\": {\"launches\": [$(yes "$2," | head -n "$1") $2]}}" >a.warplens; }
copy() { echo "make_tiled_copy(Copy_Atom<UniversalCopy<float>, float>{}, Layout<Shape<Int<$1>,_1>>{}, Layout<Shape<Int<$2>,Int<$3>>>{})"; }
mma() { echo "make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<Int<$1>,_1,_1>>{}, Tile<Int<$2>,Int<$3>,Int<$4>>{})"; }
worker() { { echo 'warplens-probe protocol 2'; echo '{"cuda":"13.0","devices":[{"name":"G","sm":90}],"problem":""}'; cat; } >said; }
verify() { warplens verify "$@" --worker 'tail -n +1 -f said'; }
worker </dev/null
)sh";

constexpr auto ofInput = std::to_array<Excess>({
    {"Source", "warplens eval /dev/zero", "4 MiB"},
    {"Source", "printf %4194305s | warplens eval -", "4 MiB"},
    {"A document, or a picture that carries one", R"sh({ echo '{"format": "warplens"'; yes ''; } | warplens eval -)sh",
     "64 MiB"},
    {"A document, or a picture that carries one",
     "{ echo '{\"format\":'; repeat 999999 '['; } >a.warplens; warplens eval a.warplens", "nested too deeply"},
    {"Statements", "repeat 250001 'int a@=1;' | warplens eval -", "250000 statements"},
    {"Statements", "repeat 10001 'int = ;' | warplens eval -", "10000 statements that are not understood"},
    {"Nesting of expressions, blocks, values, macros, calls or templates", "repeat 999999 '(' | warplens eval -",
     "256"},
    {"Nesting of expressions, blocks, values, macros, calls or templates",
     "warplens eval 'constexpr int f(int n) { return f(n + 1); } f(0)'", "256"},
    {"Nesting of expressions, blocks, values, macros, calls or templates",
     "ulimit -Ss 256; warplens --screenshot a.png 'constexpr int f(int n) { return f(n + 1); } f(0)'", "256"},
    {"Steps of evaluation", "warplens eval 'int f() { int s = 0; for (;;) s ^= 1; return s; } f()'", "500000 steps"},
    {"Steps of evaluation",
     R"sh(warplens eval "def f(s):
    for i in range(4000): s ^= i
    return s
$(repeat 999 'a@ = f(@)\n')" --dialect python)sh",
     "2000000 steps"},
    {"Tokens from macros",
     R"sh({ for i in {1..40}; do echo "#define A$i A$((i + 1)) + A$((i + 1))"; done; echo 'int a = A1;'; } | warplens eval -)sh",
     "1000000 tokens"},
    {"Files that a source includes or imports",
     R"sh(touch h{0..512}.h; repeat 513 '#include "h@.h"\n' >many.cu; warplens eval many.cu)sh", "512 files"},
    {"Cases of a `switch`",
     R"sh(warplens eval "int f(int n) { switch (n) { $(repeat 129 'case @: return 1;') } return 0; } f(3)")sh",
     "too many cases"},
    {"An integer", "warplens eval '4611686018427387904 * 2'", "overflows a 64-bit integer"},
    {"An integer", "warplens eval 'constexpr int a = 65536 * 65536;'", "int"},
    {"Values of a module", R"sh({ echo 'module { // ttg.'; repeat 200001 '%a@ = x\n'; } | warplens eval -)sh",
     "200000"},
    {"Nesting of a module's regions and of layouts",
     R"sh({ echo 'module // ttg.'; repeat 999999 '{ x\n'; } | warplens eval -)sh", "128"},
    {"Nesting of a module's regions and of layouts", "repeat 99999 '#ttg.slice<{parent = ' | warplens eval -",
     "nested too deeply"},
    {"A tensor, and a buffer", "warplens eval 'gl.BlockedLayout([1], [32], [4], [0])' --shape 2097152", "1048576"},
    {"A tensor, and a buffer", "warplens eval 'gl.SwizzledSharedLayout(1, 1, 1, [0])' --shape 33554432", "16777216"},
    {"Bases of a layout", "warplens eval 'gl.BlockedLayout([1 << 30], [32], [1 << 30], [0])'", "48 bases"},
    {"Thread/value pairs in a tensor's picture",
     "warplens show 'tensor<8xf32, #ttg.blocked<{sizePerThread = [262144], threadsPerWarp = [32], warpsPerCTA = [1], "
     "order = [0]}>>'",
     "4194304"},
    {"Integers in one tuple or shape", R"sh(warplens eval "($(repeat 4096 '1,')1)")sh", "4096"},
});

constexpr auto ofFigures = std::to_array<Excess>({
    {"A grid of owners, or any grid as text or JSON", "warplens show '(4097,4096):(4096,1)' --json", "4096×4096"},
    {"A grid of owners, or any grid as text or JSON", "warplens export \"$(mma 1 8192 8192 16)\" -o a.png",
     "4096×4096"},
    {"Thread/value pairs in a grid", "warplens show '(65536,513):(0,0)' --tile 4x4", "33554432"},
    {"A side of a layout's picture", "warplens export '(2147483649,2):(1,0)' -o a.png", "2147483648 cells per side"},
    {"A focus", "warplens show \"$(mma 1 16 8 16)\" --focus \"$(repeat 501 1,)\"", "1000 characters"},
    {"An export's scale", "warplens export 8:1 -o a.png --scale 4.1", "between 0.25 and 4"},
    {"A PNG",
     R"sh(echo '{"format": "warplens", "version": 1, "source": "(999,999):(1,999)", "view": {"zoom": {"grid": 0, "row": 500,
         "col": 500, "cell_height": 36, "width": 8000, "height": 8000}}}' | warplens export - --part visible --scale 4 -o a.png)sh",
     "150 million"},
    {"Labels and shapes of an export", "warplens export 'Sw<3,3,3> o _0 o (_4096,_4096):(_4096,_1)' -o a.tex",
     "shows a sample"},
    {"A layout in shared memory", "warplens banks \"$(copy 32 1 1)\" --copy '' --smem '(1024,513):(1,1024)'", "524288"},
    {"A layout in global memory", "warplens banks \"$(copy 32 1 1)\" --copy '' --gmem '(32,3):(1,281474976710656)'",
     "2^48"},
    {"Copies", "warplens banks \"c = $(copy 32 1 1)\" --smem '(32,1):(1,32)' $(repeat 17 ' --copy c')", "limit of 16"},
    {"Copies", "warplens banks \"$(copy 2048 1 1)\" --copy '' --smem '(2048,1):(1,2048)'", "1024 threads"},
    {"Copies", "warplens banks \"$(copy 1024 4 1024)\" --copy '' --smem '(32,1):(1,32)'", "2097152 values"},
    {"A comparison", "warplens compare \"$(mma 1 2048 2048 16)\" --from C --to A", "2097152"},
    {"A tiled MMA", "verify \"$(mma 64 1024 8 16)\"", "1024 threads"},
    {"A tiled MMA", "verify \"$(mma 1 16 8 4096)\"", "K = 2048"},
    {"A tiled MMA", "verify 'make_tiled_mma(UniversalFMA<float>{}, Layout<Shape<_1,_1,_1>>{}, Tile<_256,_256,_128>{})'",
     "too large for so few threads"},
    {"A tiled copy", "verify \"$(copy 2048 1 1)\"", "1024 threads"},
    {"A tiled copy", "verify \"$(copy 1024 1 64)\" --smem '(1024,64):(1,524288)'", "too much for one block"},
    {"An answer of the worker", "verify SM75_U32x1_LDSM_N --timeout 0.5", "within 0.5 s"},
    {"An answer of the worker", "head -c 17M /dev/zero | worker; verify SM75_U32x1_LDSM_N", "a line without an end"},
    {"An answer of the worker",
     R"sh(echo '{"status":"done","message":"","buffers":[1073741825]}' | worker; verify SM75_U32x1_LDSM_N)sh", "1 GiB"},
});

constexpr auto ofTraces = std::to_array<Excess>({
    {"A block", "kernel; trace 1 1025", "at most 1024"},
    {"A block", "kernel; trace 1 1,1,65", "64 along z"},
    {"A block", "kernel; trace 1 1 'int[1]' --shared-bytes 232449", "232448"},
    {"A grid", "kernel; trace 2147483647,3 1", "4294967295"},
    {"A grid", "kernel; trace 1,65536 1", "65535"},
    {"Buffers", "kernel; trace 1 1 'int[68719476737]'", "256 GiB"},
    {"Buffers", "kernel '__device__ int v[1 << 28];' 'v[0] = 1;'; trace 1 1", "64 MiB"},
    {"Arrays", "kernel \"$(repeat 250 '__device__ int v@;')\" \"$(repeat 250 'v@ = 1;')\"; trace 1 1", "limit of 250"},
    {"Accesses that are listed",
     "kernel '' 'int s = 0; for (int i = 0; i < 40; ++i) s += a[i];'; trace 4096 1024 'int[4096]' --blocks 0-900 "
     "--accesses",
     "too many accesses"},
    {"Instructions of a block", "kernel '' 'for (volatile int i = 1; i;) {}'; trace 1 1", "step-limit"},
    {"Nested calls", "kernel '__device__ int f(int n) { return f(n + 1) + 1; }' '*a = f(0);'; trace 1 1",
     "512 calls deep"},
    {"Different chains of calls",
     "kernel '__device__ int f(int n) { return n ? f(n - 1) + f(n - 1) : 1; }' '*a = f(21);'; "
     "trace 1 1 'int[1]' --max-steps 999999999",
     "chains of calls"},
    {"A thread's local variables", "kernel '' 'int own[40000]; own[*a] = 1; *a = own[1];'; trace 1 1", "128 KiB"},
    {"Launches", R"sh(launches 32 '{"grid": "1", "block": "1", "args": ["int[1]"]}'; warplens trace a.warplens)sh",
     "32"},
    {"Headers beside a kernel",
     R"sh(touch 130.h; for i in {1..129}; do echo "#include \"$((i + 1)).h\"" >$i.h; done; kernel $'#include "1.h"\n'; trace 1 1)sh",
     "more than 128 headers"},
    {"Kernels of a SYCL program",
     R"sh(echo "#include <sycl/sycl.hpp>
         int main() { sycl::queue q; $(repeat 257 'q.single_task([=] {});') }" | warplens trace - --kernel 257)sh",
     "no kernel '257'"},
    {"A trace's figure",
     "kernel \"$(repeat 30 '__device__ int v@;')\" \"$(repeat 30 'v@ = 1;')\"; "
     "warplens show k.cu --grid 1 --block 1 --arg 'int[4096,4096]' --json | grep -o '\"rows\"' | wc -l",
     "25"},
    {"A captured program", "echo 'int main() { for (void* at;;) cudaMalloc(&at, 4); }' >p.cu; warplens capture p.cu",
     "more than 80 allocations"},
    {"What a trace lists", R"sh(kernel '' 'for (int i = 0; i < 99999; ++i) printf("%9d\n", i);'; trace 1 1 | wc -l)sh",
     "65"},
});

/// Each row's first cell, with its last.
std::map<std::string, int> exitCodesInManual() {
    const std::string page = contentsOf(QString::fromStdString(sourcePath("docs/limits.md")));
    std::map<std::string, int> codes;
    for (const std::string_view line : split(page, "\n")) {
        const std::vector<std::string_view> cells = split(line, "|");
        if (const std::optional<std::int64_t> code = parseNumber(cells.back()); code && cells.size() == 3) {
            codes.emplace(trimmed(cells.front()), *code);
        }
    }
    return codes;
}

void exceed(std::span<const Excess> cases) {
#ifdef __SANITIZE_ADDRESS__
    skipTest("ASan cannot run under a cap on memory");
#endif
    const std::map<std::string, int> codes = exitCodesInManual();
    for (const auto& [row, script, words] : cases) {
        CAPTURE(script);
        const QTemporaryDir folder;
        const Outcome outcome = runScript(std::string(helpers).append(script), folder.path());
        CHECK(outcome.code == codes.at(std::string(row)));
        CHECK_CONTAINS(shortened(outcome.err, 2000) + shortened(outcome.out, 2000), words);
    }
}

} // namespace

TEST_CASE("input past a limit is refused, under a cap on time and memory") {
    exceed(ofInput);
}

TEST_CASE("figures, studies and probes keep to their limits, under a cap on time and memory") {
    exceed(ofFigures);
}

TEST_CASE("traces keep to their limits, under a cap on time and memory") {
    if (!findNvrtc()) {
        skipTest("there is no NVRTC");
    }
    exceed(ofTraces);
}

TEST_CASE("a compiler that does not finish is ended") {
    startApplication();
    CHECK_THROWS_AS(runTool({.program = "sleep", .arguments = {"999"}, .maxWait = std::chrono::seconds(0)}), ToolError);
}

TEST_CASE("every row of the table of limits has a case") {
    for (const auto& [row, code] : exitCodesInManual()) {
        CAPTURE(row);
        CHECK(std::ranges::count(ofInput, row, &Excess::row) + std::ranges::count(ofFigures, row, &Excess::row) +
                  std::ranges::count(ofTraces, row, &Excess::row) + static_cast<int>(row == "A compiler's run") >
              0);
    }
}

} // namespace warplens
