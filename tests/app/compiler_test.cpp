// A trace is of the program that nvcc would compile.

#include "app/platform/process/toolkit.hpp"
#include "core/kernel/trace/report.hpp"
#include "tests/app/project.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"

#include <QRegularExpression>
#include <QTest>

namespace warplens {

TEST_CASE("headers are found by their paths, whatever the current folder") {
    const std::string gain = "#pragma once\n#include \"config.h\"\n#include \"../shared.h\"\n";
    const Project project(
        {{"src/k.cu",
          "#include \"near/gain.h\"\n#include \"far/gain.h\"\n#include \"mma.h\"\n#include <shared.h>\n"
          "#include \"link/../value.h\"\n#if __has_include(\"absent.h\")\n#include \"absent.h\"\n#error\n#endif" +
              kernelStoring("near + 10 * far", "own + shared + other")},
         {"src/near/gain.h", gain},
         {"src/near/config.h", "const int near = 2;"},
         {"src/far/gain.h", gain + "// far"},
         {"src/far/config.h", "const int far = 5;"},
         {"src/shared.h", "#pragma once\nconst int shared = 10;"},
         {"src/mma.h", "const int own = 1; void onHost() { std::cout << 1; }"},
         {"other/deep/a.h", ""},
         {"src/value.h", "#error not the one past the link"},
         {"other/value.h", "const int other = 100;"},
         {"mma.h", "#error of the current folder"}});
    CHECK(project.valuesAfter("ln -s ../other/deep src/link; trace src/k.cu -I src") == "52 111");
    CHECK(project.valuesAfter(R"(warplens export src/k.cu -I src "${launch[@]}" --source -o a.svg 2>&-
                                 rm -r src other; trace a.svg)") == "52 111");
}

TEST_CASE("macros and types are nvcc's") {
    const std::string nvcc = findToolkitProgram("nvcc").value_or("");
    if (nvcc.empty()) {
        skipTest("there is no nvcc");
    }
    // Each question is one bit of the answer.
    std::string source = "#include <cuda.h>\n#include <cstdint>\n#include <type_traits>\n#include <cuda/std/cstdint>\n"
                         "#include <cuda_pipeline.h>\nconstexpr int bits = 0\n";
    int bit = 1;
    for (const char* macro : {"__NVCC__", "__CUDACC__", "__CUDACC_RTC__", "__GNUC__", "__linux__", "CUDART_VERSION",
                              "__CUDA_ARCH_FEAT_SM90_ALL", "__CUDA_ARCH_SPECIFIC__", "__CUDA_ARCH_FEAT_SM100_ALL"}) {
        source += std::string("#ifdef ") + macro + "\n + " + std::to_string(bit *= 2) + "\n#endif\n";
    }
    for (const char* types : {"int64_t, long", "std::uint64_t, size_t", "cuda::std::int64_t, long", "intptr_t, long",
                              "uint64_t, unsigned long long", "int8_t, signed char"}) {
        source += std::string(" + std::is_same<") + types + ">::value * " + std::to_string(bit *= 2);
    }
    const Project project({{"k.cu", source + ';' + kernelStoring("bits", "CUDA_VERSION")}});
    const QString ptx = QString::fromStdString(project.run('"' + nvcc + "\" -ptx -arch=compute_90a k.cu -o -").out);
    QStringList numbers;
    for (const auto& match : QRegularExpression(R"(mov\.[bu]32\s+%r\d+, (\d+);)").globalMatch(ptx)) {
        numbers.append(match.captured(1));
    }
    REQUIRE(numbers.size() == 2);
    // With nvcc out of action, the answer is NVRTC's.
    CHECK(project.valuesAfter("mkdir bin; ln -s /bin/false bin/nvcc; PATH=$PWD/bin:$PATH trace k.cu") ==
          numbers.join(' ').toStdString());
}

TEST_CASE("a missing header is named, unless it is the system's or is not reached") {
    const Project project({{"a.h", "#include <tuning/sizes.h>\n#include <vector>\n#if 0\n#include \"dead.h\"\n#endif"},
                           {"fine.cu", "#include \"a.h\"" + kernelStoring("1")},
                           {"empty.cu", "#include \"kernels.h\""},
                           {"lacking.cu", "#include \"a.h\"" + kernelStoring("SIZE")}});
    CHECK(listIn(flattened(project.run("trace fine.cu").out), "notes") ==
          Texts{"The header tuning/sizes.h was not found, and counts as empty."});
    CHECK_CONTAINS(project.valuesAfter("trace lacking.cu"), "tuning/sizes.h was not found");
    CHECK_CONTAINS(project.valuesAfter("trace empty.cu"), "kernels.h was not found");
    CHECK_CONTAINS(project.run(R"(warplens export fine.cu "${launch[@]}" -o a.svg)").err, "tuning/sizes.h");
}

TEST_CASE("a -D that the source overrides is reported") {
    const auto [start, value, note] = GENERATE(table<std::string, std::string, std::string>({
        {"#define GAIN 16", "16 0", "The definition GAIN=4 is overridden: the source defines GAIN again on line 1."},
        {"#include \"a.h\"", "8 0",
         "The definition GAIN=4 is overridden: the source defines GAIN again on line 4 of a.h."},
        {"#define GAIN 4", "4 0", ""},
        {"#ifndef GAIN\n#define GAIN 16\n#endif", "4 0", ""},
    }));
    const Project project(
        {{"a.h", "#ifdef GAIN\n#undef GAIN\n#endif\n#define GAIN 8\n"}, {"k.cu", start + kernelStoring("GAIN")}});
    CHECK(project.valuesAfter("trace k.cu -D GAIN=4") == value);
    CHECK(listIn(flattened(project.run("trace k.cu -D GAIN=4").out), "notes") == Texts(note.empty() ? 0 : 1, note));
}

TEST_CASE("PTX that ptxas refuses is refused, even if it is never executed") {
    const auto [statement, options, words] = GENERATE(table<std::string, std::string, std::string>({
        {R"(if (*out) asm volatile("cp.async.cg.shared.global [%0], [%1], 8;" :: "r"(0), "l"(out));)", "", "cp.async"},
        {R"(asm volatile("redux.sync.add.s32 %0, 1, 1;" : "=r"(*out));)", "--arch 75", "redux"},
        {"__shared__ volatile int s[16384]; s[*out] = 1;", "--arch 80", "too much shared"},
    }));
    const Project project({{"k.cu", "__global__ void k(int* out) { " + statement + " }"}});
    const Outcome outcome = project.run("trace k.cu " + options);
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.err, "ptxas refuses");
    CHECK_CONTAINS(outcome.err, words);
}

TEST_CASE("a kernel that names a CUtensorMap needs no nvcc") {
    requireNvrtc();
    const Project project({{"bin/nvcc", "#!/bin/sh\nexit 1\n"},
                           {"k.cu", "#include <cuda.h>\n#include <cudaTypedefs.h>\n" +
                                        kernelStoring("sizeof(CUtensorMap)", "sizeof(cuuint64_t)")}});
    CHECK(project.valuesAfter("chmod +x bin/nvcc; PATH=$PWD/bin:$PATH trace k.cu") == "128 8");
}

TEST_CASE("the program traces under another name") {
    requireNvrtc();
    const Project project({{"k.cu", kernelStoring("1", "2")}});
    CHECK(project.valuesAfter(R"(cp "$1/warplens" renamed; warplens() { ./renamed "$@"; }; trace k.cu)") == "1 2");
}

TEST_CASE("a kept compilation serves only while it is whole and its headers are as they were") {
    const std::optional<std::string> nvcc = findToolkitProgram("nvcc");
    if (!nvcc) {
        skipTest("there is no nvcc");
    }
    const Project project({{"bin/nvcc", "#!/bin/sh\necho >>$HERE/runs; exec " + *nvcc + " \"$@\"\n"},
                           {"real/value.h", "#define VALUE 1\n"},
                           {"k.cu", "#include <numbers>\n#define NAME <link/value.h>\n#include NAME" +
                                        kernelStoring("VALUE", "std::numbers::pi_v<float>")}});
    const auto traceAfter = [&](const std::string& change) {
        const std::string values =
            project.valuesAfter(": >runs; " + change + "; PATH=$PWD/bin:$PATH trace k.cu -I lib");
        return values + (contentsOf(project.path("runs")).empty() ? " kept" : " compiled");
    };
    CHECK(traceAfter("chmod +x bin/nvcc; mkdir lib; ln -s ../real lib/link") == "1 3 compiled");
    CHECK(traceAfter("touch real/value.h lib/other.h") == "1 3 kept");
    CHECK(traceAfter("cp -p real/value.h old; sed -i s/1/2/ real/value.h; touch -r old real/value.h") ==
          "2 3 compiled");
    CHECK(traceAfter("sed -i 's/ld[.]param/ld.global/' cache/warplens/kernels/*") == "2 3 compiled");
}

TEST_CASE("a picture of what nvcc compiled carries the user's headers and no others") {
    if (!findToolkitProgram("nvcc")) {
        skipTest("there is no nvcc");
    }
    const Project project(
        {{"k.cu", "#include <numbers>\n#include \"a.h\"\n#include NAME\n#if 0\n#include \"c.h\"\n#endif" +
                      kernelStoring("std::numbers::pi_v<float>")},
         {"a.h", "#define NAME \"b.h\"\n"},
         {"b.h", "// b\n"},
         {"c.h", "// c\n"}});
    const QString listed =
        QString::fromStdString(project.run(R"(warplens export k.cu "${launch[@]}" --source -o a.svg)").err);
    CHECK_CONTAINS(listed.toStdString(), "  the header a.h (1 line)\n  the header b.h (1 line)\n");
    CHECK(listed.count("the header") == 2);
}

TEST_CASE("an open trace follows its headers on disk", "[window]") {
    const Project project({{"k.cu", "#include \"a.h\"" + kernelStoring("VALUE")}, {"a.h", "#include \"b.h\"\n"}});
    const WindowDriver window;
    window.tabs().openFile(project.path("k.cu"));
    CHECK(window.workspace().error());
    for (const int value : {3, 4}) {
        project.write("b.h", "#define VALUE " + std::to_string(value));
        CHECK(QTest::qWaitFor(
            [&] {
                const auto& traced = traceOf(window.workspace().result()).sequence;
                return traced && traced->memory.front().contents.bytes().front() == value;
            },
            30'000));
    }
    CHECK_FALSE(window.window().isWindowModified());
}

} // namespace warplens
