// What is read from the host code of a CUDA or SYCL source, before any compiler runs.

#include "core/kernel/frontend/cuda_program.hpp"
#include "core/kernel/frontend/device_source.hpp"
#include "core/kernel/sycl/sycl_program.hpp"
#include "tests/support/catch.hpp"

namespace warplens::frontend {
namespace {

using Sides = std::vector<std::int64_t>;

const Catalogue atoms;

struct Cuda {
    explicit Cuda(std::string source, std::vector<std::string> given = {}, std::string header = {})
        : files{{"main.cu", std::move(source), false, {{"config.h", "config.h"}}}, {"config.h", std::move(header)}},
          definitions(std::move(given)) {}

    std::vector<SourceFile> files;
    std::vector<std::string> definitions;
    CudaProgram program{files, definitions, {}, atoms};
};

SyclKernel syclKernelOf(const std::string& source) {
    const std::vector<SourceFile> files{{"main.cpp", "#include <sycl/sycl.hpp>\nusing namespace sycl;\n" + source}};
    return SyclProgram(files, {}, {}, atoms).kernel("");
}

} // namespace

// The expected sides are those that g++ gives.
TEST_CASE("the block of a launch is what a compiler makes of it") {
    const auto [before, block, sides] = GENERATE(table<std::string, std::string, Sides>({
        {"const int n = 7 / 2.0 * 2;", "n", {7}},
        {"int n = 4; n *= 8;", "n", {32}},
        {"const unsigned n = 1;", "(n - 2) / (1u << 27)", {31}},
        {"const int n = 100 - 10 - 20;", "n % 32 + (n > 64 ? 2 : 1)", {8}},
        {"const int n = 010;", "n << 2 >> 1", {16}},
        {"unsigned char n = 300;", "n", {44}},
        {"int n = 8; { int n = 16; }", "n", {8}},
        {"int n = 1; while (n < 50) n *= 2;", "n", {64}},
        {"enum { rows = 4, columns };", "rows * columns", {20}},
        {"dim3 block(8, 4);", "block", {8, 4}},
        {"dim3 block; block.x = 16; block.y = block.x / 8;", "block", {16, 2}},
        {"dim3 block = {4, 1, 2};", "block", {4, 1, 2}},
        {"dim3 tile(32, 8);", "dim3(tile.y, tile.x / 16)", {8, 2}},
        {"auto half = [](int x) { return x / 2; };", "half(64) + sizeof(double)", {40}},
        {"int a[4]; int n = 8; for (int i = 0; i < 1000000; ++i) a[i % 4] = i;", "n", {8}},
        {"int n = 32; scanf(\"%d\", &n);", "n", {}},
        {"int n = 32; options.read(\"block\", n);", "n", {}},
        {"dim3 block(32); if (argc > 1) block.x = 64;", "block", {}},
    }));
    CAPTURE(before, block);
    Cuda cuda("__global__ void k() {}\nint main(int argc) { " + before + " k<<<1, " + block + ">>>(); return 0; }");
    CHECK(cuda.program.configurationOf("k").at(1) == sides);
}

TEST_CASE("a template takes the arguments of its first launch that is compiled") {
    const auto [host, instance] = GENERATE(table<std::string, std::string>({
        {"void f() {\n#if 0\nk<2><<<1, 1>>>();\n#else\nk<5><<<1, 1>>>();\n#endif\n}", "k<5>"},
        {"void f() {\n#ifdef GIVEN\nk<GIVEN><<<1, 1>>>();\n#else\nk<5><<<1, 1>>>();\n#endif\n}", "k<GIVEN>"},
        {"#include \"config.h\"\nvoid f() {\n#if !FAST\nk<2><<<1, 1>>>();\n#endif\nk<5><<<1, 1>>>(); }", "k<5>"},
        {"void f() {\n#ifdef __CUDA_ARCH__\nk<2><<<1, 1>>>();\n#endif\nk<5><<<1, 1>>>(); }", "k<5>"},
        {"void f() { if constexpr (sizeof(long) == 4) k<2><<<1, 1>>>(); else k<5><<<1, 1>>>(); }", "k<5>"},
        {"#define N 5\nvoid f() { k<N><<<1, 1>>>(); }\n#undef N\n#define N 2", "k<5>"},
        {"#define RUN(n) { constexpr int m = n; k<m><<<1, 1>>>(); }\nvoid f() { RUN(5) RUN(2) }", "k<5>"},
        {"constexpr int n = 2; void f() { constexpr int n = 11 / 2.0; k<n><<<1, 1>>>(); }", "k<5>"},
        {"constexpr int n = 2; namespace a { constexpr int n = 5; void f() { k<n><<<1, 1>>>(); } }", "k<a::n>"},
        {"constexpr int n = 2; struct A { static constexpr int n = 5; void f() { k<n><<<1, 1>>>(); } };", "k<5>"},
        {"template <int n> void f(); int main() { f<5>(); } template <int n> void f() { k<n> << <1, 1 >> >(); }",
         "k<5>"},
        {"void f() { run([&] { constexpr int n = 5; k<n><<<1, 1>>>(); }); }", "k<5>"},
        {"void f() { using T = unsigned long; k<sizeof(T)><<<1, 1>>>(); }", "k<sizeof(unsigned long)>"},
        {"enum Op { sum, most }; void f() { constexpr auto op = Op::most; k<op><<<1, 1>>>(); }", "k<(Op::most)>"},
        {"#ifdef __CUDA_ARCH__\n#define N 2\n#else\n#define N 5\n#endif\nvoid f() { k<N><<<1, 1>>>(); }", "k<5>"},
        // Where they are not known, a namesake's are not taken.
        {"constexpr int n = 2; template <int n> void f() { k<n><<<1, 1>>>(); }", "k"},
        {"constexpr int n = 2; struct A { A() { constexpr int n = 5; k<n><<<1, 1>>>(); } };", "k"},
        {"void f() {\n#if INT_MAX > 40000\nk<5><<<1, 1>>>();\n#else\nk<2><<<1, 1>>>();\n#endif\n}", "k"},
    }));
    CAPTURE(host);
    Cuda cuda("template <int N> __global__ void k() {}\n" + host, {"GIVEN=3"}, "#define FAST 1");
    CHECK(cuda.program.choose("") == instance);
}

TEST_CASE("the kernels of a source are those that a compiler has") {
    Cuda cuda("#include \"config.h\"\n#if 0\n__global__ void dead() {}\n#endif\n#define MAKE(name) __global__ void "
              "name##_op() {}\n"
              "MAKE(add)\nnamespace a { template <int> __global__ void k() {} } namespace b { template <int> "
              "__global__ void k() {}\n"
              "void f() { k<2><<<1, 1>>>(); a::k<1><<<1, 1>>>(); } } const char* s = R\"(__global__ void text() {})\";",
              {}, "__global__ void shared() {}");
    CHECK(cuda.program.kernels() == std::vector<std::string>{"add_op", "a::k<1>", "b::k<2>", "shared"});
}

TEST_CASE("host code is taken out, also where two branches open one function") {
    const Cuda cuda("#ifdef WIDE\nvoid f(long n) {\n#else\nvoid f(int n) {\n#endif\nputs(\"}\"); putchar('\\x7b'); }\n"
                    "__global__ void k() {}");
    const std::string text = devicePartOf(cuda.program.unit(), {"k"}).front().text;
    CHECK_CONTAINS(text, "__global__ void k() {}");
    CHECK(text.find("put") == std::string::npos);
}

TEST_CASE("a source is CuTe's if it uses CuTe, whatever its own names are") {
    for (const std::string own :
         {"__global__ void k(int Stride, Shape* s) { a[i * Stride] = Stride<4; }",
          "template <int> struct Layout {}; __global__ void k(Layout<4> l) {}",
          "__device__ int make_shape(int); __global__ void k(int cute) { make_shape(cute); }"}) {
        CHECK(isPlainKernel(own));
    }
    for (const std::string cute :
         {"using namespace cute; __global__ void k() {}", "__global__ void k() { Layout<Shape<_8>> l; }",
          "template <class TiledMMA> __global__ void k(TiledMMA m) { m.get_slice(0); }"}) {
        CHECK_FALSE(isPlainKernel(cute));
    }
}

TEST_CASE("a SYCL kernel asks for a host value, and does not take a namesake's") {
    const std::string launch = " q.single_task([=] { use(gain); }); ";
    const std::string host =
        GENERATE_COPY(as<std::string>(), "void f(queue& q) { auto [gain, bias] = read();" + launch + "}",
                      "void f(queue& q) { for (int gain : gains) {" + launch + "} }",
                      "void f(queue& q) { if (int gain = read(); gain > 0) {" + launch + "} }",
                      "void f(queue& q) { auto each = [&](int gain) {" + launch + "}; }",
                      "void f(queue& q) { auto each = [&, gain = read()] {" + launch + "}; }",
                      "void f(queue& q) { int gain = *new int(5);" + launch + "}",
                      "template <int gain> void f(queue& q) {" + launch + "}",
                      "struct A { void f(queue& q) {" + launch + "} int gain; };",
                      "struct B { int gain; }; struct A : B { void f(queue&); }; void A::f(queue& q) {" + launch + "}");
    CAPTURE(host);
    const SyclKernel kernel = syclKernelOf("constexpr int gain = 2;\n" + host);
    const auto isAsked = [](const Capture& one) { return one.name == "gain" && one.needsArgument(); };
    CHECK(std::ranges::count_if(kernel.captures, isAsked) == 1);
}

TEST_CASE("a SYCL kernel's ranges and buffers are read from the host code") {
    const SyclKernel kernel =
        syclKernelOf("int main() { int n = 3; n += 5; std::array<short, 2> pair{7, 9}; std::vector<int> all(n * n, 1); "
                     "buffer in{pair};\n"
                     "buffer<int, 2> out(all.data(), range<2>(n, n)); const range<2> tile{n / 2, 2}; queue q; "
                     "q.submit([&](handler& h) {\n"
                     "accessor a(in, h, read_only); auto b = out.get_access<access::mode::discard_write>(h);\n"
                     "h.parallel_for<class copy>(nd_range<2>({n, n}, tile), [=](nd_item<2> it) { int n = 0; b[n][n] = "
                     "a[n]; }); }); }");
    CHECK(kernel.name == "copy");
    CHECK(kernel.global == Sides{8, 8});
    CHECK(kernel.local == Sides{4, 2});
    std::vector<std::tuple<std::string, std::string, Sides, bool>> used;
    for (const Capture& one : kernel.captures) {
        if (one.needsArgument()) {
            used.emplace_back(one.storage, one.element, one.sizes, one.writes);
        }
    }
    CHECK(used == decltype(used){{"in", "short", {2}, false}, {"out", "int", {8, 8}, true}});
}

} // namespace warplens::frontend
