// A ring buffer against models/queue.vet, from GoogleTest. It refuses by throwing.
#include <gtest/gtest.h>

#include <array>
#include <stdexcept>
#include <string>
#include <vector>
#include <vervet/models.hpp>

namespace {

class Ring {
 public:
  /// `overfills` plants a fault: a full ring accepts one more name.
  explicit Ring(bool overfills) : most_(overfills ? 4 : 3) {}

  void put(const std::string& name) {
    if (size_ == most_) throw std::length_error("the ring is full");
    slots_[(head_ + size_++) % slots_.size()] = name;
  }
  std::string take() {
    if (size_ == 0) throw std::length_error("the ring is empty");
    --size_;
    return slots_[head_++ % slots_.size()];
  }
  void clear() { size_ = 0; }
  size_t size() const { return size_; }

 private:
  std::array<std::string, 3> slots_;
  size_t head_ = 0;
  size_t size_ = 0;
  size_t most_;
};

vervet::TestReport test_ring(bool overfills) {
  vervet::Fixture fixture(vervet::Model(MODELS "/queue.vet"), [=] { return Ring(overfills); });
  fixture.on("put", &Ring::put).on("take", &Ring::take).on("clear", &Ring::clear);
  fixture.compare("size", &Ring::size).refuses_with<std::length_error>();
  return vervet::test(fixture);
}

}  // namespace

TEST(Ring, FollowsTheModel) {
  const auto report = test_ring(false);
  EXPECT_TRUE(report) << report;
}

TEST(Ring, MustRefuseAFourthName) {
  const auto report = test_ring(true);
  EXPECT_EQ(report.result, vervet::Result::Violated);
  EXPECT_EQ(report.failing_run.size(), 4U) << report;
}
