#include "cli/arguments.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/split.hpp>
#include <boost/program_options.hpp>
#include <charconv>
#include <cmath>
#include <sstream>

#include "support/source.hpp"
#include "support/text.hpp"

namespace vervet::cli {
namespace {

namespace po = boost::program_options;

std::string long_name(const Option& option) { return option.name.substr(0, option.name.find(',')); }

po::options_description description_of(const Options& options) {
  constexpr unsigned width = 110;
  po::options_description description(width, width - 34);
  for (const Option& option : options) {
    if (option.value.empty()) {
      description.add_options()(option.name.c_str(), option.help.c_str());
    } else {
      description.add_options()(option.name.c_str(), po::value<std::string>()->value_name(option.value),
                                option.help.c_str());
    }
  }
  return description;
}

std::vector<po::option> parse(const Options& options, const std::vector<std::string>& words) {
  const po::options_description description = description_of(options);
  try {
    constexpr int style = po::command_line_style::unix_style & ~po::command_line_style::allow_guessing;
    return po::command_line_parser(words).options(description).style(style).run().options;
  } catch (const po::unknown_option& error) {
    std::vector<std::string> known;
    for (const Option& option : options) known.push_back("--" + long_name(option));
    const std::string given = error.get_option_name().substr(0, error.get_option_name().find('='));
    const auto longer = std::ranges::find_if(known, [&](const std::string& name) { return name.starts_with(given); });
    throw InputError(fmt::format("unknown option '{}'", given),
                     longer != known.end() ? fmt::format("did you mean '{}'?", *longer) : suggest(given, known));
  } catch (const po::error& error) {
    throw InputError(error.what());
  }
}

[[noreturn]] void refuse(const std::string& name, const std::string& given, const std::string& wanted,
                         std::string hint = {}) {
  throw InputError(fmt::format("--{} takes {}, not '{}'", name, wanted, given), std::move(hint));
}

/// The positive number that `text` starts with, which it removes, or 0.
double take_amount(std::string_view& text) {
  double amount = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), amount);
  text.remove_prefix(static_cast<size_t>(end - text.data()));
  return error == std::errc() && std::isfinite(amount) && amount > 0 ? amount : 0;
}

}  // namespace

Arguments::Arguments(const Options& options, std::span<const std::string> all_words)
    : words(all_words.begin(), all_words.end()) {
  const auto dashes = std::ranges::find(words, "--");
  if (dashes != words.end()) command.assign(dashes + 1, words.end());
  for (const po::option& given : parse(options, {words.begin(), dashes})) {
    auto& values = given.string_key.empty() ? files : values_[given.string_key];
    values.push_back(given.value.empty() ? "" : given.value[0]);
  }
  for (const Option& option : options) {
    const std::string name = long_name(option);
    if (!option.repeats && all(name).size() > 1) throw InputError(fmt::format("--{} is given twice", name));
    if (option.value.find('|') == std::string::npos) continue;
    std::vector<std::string> choices;
    boost::split(choices, option.value, [](char c) { return c == '|'; });
    defaults_[name] = choices[0];
    if (std::ranges::count(choices, choice(name)) == 0)
      refuse(name, choice(name), "one of " + join(choices), suggest(choice(name), choices));
  }
}

std::vector<std::string> Arguments::all(const std::string& name) const {
  return has(name) ? values_.at(name) : std::vector<std::string>{};
}

std::optional<std::string> Arguments::text(const std::string& name) const {
  return has(name) ? std::optional(values_.at(name).back()) : std::nullopt;
}

std::optional<uint64_t> Arguments::number(const std::string& name, uint64_t least, uint64_t most) const {
  if (!has(name)) return std::nullopt;
  const std::string& given = values_.at(name).back();
  std::string digits = given;
  std::erase(digits, '_');
  uint64_t value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  if (error == std::errc() && end == digits.data() + digits.size() && value >= least && value <= most) return value;
  refuse(name, given,
         most == UINT64_MAX ? fmt::format("a whole number of {} or more", least)
                            : fmt::format("a whole number from {} to {}", least, with_commas(most)));
}

std::optional<double> Arguments::amount(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  std::string_view rest = values_.at(name).back();
  const double value = take_amount(rest);
  if (value == 0 || !rest.empty()) refuse(name, values_.at(name).back(), "a number above 0");
  return value;
}

std::optional<size_t> Arguments::bytes(const std::string& name) const {
  if (!has(name)) return std::nullopt;
  const std::string given = boost::to_lower_copy(values_.at(name).back());
  std::string_view unit = given;
  double value = take_amount(unit);
  if (unit.starts_with(' ')) unit.remove_prefix(1);
  if (const size_t power = unit.empty() ? std::string_view::npos : std::string_view("kmgt").find(unit[0]);
      power != std::string_view::npos) {
    value = std::ldexp(value, static_cast<int>(10 * (power + 1)));
    unit.remove_prefix(unit.substr(1) == "ib" ? 2 : 1);
  }
  if (value < 1 || (!unit.empty() && unit != "b")) refuse(name, values_.at(name).back(), "a size such as 512M or 2G");
  return static_cast<size_t>(std::min(value, 0x1p62));
}

void Arguments::exclude(const std::string& name, const std::string& other, std::string_view reason) const {
  if (has(name) && has(other))
    throw InputError(fmt::format("--{} and --{} do not work together: {}", name, other, reason));
}

std::string describe(const Options& options) { return (std::ostringstream() << description_of(options)).str(); }

}  // namespace vervet::cli
