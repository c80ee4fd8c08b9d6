// Boost.JSON is compiled here, once, so that Boost stays a header-only dependency.
#include <boost/json/src.hpp>
