// The `// glider:` comments of a file, parsed. docs/directives.md is their manual.
import type { Place } from '../base/diagnostic';
import { Failure } from '../base/failure';
import { formatCount } from '../base/format';
import { ensure } from '../base/maps';
import { directiveLimits } from './directive-limits';
import { badDirective, checkDepth, Parser, type Expression } from './expression';
import { parseLaunch, parseLaunchOptions, type Assignment, type LaunchDirective, type Let } from './launch-directive';
import { depthOf } from './lets';
import { SourceText } from './lexer';
import type { DirectiveLine, KernelOutline, Outline } from './outline';

/** A directive that takes the launches right below it for its own. */
export interface Group {
  launches: LaunchDirective[];
  /** The next kernel in the file. */
  below?: KernelOutline;
  /** Those above it and in it. */
  assignments: readonly Assignment[];
  lets: readonly Let[];
  place: Place;
}

/** A word that starts a group, from a layer above. What `parse` makes of the rest of its line is added to the group. */
export interface GroupKeyword {
  word: string;
  parse(parser: Parser): object;
}

export interface Directives {
  /** Those that are in no group. */
  launches: LaunchDirective[];
  groups: Map<string, Group[]>;
  /** Every `let`, in order. */
  lets: readonly Let[];
  /** More files of the program, as written. */
  sources: { name: string; place: Place }[];
  /** For the compiler. */
  flags: string[];
  mistakes: Failure[];
}

const mostMistakes = 100;

function parseLet(parser: Parser, above: readonly Let[]): Let {
  const { name, place } = parser.name('a name');
  if (above.length >= directiveLimits.lets)
    throw badDirective(`A file and its headers may have ${formatCount(directiveLimits.lets)} "let" directives.`, place);
  parser.expect('=');
  const values = parser.list();
  parser.expectEnd();
  const depth = Math.max(...values.map((value) => depthOf(value, above)));
  checkDepth(depth, place);
  return { name, place, values, depth, guess: parser.guess };
}

function parseAssignment(parser: Parser): Assignment {
  const named = parser.name('the name of a variable');
  parser.expect('=');
  const value = parser.expression();
  parser.expectEnd();
  return { ...named, value };
}

/** For what Glider wrote itself. Any mistake in it is blamed on `place`. */
export function parserOf(text: string, place: Place): Parser {
  const source = new SourceText(place.file, text);
  source.placeOf = () => place;
  return new Parser({ source, start: 0, end: text.length });
}

export function assignmentFromText(text: string, place: Place): Assignment {
  return parseAssignment(parserOf(text, place));
}

export function launchFromText(text: string, place: Place, lets: readonly Let[]): LaunchDirective {
  return parseLaunch(parserOf(text, place), lets, [], []);
}

/** Whether only comments lie between two directives, with no blank line. */
function follows(previous: DirectiveLine | undefined, line: DirectiveLine): boolean {
  return (
    previous?.source === line.source && /^(\r?\n[ \t]*\/\/.*)+$/.test(line.source.text.slice(previous.end, line.start))
  );
}

export function parseDirectives(outlines: readonly Outline[], keywords: readonly GroupKeyword[] = []): Directives {
  const directives: Directives = { launches: [], groups: new Map(), lets: [], sources: [], flags: [], mistakes: [] };
  const conditions: Expression[] = [];
  /** Those in a group hold only there, and are not among the `lasting`. */
  let assignments: readonly Assignment[] = [];
  let lasting = assignments;
  const groupWords = keywords.map(({ word }) => word);
  for (const { directiveLines, kernels } of outlines) {
    let group: Group | undefined;
    /** The launch that the lines below may add to. Null, if it had a mistake. */
    let open: LaunchDirective | null | undefined;
    for (const [index, line] of directiveLines.entries()) {
      if (!follows(directiveLines[index - 1], line)) {
        group = open = undefined;
        assignments = lasting;
      }
      try {
        const parser = new Parser(line);
        const keyword = (word: string): boolean =>
          !['<', '::'].includes(parser.peek(1)?.text ?? '') && parser.peek()?.text === word && parser.take(word);
        const opener = keywords.find(({ word }) => keyword(word));
        if (opener) {
          const { place } = parser;
          assignments = lasting;
          const below = kernels.find((kernel) => kernel.place.line > place.line);
          group = { ...opener.parse(parser), launches: [], below, assignments, lets: directives.lets, place };
          ensure(directives.groups, opener.word, () => []).push(group);
        } else if (keyword('let')) {
          directives.lets = [...directives.lets, parseLet(parser, directives.lets)];
          open = undefined;
        } else if (keyword('set')) {
          const assignment = parseAssignment(parser);
          assignments = [...assignments, assignment];
          if (group) group.assignments = assignments;
          else lasting = assignments;
          if (open && !open.assignments.some(({ name }) => name === assignment.name))
            open.assignments = [...open.assignments, assignment];
        } else if (keyword('sources')) directives.sources.push(...parser.words());
        else if (keyword('flags')) directives.flags.push(...parser.words().map(({ name }) => name));
        else if (keyword('where')) {
          (open?.conditions ?? conditions).push(...parser.list());
          parser.expectEnd();
        } else if (parser.seesAssignment()) {
          if (open === undefined)
            throw badDirective(
              'Options such as bytes= go after a launch. To name a number, write "let name = value".',
              parser.place,
            );
          if (open) parseLaunchOptions(parser, open);
        } else {
          open = null;
          open = { ...parseLaunch(parser, directives.lets, conditions, groupWords), assignments };
          if (group && !open.configuration)
            throw badDirective(
              'Only a launch can stand here, as in kernel<<<blocks, threads>>>(arguments).',
              open.place,
            );
          if (group && open.isCaptured)
            throw badDirective('(captured) cannot stand here. Put a blank line above it.', open.place);
          (group ?? directives).launches.push(open);
        }
      } catch (error) {
        if (!(error instanceof Failure)) throw error;
        if (directives.mistakes.push(error) >= mostMistakes) return directives;
      }
    }
  }
  return directives;
}

/** In groups or not. */
export function everyLaunchOf({ launches, groups }: Directives): LaunchDirective[] {
  return [...launches, ...[...groups.values()].flat().flatMap((group) => group.launches)];
}
