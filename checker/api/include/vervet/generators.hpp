// Seeded values for tests. A seed gives the same values with every compiler, platform and release.
//
// A generator is any object with `T operator()(Dice&) const`. To have its values shrunk, it also has
// `std::vector<T> simpler(const T&) const`, simplest first, and `T nearest(const T&) const`, a value that it could
// give.
#pragma once

#include <memory>
#include <vervet/domain.hpp>

namespace vervet {
class Random;
}

namespace vervet::api {

/// `given`, or else VERVET_SEED from the environment, or else a new one.
uint64_t choose_seed(std::optional<uint64_t> given = std::nullopt);

namespace detail {
/// `simplest`, and then numbers ever closer to `value`.
std::vector<int64_t> simpler_numbers(int64_t value, int64_t simplest);
}  // namespace detail

class Dice {
 public:
  explicit Dice(uint64_t seed);
  Dice(const Dice&) = delete;
  Dice& operator=(const Dice&) = delete;
  ~Dice();

  /// Evenly from 0 up to, and without, `limit`.
  uint64_t below(uint64_t limit);

 private:
  template <class T>
  friend class Number;
  friend class Text;

  int64_t number(int64_t low, int64_t high);

  std::unique_ptr<Random> random_;
};

template <class T>
class Number {
 public:
  Number(T low, T high) : low_(low), high_(high) {}

  T operator()(Dice& dice) const { return raised(dice.number(lowered(low_), lowered(high_))); }

  T nearest(T value) const { return value < low_ ? low_ : value > high_ ? high_ : value; }

  /// Zero, or the end that is nearest to it, then ever closer to the value.
  std::vector<T> simpler(T value) const {
    std::vector<T> candidates;
    for (const int64_t each : detail::simpler_numbers(lowered(value), lowered(nearest(0))))
      candidates.push_back(raised(each));
    return candidates;
  }

 private:
  // The top half of 64 unsigned bits is reached by moving the whole range down.
  uint64_t shift() const { return std::cmp_greater(+high_, INT64_MAX) ? uint64_t{1} << 63 : 0; }
  int64_t lowered(T value) const { return static_cast<int64_t>(static_cast<uint64_t>(value) - shift()); }
  T raised(int64_t value) const { return static_cast<T>(static_cast<uint64_t>(value) + shift()); }

  T low_;
  T high_;
};

/// Both ends are included. Half the values are edge cases: an end, zero, a power of two, or next to one of those.
template <class Low, class High>
auto number(Low low, High high, const std::source_location& where = std::source_location::current()) {
  static_assert(detail::Integer<Low> && detail::Integer<High>, "vervet: the ends of a number's range are integers");
  using T = std::common_type_t<Low, High>;
  if (std::cmp_less(+high, +low)) throw Misuse(where, "this range of numbers is empty");
  if (std::is_unsigned_v<T> && std::cmp_less(+low, 0)) throw Misuse(where, "an unsigned range cannot go below zero");
  return Number<T>(static_cast<T>(low), static_cast<T>(high));
}

/// Valid UTF-8. Lengths count code points, and favour their ends.
class Text {
 public:
  /// An empty alphabet stands for Unicode.
  Text(std::u32string alphabet, size_t shortest, size_t longest, const std::source_location& where);

  std::string operator()(Dice& dice) const;
  std::string nearest(const std::string& value) const;
  std::vector<std::string> simpler(const std::string& value) const;

 private:
  char32_t simplest() const { return alphabet_.empty() ? U'a' : alphabet_[0]; }

  std::u32string alphabet_;
  size_t shortest_;
  size_t longest_;
};

/// The alphabet may hold ranges, as in "a-z0-9_".
Text text(std::string_view alphabet, size_t shortest, size_t longest,
          const std::source_location& where = std::source_location::current());
/// From many scripts, with combining marks and characters beyond the BMP.
Text unicode(size_t shortest, size_t longest, const std::source_location& where = std::source_location::current());

template <class T>
class OneOf {
 public:
  explicit OneOf(Domain<T> choices) : choices_(std::move(choices)) {}

  T operator()(Dice& dice) const { return choices_[dice.below(choices_.size())]; }
  T nearest(const T& value) const { return rank_of(value) < choices_.size() ? value : choices_[0]; }

  /// Earlier choices are simpler.
  std::vector<T> simpler(const T& value) const {
    std::vector<T> candidates;
    for (const size_t rank : Number<size_t>(0, choices_.size() - 1).simpler(rank_of(value))) {
      candidates.push_back(choices_[rank]);
    }
    return candidates;
  }

 private:
  size_t rank_of(const T& value) const {
    size_t rank = 0;
    while (rank < choices_.size() && !detail::matches(choices_[rank], value)) ++rank;
    return rank;
  }

  Domain<T> choices_;
};

/// Evenly from a domain or a container.
template <detail::DomainLike Choices>
auto one_of(const Choices& choices, const std::source_location& where = std::source_location::current()) {
  auto domain = detail::as_domain(choices);
  if (domain.size() == 0) throw Misuse(where, "there is nothing to choose from");
  return OneOf(std::move(domain));
}
template <class T>
auto one_of(std::initializer_list<T> choices, const std::source_location& where = std::source_location::current()) {
  return one_of(values(choices), where);
}

}  // namespace vervet::api
