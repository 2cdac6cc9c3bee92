#include "testing/conformance/hidden_steps.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/trim.hpp>

#include "support/text.hpp"

namespace vervet::testing {
namespace {

/// Splits at each separator that is outside brackets.
std::vector<std::string> split_outside_brackets(std::string_view text, std::span<const std::string_view> separators) {
  std::vector<std::string> parts(1);
  for (int depth = 0; !text.empty();) {
    const auto found = std::ranges::find_if(separators, [&](std::string_view one) { return text.starts_with(one); });
    if (depth == 0 && found != separators.end()) {
      parts.emplace_back();
      text.remove_prefix(found->size());
      continue;
    }
    if (std::string_view("([{").find(text[0]) != std::string_view::npos) ++depth;
    if (std::string_view(")]}").find(text[0]) != std::string_view::npos) --depth;
    parts.back() += text[0];
    text.remove_prefix(1);
  }
  for (std::string& part : parts) boost::algorithm::trim(part);
  return parts;
}

/// Returns nothing for `_`.
std::optional<uint32_t> rank_in_pattern(const ActionInfo& action, const Parameter& parameter, const std::string& text) {
  if (text == "_") return std::nullopt;
  for (uint32_t rank = 0; rank < parameter.size && !parameter.is_slot; ++rank) {
    if (to_string(parameter.value(rank)) == text) return rank;
  }
  throw InputError(
      fmt::format("--hidden: '{}' is not a value of the parameter '{}' of {}", text, parameter.name, action.name),
      parameter.is_slot ? "a member of a collection can only be '_' here" : "write it as a trace does, or write '_'");
}

void mark_alternative(const ModelSignature& signature, const std::string& alternative, std::vector<bool>& is_matched) {
  static constexpr std::array<std::string_view, 1> comma{","};
  const size_t open = alternative.ends_with(')') ? alternative.find('(') : std::string::npos;
  const std::string name = boost::algorithm::trim_copy(alternative.substr(0, open));
  std::vector<std::string> arguments;
  if (open != std::string::npos)
    arguments = split_outside_brackets(alternative.substr(open + 1, alternative.size() - open - 2), comma);
  std::vector<std::string> names;
  for (const ActionInfo& action : signature.actions) {
    if (signature.is_start(action)) continue;
    names.push_back(action.name);
    if (action.name != name) continue;
    if (!arguments.empty() && arguments.size() != action.parameters.size())
      throw InputError(fmt::format("--hidden: {} takes {}", name, counted(action.parameters.size(), "argument")));
    std::vector<std::optional<uint32_t>> wanted(action.parameters.size());
    for (size_t i = 0; i < arguments.size(); ++i)
      wanted[i] = rank_in_pattern(action, action.parameters[i], arguments[i]);
    const auto fits = [](std::optional<uint32_t> one, uint32_t rank) { return !one || *one == rank; };
    for (uint32_t step = action.steps.begin; step < action.steps.end; ++step) {
      if (arguments.empty() || std::ranges::equal(wanted, argument_ranks(action, StepId{step}), fits))
        is_matched[step] = true;
    }
  }
  if (std::ranges::count(names, name) == 0)
    throw InputError(fmt::format("--hidden: the model has no action '{}'", name), suggest(name, names));
}

}  // namespace

std::vector<Range> hidden_steps(const ModelSignature& signature, std::span<const std::string> patterns) {
  static constexpr std::array<std::string_view, 2> separators{" or ", ","};
  std::vector<bool> is_hidden(signature.steps.end);
  for (const std::string& pattern : patterns) {
    const bool is_negated = pattern.starts_with("not ");
    std::vector<bool> is_matched(signature.steps.end);
    for (const std::string& alternative : split_outside_brackets(pattern.substr(is_negated ? 4 : 0), separators))
      mark_alternative(signature, alternative, is_matched);
    for (uint32_t step = signature.steps.begin; step < signature.steps.end; ++step)
      is_hidden[step] = is_hidden[step] || is_matched[step] != is_negated;
  }
  std::vector<Range> hidden;
  for (const ActionInfo& action : signature.actions) {
    for (uint32_t step = action.steps.begin; step < action.steps.end; ++step) {
      if (!is_hidden[step] && !action.traits.is_spontaneous) continue;
      if (hidden.empty() || hidden.back().end != step) hidden.push_back({step, step});
      ++hidden.back().end;
    }
  }
  return hidden;
}

}  // namespace vervet::testing
