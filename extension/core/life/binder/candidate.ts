// One guess at how to call a kernel, and the others that a probe of it may suggest.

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
}

/** The same calls for a kernel whose outermost cells are no part of the board, but a ring round it. */
export function insideRing(candidate: Candidate): Candidate {
  if (/\b(pad|cells)=/.test(candidate.variants[0] ?? '')) return candidate;
  const variants = candidate.variants.map((text) => {
    const [options = '', ...launches] = text.split('\n');
    return [
      `${options.replace(/\b(width|height)=\S+/g, '$&-2')} pad=1`.trim(),
      ...launches.map((launch) =>
        launch.replace(/(?<!^set )\b(width|height)\b/g, '($1 + 2)').replace(/(?<=[(,] ?)\((\w+ \+ 2)\)(?=[,)])/g, '$1'),
      ),
    ].join('\n');
  });
  return { ...candidate, variants, mayFault: true };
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

/** `count` is what its output was seen to hold. If two boards take turns, the other may be one generation further. */
export function withGenerations(candidate: Candidate, count: number | undefined): Candidate[] {
  const [text = ''] = candidate.variants;
  if (count === undefined || /\b(generations|pad)=/.test(text)) return [];
  const further = /\n.*\bnext\b/.test(text) ? [`generations=${count + 1} result=board`] : [];
  return [...further, `generations=${count}`].map((options) => withOptions(candidate, options, 0.9));
}
