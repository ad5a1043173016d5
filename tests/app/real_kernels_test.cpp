// Kernels as projects write them: in headers, launched by host code, built on CuTe, or given as PTX.

#include "app/editor/source_editor.hpp"
#include "core/base/text.hpp"
#include "tests/app/project.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"

#include <QDir>
#include <QTabBar>

#include <cmath>
#include <set>

namespace warplens {
namespace {

void checkWeightedSums(const Row& row, const Row& json) {
    for (int buffer = 0; const std::string& expected : listIn(row, "weighted_sums")) {
        double sum = 0;
        for (double weight = 0;
             const std::string& value : listIn(json, "buffers/" + std::to_string(buffer) + "/values")) {
            sum += ++weight * std::stod(value);
        }
        CHECK(std::abs(sum / std::stod(expected) - 1) < 1e-6);
        ++buffer;
    }
}

void checkRealKernel(const Row& row, const std::string& cutlass) {
    Texts arguments = listIn(row, "args");
    std::ranges::replace(arguments, std::string("$CUTLASS_INCLUDE"), cutlass);
    arguments.insert(arguments.begin(), sourcePath("tests/data/real-kernels/" + row.at("file")));
    const Outcome outcome = runTrace(arguments);
    CAPTURE(row.at("id"), outcome.err);
    REQUIRE(outcome.code == (row.contains("findings/0") ? 1 : 0));
    const Row json = flattened(outcome.out);
    CHECK(json.at("code") == (cutlass.empty() ? "unoptimized" : "optimized"));
    if (row.contains("findings/0")) {
        CHECK(json.at("findings/0/kind") == row.at("findings/0"));
        CHECK(std::ranges::count(listIn(row, "lines"), json.at("findings/0/line")) == 1);
    }
    for (int number = 0; const std::string& name : listIn(json, "buffers", "/name")) {
        Texts values = listIn(json, "buffers/" + std::to_string(number++) + "/values");
        values.resize(listIn(row, "buffers/" + name).size());
        CHECK(values == listIn(row, "buffers/" + name));
    }
    checkWeightedSums(row, json);
}

/// The options that a trace took from the source, and after a `|` those that it guessed.
std::string takenBy(const std::string& source, Texts arguments = {}) {
    arguments.insert(arguments.begin(), {"-", "--json"});
    const Outcome outcome = runTrace(arguments, source);
    if (outcome.code != 0) {
        return outcome.err + outcome.out;
    }
    const Row json = flattened(outcome.out);
    return join(listIn(json, "taken/from_source"), " ") + " | " + join(listIn(json, "taken/guessed"), " ");
}

const std::string scaleKernel = "__global__ void scale(float* out, const float* in, float by, int n) {\n"
                                "int i = blockIdx.x * blockDim.x + threadIdx.x; if (i < n) out[i] = by * in[i]; }\n";

const std::string mirrorHeader = "#include \"../stage.h\"\n"
                                 "__global__ void k(int* out) {\n"
                                 "    __shared__ int s[2];\n"
                                 "    put(s, threadIdx.x);\n"
                                 "    atomicAdd(out, s[1 - threadIdx.x]);\n"
                                 "}\n";
const std::string stageHeader = "\n__device__ void put(int* s, int at) { s[at] = at; }\n";

} // namespace

TEST_CASE("each kernel that was once refused is traced") {
    for (const Row& row : rowsOf("real-kernels.jsonl")) {
        if (row.at("args/0") != "-I") {
            checkRealKernel(row, "");
        }
    }
}

TEST_CASE("a product in CuTe is traced from its optimized code") {
    const QString include =
        qEnvironmentVariable("WARPLENS_CUTLASS_ROOT", QDir::homePath() + "/.cache/warplens/cutlass") + "/include";
    if (!QDir(include).exists("cute")) {
        skipTest("there is no CUTLASS");
    }
    for (const Row& row : rowsOf("real-kernels.jsonl")) {
        if (row.at("args/0") == "-I") {
            checkRealKernel(row, include.toStdString());
        }
    }
}

TEST_CASE("findings and accesses name the user's headers, and never the toolkit's") {
    const Project project({{"src/main.cu", "#include \"parts/mirror é.cuh\"\nvoid f(int* p) { k<<<1, 2>>>(p); }"},
                           {"src/parts/mirror é.cuh", mirrorHeader},
                           {"src/stage.h", stageHeader}});
    const Row json = flattened(project.run("warplens trace src/main.cu --accesses --json").out);
    CHECK(json.at("findings/0/file") == "src/parts/mirror é.cuh");
    CHECK(json.at("findings/0/line") == "5");
    CHECK(json.at("findings/0/other/file") == "src/stage.h");
    CHECK(json.at("findings/0/other/line") == "2");
    CHECK(listIn(json, "accesses", "/line") == Texts{"2", "2", "5", "5", "5", "5"});
    CHECK(listIn(json, "costs", "/line").back() == "2");
    const std::string text = project.run("warplens trace src/main.cu").out;
    CHECK_CONTAINS(text, "  line 5 of mirror é.cuh, race: ");
    CHECK_CONTAINS(text, "writes on line 2 of stage.h;");
    CHECK_CONTAINS(project.run("warplens show src/main.cu --kernel k --line 5").out,
                   "Line 5 of mirror é.cuh, its only");
}

TEST_CASE("a released document keeps a header's accesses on the line of their call") {
    const std::string start = R"({"format": "warplens", "version": 1, "study": {"view": "trace"}, "source": )"
                              R"("#include \"a.h\"\n__global__ void k(int* p) {\nput(p); }", "trace": {)";
    const std::string rest = R"("headers": [{"name": "a.h", "text": "__device__ void put(int* p) { *p = 1; }"}], )"
                             R"("launches": [{"grid": "1", "block": "1", "args": ["int[1]"]}]}})";
    const Project project(
        {{"old.warplens", start + rest}, {"new.warplens", start + R"("header_lines": true, )" + rest}});
    CHECK_CONTAINS(project.run("warplens show old.warplens").out, "Step 1 of 1: line 3\n");
    CHECK_CONTAINS(project.run("warplens show new.warplens").out, "Step 1 of 1: line 1 of a.h\n");
}

TEST_CASE("the window shows the file of each step", "[window]") {
    const Project project({{"main.cu", "#include \"parts/mirror.cuh\"\nvoid f(int* p) { k<<<1, 2>>>(p); }"},
                           {"parts/mirror.cuh", mirrorHeader},
                           {"stage.h", stageHeader}});
    const WindowDriver window;
    window.tabs().openFile(project.path("main.cu"));
    const auto& other = window.widget<SourceEditor>("otherFile");
    const auto litLine = [&] { return other.extraSelections().front().cursor.selectionStart(); };
    CHECK(other.isVisible());
    CHECK(other.source() == stageHeader);
    CHECK(litLine() == 1);
    window.click("nextLine");
    CHECK(window.textOf("otherFile") == mirrorHeader);
    CHECK(std::cmp_equal(litLine(), mirrorHeader.find("    atomicAdd")));
    window.widget<QTabBar>("files").setCurrentIndex(0);
    CHECK(window.widget<SourceEditor>("source").isVisible());
}

TEST_CASE("a launch without a grid is taken from the host code") {
    const std::string program = scaleKernel + R"(
        void start(float* y, const float* x, int count) { scale<<<(count + 7) / 8, 8>>>(y, x, 0.5f, count); }
        int main(int argc, char** argv) {
            int size = 20;
            if (argc > 1) size = atoi(argv[1]);
            float *a, *b;
            cudaMalloc((void**)&a, size * sizeof(float));
            CHECK(cudaMalloc(&b, 2 * size * sizeof(float)));
            cudaMemset(b, 0, 2 * size * sizeof(float));
            start(b, a, size);
        })";
    CHECK(takenBy(program) == "--grid 3 --block 8 --arg out=float[40]:0 --arg in=float[20] --arg by=0.5 --arg n=20 | ");
    // What is given takes the place of the variable that it would have come from.
    CHECK(takenBy(program, {"--arg", "n=33"}) ==
          "--grid 5 --block 8 --arg out=float[66]:0 --arg in=float[33] --arg by=0.5 | ");
    CHECK(takenBy(program, {"--arg", "size=9"}) ==
          "--grid 2 --block 8 --arg out=float[18]:0 --arg in=float[9] --arg by=0.5 --arg n=9 | ");
    CHECK_CONTAINS(takenBy(program, {"--arg", "sise=9"}), "there is no parameter 'sise'");
    CHECK_CONTAINS(runTrace({"-"}, program).out,
                   "From the launch on line 4: --grid 3 --block 8 --arg 'out=float[40]:0'");
}

TEST_CASE("what the host code does not tell is guessed, and said to be") {
    const std::string launch = "void f(float* p, int n, int block) { scale<<<n / block, block>>>(p, p, 2, n); }";
    CHECK(takenBy(scaleKernel + launch, {"--arg", "n=96", "--block", "48"}) ==
          "--grid 2 --arg by=2 | --arg out=float[96] --arg in=float[96]");
    CHECK_CONTAINS(takenBy(scaleKernel), "a launch needs --grid and --block");
}

TEST_CASE("the given sizes choose among a template's launches") {
    const std::string program = "template <int N> __global__ void k(int* out, int n) { *out = N; }\n"
                                "void f(int* p, int n) { if (n > 9) k<7><<<1, 1>>>(p, n); else k<3><<<1, 1>>>(p, n); }";
    CHECK_CONTAINS(runTrace({"-", "--arg", "n=4"}, program).out, "k<3>: 1 block");
}

TEST_CASE("the compiler deduces a template's arguments from its launch") {
    const auto [host, size] = GENERATE(table<std::string, std::string>({
        {"template <class U> void g(U* out, const U* in) { auto both = Pair<U>(); k<<<1, 1>>>(out, both); }\n"
         "int main() { using Wide = long; Wide* p = nullptr; g(p, p); }",
         "16"},
        {"namespace a { template <class U> void g(U* out) { Pair<char> both; k<U><<<1, 1>>>(out, both); }\n"
         "template void g<int>(int*); }",
         "2"},
        {"void g(int* out) { constexpr int n = 3; Many<n> all;\n"
         "auto kernel = &k<int, decltype(all)>; kernel<<<1, 1>>>(out, all); }",
         "12"},
    }));
    const Outcome outcome =
        runTrace({"-", "--json"}, "template <class T> struct Pair { T a, b; };\n"
                                  "template <int N> struct Many { int all[N]; };\n"
                                  "template <class T, class P> __global__ void k(T* out, P) { *out = sizeof(P); }\n" +
                                      host);
    CAPTURE(host, outcome.err);
    CHECK(flattened(outcome.out).at("buffers/0/values/0") == size);
}

TEST_CASE("a name of the user's is not taken for the toolkit's, and a broken template is an error") {
    const Project project({{"own.cu", "constexpr int half = 4;" + kernelStoring("half")},
                           {"broken.cu", "template <int N> __global__ void k(Missing* out) {}"}});
    CHECK(project.valuesAfter("trace own.cu") == "4 0");
    CHECK_CONTAINS(project.valuesAfter("trace broken.cu --kernel 'k<1>'"), "\"Missing\" is undefined");
}

TEST_CASE("a SYCL function object may have a name and accessors") {
    const Outcome outcome = runTrace({"-", "--json"}, R"(#include <sycl/sycl.hpp>
        struct Add {
            sycl::accessor<int, 1, sycl::access::mode::read_write> data; int amount;
            Add(sycl::accessor<int, 1, sycl::access::mode::read_write> all, int by) : data(all), amount(by) {}
            void operator()(sycl::item<1>& it) const { data[it] += amount; }
        };
        int main() {
            sycl::queue q; sycl::buffer<int> all(sycl::range<1>(3));
            q.submit([&](sycl::handler& h) {
                sycl::accessor data(all, h); const int by = 10; Add add(data, by); h.parallel_for(3, add); });
        })");
    CAPTURE(outcome.err);
    CHECK(listIn(flattened(outcome.out), "buffers/0/values") == Texts{"11", "12", "13"});
}

TEST_CASE("Triton's PTX gives the sums that a GPU gave, on the lines of its Python") {
    for (const Row& row : rowsOf("ptx.jsonl")) {
        Texts arguments{"trace",          sourcePath("tests/data/ptx/" + row.at("file")),
                        "--grid",         join(listIn(row, "grid"), ","),
                        "--shared-bytes", row.at("shared_bytes"),
                        "--json"};
        for (const std::string& argument : listIn(row, "args")) {
            arguments.insert(arguments.end(), {"--arg", argument});
        }
        const Outcome outcome = runWarplens(arguments);
        CAPTURE(row.at("file"), outcome.err);
        REQUIRE(outcome.code == 0);
        const Row json = flattened(outcome.out);
        CHECK(json.at("code") == "given");
        checkWeightedSums(row, json);
        const Texts files = listIn(json, "costs", "/file");
        CHECK(std::set(files.begin(), files.end()) == std::set<std::string>{"kernels.py"});
    }
}

TEST_CASE("PTX without lines has its own, and its arguments get the types that it uses") {
    const std::string ptx = R"(.version 8.0
        .target sm_80
        .address_size 64
        .visible .entry k(.param .u64 out, .param .b32 by, .param .align 8 .b8 pair[16]) {
            .reg .b32 %r<4>; .reg .b64 %rd<2>;
            ld.param.u64 %rd0, [out]; ld.param.b32 %r0, [by]; ld.param.b32 %r1, [pair]; ld.param.u64 %rd1, [pair+8];
            cvt.rn.f32.s32 %r2, %r1; mul.f32 %r3, %r0, %r2;
            st.global.f32 [%rd0], %r3;
            st.global.f32 [%rd1], %r3;
            ret;
        })";
    const Row json = flattened(runWarplens({"trace", "-", "--grid", "1", "--block", "1", "--arg", "float[1]", "--arg",
                                            "3", "--arg", "{-2, null}", "--json"},
                                           ptx)
                                   .out);
    CHECK(json.at("buffers/0/values/0") == "-6");
    CHECK(json.at("findings/0/kind") == "out-of-bounds");
    CHECK(json.at("findings/0/line") == "9");
    CHECK_CONTAINS(runWarplens({"trace", "-"}, ptx).err, "a launch needs --grid");
}

// As nvcc writes an unrolled loop: only its first pass has the chains of calls.
TEST_CASE("a library's access in a later pass keeps the line of its call") {
    const std::string ptx = R"(.version 8.0
        .visible .entry k(.param .u64 a, .param .u64 b) {
            .reg .b64 %rd<4>;
            .loc 1 2 1
            ld.param.u64 %rd0, [a]; ld.param.u64 %rd1, [b];
            .loc 1 3 1
            .loc 2 7 1, function_name $outer, inlined_at 1 3 1
            .loc 2 9 1, function_name $inner, inlined_at 2 7 1
            st.global.u32 [%rd0], 1;
            .loc 1 4 1
            .loc 2 7 1, function_name $outer, inlined_at 1 4 1
            .loc 2 9 1, function_name $inner, inlined_at 2 7 1
            st.global.u32 [%rd1], 1;
            .loc 2 9 1, function_name $inner, inlined_at 2 7 1
            add.s64 %rd2, %rd0, 4; st.global.u32 [%rd2], 1;
            add.s64 %rd3, %rd1, 4; st.global.u32 [%rd3], 1;
        }
        .file 1 "k.cu"
        .file 2 "/opt/include/cute/copy.hpp")";
    const Outcome outcome = runWarplens(
        {"trace", "-", "--grid", "1", "--block", "1", "--arg", "int[2]", "--arg", "int[2]", "--accesses", "--json"},
        ptx);
    CHECK(listIn(flattened(outcome.out), "accesses", "/line") == Texts{"3", "4", "3", "4"});
}

TEST_CASE("calls of one function in an unrolled loop each keep their share of the costs") {
    requireNvrtc();
    const std::string source = "#include <cuda/barrier>\n"
                               "__global__ void k(const float* a, int n) {\n"
                               "  __shared__ float tile[8][32];\n"
                               "  __shared__ cuda::barrier<cuda::thread_scope_block> done;\n"
                               "  if (threadIdx.x == 0) init(&done, 32);\n"
                               "  __syncthreads();\n"
                               "  for (unsigned row = 0; row < 4; ++row) {\n"
                               "    cuda::memcpy_async(&tile[row][threadIdx.x], &a[(threadIdx.x + row) * n], "
                               "cuda::aligned_size_t<4>(4), done);\n"
                               "    cuda::memcpy_async(&tile[row + 4][threadIdx.x], &a[(threadIdx.x + row) * n + 1], "
                               "cuda::aligned_size_t<4>(4), done);\n"
                               "  }\n"
                               "  done.arrive_and_wait();\n"
                               "}";
    const Outcome outcome =
        runWarplens({"trace", "-", "--grid", "1", "--block", "32", "--arg", "float[128]", "--arg", "2"}, source);
    CHECK_CONTAINS(outcome.out, "line 8, read a: 4 requests");
    CHECK_CONTAINS(outcome.out, "line 9, read a: 4 requests");
}

TEST_CASE("a cost stands beside a line that makes the access, wherever the optimizer has moved that") {
    requireNvrtc();
    const auto report = [](const std::string& body, const Texts& more = {}) {
        Texts arguments{"trace", "-",          "--grid", "1",          "--block", "32",
                        "--arg", "float[512]", "--arg",  "float[512]", "--arg",   "4"};
        arguments.insert(arguments.end(), more.begin(), more.end());
        return runWarplens(arguments, "__global__ void k(const float* __restrict__ a, float* b, int n) {\n"
                                      "  int t = threadIdx.x;\n" +
                                          body + "}")
            .out;
    };
    const std::string branches = report("  float r;\n"
                                        "  if (t & 1)\n"
                                        "    r = b[t * 8];\n"
                                        "  else\n"
                                        "    r = b[t];\n"
                                        "  float q = n * 2.f;\n"
                                        "  b[256 + t] = r * q;\n");
    CHECK_CONTAINS(branches, "line 7, read b: 1 request");
    CHECK_CONTAINS(branches, "merged from line 5)");
    const std::string stores = report("  if (t < n)\n"
                                      "    b[t] = a[t] * 3.f;\n"
                                      "  else\n"
                                      "    b[t * 2] = a[t] + 3.f;\n");
    CHECK((contains(stores, "line 4, write b") || contains(stores, "merged from line 4)")));
    CHECK((contains(stores, "line 6, write b") || contains(stores, "merged from line 6)")));
    const std::string ahead = "  float sum = 0, r = b[t];\n"
                              "#pragma unroll 1\n"
                              "  for (int i = 0; i < n; ++i) {\n"
                              "    sum = sum * 3.f + r;\n"
                              "    r = b[(i + 1) * 64 + 2 * t];\n"
                              "  }\n"
                              "  b[480 + t] = sum;\n";
    const Row json = flattened(report(ahead, {"--json"}));
    CHECK(listIn(json, "costs", "/line") == Texts{"7", "9"});
    CHECK(json.at("costs/0/merged/0/line") == "3");
}

TEST_CASE("a library's load under the location of a barrier has the line of its next address") {
    const auto lineOfLoad = [](const std::string& locationOfAddress) {
        const std::string ptx = ".version 8.0\n.target sm_80\n.address_size 64\n"
                                ".visible .entry k(.param .u64 a) {\n"
                                ".reg .b64 %rd<4>;\n.reg .b32 %r<3>;\n.reg .pred %p<2>;\n"
                                ".loc 1 2 3\nld.param.u64 %rd1, [a];\nmov.u64 %rd2, 0;\n"
                                "$L__BB0_1:\n" +
                                locationOfAddress +
                                "\nadd.s64 %rd3, %rd1, %rd2;\n"
                                ".loc 1 4 5\nld.global.u32 %r1, [%rd3];\nbar.sync 0;\n"
                                ".loc 1 6 5\nadd.s64 %rd2, %rd2, 4;\n"
                                ".loc 1 3 3\nsetp.lt.u64 %p1, %rd2, 8;\n@%p1 bra $L__BB0_1;\nret;\n}\n"
                                ".file 1 \"ahead.cu\"\n.file 2 \"/opt/cutlass/include/cute/pointer.hpp\"\n";
        const Outcome outcome =
            runWarplens({"trace", "-", "--grid", "1", "--block", "1", "--arg", "int[2]", "--json"}, ptx);
        return listIn(flattened(outcome.out), "costs", "/line");
    };
    CHECK(lineOfLoad(".loc 2 9 1, function_name $L__info_string0, inlined_at 2 20 1") == Texts{"6"});
    // One line may well have both a load and a barrier, as a macro or one of Triton's operations does.
    CHECK(lineOfLoad(".loc 1 4 5") == Texts{"4"});
    CHECK(lineOfLoad(".loc 1 0 0") == Texts{"4"});
}

TEST_CASE("PTX opens in the window, beside the source that it names", "[window]") {
    const WindowDriver window;
    window.tabs().openFile(QString::fromStdString(sourcePath("tests/data/ptx/scaled_add.ptx")));
    CHECK_FALSE(window.workspace().error());
    CHECK_CONTAINS(window.workspace().figure()->subtitle, "line 10 of kernels.py");
    CHECK_CONTAINS(window.textOf("otherFile"), "def scaled_add");
}

} // namespace warplens
