// Finds how to call a Life kernel that has no launch directive, by trying candidates on a small board.
import { ignoreFailure } from '../../base/failure';
import { glimpse, type Glimpse } from '../../captures/glimpse';
import type { Run } from '../../device/run';
import { programOf } from '../../programs/run-program';
import type { Fault } from '../../protocol/calls';
import type { KernelOutline } from '../../source/outline';
import { codeOf } from '../../source/reach';
import { joinUnits, type Unit } from '../../source/unit';
import { hashOf } from '../../toolchain/cache';
import type { Probe } from '../model/trial';
import type { Binding, LifeModule, Step } from './binding';
import type { Candidate } from './candidate';
import { couldBeLife, Guesser } from './guesser';
import { characterise } from './characterise';
import { hintsOf } from './hints';
import type { BindingMemory } from './memory';
import { Prober } from './prober';
import { bestOf, familiarAmong, ranks, stepsBoard, type Found } from './ranking';
import { repeatedStep } from './repeated';

export interface FailedSearch {
  binding?: undefined;
  /** As `Candidate.variants`. */
  tried: string[];
  hasFaulted?: boolean;
  /**
   * That which came nearest, or else the first. It `isAttested` if the file's names and launch speak for it. A fault
   * under any other call says more of the call than of the kernel.
   */
  likeliest?: { step: Step; isAttested: boolean; fault?: Fault };
}

export type Bindings = BindingMemory<FailedSearch>;

/** A failure under a binding that can `narrow` refutes the guess, for all but the sizes that are left. */
export type Search = { binding: Binding; narrow?: () => Promise<Search> } | FailedSearch;

/** The program is not run again for an edit inside a kernel. */
async function glimpseOf(
  run: Run,
  unit: Unit,
  kernel: KernelOutline,
  bindings: Bindings,
): Promise<Glimpse | undefined> {
  const program = await programOf(run.aside(), unit).catch(ignoreFailure);
  if (!program) return undefined;
  const inBody = new Set(unit.kernels.flatMap(({ body }) => body));
  const texts = joinUnits(unit, [program]).outlines.map(({ tokens }) =>
    tokens.flatMap((token) => (inBody.has(token) ? [] : token.text)),
  );
  return bindings.glimpse(hashOf(JSON.stringify([unit.file, kernel.name, texts, unit.options])), () =>
    glimpse(run, program, unit, kernel),
  );
}

/** `written` holds the options of a life directive that has no launch; without one they are empty. */
export async function findBinding(
  run: Run,
  built: LifeModule,
  kernel: KernelOutline,
  written: Omit<Step, 'launches'>,
  bindings: Bindings,
): Promise<Search> {
  const { module } = built;
  const folder = run.settings.historyFolder;
  const hints = hintsOf(kernel, module.unit, written.place !== kernel.place);
  if (!couldBeLife(hints, module)) return { tried: [] };
  const key = JSON.stringify([module.unit.file, kernel.name, kernel.parameters.map(({ text }) => text)]);
  const codeKey = hashOf(
    JSON.stringify([
      key,
      module.path,
      codeOf(module.unit),
      [...written.optionTexts],
      written.assignments.map(({ value }) => value.text),
    ]),
  );
  const known = bindings.failureOf(codeKey);
  if (known) return known;

  const remembered = (await bindings.recall(folder, key)) ?? '';
  const prober = new Prober(run, built, kernel, written);
  const offered: Candidate[] = [];
  let best: Found | undefined;
  /** A later round must be right in every cell, or else do clearly better: the program's own launch holds for one size. */
  const tryRound = async (guesses: Candidate[]): Promise<void> => {
    const fresh = guesses.filter(({ variants }) => !offered.some((one) => one.variants[0] === variants[0]));
    offered.push(...fresh);
    const found = await bestOf(prober, fresh, remembered, hints, written.options);
    if (found && found.rank > (best ? best.rank + 0.1 : 0)) best = found;
  };
  // Building the program costs seconds, and it could add nothing to a guess that is right in every cell.
  const blind = new Guesser(hints, module, written.options);
  const guesses = blind.candidates();
  const asksFirst = blind.needsProgram || (remembered !== '' && !familiarAmong(guesses, remembered));
  if (!asksFirst) await tryRound(guesses);
  const isWorthAsking = best ? best.rank < ranks.proven : hints.isLikelyLife && (asksFirst || hints.comparesWithThree);
  const seen = isWorthAsking ? await glimpseOf(run, module.unit, kernel, bindings) : undefined;
  const informed = seen ? new Guesser(hints, module, written.options, seen) : blind;
  if (seen ?? asksFirst) await tryRound(seen ? informed.candidates() : guesses);
  const hasPadding = best?.candidate.variants[0]?.includes('pad=') ?? false;
  if (informed.hasSpareCells && !hasPadding && !best?.attempt.isClean) best = undefined;
  if (best?.rank !== ranks.proven) await tryRound(informed.ownCandidates());

  if (!best) {
    const text = prober.nearest?.text ?? prober.tried[0];
    const isAttested = hints.site.isFound && offered.some((one) => one.variants[0] === text && one.leastAgreement <= 1);
    const likeliest =
      text === undefined
        ? undefined
        : {
            step: prober.stepOf(text),
            isAttested,
            fault: prober.fault?.step === text ? prober.fault.fault : undefined,
          };
    const failed = { tried: prober.tried, hasFaulted: prober.fault !== undefined, likeliest };
    bindings.keepFailure(codeKey, failed);
    return failed;
  }
  const { candidate, attempt } = best;
  const text = await prober.bestVariant(candidate);
  const isFilesBlockRefuted =
    !candidate.hasFilesBlock &&
    offered.some((one) => one.hasFilesBlock && prober.tried.includes(one.variants[0] ?? ''));
  const isBlockOfBoard = hints.site.hasBlockOfArgument || hints.site.hasOneBlock;
  const refutedBlock =
    isFilesBlockRefuted && hints.uses('__shared__') && !isBlockOfBoard ? hints.site.blockSides() : undefined;
  // A remembered binding is tried first, and the file's block would then go untried.
  if (stepsBoard(attempt) && !refutedBlock) await bindings.keep(folder, key, text);

  const bind = async ([own = '', ...narrower]: string[], probe?: Probe): Promise<Search> => {
    const step = prober.stepOf(own);
    const binding = {
      ...(await characterise(run, built, step, probe)),
      repeated: repeatedStep(step, hints),
      refutedBlock,
    };
    return { binding, narrow: narrower.length > 0 && !binding.claims.fixed ? () => bind(narrower) : undefined };
  };
  const { width, height } = attempt.probe.before;
  const limits = candidate.isTentative ? ['shape=square', `width=${width} height=${height}`] : [];
  const narrower = limits.map((options) => `${options} ${candidate.variants[0] ?? ''}`);
  return bind([text, ...narrower], text === candidate.variants[0] ? attempt.probe : undefined);
}
