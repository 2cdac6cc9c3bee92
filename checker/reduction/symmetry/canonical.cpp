// Individualisation and refinement (McKay, "Practical graph isomorphism", 1981). Sorting the points by colour nearly
// always settles a state. Where points that are linked with each other still tie, they are the target cell: each in
// turn gets a colour of its own, and the rest are refined again. The least state at the leaves of that tree is the
// answer. Two equal leaves show an automorphism, which prunes the rest of the later one's branch, and every branch that
// it maps onto one already searched.
#include "reduction/symmetry/canonical.hpp"

#include <algorithm>
#include <boost/pending/disjoint_sets.hpp>

#include "reduction/symmetry/colouring.hpp"
#include "reduction/symmetry/lane_sorter.hpp"
#include "support/memory.hpp"

namespace vervet::symmetry {
namespace {

class TreeSearch final : public Canonicaliser {
 public:
  TreeSearch(const Layout& layout, const std::atomic<bool>* stop, std::pmr::memory_resource* memory)
      : layout_(layout),
        stop_(stop),
        memory_(memory),
        points_(layout.group.no_point()),
        colouring_(layout),
        state_(layout.words + 1),
        image_(state_),
        swap_(points_ + 1),
        point_named_(points_),
        automorphisms_(&memory_),
        leaves_(&memory_) {}

  void canonicalise(Word* states, size_t count) override {
    const size_t words = layout_.words;
    for (Word* state = states; state != states + (count * words); state += words) {
      for (size_t i = 0; i < words; ++i) state_[i] = state[i];
      colouring_.start(state_.data());
      colouring_.find_target_cell(target_cell_);
      if (!target_cell_.empty()) {
        search_tree();
      } else if (std::ranges::all_of(colouring_.sorting(), [](int64_t shift) { return shift == 0; })) {
        continue;
      } else {
        layout_.permute(state_.data(), colouring_.sorting(), image_.data());
      }
      for (size_t i = 0; i < words; ++i) state[i] = image_[i];
    }
  }

 private:
  struct Leaf {
    BigVector<Word> image;
    /// The points that were individualised on the way.
    BigVector<uint32_t> path;
    BigVector<int64_t> permutation;
  };
  static constexpr size_t go_on = SIZE_MAX;

  void search_tree() {
    leaf_count_ = 0;
    path_.clear();
    automorphisms_.clear();
    descend();
    const std::span leaves(leaves_.data(), leaf_count_);
    // There is no leaf if the search was stopped.
    if (leaves.empty()) {
      image_ = state_;
    } else {
      std::ranges::copy(std::ranges::min_element(leaves, {}, &Leaf::image)->image, image_.begin());
    }
  }

  /// Returns the length of the path at which the search goes on if an automorphism prunes some of it, or else `go_on`.
  size_t descend() {
    for (; !target_cell_.empty(); colouring_.find_target_cell(target_cell_)) {
      if (stop_ != nullptr && stop_->load(std::memory_order_relaxed)) return 0;
      if (!std::all_of(target_cell_.begin() + 1, target_cell_.end(),
                       [&](uint32_t point) { return are_twins(target_cell_[0], point); }))
        return branch();
      for (const uint32_t point : target_cell_) individualise(point);
      colouring_.refine();
    }
    return reach_leaf();
  }

  size_t branch() {
    const BigVector<uint32_t> cell = copy_of(target_cell_);
    const BigVector<uint64_t> colours = copy_of(colouring_.colours);
    const size_t depth = path_.size();
    // The orbits of the cell's points, under the automorphisms that keep the path.
    BigVector<uint32_t> ranks_and_parents(2 * points_, &memory_);
    boost::disjoint_sets orbits(ranks_and_parents.data(), ranks_and_parents.data() + points_);
    for (const uint32_t point : cell) orbits.make_set(point);
    BigVector<uint32_t> tried(&memory_);
    size_t joined = automorphisms_.size();
    for (const uint32_t point : cell) {
      path_.resize(depth);
      for (; joined < automorphisms_.size(); joined += points_) {
        const std::span image = std::span(automorphisms_).subspan(joined, points_);
        if (count_kept(image) < depth) continue;
        for (const uint32_t member : cell) orbits.union_set(member, image[member]);
      }
      const auto shares_its_orbit = [&](uint32_t other) { return orbits.find_set(other) == orbits.find_set(point); };
      if (std::ranges::any_of(tried, shares_its_orbit) || (point != cell[0] && are_twins(cell[0], point))) continue;
      tried.push_back(point);
      std::ranges::copy(colours, colouring_.colours.begin());
      individualise(point);
      colouring_.refine();
      colouring_.find_target_cell(target_cell_);
      if (const size_t resume_at = descend(); resume_at < depth) return resume_at;
    }
    return go_on;
  }

  template <class T>
  BigVector<T> copy_of(const std::vector<T>& items) {
    return {items.begin(), items.end(), &memory_};
  }

  void individualise(uint32_t point) {
    path_.push_back(point);
    colouring_.colours[point] = scramble(colouring_.colours[point] + path_.size());
  }

  /// Whether swapping two points leaves the state as it is.
  bool are_twins(uint32_t a, uint32_t b) {
    swap_[a] = int64_t{b} - a;
    swap_[b] = -swap_[a];
    layout_.permute(state_.data(), swap_, image_.data());
    swap_[a] = swap_[b] = 0;
    return image_ == state_;
  }

  size_t reach_leaf() {
    if (leaf_count_ == leaves_.size()) leaves_.push_back({copy_of(state_), copy_of(path_), copy_of(swap_)});
    Leaf& leaf = leaves_[leaf_count_];
    layout_.permute(state_.data(), colouring_.sorting(), leaf.image.data());
    leaf.path.assign(path_.begin(), path_.end());
    std::ranges::copy(colouring_.sorting(), leaf.permutation.begin());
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
      return static_cast<size_t>(point + leaf.permutation[point]);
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
  std::pmr::unsynchronized_pool_resource memory_;
  size_t points_;
  Colouring colouring_;
  std::vector<Word> state_;
  std::vector<Word> image_;
  Permutation swap_;
  std::vector<uint32_t> point_named_;
  /// Permutations that keep the state, side by side, each as the image of every point.
  BigVector<uint32_t> automorphisms_;
  std::vector<uint32_t> target_cell_;
  std::vector<uint32_t> path_;
  /// The leaves past `leaf_count_` are kept only so that their memory can be used again.
  BigVector<Leaf> leaves_;
  size_t leaf_count_ = 0;
};

}  // namespace

std::unique_ptr<Canonicaliser> make_canonicaliser(const Layout& layout, const std::atomic<bool>* stop,
                                                  std::pmr::memory_resource* memory) {
  auto fallback = std::make_unique<TreeSearch>(layout, stop, memory);
  if (auto plan = plan_lanes(layout)) return make_lane_sorter(layout, std::move(*plan), std::move(fallback));
  return fallback;
}

}  // namespace vervet::symmetry
