// The `glider` command, run as a script would run it.
import { spawn, spawnSync } from 'node:child_process';
import { readdirSync, readFileSync } from 'node:fs';
import { open } from 'node:fs/promises';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, test } from 'vitest';
import type { Report } from '../../extension/core/report/report';
import { spinner } from '../device/edit-cases';
import { withBug } from '../support/lab';
import { descendants, isAlive, until, untilSpinning } from '../support/processes';
import { dist, useLab, withoutToolkit } from '../support/project';

const lab = useLab();
const cli = path.join(dist, 'cli.js');
lab.write('life.cu', lab.example);
lab.write('wrong.cu', withBug(lab.example, 'wrongCell'));
lab.write('typo.cu', withBug(lab.example, 'typo'));
lab.write('plain.cu', '__global__ void scale(float* a, float by) { *a *= by; }');
lab.write('glider.rle', 'x = 3, y = 3\nbo$2bo$3o!');
lab.write('high.rle', 'x = 3, y = 3, rule = B36/S23\nbo$2bo$3o!');

function glider(line: string, environment: Record<string, string> = {}, input = '') {
  return spawnSync(process.execPath, [cli, ...line.split(' ').filter(Boolean)], {
    cwd: lab.folder,
    encoding: 'utf8',
    input,
    env: { ...process.env, ...environment },
  });
}

function reportOf(line: string, environment?: Record<string, string>) {
  const { stdout, status } = glider(`--json --device cpu ${line}`, environment);
  const report = JSON.parse(stdout) as Report;
  expect([report.version, report.ok, report.exitStatus]).toEqual([1, status === 0, status]);
  return report;
}

test.for([
  ['build typo.cu', 1, /wrold/],
  ['sweep --out chart.png', 2, /does not end in .csv or .svg/],
  ['sweep --largest 100', 2, /a side from 256/],
  ['sweep --kernel life', 2, /name the file/],
  ['verify wrong.cu', 1, /^Cell \(127, /],
  ['verify plain.cu', 1, /could not work out how to call scale/],
  ['run plain.cu', 1, /glider: scale<<<ceil_div\(n, threads\), threads>>>\(random\(n\), 1\)/],
  ['check life.cu', 2, /has no main/],
  ['tune life.cu', 1, /nothing to tune/],
  ['tune life.cu --kernel death', 2, /no kernel named death/],
  ['history absent.cu', 2, /no file .*absent\.cu/],
  ['build life.cu --workspace absent', 2, /needs a folder/],
  ['history life.cu --pin abc', 2, /has no point abc/],
  ['history life.cu --unpin death', 2, /no kernel named death/],
  ['run life.cu --compile-commands glider.rle', 2, /Cannot use .*glider\.rle/],
  ['bench --only saves', 3, /needs a GPU/],
  ['', 2, /Give a command/],
  ['fly', 2, /unknown command/],
  ['build', 2, /missing required argument/],
  ['build absent.cu', 2, /no such file/],
  ['build .', 2, /it is a folder/],
  [`build ${path.join(dist, 'launcher.node')}`, 2, /not a text file/],
  ['run life.cu --kernel death', 2, /no kernel named death\. It has life/],
  ['run life.cu --device tpu', 2, /not a device/],
  ['run life.cu --timeout soon', 2, /number of seconds/],
  ['life --generations 1', 2, /--pattern FILE or --soup SEED/],
  ['life --soup 1 --pattern glider.rle --generations 1', 2, /cannot be used with/],
  ['life --soup 1 --generations -1', 2, /whole number/],
  ['life --soup 1 --generations 1 --size 0x5', 2, /width and a height/],
  ['life --soup 1 --generations 1 --rule B3/S23/3', 2, /two-state B\/S rules/],
  ['life --soup 1 --generations 1 --out board.png', 2, /\.rle or \.cells/],
  ['life --soup 1 --generations 1 --out absent/board.rle', 2, /Cannot write absent/],
  ['life --soup 1 --generations 1000000000 --timeout 0.3', 1, /reached only generation/],
  ['life life.cu --soup 1 --generations 1 --size 100x64', 2, /square, a multiple of 32.* nearest is 128×128/],
  ['life life.cu --soup 1 --generations 1 --edges dead', 2, /torus.*dead edges/],
  ['life life.cu --pattern high.rle --generations 1', 2, /follows B3\/S23, and cannot step B36\/S23/],
  ['run life.cu --device gpu:99', 3, /There is no GPU/],
  ['run life.cu --device opencl:9', 3, /no OpenCL device 9/],
  ['build life.cu --nvcc absent/nvcc', 3, /no working nvcc/],
  ['run life.cu --launch-prefix ./absent', 3, /Cannot run \.\/absent/],
] as const)('"glider %s" exits with %i and one JSON object', ([line, status, message]) => {
  const report = reportOf(line);
  expect(report.exitStatus).toBe(status);
  expect(report.diagnostics.find(({ severity }) => severity === 'error')!.message).toMatch(message);
});

test('run reports a Life kernel with its verdict and its time, also under a launch prefix', () => {
  expect(reportOf('run life.cu --launch-prefix env')).toMatchObject({
    device: { kind: 'cpu' },
    kernels: [
      {
        name: 'life',
        file: path.join(lab.folder, 'life.cu'),
        line: 8,
        time: { method: 'emulated' },
        life: { verdict: 'correct', rule: 'B3/S23', edges: 'torus' },
      },
    ],
  });
});

test('run passes a program its arguments and input, and keeps its output out of the JSON', () => {
  const program = lab.fixture('programs/launches.cu');
  expect(glider(`run ${program} --device cpu -- --json`, {}, '10').stdout).toMatch(
    /^--json: 189 202 215 228\nDevice: CPU emulator/,
  );
  const { kernels, ...report } = reportOf(`run ${program}`);
  expect(report.program).toMatchObject({ exitCode: 0, stdout: 'none: 29 42 55 68\n' });
  expect(kernels!.map(({ name, launches }) => [name, launches])).toEqual([
    ['add', 4],
    ['shifts::left<1, int>', 1],
    ['shifts::left<2, int>', 1],
  ]);
});

test('life centres a pattern, steps it and saves it in the format of the name', () => {
  const { life } = reportOf('life --pattern glider.rle --size 7x5 --generations 4 --out out.cells');
  expect(life).toMatchObject({ verdict: 'correct', width: 7, height: 5, generation: 4, population: 5 });
  expect(readFileSync(path.join(lab.folder, 'out.cells'), 'utf8')).toBe(
    '.......\n.......\n....O..\n.....O.\n...OOO.\n',
  );
  expect(reportOf('life --pattern high.rle --generations 0').life!.rule).toBe('B36/S23');
  expect(reportOf('life life.cu --pattern high.rle --rule B3/S23 --generations 40').life!.population).toBe(5);
});

test('life reads a gzipped pattern whatever its name, and says where a bad one goes wrong', () => {
  lab.write('packed.cells', gzipSync('#Life 1.06\n0 -1\n1 0\n-1 1\n0 1\n1 1\n'));
  expect(reportOf('life --pattern packed.cells --generations 8').life!.population).toBe(5);
  expect(reportOf(`life --pattern ${lab.write('bad.mc', '[M2]\n*$\n4 1 7 0 0')} --generations 0`)).toMatchObject({
    exitStatus: 2,
    diagnostics: [{ code: 'bad-pattern', file: path.join(lab.folder, 'bad.mc'), line: 3 }],
  });
});

test('life reads a pattern from a pipe', () => {
  const script = 'cat glider.rle | "$@" --json --device cpu life --pattern /dev/stdin --generations 4';
  const { stdout } = spawnSync('sh', ['-c', script, 'sh', process.execPath, cli], {
    cwd: lab.folder,
    encoding: 'utf8',
  });
  expect((JSON.parse(stdout) as Report).life!.population).toBe(5);
});

test('a save that fails midway leaves the old file and nothing else', () => {
  const out = lab.write('saves/board.rle', 'o!');
  const script = 'ulimit -f 64 && "$@" --json --device cpu life --soup 1 --generations 0 --out saves/board.rle';
  const { stdout } = spawnSync('sh', ['-c', script, 'sh', process.execPath, cli], {
    cwd: lab.folder,
    encoding: 'utf8',
  });
  expect((JSON.parse(stdout) as Report).diagnostics[0]!.message).toMatch(/^Cannot write .*too large/);
  expect([readdirSync(path.dirname(out)), readFileSync(out, 'utf8')]).toEqual([['board.rle'], 'o!']);
});

test('-I, -D and --flag reach the compiler', () => {
  lab.write('inc/threads.h', '#define THREADS (A * B)');
  lab.write('flags.cu', '#include <threads.h>\n// glider: k<<<1, THREADS>>>()\n__global__ void k() {}');
  expect(reportOf('build flags.cu -I inc -D A=40 --flag=-DB=50').diagnostics[0]!.message).toContain(
    '2000 threads a block',
  );
});

test('bench holds the engine against a baseline', () => {
  const [benchmark] = reportOf('bench --only life').benchmarks!;
  expect(benchmark!.name).toContain('CPU engine');
  expect(Math.min(benchmark!.value, benchmark!.baseline!.value)).toBeGreaterThan(0);
});

test('bench holds the emulator and Check against baselines', () => {
  const benchmarks = reportOf('bench --only emulator').benchmarks!;
  expect(benchmarks.map(({ name }) => name.split(',')[0]).slice(0, 2)).toEqual(['The emulator', 'Check']);
  for (const { value, baseline } of benchmarks) expect(Math.min(value, baseline!.value)).toBeGreaterThan(0);
});

test('SIGTERM ends a command that waits on a pipe which nobody writes', async () => {
  const pipe = path.join(lab.folder, 'pipe.cu');
  spawnSync('mkfifo', [pipe]);
  const child = spawn(process.execPath, [cli, 'run', pipe]);
  // This waits until the command has opened its end.
  const writer = await open(pipe, 'w');
  child.kill('SIGTERM');
  await until('it is gone', () => child.exitCode !== null || child.signalCode !== null);
  await writer.close();
  expect(child.signalCode ?? child.exitCode).toBeOneOf(['SIGTERM', 143]);
});

test.for(['SIGINT', 'SIGKILL'] as const)('%s leaves no process behind while a kernel spins', async (signal) => {
  const child = spawn(process.execPath, [
    cli,
    'verify',
    lab.write('endless.cu', withBug(lab.example, 'endless')),
    '--device',
    'cpu',
    '--timeout',
    '600',
    // Its worker would be busy too.
    '--no-nvrtc',
  ]);
  await untilSpinning(child.pid);
  const started = [child.pid!, ...descendants('', child.pid).map(({ pid }) => pid)];
  child.kill(signal);
  await until('they are all gone', () => !started.some(isAlive));
  expect(started.length).toBeGreaterThanOrEqual(3);
});

describe('on a machine with no CUDA toolkit', async () => {
  const bare = await withoutToolkit(lab.folder);

  test('the emulator alone verifies and times a kernel', () => {
    const [kernel] = reportOf('run life.cu', bare).kernels!;
    expect([kernel!.line, kernel!.life!.verdict, kernel!.time!.method, kernel!.registers]).toEqual([
      8,
      'correct',
      'emulated',
      undefined,
    ]);
  });

  test("the host compiler's errors land on the user's own line and column", () => {
    lab.write(
      'columns.cu',
      '#define ONE (0 + 1)\n__global__ void k(int* p) {\n\t__shared__ int s[4];   s[ONE] = /* é */ oops;\n}\nint main() { k<<<1,\n1>>>(nope); }',
    );
    const places = reportOf('build columns.cu', bare).diagnostics.map(({ line, column }) => [line, column]);
    expect(places).toEqual([
      [3, 42],
      [6, 6],
    ]);
  });

  test('with no compiler either, a kernel is refused with the cure, and the built-in engine still runs', () => {
    const nothing = { ...bare, PATH: '' };
    expect(reportOf('run life.cu', nothing)).toMatchObject({ exitStatus: 3, diagnostics: [{ code: 'no-compiler' }] });
    expect(reportOf('life --pattern glider.rle --generations 8', nothing).life!.population).toBe(5);
  });
});

test('runs share a history, which can be listed, pinned and left out', () => {
  const runOf = (turns: number, answer: string, flags = '') => {
    lab.write('spin.cu', spinner(turns, answer));
    const { output, comparison } = reportOf(`run spin.cu ${flags}`).kernels![0]!;
    return [output!.verdict, comparison?.baseline.isPinned];
  };
  expect([runOf(10, '1'), runOf(10, '2'), runOf(10, '2', '--no-history'), runOf(10, '2', '--accept')]).toEqual([
    ['first', undefined],
    ['changed', false],
    ['first', undefined],
    ['first', false],
  ]);
  const { points } = reportOf('history spin.cu').history![0]!;
  expect(points).toHaveLength(2);
  expect(glider(`history spin.cu --pin ${points[0]!.id}`).stdout).toMatch(
    new RegExp(`${points[0]!.id} .*\\(emulated\\).* pinned`),
  );
  expect(runOf(11, '2')).toEqual(['same', true]);
});

test('a machine with no OpenCL driver loses nothing else', () => {
  const noDrivers = { OCL_ICD_VENDORS: path.dirname(lab.write('vendors/.empty', '')), OCL_ICD_FILENAMES: '' };
  expect(reportOf('doctor', noDrivers)).toMatchObject({
    ok: true,
    checks: expect.arrayContaining([expect.objectContaining({ name: 'OpenCL', status: 'absent' })]) as unknown,
  });
  const { exitStatus, diagnostics } = reportOf('run life.cu --device opencl', noDrivers);
  expect([exitStatus, diagnostics[0]!.code]).toEqual([3, 'no-device']);
});

test('sweep prints a chart and a table, and saves them', () => {
  const { stdout, status } = glider('sweep life.cu --device cpu --largest 512 --budget 0.01 --out swept.csv');
  expect(status).toBe(0);
  expect(stdout).toMatch(
    /a: life \(emulated\)\n[^]*side +life \(emulated\) +CPU engine +CPU loop\n +256 .*×.*\n +512 /,
  );
  expect(readFileSync(path.join(lab.folder, 'swept.csv'), 'utf8').trim().split('\n')).toHaveLength(7);
});

test('capture keeps a launch for run, and captures lists and deletes it', () => {
  lab.write('captured.cu', readFileSync(lab.fixture('captures/scale.cu')));
  expect(glider('capture captured.cu').stderr).toMatch(/--kernel/);
  expect(glider('capture captured.cu --kernel scale --launch 0').status).toBe(2);
  expect(glider('capture captured.cu --kernel scale -- 3').status).toBe(1);
  const { stdout } = glider('capture captured.cu --kernel scale --launch 1');
  expect(stdout).toMatch(
    /Captured scale.*\n +launch 1 of 3 from captured\.cu.*\n +scale<<<1563, 128>>> .* \(emulated\) · launch 2\n/,
  );
  expect(glider('run captured.cu --kernel scale').stdout).toMatch(/scale, captured.*\n +same output as the program/);
  const [id] = /^\w+(?= scale \(captured\.cu\): 1\.5\d MiB)/.exec(glider('captures').stdout)!;
  expect(glider('captures --delete nothing').status).toBe(2);
  expect(glider(`captures --delete ${id}`).stdout).toBe('There are no captures.\n');
});
