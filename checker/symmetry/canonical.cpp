// Sorting the points by colour nearly always settles a state. Where points that are linked with each other still tie,
// each in turn gets a colour of its own and the rest are refined again; the least state at the leaves of that tree is
// the answer. Two equal leaves show a renaming that keeps the state, which spares the rest of the later one's branch.
// This is the scheme of McKay's "Practical graph isomorphism" (1981).
#include "symmetry/canonical.hpp"

#include <algorithm>

#include "symmetry/colouring.hpp"

namespace vervet::symmetry {
namespace {

class TreeSearch final : public Canonicaliser {
 public:
  TreeSearch(const Layout& layout, const std::atomic<bool>* stop)
      : layout_(layout),
        stop_(stop),
        colouring_(layout),
        state_(layout.words + 1),
        image_(state_),
        swap_(layout.group.nowhere() + 1) {}

  void canonicalise(Word* states, size_t count) override {
    const size_t words = layout_.words;
    for (Word* state = states; state != states + (count * words); state += words) {
      for (size_t i = 0; i < words; ++i) state_[i] = state[i];
      colouring_.start(state_.data());
      colouring_.find_knot(knot_);
      if (knot_.empty()) {
        layout_.rename(state_.data(), colouring_.sorting(), image_.data());
      } else {
        search_tree();
      }
      for (size_t i = 0; i < words; ++i) state[i] = image_[i];
    }
  }

 private:
  struct Leaf {
    std::vector<Word> image;
    /// The points that were singled out on the way, and what they became.
    std::vector<uint32_t> path;
    std::vector<int64_t> renamed_path;
  };
  static constexpr size_t go_on = SIZE_MAX;

  void search_tree() {
    leaf_count_ = 0;
    path_.clear();
    descend();
    const std::span leaves(leaves_.data(), leaf_count_);
    image_ = leaves.empty() ? state_ : std::ranges::min_element(leaves, {}, &Leaf::image)->image;
  }

  /// Returns the length of the path at which the search goes on, if that spares some of it.
  size_t descend() {
    for (; !knot_.empty(); colouring_.find_knot(knot_)) {
      if (stop_ != nullptr && stop_->load(std::memory_order_relaxed)) return 0;
      if (!std::all_of(knot_.begin() + 1, knot_.end(), [&](uint32_t point) { return are_twins(knot_[0], point); }))
        return branch();
      for (const uint32_t point : knot_) single_out(point);
      colouring_.refine();
    }
    return reach_leaf();
  }

  size_t branch() {
    const std::vector<uint32_t> knot = knot_;
    const Colours colours = colouring_.colours;
    const size_t depth = path_.size();
    for (const uint32_t point : knot) {
      if (point != knot[0] && are_twins(knot[0], point)) continue;
      colouring_.colours = colours;
      path_.resize(depth);
      single_out(point);
      colouring_.refine();
      colouring_.find_knot(knot_);
      if (const size_t resume_at = descend(); resume_at < depth) return resume_at;
    }
    return go_on;
  }

  void single_out(uint32_t point) {
    path_.push_back(point);
    colouring_.colours[point] = scramble(colouring_.colours[point] + path_.size());
  }

  /// Whether swapping two points leaves the state as it is.
  bool are_twins(uint32_t a, uint32_t b) {
    swap_[a] = int64_t{b} - a;
    swap_[b] = -swap_[a];
    layout_.rename(state_.data(), swap_, image_.data());
    swap_[a] = swap_[b] = 0;
    return image_ == state_;
  }

  size_t reach_leaf() {
    if (leaf_count_ == leaves_.size()) leaves_.push_back({.image = state_});
    Leaf& leaf = leaves_[leaf_count_];
    layout_.rename(state_.data(), colouring_.sorting(), leaf.image.data());
    leaf.path = path_;
    leaf.renamed_path.clear();
    for (const uint32_t point : path_) leaf.renamed_path.push_back(point + colouring_.sorting()[point]);
    for (const Leaf& earlier : std::span(leaves_).first(leaf_count_)) {
      if (earlier.image != leaf.image) continue;
      const auto fork = std::ranges::mismatch(leaf.path, earlier.path).in1 - leaf.path.begin();
      const auto alike = std::ranges::mismatch(leaf.renamed_path, earlier.renamed_path).in1 - leaf.renamed_path.begin();
      if (alike > fork) return static_cast<size_t>(fork);
    }
    ++leaf_count_;
    return go_on;
  }

  const Layout& layout_;
  const std::atomic<bool>* stop_;
  Colouring colouring_;
  std::vector<Word> state_;
  std::vector<Word> image_;
  Renaming swap_;
  std::vector<uint32_t> knot_;
  std::vector<uint32_t> path_;
  /// Those past the count are kept for their memory.
  std::vector<Leaf> leaves_;
  size_t leaf_count_ = 0;
};

}  // namespace

std::unique_ptr<Canonicaliser> make_canonicaliser(const Layout& layout, const std::atomic<bool>* stop) {
  return std::make_unique<TreeSearch>(layout, stop);
}

}  // namespace vervet::symmetry
