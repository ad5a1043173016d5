# Most of the time that a source of ours takes goes into the same headers and the same templates of the standard
# library. Compiling several folders as one unit pays for those once, and takes about half the time. In return an edit
# compiles its whole unit again, so the `dev` preset switches this off.

option(WARPLENS_UNITY_BUILD "Compile several folders as one unit" ON)

# Within a unit, -Wshadow would object to the private names of other sources. clang-tidy sees each source by itself.
if(NOT WARPLENS_UNITY_BUILD)
    add_compile_options(-Wshadow)
elseif(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    # A unit needs about a gigabyte anyway, so collecting garbage below that only costs time. Collecting it often
    # above that keeps the largest unit at 2 GB in place of 3.
    add_compile_options(-Wshadow=local --param=ggc-min-heapsize=1048576 --param=ggc-min-expand=30)
endif()

# Each argument lists the folders of one unit, below the present folder. All other sources make one more unit.
# Two sources of a unit must not use one name for two private things.
function(compile_in_units target)
    if(NOT WARPLENS_UNITY_BUILD)
        return()
    endif()
    get_target_property(sources ${target} SOURCES)
    list(FILTER sources INCLUDE REGEX "^[^$].*\\.cpp$")
    foreach(source IN LISTS sources)
        cmake_path(RELATIVE_PATH source OUTPUT_VARIABLE path)
        set(group rest)
        foreach(unit IN LISTS ARGN)
            string(REPLACE " " "|" folders "${unit}")
            if(group STREQUAL rest AND path MATCHES "^(${folders})/")
                string(REGEX REPLACE " .*" "" first "${unit}")
                string(MAKE_C_IDENTIFIER ${first} group)
            endif()
        endforeach()
        if(NOT path MATCHES "qrc_")
            set_source_files_properties(${source} PROPERTIES UNITY_GROUP ${group})
        endif()
    endforeach()
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# For code that leaves its work to the inner folders of the core, to Qt or to a GPU.
# GCC then takes a quarter less time.
function(optimize_lightly)
    if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_BUILD_TYPE STREQUAL Release)
        foreach(target IN LISTS ARGN)
            target_compile_options(${target} PRIVATE -O1)
        endforeach()
    endif()
endfunction()

# Of the copies of an inline function, such as std::string's destructor, the linker keeps the first for the whole
# program. This puts the core's first, or the core would call those of code that is optimized less.
function(link_core_first target scope)
    target_sources(${target} ${scope} $<TARGET_OBJECTS:warplens_core>)
endfunction()
