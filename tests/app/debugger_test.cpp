// The trace as a debugger: guessed launches, variables, filled-in indices, shapes, banks and the compiler's errors.

#include "app/platform/process/kernel_compiler.hpp"
#include "core/base/text.hpp"
#include "core/document/document.hpp"
#include "core/document/pipeline.hpp"
#include "core/kernel/replay/watch.hpp"
#include "core/views/trace/line_costs.hpp"
#include "core/views/trace/trace_view.hpp"
#include "tests/app/kernels.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {
namespace {

/// What the window shows for a recipe.
Result opened(Recipe recipe, Result before = {}) {
    startApplication();
    recipe.view = traceView.name;
    return resultOf({std::move(recipe), Occasion::Opened}, {catalogue(), compileKernel}, std::move(before));
}

Result openedWith(const std::string& source, LaunchText launch = {}) {
    return orThrow(opened({.source = source, .plan = {.launches = {std::move(launch)}}}));
}

/// The launch and the kinds of its findings, as in "2 / 32 / a=float[64] n=64 / race".
std::string summaryOf(const Result& result) {
    const LaunchText& launch = result.recipe.plan.launches.front();
    std::set<std::string> kinds;
    for (const trace::Finding& finding : traceOf(result).timeline->trace().findings) {
        kinds.emplace(trace::findingNames[finding.kind]);
    }
    return join(
        Texts{launch.grid, launch.block, join(launch.arguments, " "), join(Texts(kinds.begin(), kinds.end()), " ")},
        " / ");
}

trace::Watch watchAt(const Result& result, std::int32_t line, std::uint32_t pass, std::int32_t thread) {
    const trace::Timeline& timeline = *traceOf(result).timeline;
    const auto step = std::ranges::find_if(
        timeline.steps(), [&](const trace::TraceStep& one) { return one.line == line && one.pass == pass; });
    REQUIRE(step != timeline.steps().end());
    return watchOf(timeline, step - timeline.steps().begin(), thread);
}

std::string valueIn(const trace::Watch& watch, const std::string& name) {
    const auto found = std::ranges::find(watch.variables, name, &trace::WatchedVariable::name);
    return found != watch.variables.end() ? found->value : "absent";
}

std::string indicesIn(const trace::Watch& watch) {
    Texts texts;
    for (const trace::WatchedAccess& access : watch.accesses) {
        texts.push_back(access.filled.empty() ? "only " + access.element : access.filled);
    }
    return join(texts, "; ");
}

/// Each thread computes a column of ROWS results. It needs TM * TN / ROWS threads, which nothing in it says.
const std::string stripMatmul = R"(template <int TM, int TN, int TK, int ROWS>
__global__ void strips(int M, int N, int K, const float* a, const float* b, float* c) {
  __shared__ float left[TM * TK], right[TK * TN];
  int t = threadIdx.x, top = blockIdx.y * TM, side = blockIdx.x * TN;
  float sums[ROWS] = {};
  for (int k = 0; k < K; k += TK) {
    left[t / TK * TK + t % TK] = a[(top + t / TK) * K + k + t % TK];
    left[t + TM * TK / 2] = a[(top + TM / 2 + t / TK) * K + k + t % TK];
    right[t] = b[(k + t / TN) * N + side + t % TN];
    __syncthreads();
    for (int r = 0; r < ROWS; ++r)
      for (int i = 0; i < TK; ++i) sums[r] += left[(t / TN * ROWS + r) * TK + i] * right[i * TN + t % TN];
    __syncthreads();
  }
  for (int r = 0; r < ROWS; ++r) c[(top + t / TN * ROWS + r) * N + side + t % TN] = sums[r];
})";

} // namespace

TEST_CASE("a guessed launch suits the kernel, and does not hide its faults") {
    requireNvrtc();
    const std::string start = "(float* a, int n) { int t = threadIdx.x, i = blockIdx.x * blockDim.x + t; ";
    const auto [why, source, expected] = GENERATE_COPY(table<std::string, std::string, std::string>({
        {"launch bounds", "__launch_bounds__(96) k" + start + "a[i] = 0; }", "2 / 96 / a=float[192] n=192 / "},
        {"one too far", "k" + start + "a[i + 1] = 0; }", "2 / 32 / a=float[64] n=64 / out-of-bounds"},
        {"a faulty stride", "k" + start + "a[2 * i] = 0; }", "2 / 32 / a=float[64] n=64 / out-of-bounds"},
        {"a row for each thread, and one element too many", "k" + start + "a[i * n + n] = 0; }",
         "2 / 32 / a=float[64,64] n=64 / out-of-bounds"},
        {"a smaller block would stay inside the tile", "k" + start + "__shared__ float s[128]; s[t + 1] = a[i]; }",
         "2 / 128 / a=float[256] n=256 / out-of-bounds"},
        {"a tile that is wider than the block",
         "k(float* a, int w) { a[(blockIdx.y * 16 + threadIdx.y) * w + blockIdx.x * 16 + threadIdx.x] = 0; }",
         "2,2 / 4,4 / a=float[32,32] w=32 / "},
        {"several sizes",
         "k(float* x, float* w, int B, int T, int C) { int r = blockIdx.x * blockDim.x + threadIdx.x;"
         "if (r < B * T) for (int c = 0; c < C; ++c) x[r * C + c] = w[c]; }",
         "2 / 32 / x=float[2,8,32] w=float[32] B=2 T=8 C=32 / "},
    }));
    CAPTURE(why);
    CHECK(summaryOf(openedWith("__global__ void " + source)) == expected);
}

TEST_CASE("a matrix product needs only its template values") {
    requireNvrtc();
    const Result asked = opened({.source = stripMatmul, .plan = {.launches = {{"strips<16, , 8>"}}}});
    CHECK_CONTAINS(asked.error.value_or(Diagnostic()).message, "needs values for TN, ROWS");

    const Result result = openedWith(stripMatmul, {"strips<16, 8, 8, 2>"});
    CHECK(summaryOf(result) == "2,2 / 64 / M=32 N=16 K=16 a=float[32,16] b=float[16,16] c=float[32,16] / ");
    CHECK(summaryOf(openedWith(stripMatmul, {.kernel = "strips<16, 8, 8, 2>", .arguments = {"M=16", "K=8"}})) ==
          "2,1 / 64 / M=16 N=16 K=8 a=float[16,8] b=float[8,16] c=float[16,16] / ");
    // `left` is flat, and its index has rows of TK. The step does not touch `right`.
    const Figure& figure = *result.figure;
    CHECK(figure.grids[4].extent == Extent{16, 8});
    CHECK_FALSE(figure.grids[4].isMinor);
    CHECK(figure.grids[5].isMinor);
}

TEST_CASE("a variable has the value that the source gives it, or is absent") {
    requireNvrtc();
    const Result result = openedWith(R"(#define WIDE 8
constexpr int skip = WIDE / 4;
struct Box { int rows; int* data; };
template <int STEP> __device__ void put(int* to, int at) { to[at * STEP] = -1; }
__global__ void k(int* a, Box box, int n) {
  int t = threadIdx.x, side = 0, unset;
  if (t % 2) { side = 10; a[t] = side; }
  else { a[t] = side; side = -3; }
  int* p = a + WIDE;
  for (int i = 0; i < n; ++i) {
    p[t + skip] = side;
    int late = i * 100;
    p += WIDE;
    box.data[(size_t)box.rows * t +
             i] = late;
  }
  if (t == 1) unset = 5;
  side++;
  a[a[t + 32] + 40] = t == 1 ? unset : 0;
  put<2>(box.data + 32, t);
  int t2 = t + 48; a[t2++] = 1;
  atomicAdd(a + t * skip, 1);
})",
                                     {.grid = "1", .block = "4", .arguments = {"int[64]", "{3, int[64]}", "2"}});
    CHECK(valueIn(watchAt(result, 7, 0, 1), "t") == "1");
    // The debug data has the first branch's `side` here, which this thread never assigned.
    CHECK(valueIn(watchAt(result, 8, 0, 2), "side") == "0");

    const trace::Watch second = watchAt(result, 11, 1, 2);
    CHECK(indicesIn(second) == "p[2 + 2]");
    CHECK(second.accesses.front().element == "a[20]");
    CHECK(second.accesses.front().value == "-3");
    for (const auto& [name, value] : {std::pair("i", "1"),
                                      {"side", "-3"},
                                      {"p", "&a[16]"},
                                      {"box.rows", "3"},
                                      {"n", "2"},
                                      {"late", "absent"},
                                      {"unset", "absent"}}) {
        CAPTURE(name);
        CHECK(valueIn(second, name) == value);
    }
    CHECK(indicesIn(watchAt(result, 15, 1, 3)) == "box.data[(size_t)3 * 3 + 1]");
    CHECK(valueIn(watchAt(result, 15, 1, 3), "late") == "100");

    // The compiler drops `side++`, and leaves the old value in its register.
    const trace::Watch after = watchAt(result, 19, 0, 0);
    CHECK(valueIn(after, "side") == "absent");
    CHECK(valueIn(after, "unset") == "absent");
    CHECK(valueIn(after, "i") == "absent");
    CHECK(indicesIn(after) == "a[0 + 32]; only a[45]");

    CHECK(indicesIn(watchAt(result, 4, 0, 3)) == "to[3 * 2]");
    CHECK(valueIn(watchAt(result, 4, 0, 3), "to") == "&box.data[32]");
    CHECK(indicesIn(watchAt(result, 21, 0, 1)) == "only a[49]");
    CHECK(indicesIn(watchAt(result, 22, 0, 1)) == "a + 1 * 2");
    CHECK_FALSE(watchAt(result, 7, 0, 2).takesPart);
}

TEST_CASE("a line's remark leads to its lanes on their banks, and shapes and guesses are saved") {
    requireNvrtc();
    Result result = openedWith("__global__ void k(float* a) {\n"
                               "__shared__ volatile float s[128];\n"
                               "s[4 * threadIdx.x] = a[threadIdx.x];\n"
                               "a[threadIdx.x + 1] = s[4 * threadIdx.x];\n}",
                               {.block = "32"});
    // With a stride of 4 words, lanes 0, 8, 16 and 24 need different words of bank 0.
    CHECK(remarksOf(traceOf(result).timeline->report()).front().text == "4× ideal");
    Recipe recipe = result.recipe;
    recipe.plan.place = trace::toggledBanksOf(recipe.plan.place, 3);
    recipe.plan.place.shapes["s"] = "32x4";
    result = opened(parseDocument(toJson({recipe})).recipe, result);
    CHECK(result.figure->title == "Line 3 writes s: 4 wavefronts where 1 would do");
    CHECK(result.figure->grids[1].extent == Extent{32, 1});
    for (std::int32_t wavefront = 0; wavefront < 4; ++wavefront) {
        CHECK(result.figure->grids[2].ownership()->ownersOf({wavefront, 0}).front().thread == 8 * wavefront);
    }
    CHECK(traceOf(result).timeline->report().isGuessed);
}

TEST_CASE("all of a compiler's errors are listed, with the names that were meant") {
    requireNvrtc();
    const Outcome outcome =
        runTrace({"-", "--grid", "1", "--block", "8", "--arg", "float[8]"}, "__global__ void scan(float* g) {\n"
                                                                            "  extern __shared__float temp[];\n"
                                                                            "  int thid = threadIdx.x;\n"
                                                                            "  g[thid] = g[thid1];\n"
                                                                            "  Synchthreads();\n}");
    CHECK_CONTAINS(outcome.err, R"(line 2: identifier "__shared__float" is undefined; did you mean __shared__ float,)");
    CHECK_CONTAINS(outcome.err, "line 4: identifier \"thid1\" is undefined; did you mean thid?\n"
                                "    g[thid] = g[thid1];\n"
                                "                ^^^^^\n");
    CHECK_CONTAINS(outcome.err, R"(line 5: identifier "Synchthreads" is undefined; did you mean __syncthreads?)");
}

TEST_CASE("a finding about an unwritten element leads to the step that read it") {
    requireNvrtc();
    const Result result = openedWith("__global__ void k(int* out) {\n"
                                     "  __shared__ int s[4]; int sum = 0;\n"
                                     "  for (int i = 1; i < 4; ++i) s[i] = i;\n"
                                     "  for (int i = 0; i < 4; ++i) sum += s[i];\n"
                                     "  *out = sum;\n}",
                                     {.grid = "1", .block = "1", .arguments = {"out=int[1]"}});
    const trace::Timeline& timeline = *traceOf(result).timeline;
    REQUIRE(timeline.trace().findings.size() == 1);
    const trace::TraceStep& step = timeline.steps()[timeline.stepOf(timeline.trace().findings.front())];
    CHECK(step.line == 4);
    CHECK(step.pass == 0);
}

TEST_CASE("a block has the shared memory of its architecture") {
    requireNvrtc();
    // The CUDA C++ Programming Guide gives 99 KiB for a block at compute capability 8.6, and 163 KiB at 8.0.
    const auto errorOn = [](const std::string& architecture) {
        return runTrace({"-", "--grid", "1", "--block", "1", "--shared-bytes", "102400", "--arch", architecture},
                        "__global__ void k() { extern __shared__ int s[]; s[0] = 1; }")
            .err;
    };
    CHECK_CONTAINS(errorOn("86"), "from 0 to 101376 bytes of shared memory on sm_86");
    CHECK(errorOn("80").empty());
}

} // namespace warplens
