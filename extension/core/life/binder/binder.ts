// Finds how to call a Life kernel that has no launch directive, by trying candidates on a small board.
import { ignoreFailure } from '../../base/failure';
import type { Run } from '../../device/run';
import { programOf } from '../../programs/run-program';
import type { Fault } from '../../protocol/calls';
import type { KernelOutline } from '../../source/outline';
import { codeOf } from '../../source/reach';
import { hashOf } from '../../toolchain/cache';
import type { Probe } from '../model/trial';
import type { Binding, LifeModule, Step } from './binding';
import { inWholeThreads, launchesIn, withMostSharedMemory, type Candidate } from './candidate';
import { glimpseOf } from './glimpses';
import { couldBeLife, Guesser } from './guesser';
import { characterise } from './characterise';
import { Hints, hintsOf } from './hints';
import type { BindingMemory } from './memory';
import { Prober } from './prober';
import { bestOf, familiarAmong, ranks, stepsBoard, withEnoughThreads, type Found } from './ranking';
import { repeatedStep } from './repeated';

export interface FailedSearch {
  binding?: undefined;
  /** As `Candidate.variants`. */
  tried: string[];
  hasFaulted?: boolean;
  /**
   * That which came nearest, or else the program's own, or the first. It `isAttested` if the file's names and launch
   * speak for it. A fault under any other call says more of the call than of the kernel.
   */
  likeliest?: { step: Step; isAttested: boolean; fault?: Fault };
}

export type Bindings = BindingMemory<FailedSearch>;

/** A failure under a binding that can `narrow` refutes the guess, for all but the sizes that are left. */
export type Search = { binding: Binding; narrow?: () => Promise<Search> } | FailedSearch;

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
  const isDeclared = written.place !== kernel.place;
  let hints = hintsOf(kernel, module.unit, isDeclared);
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
  /**
   * A later round must be right in every cell, or else do clearly better: the program's own launch holds for one size.
   * The file's block need only do as well as a guessed one.
   */
  const tryRound = async (guesses: Candidate[]): Promise<void> => {
    // A call is tried again once there is more to speak for it.
    const fresh = guesses.filter(
      ({ variants, leastAgreement }) =>
        !offered.some((one) => one.variants[0] === variants[0] && one.leastAgreement <= leastAgreement),
    );
    offered.push(...fresh);
    const found = await bestOf(prober, fresh, remembered, hints, written.options);
    const bringsFilesBlock =
      found?.candidate.hasFilesBlock && !found.candidate.isProgramsOwn && !best?.candidate.hasFilesBlock;
    if (found && found.rank > (best ? best.rank + (bringsFilesBlock ? -0.02 : 0.1) : 0)) best = found;
  };
  // Building the program costs seconds, and it could add nothing to a guess that is right in every cell.
  const blind = new Guesser(hints, module, written.options);
  const guesses = blind.candidates();
  const asksFirst = blind.needsProgram || (remembered !== '' && !familiarAmong(guesses, remembered));
  if (!asksFirst) await tryRound(guesses);
  const isWorthAsking = best ? best.rank < ranks.proven : hints.isLikelyLife && (asksFirst || hints.comparesWithThree);
  const program = isWorthAsking ? await programOf(run.aside(), module.unit).catch(ignoreFailure) : undefined;
  const seen = program && (await glimpseOf(run, program, module.unit, kernel, bindings));
  const isLaunchedElsewhere = program !== undefined && !hints.site.isFound;
  if (isLaunchedElsewhere) hints = new Hints(kernel, module.unit, isDeclared, program);
  const informed = seen || isLaunchedElsewhere ? new Guesser(hints, module, written.options, seen) : blind;
  const general = informed === blind ? guesses : informed.candidates();
  if (informed !== blind || asksFirst) await tryRound(general);
  const hasPadding = best?.candidate.variants[0]?.includes('pad=') ?? false;
  if (informed.hasSpareCells && !hasPadding && !best?.attempt.isClean) best = undefined;
  // Alone, a kernel may be right where the step that it ends is not.
  const leastLaunches = best && stepsBoard(best.attempt) ? launchesIn(best.candidate) : 0;
  const own =
    best?.rank === ranks.proven ? [] : informed.ownCandidates().filter((one) => launchesIn(one) >= leastLaunches);
  await tryRound(own);

  if (!best) {
    const programsOwn = own[0]?.isProgramsOwn ? own[0].variants[0] : undefined;
    const text = [prober.nearest?.text, programsOwn, general[0]?.variants[0], prober.tried[0]].find(
      (one) => one !== undefined && prober.tried.includes(one),
    );
    const isAttested =
      (hints.site.isFound || text === programsOwn) &&
      offered.some((one) => one.variants[0] === text && one.leastAgreement <= 1);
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
  const { candidate, attempt } = await withEnoughThreads(prober, best);
  const text = await prober.bestVariant(candidate);
  const isFilesBlockRefuted =
    !candidate.hasFilesBlock &&
    offered.some((one) => one.hasFilesBlock && prober.tried.includes(one.variants[0] ?? ''));
  const isBlockOfBoard = hints.site.hasBlockOfArgument || hints.site.hasOneBlock;
  const refutedBlock =
    isFilesBlockRefuted && hints.uses('__shared__') && !isBlockOfBoard ? hints.site.blockSides() : undefined;
  // A remembered binding is tried first, and the file's block would then go untried.
  if (stepsBoard(attempt) && !refutedBlock) await bindings.keep(folder, key, text);

  const bind = async ([widest = '', ...rest]: string[], probe?: Probe): Promise<Search> => {
    const step = prober.stepOf(widest);
    const binding = {
      ...(await characterise(run, built, step, probe)),
      repeated: repeatedStep(step, hints),
      refutedBlock,
    };
    const narrower = [...inWholeThreads(widest, candidate, binding.claims), ...rest];
    return { binding, narrow: narrower.length > 0 && !binding.claims.fixed ? () => bind(narrower) : undefined };
  };
  const { width, height } = attempt.probe.before;
  const sides = hints.wrapsByMask && !written.options.sides ? 'sides=pow2' : '';
  const tentative = candidate.isTentative ? [`shape=square ${sides}`, `width=${width} height=${height}`] : [];
  const limits = [sides, ...tentative].filter(Boolean);
  const narrower = limits.map((options) => `${options} ${candidate.variants[0] ?? ''}`);
  return bind(
    [text, ...withMostSharedMemory(text, candidate), ...narrower],
    text === candidate.variants[0] ? attempt.probe : undefined,
  );
}
