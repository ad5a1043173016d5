// How a program's arguments reach the names of its kernels.

#include "core/lang/eval/evaluator.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {
namespace {

std::string valueOrCause(const std::string& source, const std::string& select,
                         std::vector<std::string> definitions = {}) {
    try {
        return toString(
            evaluate(source, catalogue(), {.definitions = std::move(definitions), .select = select}).subject);
    } catch (const InputError& error) {
        return describe(error.diagnostic());
    }
}

} // namespace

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
    CHECK_CONTAINS(valueOrCause(source, "x.reshape(30)"), "not followed");
    CHECK(valueOrCause(source, "host.tiles", {"a=f16[8,16]"}) == "((_4,_8),(_2,_2)):((_16,_1),(_64,_8))");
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
