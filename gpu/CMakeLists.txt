add_library(warplens_protocol STATIC protocol/wire.cpp)
target_include_directories(warplens_protocol PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(warplens_protocol PRIVATE nlohmann_json::nlohmann_json)

file(GLOB sources CONFIGURE_DEPENDS kernels/*.cpp probes/*.cpp verify/*.cpp)
add_library(warplens_gpu STATIC ${sources})
target_link_libraries(warplens_gpu PUBLIC warplens_core warplens_protocol PRIVATE nlohmann_json::nlohmann_json)
compile_in_units(warplens_gpu)
optimize_lightly(warplens_protocol warplens_gpu)

if(WARPLENS_CUDA_INCLUDE)
    find_package(Threads REQUIRED)
    # One file to copy to a GPU machine: it needs only the C library and the driver there.
    add_executable(warplens-probe worker/driver.cpp worker/main.cpp worker/runner.cpp)
    target_include_directories(warplens-probe SYSTEM PRIVATE ${WARPLENS_CUDA_INCLUDE})
    target_link_libraries(warplens-probe PRIVATE warplens_protocol ${CMAKE_DL_LIBS} Threads::Threads)
    target_link_options(warplens-probe PRIVATE -static-libstdc++ -static-libgcc)
endif()
