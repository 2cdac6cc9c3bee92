// A fixture as an adapter. It answers the same requests as a program does, so whatever `vervet test` knows of refusals,
// choices and ids holds for an object too.
#pragma once

#include "api/models/binding.hpp"
#include "support/line_channel.hpp"

namespace vervet::api::detail {

/// A value of the model that the fixture's function cannot take. That is a mistake in the test, and not in the object.
struct UnfitArgument {
  std::string message;
};

/// It must be sent one request at a time.
class FixtureAdapter final : public LineChannel {
 public:
  explicit FixtureAdapter(const Binding& binding) : LineChannel(nullptr), binding_(binding), spec_(binding.spec) {}

  void send(std::string_view text) override { request_ = text; }
  Output read_line(double seconds, std::string_view& line, double& waited) override;
  std::optional<Ending> finish(double seconds) override;

 private:
  void perform(const boost::json::object& request, boost::json::object& reply);
  void reset(const boost::json::object& request, boost::json::object& reply);
  void step(const BoundAction& action, const JsonArguments& arguments, boost::json::object& reply);
  void read_state(boost::json::object& state);
  void call(const ModelFixtureSpec::Handler& handler, const JsonArguments& arguments, Json* returned);

  const Binding& binding_;
  const ModelFixtureSpec& spec_;
  std::shared_ptr<void> object_;
  std::string request_;
  std::string reply_;
};

}  // namespace vervet::api::detail
