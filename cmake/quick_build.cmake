# Most of the time that a source of ours takes goes into the same headers and the same templates of the standard
# library. Compiling a folder as one unit, after a precompiled header, pays for them once.

option(WARPLENS_QUICK_BUILD "Compile each folder as one unit, with precompiled headers" ON)

set(standardHeaders <algorithm> <array> <chrono> <filesystem> <functional> <map> <memory> <numeric> <optional> <ranges>
                    <set> <span> <sstream> <string> <unordered_map> <variant> <vector> <fmt/core.h>)

# Two sources in one folder must therefore not use one name for two private things.
function(compile_by_folder target)
    if(NOT WARPLENS_QUICK_BUILD)
        return()
    endif()
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "^${PROJECT_SOURCE_DIR}/.*\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(GET source PARENT_PATH folder)
        cmake_path(RELATIVE_PATH folder BASE_DIRECTORY ${PROJECT_SOURCE_DIR})
        string(MAKE_C_IDENTIFIER ${folder} group)
        set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()
