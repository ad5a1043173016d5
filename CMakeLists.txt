cmake_minimum_required(VERSION 3.25)
project(warplens VERSION 0.1.0 DESCRIPTION "Shows which GPU thread touches which element" LANGUAGES CXX)

option(WARPLENS_WARNINGS_AS_ERRORS "Fail on any compiler warning" OFF)
option(WARPLENS_BUILD_TESTS "Configure the tests, which the target `tests` builds" OFF)
set(WARPLENS_CUDA_ROOT "" CACHE PATH "A CUDA Toolkit. Without one the worker is not built.")

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${WARPLENS_WARNINGS_AS_ERRORS})
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_compile_options(-Wall -Wextra -Wpedantic -Wconversion -Wno-sign-conversion
                    -Wno-missing-field-initializers -Wnon-virtual-dtor -Woverloaded-virtual)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    # GCC 12 reports overlapping copies in ordinary std::string concatenation (GCC bug 105329).
    add_compile_options(-Wno-restrict)
endif()

find_program(WARPLENS_CCACHE ccache)
if(WARPLENS_CCACHE)
    # With paths relative to the checkout, every clone shares one cache.
    # In its depend mode, ccache does not run the preprocessor a second time on a miss.
    set(CMAKE_CXX_COMPILER_LAUNCHER env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 CCACHE_DEPEND=1
                                    ${WARPLENS_CCACHE})
endif()

find_package(fmt 9 REQUIRED)
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
    # The sources take fmt::format from <fmt/core.h>, which in older versions is much the lighter header.
    add_compile_definitions(FMT_DEPRECATED_HEAVY_CORE)
endif()
find_package(nlohmann_json 3.11 REQUIRED)
find_package(CLI11 2 REQUIRED)
list(APPEND CMAKE_MODULE_PATH ${PROJECT_SOURCE_DIR}/cmake)
find_package(libdeflate REQUIRED)
find_package(Freetype REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

# The toolkit's layout differs between NVIDIA's installer, Debian's packages and conda-forge's.
find_path(WARPLENS_CUDA_INCLUDE cuda.h PATHS ${WARPLENS_CUDA_ROOT} NO_DEFAULT_PATH NO_CACHE
          PATH_SUFFIXES include targets/${CMAKE_SYSTEM_PROCESSOR}-linux/include targets/sbsa-linux/include)
if(NOT WARPLENS_CUDA_ROOT OR NOT WARPLENS_CUDA_INCLUDE)
    set(WARPLENS_CUDA_INCLUDE "")
    message(STATUS "No CUDA Toolkit in WARPLENS_CUDA_ROOT: building without warplens-probe")
endif()

include(cmake/unity_build.cmake)

add_subdirectory(resources)
add_subdirectory(core)
add_subdirectory(gpu)
add_subdirectory(app)
add_subdirectory(packaging)

if(WARPLENS_BUILD_TESTS)
    enable_testing()
    add_subdirectory(tests EXCLUDE_FROM_ALL)
endif()
