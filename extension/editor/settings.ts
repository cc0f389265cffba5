import os from 'node:os';
import path from 'node:path';
import * as vscode from 'vscode';
import * as z from 'zod';
import { Failure } from '../core/base/failure';
import { parseDeviceChoice, type Settings } from '../core/base/settings';
import { splitWords } from '../core/base/shell-words';
import { defaultCaptureFolder } from '../core/captures/store';
import { defaultHistoryFolder } from '../core/history/store';

// VS Code warns of a setting of the wrong type, but still hands it over.
const schema = z.object({
  onSave: z.enum(['off', 'build', 'time']),
  device: z.string(),
  timeoutSeconds: z.number().min(0).max(1e6),
  includePaths: z.array(z.string()),
  defines: z.array(z.string()),
  compilerFlags: z.array(z.string()),
  libraries: z.array(z.string()),
  compileCommands: z.string(),
  useNvrtc: z.boolean(),
  saveBudgetSeconds: z.number().min(0),
  captureLimitGiB: z.number().positive().max(1e6),
  tuneSeconds: z.number().positive(),
  sweepSeconds: z.number().positive(),
  nvccPath: z.string(),
  hostCompilerPath: z.string(),
  pythonPath: z.string(),
  launchPrefix: z.string(),
  nodePath: z.string(),
  jobIdleSeconds: z.number().min(0).max(1e6),
  jobQueueSeconds: z.number().min(0).max(1e6),
  life: z.object({ boardSize: z.int().min(8).max(32768), visualizeOnStartup: z.string() }),
});

export type Configuration = z.infer<typeof schema>;

/** Throws a Failure that names a setting with a bad value. */
export function configurationFor(file?: string): Configuration {
  const parsed = schema.safeParse(
    vscode.workspace.getConfiguration(undefined, file === undefined ? undefined : vscode.Uri.file(file)).get('glider'),
  );
  if (parsed.success) return parsed.data;
  const [issue] = parsed.error.issues;
  throw new Failure(
    'input',
    'bad-setting',
    `The setting glider.${issue?.path.join('.') ?? ''} has a bad value. ${issue?.message ?? ''}.`,
  );
}

interface PythonExtension {
  environments?: { getActiveEnvironmentPath(resource?: vscode.Uri): { path: string } | undefined };
}

/** The interpreter that is chosen in Microsoft's Python extension, if that is running. */
function selectedPython(workspace?: vscode.Uri): string | undefined {
  const extension = vscode.extensions.getExtension<PythonExtension | undefined>('ms-python.python');
  return extension?.isActive ? extension.exports?.environments?.getActiveEnvironmentPath(workspace)?.path : undefined;
}

export function settingsFor(file?: string): Settings {
  const configuration = configurationFor(file);
  const workspace =
    file === undefined
      ? vscode.workspace.workspaceFolders?.[0]
      : vscode.workspace.getWorkspaceFolder(vscode.Uri.file(file));
  const folder = workspace?.uri.fsPath ?? path.dirname(file ?? '');
  const expand = (text: string): string =>
    text.replaceAll('${workspaceFolder}', folder).replace(/^~(?=[\\/])/, os.homedir());
  const program = (text: string): string | undefined =>
    text === '' ? undefined : /[\\/]/.test(text) ? path.resolve(folder, expand(text)) : text;
  return {
    device: parseDeviceChoice(configuration.device),
    timeoutSeconds: configuration.timeoutSeconds || undefined,
    launchPrefix: splitWords(configuration.launchPrefix),
    nodePath: configuration.nodePath === '' ? undefined : expand(configuration.nodePath),
    idleSeconds: configuration.jobIdleSeconds,
    queueSeconds: configuration.jobQueueSeconds,
    includeFolders: configuration.includePaths.map((one) => path.resolve(folder, expand(one))),
    defines: configuration.defines,
    compilerFlags: configuration.compilerFlags.map(expand),
    sources: [],
    libraries: configuration.libraries,
    workspaceFolder: workspace?.uri.fsPath,
    compileCommandsPath:
      configuration.compileCommands === '' ? undefined : path.resolve(folder, expand(configuration.compileCommands)),
    usesNvrtc: configuration.useNvrtc,
    historyFolder: defaultHistoryFolder(),
    captureFolder: defaultCaptureFolder(),
    mostCaptureBytes: configuration.captureLimitGiB * 2 ** 30,
    nvccPath: program(configuration.nvccPath),
    hostCompilerPath: program(configuration.hostCompilerPath),
    pythonPath: program(configuration.pythonPath) ?? selectedPython(workspace?.uri),
  };
}

/** Read once, at activation. Only the user's own settings can name it. */
export function cacheFolderSetting(): string | undefined {
  const folder: unknown = vscode.workspace.getConfiguration('glider').get('cacheFolder');
  return typeof folder === 'string' && folder !== ''
    ? path.resolve(os.homedir(), folder.replace(/^~[\\/]/, ''))
    : undefined;
}
