#include "search/view_partition.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "support/text.hpp"

namespace vervet {

ViewPartition::ViewPartition(const Presenter& presenter, const Projection& view, Budget& budget)
    : presenter_(presenter),
      view_(view),
      budget_(budget),
      image_(std::max<size_t>(1, view.words())),
      images_(64 * image_.size(), budget.memory()) {}

uint32_t ViewPartition::class_of(const Word* state) {
  std::ranges::fill(image_, 0);
  const std::optional<Fault> fault = view_.project(state, image_.data(), &budget_.stop_flag());
  budget_.throw_if_stopped();
  if (fault) {
    throw InputError(fault->where, fmt::format("the view is an error where {}: {}",
                                               join(list_fields(presenter_.show_state(state))), fault->message));
  }
  return number_of(images_.intern(image_.data()));
}

}  // namespace vervet
