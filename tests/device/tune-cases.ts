import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { tuneFile } from '../../extension/core/operations/tune';
import { applyEdits } from '../../extension/core/source/edits';
import { describeTuning } from '../../extension/core/text/describe';
import { assertOk, edited, type Lab } from '../support/lab';
import type { Cases } from './case';

const source = `#define WASTE 20000
// glider: let WASTE = 20000, 100
// glider: let Factor = 2, 3, 0
// glider: let threads = 64, 2048, 16
// glider: let unused = 1, 2
// glider: where threads >= 32
// glider: work<Factor><<<ceil_div(64, threads), threads>>>(zeros(64), 0.5)
template <int Factor>
__global__ void work(float* out, float half) {
  static_assert(Factor > 0, "Factor must be positive");
  float value = 2;
  for (int turn = 0; turn < WASTE; turn++) value = value * half + 1;
  out[blockIdx.x * blockDim.x + threadIdx.x] = value * Factor;
}
`;

const wasteful = (name: string, launch = '<<<1, 64>>>(zeros(64), 0.5)', more = '') => `// glider: ${name}${launch}
__global__ void ${name}(float* out, float half) {
  float value = 2;
  for (int turn = 0; turn < WASTE; turn++) value = value * half + 1;
  out[threadIdx.x] = value${more};
}
`;

async function tuned(lab: Lab, name: string, text: string, kernel?: string) {
  const { tunings, diagnostics } = await lab.perform(tuneFile(lab.write(name, text), { budgetSeconds: 170, kernel }));
  const tuning = tunings![0]!;
  const warnings = diagnostics.filter(({ severity }) => severity === 'warning');
  return {
    ...tuning,
    warnings,
    words: describeTuning(tuning),
    text: String(applyEdits(Buffer.from(text), tuning.edits!)),
  };
}

export const tuneCases: Cases = {
  async 'changes only the macros that it tuned, also if the first value is the best, and names each'(lab) {
    const source = `#define N 4096\n#define WASTE 7\n// glider: let N = 64\n// glider: let WASTE = 100, 20000\n${wasteful('work', '<<<1, N>>>(zeros(N), 0.5)')}`;
    const { text, changes } = await tuned(lab, 'only.cu', source);
    assert.deepEqual([text, changes], [edited(source, 'WASTE 7', 'WASTE 100'), ['WASTE from 7 to 100 (only.cu:2)']]);
  },

  async 'passes over a setting that would break another kernel, and says so'(lab) {
    const source = `#define WASTE 40000\n// glider: let WASTE = 40000, 10, 4000\n${wasteful('work')}${wasteful('other', undefined, ' + (WASTE < 50)')}`;
    const { best, warnings } = await tuned(lab, 'shared.cu', source, 'work');
    assert.deepEqual(best, { WASTE: '4000' });
    assert.match(warnings[0]!.message, /passed over WASTE = 10.*other uses the same list.*is 3 and not 2/);
  },

  async 'puts a changed output before what it found'(lab) {
    const source = (more: string) =>
      `#define WASTE 20000\n// glider: let WASTE = 20000, 100\n${wasteful('work', undefined, more)}`;
    await lab.save('drifted.cu', source(''));
    const { words } = await tuned(lab, 'drifted.cu', source(' * 2'));
    assert.deepEqual(words.slice(0, 2), ['output changed', 'best: WASTE = 100']);
    assert.match(words[2]!, /(faster.*|less work for a GPU), with another output$/);
  },

  async 'ranks each size and each amount of work by itself'(lab) {
    const body =
      '(const float* x, float* y, int turns) { const int i = blockIdx.x * blockDim.x + threadIdx.x; float v = x[i]; for (int t = 0; t < turns; t++) v += x[i]; y[i] = v; }';
    const source = `// glider: let n = 4096, 256\n// glider: let turns = 2000, 2\n// glider: let block = 64, 128
      // glider: grow<<<n / block, block>>>(random(n), zeros(n), turns) reference=plain\n__global__ void grow${body}\n__global__ void plain${body}`;
    const { best, otherProblems, settings } = await tuned(lab, 'sizes.cu', source);
    const problems = [best!, ...otherProblems!.map((other) => other.best)].map(({ n, turns }) => `${n!} ${turns!}`);
    assert.deepEqual([problems[0], problems.toSorted()], ['4096 2000', ['256 2', '256 2000', '4096 2', '4096 2000']]);
    assert.ok(settings.every(({ outcome }) => outcome === 'timed'));
  },

  async 'tunes macros, template arguments and shapes, and drops what fails or changes the output'(lab) {
    const file = lab.write('tune.cu', source);
    const report = await lab.perform(tuneFile(file, { budgetSeconds: 170 }));
    assertOk(report);
    const { settings, excluded, untried, best, edits, playOff } = report.tunings![0]!;
    assert.deepEqual([settings.length, excluded, untried], [12, 6, 0]);
    for (const { values, outcome, reason } of settings) {
      const [expected, why] =
        values.Factor === '0'
          ? ['failed', /must be positive/]
          : values.threads === '2048'
            ? ['failed', /2048 threads/]
            : values.Factor === '3'
              ? ['output-changed', /is 6 and not 4/]
              : ['timed', /^$/];
      assert.equal(outcome, expected, JSON.stringify([values, reason]));
      assert.match(reason ?? '', why);
    }
    assert.deepEqual([best, playOff!.verdict], [{ WASTE: '100', Factor: '2', threads: '64' }, 'faster']);
    assert.equal(
      String(applyEdits(Buffer.from(source), edits!)),
      edited(edited(source, 'WASTE 20000', 'WASTE 100'), '20000, 100', '100, 20000'),
    );
    assert.equal(readFileSync(file, 'utf8'), source);
  },

  async 'stops tuning when its time is spent, and says how much is left'(lab) {
    const { settings, untried, edits } = (
      await lab.perform(tuneFile(lab.write('tune.cu', source), { budgetSeconds: 0.001 }))
    ).tunings![0]!;
    assert.deepEqual([settings.length, untried, edits], [1, 11, []]);
  },

  async 'tunes a Life kernel, and drops a setting that makes it wrong'(lab) {
    const directive = `#define BORN 3\n// glider: let BORN = 3, 4\n// glider: let side = 16, 8\n// glider: life rule=B3/S23
// glider: life<<<dim3(width / side, height / side), dim3(side, side)>>>(board, next, width)\n`;
    const text = directive + edited(lab.example, 'neighbours == 3', 'neighbours == BORN');
    const { settings } = (await lab.perform(tuneFile(lab.write('tune-life.cu', text), { budgetSeconds: 170 })))
      .tunings![0]!;
    assert.deepEqual(settings.map(({ values, outcome }) => `${values.BORN!} ${outcome}`).sort(), [
      '3 timed',
      '3 timed',
      '4 output-changed',
      '4 output-changed',
    ]);
  },
};
