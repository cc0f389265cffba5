// The board on which a Life kernel is timed, and so must be right.
import type { Backend } from '../../device/backend';
import type { Run } from '../../device/run';
import { measure } from '../../measure/timer';
import { planStep, type Binding, type LifeModule } from '../binder/binding';
import { stepperTimer } from '../engine/stepper-timer';
import type { Size } from '../model/board';
import { nearestSize, sameSize, square } from '../model/sizes';

/** A kernel that would take longer than this for a generation is timed on the small board. */
const mostGenerationNs = 200e6;
const smallSide = 256;

export function busyBoard({ busyThreads }: Backend): Size {
  return square(Math.sqrt(busyThreads));
}

/** The largest board, up to the device's usual one, on which a generation is quick. */
export async function timingSize(run: Run, built: LifeModule, binding: Binding): Promise<Size> {
  const { backend } = built.module;
  const [small, large] = [
    nearestSize(square(smallSide), binding.claims),
    nearestSize(busyBoard(backend), binding.claims),
  ];
  if (sameSize(small, large)) return small;
  const glance = { milliseconds: 0, mostSamples: 1, timestampLibrary: undefined };
  const { time } = await measure(run, backend, stepperTimer, planStep(binding, built, small), undefined, glance);
  return (time.medianNs * large.width * large.height) / (small.width * small.height) > mostGenerationNs ? small : large;
}
