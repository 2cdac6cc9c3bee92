#include "lsp/server.hpp"

#include <algorithm>
#include <mutex>
#include <optional>
#include <set>
#include <utility>

#include "frontend/vet/format/format.hpp"
#include "lsp/background.hpp"
#include "lsp/positions.hpp"
#include "lsp/queries.hpp"
#include "lsp/verdicts.hpp"

namespace vervet::lsp {
namespace {

constexpr double default_check_seconds = 2;

/// What the editor said of itself at the start.
struct Client {
  bool reads_markdown = false;
  bool nests_outline = false;
  bool shows_inlay_hints = false;
  /// The request that makes it ask for the verdicts again, if it has one.
  std::string refresh_method;
  double check_seconds = default_check_seconds;
};

Client read_client(const json::value& parameters) {
  Client client{.nests_outline = is_true_at(
                    parameters, "/capabilities/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport"),
                .shows_inlay_hints = find_at(parameters, "/capabilities/textDocument/inlayHint") != nullptr};
  const json::value* formats = find_at(parameters, "/capabilities/textDocument/hover/contentFormat");
  client.reads_markdown = formats != nullptr && formats->is_array() &&
                          std::ranges::count(formats->get_array(), json::value("markdown")) > 0;
  const std::string feature = client.shows_inlay_hints ? "inlayHint" : "codeLens";
  if (is_true_at(parameters, "/capabilities/workspace/" + feature + "/refreshSupport"))
    client.refresh_method = "workspace/" + feature + "/refresh";
  if (find_at(parameters, "/initializationOptions/checkSeconds") != nullptr)
    client.check_seconds = number_at(parameters, "/initializationOptions/checkSeconds");
  return client;
}

json::object capabilities_for(const Client& client) {
  // With the whole text in each change, the next edit makes up for one that was lost.
  constexpr int whole_texts = 1;
  json::object capabilities{
      {"textDocumentSync", json::object{{"openClose", true}, {"change", whole_texts}, {"save", true}}},
      {"completionProvider", json::object{{"triggerCharacters", json::array{"."}}}},
      {"renameProvider", json::object{{"prepareProvider", true}}}};
  for (const char* name : {"hoverProvider", "definitionProvider", "referencesProvider", "documentSymbolProvider",
                           "documentFormattingProvider", "inlayHintProvider"}) {
    capabilities[name] = true;
  }
  // An editor that has both would show each verdict twice.
  if (!client.shows_inlay_hints) capabilities["codeLensProvider"].emplace_object();
  return capabilities;
}

json::array format_document(const Workspace& workspace, const Document& document) {
  json::array edits;
  // A file with a syntax error is left alone, and the error is shown already.
  ErrorLog().attempt([&] {
    const std::string text = vet::formatted(document.path, document.text);
    if (text == document.text) return;
    const SourceFile file(document.path, workspace.read(document.path, {}));
    edits.push_back(
        json::object{{"range", range_of({&file, 0, static_cast<uint32_t>(file.text().size())})}, {"newText", text}});
  });
  return edits;
}

/// A request for the verdicts. It is answered when the check has ended, so an editor need not be told to ask again.
struct VerdictRequest {
  json::value id;
  std::string uri;
  bool wants_lenses = false;
  uint32_t first_line = 0;
  uint32_t last_line = UINT32_MAX;

  json::array answer(const std::vector<Remark>& remarks) const {
    json::array items;
    for (const Remark& remark : remarks) {
      const auto line = remark.position.at("line").to_number<uint32_t>();
      if (line < first_line || line > last_line) continue;
      items.push_back(wants_lenses
                          ? json::object{{"range", remark.range},
                                         {"command", json::object{{"title", remark.text}, {"command", ""}}}}
                          : json::object{{"position", remark.position}, {"label", remark.text}, {"paddingLeft", true}});
    }
    return items;
  }
};

class Server {
 public:
  Server(std::istream& in, std::ostream& out, std::string version, ModelChecker checker)
      : connection_(in, out), version_(std::move(version)), checker_(std::move(checker)) {}

  int run() {
    while (!has_exited_) {
      try {
        const std::optional<json::value> message = connection_.read();
        if (!message) break;
        const std::scoped_lock lock(mutex_);
        receive(*message);
      } catch (const RequestError& error) {
        const std::scoped_lock lock(mutex_);
        connection_.refuse(nullptr, error);
      }
      // Of several edits that have arrived, only the last is worth looking at.
      if (connection_.has_input()) continue;
      const std::scoped_lock lock(mutex_);
      log_failure([&] { catch_up(); });
    }
    return phase_ == Phase::ShutDown ? 0 : 1;
  }

 private:
  enum class Phase : uint8_t { Starting, Running, ShutDown };

  void log(const std::string& message) {
    constexpr int error_type = 1;
    connection_.notify("window/logMessage", json::object{{"type", error_type}, {"message", message}});
  }

  void log_failure(const std::function<void()>& work) {
    try {
      work();
    } catch (const std::exception& error) {
      log(error.what());
    }
  }

  void receive(const json::value& message) {
    static const json::value no_parameters;
    const json::value* id = find_at(message, "/id");
    const json::value* method = find_at(message, "/method");
    const json::value* given = find_at(message, "/params");
    const json::value& parameters = given != nullptr ? *given : no_parameters;
    if (id != nullptr && !id->is_string() && !id->is_number())
      throw RequestError(ErrorCode::InvalidRequest, "an id is a number or a string");
    if (method == nullptr || !method->is_string()) {
      const bool is_reply =
          message.is_object() && (message.get_object().contains("result") || message.get_object().contains("error"));
      if (!is_reply)
        connection_.refuse(id != nullptr ? *id : json::value(),
                           {ErrorCode::InvalidRequest, "a request needs a method"});
      return;
    }
    const std::string name(method->get_string());
    if (id == nullptr) return log_failure([&] { take_notification(name, parameters); });
    try {
      take_request(*id, name, parameters);
    } catch (const RequestError& error) {
      connection_.refuse(*id, error);
    } catch (const std::exception& error) {
      connection_.refuse(*id, {ErrorCode::InternalError, error.what()});
    }
  }

  void take_request(const json::value& id, const std::string& method, const json::value& parameters) {
    if (phase_ == Phase::ShutDown) throw RequestError(ErrorCode::InvalidRequest, "the server has been shut down");
    if (method == "initialize") return connection_.reply(id, initialize(parameters));
    if (phase_ == Phase::Starting)
      throw RequestError(ErrorCode::ServerNotInitialized, "the first request is 'initialize'");
    look_at_disk();
    if (method == "shutdown") {
      cancel_check();
      phase_ = Phase::ShutDown;
      connection_.reply(id, nullptr);
    } else if (method == "textDocument/inlayHint" || method == "textDocument/codeLens") {
      VerdictRequest request{id, document_in(parameters).uri, method == "textDocument/codeLens"};
      if (find_at(parameters, "/range") != nullptr) {
        request.first_line = number_at(parameters, "/range/start/line");
        request.last_line = number_at(parameters, "/range/end/line");
      }
      waiting_.push_back(std::move(request));
      answer_waiting_requests();
    } else {
      connection_.reply(id, answer(method, parameters));
    }
  }

  json::object initialize(const json::value& parameters) {
    if (phase_ != Phase::Starting) throw RequestError(ErrorCode::InvalidRequest, "the server is initialized already");
    client_ = read_client(parameters);
    if (find_at(parameters, "/workspaceFolders") != nullptr) {
      for (const json::value& folder : array_at(parameters, "/workspaceFolders"))
        workspace_.add_folder(path_of_uri(text_at(folder, "/uri")));
    } else if (find_at(parameters, "/rootUri") != nullptr) {
      workspace_.add_folder(path_of_uri(text_at(parameters, "/rootUri")));
    }
    phase_ = Phase::Running;
    return {{"capabilities", capabilities_for(client_)},
            {"serverInfo", json::object{{"name", "vervet"}, {"version", version_}}}};
  }

  const Document& document_in(const json::value& parameters) const {
    return workspace_.document(text_at(parameters, "/textDocument/uri"));
  }

  json::value answer(const std::string& method, const json::value& parameters) {
    if ((method == "textDocument/formatting" || method == "textDocument/rename") && !out_of_step_.empty())
      throw RequestError(ErrorCode::RequestFailed, lost_edit_message());
    if (method == "textDocument/formatting") return format_document(workspace_, document_in(parameters));
    const auto file = [&]() -> const Analysis& { return analysis_of(document_in(parameters)); };
    const auto cursor = [&] { return offset_of(file().file().text(), parameters, "/position"); };
    if (method == "textDocument/documentSymbol") return outline(workspace_, file(), client_.nests_outline);
    if (method == "textDocument/hover") return hover(file(), cursor(), client_.reads_markdown);
    if (method == "textDocument/definition") return definition(workspace_, file(), cursor());
    if (method == "textDocument/completion") return completions(workspace_, file(), cursor());
    if (method == "textDocument/references")
      return references(workspace_, file(), cursor(), is_true_at(parameters, "/context/includeDeclaration"));
    if (method == "textDocument/prepareRename") return prepare_rename(file(), cursor());
    if (method == "textDocument/rename") return rename(workspace_, file(), cursor(), text_at(parameters, "/newName"));
    throw RequestError(ErrorCode::MethodNotFound, "there is no method " + method);
  }

  const Analysis& analysis_of(const Document& document) {
    const Analysis& analysis =
        analyses_.try_emplace(document.uri, workspace_, document.path, Constants::Evaluated).first->second;
    if (!analysis.is_readable()) throw RequestError(ErrorCode::RequestFailed, "this is not UTF-8 text");
    return analysis;
  }

  void take_notification(const std::string& method, const json::value& parameters) {
    has_exited_ = method == "exit";
    if (phase_ != Phase::Running) return;
    if (method == "$/cancelRequest") return cancel_request(find_at(parameters, "/id"));
    if (method == "textDocument/didOpen") {
      set_text(parameters, text_at(parameters, "/textDocument/text"));
      out_of_step_.erase(last_edited_);
    } else if (method == "textDocument/didChange") {
      change(parameters);
    } else if (method == "textDocument/didClose") {
      workspace_.close(text_at(parameters, "/textDocument/uri"));
      out_of_step_.erase(text_at(parameters, "/textDocument/uri"));
    } else if (method != "textDocument/didSave" && method != "workspace/didChangeWatchedFiles") {
      return;
    }
    forget_results();
  }

  void forget_results() {
    cancel_check();
    analyses_.clear();
    is_behind_ = true;
  }

  void look_at_disk() {
    if (workspace_.watched_files().has_any_changed()) forget_results();
    catch_up();
  }

  void change(const json::value& parameters) {
    const std::string uri = document_in(parameters).uri;
    std::string text = document_in(parameters).text;
    try {
      for (const json::value& edit : array_at(parameters, "/contentChanges")) {
        const bool is_whole = find_at(edit, "/range") == nullptr;
        const size_t begin = is_whole ? 0 : offset_of(text, edit, "/range/start");
        const size_t end = is_whole ? text.size() : offset_of(text, edit, "/range/end");
        if (end < begin) throw RequestError(ErrorCode::InvalidParams, "a range ends before it starts");
        text.replace(begin, end - begin, text_at(edit, "/text"));
        if (is_whole) out_of_step_.erase(uri);
      }
    } catch (const RequestError& error) {
      log(error.what());
      out_of_step_.insert(uri);
      return;
    }
    set_text(parameters, std::move(text));
  }

  std::string lost_edit_message() const {
    return "an edit of " + path_of_uri(*out_of_step_.begin()) + " could not be read; open that file again";
  }

  void set_text(const json::value& parameters, std::string text) {
    const json::value* version = find_at(parameters, "/textDocument/version");
    last_edited_ = text_at(parameters, "/textDocument/uri");
    workspace_.set_text(last_edited_, std::move(text), version != nullptr ? *version : json::value());
    published_.erase(last_edited_);
  }

  void cancel_request(const json::value* id) {
    const auto found =
        std::ranges::find_if(waiting_, [&](const VerdictRequest& one) { return id != nullptr && one.id == *id; });
    if (found == waiting_.end()) return;
    connection_.refuse(*id, {ErrorCode::RequestCancelled, "the request was cancelled"});
    waiting_.erase(found);
  }

  void cancel_check() {
    worker_.replace_job(nullptr);
    for (const VerdictRequest& request : std::exchange(waiting_, {}))
      connection_.refuse(request.id, {ErrorCode::ContentModified, "the model has changed"});
  }

  /// Finds the errors in the open documents, and has those that have none checked.
  void catch_up() {
    if (!std::exchange(is_behind_, false) || phase_ != Phase::Running) return;
    const bool had_verdicts =
        std::ranges::any_of(findings_, [](const auto& entry) { return !entry.second.remarks.empty(); });
    findings_.clear();
    unchecked_.clear();
    workspace_.watched_files().clear();
    std::vector<std::string> order;
    for (const auto& [uri, document] : workspace_.documents())
      order.insert(uri == last_edited_ ? order.begin() : order.end(), uri);
    for (const std::string& uri : order) {
      findings_[uri] = find_errors(workspace_, workspace_.document(uri));
      if (!out_of_step_.empty()) {
        const json::object start = position_of(Location{}, "");
        findings_[uri].remarks.push_back(
            {{{"start", start}, {"end", start}}, start, "not checked: " + lost_edit_message()});
      } else if (findings_[uri].diagnostics.empty()) {
        unchecked_.insert(uri);
      }
    }
    std::erase_if(order, [&](const std::string& uri) { return !unchecked_.contains(uri); });
    publish();
    // By itself, an editor asks again only about the file that was edited, and would keep its importers' verdicts.
    if (had_verdicts) ask_for_refresh();
    worker_.replace_job([this, order, workspace = workspace_](const std::atomic<bool>& cancelled) {
      for (const std::string& uri : order) check_in_background(workspace, uri, cancelled);
    });
  }

  void check_in_background(const Workspace& workspace, const std::string& uri, const std::atomic<bool>& cancelled) {
    if (cancelled) return;
    Findings found;
    std::string failure;
    try {
      found = check_document(workspace, workspace.document(uri), checker_, client_.check_seconds, cancelled);
    } catch (const std::exception& error) {
      failure = error.what();
    }
    // An edit sets the flag while it holds the lock, so no result for an older text gets past this.
    const std::scoped_lock lock(mutex_);
    if (cancelled) return;
    if (!failure.empty()) log("the check failed: " + failure);
    findings_[uri] = std::move(found);
    unchecked_.erase(uri);
    publish();
    answer_waiting_requests();
    ask_for_refresh();
  }

  void ask_for_refresh() {
    if (!client_.refresh_method.empty()) connection_.request(client_.refresh_method);
  }

  void answer_waiting_requests() {
    for (VerdictRequest& request : std::exchange(waiting_, {})) {
      if (unchecked_.contains(request.uri)) {
        waiting_.push_back(std::move(request));
      } else {
        connection_.reply(request.id, request.answer(findings_[request.uri].remarks));
      }
    }
  }

  /// Sends the diagnostics of each file where they have changed. Several models may find the same error in an import.
  void publish() {
    std::map<std::string, json::array> all;
    for (const auto& [uri, document] : workspace_.documents()) all[uri];
    for (const auto& [uri, diagnostics] : published_) all[uri];
    for (const auto& [model, found] : findings_) {
      for (const auto& [uri, diagnostics] : found.diagnostics) {
        for (const json::value& diagnostic : diagnostics) {
          if (std::ranges::count(all[uri], diagnostic) == 0) all[uri].push_back(diagnostic);
        }
      }
    }
    for (const auto& [uri, diagnostics] : all) {
      if (const auto sent = published_.find(uri); sent != published_.end() && sent->second == diagnostics) continue;
      json::object parameters{{"uri", uri}};
      parameters["diagnostics"] = diagnostics;
      const auto open = workspace_.documents().find(uri);
      if (open != workspace_.documents().end() && open->second->version.is_int64())
        parameters["version"] = open->second->version;
      connection_.notify("textDocument/publishDiagnostics", std::move(parameters));
    }
    published_ = std::move(all);
  }

  /// Guards all that follows, and writing to the connection.
  std::mutex mutex_;
  Connection connection_;
  std::string version_;
  ModelChecker checker_;
  Client client_;
  Phase phase_ = Phase::Starting;
  bool has_exited_ = false;
  Workspace workspace_;
  std::string last_edited_;
  /// Whether a file has changed since the errors were last found.
  bool is_behind_ = false;
  /// The documents whose text may differ from the editor's, because an edit could not be applied.
  std::set<std::string> out_of_step_;
  // These four are by the URI of a document.
  std::map<std::string, Analysis> analyses_;
  std::map<std::string, Findings> findings_;
  std::map<std::string, json::array> published_;
  std::set<std::string> unchecked_;
  std::vector<VerdictRequest> waiting_;
  /// It is last, so that its job ends before anything that the job uses.
  BackgroundWorker worker_{[this] {
    const std::scoped_lock lock(mutex_);
    log_failure([&] { look_at_disk(); });
  }};
};

}  // namespace

int serve(std::istream& in, std::ostream& out, const std::string& version, const ModelChecker& checker) {
  return Server(in, out, version, checker).run();
}

}  // namespace vervet::lsp
