// A kernel that is right under Glider's call may still be launched wrongly by its program, as with too small a grid.
import { ignoreFailure } from '../../base/failure';
import { formatSize } from '../../base/format';
import type { Glimpse } from '../../captures/glimpse';
import type { Run } from '../../device/run';
import { FaultError, throwIfInterrupted } from '../../device/runner';
import { programOf } from '../../programs/run-program';
import { launchFromText } from '../../source/directives';
import { plannerFor, type Binding, type LifeModule } from '../binder/binding';
import { glimpseOf, mostSeenCells, spellShape } from '../binder/glimpses';
import type { Bindings } from '../binder/binder';
import type { Size } from '../model/board';
import type { Judgement } from './judge';
import { verifyAt } from './verify';

/** The board on which the binding's last launch gets the very numbers that the program's got. */
function sizeSeen({ launches, claims }: Binding, { module }: LifeModule, seen: Glimpse): Size | undefined {
  const launch = launches.at(-1);
  const numbers = seen.arguments.flatMap((bytes) => (bytes.length >= 4 ? bytes.readUInt32LE() : []));
  const sides = [...numbers, ...numbers.map((side) => side - 2)].filter((side) => side > 2);
  const sizes = claims.fixed
    ? [claims.fixed]
    : sides.flatMap((width) => (claims.isSquare ? [width] : sides).map((height) => ({ width, height })));
  return sizes
    .filter(({ width, height }) => width * height <= mostSeenCells)
    .find((size) => {
      try {
        const given = launch && plannerFor(module, size).launch(launch).arguments;
        return given?.every((one, at) =>
          one instanceof Uint8Array ? seen.arguments[at]?.equals(one) : 'buffer' in one,
        );
      } catch (error) {
        ignoreFailure(error);
        return false;
      }
    });
}

/** For a correct kernel. Nothing is said unless the program's first launch is seen to give a wrong cell. */
export async function judgeOwnLaunch(
  run: Run,
  bindings: Bindings,
  { subject, built, binding }: Judgement,
): Promise<void> {
  const { unit } = built.module;
  const last = binding?.launches.at(-1);
  if (!binding || !last || subject.step || binding.refutedBlock) return;
  const program = await programOf(run.aside(), unit).catch(ignoreFailure);
  const seen = program && (await glimpseOf(run, program, unit, subject.kernel, bindings));
  const size = seen && sizeSeen(binding, built, seen);
  if (!size) return;

  const shape = `<<<${spellShape(seen)}>>>`;
  const own = {
    ...launchFromText(last.text.replace(/<<<.*>>>/, shape), last.place, last.lets),
    assignments: last.assignments,
  };
  const claims = { ...binding.claims, fixed: size };
  const asLaunched = { ...binding, claims, launches: binding.launches.with(-1, own), ownership: undefined };
  const wrong = await verifyAt(run, built, asLaunched, size).catch((error: unknown) => {
    throwIfInterrupted(error);
    // The program may have more memory round its board than Glider gives it.
    if (!(error instanceof FaultError)) ignoreFailure(error);
    return undefined;
  });
  if (!wrong) return;
  const message = `${subject.name} is right under Glider's launch, but not under the program's own: ${shape} for a ${formatSize(size)} board. ${wrong.message}`;
  run.diagnose({ severity: 'warning', code: 'other-launch', message, ...subject.place });
}
