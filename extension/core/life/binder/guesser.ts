// The steps that might call a kernel as Life, the likeliest first. Names and text only order and prune the search.
import type { Glimpse } from '../../captures/glimpse';
import type { Module } from '../../device/module';
import type { LifeOptions } from '../model/directive';
import { insideRing, type Candidate } from './candidate';
import { spellShape } from './glimpses';
import { areDoubtful } from './guess-arguments';
import { guessExtra, seenText } from './guess-extras';
import { cellsPerUnit, guessLayouts, type LayoutGuess } from './guess-layouts';
import { guessShapes, type ShapeGuess, type ValueOf } from './guess-shapes';
import { SizeGuesser, type SizeGuess } from './guess-sizes';
import { hintsOf, type Hints } from './hints';
import { Inputs, type Input } from './inputs';
import { ghostCalls, guessWirings, spellCall, spellPartner, type Call, type Wiring } from './wirings';

const mostCandidates = 48;
const mostOwnCandidates = 16;
const mostGenerations = 1000;

/** Two buffers of one cell type and one or two integers; up to three buffers, in a kernel that compares with 3; or anything, in a likely one. */
export function couldBeLife(hints: Hints, module: Module): boolean {
  const { all, buffers } = new Inputs(hints, module);
  const [a, b, ...more] = buffers.filter(({ isVariable }) => !isVariable);
  const numbers = all.filter(({ isBuffer, isVariable }) => !isBuffer && !isVariable);
  const areSizes = numbers.length <= 3 && numbers.every(({ kind }) => kind === 'signed' || kind === 'unsigned');
  const isPair =
    a && more.length === 0 && a.bytes === b?.bytes && a.kind === b.kind && !(a.pointsAtConst && b.pointsAtConst);
  const isUsual = isPair && areSizes && (hints.isPromising || numbers.length === 1 || numbers.length === 2);
  const isSmall = a && more.length <= 1 && areSizes && hints.comparesWithThree;
  return isUsual === true || isSmall === true || (buffers.length > 0 && hints.isLikelyLife);
}

/** All but the launch's shape. */
interface Plan {
  wiring: Wiring;
  layout: LayoutGuess;
  sizes: SizeGuess;
  /** The options that say how many generations a step takes, and what `next` holds before it. */
  pace: string[];
  rank: number;
}

function likeliest(ranked: { candidate: Candidate; rank: number }[], most: number): Candidate[] {
  const inOrder = ranked.sort((a, b) => a.rank - b.rank).map(({ candidate }) => candidate);
  const seen = new Set<string | undefined>();
  return inOrder.filter(({ variants: [first] }) => !seen.has(first) && seen.add(first)).slice(0, most);
}

/** `written` holds the options of a life directive that has no launch. */
export class Guesser {
  private readonly inputs: Inputs;
  private readonly wirings: Wiring[];
  private readonly valueOf: ValueOf;
  private readonly sizes: SizeGuesser;
  private readonly ghosts: Call[];

  constructor(
    private readonly hints: Hints,
    private readonly module: Module,
    private readonly written: LifeOptions,
    private readonly glimpse?: Glimpse,
  ) {
    this.inputs = new Inputs(hints, module, glimpse);
    this.wirings = guessWirings(hints, this.inputs, module);
    this.valueOf = (name) =>
      /^\d+$/.test(name) || module.values.has(name) ? Number(module.values.get(name) ?? name) : undefined;
    this.sizes = new SizeGuesser(hints, this.valueOf, written);
    this.ghosts = ghostCalls(hints, this.inputs, module);
  }

  /** Whether the kernel takes something that its cells may depend on, and that only its program can supply. */
  get needsProgram(): boolean {
    const { extras = [], sizes = [] } = this.wirings[0] ?? {};
    const isInvented = (one: Input): boolean => guessExtra(one, this.hints).trust === 'invented';
    return extras.some(isInvented) || areDoubtful(sizes);
  }

  /** Whether the program's board has more cells than its sides make, so that a guess may overrun what the program does not. */
  get hasSpareCells(): boolean {
    const { cell, sizes = [] } = this.wirings[0] ?? {};
    const [first = NaN, second = first] = sizes.map(({ seen }) => Number(seen?.values[0]));
    return (cell?.seen?.elements ?? 0) > first * second;
  }

  /** Calls for boards of any size that the kernel allows. */
  candidates(): Candidate[] {
    return this.withShapes(
      this.plans((wiring, layout) => this.sizes.any(wiring, layout)),
      mostCandidates,
    );
  }

  /**
   * The program's launch as it was, on a board of the program's size. Only how that lies in memory is guessed.
   * Where the program could not be run, the sizes are those written in its launch.
   */
  ownCandidates(): Candidate[] {
    if (!this.glimpse)
      return this.withShapes(
        this.plans((wiring) => this.sizes.asWritten(wiring)),
        mostOwnCandidates,
      );
    const { grid, block } = this.glimpse;
    const configuration = spellShape(this.glimpse);
    const shape = { configure: () => configuration, hasAxes: false, isAttested: true };
    const ranked = this.plans((wiring, layout) => this.sizes.asSeen(wiring, layout, { grid, block })).map((plan) => {
      const { wiring, layout } = plan;
      const extraOf = (input: Input): string | undefined => {
        const { text, trust } = guessExtra(input, this.hints);
        return !input.isBuffer && trust === 'harmless' && this.hints.generationCounts.includes(input.name)
          ? text
          : seenText(input);
      };
      const isWhole = wiring.extras.every((one) => guessExtra(one, this.hints).trust !== 'invented');
      const candidate = {
        ...{ variants: this.variantsOf(plan, shape, extraOf), mayFault: wiring.counter !== undefined },
        leastAgreement: isWhole ? Math.max(0.5, layout.leastAgreement) : 2,
        hasFilesBlock: true,
        isProgramsOwn: wiring.extras.every(({ isBuffer }) => isBuffer),
      };
      return { candidate: layout.isRinged ? insideRing(candidate) : candidate, rank: plan.rank };
    });
    return likeliest(ranked, mostOwnCandidates);
  }

  private withShapes(plans: Plan[], most: number): Candidate[] {
    const { hints, valueOf } = this;
    const ranked = plans.flatMap((plan) => {
      const { wiring, layout, sizes, pace } = plan;
      const extras = new Map(wiring.extras.map((one) => [one, guessExtra(one, hints)]));
      const hasGuessedExtras = [...extras.values()].some(({ trust }) => trust === 'invented' || trust === 'tied');
      const isBold = wiring.counter !== undefined || sizes.options.length > 0 || pace.length > 0;
      return guessShapes(hints, valueOf, wiring.cell.bytes, this.glimpse).flatMap((shape, shapeRank) => {
        const isAttested =
          shape.isAttested && sizes.isAttested && !hasGuessedExtras && !hints.site.isOffset(wiring.cell.index ?? -1);
        const candidate = {
          variants: this.variantsOf(
            plan,
            shape,
            (input) => shape.block?.[hints.blockAxisOf(input.name) ?? -1] ?? extras.get(input)?.text,
          ),
          isTentative: hasGuessedExtras || !shape.isAttested || areDoubtful(wiring.sizes),
          hasFilesBlock: shape.isFilesOwn,
          cellsPerThread: (shape.unitsPerThread ?? 1) * cellsPerUnit(layout, wiring.cell),
          leastAgreement: isAttested ? Math.max(layout.leastAgreement, isBold ? 0.9 : 0) : 2,
          mayFault:
            this.inputs.buffers.length > 2 ||
            (hints.site.allocationOf(wiring.cell.index ?? -1)?.includes('+') ?? false) ||
            hints.uses('extern') ||
            layout.ghostThreads !== undefined ||
            sizes.options.length > 0,
        };
        // On a board that is never square, each variant is a guess of its own.
        const isOblong = new Set(sizes.options.map((option) => valueOf(option.replace(/.*=/, '')))).size > 1;
        return (isOblong ? candidate.variants.map((text) => ({ ...candidate, variants: [text] })) : [candidate]).map(
          (one, at) => ({
            candidate: layout.isRinged ? insideRing(one) : one,
            rank: plan.rank + 1.1 * shapeRank + 0.9 * at,
          }),
        );
      });
    });
    return likeliest(ranked, most);
  }

  private plans(sizesFor: (wiring: Wiring, layout: LayoutGuess) => SizeGuess[]): Plan[] {
    return this.wirings.flatMap((wiring, wiringRank) =>
      guessLayouts(this.hints, this.valueOf, wiring.cell, this.written).flatMap((layout, layoutRank) =>
        sizesFor(wiring, layout).flatMap((sizes, sizeRank) =>
          [...this.pacesOf(wiring, layout), ...this.refillsOf(wiring)].map((pace, paceRank) => ({
            ...{ wiring, layout, sizes, pace },
            rank: 1.2 * wiringRank + layoutRank + 1.3 * sizeRank + 0.4 * paceRank,
          })),
        ),
      ),
    );
  }

  /** Two buffers that change places in each generation may end either way round. Ghost cells last for only one. */
  private pacesOf({ roles }: Wiring, { ghostThreads }: LayoutGuess): string[][] {
    const count = this.hints.generationCounts.find((text) => {
      const value = this.valueOf(text) ?? 0;
      return value > 1 && value <= mostGenerations;
    });
    if (count === undefined || ghostThreads !== undefined || this.written.generations) return [[]];
    const several = `generations=${count}`;
    return [[several], ...([...roles.values()].includes('next') ? [[several, 'result=board']] : []), []];
  }

  /** A kernel may leave cells unwritten only if its file is seen to make up for that. */
  private refillsOf({ roles }: Wiring): string[][] {
    const { index = -1 } = [...roles].find(([, role]) => role === 'next')?.[0] ?? {};
    const refill = this.written.next ? undefined : this.hints.site.refillOf(index);
    return (refill ? { cleared: ['dead'], filled: ['dead', 'copy'], kept: ['copy'] }[refill] : []).map((start) => [
      `next=${start}`,
    ]);
  }

  private variantsOf(
    { wiring, layout, sizes, pace }: Plan,
    shape: ShapeGuess,
    extraOf: (input: Input) => string | undefined,
  ): string[] {
    const { across, ghostThreads } = layout;
    const { hints, module } = this;
    const limits = (['multiple', 'max'] as const).flatMap((name) =>
      shape[name] && sizes.options.length === 0 ? `${name}=${shape[name]}` : [],
    );
    const options = [...layout.options, ...sizes.options, ...limits, ...pace];
    const [meant = [], ...others] = sizes.orders;
    const mayBeOblong = others.length > 0 || sizes.options.length > 0 || meant.length !== 1;
    const configurations = [
      shape.configure(across, 'height'),
      ...(shape.hasAxes && mayBeOblong ? [shape.configure('height', across)] : []),
    ];
    const ghosts = (order: string[]): string[] =>
      (ghostThreads === undefined ? [] : this.ghosts).flatMap((call) => {
        const configuration = hintsOf(call.inputs.kernel, hints.unit).code.includes('Idx.y')
          ? 'dim3(ceil_div(width + 2, 16), ceil_div(height + 2, 16)), dim3(16, 16)'
          : `ceil_div(${ghostThreads ?? ''}, 64), 64`;
        return spellPartner(call, configuration, order, module);
      });
    const steps = (order: string[], more: string[] = []): string[] =>
      configurations.map((configuration) =>
        [
          [...options, ...more].join(' '),
          ...ghosts(order),
          ...(wiring.counter ? spellPartner(wiring.counter, configuration, order, module) : []),
          ...spellCall(wiring, configuration, order, extraOf),
        ].join('\n'),
      );
    // Columns first is rows first with the sides swapped, but only one of the two draws the board as it is meant.
    const byColumns =
      sizes.areSidesNamed && across === 'width' && !this.written.order ? steps(meant, ['order=column']) : [];
    return [...steps(meant), ...byColumns, ...others.flatMap((order) => steps(order))];
  }
}
