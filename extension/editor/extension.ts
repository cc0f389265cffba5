// Activation only registers features. No process starts until a file is saved or a command is given.
import path from 'node:path';
import * as vscode from 'vscode';
import type { JobState } from '../core/device/job';
import type { Report } from '../core/report/report';
import { FileRuns } from '../core/requests/file-runs';
import { Gateway } from '../core/requests/gateway';
import { BuildCache } from '../core/toolchain/cache';
import { registerAgent } from './agent';
import { registerCapture } from './capture';
import { registerDebug } from './debug';
import { registerDiagnostics } from './diagnostics';
import { registerFindings } from './findings';
import { registerDirectiveHelp } from './directive-help';
import { registerDoctor } from './doctor';
import { registerDraftDirective } from './draft-directive';
import { registerExamples } from './examples';
import { Glider } from './glider';
import { registerHistory } from './history';
import { registerHovers } from './hovers';
import { registerIntellisense } from './intellisense';
import { registerKernelCommands } from './kernel-commands';
import { registerLenses } from './lenses';
import { registerListings } from './listings';
import { registerLog } from './log';
import { registerNewFile } from './new-file';
import { registerOnSave } from './on-save';
import { registerProfile } from './profile';
import { registerQuickFixes } from './quick-fixes';
import { registerRenames } from './renames';
import { registerResults } from './results';
import { registerRunProgram } from './run-program';
import { cacheFolderSetting } from './settings';
import { registerStatus } from './status';
import { registerSweep } from './sweep';
import { registerTasks } from './tasks';
import { registerTune } from './tune';
import { registerViewer } from './viewer';
import { registerWriteBinding } from './write-binding';
import { registerWsl } from './wsl';

/** What other extensions may use. */
export interface GliderApi {
  /** The report of a file's latest run, once that has ended. */
  reportOf(file: vscode.Uri): Report | undefined;
}

let runs: FileRuns | undefined;

export function activate(context: vscode.ExtensionContext): GliderApi {
  const log = vscode.window.createOutputChannel('Glider', { log: true });
  const jobs = new vscode.EventEmitter<JobState>();
  const gateway = new Gateway(
    {
      cache: new BuildCache(cacheFolderSetting()),
      onJob: (state) => {
        jobs.fire(state);
      },
      distFolder: path.join(context.extensionPath, 'dist'),
      onKernelOutput: ({ text }) => {
        log.info(text.trimEnd());
      },
    },
    () => vscode.workspace.isTrusted,
  );
  runs = new FileRuns(gateway);
  const glider = new Glider(context, gateway, runs, log, jobs.event);
  const features = [
    registerLog,
    registerDiagnostics,
    registerFindings,
    registerQuickFixes,
    registerLenses,
    registerStatus,
    registerDoctor,
    registerKernelCommands,
    registerRunProgram,
    registerCapture,
    registerOnSave,
    registerViewer,
    registerHovers,
    registerDraftDirective,
    registerWriteBinding,
    registerProfile,
    registerTune,
    registerSweep,
    registerListings,
    registerHistory,
    registerRenames,
    registerResults,
    registerIntellisense,
    registerDirectiveHelp,
    registerNewFile,
    registerExamples,
    registerTasks,
    registerDebug,
    registerWsl,
    registerAgent,
  ];
  context.subscriptions.push(log, jobs, glider, ...features.flatMap((register) => register(glider)));
  return {
    reportOf(file) {
      const state = glider.runs.stateOf(file.fsPath);
      return state?.phase === 'done' ? state.report : undefined;
    },
  };
}

export async function deactivate(): Promise<void> {
  await runs?.dispose();
}
