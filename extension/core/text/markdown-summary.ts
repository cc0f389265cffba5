// A report as Markdown, for a pull request.
import { bySeverity } from '../base/diagnostic';
import { plural } from '../base/format';
import { objectionsTo } from '../report/gate';
import type { KernelReport, Report } from '../report/report';
import { describeResult } from './describe';
import { formatDiagnostic, type Shorten } from './report-text';

const mostDiagnostics = 20;

/** Names and messages are the user's. As character references they can make no link, tag, mention or cell. */
function asText(text: string): string {
  return text.replace(/\s+/g, ' ').replace(/[\\`*_<>[\]|&@#!~$]|:(?=\/)/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function statusOf(kernel: KernelReport, { gate }: Report): string {
  const verdicts = objectionsTo(kernel).map(({ verdict }) => verdict);
  if (kernel.failure !== undefined) return '**failed**';
  if (verdicts.length === 0) return '';
  return verdicts.some((one) => gate?.failOn.includes(one)) ? `**${verdicts.join(', ')}**` : verdicts.join(', ');
}

export function formatMarkdown(report: Report, shorten: Shorten): string {
  const { ok, gate, device, diagnostics } = report;
  const kernels = (report.kernels ?? []).filter((kernel) => describeResult(kernel).length > 0);
  const problems = bySeverity(diagnostics).filter(({ severity }) => severity !== 'info');
  const rows = kernels.map((kernel) => {
    const cells = [kernel.name, shorten(kernel.file ?? ''), describeResult(kernel).join(' · ')].map(asText);
    return `| ${[...cells, statusOf(kernel, report)].join(' | ')} |`;
  });
  const about = [
    plural(kernels.length, 'kernel'),
    gate?.baseline !== undefined && `against ${asText(gate.baseline)}`,
    device &&
      `on ${device.kind === 'cpu' ? 'the CPU emulator, whose times say nothing of a GPU' : asText(device.name)}`,
  ];
  const paragraphs = [
    [`### Glider: ${ok ? 'passed' : 'failed'}`],
    [`${about.filter(Boolean).join(' ')}.`],
    rows.length === 0 ? [] : ['| Kernel | File | Result | Objection |', '| --- | --- | --- | --- |', ...rows],
    [
      ...problems.slice(0, mostDiagnostics).map((one) => `- ${asText(formatDiagnostic(one, shorten))}`),
      ...(problems.length > mostDiagnostics ? [`- and ${problems.length - mostDiagnostics} more`] : []),
    ],
  ];
  return `${paragraphs.flatMap((lines) => (lines.length > 0 ? lines.join('\n') : [])).join('\n\n')}\n`;
}
