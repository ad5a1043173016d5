// A stand-in for libcuda.so.1, so that the real worker and the whole verify path run without a GPU. It executes an
// mma.sync by the product terms recorded on an H200, and knows nothing of the catalogue.
//
// MOCK_GPU in the environment picks a machine or a fault: none, turing, two (a Hopper and a Turing), old-driver,
// old-kernel-module, out-of-memory, hang, crash, fault or noise. To any other kernel it answers that it is too old.

#include "tests/support/data.hpp"

#include <cuda.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <bit>
#include <csignal>
#include <cstring>
#include <span>
#include <string_view>

namespace {

using warplens::MeasuredForm;

bool mode(std::string_view name) {
    const char* const chosen = std::getenv("MOCK_GPU");
    return chosen != nullptr && chosen == name;
}

struct Type {
    std::string_view name;
    std::size_t bits;
    std::uint64_t one;
};

constexpr auto types = std::to_array<Type>({{".b1", 1, 1},
                                            {".s4", 4, 1},
                                            {".u4", 4, 1},
                                            {".s8", 8, 1},
                                            {".u8", 8, 1},
                                            {".s32", 32, 1},
                                            {".e4m3", 8, 0x38},
                                            {".e5m2", 8, 0x3C},
                                            {".f16", 16, 0x3C00},
                                            {".bf16", 16, 0x3F80},
                                            {".tf32", 32, 0x3F800000},
                                            {".f32", 32, 0x3F800000},
                                            {".f64", 64, 0x3FF0000000000000}});

/// Of D, A, B and C, in the mnemonic's order.
std::vector<Type> typesOf(std::string_view ptx) {
    std::vector<Type> found;
    for (std::size_t at = 0; at < ptx.size(); ++at) {
        std::ranges::copy_if(types, std::back_inserter(found),
                             [&](const Type& type) { return ptx.substr(at).starts_with(type.name); });
    }
    return found;
}

bool isOne(const unsigned char* bytes, std::size_t index, const Type& type) {
    std::uint64_t pattern = 0;
    std::memcpy(&pattern, bytes + index * type.bits / 8, (type.bits + 7) / 8);
    return (type.bits < 8 ? pattern >> (index * type.bits % 8) & ((1U << type.bits) - 1) : pattern) == type.one;
}

class Instruction {
public:
    explicit Instruction(MeasuredForm form)
        : m_form(std::move(form)), m_types(typesOf(m_form.ptx)), m_isXor(m_form.ptx.find(".xor") != std::string::npos),
          m_termsOfA(std::size_t{32} * m_form.valuesOfA) {
        for (std::size_t i = 0; i < m_form.a.size(); ++i) {
            m_termsOfA[m_form.a[i]].push_back(i);
        }
    }

    /// As the probe's kernel does it, for inputs of zeros and ones. Where the product is zero, C passes through.
    void launch(std::size_t patternsOfA, std::size_t patternsOfB, std::span<unsigned char*, 4> abcd) const {
        const std::size_t slotsOfD = std::size_t{32} * m_form.valuesOfD;
        const std::size_t bytesEach = m_types[0].bits / 8;
        std::vector<std::vector<int>> baselines(patternsOfB, std::vector<int>(slotsOfD));
        for (std::size_t i = 0; m_isXor && i < m_form.b.size() * patternsOfB; ++i) {
            const std::size_t term = i / patternsOfB;
            baselines[i % patternsOfB][m_form.d[term]] += bitOfB(abcd[1], i % patternsOfB, term);
        }
        for (std::size_t x = 0; x < patternsOfA; ++x) {
            const std::vector<std::size_t> terms = termsOfOnes(abcd[0], x);
            for (std::size_t y = 0; y < patternsOfB; ++y) {
                std::vector<int> sums = baselines[y];
                for (const std::size_t term : terms) {
                    const int b = bitOfB(abcd[1], y, term);
                    sums[m_form.d[term]] += m_isXor ? 1 - 2 * b : b;
                }
                unsigned char* const out = abcd[3] + (x * patternsOfB + y) * slotsOfD * bytesEach;
                std::memcpy(out, abcd[2], slotsOfD * bytesEach);
                for (std::size_t d = 0; d < slotsOfD; ++d) {
                    if (const std::uint64_t pattern = m_types[0].one * sums[d]; pattern != 0) {
                        std::memcpy(out + d * bytesEach, &pattern, bytesEach);
                    }
                }
            }
        }
    }

private:
    [[nodiscard]] int bitOfB(const unsigned char* b, std::size_t pattern, std::size_t term) const {
        return isOne(b, pattern * 32 * m_form.valuesOfB + m_form.b[term], m_types[2]) ? 1 : 0;
    }

    [[nodiscard]] std::vector<std::size_t> termsOfOnes(const unsigned char* a, std::size_t pattern) const {
        std::vector<std::size_t> terms;
        for (std::size_t slot = 0; slot < m_termsOfA.size(); ++slot) {
            if (isOne(a, pattern * m_termsOfA.size() + slot, m_types[1])) {
                terms.insert(terms.end(), m_termsOfA[slot].begin(),
                             m_termsOfA[slot].end() - (mode("noise") && slot == 5 ? 1 : 0));
            }
        }
        return terms;
    }

    MeasuredForm m_form;
    std::vector<Type> m_types;
    bool m_isXor;
    std::vector<std::vector<std::size_t>> m_termsOfA;
};

unsigned char* hostPointer(CUdeviceptr pointer) {
    return std::bit_cast<unsigned char*>(pointer);
}

} // namespace

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name, readability-named-parameter): cuda.h has the names

CUresult cuInit(unsigned) {
    if (mode("old-kernel-module")) {
        return CUDA_ERROR_SYSTEM_DRIVER_MISMATCH;
    }
    return mode("none") ? CUDA_ERROR_NO_DEVICE : CUDA_SUCCESS;
}
CUresult cuDriverGetVersion(int* version) {
    *version = 13000;
    return CUDA_SUCCESS;
}
CUresult cuGetErrorString(CUresult result, const char** text) {
    *text = result == CUDA_ERROR_OUT_OF_MEMORY ? "out of memory" : "an illegal memory access was encountered";
    return CUDA_SUCCESS;
}
CUresult cuDeviceGetCount(int* count) {
    *count = mode("two") ? 2 : 1;
    return CUDA_SUCCESS;
}
CUresult cuDeviceGet(CUdevice* device, int ordinal) {
    *device = ordinal;
    return CUDA_SUCCESS;
}
CUresult cuDeviceGetName(char* name, int length, CUdevice) {
    std::strncpy(name, "Mock <GPU> & Co", length);
    return CUDA_SUCCESS;
}

CUresult cuDeviceGetAttribute(int* value, CUdevice_attribute attribute, CUdevice device) {
    const int sm = mode("turing") || device == 1 ? 75 : 90;
    *value = attribute == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR ? sm / 10 : sm % 10;
    if (attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN) {
        *value = (sm == 75 ? 64 : 227) * 1024;
    }
    return CUDA_SUCCESS;
}

CUresult cuDevicePrimaryCtxRetain(CUcontext*, CUdevice) {
    return CUDA_SUCCESS;
}
CUresult cuCtxSetCurrent(CUcontext) {
    return CUDA_SUCCESS;
}

CUresult cuCtxSynchronize() {
    if (mode("hang")) {
        sleep(120);
    }
    if (mode("crash")) {
        std::raise(SIGKILL);
    }
    return mode("fault") ? CUDA_ERROR_ILLEGAL_ADDRESS : CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule* module, const void* image, unsigned, CUjit_option*, void**) {
    // The kernel of a whole product has more parameters than the blind probe's four.
    if (mode("old-driver") || std::strstr(static_cast<const char*>(image), "buffer4") != nullptr) {
        return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
    }
    if (std::optional<MeasuredForm> form = warplens::measuredFormOf(static_cast<const char*>(image))) {
        *module = reinterpret_cast<CUmodule>(new Instruction(std::move(*form)));
        return CUDA_SUCCESS;
    }
    return CUDA_ERROR_UNSUPPORTED_PTX_VERSION;
}

CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int) {
    return CUDA_SUCCESS;
}

CUresult cuModuleUnload(CUmodule module) {
    delete reinterpret_cast<Instruction*>(module);
    return CUDA_SUCCESS;
}
CUresult cuModuleGetFunction(CUfunction* function, CUmodule module, const char*) {
    *function = reinterpret_cast<CUfunction>(module);
    return CUDA_SUCCESS;
}
CUresult cuMemAlloc(CUdeviceptr* pointer, std::size_t bytes) {
    if (mode("out-of-memory")) {
        return CUDA_ERROR_OUT_OF_MEMORY;
    }
    *pointer = std::bit_cast<CUdeviceptr>(new unsigned char[bytes]);
    return CUDA_SUCCESS;
}
CUresult cuMemFree(CUdeviceptr pointer) {
    delete[] hostPointer(pointer);
    return CUDA_SUCCESS;
}
CUresult cuMemsetD8(CUdeviceptr to, unsigned char value, std::size_t bytes) {
    std::memset(hostPointer(to), value, bytes);
    return CUDA_SUCCESS;
}
CUresult cuMemcpyHtoD(CUdeviceptr to, const void* from, std::size_t bytes) {
    std::memcpy(hostPointer(to), from, bytes);
    return CUDA_SUCCESS;
}
CUresult cuMemcpyDtoH(void* to, CUdeviceptr from, std::size_t bytes) {
    std::memcpy(to, hostPointer(from), bytes);
    return CUDA_SUCCESS;
}

CUresult cuLaunchKernel(CUfunction function, unsigned gridX, unsigned gridY, unsigned, unsigned, unsigned, unsigned,
                        unsigned, CUstream, void** arguments, void**) {
    std::array<unsigned char*, 4> pointers{};
    std::transform(arguments, arguments + 4, pointers.begin(),
                   [](void* argument) { return hostPointer(*static_cast<CUdeviceptr*>(argument)); });
    reinterpret_cast<const Instruction*>(function)->launch(gridX, gridY, pointers);
    return CUDA_SUCCESS;
}

// NOLINTEND(readability-inconsistent-declaration-parameter-name, readability-named-parameter)
