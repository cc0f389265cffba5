import { Failure } from './failure';

export type DeviceChoice = { kind: 'auto' } | { kind: 'cpu' } | { kind: 'gpu' | 'opencl'; index: number };

/** What the editor's settings and the command line's flags both come down to. */
export interface Settings {
  device: DeviceChoice;
  /** Absent: the defaults below. */
  timeoutSeconds?: number;
  /** A command that the supervisor is started under. */
  launchPrefix: string[];
  /** Node on the other side of the prefix. Absent: the same path as here. */
  nodePath?: string;
  /** A job is given back after this long with nothing to do, or withdrawn after this long in the queue. 0 is never. */
  idleSeconds: number;
  queueSeconds: number;
  includeFolders: string[];
  /** NAME or NAME=VALUE */
  defines: string[];
  compilerFlags: string[];
  /** More source files of a program. With none, Glider looks for them. */
  sources: string[];
  /** As after -l. */
  libraries: string[];
  /** Where to look for headers and compile_commands.json. Absent: the file's repository, or else its folder. */
  workspaceFolder?: string;
  compileCommandsPath?: string;
  usesNvrtc: boolean;
  /** Absent: nothing is recorded, and no edit is judged. */
  historyFolder?: string;
  /** Sources are read as this commit has them, and not from the disk. */
  commit?: string;
  /** Absent: there are no captures. */
  captureFolder?: string;
  /** Of device memory, in one capture. */
  mostCaptureBytes: number;
  nvccPath?: string;
  hostCompilerPath?: string;
  /** The Python that has PyTorch. Absent: the workspace's own, or else the one on the PATH. */
  pythonPath?: string;
}

export const defaultSettings: Settings = {
  device: { kind: 'auto' },
  launchPrefix: [],
  idleSeconds: 600,
  queueSeconds: 600,
  includeFolders: [],
  defines: [],
  compilerFlags: [],
  sources: [],
  libraries: [],
  usesNvrtc: true,
  mostCaptureBytes: 8 * 2 ** 30,
};

/** For work that needs no job: on this machine's CPU. */
export function withoutJob(settings: Settings): Settings {
  return { ...settings, launchPrefix: [], device: { kind: 'cpu' } };
}

/** For work that cannot go through a launch prefix. Under one, the chosen device is another machine's. */
export function onThisMachine(settings: Settings): Settings {
  const isElsewhere = settings.launchPrefix.length > 0 && settings.device.kind !== 'cpu';
  return { ...settings, launchPrefix: [], device: isElsewhere ? { kind: 'auto' } : settings.device };
}

/** The emulator finds more than compute-sanitizer does, so a GPU checks only if the user has chosen it. */
export function deviceForCheck({ device }: Settings): DeviceChoice {
  return device.kind === 'gpu' ? device : { kind: 'cpu' };
}

/** An OpenCL device has neither PTX nor SASS of its own. */
export function deviceForListings({ device }: Settings): DeviceChoice {
  return device.kind === 'opencl' ? { kind: 'auto' } : device;
}

/** A run that is `traced`, for Check or Profile, is many times slower than a plain one. */
export const defaultTimeoutSeconds = { kernel: 10, program: 60, traced: 300, capture: 3600 };

export function parseDeviceChoice(text: string): DeviceChoice {
  if (text === 'auto' || text === 'cpu') return { kind: text };
  const [, kind, index] = /^(gpu|opencl)(?::(\d+))?$/.exec(text) ?? [];
  if (kind === 'gpu' || kind === 'opencl') return { kind, index: Number(index ?? 0) };
  throw new Failure(
    'input',
    'bad-argument',
    `"${text}" is not a device. Use auto, cpu, gpu, gpu:N, opencl or opencl:N.`,
  );
}
