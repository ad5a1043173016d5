// Whole sources: what has a value, what has none and why, and what is refused. reference_test.cpp has CuTe's answers.

#include "core/base/examples.hpp"
#include "core/base/text.hpp"
#include "core/lang/editing/name_at.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"
#include "tests/support/inputs.hpp"

#include <algorithm>

namespace warplens {
namespace {

const std::string traits = R"(#pragma once
template <int kRows, int kCols = 8>
struct Traits {
    static constexpr int kPadded = kCols + 1;
    using Row = Layout<Shape<Int<kCols>>>;
    using Tile = Layout<Shape<Int<kRows>, Int<kCols>>, Stride<Int<kPadded>, _1>>;
};)";

std::string printed(const std::string& source, const EvaluationOptions& options = {}) {
    return toString(evaluate(source, catalogue(), options).subject);
}

/// `name=summary` for each name, and then `[field]` for each field, with a `!` if it is needed.
std::string listed(const std::string& source, const EvaluationOptions& options = {}) {
    const Outline outline = Evaluator(source, catalogue(), options).outline();
    std::vector<std::string> lines;
    lines.reserve(outline.names.size() + outline.fields.size());
    for (const NamedValue& named : outline.names) {
        lines.push_back(named.name + "=" + summaryOf(named));
    }
    for (const Field& field : outline.fields) {
        lines.push_back("[" + field.name + (field.isNeeded ? "!]" : "]"));
    }
    return join(lines, " ");
}

std::string repeated(std::string_view text, int times) {
    std::string all;
    for (int time = 0; time < times; ++time) {
        all += text;
    }
    return all;
}

} // namespace

TEST_CASE("a template parameter without a value costs only what depends on it, and -D supplies it") {
    CHECK(listed(traits) == "Traits::kPadded=9 Traits::Row=(_8):(_1) Traits::Tile=needs kRows [kRows!] [kCols]");
    const Diagnostic why = errorOf([] { return printed(traits); });
    CHECK(why.message == "the template parameter 'kRows' of Traits has no value");
    CHECK_CONTAINS(describe(why), "with -D kRows=…");
    CHECK_CONTAINS(describe(why, asFields), "above the figure (kRows");
    CHECK(printed(traits, {.definitions = {"kRows=4"}}) == "(_4,_8):(_9,_1)");
    CHECK(printed(traits, {.definitions = {"kRows=2*kCols", "kCols=3"}}) == "(_6,_3):(_4,_1)");
    CHECK(printed(traits, {.select = "Traits<2,5>::Tile"}) == "(_2,_5):(_6,_1)");
    CHECK(printed("namespace flash {\n" + traits + "}", {.select = "Traits<2,5>::Tile"}) == "(_2,_5):(_6,_1)");
    CHECK(printed(traits, {.select = "Row"}) == "(_8):(_1)");
}

TEST_CASE("a statement that is not understood leaves no stale value behind") {
    const auto [source, expected] = GENERATE(table<std::string, std::string>({
        {"int n = 4; n = mystery(1); auto a = make_layout(n); auto b = _2{};", "a=unknown name 'mystery' b=_2"},
        {"int n = 4; if (flag) { n = 8; } auto a = make_layout(n);", "a=needs flag"},
        {"int n = 4; for (int i = 0; i < count; ++i) n *= 2; auto a = n;", "a=needs count"},
        {"int n = 4; n = @@@; auto a = n; auto b = 3;", "b=3"},
        {"n = 4\nif flag:\n    n = 8\na = cute.make_layout(n)", "a=needs flag"},
        {"void f(Params* p) { auto a = make_layout(p->rows); }", "a=needs p.rows"},
        {"int n = 4; switch (k) { case 1: n = 8; break; } auto a = n;", "a=needs k"},
        {"int n = 4; switch (1) { case 1: n = 8; case 2: n = 9; } auto a = n;", "a=a switch is followed only if"},
        {"int n = 4; cudaDeviceGetAttribute(&n, 1, 0); auto a = n;", "a=this may change 'n'"},
        {"void grow(int& x) { x *= 2; }\nint n = 4; grow(n); auto a = n;", "a=this may change 'n'"},
        {"void look(const int& x) {}\nint n = 5; look(n); auto a = n;", "a=5"},
        {"int n = 4; int& r = n; r = 16; auto a = n;", "a=this may change 'n'"},
        {"int n = 4, m = 8; std::swap(n, m); auto a = n;", "a=this may change 'n'"},
        {"int n = 4; for_each(range, [&](auto i) { if (i) n += 2; }); auto a = n;", "a=this may change 'n'"},
        {"s = [4, 2]\ns.sort()\na = cute.size(s, mode=[0])", "a=the list method sort is not understood"},
        {"int n = 4; asm(\"mov.u32 %0, %%laneid;\" : \"=r\"(n)); auto a = n;", "a=this may change 'n'"},
        {"int n = 4; std::cin >> n; auto a = n;", "a=this may change 'n'"},
        {"def f(m=4):\n    return m\na = f(*given)", "a=needs given"},
        {"from kit import cached\n@cached\ndef f():\n    return 4\na = cute.size(f())",
         "a=warplens does not know what this decorator does to f"},
        {"void k(int m) { int a = 0; for (int i = 0; i < m; ++i) { a = a + 4; } }", "k::a#2=4"},
        {"auto t = make_tma_copy(SM90_TMA_LOAD{}, g, s); auto b = _2{};", "b=_2"},
    }));
    CAPTURE(source);
    CHECK_CONTAINS(listed(source), expected);
    CHECK_FALSE(contains(listed(source), "a=4"));
}

TEST_CASE("a source is read as the device pass for an architecture reads it") {
    const std::string source =
        "#if defined(__CUDA_ARCH_FEAT_SM90_ALL)\nusing K = _32;\n#elif defined(__CUDA_ARCH__) && __CUDA_ARCH__ >= 800\n"
        "using K = _16;\n#else\nusing K = _8;\n#endif\nusing L = Layout<K>;";
    const Evaluation onHopper = evaluate(source, catalogue());
    CHECK(toString(onHopper.subject) == "_32:_1");
    CHECK(onHopper.warnings.empty());
    CHECK_CONTAINS(listed(source), "[__CUDA_ARCH__]");
    CHECK(printed(source, {.architecture = parseArchitecture("90")}) == "_16:_1");
    CHECK(printed(source, {.architecture = parseArchitecture("sm_75")}) == "_8:_1");
    CHECK(printed(source, {.definitions = {"__CUDA_ARCH__=800"}}) == "_16:_1");
    CHECK(printed("Int<__CUDA_ARCH__>{}", {.architecture = parseArchitecture("100a")}) == "_1000");
    CHECK_CONTAINS(errorOf([] { return parseArchitecture("80a"); }).message, "not an architecture");
}

TEST_CASE("a macro that an unread header may define is asked for") {
    const std::string body = GENERATE(as<std::string>(), "#ifndef ROWS\n#define ROWS 8\n#endif\nint n = ROWS;",
                                      "int n = 8;\n#ifdef ROWS\nn = ROWS;\n#endif\nn",
                                      "#if ROWS > 8\nint n = ROWS;\n#else\nint n = 8;\n#endif");
    CAPTURE(body);
    const std::string source = "#include \"config.h\"\n" + body;
    CHECK_CONTAINS(errorOf([&] { return printed(source); }).message, "config.h was not found, and may define ROWS");
    CHECK(printed(source, {.definitions = {"ROWS=64"}}) == "64");
    CHECK(printed(source, {.definitions = {"ROWS=undefined"}}) == "8");
    CHECK(printed("#include <cute/tensor.hpp>\n#include <vector>\n" + body) == "8");
}

TEST_CASE("a definition chooses among the uses of a template, and without it the choice is told") {
    const std::string source = GENERATE(as<std::string>(),
                                        "template <int W, int H> void k() { auto tile = Shape<Int<W>, Int<H>>{}; "
                                        "}\nvoid run() { k<16, 2>(); k<64, 8>(); }",
                                        "template <int W, int H> struct k { using tile = Shape<Int<W>, Int<H>>; "
                                        "};\nusing A = k<16, 2>;\nusing B = k<64, 8>;");
    CAPTURE(source);
    const Evaluation first = evaluate(source, catalogue(), {.select = "k::tile"});
    CHECK(toString(first.subject) == "(_16,_2)");
    REQUIRE(first.warnings.size() == 1);
    CHECK_CONTAINS(first.warnings[0].message, "also uses k<64, 8>");
    CHECK(printed(source, {.definitions = {"W=64"}, .select = "k::tile"}) == "(_64,_8)");
    CHECK(printed(source, {.definitions = {"W=32"}, .select = "k::tile"}) == "(_32,_2)");
}

TEST_CASE("a name that is selected has the value that aliases and calls have left it") {
    CHECK(printed("n = 2\ndef f():\n    global n\n    n = 4\nf()\ncute.size(8)", {.select = "n"}) == "_4");
    CHECK_CONTAINS(
        errorOf([] { return printed("int n = 2; int* p = &n; *p = 4; int m = 1;", {.select = "n"}); }).message,
        "may change 'n'");
}

TEST_CASE("a shuffle has a value only where it is the thread's own") {
    const auto of = [](const std::string& value) {
        return listed("int a = __shfl_sync(~0u, " + value + ", 0);", {.definitions = {"threadIdx.x=37"}});
    };
    CHECK_CONTAINS(of("threadIdx.x / 32"), "a=1");
    CHECK_CONTAINS(of("threadIdx.x"), "a=this takes a value from another lane");
}

TEST_CASE("a function of another Python module is not taken for CuTe's") {
    const std::string call =
        GENERATE(as<std::string>(), "from kit import flatten\nflatten", "from . import shapes\nshapes.flatten",
                 "from kit import *\nflatten", "import torch\ntorch.flatten", "layout_utils.flatten");
    CAPTURE(call);
    CHECK_CONTAINS(errorOf([&] { return printed(call + "(cute.make_layout(((2, 3), 4)))"); }).message, "unknown name");
}

TEST_CASE("a swizzle on bytes takes the width of its elements from a copy, or asks for it") {
    const std::string printedByDsl = "s = S<3,4,3> o 0 o (8,64):(64,1)\n";
    CHECK_CONTAINS(describe(errorOf([&] { return figureOf(printedByDsl); })), "element_bits");
    CHECK_CONTAINS(listed(printedByDsl), "[element_bits!]");
    CHECK(printed(printedByDsl, {.definitions = {"element_bits=16"}}) ==
          "Sw<3,4,3> o smem_ptr[16b](unset) o (_8,_64):(_64,_1)");
    const std::string copy = "make_tiled_copy(Copy_Atom<UniversalCopy<uint128_t>, half_t>{}, (8,8):(8,1), (1,8):(0,1))";
    CHECK_CONTAINS(printed(printedByDsl + copy + ".get_slice(0).partition_S(s)"), "Sw<3,4,3>_smem_ptr[16b]");
}

TEST_CASE("macros that are no expressions do no harm, whatever their names") {
    CHECK(listed("#define A_NAME_THAT_IS_TOO_LONG_FOR_A_SMALL_STRING do { } while (0)\n#define N 4\n") == "N=4");
}

TEST_CASE("a false static_assert stops the subject, with its message") {
    const std::string source =
        "template <int N> struct T { static_assert(N % 2 == 0, \"even\"); using L = Int<N>; };\n";
    CHECK(printed(source + "T<4>::L") == "_4");
    CHECK(errorOf([&] { return printed(source + "T<3>::L"); }).message == "this static_assert fails: even");
}

TEST_CASE("only what depends on threadIdx.x follows the thread") {
    const std::string source = "int lane = threadIdx.x % 32; auto l = make_layout(4);";
    const EvaluationOptions options{.definitions = {"threadIdx.x=37"}, .select = "lane"};
    CHECK(printed(source, options) == "5");
    CHECK(printed("tidx, _, _ = cute.arch.thread_idx()\nlane = tidx % 32", options) == "5");
    CHECK(evaluate(source, catalogue(), options).followsThread);
    CHECK_FALSE(evaluate(source, catalogue()).followsThread);
}

TEST_CASE("the dialect is detected, and can be overridden") {
    const auto dialectOf = [](const std::string& source) { return Evaluator(source, catalogue()).outline().dialect; };
    CHECK(dialectOf(traits) == Dialect::Cpp);
    CHECK(dialectOf("    l = cute.make_layout((4, 8), stride=(8, 1))") == Dialect::Python);
    CHECK(dialectOf("tCrA : ptr[16b](0x7ffe00) o (_4,_8):(_8,_1)") == Dialect::Printed);
    CHECK(printed("make_layout(8)") == "8:_1");
    CHECK(printed("make_layout(8)", {.dialect = Dialect::Python}) == "_8:_1");
}

TEST_CASE("a statement that is not understood leaves no value that it might have changed") {
    const std::string source =
        GENERATE(as<std::string>(), "int f(int n) { int x = 1; for (auto [a, b] : @) { x = 5; } return x; }\nf(0)",
                 "int f(int n) { for (auto [a, b] : @) { return 5; } return 1; }\nf(0)",
                 "int f(int n) { if (n == 0) return 2 3; return 1; }\nf(0)",
                 "def f(n):\n    match n:\n        case 0: return 2\n    return 1\ncute.size(f(0))",
                 "def f(n):\n    x = 1\n    match n:\n        case 0: x = 2\n    return x\ncute.size(f(0))");
    CAPTURE(source);
    CHECK_CONTAINS(errorOf([&] { return printed(source); }).message, "found");
}

TEST_CASE("what runs away or overflows is refused, with its cause") {
    const auto [source, cause] = GENERATE(table<std::string, std::string>({
        {"constexpr int f(int n) { return f(n + 1); }\nf(0)", "nested deeper than the limit of 256"},
        {"template <int N> struct S { using T = typename S<N + 1>::T; };\nS<0>::T", "nested deeper"},
        {"template <int N> struct S : S<N + 1> {};\nS<0>::T", "nested deeper"},
        {"def f(n):\n    return f(n + 1)\nf(0)", "nested deeper"},
        {"constexpr int f(int n) { return n < 1 ? 1 : f(n - 1) + f(n - 1); }\nf(60)", "steps"},
        {"constexpr int f() { int n = 0; while (true) { n = 1; } return n; }\nf()", "steps"},
        {"#define A(x) x x\nint n = " + repeated("A(", 40) + "1" + repeated(")", 40) + ";", "macros expand past"},
        {"constexpr int n = 1 << 20;\nconstexpr int m = n * n;", "overflows"},
        {"n = 2 ** 40\ncute.make_layout((n, n, 2))", "overflow"},
        {"Int<9223372036854775807>{} + _1{}", "overflow"},
        {"99999999999999999999", "64"},
        {repeated("namespace a {", 300), "nested deeper"},
        {"void f() " + repeated("{", 300), "nested deeper"},
        {"x = cute.size(" + repeated("[", 300), "nested deeper"},
        {repeated("// padding\n", 400'000), "4 MiB"},
    }));
    CAPTURE(source.substr(0, 80));
    CHECK_CONTAINS(errorOf([&text = source] { return printed(text); }).message, cause);
}

TEST_CASE("a long chain of names is no recursion") {
    std::string source = "constexpr int n0 = 0;\n";
    for (int link = 1; link <= 3000; ++link) {
        source += "constexpr int n" + std::to_string(link) + " = n" + std::to_string(link - 1) + " + 1;\n";
    }
    CHECK(printed(source) == "3000");
}

TEST_CASE("any beginning of a source is read without a fault") {
    for (const Example& example : builtInExamples()) {
        const std::string whole(example.source);
        for (std::size_t length = 0; length < whole.size(); length += 3) {
            const std::string part = whole.substr(0, length);
            const Diagnostic why = errorOf([&] { return listed(part) + printed(part); });
            CHECK(why.span.value_or(Span()).end <= length + 1);
        }
    }
}

TEST_CASE("a layout that is an atom's operand is offered as that") {
    const std::string source =
        "auto x = cute::make_layout(cute::make_shape (cute::make_shape (4,8),cute::make_shape (2,2,2)),\n"
        "    cute::make_stride(cute::make_stride(32,1), cute::make_stride(16,8,128)));\n"
        "cute::print_latex(x);";
    const Figure table = figureOf(source);
    CHECK(table.grids.at(0).extent == Extent{32, 8});
    REQUIRE_FALSE(table.offers.empty());
    CHECK(table.offers[0].operand == "A");
    const Figure operand = figureOf(source, {.tile = table.offers[0].tile});
    const Figure atom = figureOf(f16Atom);
    for (std::int32_t thread = 0; thread < 32; ++thread) {
        CHECK(operand.grids.at(0).ownership()->indicesOf(thread) == atom.grids.at(0).ownership()->indicesOf(thread));
    }
    CHECK(figureOf(replaced(source, "16,8,128", "8,16,256")).offers.empty());
}

TEST_CASE("the caret means the name as it was last set") {
    const std::string source = "auto a = make_layout(4);\nauto b = a;\na = make_layout(8);\nint n = 3;\nprint(a);";
    const Outline outline = Evaluator(source, catalogue()).outline();
    const auto at = [&](const char* text) { return nameToDrawAt(outline, source, source.find(text)).value_or("stay"); };
    CHECK(at("a;") == "a#1");
    CHECK(at("b =") == "b");
    CHECK(at("a);") == "a");
    CHECK(at("n = 3") == "stay");
    CHECK(at("print").empty());
}

TEST_CASE("a definition reaches the defaults and the members that rest on it") {
    CHECK(printed(
              "template <class E, int N = 16 / sizeof(E)> struct T { using L = Layout<Int<N>>; }; using A = T<half_t>;",
              {.definitions = {"E=float"}, .select = "T::L"}) == "_4:_1");
    CHECK(printed("template <int N> struct F { static constexpr int v = N * F<N - 1>::v; };\n"
                  "template <> struct F<0> { static constexpr int v = 1; };",
                  {.definitions = {"N=5"}, .select = "F::v"}) == "120");
    CHECK(printed("extern unsigned n; int v = (n - 1) % 7;", {.definitions = {"n=0"}}) == "3");
}

TEST_CASE("a class may have the name of its base, and cannot derive from itself") {
    CHECK(printed("class A:\n  n = 4\nclass A(A):\n  m = 2\ncute.make_layout(A().n)") == "_4:_1");
    CHECK_THROWS_AS(printed("struct A : A { int n = 1; }; A a; f(&a); a.m"), InputError);
}

} // namespace warplens
