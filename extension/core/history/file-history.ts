// One file's history as a run sees it: what to compare with, and what to add. A history that cannot be read or
// written earns a warning, and the run goes on.
import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { fileProblemOf, systemCodeOf } from '../base/failure';
import { isFolder } from '../base/files';
import type { Backend } from '../device/backend';
import type { Run } from '../device/run';
import type { Comparison, Series, Timing } from '../report/report';
import { readUnit, type Unit } from '../source/unit';
import { hashOf } from '../toolchain/cache';
import type { Entry, HistoryStore, Point } from './store';

/** What is being timed, and on what. */
export interface Timed extends Pick<Point, 'series' | 'inputs' | 'inputsText' | 'code'> {
  backend: Backend;
  /** The same inputs as older points have them, with the path of any NumPy file. */
  formerInputs?: string;
}

export type Version = Pick<Point, 'sources' | 'options'>;

export function versionOf(unit: Unit): Version {
  const nameOf = (file: string): string => (file === unit.file ? '' : path.relative(path.dirname(unit.file), file));
  return {
    sources: Object.fromEntries(Array.from(unit.contents, ([file, content]) => [nameOf(file), hashOf(content)])),
    options: unit.options,
  };
}

export function keyOf({ sources, options: { includeFolders, defines, compilerFlags } }: Version): string {
  return hashOf(JSON.stringify([sources, includeFolders, defines, compilerFlags]));
}

/** A point from before code was recorded is known only by its whole text. */
export function isSameCode(point: Point, { code }: Timed, unit: Unit): boolean {
  return point.code === undefined ? keyOf(point) === keyOf(versionOf(unit)) : point.code === code;
}

export class FileHistory {
  private entries: Entry[] = [];
  private hasFailed = false;

  private constructor(
    private readonly run: Run,
    private readonly store: HistoryStore,
    readonly file: string,
  ) {}

  static async of(run: Run, store: HistoryStore, file: string): Promise<FileHistory> {
    const history = new FileHistory(run, store, file);
    const stored = await history.tolerating((folder) => store.read(folder, file));
    history.entries = stored?.entries ?? [];
    if (stored?.setAside !== undefined) {
      const message = `This file's timing history was damaged. It is set aside as ${stored.setAside}, and what could be read of it carries on.`;
      run.diagnose({ severity: 'warning', code: 'history', message, file });
    }
    return history;
  }

  get points(): Point[] {
    return this.entries.filter((entry) => entry.type === 'point');
  }

  get series(): Series[] {
    const { points } = this;
    return Array.from(new Set(points.map(({ series }) => series)), (name) => ({
      name,
      pinned: this.pinnedOf(name)?.id,
      points: points
        .filter(({ series }) => series === name)
        .map(({ id, at, device, compiler, inputs, inputsText, time, isAutomatic }) => ({
          id,
          at,
          device,
          compiler,
          inputs,
          inputsText,
          time,
          isAutomatic,
        })),
    }));
  }

  /** The points that had this device and these inputs, oldest first. */
  alike({ series, inputs, formerInputs, backend }: Timed): Point[] {
    return this.points.filter(
      (point) =>
        point.series === series &&
        [inputs, formerInputs].includes(point.inputs) &&
        point.device === backend.report.name,
    );
  }

  /** The pinned point, or else the last manual save. As text, why an existing history offers none. */
  baselineOf(timed: Timed, alike = this.alike(timed)): Point | string | undefined {
    const pinned = this.pinnedOf(timed.series);
    const baseline = pinned ?? alike.findLast(({ isAutomatic }) => !isAutomatic) ?? alike[0];
    if (baseline && alike.includes(baseline)) return baseline;
    const other = pinned ?? this.points.findLast(({ series }) => series === timed.series);
    if (!other) return undefined;
    const what =
      other.device !== timed.backend.report.name ? 'device' : other.inputs !== timed.inputs ? 'inputs' : 'tools';
    return pinned
      ? `the pin does not apply, since it had ${what === 'device' ? 'another' : 'other'} ${what}`
      : `new ${what}`;
  }

  describe({ id, at, series }: Point, medianNs: number): Comparison['baseline'] {
    const isLatest = this.points.findLast((point) => point.series === series)?.id === id;
    return { id, at, medianNs, isPinned: this.pinnedOf(series)?.id === id, isLatest };
  }

  contentsOf(point: Point): Promise<Map<string, Buffer> | undefined> {
    return this.tolerating((folder) => this.store.contentsOf(folder, this.file, point));
  }

  /** The point's source, as a version of the `present` one. */
  async unitOf(point: Point, present: Unit): Promise<Unit | undefined> {
    const contents = await this.contentsOf(point);
    // The project may have moved since. Its old include folders are then gone, and today's stand for them.
    const former = point.options.includeFolders.filter((one) => !present.options.includeFolders.includes(one));
    const hasMoved = (await Promise.all(former.map(isFolder))).includes(false);
    const options = hasMoved ? { ...present.options, defines: point.options.defines } : point.options;
    return contents && readUnit(present.file, options, { contents });
  }

  /** A run of the same text as the last point adds nothing, unless it makes that text a baseline. */
  async record(
    timed: Timed,
    unit: Unit,
    time: Timing,
    marks: Pick<Point, 'isAutomatic' | 'isAccepted' | 'printed'>,
  ): Promise<void> {
    const { backend, series, inputs, inputsText, code } = timed;
    const { method, medianNs, minNs, iqrNs, samples } = time;
    const point: Point = {
      ...{ version: 1, type: 'point', series, id: randomUUID().slice(0, 8), at: new Date().toISOString() },
      ...{ device: backend.report.name, compiler: backend.compilerName, inputs, inputsText, code },
      time: { method, medianNs, minNs, iqrNs, samples },
      ...marks,
      ...versionOf(unit),
    };
    const last = this.alike(timed).at(-1);
    const isRepeat =
      last &&
      keyOf(last) === keyOf(point) &&
      last.compiler === point.compiler &&
      last.time.method === method &&
      last.printed === point.printed;
    if (isRepeat && (point.isAutomatic || !last.isAutomatic) && (last.isAccepted || !point.isAccepted)) return;
    this.run.signal.throwIfAborted();
    await this.tolerating(async (folder) => {
      await Promise.all(Array.from(unit.contents.values(), (content) => this.store.keepContent(folder, content)));
    });
    await this.add(point);
  }

  /** With no id, the series goes back to its last manual save. */
  pin(series: string, id: string | undefined): Promise<void> {
    return this.add({ version: 1, type: 'pin', series, id: id ?? null });
  }

  private async add(entry: Entry): Promise<void> {
    await this.tolerating(async (folder) => {
      await this.store.append(folder, this.file, entry);
      this.entries = [...this.entries, entry];
    });
  }

  private pinnedOf(series: string): Point | undefined {
    const id = this.entries.findLast((entry) => entry.type === 'pin' && entry.series === series)?.id;
    return this.points.find((point) => point.id === id);
  }

  private async tolerating<T>(work: (folder: string) => Promise<T>): Promise<T | undefined> {
    const folder = this.run.settings.historyFolder;
    try {
      return folder === undefined || this.hasFailed ? undefined : await work(folder);
    } catch (error) {
      if (systemCodeOf(error) === undefined) throw error;
      this.hasFailed = true;
      const message = `Cannot keep the timing history in ${folder ?? ''}: ${fileProblemOf(error)}. GLIDER_DATA_DIR can name another folder.`;
      this.run.diagnose({ severity: 'warning', code: 'history', message, file: this.file });
      return undefined;
    }
  }
}
