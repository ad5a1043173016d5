#include "app/files/files.hpp"
#include "app/process/toolkit.hpp"
#include "app/process/worker_process.hpp"
#include "gpu/probes/claim.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"
#include "tests/support/meetings.hpp"

#include <QTemporaryDir>

#include <algorithm>

namespace warplens {
namespace {

using Words = std::vector<std::string>;

void checkProbesFindTheRecordedMeetings(const std::string& workerCommand) {
    WorkerProcess worker({workerCommand});
    Wire wire(worker);
    REQUIRE(wire.receiveGreeting().problem.empty());
    for (const MeasuredForm& form : measuredForms()) {
        CAPTURE(form.name);
        const MmaProbe probe = claimOf(valueOf(form.name), "", catalogue()).probe;
        wire.send(probe.job());
        const JobResult result = wire.receiveResult();
        REQUIRE(result.message.empty());
        CHECK((setOf(probe.decode(result.buffers)) == setOf(meetingsOf(form))));
    }
}

void checkVerdicts(const std::string& worker, const std::string& device) {
    const Outcome all = runWarplens({"verify", "--all", "--json", "--worker", worker});
    CHECK(all.code == 0);
    const Row json = flattened(all.out);
    CHECK(json.at("device") == device);
    CHECK(std::ranges::count(json, "match", &Row::value_type::second) == 84 + 5); // Five atoms are complex.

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

TEST_CASE("on a GPU, every probe finds the meetings that an H200 had", "[gpu]") {
    static_cast<void>(requireRealGpu());
    checkProbesFindTheRecordedMeetings("");
}

TEST_CASE("on a GPU, verify passes every atom and fails wrong claims", "[gpu]") {
    checkVerdicts("", requireRealGpu());
}

TEST_CASE("over a mock driver, every probe decodes to the meetings that it replays") {
    checkProbesFindTheRecordedMeetings(mockWorker());
}

TEST_CASE("over a mock driver, verify passes every atom and fails wrong claims") {
    checkVerdicts(mockWorker(), "Mock <GPU> & Co");
}

TEST_CASE("every probe assembles with ptxas, and with no lower version or target") {
    startApplication();
    const std::optional<std::string> ptxas = findToolkitProgram("ptxas");
    if (!ptxas) {
        skipTest("there is no ptxas");
    }
    const QTemporaryDir folder;
    const auto assemble = [&](const std::string& ptx, int sm) {
        const std::string path = folder.filePath("probe.ptx").toStdString();
        writeFile(path, ptx);
        return runProgram(*ptxas, {"-arch=sm_" + std::to_string(std::max(sm, 75)), path, "-o", path + ".cubin"});
    };
    const std::map<std::string, std::string> previous{{"6.4", "6.3"}, {"6.5", "6.4"}, {"7.0", "6.5"}, {"7.1", "7.0"},
                                                      {"7.8", "7.7"}, {"8.4", "8.3"}, {"8.7", "8.6"}, {"70", "62"},
                                                      {"75", "72"},   {"80", "75"},   {"89", "87"},   {"90", "89"}};
    for (const Claim& claim : allClaims(catalogue())) {
        CAPTURE(claim.atom);
        const std::string ptx = claim.probe.ptx();
        const int sm = claim.probe.instruction().minimumSm;
        const std::string& version = claim.probe.instruction().ptxVersion;
        const Outcome outcome = assemble(ptx, sm);
        CAPTURE(outcome.err);
        CHECK(outcome.code == 0);
        CHECK(assemble(replaced(ptx, version, previous.at(version)), sm).code != 0);
        CHECK(assemble(replaced(ptx, "sm_" + std::to_string(sm), "sm_" + previous.at(std::to_string(sm))), sm).code !=
              0);
    }
}

TEST_CASE("a missing GPU or a failing worker gets its reason and exit 3") {
    const auto [worker, words] = GENERATE(table<std::string, std::string>({
        {"none", "sees no GPU"},
        {"fault", "illegal memory access"},
        {"crash", "crashed or was killed"},
        {"hang", "did not finish within 3 s"},
        {"noise", "not a matrix product"},
        {"/no/such/worker", "could not be started"},
        {"sh -c 'echo no route to host >&2; exit 255'", "status 255: no route to host"},
        {"echo hello", "did not introduce itself"},
    }));
    CAPTURE(worker);
    const bool isMode = worker.find_first_of("/ ") == std::string::npos;
    const Outcome outcome = runWarplens({"verify", f16Atom, "--json", "--timeout", worker == "hang" ? "3" : "100",
                                         "--worker", isMode ? mockWorker(worker) : worker});
    CHECK(outcome.code == 3);
    CHECK(outcome.out.empty());
    CHECK_CONTAINS(outcome.err, words);
}

TEST_CASE("an instruction that the device or driver lacks is unsupported, not failed") {
    const Outcome all = runWarplens({"verify", "--all", "--worker", mockWorker("turing")});
    CHECK(all.code == 0);
    CHECK_CONTAINS(all.out, "match       SM75_16x8x8_F32F16F16F32_TN");
    CHECK_CONTAINS(all.out, "unsupported " + f16Atom + ": it needs sm_80");

    const Outcome one = runWarplens({"verify", f16Atom, "--json", "--worker", mockWorker("old-driver")});
    CHECK(one.code == 3);
    CHECK(flattened(one.out).at("results/0/status") == "unsupported");

    const Outcome unprobed = runWarplens({"verify", "SM90_64x8x16_F16F16F16_SS", "--json"});
    CHECK(unprobed.code == 3);
    CHECK_CONTAINS(flattened(unprobed.out).at("results/0/reason"), "no probe");
}

TEST_CASE("against the recordings, verify needs no GPU and names their device") {
    const Outcome right = runWarplens({"verify", "--all", "--recorded"});
    CHECK(right.code == 0);
    CHECK_CONTAINS(right.out, "Recorded earlier on NVIDIA H");
    CHECK_CONTAINS(right.out, "89 match, 0 differ");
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
