// How a program's arguments reach the names of its kernels.

#include "core/lang/eval/evaluator.hpp"
#include "core/lang/source/project_files.hpp"
#include "core/lang/syntax/module_cache.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <fmt/core.h>

namespace warplens {

TEST_CASE("a run-time extent is a ?, which a definition fills in") {
    const std::string source = "__global__ void k(int rows) {\n  auto all = make_layout(make_shape(rows * 2, _8{}));\n"
                               "  int lost = 4;\n  change(&lost);\n  auto other = make_layout(lost);\n}";
    CHECK(valueOrCause(source, "k::all") == "(?,_8):(_1,?)");
    CHECK(valueOrCause(source, "k::all", {"rows=3"}) == "(6,_8):(_1,6)");
    CHECK_CONTAINS(describe(evaluate(source, catalogue(), {.select = "k::all"}).warnings.at(0)), "-D rows=");
    CHECK(evaluate(source, catalogue(), {.select = "size<1>(k::all)"}).warnings.empty());
    // No input of the user's stands behind this one, so it is refused.
    CHECK_CONTAINS(valueOrCause(source, "k::other"), "not followed");
}

TEST_CASE("a member of a parameter has the value of its type") {
    const std::string source = "struct Params { Shape<int, _8> shape; struct Inner { int n; } inner; };\n"
                               "__global__ void k(Params const& params) {\n  auto all = make_layout(params.shape);\n"
                               "  auto line = make_layout(params.inner.n);\n}";
    CHECK(valueOrCause(source, "k::all") == "(?,_8):(_1,?)");
    CHECK(valueOrCause(source, "k::line") == "?:_1");
    CHECK(valueOrCause(source, "k::line", {"params.inner.n=5"}) == "5:_1");
}

TEST_CASE("one of a kernel's instantiations is chosen by its number") {
    const std::string source =
        "template <class L> __global__ void k(L l) { auto seen = l; }\n"
        "int main() { k<<<1, 1>>>(Layout<_4>{}); auto* p = &k<Layout<_8>>; p<<<1, 1>>>(Layout<_8>{}); }";
    CHECK(valueOrCause(source, "k::seen") == "_4:_1");
    CHECK(valueOrCause(source, "k::seen", {"k=2"}) == "_8:_1");
    CHECK_CONTAINS(valueOrCause(source, "k::seen", {"k=3"}), "uses k in 2 ways");
}

// g++ takes the overload that is not a template in both calls.
TEST_CASE("an integer without a value does not send a call to a more general overload") {
    const std::string source = "template <class T> auto f(int n, T x) { return _1{}; }\n"
                               "auto f(int n, float x) { return _2{}; }\n"
                               "template <class T> auto h(T n) { return _1{}; }\n"
                               "auto h(int n) { return _2{}; }\n"
                               "void g(int n) { auto a = f(n, 1.0f); auto b = h(n); }";
    CHECK(valueOrCause(source, "g::a") == "_2");
    CHECK_CONTAINS(valueOrCause(source, "g::b"), "'n' of g has no value");
    CHECK(valueOrCause(source, "g::b", {"n=1"}) == "_2");
}

// The strides are those that PyTorch documents for these operations.
TEST_CASE("tensors come from PyTorch or from a definition") {
    const std::string source =
        "import torch\nimport cutlass.cute as cute\nfrom cutlass.cute.runtime import from_dlpack\n"
        "x = torch.zeros(2, 3, 5, dtype=torch.float16).permute(1, 2, 0)\n"
        "@cute.jit\ndef host(a):\n    tiles = cute.zipped_divide(a, (4, 8)).layout";
    CHECK(valueOrCause(source, "from_dlpack(x).layout") == "(_3,_5,_2):(_5,_1,_15)");
    CHECK(valueOrCause(source, "from_dlpack(x.contiguous()).layout") == "(_3,_5,_2):(_10,_2,_1)");
    CHECK(valueOrCause(source, "from_dlpack(x).mark_layout_dynamic(leading_dim=1).layout") == "(3,5,2):(5,_1,15)");
    CHECK(valueOrCause(source, "x.size()") == "(_3,_5,_2)");
    CHECK_CONTAINS(valueOrCause(source, "x.reshape(30)"), "only for a row-major tensor");
    CHECK(valueOrCause(source, "host.tiles", {"a=f16[8,16]"}) == "((_4,_8),(_2,_2)):((_16,_1),(_64,_8))");
}

TEST_CASE("what only a run can give is a ?, but a misspelt member is not") {
    const std::string source = "struct Known { int rows; };\n"
                               "template <class Open> __global__ void k(int const* sizes, Open open, Known known) {\n"
                               "  int read = sizes == nullptr ? 8 : sizes[0];\n  auto a = make_layout(read);\n"
                               "  int const given = open.rows;\n  auto b = make_layout(given);\n"
                               "  int const misspelt = known.rosw;\n  auto c = make_layout(misspelt);\n}";
    CHECK(valueOrCause(source, "k::a") == "?:_1");
    CHECK(valueOrCause(source, "k::b") == "?:_1");
    CHECK(valueOrCause(source, "k::b", {"open.rows=3"}) == "3:_1");
    CHECK_CONTAINS(valueOrCause(source, "k::c"), "unknown name 'known.rosw'");
}

// CuTe's types do not depend on dynamic values, so the result is that for any thread, without its dynamic numbers.
TEST_CASE("a swizzled tensor is sliced at a run-time row") {
    const std::string source = "void k(int row) {\n"
                               "  auto tile = composition(Swizzle<2,1,2>{}, Layout<Shape<_4,_8>, Stride<_8,_1>>{});\n"
                               "  auto line = make_tensor(make_smem_ptr<half_t>(p), tile)(row, _).layout();\n}";
    CHECK(valueOrCause(source, "k::line", {"row=1"}) == "((_2,_2,_2)):((_1,-2,4))");
    CHECK(valueOrCause(source, "k::line") == "((_2,_2,_2)):((_1,?,?))");
}

TEST_CASE("a constructor leaves a member of one of CuTe's types its one value") {
    CHECK(valueOrCause("struct S { Layout<_4> all; int n; S(int m) : n(m) {} auto at() const { return all(n); } };",
                       "S(3).at()") == "3");
}

// The texts are what CuTe 4.3.5 prints, apart from the address of the first.
TEST_CASE("a pointer that CuTe makes for less than a byte prints as its subbyte_iterator") {
    const auto [value, printed] = GENERATE(table<std::string, std::string>({
        {"make_tensor<bool>(Shape<_4>{})", "subptr[1b]((nil).0) o (_4):(_1)"},
        {"make_gmem_ptr<uint4b_t>(nullptr)", "gmem_subptr[4b]((nil).0)"},
        {"make_gmem_ptr((uint4b_t*)nullptr)", "gmem_ptr[4b]((nil))"},
        {"make_tensor(make_gmem_ptr<uint4b_t>(nullptr), Layout<Shape<_3,_4>>{})(_,3)",
         "gmem_subptr[4b](0x4.4) o (_3):(_1)"},
        {"make_tensor(make_smem_ptr<uint4b_t>(nullptr), GMMA::Layout_K_SW128_Atom<uint4b_t>{})",
         "Sw<3,4,3>_smem_subptr[4b]((nil).0) o (_8,_256):(_256,_1)"},
        {"raw_pointer_cast(make_gmem_ptr<uint4b_t>(nullptr))", "ptr[4b]((nil))"},
        {"recast<uint4b_t>(make_tensor(make_gmem_ptr<half_t>(nullptr), Layout<_4>{}))",
         "gmem_subptr[4b]((nil).0) o _16:_1"},
    }));
    CHECK(valueOrCause("auto x = " + value + ";", "x") == printed);
}

TEST_CASE("a pasted subbyte_iterator keeps its memory and its swizzle") {
    const std::string pointer = "Sw<3,4,3>_smem_subptr[4b]((nil).0)";
    CHECK(valueOrCause("x = " + pointer + " o (_8,_256):(_256,_1)", "x.data()") == pointer);
}

TEST_CASE("what only a later iteration changes has no value after a loop that is entered once") {
    const std::string source = GENERATE(
        as<std::string>{}, "void f() { int x = 1; for (int i = 0; i < 4; ++i) { if (i == 3) x = 5; } auto y = x; }",
        "void f(int n) { int x = 1, j = 0; while (j < n) { bool last = j++ == 3; if (!last) continue; x = 5; } auto y "
        "= x; }",
        "def f():\n    x = 1\n    for i in range(4):\n        if i == 3:\n            x = 5\n    y = x",
        "def f():\n    x = [1]\n    for i in range(4):\n        if i == 3:\n            x.append(5)\n    y = len(x)",
        "import cutlass\ndef f():\n    for i in cutlass.range(4, unroll=1):\n        if i == 3:\n            return "
        "5\n    return 1\ny = f()",
        "import cutlass\ndef f():\n    x = 1\n    for i in cutlass.range(4, unroll=1):\n        if "
        "cutlass.const_expr(i > 0):\n"
        "            x = 5\n    y = x\n    return y");
    CAPTURE(source);
    CHECK_CONTAINS(valueOrCause(source, "y"), "entered only once");
    CHECK(valueOrCause("void f() { int x = 1, k = 0; for (int i = 0; i < 4; ++i) { if (k) x = 5; } auto y = x; }",
                       "y") == "1");
}

TEST_CASE("a branch that is discarded while compiling is neither listed nor checked") {
    const std::string source = "__global__ void k() {\n  if (threadIdx.x == 0) {\n"
                               "    if constexpr (false) { auto gone = _1{}; } else { auto kept = _2{}; }\n"
                               "  } else { auto other = _3{}; }\n}";
    std::vector<std::string> names;
    std::ranges::transform(Evaluator(source, catalogue()).outline().names, std::back_inserter(names),
                           &NamedValue::name);
    CHECK(names == std::vector<std::string>{"k::kept", "k::other"});
}

TEST_CASE("a macro that cannot change a condition is not asked for") {
    const auto withCondition = [](const std::string& condition) {
        return "#include \"lost.h\"\n#if " + condition + "\nauto n = _1{};\n#else\nauto n = _2{};\n#endif";
    };
    CHECK(valueOrCause(withCondition("defined(IDE) || (__CUDA_ARCH__ == 900)"), "n") == "_1");
    CHECK(valueOrCause(withCondition("!(__CUDA_ARCH__ > 900 && LEVEL > 1)"), "n") == "_1");
    CHECK_CONTAINS(valueOrCause(withCondition("defined(IDE) || __CUDA_ARCH__ == 800"), "n"), "may define IDE");
}

TEST_CASE("a variable template that is not understood says why where it is used") {
    CHECK_CONTAINS(valueOrCause("template <int N = 2> constexpr int twice = N + ;\nconstexpr int n = twice<2>;", "n"),
                   "expected");
}

TEST_CASE("a constructor hands its open arguments on to its base") {
    const std::string source =
        "import cutlass.cute as cute\nclass Base:\n    def __init__(self, dim, rows=64, pad=0):\n"
        "        self.tile = (rows, dim + pad)\nclass Middle(Base):\n"
        "    def __init__(self, *args, **kwargs):\n        super().__init__(*args, **kwargs)\n"
        "class Kernel(Middle):\n    def __init__(self, *args, **kwargs):\n"
        "        super().__init__(*args, pad=8, **kwargs)\n"
        "        self.layout = cute.make_layout(self.tile)";
    CHECK(valueOrCause(source, "self.layout", {"dim=32"}) == "(_64,_40):(_1,_64)");
    CHECK(valueOrCause(source, "self.layout", {"dim=32", "rows=16", "pad=1"}) == "(_16,_40):(_1,_16)");
    CHECK_CONTAINS(valueOrCause(source, "self.layout"), "'dim'");
}

TEST_CASE("a Python function is listed with its first call, even from a caller that is not listed") {
    const std::string source =
        "import cutlass\ndef step(n):\n    seen = n\ndef repeat(count):\n    for i in range(count):\n"
        "        last = step(i + 5)\n    return count\nrepeat(0)\nrepeat(2)";
    CHECK(valueOrCause(source, "step.seen") == "_5");
}

TEST_CASE("the DSL's integers and a scheduler's tile are known only at run time") {
    const std::string source = "import cutlass\nimport cutlass.cute as cute\n"
                               "class Work(cutlass.utils.WorkTileInfo):\n    pass\n"
                               "def f(a, n: cutlass.Int32, m: int):\n    wide = cute.make_layout((n, 8))\n"
                               "    fixed = cute.make_layout((m, 8))\n    row, _ = Work((0, 1), True).tile_idx\n"
                               "    tile = cute.local_tile(a, (4, 8), (row, None)).layout";
    CHECK(valueOrCause(source, "f.wide") == "(?,_8):(_1,?)");
    CHECK_CONTAINS(valueOrCause(source, "f.fixed"), "'m'");
    CHECK(valueOrCause(source, "f.tile", {"a=f16[8,16]"}) == "(_4,_8,_2):(_16,_1,_8)");
}

// The answers are those of the DSL's own class, in version 4.7.
TEST_CASE("a DSL kernel asks for its architecture, and about its pointers and operations") {
    const std::string source =
        "import cutlass\nimport cutlass.cute as cute\nfrom cutlass.base_dsl.arch import Arch\n"
        "from cutlass.cute.nvgpu import warpgroup as wg\narch = "
        "cutlass.cutlass_dsl.BaseDSL._get_dsl().get_arch_enum()\n"
        "asked = (arch.major, arch.minor, arch >= Arch.sm_100, arch == Arch.sm_90a, arch.is_family_of(Arch.sm_100f))\n"
        "p = cute.make_ptr(cutlass.Float16, 0, cute.AddressSpace.smem, swizzle_=cute.make_swizzle(2, 4, 3))\n"
        "op = wg.MmaF16BF16Op(cutlass.Float16, cutlass.Float32, (64, 8, 16), wg.OperandSource.RMEM,\n"
        "                     wg.OperandMajorMode.K, wg.OperandMajorMode.MN)\n"
        "mine = cute.make_tiled_mma(op).get_slice(0)";
    CHECK(valueOrCause(source, "asked") == "(_9,_0,_0,_1,_0)");
    CHECK(valueOrCause(source, "asked", {"__CUDA_ARCH__=1030"}) == "(_10,_3,_1,_0,_1)");
    CHECK(valueOrCause(source, "(isinstance(p, cute.Pointer), p.memspace == cute.AddressSpace.smem)") == "(_1,_1)");
    CHECK(valueOrCause(source, "cute.make_tiled_mma(op).get_slice(37).thr_idx") == "_37");
    CHECK(valueOrCause(source, "p.toint() ^ (p.toint() & 896) >> 3") == "?");
    CHECK(valueOrCause(source, "p.type.swizzle_type.num_bits") == "_2");
    CHECK(valueOrCause(source,
                       "(mine.op.a_src == wg.OperandSource.RMEM, mine.op.b_major_mode == wg.OperandMajorMode.K)") ==
          "(_1,_0)");
}

TEST_CASE("thousands of specialisations stay within the limit on steps") {
    constexpr int count = 1200;
    std::string source = "template <class T> struct F;\n";
    std::string uses;
    for (int i = 1; i <= count; ++i) {
        source += fmt::format("template <class T> struct F<Shape<T, Int<{0}>>> {{ using V = Int<{0}>; }};\n", i);
        uses += fmt::format("using U{0} = F<Shape<_1, Int<{0}>>>::V;\n", i);
    }
    source += uses;
    CHECK(summaryOf(Evaluator(source, catalogue()).outline().names.back()) == "_1200");
}

TEST_CASE("a module is parsed again once its text or its place has changed") {
    const auto modules = std::make_shared<ModuleCache>();
    const auto answer = [&](const std::string& source, const std::string& text) {
        const std::map<std::string, std::string> files{{"sizes.py", text}, {"other.py", "\nm = 1"}};
        const auto project =
            std::make_shared<ProjectFiles>(files, std::span<const std::string>(), FileAccess(), ReadText());
        try {
            return toString(
                evaluate(source, catalogue(), {.dialect = Dialect::Python, .project = project, .modules = modules})
                    .subject);
        } catch (const InputError& error) {
            return error.diagnostic().message;
        }
    };
    CHECK(answer("from sizes import n\nn", "n = 1") == "_1");
    CHECK(answer("from sizes import n\nn + 1", "n = 1") == "_2");
    CHECK(answer("from sizes import n\nn", "n = 5") == "_5");
    CHECK_CONTAINS(answer("from sizes import n\nn", "n = 1 // 0"), "in sizes.py, line 1");
    CHECK_CONTAINS(answer("import other\nfrom sizes import n\nn", "n = 1 // 0"), "in sizes.py, line 1");
}

TEST_CASE("a header is lexed again once its text or its place has changed, and follows the source's macros") {
    const auto modules = std::make_shared<ModuleCache>();
    const auto answer = [&](const std::string& before, const std::string& text) {
        const std::map<std::string, std::string> files{{"sizes.h", text}, {"other.h", "\nint m = 1;"}};
        const auto project =
            std::make_shared<ProjectFiles>(files, std::span<const std::string>(), FileAccess(), ReadText());
        try {
            return toString(evaluate(before + "\n#include \"sizes.h\"\nconstexpr int last = n;", catalogue(),
                                     {.project = project, .modules = modules})
                                .subject);
        } catch (const InputError& error) {
            return error.diagnostic().message;
        }
    };
    CHECK(answer("#define N 1", "constexpr int n = N;") == "1");
    CHECK(answer("#define N 2", "constexpr int n = N;") == "2");
    CHECK(answer("#define N 2", "constexpr int n = 5;") == "5");
    CHECK_CONTAINS(answer("", "constexpr int n = 1 / 0;"), "in sizes.h, line 1");
    CHECK_CONTAINS(answer("#include \"other.h\"", "constexpr int n = 1 / 0;"), "in sizes.h, line 1");
}

TEST_CASE("partial binds arguments, and later keywords win") {
    const std::string source = "from functools import partial\nimport cutlass.cute as cute\n"
                               "def f(a, b, c=1):\n    return (a, b, c)\ng = partial(f, 7, c=2)\n"
                               "h = partial(cute.make_layout, stride=(4, 1))";
    CHECK(valueOrCause(source, "g(8)") == "(_7,_8,_2)");
    CHECK(valueOrCause(source, "g(8, c=3)") == "(_7,_8,_3)");
    CHECK(valueOrCause(source, "h((2, 4))") == "(_2,_4):(_4,_1)");
}

} // namespace warplens
