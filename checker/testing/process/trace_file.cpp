#include "testing/process/trace_file.hpp"

#include <algorithm>
#include <boost/json/basic_parser_impl.hpp>
#include <boost/json/monotonic_resource.hpp>
#include <boost/json/value_stack.hpp>
#include <utility>

#include "support/source.hpp"
#include "testing/process/matching.hpp"

namespace vervet::testing::process {
namespace {

namespace json = boost::json;
using Error = json::error_code;
using Text = json::string_view;

/// Builds what the parser finds, as the library's own handler does, but leaves the state of a step empty.
class Sieve {
 public:
  static constexpr size_t max_object_size = SIZE_MAX;
  static constexpr size_t max_array_size = SIZE_MAX;
  static constexpr size_t max_key_size = SIZE_MAX;
  static constexpr size_t max_string_size = SIZE_MAX;

  Sieve() { stack.reset(json::make_shared_resource<json::monotonic_resource>()); }

  static bool on_document_begin(Error&) { return true; }
  static bool on_document_end(Error&) { return true; }
  static bool on_number_part(Text, Error&) { return true; }
  static bool on_comment_part(Text, Error&) { return true; }
  static bool on_comment(Text, Error&) { return true; }
  bool on_object_begin(Error&) { return open(); }
  bool on_array_begin(Error&) { return open(); }
  bool on_object_end(size_t size, Error&) { return close(&json::value_stack::push_object, size); }
  bool on_array_end(size_t size, Error&) { return close(&json::value_stack::push_array, size); }
  bool on_key_part(Text part, size_t, Error&) { return push(&json::value_stack::push_chars, part); }
  bool on_key(Text key, size_t, Error&) {
    key_ = key == "steps" ? Key::Steps : key == "state" ? Key::State : key == "start" ? Key::Start : Key::Other;
    return push(&json::value_stack::push_key, key);
  }
  bool on_string_part(Text part, size_t, Error&) { return push(&json::value_stack::push_chars, part); }
  bool on_string(Text text, size_t, Error&) { return push(&json::value_stack::push_string, text); }
  bool on_int64(int64_t number, Text, Error&) { return push(&json::value_stack::push_int64, number); }
  bool on_uint64(uint64_t number, Text, Error&) { return push(&json::value_stack::push_uint64, number); }
  bool on_double(double number, Text, Error&) { return push(&json::value_stack::push_double, number); }
  bool on_bool(bool truth, Error&) { return push(&json::value_stack::push_bool, truth); }
  bool on_null(Error&) { return push(&json::value_stack::push_null); }

  json::value_stack stack;

 private:
  enum class Key : uint8_t { Other, Start, Steps, State };

  template <class Push, class... Arguments>
  bool push(Push how, Arguments... arguments) {
    if (skipped_depth_ == 0) (stack.*how)(arguments...);
    return true;
  }

  bool open() {
    // A model's own data may use these names too, but that lies within a start or a step.
    const auto trace = std::ranges::find_if(path_, [](Key key) { return key == Key::Start || key == Key::Steps; });
    if (skipped_depth_ > 0 || (key_ == Key::State && path_.end() - trace == 2 && *trace == Key::Steps)) {
      ++skipped_depth_;
    } else {
      path_.push_back(std::exchange(key_, Key::Other));
    }
    return true;
  }

  template <class Push>
  bool close(Push how, size_t size) {
    key_ = Key::Other;
    if (skipped_depth_ > 0) {
      --skipped_depth_;
      return push(how, size_t{0});
    }
    path_.pop_back();
    return push(how, size);
  }

  Key key_ = Key::Other;
  /// The key of each object and array that is open.
  std::vector<Key> path_;
  size_t skipped_depth_ = 0;
};

}  // namespace

json::value read_trace_file(const std::string& path) {
  const SourceFile file(path, read_file(path));
  json::parse_options options;
  options.max_depth = deepest_json;
  json::basic_parser<Sieve> parser(options);
  Error error;
  const auto offset = static_cast<uint32_t>(parser.write_some(false, file.text().data(), file.text().size(), error));
  if (!error && offset < file.text().size()) error = json::error::extra_data;
  if (error) throw InputError(Span{&file, offset, offset}, "this is not JSON: " + error.message());
  return parser.handler().stack.release();
}

}  // namespace vervet::testing::process
