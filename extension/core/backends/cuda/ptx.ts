// What PTX and ptxas's report say about each kernel.
import type { Place } from '../../base/diagnostic';
import type { Resources } from '../../report/report';
import { unescapeC } from '../../source/lexer';

/** By mangled name, from the output of `-Xptxas -v`. */
export function parseResources(output: string): Map<string, Resources> {
  const resources = new Map<string, Resources>();
  for (const section of output.split('Compiling entry function ').slice(1)) {
    const [, symbol, architecture] = /^'([^']+)' for '([^']+)'/.exec(section) ?? [];
    if (symbol === undefined || architecture === undefined) continue;
    const figure = (form: RegExp): number => Number(form.exec(section)?.[1] ?? 0);
    resources.set(symbol, {
      registers: figure(/Used (\d+) registers/),
      sharedBytes: figure(/(\d+) bytes smem/),
      spillBytes: figure(/(\d+) bytes spill stores/),
      stackBytes: figure(/(\d+) bytes stack frame/),
      architecture,
    });
  }
  return resources;
}

export class Ptx {
  readonly files: Map<string, string>;

  constructor(readonly text: string) {
    this.files = new Map(
      Array.from(text.matchAll(/^\s*\.file\s+(\d+)\s+"((?:\\.|[^"\\])*)"/gm), ([, id = '', name = '']) => [
        id,
        unescapeC(name),
      ]),
    );
  }

  /** The source place of a `.loc` line. */
  placeIn(line: string): Place | undefined {
    const [, id = '', number] = /\.loc\s+(\d+)\s+([1-9]\d*)/.exec(line) ?? [];
    const file = this.files.get(id);
    return file === undefined ? undefined : { file, line: Number(number) };
  }

  /** Where each kernel is defined, by mangled name. */
  kernelPlaces(): Map<string, Place | undefined> {
    const definitions = this.text.matchAll(/\.entry\s+([^\s(]+)\s*\([^;{]*\{[^}]*?(\.loc\s.*)/g);
    return new Map(Array.from(definitions, ([, symbol = '', loc = '']) => [symbol, this.placeIn(loc)]));
  }

  placeOfLine(line: number): Place | undefined {
    return this.placeIn(this.text.split('\n', line).findLast((text) => /^\s*\.loc\s/.test(text)) ?? '');
  }

  /** The mangled name of each kernel and variable in the table, by row. */
  tableEntries(): Record<string, string> {
    const kernels = this.text.matchAll(/\bglider_entry_(\d+) = ([^\s;]+);/g);
    const variables = this.text.matchAll(
      /\bglider_address_(\d+)\s*\(\s*\)\s*\{[^}]*?\b(?:mov|cvta)\.\S+\s+%\w+, ([A-Za-z_$][\w$]*);/g,
    );
    return Object.fromEntries([...kernels, ...variables].map(([, row = '', symbol = '']) => [row, symbol]));
  }

  /** The text of each kernel, function and variable, without what only numbers it or says where it came from. */
  private definitions(): Map<string, string> {
    const plain = this.text
      .replace(/^\s*\.(loc|file|pragma)\b.*|\/\/.*|\.section[^]*/gm, '')
      .replace(/(\$L__BB|__local_depot|\$L__func_\w+?|\$L__tmp|prototype_|__unnamed_)\d+|\$str(\$\d+)?/g, '$1')
      .replace(/\d*_(GLOBAL__N_|INTERNAL)_?[\da-f_]+source_cu_\w{8}(_\d+)?/g, '');
    return new Map(
      plain.split(/^(?=\.(?:visible|weak|extern|entry|func|global|const|shared)\b)/m).flatMap((part) => {
        const text = part
          .replace(/\.(visible|weak)\b/, '')
          .replace(/\s+/g, ' ')
          .trim();
        const name =
          /\.(?:entry|func) (?:\([^)]*\) )?([^ (]+)[^;{]*\{|^\.(?:global|const) [^=;]*?(\w+)(?:\[\d*\])? =/.exec(text);
        return name ? [[name[1] ?? name[2] ?? '', text]] : [];
      }),
    );
  }

  /** The first symbol that both define, and differently. */
  firstDifference(other: Ptx): string | undefined {
    const theirs = other.definitions();
    return [...this.definitions()].find(
      ([name, text]) => !/^(glider_|$)/.test(name) && (theirs.get(name) ?? text) !== text,
    )?.[0];
  }

  /** The instructions of a kernel and, if it calls any, of the module's functions. */
  codeOf(symbol: string): string {
    const parts = this.text.split(/^(?=(?:\.\w+\s+)*\.(?:entry|func)\b)/m);
    const own = parts.filter((part) => /\.entry\s+([^\s(]+)/.exec(part)?.[1] === symbol);
    const calls = own.some((part) => /\bcall\b/.test(part));
    return [...own, ...(calls ? parts.filter((part) => /^[^(]*\.func\b/.test(part)) : [])].join('');
  }
}
