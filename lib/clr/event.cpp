#include "clr/event.hpp"

#include <boost/mp11/algorithm.hpp>

#include "base/archive.hpp"
#include "clr/field_readers.hpp"

namespace clrtap::clr {
namespace {

struct FieldArchiver : ByName {
  Archive& archive;
  void operator()(std::string_view /*name*/, Pointer& pointer) const { archive(pointer.value); }
  void operator()(std::string_view /*name*/, auto& number) const { archive(number); }
};

}  // namespace

void ProcessKey::persist(Archive& archive) { archive(pid_namespace, pid, host); }

void Event::persist(Archive& archive) {
  std::size_t index = payload.index();
  archive(origin.process, origin.thread, origin.user, origin.time, index);
  if (index >= std::variant_size_v<Payload>) {
    throw BadData{"an event is of an unknown type"};
  }
  boost::mp11::mp_with_index<std::variant_size_v<Payload>>(index, [&](auto position) {
    if constexpr (is_ordered<std::variant_alternative_t<position, Payload>>) {
      FieldArchiver archiver{{}, archive};
      (archive.reading() ? payload.emplace<position>() : std::get<position>(payload))
          .fields(archiver);
    } else {
      throw BadData{"an event is of a type that never waits"};
    }
  });
}

}  // namespace clrtap::clr
