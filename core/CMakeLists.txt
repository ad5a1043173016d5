file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warplens_core STATIC ${sources})
set_target_properties(warplens_core PROPERTIES EXPORT_NAME core)
target_compile_features(warplens_core INTERFACE cxx_std_20)
target_include_directories(warplens_core PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}>)
target_sources(warplens_core PRIVATE $<TARGET_OBJECTS:warplens_resources>)
target_link_libraries(warplens_core PUBLIC fmt::fmt
                                    PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json> libdeflate::libdeflate
                                            ${CMAKE_DL_LIBS})
# Position-independent code may otherwise not inline the functions of its own unit.
target_compile_options(warplens_core PRIVATE -fno-semantic-interposition)
compile_in_units(warplens_core "cute base hardware figure" "linear lang/ttgir" lang "kernel/sim kernel/ptx kernel/checks kernel/run" kernel)
