// Says what a fault means, where it happened and what to do about it.
import path from 'node:path';
import type { Blame, Diagnostic, Place } from '../base/diagnostic';
import { Failure } from '../base/failure';
import type { Fault, FaultKind } from '../protocol/calls';
import type { ArithmeticCaveat } from '../protocol/trace';
import { hasSource, type Unit } from '../source/unit';
import { placesOfEach } from '../toolchain/symbols';
import { FaultError, throwIfInterrupted } from './runner';

const meanings: Record<FaultKind, { blame: Blame; code: string; advice: string }> = {
  address: {
    blame: 'code',
    code: 'out-of-bounds',
    advice: 'The kernel goes out of bounds: check its indices at the edges.',
  },
  arithmetic: { blame: 'code', code: 'division-by-zero', advice: 'A GPU would carry on with a meaningless result.' },
  stack: { blame: 'code', code: 'stack-overflow', advice: 'Look for endless recursion or a very large local array.' },
  deadlock: { blame: 'code', code: 'deadlock', advice: '' },
  crash: { blame: 'code', code: 'crash', advice: '' },
  timeout: { blame: 'code', code: 'timeout', advice: 'Look for a loop that never ends, or raise the time-out.' },
  launch: { blame: 'code', code: 'invalid-launch', advice: '' },
  cuda: { blame: 'code', code: 'cuda-error', advice: '' },
  exit: { blame: 'code', code: 'exit-status', advice: '' },
  unsupported: { blame: 'machine', code: 'unsupported', advice: '' },
  memory: { blame: 'machine', code: 'out-of-memory', advice: '' },
  driver: { blame: 'machine', code: 'driver', advice: '' },
  killed: { blame: 'machine', code: 'worker-died', advice: 'The next run starts a new one.' },
  lost: { blame: 'machine', code: 'worker-died', advice: 'The next run starts a new one.' },
  released: { blame: 'machine', code: 'no-job', advice: '' },
};

/** Whether the fault shows a mistake in the kernel, however long it is given and whatever it runs on. */
export function provesWrong({ kind }: Fault): boolean {
  return meanings[kind].blame === 'code' && kind !== 'timeout' && kind !== 'launch';
}

/** The addresses' places that are in the user's own files, innermost first. */
export async function userPlacesOf(binary: string, addresses: number[], unit: Unit): Promise<Place[]> {
  const places = await placesOfEach(binary, addresses).catch(() => []);
  return places.flat().filter(({ file }) => hasSource(unit, file));
}

/** `culprit` gives the kernel to blame where the device cannot name a line. */
export async function failureOf(
  fault: Fault,
  { timeoutSeconds }: { timeoutSeconds: number },
  culprit?: { unit: Unit; place?: Place },
): Promise<Failure> {
  const { blame, code, advice } = meanings[fault.kind];
  const { site } = fault;
  const placeAt = async (address: number | undefined): Promise<Place | undefined> =>
    site && address && culprit ? (await userPlacesOf(site.binary, [address], culprit.unit))[0] : undefined;
  const [exact, other] = await Promise.all([placeAt(site?.address), placeAt(site?.otherAddress)]);
  // A GPU's own watchdog has its own limit, and says so.
  const opening =
    fault.kind === 'timeout' && !fault.message.includes('LAUNCH_TIMEOUT')
      ? `The ${fault.isInHostCode ? 'function' : 'kernel'} did not finish in ${timeoutSeconds} s and was stopped.`
      : '';
  const message = [opening, fault.message, advice].filter(Boolean).join(' ');
  return new Failure(
    blame,
    code,
    message,
    exact ?? culprit?.place,
    other && [{ ...other, message: 'They wait here.' }],
  );
}

/** For work that may fail without ending its run. An interruption, or a bug of Glider's, is thrown on. */
export async function asFailure(run: { timeoutSeconds: number }, error: unknown): Promise<Failure> {
  throwIfInterrupted(error);
  const failure = error instanceof FaultError ? await failureOf(error.fault, run) : error;
  if (failure instanceof Failure) return failure;
  throw error;
}

const arithmetic = {
  shift:
    'This shifts by a negative count, or by the width of its type or more. A GPU shifts every bit out, and the emulator may not, so the results can differ.',
  conversion:
    'This converts a real number to an integer that cannot hold it. A GPU gives the nearest that fits, and the emulator may not, so the results can differ.',
};

export function explainArithmetic({ kind, file, line }: ArithmeticCaveat): Diagnostic {
  return { severity: 'warning', code: 'differs-from-gpu', message: arithmetic[kind], file: path.normalize(file), line };
}
