// `warplens trace`, from CUDA source through NVRTC and the interpreter.

#include "app/platform/files/files.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/text.hpp"
#include "core/base/words.hpp"
#include "tests/app/kernels.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QTemporaryDir>

#include <cmath>
#include <set>

namespace warplens {
namespace {

/// `body` as 2 blocks of 64 threads, with the buffers `data` and `flags`.
Outcome traceBody(const std::string& body, const Texts& more = {"--json"}) {
    Texts arguments{"-",     "--grid",         "2",           "--block", "64", "--arg", "int[128]",
                    "--arg", "flags=int[4]:0", "--max-steps", "200000"};
    arguments.insert(arguments.end(), more.begin(), more.end());
    return runTrace(arguments, "__global__ void k(int* data, int* flags) {\n"
                               "__shared__ int s[64]; int t = threadIdx.x, g = 64 * blockIdx.x + t;\n" +
                                   body + "\n}");
}

std::string kindsIn(const Texts& findings) {
    const std::set<std::string> kinds(findings.begin(), findings.end());
    return join(Texts(kinds.begin(), kinds.end()), " ");
}

double weightedSumOf(const Texts& values) {
    double sum = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
        sum += std::stod(values[i]) * static_cast<double>(i + 1);
    }
    return sum;
}

/// The places in a thread's numbers at which some thread differs by more than `tolerance`.
std::set<std::size_t> placesThatDiffer(const Texts& values, const std::string& recorded, double tolerance) {
    const std::vector<std::string_view> expected = split(recorded, " ");
    REQUIRE(values.size() == expected.size());
    std::set<std::size_t> places;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const double number = std::stod(std::string(expected[i]));
        if (std::isfinite(number)
                ? std::abs(std::strtod(values[i].c_str(), nullptr) - number) > tolerance * std::abs(number)
                : values[i] != "null") {
            places.insert(i % 24);
        }
    }
    return places;
}

/// Against a row of `wrong-traces.jsonl`, whose buffers may give only their first values.
void checkTrace(const Row& row, const Row& json) {
    const std::string kinds = kindsIn(listIn(json, "findings", "/kind"));
    CHECK(kinds.empty() == !row.contains("findings/0"));
    for (const std::string& kind : listIn(row, "findings")) {
        CHECK(isAmong(kind, kinds));
    }
    for (int number = 0; const std::string& name : listIn(json, "buffers", "/name")) {
        const Texts values = listIn(json, "buffers/" + std::to_string(number++) + "/values");
        for (std::size_t i = 0; const std::string& expected : listIn(row, "buffers/" + name)) {
            CHECK(std::stod(values.at(i++)) == std::stod(expected));
        }
    }
}

} // namespace

TEST_CASE("each reference kernel gives its findings, no others, and the sums that a GPU gave") {
    for (const Row& row : rowsOf("kernels.jsonl")) {
        const Outcome outcome = runTrace(argumentsOf(row));
        CAPTURE(row.at("file"), outcome.err);
        CHECK(outcome.code == (row.contains("findings/0") ? 1 : 0));
        const Row json = flattened(outcome.out);
        CHECK(kindsIn(listIn(json, "findings", "/kind")) == kindsIn(listIn(row, "findings")));
        const Texts sums = listIn(row, "weighted_sums");
        for (std::size_t i = 0; i < sums.size(); ++i) {
            CHECK(
                std::abs(weightedSumOf(listIn(json, "buffers/" + std::to_string(i) + "/values")) / std::stod(sums[i]) -
                         1) < 1e-6);
        }
    }
}

// nvcc takes seconds for each kernel of this file, so the simulator's own test runs them all from recorded PTX.
TEST_CASE("the interpreter computes what a GPU computed") {
    for (const Row& row : rowsOf("instructions.jsonl")) {
        if (row.at("kernel") != "floats" && row.at("kernel") != "undefined") {
            continue;
        }
        const Outcome outcome =
            runTrace({sourcePath("tests/data/kernels/instructions.cu"), "--kernel", row.at("kernel"), "--grid", "2",
                      "--block", "64", "--arg", "double[128,24]:0", "--json"});
        CAPTURE(row.at("kernel"), outcome.err);
        CHECK(outcome.code == (row.at("kernel") == "undefined" ? 1 : 0));
        // libm builds on approximate instructions. All else is exact to the recording's 11 digits.
        const std::set<std::size_t> places =
            placesThatDiffer(listIn(flattened(outcome.out), "buffers/0/values"), row.at("values"),
                             row.at("kernel") == "floats" ? 1e-6 : 1e-10);
        CAPTURE(places);
        CHECK(places.empty());
    }
}

TEST_CASE("what orders two accesses, and what does not") {
    const auto [why, body, kinds] = GENERATE(table<std::string, std::string, std::string>({
        {"a missing barrier is a race, and no unwritten read", "s[t] = t; data[g] = s[63 - t];", "race"},
        {"__syncwarp orders only its warp", "s[t] = t; __syncwarp(); data[g] = s[t ^ 32];", "race"},
        {"and only its mask", "s[t] = t; __syncwarp(t % 32 < 16 ? 0xFFFF : 0xFFFF0000); data[g] = s[t ^ 16];", "race"},
        {"it may be called in two branches",
         "s[t] = t; if (t % 2) __syncwarp(); else __syncwarp(); data[g] = s[t ^ 1];", ""},
        {"bytes of one word are apart", "((char*)data)[g] = t;", ""},
        {"a read that follows atomics needs a barrier",
         "atomicAdd(flags + blockIdx.x, 1); if (t == 63) data[g] = flags[blockIdx.x];", "race"},
        {"a thread's own atomic does not hide its plain write", "if (g == 0) *flags = 0; atomicAdd(flags, 1);", "race"},
        {"all may write the same value", "flags[0] = 1;", ""},
        {"the last block may read what the others fenced",
         "data[g] = t; __threadfence(); __syncthreads(); if (t == 0 && atomicAdd(flags, 1) == 1) flags[1] = data[5] + "
         "data[69];",
         ""},
        {"but not without the fence",
         "data[g] = t; __syncthreads(); if (t == 0 && atomicAdd(flags, 1) == 1) flags[1] = data[5] + data[69];",
         "race"},
        {"nor with a fence of the block's",
         "data[g] = t; __threadfence_block(); __syncthreads(); if (t == 0 && atomicAdd(flags, 1) == 1) flags[1] = "
         "data[5];",
         "race"},
        {"which is enough within one",
         "if (t == 0) { data[g] = 1; __threadfence_block(); atomicExch(flags + blockIdx.x, 9); } "
         "if (t == 32) { while (atomicAdd(flags + blockIdx.x, 0) != 9) {} data[g] = data[g - 32]; }",
         ""},
        {"an atomic of a block's scope races with other blocks", "atomicAdd_block(flags, 1);", "race"},
        {"but not with its own", "atomicAdd_block(flags + blockIdx.x, 1);", ""},
        {"only lanes with the same mask meet",
         "if (t % 32 >= 16) { __syncwarp(); data[g] = s[t - 16]; } else { __syncwarp(0xFFFF); s[t] = t; __syncwarp(); "
         "}",
         ""},
        {"a barrier counts whole warps", R"(asm volatile("bar.sync 1, %0;" :: "r"(48 + *flags));)",
         "barrier-divergence"},
        {"a part of a copy is aligned as the whole is",
         R"(if (g == 0) asm volatile("cp.async.ca.shared.global [%0], [%1], 16, 4;" :: "r"(unsigned(__cvta_generic_to_shared(s))), "l"(data + 1));)",
         "misaligned"},
        {"a named barrier orders a producer and a consumer",
         R"(if (t < 32) { s[t] = t; asm volatile("bar.arrive 1, 64;"); } else { asm volatile("bar.sync 1, 64;"); data[g] = s[t - 32]; })",
         ""},
        {"a thread may return before a barrier", "if (t >= 40) return; s[t] = t; __syncthreads(); data[g] = s[39 - t];",
         ""},
        {"but not skip it", "if (t < 40) __syncthreads();", "barrier-divergence"},
        {"one barrier in a function has a call stack",
         "auto wait = [] { __syncthreads(); }; if (t < 32) wait(); else wait();", "barrier-divergence"},
        {"a shuffle and a barrier wait for each other", "if (t < 16) t = __shfl_sync(~0u, t, 0); __syncthreads();",
         "barrier-divergence"},
        {"an unsigned index wraps around", "s[threadIdx.x - 1] = t;", "out-of-bounds"},
        {"no pointer leads out of the interpreter",
         "*(int*)(0x7F0000000000 + 4ull * t) = 1; int own[2]; own[9999 + t] = 1;", "out-of-bounds"},
        {"a constant index leaves a local array",
         "int a[2] = {}, b[2] = {};\na[2] = t;\ndata[g] = a[t % 2] + b[t % 2];", "out-of-bounds"},
        {"but not in a branch that nobody takes",
         "int a[2] = {};\nif (t > 99) a[2] = 1; else a[1] = 1;\ndata[g] = a[t % 2];", ""},
        {"a vector must be aligned", "if (g == 0) *(int2*)(data + 1) = {1, 2};", "misaligned"},
        {"a histogram must start from zero", "atomicAdd(s + t % 4, 1);", "uninitialized-read"},
        {"a flag that nobody sets", "while (atomicAdd(flags, 0) == 0) {}", "deadlock"},
        {"an assertion", "assert(t < 63);", "assertion"},
    }));
    const Outcome outcome = traceBody(body);
    CAPTURE(why, outcome.err);
    CHECK(kindsIn(listIn(flattened(outcome.out), "findings", "/kind")) == kinds);
}

TEST_CASE("a trace says who touched what, what it cost, and how often it was read") {
    const Row json = flattened(
        traceBody("s[t] = data[g]; __syncthreads();\ndata[g] = s[t % 2 * 32];", {"--json", "--accesses"}).out);
    CHECK(json.at("accesses/17/array") + json.at("accesses/17/op") + json.at("accesses/17/line") == "dataread3");
    CHECK(json.at("accesses/17/index") == json.at("accesses/17/thread/0"));
    CHECK(listIn(json, "accesses", "/line").size() == std::size_t{4} * 128);
    CHECK(listIn(json, "arrays", "/elements_read") == Texts{"128", "0", "4"});
    const std::string text = traceBody("s[t] = data[g]; __syncthreads();\ndata[g] = s[t % 2 * 32];", {}).out;
    CHECK_CONTAINS(text, "line 3, read data: 4 requests, 16 sectors, the ideal");
    CHECK_CONTAINS(text, "line 4, read s: 4 requests, 8 wavefronts where 4 would do");
}

TEST_CASE("a whole program is traced as it is, with its header, however it was saved") {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("a b.cu").toStdString();
    writeFile(folder.filePath("matrix.h").toStdString(),
              "#pragma once\n#include <iostream>\n#include <helper_cuda.h>\n"
              "typedef struct { int width; float* cells; } Matrix;\n"
              "struct Scale { float by; __device__ float operator()(float x) const { return by * x; }\n"
              "  void print() const { std::cout << by; } };\n");
    writeFile(path, "\xEF\xBB\xBF#include \"matrix.h\"\r\n#include <vector>\r\nusing std::vector;\r\n"
                    "float sum(const vector<float>& all) { return all[0]; } // }\r\n"
                    "template <int N> __global__ void scale(Matrix m, Scale f) { float sum = N; m.cells[threadIdx.x] = "
                    "f(m.cells[threadIdx.x]) + sum; }\r\n"
                    "int main() { const char* s = R\"({)\"; scale<10><<<1, 2>>>({}, {}); }\r\n");
    const Outcome outcome =
        runTrace({path, "--grid", "1", "--block", "2", "--arg", "f=0.5", "--arg", "{2, float[2]}", "--json"});
    CAPTURE(outcome.err);
    const Row json = flattened(outcome.out);
    CHECK(json.at("kernel") + ' ' + json.at("buffers/0/name") == "scale<10> m.cells");
    CHECK(listIn(json, "buffers/0/values") == Texts{"10.5", "11"});
}

TEST_CASE("a written value is followed to its sources, but not to its index") {
    requireNvrtc();
    const auto [body, sources] = GENERATE(table<std::string, std::string>({
        {"b[t] = a[int(a[t])];", "a[4]."},
        {"b[t] = expf(a[t]) + __shfl_xor_sync(~0u, a[t], 8);", "a[3], a[11]."},
        {"float own[2] = {a[t], a[31 - t]}; b[t] = own[t % 2];", "a[28]."},
    }));
    const Outcome outcome = runWarplens({"show", "-", "--grid", "1", "--block", "32", "--arg", "float[32]", "--arg",
                                         "float[32]", "--reach", "block", "--step", "1", "--at", "b[3]"},
                                        "__global__ void k(float* a, float* b) { int t = threadIdx.x; " + body + " }");
    CHECK_CONTAINS(outcome.out + outcome.err, "It came from " + sources);
}

TEST_CASE("constants are filled, printf is listed, and nvcc takes over where the real headers are needed") {
    const Row json =
        flattened(runTrace({kernelPath("features.cu"), "--kernel", "smooth", "--grid", "1", "--block", "2", "--arg",
                            "{3, 1, 1, 1, float[3]}", "--arg", "float[2]", "--arg", "weights=10,20,30", "--json"})
                      .out);
    CHECK(json.at("printed") == "t=0 141.0 ok 1099511627776%\nt=1 160.0 ok 1099511627776%\n");
    const Outcome outcome =
        runTrace({"-", "--grid", "1", "--block", "1", "--arg", "float[1]"},
                 "#include <numbers>\n__global__ void k(float* a) { *a = std::numbers::pi_v<float>; }");
    CHECK_CONTAINS(outcome.out + outcome.err, findToolkitProgram("nvcc") ? "now 3.141593" : "line 2");
}

TEST_CASE("device functions that a macro defines are kept, and the host's are not") {
    const Outcome outcome = runTrace({"-", "--grid", "1", "--block", "1", "--arg", "int[1]", "--json"}, R"(
#define OPERATION(name, op) __device__ int apply_##name(int a, int b) { return a op b; }
#define REPORTER(name) void name() { std::cout << 1; }
OPERATION(add, +)
OPERATION(times, *);
REPORTER(report)
__global__ void k(int* a) { *a = apply_times(apply_add(2, 3), 7); })");
    REQUIRE(outcome.err.empty());
    CHECK(flattened(outcome.out).at("buffers/0/values/0") == "35");
}

TEST_CASE("a kernel is found in its namespace, with the template arguments that its launch sees") {
    const Outcome outcome = runTrace({"-", "--grid", "1", "--block", "1", "--arg", "int[1]", "--json"}, R"(
#include "absent.h"
const int side = 4;
namespace util { __device__ int twice(int x) { return 2 * x; } }
namespace kernels { template <class T, int N> __global__ void k(T* a) { *a = util::twice(N); } }
int main() { using T = int; const int half = side + 4; const int side = 2 * half; kernels::k<T, side><<<1, 1>>>(0); })");
    REQUIRE(outcome.err.empty());
    CHECK(flattened(outcome.out).at("buffers/0/values/0") == "32");
    CHECK_CONTAINS(outcome.out, "absent.h was not found");
}

TEST_CASE("a lost update is not called harmless") {
    CHECK_CONTAINS(traceBody("int slot = *flags; atomicCAS(flags, slot, slot + 1); data[g] = slot;").out, "\"race\"");
    const Outcome counted = traceBody("*flags = *flags + 1;");
    CHECK(counted.code == 1);
    CHECK(!contains(counted.out, "no harm"));
}

TEST_CASE("a report says what its checks cover, which file a finding is in, and how many are not listed") {
    CHECK_CONTAINS(traceBody("data[g] = t;", {}).out,
                   "\nNo findings. Checked: races, barriers, bounds, alignment, undefined values. Not checked: other");
    std::string overruns;
    for (int line = 0; line < 70; ++line) {
        overruns += "data[128 + t] = 0;\n";
    }
    CHECK_CONTAINS(traceBody(overruns, {}).out, "and 6 more findings");
    const Row json = flattened(traceBody(overruns).out);
    CHECK(listIn(json, "findings", "/file") == Texts(64, "-"));
    CHECK(json.at("unlisted_findings") == "6");
}

TEST_CASE("each kernel that was once traced wrongly gives its findings and its values") {
    for (const Row& row : rowsOf("wrong-traces.jsonl")) {
        Texts arguments = listIn(row, "args");
        arguments.insert(arguments.begin(), sourcePath("tests/data/wrong-traces/" + row.at("file")));
        const Outcome outcome = runTrace(arguments);
        CAPTURE(row.at("id"), outcome.err);
        CHECK_CONTAINS(outcome.out + outcome.err, row.contains("says") ? row.at("says") : "");
        if (row.contains("error") || outcome.code == 2) {
            CHECK((outcome.code == 2 && (row.contains("error") || row.contains("may_refuse"))));
        } else if (!row.contains("says")) {
            checkTrace(row, flattened(outcome.out));
        }
    }
}

TEST_CASE("tracing leaves the GPU's driver alone") {
    if (!findNvrtc()) {
        skipTest("there is no NVRTC");
    }
    // The mock lacks what NVRTC would call in a driver.
    const std::string worker = mockWorker();
    const Outcome outcome =
        runScript("echo '__global__ void k() {}' | " + replaced(worker, "warplens-probe", "warplens") +
                      " trace - --grid 1 --block 1",
                  "/");
    CHECK(outcome.err + std::to_string(outcome.code) == "0");
}

TEST_CASE("a launch that cannot be traced is refused with its cause") {
    const auto [body, more, words] = GENERATE(table<std::string, Texts, std::string>({
        {"data[g] = SIZE;", Texts(), R"(line 3: identifier "SIZE" is undefined)"},
        {R"(if (t == 99) asm volatile("wgmma.fence.sync.aligned;"); asm volatile("mov.u32 %0, %%pm0;" : "=r"(t));)",
         Texts(), "line 3: the instruction 'mov.u32"},
        {"", Texts{"--arg", "7"}, "the kernel takes (int* data, int* flags)"},
        {"", Texts{"--arg", "data=int[99999,99999]"}, "one too many"},
        {"", Texts{"--kernel", "other"}, "choose among k with --kernel"},
        {"", Texts{"--shared-bytes", "999999"}, "bytes of shared memory"},
    }));
    const Outcome outcome = traceBody(body, more);
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.err, words);
    const std::string empty = "__global__ void k(float* a) {}";
    CHECK_CONTAINS(runTrace({"-", "--grid", "1", "--block", "1", "--arg", "float[999999,999999]"}, empty).err,
                   "past the limit of 256 GiB");
    CHECK_CONTAINS(runTrace({"-", "--grid", "1", "--block", "128"}, "__global__ void __launch_bounds__(64) k() {}").err,
                   "__launch_bounds__ allow 64");
    CHECK_CONTAINS(runTrace({"-", "--grid", "1", "--block", "1", "--arg", "int[1]"},
                            "__global__ void k(int* a) { __shared__ int s[16384]; s[0] = 1; *a = s[0]; }")
                       .out,
                   "ptxas allows only 49152");
}

} // namespace warplens
