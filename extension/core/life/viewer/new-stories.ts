// The stories that a pattern, new settings or new code lead to. Whatever is too large is refused before it exists.
import path from 'node:path';
import { Failure } from '../../base/failure';
import { formatSize } from '../../base/format';
import { centredStart, type Area, type Point, type Size, type World } from '../model/board';
import { describeEdges } from '../model/describe';
import { stampPatch, type Patch } from '../model/patch';
import { conway, formatRule, notARule, parseRule, sameRule } from '../model/rule';
import { sameSize } from '../model/sizes';
import { gridOf, parsePattern, placementOn, ruleOf, type PatternFile } from '../patterns/pattern-files';
import { mostCarriedCells, type Driver } from './drivers';
import type { Playhead } from './playhead';
import { firstGeneration, isDrawnOn, newStory, rewound, type Story } from './story';
import type { BoardSettings } from './viewer-protocol';

export interface Outcome {
  story: Story;
  warning?: string;
  /** What is worth looking at, if not the whole board. */
  focus?: Area;
}

const mostShownComments = 40;

function refusal(message: string): Failure {
  return new Failure('input', 'bad-argument', message);
}

function requireCarriable({ board }: PatternFile): void {
  if (board.width * board.height > mostCarriedCells)
    throw refusal(`The pattern is ${formatSize(board)}, and the viewer takes patterns of up to 32768×32768 cells.`);
}

/** Room to grow, in whole multiples of what the fastest engine needs. */
function roomFor(pattern: Size, present: Size, { mostCells }: Driver): Size {
  const roomy = (side: number, least: number): number =>
    1.5 * side <= least ? least : Math.ceil((side + Math.min(side, 2048)) / 128) * 128;
  const room = { width: roomy(pattern.width, present.width), height: roomy(pattern.height, present.height) };
  return room.width * room.height <= mostCells ? room : { width: pattern.width, height: pattern.height };
}

export function storyOfPattern(pattern: PatternFile, present: World, driver: Driver): Outcome {
  const { board, name = path.basename(pattern.file), comments = [] } = pattern;
  const notes = { name, comments: comments.filter(Boolean).slice(0, mostShownComments) };
  const grid = gridOf(pattern);
  const wanted = {
    ...(grid ?? { ...roomFor(board, present, driver), edges: present.edges }),
    rule: ruleOf(pattern) ?? conway,
  };
  const world = driver.fit(wanted);
  requireCarriable(pattern);
  const { corner, live: focus, fits } = placementOn(pattern, world);
  if (!fits) throw refusal(`The pattern is ${formatSize(board)} and does not fit on a ${formatSize(world)} board.`);
  const story = { ...newStory(world, undefined, stampPatch(board, corner, world)), notes };
  const warning = !sameRule(wanted.rule, world.rule)
    ? `The pattern is meant for ${formatRule(wanted.rule)}, but this kernel follows ${formatRule(world.rule)}.`
    : grid && (grid.edges !== world.edges || !sameSize(grid, world))
      ? `The pattern is meant for another board (${formatSize(grid)}, ${describeEdges(grid.edges)}) than this kernel's.`
      : undefined;
  return { story, focus, warning };
}

/** Centred on `at`, and moved as far as it must be to fit. */
export function pastedPatch(text: string, at: Point, world: World): { patch?: Patch; warning?: string } {
  const pattern = parsePattern('the clipboard', Buffer.from(text));
  const { board } = pattern;
  const rule = ruleOf(pattern) ?? world.rule;
  requireCarriable(pattern);
  if (board.width > world.width || board.height > world.height)
    throw refusal(`The pattern is ${formatSize(board)} and does not fit on this ${formatSize(world)} board.`);
  const start = (middle: number, length: number, limit: number): number =>
    Math.min(Math.max(0, middle - Math.floor(length / 2)), limit - length);
  const corner = { x: start(at.x, board.width, world.width), y: start(at.y, board.height, world.height) };
  const warning = `The pattern is meant for ${formatRule(rule)}, but this board follows ${formatRule(world.rule)}.`;
  return { patch: stampPatch(board, corner, world), warning: sameRule(rule, world.rule) ? undefined : warning };
}

/** The same cells at the same generation, in the middle of another world. They come from the latest checkpoint. */
export function carriedOver(story: Story, world: World): Story {
  if (sameSize(story.world, world)) return { ...story, world };
  const { cells, generation = 0 } = story.marks.findLast((mark) => mark.cells) ?? {};
  if (!cells) {
    const [dx, dy] = [centredStart(story.world.width, world.width), centredStart(story.world.height, world.height)];
    const moved = (patch: Patch): Patch[] =>
      [stampPatch(patch.marked, { x: patch.x + dx, y: patch.y + dy }, world) ?? []]
        .flat()
        .map((one) => ({ ...one, alive: patch.alive }));
    const marks = story.marks.map((mark) => ({ ...mark, patches: mark.patches.flatMap(moved) }));
    return { ...story, world, marks, steppedBy: undefined, past: undefined };
  }
  const corner = { x: centredStart(cells.width, world.width), y: centredStart(cells.height, world.height) };
  return { ...newStory(world, undefined, stampPatch(cells, corner, world), generation), notes: story.notes };
}

export async function storyOfSettings(settings: BoardSettings, head: Playhead): Promise<Outcome> {
  const { width, height, edges, seed } = settings;
  const rule = parseRule(settings.rule);
  if (!rule) throw refusal(notARule(settings.rule));
  const { driver } = head;
  const world = driver.fit({ width, height, edges, rule });
  await driver.plan(world);
  const warning = sameSize(world, settings)
    ? undefined
    : `The board is ${formatSize(world)}, the nearest size that the kernel takes (${driver.sizes}).`;
  const isPlainSoup = head.story.soup !== undefined && !isDrawnOn(head.story);
  if (seed !== undefined && (seed !== head.story.soup || (isPlainSoup && !sameSize(world, head.story.world))))
    return { story: newStory(world, seed), warning };
  if (head.cells > mostCarriedCells) {
    const story = carriedOver(rewound(head.story, firstGeneration(head.story)), world);
    return { story, warning: 'A board this large cannot be carried over, so it is back at its start.' };
  }
  await head.checkpoint(mostCarriedCells);
  return { story: carriedOver(head.story, world), warning };
}
