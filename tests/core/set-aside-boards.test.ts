import { cpSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from 'vitest';
import { unpackKept } from '../../extension/core/life/viewer/kept-board';
import { SetAsideBoards } from '../../extension/editor/set-aside-boards';
import { useLab } from '../support/project';

const lab = useLab();
const fail = (error: unknown) => expect.unreachable(String(error));

test('a board that was set aside opens in a later window, under the name that its file has by then, and only once', async () => {
  const folder = path.dirname(lab.write('boards/damaged.json', '{"version": 1, "fi'));
  cpSync(lab.fixture('stored/set-aside-1'), folder, { recursive: true });
  const boards = new SetAsideBoards(folder, fail);
  boards.follow((file) => file.replace('/workspace/', '/workspace/moved/'));
  expect(await boards.take('/workspace/life.cu')).toBeUndefined();
  expect(unpackKept((await boards.take('/workspace/moved/life.cu'))!)!.story.marks.length).toBeGreaterThan(0);
  expect(await boards.take('/workspace/moved/life.cu')).toBeUndefined();
  expect(readFileSync(path.join(folder, 'damaged.json'), 'utf8')).toBe('{"version": 1, "fi');
});

test('a board that cannot be written is reported', async () => {
  const errors: unknown[] = [];
  const boards = new SetAsideBoards(path.join(lab.write('plain.txt', ''), 'boards'), (error) => errors.push(error));
  boards.put('/workspace/life.cu', 'cells');
  expect([await boards.take('/workspace/life.cu'), errors.length]).toEqual([undefined, 1]);
});
