// A program in any language as the system under test. Each request is one line of JSON, and so is each reply.
#pragma once

#include <array>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/parser.hpp>

#include "support/budget.hpp"
#include "support/platform/child_process.hpp"
#include "testing/process/json_matching.hpp"
#include "testing/process/reply_comparer.hpp"

namespace vervet::testing::process {

struct ProcessOptions {
  std::vector<std::string> command;
  double step_timeout = 10;
  /// Never send a request before the last reply.
  bool lockstep = false;
  std::vector<Observable> observables;
  std::function<bool(Word* state, int64_t time)> advance_clocks;
  /// Makes an adapter that runs in this process, in place of `command`.
  std::function<std::unique_ptr<LineChannel>()> make_adapter;
};

class ProcessUnderTest final : public SystemUnderTest, private Connection {
 public:
  /// Starts the program. Throws InputError if it cannot.
  ProcessUnderTest(const System& system, ConcreteValues& concrete, ProcessOptions options, const Budget& budget);
  ~ProcessUnderTest() override;

  Reply perform(Request request) override;
  void compare(const Expectation& expected) override { comparer_.compare(reply_->get_object(), expected); }
  bool agrees(const Expectation& expected) override { return comparer_.agrees(reply_->get_object(), expected); }
  bool chose_members(const Word* state, StepId step) override;
  Capabilities capabilities() const override { return capabilities_; }
  std::vector<std::string> variables_never_compared() const override { return comparer_.never_compared(); }
  std::optional<std::string> visible_part(const Word* state) override { return comparer_.visible_part(state); }
  InventedIds* invented_ids() override { return comparer_.ids(); }
  Connection& connection() override { return *this; }

 private:
  /// The reset that began the present run, and the reply to it.
  struct KnownReset {
    Request request;
    std::string reply;
    /// Whether the last reply was another, so that a copy of that cannot be taken for this one.
    bool is_distinct = false;
  };

  size_t window() const override;
  void send(Request request, const Word* state) override;
  void send_wait(int64_t time) override;
  void abandon(bool restart) override;
  void expect_silence(double seconds) override;
  void set_impatient(bool impatient) override { impatient_ = impatient; }
  double patience() const override;
  void stop_waiting_at(const std::atomic<bool>& flag) override;
  void shrink_values(const std::function<bool()>& still_fails) override;
  std::optional<std::string> unchecked() const override;
  std::string log() override { return child_ ? child_->errors() : ""; }

  std::string line_for(Request request, const Word* state) const;
  double seconds_left() const;
  std::string_view await_line();
  const boost::json::object& parse(std::string_view line);
  void read_capabilities(const boost::json::object& reply);
  void read_choices(const boost::json::object& reply, Reply& result);
  void close();
  void note_reset(Request request, std::string_view reply);
  void skip_replies();
  void reject_extra_output();
  void stop();
  void use_values(const SymmetricType& type, const std::vector<Value>& values);

  const System& system_;
  const ModelSignature& signature_;
  ConcreteValues& concrete_;
  ProcessOptions options_;
  const Budget& budget_;
  ReplyComparer comparer_;
  ArgumentIndex arguments_;
  const std::atomic<bool>* interrupt_;
  std::unique_ptr<LineChannel> child_;
  /// Whether the child is in step with us, and so can be used again.
  bool is_in_step_ = true;
  uint64_t replies_ = 0;
  size_t unanswered_ = 0;
  bool impatient_ = false;
  double slowest_ = 0;
  /// This grows with each quick reply, and falls with each slow one.
  int quick_replies_ = 0;
  /// The program went on running after its input was closed.
  bool lingered_ = false;
  /// A reply was still awaited long after the time limit.
  bool is_overdue_ = false;
  KnownReset known_reset_;
  Capabilities capabilities_{.close = true};
  std::string bad_choice_;
  /// The lines for the first steps, once they have been made.
  std::vector<std::string> lines_;

  std::array<unsigned char, 16384> arena_{};
  /// This is made anew for each reply. One that is only released asks for twice as much each time that it overflows.
  std::optional<boost::json::monotonic_resource> storage_;
  boost::json::parser parser_;
  std::optional<boost::json::value> reply_;
};

}  // namespace vervet::testing::process
