// Connects VS Code to `synsema lsp`. It analyses nothing itself, and never runs or approves a tool.

import { commands, env, type ExtensionContext, window, workspace } from "vscode";
import { LanguageClient, type Middleware } from "vscode-languageclient/node";

import { type Approval, describe } from "./approval";

let client: LanguageClient | undefined;
let lastRestart = Promise.resolve();

// The client registers each command that the server lists, and registering one twice is an error.
const middleware: Middleware = {
  executeCommand: (command, values, next) =>
    command === "synsema.showApproval" ? showApproval(values[0]) : next(command, values),
};

export function activate(context: ExtensionContext): Promise<void> {
  context.subscriptions.push(
    commands.registerCommand("synsema.restartServer", restartServer),
    workspace.onDidChangeConfiguration(async (change) => {
      if (change.affectsConfiguration("synsema.path")) {
        await restartServer();
      }
    }),
  );
  return restartServer();
}

export function deactivate(): Promise<void> {
  return lastRestart.then(stopServer);
}

/** Restarts take turns, since a client cannot be stopped while it starts. */
function restartServer(): Promise<void> {
  lastRestart = lastRestart.then(stopServer).then(startServer).catch(reportFailure);
  return lastRestart;
}

async function startServer(): Promise<void> {
  const command = workspace.getConfiguration("synsema").get("path", "synsema");
  // Naming a transport would add `--stdio` to the arguments.
  const server = { command, args: ["lsp"] };
  const documentSelector = [
    { language: "synsema", scheme: "file" },
    { pattern: "**/.lampson/tools/policy.toml", scheme: "file" },
  ];
  client = new LanguageClient("synsema", "Synsema", server, { documentSelector, middleware });
  await client.start();
}

async function stopServer(): Promise<void> {
  const stopping = client;
  client = undefined;
  if (stopping?.isRunning()) {
    await stopping.dispose();
  }
}

function reportFailure(cause: unknown): void {
  const advice = "Put `synsema` on your PATH, or name it in the `synsema.path` setting.";
  void window.showErrorMessage(`The Synsema server did not start: ${String(cause)}. ${advice}`);
}

async function showApproval(approval: Approval): Promise<void> {
  const choices = [
    ...(approval.hash ? [{ title: "Copy Hash", text: approval.hash }] : []),
    ...(approval.digest ? [{ title: "Copy Digest", text: approval.digest }] : []),
  ];
  // A dialog shows a tool's text as text, where a notification would turn `[…](…)` into a link.
  const choice = await window.showInformationMessage(
    `${approval.name}: ${approval.state}`,
    { modal: true, detail: describe(approval) },
    ...choices,
  );
  if (choice) {
    await env.clipboard.writeText(choice.text);
  }
}
