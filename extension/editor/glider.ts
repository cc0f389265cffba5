// What the editor's features share. Every request and command starts here.

import os from 'node:os';
import * as vscode from 'vscode';
import { Failure, messageOf } from '../core/base/failure';
import { onThisMachine, type Settings } from '../core/base/settings';
import type { JobState } from '../core/device/job';
import type { Judgement } from '../core/life/verdict/judge';
import type { Counting } from '../core/operations/count-kernels';
import type { LastProgramRun } from '../core/operations/save';
import type { Output } from '../core/protocol/calls';
import type { Report } from '../core/report/report';
import type { FileRuns } from '../core/requests/file-runs';
import { UntrustedError, type Gateway, type RequestOptions } from '../core/requests/gateway';
import type { Request } from '../core/requests/request';
import { formatDiagnostic } from '../core/text/report-text';
import { isError } from '../core/toolchain/builder';
import { CommandSaves } from './command-saves';
import { configurationFor, settingsFor } from './settings';
import { offerWsl } from './wsl';

export const cudaFiles = { language: 'cuda-cpp', scheme: 'file' } satisfies vscode.DocumentFilter;

export type Subscription = Pick<vscode.Disposable, 'dispose'>;

export function shorten(file: string): string {
  const [name, home] = [vscode.workspace.asRelativePath(file), os.homedir()];
  return name.startsWith(`${home}/`) ? `~${name.slice(home.length)}` : name;
}

export class Glider implements vscode.Disposable {
  private readonly judged = new vscode.EventEmitter<{ file: string; judgement: Judgement; settings: Settings }>();
  /** A Life kernel has its verdict, in a run that is still the latest. */
  readonly onJudged = this.judged.event;
  private readonly stopped = new vscode.EventEmitter<void>();
  /** For work that is no file's run. */
  readonly onStop = this.stopped.event;
  /** For what is no file's run, such as a capture that is deleted. */
  readonly lensesChanged = new vscode.EventEmitter<void>();
  readonly commandSaves: CommandSaves;
  /** Files that Tune has edited. Their next save is a baseline, even if it is an auto-save. */
  readonly justTuned = new Set<string>();
  /** The files for which Profile is on. */
  readonly profiled = new Set<string>();
  /** The programs that the user has run in this window. A save may run these again, and no others. */
  readonly programRuns = new Map<string, LastProgramRun>();

  constructor(
    readonly context: vscode.ExtensionContext,
    readonly gateway: Gateway,
    readonly runs: FileRuns,
    readonly log: vscode.LogOutputChannel,
    readonly onJob: vscode.Event<JobState>,
  ) {
    this.commandSaves = new CommandSaves(runs);
  }

  /**
   * Starts the file's latest run. A request that reads the settings comes as a function, so that a bad one is reported
   * like any other. Only what the user asked to run `mayQueue` a job. Work that `isLocal` ignores the launch prefix.
   */
  async start(
    file: string,
    request: Request | (() => Request),
    { isLocal, ...options }: Omit<RequestOptions, 'settings'> & { isLocal?: boolean } = {},
  ): Promise<Report | undefined> {
    const onJudged = (judgement: Judgement, settings: Settings): void => {
      this.judged.fire({ file, judgement, settings });
    };
    try {
      this.gateway.requireTrust();
      const settings = isLocal ? onThisMachine(settingsFor(file)) : settingsFor(file);
      const asked = typeof request === 'function' ? request() : request;
      this.commandSaves.noteStart(file, options.mayQueue !== false);
      const report = await this.runs.start(file, asked, { ...options, settings, onJudged });
      if (report && options.mayQueue !== false) void offerWsl(report.diagnostics);
      return report;
    } catch (error) {
      if (error instanceof UntrustedError) return undefined;
      if (!(error instanceof Failure)) throw error;
      return this.runs.refuse(file, error);
    }
  }

  private countingOf(file: string): Counting {
    return this.profiled.has(file) ? 'asked' : 'unasked';
  }

  runKernels(
    file: string,
    options: { insistOn?: string; accept?: string | true; acceptedVersion?: string } = {},
  ): Promise<Report | undefined> {
    return this.start(file, {
      operation: 'runKernels',
      file,
      withPictures: true,
      counting: this.countingOf(file),
      ...options,
    });
  }

  async answerSave(file: string, isAutomatic: boolean): Promise<void> {
    const program = this.programRuns.get(file);
    const request = (): Request => {
      const mostSeconds = configurationFor(file).saveBudgetSeconds || undefined;
      return {
        operation: 'save',
        file,
        isAutomatic,
        mostSeconds,
        program,
        withPictures: true,
        counting: this.countingOf(file),
      };
    };
    const onOutput = ({ text }: Output): void => {
      this.log.info(text.trimEnd());
    };
    const report = await this.start(file, request, { mayQueue: false, console: { onOutput } });
    if (program && report?.ok && report.program) program.seconds = report.program.wallNs / 1e9;
  }

  /** For a view's own needs. It leaves the file's lenses and squiggles alone, and throws the first error. */
  async performAside(file: string | undefined, request: Request): Promise<Report> {
    const report = await this.gateway.perform(request, { settings: settingsFor(file), mayQueue: false });
    const error = report.diagnostics.find(isError);
    if (error) throw new Error(formatDiagnostic(error, shorten));
    return report;
  }

  /** Registers a command that compiles and runs nothing. What it throws is shown to the user. */
  harmlessCommand(name: string, action: (...given: unknown[]) => unknown): vscode.Disposable {
    return vscode.commands.registerCommand(`glider.${name}`, async (...given: unknown[]) => {
      try {
        return await action(...given);
      } catch (error) {
        if (error instanceof UntrustedError) {
          void vscode.window.showWarningMessage(error.message, 'Manage Trust').then((choice) => {
            if (choice) void vscode.commands.executeCommand('workbench.trust.manage');
          });
          return undefined;
        }
        this.log.error(error instanceof Error ? error : String(error));
        void vscode.window.showErrorMessage(withoutLinks(messageOf(error)));
        return undefined;
      }
    });
  }

  /** Registers a command that needs a trusted workspace. */
  command(name: string, action: (...given: unknown[]) => unknown): vscode.Disposable {
    return this.harmlessCommand(name, (...given) => {
      this.gateway.requireTrust();
      return action(...given);
    });
  }

  /** Registers a command on a CUDA file, which it first `saves`. A lens passes the file and a kernel. */
  fileCommand(
    name: string,
    action: (document: vscode.TextDocument, kernel?: string) => unknown,
    { saves = true } = {},
  ): vscode.Disposable {
    return this.command(name, async (uri?: unknown, kernel?: unknown) => {
      const document = uri instanceof vscode.Uri ? await vscode.workspace.openTextDocument(uri) : currentCudaDocument();
      if (document?.uri.scheme !== 'file')
        throw new Error('Open a CUDA file (.cu) first. A new file must be saved once before it can run.');
      if (saves && !(await this.commandSaves.save(document))) return undefined;
      // The walkthrough ticks its steps by these. Its "onCommand" event does not fire for a lens.
      void vscode.commands.executeCommand('setContext', `glider.used.${name}`, true);
      return action(document, typeof kernel === 'string' ? kernel : undefined);
    });
  }

  stop(): void {
    this.runs.stop();
    this.stopped.fire();
    void this.gateway.releaseJobs('Stop gave the job back.');
  }

  /** Whether running anything would queue a job. A bad setting is reported by the run itself. */
  lacksJob(file?: string): boolean {
    try {
      return this.gateway.lacksJob(settingsFor(file));
    } catch {
      return false;
    }
  }

  dispose(): void {
    this.stopped.dispose();
    this.judged.dispose();
    this.lensesChanged.dispose();
  }
}

/** The active CUDA file or, if the viewer has the focus, one that is on screen. */
export function currentCudaDocument(): vscode.TextDocument | undefined {
  const { activeTextEditor, visibleTextEditors } = vscode.window;
  return [activeTextEditor, ...visibleTextEditors].find((editor) => editor?.document.languageId === cudaFiles.language)
    ?.document;
}

/** Notifications make a link of [text](target), and messages quote the user's names and files. */
export function withoutLinks(text: string): string {
  return text.replaceAll('](', '] (');
}

/** Lenses and quick picks draw $(name) as an icon, and their text may quote the user's. */
export function withoutIcons(text: string): string {
  return text.replaceAll('$(', '\\$(');
}

/** For hovers. Text that is appended as such would have no-break spaces, and would not wrap. */
export function withoutMarkdown(text: string): string {
  return text.replace(/[\\`*_<>[\]]/g, '\\$&');
}
