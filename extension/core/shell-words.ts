// Command lines as a shell splits and quotes them.
import { Failure } from './failure';

/** Splits a command into words. Quotes group; nothing is expanded. */
export function splitWords(command: string): string[] {
  const word = /(?:"(?:\\.|[^"\\])*"|'[^']*'|\\.|[^\s"'])+/g;
  if (command.replace(word, '').trim() !== '') {
    throw new Failure('input', 'bad-argument', `A quote is never closed in: ${command}`);
  }
  // A backslash escapes only quotes and spaces, so that Windows paths pass as they are.
  const unescape = (text: string): string => text.replace(/\\(["' ])/g, '$1');
  return (command.match(word) ?? []).map((text) =>
    text.replace(
      /"((?:\\.|[^"\\])*)"|'([^']*)'|\\./g,
      (whole: string, double?: string, single?: string) => single ?? unescape(double ?? whole),
    ),
  );
}

/** So that a POSIX shell takes it as one word, and expands nothing in it. */
export function shellWord(word: string): string {
  return /^[\w/.,+-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
