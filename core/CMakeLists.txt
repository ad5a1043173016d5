file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(warplens_core STATIC ${sources})
target_include_directories(warplens_core PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(warplens_core PUBLIC fmt::fmt PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB warplens_resources)
