// What the results panel and the extension say to each other.
import type { BufferReport, Report, Series, Tuning } from '../report/report';

export interface Results {
  file: string;
  /** The file, as the user knows it. */
  name: string;
  isRunning: boolean;
  /** Whether Profile is on for it. */
  isProfiled: boolean;
  /** Of the last run that ended. */
  report?: Report;
  history: Series[];
  /** Of the last Tune, which outlives its run. */
  tunings: Tuning[];
  notice?: string;
}

export type ToResults =
  | { type: 'results'; results: Results }
  | { type: 'focus'; series: string }
  | { type: 'values'; series: string; buffer: string; values: BufferReport['values'] };

export type FromResults =
  | { type: 'ready' }
  | { type: 'diff'; id: string }
  | { type: 'pin'; id: string }
  | { type: 'unpin'; series: string }
  | { type: 'accept'; series: string }
  | { type: 'values'; series: string; buffer: string; origin: [row: number, column: number] };
