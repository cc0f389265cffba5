// Holds a bound kernel against the reference, on the sizes that it claims.
import { formatSize, plural } from '../../base/format';
import { explainArithmetic, provesWrong } from '../../device/faults';
import type { Run } from '../../device/run';
import { FaultError } from '../../device/runner';
import { generationsOf, launchMapOf, planStep, spellStep, type Binding, type LifeModule } from '../binder/binding';
import { cellAt, type Board, type Size } from '../model/board';
import { describeOwner, ownerOf } from '../model/launch-map';
import type { Mismatch } from '../model/report';
import { nearestSize, sameSize, square } from '../model/sizes';
import type { Start } from '../model/stepper-plan';
import { explainMismatch, type Trial } from '../model/trial';
import { commonToCells, commonToSizes } from './describe-mistake';
import { gliderBoards, gliderGenerations, neighbourhoodBoards } from './test-boards';
import { timingSize } from './timing-size';

// The first is a whole number of pages, so the emulator's guard pages touch both its ends. The others
// are not square, not powers of two or not whole blocks, since such boards hide the most mistakes.
const wantedSizes: Size[] = [
  square(128),
  { width: 96, height: 64 },
  { width: 160, height: 288 },
  { width: 75, height: 37 },
  { width: 21, height: 50 },
];
/** Beyond what a byte can count along a side, and a short in all. */
const largeSize: Size = { width: 300, height: 260 };
/** Once a kernel has failed, these tell apart the reasons why it might have. */
const tellingSizes: Size[] = [
  square(96),
  square(45),
  { width: 128, height: 64 },
  { width: 64, height: 128 },
  { width: 288, height: 32 },
];
const stepsPerSoup = 4;
const guardBytes = 64 * 1024;

interface Test {
  size: Size;
  start: Start;
  steps: number;
  /** Such as "a random 96×64 board". */
  name: string;
}

export interface Wrong {
  mismatch: Mismatch;
  message: string;
}

function neighbourhoodOf(board: Board, x: number, y: number, { edges }: Binding): string[] {
  const { width, height } = board;
  const letter = (column: number, row: number): string =>
    edges !== 'torus' && (column < 0 || row < 0 || column >= width || row >= height)
      ? '#'
      : cellAt(board, (column + width) % width, (row + height) % height)
        ? 'O'
        : '.';
  return [y - 1, y, y + 1].map((row) => [x - 1, x, x + 1].map((column) => letter(column, row)).join(''));
}

class Verifier {
  constructor(
    private readonly run: Run,
    private readonly built: LifeModule,
    private readonly binding: Binding,
  ) {}

  soups(wanted: Size[], steps = stepsPerSoup): Test[] {
    const sizes = wanted.map((size) => nearestSize(size, this.binding.claims));
    return sizes.flatMap((size, at) =>
      sizes.findIndex((other) => sameSize(other, size)) < at
        ? []
        : { size, start: { soup: at + 2 }, steps, name: `a random ${formatSize(size)} board` },
    );
  }

  /** A kernel that has only large boards gets fewer generations of gliders. */
  patterns(): Test[] {
    const size = nearestSize(square(96), this.binding.claims);
    const name = (what: string): string => `a ${formatSize(size)} board of ${what}`;
    const generations = size.width * size.height > 2 ** 17 ? 8 : gliderGenerations;
    const steps = Math.ceil(generations / generationsOf(this.binding, this.built.module));
    return [
      ...neighbourhoodBoards(size).map((board) => ({
        size,
        start: { board },
        steps: 1,
        name: name('every neighbourhood'),
      })),
      ...gliderBoards(size).map((board) => ({ size, start: { board }, steps, name: name('gliders') })),
    ];
  }

  /** A stray write is thrown, as a fault is. */
  async take({ size, start, steps: count }: Test): Promise<Trial['mismatch']> {
    const { run, built, binding } = this;
    const { backend } = built.module;
    const plan = planStep(binding, built, size, backend.pinpointsFaults ? 0 : guardBytes);
    const steps = new Array<number>(count).fill(generationsOf(binding, built.module));
    const world = { ...size, rule: binding.rule, edges: binding.edges };
    const { mismatch, strayWrite, caveats = [] } = await run.call(backend, 'trial', { plan, world, start, steps });
    for (const caveat of caveats) run.diagnose(explainArithmetic(caveat));
    if (strayWrite !== undefined) throw new FaultError({ kind: 'address', message: strayWrite });
    return mismatch;
  }

  /** A mistake that spoils cells on one board may overrun another. */
  private async resultsBySize(): Promise<{ size: Size; isRight: boolean }[]> {
    const results = [];
    for (const test of this.soups([...wantedSizes, largeSize, ...tellingSizes])) {
      const isRight = await this.take(test).then(
        (mismatch) => !mismatch,
        (error: unknown) => {
          if (error instanceof FaultError && provesWrong(error.fault)) return false;
          throw error;
        },
      );
      results.push({ size: test.size, isRight });
    }
    return results;
  }

  async explain(found: NonNullable<Trial['mismatch']>, test: Test, isFirstTest: boolean): Promise<Wrong> {
    const { binding, built } = this;
    const { width, height, generation, x, y, expected, actual, wrongCells, wrong, previous } = found;
    const map = launchMapOf(binding, planStep(binding, built, test.size));
    const owner = map && ownerOf(map, x, y);
    const ofCells = wrong ? commonToCells(wrong, previous, binding.edges, map) : [];
    const ofSizes = isFirstTest ? [] : commonToSizes(await this.resultsBySize(), map);
    const neighbourhood = previous && neighbourhoodOf(previous, x, y, binding);

    const others =
      wrongCells === 1 ? 'It is the only wrong cell' : `It is the first of ${plural(wrongCells, 'wrong cell')}`;
    const sentences = [
      explainMismatch(found, binding.edges),
      `${others} on ${test.name}${ofCells.length > 0 ? `: ${ofCells.join(', and ')}` : ''}.`,
      ...ofSizes.map((text) => `The kernel fails ${text}.`),
      ...(found.isUnwritten && wrongCells > (width * height) / 20 && !ofCells.some((text) => /row|column/.test(text))
        ? [
            'If your program clears the output or copies the board into it before each step, say so: life next=dead, or next=copy.',
          ]
        : []),
      ...(owner ? [`The cell belongs to ${describeOwner(owner)}.`] : []),
      ...(neighbourhood
        ? [`Its neighbourhood was:${neighbourhood.map((row) => `\n${Array.from(row).join(' ')}`).join('')}`]
        : []),
    ];
    return {
      mismatch: {
        width,
        height,
        generation,
        x,
        y,
        expected,
        actual,
        neighbourhood,
        ...owner,
        inCommon: [...ofCells, ...ofSizes],
      },
      message: sentences.join(' '),
    };
  }
}

/** One step of a soup of a size that `verify` may not have tried. A fault is thrown. */
export async function verifyAt(run: Run, built: LifeModule, binding: Binding, size: Size): Promise<Wrong | undefined> {
  const verifier = new Verifier(run, built, binding);
  const [test] = verifier.soups([size], 1);
  const mismatch = test && (await verifier.take(test));
  return mismatch && verifier.explain(mismatch, test, true);
}

/** The first cell that went wrong or, if none did, the board that it can be timed on. A fault is thrown. */
export async function verify(run: Run, built: LifeModule, binding: Binding): Promise<Wrong | { timedSize: Size }> {
  const verifier = new Verifier(run, built, binding);
  const passed: Test[] = [];
  const firstWrong = async (tests: Test[]): Promise<Wrong | undefined> => {
    for (const test of tests) {
      const mismatch = await verifier.take(test).catch((error: unknown) => {
        if (!(error instanceof FaultError) || !passed[0] || !provesWrong(error.fault)) throw error;
        const { fault } = error;
        throw new FaultError({
          ...fault,
          message: `${fault.message} This was on ${test.name}, though ${passed[0].name} went well.`,
        });
      });
      if (mismatch) return verifier.explain(mismatch, test, passed.length === 0);
      passed.push(test);
    }
    return undefined;
  };
  const unlessPassed = (size: Size): Test[] =>
    verifier.soups([size], 1).filter((test) => !passed.some((one) => sameSize(one.size, test.size)));
  const wrong =
    (await firstWrong([...verifier.soups(wantedSizes), ...verifier.patterns()])) ??
    (await firstWrong(unlessPassed(largeSize)));
  if (wrong) return wrong;
  const { repeated } = binding;
  const inSeveral = repeated && (await verifyAt(run, built, { ...binding, ...repeated }, square(128)));
  if (inSeveral) {
    const lead = `One generation a launch is right, and several are not, as in ${spellStep(repeated)}.`;
    return { ...inSeveral, message: `${lead} ${inSeveral.message}` };
  }
  const timedSize = await timingSize(run, built, binding);
  return (await firstWrong(unlessPassed(timedSize))) ?? { timedSize };
}
