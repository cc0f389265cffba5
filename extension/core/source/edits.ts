// Changes to a unit's text, none of which adds or removes a line.
import type { TextEdit } from '../report';
import { SourceText } from './lexer';
import { readUnit, textsOf, type Unit } from './unit';

export function applyEdits(text: string, edits: readonly TextEdit[]): string {
  const source = new SourceText('', text);
  return edits
    .toSorted((a, b) => b.line - a.line || b.column - a.column)
    .reduce((sofar, { line, column, endColumn, replacement }) => {
      const start = source.startOf(line) - 1;
      return sofar.slice(0, start + column) + replacement + sofar.slice(start + endColumn);
    }, text);
}

/** The unit as it would be with the edits. Nothing on disk changes. */
export async function editedUnit(unit: Unit, edits: readonly TextEdit[]): Promise<Unit> {
  if (edits.length === 0) return unit;
  const texts = textsOf(unit);
  for (const [file, text] of texts)
    texts.set(
      file,
      applyEdits(
        text,
        edits.filter((edit) => edit.file === file),
      ),
    );
  return readUnit(unit.file, unit.options, { texts });
}
