find_package(Catch2 REQUIRED)
find_package(Qt6 REQUIRED COMPONENTS Test)
include(Catch)

add_library(test_data STATIC support/data.cpp)
target_include_directories(test_data PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(test_data PUBLIC nlohmann_json::nlohmann_json PRIVATE libdeflate::libdeflate)
target_compile_definitions(test_data PRIVATE WARPLENS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")

function(add_suite name)
    cmake_parse_arguments(suite "" "" "FOLDERS;SOURCES;LIBRARIES" ${ARGN})
    list(TRANSFORM suite_FOLDERS APPEND /*.cpp)
    file(GLOB sources CONFIGURE_DEPENDS ${suite_FOLDERS})
    add_executable(${name} ${sources} ${suite_SOURCES})
    target_compile_options(${name} PRIVATE -O0)
    compile_in_units(${name})
    target_link_libraries(${name} PRIVATE ${suite_LIBRARIES} test_data Catch2::Catch2WithMain)
endfunction()

# Each test case runs in a process of its own, and one that calls skipTest() is reported as skipped.
function(add_tests suite tags)
    catch_discover_tests(${suite} TEST_SPEC ${tags} PROPERTIES SKIP_REGULAR_EXPRESSION "skipped:" TIMEOUT 300 ${ARGN})
endfunction()

if(CMAKE_CXX_FLAGS MATCHES fuzzer-no-link)
    add_executable(warplens-fuzz fuzz/main.cpp fuzz/targets.cpp)
    target_link_options(warplens-fuzz PRIVATE -fsanitize=fuzzer)
else()
    add_library(warplens-fuzz OBJECT fuzz/main.cpp)
endif()
target_link_libraries(warplens-fuzz PRIVATE warplens_gpu)

add_suite(core_tests FOLDERS core gpu SOURCES ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/targets.cpp LIBRARIES warplens_gpu)
link_core_first(core_tests PRIVATE)
add_tests(core_tests * LABELS core)

add_suite(app_tests FOLDERS app LIBRARIES warplens_app Qt6::Test)
add_dependencies(app_tests warplens)
# Windows take the keyboard and the clipboard from each other, so their tests take turns. No other test gets the display.
add_tests(app_tests [window] RESOURCE_LOCK display)
add_tests(app_tests ~[window] ENVIRONMENT QT_QPA_PLATFORM=offscreen)

file(GLOB benchSources CONFIGURE_DEPENDS bench/*.cpp)
add_executable(warplens-bench ${benchSources})
target_link_libraries(warplens-bench PRIVATE warplens_app Qt6::Test)
add_dependencies(warplens-bench warplens)
compile_in_units(warplens-bench)
optimize_lightly(warplens-bench test_data)

add_custom_target(tests DEPENDS core_tests app_tests warplens-fuzz)

if(TARGET warplens-probe)
    add_library(mock_driver SHARED support/mock_driver.cpp)
    set_target_properties(mock_driver PROPERTIES OUTPUT_NAME cuda SUFFIX .so.1
                                                 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock)
    target_include_directories(mock_driver SYSTEM PRIVATE ${WARPLENS_CUDA_INCLUDE})
    target_link_libraries(mock_driver PRIVATE test_data)
    add_dependencies(app_tests mock_driver warplens-probe)
endif()
