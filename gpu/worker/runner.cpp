#include "gpu/worker/runner.hpp"

#include <array>
#include <bit>
#include <chrono>
#include <utility>

namespace warplens {
namespace {

/// What one job holds on the device.
class DeviceJob {
public:
    DeviceJob(const Driver& driver, CUmodule module) : m_driver(driver), m_module(module) {}
    DeviceJob(const DeviceJob&) = delete;
    DeviceJob& operator=(const DeviceJob&) = delete;

    ~DeviceJob() {
        for (const CUdeviceptr pointer : m_allocations) {
            m_driver.memFree(pointer);
        }
    }

    void upload(const Buffer& buffer) {
        CUdeviceptr pointer = 0;
        std::size_t bytes = 0;
        if (buffer.variable.empty()) {
            m_driver.check(m_driver.memAlloc(&pointer, buffer.sizeBytes), "allocating GPU memory");
            m_allocations.push_back(pointer);
        } else if (m_driver.moduleGetGlobal == nullptr ||
                   m_driver.moduleGetGlobal(&pointer, &bytes, m_module, buffer.variable.c_str()) != CUDA_SUCCESS ||
                   bytes != buffer.sizeBytes) {
            throw GpuError("the driver does not find the variable " + buffer.variable);
        }
        m_pointers.push_back(pointer);
        m_sizes.push_back(buffer.sizeBytes);
        m_driver.check(buffer.contents.empty() ? m_driver.memsetD8(pointer, 0, buffer.sizeBytes)
                                               : m_driver.memcpyHtoD(pointer, buffer.contents.data(), buffer.sizeBytes),
                       "copying to the GPU");
    }

    void relocate(const Relocation& relocation) {
        const CUdeviceptr target = addressOf(relocation.target, 0);
        m_driver.check(m_driver.memcpyHtoD(addressOf(relocation.place, sizeof target), &target, sizeof target),
                       "copying to the GPU");
    }

    void encode(const MapEncoding& map) {
        const std::size_t rank = map.dims.size();
        if (map.strideBytes.size() + 1 != rank || map.box.size() != rank || map.elementStrides.size() != rank) {
            throw GpuError("a tensor map does not fit its job");
        }
        if (m_driver.tensorMapEncodeTiled == nullptr) {
            throw GpuError("the NVIDIA driver is too old: it lacks cuTensorMapEncodeTiled");
        }
        // This is the number of CUtensorMapSwizzle.
        const int swizzle = map.swizzleBytes == 0 ? 0 : std::countr_zero(map.swizzleBytes) - 4;
        std::vector<std::uint64_t> strides = map.strideBytes;
        strides.push_back(0); // The driver wants an array even where it reads nothing.
        alignas(MapEncoding::sizeBytes) std::array<char, MapEncoding::sizeBytes> encoded{};
        m_driver.check(m_driver.tensorMapEncodeTiled(encoded.data(), map.type, static_cast<cuuint32_t>(rank),
                                                     addressOf(map.tensor, 0), map.dims.data(), strides.data(),
                                                     map.box.data(), map.elementStrides.data(), 0, swizzle, 0,
                                                     map.fillsWithNan ? 1 : 0),
                       "encoding the tensor map");
        m_driver.check(m_driver.memcpyHtoD(addressOf(map.place, encoded.size()), encoded.data(), encoded.size()),
                       "copying to the GPU");
    }

    void launch(const Launch& launch) {
        CUfunction function = nullptr;
        m_driver.check(m_driver.moduleGetFunction(&function, m_module, launch.kernel.c_str()), "finding the kernel");
        std::vector<void*> arguments;
        std::vector<Bytes> values;
        values.reserve(launch.arguments.size());
        for (const std::size_t buffer : launch.arguments) {
            if (buffer >= m_pointers.size()) {
                throw GpuError("a launch names a buffer that the job does not have");
            }
            arguments.push_back(launch.passesContents
                                    ? static_cast<void*>(values.emplace_back(download(buffer, m_sizes[buffer])).data())
                                    : &m_pointers[buffer]);
        }
        const auto& [kernel, grid, block, buffers, sharedBytes, passesContents] = launch;
        // Without this, dynamic and static shared memory have 48 KiB between them.
        if (sharedBytes > 0) {
            m_driver.check(m_driver.funcSetAttribute(function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                                                     static_cast<int>(sharedBytes)),
                           "asking for " + std::to_string(sharedBytes / 1024) + " KiB of shared memory");
        }
        m_driver.check(m_driver.launchKernel(function, grid[0], grid[1], grid[2], block[0], block[1], block[2],
                                             sharedBytes, nullptr, arguments.data(), nullptr),
                       "launching the probe");
    }

    [[nodiscard]] Bytes download(std::size_t buffer, std::size_t sizeBytes) const {
        Bytes bytes(sizeBytes);
        m_driver.check(m_driver.memcpyDtoH(bytes.data(), m_pointers[buffer], sizeBytes), "copying from the GPU");
        return bytes;
    }

private:
    /// The address of a place at which so many bytes must lie.
    [[nodiscard]] CUdeviceptr addressOf(const BufferPlace& place, std::size_t bytes) const {
        if (place.buffer >= m_pointers.size() || place.offset > m_sizes[place.buffer] ||
            bytes > m_sizes[place.buffer] - place.offset) {
            throw GpuError("a tensor map or an address does not fit its job");
        }
        return m_pointers[place.buffer] + place.offset;
    }

    const Driver& m_driver;
    CUmodule m_module;
    std::vector<CUdeviceptr> m_pointers;
    std::vector<std::size_t> m_sizes;
    std::vector<CUdeviceptr> m_allocations; ///< Those of the pointers that are no variables.
};

Device describe(const Driver& driver, CUdevice device) {
    std::array<char, 256> name{};
    int major = 0;
    int minor = 0;
    driver.check(driver.deviceGetName(name.data(), name.size() - 1, device), "asking the GPU's name");
    driver.check(driver.deviceGetAttribute(&major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device),
                 "asking the GPU's generation");
    driver.check(driver.deviceGetAttribute(&minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device),
                 "asking the GPU's generation");
    int sharedBytes = 0;
    driver.check(driver.deviceGetAttribute(&sharedBytes, CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, device),
                 "asking the size of shared memory");
    return {name.data(), 10 * major + minor, sharedBytes};
}

/// Compiles PTX. Returns null if the driver is older than the PTX's `.version`.
CUmodule load(const Driver& driver, const std::string& ptx) {
    std::array<char, 4096> log{};
    std::array options{CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the driver takes this number in a pointer's place
    std::array<void*, 2> values{log.data(), reinterpret_cast<void*>(log.size() - 1)};
    CUmodule module = nullptr;
    const CUresult result =
        driver.moduleLoadDataEx(&module, ptx.c_str(), options.size(), options.data(), values.data());
    if (result == CUDA_ERROR_UNSUPPORTED_PTX_VERSION) {
        return nullptr;
    }
    driver.check(result, log[0] == 0 ? "compiling the probe" : "compiling the probe (" + std::string(log.data()) + ")");
    return module;
}

/// NVRTC writes its own `.version`, whatever the kernel needs, so this tries the driver's version instead. CUDA 12.4
/// has PTX 8.4, and some releases lag by one. Returns null if the kernel really needs a newer version.
CUmodule loadAsOlder(const Driver& driver, std::string ptx) {
    constexpr std::string_view directive = ".version ";
    const std::size_t at = ptx.find(directive);
    int version = 0;
    driver.check(driver.driverGetVersion(&version), "asking the driver's version");
    CUmodule module = nullptr;
    for (int minor = version % 1000 / 10; at != std::string::npos && module == nullptr && minor >= 0; --minor) {
        ptx.replace(at, ptx.find('\n', at) - at,
                    std::string(directive) + std::to_string(version / 1000 - 4) + '.' + std::to_string(minor));
        try {
            module = load(driver, ptx);
        } catch (const GpuError&) {
            break;
        }
    }
    return module;
}

} // namespace

Runner::Runner() {
    try {
        start();
    } catch (const GpuError& error) {
        m_greeting.problem = error.what();
    }
}

void Runner::start() {
    m_driver = Driver::open();
    int version = 0;
    m_driver.check(m_driver.driverGetVersion(&version), "asking the driver's version");
    m_greeting.cudaVersion = std::to_string(version / 1000) + "." + std::to_string(version % 1000 / 10);

    int count = 0;
    if (const CUresult started = m_driver.init(0); started != CUDA_ERROR_NO_DEVICE) {
        m_driver.check(started, "starting the NVIDIA driver");
        m_driver.check(m_driver.deviceGetCount(&count), "counting GPUs");
    }
    if (count == 0) {
        throw GpuError("the NVIDIA driver sees no GPU");
    }
    for (int ordinal = 0; ordinal < count; ++ordinal) {
        CUdevice device = 0;
        m_driver.check(m_driver.deviceGet(&device, ordinal), "opening a GPU");
        m_greeting.devices.push_back(describe(m_driver, device));
    }
}

void Runner::open(int device) {
    CUcontext& context = m_contexts[device];
    if (context == nullptr) {
        CUdevice handle = 0;
        m_driver.check(m_driver.deviceGet(&handle, device), "opening the GPU");
        m_driver.check(m_driver.devicePrimaryCtxRetain(&context, handle), "opening the GPU");
    }
    m_driver.check(m_driver.ctxSetCurrent(context), "opening the GPU");
}

CUmodule Runner::compile(const Job& job) {
    constexpr std::size_t maxKept = 32;
    for (const auto& compiled : m_compiled) {
        if (compiled.device == job.device && compiled.ptx == job.ptx) {
            return compiled.module;
        }
    }
    CUmodule module = load(m_driver, job.ptx);
    if (module == nullptr) {
        module = loadAsOlder(m_driver, job.ptx);
    }
    if (module == nullptr) {
        return nullptr;
    }
    m_compiled.push_back({job.device, job.ptx, module});
    if (m_compiled.size() > maxKept) {
        open(m_compiled.front().device); // A module is unloaded from the current context.
        m_driver.moduleUnload(m_compiled.front().module);
        m_compiled.pop_front();
        open(job.device);
    }
    return module;
}

JobResult Runner::run(const Job& job) {
    if (!m_greeting.problem.empty()) {
        return {JobResult::Status::Failed, m_greeting.problem};
    }
    try {
        open(job.device);
        JobResult result;
        auto noteTime = [&result, start = std::chrono::steady_clock::now()]() mutable {
            const auto now = std::chrono::steady_clock::now();
            result.times.push_back(std::chrono::duration<double, std::milli>(now - std::exchange(start, now)).count());
        };
        CUmodule module = compile(job);
        noteTime();
        if (module == nullptr) {
            return {JobResult::Status::Unsupported,
                    "the driver (CUDA " + m_greeting.cudaVersion + ") is too old for an instruction of this kernel"};
        }
        DeviceJob onDevice(m_driver, module);
        for (const Buffer& buffer : job.buffers) {
            onDevice.upload(buffer);
        }
        for (const Relocation& relocation : job.relocations) {
            onDevice.relocate(relocation);
        }
        for (const MapEncoding& map : job.maps) {
            onDevice.encode(map);
        }
        noteTime();
        for (const Launch& launch : job.launches) {
            onDevice.launch(launch);
        }
        m_driver.check(m_driver.ctxSynchronize(), "running the probe");
        noteTime();
        for (std::size_t i = 0; i < job.buffers.size(); ++i) {
            if (job.buffers[i].isReturned) {
                result.buffers.push_back(onDevice.download(i, job.buffers[i].sizeBytes));
            }
        }
        noteTime();
        return result;
    } catch (const GpuError& error) {
        return {JobResult::Status::Failed, error.what()};
    }
}

} // namespace warplens
