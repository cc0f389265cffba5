// The `glider` command.
import os from 'node:os';
import path from 'node:path';
import { isatty } from 'node:tty';
import { CommanderError } from 'commander';
import { bench } from '../bench/bench';
import { Failure } from '../core/base/failure';
import { writeOutput } from '../core/base/files';
import { describeJob, type JobState } from '../core/device/job';
import type { ProgramConsole } from '../core/device/runner';
import type { Sweep } from '../core/life/model/report';
import type { Output } from '../core/protocol/calls';
import { emptyReport, reduce, reportOfFailure } from '../core/report/reducer';
import type { Report } from '../core/report/report';
import { Gateway } from '../core/requests/gateway';
import { formatMarkdown } from '../core/text/markdown-summary';
import { formatDiagnostic, formatResults } from '../core/text/report-text';
import { parseArguments, type Invocation } from './arguments';

const words = process.argv.slice(2);
// Read apart from the other flags, so that even arguments that do not parse get a JSON answer.
const wantsJson = words.slice(0, words.includes('--') ? words.indexOf('--') : undefined).includes('--json');

function shorten(file: string): string {
  const relative = path.relative(process.cwd(), file);
  return path.isAbsolute(file) && !relative.startsWith('..') ? relative : file;
}

const endingSignals = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
const mostTidyingMs = 5000;

let isMidLine = false;
let hasProgress = false;
let hasWaited = false;

function show({ stream, text }: Output): void {
  if (wantsJson) return;
  process[stream].write(text);
  if (stream === 'stdout') isMidLine = !text.endsWith('\n');
}

const terminal: ProgramConsole = {
  onOutput: show,
  isKeyboard: isatty(0),
  onStart(send) {
    process.stdin.setEncoding('utf8').on('data', send);
    for (const ending of ['end', 'error']) {
      process.stdin.on(ending, () => {
        send(null);
      });
    }
  },
};

/** On a terminal, one line says how far a sweep has come. */
function showProgress(sweep: Sweep | undefined): void {
  if (!process.stderr.isTTY || (!sweep && !hasProgress)) return;
  const line = sweep?.doing === undefined ? '' : `${Math.floor(100 * sweep.share)}% ${sweep.doing}`;
  process.stderr.write(`\r\x1b[K${line.slice(0, (process.stderr.columns || 80) - 1)}`);
  hasProgress = line !== '';
}

/** A job that starts at once is no news. */
function showJob(state: JobState): void {
  hasWaited ||= state.phase === 'queued';
  if (hasWaited && state.phase !== 'ended') process.stderr.write(`glider: ${describeJob(state)}\n`);
}

function print(report: Report): void {
  const lines = wantsJson ? [JSON.stringify(report, null, 2)] : formatResults(report, shorten);
  process.stdout.write((isMidLine ? '\n' : '') + lines.map((line) => `${line}\n`).join(''));
  if (!wantsJson)
    for (const diagnostic of report.diagnostics) process.stderr.write(`${formatDiagnostic(diagnostic, shorten)}\n`);
}

async function serveAgent({ settings }: Invocation): Promise<number> {
  const stop = new AbortController();
  for (const signal of endingSignals)
    process.once(signal, () => {
      stop.abort();
    });
  // The other commands need not wait for the SDK to load.
  const { serve } = await import('../mcp/server.js');
  await serve(__dirname, settings, stop.signal);
  return 0;
}

/** A summary that cannot be written is the run's failure, unless it has one already. */
async function withSummary(report: Report, file: string): Promise<Report> {
  try {
    await writeOutput(path.resolve(file), formatMarkdown(report, shorten));
    return report;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    return reduce(report, { type: 'diagnostic', diagnostic: error.diagnostic, blame: error.blame });
  }
}

async function perform(invocation: Invocation): Promise<number> {
  const { request, settings, summary } = invocation;
  if (request.operation === 'mcp') return serveAgent(invocation);
  // Whoever types the command has chosen to run the file.
  const gateway = new Gateway({ distFolder: __dirname, onKernelOutput: show, onJob: showJob }, () => true);
  const interruption = new AbortController();
  for (const signal of endingSignals) {
    process.once(signal, () => {
      interruption.abort(128 + os.constants.signals[signal]);
      void gateway.releaseJobs('The run was interrupted.');
      // Tidying up may wait for ever, as on a pipe that nobody writes or reads. This handler is gone by then.
      setTimeout(() => process.kill(process.pid, signal), mostTidyingMs);
    });
  }
  let latest = emptyReport;
  const onReport = (report: Report): void => {
    latest = report;
    showProgress(report.sweep);
  };
  const options = { settings, signal: interruption.signal, onReport, console: terminal };
  const report = await (
    request.operation === 'bench'
      ? gateway.performOperation(bench(request.only), options)
      : gateway.perform(request, options)
  )
    .then((done) => (summary === undefined ? done : withSummary(done, summary)))
    .catch(() => undefined);
  try {
    showProgress(undefined);
    // A sweep or a benchmark that is interrupted is still worth reading.
    if (report ?? ((latest.sweep ?? latest.benchmarks) && !wantsJson)) print(report ?? latest);
    return report?.exitStatus ?? Number(interruption.signal.reason);
  } finally {
    await gateway.dispose();
  }
}

async function main(): Promise<number> {
  try {
    const invocation = parseArguments(words);
    return invocation ? await perform(invocation) : 0;
  } catch (error) {
    if (!(error instanceof CommanderError || error instanceof Failure)) throw error;
    if (error instanceof CommanderError && error.exitCode === 0) return 0;
    const message =
      error.code === 'commander.help'
        ? 'Give a command. "glider --help" lists them.'
        : error.message.replace(/^error: /, '');
    const report = reportOfFailure(new Failure('input', 'bad-argument', message));
    print(report);
    return report.exitStatus;
  }
}

// A reader such as `head` may leave early.
process.stdout.on('error', () => undefined);
void main().then((status) => {
  // Standard input may still be open, so the process must be told to end, once its output has gone.
  process.stdout.write('', () => process.stderr.write('', () => process.exit(status)));
});
