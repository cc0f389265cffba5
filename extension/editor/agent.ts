// Offers `glider mcp` to VS Code's own agent, one server for each folder. The API came with VS Code 1.101.
import * as vscode from 'vscode';
import { shellWord } from '../core/base/shell-words';
import type { Glider, Subscription } from './glider';
import { configurationFor, settingsFor } from './settings';

interface McpApi {
  McpStdioServerDefinition?: new (
    label: string,
    command: string,
    words: string[],
    environment: Record<string, string>,
    version?: string,
  ) => { cwd?: vscode.Uri };
  lm: {
    registerMcpServerDefinitionProvider?(
      id: string,
      provider: { onDidChangeMcpServerDefinitions: vscode.Event<void>; provideMcpServerDefinitions(): unknown[] },
    ): vscode.Disposable;
  };
}

/** The folder's settings, as the command line takes them. */
function flagsFor({ fsPath }: vscode.Uri): string[] {
  const settings = settingsFor(fsPath);
  const flags = {
    device: configurationFor(fsPath).device,
    timeout: settings.timeoutSeconds,
    'launch-prefix': settings.launchPrefix.map(shellWord).join(' ') || undefined,
    node: settings.nodePath,
    include: settings.includeFolders,
    define: settings.defines,
    flag: settings.compilerFlags,
    library: settings.libraries,
    'compile-commands': settings.compileCommandsPath,
    nvcc: settings.nvccPath,
    python: settings.pythonPath,
    'host-compiler': settings.hostCompilerPath,
  };
  const given = Object.entries(flags).flatMap(([name, values]) =>
    [values ?? []].flat().map((value) => `--${name}=${value}`),
  );
  return settings.usesNvrtc ? given : [...given, '--no-nvrtc'];
}

export function registerAgent({ context }: Glider): Subscription[] {
  const { lm, McpStdioServerDefinition: Definition } = vscode as unknown as McpApi;
  if (!Definition || !lm.registerMcpServerDefinitionProvider) return [];
  const changed = new vscode.EventEmitter<void>();
  const fire = (): void => {
    changed.fire();
  };
  const provideMcpServerDefinitions = (): unknown[] =>
    (vscode.workspace.isTrusted ? (vscode.workspace.workspaceFolders ?? []) : []).map(({ uri, name }, _, all) => {
      const words = [context.asAbsolutePath('dist/cli.js'), ...flagsFor(uri), 'mcp'];
      const label = all.length > 1 ? `Glider (${name})` : 'Glider';
      return Object.assign(new Definition(label, process.execPath, words, { ELECTRON_RUN_AS_NODE: '1' }), { cwd: uri });
    });
  return [
    changed,
    lm.registerMcpServerDefinitionProvider('glider', {
      onDidChangeMcpServerDefinitions: changed.event,
      provideMcpServerDefinitions,
    }),
    vscode.workspace.onDidGrantWorkspaceTrust(fire),
    vscode.workspace.onDidChangeWorkspaceFolders(fire),
    vscode.workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration('glider')) fire();
    }),
  ];
}
