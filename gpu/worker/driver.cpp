#include "gpu/worker/driver.hpp"

#include <dlfcn.h>

#include <string>

namespace warplens {

Driver Driver::open() {
    void* const library = dlopen("libcuda.so.1", RTLD_NOW);
    if (library == nullptr) {
        throw GpuError("no NVIDIA driver was found (libcuda.so.1 is missing)");
    }
    const auto load = [&]<class Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(dlsym(library, name));
        if (function == nullptr) {
            throw GpuError(std::string("the NVIDIA driver is too old: it lacks ") + name);
        }
    };
    Driver driver{};
    load(driver.init, "cuInit");
    load(driver.driverGetVersion, "cuDriverGetVersion");
    load(driver.getErrorString, "cuGetErrorString");
    load(driver.deviceGetCount, "cuDeviceGetCount");
    load(driver.deviceGet, "cuDeviceGet");
    load(driver.deviceGetName, "cuDeviceGetName");
    load(driver.deviceGetAttribute, "cuDeviceGetAttribute");
    load(driver.devicePrimaryCtxRetain, "cuDevicePrimaryCtxRetain");
    load(driver.ctxSetCurrent, "cuCtxSetCurrent");
    load(driver.ctxSynchronize, "cuCtxSynchronize");
    load(driver.moduleLoadDataEx, "cuModuleLoadDataEx");
    load(driver.moduleUnload, "cuModuleUnload");
    load(driver.moduleGetFunction, "cuModuleGetFunction");
    load(driver.funcSetAttribute, "cuFuncSetAttribute");
    load(driver.memAlloc, "cuMemAlloc_v2");
    load(driver.memFree, "cuMemFree_v2");
    load(driver.memsetD8, "cuMemsetD8_v2");
    load(driver.memcpyHtoD, "cuMemcpyHtoD_v2");
    load(driver.memcpyDtoH, "cuMemcpyDtoH_v2");
    load(driver.launchKernel, "cuLaunchKernel");
    driver.moduleGetGlobal = reinterpret_cast<decltype(driver.moduleGetGlobal)>(dlsym(library, "cuModuleGetGlobal_v2"));
    driver.tensorMapEncodeTiled =
        reinterpret_cast<decltype(driver.tensorMapEncodeTiled)>(dlsym(library, "cuTensorMapEncodeTiled"));
    return driver;
}

void Driver::check(CUresult result, std::string_view activity) const {
    if (result == CUDA_SUCCESS) {
        return;
    }
    const char* reason = nullptr;
    getErrorString(result, &reason);
    throw GpuError(std::string(activity) + " failed: " + (reason != nullptr ? reason : "unknown error") +
                   " (CUDA error " + std::to_string(result) + ")");
}

} // namespace warplens
