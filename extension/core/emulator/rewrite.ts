// Turns preprocessed CUDA into C++ for native/emulator/include. Every token stays on its line.
import type { KernelReport } from '../report';
import { matching, spell, splitAtCommas, type Token } from '../source/lexer';
import { declaredName, findFunctions, findLaunches, hasWord, type FunctionSyntax } from '../source/syntax';
import type { CompilerMessage } from '../toolchain/messages';
import { isInTable } from '../toolchain/table';
import { callsAcrossDivide } from './divide';
import { Edits, refusal } from './edits';
import { Lockstep } from './lockstep';
import type { Preprocessed } from './preprocessed';

export interface Rewritten {
  text: string;
  kernels: KernelReport[];
  /** What nvcc would refuse and the host compiler would not. */
  errors: CompilerMessage[];
}

const qualifiers = /^__(global|device|host|constant|managed|noinline)__$/;
const kernelAttributes = /^__(launch_bounds|maxnreg)__$/;

/** A word and the parentheses that follow it. */
function withArguments(tokens: Token[], at: number): Token[] {
  return tokens.slice(at, Math.max(at, tokens[at + 1]?.text === '(' ? matching(tokens, at + 1) : at) + 1);
}

/** `__shared__ float a[8], b;` becomes a typedef of each, and a reference to this block's copy. */
function rewriteShared(tokens: Token[], at: number, edits: Edits): void {
  let [start, end] = [at, at];
  while (start > 0 && !/^[;{}:]$/.test(tokens[start - 1]?.text ?? '')) start--;
  while (end < tokens.length && tokens[end]?.text !== ';') end++;
  const statement = tokens.slice(start, end);
  const dropped = statement.flatMap(({ text }, index) =>
    /^(__shared__|extern|static|alignas|__attribute__)$/.test(text) ? withArguments(statement, index) : [],
  );
  edits.replace(dropped);
  edits.prepend(statement[0], 'typedef ');
  const declarators = splitAtCommas(
    statement.filter((token) => !dropped.includes(token)),
    true,
  );
  for (const name of declarators.map(declaredName)) {
    if (!name) continue;
    const type = `glider_shared_${name.text}`;
    const memory = hasWord(statement, 'extern')
      ? `dynamic_shared<${type}>()`
      : `static_shared<${type}>("${name.text}")`;
    edits.replace([name], type);
    edits.append(tokens[end], ` static thread_local ${type}& ${name.text} = glider_emu::${memory};`);
  }
}

/** The C++ for an asm statement that is a single lop3. */
function translateLop3(inside: Token[]): string | undefined {
  const firstColon = inside.findIndex(({ text }) => text === ':');
  const template = inside
    .slice(0, firstColon)
    .map(({ text }) => text.slice(1, -1))
    .join('');
  const [, list] = /^\s*lop3\.b32\s+([^;]+);?(?:\s|\\[nt])*$/.exec(template) ?? [];
  const operands = inside.flatMap(({ kind }, at) =>
    at > firstColon && kind === 'string' && inside[at + 1]?.text === '('
      ? spell(withArguments(inside, at).slice(1))
      : [],
  );
  const [result, ...inputs] = (list ?? '')
    .split(',')
    .map((part) => part.trim().replace(/^%(\d+)$/, (_, rank: string) => operands[Number(rank)] ?? ''));
  return inputs.length === 4 ? `${result ?? ''} = glider_emu::lop3(${inputs.join(', ')})` : undefined;
}

/** The C library's would end the process, or count the processor time of all its threads. */
const deviceForms: Record<string, string | undefined> = {
  __assert_fail: 'glider_emu_assert',
  __assert_rtn: 'glider_emu::assert_rtn',
  clock: 'glider_emu_clock',
};

function rewriteDeviceCode(tokens: Token[], { body }: FunctionSyntax, edits: Edits): void {
  if (!body) return;
  for (let at = body.open; at < body.close; at++) {
    const text = tokens[at]?.text ?? '';
    const isCall = tokens[at + 1]?.text === '(' && !/^(\.|->|::)$/.test(tokens[at - 1]?.text ?? '');
    if (isCall && Object.hasOwn(deviceForms, text)) edits.replace([tokens[at]], deviceForms[text]);
    if (!/^(asm|__asm__|__asm)$/.test(text)) continue;
    const open = tokens[at + 1]?.text === '(' ? at + 1 : at + 2;
    const close = Math.max(open, matching(tokens, open));
    edits.replace(
      tokens.slice(at, close + 1),
      translateLop3(tokens.slice(open + 1, close)) ?? refusal('inline PTX other than lop3'),
    );
    at = close;
  }
}

/** The emulator's calls take a kernel with its type, so `(void*)kernel` loses its cast. */
function keepKernelType(tokens: Token[], at: number, edits: Edits): void {
  const cast = withArguments(tokens, at + 1).slice(1);
  if (tokens[at + 1]?.text === '(' && /^\( ?(const )?void ?\* ?\)$/.test(spell(cast))) edits.replace(cast);
}

function wrapKernel(tokens: Token[], { name, head, body }: FunctionSyntax, edits: Edits): void {
  if (!body) return;
  const bounds = head.findIndex(({ text }) => text === '__launch_bounds__');
  const limit = bounds < 0 ? '()' : spell(withArguments(head, bounds).slice(1));
  const description = `{"${name}", __PRETTY_FUNCTION__, glider_emu::max_threads${limit}}`;
  edits.append(tokens[body.open], ` glider_emu::run_grid(GliderEmuKernel${description}, [=]() mutable {`);
  edits.prepend(tokens[body.close], '});');
}

/**
 * With `dropHostCode`, plain host functions lose their bodies. The kernels of a file can then run although
 * its `main` calls something that the emulator lacks.
 */
export function rewrite(source: Preprocessed, dropHostCode: boolean): Rewritten {
  const tokens = source.codeTokens();
  const edits = new Edits();
  const kernels: KernelReport[] = [];
  const dropped = new Set<Token | undefined>();

  const functions = findFunctions(tokens);
  const lockstep = new Lockstep(tokens, functions, edits);

  for (const found of functions) {
    const { name, nameToken, head, body, isMember } = found;
    const isKernel = hasWord(head, '__global__');
    if (isKernel) wrapKernel(tokens, found, edits);
    if (isKernel && body && !found.templateParameters) kernels.push({ name, ...source.placeOf(nameToken.start) });
    if (isKernel || hasWord(head, '__device__')) {
      rewriteDeviceCode(tokens, found, edits);
      lockstep.apply(found);
    } else if (dropHostCode && body && !isMember && !hasWord(head, 'constexpr') && !hasWord(head, 'auto')) {
      if (isInTable(source.placeOf(nameToken.start))) continue;
      const inside = tokens.slice(body.open + 1, body.close);
      for (const token of inside) dropped.add(token);
      edits.replace(inside, '__builtin_trap();');
    }
  }
  for (const { start, chevron, open, close, configuration } of findLaunches(tokens)) {
    if (dropped.has(tokens[start])) continue;
    edits.prepend(tokens[start], `(glider_emu::configure(${spell(configuration)}), `);
    edits.replace(tokens.slice(chevron, open));
    edits.append(tokens[close], ')');
  }
  for (const [at, token] of tokens.entries()) {
    if (token.kind !== 'word' || dropped.has(token)) continue;
    if (token.text === '__shared__') rewriteShared(tokens, at, edits);
    else if (/^cudaLaunch(Cooperative)?Kernel$/.test(token.text)) keepKernelType(tokens, at, edits);
    else if (qualifiers.test(token.text)) edits.replace([token]);
    else if (kernelAttributes.test(token.text)) edits.replace(withArguments(tokens, at));
  }
  return { text: edits.apply(source.text), kernels, errors: callsAcrossDivide(source, tokens, functions) };
}
