#include "reduction/symmetry/colouring.hpp"

#include <algorithm>
#include <utility>

namespace vervet::symmetry {
namespace {

// These stand in a pointer's hash for the point that it holds. No other value of a pointer is as large.
constexpr uint64_t to_another = uint64_t{1} << 60;
constexpr uint64_t to_its_owner = uint64_t{1} << 61;

uint64_t hash_of(const Segment& segment, Word bits) { return scramble(segment.salt + bits); }

}  // namespace

Colouring::Colouring(const Layout& layout)
    : colours(layout.group.no_point() + 1),
      layout_(layout),
      no_point_(layout.group.no_point()),
      blank_(colours),
      spread_(colours),
      sorting_(colours.size()),
      tied_(colours.size()) {
  for (const Range points : layout.group.point_ranges())
    std::fill_n(blank_.begin() + points.begin, points.size(), scramble(~uint64_t{points.begin}));
  size_t most_ends = 2 * layout.pointers.size();
  for (const Segment& segment : layout.others) {
    most_ends += segment.terms.size() + 1;
    for (uint32_t bit = 0; segment.kind == Segment::Kind::Members && bit < bits_for(segment.field.mask); ++bit)
      most_ends += segment.terms.size() + layout.members[segment.table + segment.threshold + bit].terms.size();
  }
  ends_.resize(most_ends);
}

void Colouring::start(const Word* state) {
  colour_by_simple_segments(state);
  links_.clear();
  end_count_ = 0;
  classes_ = sort_points();
  if (classes_ == no_point_) return;
  gather_links(state);
  if (links_.empty() && layout_.others.empty()) return;
  if (!links_.empty()) spread_colours();
  const uint32_t before = std::exchange(classes_, sort_points());
  spread_while_it_splits(links_.empty() ? classes_ : before);
}

void Colouring::refine() {
  classes_ = sort_points();
  spread_while_it_splits(0);
}

void Colouring::spread_while_it_splits(uint32_t before) {
  while (classes_ > before && classes_ < no_point_) {
    spread_colours();
    before = std::exchange(classes_, sort_points());
  }
}

void Colouring::colour_by_simple_segments(const Word* state) {
  uint64_t* __restrict colour = colours.data();
  std::ranges::copy(blank_, colour);
  for (const Segment& segment : layout_.plains)
    colour[segment.owner.point] += hash_of(segment, segment.field.in(state));
  const uint32_t* targets = layout_.targets.data();
  for (const Segment& segment : layout_.pointers) {
    const Word code = segment.field.in(state);
    const uint32_t target = targets[segment.table + code];
    const Word to_a_point = target == segment.owner.point ? to_its_owner : to_another;
    const Word is_point = -static_cast<Word>(target != no_point_);
    colour[segment.owner.point] += hash_of(segment, (to_a_point & is_point) | (code & ~is_point));
    colour[target] += segment.salt;
  }
}

void Colouring::gather_links(const Word* state) {
  for (const Segment& segment : layout_.pointers) {
    const uint32_t target = layout_.targets[segment.table + segment.field.in(state)];
    if (target == no_point_ || segment.owner.point == no_point_ || target == segment.owner.point) continue;
    ends_[end_count_++] = {segment.owner.point, segment.owner.role};
    ends_[end_count_++] = {target, segment.salt};
    links_.push_back({segment.salt, end_count_});
  }
  for (uint32_t next = 0; next < layout_.others.size();) {
    const Segment& segment = layout_.others[next++];
    const Word bits = segment.field.in(state);
    if (segment.kind == Segment::Kind::Members) {
      gather_members(segment, bits);
    } else if (!segment.is_gate()) {
      // A zero is the usual value, so it needs no link.
      if (bits != 0 || (segment.kind == Segment::Kind::Pointer && layout_.targets[segment.table] != no_point_))
        close_link(add_ends(segment, bits, 0));
    } else if (!segment.is_open(bits)) {
      next = segment.table;
    } else if (segment.kind == Segment::Kind::Slot) {
      add_ends(segment.terms);
      close_link(gather_slot(state, {next, segment.table}, segment.terms.size()));
      next = segment.table;
    }
  }
}

void Colouring::gather_members(const Segment& segment, Word bits) {
  for (; bits != 0; bits &= bits - 1) {
    const Member& member =
        layout_.members[segment.table + segment.threshold + static_cast<uint32_t>(std::countr_zero(bits))];
    add_ends(segment.terms);
    add_ends(member.terms);
    close_link(hash_of(segment, member.salt));
  }
}

/// All that a slot holds is one link, because only the slot says that it belongs together.
uint64_t Colouring::gather_slot(const Word* state, Range segments, uint32_t outer_terms) {
  uint64_t hash = 0;
  for (uint32_t next = segments.begin; next < segments.end;) {
    const Segment& segment = layout_.others[next++];
    const Word bits = segment.field.in(state);
    if (segment.is_single_value()) hash += add_ends(segment, bits, outer_terms);
    if (segment.is_gate() && !segment.is_open(bits)) next = segment.table;
  }
  return hash;
}

/// Returns the hash of a plain segment or a pointer.
uint64_t Colouring::add_ends(const Segment& segment, Word bits, uint32_t outer_terms) {
  const uint32_t target = segment.kind == Segment::Kind::Pointer ? layout_.targets[segment.table + bits] : no_point_;
  const uint64_t hash = hash_of(segment, target != no_point_ ? to_another : bits);
  add_ends({segment.terms.begin + outer_terms, segment.terms.end}, hash | 1);
  if (target != no_point_) ends_[end_count_++] = {target, segment.salt};
  return hash;
}

void Colouring::add_ends(Range terms, uint64_t factor) {
  for (uint32_t i = terms.begin; i < terms.end; ++i)
    ends_[end_count_++] = {layout_.terms[i].point, layout_.terms[i].role * factor};
}

void Colouring::close_link(uint64_t hash) {
  const uint32_t first = links_.empty() ? 0 : links_.back().last_end;
  if (end_count_ > first + 1) links_.push_back({hash, end_count_});
  if (end_count_ != first + 1) return;
  // A fact about one point goes straight into its colour, and needs no link.
  const End& only = ends_[--end_count_];
  colours[only.point] += scramble(hash + only.role);
}

void Colouring::spread_colours() {
  spread_ = colours;
  const End* first = ends_.data();
  for (const Link& link : links_) {
    const std::span ends(first, ends_.data() + link.last_end);
    uint64_t hash = link.hash;
    for (const End& end : ends) hash += scramble(spread_[end.point] + end.role);
    for (const End& end : ends) colours[end.point] += scramble(hash ^ end.role);
    first += ends.size();
  }
}

uint32_t Colouring::sort_points() {
  constexpr uint32_t largest_small_type = 12;
  uint32_t classes = 0;
  const uint64_t* colour = colours.data();
  for (const Range points : layout_.group.point_ranges()) {
    if (points.size() > largest_small_type) {
      classes += sort_large_type(points);
      continue;
    }
    // Counting takes more steps than sorting, but has no branch that can be mispredicted.
    for (uint32_t point = points.begin; point < points.end; ++point) {
      uint32_t less = 0;
      uint32_t equal_before = 0;
      uint32_t equal_after = 0;
      for (uint32_t other = points.begin; other < points.end; ++other) {
        const auto equal = static_cast<uint32_t>(colour[other] == colour[point]);
        less += static_cast<uint32_t>(colour[other] < colour[point]);
        equal_before += equal & static_cast<uint32_t>(other < point);
        equal_after += equal & static_cast<uint32_t>(other > point);
      }
      sorting_[point] = int64_t{points.begin + less + equal_before} - point;
      tied_[point] = static_cast<uint8_t>(equal_before + equal_after > 0);
      classes += static_cast<uint32_t>(equal_before == 0);
    }
  }
  return classes;
}

uint32_t Colouring::sort_large_type(Range points) {
  // A state may mention few points of a large type. The rest go last, unsorted.
  const auto is_blank = [&](uint32_t point) { return colours[point] == blank_[point]; };
  order_.clear();
  for (uint32_t point = points.begin; point < points.end; ++point) {
    if (!is_blank(point)) order_.push_back(point);
  }
  std::ranges::sort(order_, {}, [&](uint32_t point) { return std::pair(colours[point], point); });
  for (uint32_t point = points.begin; point < points.end; ++point) {
    if (is_blank(point)) order_.push_back(point);
  }
  uint32_t classes = 0;
  for (uint32_t i = 0; i < points.size(); ++i) {
    const uint32_t point = order_[i];
    const bool follows_equal = i > 0 && colours[order_[i - 1]] == colours[point];
    sorting_[point] = int64_t{points.begin + i} - point;
    tied_[point] = static_cast<uint8_t>(follows_equal);
    if (follows_equal) {
      tied_[order_[i - 1]] = 1;
    } else {
      ++classes;
    }
  }
  return classes;
}

void Colouring::find_target_cell(std::vector<uint32_t>& cell) const {
  cell.clear();
  if (classes_ == no_point_) return;
  // Points that are linked only with points which have colours of their own are wholly described by their colour,
  // so swapping two that tie leaves the state as it is.
  uint32_t chosen = no_point_;
  const End* first = ends_.data();
  for (const Link& link : links_) {
    const std::span ends(first, ends_.data() + link.last_end);
    first += ends.size();
    uint32_t tied_ends = 0;
    for (const End& end : ends) tied_ends += tied_[end.point];
    for (size_t i = 0; tied_ends > 1 && i < ends.size(); ++i) {
      const uint32_t point = ends[i].point;
      if (tied_[point] != 0 && (chosen == no_point_ || colours[point] < colours[chosen])) chosen = point;
    }
  }
  for (uint32_t point = 0; layout_.has_nesting && point < no_point_; ++point) {
    if (tied_[point] != 0 && (chosen == no_point_ || colours[point] < colours[chosen])) chosen = point;
  }
  if (chosen == no_point_) return;
  const Range points =
      *std::ranges::find_if(layout_.group.point_ranges(), [&](Range all) { return all.contains(chosen); });
  for (uint32_t point = points.begin; point < points.end; ++point) {
    if (colours[point] == colours[chosen]) cell.push_back(point);
  }
}

}  // namespace vervet::symmetry
