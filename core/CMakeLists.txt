file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

# These folders prepare and present the work of the others, and take little of the time themselves.
set(outerFolders views document kernel/capture kernel/compiler kernel/frontend kernel/listing kernel/sycl kernel/tracer)
list(TRANSFORM outerFolders APPEND /*.cpp)
file(GLOB_RECURSE outerSources CONFIGURE_DEPENDS ${outerFolders})
list(REMOVE_ITEM sources ${outerSources})
add_library(warplens_core_outer OBJECT ${outerSources})
target_include_directories(warplens_core_outer PRIVATE ${PROJECT_SOURCE_DIR})
target_link_libraries(warplens_core_outer PRIVATE fmt::fmt nlohmann_json::nlohmann_json libdeflate::libdeflate)
compile_in_units(warplens_core_outer)
optimize_lightly(warplens_core_outer)

add_library(warplens_core STATIC ${sources})
set_target_properties(warplens_core PROPERTIES EXPORT_NAME core)
target_compile_features(warplens_core INTERFACE cxx_std_20)
target_include_directories(warplens_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_sources(warplens_core PRIVATE $<TARGET_OBJECTS:warplens_core_outer> $<TARGET_OBJECTS:warplens_resources>)
target_link_libraries(warplens_core PUBLIC fmt::fmt
                                    PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> libdeflate::libdeflate
                                            ${CMAKE_DL_LIBS})
compile_in_units(warplens_core "cute base hardware figure linear lang/ttgir" lang)

# Position-independent code may otherwise not inline the functions of its own unit.
target_compile_options(warplens_core PRIVATE -fno-semantic-interposition)
target_compile_options(warplens_core_outer PRIVATE -fno-semantic-interposition)
