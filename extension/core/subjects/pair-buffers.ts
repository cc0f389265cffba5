// Which buffers of two plans stand for each other, so that their outputs can be compared.
import type { BufferPair } from '../protocol/calls';
import type { BufferPlan, LaunchPlan } from '../protocol/plan';
import type { PlannedSubject } from './subject';

/** All that decides a buffer's first contents. */
export function contentsOf({ elementBytes, columns, shape, fill }: BufferPlan): unknown {
  return [
    elementBytes,
    columns.map(({ offset, type, count }) => [offset, type.kind, type.bytes, count]),
    shape.reduce((a, b) => a * b),
    // JSON has no infinities.
    fill.kind === 'constant' && !Number.isFinite(fill.value) ? String(fill.value) : fill,
  ];
}

/** Buffers go by position or, if one launch has more of them, by name. Variables go by name, and one that only one launch touches is left out. As text, why they do not pair up. */
export function pairBuffers(
  { plan, outputs }: Pick<PlannedSubject, 'plan' | 'outputs'>,
  { buffers: others, variables: otherVariables = [] }: LaunchPlan,
): BufferPair[] | string {
  const pairs: BufferPair[] = [];
  for (const [own, buffer] of plan.buffers.entries()) {
    const other = others.length === plan.buffers.length ? own : others.findIndex(({ name }) => name === buffer.name);
    const twin = others[other];
    const isSame = twin && JSON.stringify(contentsOf(twin)) === JSON.stringify(contentsOf(buffer));
    if (isSame) pairs.push({ own, other, isCompared: outputs.includes(buffer.name) });
    else if (outputs.includes(buffer.name) || (twin && !buffer.writable))
      return twin
        ? `the two launches give ${buffer.name} different sizes, types or contents`
        : `only one launch has a buffer ${buffer.name}`;
  }
  for (const [own, variable] of (plan.variables ?? []).entries()) {
    const other = otherVariables.findIndex(({ name }) => name === variable.name);
    const twin = otherVariables[other];
    const layoutOf = (one: BufferPlan): string => JSON.stringify(contentsOf({ ...one, fill: { kind: 'initial' } }));
    if (!twin || !outputs.includes(variable.name)) continue;
    if (layoutOf(twin) !== layoutOf(variable)) return `${variable.name} has another size or type`;
    pairs.push({ own: plan.buffers.length + own, other: others.length + other, isCompared: true });
  }
  return pairs;
}
