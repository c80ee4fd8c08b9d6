// Offers the bridge a list of tracepoints, as a runtime's constructor does, and says whether the
// bridge wrote to it. No real runtime has the layouts that it must leave alone.

#include <dlfcn.h>

#include <cstdio>
#include <span>
#include <string_view>

#include "bridge/old_abi.hpp"

int main(int argc, char** argv) {
  using clrtap::bridge::old::Tracepoint;
  const std::span arguments{argv, static_cast<std::size_t>(argc)};
  void* bridge = arguments.size() == 3 ? ::dlopen(arguments[1], RTLD_NOW) : nullptr;
  if (bridge == nullptr) {
    return 2;
  }
  const std::string_view layout = arguments[2];

  static std::array<Tracepoint, 3> tracepoints{};
  const std::array list{tracepoints.data(), &tracepoints.at(layout == "spread-out" ? 2 : 1)};
  list[0]->name = layout == "other-first" ? "DotNETRuntime:BulkType" : "DotNETRuntime:GCStart";
  list[1]->name = layout == "foreign" ? "msquic:Send" : "DotNETRuntime:GCEnd_V1";
  list[0]->signature = list[1]->signature = "";
  list[0]->padding.back() = layout == "padding-in-use" ? 1 : 0;

  const auto before = tracepoints;
  using Register = int (*)(Tracepoint* const*, int);
  reinterpret_cast<Register>(::dlsym(bridge, "tracepoint_register_lib"))(list.data(), list.size());
  bool same = true;
  for (std::size_t index = 0; index < before.size(); ++index) {
    const Tracepoint& now = tracepoints.at(index);
    const Tracepoint& then = before.at(index);
    same = same && now.name == then.name && now.state == 0 && now.padding == then.padding;
  }
  std::puts(same ? "untouched" : "changed");
}
