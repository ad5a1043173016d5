#include "app/platform/files/files.hpp"
#include "app/platform/process/toolkit.hpp"
#include "core/base/text.hpp"
#include "tests/app/harness.hpp"
#include "tests/app/manual.hpp"
#include "tests/support/catch.hpp"
#include "tests/support/data.hpp"

#include <QFileInfo>
#include <QImage>
#include <QLibraryInfo>
#include <QTemporaryDir>

namespace warplens {
namespace {

/// `$1` is the build folder.
std::string outputOf(const std::string& script, const QTemporaryDir& folder) {
    const Outcome outcome = runScript("set -e; " + script, folder.path());
    CAPTURE(script, outcome.out, outcome.err);
    REQUIRE(outcome.code == 0);
    return outcome.out;
}

void requirePlainBuild() {
#ifdef __SANITIZE_ADDRESS__
    skipTest("a sanitized build is not for installing");
#endif
}

void requireBuildOfDistribution() {
    requirePlainBuild();
    if (QLibraryInfo::path(QLibraryInfo::PrefixPath) != "/usr") {
        skipTest("packages are made from the distribution's libraries");
    }
}

/// Of the tree in the folder's `prefix`.
void checkInstalled(const QTemporaryDir& folder) {
    for (const char* file :
         {"applications/warplens.desktop", "icons/hicolor/scalable/apps/warplens.svg", "mime/packages/warplens.xml",
          "man/man1/warplens.1.gz", "bash-completion/completions/warplens", "fish/vendor_completions.d/warplens.fish",
          "doc/warplens/docs/images/window.png", "doc/warplens/examples/matmul.cu"}) {
        CAPTURE(file);
        CHECK(QFileInfo(folder.filePath("prefix/share/") + file).size() > 0);
    }
    CHECK(outputOf("prefix/bin/warplens eval 'coalesce((4,8):(1,4))'", folder) == "_32:_1\n");
    CHECK(outputOf("prefix/bin/warplens export SM80_16x8x16_F16F16F16F16_TN -o a.png 2>&1", folder).empty());
    CHECK(QImage(folder.filePath("a.png")).width() > 1000);
    if (findNvrtc()) {
        CHECK_CONTAINS(
            outputOf("prefix/bin/warplens trace prefix/share/doc/warplens/examples/matmul.cu --grid 2,2 "
                     "--block 4,4 -D TILE=4 --arg 'float[8,8]' --arg 'float[8,8]' --arg 'float[8,8]' --arg 8",
                     folder),
            "No findings");
    }
}

} // namespace

TEST_CASE("the install tree works when it has been moved, and the manual's program builds against it") {
    requirePlainBuild();
    const QTemporaryDir folder;
    outputOf(R"(cmake --install "$1" --prefix "$PWD/first"; mv first prefix)", folder);
    checkInstalled(folder);

    const QString page = QString::fromStdString(sourcePath("docs/library.md"));
    writeFile(folder.filePath("CMakeLists.txt").toStdString(), blocksOf(page, "cmake").at(0));
    writeFile(folder.filePath("owners.cpp").toStdString(), blocksOf(page, "cpp").at(0));
    outputOf(R"(cmake -G Ninja -B made -DCMAKE_PREFIX_PATH="$PWD/prefix;$CONDA_PREFIX"; ninja -C made)", folder);
    CHECK(outputOf("made/owners", folder) == blocksOf(page, "text").at(0));
}

TEST_CASE("the archive needs no library from outside but those of C and C++") {
    requireBuildOfDistribution();
    const QTemporaryDir folder;
    // Zstandard packs the same files as gzip, in a fraction of the time.
    outputOf(
        R"(cpack --config "$1/CPackConfig.cmake" -G TZST -B made; cmake -E tar xf made/*.tar.zst; mv warplens-* prefix)",
        folder);
    checkInstalled(folder);
    const std::string outside = outputOf(
        R"(LD_DEBUG=files prefix/bin/warplens 8:1 --screenshot a.png 2>&1 | sed -n 's/.*calling init: //p' | grep -v "^$PWD")",
        folder);
    for (const std::string_view path : split(outside, "\n")) {
        const std::string_view name = path.substr(path.rfind('/') + 1);
        CHECK_CONTAINS(" ld libc libm libdl librt libpthread libresolv libgcc_s libstdc++ ",
                       ' ' + std::string(name.substr(0, name.find_first_of(".-"))) + ' ');
    }
}

TEST_CASE("the Debian package has the program and the library, and depends on Qt") {
    requireBuildOfDistribution();
    requireProgram("dpkg-shlibdeps");
    const QTemporaryDir folder;
    outputOf(R"(cpack --config "$1/CPackConfig.cmake" -G DEB -B made -D CPACK_DEBIAN_COMPRESSION_TYPE=zstd
                dpkg-deb -x made/*.deb .; mv usr prefix)",
             folder);
    checkInstalled(folder);
    CHECK(QFileInfo::exists(folder.filePath("prefix/include/warplens/warplens.hpp")));
    CHECK_FALSE(QFileInfo::exists(folder.filePath("prefix/lib/warplens")));
    CHECK_CONTAINS(outputOf("dpkg-deb -f made/*.deb Depends", folder), "libqt6widgets6");
}

} // namespace warplens
