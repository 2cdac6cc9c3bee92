// Starts `vervet lsp`, and starts it again when its settings change.
const vscode = require("vscode");
const { LanguageClient } = require("vscode-languageclient/node");

let client;

function start(watcher) {
  const settings = vscode.workspace.getConfiguration("vervet");
  client = new LanguageClient("vervet", "vervet", { command: settings.get("path"), args: ["lsp"] }, {
    documentSelector: ["file", "untitled"].map((scheme) => ({ scheme, language: "vervet" })),
    initializationOptions: { checkSeconds: settings.get("checkSeconds") },
    synchronize: { fileEvents: watcher },
  });
  return client.start().catch(() => {
    vscode.window.showErrorMessage(`Cannot run '${settings.get("path")} lsp'. Set vervet.path to the vervet program.`);
  });
}

function stop() {
  return client?.isRunning() ? client.stop() : undefined;
}

exports.activate = (context) => {
  const watcher = vscode.workspace.createFileSystemWatcher("**/*.vet");
  const restart = vscode.workspace.onDidChangeConfiguration(async (change) => {
    if (!change.affectsConfiguration("vervet")) return;
    await stop();
    await start(watcher);
  });
  context.subscriptions.push(watcher, restart);
  return start(watcher);
};

exports.deactivate = stop;
