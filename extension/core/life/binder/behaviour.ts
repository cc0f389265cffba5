// Reads a probe: which rule and edges explain what the kernel did, and whether it looks like Life at all.
import { cellAt, liveNeighbours, type Board } from '../model/board';
import type { Edges } from '../model/report';
import { conway, nextState, type Rule } from '../model/rule';
import type { Probe } from '../model/trial';

export interface Behaviour {
  rule: Rule;
  edges: Edges;
  /** The share of cells that came out as that rule and those edges say. */
  agreement: number;
  /** Whether the launch reached every part of the board. */
  coversBoard: boolean;
  /** Whether the cells follow their neighbours. */
  looksLikeLife: boolean;
  /** Whether every cell of the border came out dead, so that the board is really what lies inside that. */
  clearsBorder: boolean;
}

/** A larger board is read only in this corner, and round its edge. */
const mostSide = 256;
const patchSide = 8;

interface Cell {
  before: Board;
  x: number;
  y: number;
  was: number;
  neighbours: number;
  now: number | 'unwritten' | 'neither';
}

const sides: ((cell: Cell) => boolean)[] = [
  ({ x }) => x === 0,
  ({ y }) => y === 0,
  ({ x, before }) => x === before.width - 1,
  ({ y, before }) => y === before.height - 1,
];

/** As counted by a kernel that takes the nearest cell of the board for one beyond it. */
function clampedNeighbours({ before, x, y, was }: Cell): number {
  const around = (at: number, length: number): number[] => [Math.max(at - 1, 0), at, Math.min(at + 1, length - 1)];
  return around(y, before.height)
    .flatMap((row) => around(x, before.width).map((column) => cellAt(before, column, row)))
    .reduce<number>((sum, state) => sum + state, -was);
}

function cellOf({ before, after, neither, unwritten }: Probe, x: number, y: number): Cell {
  const now = !cellAt(neither, x, y) ? cellAt(after, x, y) : cellAt(unwritten, x, y) ? 'unwritten' : 'neither';
  return { before, x, y, was: cellAt(before, x, y), neighbours: liveNeighbours(before, x, y, 'dead'), now };
}

function splitCells(probe: Probe): { inner: Cell[]; border: Cell[] } {
  const { width, height } = probe.before;
  const [inner, border]: [Cell[], Cell[]] = [[], []];
  for (let y = 1; y < Math.min(height - 1, mostSide); y++)
    for (let x = 1; x < Math.min(width - 1, mostSide); x++) inner.push(cellOf(probe, x, y));
  for (let x = 0; x < width; x++) border.push(cellOf(probe, x, 0), cellOf(probe, x, height - 1));
  for (let y = 1; y < height - 1; y++) border.push(cellOf(probe, 0, y), cellOf(probe, width - 1, y));
  return { inner, border };
}

interface Fit {
  /** That which most cells follow. */
  rule: Rule;
  /**
   * How much the count of neighbours says about a cell's fate: the share of variance that it explains among cells in
   * the same state. That is 1 for any rule, and near 0 for noise.
   */
  explained: number;
  /** The share of such cells that lived. */
  chance(was: number, neighbours: number): number;
}

function fitRule(cells: Cell[], outcome: (cell: Cell) => number): Fit {
  const [seen, lived] = [new Array<number>(18).fill(0), new Array<number>(18).fill(0)];
  for (const cell of cells) {
    const at = cell.was * 9 + cell.neighbours;
    seen[at] = (seen[at] ?? 0) + 1;
    lived[at] = (lived[at] ?? 0) + outcome(cell);
  }
  const scatter = (total: number, live: number): number => (total === 0 ? 0 : (live * (total - live)) / total);
  let [withinCounts, withinStates] = [0, 0];
  const [birth = 0, survival = 0] = [0, 1].map((was) => {
    let [set, all, alive] = [0, 0, 0];
    for (let count = 0; count <= 8; count++) {
      const [total, live] = [seen[was * 9 + count] ?? 0, lived[was * 9 + count] ?? 0];
      set |= (total === 0 ? nextState(conway, was, count) : Number(2 * live > total)) << count;
      withinCounts += scatter(total, live);
      [all, alive] = [all + total, alive + live];
    }
    withinStates += scatter(all, alive);
    return set;
  });
  return {
    rule: { birth, survival },
    explained: withinStates === 0 ? 0 : 1 - withinCounts / withinStates,
    chance: (was, neighbours) => (lived[was * 9 + neighbours] ?? 0) / Math.max(1, seen[was * 9 + neighbours] ?? 0),
  };
}

/** A launch of the wrong shape leaves whole patches unwritten. A kernel that skips some cells does not. */
function writesEverywhere(inner: Cell[]): boolean {
  const patchOf = ({ x, y }: Cell): number => Math.floor(y / patchSide) * mostSide + Math.floor(x / patchSide);
  return new Set(inner.map(patchOf)).size === new Set(inner.filter(({ now }) => now !== 'unwritten').map(patchOf)).size;
}

interface Stated {
  rule?: Rule;
  edges?: Edges;
}

function readGeneration(probes: Probe[], stated: Stated): Behaviour {
  const parts = probes.map(splitCells);
  const [inner, border] = [parts.flatMap((part) => part.inner), parts.flatMap((part) => part.border)];
  // A kernel that skips cells expects them to be dead already, or to keep their state.
  const skippedDie = fitRule(inner, ({ now }) => Number(now === 1));
  const skippedStay = fitRule(inner, ({ now, was }) => (now === 'unwritten' ? was : Number(now === 1)));
  const fit = skippedStay.explained > skippedDie.explained ? skippedStay : skippedDie;
  const followers = (rule: Rule): number =>
    inner.filter(({ was, neighbours, now }) => now === nextState(rule, was, neighbours)).length;
  // A kernel that follows no rule well was meant to follow Conway's.
  const rule = stated.rule ?? (followers(fit.rule) > 0.98 * inner.length ? fit.rule : conway);

  const skipsCells = inner.some(({ now }) => now === 'unwritten');
  const isRight = (edges: Edges, { before, x, y, was, now }: Cell): boolean =>
    edges === 'frozen'
      ? now === was || (now === 'unwritten' && !skipsCells)
      : now === nextState(rule, was, liveNeighbours(before, x, y, edges));
  // A guard that is one short leaves two sides alone too. That is a slip, and no convention.
  const frozenSides = sides.filter((isOn) => border.filter(isOn).every((cell) => isRight('frozen', cell))).length;
  // By chance that is nearer a torus, though nothing wraps.
  const clamps = border.every((cell) => cell.now === nextState(rule, cell.was, clampedNeighbours(cell)));
  // Where cells are wrong all over, those that are right on the border are so by chance, and say nothing of the edges.
  const surpriseAt = (edges: Edges): number =>
    border.reduce(
      (sum, { before, x, y, was, now }) =>
        sum + (Number(now === 1) - fit.chance(was, liveNeighbours(before, x, y, edges))) ** 2,
      0,
    );
  const open: Edges[] =
    followers(rule) > 0.9 * inner.length
      ? ['torus', 'dead']
      : [surpriseAt('dead') < surpriseAt('torus') ? 'dead' : 'torus'];
  const likely: Edges[] = frozenSides > 2 ? ['frozen'] : clamps ? ['dead'] : open;
  const exact = (['torus', 'dead'] as const).find((edges) => border.every((cell) => isRight(edges, cell)));
  const choices = stated.edges ? [stated.edges] : exact ? [exact] : likely;
  const best = choices
    .map((edges) => ({ edges, right: border.filter((cell) => isRight(edges, cell)).length }))
    .reduce((a, b) => (b.right > a.right ? b : a));
  // Counting a few wrong cells hides most of a rule. So does calling a padded kernel as a plain one, but
  // that also leaves holes in the output.
  const isTidy = probes.every(({ strayWrite }) => strayWrite === undefined) && !skipsCells;
  return {
    rule,
    edges: best.edges,
    coversBoard: writesEverywhere(inner),
    clearsBorder: !exact && border.every(({ now }) => now === 0) && inner.some(({ now }) => now === 1),
    agreement: (followers(rule) + best.right) / (inner.length + border.length),
    looksLikeLife: fit.explained > (isTidy ? 0.04 : 0.5) && inner.every(({ now }) => now !== 'neither'),
  };
}

/** A step of several generations does not show which rule made it, so that is taken to be Conway's. */
export function readBehaviour(probes: Probe[], stated: Stated): Behaviour {
  const readings = (probes[0]?.leadUps ?? []).flatMap(({ edges }, at) =>
    edges === (stated.edges ?? edges)
      ? readGeneration(
          probes.map((probe) => ({ ...probe, before: probe.leadUps?.[at]?.board ?? probe.before })),
          { rule: stated.rule ?? conway, edges },
        )
      : [],
  );
  return readings.sort((a, b) => b.agreement - a.agreement)[0] ?? readGeneration(probes, stated);
}
