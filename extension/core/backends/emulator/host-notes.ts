// Makes host code tell the runtime what only its source shows. native/emulator/include/glider/notes.h has the calls.
import { matching, spell, splitAtCommas, type Token } from '../../source/lexer';
import { hasWord, startOfCallee, type FunctionSyntax } from '../../source/syntax';
import { variablesIn } from '../../source/variables';
import { holds, type Body } from './device-code';
import type { Edits } from './edits';

const clockRead = /^(::now\(\)|\W+clock\(\)|\W+(gettimeofday|clock_gettime|timespec_get|omp_get_wtime)\(.*)$/;
const copyCall = /^cudaMemcpy(To|From)?(?:Symbol)?(?:Async)?$/;

/** Neither of these evaluates the pointer. */
function describeEnd(pointer: Token[] | undefined): string {
  if (!pointer || hasWord(pointer, '{')) return '{0, 0}';
  const text = spell(pointer);
  return `{__builtin_object_size((const void*)(${text}), 0), sizeof glider_emu::beyond_element(${text}) - 1}`;
}

/** The call that should come before the one of the name at `at`, if any. */
function noteFor(tokens: Token[], at: number, isChecked: boolean): string | undefined {
  const [before, name = '', , first = ''] = tokens.slice(at - 1, at + 3).map(({ text }) => text);
  if (clockRead.test(`${before === '::' ? '::' : ' '}${name}(${first}`)) return 'glider_emu_read_clock()';
  const [isCopy, symbolSide] = (isChecked ? copyCall.exec(name) : null) ?? [];
  if (isCopy === undefined) return undefined;
  const [to, from] = splitAtCommas(tokens.slice(at + 2, matching(tokens, at + 1)), true);
  const ends = [symbolSide === 'To' ? undefined : to, symbolSide === 'From' ? undefined : from];
  return `glider_emu_note_copy(${ends.map(describeEnd).join(', ')})`;
}

export function noteHostCalls(
  tokens: Token[],
  edits: Edits,
  { functions, skipped, isChecked }: { functions: FunctionSyntax[]; skipped: Body[]; isChecked: boolean },
): void {
  const bodies = functions.flatMap(({ body }) => body ?? []);
  const declared = new Set(functions.map(({ nameToken }) => nameToken));
  for (const [at, token] of tokens.entries()) {
    const note = tokens[at + 1]?.text === '(' && !declared.has(token) ? noteFor(tokens, at, isChecked) : undefined;
    // Outside a body, `clock()` may give a member its value.
    if (note === undefined || holds(skipped, at) || (token.text === 'clock' && !holds(bodies, at))) continue;
    const first = startOfCallee(tokens, at);
    const before = tokens[first - 1];
    const isDeclaration = before?.kind === 'word' && !/^(return|else|do)$/.test(before.text);
    if (isDeclaration || /^(\.|->)$/.test(tokens[at - 1]?.text ?? '')) continue;
    edits.prepend(tokens[first], `(${note}, `);
    edits.append(tokens[matching(tokens, at + 1)], ')');
  }
}

/** For observers and for captures. The host may also copy to a managed one as to device memory. */
export function noteVariables(tokens: Token[], edits: Edits): void {
  for (const { name, head } of variablesIn({ code: tokens })) {
    const isManaged = hasWord(head, '__managed__');
    if (hasWord(head, 'extern')) continue;
    let end = tokens.findIndex((token) => token === head[0]);
    while ((tokens[end]?.text ?? ';') !== ';') end++;
    const own = name.replace(/.*::/, '');
    const call = `glider_emu::note_variable(${own}, "${name}", ${isManaged}, ${hasWord(head, '__constant__')})`;
    edits.append(tokens[end], ` static const bool glider_noted_${own} = ${call};`);
  }
}
