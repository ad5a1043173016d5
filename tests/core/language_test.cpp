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
        {"a swizzle on elements", "S<3,3,3> o 0 o (8,64):(64,1)", "Sw<3,3,3> o _0 o (_8,_64):(_64,_1)"},
        {"a swizzle on bytes", "Sw<3,4,3> o smem_ptr[16b](unset) o _8:_1", "Sw<3,4,3> o smem_ptr[16b](unset) o _8:_1"},
        {"a printed tensor stands for its layout", "gmem_ptr[16b](0x7e41c0200000) o (_8,4):(_1,_8)", "(_8,4):(_1,_8)"},
        {"unknown integers flow through", "zipped_divide((?{div=16},8):(1,?), (4,2))",
         "((_4,_2),(?{div=4},_4)):((_1,?),(_4,?{div=2}))"},
        {"a type from a compiler error",
         "cute::Layout<cute::tuple<cute::C<(int)8>, int>, cute::tuple<cute::C<1>, cute::C<8> > >", "(_8,?):(_1,_8)"},
        {"a pointer needs no declaration", "make_tensor(make_gmem_ptr<float>(&C[4]), _8{})",
         "gmem_ptr[32b]((nil)) o _8:_1"},
        {"text that a program prints is skipped", "print(8:1); print(\"\\n\");", "_8:_1"},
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

TEST_CASE("what CuTe printed reads back as the same value") {
    const std::string mma =
        "make_tiled_mma(" + f16Atom + "{}, Layout<Shape<_2,_2>>{}, Tile<_32, Layout<Shape<_2,_16>,Stride<_16,_1>>>{})";
    const std::string copy = "make_tiled_copy_A(Copy_Atom<SM75_U32x4_LDSM_N, half_t>{}, " + mma + ")";
    const std::string slice = "composition(Swizzle<3,3,3>{}, Layout<Shape<_2,_256>>{})(_, 40)";
    for (const std::string& source :
         {mma, copy, slice, std::string("composition(Swizzle<2,0,2>{}, Layout<Shape<_2,_8>>{})(1, _)")}) {
        const std::string printed = toString(valueOf(source));
        CHECK(toString(valueOf(printed)) == printed);
    }
}

TEST_CASE("names cannot build a value past the limit") {
    std::string doubling = "a = (1,1)\n";
    for (int i = 0; i < 40; ++i) {
        doubling += "a = (a,a)\n";
    }
    CHECK_CONTAINS(errorOf([&] { return valueOf(doubling); }).message, "past the limit");

    std::string list = "(1";
    for (int i = 1; i < 4096; ++i) {
        list += ",1";
    }
    CHECK(toString(valueOf("rank(" + list + "))")) == "_4096");
    CHECK_CONTAINS(errorOf([&] { return valueOf(list + ",1)"); }).message, "limit of 4096");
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
        {"composition((4,3):(1,10), 6:1)", "composition((4,3):(1,10), 6:1)",
         "its mode _4:_1 supplies 4 elements, which does not divide the 6"},
        {"tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, Shape<_64,_96>{})",
         "tile_to_shape(GMMA::Layout_K_SW128_Atom<half_t>{}, Shape<_64,_96>{})", "in mode 1 its 64 does not divide 96"},
        {"coalesce(complement(8))", "8", "expected a layout, found an integer"},
        {"size<2>(Layout<Shape<_16,_8>>{})", "size<2>(Layout<Shape<_16,_8>>{})", "no mode 2 in something of rank 2"},
        {"logical_devide(8:1, 2)", "logical_devide", "did you mean logical_divide?"},
        {"(8:1).coalese()", "(8:1).coalese", "a layout has no member 'coalese'; did you mean coalesce?"},
        {"right_inverse(8:1, 2)", "right_inverse(8:1, 2)", "takes (layout), but was given 2 arguments"},
        {"SM75_U32x4_LDSM{}", "SM75_U32x4_LDSM", "did you mean SM75_U32x4_LDSM_N?"},
        {"SM100_MMA_TF32_SS<float,float,float,96,64>", "SM100_MMA_TF32_SS<float,float,float,96,64>",
         "cannot have M = 96; it takes 64 or 128"},
        {"Swizzle<4,3,2>{}", "Swizzle<4,3,2>{}", "less than its 4 bits"},

    }));
    CAPTURE(input);
    const Diagnostic error = errorOf([source = input] { return valueOf(source); });
    CHECK_CONTAINS(describe(error), words);
    REQUIRE(error.span);
    CHECK(input.substr(error.span->begin, error.span->end - error.span->begin) == marked);
}

TEST_CASE("deep nesting is refused in every form") {
    const std::string piece = GENERATE(as<std::string>{}, "(", "- ", "1+", "f(", "A<", "a.");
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
    CHECK(printed("a = (4,N):(1,4)", {.definitions = {"N=8"}, .select = "complement(a, 64)"}) == "_2:_32");
    CHECK(printed("6 * 7", {.dialect = Dialect::Python}) == "_42");

    const Diagnostic error = errorOf([&] { return printed("a = 4:1", {.select = "zebra"}); });
    CHECK_CONTAINS(describe(error), "in --select 'zebra'");
    CHECK_CONTAINS(describe(error, asFields), "in the expression 'zebra'");
    CHECK_FALSE(error.span);
}

} // namespace warplens
