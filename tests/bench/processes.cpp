#include "tests/bench/bench.hpp"

#include <QImageReader>
#include <QJsonDocument>
#include <QJsonObject>
#include <QTemporaryDir>
#include <fmt/core.h>

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <optional>

namespace warplens {
namespace {

using Words = std::vector<std::string>;

const std::string atom = "SM80_16x8x16_F32F16F16F32_TN";

struct ResourceUsage {
    double cpuMs = 0; ///< User and system, with that of all children.
    double wallMs = 0;
    double peakMb = 0;
};

/// Nothing if the program is missing or fails. Its output goes to `output`.
std::optional<ResourceUsage> run(Words command, const std::string& output = "/dev/null") {
    std::vector<char*> argv(command.size() + 1);
    std::ranges::transform(command, argv.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC, 0600);
    posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
    int status = 1;
    rusage used{};
    const double wallMs = millisecondsOf([&] {
        if (pid_t child = 0; posix_spawnp(&child, argv[0], &actions, nullptr, argv.data(), environ) == 0) {
            wait4(child, &status, 0, &used);
        }
    });
    posix_spawn_file_actions_destroy(&actions);
    const auto ms = [](timeval time) {
        return static_cast<double>(time.tv_sec) * 1e3 + static_cast<double>(time.tv_usec) / 1e3;
    };
    if (status != 0) {
        return std::nullopt;
    }
    return ResourceUsage{ms(used.ru_utime) + ms(used.ru_stime), wallMs,
                         static_cast<double>(used.ru_maxrss) * 1024 / 1e6};
}

/// The median times, and the highest peak.
std::optional<ResourceUsage> repeated(const Words& command, int runs) {
    std::vector<double> cpu;
    std::vector<double> wall;
    double peak = 0;
    while (std::ssize(cpu) < runs) {
        const std::optional<ResourceUsage> usage = run(command);
        if (!usage) {
            return std::nullopt;
        }
        cpu.push_back(usage->cpuMs);
        wall.push_back(usage->wallMs);
        peak = std::max(peak, usage->peakMb);
    }
    return ResourceUsage{quantile(cpu), quantile(wall), peak};
}

/// Compiles and runs a program that prints `mma` with CuTe's print_svg.
std::optional<ResourceUsage> printWithCute(Words compiler, const std::string& mma, const std::string& folder) {
    const std::string source = folder + (compiler[0].ends_with("nvcc") ? "/print.cu" : "/print.cpp");
    std::ofstream(source) << "#include <cute/tensor.hpp>\n#include <cute/util/print_svg.hpp>\nusing namespace cute;\n"
                          << "int main() { print_svg(" << mma << "); }\n";
    compiler.insert(compiler.end(),
                    {"-std=c++17", "-I" + qEnvironmentVariable("WARPLENS_CUTLASS_ROOT").toStdString() + "/include",
                     source, "-o", folder + "/print"});
    const std::optional<ResourceUsage> compiling = run(compiler);
    const std::optional<ResourceUsage> running =
        compiling ? run({folder + "/print"}, folder + "/cute.svg") : std::nullopt;
    if (!compiling || !running) {
        return std::nullopt;
    }
    return ResourceUsage{compiling->cpuMs + running->cpuMs, compiling->wallMs + running->wallMs,
                         std::max(compiling->peakMb, running->peakMb)};
}

/// The same kernel as tiledMatmul(), in OpenCL.
std::optional<ResourceUsage> checkWithOclgrind(int side, const std::string& folder) {
    std::string source = tiledMatmul();
    for (const auto& [cuda, openCl] : {std::pair<std::string_view, std::string_view>("__global__", "__kernel"),
                                       {"(const float*", "(__global const float*"},
                                       {", const float*", ", __global const float*"},
                                       {", float*", ", __global float*"},
                                       {"__shared__", "__local"},
                                       {"threadIdx.x", "get_local_id(0)"},
                                       {"threadIdx.y", "get_local_id(1)"},
                                       {"blockIdx.x", "get_group_id(0)"},
                                       {"blockIdx.y", "get_group_id(1)"},
                                       {"__syncthreads()", "barrier(CLK_LOCAL_MEM_FENCE)"}}) {
        for (std::size_t at = source.find(cuda); at != std::string::npos; at = source.find(cuda, at + openCl.size())) {
            source.replace(at, cuda.size(), openCl);
        }
    }
    std::ofstream(folder + "/matmul.cl") << source;
    std::ofstream(folder + "/matmul.sim")
        << fmt::format("{0}/matmul.cl\nmatmul\n{1} {1} 1\n16 16 1\n<size={2} fill=1>\n<size={2} "
                       "fill=2>\n<size={2} fill=0>\n<size=4>\n{1}\n",
                       folder, side, 4 * side * side);
    return run({"oclgrind-kernel", "--data-races", "--uninitialized", folder + "/matmul.sim"});
}

/// It times only the check, and not the build.
std::optional<ResourceUsage> checkWithRacecheck(int side, const std::string& folder) {
    const std::string bin = qEnvironmentVariable("WARPLENS_CUDA_ROOT").toStdString() + "/bin/";
    std::ofstream(folder + "/matmul.cu")
        << tiledMatmul()
        << fmt::format("int main() {{ float* m; cudaMalloc(&m, 12 * {0} * {0}); cudaMemset(m, 0, 12 * {0} * {0});\n"
                       "matmul<<<dim3({0} / 16, {0} / 16), dim3(16, 16)>>>(m, m + {0} * {0}, m + 2 * {0} * {0}, {0});\n"
                       "return cudaDeviceSynchronize(); }}\n",
                       side);
    const bool runs = run({"nvidia-smi"}) &&
                      run({bin + "nvcc", "-arch=native", "-lineinfo", folder + "/matmul.cu", "-o", folder + "/matmul"});
    return runs ? run({bin + "compute-sanitizer", "--tool", "racecheck", folder + "/matmul"}) : std::nullopt;
}

void printRow(std::string_view name, const std::optional<ResourceUsage>& usage, const std::string& remark) {
    if (usage) {
        fmt::print("  {:<28} {:>8.0f} {:>8.0f} {:>8.0f}  {}\n", name, usage->cpuMs, usage->wallMs, usage->peakMb,
                   remark);
    } else {
        fmt::print("  {:<28} not measured: it is missing, or it failed\n", name);
    }
}

void printHeading(std::string_view title) {
    fmt::print("{:<30} {:>8} {:>8} {:>8}\n", title, "CPU ms", "wall ms", "peak MB");
}

} // namespace

void reportPictures(const std::string& folder) {
    const QTemporaryDir scratch;
    const std::string cuda = qEnvironmentVariable("WARPLENS_CUDA_ROOT").toStdString();
    const std::string png = scratch.filePath("figure.png").toStdString();
    for (const bool isTiled : {false, true}) {
        printHeading(isTiled ? "Text to PNG, 128x128x32" : "Text to PNG, 16x8x16");
        const std::optional<ResourceUsage> ours =
            repeated({folder + "/warplens", "export", isTiled ? tiledMma(128) : atom, "-o", png}, 21);
        const QSize size = QImageReader(QString::fromStdString(png)).size();
        printRow("warplens export", ours, fmt::format("{} x {} pixels", size.width(), size.height()));
        for (const auto& [name, compiler] :
             {std::pair("CuTe print_svg, nvcc", Words{cuda + "/bin/nvcc"}),
              {"CuTe print_svg, g++ alone", {"g++", "-I" + cuda + "/include", "-I" + cuda + "/include/cccl"}}}) {
            const std::optional<ResourceUsage> cute = printWithCute(
                compiler, isTiled ? tiledMma(128) : "MMA_Atom<" + atom + ">{}", scratch.path().toStdString());
            printRow(name, cute, cute && ours ? fmt::format("{:.0f} times the CPU", cute->cpuMs / ours->cpuMs) : "");
        }
    }
}

void reportLatex(const std::string& folder) {
    const QTemporaryDir scratch;
    const std::string tex = scratch.filePath("figure.tex").toStdString();
    printHeading("pdflatex");
    for (const auto& [name, source] : {std::pair("128x128x32", tiledMma(128)),
                                       {"Sw<3,3,3> on 128x64", "Sw<3,3,3> o _0 o (_128,_64):(_64,_1)"},
                                       {"1024x1024x32", tiledMma(1024)}}) {
        const bool isWritten = run({folder + "/warplens", "export", source, "-o", tex}).has_value();
        printRow(name,
                 repeated({"pdflatex", "-halt-on-error", "-interaction=batchmode", "-output-directory",
                           scratch.path().toStdString(), tex},
                          3),
                 isWritten ? fmt::format("{} kB of LaTeX", std::filesystem::file_size(tex) / 1000) : "");
    }
}

void reportTraces(const std::string& folder) {
    const QTemporaryDir scratch;
    const auto accessesOf = [](double side) { return side * side * (2.25 * side + 1); };
    const auto commandOf = [&](const std::string& verb, int side, const Words& further) {
        const std::string buffer = fmt::format("float[{0},{0}]", side);
        Words command{folder + "/warplens",
                      verb,
                      tiledMatmul(),
                      "--grid",
                      fmt::format("{0},{0}", side / 16),
                      "--block",
                      "16,16",
                      "--arg",
                      buffer,
                      "--arg",
                      buffer,
                      "--arg",
                      buffer,
                      "--arg",
                      std::to_string(side)};
        command.insert(command.end(), further.begin(), further.end());
        return command;
    };
    printHeading("Trace of a tiled matmul");
    constexpr int sideOfOclgrind = 128;
    const std::optional<ResourceUsage> theirs = checkWithOclgrind(sideOfOclgrind, scratch.path().toStdString());
    const double theirRate = theirs ? accessesOf(sideOfOclgrind) / theirs->cpuMs : 0;
    printRow("128^3, oclgrind", theirs, fmt::format("{:.2f} million accesses per CPU second", theirRate / 1e3));
    for (const int side : {64, 128, 256, 512, 1024}) {
        const std::optional<ResourceUsage> usage =
            repeated(commandOf("trace", side, {"--blocks", "all"}), side > 512 ? 1 : 3);
        const double rate = usage ? accessesOf(side) / usage->cpuMs : 0;
        printRow(fmt::format("{}^3, whole", side), usage,
                 fmt::format("{:.0f} million per CPU second{}", rate / 1e3,
                             theirs ? fmt::format(", {:.0f} times oclgrind's", rate / theirRate) : ""));
        if (side == 1024) {
            const std::optional<ResourceUsage> racecheck = checkWithRacecheck(side, scratch.path().toStdString());
            printRow("1024^3, racecheck on a GPU", racecheck,
                     racecheck && usage ? fmt::format("{:.1f} times the wall time", racecheck->wallMs / usage->wallMs)
                                        : "");
        }
    }
    const std::string png = scratch.filePath("step.png").toStdString();
    printRow("4096^3, a sample", run(commandOf("trace", 4096, {})), "");
    printRow("4096^3, its first step", run(commandOf("export", 4096, {"-o", png})), "");
    printRow("4096^3, a skipped block", run(commandOf("export", 4096, {"-o", png, "--in-block", "201,77"})), "");
}

void reportCapture(const std::string& folder) {
    const QTemporaryDir scratch;
    const std::string source = scratch.filePath("gemm.cu").toStdString();
    const std::string json = scratch.filePath("capture.json").toStdString();
    std::ofstream(source) << R"(#include <cutlass/epilogue/collective/collective_builder.hpp>
#include <cutlass/gemm/collective/collective_builder.hpp>
#include <cutlass/gemm/device/gemm_universal_adapter.h>
#include <cutlass/gemm/kernel/gemm_universal.hpp>
using namespace cutlass;
using Block = cute::Shape<cute::_128, cute::_128, cute::_64>;
using Pair = cute::Shape<cute::_2, cute::_1, cute::_1>;
using Epilogue = epilogue::collective::CollectiveBuilder<arch::Sm90, arch::OpClassTensorOp, Block, Pair,
    epilogue::collective::EpilogueTileAuto, float, float, float, layout::RowMajor, 4, float, layout::RowMajor, 4,
    epilogue::TmaWarpSpecializedCooperative>::CollectiveOp;
using Loop = gemm::collective::CollectiveBuilder<arch::Sm90, arch::OpClassTensorOp, half_t, layout::RowMajor, 8, half_t,
    layout::ColumnMajor, 8, float, Block, Pair, gemm::collective::StageCount<3>,
    gemm::KernelTmaWarpSpecializedCooperative>::CollectiveOp;
using Gemm = gemm::device::GemmUniversalAdapter<gemm::kernel::GemmUniversal<cute::Shape<int, int, int>, Loop, Epilogue>>;
int main() {
  half_t* in; float* out;
  cudaMalloc(&in, 2 << 18); cudaMalloc(&out, 4 << 18);
  auto rows = cute::make_stride(512L, cute::_1{}, 0L);
  return int(Gemm()({gemm::GemmUniversalMode::kGemm, {512, 512, 512}, {in, rows, in, rows}, {{1, 0}, out, rows, out, rows}}));
})";
    const bool isClean = run({folder + "/warplens", "capture", source, "--json", "-I",
                              qEnvironmentVariable("WARPLENS_CUTLASS_ROOT").toStdString() + "/include"},
                             json)
                             .has_value();
    QFile file(QString::fromStdString(json));
    if (!isClean || !file.open(QFile::ReadOnly)) {
        printRow("capture", std::nullopt, "");
        return;
    }
    const QJsonObject seconds = QJsonDocument::fromJson(file.readAll()).object().value("seconds").toObject();
    const double building = seconds["building"].toDouble();
    const double tracing = seconds["tracing"].toDouble();
    fmt::print("CUTLASS's Hopper GEMM at 512^3: nvcc {:.1f} s, tracing {:.1f} s, which is {:.2f} of the build\n",
               building, tracing, tracing / building);
}

void reportStart(const std::string& folder) {
    const QTemporaryDir scratch;
    const std::string png = scratch.filePath("window.png").toStdString();
    printHeading("Start, draw, screenshot, exit");
    printRow("the first example", repeated({folder + "/warplens", "--screenshot", png}, 11), "");
    printRow("128x128x32", repeated({folder + "/warplens", tiledMma(128), "--screenshot", png}, 11), "");
}

} // namespace warplens
