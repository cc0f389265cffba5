// One guess at how to call a kernel, and the others that a probe of it may suggest.
import type { Claims } from '../model/sizes';

export interface Candidate {
  /** Steps that are the same on a square board. Each is the options of a life directive, and then its other lines. */
  variants: string[];
  /** The share of cells that must be right before the others are blamed on the kernel. Above 1 for a weak guess. */
  leastAgreement: number;
  /** Whether a fault may be the guess's doing even so. */
  mayFault: boolean;
  /** Whether it is exactly the program's launch, and so was meant to step the whole board. */
  isProgramsOwn?: boolean;
  /** Whether some number in it is only a guess, which may hold for the size of the probe alone. */
  isTentative?: boolean;
  /** Whether its block is that of the file's launch. */
  hasFilesBlock?: boolean;
  /** For a line of threads that each take several units: the cells of one. */
  cellsPerThread?: number;
}

export function launchesIn({ variants: [text = ''] }: Candidate): number {
  return text.split('<<<').length - 1;
}

/** The same step on rows that no thread's cells cross, if it `claims` others too. A kernel need not allow for those. */
export function inWholeThreads(text: string, { cellsPerThread = 1 }: Candidate, claims: Claims): string[] {
  let { multiple } = claims;
  while (multiple % cellsPerThread !== 0) multiple += claims.multiple;
  return multiple === claims.multiple || /\bmultiple=/.test(text) ? [] : [`multiple=${multiple} ${text}`];
}

const withRing = (text: string): string =>
  text.replace(/(?<!^set )\b(width|height)\b/g, '($1 + 2)').replace(/(?<=[(,] ?)\((\w+ \+ 2)\)(?=[,)])/g, '$1');

function padded(candidate: Candidate, widen: (line: string) => string): Candidate {
  if (/\b(pad|cells)=/.test(candidate.variants[0] ?? '')) return candidate;
  const variants = candidate.variants.map((text) => {
    const [options = '', ...lines] = text.split('\n');
    return [`${options.replace(/\b(width|height)=\S+/g, '$&-2')} pad=1`.trim(), ...lines.map(widen)].join('\n');
  });
  return { ...candidate, variants, mayFault: true };
}

/** The same calls for a kernel whose outermost cells are no part of the board, but a ring round it. */
export function insideRing(candidate: Candidate): Candidate {
  return padded(candidate, withRing);
}

/** For a kernel that is told the sides of a padded board, and has threads for the padding too. */
export function withThreadsOnRing(candidate: Candidate): Candidate[] {
  const [text = ''] = candidate.variants;
  const ownShape = /<<<.*>>>(?=.*$)/;
  if (!text.includes('pad=1') || ownShape.exec(text)?.[0].includes('width + 2')) return [];
  return [{ ...candidate, variants: candidate.variants.map((one) => one.replace(ownShape, withRing)) }];
}

/** The same, for one that has threads only for what is inside. It is told the sides of that, or else of the whole. */
export function withThreadsInsideRing(candidate: Candidate): Candidate[] {
  return [
    padded(candidate, (line) => line),
    padded(candidate, (line) => line.replace(/^set .*|(?<=>>>).*/, withRing)),
  ].flatMap((found) => (found === candidate ? [] : { ...found, leastAgreement: 2 }));
}

function withOptions(candidate: Candidate, options: string, leastAgreement: number): Candidate {
  const variants = candidate.variants.map((text) => `${options} ${text}`.replace(' \n', '\n'));
  return { ...candidate, variants, leastAgreement: Math.max(leastAgreement, candidate.leastAgreement) };
}

/** The same calls, with the two values that the kernel was seen to write as its states. */
export function withStates(candidate: Candidate, values: string[]): Candidate[] {
  const [first = '', second = '0'] = values.filter((text) => text !== '0');
  if (values.length !== 2 || values.toSorted().join() === '0,1' || /\b(alive|cells)=/.test(candidate.variants[0] ?? ''))
    return [];
  return [`alive=${first} dead=${second}`, `alive=${second} dead=${first}`].map((states) =>
    withOptions(candidate, states, 0.5),
  );
}

/** The same calls, for a kernel whose 0 is alive. */
export function withStatesSwapped(candidate: Candidate): Candidate {
  return /\b(alive|cells)=/.test(candidate.variants[0] ?? '') ? candidate : withOptions(candidate, 'alive=0 dead=1', 0);
}

/** Life is the same in a mirror, so bits taken from the wrong end are wrong only where two words meet. */
export function withOtherBitOrder(candidate: Candidate): Candidate[] {
  const variants = candidate.variants.map((text) =>
    text.replace(/\bcells=bits(_msb)?/, (_, msb?: string) => (msb ? 'cells=bits' : 'cells=bits_msb')),
  );
  return variants[0] === candidate.variants[0] ? [] : [{ ...candidate, variants }];
}

/** `count` is what its output was seen to hold. If two boards take turns, the other may be one generation further. */
export function withGenerations(candidate: Candidate, count: number | undefined): Candidate[] {
  const [text = ''] = candidate.variants;
  if (count === undefined || /\b(generations|pad)=/.test(text)) return [];
  const further = /\n.*\bnext\b/.test(text) ? [`generations=${count + 1} result=board`] : [];
  return [...further, `generations=${count}`].map((options) => withOptions(candidate, options, 0.9));
}

/** The size of a guess's dynamic shared memory is made up, and the kernel may keep whole rows there. */
export function withMostSharedMemory(text: string, { isProgramsOwn }: Candidate): string[] {
  const roomy = text.replace(/, (\d \* )?\([^,]* \+ 2\) \* \d(?=>>>)/g, ', 48 * 1024');
  return roomy === text || isProgramsOwn || /\b(max|width)=/.test(text) ? [] : [`max=4096 ${roomy}`];
}
