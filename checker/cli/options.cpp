#include "cli/options.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/program_options.hpp>
#include <charconv>
#include <cmath>
#include <sstream>

#include "support/source.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

namespace po = boost::program_options;

/// What a validator throws. Boost adds the name of the option.
struct BadValue : po::error_with_option_name {
  BadValue(std::string kind, std::string text, std::string advice = {})
      : po::error_with_option_name(""), wanted(std::move(kind)), given(std::move(text)), hint(std::move(advice)) {}

  std::string wanted;
  std::string given;
  std::string hint;
};

/// A typed value with a validator of its own, since ranges and choices differ between options of one type.
template <class T>
class Validated : public po::typed_value<T> {
 public:
  using Validator = std::function<T(const std::string&)>;

  Validated(const std::string& value_name, Validator validator)
      : po::typed_value<T>(nullptr), validator_(std::move(validator)) {
    this->value_name(value_name);
  }

  void xparse(boost::any& stored, const std::vector<std::string>& tokens) const override {
    po::validators::check_first_occurrence(stored);
    stored = validator_(po::validators::get_single_string(tokens));
  }

 private:
  Validator validator_;
};

template <class T>
Binding validated(Field<std::optional<T>> field, const std::string& value_name,
                  const typename Validated<T>::Validator& validator) {
  return [=](Arguments& arguments) {
    return (new Validated<T>(value_name, validator))->notifier([&target = arguments.*field](const T& value) {
      target = value;
    });
  };
}

/// The whole of `text` as a finite number.
template <class T>
std::optional<T> parse_number(std::string_view text) {
  T value{};
  const auto [rest, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && rest == text.end() && std::isfinite(value) ? std::optional(value) : std::nullopt;
}

uint64_t validate_number(const std::string& given, uint64_t least, uint64_t most) {
  std::string digits = given;
  std::erase(digits, '_');
  const auto value = parse_number<uint64_t>(digits);
  if (value && *value >= least && *value <= most) return *value;
  throw BadValue(most == UINT64_MAX ? fmt::format("a whole number of {} or more", least)
                                    : fmt::format("a whole number from {} to {}", least, with_commas(most)),
                 given);
}

uint64_t validate_size(const std::string& given) {
  const std::string lower = boost::to_lower_copy(given);
  const size_t digits = std::min(lower.find_first_of(" bkmgt"), lower.size());
  double bytes = parse_number<double>(lower.substr(0, digits)).value_or(0);
  std::string_view unit = std::string_view(lower).substr(digits);
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  if (!unit.empty() && unit != "b") {
    const size_t power = std::string_view("kmgt").find(unit[0]);
    const bool is_known =
        power != std::string_view::npos && (unit.size() == 1 || unit.substr(1) == "b" || unit.substr(1) == "ib");
    bytes = is_known ? std::ldexp(bytes, static_cast<int>(10 * (power + 1))) : 0;
  }
  if (bytes < 1) throw BadValue("a size such as 512M or 2G", given);
  return static_cast<uint64_t>(std::min(bytes, 0x1p62));
}

/// A value that has parts, such as "2/4". `store` checks it, and writes the parts to their fields.
class Compound : public po::typed_value<std::vector<std::string>> {
 public:
  using Store = std::function<void(Arguments&, const std::string&)>;

  Compound(Arguments& arguments, Store store, bool repeats)
      : typed_value(nullptr), arguments_(arguments), store_(std::move(store)), repeats_(repeats) {}

  void xparse(boost::any& stored, const std::vector<std::string>& tokens) const override {
    if (!repeats_) po::validators::check_first_occurrence(stored);
    typed_value::xparse(stored, tokens);
    store_(arguments_, po::validators::get_single_string(tokens));
  }

 private:
  Arguments& arguments_;
  Store store_;
  bool repeats_;
};

Binding compound(const std::string& value_name, bool repeats, const Compound::Store& store) {
  return [=](Arguments& arguments) { return (new Compound(arguments, store, repeats))->value_name(value_name); };
}

std::vector<std::string> format_names(const std::vector<Format>& formats) {
  std::vector<std::string> words;
  words.reserve(formats.size());
  for (const Format format : formats) words.push_back(to_string(format));
  return words;
}

po::options_description bind_options(const Options& options, Arguments& arguments) {
  constexpr unsigned width = 110;
  po::options_description description(width, width - 34);
  for (const Option& option : options)
    description.add_options()(option.name.c_str(), option.value(arguments), option.help.c_str());
  return description;
}

InputError unknown_option(const std::string& word, const Options& options) {
  std::vector<std::string> known;
  for (const Option& option : options) known.push_back("--" + option.long_name());
  const std::string given = word.substr(0, word.find('='));
  const auto longer = std::ranges::find_if(known, [&](const std::string& name) { return name.starts_with(given); });
  return InputError(fmt::format("unknown option '{}'", given),
                    longer != known.end() ? fmt::format("did you mean '{}'?", *longer) : suggest(given, known));
}

}  // namespace

Binding flag(Field<bool> field) {
  return [=](Arguments& arguments) { return po::bool_switch(&(arguments.*field)); };
}

Binding text(Field<std::optional<std::string>> field, const std::string& value_name) {
  return validated(field, value_name, std::identity());
}

Binding names(Field<std::vector<std::string>> field) {
  return [=](Arguments& arguments) { return po::value(&(arguments.*field))->value_name("NAME"); };
}

Binding as_typed(const std::string& value_name, bool repeats) {
  return compound(value_name, repeats, [](Arguments&, const std::string&) {});
}

Binding defines(Field<Defines> field) {
  return compound("NAME=VALUE", true, [=](Arguments& arguments, const std::string& given) {
    const size_t sign = given.find('=');
    if (sign == std::string::npos || sign == 0) throw BadValue("NAME=VALUE", given);
    (arguments.*field)[given.substr(0, sign)] = given.substr(sign + 1);
  });
}

Binding number(Field<std::optional<uint64_t>> field, uint64_t least, uint64_t most) {
  return validated(field, "N", [=](const std::string& given) { return validate_number(given, least, most); });
}

Binding seconds(Field<std::optional<double>> field) {
  return validated(field, "SECONDS", [](const std::string& given) {
    const double value = parse_number<double>(given).value_or(0);
    if (value <= 0) throw BadValue("a number above 0", given);
    return value;
  });
}

Binding percentage(Field<std::optional<double>> field) {
  return validated(field, "PERCENT", [](const std::string& given) {
    const double value =
        parse_number<double>(given.substr(0, given.size() - (given.ends_with('%') ? 1 : 0))).value_or(-1);
    if (value < 0 || value > 100) throw BadValue("a percentage from 0 to 100", given);
    return value;
  });
}

Binding byte_size(Field<std::optional<uint64_t>> field) { return validated(field, "SIZE", validate_size); }

Binding seed_number(bool accepts_last) {
  return compound("S", false, [=](Arguments& arguments, const std::string& given) {
    arguments.seed_is_last = accepts_last && given == "last";
    if (!arguments.seed_is_last) arguments.seed = validate_number(given, 0, UINT64_MAX);
  });
}

Binding shard_number() {
  return compound("I/N", false, [](Arguments& arguments, const std::string& given) {
    const size_t slash = given.find('/');
    const uint32_t index = parse_number<uint32_t>(given.substr(0, slash)).value_or(0);
    const uint32_t count = slash == std::string::npos ? 0 : parse_number<uint32_t>(given.substr(slash + 1)).value_or(0);
    if (index == 0 || index > count) throw BadValue("I/N with I from 1 to N, as in 2/4", given);
    arguments.shard = Shard{index - 1, count};
  });
}

Binding report_files(const std::vector<Format>& formats) {
  return compound("FORMAT=FILE", true, [=](Arguments& arguments, const std::string& given) {
    const std::string name = given.substr(0, given.find('='));
    const auto format = std::ranges::find(formats, name, [](Format known) { return to_string(known); });
    if (format == formats.end() || name.size() + 1 >= given.size())
      throw BadValue("FORMAT=FILE", given, "the formats are " + in_words(format_names(formats)));
    arguments.reports.emplace_back(*format, given.substr(name.size() + 1));
  });
}

Binding one_of(const std::vector<std::string>& choices, const std::function<void(Arguments&, size_t)>& store,
               bool first_is_default) {
  const auto index_of = [=](const std::string& given) {
    const auto found = std::ranges::find(choices, given);
    if (found == choices.end()) throw BadValue("one of " + join(choices), given, suggest(given, choices));
    return static_cast<uint64_t>(found - choices.begin());
  };
  return [=](Arguments& arguments) {
    auto* value = new Validated<uint64_t>(join(choices, "|"), index_of);
    if (first_is_default) value->default_value(0, "");
    return value->notifier([store, &arguments](uint64_t index) { store(arguments, index); });
  };
}

Option format_option(const std::vector<Format>& formats, const std::string& help) {
  const auto store = [=](Arguments& arguments, size_t index) { arguments.format = formats[index]; };
  return {"format", one_of(format_names(formats), store, true), help};
}

Options joined(std::initializer_list<Options> groups) {
  Options all;
  for (const Options& group : groups) all.insert(all.end(), group.begin(), group.end());
  return all;
}

Arguments parse_arguments(const Options& options, std::span<const std::string> words) {
  Arguments arguments;
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) arguments.command.assign(dashes + 1, words.end());
  for (const Option& option : options) arguments.typed[option.long_name()] = {};
  const po::options_description description = bind_options(options, arguments);
  try {
    constexpr int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    const po::parsed_options parsed =
        po::command_line_parser({words.begin(), dashes}).options(description).style(style).run();
    po::variables_map values;
    po::store(parsed, values);
    po::notify(values);
    for (const po::option& given : parsed.options) {
      std::vector<std::string>& list = given.string_key.empty() ? arguments.files : arguments.typed[given.string_key];
      list.push_back(given.value.empty() ? "" : given.value[0]);
    }
  } catch (const BadValue& error) {
    const std::string name = error.get_option_name() == "--define" ? "-D" : error.get_option_name();
    throw InputError(fmt::format("{} takes {}, not '{}'", name, error.wanted, error.given), error.hint);
  } catch (const po::multiple_occurrences& error) {
    throw InputError(error.get_option_name() + " is given twice");
  } catch (const po::unknown_option& error) {
    throw unknown_option(error.get_option_name(), options);
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
  return arguments;
}

bool takes_a_value(const Option& option) {
  Arguments unused;
  return std::unique_ptr<po::value_semantic>(option.value(unused))->max_tokens() > 0;
}

std::string describe(const Options& options) {
  Arguments unused;
  return (std::ostringstream() << bind_options(options, unused)).str();
}

}  // namespace vervet::cli
