// Hopper's pipelines and clusters, and capturing whole programs.

#include "app/platform/files/files.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/kernel/trace/report.hpp"
#include "tests/app/kernels.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"

#include <QListWidget>
#include <QTemporaryDir>
#include <QTest>

namespace warplens {
namespace {

void requireNvcc() {
    if (!findToolkitProgram("nvcc")) {
        skipTest("there is no nvcc");
    }
}

Texts pipelineWith(const std::string& definition, const std::string& swizzleOfLeft = "32") {
    return {sourcePath("examples/pipeline.cu"),
            "--json",
            "--grid",
            "1",
            "--block",
            "160",
            "-D",
            definition,
            "--arg",
            "TensorMap(dtype=half_t, dims=[64, 64], strides=[128], box=[16, 64], swizzle=" + swizzleOfLeft + ")",
            "--arg",
            "right=TensorMap(dtype=half_t, dims=[64, 8], strides=[128], box=[16, 8], swizzle=32) over half[8,64]:1,2,0",
            "--arg",
            "TensorMap(dtype=float, dims=[8, 64], strides=[32], box=[8, 64]) over float[64,8]:0"};
}

Texts clusterKernel(const std::string& kernel, int fault) {
    Texts arguments{kernelPath("clusters.cu"),
                    "--json",
                    "--kernel",
                    kernel,
                    "--grid",
                    "2",
                    "--cluster",
                    "2",
                    "--block",
                    kernel == "spread" ? "1" : "32",
                    "-D",
                    "FAULT=" + std::to_string(fault),
                    "--arg",
                    "int[64]:iota"};
    if (kernel == "spread") {
        arguments.insert(arguments.end(), {"--arg", "int[64]:100"});
    }
    return arguments;
}

/// Captures a program that has this body in `main`.
Outcome captureMain(const std::string& body, const std::string& options = {}) {
    const QTemporaryDir folder;
    writeFile(folder.filePath("p.cu").toStdString(),
              "#include <cstdio>\n#include <cstdlib>\n__device__ int total;\n__global__ void add(int** at, int n) { "
              "total += **at * n; }\n"
              "int main(int, char** words) {\n" +
                  body + "\n}\n");
    return runScript("warplens capture p.cu --json " + options, folder.path());
}

} // namespace

TEST_CASE("a pipeline of TMA and wgmma multiplies its matrices, and has no findings") {
    requireNvrtc();
    const Row row = flattened(runTrace(pipelineWith("UNUSED=1")).out);
    CHECK(listIn(row, "findings", "/message").empty());
    const Texts values = listIn(row, "buffers/2/values");
    REQUIRE(values.size() == 512);
    for (int i = 0; i < 512; ++i) {
        int sum = 0;
        for (int k = 0; k < 64; ++k) {
            sum += ((i / 8 * 64 + k) % 7 + 1) * ((i % 8 * 64 + k + 1) % 3);
        }
        REQUIRE(std::stod(values[i]) == sum);
    }
}

TEST_CASE("each fault of a pipeline gets its finding, in words that lead to the fix") {
    requireNvrtc();
    const auto [definition, swizzle, kind, words] = GENERATE(table<std::string, std::string, std::string, std::string>({
        {"RELEASE_EARLY=1", "32", "race", "for phase 1 of full[0] writes a[0]"},
        {"SKIP_FENCE=1", "32", "missing-fence", "no fence.proxy.async between them"},
        {"EXTRA_BYTES=16", "32", "deadlock", "phase 0 of full[0], which lacks 16 of the 2320 bytes"},
        {"UNUSED=1", "0", "layout-mismatch", "under the 32-byte swizzle"},
    }));
    const Outcome outcome = runTrace(pipelineWith(definition, swizzle));
    CAPTURE(outcome.err);
    CHECK(outcome.code == 1);
    const Row row = flattened(outcome.out);
    const Texts kinds = listIn(row, "findings", "/kind");
    CHECK(kinds == Texts(kinds.size(), kind));
    CHECK_CONTAINS(row.at("findings/0/message"), words);
}

TEST_CASE("the blocks of a cluster reach each other's shared memory, between their barriers") {
    requireNvrtc();
    const Texts swapped = listIn(flattened(runTrace(clusterKernel("swap", 0)).out), "buffers/0/values");
    const Texts sums = listIn(flattened(runTrace(clusterKernel("spread", 0)).out), "buffers/1/values");
    for (int i = 0; i < 64; ++i) {
        CHECK(swapped.at(i) == std::to_string(i ^ 32));
        CHECK(sums.at(i) == std::to_string(100 + i % 32));
    }
    for (const auto& [kernel, kinds] : {std::pair("swap", Texts{"", "race", "race", "out-of-bounds"}),
                                        {"spread", {"", "race", "race", "deadlock"}},
                                        {"store", {"", "race"}}}) {
        for (int fault = 0; fault < std::ssize(kinds); ++fault) {
            CAPTURE(kernel, fault);
            const Texts found = listIn(flattened(runTrace(clusterKernel(kernel, fault)).out), "findings", "/kind");
            CHECK((found.empty() ? "" : found.front()) == kinds[fault]);
        }
    }
}

TEST_CASE("a block waits for a later one in a loop that falls through to its head") {
    const Outcome outcome = runWarplens(
        {"trace", "-", "--grid", "2", "--block", "1", "--arg", "int[1]:0", "--max-steps", "9000"}, R"(.version 8.0
.target sm_90
.address_size 64
.entry k(.param .u64 flag) {
.reg .u64 at; .reg .u32 seen; .reg .pred p;
ld.param.u64 at, [flag]; mov.u32 seen, %ctaid.x; bra head;
poll: ld.relaxed.gpu.u32 seen, [at];
head: setp.eq.u32 p, seen, 0; @p bra poll;
st.relaxed.gpu.u32 [at], 1; ret; })");
    CHECK_CONTAINS(outcome.out, "No findings");
}

TEST_CASE("a captured program passes its own check, and a saved launch opens without it") {
    requireNvcc();
    const QTemporaryDir folder;
    const Outcome outcome = runScript("cp '" + sourcePath("examples/pipeline.cu") +
                                          "' p.cu; warplens capture p.cu --json -o p.warplens; rm p.cu",
                                      folder.path());
    CAPTURE(outcome.err);
    const Row row = flattened(outcome.out);
    CHECK(row.at("printed") == "0 of 512 elements are wrong\n");
    CHECK(row.at("exit") == "0");
    CHECK(row.at("launches/0/block/0") == "160");
    CHECK_FALSE(row.contains("findings/0/kind"));
    CHECK_FALSE(contains(contentsOf(folder.filePath("p.warplens")), folder.path().toStdString()));
    // The first element is the sum of (k % 7) * (k % 5) for k below 64.
    CHECK(std::stod(
              flattened(runScript("warplens trace p.warplens --json", folder.path()).out).at("buffers/2/values/0")) ==
          366);
    CHECK_CONTAINS(runScript("warplens show p.warplens --subject pipeline", folder.path()).out,
                   "in order, not in time");
}

TEST_CASE("a capture follows pointers in device memory, variables and arguments, and survives a crash") {
    requireNvcc();
    const Outcome outcome = captureMain(R"(int *one, **table, value = 7;
        cudaMalloc(&one, 4); cudaMalloc(&table, 8);
        cudaMemcpy(one, &value, 4, cudaMemcpyHostToDevice); cudaMemcpy(table, &one, 8, cudaMemcpyHostToDevice);
        for (int i = 0; i < 3; ++i) add<<<1, 1>>>(table, atoi(words[1]));
        add<<<1, 2000>>>(table, 1);
        cudaMemcpyFromSymbol(&value, total, 4);
        printf("%d %d\n", value, cudaGetLastError() != cudaSuccess); fflush(stdout); abort();)",
                                        "-- 2");
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.err, "it crashed");
    CHECK(flattened(outcome.out).at("printed") == "42 1\n");
}

TEST_CASE("a capture ends a program that hangs, and names what it does not model") {
    requireNvcc();
    CHECK_CONTAINS(captureMain("for (volatile int i = 0; i == 0;) {}", "--timeout 0.2").err,
                   "without a call of the CUDA runtime");
    CHECK_CONTAINS(captureMain("cudaGraph_t graph; cudaGraphCreate(&graph, 0);").err,
                   "the program calls cudaGraphCreate");
}

TEST_CASE("the window captures only when asked, and a click on a span shows its tile", "[window]") {
    requireNvcc();
    const WindowDriver window;
    window.choose("Capture a Program…");
    window.type("captureFiles", sourcePath("examples/pipeline.cu"));
    auto& launches = window.widget<QListWidget>("captureLaunches");
    CHECK(launches.count() == 0);
    window.click("captureStart");
    REQUIRE(QTest::qWaitFor([&] { return launches.count() == 1; }, 200'000));
    CHECK_CONTAINS(window.textOf("captureOutput"), "0 of 512");
    window.click("captureOpen");
    TracePlace place = window.workspace().recipe().plan.place;
    place.subject = TracePlace::Subject::Pipeline;
    window.tabs().current().workspace().setPlace(place);
    const Grid pipeline = window.workspace().figure()->grids.front();
    const auto products = std::ranges::find(pipeline.rowGroups, "wgmma", &RowGroup::name);
    REQUIRE(products != pipeline.rowGroups.end());
    Cell cell{products->first, 0};
    while (pipeline.markOf(cell) == Mark::Absent) {
        ++cell.col;
    }
    window.clickCell("Pipeline:" + std::to_string(cell.row) + ',' + std::to_string(cell.col));
    CHECK(window.workspace().figure()->grids.at(1).name == "a");
    CHECK(window.workspace().figure()->grids.at(2).name == "b");
}

TEST_CASE("a pipeline reaches the worker, unless it has a deadlock") {
    requireNvrtc();
    Texts single = clusterKernel("spread", 0);
    single.insert(single.end(), {"--verify", "--worker", mockWorker()});
    CHECK(flattened(runTrace(single).out).at("verify/status") == "unsupported");
    Texts arguments = pipelineWith("EXTRA_BYTES=16");
    arguments.insert(arguments.end(), {"--verify", "--worker", "/no/worker"});
    CHECK_CONTAINS(flattened(runTrace(arguments).out).at("verify/reason"), "not launched");
}

TEST_CASE("on a GPU, pipelines, clusters and captured launches end with the traced buffers", "[gpu]") {
    static_cast<void>(requireRealGpu());
    for (Texts arguments : {pipelineWith("UNUSED=1"), clusterKernel("swap", 0), clusterKernel("spread", 0)}) {
        arguments.emplace_back("--verify");
        CHECK(flattened(runTrace(arguments).out).at("verify/status") == "match");
    }
    requireNvcc();
    CHECK(flattened(runWarplens({"capture", sourcePath("examples/pipeline.cu"), "--json", "--verify"}).out)
              .at("launches/0/verify/status") == "match");
}

} // namespace warplens
