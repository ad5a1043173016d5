
#include "app/platform/process/worker_process.hpp"
#include "gpu/probes/mma_probe.hpp"
#include "gpu/verify/claims.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/product_terms.hpp"

#include <algorithm>

namespace warplens {
namespace {

using Words = std::vector<std::string>;

constexpr int mmaSyncAtoms = 84 + 5; // Five are complex.
/// With those: wgmma; ldmatrix, stmatrix and movmatrix; plain and asynchronous copies; FMA and dp4a; layout atoms.
constexpr int onHopper = mmaSyncAtoms + 2112 + 13 + 8 + 2 + 8;

void checkProbesFindTheRecordedTerms(const std::string& workerCommand) {
    WorkerProcess worker({workerCommand});
    Wire wire(worker);
    REQUIRE(wire.receiveGreeting().problem.empty());
    for (const MeasuredForm& form : measuredForms()) {
        CAPTURE(form.name);
        const MmaProbe probe(operationOf(catalogue().mma(form.name), catalogue()));
        wire.send(probe.job());
        const JobResult result = wire.receiveResult();
        REQUIRE(result.message.empty());
        CHECK((setOf(probe.termsIn(result.buffers)) == setOf(termsOf(form))));
    }
}

void checkVerdicts(const std::string& worker, const std::string& device, int matches) {
    const Outcome all = runWarplens({"verify", "--all", "--json", "--worker", worker});
    CHECK(all.code == 0);
    const Row json = flattened(all.out);
    CHECK(json.at("device") == device);
    CHECK(std::ranges::count(json, "match", &Row::value_type::second) == matches);

    for (const auto& [block, atom] : {std::pair(swappedBlock, f16Atom), {s4BlockOfCute, s4Atom}}) {
        const Outcome wrong = runWarplens({"verify", block, "--atom", atom, "--json", "--worker", worker});
        CHECK(wrong.code == 1);
        CHECK(flattened(wrong.out).at("results/0/status") == "mismatch");
    }
    CHECK_CONTAINS(runWarplens({"verify", swappedBlock, "--atom", f16Atom, "--worker", worker}).out,
                   "A (m 0, k 8): claimed T0 V2, measured T0 V4");
    CHECK_CONTAINS(runWarplens({"verify", f16Block, "--worker", worker}).out, "Measured now on " + device);
}

} // namespace

TEST_CASE("on a GPU, every probe finds the product terms that an H200 had", "[gpu]") {
    static_cast<void>(requireRealGpu());
    checkProbesFindTheRecordedTerms("");
}

TEST_CASE("on a GPU, verify passes every atom and fails wrong claims", "[gpu]") {
    checkVerdicts("", requireRealGpu(), onHopper);
}

TEST_CASE("over a mock driver, every probe decodes to the product terms that it replays") {
    checkProbesFindTheRecordedTerms(mockWorker());
}

TEST_CASE("over a mock driver, verify passes every atom and fails wrong claims") {
    checkVerdicts(mockWorker(), "Mock <GPU> & Co", mmaSyncAtoms);
}

TEST_CASE("a missing GPU or a failing worker gets its reason and exit 3") {
    const auto [worker, words] = GENERATE(table<std::string, std::string>({
        {"none", "sees no GPU"},
        {"fault", "illegal memory access"},
        {"/no/such/worker", "could not be started"},
        {"sh -c 'echo no route to host >&2; exit 255'", "status 255: no route to host"},
        {"echo hello", "did not introduce itself"},
    }));
    CAPTURE(worker);
    const bool isMode = worker.find_first_of("/ ") == std::string::npos;
    const Outcome outcome =
        runWarplens({"verify", f16Atom, "--json", "--worker", isMode ? mockWorker(worker) : worker});
    CHECK(outcome.code == 3);
    CHECK(outcome.out.empty());
    CHECK_CONTAINS(outcome.err, words);
}

TEST_CASE("an instruction that the device or driver lacks is unsupported, not failed") {
    const Outcome all = runWarplens({"verify", "--all", "--worker", mockWorker("turing")});
    CHECK(all.code == 0);
    CHECK_CONTAINS(all.out, "match       SM75_16x8x8_F32F16F16F32_TN");
    CHECK_CONTAINS(all.out, "unsupported " + f16Atom + ": not measured, since it needs sm_80");

    const Outcome one = runWarplens({"verify", f16Atom, "--json", "--worker", mockWorker("old-driver")});
    CHECK(one.code == 3);
    CHECK(flattened(one.out).at("results/0/status") == "unsupported");

    const Outcome unprobed = runWarplens({"verify", "SM100_MMA_F16BF16_SS", "--json"});
    CHECK(unprobed.code == 3);
    CHECK_CONTAINS(flattened(unprobed.out).at("results/0/reason"), "no probe");
}

TEST_CASE("against the recordings, verify needs no GPU and names their device") {
    const Outcome right = runWarplens({"verify", "--all", "--recorded"});
    CHECK(right.code == 0);
    CHECK_CONTAINS(right.out, "Recorded earlier on NVIDIA H");
    CHECK_CONTAINS(right.out, std::to_string(onHopper) + " match, 0 differ");
    CHECK_CONTAINS(right.out, "SM120_16x8x32_TN: not measured, since there is no recording of it; its probe assembles, "
                              "but has never been run");
    CHECK_CONTAINS(runWarplens({"verify", "SM90_64x64x16_F32F16F16_SS", "--recorded"}).out, "under each swizzle");
    CHECK_CONTAINS(runWarplens({"verify", "SM90_64x128x16_F32F16F16_SS", "--recorded"}).out, "without a swizzle");
    CHECK(runWarplens({"verify", swappedBlock, "--atom", f16Atom, "--recorded"}).code == 1);
    CHECK(runWarplens({"verify", s4BlockOfCute, "--atom", s4Atom, "--recorded"}).code == 1);
}

TEST_CASE("doctor says what it found and how to get the rest") {
    CHECK_CONTAINS(runWarplens({"doctor", "--worker", mockWorker()}).out, "Mock <GPU> & Co (sm_90)");
    const Outcome outcome = runWarplens({"doctor", "--worker", mockWorker("none")});
    CHECK(outcome.code == 0);
    for (const char* words : {"supports CUDA 13.0", "sees no GPU", "--worker", "NVRTC", "nvdisasm"}) {
        CHECK_CONTAINS(outcome.out, words);
    }
}

TEST_CASE("a worker command is split into words and never expanded") {
    CHECK(splitWords(R"(ssh  -o 'A B' "C 'D'" E\ F '' $HOME;ls)") ==
          Words{"ssh", "-o", "A B", "C 'D'", "E F", "", "$HOME;ls"});
}

} // namespace warplens
