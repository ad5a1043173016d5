// Traces against a GPU, and against what one answered.

#include "app/platform/process/kernel_compiler.hpp"
#include "app/platform/process/warm_worker.hpp"
#include "core/base/text.hpp"
#include "core/kernel/trace/report.hpp"
#include "gpu/verify/trace_claim.hpp"
#include "tests/app/kernels.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <cstring>

namespace warplens {
namespace {

/// What a GPU says of the 8×8 matmul's trace after `tamper` has been at it.
Evidence evidenceAfter(const std::string& worker, void (*tamper)(trace::Trace&)) {
    requireNvrtc();
    startApplication();
    const Tracer tracer{catalogue(), compileKernel};
    const LaunchText launch{
        .grid = "2,2", .block = "4,4", .arguments = {"float[8,8]", "float[8,8]", "float[8,8]", "8"}};
    const auto sequence = std::make_shared<trace::Sequence>(
        *tracer.trace(contentsOf(QString::fromStdString(kernelPath("matmul_tiled.cu"))), {}, {{launch}}));
    const Claim claim = traceClaim(sequence, tracer);
    tamper(sequence->launches.front().trace);
    return WarmWorker().verify({&claim, 1}, {worker}).verdicts.front().evidence.value();
}

void checkTampering(const std::string& worker) {
    CHECK(evidenceAfter(worker, [](trace::Trace&) {}).matches);
    const Evidence moved =
        evidenceAfter(worker, [](trace::Trace& trace) { std::swap(trace.offsets[1], trace.offsets[2]); });
    CHECK_FALSE(moved.matches);
    CHECK_CONTAINS(join(moved.ofTrace->mismatches, "\n"),
                   "access 1 of thread (1,0) of block (0,0): traced read left[0][2], measured read left[0][1]");
    const Evidence changed =
        evidenceAfter(worker, [](trace::Trace& trace) { *trace.arrays[2].contents.toWrite(6) ^= 1U; });
    CHECK_FALSE(changed.matches);
    CHECK_CONTAINS(join(changed.ofTrace->mismatches, "\n"), "product[0][1]: traced 121.5, measured 121");
}

/// What is said of the values if a GPU leaves in `out[index]` that number, and all else as traced. `out` is a
/// `float[64]`, beside a `count` of one, and 32 threads run `body`.
std::string verdictOnValues(const std::string& body, std::size_t index, float measured) {
    requireNvrtc();
    startApplication();
    const Tracer tracer{catalogue(), compileKernel};
    const LaunchText launch{.grid = "1", .block = "32", .arguments = {"float[64]:0", "int[1]:0"}};
    const auto sequence = tracer.trace(
        "__global__ void k(float* out, int* count) { __shared__ float s[32]; int t = threadIdx.x; " + body + " }", {},
        {{launch}});
    const Check check = traceClaim(sequence, tracer).forDevice({"an H100", 90}).checks.at(0);
    std::vector<Bytes> buffers;
    for (const std::size_t bytes : check.probe->job().returnedBytes()) {
        buffers.emplace_back(bytes);
    }
    std::ranges::copy(sequence->memory[0].contents.bytes(), buffers[0].begin());
    std::ranges::copy(sequence->memory[1].contents.bytes(), buffers[1].begin());
    std::memcpy(&buffers[0][index * sizeof measured], &measured, sizeof measured);
    Evidence evidence;
    check.judge(check.probe->decode(buffers), evidence);
    if (contains(join(evidence.ofTrace->mismatches, " "), "values differ")) {
        return "mismatch";
    }
    return contains(join(evidence.ofTrace->orderDependent, " "), "values of out") ? "open" : "match";
}

Row compaction(const std::string& worker) {
    return flattened(
        runTrace({kernelPath("features.cu"), "--kernel", "compact", "--grid", "8", "--block", "64", "--arg", "int[512]",
                  "--arg", "int[512]:0", "--arg", "int[1]:0", "--json", "--verify", "--worker", worker})
            .out);
}

} // namespace

TEST_CASE("what a GPU logged confirms a trace, and refutes one that was tampered with") {
    checkTampering(replaying("trace-matmul-output.gz"));
}

TEST_CASE("no large value widens the tolerance of another") {
    const auto [body, measured, verdict] = GENERATE(table<std::string, float, std::string>({
        {"out[t] = t == 5 ? -1e30f : 1;", 123456789.0F, "mismatch"},
        {"out[t] = out[t + 32] = t ? -1e30f : __expf(t);", 1.001F, "mismatch"},
        {"out[t] = t ? -1e4f : __expf(t);", 1.001F, "mismatch"},
        {"out[t] = t ? 1 : 1e-9f;", 5e-6F, "mismatch"},
        {"out[t] = 1;", 1.000001F, "match"},
        {"out[t] = __expf(t / 32.f) - 1;", 1e-7F, "match"},
    }));
    CAPTURE(body);
    CHECK(verdictOnValues(body, 0, measured) == verdict);
}

TEST_CASE("a finding excuses only the values that it reaches") {
    const auto [body, index, verdict] = GENERATE(table<std::string, std::size_t, std::string>({
        {"*count += 1; out[t] = t;", 3, "mismatch"},
        {"out[32] = t; out[t] = t;", 3, "mismatch"},
        {"out[32] = t; out[t] = t;", 32, "open"},
        {"out[32] += 1; out[t] = t;", 32, "open"},
        {"out[t] = s[t]; out[t + 32] = t;", 3, "open"},
        {"out[t] = s[t]; out[t + 32] = t;", 35, "mismatch"},
        {"if (t < 16) s[t] = 1; out[t] = s[t];", 3, "mismatch"},
        {"if (t < 16) s[t] = 1; out[t] = s[t];", 20, "open"},
        {"out[t] = s[t]; __syncthreads(); out[t + 32] = out[31 - t];", 35, "open"},
        {"out[t] = atomicAdd(count, 1); out[t + 32] = t;", 3, "open"},
        {"out[t] = atomicAdd(count, 1); out[t + 32] = t;", 35, "mismatch"},
    }));
    CAPTURE(body, index);
    CHECK(verdictOnValues(body, index, 777) == verdict);
}

TEST_CASE("for an older GPU a kernel is compiled again, and must then make the same accesses") {
    requireNvrtc();
    startApplication();
    const Tracer tracer{catalogue(), compileKernel};
    const auto claimFor = [&](const std::string& index) {
        const LaunchText launch{.grid = "1", .block = "1", .arguments = {"int[10]"}};
        return traceClaim(tracer.trace("__global__ void k(int* a) { a[" + index + "] = 0; }", {}, {{launch}}), tracer)
            .forDevice({"an A100", 80});
    };
    CHECK_CONTAINS(claimFor("1").checks.at(0).probe->job().ptx, ".target sm_80\n");
    CHECK_CONTAINS(claimFor("__CUDA_ARCH__ / 100").whyNot, "makes other accesses");
}

TEST_CASE("a result that depends on the order of atomics is reported as that") {
    const Row json = compaction(replaying("trace-compact-output.gz"));
    CHECK(json.at("verify/status") == "order-dependent");
    CHECK(listIn(json, "verify/order_dependent") == Texts{"the values of kept", "the accesses to kept"});
}

TEST_CASE("a kernel that would hang or leave its buffers reaches no worker") {
    for (const std::string body :
         {"while (*(volatile int*)a > 0) {}", "a[threadIdx.x + 1] = 0;", "if (threadIdx.x) __syncthreads();",
          "int own[2]; a[own[*a & 1] & 3] = 0;", "*a = __shfl_sync(1, 1, 0);", "a[threadIdx.x] = 0;"}) {
        const Outcome outcome = runTrace({"-", "--grid", "1", "--block", "4", "--arg", "int[4]", "--max-steps", "9999",
                                          "--verify", "--worker", "/no/worker"},
                                         "__global__ void k(int* a) { " + body + " }");
        const bool isRight = body.starts_with("a[threadIdx.x]");
        CHECK(outcome.code == (isRight ? 3 : 1));
        CHECK_CONTAINS(outcome.out, isRight ? "/no/worker" : "is not launched");
    }
}

TEST_CASE("on a GPU, every right kernel of the reference agrees with its trace", "[gpu]") {
    static_cast<void>(requireRealGpu());
    for (const char* file : {"kernels.jsonl", "sycl.jsonl"}) {
        for (const Row& row : rowsOf(file)) {
            Texts arguments = argumentsOf(row);
            arguments.emplace_back("--verify");
            CAPTURE(row.at("file"));
            CHECK((row.contains("findings/0") || flattened(runTrace(arguments).out).at("verify/status") == "match"));
        }
    }
    CHECK(flattened(runTrace({sourcePath("tests/data/scan.warplens"), "--json", "--verify"}).out).at("verify/status") ==
          "match");
    CHECK(compaction("").at("verify/status") == "order-dependent");
    checkTampering("");
}

TEST_CASE("on a GPU, a kernel runs with the most shared memory, and if its PTX is newer than the driver", "[gpu]") {
    static_cast<void>(requireRealGpu());
    const Outcome outcome = runTrace(
        {"-", "--grid", "1", "--block", "1", "--shared-bytes", "32768", "--arg", "int[1]", "--verify", "--json"},
        "__global__ void k(int* a) { __shared__ int s[8192]; extern __shared__ int d[];\n"
        "s[8191] = d[8191] = 2; *a = s[8191] + d[8191]; }");
    CHECK(flattened(outcome.out).at("verify/status") == "match");

    WorkerProcess worker({});
    Connection connection(worker);
    Job job{".version 99.9\n.target sm_90\n.address_size 64\n.entry probe(.param .u64 out) {\n"
            ".reg .u64 at; ld.param.u64 at, [out]; st.u8 [at], 7; }",
            {Buffer::returned(1)}};
    job.launchOnAllBuffers(1, 1, 0);
    connection.wire.send(job);
    const JobResult result = connection.wire.receiveResult();
    CAPTURE(result.message);
    CHECK(result.buffers == std::vector<Bytes>(1, Bytes{7}));
}

} // namespace warplens
