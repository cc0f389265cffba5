// The steps that might call a kernel as Life, the likeliest first. Names and text only order and prune the search.
import type { Module } from '../../device/module';
import type { KernelOutline } from '../../source/outline';
import type { ParameterType } from '../../toolchain/table';
import type { LifeOptions } from '../model/directive';
import {
  describeParameters,
  guessBuffers,
  guessSizes,
  hasOnlyBuffersAndSizes,
  launchText,
  pictureName,
  type Parameter,
} from './guess-arguments';
import { guessLayouts } from './guess-layouts';
import { guessShapes, type ValueOf } from './guess-shapes';
import { hintsOf, type Hints } from './hints';

export interface Candidate {
  /**
   * Steps that are the same on a square board. Each is the options of a life directive, and then its launches, a
   * line each.
   */
  variants: string[];
  /** The share of cells that must be right before the others are blamed on the kernel. Above 1 for a weak guess. */
  leastAgreement: number;
  /** Whether a fault may be the guess's doing even so. */
  mayFault: boolean;
}

const mostCandidates = 48;
/** For a kernel that reads its sizes from memory. */
const sizesInMemory = 'constant(2, value=width)';

/** For a picture that the kernel draws as it goes. */
const pixels = 'zeros(4 * width * height)';

/** The same calls for a kernel whose outermost cells are no part of the board, but a ring round it. */
export function insideRing(candidate: Candidate): Candidate {
  if (/\b(pad|cells)=/.test(candidate.variants[0] ?? '')) return candidate;
  const variants = candidate.variants.map((text) => {
    const [options = '', ...launches] = text.split('\n');
    return [
      `${options.replace(/\b(width|height)=\S+/g, '$&-2')} pad=1`.trim(),
      ...launches.map((launch) =>
        launch.replace(/\b(width|height)\b/g, '($1 + 2)').replace(/(?<=[(,] ?)\((\w+ \+ 2)\)(?=[,)])/g, '$1'),
      ),
    ].join('\n');
  });
  return { ...candidate, variants, mayFault: true };
}

/** Two buffers of one cell type and one or two integers; or, in a promising kernel, up to three of each. */
export function couldBeLife(parameters: readonly ParameterType[], { isPromising, code }: Hints): boolean {
  const [a, b, ...more] = parameters.filter(({ isPointer }) => isPointer);
  const sizes = parameters.filter(({ isPointer }) => !isPointer).length;
  if (!a || more.length > 1 || !hasOnlyBuffersAndSizes(parameters)) return false;
  const isPair =
    more.length === 0 && a.bytes === b?.bytes && a.kind === b.kind && !(a.pointsAtConst && b.pointsAtConst);
  return isPair ? isPromising || sizes === 1 || sizes === 2 : isPromising && /[=<>]3\b|case3/.test(code);
}

/** Which buffers the kernel gets, and what runs before it. */
interface Wiring {
  buffers: string[];
  cell: Parameter;
  /** The launch that counts neighbours into `scratch`. */
  counter?: (configuration: string, sizes: string[]) => string;
}

class Guesser {
  private readonly parameters: Parameter[];
  private readonly valueOf: ValueOf;

  constructor(
    private readonly hints: Hints,
    private readonly module: Module,
  ) {
    this.parameters = this.parametersOf(hints.kernel);
    this.valueOf = (name) =>
      /^\d+$/.test(name) || module.values.has(name) ? Number(module.values.get(name) ?? name) : undefined;
  }

  candidates(written: LifeOptions): Candidate[] {
    const { hints, parameters, valueOf } = this;
    const ranked = this.wirings().flatMap(({ buffers, cell, counter }, wiringRank) =>
      guessLayouts(hints, valueOf, cell, written).flatMap((layout, layoutRank) => {
        const { across } = layout;
        const isSized = written.width ?? written.height ?? buffers.includes(sizesInMemory);
        const allSizes =
          isSized && parameters.every(({ isPointer }) => isPointer)
            ? [{ orders: [[]], options: [], isAttested: true, areSidesNamed: false }]
            : guessSizes(hints, parameters, across, valueOf);
        return allSizes.flatMap((sizes, sizeRank) =>
          guessShapes(hints, valueOf, cell.bytes).map((shape, shapeRank) => {
            const options = [
              ...layout.options,
              ...sizes.options,
              ...(shape.multiple && sizes.options.length === 0 ? [`multiple=${shape.multiple}`] : []),
            ];
            const mayBeOblong =
              sizes.orders.length > 1 || sizes.options.length > 0 || (sizes.orders[0] ?? []).length > 1;
            const configurations = [
              shape.configure(across, 'height'),
              ...(shape.hasAxes && mayBeOblong ? [shape.configure('height', across)] : []),
            ];
            const steps = (order: string[], more: string[] = []): string[] =>
              configurations.map((configuration) =>
                [
                  [...options, ...more].join(' '),
                  ...(layout.ghostThreads ? this.ghostLaunches(order, layout.ghostThreads) : []),
                  ...(counter ? [counter(configuration, order)] : []),
                  launchText(hints.kernel, parameters, configuration, buffers, order),
                ].join('\n'),
              );
            const [meant = [], ...others] = sizes.orders;
            // Columns first is rows first with the sides swapped, but only one of the two draws the board as it is meant.
            const byColumns =
              sizes.areSidesNamed && across === 'width' && !written.order ? steps(meant, ['order=column']) : [];
            const isBold = counter !== undefined || sizes.options.length > 0;
            const candidate = {
              variants: [...steps(meant), ...byColumns, ...others.flatMap((order) => steps(order))],
              leastAgreement:
                shape.isAttested && sizes.isAttested ? Math.max(layout.leastAgreement, isBold ? 0.9 : 0) : 2,
              mayFault:
                buffers.length > 2 ||
                hints.uses('extern') ||
                layout.ghostThreads !== undefined ||
                sizes.options.length > 0,
            };
            return {
              candidate: layout.isRinged ? insideRing(candidate) : candidate,
              rank: 1.2 * wiringRank + layoutRank + 1.3 * sizeRank + 1.1 * shapeRank,
            };
          }),
        );
      }),
    );
    const inOrder = ranked.sort((a, b) => a.rank - b.rank).map(({ candidate }) => candidate);
    return inOrder
      .filter((one, at) => inOrder.findIndex(({ variants }) => variants[0] === one.variants[0]) === at)
      .slice(0, mostCandidates);
  }

  private parametersOf(kernel: KernelOutline): Parameter[] {
    return describeParameters(kernel, this.module.kernels.get(kernel.name)?.parameters ?? []);
  }

  /** The kernel's partners that take the same sizes, and this many buffers. */
  private partnersWith(pointers: number): KernelOutline[] {
    const count = (parameters: Parameter[], wanted: boolean): number =>
      parameters.filter(({ isPointer }) => isPointer === wanted).length;
    return this.hints.partners.filter((partner) => {
      const own = this.parametersOf(partner);
      return (
        hasOnlyBuffersAndSizes(own) &&
        count(own, true) === pointers &&
        count(own, false) === count(this.parameters, false)
      );
    });
  }

  private wirings(): Wiring[] {
    const { hints, parameters } = this;
    const wire = (roles: string[], written: string, counter?: Wiring['counter']): Wiring[] =>
      guessBuffers(hints.kernel, parameters, roles, written).flatMap((buffers) => {
        const cell = parameters.filter(({ isPointer }) => isPointer)[buffers.indexOf('board')];
        return cell ? { buffers, cell, counter } : [];
      });
    const mayCount = (partner: KernelOutline): boolean => hints.isPromising && !hintsOf(partner, hints.unit).statesRule;
    const counters = this.partnersWith(2)
      .filter(mayCount)
      .slice(-2)
      .reverse()
      .flatMap((partner) => {
        const own = this.parametersOf(partner);
        return guessBuffers(partner, own, ['board', 'scratch'], 'scratch')
          .slice(0, 1)
          .map(
            (buffers) => (configuration: string, sizes: string[]) =>
              launchText(partner, own, configuration, buffers, sizes),
          );
      });
    const drawsPixels = parameters.some(({ isPointer, name }) => isPointer && pictureName.test(name));
    return [
      ...wire(['board', 'next'], 'next'),
      ...(drawsPixels ? wire(['board', 'next', pixels], 'next').slice(0, 1) : []),
      ...counters.flatMap((counter) => [
        ...(drawsPixels ? wire(['board', 'scratch', pixels], 'board', counter).slice(0, 1) : []),
        ...wire(['board', 'scratch', 'next'], 'next', counter).slice(0, 2),
        ...wire(['board', 'scratch'], 'board', counter),
      ]),
      ...(parameters.every(({ isPointer }) => isPointer)
        ? wire(['board', sizesInMemory, 'next'], 'next').slice(0, 3)
        : []),
      ...wire(['board'], 'board'),
    ];
  }

  /** The partners that copy a board's edges into its padding. They have one buffer, and both read and write it. */
  private ghostLaunches(sizes: string[], threads: string): string[] {
    return this.partnersWith(1).flatMap((partner) => {
      const parameters = this.parametersOf(partner);
      const { code } = hintsOf(partner, this.hints.unit);
      const buffer = parameters.find(({ isPointer }) => isPointer)?.name ?? '';
      if (!code.includes(`=${buffer}[`) || /[=<>]3\b/.test(code)) return [];
      const configuration = code.includes('Idx.y')
        ? 'dim3(ceil_div(width + 2, 16), ceil_div(height + 2, 16)), dim3(16, 16)'
        : `ceil_div(${threads}, 64), 64`;
      return launchText(partner, parameters, configuration, ['board'], sizes);
    });
  }
}

/** `written` holds the options of a life directive that has no launch. */
export function candidatesFor(hints: Hints, module: Module, written: LifeOptions): Candidate[] {
  return new Guesser(hints, module).candidates(written);
}
