// Buffers from and to `.npy` files, and results that are compared with them.

#include "app/platform/process/toolkit.hpp"
#include "core/kernel/trace/npy.hpp"
#include "tests/app/harness.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/inputs.hpp"

#include <QTemporaryDir>

namespace warplens {
namespace {

using namespace std::string_literals;

/// A file as NumPy writes it, but for the padding.
std::string npyWith(const std::string& header, const std::string& data) {
    return "\x93NUMPY\x01\x00"s + static_cast<char>(header.size()) + '\0' + header + data;
}

} // namespace

TEST_CASE("a .npy file gives the same array in any order of bytes and of axes") {
    const auto [header, data] = GENERATE(table<std::string, std::string>({
        {"{'descr': '<i2', 'fortran_order': False, 'shape': (2, 3), }", "\1\0\2\0\3\0\4\0\5\0\6\0"s},
        {"{'descr': '>i2', 'fortran_order': False, 'shape': (2, 3), }", "\0\1\0\2\0\3\0\4\0\5\0\6"s},
        {"{'shape': (2L, 3L), 'fortran_order': True, 'descr': '<i2'}", "\1\0\4\0\2\0\5\0\3\0\6\0"s},
    }));
    const trace::NpyArray array = trace::parseNpy(npyWith(header, data));
    CHECK(array.shape == std::vector<std::int64_t>{2, 3});
    CHECK(array.bytes == std::vector<std::uint8_t>{1, 0, 2, 0, 3, 0, 4, 0, 5, 0, 6, 0});
}

TEST_CASE("a .npy file that cannot be used is refused with its cause") {
    const auto [file, words] = GENERATE(table<std::string, std::string>({
        {"PK and so on, an archive", "not a .npy file"},
        {npyWith("{'descr': '|O', 'fortran_order': False, 'shape': (1,), }", "x"), "'|O' is not a plain number"},
        {npyWith("{'descr': '<f4', 'fortran_order': False, 'shape': (2,), }", "1234"), "cut short"},
        {npyWith("{'descr': '<f4', 'fortran_order': False, 'shape': (99999, 99999), }", ""), "past the limit"},
        {npyWith("{'descr':", "    "), "not a plain number"},
    }));
    CHECK_CONTAINS(errorOf([bytes = file] { return trace::parseNpy(bytes); }).message, words);
}

TEST_CASE("the first wrong element leads to the thread and the line that wrote it") {
    if (!findNvrtc()) {
        skipTest("there is no NVRTC");
    }
    const QTemporaryDir folder;
    const Outcome outcome = runScript(R"sh(mkdir src; cat >src/k.cu <<'END'
__global__ void k(const float* in, float* out, int bad) {
    int i = blockIdx.x * 4 + threadIdx.x;
    if (i < 7) out[i] = 2 * in[i];
    if (i == bad) out[i] = 0.5f;
}
END
        trace() { warplens trace src/k.cu --grid 2 --block 4 "$@"; }
        trace --arg 'float[8]:iota' --arg 'float[8]:0' --arg -1 --save in=in.npy --save out=out.npy
        trace --arg in.npy --arg 'float[8]:0 -> out.npy' --arg 6)sh",
                                      folder.path());
    CHECK(outcome.code == 1);
    CHECK_CONTAINS(outcome.out, "Of the 8 elements of out, 1 is never written, the first being out[7].");
    CHECK_CONTAINS(outcome.out,
                   "line 4, wrong-result: thread 2 of block 1 writes 0.5 to out[6], where ../out.npy has 12");
}

} // namespace warplens
