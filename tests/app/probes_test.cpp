// Every kind of probe: on a GPU, against what a GPU once answered, and through ptxas.

#include "app/platform/files/files.hpp"
#include "app/platform/process/code_tools.hpp"
#include "app/platform/process/toolkit.hpp"
#include "app/platform/process/warm_worker.hpp"
#include "gpu/kernels/emulation.hpp"
#include "gpu/probes/timing_probe.hpp"
#include "gpu/verify/report.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/probe_cases.hpp"
#include "tests/support/tensor_maps.hpp"

#include <QCoreApplication>
#include <QRegularExpression>
#include <QTemporaryDir>

#include <set>

namespace warplens {
namespace {

void checkCases(const std::string& workerCommand) {
    startApplication();
    WarmWorker worker;
    for (const ProbeCase& one : probeCases()) {
        CAPTURE(one.source, one.route.layouts);
        const Claim claim = one.claim();
        const Verification verification = worker.verify({&claim, 1}, {workerCommand});
        const Figure figure = figureOf(one.source, {.atom = one.atom});
        CAPTURE(textReport(verification, &figure, 4));
        const Evidence evidence = verification.verdicts.front().evidence.value();
        CHECK(evidence.matches == one.isRight);
        CHECK(evidence.differences.empty() == one.isRight);
        CHECK((evidence.renamed.empty() || !one.isRight));
    }
}

/// A valid tiling gives each cell as many owners as it should have.
bool isValid(const Figure& figure) {
    return std::ranges::all_of(figure.grids, [](const Grid& grid) {
        const Ownership* const owners = grid.ownership();
        return owners == nullptr || (owners->valuesOutside() == 0 && owners->minOwners() == owners->maxOwners() &&
                                     owners->minOwners() == grid.expectedOwners);
    });
}

class Assembler {
public:
    Assembler() {
        startApplication();
        m_ptxas = findToolkitProgram("ptxas").value_or("");
        if (m_ptxas.empty()) {
            skipTest("there is no ptxas");
        }
    }

    /// What ptxas objects to.
    [[nodiscard]] std::string objection(const std::string& ptx, Target target) const {
        const std::string path = m_folder.filePath("probe.ptx").toStdString();
        writeFile(path, ptx);
        target.sm = std::max(target.sm, 75); // The oldest that CUDA 13 compiles for.
        const Outcome outcome = runProgram(m_ptxas, {"-arch=" + target.name(), path, "-o", path + ".cubin"});
        return outcome.code == 0 ? "" : "failed: " + outcome.err;
    }

    void checkLowestTarget(const Probe& probe) const {
        static const std::map<std::string, std::string> previous{
            {"6.4", "6.3"},     {"6.5", "6.4"},     {"7.0", "6.5"},      {"7.1", "7.0"},
            {"7.8", "7.7"},     {"8.0", "7.8"},     {"8.2", "8.1"},      {"8.4", "8.3"},
            {"8.7", "8.6"},     {"sm_70", "sm_62"}, {"sm_75", "sm_72"},  {"sm_80", "sm_75"},
            {"sm_89", "sm_87"}, {"sm_90", "sm_89"}, {"sm_90a", "sm_90"}, {"sm_120a", "sm_120"}};
        const std::string ptx = probe.job().ptx;
        const Target target = probe.target();
        CHECK(objection(ptx, target).empty());
        if (target.sm >= 70) {
            CHECK_FALSE(objection(replaced(ptx, target.ptxVersion, previous.at(target.ptxVersion)), target).empty());
            Target lower = target;
            lower.isExact = false;
            CHECK_FALSE(objection(replaced(ptx, target.name(), previous.at(target.name())), lower).empty());
        }
    }

private:
    std::string m_ptxas;
    QTemporaryDir m_folder;
};

} // namespace

TEST_CASE("on a GPU, each kind of probe passes right claims and fails wrong ones", "[gpu]") {
    static_cast<void>(requireRealGpu());
    const std::string kept = qEnvironmentVariable("WARPLENS_TEST_PICTURES").toStdString();
    const std::string probe = besideTests("warplens-probe");
    checkCases(kept.empty() ? "" : R"(sh -c '"$0" | tee "$1"' ')" + probe + "' '" + kept + "/worker-output'");
}

TEST_CASE("against what a GPU answered, each kind of probe passes right claims and fails wrong ones") {
    checkCases(R"(sh -c 'zcat "$0"; cat >/dev/null' ')" + sourcePath("tests/data/worker-output.gz") + "'");
}

TEST_CASE("on a GPU, every valid tiling of the reference matches, and no other", "[gpu]") {
    static_cast<void>(requireRealGpu());
    WarmWorker worker;
    for (const Row& row : rowsOf("tiled.jsonl")) {
        const std::string& input = row.at("input");
        CAPTURE(input);
        const Claim claim = claimOf(valueOf(input), "", catalogue());
        const Verification verification = worker.verify({&claim, 1}, {});
        const Figure figure = figureOf(input);
        const std::string_view status = statusOf(verification.verdicts.front());
        CAPTURE(textReport(verification, &figure, 4));
        if (contains(input, "SM100")) {
            CHECK(status == "unsupported");
        } else {
            CHECK(status == (isValid(figure) || input.starts_with("make_tiled_copy") ? "match" : "mismatch"));
        }
    }
}

TEST_CASE("every instruction's probe assembles with ptxas, and with no lower version or target") {
    const Assembler assembler;
    std::set<std::string> seen;
    for (const CatalogueEntry& entry : catalogue().entries()) {
        // The widths of a wgmma differ only in the number of accumulators.
        if (entry.ptx.starts_with("wgmma") && entry.record.number("N") != 24) {
            continue;
        }
        CAPTURE(entry.name);
        for (const Check& check : claimOf(entry, catalogue()).checks) {
            if (seen.insert(check.probe->job().ptx).second) {
                assembler.checkLowestTarget(*check.probe);
            }
        }
    }
    CHECK(seen.size() > 180);
}

TEST_CASE("SM120's probes assemble for sm_121") {
    const Assembler assembler;
    const Claim claim = claimOf(valueOf("SM120_16x8x32_TN<float_e4m3_t, float_e4m3_t, float>{}"), "", catalogue());
    const Probe& probe = *claim.checks.at(0).probe;
    CHECK(probe.target().runsOn(121));
    CHECK(assembler.objection(probe.target().retargeted(probe.job().ptx, 121), {"8.8", 121, true}).empty());
}

TEST_CASE("an instruction is called emulated unless its SASS is one MMA of its own shape") {
    startApplication();
    if (!findToolkitProgram("nvdisasm") || !findToolkitProgram("ptxas")) {
        skipTest("there is no nvdisasm");
    }
    const CodeTools tools = installedCodeTools();
    const int sm = GENERATE(89, 90);
    for (const char* atom : {"SM70_8x8x4_F32F16F16F32_TN", "SM80_16x8x16_F32F16F16F32_TN", "SM80_16x8x32_S32S4U4S32_TN",
                             "SM80_16x8x32_S32S8U8S32_TN", "SM89_16x8x32_F32E5M2E4M3F32_TN",
                             "SM80_16x8x128_S32U1U1S32_TN_XORPOPC", "SM80_16x8x128_S32U1U1S32_TN_ANDPOPC"}) {
        const Claim claim = claimOf(catalogue().require(atom), catalogue());
        const QString sass = QString::fromStdString(
            tools.disassemble(tools.assemble(claim.checks.at(0).probe->job().ptx, "sm_" + std::to_string(sm))));
        CAPTURE(atom, sm);
        CHECK((sass.count(QRegularExpression(R"( [HIBQ]MMA\.)")) == 1) == emulationOf(claim.mnemonic, sm).empty());
    }
}

TEST_CASE("the timing of every kind of access assembles with ptxas") {
    const Assembler assembler;
    for (const bool isStore : {false, true}) {
        for (const auto& [bytes, matrices] :
             {std::pair(1, 0), {2, 0}, {4, 0}, {8, 0}, {16, 0}, {16, 1}, {16, 2}, {16, 4}}) {
            assembler.checkLowestTarget(TimingProbe({WarpAccess{{isStore, bytes, matrices}}}));
        }
    }
}

TEST_CASE("the probes of SM120's plain mma.sync assemble for all its types") {
    const Assembler assembler;
    for (const std::string a : {"e4m3", "e5m2", "e3m2", "e2m3", "e2m1"}) {
        for (const char* const rest : {"_t, float_e2m1_t, float>", "_t, float_e4m3_t, half_t>"}) {
            const std::string atom = "SM120_16x8x32_TN<float_" + a + rest;
            CAPTURE(atom);
            assembler.checkLowestTarget(*claimOf(valueOf(atom), "", catalogue()).checks.at(0).probe);
        }
    }
}

TEST_CASE("the kernels of tiled MMAs and copies assemble") {
    const Assembler assembler;
    std::vector<ProbeCase> cases = probeCases();
    for (const Row& row : rowsOf("tiled.jsonl")) {
        cases.push_back({true, row.at("input")});
    }
    std::set<std::string> seen;
    for (const ProbeCase& one : cases) {
        CAPTURE(one.source);
        if (const Claim claim = one.claim();
            !claim.checks.empty() && seen.insert(claim.checks.front().probe->job().ptx).second) {
            const Probe& probe = *claim.checks.front().probe;
            const std::string objection = assembler.objection(probe.job().ptx, probe.target());
            CAPTURE(objection);
            CHECK(objection.empty());
        }
    }
}

TEST_CASE("a GPU confirms each recorded box of a tensor map, and no wrong claim about it", "[gpu]") {
    static_cast<void>(requireRealGpu());
    const std::vector<Claim> claims = claimsAboutBoxes(1);
    const Verification verification = WarmWorker().verify(claims, {});
    for (std::size_t i = 0; i < claims.size(); ++i) {
        CAPTURE(claims[i].checks.front().probe->key(), claims[i].atom);
        CHECK(verification.verdicts[i].evidence.value().matches == (claims[i].atom == "right"));
    }
}

TEST_CASE("the probe of a tensor map assembles") {
    const Check check = claimsAboutBoxes(1000).front().checks.front();
    CHECK(Assembler().objection(check.probe->job().ptx, check.probe->target()).empty());
}

} // namespace warplens
