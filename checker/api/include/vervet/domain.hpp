// The finite sets of values that the parameters of actions and properties range over.
#pragma once

#include <initializer_list>
#include <memory>
#include <vervet/detail/identity.hpp>
#include <vervet/detail/showing.hpp>
#include <vervet/report.hpp>

namespace vervet::api {

namespace detail {

/// This limits all actions together, and also each domain.
inline constexpr uint64_t most_argument_lists = uint64_t{1} << 24;

struct ParameterSpec {
  std::string name;
  size_t size = 0;
  std::function<void(uint32_t rank, Value& out)> show;
};
using ParameterSpecs = std::vector<ParameterSpec>;

/// Throws Misuse past the limit.
uint32_t count_lists(const Name& name, const ParameterSpecs& parameters, uint64_t limit = most_argument_lists);
/// Returns text such as "name(1, Red)".
std::string call_text(const std::string& name, const ParameterSpecs& parameters, uint32_t list);

/// A std::vector<bool> gives no references to its elements, so values are wrapped in this.
template <class T>
struct Boxed {
  T value;
};

/// A literal stands for the string that it spells.
template <class T>
using Stored = std::conditional_t<std::is_same_v<std::decay_t<T>, const char*>, std::string, std::decay_t<T>>;

template <class T>
concept Iterable = requires(const T& items) { std::begin(items) != std::end(items); };

}  // namespace detail

template <class T>
class Domain {
 public:
  using value_type = T;

  template <detail::Iterable Items>
  explicit Domain(const Items& items) {
    std::vector<detail::Boxed<T>> boxed;
    for (const auto& item : items) boxed.push_back({T(item)});
    values_ = std::make_shared<const std::vector<detail::Boxed<T>>>(std::move(boxed));
  }

  /// Names the parameter in JSON reports, where it is otherwise "arg1", "arg2", …
  Domain named(std::string name) const {
    Domain copy = *this;
    copy.name_ = std::move(name);
    return copy;
  }

  const std::string& name() const { return name_; }
  size_t size() const { return values_->size(); }
  const T& operator[](size_t rank) const { return (*values_)[rank].value; }

 private:
  std::string name_;
  std::shared_ptr<const std::vector<detail::Boxed<T>>> values_;
};

template <class T>
Domain<detail::Stored<T>> values(std::initializer_list<T> items) {
  return Domain<detail::Stored<T>>(items);
}

/// Integers, or the members of an enum, with both ends included.
template <class Low, class High>
auto range(Low low, High high, const std::source_location& where = std::source_location::current()) {
  constexpr bool fits = requires {
    requires std::is_integral_v<std::common_type_t<Low, High>> || std::is_enum_v<std::common_type_t<Low, High>>;
  };
  static_assert(fits, "vervet: the ends of a range are two integers, or two members of one enum");
  using T = typename std::conditional_t<fits, std::common_type<Low, High>, std::type_identity<int>>::type;
  // NOLINTBEGIN(bugprone-signed-char-misuse): a char counts with its sign
  const auto first = static_cast<__int128_t>(low);
  const auto last = static_cast<__int128_t>(high);
  // NOLINTEND(bugprone-signed-char-misuse)
  if (last - first >= detail::most_argument_lists) throw Misuse(where, "a range has at most 16,777,216 values");
  std::vector<T> items;
  for (auto number = first; number <= last; ++number) items.push_back(static_cast<T>(number));
  return Domain<T>(items);
}

namespace detail {

template <class T>
concept DomainLike = is_a<T, Domain> || Iterable<T>;

template <DomainLike T>
auto as_domain(const T& source) {
  if constexpr (is_a<T, Domain>) {
    return source;
  } else if constexpr (std::is_same_v<std::remove_extent_t<T>, char>) {
    // A string literal stands for its characters, without the terminating zero.
    return Domain<char>(std::string_view(source, sizeof source - (source[sizeof source - 1] == 0 ? 1 : 0)));
  } else {
    return Domain<Stored<ElementOf<T>>>(source);
  }
}

/// Every list of one value from each domain, numbered as the engines number them: the first is the most significant.
template <class... T>
class Arguments {
 public:
  /// Small values are copies, which the compiler can keep in registers.
  using List = std::tuple<std::conditional_t<std::is_scalar_v<T>, const T, const T&>...>;

  explicit Arguments(Domain<T>... domains) : domains_(std::move(domains)...) {}

  List operator[](uint32_t list) const { return at(list, std::index_sequence_for<T...>()); }

  /// Returns the number of the list with these values, if each is in its domain.
  std::optional<uint32_t> find(const T&... wanted) const {
    size_t list = 0;
    [[maybe_unused]] const auto locate = [&](const auto& domain, const auto& value) {
      size_t rank = 0;
      while (rank < domain.size() && !matches(domain[rank], value)) ++rank;
      list = (list * domain.size()) + rank;
      return rank < domain.size();
    };
    const bool found = std::apply([&](const auto&... domain) { return (locate(domain, wanted) && ...); }, domains_);
    return found ? std::optional(static_cast<uint32_t>(list)) : std::nullopt;
  }

  ParameterSpecs specs() const {
    return std::apply([](const auto&... domain) { return ParameterSpecs{spec_of(domain)...}; }, domains_);
  }

 private:
  template <class U>
  static ParameterSpec spec_of(const Domain<U>& domain) {
    return {domain.name(), domain.size(), [domain](uint32_t rank, Value& out) { show(domain[rank], out); }};
  }

  template <size_t... Index>
  List at(uint32_t list, std::index_sequence<Index...>) const {
    const std::array<uint32_t, sizeof...(T) + 1> sizes{static_cast<uint32_t>(std::get<Index>(domains_).size())...};
    [[maybe_unused]] std::array<uint32_t, sizeof...(T) + 1> ranks{list};
    for (size_t i = sizeof...(T); i > 1; --i) {
      ranks[i - 1] = ranks[0] % sizes[i - 1];
      ranks[0] /= sizes[i - 1];
    }
    return List(std::get<Index>(domains_)[ranks[Index]]...);
  }

  std::tuple<Domain<T>...> domains_;
};

template <class... Source>
auto arguments_from(const Source&... sources) {
  static_assert(as_bool<(DomainLike<Source> && ...)>,
                "vervet: each parameter is a domain: vervet::range(0, 9), vervet::values({a, b}) or a container");
  if constexpr ((DomainLike<Source> && ...)) {
    return Arguments<typename decltype(as_domain(sources))::value_type...>(as_domain(sources)...);
  } else {
    return Arguments<>();
  }
}

/// Calls `use(arguments, last)` for a declaration whose domains come before its last argument.
template <class Use, class... Each>
auto with_domains(const Use& use, const Each&... each) {
  static_assert(sizeof...(Each) > 0, "vervet: the name must be followed by a function or a formula");
  if constexpr (sizeof...(Each) > 0) {
    const std::tuple<const Each&...> all(each...);
    return [&]<size_t... Index>(std::index_sequence<Index...>) {
      return use(arguments_from(std::get<Index>(all)...), std::get<sizeof...(Index)>(all));
    }(std::make_index_sequence<sizeof...(Each) - 1>());
  }
}

}  // namespace detail
}  // namespace vervet::api
