// Says what went wrong on the device during a whole program, at the program's own lines.
import type { Place } from '../base/diagnostic';
import { Failure } from '../base/failure';
import { listWords } from '../base/format';
import type { Backend } from '../device/backend';
import { failureOf, userPlacesOf } from '../device/faults';
import { shapeProblem, volume } from '../device/launch-limits';
import type { TraceError } from '../protocol/trace';
import { findKernel, type Unit } from '../source/unit';
import { placesOfEach, withoutSignature } from '../toolchain/symbols';

const illegalAddress = 700;

/** nvcc gives a kernel's launch stub the lines of the kernel itself. The caller is further out. */
function callerAmong(places: Place[], { kernels }: Unit): Place | undefined {
  const isInKernel = ({ file, line }: Place): boolean =>
    kernels.some(({ place, firstLine, lastLine }) => place.file === file && line >= firstLine && line <= lastLine);
  return places.find((place) => !isInKernel(place)) ?? places[0];
}

function explainLateFault(
  { suspects, call, error, detail }: Extract<TraceError, { type: 'lateFault' }>,
  caller: Place | undefined,
  unit: Unit,
): Failure {
  const names = suspects.split('|').filter(Boolean).map(withoutSignature);
  const [only] = names.length === 1 ? names : [];
  const who = names.length === 0 ? 'A kernel' : (only ?? `One of ${listWords(names, 'and')}`);
  const message = `${who} ${error === illegalAddress ? 'went out of bounds' : 'crashed'}. ${detail}`;
  const code = error === illegalAddress ? 'out-of-bounds' : 'crash';
  const culprit = only === undefined ? undefined : findKernel(unit, only)?.place;
  if (culprit)
    return new Failure(
      'code',
      code,
      message,
      culprit,
      caller && [{ ...caller, message: `It came to light here, in ${call}.` }],
    );
  const related = names.flatMap((name) => {
    const place = findKernel(unit, name)?.place;
    return place ? { ...place, message: `${name} may have been running.` } : [];
  });
  return new Failure('code', code, `${message} It came to light in ${call}.`, caller, related);
}

/** Nothing, for a call of the driver that the runtime made by itself: it is part of the program, and tries things out. */
export async function explainTraceError(
  error: TraceError,
  executable: string,
  unit: Unit,
  { info, limitsOwner }: Backend,
): Promise<Failure | undefined> {
  const isDriverCall = error.type === 'failedCall' && /^cu[A-Z]/.test(error.call);
  if (isDriverCall && (await placesOfEach(executable, error.frames.slice(0, 1))).flat().length === 0) return undefined;
  const places = await userPlacesOf(executable, error.frames, unit);
  const caller = callerAmong(places, unit);
  switch (error.type) {
    case 'fault':
      return failureOf(
        { ...error, site: { binary: executable, address: 0, otherAddress: error.otherFrames[0] } },
        { timeoutSeconds: 0 },
        { unit, place: places[0] ?? findKernel(unit, error.kernel)?.place },
      );
    case 'lateFault':
      return explainLateFault(error, caller, unit);
    case 'failedCall':
      return new Failure('code', 'cuda-error', `${error.call} failed. ${error.detail}`, caller);
    case 'failedLaunch': {
      const ownLimits = `It has ${volume(error.block)} threads a block and ${error.sharedBytes} bytes of dynamic shared memory. ${error.detail}`;
      const problem = shapeProblem(error, info.limits, limitsOwner) ?? ownLimits;
      const mayAsk =
        error.sharedBytes > 48 * 1024 && !shapeProblem({ ...error, sharedBytes: 0 }, info.limits, limitsOwner);
      const cure = mayAsk
        ? ' More than 48 KiB needs cudaFuncSetAttribute with cudaFuncAttributeMaxDynamicSharedMemorySize.'
        : '';
      return new Failure(
        'code',
        'invalid-launch',
        `${withoutSignature(error.kernel) || 'The kernel'} never ran. ${problem}${cure}`,
        caller,
      );
    }
  }
}
