// A kernel's launch or a host function's call in a directive, with the options that may follow it.
import type { Place } from '../base/diagnostic';
import { listWords } from '../base/format';
import { badDirective, type Expression, type Parser } from './expression';
import type { Token } from './lexer';

export interface Let {
  name: string;
  place: Place;
  /** A run takes the first, and Tune tries them all. */
  values: Expression[];
  /** As `depthOf` counts it. */
  depth: number;
  /** The mark of a draft's guess, until the user takes it away. */
  guess?: Place;
}

/** `set name = value`: what a `__device__` or `__constant__` variable holds before a launch. */
export interface Assignment {
  name: string;
  place: Place;
  value: Expression;
}

interface Callee {
  /** Or a host function. */
  kernel: string;
  kernelPlace: Place;
  templateArguments?: Token[];
}

interface Configuration {
  grid: Expression;
  block: Expression;
  sharedBytes: Expression | undefined;
}

const numberOptions = ['tolerance', 'bytes', 'flops'] as const;

/** What is left out comes from its own directive, or else from the one that names it. */
interface RoutineReference extends Callee {
  kind: 'device' | 'cpu';
  configuration?: Configuration;
  arguments?: Expression[];
}

export interface FileReference {
  kind: 'npy';
  /** One for each output. */
  files: Expression[];
  kernelPlace: Place;
}

export interface LaunchOptions extends Partial<Record<(typeof numberOptions)[number], Expression>> {
  /** What gives the right output. */
  reference?: RoutineReference | FileReference;
  /** The buffers that are compared. Absent: all that the kernel may write. */
  outputs?: { name: string; place: Place }[];
  cache?: 'cold' | 'warm';
}

export interface LaunchDirective extends Callee {
  /** Absent in the call of a host function. */
  configuration?: Configuration;
  /** For a reference in `cpu(…)`. */
  takesHostCopies?: boolean;
  /** For `(captured)`. It then has no `arguments`. */
  isCaptured?: boolean;
  arguments: Expression[];
  options: LaunchOptions;
  /** What a setting must meet for Tune to try it. */
  conditions: Expression[];
  /** Those above it, in order. */
  lets: readonly Let[];
  /** The last one of each name counts. */
  assignments: readonly Assignment[];
  text: string;
  place: Place;
  guess?: Place;
}

function parseCallee(parser: Parser, what: string): Callee {
  const { name: kernel, place: kernelPlace } = parser.name(what);
  return {
    kernel,
    kernelPlace,
    templateArguments: parser.sees('<') && !parser.sees('<<') ? parser.bracketed() : undefined,
  };
}

function parseConfiguration(parser: Parser): Configuration | undefined {
  if (!parser.take('<<<')) return undefined;
  const [grid, block, sharedBytes, ...more] = parser.list();
  if (!grid || !block || more.length > 0)
    throw badDirective('A launch takes <<<blocks, threads>>> or <<<blocks, threads, shared bytes>>>.', parser.place);
  parser.expect('>>>');
  return { grid, block, sharedBytes };
}

function parseArguments(parser: Parser): Expression[] {
  const { operands, named } = parser.callArguments();
  if (named.size > 0) throw badDirective("A kernel's arguments go by position, with no names.", parser.place);
  return operands;
}

function parseReference(parser: Parser): LaunchOptions['reference'] {
  const wrapper = parser.peek(1)?.text === '(' ? parser.peek()?.text : undefined;
  if (wrapper === 'npy') {
    const kernelPlace = parser.name('npy').place;
    return { kind: 'npy', kernelPlace, files: parseArguments(parser) };
  }
  const isOnCpu = wrapper === 'cpu' && parser.take('cpu') && parser.take('(');
  const reference = {
    ...parseCallee(parser, isOnCpu ? 'the name of a function' : 'the name of a kernel or a function'),
    configuration: isOnCpu ? undefined : parseConfiguration(parser),
    arguments: parser.sees('(') ? parseArguments(parser) : undefined,
  };
  if (isOnCpu) parser.expect(')');
  return { ...reference, kind: isOnCpu ? 'cpu' : 'device' };
}

function parseOutputs(parser: Parser): LaunchOptions['outputs'] {
  if (parser.take('none')) return [];
  const outputs = [];
  do {
    const { name, place } = parser.name('the name of a parameter');
    const members = [];
    while (parser.take('.')) members.push(parser.name('a member').name);
    outputs.push({ name: [name, ...members].join('.'), place });
  } while (parser.take(',') && !parser.seesAssignment());
  return outputs;
}

export function parseLaunchOptions(parser: Parser, { options, conditions }: LaunchDirective): void {
  parser.take(';');
  while (parser.seesAssignment()) {
    const { name, place } = parser.name('an option');
    const number = numberOptions.find((one) => one === name);
    parser.expect('=');
    if (number) options[number] = parser.expression();
    else if (name === 'outputs') options.outputs = parseOutputs(parser);
    else if (name === 'cache')
      options.cache = (['cold', 'warm'] as const).find((word) => parser.take(word)) ?? parser.fail('cold or warm');
    else if (name === 'reference') options.reference = parseReference(parser);
    else {
      const known = listWords(['reference', ...numberOptions, 'outputs', 'cache'], 'and');
      throw badDirective(`"${name}" is not an option of a launch. The options are ${known}.`, place);
    }
    parser.take(',');
  }
  if (parser.take('where')) conditions.push(...parser.list());
  parser.expectEnd();
}

/** `keywords` are the other words that could have started the directive. */
export function parseLaunch(
  parser: Parser,
  lets: readonly Let[],
  conditions: readonly Expression[],
  keywords: readonly string[],
): LaunchDirective {
  const callee = parseCallee(parser, listWords(['let', ...keywords, 'a launch']));
  const configuration = parseConfiguration(parser);
  if (!configuration && !parser.sees('(')) {
    throw badDirective(
      `A directive is "let name = value", ${keywords.map((word) => `"${word}", `).join('')}a launch such as kernel<<<blocks, threads>>>(arguments), or a call such as solve(arguments).`,
      parser.place,
    );
  }
  const { text, place, guess } = parser;
  const given = parseArguments(parser);
  const isCaptured =
    given.length === 1 && given[0]?.text === 'captured' && !lets.some(({ name }) => name === 'captured');
  if (isCaptured && !configuration)
    throw badDirective('Only a kernel is captured. Launch it, as in kernel<<<blocks, threads>>>(captured).', place);
  const launch = {
    ...callee,
    configuration,
    ...(isCaptured && { isCaptured }),
    arguments: isCaptured ? [] : given,
    options: {},
    conditions: [...conditions],
    lets,
    assignments: [],
    text,
    place,
    guess,
  };
  parseLaunchOptions(parser, launch);
  return launch;
}

/** Every expression that it has, besides those of its reference. */
export function expressionsOf(launch: LaunchDirective): Expression[] {
  const { configuration, arguments: given, assignments, options } = launch;
  const { grid, block, sharedBytes } = configuration ?? {};
  const values = [...given, ...assignments.map(({ value }) => value), ...numberOptions.map((name) => options[name])];
  return [grid, block, sharedBytes, ...values].filter((one) => one !== undefined);
}
