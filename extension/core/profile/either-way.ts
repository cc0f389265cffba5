// Counts come from probes where a GPU takes them, and otherwise from the emulator.
import { defaultTimeoutSeconds } from '../base/settings';
import { asFailure } from '../device/faults';
import type { Run } from '../device/run';
import type { Profile } from '../report/profile';

/** Of a counted run against a plain one on the same device. */
const mostSlowdown = 300;

export async function whyNot(run: Run, error: unknown): Promise<string> {
  run.signal.throwIfAborted();
  return (await asFailure(run, error)).message;
}

/**
 * For counting what took `ns` on that device, if it has run there, and `hostNs` besides. The emulator runs one block at
 * a time, so blocks that wait for each other never end, and that should not take minutes to find.
 */
export function countingRun(run: Run, by: Profile['countedBy'], ns = Infinity, hostNs = 0): Run {
  const { kernel, traced } = defaultTimeoutSeconds;
  const fitting = Math.min(traced, Math.ceil(kernel + (mostSlowdown * ns + 2 * hostNs) / 1e9));
  const timeoutSeconds = run.settings.timeoutSeconds ?? fitting;
  return run.aside({ timeoutSeconds, ...(by === 'emulator' && { device: { kind: 'cpu' } }) });
}

/** Or else why neither way worked. What is too slow under probes would be far slower on the emulator. */
export async function countEitherWay<T extends object>(
  run: Run,
  { file, line }: { file?: string; line?: number },
  ways: { probes?: () => Promise<T>; emulator: () => Promise<T> },
): Promise<T | string> {
  const probed = await ways.probes?.().then(
    (counts) => ({ counts }),
    (error: unknown) => (run.signal.throwIfAborted(), asFailure(run, error)),
  );
  if (probed && 'counts' in probed) return probed.counts;
  if (probed?.code === 'timeout') return 'It is too slow under probes. Give it a smaller size, or raise the time-out.';
  const first = probed ? `With probes on the GPU: ${probed.message} ` : '';
  const emulated = await ways.emulator().catch((error: unknown) => whyNot(run, error));
  if (typeof emulated === 'string') return `${first}On the emulator: ${emulated}`;
  if (probed)
    run.diagnose({ severity: 'info', code: 'not-probed', message: `${first}So the emulator counted it.`, file, line });
  return emulated;
}
