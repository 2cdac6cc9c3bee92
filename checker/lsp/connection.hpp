// JSON-RPC 2.0 with the headers of the Language Server Protocol 3.17.
#pragma once

#include <boost/json/value.hpp>
#include <cstdint>
#include <iosfwd>
#include <optional>
#include <stdexcept>
#include <string>

namespace vervet::lsp {

namespace json = boost::json;

enum class ErrorCode : int32_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  InternalError = -32603,
  ServerNotInitialized = -32002,
  RequestCancelled = -32800,
  ContentModified = -32801,
  RequestFailed = -32803,
};

struct RequestError : std::runtime_error {
  RequestError(ErrorCode error_code, const std::string& message) : std::runtime_error(message), code(error_code) {}
  ErrorCode code;
};

/// One thread may read while another writes.
class Connection {
 public:
  Connection(std::istream& in, std::ostream& out) : in_(in), out_(out) {}

  /// The next message, or nothing at the end of the input. Throws RequestError for one that cannot be read, and the
  /// next call then looks for the next header.
  std::optional<json::value> read();
  /// Whether more has arrived already.
  bool has_input() const;

  void reply(const json::value& id, json::value result);
  void refuse(const json::value& id, const RequestError& error);
  void notify(std::string_view method, json::value parameters);
  /// For a request that has no parameters, and whose answer does not matter.
  void request(std::string_view method);

 private:
  void send(json::object message);

  std::istream& in_;
  std::ostream& out_;
  int64_t requests_ = 0;
};

// These take a JSON Pointer, such as "/textDocument/uri".
const json::value* find_at(const json::value& parameters, std::string_view pointer);
bool is_true_at(const json::value& parameters, std::string_view pointer);
// These three throw RequestError unless there is such a value.
std::string text_at(const json::value& parameters, std::string_view pointer);
uint32_t number_at(const json::value& parameters, std::string_view pointer);
const json::array& array_at(const json::value& parameters, std::string_view pointer);

}  // namespace vervet::lsp
