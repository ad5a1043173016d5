# Compiles the text files here into the functions that core/base/resources.hpp declares.

set(source "#include \"core/base/resources.hpp\"\n\n#include <array>\n\nnamespace warplens {\n")

# Any further files follow those that match the pattern.
function(embed function pattern)
    file(GLOB paths CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} ${pattern})
    list(SORT paths COMPARE NATURAL)
    list(APPEND paths ${ARGN})
    list(LENGTH paths count)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${paths})
    string(APPEND source "std::span<const Resource> ${function}() {\n"
                         "static constexpr std::array<Resource, ${count}> all{{\n")
    foreach(path IN LISTS paths)
        file(READ ${path} text)
        string(LENGTH "${text}" bytes)
        string(APPEND source "{\"${path}\", {R\"resource(${text})resource\", ${bytes}}},\n")
    endforeach()
    set(source "${source}}};\nreturn all;\n}\n" PARENT_SCOPE)
endfunction()

embed(atomResources atoms/*.json)
embed(recordingResources recordings/*.json)
embed(exampleResources examples/*.txt ../examples/matmul.ttgir)
embed(lessonResources lessons/*.txt)
embed(headerResources headers/*.cuh)
embed(captureResources capture/*.cu)

set(generated ${CMAKE_CURRENT_BINARY_DIR}/resources.cpp)
file(WRITE ${generated}.new "${source}} // namespace warplens\n")
file(COPY_FILE ${generated}.new ${generated} ONLY_IF_DIFFERENT)

add_library(warplens_resources OBJECT ${generated})
target_include_directories(warplens_resources PRIVATE ${PROJECT_SOURCE_DIR})
target_compile_options(warplens_resources PRIVATE -Wno-overlength-strings)
