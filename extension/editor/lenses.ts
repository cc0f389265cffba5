// Above each kernel, and each host function that a directive calls: what can be done with it, and how its last run went.
import * as vscode from 'vscode';
import { formatBytes, formatCount, formatMoment } from '../core/base/format';
import { isLifeKernel } from '../core/life/binder/recognise';
import { dialects } from '../core/operations/catalogue';
import type { CaptureReport } from '../core/report/report';
import { everyLaunchOf, parseDirectives } from '../core/source/directives';
import { hasLists } from '../core/source/lists';
import { outline } from '../core/source/outline';
import { baseName, findHostFunction, namesKernel } from '../core/source/unit';
import { describeCapture } from '../core/text/capture-text';
import { cudaFiles, type Glider, type Subscription } from './glider';
import { lensLine, registerLensMenu } from './lens-line';
import { stateLenses } from './result-lenses';

const actions = {
  run: ['$(play) Run', 'Check its output, and time it.'],
  runProgram: ['$(play) Run Program', 'Build it, and run it in a terminal.'],
  visualize: ['$(eye) Visualize', 'Draw the board that it steps.'],
  tune: ['$(settings) Tune', 'Try the values in its lists, and keep the best.'],
  check: ['$(bug) Check', 'Look for races, bad addresses and missed barriers.'],
  profile: ['$(pulse) Profile', 'Find the lines that waste memory traffic or lanes.'],
  stopProfiling: ['$(pulse) Profile: on', 'Each save is profiled. Turn that off.'],
  debug: ['$(debug-alt) Debug', 'Step through it in a debugger.'],
  capture: ['$(record) Capture', 'Keep one of its launches in your program, and replay that on each save.'],
  writeBinding: ['$(pencil) Write Binding', 'Put the call that Glider found into the file.'],
} as const;

function action(name: keyof typeof actions, target: unknown[]): vscode.Command {
  const [title, tooltip] = actions[name];
  return { title, tooltip, command: `glider.${name}`, arguments: target };
}

function captureLens(capture: CaptureReport, target: unknown[]): vscode.Command {
  const { origin } = capture;
  const which = origin && origin.launches > 1 ? `launch ${formatCount(origin.launch)} · ` : '';
  return {
    title: `$(record) captured ${origin ? which + formatMoment(origin.at) : 'in a form that cannot be replayed'}`,
    command: 'glider.showCapture',
    arguments: target,
    tooltip: `${describeCapture(capture)} · ${formatBytes(capture.bytes)}`,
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
    profiled.has(root) ? action('stopProfiling', [vscode.Uri.file(root)]) : action('profile', target);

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
    const capture = captures.findLast((one) => baseName(one.kernel) === kernel.name);
    const isSubject = launches.length > 0 || capture !== undefined;
    const canRun = isLife || isSubject || !(found.main ?? isCompanion ?? calls[0]);
    const run = canRun ? [{ ...action('run', target), ...(found.main && { title: '$(play) Run Kernel' }) }] : [];
    const capturing = capture || isLife || hosts.includes(kernel) ? [] : [action('capture', target)];
    const line = lensLine(kernel.name, (room) => (state ? stateLenses(root, state, kernel, room) : []), {
      main: [
        ...(capture ? [captureLens(capture, [vscode.Uri.file(root), kernel.name])] : run),
        ...(isLife ? [action('visualize', target)] : []),
        ...(hasLists(launches, everyLaunch, found) ? [action('tune', target)] : []),
      ],
      usual: [
        ...(capture ? run : []),
        ...(isSubject && !isLife ? [action('check', target), profileLens(target)] : []),
        ...(isSubject ? [] : capturing),
      ],
      rare: [
        ...(isLife ? [profileLens(target)] : []),
        ...(binding !== undefined && launches.length === 0 ? [action('writeBinding', target)] : []),
        ...(isSubject ? capturing : []),
      ],
    });
    return above(kernel.firstLine, line);
  });
  if (!found.main) return kernelLenses;
  const showsState =
    state &&
    (state.phase === 'running' ||
      (state.report.program ?? state.report.skipped) !== undefined ||
      found.kernels.length === 0);
  const line = lensLine('main', () => (showsState ? stateLenses(root, state) : []), {
    main: [action('runProgram', [uri]), action('check', [uri])],
    usual: [profileLens([uri]), action('debug', [uri])],
    rare: [],
  });
  return [...kernelLenses, ...above(found.main.line, line)];
}

export function registerLenses(glider: Glider): Subscription[] {
  const changed = new vscode.EventEmitter<void>();
  let repeat: NodeJS.Timeout | undefined;
  const refresh = (): void => {
    changed.fire();
  };
  const refreshSurely = (): void => {
    refresh();
    // VS Code drops a pending refresh when the editor loses the focus, as it does to a program's terminal.
    clearTimeout(repeat);
    repeat = setTimeout(refresh, 1000);
  };
  return [
    changed,
    registerLensMenu(glider),
    vscode.window.tabGroups.onDidChangeTabGroups(({ opened, closed }) => {
      if (opened.length + closed.length > 0) refreshSurely();
    }),
    glider.lensesChanged.event(refresh),
    glider.runs.onChange(refreshSurely),
    new vscode.Disposable(() => {
      clearTimeout(repeat);
    }),
    vscode.languages.registerCodeLensProvider(cudaFiles, {
      onDidChangeCodeLenses: changed.event,
      provideCodeLenses: (document) => provide(glider, document),
    }),
  ];
}
