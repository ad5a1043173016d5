#include "core/kernel/compiler/file_calls.hpp"

#include "core/base/words.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cstdio>
#include <cstring>
#include <mutex>
#include <utility>

namespace warplens::compiler {
namespace {

using Outcome = Lookup::Outcome;

/// The state of the replacement functions. It is global, because the C library's functions take no context.
struct Redirection {
    std::mutex mutex;
    ServedFiles* files = nullptr;
    /// The open streams, each with its lookup and the outcome that this had before it was opened.
    std::map<FILE*, std::pair<Lookup*, Outcome>> streams;
} context;

/// The path to open in place of `name`. For a file that the library must not see it is empty, which names no file.
std::string servedPathOf(const char* name) {
    const std::scoped_lock lock(context.mutex);
    return context.files != nullptr ? context.files->find(name).servedPath : "";
}

FILE* openStream(const char* name, const char* mode) {
    FILE* const stream = std::fopen(mode[0] == 'r' ? servedPathOf(name).c_str() : "", "rb");
    if (stream != nullptr) {
        const std::scoped_lock lock(context.mutex);
        Lookup& lookup = context.files->find(name).lookup;
        context.streams[stream] = {&lookup, std::exchange(lookup.outcome, Outcome::Read)};
    }
    return stream;
}

/// `__has_include` opens a file and reads none of it.
int closeStream(FILE* stream) {
    const std::scoped_lock lock(context.mutex);
    if (const auto opened = context.streams.extract(stream);
        opened && std::ftell(stream) == 0 && std::feof(stream) == 0) {
        opened.mapped().first->outcome = opened.mapped().second;
    }
    return std::fclose(stream);
}

int openDescriptor(const char* name, int flags) {
    return open((flags & O_ACCMODE) == O_RDONLY ? servedPathOf(name).c_str() : "", O_RDONLY | O_CLOEXEC);
}

int testAccess(const char* name, int mode) {
    return access(servedPathOf(name).c_str(), mode);
}

int getStatus(const char* name, struct stat* status) {
    return stat(servedPathOf(name).c_str(), status);
}

/// What `stat` was called before glibc 2.33.
int getVersionedStatus(int /*version*/, const char* name, struct stat* status) {
    return getStatus(name, status);
}

char* getCurrentFolder(char* buffer, std::size_t bytes) {
    const std::string folder(ServedFiles::currentFolder);
    if (buffer == nullptr) {
        return strdup(folder.c_str());
    }
    return bytes > folder.size() ? std::strncpy(buffer, folder.c_str(), bytes) : nullptr;
}

void* replacementOf(std::string_view function) {
    static const auto replacements = std::to_array<std::pair<std::string_view, void*>>(
        {{"fopen fopen64", reinterpret_cast<void*>(openStream)},
         {"fclose", reinterpret_cast<void*>(closeStream)},
         {"open open64", reinterpret_cast<void*>(openDescriptor)},
         {"access", reinterpret_cast<void*>(testAccess)},
         {"getcwd", reinterpret_cast<void*>(getCurrentFolder)},
         {"stat stat64 lstat lstat64", reinterpret_cast<void*>(getStatus)},
         {"__xstat __xstat64 __lxstat __lxstat64", reinterpret_cast<void*>(getVersionedStatus)}});
    for (const auto& [names, replacement] : replacements) {
        if (isAmong(function, names)) {
            return replacement;
        }
    }
    return nullptr;
}

/// The library's dynamic section, as elf(5) describes it.
class DynamicSection {
public:
    explicit DynamicSection(const link_map& library) {
        for (const Elf64_Dyn* entry = library.l_ld; entry->d_tag != DT_NULL; ++entry) {
            m_values[entry->d_tag] = entry->d_un.d_val;
        }
    }

    [[nodiscard]] std::string_view symbolOf(const Elf64_Rela& relocation) const {
        return pointer<char>(DT_STRTAB) + pointer<Elf64_Sym>(DT_SYMTAB)[ELF64_R_SYM(relocation.r_info)].st_name;
    }

    /// The relocations that name a symbol: those of calls, and those of data that follow the relative ones.
    [[nodiscard]] std::array<std::span<const Elf64_Rela>, 2> relocations() const {
        return {std::span(pointer<Elf64_Rela>(DT_JMPREL), number(DT_PLTRELSZ) / sizeof(Elf64_Rela)),
                std::span(pointer<Elf64_Rela>(DT_RELA), number(DT_RELASZ) / sizeof(Elf64_Rela))
                    .subspan(number(DT_RELACOUNT))};
    }

private:
    [[nodiscard]] std::uintptr_t number(Elf64_Sxword tag) const {
        return m_values.contains(tag) ? m_values.at(tag) : 0;
    }

    template <class T>
    [[nodiscard]] const T* pointer(Elf64_Sxword tag) const {
        return std::bit_cast<const T*>(number(tag));
    }

    std::map<Elf64_Sxword, std::uintptr_t> m_values;
};

void rebind(std::uintptr_t slot, void* function) {
    const auto pageBytes = static_cast<std::uintptr_t>(sysconf(_SC_PAGESIZE));
    if (mprotect(std::bit_cast<void*>(slot - slot % pageBytes), pageBytes, PROT_READ | PROT_WRITE) != 0) {
        throw InputError("NVRTC's access to files cannot be redirected");
    }
    *std::bit_cast<void**>(slot) = function;
}

} // namespace

RedirectedFileCalls::RedirectedFileCalls(void* library, ServedFiles& files) {
    link_map* loaded = nullptr;
    if (dlinfo(library, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) {
        throw InputError("NVRTC's imports cannot be found");
    }
    const DynamicSection section(*loaded);
    for (const std::span<const Elf64_Rela> relocations : section.relocations()) {
        for (const Elf64_Rela& relocation : relocations) {
            if (void* const replacement = replacementOf(section.symbolOf(relocation))) {
                rebind(loaded->l_addr + relocation.r_offset, replacement);
            }
        }
    }
    context.files = &files;
}

RedirectedFileCalls::~RedirectedFileCalls() {
    const std::scoped_lock lock(context.mutex);
    context.files = nullptr;
    context.streams.clear();
}

} // namespace warplens::compiler
