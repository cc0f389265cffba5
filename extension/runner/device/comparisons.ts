// Holds one launch's outputs against another's.
import type { Difference, GridFinding, ParamsOf } from '../../core/protocol/calls';
import { drawOfOther, elementsOf, isReal, totalBytes, type BufferPlan, type Dim3 } from '../../core/protocol/plan';
import { precisionOf } from '../../core/protocol/tolerances';
import { asSubject, muted } from './addon';
import type { DeviceColumn } from './columns';
import { Buffers, type Device } from './device';
import { launchOrRecall } from './kept-outputs';
import { watch } from './outputs';
import { PlacedPlan } from './placed-plan';

function toleranceOf({ column: { type } }: DeviceColumn, given: number | undefined): number {
  return isReal(type) ? (given ?? precisionOf(type).tolerance) : 0;
}

function firstOf(actual: DeviceColumn, expected: DeviceColumn, first: number): Difference['first'] {
  const index = actual.shape.map(
    (side, axis) => Math.floor(first / actual.shape.slice(axis + 1).reduce((a, b) => a * b, 1)) % side,
  );
  return { index, expected: expected.read(first, 1).join(), actual: actual.read(first, 1).join() };
}

function columnPairs(
  own: PlacedPlan,
  rank: number,
  other: PlacedPlan,
  otherRank = rank,
): [DeviceColumn, DeviceColumn][] {
  return (own.memory[rank]?.columns ?? []).flatMap((column, at) => {
    const twin = other.memory[otherRank]?.columns[at];
    return twin ? [[column, twin]] : [];
  });
}

export function comparePlans(
  device: Device,
  { plan, expected, pairs, tolerance, draw }: ParamsOf<'comparePlans'>,
): Difference[] {
  const sharedWith = (other: number): number | undefined =>
    pairs.find(
      (pair) =>
        pair.other === other &&
        !plan.captured &&
        plan.buffers[pair.own]?.writable === false &&
        expected.buffers[other]?.writable === false,
    )?.own;
  const shared = expected.buffers.filter((_, other) => sharedWith(other) !== undefined);
  device.requireRoom(
    PlacedPlan.bytesFor(plan) + PlacedPlan.bytesFor(expected) - totalBytes(shared),
    'To compare two outputs, the buffers need',
  );
  using owner = new Buffers(device);
  const own = new PlacedPlan(device, owner, plan, { draw });
  const other = new PlacedPlan(device, owner, expected, {
    draw: draw && drawOfOther(draw, pairs),
    borrow: (rank) => own.memory[sharedWith(rank) ?? -1],
  });
  const isVariable = ({ buffer }: DeviceColumn): boolean => !plan.buffers.includes(buffer);
  const watched = pairs
    .flatMap((pair) => (pair.isCompared ? columnPairs(own, pair.own, other, pair.other) : []))
    .map(([actual, wanted]) => ({
      actual,
      wanted,
      sumUp: watch(wanted),
      sumUpVariable: isVariable(actual) ? watch(actual) : undefined,
    }));
  muted(() => {
    launchOrRecall(device, other, expected, draw && drawOfOther(draw, pairs));
    asSubject(() => {
      own.launch();
    });
  });
  return watched.flatMap(({ actual, wanted, sumUp, sumUpVariable }) => {
    const summary = sumUp();
    // A variable that neither launch wrote is an input.
    if (sumUpVariable && !summary.isChanged && !sumUpVariable().isChanged) return [];
    const allowed = toleranceOf(actual, tolerance);
    const { first, ...errors } = actual.compare(wanted, allowed, draw !== undefined || plan.captured !== undefined);
    const { buffer, column, numbers } = actual;
    return {
      ...{ buffer: buffer.name, suffix: column.suffix, type: column.type, numbers, tolerance: allowed, ...errors },
      first: errors.wrong > 0 ? firstOf(actual, wanted, first) : undefined,
      expected: summary,
    };
  });
}

const leastPaddingBytes = 256 << 10;

/** The buffers are padded, so that a kernel with no bounds check shows that without a fault. */
export function widenGrid(device: Device, { plan, axes, outputs, tolerance }: ParamsOf<'widenGrid'>): GridFinding {
  const [launch] = plan.launches;
  if (!launch) return 'same';
  using owner = new Buffers(device);
  const differ = (one: PlacedPlan, other: PlacedPlan): boolean =>
    outputs
      .flatMap((rank) => columnPairs(one, rank, other))
      .some(([actual, wanted]) => actual.compare(wanted, toleranceOf(actual, tolerance), true).wrong > 0);
  const usual = new PlacedPlan(device, owner, plan);

  const tryAxis = (axis: number): GridFinding => {
    using scratch = new Buffers(device);
    const grid = launch.grid.map((side, at) => side + Number(at === axis)) as Dim3;
    const elementsAfter = (buffer: BufferPlan): number =>
      Math.ceil((2 * elementsOf(buffer)) / (launch.grid[axis] ?? 1) + leastPaddingBytes / buffer.elementBytes);
    /** Nothing, if it wrote to the padding. */
    const widened = (inputValue: number): PlacedPlan | undefined => {
      const placed = new PlacedPlan(device, scratch, plan, {
        padding: (buffer) => ({ elements: elementsAfter(buffer), value: inputValue + (buffer.writable ? 6 : 0) }),
      });
      const checksums = (): string =>
        placed.memory
          .flatMap(({ plan: { writable }, padding }) => (writable ? padding.map((one) => one.sumUp().checksum) : []))
          .join();
      const before = checksums();
      placed.launch([{ ...launch, grid }]);
      return checksums() === before ? placed : undefined;
    };
    const first = widened(1);
    if (!first) return 'overruns';
    if (!differ(first, usual)) return 'same';
    // A result that follows the padding comes from reading it.
    const second = widened(2);
    return second && !differ(first, second) ? 'does more' : 'overruns';
  };

  return muted(() => {
    usual.launch();
    const findings = axes.map(tryAxis);
    return (['does more', 'overruns'] as const).find((one) => findings.includes(one)) ?? 'same';
  });
}
