// Ties a real object to a model file, so that the tests of `vervet test` can run on it in this process.
#pragma once

#include <map>
#include <vervet/detail/json.hpp>
#include <vervet/fixture.hpp>

namespace vervet::api {

/// Each test reads the file anew, as `vervet test` does.
struct Model {
  /// `constants` are new values, as for -D.
  explicit Model(std::string file, std::map<std::string, std::string> constants = {})
      : path(std::move(file)), defines(std::move(constants)) {}

  std::string path;
  std::map<std::string, std::string> defines;
};

/// Each means what the option of `vervet test` with its name does.
struct ModelTestOptions {
  std::optional<Monkey> monkey = {};
  std::optional<uint64_t> steps = {};
  /// A Cover, or any name that --cover takes.
  std::optional<std::variant<Cover, std::string>> cover = {};
  std::optional<std::string> view = {};
  std::optional<uint64_t> strength = {};
  std::optional<uint64_t> restart_cost = {};
  std::optional<uint32_t> max_length = {};
  std::optional<std::string> replay = {};
  std::optional<double> step_timeout = {};
  /// The default is the environment variable VERVET_SEED, or else a random seed.
  std::optional<uint64_t> seed = {};
  Limits limits = {};
  std::vector<std::string> excuse = {};
};

namespace detail {

/// The arguments of a request, in the order of the model's parameters.
using JsonArguments = boost::json::object;

struct ModelFixtureSpec : BasicFixtureSpec {
  using Options = ModelTestOptions;
  enum class Answer : uint8_t { Nothing, Bool, Other };
  struct Handler {
    Name name;
    size_t parameters = 0;
    Answer answer = Answer::Nothing;
    /// What the function returns is converted only if there is a place for it.
    std::function<void(void* object, const JsonArguments& arguments, Json* returned)> call;
  };

  Model model{""};
  size_t factory_parameters = 0;
  std::function<std::shared_ptr<void>(const JsonArguments& arguments)> make;
  std::vector<Handler> actions;
  /// One without a name gives a record of several variables.
  std::vector<Handler> comparisons;
  std::vector<Name> compared;
  std::vector<Handler> value_lists;
};

TestReport run_fixture(const ModelFixtureSpec& spec, const ModelTestOptions& options,
                       const std::source_location& where);

// These give the types of a function's parameters. Those of a member begin with its class.
template <class R, class... Given>
Types<std::remove_cvref_t<Given>...> parameters_of(const std::function<R(Given...)>*);
template <class R, class Class, class... Given>
Types<Class, std::remove_cvref_t<Given>...> member_parameters(R (Class::*)(Given...));
template <class R, class Class, class... Given>
Types<Class, std::remove_cvref_t<Given>...> member_parameters(R (Class::*)(Given...) const);

template <class F>
auto parameter_types() {
  if constexpr (std::is_member_function_pointer_v<F>) {
    return decltype(member_parameters(std::declval<F>()))();
  } else if constexpr (requires(F function) { std::function{function}; }) {
    using Function = decltype(std::function{std::declval<F>()});
    return decltype(parameters_of(std::declval<Function*>()))();
  } else {
    static_assert(as_bool<std::is_member_function_pointer_v<F>>,
                  "vervet: give each parameter a type, and not 'auto', since a model's arguments have none in C++");
    return Types<>();
  }
}

template <class... Given>
std::tuple<Given...> convert_arguments(const JsonArguments& arguments, Types<Given...> /*types*/) {
  return [&]<size_t... index>(std::index_sequence<index...>) {
    return std::tuple<Given...>{from_json<Given>(arguments.begin()[index].value())...};
  }(std::index_sequence_for<Given...>());
}

template <class Make>
auto make_with(const Make& make, const JsonArguments& arguments) {
  return std::apply(make, convert_arguments(arguments, parameter_types<Make>()));
}

template <class Object, class F, class... Given>
ModelFixtureSpec::Handler handler_with(Name name, F function, Types<Given...> types) {
  using Answer = ModelFixtureSpec::Answer;
  using R = Returned<F, Object, Given...>;
  constexpr Answer answer = std::is_void_v<R>         ? Answer::Nothing
                            : std::is_same_v<R, bool> ? Answer::Bool
                                                      : Answer::Other;
  const auto call = [=](void* object, const JsonArguments& arguments, [[maybe_unused]] Json* returned) {
    const std::tuple<Given...> list = convert_arguments(arguments, types);
    if constexpr (!std::is_void_v<R>) {
      const auto& value = call_with(function, list, *static_cast<Object*>(object));
      if (returned != nullptr) *returned = json_from(value);
    } else {
      call_with(function, list, *static_cast<Object*>(object));
    }
  };
  return {std::move(name), sizeof...(Given), answer, call};
}

template <class Object, class F>
ModelFixtureSpec::Handler handler_for(Name name, F function) {
  constexpr auto after_the_first = []<class First, class... Rest>(Types<First, Rest...>) { return Types<Rest...>(); };
  using Parameters = decltype(parameter_types<F>());
  if constexpr (std::is_invocable_v<decltype(after_the_first), Parameters>) {
    using Given = decltype(after_the_first(Parameters()));
    constexpr bool fits = []<class... Each>(Types<Each...>) { return Effect<F, Object, Each...>; }(Given());
    static_assert(fits, "vervet: this takes a function of (Object&), by reference, and then the model's arguments");
    if constexpr (fits) return handler_with<Object>(std::move(name), function, Given());
  } else {
    static_assert(std::is_invocable_v<decltype(after_the_first), Parameters>,
                  "vervet: this takes a function of (Object&), by reference, and then the model's arguments");
  }
}

}  // namespace detail

/// Names are those of the model. They, and the number of each action's parameters, are checked when a test starts.
template <class Object>
class Fixture<Model, Object> : public detail::BasicFixture<Fixture<Model, Object>, detail::ModelFixtureSpec, Object> {
 public:
  /// `make()`, or `make` with the arguments of `init`, gives a fresh object for each run.
  template <class Make>
  Fixture(Model model, Make make) {
    this->spec_.model = std::move(model);
    this->spec_.factory_parameters = []<class... Given>(detail::Types<Given...>) {
      return sizeof...(Given);
    }(detail::parameter_types<Make>());
    this->spec_.make = [make](const detail::JsonArguments& arguments) {
      return detail::create<Object>([&] { return detail::make_with(make, arguments); });
    };
  }

  /// `act(object, arguments...)` returns the `observed` arguments and then the result, as a tuple if there are several.
  /// If the action has none of those, `act` may return a bool that says whether the object accepted it.
  template <class F>
  Fixture& on(Name action, F act) {
    this->spec_.actions.push_back(detail::handler_for<Object>(std::move(action), act));
    return *this;
  }

  /// After every step, `read(object)` must equal this variable or `def`.
  template <class F>
  Fixture& compare(Name name, F read) {
    static_assert(detail::as_bool<detail::Reads<F, Object&>>,
                  "vervet: with a model, 'compare' takes a name and a function of the object");
    this->spec_.compared.push_back(name);
    if constexpr (detail::Reads<F, Object&>)
      this->spec_.comparisons.push_back(detail::handler_with<Object>(std::move(name), read, detail::Types<>()));
    return *this;
  }

  /// `read(object)` gives an aggregate, whose fields are named after variables. They are then all of one moment.
  template <class F>
  Fixture& compare(F read, const std::source_location& where = std::source_location::current()) {
    constexpr bool fits = requires { requires detail::Record<detail::Returned<F, Object>>; };
    static_assert(fits, "vervet: without a name, 'compare' takes a function of the object that returns an aggregate");
    if constexpr (fits) {
      for (const std::string& name : detail::field_names<detail::Returned<F, Object>>())
        this->spec_.compared.emplace_back(name, where);
      this->spec_.comparisons.push_back(detail::handler_with<Object>({"", where}, read, detail::Types<>()));
    }
    return *this;
  }

  /// `take(object, values)` tells each fresh object the random values of this `as` type, in a container.
  template <class F>
  Fixture& values_of(Name type, F take) {
    this->spec_.value_lists.push_back(detail::handler_for<Object>(std::move(type), take));
    return *this;
  }
};

template <class Make>
Fixture(Model, Make) -> Fixture<Model, decltype(detail::make_with(std::declval<Make>(), {}))>;

}  // namespace vervet::api
