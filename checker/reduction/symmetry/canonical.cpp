// Sorting the points by colour nearly always settles a state. Where points that are linked with each other still tie,
// each in turn gets a colour of its own and the rest are refined again; the least state at the leaves of that tree is
// the answer. Two equal leaves show a renaming that keeps the state, which spares the rest of the later one's branch,
// and every branch that it maps onto one already searched.
// This is the scheme of McKay's "Practical graph isomorphism" (1981).
#include "reduction/symmetry/canonical.hpp"

#include <algorithm>
#include <numeric>

#include "reduction/symmetry/colouring.hpp"
#include "reduction/symmetry/lane_sorter.hpp"

namespace vervet::symmetry {
namespace {

/// Points that are known to be alike.
class Orbits {
 public:
  explicit Orbits(size_t points) : lesser_(points) { std::iota(lesser_.begin(), lesser_.end(), 0); }

  uint32_t least(uint32_t point) {
    while (lesser_[point] != point) point = lesser_[point] = lesser_[lesser_[point]];
    return point;
  }
  void join(uint32_t a, uint32_t b) {
    const auto [first, second] = std::minmax({least(a), least(b)});
    lesser_[second] = first;
  }

 private:
  std::vector<uint32_t> lesser_;
};

class TreeSearch final : public Canonicaliser {
 public:
  TreeSearch(const Layout& layout, const std::atomic<bool>* stop)
      : layout_(layout),
        stop_(stop),
        points_(layout.group.nowhere()),
        colouring_(layout),
        state_(layout.words + 1),
        image_(state_),
        swap_(points_ + 1),
        point_named_(points_) {}

  void canonicalise(Word* states, size_t count) override {
    const size_t words = layout_.words;
    for (Word* state = states; state != states + (count * words); state += words) {
      for (size_t i = 0; i < words; ++i) state_[i] = state[i];
      colouring_.start(state_.data());
      colouring_.find_knot(knot_);
      if (!knot_.empty()) {
        search_tree();
      } else if (std::ranges::all_of(colouring_.sorting(), [](int64_t shift) { return shift == 0; })) {
        continue;
      } else {
        layout_.rename(state_.data(), colouring_.sorting(), image_.data());
      }
      for (size_t i = 0; i < words; ++i) state[i] = image_[i];
    }
  }

 private:
  struct Leaf {
    std::vector<Word> image;
    /// The points that were singled out on the way.
    std::vector<uint32_t> path;
    Renaming renaming;
  };
  static constexpr size_t go_on = SIZE_MAX;

  void search_tree() {
    leaf_count_ = 0;
    path_.clear();
    automorphisms_.clear();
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
    Orbits orbits(points_);
    size_t joined = automorphisms_.size();
    for (const uint32_t point : knot) {
      path_.resize(depth);
      for (; joined < automorphisms_.size(); joined += points_) {
        const std::span image = std::span(automorphisms_).subspan(joined, points_);
        if (count_kept(image) < depth) continue;
        for (const uint32_t member : knot) orbits.join(member, image[member]);
      }
      if (orbits.least(point) != point || (point != knot[0] && are_twins(knot[0], point))) continue;
      colouring_.colours = colours;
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
    leaf.renaming = colouring_.sorting();
    for (const Leaf& earlier : std::span(leaves_).first(leaf_count_)) {
      if (earlier.image != leaf.image) continue;
      const std::span image = add_automorphism(leaf, earlier);
      const auto fork = static_cast<size_t>(std::ranges::mismatch(path_, earlier.path).in1 - path_.begin());
      return count_kept(image) >= fork && image[path_[fork]] == earlier.path[fork] ? fork : go_on;
    }
    ++leaf_count_;
    return go_on;
  }

  std::span<const uint32_t> add_automorphism(const Leaf& from, const Leaf& to) {
    const auto name = [](const Leaf& leaf, uint32_t point) {
      return static_cast<size_t>(point + leaf.renaming[point]);
    };
    for (uint32_t point = 0; point < points_; ++point) point_named_[name(to, point)] = point;
    for (uint32_t point = 0; point < points_; ++point) automorphisms_.push_back(point_named_[name(from, point)]);
    return std::span(automorphisms_).last(points_);
  }

  /// How much of the path an automorphism leaves as it is.
  size_t count_kept(std::span<const uint32_t> image) const {
    const auto is_kept = [&](uint32_t point) { return image[point] == point; };
    return static_cast<size_t>(std::ranges::find_if_not(path_, is_kept) - path_.begin());
  }

  const Layout& layout_;
  const std::atomic<bool>* stop_;
  size_t points_;
  Colouring colouring_;
  std::vector<Word> state_;
  std::vector<Word> image_;
  Renaming swap_;
  std::vector<uint32_t> point_named_;
  /// Renamings that keep the state, side by side, each as the image of every point.
  std::vector<uint32_t> automorphisms_;
  std::vector<uint32_t> knot_;
  std::vector<uint32_t> path_;
  /// Those past the count are kept for their memory.
  std::vector<Leaf> leaves_;
  size_t leaf_count_ = 0;
};

}  // namespace

std::unique_ptr<Canonicaliser> make_canonicaliser(const Layout& layout, const std::atomic<bool>* stop) {
  auto thorough = std::make_unique<TreeSearch>(layout, stop);
  if (auto plan = plan_lanes(layout)) return make_lane_sorter(layout, std::move(*plan), std::move(thorough));
  return thorough;
}

}  // namespace vervet::symmetry
