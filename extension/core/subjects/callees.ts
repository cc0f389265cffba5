// What a directive launches or calls, and the arguments that it may leave out.
import { Failure } from '../base/failure';
import { listWords } from '../base/format';
import { parserOf } from '../source/directives';
import { partsOf, type Expression } from '../source/expression';
import type { LaunchDirective } from '../source/launch-directive';
import { outlineParameters, type KernelOutline } from '../source/outline';
import { reachOf } from '../source/reach';
import { findHostFunction, findKernel, type Unit } from '../source/unit';

export function calleeOf({ kernel, configuration }: LaunchDirective, unit: Unit): KernelOutline | undefined {
  return configuration ? findKernel(unit, kernel) : findHostFunction(unit, kernel);
}

export function signatureOf({ name, parameters }: KernelOutline): string {
  return `${name}(${parameters.map(({ text }) => text).join(', ')})`;
}

/** The library makes one for a function that takes it. */
export const suppliedHandle = /\bcublasHandle_t\b(?!\s*\*)/;

/** For the call of a host function: what the file's text already shows to be wrong with it. */
export function whyUncallable(launch: LaunchDirective, unit: Unit): string | undefined {
  const { kernel: name } = launch;
  const callee = findHostFunction(unit, name);
  if (!callee && findKernel(unit, name))
    return launch.takesHostCopies
      ? `${name} is a kernel, and cpu(…) takes a plain C++ function. Write reference=${name}.`
      : `${name} is a kernel. Launch it, as in ${name}<<<blocks, threads>>>(…).`;
  if (!callee) {
    const known = [...new Set(unit.root.hostFunctions.map((one) => one.name))].slice(0, 12);
    return `There is no kernel or host function named ${name}.${known.length > 0 ? ` This file's host functions include ${listWords(known, 'and')}.` : ''}`;
  }
  const object = callee.parameters.find(({ text }) =>
    /\b(torch|at|c10|thrust)::|\b(vector|string|Tensor)\b/.test(text),
  );
  if (object)
    return `Glider cannot make the ${object.text} that ${name} takes. Give a directive to its kernel, or to a function that takes pointers and numbers.`;
  if (reachOf(callee, unit).names.has('cudaDeviceReset'))
    return `${name} calls cudaDeviceReset, which would destroy the buffers that it was given. Move that call to main.`;
  return undefined;
}

/** A default that is more than arithmetic is left to the compiler. */
function defaultOf(text: string, { place }: LaunchDirective): Expression {
  try {
    const parser = parserOf(text, place);
    const value = parser.expression();
    parser.expectEnd();
    if (partsOf(value).every((part) => part.kind !== 'call' || part.name === 'dim3')) return value;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
  }
  return { kind: 'native', text, place };
}

/** With the defaults of the parameters that the directive leaves out, which an earlier declaration may have. */
export function argumentsOf(launch: LaunchDirective, unit: Unit): Expression[] {
  const callee = calleeOf(launch, unit);
  const given = [...launch.arguments];
  if (!callee || given.length >= callee.parameters.length) return given;
  const declarations = unit.outlines
    .flatMap(({ functions }) => functions.filter(({ name }) => name === callee.name))
    .map(({ parameters }) => outlineParameters(parameters))
    .filter(({ length }) => length === callee.parameters.length);
  for (const [rank, { text }] of callee.parameters.entries()) {
    const fallback = declarations.map((one) => /=\s*(.*)/s.exec(one[rank]?.text ?? '')?.[1]).find(Boolean);
    const isHandle = suppliedHandle.test(text) && given[rank]?.text !== 'nullptr';
    if (isHandle) given.splice(rank, 0, defaultOf('nullptr', launch));
    else if (rank === given.length && fallback !== undefined) given.push(defaultOf(fallback, launch));
  }
  return given;
}
