#include "sources/lttng/control/sizes.hpp"

#include <bit>
#include <random>

#include "unit/catch.hpp"

namespace clrtap::lttng::sizes_test {

TEST_CASE("on a roomy host the ring holds 30 s of a busy app, however many CPUs are possible") {
  const std::uint64_t running = GENERATE(1U, 2U, 6U, 24U, 128U);
  const Room room{.possible_cpus = 128, .running_cpus = running};
  const Sizes sizes = sizes_for({}, room);
  const std::uint64_t kept = sizes.ring() - sizes.ring_file_size;
  CHECK(kept * std::min<std::uint64_t>(running, 12) >= std::uint64_t{30} * 10'000 * 130);
  CHECK(sizes.ring() * running <= 512 * mebibyte);
  CHECK(sizes.buffer() * room.possible_cpus == 64 * mebibyte);
}

TEST_CASE("a session fits beside its successor on any host, and then stays as it is") {
  std::mt19937_64 random{1};  // NOLINT(cert-*): seeded on purpose
  const auto between = [&](std::uint64_t least, std::uint64_t most) {
    return std::uniform_int_distribution{least, most}(random);
  };
  for (int host = 0; host < 2000; ++host) {
    Room room{.possible_cpus = between(1, 64), .users = between(0, 40)};
    room.running_cpus = between(1, room.possible_cpus);
    const std::uint64_t streams = std::max<std::uint64_t>(room.users, 8) * room.possible_cpus;
    const std::uint64_t total = (streams * mebibyte / 2) << between(0, 10);
    room.buffers = room.ring = Space{total};
    Settings settings;
    if (host % 2 == 0) {
      settings.buffer_size = mebibyte << between(0, 10);
      settings.ring_size = mebibyte << between(0, 12);
    }
    CAPTURE(host);

    const Sizes sizes = sizes_for(settings, room);
    REQUIRE(std::has_single_bit(sizes.sub_buffer_size));
    REQUIRE(std::has_single_bit(sizes.sub_buffer_count));
    REQUIRE(sizes.ring_file_size >= sizes.sub_buffer_size);
    const std::uint64_t buffers = room.users * sizes.shared_memory_per_user(room);
    const std::uint64_t rings = room.users * room.running_cpus * sizes.ring();
    REQUIRE(rings <= total / 2);

    room.buffers = Space{total - buffers, buffers};
    room.ring = Space{total - rings, rings};
    REQUIRE(fits_now(sizes_for(settings, room), room));
    REQUIRE_FALSE(is_too_large(sizes, settings, room));
    REQUIRE_FALSE(is_too_small(sizes, settings, room));
  }
}

}  // namespace clrtap::lttng::sizes_test
