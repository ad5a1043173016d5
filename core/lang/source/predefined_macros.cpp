#include "core/lang/source/predefined_macros.hpp"

#include "core/base/words.hpp"

#include <array>
#include <string>

namespace warplens {
namespace {

struct Row {
    std::string_view names;
    std::int64_t value = 1;
    int lowestSm = 0;
    int maxSm = 999;
    Architecture::Features fewestFeatures = Architecture::Features::Portable;
};

constexpr auto rows = std::to_array<Row>({
    {"__CUDACC__ __NVCC__ __linux__ __unix__"},
    {"__cplusplus", 201703},
    {"__CUDACC_VER_MAJOR__", 13},
    {"__CUDACC_VER_MINOR__", 0},
    {"CUDA_VERSION CUDART_VERSION", 13000},
    {"__CUDACC_RTC__ __HIP__ __HIPCC__ __HIP_DEVICE_COMPILE__ _WIN32 _WIN64 WIN32 WIN64 _MSC_VER __APPLE__", 0, 0, 0},
    {"CUTLASS_ARCH_MMA_SM70_SUPPORTED CUTLASS_ARCH_MMA_SM75_SUPPORTED CUTLASS_ARCH_MMA_SM80_SUPPORTED "
     "CUTLASS_ARCH_MMA_SM90_SUPPORTED CUTLASS_ARCH_MMA_SPARSE_SM90_SUPPORTED "
     "CUTLASS_ARCH_MMA_MODIFIABLE_TMA_SM90_SUPPORTED "
     "CUTLASS_ARCH_MMA_SM100_SUPPORTED CUTLASS_ARCH_MMA_SM103_SUPPORTED CUTLASS_ARCH_MMA_SM110_SUPPORTED "
     "CUTLASS_ARCH_MMA_SM120_SUPPORTED CUTLASS_ARCH_MMA_SM121_SUPPORTED"},
    {"CUTE_ARCH_MMA_SM70_ENABLED CUTLASS_ARCH_MMA_SM70_ENABLED", 1, 70},
    {"CUTE_ARCH_MMA_SM75_ENABLED CUTLASS_ARCH_MMA_SM75_ENABLED CUTE_ARCH_LDSM_SM75_ACTIVATED", 1, 75},
    {"CUTE_ARCH_MMA_SM80_ENABLED CUTLASS_ARCH_MMA_SM80_ENABLED CUTE_ARCH_CP_ASYNC_SM80_ENABLED", 1, 80},
    {"CUTE_ARCH_MMA_F32_SM89_ENABLED CUTE_ARCH_MMA_F16_SM89_ENABLED", 1, 89},
    {"CUTE_ARCH_MMA_SM90_ENABLED CUTE_ARCH_CLUSTER_SM90_ENABLED CUTE_ARCH_ELECT_ONE_SM90_ENABLED", 1, 90},
    {"CUTLASS_ARCH_MMA_SM90_ENABLED", 1, 90, 90},
    {"CUTLASS_ARCH_MMA_SM100_ENABLED", 1, 100, 100},
    {"CUTLASS_ARCH_MMA_SM120_ENABLED", 1, 120, 120},
    {"CUTE_ARCH_MMA_SM90A_ENABLED CUTLASS_ARCH_MMA_SM90A_ENABLED", 1, 90, 90, Architecture::Features::Specific},
    {"CUTLASS_ARCH_MMA_SM100A_ENABLED", 1, 100, 100, Architecture::Features::Specific},
    {"CUTE_ARCH_TCGEN05_TMEM_STAT_ENABLED", 1, 103, 103, Architecture::Features::Family},
    {"CUTLASS_ARCH_MMA_SM120A_ENABLED", 1, 120, 120, Architecture::Features::Specific},
});

} // namespace

std::optional<PredefinedMacro> predefinedMacro(std::string_view name, const Architecture& architecture) {
    const auto definedIf = [](bool isSo, std::int64_t value) { return PredefinedMacro{isSo, isSo ? value : 0}; };
    const bool hasAllFeatures = architecture.features == Architecture::Features::Specific;
    const std::int64_t number = std::int64_t{10} * architecture.sm;
    if (name == "__CUDA_ARCH__" || name == "__CUDA_ARCH_SPECIFIC__") {
        return definedIf(name == "__CUDA_ARCH__" || hasAllFeatures, number);
    }
    if (name == "__CUDA_ARCH_FAMILY_SPECIFIC__") {
        return definedIf(architecture.features != Architecture::Features::Portable, number);
    }
    if (name.starts_with("__CUDA_ARCH_FEAT_SM")) {
        return definedIf(hasAllFeatures && name == "__CUDA_ARCH_FEAT_SM" + std::to_string(architecture.sm) + "_ALL", 1);
    }
    for (const Row& row : rows) {
        if (isAmong(name, row.names)) {
            return definedIf(architecture.sm >= row.lowestSm && architecture.sm <= row.maxSm &&
                                 architecture.features >= row.fewestFeatures,
                             row.value);
        }
    }
    return std::nullopt;
}

} // namespace warplens
