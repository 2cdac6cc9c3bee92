// Writes a JSON document a piece at a time, so that a long trace or suite takes no memory. Boost.JSON serialises each
// piece, and this class adds the brackets and commas between them. Each element of an array starts a new line.
#pragma once

#include <atomic>
#include <boost/json/serializer.hpp>
#include <boost/json/value.hpp>
#include <ostream>
#include <vector>

namespace vervet {

class JsonWriter {
 public:
  /// Once `stop` is set, those who write something long cut it short and say so.
  explicit JsonWriter(std::ostream& out, const std::atomic<bool>* stop = nullptr) : out_(out), stop_(stop) {}

  /// `end` closes the latest object or array that is open.
  void begin_object(const boost::json::object& first_members = {});
  void begin_array();
  void end();

  /// Starts a member of the open object, as in `writer.key("walks").begin_array()`.
  JsonWriter& key(std::string_view name);
  void members(const boost::json::object& object);
  void value(const boost::json::value& value);
  /// Writes 84.2, where Boost.JSON would write 8.42E1.
  void decimal(double number, int most_decimals = 4);

  bool should_stop() const { return !out_ || (stop_ != nullptr && *stop_); }

 private:
  struct Level {
    bool is_array = false;
    bool is_empty = true;
  };

  void separate();
  void begin_value();
  void write_serialised();

  std::ostream& out_;
  const std::atomic<bool>* stop_;
  boost::json::serializer serializer_;
  std::vector<Level> open_;
};

}  // namespace vervet
