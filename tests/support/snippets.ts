// Expands snippets as VS Code does. The editor's suite holds the two against each other.
import assert from 'node:assert/strict';
import byName from '../../extension/snippets/cuda.json';

export const snippets = Object.entries(byName).map(([name, snippet]) => ({ name, ...snippet }));

const tabStop = /\\([\\$])|\$(\d+|TM_SELECTED_TEXT)|\$\{(\d+)(?::([^}]*)|\|([^,|]*)[^}]*)\}/g;

/** The default text of each tab stop, by its number. */
export function defaultsOf(body: string[]) {
  const stops = [...body.join('\n').matchAll(tabStop)].filter((match) => match[3] !== undefined);
  return Object.fromEntries(stops.map(([, , , stop, text, choice]) => [stop!, (text ?? choice)!]));
}

/** `typed` replaces the defaults of tab stops. */
export function expand(prefix: string, typed: Record<string, string> = {}) {
  const snippet = snippets.find((one) => one.prefix === prefix);
  assert.ok(snippet, prefix);
  const values: Record<string, string | undefined> = { ...defaultsOf(snippet.body), ...typed };
  return snippet.body
    .join('\n')
    .replace(tabStop, (_, escaped?: string, bare?: string, stop?: string) => escaped ?? values[(bare ?? stop)!] ?? '');
}

/** In a fixture, a snippet goes where a comment such as `// @cuda-launch {"1": "negate"}` stands. */
export const snippetMark = /\/\/ @([\w-]+)(.*)/g;

export function expandAll(text: string) {
  return text.replace(snippetMark, (_, prefix: string, typed: string) =>
    expand(prefix, JSON.parse(typed || '{}') as Record<string, string>),
  );
}
