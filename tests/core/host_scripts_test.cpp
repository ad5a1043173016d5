// How the host part of a DSL script makes the arguments of its kernel.

#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

namespace warplens {
namespace {

const std::string imports = "import argparse\nimport torch\nimport cutlass\nimport cutlass.cute as cute\n"
                            "import cutlass.torch as cutlass_torch\nimport cutlass.utils as utils\n"
                            "from cutlass.cute.nvgpu import cpasync, tcgen05\n"
                            "from cutlass.cute.runtime import from_dlpack, make_fake_compact_tensor\n";

} // namespace

// The sizes and strides are those of PyTorch 2.13.
TEST_CASE("a PyTorch tensor has PyTorch's sizes and strides") {
    const auto [tensor, expected] = GENERATE(table<std::string, std::string>({
        {"torch.randint(-2, 2, (2, 3)).t()", "((_3,_2),(_1,_3))"},
        {"torch.empty_like(torch.ones(2, 3, 4).permute(2, 0, 1), device=unknown)", "((_4,_2,_3),(_1,_12,_4))"},
        {"torch.full((4, 6), 1.0, dtype=torch.half).view(2, -1)", "((_2,_12),(_12,_1))"},
        {"torch.zeros(1, 4).t().contiguous()", "((_4,_1),(_1,_4))"},
        {"torch.zeros(2, 4).t().float().contiguous()", "((_4,_2),(_2,_1))"},
        {"cutlass_torch.matrix(3, 8, 4, True, cutlass.Float16)", "((_8,_4,_3),(_1,_8,_32))"},
        {"cutlass_torch.matrix(3, 8, 4, False, cutlass.Float16)", "((_8,_4,_3),(_4,_1,_32))"},
    }));
    CAPTURE(tensor);
    CHECK(valueOrCause(imports + "x = " + tensor, "(x.shape, x.stride())") == expected);
}

// The layouts are the examples of the DSL's manual, with the numbers in place of its `?`.
TEST_CASE("marking a tensor makes the sizes and strides dynamic that the DSL does") {
    const auto [tensor, expected] = GENERATE(table<std::string, std::string>({
        {"from_dlpack(a).mark_compact_shape_dynamic(mode=0, divisibility=2)", "(8,_4,_16,_2):(_2,16,64,_1)"},
        {"from_dlpack(a).mark_compact_shape_dynamic(1).mark_compact_shape_dynamic(3)", "(_8,4,_16,2):(2,16,64,_1)"},
        {"from_dlpack(b).mark_compact_shape_dynamic(2, (3, 0, 2, 4, 1))", "(_1,_4,1,_32,_1):(_0,_1,_4,4,_0)"},
        {"from_dlpack(b).mark_compact_shape_dynamic(2, (2, 3, 4, 0, 1))", "(_1,_4,1,_32,_1):(_0,_1,_128,_4,_0)"},
        {"from_dlpack(a).mark_compact_shape_dynamic(3, (0, 1, 2, 3))", "not compact"},
        {"from_dlpack(a).mark_compact_shape_dynamic(3, divisibility=5)", "not divisible by 5"},
        {"from_dlpack(torch.empty(1, 5, 1)).mark_layout_dynamic()", "(1,5,1):(5,_1,1)"},
        {"from_dlpack(torch.empty(1, 1, 1)).mark_layout_dynamic()", "leading_dim must say"},
        {"cutlass_torch.cute_tensor_like(a, cutlass.Float8E5M2, True)[0]", "(8,4,16,2):(2,16,64,_1)"},
        {"make_fake_compact_tensor(cutlass.Float16, (cute.sym_int(), 8), stride_order=(1, 0))", "(?,_8):(_8,_1)"},
    }));
    CAPTURE(tensor);
    CHECK_CONTAINS(valueOrCause(imports + "a = torch.empty(16, 4, 8, 2).permute(2, 1, 0, 3)\n" +
                                    "b = torch.empty(32, 1, 1, 1, 4).permute(3, 4, 1, 0, 2)\nx = " + tensor,
                                "x.layout"),
                   expected);
}

TEST_CASE("a change of a tensor in place shows through all its names") {
    const std::string source = imports + "raw = torch.empty(4, 8, dtype=torch.uint8)\n"
                                         "x = from_dlpack(raw)\nother = from_dlpack(raw)\nheld = [(x, 1)]\n"
                                         "def retype(t):\n    t.element_type = cutlass.Float8E4M3FN\n"
                                         "retype(x)\nx.mark_layout_dynamic()\nraw.t_()\n"
                                         "lost = torch.empty(2, 1)\nlost.squeeze_()\n";
    CHECK(valueOrCause(source, "held[0][0].element_type") == "float_e4m3_t");
    CHECK(valueOrCause(source, "held[0][0].layout") == "(4,8):(8,_1)");
    CHECK(valueOrCause(source, "other.element_type") == "uint8_t");
    CHECK(valueOrCause(source, "other.layout") == "(_4,_8):(_8,_1)");
    CHECK(valueOrCause(source, "raw.stride()") == "(_1,_8)");
    CHECK_CONTAINS(valueOrCause(source, "lost.shape"), "not followed");
}

// The values are those that python3 gives for the same parser.
TEST_CASE("a script runs with the defaults of its options, which definitions replace") {
    const std::string source =
        imports +
        "class Op:\n    @cute.jit\n    def __call__(self, a):\n        seen = a.layout\n"
        "def count(text):\n    return 6 if text == 'abc' else 0\n"
        "parser = argparse.ArgumentParser()\nparser.add_argument('-r', '--tile-rows', type=int, default=4)\n"
        "group = parser.add_argument_group()\ngroup.add_argument('--no-pad', dest='pad', action='store_false')\n"
        "parser.add_argument('--word', type=count, default='abc')\nparser.add_argument('--open')\n"
        "parser.add_argument('--late', default=1)\nparser.set_defaults(late=7)\nparser.add_argument('path')\n"
        "args = parser.parse_args()\nOp()(from_dlpack(torch.empty(args.tile_rows, 8 + args.pad)))\n";
    CHECK(valueOrCause(source, "(args.word, args.late, args.open)") == "(_6,_7,_)");
    CHECK_CONTAINS(valueOrCause(source, "args.path"), "has no default");
    CHECK(valueOrCause(source, "seen") == "(_4,_9):(_9,_1)");
    CHECK(valueOrCause(source, "seen", {"tile_rows=2", "pad=False"}) == "(_2,_8):(_8,_1)");
    CHECK(valueOrCause(source, "seen", {"a=f16[3,5]"}) == "(_3,_5):(_5,_1)");
}

TEST_CASE("an option's own default replaces an earlier set_defaults") {
    CHECK(valueOrCause(imports +
                           "p = argparse.ArgumentParser()\np.set_defaults(a=1, b=2)\np.add_argument('--a', default=3)\n"
                           "p.add_argument('--b')\nargs = p.parse_args()",
                       "(args.a, args.b)") == "(_3,_2)");
}

TEST_CASE("only a tensor from the host takes another element type") {
    CHECK_CONTAINS(
        valueOrCause(
            imports + "t = cute.make_rmem_tensor((4,), cutlass.Float32)\nt.element_type = cutlass.Float16\nu = t", "u"),
        "not followed");
}

// Which arguments are dynamic is what the DSL's source, version 4.7, does with them.
TEST_CASE("compiling makes dynamic what is not Constexpr") {
    const std::string source = imports + "@cute.kernel()\ndef kernel(a: cutlass.Constexpr):\n    seen = a\n"
                                         "@cute.jit\ndef host(t, n, fixed: cutlass.Constexpr[int], sizes):\n"
                                         "    kernel((t.stride, n, fixed, sizes)).launch()\n"
                                         "cute.compile[cute.GenerateLineInfo](host, torch.empty(2, 3), 5, 6, (0, 0))\n";
    CHECK(valueOrCause(source, "kernel.seen") == "((3,_1),5,_6,(?,?))");
}

TEST_CASE("a jit function gets dynamic integers from the host, and static ones from traced code") {
    const std::string show = imports + "@cute.jit\ndef show(n, more=None):\n"
                                       "    seen = cute.make_layout(4 * n)\n";
    const auto seen = [&](const std::string& rest) { return valueOrCause(show + rest, "show.seen"); };
    CHECK(seen("show(8)") == "32:_1");
    CHECK(seen("def main():\n    show(n=8)\nmain()") == "32:_1");
    CHECK(seen("def test_it():\n    show(8)") == "32:_1");
    CHECK(seen("import functools\nfunctools.partial(show, 8)()") == "32:_1");
    CHECK(seen("@cute.jit\ndef outer():\n    show(8)\nouter()") == "_32:_1");
    CHECK(seen("def helper():\n    show(8)\n@cute.kernel\ndef outer():\n    helper()") == "_32:_1");
    CHECK(seen("@cute.jit\ndef outer():\n    def inner():\n        show(8)") == "_32:_1");
    CHECK(
        seen("class K:\n    def part(self):\n        show(8)\n    @cute.jit\n    def __call__(self):\n        pass") ==
        "_32:_1");
    // Only traced code can pass a layout, or get one back.
    CHECK(seen("show(8, cute.make_layout(2))") == "_32:_1");
    CHECK(valueOrCause(imports + "@cute.jit\ndef row(n):\n    return cute.make_layout(n)\nx = row(8)", "x") == "_8:_1");
}

TEST_CASE("a kernel gets dynamic integers unless an annotation keeps them static") {
    const auto seen = [](const std::string& parameter, const std::string& argument, const std::string& read = "a") {
        return valueOrCause(
            imports +
                "from dataclasses import dataclass\nfrom types import SimpleNamespace\n"
                "@dataclass\nclass P:\n    m: int\n    n: cutlass.Constexpr[int]\n    k: int = 4\n"
                "@dataclass\nclass Own:\n    m: int\n    def __extract_mlir_values__(self):\n        return []\n"
                "class N(NamedTuple):\n    m: int\n"
                "@cute.kernel\ndef kernel(" +
                parameter + "):\n    seen = " + read + "\n@cute.jit\ndef host():\n    kernel(" + argument +
                ").launch()\nhost()",
            "kernel.seen");
    };
    CHECK(seen("a", "8") == "8");
    CHECK(seen("a=8", "") == "8");
    CHECK(seen("*a", "8, 2") == "(8,2)");
    CHECK(seen("a: Tuple[int, int]", "(8, (2, 0))") == "(8,(2,0))");
    CHECK(seen("a", "[8, None]", "a[0]") == "8");
    CHECK(seen("a", "{'n': 8}", "a['n']") == "8");
    CHECK(seen("a", "cute.make_layout(8)") == "_8:_1");
    CHECK(seen("a: cutlass.Constexpr", "8") == "_8");
    CHECK(seen("a: 'cutlass.Constexpr[int]'", "8") == "_8");
    CHECK(seen("a: cute.Shape", "(8, 2)") == "(_8,_2)");
    CHECK(seen("a: Optional[cute.Tile]", "(8, 2)") == "(_8,_2)");
    CHECK(seen("a: cute.Coord | None", "(8, 2)") == "(_8,_2)");
    CHECK(seen("a", "P(2, 3)", "(a.m, a.n, a.k)") == "(2,_3,4)");
    CHECK(seen("a", "Own(2)", "a.m") == "_2");
    CHECK(seen("a", "N(2)", "a.m") == "2");
    CHECK(seen("a", "SimpleNamespace(m=2)", "a.m") == "2");
}

TEST_CASE("a parameter that the user supplies is dynamic where the DSL makes it so") {
    const std::string source = imports + "@cute.kernel\ndef kernel(n):\n    seen = n\n"
                                         "@cute.jit\ndef part(m, k: cutlass.Int32):\n    seen = (m, k)\n";
    CHECK(valueOrCause(source, "kernel.seen", {"n=8"}) == "8");
    CHECK(valueOrCause(source, "part.seen", {"m=2", "k=3"}) == "(_2,3)");
}

TEST_CASE("a raise after a return that may have happened is no error") {
    const std::string source = "def pick(n):\n    if n == 1:\n        return 8\n    raise ValueError('no')\n"
                               "x = pick(count)\ny = 3\n";
    CHECK(valueOrCause(source, "y") == "_3");
    CHECK_CONTAINS(valueOrCause(source, "x"), "'count'");
    CHECK_CONTAINS(valueOrCause(source, "x", {"count=2"}), "raises an error");
}

TEST_CASE("a function that only discarded code calls says so") {
    const std::string source = imports +
                               "def store(tile):\n    half = tile // 2\n"
                               "def run(stores=False):\n    if cutlass.const_expr(stores):\n        store(8)\nrun()\n";
    CHECK_CONTAINS(valueOrCause(source, "store.half"), "store is called only in a branch that is not compiled");
    CHECK(valueOrCause(source, "store.half", {"tile=6"}) == "_3");
}

// The layouts are what CuTe 4.3.5 prints for the same steps in C++.
TEST_CASE("Blackwell's helpers give CuTe's layouts") {
    const std::string source =
        imports + "import cutlass.utils.blackwell_helpers as sm100\nimport cutlass.utils.blockscaled_layout as scales\n"
                  "k = sm100.make_smem_layout(tcgen05.OperandMajorMode.K, (128, 128), cutlass.Float16, 3)\n"
                  "mn = sm100.make_smem_layout(tcgen05.OperandMajorMode('mn'), (64, 16), cutlass.Float32, 2)\n"
                  "op = tcgen05.MmaMXF4Op((128, 256, 64), tcgen05.CtaGroup.ONE, tcgen05.OperandSource.SMEM)\n"
                  "g = from_dlpack(torch.empty(256, 256, dtype=torch.float16))\n"
                  "info = cpasync.make_tiled_tma_atom(cpasync.CopyBulkTensorTileG2SOp(), g, k, (128, 128))\n";
    CHECK(valueOrCause(source, "k") == "Sw<3,4,3> o smem_ptr[16b](unset) o (_128,(_64,_2),_3):(_64,(_1,_8192),_16384)");
    CHECK(valueOrCause(source, "mn") == "Sw<2,5,2> o smem_ptr[32b](unset) o ((_32,_2),_16,_2):((_1,_512),_32,_1024)");
    CHECK(valueOrCause(source, "op.tv_layout_B") == "(_1,(_256,_64)):(_0,(_1,_256))");
    CHECK(valueOrCause(source, "info.smem_layout") == valueOrCause(source, "k"));
    CHECK(valueOrCause(source, "info.tma_tensor.layout") == "(_256,_256):(_1@1,_1@0)");
}

TEST_CASE("an epilogue's helpers give what their steps give") {
    const std::string source =
        imports +
        "import types\nimport cutlass.utils.blackwell_helpers as sm100\n"
        "K = tcgen05.OperandMajorMode.K\nF16, F32 = cutlass.Float16, cutlass.Float32\n"
        "mma = sm100.make_trivial_tiled_mma(F16, K, K, F32, tcgen05.CtaGroup.ONE, (128, 64))\n"
        "own = types.SimpleNamespace(cta_tile_shape_mnk=(128, 64, 64), c_layout=utils.LayoutEnum.ROW_MAJOR,\n"
        "                            c_dtype=F16, acc_dtype=F32)\n"
        "acc = mma.make_fragment_C(cute.append(mma.partition_shape_C((128, 64)), 2))\n"
        "flat = utils.gemm.sm100.transform_partitioned_tensor_layout(acc)\n"
        "out = cute.make_identity_tensor((128, 64, 1, 1, 1))\n"
        "load, part, regs = utils.gemm.sm100.epilogue_tmem_copy_and_partition(own, 0, flat, out, (128, 32), False)\n"
        "buffer = cute.make_tensor(cute.make_ptr(F16), cute.make_layout((128, 32, 2)))\n"
        "store, held, to = utils.gemm.sm100.epilogue_smem_copy_and_partition(own, load, regs, 0, buffer)\n";
    CHECK(valueOrCause(source, "flat.layout") == "((_128,_1),(_64,_1),_2):((_65536,_0),(_1,_0),_64)");
    // Each of the 128 threads has one row of the 128×32 tile.
    CHECK(valueOrCause(source, "(cute.size(regs), cute.size(held), cute.size(to))") == "(_32,_32,_64)");
    CHECK(valueOrCause(source, "part.layout") ==
          valueOrCause(source, "load.get_slice(0).partition_S(cute.flat_divide(flat, (128, 32))).layout"));
}

TEST_CASE("the DSL splits the first mode of a copy's tensors, and C++ does not") {
    CHECK(valueOrCause(
              imports +
                  "atom = cute.make_copy_atom(cute.nvgpu.CopyUniversalOp(), cutlass.Float32, num_bits_per_copy=32)\n"
                  "a = cute.make_rmem_tensor(((32, 1), 2), cutlass.Float32)\ncute.copy(atom, a, a)\nn = 3",
              "") == "_3");
    CHECK_CONTAINS(valueOrCause("auto a = make_tensor<float>(Shape<Shape<_32,_1>,_2>{});\n"
                                "auto b = a;\ncopy(Copy_Atom<UniversalCopy<float>, float>{}, a, b);\nint n = 3;",
                                ""),
                   "does not compile this copy");
}

TEST_CASE("an address in tensor memory that is not known is not printed as a number") {
    CHECK_CONTAINS(
        valueOrCause("auto t = make_tensor(make_tmem_ptr<float>(0), Layout<_4>{});\nt.data() = base;\nauto moved = t;",
                     "moved"),
        "tmem_[32b](?)");
}

} // namespace warplens
