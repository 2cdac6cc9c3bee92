// The key leaves out the count of wrong PINs, so a search alone would never see the card get locked.
#include <doctest/doctest.h>

#include <vervet/vervet.hpp>

namespace {

class Card {
 public:
  void enter(bool is_right) { wrong_ = is_right && !locked() ? 0 : wrong_ + 1; }
  bool locked() const { return wrong_ >= 3; }
  friend bool vervet_key(const Card& card) { return card.locked(); }

 private:
  int wrong_ = 0;
};

}  // namespace

TEST_CASE("a key that forgets a member" * doctest::should_fail()) {
  vervet::Machine<Card> card;
  card.show("locked", &Card::locked);
  card.action("enter", vervet::values({false, true})).does(&Card::enter);
  card.invariant("usable", [](const Card& it) { return !it.locked(); });
  CHECK(vervet::check(card, {.deadlock = false}));
}
