// Places in a source, and what is said about them.

export interface Place {
  file: string;
  line: number;
  column?: number;
  endColumn?: number;
}

/** The text that should stand from `column` to `endColumn`. */
export interface TextEdit extends Required<Place> {
  replacement: string;
}

export interface Diagnostic extends Partial<Place> {
  severity: 'error' | 'warning' | 'info';
  code: string;
  message: string;
  related?: (Place & { message: string })[];
  /** The text that should stand from `column` to `endColumn`. */
  replacement?: string;
}

/** Whose fault an error is. It decides the exit status. */
export type Blame = 'code' | 'input' | 'machine';

/** Errors first, and otherwise in the order given. */
export function bySeverity(diagnostics: readonly Diagnostic[]): Diagnostic[] {
  return ['error', 'warning', 'info'].flatMap((wanted) => diagnostics.filter(({ severity }) => severity === wanted));
}
