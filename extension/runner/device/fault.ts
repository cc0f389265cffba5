import type { Fault } from '../../core/protocol/calls';
import { isDeviceError } from './addon';

/** The fault that the addon threw. Anything else is a bug of Glider's, and is thrown on. `originals` are those of libraries' copies. */
export function faultOf(error: unknown, originals?: ReadonlyMap<string, string>): Fault {
  if (!isDeviceError(error)) throw error;
  const { kind, message, binary, address, otherAddress, isSubjects } = error;
  return {
    kind,
    message,
    isSubjects,
    site:
      binary && address !== undefined ? { binary: originals?.get(binary) ?? binary, address, otherAddress } : undefined,
  };
}
