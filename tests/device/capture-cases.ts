import assert from 'node:assert/strict';
import { cpSync, readdirSync, readFileSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import type { RecordOptions } from '../../extension/core/captures/record';
import type { Settings } from '../../extension/core/base/settings';
import { shellWord } from '../../extension/core/base/shell-words';
import { captureLaunch, listCaptures } from '../../extension/core/operations/capture';
import { checkFile } from '../../extension/core/operations/check';
import { buildForDebugging } from '../../extension/core/operations/debug';
import { readValues } from '../../extension/core/operations/read-values';
import { tuneFile } from '../../extension/core/operations/tune';
import type { Report } from '../../extension/core/report/report';
import { assertOk, edited, errorsOf, lineOf, timingMethod, type Lab } from '../support/lab';
import type { Cases } from './case';

const silent = { arguments: [], console: { onOutput: () => undefined } };
const sourceOf = (lab: Lab, name: string) => readFileSync(lab.fixture(`captures/${name}.cu`), 'utf8');
const replayIn = ({ kernels }: Report) => kernels!.find(({ series }) => series?.includes('(captured)'))!;

function capture(
  lab: Lab,
  file: string,
  kernel: string,
  more: Partial<RecordOptions> = {},
  settings: Partial<Settings> = {},
) {
  return lab.perform(captureLaunch(file, { ...silent, kernel, ...more }), settings);
}

/** Writes the file, and captures its `scale`. */
async function captureScale(lab: Lab, name: string, text = sourceOf(lab, 'scale')) {
  const file = lab.write(name, text);
  const report = await capture(lab, file, 'scale');
  assertOk(report);
  return { file, text, report, id: report.captures![0]!.id };
}

async function idsOf(lab: Lab, file: string) {
  return (await lab.perform(listCaptures({ file }))).captures!.map(({ id }) => id);
}

function folderOf(lab: Lab, id: string) {
  const top = lab.settings.captureFolder!;
  return path.join(
    top,
    readdirSync(top, { recursive: true, encoding: 'utf8' }).find((one) => one.endsWith(id))!,
  );
}

function assertError(report: Report, code: string, message: RegExp) {
  assert.deepEqual(
    errorsOf(report).map((one) => one.code),
    [code],
    JSON.stringify(report.diagnostics),
  );
  assert.match(errorsOf(report)[0]!.message, message);
}

/** Captures each kernel. Its replay must equal the program's output, and an edit must show in the named buffer. */
async function assertReplays(lab: Lab, name: string, edits: Record<string, [from: string, to: string, shown: RegExp]>) {
  const text = sourceOf(lab, name);
  for (const [kernel, [from, to, shown]] of Object.entries(edits)) {
    const report = await capture(lab, lab.write(`${name}.cu`, text), kernel);
    assertOk(report);
    assert.deepEqual(
      [kernel, replayIn(report).output?.verdict, replayIn(report).output?.largestError],
      [kernel, 'same', 0],
    );
    const wrong = await lab.save(`${name}.cu`, edited(text, from, to), { kernel, defersWhole: true });
    assert.equal(replayIn(wrong).output?.verdict, 'changed', JSON.stringify(wrong.diagnostics));
    assert.match(wrong.diagnostics.find(({ code }) => code === 'output-changed')!.message, shown);
  }
}

export const captureCases: Cases = {
  'a capture keeps the costliest launch, and each save replays it against the output of the program': async (lab) => {
    const { file, text, report } = await captureScale(lab, 'captured.cu');
    const { origin, bytes } = report.captures![0]!;
    assert.match(report.program!.stdout, /last 3000/);
    assert.deepEqual(
      [origin!.launch, origin!.launches, origin!.otherMemory, bytes > 1_600_000],
      [2, 3, ['managed'], true],
    );
    assert.deepEqual(origin!.groups.map(({ grid, count, first }) => [grid[0], count, first]).sort(), [
      [1, 2, 1],
      [1563, 1, 2],
    ]);
    const { output, time, launch } = replayIn(report);
    assert.deepEqual(
      [output?.verdict, output?.reference, time?.method, launch?.grid],
      ['same', 'the program', timingMethod(lab), [1563, 1, 1]],
    );

    await lab.restart();
    const quicker = replayIn(await lab.save('captured.cu', edited(text, 'turn < 40', 'turn < 0')));
    assert.deepEqual([quicker.output?.verdict, quicker.comparison?.isSameCode], ['same', undefined]);
    assert.ok(quicker.comparison);
    const { buffers } = replayIn(await lab.perform(readValues(file, quicker.series!, [100, 0])));
    assert.deepEqual([buffers![0]!.name, buffers![0]!.values!.rows[0]![0]], ['out', '2403']);

    const wrong = edited(text, 'i >= n', 'i >= n - 1');
    const changed = await lab.save('captured.cu', wrong);
    assert.match(
      changed.diagnostics.find(({ code }) => code === 'output-changed')!.message,
      /not what the program produced: out\[199999\] is 0 and not 3000; 1 of/,
    );
    await lab.save('captured.cu', wrong, { accept: true });
    assert.equal(replayIn(await lab.save('captured.cu', `${wrong}\n`)).output?.verdict, 'same');
    assert.equal(replayIn(await lab.save('captured.cu', text)).output?.verdict, 'changed');

    // By then, the program's outputs hold the answer already.
    const chosen = await capture(lab, file, 'scale', { launch: 3 });
    assert.deepEqual([replayIn(chosen).launch?.grid, replayIn(chosen).output?.verdict], [[1, 1, 1], 'inconclusive']);
    assert.deepEqual(await idsOf(lab, file), [chosen.captures![0]!.id]);
  },

  'a capture follows structs, interior, aliased and stored pointers, variables and pinned memory': (lab) =>
    assertReplays(lab, 'memory', {
      views: ['+ from.shift', '- from.shift', /to\.data\[0\] is .* of 256 values/],
      middle: ['centre[-1 -', 'centre[-2 -', /also\[0\]/],
      range: ['(end - begin)', '(end - begin - 1)', /out\[0\] is 255 and not 256/],
      rows: ['+= blockIdx.x + 1', '+= blockIdx.x % 2 + 1', /table\[2\]\[0\] is 1 and not 3/],
      reverse: ['node->next = previous', 'node->next = nullptr', /nodes\[1\]\.next is 0/],
      variables: ['atomicAdd(&total, 1)', 'atomicAdd(&total, 2)', /total\[0\] is 512 and not 256/],
      disguised: ['= -(*', '= (*', /out\[1\] is 9\.25 and not -9\.25/],
      pinned: ['* in[threadIdx.x]; }', '* 2; }', /out\[1\] is 2 and not 1/],
    }),

  'a capture takes template instances, large shared memory and cooperative launches, and refuses a graph': async (
    lab,
  ) => {
    await assertReplays(lab, 'memory', {
      instance: ['? 2 : 1', '? 4 : 1', /out\[1\] is 16\.5 and not 7\.25/],
      tiles: ['+= 4', '+= 5', /tile\[0\]\[0\] is 5 and not 4/],
      roomy: ['(kSide - 1 - threadIdx.x) * 60', 'threadIdx.x * 60', /out\[0\]/],
      together: ['data[63 - i]', 'data[i]', /out\[0\]/],
    });
    assertError(
      await capture(lab, lab.write('memory.cu', sourceOf(lab, 'memory')), 'graphed'),
      'uncapturable',
      /inside a CUDA graph/,
    );
    const restless = await capture(lab, path.join(lab.folder, 'memory.cu'), 'restless');
    assert.equal(replayIn(restless).output?.verdict, 'varies');
    const textured = lab.write(
      'textured.cu',
      '__global__ void look(cudaTextureObject_t t, float* out) { *out = tex2D<float>(t, 0, 0); }',
    );
    assertError(await capture(lab, textured, 'look', { command: 'true' }), 'uncapturable', /look uses a texture/);
    const indirect = lab.write('indirect.cu', '__global__ void call(float (*f)(float), float* x) { *x = f(*x); }');
    assertError(await capture(lab, indirect, 'call', { command: 'true' }), 'uncapturable', /pointer to a function/);
  },

  'an edit that would change the launch asks for a new capture, and no other does': async (lab) => {
    const { text } = await captureScale(lab, 'stale.cu');
    const save = (from: string, to: string) => lab.save('stale.cu', edited(text, from, to), { defersWhole: true });
    for (const [from, to, why] of [
      ['BLOCK 128', 'BLOCK 64', /BLOCK has changed/],
      ['3.0f, n', '4.0f, n', /apply has changed/],
      ['i % 1000', 'i % 999', /main has changed/],
      ['return 1.0f', 'return 2.0f', /bias has changed/],
      ['float factor', 'double factor', /its parameters have changed/],
    ] as const) {
      const report = await save(from, to);
      assertError(report, 'stale-capture', why);
      assert.deepEqual([replayIn(report).failure, replayIn(report).time], ['stale-capture', undefined]);
    }
    for (const [from, to] of [
      ['"last %.0f', '"the last is %.0f'],
      ['scale(const float* in,', '/* a remark */ scale(const float* __restrict__ in,'],
      ['int* unused) {}', 'int* unused) { *unused = 1; }\nint helper() { return 2; }'],
      ['#define BLOCK', '// glider: let COUNT = 10\n#define BLOCK'],
    ] as const)
      assert.equal(replayIn(await save(from, to)).output?.verdict, 'same', to);
  },

  '(captured) changes and tunes the launch shape, and Check runs the captured launch': async (lab) => {
    const directive =
      '// glider: let BLOCK = 128, 256, 32\n// glider: scale<<<ceil_div(n, BLOCK), BLOCK>>>(captured) bytes=8 * n\n';
    const text = edited(sourceOf(lab, 'scale'), '__global__ void scale', `${directive}__global__ void scale`);
    assertError(await lab.save('shaped.cu', text), 'no-capture', /scale has no capture/);
    const { file, report } = await captureScale(lab, 'shaped.cu', text);
    assert.ok(replayIn(report).rates?.bytesPerSecond);
    const { settings } = (await lab.perform(tuneFile(file))).tunings![0]!;
    assert.deepEqual(
      settings.map(({ outcome }) => outcome),
      ['timed', 'timed', 'timed'],
    );

    const adopted = edited(edited(text, '128, 256', '256, 128'), 'BLOCK 128', 'BLOCK 256');
    const { launch, output } = replayIn(await lab.save('shaped.cu', adopted));
    assert.deepEqual([launch?.grid[0], launch?.block[0], output?.verdict], [782, 256, 'same']);
    assert.equal(
      replayIn(await lab.save('shaped.cu', edited(text, 'ceil_div(n, BLOCK)', 'n / BLOCK'))).output?.verdict,
      'changed',
    );
    assertError(
      await lab.save('shaped.cu', `// glider: let COUNT = 10\n${text}`),
      'stale-capture',
      /COUNT has changed/,
    );

    const overrun = edited(text, 'i >= n', 'i > n + 8');
    lab.write('shaped.cu', overrun);
    // What a GPU captured, the emulator checks.
    const checked = await lab.perform(checkFile(file, { ...silent, kernel: 'scale' }), { device: { kind: 'cpu' } });
    assert.deepEqual(
      [errorsOf(checked)[0]?.code, errorsOf(checked)[0]?.line],
      ['out-of-bounds', lineOf(overrun, 'float x = in[i]')],
    );
  },

  'a command that fails, launches something else or reaches too much leaves the last capture whole': async (lab) => {
    const { file, id } = await captureScale(lab, 'kept.cu');
    assertError(
      await capture(lab, file, 'scale', { arguments: ['3'] }),
      'exit-status',
      /status 3\. It launched scale \(3 times\)/,
    );
    assertError(await capture(lab, file, 'idle'), 'not-launched', /never launched idle\. It launched scale/);
    assertError(
      await capture(lab, file, 'scale', { launch: 4 }),
      'bad-argument',
      /no launch 4: scale was launched 3 times/,
    );
    assertError(
      await capture(lab, file, 'scale', { command: 'echo $0 >/dev/null' }),
      'not-launched',
      /It launched no kernel/,
    );
    assertError(
      await capture(lab, file, 'scale', {}, { mostCaptureBytes: 2 ** 20 }),
      'too-large',
      /1\.53 MiB of memory or more, and a capture may have 1\.00 MiB/,
    );
    assertError(
      await capture(lab, file, 'scale', { command: 'sleep 60' }, { timeoutSeconds: 2 }),
      'timeout',
      /Nothing was captured/,
    );

    const [stopper, said] = [new AbortController(), new Array<string>()];
    const console = {
      onOutput({ text }: { text: string }) {
        said.push(text);
        stopper.abort();
      },
    };
    const operation = captureLaunch(file, {
      arguments: [],
      console,
      kernel: 'scale',
      command: 'sleep 60 & echo $!; wait',
    });
    await assert.rejects(lab.session.perform(operation, { settings: lab.settings, signal: stopper.signal }));
    assert.match(said.join(''), /Nothing was captured\. It launched no kernel/);
    const state = `/proc/${parseInt(said[0]!)}/stat`;
    assert.ok(!statSync(state, { throwIfNoEntry: false }) || readFileSync(state, 'utf8').includes(') Z '));

    assert.deepEqual(await idsOf(lab, file), [id]);
    assert.deepEqual(
      readdirSync(lab.settings.captureFolder!).filter((one) => one.startsWith('draft')),
      [],
    );
    assert.equal(statSync(folderOf(lab, id)).mode & 0o077, 0);
    assert.equal(replayIn(await lab.save('kept.cu', sourceOf(lab, 'scale'))).output?.verdict, 'same');
    assert.deepEqual((await lab.perform(listCaptures({ file, remove: id }))).captures, []);
    assert.equal(replayIn(await lab.save('kept.cu', sourceOf(lab, 'scale'))), undefined);
  },

  'a command is followed into its child processes, under a launch prefix, and its program must match the source':
    async (lab) => {
      const text = sourceOf(lab, 'scale');
      const file = lab.write('child.cu', text);
      const program = shellWord((await lab.perform(buildForDebugging(file))).debug!.program);
      const command = `${program} && sh -c "${program}"`;
      const report = await capture(lab, file, 'scale', { command, launch: 5 }, { launchPrefix: ['env'] });
      assertOk(report);
      const { launch, launches } = report.captures![0]!.origin!;
      assert.deepEqual(
        [launch, launches, replayIn(report).launch?.grid[0], replayIn(report).output?.verdict],
        [5, 6, 1563, 'same'],
      );
      lab.write('child.cu', edited(text, 'x * factor', 'x + factor'));
      assertError(
        await capture(lab, file, 'scale', { command }),
        'unproven-capture',
        /does not reproduce.*Rebuild the program/,
      );
      assert.deepEqual(await idsOf(lab, file), [report.captures![0]!.id]);
    },

  "a capture is out of date once the program that calls its launcher changes, and a header's kernel can have one":
    async (lab) => {
      const header = '__global__ void fill(int* out, int value) { out[threadIdx.x] = value * threadIdx.x; }\n';
      const main =
        '#include "fill.cuh"\nint main() { int* out; cudaMalloc(&out, 128); fill<<<1, 32>>>(out, 3); return cudaDeviceSynchronize(); }';
      lab.write('parts/main.cu', main);
      assertOk(await capture(lab, lab.write('parts/fill.cuh', header), 'fill'));
      assert.equal(
        replayIn(await lab.save('parts/fill.cuh', edited(header, 'value * threadIdx.x', 'threadIdx.x * value'))).output
          ?.verdict,
        'same',
      );
      lab.write('parts/main.cu', edited(main, 'out, 3', 'out, 4'));
      assertError(await lab.save('parts/fill.cuh', header), 'stale-capture', /main has changed/);
    },

  'a damaged capture is never replayed': async (lab) => {
    const { text, id, file } = await captureScale(lab, 'damaged.cu');
    const folder = folderOf(lab, id);
    const change = (name: string, how: (content: Buffer) => Buffer | string) => () => {
      writeFileSync(path.join(folder, name), how(readFileSync(path.join(folder, name))));
    };
    cpSync(folder, path.join(lab.folder, 'spare'), { recursive: true });
    for (const [damage, why] of [
      [change('before', (content) => content.fill(1, 5000, 5001)), /memory is damaged/],
      [
        () => {
          truncateSync(path.join(folder, 'after'), 10);
        },
        /memory is damaged/,
      ],
      [change('capture.json', (content) => edited(String(content), '[1563,', '[1564,')), /description is damaged/],
      [change('capture.json', (content) => content.subarray(0, 99)), /description is damaged/],
      [change('capture.json', () => '{"version":2}'), /later release/],
    ] as const) {
      damage();
      const report = await lab.save('damaged.cu', text);
      assertError(report, 'damaged-capture', why);
      assert.equal(replayIn(report).time, undefined);
      assert.deepEqual(await idsOf(lab, file), [id]);
      cpSync(path.join(lab.folder, 'spare'), folder, { recursive: true });
    }
    assertOk(await lab.save('damaged.cu', text));
  },
};

export const gpuCaptureCases: Cases = {
  "a capture takes the driver's launches and pools, clusters and tensor maps": async (lab) => {
    const hasClusters = (await lab.run().backend()).info.computeCapability >= 90;
    await assertReplays(lab, 'driver', {
      packed: ['+ add', '- add', /out\[0\] is -7 and not 7/],
      mapped: ['= threadIdx.x + 1;', '= threadIdx.x + 2;', /data\[1572608\] is 257 and not 256/],
      pooled: ['2 * in', '3 * in', /out\[1\]/],
      untouched: ['&calls, 1', '&calls, 2', /calls\[0\] is 512 and not 256/],
      ...(hasClusters && {
        clustered: ['+ 100 *', '+ 200 *', /out\[64\] is 200 and not 100/],
        tiled: ['16, 32, arrival', '32, 32, arrival', /out\[0\]/],
      }),
    });
  },
};
