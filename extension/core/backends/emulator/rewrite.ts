// Turns preprocessed CUDA into C++ for native/emulator/include. Every token stays on its line.
import type { KernelReport } from '../../report/report';
import { spell, withArguments, type Token } from '../../source/lexer';
import { findFunctions, findLaunches, hasWord, isDeviceCode } from '../../source/syntax';
import type { CompilerMessage } from '../../toolchain/messages';
import { isInTable } from '../../toolchain/table';
import { noteAccesses } from './access-notes';
import { deviceBodies, rewriteDeviceCode, usesVolatile, type Body } from './device-code';
import { Edits } from './edits';
import { callsAcrossDivide } from './execution-spaces';
import { noteHostCalls, noteVariables } from './host-notes';
import { noteLanes } from './lane-notes';
import { noteOwnArrays } from './own-arrays';
import { fromByteText, type Preprocessed } from './preprocessed';
import { rewriteSharedVariables } from './shared-variables';
import { wrapKernel } from './wrap-kernel';

export interface Rewritten {
  text: string;
  kernels: KernelReport[];
  /** What nvcc would refuse and the host compiler would not. */
  errors: CompilerMessage[];
  /** Whether it must be compiled so that a warp's lanes wait for each other at each volatile access. */
  isInLockstep: boolean;
}

export type Observer = 'check' | 'profile';

export interface RewriteOptions {
  /** Whether its host code will run, and so must not see __CUDA_ARCH__. */
  isProgram?: boolean;
  /** With every access traced, for this observer. */
  observer?: Observer;
  isForDebugging?: boolean;
  /** Plain host functions lose their bodies, so that kernels can run although `main` calls what the emulator lacks. */
  dropsHostCode?: boolean;
}

const qualifiers = /^__(global|device|host|constant|managed|noinline)__$/;
const kernelAttributes = /^__(launch_bounds|maxnreg)__$/;

/** A cast of a kernel to `void*` at `at` is where the runtime learns the kernel's parameters. */
function noteKernelCast(tokens: Token[], at: number, kernelNames: Set<string>, edits: Edits): void {
  const [open, close] = [at - (tokens[at - 1]?.text === 'const' ? 2 : 1), at + 2];
  if (tokens[at + 1]?.text !== '*') return;
  const isNamedCast = tokens[open - 1]?.text === 'reinterpret_cast' && tokens[close]?.text === '>';
  if (!isNamedCast && (tokens[open]?.text !== '(' || tokens[close]?.text !== ')')) return;
  let name = close + 1;
  while (/^(\(|&|::)$/.test(tokens[name]?.text ?? '') || tokens[name + 1]?.text === '::') name++;
  const first = isNamedCast ? open - 1 : open;
  const isLaunched = /^cudaLaunch(Cooperative)?Kernel$/.test(tokens[first - 2]?.text ?? '');
  if (isLaunched || kernelNames.has(tokens[name]?.text ?? ''))
    edits.replace(tokens.slice(first, close + 1), '~(glider_emu::UntypedKernel)');
}

export function rewrite(source: Preprocessed, options: RewriteOptions): Rewritten {
  const { isProgram = false, observer, isForDebugging = false, dropsHostCode } = options;
  const wrapping = {
    passesParameters: isForDebugging || observer !== undefined,
    isCapturable: isProgram && !observer,
    isCounted: observer === 'profile',
  };
  const tokens = source.codeTokens();
  const edits = new Edits();
  const kernels: KernelReport[] = [];
  const dropped: Body[] = [];

  const functions = findFunctions(tokens);
  const kernelNames = new Set(
    functions.flatMap(({ head, nameToken }) => (hasWord(head, '__global__') ? nameToken.text : [])),
  );
  for (const found of functions) {
    const { name, nameToken, head, body, isMember } = found;
    const isKernel = hasWord(head, '__global__');
    if (isKernel) wrapKernel(found, tokens, edits, wrapping);
    if (isKernel && body && !found.templateParameters)
      kernels.push({ name: fromByteText(name), ...source.placeOf(nameToken.start) });
    const isPlain = !isDeviceCode(found) && !isMember && !hasWord(head, 'constexpr') && !hasWord(head, 'auto');
    if (dropsHostCode && body && isPlain && !isInTable(source.placeOf(nameToken.start))) dropped.push(body);
  }
  const onDevice = deviceBodies(tokens, functions);
  const isInLockstep = usesVolatile(source, tokens, functions, onDevice);
  for (const body of onDevice) rewriteDeviceCode(tokens, body, edits, isInLockstep);
  rewriteSharedVariables(tokens, onDevice, edits);
  for (const found of observer === 'profile' ? functions : []) {
    if (!found.body || !isDeviceCode(found) || /\bconst(expr|eval)\b/.test(spell(found.head))) continue;
    const body = tokens.slice(found.body.open, found.body.close);
    noteOwnArrays(found, body, edits);
    noteLanes(found, body, source.text, edits);
    noteAccesses(found, body, edits);
  }
  if (isProgram) noteHostCalls(tokens, edits, { functions, skipped: onDevice, isChecked: observer === 'check' });
  if (isProgram || observer) noteVariables(tokens, edits);

  for (const { start, chevron, open, close, configuration } of findLaunches(tokens)) {
    edits.prepend(tokens[start], `(glider_emu::configure(${spell(configuration)}), `);
    edits.replace(tokens.slice(chevron, open));
    edits.append(tokens[close], ', glider_emu_end_launch())');
  }
  for (const [at, token] of tokens.entries()) {
    if (token.text === 'void') noteKernelCast(tokens, at, kernelNames, edits);
    else if (qualifiers.test(token.text)) edits.replace([token]);
    else if (kernelAttributes.test(token.text)) edits.replace(withArguments(tokens, at));
  }
  for (const { open, close } of dropped) edits.overrule(tokens.slice(open + 1, close), '__builtin_trap();');
  const errors = callsAcrossDivide(source, tokens, functions);
  return { text: edits.apply(source.text), kernels, errors, isInLockstep };
}
