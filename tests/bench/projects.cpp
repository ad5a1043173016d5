#include "tests/bench/projects.hpp"

#include "core/base/examples.hpp"

#include <QString>
#include <fmt/core.h>

#include <algorithm>

namespace warplens {
namespace {

/// Returns `pattern` so many times, each time with its number in place of `$`.
std::string numbered(std::string_view pattern, int count) {
    std::string text;
    for (int number = 0; number < count; ++number) {
        for (const char letter : pattern) {
            text += letter == '$' ? std::to_string(number) : std::string(1, letter);
        }
    }
    return text;
}

constexpr std::string_view cppHelper = R"(
// Views an accumulator as rows and columns, and scales each row. The rows past the limit are left as they are.
template <int Rows, class Element> struct Rows$ {
    static constexpr int kVector = 16 / sizeof(Element);
    using Atom = decltype(composition(Swizzle<3, 3, 3>{}, Layout<Shape<_8, _64>, Stride<_64, _1>>{}));
    using Smem = decltype(tile_to_shape(Atom{}, Shape<Int<Rows>, _64>{}));
    template <class Acc> static __device__ auto view(Acc const& acc) {
        auto parts = logical_divide(acc.layout(), Shape<_2>{});
        return make_tensor(acc.data(), make_layout(make_layout(get<0, 1>(parts), get<1>(parts)),
                                                   make_layout(get<0, 0>(parts), get<2>(parts))));
    }
    template <class Acc, class Scale> static __device__ void scale(Acc& acc, Scale const& by, int limit) {
        Tensor rows = view(acc);
        for (int m = 0; m < size<0>(rows); ++m) {
            for (int n = 0; n < size<1>(rows); ++n) {
                if (m * kVector + n < limit) { rows(m, n) *= by(m) == -INFINITY ? 0.f : exp2f(by(m) * 1.44f); }
            }
        }
    }
};
)";

constexpr std::string_view cppStage = R"(
template <class Element> __global__ void stage$(Element const* a, Element* c, int m, int k, float const* by) {
    using Helper = part0::Rows0<tileRows, Element>;
    extern __shared__ char memory[];
    Tensor mA = make_tensor(make_gmem_ptr(a), make_shape(m, k), make_stride(k, _1{}));
    Tensor gA = local_tile(mA, Shape<Int<tileRows>, _64>{}, make_coord(blockIdx.x, _));
    Tensor sA = make_tensor(make_smem_ptr(reinterpret_cast<Element*>(memory)), typename Helper::Smem{});
    auto load = make_tiled_copy(Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, Element>{},
                                Layout<Shape<_16, _8>, Stride<_8, _1>>{}, Layout<Shape<_1, _8>>{});
    auto mine = load.get_slice(threadIdx.x);
    Tensor tAgA = mine.partition_S(gA);
    Tensor tAsA = mine.partition_D(sA);
    auto mma = make_tiled_mma(SM80_16x8x16_F32F16F16F32_TN{}, Layout<Shape<_2, _2, _1>>{}, Tile<_32, _32, _16>{});
    Tensor tCrA = mma.get_slice(threadIdx.x).partition_fragment_A(sA);
    Tensor acc = partition_fragment_C(mma, Shape<Int<tileRows>, _64>{});
    Tensor rows = Helper::view(acc);
    for (int tile = 0; tile < size<3>(tAgA); ++tile) {
        copy(load, tAgA(_, _, _, tile), tAsA);
        cp_async_wait<0>();
        __syncthreads();
        if (threadIdx.x < 32) { Helper::scale(acc, make_tensor(by, _8{}), m - tile * $); }
    }
}
void launch$(half_t* a, int m, int k) { stage$<<<m / tileRows, 128>>>(a, a, m, k, nullptr); }
)";

constexpr std::string_view pythonHelper = R"(
@cute.jit
def rows$(acc: cute.Tensor, transposed: bool = False) -> cute.Tensor:
    """Views an accumulator as rows and columns, in the order that a softmax reads them."""
    plain = cute.make_layout(acc.shape)
    shape = ((plain.shape[0][1], plain.shape[1]), (plain.shape[0][0], *plain.shape[0][2:], plain.shape[2]))
    stride = ((plain.stride[0][1], plain.stride[1]), (plain.stride[0][0], *plain.stride[0][2:], plain.stride[2]))
    if cutlass.const_expr(transposed):
        shape, stride = shape[::-1], stride[::-1]
    return cute.make_tensor(acc.iterator, cute.composition(acc.layout, cute.make_layout(shape, stride=stride)))

@dataclass
class Scaler$:
    factor: cutlass.Float32
    limit: cutlass.Int32 = 0

    @cute.jit
    def apply(self, acc: cute.Tensor, first: cutlass.Int32) -> None:
        # The rows past the limit are left as they are.
        view = rows$(acc)
        for row in cutlass.range(cute.size(view, mode=[0]), unroll_full=True):
            if first + row < self.limit:
                view[row, None].store(view[row, None].load() * self.factor)
)";

constexpr std::string_view pythonStage = R"(
@cute.kernel
def stage$(mA: cute.Tensor, limit: cutlass.Int32):
    """Loads tiles of A, and multiplies each with itself."""
    tidx, _, _ = cute.arch.thread_idx()
    bidx, _, _ = cute.arch.block_idx()
    order = cutlass.utils.LayoutEnum.ROW_MAJOR
    major = order.sm90_mma_major_mode()
    mma = hopper.make_trivial_tiled_mma(mA.element_type, mA.element_type, major, major, cutlass.Float32,
                                        (1, 1, 1), tiler_mn=(64, 64))
    staged = hopper.make_smem_layout_a(order, (tileRows, 64, 64), mA.element_type, 2 + $ % 3)
    sA = cutlass.utils.SmemAllocator().allocate_tensor(mA.element_type, staged.outer, 1024, staged.inner)
    atom, coords = cpasync.make_tiled_tma_atom(cpasync.CopyBulkTensorTileG2SOp(), mA, staged, (tileRows, 64))
    gA = cute.local_tile(coords, (tileRows, 64), (bidx, None))
    tAsA, tAgA = cpasync.tma_partition(atom, 0, cute.make_layout(1), cute.group_modes(sA, 0, 2),
                                       cute.group_modes(gA, 0, 2))
    mine = mma.get_slice(tidx)
    tCrA = mma.make_fragment_A(mine.partition_A(sA))
    acc = cute.make_rmem_tensor(mma.partition_shape_C((tileRows, 64)), cutlass.Float32)
    scaler = part0.Scaler0(1.44, limit)
    for tile in cutlass.range(cute.size(gA, mode=[2]), unroll=1):
        if tidx < 32:
            cute.copy(atom, tAgA[None, tile], tAsA[None, 0])
        cute.gemm(mma, acc, tCrA[None, None, None, 0], tCrA[None, None, None, 0], acc)
        scaler.apply(acc, tile * tileRows)

stage$(matrix, 4096).launch(grid=[32, 1, 1], block=[128, 1, 1])
)";

} // namespace

BenchProject cppProject() {
    constexpr int headers = 16;
    BenchProject project{"kernel.cu"};
    for (int part = 0; part < headers; ++part) {
        project.files[fmt::format("part{}.h", part)] =
            fmt::format("#pragma once\n#include <cute/tensor.hpp>\nnamespace part{} {{\nusing namespace cute;\n{}}}\n",
                        part, numbered(cppHelper, 14));
    }
    project.files[project.sourceName] =
        numbered("#include \"part$.h\"\n", headers) + "using namespace cute;\nconstexpr int tileRows = 64 * 1;\n" +
        numbered(cppHelper, 36) + numbered(cppStage, 42) + "using Tile0 = part0::Rows0<tileRows, half_t>::Smem;\n";
    return project;
}

BenchProject pythonProject() {
    constexpr int modules = 40;
    const std::string imports = "from dataclasses import dataclass\nimport cutlass\nimport cutlass.cute as cute\n";
    BenchProject project{"kernel.py"};
    for (int part = 0; part < modules; ++part) {
        project.files[fmt::format("kit/part{}.py", part)] =
            imports + numbered("from kit import part$\n", part / 4) + numbered(pythonHelper, 24);
    }
    project.files[project.sourceName] =
        imports +
        "import torch\nimport cutlass.utils.hopper_helpers as hopper\nfrom cutlass.cute.nvgpu import cpasync\n" +
        numbered("from kit import part$\n", modules) + "tileRows = 64 * 1\n" +
        "matrix = cute.runtime.from_dlpack(torch.empty(4096, 4096, dtype=torch.float16))\n" +
        numbered(pythonHelper, 60) + numbered(pythonStage, 40) + "tile = cute.make_layout((tileRows, 64))\n";
    return project;
}

std::string tritonModule(int lines) {
    const std::vector<Example> examples = builtInExamples();
    const std::string example =
        std::ranges::find_if(examples, [](const Example& one) { return one.title.starts_with("A Triton"); })->source;
    const std::size_t begin = example.find("  tt.func");
    const std::string function = example.substr(begin, example.rfind('}') - begin);
    std::string module = example.substr(0, begin);
    const std::int64_t copies = lines / std::ranges::count(function, '\n');
    for (std::int64_t copy = 0; copy < copies; ++copy) {
        QString text = QString::fromStdString(function);
        text.replace("64x", "Mx")
            .replace("32x", QString("%1x").arg(32 << copy % 3))
            .replace("Mx", QString("%1x").arg(32 << (copy / 3 + 1) % 3));
        module += text.replace('%', "%f" + QString::number(copy) + '_').toStdString();
    }
    return module + "}\n";
}

} // namespace warplens
