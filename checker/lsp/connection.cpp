#include "lsp/connection.hpp"

#include <fmt/core.h>

#include <boost/algorithm/string/case_conv.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <boost/json/parse.hpp>
#include <boost/json/serialize.hpp>
#include <charconv>
#include <istream>
#include <ostream>

#include "support/text.hpp"

namespace vervet::lsp {
namespace {

constexpr size_t largest_message = size_t{64} << 20;

/// After a message with a wrong length, the rest of that message may stand before the header on its line.
std::optional<size_t> content_length(const std::string& line) {
  constexpr std::string_view name = "content-length:";
  const size_t start = boost::to_lower_copy(line).rfind(name);
  if (start == std::string::npos) return std::nullopt;
  const std::optional<uint64_t> length = parse_whole_number(boost::trim_copy(line.substr(start + name.size())));
  return length && *length <= largest_message ? length : std::nullopt;
}

/// An editor's text may hold half of a surrogate pair, which the JSON parser refuses. The edit must not be lost, so
/// each such escape becomes that of U+FFFD, which takes one column too.
std::string with_whole_characters(std::string body) {
  const auto is_escape_from = [&](size_t index, unsigned first) {
    constexpr unsigned surrogates = 0x400;
    unsigned unit = 0;
    return index + 6 <= body.size() && body.compare(index, 2, "\\u") == 0 &&
           std::from_chars(&body[index + 2], &body[index + 6], unit, 16).ptr == &body[index + 6] &&
           unit - first < surrogates;
  };
  constexpr unsigned high = 0xD800;
  constexpr unsigned low = 0xDC00;
  for (size_t index = body.find('\\'); index != std::string::npos; index = body.find('\\', index + 2)) {
    if (is_escape_from(index, high) && is_escape_from(index + 6, low))
      index += 6;
    else if (is_escape_from(index, high) || is_escape_from(index, low))
      body.replace(index + 2, 4, "FFFD");
  }
  return replace_invalid_bytes(body);
}

RequestError wrong_parameter(std::string_view pointer, std::string_view wanted) {
  return {ErrorCode::InvalidParams, fmt::format("the parameter {} must be {}", pointer, wanted)};
}

}  // namespace

std::optional<json::value> Connection::read() {
  std::optional<size_t> length;
  for (std::string line; std::getline(in_, line) && !line.empty() && line != "\r";) {
    if (const std::optional<size_t> found = content_length(line)) length = found;
  }
  if (!in_) return std::nullopt;
  if (!length) throw RequestError(ErrorCode::ParseError, "a message needs a Content-Length of at most 64 MiB");
  std::string body(*length, '\0');
  if (!in_.read(body.data(), static_cast<std::streamsize>(body.size()))) return std::nullopt;
  json::error_code error;
  json::value message = json::parse(with_whole_characters(std::move(body)), error);
  if (error) throw RequestError(ErrorCode::ParseError, "this is not JSON: " + error.message());
  return message;
}

bool Connection::has_input() const { return in_.rdbuf()->in_avail() > 0; }

void Connection::send(json::object message) {
  message["jsonrpc"] = "2.0";
  const std::string body = replace_invalid_bytes(json::serialize(message));
  out_ << "Content-Length: " << body.size() << "\r\n\r\n" << body << std::flush;
}

void Connection::reply(const json::value& id, json::value result) {
  json::object message{{"id", id}};
  message["result"] = std::move(result);
  send(std::move(message));
}

void Connection::refuse(const json::value& id, const RequestError& error) {
  send({{"id", id}, {"error", json::object{{"code", static_cast<int>(error.code)}, {"message", error.what()}}}});
}

void Connection::notify(std::string_view method, json::value parameters) {
  json::object message{{"method", method}};
  message["params"] = std::move(parameters);
  send(std::move(message));
}

void Connection::request(std::string_view method) { send({{"id", ++requests_}, {"method", method}}); }

const json::value* find_at(const json::value& parameters, std::string_view pointer) {
  json::error_code missing;
  const json::value* found = parameters.find_pointer(pointer, missing);
  return found != nullptr && !found->is_null() ? found : nullptr;
}

bool is_true_at(const json::value& parameters, std::string_view pointer) {
  const json::value* found = find_at(parameters, pointer);
  return found != nullptr && found->is_bool() && found->get_bool();
}

std::string text_at(const json::value& parameters, std::string_view pointer) {
  const json::value* found = find_at(parameters, pointer);
  if (found == nullptr || !found->is_string()) throw wrong_parameter(pointer, "a string");
  return std::string(found->get_string());
}

uint32_t number_at(const json::value& parameters, std::string_view pointer) {
  const json::value* found = find_at(parameters, pointer);
  json::error_code error;
  const uint32_t number = found != nullptr ? found->to_number<uint32_t>(error) : 0;
  if (found == nullptr || error) throw wrong_parameter(pointer, "a whole number from 0");
  return number;
}

const json::array& array_at(const json::value& parameters, std::string_view pointer) {
  const json::value* found = find_at(parameters, pointer);
  if (found == nullptr || !found->is_array()) throw wrong_parameter(pointer, "an array");
  return found->get_array();
}

}  // namespace vervet::lsp
