// Above each kernel: what can be done with it, and how its last run went.
import * as vscode from 'vscode';
import { describeResources, describeResult, describeShapes, plural } from '../core/format';
import { resemblesLife } from '../core/life/candidates';
import type { Diagnostic, KernelReport } from '../core/report';
import { parseDirectives, type Directives } from '../core/source/directives';
import { outline, type KernelOutline, type Outline } from '../core/source/outline';
import { baseName, namesKernel } from '../core/source/unit';
import type { FileState } from '../core/workbench';
import { locationOf } from './diagnostics';
import { cudaFiles, type Glider, type Subscription } from './glider';

const showLog = { command: 'glider.showLog' };

function goTo(diagnostic: Diagnostic, root: string): Omit<vscode.Command, 'title'> {
  const { uri, range } = locationOf(diagnostic, root);
  return { command: 'vscode.open', arguments: [uri, { selection: range }], tooltip: diagnostic.message };
}

function resultLens(kernel: KernelReport, errors: Diagnostic[], root: string): vscode.Command | undefined {
  const { name, life, failure, time } = kernel;
  const parts = describeResult(kernel);
  const resources = describeResources(kernel);
  const text = parts.length > 0 ? parts.join(' · ') : resources;
  if (text === undefined) return undefined;
  const icon = failure ? '$(error) ' : life ? '$(pass) ' : time ? '$(watch) ' : '';
  const title = `${icon}${name === baseName(name) ? '' : `${name.slice(baseName(name).length)} `}${text}`;
  const causes = errors.filter(({ code }) => code === failure);
  const cause = causes.find(({ line = 0 }) => line >= (kernel.line ?? 0)) ?? causes[0];
  if (cause) return { title, ...goTo(cause, root) };
  const method =
    time &&
    `Median of ${plural(time.samples, 'sample')}, ${time.method === 'emulated' ? 'emulated on the CPU: no guide to a GPU' : `timed by ${time.method}`}.`;
  const cache = time?.fitsInCache && "The data fits in the GPU's L2 cache, and stays warm there.";
  return {
    title,
    ...showLog,
    tooltip: [
      method,
      cache,
      ...describeShapes(kernel),
      resources,
      life?.sizes && `Sizes: ${life.sizes}.`,
      life?.binding,
    ]
      .filter(Boolean)
      .join('\n'),
  };
}

function stateLenses(root: string, { report, phase }: FileState, kernel?: KernelOutline): vscode.Command[] {
  const errors = report.diagnostics.filter(({ severity }) => severity === 'error');
  const own = (report.kernels ?? []).filter(({ name }) => baseName(name) === kernel?.name);
  if (phase === 'running')
    return [{ title: '$(loading~spin) Stop', command: 'glider.stop', tooltip: 'Running. Click to stop.' }];
  if (phase === 'stopped') return [{ title: 'stopped', ...showLog }];
  const results = own.flatMap((one) => resultLens(one, errors, root) ?? []);
  const [first] = errors;
  if (!first || (kernel && report.kernels?.some(({ time, failure }) => time ?? failure))) return results;
  const summary =
    first.code === 'compile'
      ? `does not compile: ${plural(errors.length, 'error')}`
      : `failed: ${first.code.replaceAll('-', ' ')}`;
  return [{ title: `$(error) ${summary}`, ...goTo(first, root) }];
}

export function isLifeKernel(kernel: KernelOutline, { source }: Outline, { lives, launches }: Directives): boolean {
  if (
    lives.some((life) =>
      life.launches.length === 0
        ? life.below === kernel
        : life.launches.some((launch) => namesKernel(launch.kernel, kernel.name)),
    )
  )
    return true;
  return !launches.some((launch) => namesKernel(launch.kernel, kernel.name)) && resemblesLife(kernel, source.text);
}

function provide({ workbench }: Glider, document: vscode.TextDocument): vscode.CodeLens[] {
  const { uri } = document;
  const found = outline(uri.fsPath, document.getText());
  const directives = parseDirectives([found]);
  // A header's kernels run as part of the file that includes it.
  const root = workbench.includersOf(uri.fsPath)[0] ?? uri.fsPath;
  const state = workbench.stateOf(root);
  const above = (line: number, commands: vscode.Command[]): vscode.CodeLens[] =>
    commands.map((command) => new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), command));

  const kernelLenses = found.kernels.flatMap((kernel) => {
    const target = [vscode.Uri.file(root), kernel.name];
    const isLife =
      isLifeKernel(kernel, found, directives) ||
      state?.report.kernels?.some(({ name, life }) => baseName(name) === kernel.name && life?.binding);
    const canRun =
      Boolean(isLife) || !found.main || directives.launches.some((launch) => namesKernel(launch.kernel, kernel.name));
    return above(kernel.firstLine, [
      ...(canRun
        ? [{ title: `$(play) ${found.main ? 'Run Kernel' : 'Run'}`, command: 'glider.run', arguments: target }]
        : []),
      ...(isLife ? [{ title: '$(eye) Visualize', command: 'glider.visualize', arguments: target }] : []),
      ...(state ? stateLenses(root, state, kernel) : []),
    ]);
  });
  if (!found.main) return kernelLenses;
  const showsState =
    state && (state.phase === 'running' || state.report.program !== undefined || found.kernels.length === 0);
  const runProgram = { title: '$(play) Run Program', command: 'glider.runProgram', arguments: [uri] };
  return [...kernelLenses, ...above(found.main.line, [runProgram, ...(showsState ? stateLenses(root, state) : [])])];
}

export function registerLenses(glider: Glider): Subscription[] {
  const changed = new vscode.EventEmitter<void>();
  return [
    changed,
    glider.workbench.onChange(() => {
      changed.fire();
    }),
    vscode.languages.registerCodeLensProvider(cudaFiles, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: (document) => provide(glider, document),
    }),
  ];
}
