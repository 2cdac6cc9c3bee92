// The kinds of option. Each binds a name to a field of Arguments, and Boost.Program_options checks the value and stores
// it there. To add an option, add a field to Arguments and one line to the command's list.
#pragma once

#include <functional>
#include <span>

#include "cli/arguments.hpp"

namespace boost::program_options {
class value_semantic;
}

namespace vervet::cli {

template <class T>
using Field = T Arguments::*;
/// Makes Boost's description of a value, which stores into these arguments.
using Binding = std::function<boost::program_options::value_semantic*(Arguments&)>;

struct Option {
  /// The name without its dashes. "define,D" has a short form too.
  std::string name;
  Binding value;
  std::string help;

  std::string long_name() const { return name.substr(0, name.find(',')); }
};
using Options = std::vector<Option>;

Binding flag(Field<bool> field);
Binding text(Field<std::optional<std::string>> field, const std::string& value_name);
/// The option may be given many times.
Binding names(Field<std::vector<std::string>> field);
/// The values are kept only in `Arguments::typed`.
Binding as_typed(const std::string& value_name, bool repeats);
Binding defines(Field<Defines> field);
Binding number(Field<std::optional<uint64_t>> field, uint64_t least = 0, uint64_t most = UINT64_MAX);
Binding seconds(Field<std::optional<double>> field);
Binding percentage(Field<std::optional<double>> field);
Binding byte_size(Field<std::optional<uint64_t>> field);
Binding seed_number(bool accepts_last);
Binding shard_number();
Binding report_files(const std::vector<Format>& formats);

/// Passes the index of the chosen name to `store`.
Binding one_of(const std::vector<std::string>& choices, const std::function<void(Arguments&, size_t)>& store,
               bool first_is_default);
/// Without the option, the field keeps its default.
template <class T, class Owner>
Binding choice(T Owner::* field, const std::vector<std::pair<std::string, std::type_identity_t<T>>>& choices) {
  std::vector<std::string> words;
  words.reserve(choices.size());
  for (const auto& [word, value] : choices) words.push_back(word);
  return one_of(words, [=](Arguments& arguments, size_t index) { arguments.*field = choices[index].second; }, false);
}

/// The first format is the default.
Option format_option(const std::vector<Format>& formats, const std::string& help);
Options joined(std::initializer_list<Options> groups);

/// Throws InputError for an unknown option, or a value that is not of its kind.
Arguments parse_arguments(const Options& options, std::span<const std::string> words);
bool takes_a_value(const Option& option);
/// The list that --help shows.
std::string describe(const Options& options);

}  // namespace vervet::cli
