// Asking the real compiler. The library here is a stand-in whose heuristics are fold expressions, which warplens cannot
// evaluate. The expected values follow from the sizes of C++'s types.

#include "tests/app/harness.hpp"
#include "tests/app/kernels.hpp"
#include "tests/app/project.hpp"
#include "tests/app/window_driver.hpp"
#include "tests/support/catch.hpp"

namespace warplens {
namespace {

constexpr const char* builder = R"(#pragma once
namespace cute {
template <auto N> struct C {};
template <int N> using Int = C<N>;
template <class... T> struct tuple {};
template <class... T> using Shape = tuple<T...>;
template <class S, class D> struct Layout {};
}
namespace cutlass {
struct half_t { short bits; };
template <class... T> struct Built {
    static constexpr int Bytes = (0 + ... + sizeof(T));
    static constexpr float Scale = 0.5f;
    using Tile = cute::tuple<cute::C<Bytes>, cute::C<2>>;
    using Smem = cute::Layout<Tile, cute::tuple<cute::C<2>, cute::C<1>>>;
private:
    using Hidden = cute::C<1>;
};
template <class... T> struct CollectiveBuilder {
    struct CollectiveOp { using SmemLayoutA = typename Built<T...>::Smem; };
};
}
)";

Outcome evalWithBuilder(const std::string& source, std::vector<std::string> more) {
    const Project project(
        {{"k.cu", "#include <cute/builder.h>\nusing namespace cute;\n" + source}, {"lib/cute/builder.h", builder}});
    more.insert(more.begin(), {"eval", project.path("k.cu").toStdString(), "-I", project.path("lib").toStdString()});
    return runWarplens(more);
}

} // namespace

TEST_CASE("the compiler works out a type that warplens cannot, and only on request") {
    requireNvrtc();
    const std::string source = "template <class... T> constexpr int count = (0 + ... + sizeof(T));\n"
                               "using Pair = cutlass::Built<char, long>::Tile;";
    CHECK(evalWithBuilder(source, {}).code == 2);
    const Outcome type = evalWithBuilder(source, {"--compiler"});
    CHECK(type.out == "(_9,_2)\n");
    CHECK_CONTAINS(type.err, "this is the compiler's answer for Pair");
    CHECK(evalWithBuilder(source, {"--compiler", "--select", "count<int, short> - 7"}).out == "-1\n");
    CHECK_CONTAINS(evalWithBuilder(source, {"--compiler", "--select", "nothing"}).err, "undefined");
}

TEST_CASE("the compiler's answers give values to the names that depend on them") {
    requireNvrtc();
    const std::string source =
        "using Op = cutlass::Built<int, short>;\nconstexpr float scale = Op::Scale;\n"
        "template <class M> __global__ void kernel() { auto rows = size<0>(typename M::Smem{}) + Int<M::Bytes>{}; }\n"
        "int main() { kernel<Op><<<1, 1>>>(); using Secret = Op::Hidden; using Lost = Op::Misspelt; }";
    const Outcome all = evalWithBuilder(source, {"--all", "--compiler"});
    CHECK_CONTAINS(all.out, "kernel::rows = _12\n");
    CHECK_CONTAINS(all.err, "the compiler's answer for Op::Smem");
    for (const char* const name : {"scale", "Secret", "Lost"}) {
        CHECK_CONTAINS(all.out, std::string(name) + " has no value");
    }
}

TEST_CASE("the compiler is asked inside a full specialisation") {
    requireNvrtc();
    const Outcome all = evalWithBuilder(
        "template <class T> struct Of;\ntemplate <> struct Of<int> { using Tile = cutlass::Built<short>::Tile; };",
        {"--all", "--compiler"});
    CHECK_CONTAINS(all.out, "Tile = (_2,_2)\n");
}

TEST_CASE("a definition for the compiler replaces no name inside a library") {
    requireNvrtc();
    const Outcome outcome =
        evalWithBuilder("using Tile = cutlass::Built<char[Bytes]>::Tile;", {"--compiler", "-D", "Bytes=5"});
    CAPTURE(outcome.err);
    CHECK(outcome.out == "(_5,_2)\n");
}

TEST_CASE("the compiler is asked inside a template, with the arguments that it is listed with") {
    requireNvrtc();
    const std::string source =
        "namespace own { enum class Kind { Narrow, Wide };\n"
        "template <class Element, class Tile, Kind kind, int Pad = 3> struct Traits {\n"
        "    using Op = cutlass::Built<Element, Tile, char[Pad], char[kind == Kind::Wide ? 8 : 1]>;\n"
        "    using Doubled = Int<2 * Op::Bytes>;\n"
        "}; }";
    const std::vector<std::string> given{"--compiler",         "-D", "Element=cutlass::half_t", "-D",
                                         "Tile=Shape<Int<4>>", "-D", "kind=own::Kind::Wide",    "--select"};
    const auto valueOf = [&](const char* subject) {
        std::vector<std::string> words = given;
        words.emplace_back(subject);
        return evalWithBuilder(source, words);
    };
    const Outcome doubled = valueOf("Traits::Doubled");
    CAPTURE(doubled.err);
    CHECK(doubled.out == "_28\n");
    CHECK(valueOf("own::Traits<float, char, own::Kind::Narrow, 2>::Doubled").out == "_16\n");
}

TEST_CASE("the compiler answers for a whole CUTLASS program, whose reference code is for the host") {
    const Project project(
        {{"k.cu", "#include <cutlass/builder.h>\n#include \"helper.h\"\nusing A = char;\nusing B = long;\n"
                  "using Reference = cutlass::reference::Gemm<A, B, A>;\nusing Bytes = cutlass::Built<A, B>::type;"},
         {"helper.h", "#include \"cutlass/util/errors.h\"\n"},
         {"lib/cutlass/util/errors.h", "#error This is only for the host.\n"},
         {"lib/cutlass/builder.h", "#ifndef __CUDACC_RTC__\n#error The answer must not need nvcc.\n#endif\n"
                                   "namespace cute { template <int N> struct C {}; }\n"
                                   "namespace cutlass { template <class... T> struct Built {\n"
                                   "using type = cute::C<(0 + ... + sizeof(T)) + std::is_pointer_v<int*>>; }; }\n"}});
    const Outcome type = runWarplens(
        {"eval", project.path("k.cu").toStdString(), "--compiler", "-I", project.path("lib").toStdString()});
    CAPTURE(type.err);
    CHECK(type.out == "_10\n");
}

TEST_CASE("a program with a builder opens at the button, and then at the builder's layout", "[window]") {
    requireNvrtc();
    const Project project({{"k.cu", "#include <cute/builder.h>\n"
                                    "using Mainloop = cutlass::CollectiveBuilder<int>::CollectiveOp;\n"
                                    "int main() { return 0; }"},
                           {"lib/cute/builder.h", builder}});
    const WindowDriver driver;
    driver.tabs().openFile(project.path("k.cu"));
    CHECK(driver.textOf("name") == "Mainloop ▾");
    driver.click("name");
    driver.type("sourceFolders", project.path("lib").toStdString() + "\r");
    driver.click("askCompiler");
    REQUIRE(driver.textOf("name") == "SmemLayoutA ▾");
    CHECK(driver.workspace().figure()->subtitle == "(_4,_2):(_2,_1)");
}

} // namespace warplens
