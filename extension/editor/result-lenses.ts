// The lenses that say how a run went.
import * as vscode from 'vscode';
import type { Diagnostic } from '../core/base/diagnostic';
import { plural } from '../core/base/format';
import type { KernelReport } from '../core/report/report';
import type { FileState } from '../core/requests/file-runs';
import type { KernelOutline } from '../core/source/outline';
import { baseName } from '../core/source/unit';
import {
  describeCode,
  describeMeasurement,
  describeParts,
  describeProgram,
  describeResources,
  describeResult,
  describeShapes,
  describeTuning,
  describeTuningDetails,
} from '../core/text/describe';
import { isError } from '../core/toolchain/builder';
import { locationOf } from './diagnostics';
import { withoutIcons } from './glider';
import { widthOf } from './lens-line';
import { needsWsl, reopenInWsl } from './wsl';

const acceptTitle = '$(check) Accept Output';
const mostResults = 3;

function goTo(diagnostic: Diagnostic, root: string): Omit<vscode.Command, 'title'> {
  const { uri, range } = locationOf(diagnostic, root);
  return { command: 'vscode.open', arguments: [uri, { selection: range }], tooltip: diagnostic.message };
}

export function wantsCapture({ code }: Diagnostic): boolean {
  return ['stale-capture', 'damaged-capture'].includes(code);
}

export function captureAgain(root: string, kernel: string, icon = ''): vscode.Command {
  return { title: `${icon}Capture Again`, command: 'glider.captureAgain', arguments: [vscode.Uri.file(root), kernel] };
}

function showResults(root: string, series?: string): Omit<vscode.Command, 'title'> {
  return { command: 'glider.showResults', arguments: [vscode.Uri.file(root), series] };
}

function iconOf({ failure, life, output, time, skipped, rates }: KernelReport): string {
  if (failure) return '$(error) ';
  const isDoubtful = ['changed', 'nan', 'inconclusive'].includes(output?.verdict ?? '');
  if (skipped !== undefined || isDoubtful || rates?.isImpossible) return '$(warning) ';
  return life || output?.verdict === 'correct' ? '$(pass) ' : time ? '$(watch) ' : '';
}

function resultLenses(
  kernel: KernelReport,
  errors: Diagnostic[],
  root: string,
  room: number,
  isAlone: boolean,
): vscode.Command[] {
  const { name, directive, life, failure, output, series, launches } = kernel;
  const mayAccept = output?.verdict === 'changed' && launches === undefined;
  const which = kernel.capture ? !isAlone && 'captured:' : directive && `#${directive}`;
  const opening = [name.slice(baseName(name).length), which].flatMap((part) => (part ? `${part} ` : [])).join('');
  const taken = widthOf([{ title: iconOf(kernel) + opening }, ...(mayAccept ? [{ title: acceptTitle }] : [])]);
  const [parts, whole] = [describeResult(kernel, room - taken), describeResult(kernel)];
  const resources = describeResources(kernel);
  const text = parts.length > 0 ? parts.join(' · ') : resources;
  if (text === undefined) return [];
  const title = iconOf(kernel) + withoutIcons(opening + text);
  const causes = errors.filter(({ code }) => code === failure);
  const cause = causes.find(({ line = 0 }) => line >= (kernel.line ?? 0)) ?? causes[0];
  if (cause && failure === 'unbound' && !life) {
    const { uri, range } = locationOf(cause, root);
    const draft = { title: '$(pencil) Draft One', command: 'glider.draftDirective', arguments: [uri, range.start] };
    return [{ title, ...goTo(cause, root) }, draft];
  }
  if (cause && wantsCapture(cause))
    return [{ title, ...goTo(cause, root) }, captureAgain(root, baseName(name), '$(record) ')];
  if (kernel.skipped !== undefined)
    return [
      { title, command: 'glider.run', arguments: [vscode.Uri.file(root), baseName(name)], tooltip: 'Run it now.' },
    ];
  if (cause && !output) return [{ title, ...goTo(cause, root) }];
  const details = [
    whole.length > parts.length && whole.join(' · '),
    cause?.message,
    ...describeMeasurement(kernel),
    ...describeShapes(kernel),
    ...describeParts(kernel),
    resources,
    life?.sizes && `Sizes: ${life.sizes}.`,
    life?.binding,
  ];
  const result = { title, ...showResults(root, series ?? name), tooltip: details.filter(Boolean).join('\n') };
  const accept = {
    title: acceptTitle,
    command: 'glider.acceptOutput',
    arguments: [vscode.Uri.file(root), series],
    tooltip: 'Take the new output as right, and hold later ones against it.',
  };
  return mayAccept ? [result, accept] : [result];
}

/** For a kernel, or else for `main`. Lesser figures are left out to keep within `room` characters. */
export function stateLenses(
  root: string,
  { report, phase }: FileState,
  kernel?: KernelOutline,
  room = Infinity,
): vscode.Command[] {
  const errors = report.diagnostics.filter(isError);
  const tunings = (report.tunings ?? [])
    .filter(({ series }) => series.split(' ')[0] === kernel?.name)
    .map((tuning) => ({
      title: withoutIcons(describeTuning(tuning).join(' · ')),
      ...showResults(root, tuning.series),
      tooltip: describeTuningDetails(tuning).join('\n'),
    }));
  if (phase === 'running')
    return [{ title: '$(loading~spin) Stop', command: 'glider.stop', tooltip: 'Running. Click to stop.' }, ...tunings];
  if (phase === 'stopped') return [{ title: 'stopped', command: 'glider.showLog' }, ...tunings];
  if (tunings.length > 0) return tunings;
  const own = (report.kernels ?? []).filter(({ name }) => baseName(name) === kernel?.name);
  // A template may have dozens of instances. Those that ran come first, and the panel has them all.
  const ran = own.filter((one) => describeResult(one).length > 0).sort((a, b) => (b.totalNs ?? 0) - (a.totalNs ?? 0));
  const listed = ran.length > 0 ? ran : own;
  const shown = listed.slice(0, mostResults);
  const results = shown.flatMap((one) => resultLenses(one, errors, root, room / shown.length, shown.length === 1));
  if (listed.length > mostResults) results.push({ title: `${listed.length - mostResults} more`, ...showResults(root) });
  const [first] = errors;
  if (report.checkedBy) {
    const isOwn = kernel ? report.checked?.some((name) => baseName(name) === kernel.name) : !report.checked;
    const title = `$(pass) ${describeProgram(report)?.replace(/^was /, '') ?? ''}`;
    if (!isOwn) return [];
    if (!first) return [{ title, command: 'workbench.actions.view.problems' }];
  }
  if (first && needsWsl(first))
    return [{ ...reopenInWsl, title: `$(remote) ${reopenInWsl.title}`, tooltip: first.message }];
  if (first && !(kernel && report.kernels?.some(({ time, failure }) => time ?? failure))) {
    const summary =
      first.code === 'compile'
        ? `does not compile: ${plural(errors.length, 'error')}`
        : `failed: ${describeCode(first.code)}${first.code === 'exit-status' && report.program ? ` ${report.program.exitCode}` : ''}`;
    return [{ title: `$(error) ${summary}`, ...goTo(first, root) }];
  }
  // With no nvcc there are no resources to show, and a save would seem to have done nothing.
  if (kernel && own.length > 0 && results.length === 0 && !report.program)
    return [{ title: '$(check) compiles', command: 'glider.showLog' }];
  if (kernel) return results;
  if (report.skipped !== undefined)
    return [
      {
        title: `$(warning) skipped: ${report.skipped}`,
        command: 'glider.runProgram',
        arguments: [vscode.Uri.file(root)],
        tooltip: 'Run it now.',
      },
    ];
  const summary = describeProgram(report);
  return summary === undefined
    ? []
    : [{ title: `$(graph) ${summary}`, ...showResults(root), tooltip: 'Show the timeline.' }];
}
