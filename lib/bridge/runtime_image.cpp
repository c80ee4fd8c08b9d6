#include "bridge/runtime_image.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <link.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <string_view>

#include "bridge/system.hpp"

namespace clrtap::bridge {
namespace {

using Section = ElfW(Shdr);

std::optional<dl_phdr_info> find_runtime() {
  std::optional<dl_phdr_info> found;
  ::dl_iterate_phdr(
      [](dl_phdr_info* library, std::size_t, void* result) {
        if (!std::string_view{library->dlpi_name}.ends_with("/libcoreclr.so")) {
          return 0;
        }
        *static_cast<std::optional<dl_phdr_info>*>(result) = *library;
        return 1;
      },
      &found);
  return found;
}

template <class T>
bool read_at(const Descriptor& file, std::size_t offset, T& value) {
  return ::pread(file.get(), &value, sizeof(value), static_cast<off_t>(offset)) == sizeof(value);
}

std::optional<Section> find_tracepoint_section(const char* path) {
  constexpr std::array wanted = std::to_array("__tracepoints");
  const Descriptor file{::open(path, O_RDONLY | O_CLOEXEC)};
  ElfW(Ehdr) header{};
  const auto read_section = [&](std::size_t index, Section& section) {
    return read_at(file, header.e_shoff + (index * sizeof(Section)), section);
  };
  Section names{};
  if (!read_at(file, 0, header) || !read_section(header.e_shstrndx, names)) {
    return std::nullopt;
  }
  Section section{};
  for (std::size_t index = 0; index < header.e_shnum && read_section(index, section); ++index) {
    std::array<char, wanted.size()> name{};
    if (read_at(file, names.sh_offset + section.sh_name, name) && name == wanted) {
      return section;
    }
  }
  return std::nullopt;
}

/// Whether `size` bytes at `address` lie in one segment of `library` that has `permission`.
bool is_inside(const dl_phdr_info& library, std::uintptr_t address, std::size_t size,
               unsigned permission) {
  return std::ranges::any_of(
      std::span{library.dlpi_phdr, library.dlpi_phnum}, [&](const ElfW(Phdr) & segment) {
        const std::uintptr_t offset = address - library.dlpi_addr - segment.p_vaddr;
        return segment.p_type == PT_LOAD && (segment.p_flags & permission) != 0 &&
               offset < segment.p_memsz && size <= segment.p_memsz - offset;
      });
}

}  // namespace

std::span<old::Tracepoint> tracepoints_in_runtime_image() {
  const auto runtime = find_runtime();
  const auto section = runtime ? find_tracepoint_section(runtime->dlpi_name) : std::nullopt;
  if (!section || section->sh_size % sizeof(old::Tracepoint) != 0) {
    return {};
  }
  // The file may have been replaced since it was loaded, so nothing that it says is trusted.
  const std::uintptr_t address = runtime->dlpi_addr + section->sh_addr;
  if (address % alignof(old::Tracepoint) != 0 ||
      !is_inside(*runtime, address, section->sh_size, PF_W)) {
    return {};
  }
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the loader gives addresses as numbers
  const std::span tracepoints{reinterpret_cast<old::Tracepoint*>(address),
                              section->sh_size / sizeof(old::Tracepoint)};
  const auto is_text = [&](const char* text) {
    return is_inside(*runtime, reinterpret_cast<std::uintptr_t>(text), 1, PF_R);
  };
  const bool are_named = std::ranges::all_of(tracepoints, [&](const old::Tracepoint& tracepoint) {
    return is_text(tracepoint.name) && is_text(tracepoint.signature);
  });
  return are_named ? tracepoints : std::span<old::Tracepoint>{};
}

void keep_loaded(const void* address) {
  Dl_info library{};
  if (::dladdr(address, &library) != 0 &&
      ::dlopen(library.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE) == nullptr) {
    ::dlerror();  // The address is in the program itself, which is never unloaded.
  }
}

}  // namespace clrtap::bridge
