// Above each kernel, and each host function that a directive calls: what can be done with it, and how its last run went.
import * as vscode from 'vscode';
import { formatBytes } from '../core/base/format';
import { isLifeKernel } from '../core/life/binder/recognise';
import { dialects } from '../core/operations/catalogue';
import type { CaptureReport } from '../core/report/report';
import { everyLaunchOf, parseDirectives } from '../core/source/directives';
import { hasLists } from '../core/source/lists';
import { outline } from '../core/source/outline';
import { baseName, findHostFunction, namesKernel } from '../core/source/unit';
import { describeCapture } from '../core/text/capture-text';
import { cudaFiles, withoutIcons, type Glider, type Subscription } from './glider';
import { stateLenses } from './result-lenses';

const mostCommandCharacters = 30;

function captureLens(capture: CaptureReport, target: unknown[]): vscode.Command {
  const { origin, bytes } = capture;
  const command = origin?.command.replace(new RegExp(`(?<=^.{${mostCommandCharacters}}).{2,}`, 'su'), '…') ?? '';
  const title = `$(record) captured ${withoutIcons(describeCapture({ ...capture, origin: origin && { ...origin, command } }))}`;
  return {
    title,
    command: 'glider.showCapture',
    arguments: target,
    tooltip: `${describeCapture(capture)} · ${formatBytes(bytes)}`,
  };
}

async function provide({ runs, gateway, profiled }: Glider, document: vscode.TextDocument): Promise<vscode.CodeLens[]> {
  const { uri } = document;
  const captures = await gateway.capturesOf(runs.rootOf(uri.fsPath));
  const found = outline(uri.fsPath, document.getText());
  const directives = parseDirectives([found], dialects);
  const everyLaunch = everyLaunchOf(directives);
  // A header's kernels run as part of the file that includes it.
  const root = runs.rootOf(uri.fsPath);
  const state = runs.stateOf(root);
  const isCompanion = state?.report.build?.companions?.includes(uri.fsPath);
  const above = (line: number, commands: vscode.Command[]): vscode.CodeLens[] =>
    commands.map((command) => new vscode.CodeLens(new vscode.Range(line - 1, 0, line - 1, 0), command));

  const profileLens = (target: unknown[]): vscode.Command =>
    profiled.has(root)
      ? {
          title: '$(pulse) Profile: on',
          command: 'glider.stopProfiling',
          arguments: [vscode.Uri.file(root)],
          tooltip: 'Each save is profiled. Click to turn that off.',
        }
      : {
          title: '$(pulse) Profile',
          command: 'glider.profile',
          arguments: target,
          tooltip: 'Find the lines that waste memory traffic or lanes.',
        };

  const calls = directives.launches.filter(({ configuration }) => !configuration).map(({ kernel }) => kernel);
  const ran = state?.report.kernels?.flatMap(({ name, series, failure }) => ((series ?? failure) ? name : [])) ?? [];
  const called = new Set([...calls, ...ran].flatMap((name) => findHostFunction({ outlines: [found] }, name) ?? []));
  const hosts = [...called].filter(
    ({ name }) => calls.includes(name) || !found.kernels.some((one) => one.name === name),
  );

  const kernelLenses = [...found.kernels, ...hosts].flatMap((kernel) => {
    const target = [isCompanion ? uri : vscode.Uri.file(root), kernel.name];
    const launches = everyLaunch.filter((launch) => namesKernel(launch.kernel, kernel.name));
    const binding = state?.report.kernels?.find(({ name, life }) => baseName(name) === kernel.name && life)?.life
      ?.binding;
    const isLife = !hosts.includes(kernel) && (binding !== undefined || isLifeKernel(kernel, found, directives));
    const writeBinding = {
      title: '$(pencil) Write Binding',
      command: 'glider.writeBinding',
      arguments: target,
      tooltip: binding,
    };
    const capture = captures.findLast((one) => baseName(one.kernel) === kernel.name);
    const isSubject = launches.length > 0 || capture !== undefined;
    const canRun = isLife || isSubject || !(found.main ?? isCompanion ?? calls[0]);
    return above(kernel.firstLine, [
      ...(canRun
        ? [{ title: `$(play) ${found.main ? 'Run Kernel' : 'Run'}`, command: 'glider.run', arguments: target }]
        : []),
      ...(isLife ? [{ title: '$(eye) Visualize', command: 'glider.visualize', arguments: target }] : []),
      ...(isSubject && !isLife ? [{ title: '$(bug) Check', command: 'glider.check', arguments: target }] : []),
      ...((isLife ? profiled.has(root) : isSubject) ? [profileLens(target)] : []),
      ...(hasLists(launches, everyLaunch, found)
        ? [{ title: '$(settings) Tune', command: 'glider.tune', arguments: target }]
        : []),
      ...(state ? stateLenses(root, state, kernel) : []),
      ...(binding !== undefined && launches.length === 0 ? [writeBinding] : []),
      ...(capture ? [captureLens(capture, [vscode.Uri.file(root), kernel.name])] : []),
      ...(capture || isLife || hosts.includes(kernel)
        ? []
        : [
            {
              title: '$(record) Capture',
              command: 'glider.capture',
              arguments: target,
              tooltip: 'Keep one of its launches in your program, and replay that on each save.',
            },
          ]),
    ]);
  });
  if (!found.main) return kernelLenses;
  const showsState =
    state &&
    (state.phase === 'running' ||
      (state.report.program ?? state.report.skipped) !== undefined ||
      found.kernels.length === 0);
  const runProgram = { title: '$(play) Run Program', command: 'glider.runProgram', arguments: [uri] };
  return [
    ...kernelLenses,
    ...above(found.main.line, [
      runProgram,
      { title: '$(bug) Check', command: 'glider.check', arguments: [uri] },
      profileLens([uri]),
      { title: '$(debug-alt) Debug', command: 'glider.debug', arguments: [uri] },
      ...(showsState ? stateLenses(root, state) : []),
    ]),
  ];
}

export function registerLenses(glider: Glider): Subscription[] {
  const changed = new vscode.EventEmitter<void>();
  let repeat: NodeJS.Timeout | undefined;
  const refresh = (): void => {
    changed.fire();
  };
  return [
    changed,
    glider.lensesChanged.event(refresh),
    glider.runs.onChange(() => {
      refresh();
      // VS Code drops a pending refresh when the editor loses the focus, as it does to a program's terminal.
      clearTimeout(repeat);
      repeat = setTimeout(refresh, 1000);
    }),
    new vscode.Disposable(() => {
      clearTimeout(repeat);
    }),
    vscode.languages.registerCodeLensProvider(cudaFiles, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: (document) => provide(glider, document),
    }),
  ];
}
