// The command line (docs/cli.md), turned into a request and its settings.
import { existsSync, statSync } from 'node:fs';
import path from 'node:path';
import { Command, InvalidArgumentError, Option } from 'commander';
import { version } from '../../package.json';
import { benchGroups, type BenchGroup } from '../bench/bench';
import { Failure } from '../core/base/failure';
import { defaultSettings, parseDeviceChoice, type Settings } from '../core/base/settings';
import { splitWords } from '../core/base/shell-words';
import { defaultCaptureFolder } from '../core/captures/store';
import { defaultHistoryFolder } from '../core/history/store';
import type { Size } from '../core/life/model/board';
import type { Edges } from '../core/life/model/report';
import { parseRule, type Rule } from '../core/life/model/rule';
import { longestSide } from '../core/life/patterns/pattern-files';
import { rungNames, type Rung } from '../core/life/sweep/ladder';
import { leastSweepSide, sweepDefaults } from '../core/life/sweep/sides';
import { defaultTuneSeconds } from '../core/measure/tune';
import { gateVerdicts, type GateVerdict } from '../core/report/gate';
import type { Listing } from '../core/report/report';
import type { Request } from '../core/requests/request';

export interface Invocation {
  request: Request | { operation: 'bench'; only?: BenchGroup[] } | { operation: 'mcp' };
  settings: Settings;
  /** Where the report goes as Markdown too. */
  summary?: string;
}

interface CommonFlags {
  device: string;
  timeout?: number;
  launchPrefix?: string;
  node?: string;
  queueTimeout?: number;
  include?: string[];
  define?: string[];
  flag?: string[];
  source?: string[];
  library?: string[];
  workspace?: string;
  compileCommands?: string;
  nvrtc: boolean;
  history: boolean;
  captureLimit?: number;
  nvcc?: string;
  python?: string;
  hostCompiler?: string;
}

interface RunFlags {
  kernel?: string;
  accept?: true;
  baseline?: string;
  failOn?: GateVerdict[];
  summary?: string;
}

interface LifeFlags {
  kernel?: string;
  pattern?: string;
  soup?: number;
  size?: Size;
  edges?: Edges;
  rule?: Rule;
  generations: number;
  out?: string;
}

interface SweepFlags {
  kernel?: string;
  rungs?: Rung[] | true;
  budget?: number;
  largest?: number;
  out?: string[];
}

function invalid(advice: string): never {
  throw new InvalidArgumentError(advice);
}

function wholeNumber(text: string): number {
  return /^\d+$/.test(text) && Number.isSafeInteger(Number(text))
    ? Number(text)
    : invalid('Give a whole number, from 0 up.');
}

function seconds(text: string): number {
  return Number(text) > 0 && Number(text) <= 1e6
    ? Number(text)
    : invalid('Give a number of seconds, above 0 and at most 1000000.');
}

function launchNumber(text: string): number {
  return /^[1-9]\d{0,14}$/.test(text) ? Number(text) : invalid('Launches are numbered from 1.');
}

function gibibytes(text: string): number {
  return Number(text) > 0 && Number(text) <= 1e6
    ? Number(text)
    : invalid('Give a number of GiB, above 0 and at most 1000000.');
}

function size(text: string): Size {
  const [, width, height] = /^(\d+)[x×](\d+)$/i.exec(text)?.map(Number) ?? [];
  return width && height && Math.max(width, height) <= longestSide
    ? { width, height }
    : invalid(`Give a width and a height from 1 to ${longestSide}, as in 512x256.`);
}

function sweepSide(text: string): number {
  return /^\d+$/.test(text) && Number(text) >= leastSweepSide && Number(text) <= longestSide
    ? Number(text)
    : invalid(`Give a side from ${leastSweepSide} to ${longestSide}.`);
}

function rule(text: string): Rule {
  return parseRule(text) ?? invalid('Glider runs two-state B/S rules, such as B3/S23.');
}

function collect(value: string, earlier: string[] = []): string[] {
  return [...earlier, value];
}

function verdicts(text: string, earlier: GateVerdict[] = []): GateVerdict[] {
  const named = text.split(',').map((word) => gateVerdicts.find((one) => one === word.trim()));
  return [...earlier, ...named.map((one) => one ?? invalid(`Give some of ${gateVerdicts.join(',')}.`))];
}

function existingFolder(name: string): string {
  if (existsSync(name) && statSync(name).isDirectory()) return path.resolve(name);
  throw new Failure('input', 'bad-argument', `--workspace needs a folder, and there is none at ${name}.`);
}

function settingsOf(flags: CommonFlags): Settings {
  return {
    device: parseDeviceChoice(flags.device),
    timeoutSeconds: flags.timeout,
    launchPrefix: splitWords(flags.launchPrefix ?? ''),
    nodePath: flags.node,
    idleSeconds: 0,
    queueSeconds: flags.queueTimeout ?? defaultSettings.queueSeconds,
    includeFolders: (flags.include ?? []).map((folder) => path.resolve(folder)),
    defines: flags.define ?? [],
    // The compiler runs in a folder of its own, where a relative path would mean something else.
    compilerFlags: (flags.flag ?? []).map((flag) =>
      flag.replace(/^(-[IL])(.+)$/, (_, name: string, folder: string) => name + path.resolve(folder)),
    ),
    sources: (flags.source ?? []).map((file) => path.resolve(file)),
    libraries: flags.library ?? [],
    workspaceFolder: flags.workspace && existingFolder(flags.workspace),
    compileCommandsPath: flags.compileCommands && path.resolve(flags.compileCommands),
    usesNvrtc: flags.nvrtc,
    historyFolder: flags.history ? defaultHistoryFolder() : undefined,
    captureFolder: defaultCaptureFolder(),
    mostCaptureBytes:
      flags.captureLimit === undefined ? defaultSettings.mostCaptureBytes : flags.captureLimit * 2 ** 30,
    nvccPath: flags.nvcc,
    pythonPath: flags.python,
    hostCompilerPath: flags.hostCompiler,
  };
}

/** A gate takes several files. `afterDashes` is how many of the words followed "--", and so are the program's. */
function runRequest(words: string[], afterDashes: number, { kernel, accept, baseline, failOn }: RunFlags): Request {
  const [file = '', ...given] = words;
  const folder = process.cwd();
  if (baseline === undefined && !failOn)
    return { operation: 'run', file: path.resolve(file), kernel, accept, arguments: given, folder };
  const count = Math.max(1, words.length - afterDashes);
  const files = words.slice(0, count).map((one) => path.resolve(one));
  return { operation: 'gate', files, arguments: words.slice(count), folder, kernel, baseline, failOn: failOn ?? [] };
}

function lifeRequest(file: string | undefined, { pattern, soup, ...flags }: LifeFlags): Request {
  const start =
    pattern === undefined ? (soup === undefined ? undefined : { soup }) : { pattern: path.resolve(pattern) };
  if (!start)
    throw new Failure('input', 'bad-argument', 'Say what is on the board, with --pattern FILE or --soup SEED.');
  return { operation: 'life', ...flags, file: file === undefined ? undefined : path.resolve(file), start };
}

function sweepRequest(file: string | undefined, { kernel, rungs, budget, largest, out }: SweepFlags): Request {
  if (kernel !== undefined && file === undefined)
    throw new Failure('input', 'bad-argument', 'With --kernel, name the file that has the kernel.');
  return {
    operation: 'sweep',
    file: file === undefined ? undefined : path.resolve(file),
    kernel,
    rungs: rungs === true ? rungNames : (rungs ?? []),
    budgetSeconds: budget,
    largestSide: largest,
    outputs: out,
  };
}

/** Throws a CommanderError for help, for the version, and for arguments that do not parse. */
export function parseArguments(words: string[]): Invocation | undefined {
  let invocation: Invocation | undefined;
  const glider = new Command('glider')
    .description('Compiles, checks and times CUDA kernels, on a GPU or on a CPU emulator.')
    .version(version)
    .option('--json', 'print the report as one JSON object')
    .option('--device <device>', 'auto, gpu[:N], opencl[:N] or cpu', 'auto')
    .option('--timeout <seconds>', 'stop a kernel (default 10) or a program (default 60) after this long', seconds)
    .option('--launch-prefix <command>', 'run kernels and programs under this command')
    .option('--node <path>', 'where Node is, on the other side of the launch prefix')
    .option(
      '--queue-timeout <seconds>',
      `withdraw a job that is still queued (default ${defaultSettings.queueSeconds})`,
      seconds,
    )
    .option('-I, --include <folder>', 'look for headers here too', collect)
    .option('-D, --define <name=value>', 'define a macro', collect)
    .option('--flag <flag>', 'pass a flag to nvcc, as in --flag=-use_fast_math', collect)
    .option('--source <file>', 'build this file into the program too', collect)
    .option('-l, --library <name>', 'link the program with this library', collect)
    .option('--workspace <folder>', "look for headers and compile_commands.json here (default: the file's repository)")
    .option('--compile-commands <path>', 'take flags from this compile_commands.json')
    .option('--no-nvrtc', 'compile kernels with nvcc even where NVRTC could')
    .option('--no-history', 'neither read nor add to the timing history')
    .option(
      '--capture-limit <GiB>',
      `the most memory in a capture (default ${defaultSettings.mostCaptureBytes / 2 ** 30})`,
      gibibytes,
    )
    .option('--nvcc <path>', 'use this nvcc')
    .option('--python <path>', "take PyTorch's headers from this Python")
    .option('--host-compiler <path>', 'use this C++ compiler')
    .configureHelp({ showGlobalOptions: true })
    .configureOutput({ outputError: () => undefined })
    .exitOverride();
  const choose = (request: Invocation['request'], summary?: string): void => {
    invocation = { request, summary, settings: settingsOf(glider.opts<CommonFlags>()) };
  };

  glider
    .command('doctor')
    .description('find toolkits, compilers and devices, prove them, and say how to mend what fails')
    .action(() => {
      choose({ operation: 'doctor' });
    });
  glider
    .command('build <file>')
    .description("compile, and report diagnostics and each kernel's resources")
    .addOption(new Option('--emit <kind>', 'print the generated code').choices(['ptx', 'sass']))
    .addOption(new Option('--debug', 'build the program for a debugger, and say how to start that').conflicts('emit'))
    .action((file: string, { emit, debug }: { emit?: Listing['kind']; debug?: true }) => {
      const what = emit
        ? ({ operation: 'listing', kind: emit } as const)
        : ({ operation: debug ? 'debug' : 'build' } as const);
      choose({ ...what, file: path.resolve(file) });
    });
  glider
    .command('run <file> [arguments...]')
    .description('run and time the program, or the kernels that have a directive or a Life binding')
    .option('--kernel <name>', 'run this kernel, and not the program')
    .addOption(new Option('--accept', "take the kernels' present outputs as right").conflicts(['baseline', 'failOn']))
    .option('--baseline <commit>', 'judge against this Git commit, and not the history; more files may follow')
    .option('--fail-on <verdicts>', `exit with 1 on any of ${gateVerdicts.join(',')}; more files may follow`, verdicts)
    .option('--summary <file>', 'write the report there as Markdown too')
    .action((file: string, given: string[], flags: RunFlags) => {
      const afterDashes = words.includes('--') ? words.length - words.indexOf('--') - 1 : 0;
      choose(runRequest([file, ...given], afterDashes, flags), flags.summary);
    });
  glider
    .command('check <file> [arguments...]')
    .description('run the program, or the kernels that have a directive, under the race and memory checks')
    .option('--kernel <name>', 'check this kernel, and not the program')
    .action((file: string, given: string[], { kernel }: { kernel?: string }) => {
      choose({ operation: 'check', file: path.resolve(file), kernel, arguments: given, folder: process.cwd() });
    });
  glider
    .command('profile <file> [arguments...]')
    .description(
      "run the program or the kernels, and count each line's sectors, bank conflicts and active lanes, with or without a GPU",
    )
    .option('--kernel <name>', 'profile only this kernel')
    .option('--counters', 'add stalls and hit rates from Nsight Compute')
    .action((file: string, given: string[], flags: { kernel?: string; counters?: true }) => {
      choose({ operation: 'profile', file: path.resolve(file), ...flags, arguments: given, folder: process.cwd() });
    });
  glider
    .command('capture <file> [arguments...]')
    .description("run a command or the file's program, and keep one launch of a kernel to replay")
    .requiredOption('--kernel <name>', 'the kernel to capture')
    .option('--launch <number>', 'keep this launch of it, counted from 1, and not the costliest', launchNumber)
    .option('--command <command>', "what launches it, as a shell would run it (default: the file's program)")
    .action((file: string, given: string[], flags: { kernel: string; launch?: number; command?: string }) => {
      choose({ operation: 'capture', file: path.resolve(file), ...flags, arguments: given, folder: process.cwd() });
    });
  glider
    .command('captures [file]')
    .description('list the captures of a file, or of all files, with their sizes')
    .option('--delete <id>', 'delete this one first, or "all"')
    .action((file: string | undefined, flags: { delete?: string }) => {
      choose({
        operation: 'captures',
        file: file === undefined ? undefined : path.resolve(file),
        remove: flags.delete,
      });
    });
  glider
    .command('tune <file>')
    .description("try every combination of the directives' lists")
    .option('--kernel <name>', 'tune only this kernel')
    .option('--budget <seconds>', `start no setting after this long (default ${defaultTuneSeconds})`, seconds)
    .action((file: string, { kernel, budget }: { kernel?: string; budget?: number }) => {
      choose({ operation: 'tune', file: path.resolve(file), kernel, budgetSeconds: budget });
    });
  glider
    .command('history <file>')
    .description("list the times of the file's kernels")
    .option('--pin <id>', 'judge edits against this point')
    .option('--unpin [kernel]', 'judge edits against the last run again')
    .action((file: string, flags: { pin?: string; unpin?: string | true }) => {
      choose({ operation: 'history', file: path.resolve(file), ...flags });
    });
  glider
    .command('verify <file>')
    .description('bind the Life kernel and check it against the reference')
    .option('--kernel <name>', 'check only this kernel')
    .action((file: string, { kernel }: { kernel?: string }) => {
      choose({ operation: 'verify', file: path.resolve(file), kernel });
    });
  glider
    .command('life [file]')
    .description("step a board with the file's kernel, or with the built-in engine")
    .addOption(
      new Option('--pattern <file>', 'start from an RLE, plaintext, Life 1.05, Life 1.06 or macrocell file').conflicts(
        'soup',
      ),
    )
    .option('--soup <seed>', 'start from random cells', wholeNumber)
    .requiredOption('--generations <count>', 'how far to step', wholeNumber)
    .option('--size <WxH>', "the board's size", size)
    .addOption(new Option('--edges <edges>', 'what lies beyond the board').choices(['torus', 'dead']))
    .option('--rule <rule>', 'a B/S rule', rule)
    .option('--kernel <name>', 'step with this kernel')
    .option('--out <file>', 'save the last board as .rle or .cells')
    .action((file: string | undefined, flags: LifeFlags) => {
      choose(lifeRequest(file, flags));
    });
  glider
    .command('sweep [file]')
    .description("chart cells a second against board size, for the file's Life kernels, the CPU and the engines")
    .option('--kernel <name>', 'sweep only this kernel of the file')
    .addOption(new Option('--rungs [names...]', 'add these example kernels, or all six').choices(rungNames))
    .option('--budget <seconds>', `for each point (default ${sweepDefaults.budgetSeconds})`, seconds)
    .option('--largest <side>', `stop at this side (default ${sweepDefaults.largestSide})`, sweepSide)
    .option('--out <file>', 'save the figures as .csv or the chart as .svg', collect)
    .action((file: string | undefined, flags: SweepFlags) => {
      choose(sweepRequest(file, flags));
    });
  glider
    .command('mcp')
    .description('serve these commands to a coding agent, for the files under this folder')
    .action(() => {
      choose({ operation: 'mcp' });
    });
  glider
    .command('bench')
    .description('run the built-in benchmarks beside their baselines')
    .addOption(new Option('--only <groups...>', 'run only these').choices(benchGroups))
    .action(({ only }: { only?: BenchGroup[] }) => {
      choose({ operation: 'bench', only });
    });

  glider.parse(words, { from: 'user' });
  return invocation;
}
