// A board that is open on a pattern file, through saves, reloads and changes of rule.
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { unpackKept } from '../../extension/core/life/viewer/kept-board';
import { Panel } from '../support/panel';
import { until } from '../support/processes';
import { useLab } from '../support/project';

const lab = useLab();
const acorn = '#N Acorn\n#C Grows for $& long.\nx = 7, y = 3\nbo$3bo$2o2b3o!';
const step = { type: 'step' } as const;

const keptAt = (panel: Panel, generation: number) =>
  until('the board is kept', () => panel.kept !== undefined && unpackKept(panel.kept)!.story.generation === generation);

test.for(['rle', 'cells'])(
  'a save over the open .%s keeps its name, its comments and the generation',
  async (ending) => {
    await using panel = new Panel(lab);
    const file = lab.write(`saved.${ending}`, acorn);
    await panel.openPattern(file);
    await panel.after(step, step);
    await panel.afterDoing(() => {
      panel.board.save(file);
    });
    await panel.openPattern(file);
    expect(panel.frame.generation).toBe(2);
    expect(readFileSync(file, 'utf8')).not.toBe(acorn);
    await using other = new Panel(lab);
    await other.openPattern(file);
    expect(other.status.board!.notes).toEqual({ name: 'Acorn', comments: ['Grows for $& long.'] });
    expect(other.frame.population).toBe(panel.frame.population);
  },
);

test('a file that changed while the window was closed is shown, and Undo has the board as it was', async () => {
  await using first = new Panel(lab);
  await first.openPattern(lab.write('closed.rle', acorn));
  const { population } = await first.after(step);
  await keptAt(first, 1);
  await using same = new Panel(lab, first.kept);
  await same.openPattern(lab.write('closed.rle', acorn));
  expect([same.frame.generation, same.status.notice]).toEqual([1, undefined]);

  await using changed = new Panel(lab, first.kept);
  await changed.openPattern(lab.write('closed.rle', 'x = 3, y = 1\n3o!'));
  expect([changed.frame.population, changed.status.notice!.text]).toEqual([3, expect.stringMatching(/has changed/)]);
  expect(await changed.after({ type: 'undo' })).toMatchObject({ generation: 1, population });
});

test('a step back over a change of rule is made by the old rule, and refused once a reload has forgotten that', async () => {
  await using panel = new Panel(lab);
  const file = lab.write('ruled.rle', acorn);
  await panel.openPattern(file);
  await panel.after(step);
  const before = panel.cells;
  await panel.after(step, { type: 'settings', settings: { ...panel.status.board!, rule: 'B2/S', edges: 'frozen' } });
  await until('the new rule is kept', () => panel.kept !== undefined && unpackKept(panel.kept)!.story.past);
  await using reloaded = new Panel(lab, panel.kept);
  await reloaded.openPattern(file);
  reloaded.board.handle({ type: 'back' });
  await until('it refuses', () => reloaded.status.notice?.text.includes('cannot be shown again'));
  expect((await reloaded.after(step)).generation).toBe(3);

  await panel.after({ type: 'back' });
  expect(panel.cells).toEqual(before);
  await panel.afterDoing(() => {
    panel.board.save(lab.write('frozen.rle', ''));
  });
  expect(panel.status.notice).toMatchObject({
    tone: 'warning',
    text: expect.stringMatching(/frozen border/) as string,
  });
});
