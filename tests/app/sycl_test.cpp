// SYCL programs, several launches, and the code behind a figure.

#include "app/platform/files/files.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/text.hpp"
#include "core/document/lessons/lesson.hpp"
#include "tests/app/kernels.hpp"
#include "tests/support/catch.hpp"

#include <QTemporaryDir>

namespace warplens {
namespace {

/// `body` for 2 groups of 40 work-items, with `i` as the global id. `data` starts as that.
Outcome traceSycl(const std::string& body) {
    return runTrace({"-", "--global", "80", "--local", "40", "--arg", "data=int[80]:iota", "--json"},
                    "#include <sycl/sycl.hpp>\nusing namespace sycl;\nint twice(int x) { return 2 * x; }\n"
                    "void run(queue& q, int* data) { constexpr int three = 3;\n"
                    "q.parallel_for(nd_range<1>(80, 40), [=](nd_item<1> it) { auto i = it.get_global_id(); auto g = "
                    "it.get_group();\n" +
                        body + " }); }");
}

} // namespace

TEST_CASE("each reference SYCL program leaves what a SYCL runtime left") {
    for (const Row& row : rowsOf("sycl.jsonl")) {
        const Outcome outcome = runTrace(argumentsOf(row));
        CAPTURE(row.at("file"), outcome.err);
        CHECK(outcome.code == 0);
        const Row json = flattened(outcome.out);
        const Texts names = listIn(json, "buffers", "/name");
        CHECK(listIn(json, "buffers/" + std::to_string(std::ranges::find(names, row.at("output")) - names.begin()) +
                               "/values") == listIn(row, "values"));
    }
}

TEST_CASE("SYCL's groups, sub-groups and atomics compute what they are defined to") {
    const auto [body, last] = GENERATE(table<std::string, int>({
        {"data[i] = twice(data[i]) + three;", 2 * 79 + 3},
        {"data[i] = reduce_over_group(g, data[i], plus<>());", (40 + 79) * 20},
        {"data[i] = exclusive_scan_over_group(g, data[i], plus<int>());", (40 + 79) * 20 - 79},
        {"data[i] = reduce_over_group(it.get_sub_group(), data[i], minimum<>());", 40 + 32},
        {"data[i] = group_broadcast(g, data[i], 5) + shift_group_right(it.get_sub_group(), data[i], 2);", 45 + 77},
        {"atomic_ref<int, memory_order::relaxed, memory_scope::device>(data[79]) += 2;", 79 + 160},
        {"float4 v(1, 2, 3, 4); data[i] = dot(v, v * 2.f) + sycl::sqrt(4.f);", 62},
    }));
    const Outcome outcome = traceSycl(body);
    CAPTURE(body, outcome.err);
    CHECK(outcome.code == 0);
    CHECK(flattened(outcome.out).at("buffers/0/values/79") == std::to_string(last));
}

TEST_CASE("a SYCL kernel is held to SYCL's barriers, scopes and orders") {
    const std::string flag = "atomic_ref<int, memory_order::relaxed, memory_scope::device> f(data[0]); ";
    const auto handOver = [&](const std::string& signal, const std::string& wait) {
        return flag + "if (i == 0) { data[1] = 7; " + signal + " } if (i == 40) { " + wait + " data[2] = data[1]; }";
    };
    const auto [body, kind] = GENERATE_COPY(table<std::string, std::string>({
        {"data[i] = 1; it.barrier(); if (i % 40 == 0) data[i] = data[i + 39];", ""},
        {"data[i] = 1; it.barrier(access::fence_space::global_space); if (i % 40 == 0) data[i] = data[i + 39];", ""},
        {"data[i] = 1; it.barrier(access::fence_space::local_space); if (i % 40 == 0) data[i] = data[i + 39];", "race"},
        {"if (i % 40 == 3) return; group_barrier(it.get_sub_group());", "barrier-divergence"},
        {"if (i % 2) data[i] = group_broadcast(it.get_sub_group(), 1, 1);", "undefined"},
        {flag + "if (i < 32) f.fetch_add(1, memory_order::relaxed, memory_scope::sub_group);", ""},
        {flag + "if (i < 40) f.fetch_add(1, memory_order::relaxed, memory_scope::sub_group);", "race"},
        {flag + "f.fetch_max(int(i)); f.fetch_min(3); f |= 8;", ""},
        {handOver("f.store(1, memory_order::release);", "while (!f.load(memory_order::acquire)) {}"), ""},
        {handOver("f.store(1, memory_order::release);", "while (!f.load()) {}"), "race"},
        {handOver("f.store(1);", "while (!f.load(memory_order::acquire)) {}"), "race"},
        {handOver("atomic_fence(memory_order::release, memory_scope::device); f = 1;",
                  "while (!f) {} atomic_fence(memory_order::acquire, memory_scope::device);"),
         ""},
        {handOver("atomic_fence(memory_order::acquire, memory_scope::device); f = 1;",
                  "while (!f.load(memory_order::acquire)) {}"),
         "race"},
        {handOver("atomic_fence(memory_order::release, memory_scope::work_group); f = 1;",
                  "while (!f.load(memory_order::acquire)) {}"),
         "race"},
    }));
    const Outcome outcome = traceSycl(body);
    CAPTURE(body, outcome.err);
    CHECK(join(listIn(flattened(outcome.out), "findings", "/kind"), " ") == kind);
}

TEST_CASE("a SYCL kernel sees the host's constants and types as a compiler would") {
    const std::string branches =
        "void f(queue& q, int* d) {\n#ifdef BIG\nconstexpr int w = 64;\n#else\nconstexpr int w = 4;\n#endif\n";
    const auto [head, value, option, expected] = GENERATE_COPY(table<std::string, std::string, std::string, int>({
        {branches, "w", "-DBIG=1", 64},
        {branches, "w", "-DOTHER=1", 4},
        {"void f(queue& q, int* d) { auto x = 2.0f;", "10 * (1 / x)", "--arg=x=2", 5},
        {"void f(queue& q, int* d) { auto n = v.size();", "n - 5 > 0", "--arg=n=4", 1},
        {"#define W 8\nvoid f(queue& q, int* d) { constexpr int n = W;\n#undef W\n#define W 4\n", "10 * n + W", "-DT=1",
         84},
        {"void f(queue& q, int* d) { const int a = 3, b = 2 * a; [&] { const int a = 10;", "a + b; }); }; h([] { 0",
         "-DT=1", 16},
        {"int g = 1; void f(queue& q, int* d) { g = 4; const int n = g;", "n", "--arg=n=4", 4},
        {"void f(queue& q, int* d) { auto c = 'a';", "sizeof(c) + c", "--arg=c=97", 98},
        {"float measure(); void f(queue& q, int* d) { auto x = measure();", "10 * (1 / x)", "--arg=x=2", 5},
        {"void f(queue& q, int* d, unsigned m) { auto n = 2 * m + 1;", "n - 5 > 0", "--arg=n=4", 1},
        {"void f(queue& q, int* d) { auto x = config.scale;", "10 * (1 / x)", "--arg=x=float(2)", 5},
        {"const int k = 2; void f(queue& q, int* d) { auto [k, b] = g();", "k", "--arg=k=int(5)", 5},
        {"template <typename T, int N> void f(queue& q, T* d) {", "T(2.5) * N", "-DN=4", 8},
        {"namespace a { const int k = 3; } namespace b { const int k = 7; } void f(queue& q, int* d) {", "a::k + b::k",
         "-DT=1", 10},
    }));
    const Outcome outcome = runTrace({"-", "--global", "1", "--arg", "d=int[1]", option, "--json"},
                                     "#include <sycl/sycl.hpp>\nusing namespace sycl;\n" + head +
                                         " q.parallel_for(1, [=](id<1> i) { d[i] = " + value + "; }); }");
    CAPTURE(head, option);
    REQUIRE(outcome.err.empty());
    CHECK(flattened(outcome.out).at("buffers/0/values/0") == std::to_string(expected));
}

TEST_CASE("a SYCL kernel is spoken of in SYCL's words, and what it cannot have is named") {
    CHECK_CONTAINS(traceSycl("data[i] = data[79 - i];").out, "work-item 39 of work-group 0");
    CHECK_CONTAINS(traceSycl("joint_matrix m;").err, R"(line 6: identifier "joint_matrix" is undefined)");
    const std::string start = "#include <sycl/sycl.hpp>\nvoid f(sycl::handler& h, int* p) { ";
    for (const auto& [rest, words] :
         {std::pair("h.parallel_for(4, sycl::reduction(p, 0), [=](auto i, auto& r) {}); }",
                    "sycl::reduction is not supported"),
          {"sycl::stream out(9, 9, h); h.single_task([=] { out << 1; }); }", "sycl::stream is not supported"},
          {"int k = 0; auto g = [=] { return k; }; k = 1; h.single_task([=] { *p = g(); }); }",
           "k may change after the lambda g"},
          {"h.parallel_for(4, [=](auto i) { p[i] = 0; }); }", "there is no argument for p"}}) {
        CHECK_CONTAINS(runTrace({"-", "--global", "4"}, start + rest).err, words);
    }
}

TEST_CASE("a SYCL host value of unknown type is refused until its type is given") {
    const Outcome outcome =
        runTrace({"-", "--global", "1", "--arg", "d=float[1]", "--arg", "x=2"},
                 "#include <sycl/sycl.hpp>\nvoid f(sycl::queue& q, float* d) { auto x = config.scale; "
                 "q.parallel_for(1, [=](auto i) { d[i] = 1 / x; }); }");
    CHECK(outcome.code == 2);
    CHECK_CONTAINS(outcome.err, "the source does not tell which type x has");
}

TEST_CASE("three launches scan across blocks") {
    const Row json = flattened(runTrace({sourcePath("tests/data/scan.warplens"), "--json"}).out);
    CHECK(listIn(json, "buffers", "/name") == Texts{"in", "out", "sums"});
    Texts sums(32);
    for (int i = 0, sum = 0; i < 32; ++i) {
        sums[i] = std::to_string(sum += i % 7 + 1);
    }
    CHECK(listIn(json, "buffers/1/values") == sums);
}

TEST_CASE("two readers of a buffer get no edge between them, and a writer after them gets two") {
    const QTemporaryDir folder;
    const std::string path = folder.filePath("graph.warplens").toStdString();
    Document document = builtInLessons().at(5).steps.back().document;
    document.recipe.plan.launches = {{.kernel = "doubling", .global = "8", .arguments = {"in=int[8]", "out=int[8]"}},
                                     {.kernel = "squaring", .global = "8", .arguments = {"out=int[8]"}},
                                     {.kernel = "clearing", .global = "8"}};
    writeFile(path, toJson(document));
    const Row json = flattened(runTrace({path, "--json"}).out);
    CHECK(listIn(json, "graph/edges", "/from") == Texts{"0", "1"});
    CHECK(listIn(json, "graph/edges", "/to") == Texts{"2", "2"});
    CHECK(listIn(json, "graph/copies", "/buffer") == Texts{"data", "twice", "squares", "data", "squares", "twice"});
    CHECK(listIn(json, "graph/copies", "/saved") == Texts{"false", "true", "false", "false", "false", "false"});
    CHECK(json.at("launches/2/captures/0/declared") + ' ' + json.at("launches/2/captures/0/done") ==
          "read_write write");
    CHECK(json.at("buffers/2/name") + json.at("buffers/2/values/6") == "squares49");
}

TEST_CASE("the code behind an atom compiles, and has its instruction at each stage") {
    requireNvrtc();
    const auto [input, ptx, sass] = GENERATE(table<std::string, std::string, std::string>({
        {"SM80_16x8x16_F32F16F16F32_TN", "mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32", "HMMA.16816.F32"},
        {"SM90_64x64x16_F32F16F16_SS", "wgmma.mma_async.sync.aligned.m64n64k16", "HGMMA.64x64x16"},
        {"Copy_Atom<SM75_U32x4_LDSM_N, half_t>", "ldmatrix.sync.aligned", "LDSM"},
        {"Copy_Atom<SM80_CP_ASYNC_CACHEGLOBAL<uint128_t>, half_t>", "cp.async.cg", "LDGSTS"},
        {"__global__ void k(float* a) { a[0] = a[1] * a[2] + a[3]; }", "fma.rn.f32", "FFMA"},
    }));
    CAPTURE(input);
    CHECK_CONTAINS(runWarplens({"code", input, "--stage", "cuda"}).out, "__global__");
    CHECK_CONTAINS(runWarplens({"code", input, "--stage", "ptx"}).out, ptx);
    const Outcome last = runWarplens({"code", input, "--stage", "sass"});
    CHECK(last.code == (findToolkitProgram("nvdisasm") ? 0 : 3));
    CHECK_CONTAINS(last.out + last.err, last.code == 0 ? sass : "conda-forge's cuda-nvdisasm");
}

} // namespace warplens
