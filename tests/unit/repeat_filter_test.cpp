#include "base/repeat_filter.hpp"

#include "unit/catch.hpp"

namespace clrtap::testing::repeats {

TEST_CASE("each line of a flood is logged, mentioned later or counted as dropped") {
  RepeatFilter filter;
  for (std::size_t index = 0; index < RepeatFilter::max_lines + 50; ++index) {
    filter.pass(std::to_string(index), 0);
  }
  CHECK(filter.take_dropped() == 50);

  CHECK_FALSE(filter.pass("0", second));
  CHECK_FALSE(filter.pass("1", second));
  CHECK(filter.pass("0", minute) == "0 (and 1 times before)");
  CHECK(filter.take_dropped() == 0);

  // Making room for this one forgets that "1" was held back.
  CHECK(filter.pass("new", minute) == "new");
  CHECK(filter.take_dropped() == 1);
}

}  // namespace clrtap::testing::repeats
