// Makes a kernel a function that runs its own body for every thread of the pending launch.
import { spell, splitAtCommas, withArguments, type Token } from '../../source/lexer';
import type { FunctionSyntax } from '../../source/syntax';
import type { Edits } from './edits';

interface Parameter {
  name: string;
  isPointer: boolean;
  isReference: boolean;
  isRestricted: boolean;
}

/** Those that are plainly a type and then a name: no packs, unnamed ones or pointers to functions. */
function plainParameters(parameters: Token[]): Parameter[] {
  return splitAtCommas(parameters, true).flatMap((parameter) => {
    const words = parameter
      .map(({ text }) => text)
      .filter((text) => !/^(const|volatile|struct|enum|__restrict_*)$/.test(text));
    const declared = words.includes('=') ? words.slice(0, words.indexOf('=')) : words;
    const isArray = declared.at(-1) === ']';
    const declarator = isArray ? declared.slice(0, declared.indexOf('[')) : declared;
    const [before, name = ''] = declarator.slice(-2);
    const isName = /^(?!(char|short|int|long|signed|unsigned|double)$)\w+$/.test(name);
    if (!isName || before === '::' || words.includes('...')) return [];
    const isPointer = isArray || (before === '*' && declarator.at(-3) !== '::');
    return {
      name,
      isPointer,
      isReference: before === '&',
      isRestricted: parameter.some(({ text }) => text.startsWith('__restrict')),
    };
  });
}

/** The call that gives a capture the bytes of each parameter. */
function argumentsNote({ parameters }: FunctionSyntax): string {
  const given = splitAtCommas(parameters, true).flatMap((parameter) => {
    const pack = /\.\.\. ?(\w+)$/.exec(spell(parameter))?.[1];
    if (pack !== undefined) return `${pack}...`;
    // As in `float (*rows)[16]`.
    const inner = /\( ?\* ?(?:(?:const|__restrict_*) )*(\w+) ?\)/.exec(spell(parameter))?.[1];
    return spell(parameter) === 'void' ? [] : (inner ?? plainParameters(parameter)[0]?.name ?? 'glider_emu::Unnamed()');
  });
  return ` glider_emu::note_arguments(${given.join()});`;
}

/** The call that tells Profile how wide an access nvcc can make through a pointer, which a cast to a vector type widens. */
function pointeeNote({ name, isRestricted }: Parameter, body: Token[]): string {
  const cast = new RegExp(
    `\\b((?:u?(?:char|short|int|long|longlong)|float|double)[24]) ?(?:const ?)?\\* ?[>)][ (&]*${name}\\b`,
  );
  const type = cast.exec(spell(body))?.[1] ?? 'char1';
  return ` glider_emu::note_pointee(${name}, "${name}", alignof(::${type}), ${isRestricted});`;
}

export function wrapKernel(
  found: FunctionSyntax,
  tokens: Token[],
  edits: Edits,
  { passesParameters, isCapturable, isCounted }: Record<'passesParameters' | 'isCapturable' | 'isCounted', boolean>,
): void {
  const { name: kernel, head, body, templateParameters = [] } = found;
  if (!body) return;
  const bounds = head.findIndex(({ text }) => text === '__launch_bounds__');
  const limit = bounds < 0 ? '()' : spell(withArguments(head, bounds).slice(1));
  const description = `{"${kernel}", __PRETTY_FUNCTION__, glider_emu::max_threads${limit}, ${splitAtCommas(templateParameters, true).length}}`;
  const parameters = plainParameters(found.parameters);
  const notes = parameters
    .filter(({ isPointer }) => isPointer)
    .map((one) =>
      isCounted
        ? pointeeNote(one, tokens.slice(body.open, body.close))
        : ` glider_emu_note_pointer("${kernel}", "${one.name}", (const volatile void*)${one.name});`,
    );
  // A copy of what a reference names would lose the kernel's writes.
  const captures = parameters.map(({ name, isReference }) => (isReference ? `, &${name}` : '')).join('');
  const copied = parameters.flatMap(({ name, isReference }) => (isReference ? [] : `decltype(${name})`));
  const guard = copied.length === 0 ? '' : ` glider_emu::refuse_references<${copied.join()}>();`;
  for (const token of tokens.slice(body.open, body.close))
    if (/^__(func|FUNCTION)__$/.test(token.text)) edits.replace([token], `"${found.nameToken.text}"`);
  // LLDB does not show what a lambda of GCC's has captured, but does show its parameters. Nor are those traced.
  const shown = passesParameters ? parameters.map(({ name }) => name) : [];
  const declared = shown.map((one) => `glider_emu::Shown<decltype(${one})> ${one}`);
  const inlining = isCounted ? ' __attribute__((flatten))' : '';
  const [open, close] =
    shown.length === 0 ? ['', ''] : [` [&](${declared.join()})${inlining} {`, `}(${shown.join()}); `];
  edits.append(
    tokens[body.open],
    `${guard}${notes.join('')}${isCapturable ? argumentsNote(found) : ''} glider_emu::run_grid(GliderEmuKernel${description}, [=${captures}]() mutable {${open}`,
  );
  edits.prepend(tokens[body.close], `${close}});`);
}
