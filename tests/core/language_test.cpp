#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {

TEST_CASE("printed notation evaluates to what cute::print would write") {
    const auto [why, input, expected] = GENERATE(table<std::string, std::string, std::string>({
        {"bare integers are static", "(4,8):(1,4)", "(_4,_8):(_1,_4)"},
        {"unless some are marked", "((_8,_2),17):((_1,_-64),2560)", "((_8,_2),17):((_1,_-64),2560)"},
        {"a tuple of one stays one", "(8):(1)", "(_8):(_1)"},
        {"negative strides", "(2,2):(-16,-32)", "(_2,_2):(_-16,_-32)"},
        {"unknown integers", "(8,?):(1,?{i64 div=8})", "(_8,?):(_1,?{div=8})"},
        {"basis strides", "(_96,_32):(_1@0,_1@1@0)", "(_96,_32):(_1@0,_1@1@0)"},
        {"a bare tuple", "(16,8,16)", "(_16,_8,_16)"},
        {"a label from a log", "tCrA : (4,8):(8,1)", "(_4,_8):(_8,_1)"},
        {"names", "M = 4; s = (M,M*2)\ns:(1,M)", "(_4,_8):(_1,_4)"},
        {"broken over lines", "(4,\n 8):\n(1,4)", "(_4,_8):(_1,_4)"},
        {"in a code fence", "```cpp\n8:1 // eight\n```\n", "_8:_1"},
        {"typographic marks", "（4，8）：(\u22121,\u00A04)\u200B", "(_4,_8):(_-1,_4)"},
        {"a C++ integer is dynamic", "constexpr int k = 0x10u;", "16"},
    }));
    CAPTURE(why);
    CHECK(toString(valueOf(input)) == expected);
}

TEST_CASE("every way of naming an atom gives CuTe's block") {
    const std::string input = GENERATE(
        as<std::string>{}, f16Atom, f16Atom + "{}", "cute::MMA_Atom<cute::" + f16Atom + ">{}",
        "using Atom = MMA_Atom<" + f16Atom + ">;\nprint(Atom{});", "MMA_Atom<" + f16Atom + "> mma;",
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16",
        "mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 {%r1, %r2},\n {%r3};",
        "asm volatile(\"mma.sync.aligned.m16n8k16.row.col.f16.f16.f16.f16 \"\n\"{%0,%1};\\n\" : \"=r\"(d[0]));",
        f16Block, "atom = " + f16Block, replaced(f16Block, "MMA_Atom\n", ""),
        "MMA Atom\n ThrID: 32:1\n Shape MNK: (16,8,16)\n TV Layout A: ((4,8),(2,2,2)):((32,1),(16,8,128))\n"
        " TV Layout B: ((4,8),(2,2)):((16,1),(8,64))\n TV Layout C: ((4,8),(2,2)):((32,1),(16,8))");
    CAPTURE(input);
    CHECK(toString(valueOf(input)) == f16Block);
}

TEST_CASE("an error points at the text that caused it") {
    const auto [input, marked, words] = GENERATE(table<std::string, std::string, std::string>({
        {"(4,8):(1,4,32)", "(1,4,32)", "has 3 modes but the shape (_4,_8) has 2"},
        {"(4,(2,4)):(1,4)", "(1,4)", "the stride _4 is a single number"},
        {"(4,0):(1,4)", "(4,0)", "extent _0"},
        {"(4,8):(1,", "(", "never closed"},
        {"(4,8):", "", "the text ends"},
        {"(4 8):(1,4)", "8", "expected ',' or ')'"},
        {"(4,8):(1,4))", ")", "the end of the statement"},
        {"(4,8):(1,$)", "$", "unexpected character"},
        {"(4,8x):(1,4)", "8x", "not a number"},
        {"99999999999999999999:1", "99999999999999999999", "64 bits"},
        {"4294967296 * 4294967296", "4294967296 * 4294967296", "overflows"},
        {"8 / 0", "8 / 0", "cannot divide"},
        {"SM80_16x8x16_F16F16F16F16_NT", "SM80_16x8x16_F16F16F16F16_NT", "did you mean " + f16Atom},
        {"mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f33", "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f33",
         "did you mean mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32"},
        {replaced(f16Block, "(_16,_8,_16)", "(_16,_8)"), "(_16,_8)", "three modes"},
        {replaced(f16Block, "_32:_1", "_32:_0"), "_32:_0", "thread 0 twice"},
        {replaced(f16Block, "((_4,_8),(_2,_2)):((_16", "((_4,_4),(_2,_2)):((_16"),
         "((_4,_4),(_2,_2)):((_16,_1),(_8,_64))", "16 threads, but ThrID has 32"},
        {"MMA_Atom\n ThrID: _32:_1", "MMA_Atom\n ThrID: _32:_1", "no Shape_MNK line"},
        {"#if A\n8:1\n#endif", "#if A", "preprocessor"},
    }));
    CAPTURE(input);
    const Diagnostic error = errorOf([source = input] { return valueOf(source); });
    CHECK_CONTAINS(describe(error), words);
    REQUIRE(error.span);
    CHECK(input.substr(error.span->begin, error.span->end - error.span->begin) == marked);
}

TEST_CASE("deep nesting is refused in every form") {
    const std::string piece = GENERATE(as<std::string>{}, "(", "-", "1+", "f(", "A<", "a.");
    std::string input;
    for (int i = 0; i < 100'000; ++i) {
        input += piece;
    }
    CHECK_CONTAINS(errorOf([&] { return valueOf(input + "a"); }).message, "limit of 256");
}

TEST_CASE("options define names, select the subject and set the dialect") {
    const auto printed = [](const std::string& source, const EvaluationOptions& options) {
        return toString(evaluate(source, catalogue(), options).subject);
    };
    CHECK(printed("a = 4:1\nb = 8:2", {.select = "a"}) == "_4:_1");
    CHECK(printed("(_4,N):(_1,_4)", {.definitions = {"N=_8"}}) == "(_4,_8):(_1,_4)");
    CHECK(printed("(4,8):(1,4)", {.dialect = Dialect::Cpp}) == "(4,8):(1,4)");
    CHECK(printed("6 * 7", {.dialect = Dialect::Python}) == "_42");

    const Diagnostic error = errorOf([&] { return printed("a = 4:1", {.select = "zebra"}); });
    CHECK_CONTAINS(error.message, "in --select 'zebra'");
    CHECK_FALSE(error.span);
}

} // namespace warplens
