// A program in any language as a subject: one line of JSON for each request, and one line back.
#pragma once

#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>

#include "testing/process/child.hpp"
#include "testing/process/comparer.hpp"
#include "testing/process/matching.hpp"

namespace vervet::testing::process {

struct ProgramOptions {
  std::vector<std::string> command;
  double step_timeout = 10;
  /// Never send a request before the last reply.
  bool lockstep = false;
  const std::atomic<bool>* interrupt = nullptr;
  /// The model's `as` types.
  std::vector<const SymmetricType*> symmetric_types;
  std::vector<Observable> observables;
};

class Program final : public SystemUnderTest {
 public:
  /// Starts it. Throws InputError if it cannot.
  Program(const System& system, ConcreteValues& drawn, ProgramOptions options);
  ~Program() override;

  Reply perform(Request request) override;
  void compare(const Expectation& expected) override { comparer_.compare(reply_->get_object(), expected); }
  Capabilities capabilities() const override { return capabilities_; }
  bool compared_anything() const override { return comparer_.compared_anything(); }
  std::vector<std::string> variables_never_compared() const override { return comparer_.never_compared(); }

  size_t lookahead() const override;
  void announce(Request request) override;
  void abandon(bool afresh) override;
  void expect_silence(double seconds) override;
  bool can_close() const override { return true; }
  void set_impatient(bool impatient) override { impatient_ = impatient; }
  void simplify_data(const std::function<bool()>& still_fails) override;
  std::string log() override { return child_ ? child_->errors() : ""; }

  const std::optional<std::string>& undecided() const { return comparer_.undecided(); }
  /// Whether it went on running after its input was closed.
  bool lingered() const { return lingered_; }

 private:
  /// How the present run began.
  struct Landmark {
    Request start;
    std::string reply;
    /// Whether the last reply was another, so that a copy of it cannot be taken for this one.
    bool is_distinct = false;
  };

  std::string request_for(Request request) const;
  double patience() const;
  std::string_view await_line();
  const boost::json::object& parse(std::string_view line);
  void read_capabilities(const boost::json::object& reply);
  void read_choices(const boost::json::object& reply, Reply& result);
  void close();
  void note_landmark(Request request, std::string_view reply);
  void skip_replies();
  void reject_surplus();
  void stop();
  void forget_data();

  const ModelSignature& signature_;
  ConcreteValues& drawn_;
  ProgramOptions options_;
  Comparer comparer_;
  Ranks ranks_;
  std::optional<Child> child_;
  /// Whether the child is in step with us, and so can be used again.
  bool is_sound_ = true;
  uint64_t replies_ = 0;
  size_t unanswered_ = 0;
  bool impatient_ = false;
  double slowest_ = 0;
  /// Grows with each quick reply, and falls with each slow one.
  int briskness_ = 0;
  bool lingered_ = false;
  Landmark landmark_;
  Capabilities capabilities_;
  std::string bad_choice_;
  /// The lines for the first steps, once they have been made.
  std::vector<std::string> requests_;

  std::array<unsigned char, 16384> arena_{};
  /// Made anew for each reply. One that is only released asks for twice as much each time that it overflows.
  std::optional<boost::json::monotonic_resource> storage_;
  boost::json::parser parser_;
  std::optional<boost::json::value> reply_;
};

}  // namespace vervet::testing::process
