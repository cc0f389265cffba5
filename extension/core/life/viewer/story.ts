// How a board came to be: its start, what was drawn on it and when, and checkpoints on the way. Any generation
// can be made again from this, which is how a board steps back, undoes, and outlives its worker and its window.
import type { Board, World } from '../model/board';
import { applyPatch, type Patch } from '../model/patch';
import { sameRule } from '../model/rule';
import type { Driver } from './drivers';

export interface Mark {
  generation: number;
  /** Drawn on reaching that generation. */
  patches: readonly Patch[];
  /** A checkpoint: the whole board, after the patches. */
  cells?: Board;
}

interface Stepping {
  driver: Driver;
  world: World;
}

/** The generations that other code or another rule made. Only that can make them again, and a reload forgets it. */
export interface Past {
  until: number;
  steppedBy?: Stepping;
  past?: Past;
}

/** Never changed in place, so that an undo can hold an older one for next to nothing. */
export interface Story {
  world: World;
  /** The seed of the soup under the first mark. Without one, the board starts empty. */
  soup?: number;
  /** At least one, in order, and none beyond `generation`. */
  marks: readonly Mark[];
  generation: number;
  /** Since `past`. */
  steppedBy?: Stepping;
  past?: Past;
  /** What the pattern's file says about itself. It is only ever shown as text. */
  notes?: { name: string; comments: string[] };
}

const mostCheckpoints = 48;
const mostCheckpointBytes = 64 * 2 ** 20;
const mostUndos = 200;
const mostUndoBytes = 256 * 2 ** 20;

export function newStory(world: World, soup?: number, patch?: Patch, generation = 0): Story {
  return { world, soup, generation, marks: [{ generation, patches: patch ? [patch] : [] }] };
}

export function firstGeneration({ marks }: Story): number {
  return marks[0]?.generation ?? 0;
}

/** The latest generation that has a checkpoint or a drawing. */
export function markedGeneration({ marks }: Story): number {
  return marks.at(-1)?.generation ?? 0;
}

export function isDrawnOn({ marks }: Story, after = -1): boolean {
  return marks.some(({ generation, patches }) => generation > after && patches.length > 0);
}

/** The story as it was at an earlier generation. */
export function rewound(story: Story, generation: number): Story {
  const past = story.past && { ...story.past, until: Math.min(story.past.until, generation) };
  return { ...story, generation, past, marks: story.marks.filter((mark) => mark.generation <= generation) };
}

/** Where a replay starts. */
export function checkpointGeneration(story: Story): number {
  return story.marks.findLast(({ cells }) => cells)?.generation ?? firstGeneration(story);
}

/** The story as this driver carries it on. */
export function takenOver(story: Story, driver: Driver): Story {
  const { world, steppedBy, past, generation } = story;
  const isAlike =
    !steppedBy ||
    ((steppedBy.driver === driver || (steppedBy.driver.isCorrect && driver.isCorrect)) &&
      steppedBy.world.edges === world.edges &&
      sameRule(steppedBy.world.rule, world.rule));
  const hasStepped = generation > (past?.until ?? firstGeneration(story));
  return {
    ...story,
    steppedBy: { driver, world },
    past: hasStepped && !isAlike ? { until: generation, steppedBy, past } : past,
  };
}

function withMark(story: Story, change: (mark: Mark) => Mark): Story {
  const { generation, marks } = story;
  const now = marks.find((mark) => mark.generation === generation) ?? { generation, patches: [] };
  return { ...story, marks: [...marks.filter((mark) => mark !== now), change(now)] };
}

export function withPatch(story: Story, patch: Patch): Story {
  return withMark(story, ({ generation, patches, cells }) => ({
    generation,
    patches: [...patches, patch],
    cells: cells && patched(cells, patch),
  }));
}

function patched(cells: Board, patch: Patch): Board {
  const copy = { ...cells, words: cells.words.slice() };
  applyPatch(copy, patch);
  return copy;
}

export function withoutCheckpoints(story: Story, isDropped: (mark: Mark) => boolean): Story {
  const marks = story.marks
    .map((mark) => (isDropped(mark) ? { generation: mark.generation, patches: mark.patches } : mark))
    .filter(({ patches, cells }, index) => index === 0 || patches.length > 0 || cells);
  return { ...story, marks };
}

/** Beyond the limits, checkpoints thin out: the further back, the further apart. */
export function withCheckpoint(story: Story, cells: Board): Story {
  const added = withMark(story, (mark) => ({ ...mark, cells }));
  const checkpoints = added.marks.filter((mark) => mark.cells);
  if (checkpoints.length <= Math.min(mostCheckpoints, Math.max(1, mostCheckpointBytes / cells.words.byteLength)))
    return added;
  const losses = checkpoints.slice(0, -1).map(({ generation }, index) => {
    const gap = (checkpoints[index + 1]?.generation ?? 0) - (checkpoints[index - 1]?.generation ?? 0);
    return gap / (story.generation - generation);
  });
  const dropped = checkpoints[losses.indexOf(Math.min(...losses))];
  return withoutCheckpoints(added, (mark) => mark === dropped);
}

/** What the stories hold between them. */
export function storyBytes(...stories: Story[]): number {
  const marks = new Set(stories.flatMap((story) => story.marks));
  const boards = new Set([...marks].flatMap(({ cells, patches }) => [cells, ...patches.map(({ marked }) => marked)]));
  return [...boards].reduce((sum, board) => sum + (board?.words.byteLength ?? 0), 0);
}

export class UndoStack {
  private stories = { undo: [] as Story[], redo: [] as Story[] };

  has(way: 'undo' | 'redo'): boolean {
    return this.stories[way].length > 0;
  }

  /** `story` is the board as it was before a change. */
  push(story: Story): void {
    const undo = [...this.stories.undo, story].slice(-mostUndos);
    while (undo.length > 1 && storyBytes(...undo) > mostUndoBytes) undo.shift();
    this.stories = { undo, redo: [] };
  }

  /** Exchanges the present for the board before or after it. */
  take(way: 'undo' | 'redo', present: Story): Story | undefined {
    const story = this.stories[way].pop();
    if (story) this.stories[way === 'undo' ? 'redo' : 'undo'].push(present);
    return story;
  }
}
