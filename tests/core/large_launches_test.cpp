// Launches of any size: buffers that cost only their touched pages, samples, several threads, and long loops.

#include "core/kernel/ptx/arithmetic.hpp"
#include "core/kernel/replay/timeline.hpp"
#include "core/kernel/run/sampling.hpp"
#include "core/kernel/run/unknown_values.hpp"
#include "core/kernel/sim/formulas.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/simulation.hpp"

#include <fmt/core.h>

#include <random>

namespace warplens::trace {
namespace {

/// A kernel `k` around `body`. It has its thread's number in %r0, and that element of `in` and `out` at %rd0 and %rd1.
Simulation eachThreadRuns(const std::string& body) {
    return Simulation(
        ".visible .entry k(.param .u64 in, .param .u64 out) {\n"
        ".reg .b64 %rd<6>; .reg .b32 %r<6>; .reg .pred %p<2>;\n"
        "mov.u32 %r0, %ctaid.x; mov.u32 %r1, %ntid.x; mov.u32 %r2, %tid.x; mad.lo.u32 %r0, %r0, %r1, %r2;\n"
        "ld.param.u64 %rd2, [in]; ld.param.u64 %rd3, [out];\n"
        "mad.wide.u32 %rd0, %r0, 4, %rd2; mad.wide.u32 %rd1, %r0, 4, %rd3;\n" +
        body + "\nret;\n}\n");
}

const std::string doubling = "ld.u32 %r1, [%rd0]; add.u32 %r1, %r1, %r1; st.u32 [%rd1], %r1;";

Launch launchOver(std::int64_t blocks, std::string_view which = "", std::int64_t threads = 32) {
    return {.grid = {{blocks, 1, 1}},
            .block = {{threads, 1, 1}},
            .arguments = {fmt::format("int[{}]", blocks * threads), fmt::format("int[{}]:0", blocks * threads)},
            .blocks = parseBlockChoice(which)};
}

/// All that a user is told of a trace.
std::string accountOf(const Trace& trace) {
    std::string text;
    std::ranges::for_each(trace.findings, [&](const Finding& finding) { text += toString(finding) + '\n'; });
    std::ranges::for_each(trace.reuse, [&](const Reuse& reuse) { text += toString(reuse) + '\n'; });
    std::ranges::for_each(trace.costs, [&](const LineCost& cost) { text += toString(cost, trace.lines) + '\n'; });
    return text;
}

} // namespace

TEST_CASE("law: a formula gives what the general arithmetic gives") {
    std::vector<std::string> opcodes;
    const auto add = [&](std::string_view names, std::string_view types) {
        for (const std::string_view name : split(names, " ")) {
            std::ranges::for_each(split(types, " "),
                                  [&](auto type) { opcodes.push_back(fmt::format("{}.{}", name, type)); });
        }
    };
    add("add sub mul.lo mad.lo div rem shr selp setp.lt setp.le setp.gt setp.ge setp.eq setp.ne",
        "u16 s32 u32 s64 u64");
    add("and or xor not shl", "b16 b32 b64");
    add("mul.wide mad.wide cvt.s64 cvt.u64", "s32 u32");
    add("cvt.s32 cvt.u32 cvt.u16", "s64 u64 u32 u16");
    add("add sub mul fma.rn setp.lt setp.gt setp.ge", "f32");
    constexpr auto edges =
        std::to_array<Bits>({0, 1, 31, 32, 63, 64, 0x7FFFFFFF, 0x80000000, 0xFFFFFFFF, 0x7F800000, ~Bits{0}});
    std::mt19937_64 random(20);
    int checked = 0;
    for (const std::string& text : opcodes) {
        const ptx::Opcode opcode(text);
        const std::string_view name = opcode.name();
        std::vector<ptx::Term> sources(2 + (name == "mad" || name == "fma" || name == "selp" ? 1 : 0) -
                                       (name == "not" || name == "cvt" ? 1 : 0));
        for (std::uint32_t place = 0; ptx::Term & source : sources) {
            source = {.kind = ptx::Term::Kind::Register, .index = place++};
        }
        const std::optional<FormulaCall> call = formulaOf(opcode, sources);
        const ptx::Scalar general = ptx::arithmeticOf(opcode).result;
        const ptx::Type result{.bits = name == "setp" ? 1 : opcode.type().bits << (opcode.has("wide") ? 1 : 0)};
        for (int round = 0; call && round < 8; ++round) {
            std::array<Lanes, 3> given{};
            std::array<Lanes, 3> taken{};
            for (std::size_t place = 0; place < sources.size(); ++place) {
                std::ranges::generate(given[place], [&] {
                    const Bits value = random() % 2 == 0 ? edges[random() % edges.size()] : random();
                    return isDivision(call->formula) ? value | place : value;
                });
            }
            for (std::size_t place = 0; const ptx::Term& source : call->sources) {
                taken[place].fill(source.value);
                taken[place] = source.kind == ptx::Term::Kind::Register ? given[source.index] : taken[place];
                ++place;
            }
            Lanes results;
            computeLanes(call->formula, taken[0], taken[1], taken[2], results);
            Lanes expected;
            for (int lane = 0; lane < warpSize; ++lane) {
                expected[lane] = result.extended(general({given[0][lane], given[1][lane], given[2][lane]}));
                results[lane] = result.extended(results[lane]);
            }
            CAPTURE(text);
            REQUIRE(results == expected);
            ++checked;
        }
    }
    CHECK(checked > 8 * 80);
}

TEST_CASE("law: a set of bytes holds what a plain set holds") {
    std::mt19937 random(20);
    ByteSet set;
    std::set<std::uint64_t> plain;
    for (int i = 0; i < 200; ++i) {
        const std::uint64_t offset = random() % 40000;
        const std::uint64_t bytes = 1 + random() % 150;
        set.insert(offset, bytes);
        for (std::uint64_t at = offset; at < offset + bytes; ++at) {
            plain.insert(at);
        }
    }
    std::set<std::uint64_t> listed;
    std::set<std::uint64_t> elements;
    set.forEachRun([&](std::uint64_t begin, std::uint64_t end) {
        CHECK(!set.contains(end));
        for (; begin < end; ++begin) {
            listed.insert(begin);
            elements.insert(begin / 12);
        }
    });
    CHECK(listed == plain);
    CHECK(set.elements(12) == std::ssize(elements));
}

TEST_CASE("a sample has the corners, and a larger one holds it") {
    const Dim3 grid{{40, 30, 1}};
    const NumberSet small = sampleOf(grid, 8);
    CHECK(small.size() == 8);
    for (const std::int64_t block : {0, 1, 39, 40, 29 * 40, 1199}) {
        CHECK(small.contains(block));
    }
    CHECK(sampleOf(grid, 1199).size() == 1199);
    CHECK(small.without(sampleOf(grid, 100)).size() == 0);
}

TEST_CASE("a launch over 16 GiB runs a sample, and knows only what that has written") {
    constexpr std::int64_t blocks = std::int64_t{1} << 27;
    const Trace trace = eachThreadRuns(doubling).run("k", launchOver(blocks));
    CHECK(trace.skipsBlocks);
    CHECK(trace.tracedBlocks == 64);
    const std::size_t last = blocks * 32 - 1;
    CHECK(trace.arrays[1].bitsOf(last) == 2 * (last % 7 + 1));
    CHECK(trace.arrays[1].isKnown(last));
    CHECK(!trace.arrays[1].isKnown(32 * std::size_t{5}));
    CHECK(trace.arrays[0].isKnown(32 * std::size_t{5}));
}

TEST_CASE("an array counts as unknown if any skipped block could write it") {
    const auto [body, mayWriteInput] = GENERATE(table<std::string, bool>({
        {doubling, false},
        {"setp.eq.u32 %p0, %r0, 77; @%p0 st.u32 [%rd0], 0;", true},
        {"setp.eq.u32 %p0, %r0, 77; selp.b64 %rd4, %rd0, %rd1, %p0; red.add.u32 [%rd4], 1;", true},
        {"st.u64 [%rd1], %rd0; ld.u64 %rd4, [%rd1]; st.u32 [%rd4], 1;", true},
    }));
    const Simulation kernel = eachThreadRuns(body);
    CHECK(arraysThatMayBeWritten(kernel.module, kernel.setUp("k", launchOver(4)))[0] == mayWriteInput);
}

TEST_CASE("a launch that reads what skipped blocks would have written has unknown results") {
    const Simulation kernel = eachThreadRuns(doubling);
    const Trace first = kernel.run("k", launchOver(4, "0-1"));
    const auto secondOver = [&](std::int64_t blocks) {
        const Launch launch{.grid = {{blocks, 1, 1}}, .block = {{32, 1, 1}}, .arguments = {"@arg1", "int[128]"}};
        return run(kernel.module, setUp(kernel.module, 0, kernel.info, launch, first.arrays), catalogue());
    };
    CHECK(secondOver(2).arrays[1].isKnown(0));
    CHECK(!secondOver(3).arrays[1].isKnown(0));
}

TEST_CASE("blocks give the same trace on any number of threads as in order") {
    const auto [body, kinds] = GENERATE(table<std::string, std::string>({
        {doubling, ""},
        {doubling + "setp.eq.u32 %p0, %r0, 100; @%p0 st.u32 [%rd3+2000], 5;", "race"},
        {doubling + "setp.eq.u32 %p0, %r0, 100; @%p0 ld.u32 %r1, [%rd3+2000];", "race"},
        {doubling + "ld.u32 %r1, [%rd0+256];", "out-of-bounds"},
        {"red.add.u32 [%rd3], 1;", ""},
    }));
    const Simulation kernel = eachThreadRuns(body);
    const RunOptions inOrder{.countsCosts = true};
    const Trace expected = run(kernel.module, kernel.setUp("k", launchOver(24)), catalogue(), inOrder);
    CHECK(kindsOf(expected) == kinds);
    // A sample of so few blocks has them all, each in a batch of its own.
    for (const unsigned threads : {1U, 5U}) {
        const Trace trace = run(kernel.module, kernel.setUp("k", launchOver(24, "sample")), catalogue(),
                                {.countsCosts = true, .threads = threads});
        CHECK(!trace.skipsBlocks);
        CHECK(accountOf(trace) == accountOf(expected));
        CHECK(trace.arrays[1].contents == expected.arrays[1].contents);
        CHECK(trace.accesses == expected.accesses);
    }
}

TEST_CASE("a write races with a read, however many reads came before") {
    const Simulation kernel = eachThreadRuns("mov.u32 %r3, 0;\nagain: ld.u32 %r1, [%rd0]; add.u32 %r3, %r3, 1;\n"
                                             "setp.lt.u32 %p0, %r3, 17000; @%p0 bra again;\n"
                                             "setp.eq.u32 %p0, %r0, 0; @%p0 st.u32 [%rd0+4], 9;");
    CHECK(kindsOf(kernel.run("k", launchOver(1, "", 2))) == "race");
}

TEST_CASE("chosen blocks that wait for a skipped one are refused, and not called a deadlock") {
    const Simulation kernel =
        eachThreadRuns("setp.eq.u32 %p0, %r0, 0; @%p0 bra go;\n"
                       "again: ld.acquire.gpu.u32 %r1, [%rd1+-4]; setp.eq.u32 %p0, %r1, 0; @%p0 bra again;\n"
                       "go: st.release.gpu.u32 [%rd1], 1;");
    CHECK_CONTAINS(errorOf([&] { return kernel.run("k", launchOver(100, "50", 1)); }).message, "not traced");
    const Trace sampled = kernel.run("k", launchOver(100, "sample", 1));
    CHECK(sampled.findings.empty());
    CHECK(sampled.tracedBlocks == 64);
}

TEST_CASE("a skipped block can be shown, and is then checked") {
    const Simulation kernel = eachThreadRuns(doubling + "setp.eq.u32 %p0, %r0, 70; @%p0 st.u32 [%rd1+4], 0;");
    const auto sequence = std::make_shared<Sequence>();
    Report& report = sequence->launches.emplace_back(
        Report{.module = kernel.module, .setup = kernel.setUp("k", launchOver(4, "0"))});
    report.trace = run(report.module, report.setup, catalogue());
    CHECK(report.trace.findings.empty());
    const Timeline timeline(sequence, 0, 2, catalogue());
    CHECK(kindsOf(timeline.trace()) == "race");
    CHECK(timeline.valueOf({1, 64}, 9, 4) == std::to_string(2 * (64 % 7 + 1)));
    CHECK(timeline.valueOf({1, 40}, 9, 4) == "?");
}

TEST_CASE("a list of blocks is refused with its cause") {
    const auto [list, words] = GENERATE(table<std::string, std::string>({{"3-1", "'3-1' is not a block"},
                                                                         {"some", "'some' is not"},
                                                                         {",", "is not a block"},
                                                                         {"1,4", "there is no block 4"}}));
    CHECK_CONTAINS(
        errorOf([&, which = list] { return eachThreadRuns(doubling).run("k", launchOver(4, which)); }).message, words);
}

} // namespace warplens::trace
