#include "incidents/excerpt.hpp"

#include <algorithm>
#include <fstream>

#include "sources/ctf/packet.hpp"
#include "sources/ctf/packet_cut.hpp"
#include "sources/lttng/live/event_binding.hpp"

namespace clrtap::incidents {
namespace {

/// The spans in which some stream of the trace has lost events, as a map from start to end.
std::map<Nanos, Nanos> gaps_in(const RingTrace& trace) {
  std::map<Nanos, Nanos> gaps;
  for (const auto& [name, packets] : trace.streams) {
    const std::pair<const std::uint64_t, RingPacket>* last = nullptr;
    for (const auto& next : packets) {
      if (last != nullptr && (next.first != last->first + 1 ||
                              next.second.events_discarded != last->second.events_discarded)) {
        gaps[last->second.end] = next.second.end;
      }
      last = &next;
    }
  }
  Nanos latest = 0;
  for (auto& [start, end] : gaps) {
    end = latest = std::max(latest, end);
  }
  return gaps;
}

}  // namespace

Excerpt::Excerpt(std::vector<RingTrace> traces, const Job& job)
    : process_{job.trigger.process}, from_{job.from}, until_{job.until} {
  for (RingTrace& trace : traces) {
    bool has_process = false;
    read(trace, [&](const clr::Event& /*event*/) { has_process = true; });
    if (has_process) {
      traces_.push_back(std::move(trace));
    }
  }
  Nanos earliest = never;
  for (const RingTrace& trace : traces_) {
    from_ = std::max(from_, trace.complete_since());
    for (const auto& [name, packets] : trace.streams) {
      earliest = std::min(earliest, packets.empty() ? never : packets.begin()->second.begin);
    }
  }
  from_ = std::min(std::max(from_, earliest), until_);
  narrow_to(job.max_size / 2, std::max(from_, job.trigger.time));
}

void Excerpt::narrow_to(std::uint64_t bytes, Nanos centre) {
  std::multimap<Nanos, std::uint64_t> sizes_by_distance;
  for (const RingTrace& trace : traces_) {
    bytes = saturating_sub(bytes, trace.metadata_text.size());
    for (const auto& [name, packets] : trace.streams) {
      for (const auto& [number, packet] : packets) {
        if (overlaps(packet)) {
          sizes_by_distance.emplace(elapsed(packet.end, centre) + elapsed(centre, packet.begin),
                                    packet.size);
        }
      }
    }
  }
  for (const auto& [distance, size] : sizes_by_distance) {
    if (size > bytes) {
      const Nanos reach = saturating_sub(distance, 1);
      from_ = std::max(from_, saturating_sub(centre, reach));
      until_ = std::min(until_, centre + reach);
      return;
    }
    bytes -= size;
  }
}

void Excerpt::read(const RingTrace& trace,
                   const std::function<void(const clr::Event&)>& visit) const {
  const bool is_32_bit = trace.metadata.environment().text("architecture_bit_width") == "32";
  const std::map<Nanos, Nanos> gaps = gaps_in(trace);
  std::map<std::size_t, lttng::EventBinding> bindings;
  clr::Event event;
  std::string scratch;
  const auto on_record = [&](const ctf::EventClass& type, Nanos time, const ctf::Record& record) {
    const auto& binding = bindings.try_emplace(type.index, type, is_32_bit ? 4 : 8).first->second;
    if (time < from_ || time > until_ || !binding.is_used() ||
        !binding.read(record, event, scratch)) {
      return;
    }
    if (names_process(process_, event.origin.process)) {
      const auto later = gaps.upper_bound(time);
      event.origin.unbroken_since = later == gaps.begin() ? 0 : std::prev(later)->second;
      event.origin.time = time;
      visit(event);
    }
  };
  for (const auto& [name, packets] : trace.streams) {
    for (const auto& [number, place] : packets) {
      if (!overlaps(place)) {
        continue;
      }
      const std::string bytes = place.read();
      try {
        ctf::Packet packet{trace.metadata, bytes};
        packet.shift_times(trace.clock_shift);
        packet.for_each_event(on_record);
      } catch (const BadData&) {
        continue;  // cut_packet leaves the rest of it out too.
      }
    }
  }
}

void Excerpt::for_each_event(const std::function<void(const clr::Event&)>& visit) const {
  for (const RingTrace& trace : traces_) {
    read(trace, visit);
  }
}

void Excerpt::write(const std::filesystem::path& folder) const {
  for (const RingTrace& trace : traces_) {
    create_directories(folder / trace.name);
    replace_file(folder / trace.name / "metadata", trace.metadata_text);
    for (const auto& [name, packets] : trace.streams) {
      const std::filesystem::path path = folder / trace.name / name;
      std::ofstream file;
      std::optional<std::uint64_t> discarded_before;
      for (const auto& [number, packet] : packets) {
        if (!overlaps(packet)) {
          discarded_before = packet.events_discarded;
          continue;
        }
        if (!file.is_open()) {
          file.open(path, std::ios::binary);
        }
        discarded_before = discarded_before.value_or(number == 0 ? 0 : packet.events_discarded);
        file << ctf::cut_packet(trace.metadata, packet.read(),
                                saturating_sub(from_, trace.clock_shift),
                                saturating_sub(until_, trace.clock_shift), *discarded_before);
        if (!file.flush()) {
          throw_errno("cannot write " + path.string());
        }
      }
    }
  }
}

}  // namespace clrtap::incidents
