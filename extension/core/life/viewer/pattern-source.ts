// The pattern file that a viewer is open on: whether it has changed, and saving over it.
import { hashOf } from '../../toolchain/cache';
import type { Board, World } from '../model/board';
import { patternSaver, readPatternFile, type PatternFile } from '../patterns/pattern-files';

function hashOfPattern({ board: { width, words }, rule, grid, position, name, comments }: PatternFile): string {
  const cells = Buffer.from(words.buffer, words.byteOffset, words.byteLength);
  return hashOf(JSON.stringify([hashOf(cells), width, rule, grid, position, name, comments]));
}

export class PatternSource {
  /** Of the file as it was last read or saved. A board that an earlier release kept has none. */
  hash?: string;
  private about?: Pick<PatternFile, 'file' | 'name' | 'comments'>;

  /** Whether it is known to differ from what the file held before. */
  take(pattern: PatternFile): boolean {
    const { file, name, comments } = pattern;
    const before = this.hash;
    [this.hash, this.about] = [hashOfPattern(pattern), { file, name, comments }];
    return before !== undefined && before !== this.hash;
  }

  async save(file: string, world: World, read: () => Promise<Board>): Promise<void> {
    const about = this.about?.file === file ? this.about : undefined;
    await patternSaver(file, world, about)(await read());
    if (about) this.take(await readPatternFile(file));
  }
}
