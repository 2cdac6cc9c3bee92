// Groups states by a view: two states are in one class if the view's expressions have the same values in both.
#pragma once

#include "search/store/state_interner.hpp"
#include "support/budget.hpp"
#include "system/projection.hpp"

namespace vervet {

class ViewPartition {
 public:
  ViewPartition(const Presenter& presenter, const Projection& view, Budget& budget);

  /// Classes are numbered from 0, in the order in which they are first seen.
  /// Throws InputError if the view is an error in this state, and Stopped or std::bad_alloc at a limit.
  uint32_t class_of(const Word* state);
  /// The image of the state that was last given to `class_of`.
  const std::vector<Word>& last_image() const { return image_; }

 private:
  const Presenter& presenter_;
  const Projection& view_;
  const Budget& budget_;
  std::vector<Word> image_;
  StateInterner images_;
};

}  // namespace vervet
