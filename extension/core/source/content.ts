// A source file's bytes. They are what a compiler gets and what the history keeps; its text is only for reading.
import { getBOMEncoding } from '@exodus/bytes/encoding-lite.js';
import { Failure } from '../base/failure';
import { decodeText, readInput } from '../base/files';

/** A source goes after Glider's own lines, where no compiler takes a byte order mark, nor the UTF-16 that one may announce. */
export function contentOf(bytes: Buffer, file: string): Buffer {
  const marked = getBOMEncoding(bytes);
  const content = marked === null ? bytes : marked === 'utf-8' ? bytes.subarray(3) : Buffer.from(decodeText(bytes));
  if (content.includes(0)) throw new Failure('input', 'bad-file', `${file} is not a text file.`);
  return content;
}

export async function readContent(file: string): Promise<Buffer> {
  return contentOf(await readInput(file), file);
}

/** Compilers end a line at a lone carriage return too. */
export function textOf(content: Uint8Array): string {
  return decodeText(content).replace(/\r(?!\n)/g, '\n');
}

export async function readText(file: string): Promise<string> {
  return textOf(await readContent(file));
}

/** New text for a stretch of `textOf(content)`. Each end must touch an ASCII character, as a token's does. */
export interface Splice {
  start: number;
  end: number;
  replacement: string;
}

/** All other bytes stay as they are. Whatever the encoding, the nth ASCII character of the text is the nth ASCII byte. */
export function spliced(content: Buffer, text: string, splices: readonly Splice[]): Buffer {
  let [character, byte] = [0, 0];
  const advanceTo = (offset: number): number => {
    for (; character < offset; character++) {
      if (text.charCodeAt(character) < 0x80) byte++;
      else while ((content[byte] ?? 0) >= 0x80) byte++;
    }
    return byte;
  };
  const pieces = splices
    .toSorted((a, b) => a.start - b.start)
    .flatMap(({ start, end, replacement }) => {
      const kept = content.subarray(byte, advanceTo(start));
      advanceTo(end);
      return [kept, Buffer.from(replacement)];
    });
  return Buffer.concat([...pieces, content.subarray(byte)]);
}
