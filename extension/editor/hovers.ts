// On a kernel's name: its resources, its occupancy and how it was timed.
import * as vscode from 'vscode';
import { formatBytes } from '../core/base/format';
import { formatShape } from '../core/report/format';
import type { DeviceReport, KernelReport } from '../core/report/report';
import { baseName, namesKernel } from '../core/source/unit';
import {
  describeMeasurement,
  describeOccupancy,
  describeParts,
  describeResult,
  describeShapes,
} from '../core/text/describe';
import { describeCounts } from '../core/text/profile-text';
import { cudaFiles, withoutMarkdown, type Glider, type Subscription } from './glider';

const mostInstances = 6;

function describe(kernel: KernelReport, device: DeviceReport | undefined): vscode.MarkdownString {
  const { name, launch, registers, sharedBytes = 0, spillBytes = 0, stackBytes = 0, architecture, occupancy } = kernel;
  const text = new vscode.MarkdownString().appendCodeblock(name + (launch ? formatShape(launch) : ''), 'cuda-cpp');
  const dynamic = launch?.sharedBytes ? `, and ${formatBytes(launch.sharedBytes)} dynamic` : '';
  const whyUnknown = device?.kind === 'opencl' ? 'are not known on OpenCL' : 'need nvcc, which was not found';
  const rows: [string, string | undefined][] = kernel.call
    ? describeParts(kernel).map((part) => ['Part', part])
    : registers === undefined
      ? [['Resources', `registers, shared memory and occupancy ${whyUnknown}`]]
      : [
          ['Registers', `${registers} a thread, on ${architecture ?? 'the GPU'}`],
          ['Shared memory', `${formatBytes(sharedBytes)} a block${dynamic}`],
          ['Spills', spillBytes > 0 ? `${formatBytes(spillBytes)} a thread go to slow local memory` : 'none'],
          ['Stack', stackBytes > 0 ? `${formatBytes(stackBytes)} a thread, in local memory` : undefined],
          ['Occupancy', occupancy && describeOccupancy(occupancy)],
        ];
  rows.push(
    ['Result', describeResult(kernel).join(' · ')],
    ...describeShapes(kernel).map((shape): [string, string] => ['Shape', shape]),
  );
  text.appendMarkdown(
    rows.flatMap(([label, value]) => (value ? `**${label}:** ${withoutMarkdown(value)}` : [])).join('  \n'),
  );
  return text.appendMarkdown(
    `\n\n${withoutMarkdown([...describeMeasurement(kernel), ...describeCounts(kernel)].join(' '))}`,
  );
}

export function registerHovers({ runs }: Glider): Subscription[] {
  const provideHover = (document: vscode.TextDocument, position: vscode.Position): vscode.Hover | undefined => {
    const range = document.getWordRangeAtPosition(position, /\w+/);
    const report = runs.stateOf(runs.rootOf(document.uri.fsPath))?.report;
    const kernels = (report?.kernels ?? [])
      .filter(({ name }) => range && namesKernel(document.getText(range), baseName(name)))
      .sort((a, b) => Number(b.time !== undefined) - Number(a.time !== undefined));
    const texts = kernels.slice(0, mostInstances).map((kernel) => describe(kernel, report?.device));
    return texts.length > 0 ? new vscode.Hover(texts, range) : undefined;
  };
  return [vscode.languages.registerHoverProvider(cudaFiles, { provideHover })];
}
