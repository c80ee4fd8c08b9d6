#include "clr/event.hpp"

#include <boost/mp11/algorithm.hpp>

#include "base/archive.hpp"
#include "clr/field_readers.hpp"

namespace clrtap::clr {
namespace {

/// Tags an event's fields by their position in its `fields`.
struct FieldArchiver : ByName {
  Archive& archive;
  Archive::Tag tag = 1;
  void operator()(std::string_view name, Pointer& pointer) { (*this)(name, pointer.value); }
  void operator()(std::string_view /*name*/, auto& number) { archive.fields(tag++, number); }
};

}  // namespace

void ProcessKey::persist(Archive& archive) { archive.fields(1, pid_namespace, pid, host); }

void Event::persist(Archive& archive) {
  std::size_t index = payload.index();
  archive.fields(1, origin.process, origin.thread, origin.user, origin.time, index);
  if (index >= std::variant_size_v<Payload>) {
    throw BadData{"an event is of an unknown type"};
  }
  boost::mp11::mp_with_index<std::variant_size_v<Payload>>(index, [&](auto position) {
    if constexpr (is_ordered<std::variant_alternative_t<position, Payload>>) {
      auto& event = archive.reading() ? payload.emplace<position>() : std::get<position>(payload);
      archive.fields(6, [&](Archive& nested) {
        FieldArchiver archiver{{}, nested};
        event.fields(archiver);
      });
    } else {
      throw BadData{"an event is of a type that never waits"};
    }
  });
}

}  // namespace clrtap::clr
