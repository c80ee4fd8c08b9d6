#include "metrics/named_counters.hpp"

#include <boost/unordered/unordered_flat_map.hpp>
#include <deque>

#include "base/archive.hpp"
#include "base/hash.hpp"

namespace clrtap::metrics {
namespace {

constexpr std::uint32_t round_length = 512;
/// A name gets a series once its amounts in one round add up to 16 average observations, which is
/// about 3% of the round.
constexpr std::uint64_t weight_to_earn_a_place = 16;
/// The most totals to remember for evicted names. Beyond that, the oldest is forgotten, and would
/// restart from zero if its name returned.
constexpr std::size_t max_retired = 4096;
/// The cache of texts is cleared at the start of a round if it exceeds this many entries (200 kB),
/// or four times `names_per_metric` if that is more. Even a very large app has fewer types.
constexpr std::size_t max_texts = 6000;
/// The index of the `other` entry, which counts every name that has no series of its own.
constexpr std::uint32_t unplaced = 0;

struct Entry {
  std::string label;
  Count count;
  std::uint64_t activity = 0;  // Halved each round.
  void persist(Archive& archive) { archive.fields(1, label, count, activity); }
};

/// A cache entry for one text, found by hash, so that its label is not computed for each event.
struct Text {
  std::uint32_t entry = unplaced;
  std::uint32_t round = 0;
  std::uint64_t weight_this_round = 0;
};

}  // namespace

struct NamedCounters::Table {
  std::vector<Entry> entries{Entry{.label = std::string{other_names}}};
  std::deque<std::pair<std::uint64_t, std::uint64_t>> retired;  // A label's hash, and its total.
  boost::unordered_flat_map<std::uint64_t, Text> texts;
  Text* last = nullptr;  // A cache: names repeat, as in an exception storm or an allocating loop.
  std::uint64_t last_hash = 0;
  std::uint32_t round = 0;
  std::uint32_t observations = 0;
  std::uint64_t weight = 0;

  [[nodiscard]] std::uint32_t find(const std::string& label) const {
    const auto found = std::ranges::find(entries, label, &Entry::label);
    return found == entries.end() ? unplaced : static_cast<std::uint32_t>(found - entries.begin());
  }

  std::uint32_t place(std::string label, std::size_t limit, std::uint64_t activity) {
    if (const std::uint32_t known = find(label); known != unplaced || label == other_names) {
      return known;
    }
    Entry entry{.label = std::move(label), .activity = activity};
    const auto former =
        std::ranges::find(retired, stable_hash(entry.label), &decltype(retired)::value_type::first);
    if (former != retired.end()) {
      entry.count.total = former->second;
      retired.erase(former);
    }
    if (entries.size() <= limit) {
      entries.push_back(std::move(entry));
      return static_cast<std::uint32_t>(entries.size() - 1);
    }
    const auto quietest =
        std::ranges::min_element(entries.begin() + 1, entries.end(), {}, &Entry::activity);
    const auto index = static_cast<std::uint32_t>(quietest - entries.begin());
    retired.emplace_back(stable_hash(quietest->label), quietest->count.total);
    if (retired.size() > max_retired) {
      retired.pop_front();
    }
    *quietest = std::move(entry);
    for (auto& [hash, text] : texts) {
      text.entry = text.entry == index ? unplaced : text.entry;
    }
    return index;
  }

  /// Whether the text deserves its own series. Its amounts are compared with the average of the
  /// other observations, so that a single huge allocation qualifies too.
  [[nodiscard]] bool has_earned_place(const Text& text, std::uint64_t amount) const {
    // Avoids dividing by a variable, because this runs for every event of a name without a series.
    const std::uint64_t others = observations - 1;
    const std::uint64_t multiples = text.weight_this_round / weight_to_earn_a_place;
    return multiples * others >= std::max<std::uint64_t>(weight - amount, 1);
  }

  void start_round(std::size_t limit) {
    ++round;
    observations = 0;
    weight = 0;
    for (Entry& entry : entries) {
      entry.activity /= 2;
    }
    if (texts.size() > std::max(max_texts, 4 * limit)) {
      texts.clear();
      last = nullptr;
    }
  }
};

NamedCounters::NamedCounters(MetricSet& owner, const Metric& metric, Labeller labeller)
    : Instrument{owner, metric}, labeller_{labeller} {}

NamedCounters::~NamedCounters() = default;

void NamedCounters::add(Nanos time, std::string_view text, std::uint64_t amount) {
  if (!table_) {
    table_ = std::make_unique<Table>();
  }
  Table& table = *table_;
  const std::size_t limit = settings().names_per_metric;
  if (table.observations == round_length) {
    table.start_round(limit);
  }
  ++table.observations;
  table.weight += amount;

  if (const std::uint64_t hash = stable_hash(text);
      table.last == nullptr || hash != table.last_hash) {
    const auto [position, is_new] = table.texts.try_emplace(hash);
    table.last = &position->second;
    table.last_hash = hash;
    if (is_new) {
      const bool has_free_place = table.entries.size() <= limit / 2;
      table.last->entry =
          has_free_place ? table.place(labeller_(text), limit, 0) : table.find(labeller_(text));
    }
  }
  Text& known = *table.last;
  if (known.entry == unplaced) {
    const bool is_same_round = std::exchange(known.round, table.round) == table.round;
    known.weight_this_round = (is_same_round ? known.weight_this_round : 0) + amount;
    if (table.has_earned_place(known, amount)) {
      known.entry = table.place(labeller_(text), limit, known.weight_this_round);
    }
  }
  Entry& entry = table.entries[known.entry];
  entry.activity += amount;
  entry.count.add(time, amount, settings().window);
}

void NamedCounters::read(const Reading& reading, std::vector<Sample>& samples) const {
  if (!table_) {
    return;
  }
  for (const Entry& entry : table_->entries) {
    samples.push_back({.metric = &metric(),
                       .labels = {entry.label},
                       .value = static_cast<double>(entry.count.total),
                       .per_second = entry.count.recent.per_second(reading.window)});
  }
}

void NamedCounters::persist(Archive& archive) {
  bool used = table_ != nullptr;
  archive.fields(1, used);
  if (!used) {
    return;
  }
  if (!table_) {
    table_ = std::make_unique<Table>();
  }
  archive.fields(2, table_->entries);
  archive.packed(3, table_->retired);
  if (table_->entries.empty()) {
    table_.reset();
  }
}

}  // namespace clrtap::metrics
