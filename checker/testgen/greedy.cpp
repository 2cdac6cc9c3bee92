#include "testgen/greedy.hpp"

#include <algorithm>

#include "support/random.hpp"
#include "testgen/router.hpp"
#include "testgen/tailor.hpp"

namespace vervet::testgen {
namespace {

constexpr uint64_t work_for_attempts = 4'000'000;

class Greedy {
 public:
  Greedy(const Course& course, const OpenGoals& open, Stakes stakes, Budget& budget)
      : course_(course),
        open_(open),
        stakes_(stakes),
        budget_(budget),
        router_(course),
        nearest_(course.nearest_edges()) {
    for (GoalId goal = 0; goal < course.goals; ++goal) {
      if (open[goal]) by_reach_.push_back(goal);
    }
    std::ranges::stable_sort(by_reach_, {}, [&](GoalId goal) { return course.reach(nearest_[goal]); });
  }

  std::optional<Tour> run() {
    const uint64_t good_enough = stakes_.good_enough;
    constexpr int most_attempts = 400;
    Tour best = complete({}, false);
    if (best.empty()) return std::nullopt;
    const auto keep_if_good = [&](Tour tour) {
      if (!tour.empty() && course_.cost(tour) <= course_.cost(best)) best = std::move(tour);
    };
    const auto is_start = [&](EdgeId edge) { return course_.is_start(edge); };
    const auto may_spare_restarts = [&] {
      return course_.cost(best) > good_enough && std::ranges::count_if(best, is_start) > 1;
    };
    if (may_spare_restarts()) {
      components_ = course_.strong_components();
      keep_if_good(complete({}, false));
    }
    if (may_spare_restarts() && !course_.regions.empty()) {
      components_ = course_.regions;
      keep_if_good(complete({}, false));
    }
    uint64_t other_work = 0;
    for (int attempt = 0; attempt < most_attempts && course_.cost(best) > good_enough; ++attempt) {
      other_work += (10 * best.size() * course_.widest_label) + course_.goals;
      if (router_.work() + other_work > work_for_attempts) break;
      keep_if_good(complete(part_of(best), true));
    }
    return best;
  }

 private:
  /// The tour up to some point, and perhaps the whole walks that come after.
  Tour part_of(const Tour& tour) {
    const auto end = tour.begin() + static_cast<std::ptrdiff_t>(random_.below(tour.size()));
    const auto is_start = [&](EdgeId edge) { return course_.is_start(edge); };
    Tour part(random_.one_in(2) ? std::find_if(end + 1, tour.end(), is_start) : tour.end(), tour.end());
    part.insert(part.end(), tour.begin(), end);
    return part;
  }

  /// The nearest goals come first and cost least, so a tour that lags now will not catch up.
  bool lags(uint64_t cost, uint64_t met) const {
    constexpr double allowance = 1.15;
    return router_.work() > work_for_attempts && stakes_.to_beat != UINT64_MAX &&
           static_cast<double>(cost) * static_cast<double>(by_reach_.size()) >
               allowance * static_cast<double>(stakes_.to_beat) * static_cast<double>(met);
  }

  /// Empty if it lags.
  Tour complete(Tour tour, bool vary) {
    // Past this, searches stay close by, so that a course on which each would be long still takes linear time.
    const uint64_t ample_work = router_.work() + 30'000'000 + (20 * uint64_t{course_.edges()});
    constexpr uint64_t close_by = 256;
    const bool lingers = !components_.empty() && (!vary || random_.one_in(2));
    OpenGoals open = open_;
    size_t followed = 0;
    uint32_t length = 0;
    uint64_t cost = 0;
    uint64_t met = 0;
    Hubs hubs;
    Hubs hubs_within;
    for (auto goal = by_reach_.begin();;) {
      budget_.throw_if_stopped();
      for (; followed < tour.size(); ++followed) {
        met += course_.count_open(tour[followed], open);
        course_.meet(tour[followed], open);
        cost += !course_.is_start(tour[followed]) ? 1 : followed > 0 ? course_.restart_cost : 0;
        length = course_.is_start(tour[followed]) ? 0 : length + 1;
      }
      while (goal != by_reach_.end() && !open[*goal]) ++goal;
      if (goal == by_reach_.end()) return tailor(course_, tour, open_, stakes_.good_enough, budget_);
      if (!tour.empty() && lags(cost, met)) return {};
      if (tour.size() * 2 * sizeof(EdgeId) > budget_.memory().left()) throw std::bad_alloc();
      const uint64_t reach = course_.reach(nearest_[*goal]);
      Router::Search search{.most_work = router_.work() < ample_work ? UINT64_MAX : close_by,
                            .twist = vary ? static_cast<uint32_t>(random_.bits()) : 0,
                            .hubs = vary ? nullptr : &hubs};
      if (!tour.empty()) {
        search.from = course_.target[tour.back()];
        search.longest = std::min<uint64_t>(course_.max_length - length, course_.restart_cost + reach);
        Router::Search lingering = search;
        lingering.within = components_;
        lingering.hubs = vary ? nullptr : &hubs_within;
        if ((lingers && router_.append_path(lingering, open, tour)) || router_.append_path(search, open, tour))
          continue;
      }
      search.from = root;
      search.longest = reach + 1;
      if (!router_.append_path(search, open, tour)) course_.append_walk_to(nearest_[*goal], tour);
    }
  }

  const Course& course_;
  const OpenGoals& open_;
  Stakes stakes_;
  Budget& budget_;
  Router router_;
  std::vector<EdgeId> nearest_;
  std::vector<GoalId> by_reach_;
  /// Known once a tour has needed restarts. Meeting all that it can before a step of no return may spare some.
  std::vector<uint32_t> components_;
  /// Never the user's seed: a plan is the same on every run.
  Random random_{0};
};

}  // namespace

std::optional<Tour> greedy_tour(const Course& course, const OpenGoals& open, Stakes stakes, Budget& budget) {
  return Greedy(course, open, stakes, budget).run();
}

}  // namespace vervet::testgen
