// Writes one function or one top-level declaration as OpenCL C, token by token.
import { splitAtCommas, type Token } from '../source/lexer';
import {
  findOutside,
  past,
  qualifiers,
  readDeclarator,
  readDeclarators,
  readSpecifiers,
  Refusal,
  startsDeclaration,
  tagWords,
  type Declarator,
  type Specifiers,
} from './declarations';
import { describeName, indexFunctions, translateNumber, typeWords } from './library';
import type { Piece } from './output';
import { spaceOf, type Names, type Space, type Variable } from './spaces';

/** Types and enumerators are only renamed. */
export type Meaning = Variable | { kind: 'type' | 'constant'; text: string };

export interface Callee {
  /** Its name and its opening bracket. */
  opening: string;
  /** Whether it is the file's own, and so takes the block's dynamic shared memory first. */
  isOwn: boolean;
  returns?: Space;
}

/** The rest of the file. Asking for a name has it translated. */
export interface Surroundings {
  isType(name: string): boolean;
  lookUp(token: Token): Meaning | undefined;
  call(name: Token, spaces: (Space | undefined)[]): Callee;
}

export const sharedName = 'glider_shared';
const keywords = new Set(
  'if else for while do switch case default break continue return sizeof const volatile true false'.split(' '),
);
const respelt = new Map([
  ...['__restrict__', '__restrict'].map((word): [string, string] => [word, 'restrict']),
  ...['nullptr', '__null'].map((word): [string, string] => [word, '0']),
]);

/** No name of the user's can then be one of OpenCL's many, such as `local`, `half` or `step`. */
export function ownName(name: string): string {
  return `u_${name}`;
}

export class Writer implements Names {
  /** For the top of the kernel's body, where OpenCL wants every shared array, and for before the kernel. */
  readonly hoisted: Piece[] = [];
  readonly preamble: Piece[] = [];
  returns?: Space;
  /** The first `return`, and whether a barrier comes after it. */
  firstReturn?: Token;
  waitsAfterReturn = false;
  private readonly scopes: Map<string, Meaning>[];

  constructor(
    private readonly around: Surroundings,
    private readonly role: 'kernel' | 'helper' | 'file',
    outermost = new Map<string, Meaning>(),
  ) {
    this.scopes = [outermost];
  }

  variable(name: string): Variable | undefined {
    const meaning = this.meaningOf({ kind: 'word', text: name, start: 0, end: 0 });
    return meaning?.kind === 'variable' ? meaning : undefined;
  }

  returned(tokens: Token[], at: number): Space | undefined {
    const name = tokens[at];
    if (!name || name.text === 'sizeof' || this.isType(name.text) || typeWords.has(name.text)) return undefined;
    return this.callee(tokens, at, name).returns;
  }

  readonly isType = (name: string): boolean => {
    const own = this.scopes.findLast((scope) => scope.has(name))?.get(name);
    return own ? own.kind === 'type' : this.around.isType(name);
  };

  /** `space` is where it points, if it is a pointer. */
  parameter(tokens: Token[], space: Space): Piece[] {
    const specifiers = this.specifiers(tokens, 0);
    const declarator = readDeclarator(tokens.slice(specifiers.end), true);
    if (declarator.value) throw new Refusal('a default argument', tokens[0]);
    const type = this.type(specifiers);
    const { name, isPointer } = declarator;
    if (name) this.declare(name, declarator, '__private', space);
    const spare = `glider_parameter_${tokens[0]?.start ?? 0}`;
    const own = [...type, ...this.expression(declarator.tokens), ...(name ? [] : [{ text: `${spare}_unnamed` }])];
    if (isPointer) return [{ text: space }, ...own];
    const mayHoldBool = type.some(({ text }) => typeof text === 'string' && /\b(bool|u_\w+)$/.test(text));
    if (this.role !== 'kernel' || !mayHoldBool) return own;
    // A kernel cannot take a bool, even inside a struct, so such a value comes as bytes.
    this.preamble.push({ text: `GLIDER_BYTES(${spare}_type,`, from: tokens[0] }, ...type, { text: ')' });
    this.hoisted.push(...own, { text: '= *(' }, ...type, { text: `*)&${spare};` });
    return [{ text: `${spare}_type ${spare}`, from: tokens[0] }];
  }

  /** The statements of a block, without its braces. */
  statements(tokens: Token[]): Piece[] {
    const pieces: Piece[] = [];
    for (let at = 0; at < tokens.length;) {
      const end = this.statementEnd(tokens, at);
      pieces.push(...this.statement(tokens.slice(at, end)));
      at = end;
    }
    return pieces;
  }

  /** `tokens` lack the semicolon. In a `for`, all must stay one declaration. */
  declaration(tokens: Token[], { isMember = false, isInFor = false } = {}): Piece[] {
    if (tokens[0]?.text === 'using' && tokens[1] && tokens[2]?.text === '=')
      return this.declaration([{ ...tokens[0], text: 'typedef' }, ...tokens.slice(3), tokens[1]]);
    const specifiers = this.specifiers(tokens, 0);
    const declarators = readDeclarators(tokens, specifiers.end, tokens.length);
    const tag = this.tagDefinedIn(specifiers);
    const type = this.type(specifiers);
    if (specifiers.flags.has('typedef')) {
      const pointer = declarators.find(({ isPointer }) => isPointer);
      if (pointer) throw new Refusal('a typedef of a pointer', pointer.name);
      for (const { name } of declarators)
        if (name) this.scopes.at(-1)?.set(name.text, { kind: 'type', text: ownName(name.text) });
      const names = declarators.flatMap((one, rank) => [
        ...(rank > 0 ? [{ text: ',' }] : []),
        ...this.expression(one.tokens),
      ]);
      return [{ text: 'typedef', from: tokens[0] }, ...type, ...names, { text: ';' }];
    }
    if (isMember) {
      const odd = declarators.find(({ isPointer, value }) => isPointer || value);
      if (odd)
        throw new Refusal(odd.isPointer ? 'a pointer inside a struct' : 'a member with a default value', odd.name);
      const members = declarators.flatMap(({ name, tokens: own }, rank) => [
        { text: `${rank > 0 ? ', ' : ''}${ownName(name?.text ?? '')}`, from: name },
        ...this.expression(own.slice(1)),
      ]);
      return [...type, ...members, { text: ';' }];
    }
    const definition = tag !== undefined || declarators.length === 0 ? [...type, { text: ';' }] : [];
    const used = tag === undefined ? type : [{ text: tag, from: tokens[0] }];
    const variables = declarators.flatMap((one, rank) => this.variableOf(specifiers, used, one, isInFor && rank > 0));
    return [
      ...definition,
      ...(isInFor ? variables.filter(({ text }) => text !== ';').concat({ text: ';' }) : variables),
    ];
  }

  type({ type: tokens }: Pick<Specifiers, 'type'>): Piece[] {
    const pieces: Piece[] = [];
    for (let at = 0; at < tokens.length; at++) {
      const from = tokens[at];
      if (!from) break;
      const { text } = from;
      if (text === 'class' && tokens[at - 1]?.text !== 'enum') throw new Refusal('a class', from);
      if (text === '__attribute__' || text === 'alignas') {
        const inside = tokens.slice(at + 2, past(tokens, at + 1) - 1);
        const bytes = text === 'alignas' ? inside : inside[1]?.text === 'aligned' ? inside.slice(2, -1) : undefined;
        if (bytes) pieces.push({ text: '__attribute__((aligned(', from }, ...this.expression(bytes), { text: ')))' });
        else if (inside[1]?.text === 'packed') pieces.push({ text: '__attribute__((packed))', from });
        at += inside.length + 2;
      } else if (text === '{') {
        const body = tokens.slice(at + 1, past(tokens, at) - 1);
        pieces.push(
          { text, from },
          ...(tokens.some((one) => one.text === 'enum' && one.start < from.start)
            ? this.enumerators(body)
            : this.members(body)),
          { text: '}' },
        );
        at += body.length + 1;
      } else if (tagWords.has(text)) {
        if (!tagWords.has(tokens[at - 1]?.text ?? '')) pieces.push({ text, from });
      } else if (tokens.slice(0, at).some((one) => tagWords.has(one.text)) && !qualifiers.has(text)) {
        if (tokens[at + 1]?.text !== '{') this.meaningOf(from);
        pieces.push({ text: ownName(text), from });
      } else pieces.push(...this.expression([from]));
    }
    return pieces;
  }

  specifiers(tokens: Token[], from: number): Specifiers {
    const found = readSpecifiers(tokens, from, this.isType);
    if (found.type.some(({ text }) => !qualifiers.has(text))) return found;
    const unknown = tokens[found.end];
    const isTemplate = unknown?.kind === 'word' && tokens[found.end + 1]?.text === '<';
    throw new Refusal(isTemplate ? `the template \`${unknown.text}\`` : describeName(unknown?.text ?? ''), unknown);
  }

  private expression(tokens: Token[]): Piece[] {
    const pieces: Piece[] = [];
    for (let at = 0; at < tokens.length; at++) {
      const [before, from, next] = [tokens[at - 1], tokens[at], tokens[at + 1]];
      if (!from) break;
      const { kind, text } = from;
      const put = (spelling: string): number => pieces.push({ text: spelling, from });
      if (kind === 'number') put(translateNumber(text));
      else if (kind === 'string') put(text.replace(/(%[-+ #\d.]*)(ll|z)/g, '$1l'));
      else if (
        text === '[' &&
        (!before || '=(,'.includes(before.text)) &&
        ['(', '{'].includes(tokens[past(tokens, at)]?.text ?? '')
      )
        throw new Refusal('a lambda', from);
      else if (text === '{' && next?.text === '}') put('{0');
      else if (kind !== 'word') {
        pieces.push({ text, from, isJoined: before?.kind === 'punctuation' && before.end === from.start });
        if (text === '(' && this.isPointerType(tokens.slice(at + 1, past(tokens, at) - 1)))
          put(
            spaceOf(tokens.slice(past(tokens, at), findOutside(tokens, past(tokens, at), ',;)]}')), this) ?? '__global',
          );
        if (text === '=' && next?.text !== '=') this.noteAssignment(tokens, at);
      } else if (['.', '->'].includes(before?.text ?? '')) put(ownName(text));
      else if (keywords.has(text) || respelt.has(text)) put(respelt.get(text) ?? text);
      else if (tagWords.has(text)) continue;
      else if (/^(static|reinterpret|const)_cast$/.test(text)) {
        const open = past(tokens, at + 1);
        const bracket = (symbol: string): Token => ({ ...from, kind: 'punctuation', text: symbol });
        const cast = [
          bracket('('),
          ...tokens.slice(at + 2, open - 1),
          bracket(')'),
          ...tokens.slice(open, past(tokens, open)),
        ];
        pieces.push({ text: '(', from }, ...this.expression(cast), { text: ')' });
        at = past(tokens, open) - 1;
      } else if (typeWords.has(text) || this.isType(text)) {
        const meaning = typeWords.has(text) ? undefined : this.meaningOf(from);
        const name = meaning?.kind === 'type' ? meaning.text : text;
        const isCast = (next?.text === '(' && tokens[at + 2]?.text !== '*') || next?.text === '{';
        put(isCast ? `(${name})` : name);
      } else if (next?.text === '(' && !this.variable(text)) {
        const { opening, isOwn } = this.callee(tokens, at++, from);
        put(isOwn ? `${opening}${sharedName}${tokens[at + 1]?.text === ')' ? '' : ','}` : opening);
        this.waitsAfterReturn ||= text === '__syncthreads' && this.firstReturn !== undefined;
      } else {
        const [meaning, index] = [this.meaningOf(from), indexFunctions.get(text)];
        if (meaning?.kind === 'variable') pieces.push(...meaning.spelling.map((piece) => ({ ...piece, from })));
        else if (meaning) put(meaning.text);
        else if (index !== undefined && next?.text === '.')
          put(`((uint)${index}(${'xyz'.indexOf(tokens[(at += 2)]?.text ?? '')}))`);
        else if (next?.text === '<' && tokens[at + 2]?.text === '<') throw new Refusal('a launch from a kernel', from);
        else throw new Refusal(index === undefined ? describeName(text) : `\`${text}\` as a whole`, from);
      }
    }
    return pieces;
  }

  private meaningOf(token: Token): Meaning | undefined {
    return this.scopes.findLast((scope) => scope.has(token.text))?.get(token.text) ?? this.around.lookUp(token);
  }

  private callee(tokens: Token[], at: number, name: Token): Callee {
    const given = splitAtCommas(tokens.slice(at + 2, past(tokens, at + 1) - 1), false);
    return this.around.call(
      name,
      given.map((argument) => spaceOf(this.withPlainCasts(argument), this)),
    );
  }

  /** Without the name and the type of any C++ cast, so that only its operand is left. */
  private withPlainCasts(tokens: Token[]): Token[] {
    const at = tokens.findIndex(({ text }) => text.endsWith('_cast'));
    return at < 0 ? tokens : this.withPlainCasts(tokens.toSpliced(at, past(tokens, at + 1) - at));
  }

  private spaceGiven(tokens: Token[]): Space | undefined {
    return spaceOf(this.withPlainCasts(tokens), this);
  }

  private isPointerType(tokens: Token[]): boolean {
    const { end } = readSpecifiers(tokens, 0, this.isType);
    return end > 0 && (tokens[end]?.text === '*' || (tokens[end]?.text === '(' && tokens[end + 1]?.text === '*'));
  }

  /** A pointer that had no value takes the space of its first. */
  private noteAssignment(tokens: Token[], at: number): void {
    let nameAt = at - 1;
    while (tokens[nameAt]?.text === ']')
      nameAt = tokens.findLastIndex((token, index) => index < nameAt && token.text === '[') - 1;
    const { target } = (tokens[nameAt]?.kind === 'word' && this.variable(tokens[nameAt]?.text ?? '')) || {};
    if (target) target.space ??= this.spaceGiven(tokens.slice(at + 1, findOutside(tokens, at + 1, ',;)')));
  }

  private statementEnd(tokens: Token[], at: number): number {
    const { kind, text } = tokens[at] ?? { text: '' };
    if (kind === 'preprocessor') return at + 1;
    if (text === '{') return past(tokens, at);
    if (text === 'do') return findOutside(tokens, this.statementEnd(tokens, at + 1), ';') + 1;
    if (text === 'case' || (kind === 'word' && tokens[at + 1]?.text === ':')) return findOutside(tokens, at, ':') + 1;
    if (!['if', 'for', 'while', 'switch'].includes(text)) return findOutside(tokens, at, ';') + 1;
    let body = past(tokens, findOutside(tokens, at, '('));
    while (tokens[body]?.kind === 'preprocessor') body++;
    const end = this.statementEnd(tokens, body);
    return text === 'if' && tokens[end]?.text === 'else' ? this.statementEnd(tokens, end + 1) : end;
  }

  private statement(tokens: Token[]): Piece[] {
    const [from, second] = tokens;
    if (!from) return [];
    const { kind, text } = from;
    if (kind === 'preprocessor') return [{ text, from }];
    if (text === '{')
      return this.inScope(() => [
        { text, from },
        ...this.statements(tokens.slice(1, -1)),
        { text: '}', from: tokens.at(-1) },
      ]);
    if (text === 'else') return [{ text, from }];
    if (['if', 'for', 'while', 'switch', 'do'].includes(text)) return this.inScope(() => this.control(from, tokens));
    if (text === 'static_assert' || (text === 'using' && tokens[2]?.text !== '=')) return [];
    if (text === 'goto') return [{ text: `goto ${ownName(second?.text ?? '')};`, from }];
    if (second?.text === ':' && text !== 'default') return [{ text: `${ownName(text)}: ;`, from }];
    if (text === 'return') {
      this.firstReturn ??= from;
      this.returns ??= this.spaceGiven(tokens.slice(1));
    }
    const isDeclaration =
      text === 'using' || (startsDeclaration(text, this.isType) && second?.text !== '(') || text === '__attribute__';
    return isDeclaration ? this.declaration(tokens.slice(0, -1)) : this.expression(tokens);
  }

  private control(from: Token, tokens: Token[]): Piece[] {
    const word = { text: from.text, from };
    if (from.text === 'do') {
      const end = this.statementEnd(tokens, 1);
      return [word, ...this.statement(tokens.slice(1, end)), ...this.expression(tokens.slice(end))];
    }
    const open = findOutside(tokens, 0, '(');
    const head = tokens.slice(open + 1, past(tokens, open) - 1);
    const split = findOutside(head, 0, ';');
    if (from.text === 'for' && split === head.length) throw new Refusal('a range-based for', from);
    const declares = from.text === 'for' && startsDeclaration(head[0]?.text ?? '', this.isType);
    const start = declares ? this.declaration(head.slice(0, split), { isInFor: true }) : [];
    const condition = this.expression(declares ? head.slice(split + 1) : head);
    const rest = tokens.slice(past(tokens, open));
    let body = 0;
    while (rest[body]?.kind === 'preprocessor') body++;
    const end = this.statementEnd(rest, body);
    const otherwise =
      end < rest.length ? [{ text: 'else', from: rest[end] }, ...this.statements(rest.slice(end + 1))] : [];
    return [
      word,
      { text: '(' },
      ...start,
      ...condition,
      { text: ')' },
      ...this.statements(rest.slice(0, end)),
      ...otherwise,
    ];
  }

  private inScope(write: () => Piece[]): Piece[] {
    this.scopes.push(new Map());
    const pieces = write();
    this.scopes.pop();
    return pieces;
  }

  private members(body: Token[]): Piece[] {
    const pieces: Piece[] = [];
    for (let at = 0, end; at < body.length; at = end + 1) {
      end = findOutside(body, at, ';');
      const member = body.slice(at, end);
      const odd = member.find(({ text }) =>
        ['__device__', '__host__', 'static', 'template', 'operator'].includes(text),
      );
      if (odd) throw new Refusal(odd.text === 'static' ? 'a static member' : 'a constructor or a member function', odd);
      if (member.length > 0) pieces.push(...this.declaration(member, { isMember: true }));
    }
    return pieces;
  }

  private enumerators(body: Token[]): Piece[] {
    for (const [name] of splitAtCommas(body, false))
      if (name) this.scopes.at(-1)?.set(name.text, { kind: 'constant', text: ownName(name.text) });
    return this.expression(body);
  }

  /** In C++ a tag is a type's name too. Returns the words that name it in C. */
  private tagDefinedIn({ type }: Specifiers): string | undefined {
    const name = type[type.findIndex(({ text }) => text === '{') - 1];
    if (name?.kind !== 'word' || tagWords.has(name.text)) return undefined;
    const text = `${type.find((one) => tagWords.has(one.text))?.text ?? ''} ${ownName(name.text)}`;
    this.scopes.at(-1)?.set(name.text, { kind: 'type', text });
    return text;
  }

  private declare(
    name: Token,
    { isPointer, ownSides, pointedSides }: Declarator,
    storage: Space,
    space?: Space,
  ): Variable {
    const variable: Variable = { kind: 'variable', spelling: [{ text: ownName(name.text) }], storage, ownSides };
    if (isPointer) variable.target = { sides: pointedSides, space };
    this.scopes.at(-1)?.set(name.text, variable);
    return variable;
  }

  private variableOf(
    { flags, type: typeTokens }: Specifiers,
    type: Piece[],
    declarator: Declarator,
    isContinued: boolean,
  ): Piece[] {
    const { name, tokens, value, isPointer, ownSides } = declarator;
    if (!name) throw new Refusal('this declaration', tokens[0]);
    const isConstant =
      flags.has('constexpr') || flags.has('__constant__') || typeTokens.some(({ text }) => text === 'const');
    if (flags.has('__shared__')) return this.sharedVariable(name, type, declarator, flags.has('extern'));
    if ((this.role === 'file' || flags.has('static')) && (!isConstant || isPointer))
      throw new Refusal(`the ${this.role === 'file' ? 'global' : 'static'} variable \`${name.text}\``, name);

    const space = value && isPointer ? this.spaceGiven(value) : undefined;
    const variable = this.declare(name, declarator, this.role === 'file' ? '__constant' : '__private', space);
    const given = value ? this.expression(value) : [];
    // C has no named constants that can size an array, so their values take their places.
    if ((this.role === 'file' || flags.has('constexpr')) && ownSides === 0 && value && value[0]?.text !== '{') {
      variable.spelling = [{ text: '((' }, ...type, { text: ')(' }, ...given, { text: '))' }];
      return [];
    }
    const { target } = variable;
    const where = target ? () => target.space ?? '__global' : this.role === 'file' ? '__constant' : '';
    const start = isContinued ? [{ text: ',' }] : [{ text: where, from: name }, ...type];
    const initial = value ? [{ text: '=' }, ...given] : this.role === 'file' ? [{ text: '= {0}' }] : [];
    return [...start, ...this.expression(tokens), ...initial, { text: ';' }];
  }

  private sharedVariable(name: Token, type: Piece[], declarator: Declarator, isDynamic: boolean): Piece[] {
    const { tokens, isPointer, ownSides } = declarator;
    if (isPointer) throw new Refusal('a pointer in shared memory', name);
    const sides = tokens.slice(tokens.indexOf(name) + 1);
    if (isDynamic) {
      const variable = this.declare(
        name,
        { ...declarator, isPointer: true, ownSides: 0, pointedSides: ownSides - 1 },
        '__private',
        '__local',
      );
      const plain = type.filter((_, at) => at > type.findLastIndex(({ text }) => text === ')))'));
      variable.spelling = [
        { text: '((__local' },
        ...plain,
        { text: '(*)' },
        ...this.expression(sides.slice(past(sides, 0))),
        { text: `)${sharedName})` },
      ];
      return [];
    }
    if (this.role !== 'kernel') throw new Refusal("static shared memory outside a kernel's own body", name);
    const variable = this.declare(name, declarator, '__local');
    const isNested = this.scopes.length > 1;
    if (isNested) variable.spelling = [{ text: `${ownName(name.text)}_${name.start}` }];
    const pieces = [
      { text: '__local', from: name },
      ...type,
      ...variable.spelling,
      ...this.expression(sides),
      { text: ';' },
    ];
    if (isNested) this.hoisted.push(...pieces);
    return isNested ? [] : pieces;
  }
}
