import type { Lab } from '../support/lab';

/** Behaviour that every back end must have, by its description. */
export type Cases = Record<string, (lab: Lab) => Promise<void>>;
